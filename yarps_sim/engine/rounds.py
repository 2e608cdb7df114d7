"""The round loop: turns in order, the end of each round, and dropping the fights that are over."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints, flag
from yarps_sim.engine.batches import ByCoin, mixed, regrouped
from yarps_sim.engine.combat import FOES, PARTY, UNRESOLVED, Combat, Member
from yarps_sim.engine.field import Context, Field
from yarps_sim.engine.hooks import run_hooks
from yarps_sim.engine.tally import Tally, head_count, own, tally_runs
from yarps_sim.engine.turn import FEW_LANES, Turn
from yarps_sim.engine.views import View

KEEP_ABOVE = 0.65  # dropping lanes costs about as much as a round, so it waits until fewer than this are live


def lined_up(field: Field) -> Field:
    combat, appeal = field.context.layout.combat, {}
    for index, formation in field.context.layout.formations.items():
        if formation.focus == "first":
            appeal[index] = field.context.layout.zero
        elif formation.focus:
            turn = Turn.everywhere(field, combat.sides[1 - index][0])
            scores = combat.appeal(turn, field.sides[index], formation.focus).astype(np.int64)
            appeal[index] = scores * formation.members + combat.precedence[index]
    return field.in_lines(appeal)


def take_turn(field: Field, member: Member, coin: int | None = None) -> None:
    """With `coin`, only in the fights that are tagged with it."""
    turn = Turn.everywhere(field, member)
    able = turn.able() if coin is None else turn.able() * flag(field.tags["coin"] == coin)
    if active := turn.only(able):
        turn.combat.take_turn(active)
        if line := turn.enemies.line:
            line.put_back()


def settle(turn: Turn, who: View) -> None:
    """After a house rule, which may have put him down."""
    if fell := turn.where(turn.combat.is_down(who) & (who["standing"] > 0)):
        fell.tell("falls", who, dead=turn.combat.is_dead(who))
        who.remove(fell.mask(fell.full(1)))


def _end_round(combat: Combat[Any], field: Field) -> None:
    if "round_end" in combat.hooks:
        turns = []
        for member in (*combat.sides[PARTY], *combat.sides[FOES]):
            if turn := Turn.everywhere(field, member).while_fighting():
                turns.append(turn)
                before = {name: turn.me[name].copy() for name in combat.WRITABLE} if turn.watched else {}
                run_hooks(turn, "round_end", fighter=turn.me)
                if changed := {name: turn.me[name] for name in before if turn.me[name] != before[name]}:
                    turn.tell("changed", None, **changed)
        for turn in turns:  # nobody falls until the rule has been played for all
            settle(turn, turn.me)
    combat.end_round(field)


def beaten(field: Field) -> list[Ints]:
    """Where each side has nobody standing, or leaves at the end of this round."""
    combat = field.context.layout.combat
    gone = [side.left == 0 for side in field.sides]
    if any(combat.setting.retreat):
        fighting = ~(gone[PARTY] | gone[FOES])
        for side, limit in zip(field.sides, combat.setting.retreat, strict=True):
            if limit:
                down = side.size - side.left if side.packed else head_count(own(side, combat.is_down(side)))
                gone[side.index] |= fighting & (down >= limit)
    return gone


def endings(gone: list[Ints]) -> list[Ints]:
    """Where the fight is over with each outcome."""
    both = gone[PARTY] & gone[FOES]
    return [gone[FOES] ^ both, gone[PARTY] ^ both, both]


def _play_round(field: Field, coin: int | None) -> tuple[list[Ints], list[int]]:
    """Where the fight is now over with each outcome, and in how many lanes."""
    context = field.context
    combat = context.layout.combat
    if "rounds" in field.tags:
        going_on = (field.sides[PARTY].left > 0) & (field.sides[FOES].left > 0)
        field.tags["rounds"] += going_on if context.round > 1 else 1
    for member, only in combat.turns(coin, context.round):
        take_turn(field, member, only)
    _end_round(combat, field)
    gone = beaten(field)
    over = endings(gone)
    if context.round == combat.setting.max_rounds:
        over[UNRESOLVED] = gone[PARTY] == gone[FOES]
    return over, [int(np.count_nonzero(lanes)) for lanes in over]


def _ended(field: Field, over: Ints, coin: int | None, outcome: int, tally: Tally) -> Field:
    """Takes out the fights that are over, and counts them. They lose any `coin` tag, so that all can be joined."""
    ended = field.take(over.nonzero()[0]).fallen_out()
    for_foes = int(np.count_nonzero(ended.tags.pop("coin"))) if coin is None else ended.size * coin
    tally_runs(tally, field.context.layout.combat, (ended.size - for_foes, for_foes), outcome)
    return ended


def play_rounds(context: Context, by_coin: ByCoin, tally: Tally) -> Iterator[tuple[int, Field]]:
    """Plays fights to their ends, and yields them by outcome. It empties `by_coin`, to free the memory."""
    combat = context.layout.combat
    # Those who retreat would fight on if their lanes were kept.
    at_once = any(combat.setting.retreat) or context.log is not None
    waiting = [0, 0, 0]  # over and counted, but not yet dropped
    while by_coin:
        context.round += 1
        for outcome, count in enumerate(waiting):
            tally["length", outcome, context.round] -= count
        going: ByCoin = {}
        waiting, by_coin = [0, 0, 0], mixed(by_coin, context.layout)
        for coin, fields in by_coin.items():
            while fields:
                field = fields.pop()
                over, counts = _play_round(field, coin)
                live = field.size - sum(counts)
                keep = live == field.size or (
                    live and not at_once and (live > KEEP_ABOVE * field.size or field.size < FEW_LANES)
                )
                for outcome, count in enumerate(counts):
                    tally["length", outcome, context.round] += count
                    if keep:
                        waiting[outcome] += count
                    elif count:
                        yield outcome, _ended(field, over[outcome], coin, outcome, tally)
                if live:
                    field = field if keep else field.take((~(over[PARTY] | over[FOES] | over[UNRESOLVED])).nonzero()[0])
                    going.setdefault(coin, []).append(field)
        by_coin = {coin: regrouped(going.pop(coin)) for coin in list(going)}

"""A stretch of fights, or of whole series, as a pure function of the plan, the seed and their numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from yarps_sim.dice.expression import plain_die
from yarps_sim.engine.batches import ByCoin, batches, drained, regrouped
from yarps_sim.engine.combat import FOES, PARTY, Combat, Plan
from yarps_sim.engine.draws import BLOCK, Draws, encounter_name, fight_keys
from yarps_sim.engine.field import Context, Event, Field, Tags, TooNarrow
from yarps_sim.engine.layout import Layout
from yarps_sim.engine.record import Record
from yarps_sim.engine.rounds import lined_up, play_rounds
from yarps_sim.engine.tally import (
    Tallied,
    Tally,
    add_tallies,
    tally_end,
    tally_start,
)
from yarps_sim.engine.turn import Turn
from yarps_sim.engine.views import Row

STATE_BYTES = 64 << 20  # of fights in memory at once
TALLY_BYTES = 8 << 20  # of finished fights, held until they are tallied together


@dataclass
class Played:
    tallies: list[Tally]  # the whole, and then each encounter of a series
    record: Record | None
    logs: list[list[Event]]


def stretches(plans: Sequence[Plan], fights: range, parts: int = 1) -> Iterator[range]:
    """Pieces that fit in memory, each within one block. How fights are cut up never changes a count."""
    room = STATE_BYTES // (1 + any(len(plan) > 1 for plan in plans))  # a series holds two encounters at once
    size = min(BLOCK, *(room // layout_of(combat).bytes_per_fight for plan in plans for combat in plan))
    size = min(size, -(-(fights.stop - fights.start) // parts))
    start = fights.start
    while start < fights.stop:
        stop = min(fights.stop, start + size, (start // BLOCK + 1) * BLOCK)
        yield range(start, stop)
        start = stop


def layout_of(combat: Combat[Any]) -> Layout:
    """Kept with the combat, but no part of its value."""
    if "layout" not in vars(combat):
        vars(combat)["layout"] = Layout(combat)
    layout: Layout = vars(combat)["layout"]
    return layout


def simulate(plan: Plan, seed: int, stretch: range) -> list[Tally]:
    return play(plan, seed, stretch).tallies


def simulate_all(plan: Plan, seed: int, runs: int) -> Tallied:
    tallies: list[Tally] = []
    for stretch in stretches([plan], range(runs)):
        add_tallies(tallies, simulate(plan, seed, stretch))
    return tallies, runs


def solved(plan: Plan) -> Tallied:
    return [plan[0].solver().solve()], None


def play(plan: Plan, seed: int, fights: range, follow: bool = False, watch: bool = False) -> Played:
    """One stretch. `follow` keeps a record of each fight, and `watch` a log of the only one."""
    width = max(layout_of(combat).dtype.itemsize for combat in plan)
    while True:
        for combat in plan:
            if layout_of(combat).dtype.itemsize < width:
                vars(combat)["layout"] = Layout(combat, 2 ** (4 * width))
        try:
            return _play([layout_of(c) for c in plan], seed, fights, follow or len(plan) > 1, watch)
        except TooNarrow:
            width *= 2


def _first_fields(context: Context, tally: Tally, fights: range, follow: bool) -> ByCoin:
    """Even fights favour the party."""
    by_coin: ByCoin = {}
    one = Field(context, context.layout.fresh(), {"keys": fight_keys(fights[:1])})
    tally_start(tally, one, np.array([len(fights)]))
    one = lined_up(one)
    for offset in range(min(2, len(fights))):
        numbers = fights[offset::2]
        for some in batches(len(numbers), context.layout):
            batch = numbers[some]
            tags: Tags = {"keys": fight_keys(batch)}
            if follow:
                tags["ids"] = np.arange(batch.start - fights.start, batch[-1] + 1 - fights.start, 2)
                tags["rounds"] = np.zeros(len(batch), np.int16)
            by_coin.setdefault(batch.start % 2, []).append(one.repeated(tags))
    return by_coin


def _later_fields(context: Context, tally: Tally, won: Field) -> ByCoin:
    """The days on which the party has won so far go on, each with a new toss of the coin."""
    combat = context.layout.combat
    tags = {**won.tags, "rounds": np.zeros(won.size, np.int16)}
    field = Field(context, context.layout.fresh(), {}).repeated(tags)
    party = field.sides[PARTY]
    for member in combat.sides[PARTY]:
        if not member.conjured:
            combat.carry_over(Turn.everywhere(field, member), Row(won.sides[PARTY], member.place, None))
    party["out"][:] = combat.is_down(party)
    party["standing"][:] *= 1 - party["out"]
    party.recount(slice(None))
    tally.clear()  # what was carried over is no part of what this encounter costs
    tally_start(tally, field)
    coins = Draws(tags["keys"], f"{context.name}\0coin").roll(plain_die(2)) - 1
    by_coin: ByCoin = {}
    for coin in (PARTY, FOES):
        lanes = (coins == coin).nonzero()[0]
        for some in batches(lanes.size, context.layout):
            by_coin.setdefault(coin, []).append(lined_up(field.take(lanes[some])))
    return by_coin


def _gathered(ended: Iterator[tuple[int, Field]]) -> Iterator[tuple[int, Field]]:
    """Small pieces of one outcome are joined, since tallying costs calls for each member."""
    held: dict[int, list[Field]] = {}
    for outcome, field in ended:
        held.setdefault(outcome, []).append(field)
        if sum(field.values.nbytes for field in held[outcome]) > TALLY_BYTES:
            yield outcome, Field.joined(held.pop(outcome))
    for outcome, fields in held.items():
        yield outcome, Field.joined(fields)


def _encounter(by_coin: ByCoin, context: Context, tally: Tally, record: Record | None) -> Field | None:
    """Plays one encounter, and in a series returns the fights that the party won."""
    combat, won = context.layout.combat, []
    if not combat.coin_matters:
        by_coin = {PARTY: regrouped(drained(by_coin))}
    for outcome, ended in _gathered(play_rounds(context, by_coin, tally)):
        if context.log is not None:
            standing = {"standing": [int(side.left[0]) for side in ended.sides]}
            context.log.append(Event(context.round, "end", None, None, {"outcome": outcome, **standing}))
        # The dice afterwards do not depend on the fight's length.
        field = Field(replace(context, round=-1), ended.values, ended.tags)
        for member in (*combat.sides[PARTY], *combat.sides[FOES]):
            combat.afterwards(Turn.everywhere(field, member), outcome)
        tally_end(tally, field, outcome)
        if record:
            record.enter(field, outcome)
        if outcome == PARTY and combat.setting.in_series:
            won.append(field)
    return Field.joined(won) if won else None


def _play(layouts: list[Layout], seed: int, fights: range, follow: bool, watch: bool) -> Played:
    party = [member for member in layouts[0].combat.sides[PARTY] if not member.conjured]
    record = Record(fights, len(party)) if follow else None
    played = Played([Tally() for _ in layouts], record, [])
    won = None
    for index, (layout, tally) in enumerate(zip(layouts, played.tallies, strict=True)):
        context = Context(layout, tally, encounter_name(seed, fights.start, index), log=[] if watch else None)
        by_coin = _later_fields(context, tally, won) if won else _first_fields(context, tally, fights, follow)
        played.logs.append([] if context.log is None else context.log)
        if (won := _encounter(by_coin, context, tally, record)) is None:
            break
    if record and len(layouts) > 1:
        played.tallies.insert(0, record.whole_day([member.place for member in party]))
    return played

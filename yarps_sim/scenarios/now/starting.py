"""Starting a combat from how things stand. As with `start`, that changes the stats that it begins with."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from yarps_sim.combat import shape as combat
from yarps_sim.combat.moment import ALREADY_DEAD, ALREADY_DOWN, COUNTED_IN, HAS_COME, IS_DUE, Moment, Resumption, Wait
from yarps_sim.combat.shape import FIGHT, PARTY, Combat
from yarps_sim.combat.stat_names import ABSENT, GONE, PRESENT, WAITING
from yarps_sim.dice.expression import Dice
from yarps_sim.scenarios.now.state import AWAITED, DEAD, DOWN, FLED, LEFT_OUT, MemberNow, Now

FINEST_WAYS = 604_800  # of dice that explode, or have more ways to fall
_AWAY = {AWAITED: WAITING, FLED: GONE, LEFT_OUT: ABSENT}


def members_at(now: Now, group: combat.Group) -> Iterator[tuple[int, MemberNow]]:
    return ((place, now.sides[group.side][group.member_name(place)]) for place in group.places)


def places_in_play(group: combat.Group, now: Now | None) -> Sequence[int]:
    """The places that have a turn in the order."""
    return tuple(place for place, one in members_at(now, group) if one.state != LEFT_OUT) if now else group.places


def is_still_rolled(group: combat.Group, now: Now | None) -> bool:
    """Whether the fight itself decides how many of the group there are."""
    is_settled = now and all(member.is_counted_in for _, member in members_at(now, group))
    return group.conduct.count_varies and not is_settled


def _wait(group: combat.Group, dice: Dice, begun: int, last: int) -> Wait:
    """All the rolls that come after the last round count as one."""
    chances = [0.0] * (min(dice.bounds[1], last + 1) - begun)
    for value, chance in zip(dice.distribution.values.tolist(), dice.distribution.chances.tolist(), strict=True):
        if value > begun:
            chances[min(value - begun, len(chances)) - 1] += chance
    scale = dice.tree.ways if dice.tree.ways <= FINEST_WAYS else FINEST_WAYS / sum(chances)
    ways = [round(chance * scale) for chance in chances]
    return Wait(group.side, group.key, tuple(count // math.gcd(*ways) for count in ways))


def _waits(plain: Combat, now: Now, moment: Moment) -> Iterator[Wait]:
    for group in plain.shape.every_group if now.has_begun else ():
        is_open = any(one.state == AWAITED and not one.due for _, one in members_at(now, group))
        if is_open and isinstance(dice := group.conduct.arrives, Dice):
            yield _wait(group, dice, moment.rounds_begun, plain.max_rounds)


def _stats(member: MemberNow, group: combat.Group, moment: Moment) -> dict[str, int]:
    stats = {**member.stats, "away": _AWAY.get(member.state, PRESENT), "rounds up": moment.rounds_begun}
    stats |= {ailment.stat: turns for ailment, turns in member.ailments.items()}
    if member.state in (DOWN, DEAD):
        stats |= {"out": 1, ALREADY_DOWN: 1, ALREADY_DEAD: int(member.state == DEAD)}
    if group.conduct.count_varies and member.is_counted_in:
        stats[COUNTED_IN] = 1
    if group.side == PARTY and group.conduct.comes_late and member.state != AWAITED:
        stats[HAS_COME] = 1
    if member.due:
        stats |= {IS_DUE: 1, "called": 1, "rounds to wait": member.due - moment.rounds_begun}
    return stats


def resumed(plain: Combat, now: Now, is_later: bool) -> Combat:
    """`is_later` says that it is not the day's first encounter, so that the heroes' `start` is behind."""
    shape, groups = plain.shape, plain.shape.every_group
    acted = frozenset(group.label(place) for group in groups for place, one in members_at(now, group) if one.acted)
    moment = Moment(now.round, acted, now.is_under_way, now.favoured)
    by_place: dict[tuple[int, str], list[int]] = {}

    def put(side: int, place: int, stat: str, value: int) -> None:
        if (side, stat) not in by_place:
            by_place[side, stat] = list(plain.starts(side, stat))
        by_place[side, stat][place] = value

    for group in groups:
        is_rested = is_later and group.side == PARTY and group.conduct.is_carried
        full = {stat: plain.starts(PARTY, f"full_{stat}")[group.first] for stat in shape.mechanics.WORN if is_rested}
        for place, member in members_at(now, group):
            for stat, value in (full | _stats(member, group, moment)).items():
                put(group.side, place, stat, value)
    for side, attacks in enumerate(now.melee_against) if shape.line_holds else ():
        put(FIGHT, 0, f"melee against {side}", attacks)
    changed = {key: tuple(values) for key, values in by_place.items() if tuple(values) != plain.starts(*key)}
    ailments = sorted({ailment for member in now.members for ailment in member.ailments}, key=lambda one: one.stat)
    if changed or now.shared or now.has_begun:
        waits, shared = tuple(_waits(plain, now, moment)), tuple(sorted(now.shared.items()))
        shape = replace(shape, resumption=Resumption(now.has_begun, tuple(ailments), waits, shared))
    orders = plain.orders if now.favoured is None else (plain.orders[now.favoured],) * 2
    return replace(plain, shape=shape, orders=orders, by_place=plain.by_place | changed, moment=moment)

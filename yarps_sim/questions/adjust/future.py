"""The dials of a fight in progress. Each changes only what still lies in the future, and only under `[now]`."""

import math
from collections.abc import Iterator, Sequence

from yarps_sim.base.names import find, fold
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Combat
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.dials import Dial, Notch
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.now.state import AWAITED, STANDING, MemberNow, Now
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.targets import places_by_name
from yarps_sim.stats.phrases import listed, plural

MOST_NOTCHES = 12
LATEST = 3  # rounds by which an arrival is put off


def _path(side: int, name: str, key: str) -> str:
    return join_path(("now", SIDES[side], name, key))


def _flights(members: Sequence[MemberNow], others_stand: bool) -> Dial:
    """One foe at least stays, or the fight would be over."""
    most = len(members) - (not others_stand)
    stride, weight = max(1, math.ceil(most / MOST_NOTCHES)), max(1, 3 / max(1, len(members)))
    dial = []
    for number in range(stride, most + 1, stride):
        names = [member.name for member in members[:number]]
        words = f"{listed(names, 3)} {'flees' if number == 1 else 'flee'}"
        dial.append(Notch(words, {_path(FOES, one.key, "fled"): True for one in members[:number]}, stride * weight))
    return dial


def _life(encounter: Encounter, combat: Combat, group: GroupEntry, members: Sequence[MemberNow], harder: bool) -> Dial:
    """Each has as much less left, and still stands; or as much more, and no more than his full life."""
    game, places = encounter.rules.game, places_by_name(combat.shape.groups[FOES])
    left, full = (
        [combat.starts(FOES, stat)[places[member.name][0]] for member in members]
        for stat in (game.life, f"full_{game.life}")
    )
    most = max((high - now if harder else now - 1 for now, high in zip(left, full, strict=True)), default=0)
    stride, dial = max(1, math.ceil(most / MOST_NOTCHES)), []
    for amount in range(stride, most + stride, stride):
        changes, told = {}, []
        for member, now, high in zip(members, left, full, strict=True):
            gauge = game.tracker.gauges(group.sheet, member.given, game.mechanics)[0]
            after = min(now + amount, max(now, high)) if harder else max(1, now - amount)
            life = gauge.label.removesuffix(" left").lower()
            if after != now:
                changes[_path(FOES, member.key, gauge.key)] = gauge.written(after, high)
                told.append(f"{member.name}: {life} left {after}, not {now}")
        each = f"{plural(group.name)}: {amount} {'back on' if harder else 'off'} the {life} of each"
        words = told[0] if len(told) == 1 else each
        dial.append(Notch(words, changes, min(10 * stride / max(full), len(members))))
    return dial


def _arrivals(now: Now, side: int, group: GroupEntry, members: Sequence[MemberNow], sooner: bool, last: int) -> Dial:
    due = members[0].due or group.sheet.conduct.arrives
    earliest = max(2, now.round + now.is_under_way)
    if isinstance(due, int):
        rounds = range(due - 1, earliest - 1, -1) if sooner else range(due + 1, min(due + LATEST, last) + 1)
    elif isinstance(due, Dice):
        usual = max(earliest, round(due.distribution.mean))
        rounds = range(usual, earliest - 1, -1) if sooner else range(usual + 1, min(usual + LATEST, last) + 1)
    else:  # they wait for a condition
        rounds = range(earliest + 1, earliest - 1, -1) if sooner else range(0)
    names = [member.key for member in members] if members[0].due else [group.name]
    instead = f", not {due}" if isinstance(due, int | Dice) else ""
    return [
        Notch(f"{group.name}: arriving in round {n}{instead}", {_path(side, name, "arrives"): n for name in names})
        for n in rounds[-MOST_NOTCHES:]
    ]


def future_dials(encounter: Encounter, combat: Combat, harder: bool, kept: Sequence[str]) -> Iterator[Dial]:
    now, last = encounter.now, encounter.rules.rules.max_rounds
    assert now
    named = names_mentioned(encounter)
    standing = [one for one in now.sides[FOES].values() if one.state == STANDING and one.is_counted_in]
    for side in (PARTY, FOES):
        for group in (one for one in encounter.present[side] if side == PARTY or not find(one.name, kept)):
            awaited = [one for one in now.sides[side].values() if (one.group, one.state) == (group.name, AWAITED)]
            if awaited and not group.sheet.conjured:
                yield _arrivals(now, side, group, awaited, harder == (side == FOES), last)
    for group in (group for group in encounter.present[FOES] if not find(group.name, kept)):
        members = [member for member in standing if member.group == group.name]
        if not harder:  # the flight of one whom a condition names could end the fight, or lose it
            free = [member for member in members if named.isdisjoint(map(fold, (member.name, group.name)))]
            free.sort(key=lambda member: -member.stats.get(encounter.rules.game.life, math.inf))
            yield _flights(free, len(standing) > len(free))
        life = encounter.rules.game.life
        known = [one for one in members if not group.sheet.conduct.rolled_life or f"full_{life}" in one.stats]
        yield _life(encounter, combat, group, known, harder)

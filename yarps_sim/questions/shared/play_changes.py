"""Changes to how a side plays, as paths with their values. The what-if table and `tactics` both try them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.combat.shape import SIDES, TACTICS
from yarps_sim.questions.shared.target_words import WHO, called
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import RANDOM
from yarps_sim.stats.phrases import capitalised, listed

MOST_FIRST = 8  # groups of one encounter that are tried first in the kill order
Placed = tuple[Parts, GroupEntry]  # a group, with the path at which it can be changed


def members(scenario: Scenario, side: int) -> list[Placed]:
    """The groups of a side, in the whole scenario."""
    return [(path, group) for path, group in scenario.groups() if path[-2] == SIDES[side] and group.sheet.count]


def can_be_named(encounter: Encounter, side: int) -> list[str]:
    """The groups of a side that a `target` can name. One that is called like a tactic would be taken for it."""
    return [group.name for group in encounter.sides[side] if group.sheet.count and not find(group.name, TACTICS)]


def ruling(scenario: Scenario, name: str, value: str) -> Table:
    """The changes that set a ruling everywhere, even in an encounter that has its own."""
    changes: Table = {f"rules.{name}": value}
    for key, encounter in scenario.data.get("encounters", {}).items():
        if find(name, get(encounter, "rules", {})):
            changes[join_path(("encounters", key, "rules", name))] = value
    return changes


def at_random(scenario: Scenario, side: int) -> Table:
    """The changes that make a whole side pick at random."""
    aiming = [path for path, group in members(scenario, side) if group.sheet.conduct.target]
    return ruling(scenario, f"{SIDES[side]}_target", RANDOM) | {join_path((*path, "target")): RANDOM for path in aiming}


def going_first_for(name: str, attackers: Iterable[Placed]) -> Table:
    """The changes that put a name at the head of each attacker's `target`."""
    return {
        join_path((*path, "target")): [name, *(item for item in group.sheet.conduct.target if fold(item) != fold(name))]
        for path, group in attackers
    }


def _third_person(phrase: str) -> str:
    verbs = r"^\w+|(?<=, and then )(go|pick)\b"
    return re.sub(verbs, lambda verb: "goes" if verb[0] == "go" else f"{verb[0]}s", phrase)


def doing(group: GroupEntry, encounter: Encounter, side: int, phrases: Sequence[str]) -> str:
    """A sentence such as "Mira casts Spark first" or "The Orcs stand in the back line", without its full stop."""
    if group.sheet.count == 1:
        phrases = list(map(_third_person, phrases))
    return capitalised(f"{called(group.name, encounter, side)} {listed(list(phrases), len(phrases))}")


def _where_met(scenario: Scenario, name: str, side: int) -> str:
    """Words such as " in Gate", for a group that is in only some of a day's fights."""
    fights = [encounter for encounter in scenario.encounters if encounter.is_fight]
    places = [encounter.name for encounter in fights if find(name, can_be_named(encounter, side))]
    return f" in {listed(places)}" if len(places) < len(fights) else ""


def single_changes(scenario: Scenario, side: int) -> Iterator[tuple[str, Table]]:
    """The changes that a table would think of first, in words and as paths: whom to go for, and what to cast."""
    attackers = members(scenario, side)
    for encounter, targeting in zip(scenario.encounters, scenario.targetings, strict=True):
        names = can_be_named(encounter, 1 - side)
        if len(names) > 1 and targeting[side]:
            order = next(iter(targeting[side].values())).kill_order
            names.sort(key=lambda name: order.index(name) if name in order else len(order))
            for name in names[:MOST_FIRST]:
                words = f"The {WHO[side]} go for {called(name, encounter, 1 - side)} first"
                words += _where_met(scenario, name, 1 - side)
                yield words, going_first_for(name, attackers)
    for path, group in attackers:
        encounter = next((one for one in scenario.encounters if group in one.sides[side]), scenario.encounters[0])
        where = f" in {path[1]}" if path[0] == "encounters" else ""
        for choice in scenario.game.choices:
            for phrase, value in choice.first_thoughts(choice.value(group.entry, group.sheet)):
                yield doing(group, encounter, side, [phrase]) + where, {join_path((*path, choice.key)): value}


def changed_if_valid(scenario: Scenario, changes: Table) -> Scenario | None:
    """The changed scenario, or None if the game does not allow that way of playing it."""
    try:
        return scenario.set(changes)
    except InputError:
        return None

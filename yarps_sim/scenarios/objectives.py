"""Checking what an encounter's own keys name: its objectives, its checks, and arrivals on a condition."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.combat.scripts.checking import check_condition
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import PARTY
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.possible_values import OF_A_GROUP, can_fail, can_hold, names_in
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.unclear_names import check_namesakes
from yarps_sim.scenarios.unknown_names import names_of, vocabulary


def _check_can_hold(
    condition: Script, last_round: int, groups: Sequence[GroupEntry], waiting: GroupEntry | None = None
) -> None:
    frail = [group for group in groups if group.sheet.dies_on_falling]
    only = {fold(name): ["standing", "dead", "fled", "routed", "away"] for name in names_of(frail)}
    only |= {fold(name): ["away"] for name in names_of([waiting] if waiting else [])}
    names_a_group = any(group.sheet.count > 1 and fold(group.name) in names_in(condition) for group in groups)
    hint = OF_A_GROUP if names_a_group else ""
    if not can_hold(condition, last_round, only):
        if can_hold(condition, limits.ROUNDS, only):
            hint = f"`max_rounds` stops the fight after round {last_round}."
        elif frail and can_hold(condition, last_round, {}):
            hint = next(group.sheet.dies_on_falling for group in frail)
        raise InputError(f"{shown(condition.text)} can never hold.", hint=hint)
    if names_in(condition) and not can_fail(condition, last_round):
        raise InputError(f"{shown(condition.text)} always holds.", hint=hint)


def _check_doorway(encounter: Encounter, known: Sequence[GroupEntry]) -> None:
    for name in encounter.doorway:
        if not find(name, names_of(known)):
            raise unknown("combatant", name, names_of(known), "doorway")
        behind = [group for side in encounter.present for group in side if group.sheet.conduct.back]
        if find(name, names_of(behind)):
            hint = "Put them in the front `line`, or name someone else."
            raise InputError(f"{name} is in the back line, and so cannot hold the doorway.", "doorway", hint=hint)


def check_encounter(encounter: Encounter, everyone: Sequence[GroupEntry]) -> None:
    """`everyone` is the whole scenario's. Combatants' names are not checked until the encounter has both its sides."""
    rules, groups = encounter.rules, [group for side in encounter.sides for group in side]
    for key, test in encounter.tests().items():
        allowed = [*(["each"] if key == "hazard" else []), "best", *names_of(encounter.sides[PARTY])]
        if not isinstance(test, Fraction) and not find(test.who, allowed):
            raise unknown("hero", test.who, allowed, key, "who")
    if all(encounter.sides):
        _check_doorway(encounter, groups if "doorway" in encounter.own_keys else everyone)
    for key, objective in encounter.objectives().items():
        # The file's `loses` may name foes, whom a hazard does not have.
        known = vocabulary(groups if encounter.is_fight or key in encounter.own_keys else everyone, rules)
        if encounter.is_fight and not all(encounter.sides):
            known = replace(known, combatants=None)
        with at(key):
            check_condition(objective.when, known, "end")
            _check_can_hold(objective.when, rules.rules.max_rounds, groups)
    check_namesakes(encounter)


def check_arrival(group: GroupEntry, rules: Ruleset) -> None:
    if isinstance(condition := group.sheet.conduct.arrives, Script):
        with at("arrives"):
            _check_can_hold(condition, rules.rules.max_rounds, [], waiting=group)

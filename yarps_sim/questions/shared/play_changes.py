"""Changes to how a side plays, as paths with their values. The what-if table and `tactics` both try them."""

from yarps_sim.base.names import Table, find, get
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import RANDOM


def ruling(scenario: Scenario, name: str, value: str | bool) -> Table:
    """The changes that set a ruling everywhere, even in an encounter that has its own."""
    changes: Table = {f"rules.{name}": value}
    for key, encounter in scenario.data.get("encounters", {}).items():
        if find(name, get(encounter, "rules", {})):
            changes[join_path(("encounters", key, "rules", name))] = value
    return changes


def at_random(scenario: Scenario, side: int) -> Table:
    """The changes that make a whole side pick at random."""
    groups = [(path, group) for path, group in scenario.groups() if path[-2] == SIDES[side]]
    if side == PARTY:
        groups += scenario.gained()
    aiming = [path for path, group in groups if group.sheet.count and group.sheet.target]
    return ruling(scenario, f"{SIDES[side]}_target", RANDOM) | {join_path((*path, "target")): RANDOM for path in aiming}


def written_down(scenario: Scenario) -> Table:
    """The changes under which a planned scenario plays as it does, and no plan is looked for whatever else changes."""
    if not choices_of_the_plan(scenario.as_written):
        return {}
    return scenario.plan.changes | ruling(scenario, "party_plans", False)

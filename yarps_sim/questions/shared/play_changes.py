"""Changes to how a side plays, as paths with their values. The what-if table and `tactics` both try them."""

from yarps_sim.base.names import Table, find, get
from yarps_sim.combat.shape import SIDES
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import RANDOM

Placed = tuple[Parts, GroupEntry]  # a group, with the path at which it can be changed


def members(scenario: Scenario, side: int) -> list[Placed]:
    """The groups of a side, in the whole scenario."""
    return [(path, group) for path, group in scenario.groups() if path[-2] == SIDES[side] and group.sheet.count]


def ruling(scenario: Scenario, name: str, value: str | bool) -> Table:
    """The changes that set a ruling everywhere, even in an encounter that has its own."""
    changes: Table = {f"rules.{name}": value}
    for key, encounter in scenario.data.get("encounters", {}).items():
        if find(name, get(encounter, "rules", {})):
            changes[join_path(("encounters", key, "rules", name))] = value
    return changes


def at_random(scenario: Scenario, side: int) -> Table:
    """The changes that make a whole side pick at random."""
    aiming = [path for path, group in members(scenario, side) if group.sheet.target]
    return ruling(scenario, f"{SIDES[side]}_target", RANDOM) | {join_path((*path, "target")): RANDOM for path in aiming}


def written_down(scenario: Scenario) -> Table:
    """The changes under which a planned scenario plays as it does, and no plan is looked for whatever else changes."""
    if not choices_of_the_plan(scenario.as_written):
        return {}
    return scenario.plan.changes | ruling(scenario, "party_plans", False)

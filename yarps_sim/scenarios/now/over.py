"""Refusing a fight in progress that is over already."""

from collections.abc import Iterable

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.now.state import AWAITED, DEAD, DOWN, FLED, LEFT_OUT, STANDING, MemberNow, Now
from yarps_sim.scenarios.possible_values import names_in, surely_holds


class FightIsOver(InputError):
    def __init__(self, why: str, ending: str) -> None:
        super().__init__(f"the fight is over: {why}.")
        self.args, self.ending = (why, ending), ending


def _as_one(members: Iterable[MemberNow]) -> str:
    """The state of a group, as a condition reads it."""
    states = {member.state for member in members} - {LEFT_OUT}
    if STANDING in states:
        return STANDING
    if AWAITED in states or not states:
        return "away"
    if FLED in states:
        return FLED if states == {FLED} else "routed"
    return DEAD if states == {DEAD} else DOWN


def _states(now: Now) -> dict[str, str]:
    """By folded name. Where a count is still to be rolled, it is not known."""
    meant: dict[str, list[MemberNow]] = {}
    for member in now.members:
        for name in {member.name, member.group}:
            meant.setdefault(fold(name), []).append(member)
    return {name: _as_one(members) for name, members in meant.items() if all(one.is_counted_in for one in members)}


def _check_objectives(encounter: Encounter, now: Now, completed: int) -> None:
    for key, ending in (("loses", "objective_failed"), ("wins", "objective_met")):
        if objective := encounter.objectives().get(key):
            # In round 1 a hero may lie where an earlier encounter left him, and still be healed in time.
            is_tested = now.round > 1 or (key == "wins" and names_in(objective.when))
            if is_tested and surely_holds(objective.when, completed, _states(now)):
                raise FightIsOver(f"the party {key}, because {objective.words}", ending)


def _check_side(encounter: Encounter, now: Now, side: int) -> None:
    conducts = {group.name: group.sheet.conduct for group in encounter.present[side]}
    members = [one for one in now.sides[side].values() if one.group in conducts and not conducts[one.group].bystander]
    counted = [one for one in members if conducts[one.group].is_counted and one.state not in (AWAITED, LEFT_OUT)]
    may_come = any(one.state == AWAITED and not conducts[one.group].conjured for one in members)
    if not (may_come or any(one.state == STANDING for one in members)):
        ending = "fled" if any(one.state == FLED for one in counted) else "down"
        raise FightIsOver(f"none of the {SIDES[side]} is left standing", f"{SIDES[side]}_{ending}")
    limit = encounter.circumstances.retreat.limit(side, len(counted))
    fallen = sum(one.state in (DOWN, DEAD) for one in counted)
    is_tested = now.round > 1 and not now.is_under_way and all(one.is_counted_in for one in counted)
    if is_tested and 0 < limit <= fallen:
        why = f"with {fallen} of {len(counted)} down as a round ended, the {SIDES[side]} retreated"
        raise FightIsOver(why, f"{SIDES[side]}_fled")


def check_goes_on(encounter: Encounter) -> None:
    """Objectives and retreats are tested as a round ends, so they cannot have ended one that is under way."""
    now = encounter.now
    assert now
    if not encounter.is_ready:
        return
    if encounter.is_fight and not now.is_under_way:
        _check_objectives(encounter, now, now.round - 1)
    for side in (PARTY, FOES) if encounter.is_fight else (PARTY,):
        try:
            _check_side(encounter, now, side)
        except FightIsOver:
            _check_objectives(encounter, now, now.round - 1)
            raise

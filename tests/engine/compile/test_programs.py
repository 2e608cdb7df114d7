"""Large fights stay within the limits on steps."""

import pytest

import yarps_sim as ys
from yarps_sim.engine.compile.programs import program_for
from yarps_sim.engine.compile.pruning import steps_of

CASTER = {"abilities": ["Arcanum D8 > Mystic D8"], "attack": "D6", "spells": "influence, restore, harm"}
CASTER |= {"spell_points": 20, "resilience": 3}


def steps(table, routine):
    return len(list(steps_of(program_for(ys.load(table).schedule[-1]).traced[routine])))


def test_a_turn_has_no_more_steps_among_more_casters_of_influence():
    def covens(count):
        return {"system": "erp", "party": {"A": CASTER | {"count": count}}, "foes": {"X": CASTER | {"count": count}}}

    assert steps(covens(250), (0, 0)) == steps(covens(20), (0, 0))
    assert program_for(ys.load(covens(250)).schedule[0]).simulated.routines


@pytest.mark.parametrize(("system", "hero"), [("erp", CASTER), ("yarps", {"combat_skill": "Fair"})])
def test_a_rest_has_no_more_steps_for_more_heroes_who_behave_alike(system, hero):
    def day(heroes):
        party = {f"Hero {number}": hero for number in range(heroes)}
        return {"system": system, "party": party, "encounters": {name: {"foes": {"X": hero}} for name in "AB"}}

    assert steps(day(60), "prepare") == steps(day(20), "prepare")


@pytest.mark.parametrize("each", [{"attack_kind": "area"}, {"attacks": 100}])
def test_the_largest_plain_fights_are_within_the_limits(each):
    hero = {"attack": "D6", "toughness": 12, "weaponry": 5, "dodge": 5, "armour": "D4", "count": 250, **each}
    (combat,) = ys.load({"system": "eldritch", "party": {"A": hero}, "foes": {"B": hero}}).schedule
    assert (0, 0) in program_for(combat).simulated.routines

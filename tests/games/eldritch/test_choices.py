import pytest
from workloads import ORC, eldritch

import yarps_sim as ys
from yarps_sim.games.api.choices import Surroundings
from yarps_sim.games.eldritch.choices import Casting

MEND = {"name": "Mend", "effect": "restore"}
BLAST = {"name": "Blast", "effect": "harm", "targets": 3}
AROUND = Surroundings([], enemies=4)


def caster(spells):
    return ys.load(eldritch({"Mira": {"abilities": ["Arcanum D8"], "attack": "1", "spells": spells}}, {"Orc": ORC}))


def spells_of(scenario):
    mira = scenario.hero("Mira")
    return Casting().value(mira.entry, mira.sheet)


@pytest.mark.parametrize(
    "written", ["harm; restore", MEND, [MEND | {"Heal below": "30%"}, BLAST], [{"effect": "harm"}, {"effect": "harm"}]]
)
def test_however_spells_are_written_each_alternative_is_valid_and_has_words(written):
    scenario = caster(written)
    before = spells_of(scenario)
    for after in Casting().alternatives(before, AROUND):
        assert spells_of(scenario.set({"party.Mira.spells": after})) == after
        assert Casting().phrases(before, after)


def test_it_offers_orders_omissions_and_timings():
    before = [MEND, BLAST]
    assert {"; ".join(Casting().phrases(before, after)) for after in Casting().alternatives(before, AROUND)} == {
        "put the spells in the order Blast, Mend",
        *("leave out Mend", "leave out Blast", "cast no spells"),
        *(f"cast Mend on anyone under {share}% Toughness" for share in (25, 50, 75)),
        *(f"cast Blast only at {crowd} or more enemies" for crowd in (2, 3)),
    }


def test_a_condition_that_may_be_a_rule_of_the_spell_is_left_alone():
    once_hurt = BLAST | {"when": "me.toughness < 5"}
    assert all(spells == [] for spells in Casting().alternatives([once_hurt], AROUND))

import pytest
from workloads import ORC, eldritch

import yarps_sim as ys
from yarps_sim.combat.shape import PARTY
from yarps_sim.scenarios.plans.choices import Seat, every_choice

MEND = {"name": "Mend", "effect": "restore"}
BLAST = {"name": "Blast", "effect": "harm", "targets": 3}
BOLT = {"name": "Bolt", "effect": "harm"}


def caster(spells):
    mira = {"abilities": ["Arcanum D8"], "attack": "1", "spells": spells}
    return ys.load(eldritch({"Mira": mira}, {"Orc": ORC | {"count": 4}}))


def choice_of(scenario, key):
    return every_choice(scenario, PARTY, {}).get(Seat("", "Mira", key))


def offered(spells, key):
    choice = choice_of(caster(spells), key)
    return {"; ".join(choice.phrases(value)) for value in choice.alternatives(choice.value) if value != choice.value}


@pytest.mark.parametrize(
    "written",
    ["harm; restore", MEND, [MEND | {"Heal below": "30%"}, BLAST | {"when": "me.enemies>=3"}], [BLAST, BLAST]],
)
def test_however_spells_are_written_each_alternative_is_valid_and_gives_other_fights(written):
    scenario = caster(written)
    for key in ("spell_order", "spells"):
        choice = choice_of(scenario, key)
        values = {choice.value, *choice.alternatives(choice.value)}
        changed = {scenario.set({f"party.Mira.{key}": choice.written(value)[key]}).schedule for value in values}
        assert len(changed) == len(values) > 1 and all(map(choice.phrases, values))


def test_it_offers_any_spell_first_alone_or_left_out_and_none():
    assert offered([MEND, BLAST, BOLT], "spell_order") == {
        *("cast no spells", "cast Blast first", "cast Bolt first"),
        *(f"{words} {name}" for words in ("cast only", "leave out") for name in ("Mend", "Blast", "Bolt")),
    }


def test_it_offers_other_timings():
    assert offered([MEND, BLAST], "spells") == {
        *(f"cast Mend on anyone under {share}% Toughness" for share in (25, 75)),
        *(f"cast Blast only at {crowd} or more enemies" for crowd in (2, 3)),
    }


def test_a_condition_that_may_be_a_rule_of_the_spell_is_left_alone():
    assert choice_of(caster([BLAST | {"when": "me.toughness < 5"}]), "spells") is None

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workloads import eldritch

import yarps_sim as ys

ABILITIES = [
    "Melee D8 > Axes D6 > Axe D4",
    "Melee > Swords D4",
    "Melee > Shield D6 > Buckler D10",
    "Endurance D10",
    "Agility D6 > Combat Reflexes D8",
    "Strength D12",
]
HERO = eldritch({"A": {"abilities": ABILITIES, "weapon": "axe"}}, {})


def sheet(**rules):
    return ys.load(HERO | {"rules": rules}).party[0].sheet


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("3*Endurance + Resistance", 34),
        ("3 × endurance − resistance", 26),
        ("Endurance / 4 * 3", 7),
        ("0.7 * Endurance", 7),
        ("2 * (Speed + Agility)", 20),
        ("tree(Melee) - tree(Melee > Shield)", 22),
        ("best_under(Shield) + Axes + Bows", 16),
        ("min(Endurance, 6) + max(Speed, Agility, 1)", 12),
        ("combat_reflexes + Arcana", 8),
        ("-Endurance", 0),
        (12, 12),
    ],
)
def test_formulas(formula, value):
    assert sheet(pools={"dodge": formula}).full["dodge"] == value


def test_the_rulings_apply_to_a_changed_formula():
    assert sheet(pools={"weaponry": "2*tree(Melee) + Speed"}, weaponry_from="chain").full["weaponry"] == 40
    assert [sheet(weaponry_from=reading).full["weaponry"] for reading in ("tree", "chain")] == [22, 18]
    changes = {"rules.pools.deflect": "Speed", "rules.deflect_needs_shield": True}
    assert ys.sheet("swordsman", set=changes).combatants[0]["deflect"] == 0
    assert sheet(pools={"toughness": "0"}).full["toughness"] == 1


def test_an_ability_of_ones_own_is_played_once_a_formula_names_it():
    assert sheet(extra_abilities="Strength").not_played == ("Strength",)
    strong = sheet(extra_abilities="Strength", pools={"toughness": "Strength"})
    assert (strong.full["toughness"], strong.not_played) == (12, ())


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        ("2*Endurence", "Did you mean 'Endurance'"),
        ("Strength", r'extra_abilities = \["Strength"\]'),
        ("2 Endurance", "cannot read"),
        ("Endurance ** 2", "cannot read"),
        ("Endurance // 2", "cannot read"),
        ("Endurance.real", "cannot read"),
        ("tree(Melee, Speed)", "cannot read"),
        ("max(Speed)", "cannot read"),
        ("sum(Speed)", "unknown function"),
        ("Speed / Bows", "divides by 0"),
        ("999999 * Speed", "limit of a pool"),
        ("1+" * 100 + "1", "200 characters"),
    ],
)
def test_a_bad_formula_is_refused(formula, problem):
    with pytest.raises(ys.InputError, match=problem):
        sheet(pools={"dodge": formula})


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"+-*/(),>. 2²٣w", "0.5", "Speed", "tree", "max", "Melee", "\n"]), max_size=9))
def test_any_text_gives_a_pool_or_a_clear_error(parts):
    try:
        assert 0 <= sheet(pools={"dodge": "".join(parts)}).full["dodge"] <= 1_000_000
    except ys.InputError as error:
        assert "dodge" in str(error) or "formula" in str(error)


def test_formulas_can_travel_to_a_worker():
    scenario = pickle.loads(pickle.dumps(ys.load(HERO)))
    assert scenario.ruleset.rules.formulas["toughness"].value(scenario.party[0].sheet.abilities) == 24

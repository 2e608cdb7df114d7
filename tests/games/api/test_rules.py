"""Prices for each ability, weapons of one's own, and the readings that the rules declare."""

import tomllib

import pytest
from workloads import eldritch, yarps

import yarps_sim as ys

AXEMAN = {"abilities": ["Melee D6 > Axes D4 > Axe D4", "Agility D4 > Combat Reflexes D4"], "weapon": "axe"}
KENJI = {"attributes": {"Speed": "Great"}, "skills": {"Kenjutsu": "Good", "Poetry": "Good"}, "combat_skill": "Kenjutsu"}
DEAR_SKILL = [0, 2, 4, 8, 20, 30, 40]


def points(table, each):
    return ys.sheet(table, set={f'rules.costs.each."{name}"': own for name, own in each.items()}).combatants[0][
        "points"
    ]


@pytest.mark.parametrize(
    ("name", "total"), [("Axe", 23), ("melee > axes", 23), ("Melee", 23), ("Combat Reflexes", 23), ("Swords", 18)]
)
def test_an_eldritch_ability_has_its_own_prices(name, total):
    assert points(eldritch({"A": AXEMAN}, {}), {name: [9, 11, 30, 40, 50]}) == total


@pytest.mark.parametrize(
    ("each", "total"),
    [
        ({}, 22),
        ({"speed": [-9, -6, -3, 0, 5, 10, 15]}, 26),
        ({"Poetry": DEAR_SKILL}, 34),
        ({"combat skill": DEAR_SKILL}, 34),
        ({"combat skill": DEAR_SKILL, "Kenjutsu": [0, 1, 2, 3, 4, 5, 6]}, 18),
    ],
)
def test_a_yarps_attribute_or_skill_has_its_own_prices(each, total):
    assert points(yarps({"A": KENJI}, {}), each) == total


def test_prices_do_not_change_a_fight_between_those_given_by_rank():
    table = yarps({"A": KENJI | {"armour": "full"}}, {"B": {"combat_skill": "Good", "armour": "light"}})
    for name in ("Kenjutsu", "combat skill"):
        assert ys.load(table).set({f"rules.costs.each.{name}": DEAR_SKILL}).schedule == ys.load(table).schedule


@pytest.mark.parametrize(
    ("system", "name", "prices", "problem"),
    [
        ("erp", "Endurence", [0, 1, 2, 3, 4], "Did you mean 'Endurance'"),
        ("erp", "Melee > Axs", [0, 1, 2, 3, 4], "Did you mean 'Axes'"),
        ("erp", "Speed", [0, 1, 2], "5 whole prices"),
        ("yarps", "Sped", DEAR_SKILL, "Did you mean 'Speed'"),
        ("yarps", "Speed", DEAR_SKILL, "0 for Fair"),
    ],
)
def test_bad_prices_are_refused(system, name, prices, problem):
    with pytest.raises(ys.InputError, match=problem):
        ys.load({"system": system, "rules": {"costs": {"each": {name: prices}}}})


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_the_line_that_an_unknown_weapon_is_told_to_add_works(system):
    table = {"system": system, "party": {"A": {"weapon": "war hammer"}}}
    with pytest.raises(ys.InputError, match=r"To add it.*\[rules\]") as refusal:
        ys.load(table)
    rules = tomllib.loads(str(refusal.value).partition("[rules]: ")[2])
    assert ys.sheet(table | {"rules": rules}).combatants[0]["weapon"] == "war hammer"


def test_the_new_readings_change_what_they_say():
    dodger = yarps({"A": {"combat_skill": "Poor", "armour": "normal", "attributes": {"Dexterity": "Great"}}}, {})
    guards = [
        ys.sheet(dodger, set={"rules.guard_from": r}).combatants[0]["guard"] for r in ("skill", "skill_or_dexterity")
    ]
    assert guards == [1, 5]
    ogre = eldritch({"A": {"attack": "D6", "hit_points": 40}}, {})
    assert ys.sheet(ogre, set={"rules.monster_resilience": "abilities"}).combatants[0]["resilience"] == 12
    mage = eldritch({"A": {"weapon": "club", "abilities": "Arcanum D8 > Mystic D4", "spells": "harm"}}, {})
    assert (
        len(ys.load(mage).set({"rules.harm_kind": "melee"}).party[0].sheet.spells[0].attack.details.pools) == 5
    )  # the four, and a monster's one


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_every_rule_of_ours_that_bears_on_a_fight_has_valid_readings(system):
    no_bearing = {"max_rounds", "danger", "max_refund", "challenges", "extra_abilities", "needs_hit_points"}
    no_bearing.add("party_plans")  # it says how well the heroes play, and is no way to read the rules
    scenario = ys.load({"system": system})
    for name, default, about in scenario.game.rules.catalogue():
        bases = {about.basis} if isinstance(about.basis, str) else {about.basis.get(key, "ours") for key in default}
        if "ours" in bases and not about.house_rule and name not in no_bearing:
            others = [reading for reading in about.readings if reading != default]
            assert others, name
            for reading in others:
                assert scenario.set({f"rules.{name}": reading}).ruleset.rules != scenario.ruleset.rules


def test_the_pools_that_answer_melee_are_among_the_readings():
    answer = ys.fight("orcs", set={"foes.Orc.count": 7}, readings=True, runs=1000).to_dict()["readings"]
    narrow = {"rules.pools_against": {"melee": ["weaponry", "evade"]}}
    (reading,) = [reading for reading in answer["each"] if reading["changes"] == narrow]
    assert abs(reading["shift"]["value"]) > 0.1

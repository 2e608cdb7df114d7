"""A house rule reaches all who would expect it, or the answer says whom it skips."""

import pytest
from workloads import eldritch, yarps

import yarps_sim as ys

ANN = {"abilities": "Melee D8 > Axes D4 > Axe D4", "weapon": "axe"}
ORC = {"attack": "2D6+1", "hit_points": 20}
FIGHT = eldritch({"Ann": ANN}, {"Orc": ORC, "Wolf": ORC, "Post": {"attack": "9", "hit_points": 5}})


def skips(table, **rules):
    return [line for line in ys.load(table | {"rules": rules}).warnings() if "skips" in line]


@pytest.mark.parametrize("value", [True, "all", ["all"]])
def test_all_dice_explode_as_if_each_were_written_so(value):
    def fight(mark):
        orc = ORC | {"attack": f"2D6{mark}+1", "missile_attack": f"D8{mark}", "traits": {"breath": f"D10{mark}"}}
        return eldritch({"Ann": ANN}, {"Orc": orc | {"attacks": [{}, {"attack": f"D4{mark}"}]}})

    by_hand = ys.load(fight("!") | {"rules": {"explode": ["basic", "specialization", "mastery"]}})
    by_rule = ys.load(fight("") | {"rules": {"explode": value}})
    for side in (0, 1):
        mine, theirs = (one.encounters[0].sides[side][0].sheet.numbers.dice for one in (by_rule, by_hand))
        assert mine == theirs and all(dice.open_ended for dice in mine.values())
    assert skips(FIGHT, explode=value) == []


def test_explode_by_tiers_names_the_stat_blocks_once():
    (line,) = skips(FIGHT, explode="mastery")
    assert "dice of Orc and Wolf, " in line and 'explode = "all"' in line
    assert skips(FIGHT) == []


def test_a_hook_on_dice_names_them_too():
    @ys.house_rule("eldritch", "die")
    def lucky(die):
        return f"{die}ro1"

    (line,) = skips(FIGHT, lucky=True, explode=True)
    assert line.startswith("`lucky` skips the attack dice of Orc and Wolf")


def test_a_check_explodes_or_says_that_it_cannot():
    def check(explode, ability="D4"):
        return ys.check(ability, "5", set={"rules.explode": explode})

    assert check("all").success.value == pytest.approx(1 / 4) and "cannot" not in check("all").question
    assert check("basic").success.value == 0 and "explode cannot reach D4" in check("basic").question
    assert "cannot" not in check("basic", "Melee D4").question


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({"pools": {"toughness": "3*Endurance"}}, "`pools.toughness` skips Guard and Orc,"),
        ({"pools": {"dodge": "Speed"}}, "`pools.dodge` skips Orc,"),
        ({"pools": {"dodge": "Speed+Agility"}}, ""),
        ({"pools": {"resilience": "Willpower"}, "monster_resilience": "abilities"}, ""),
        ({"pools": {"spell_points": "Willpower"}}, ""),
        ({"weapons": {"axe": {"harm": 5}}}, "`weapons.axe.harm` skips Guard,"),
    ],
)
def test_a_formula_or_a_weapon_skips_those_whose_number_is_given(rules, told):
    guard = {"attack": "D8+2", "weapon": "axe", "toughness": 12}
    lines = skips(eldritch({"Ann": ANN, "Guard": guard}, {"Orc": ORC}), **rules)
    assert [line[: len(told)] for line in lines] == ([told] if told else [])


def test_yarps_s_rules_about_hits_name_those_whom_they_skip():
    table = yarps({"Kenji": {"combat_skill": "Good"}}, {"Oni": {"combat_skill": "Good", "hits_to_down": 3}})
    assert skips(table) == skips(table, hits_to_down=3, wounds=True) == []
    assert skips(table, wounds=True)[0].startswith("`wounds` skips Kenji,")
    assert skips(table, hits_to_down=2)[0].startswith("The rule `hits_to_down` skips Oni,")


def test_a_comparison_says_whom_its_variant_skips():
    lead = ys.compare(FIGHT, {"Masters": {"rules.explode": "mastery"}}, runs=50).document().verdict
    assert [line for line in lead if line.startswith("Masters: `explode` skips the attack dice of Orc and Wolf")]


def test_another_rule_in_python_does_not_silence_it():
    @ys.house_rule("eldritch", "threat")
    def keen(threat):
        return threat + 1

    assert skips(FIGHT, keen=True, explode="basic")


def test_a_day_has_one_warning_for_each_rule():
    (line,) = [line for line in ys.load("abbey").set({"rules.explode": "mastery"}).warnings() if "skips" in line]
    assert line.startswith("`explode` skips") and "Abbot" in line and "Skeleton" in line

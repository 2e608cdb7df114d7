"""What an Eldritch combatant must give, and what the text gives him unasked."""

import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.games.released import PLAYED_BEFORE
from yarps_sim.scenarios.ruleset import EARLIER

HERO = {"Ann": {"abilities": "Melee D8 > Axes D4", "weapon": "axe"}}


@pytest.mark.parametrize(
    "orc",
    [
        {"attack": "2D6"},
        {"attack": "4", "weaponry": 10, "abilities": []},
        {"attack": "2D6", "weapon": "axe"},
        {"attacks": [{"attack": "D6"}, {"attack": "D8"}]},
        {"missile_attack": "D8", "prefers_missile": True},
    ],
)
def test_a_stat_block_without_hit_points_is_told_what_to_add(orc):
    with pytest.raises(ys.InputError, match=r"foes.Orc.hit_points: .*abilities or toughness.*hit_points = 20"):
        ys.load(eldritch(HERO, {"Orc": orc}))
    for life in ({"hit_points": 12}, {"toughness": 12}, {"abilities": "Speed D6"}):
        assert ys.load(eldritch(HERO, {"Orc": orc | life})).encounters[0].sides[1][0].sheet.full["toughness"] == 12


@pytest.mark.parametrize("peasant", [{"weapon": "club"}, {"attacks": [{"weapon": "club"}]}])
def test_one_with_only_a_weapon_is_a_character_with_d4s(peasant):
    assert ys.sheet(eldritch({"Peasant": peasant}, {})).combatants[0]["toughness"] == 12


def test_a_blank_cell_of_hit_points_is_refused_once_its_row_is_used(yarps, tmp_path):
    (tmp_path / "mine.csv").write_text("name,attack,hit_points\nOrc,2D6,\nRat,D4,5\n")
    (tmp_path / "a.toml").write_text('include = ["eldritch-party"]\nrosters = ["mine.csv"]\nfoes.Rat = {}')
    assert yarps("sheet", "a.toml").code == 0
    ran = yarps("sheet", "a.toml", "--set", "foes={Orc={}}")
    assert ran.code and "mine.csv" in ran.err and "no hit points" in " ".join(ran.err.split())


@pytest.mark.parametrize(
    "name",
    ["Climbing", "feats of strength", "Animal Handling", "Handicraft", "Investigation", "Skullduggery", "Perception"],
)
def test_everyone_has_the_basic_abilities_at_d4(name):
    # A D4 meets 2D6 in 0 + 1 + 3 + 6 of 144 ways, and a D6 in 10 + 15 more of 216.
    assert ys.check(f"Gegdin.{name}", "hard", scenario="gegdin").success.value == pytest.approx(10 / 144)
    trained = ys.load("gegdin").set({f"party.Gegdin.abilities.{name}": "D6"})
    assert ys.check(f"Gegdin.{name}", "hard", scenario=trained).success.value == pytest.approx(35 / 216)


def test_a_slip_in_a_check_is_told_the_ability():
    with pytest.raises(ys.InputError, match="Did you mean 'Climbing'"):
        ys.check("Gegdin.Climbng", "hard", scenario="gegdin")


def test_a_tree_may_still_have_such_a_name_lower_down():
    table = eldritch({"Ann": {"abilities": "Agility D8 > Climbing D4", "weapon": "club"}}, {})
    changed = ys.load(table).set({"party.Ann.abilities.Climbing": "D6"})
    assert "D8+D6" in ys.check("Ann.Climbing", "hard", scenario=changed).question


def test_a_hazard_and_a_formula_can_name_one_that_nobody_has_bought():
    wall = {"hazard": {"check": "Climbing", "against": "hard", "damage": 99}}
    day = {"system": "eldritch", "party": HERO, "encounters": {"Wall": wall}}
    assert ys.fight(day, runs=20_000).any_down.value == pytest.approx(134 / 144, abs=0.01)
    assert ys.sheet(day, set={"rules.pools.dodge": "3*Perception"}).combatants[0]["dodge"] == 12


def test_a_roster_gives_them_as_dice_and_keeps_a_remark_as_a_note(tmp_path):
    roster = tmp_path / "mine.csv"
    roster.write_text("name,attack,hit_points,Perception\nOwl,D4,5,d10\nMole,D4,5,+2\nBat,D4,,d8\n")
    table = eldritch(HERO, {"Owl": {}, "Mole": {}}) | {"rosters": [str(roster)]}
    _, owl, mole = ys.sheet(table).combatants
    assert owl["abilities"] == ["Perception D10"]
    assert (mole["abilities"], mole["own_notes"], mole["not_played"]) == ([], "Perception: +2", ["Perception"])
    with pytest.raises(ys.InputError, match="no hit points"):
        ys.load(table | {"foes": {"Bat": {}}})


def test_basic_arcanum_casts_without_a_source():
    mage = {"abilities": "Arcanum D8", "weapon": "staff", "spells": "harm"}
    assert ys.sheet(eldritch({"Mage": mage}, {})).combatants[0]["power"] == "D8"
    with pytest.raises(ys.InputError, match="a caster needs Arcanum"):
        ys.load(eldritch({"Mage": mage | {"abilities": "Melee D6"}}, {}))


@pytest.mark.parametrize(
    ("weapon", "abilities", "attack"),
    [("mace", "Melee D8 > Bludgeons D6 > Mace D4", "D8+D6+D4+2"), ("staff", "Melee D6 > Staves D4", "D6+D4+1")],
)
def test_there_are_a_mace_and_a_staff(weapon, abilities, attack):
    assert ys.sheet(eldritch({"A": {"abilities": abilities, "weapon": weapon}}, {})).combatants[0]["attack"] == attack


def test_under_the_rules_of_an_old_report_they_are_only_what_the_scenario_makes_them():
    table = eldritch({"A": {"abilities": "Melee D6 > Staff D4", "weapon": "staff"}}, {"Orc": {"attack": "D6"}})
    earlier = {"eldritch": PLAYED_BEFORE["0.3.0"]["eldritch"]}
    scenario = ys.load(table | {"rules": {EARLIER: earlier, "weapons": {"staff": {"chain": "Melee > Staff"}}}})
    hero, orc = ys.sheet(scenario).combatants
    assert (hero["attack"], hero["initiative"], orc["toughness"], orc["dodge"]) == ("D6+D4", 0, 12, 8)
    assert "mace" not in scenario.ruleset.rules.weapons


MAGE = {"abilities": ["Arcanum D4 > Mystic D12", "Arcanum > Primordial D4"], "weapon": "staff", "phase": "D12"}


@pytest.mark.parametrize(
    ("source", "chance"),
    [
        ({}, 38 / 48),
        ({"source": "mystic"}, 38 / 48),
        ({"source": "Primordial"}, 6 / 16),
        ({"source": "Psychogenic"}, 0),
    ],
)
def test_a_spell_rolls_the_source_that_it_names(source, chance):
    """The chance is that of a power above 5, which both spells need."""
    rules = {"max_rounds": 1, "casting": "first"}
    post = {"attack": "0", "hit_points": 6}
    harm = eldritch({"Mage": MAGE | {"spells": [{"effect": "harm", **source}]}}, {"Post": post})
    assert ys.fight(harm | {"rules": rules}, runs=4000).outcomes["party"].value == pytest.approx(chance, abs=0.03)
    hold = MAGE | {"spells": [{"effect": "influence", **source}], "toughness": 500, "target": "first"}
    killer = {"attack": "999", "hit_points": 500, "resilience": 5}
    held = eldritch({"Mage": hold, "Ally": post}, {"Killer": killer})
    assert ys.fight(held | {"rules": rules}, runs=4000).any_down.value == pytest.approx(1 - chance, abs=0.03)


def test_a_cheaper_spell_of_a_weaker_source_does_not_do_as_well():
    spells = [{"name": "Bolt", "effect": "harm", "cost": 3}, {"effect": "harm", "cost": 1, "source": "Psychogenic"}]
    table = eldritch({"Mage": MAGE | {"spells": spells}}, {"Post": {"attack": "0", "hit_points": 6}})
    assert ys.fight(table, set={"rules.max_rounds": 1}, runs=200).outcomes["party"].value > 0.6
    assert "casts Bolt at D4+D12; casts harm at D4" in ys.load(table).party[0].sheet.summary


@pytest.mark.parametrize(
    ("check", "idle"),
    [("Agility", ["Prowess"]), ("prowess", ["Prowess > Walls"]), ("Walls", []), ("Prowess > Walls", [])],
)
def test_an_ability_that_a_hazard_checks_or_a_script_reads_is_played(check, idle):
    ann = {"abilities": ["Prowess D6 > Walls D4", "Luck D8"], "weapon": "club", "traits": ["keen"]}
    day = {
        "system": "eldritch",
        "traits": {"keen": {"attack": "threat += me.Luck"}},
        "party": {"Ann": ann},
        "encounters": {"Wall": {"hazard": {"check": check, "against": "hard", "damage": 1}}},
    }
    assert ys.sheet(day).combatants[0]["not_played"] == idle
    assert ("Not played" in str(ys.fight(day, runs=20))) == bool(idle)


def test_an_ability_for_checks_gets_no_warning_where_nothing_checks_it():
    abilities = ["Perception D8", "Climbing D6 > Walls D4", "Agility D6 > Climbing D4", "Prowess D6"]
    table = eldritch({"Ann": {"abilities": abilities, "weapon": "club"}}, {"Rat": {"attack": "D4", "hit_points": 3}})
    assert ys.sheet(table).combatants[0]["not_played"] == ["Prowess"]

"""What an Eldritch combatant must give, and what the text gives him unasked."""

import pytest
from workloads import eldritch

import yarps_sim as ys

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
    with pytest.raises(ys.InputError, match=r"foes.Orc.hit_points: .*hit_points = 20.*abilities or his toughness"):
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

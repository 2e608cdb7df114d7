import operator
import re

import pytest

import yarps_sim as ys
from yarps_sim.games.api.sheet import in_gms_words
from yarps_sim.games.traits.condition_words import condition_in_words, is_down, with_new_name


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("me.allies <= 3", "at most 3 of their side stand"),
        ("me.allies < 2", "they are left alone"),
        ("me.enemies>4", "at least 5 enemies stand"),
        ("me.enemies == 1", "exactly 1 enemy stands"),
        ("who('Orc chief').down or not Mira.dead", "Orc chief is down or Mira is not dead"),
        ("round >= 3 and me.toughness <= 40", "it is round 3 or later and their toughness is at most 40"),
        ("Mira.spell_points == 0", "Mira's spell points are exactly 0"),
        ("me.toughness <= me.full_toughness // 2", "their toughness is at half or less"),
    ],
)
def test_the_common_forms_are_put_in_words(written, words):
    assert condition_in_words(written) == words


@pytest.mark.parametrize(
    "written",
    [
        "not (Orc.down and Ogre.down)",
        "Orc.down and (round > 2 or Ogre.down)",
        "me.toughness <= me.full_toughness // 3",
        "me.toughness <= me.full_evade // 2",
        "Orc.allies <= 2",
        "enemy.helpless",
        "round != 2",
        "1 < round < 4",
        "me.allies <=",
    ],
)
def test_any_other_stays_as_it_was_written(written):
    assert condition_in_words(written) == written


def test_the_words_hold_for_just_the_same_numbers_as_the_script():
    signs = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}
    bounds = {"at most": operator.le, "exactly": operator.eq, "at least": operator.ge}
    for sign, holds in signs.items():
        bound, number = re.fullmatch(r"(.+) (\d+) enemies stand", condition_in_words(f"me.enemies {sign} 5")).groups()
        assert [bounds[bound](n, int(number)) for n in range(10)] == [holds(n, 5) for n in range(10)]


def test_a_condition_that_begins_with_another_is_not_half_put_in_words():
    attacks = [{}, {"when": "round >= 2"}, {"when": "round >= 2 * me.full_toughness"}]
    scenario = ys.load("orcs").set({"foes.Orc.attacks": attacks, "foes.Orc.traits": ["pack_tactics"]})
    sheet = scenario.encounters[0].sides[1][0].sheet
    line = sheet.summary
    assert "(when it is round 2 or later)" in line and "(when round >= 2 * me.full_toughness)" in line
    assert "pack tactics" in in_gms_words(line, sheet)


@pytest.mark.parametrize("command", [("sheet",), ("fight", "--full", "--runs", 10)])
def test_every_answer_tells_conditions_in_words(yarps, command):
    told = " ".join(yarps(*command, "evening").out.split())
    assert "flees when Horror is down" in told and "their toughness is at most 50" in told
    assert "me." not in told.replace("time.", "").replace("same.", "")


def test_a_new_name_takes_the_place_of_the_old_one_alone():
    written = "who('Åsa').down or (ORC.toughness < 5 and Orcs.down and me.named('x')) or who(\"orc\").dead"
    renamed = "who('Åsa').down or (Grub.toughness < 5 and Orcs.down and me.named('x')) or Grub.dead"
    assert with_new_name(written, "Orc", "Grub") == renamed
    assert with_new_name("me.down", "Me", "Grub") == "me.down"


@pytest.mark.parametrize("name", ["Grub", "Orc chief", "Other", "Round", "None", "Åsa"])
def test_any_name_can_be_the_one_who_is_down(name):
    assert condition_in_words(is_down(name)) == f"{name} is down"

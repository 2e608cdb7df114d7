import pytest

from yarps_sim.games.api.game import game_called
from yarps_sim.questions.shared.path_words import changes_in_words, setting_in_words, value_in_words

GAME = game_called("eldritch")


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("foes.Orc.count", 6, "Orc ×6"),
        ("encounters.Ford.foes.Orc.hit_points", 9, "Orc's hit points at 9 in Ford"),
        ("party.Gegdin.abilities.Axes", "D8", "Gegdin's Axes at D8"),
        ("party.Mira.start.toughness", 6, "Mira's starting toughness at 6"),
        ("foes.*.target", "weakest", "every foe's target set to weakest"),
        ("rules.armour.chain", "D10", "chain armour at D10"),
        ("rules.weapons.long sword.harm", 5, "long sword harm at 5"),
        ("rules.pools.toughness", "3*Endurance", "toughness pool at 3*Endurance"),
        ("foes.Monster.from", "Goblin", "Goblin in place of Monster"),
        ("rules.armour_wear", True, "armour wear on"),
        ("surprised", "party", "the party surprised"),
        ("surprised", "none", "nobody surprised"),
    ],
)
def test_a_setting_in_words(path, value, words):
    assert setting_in_words(path, value, GAME) == words


def test_a_trait_goes_by_its_name():
    assert setting_in_words("foes.Troll.traits.cleave", False, GAME) == "Troll's cleave off"
    assert setting_in_words("traits.poison.settings.turns", 3, GAME) == "poison turns at 3"


def test_a_row_and_its_count_are_told_as_one():
    changes = {"foes.Monster.from": "Goblin", "foes.Monster.count": 1, "foes.Orc.count": 2}
    assert changes_in_words(changes, GAME) == "Goblin ×1 and Orc ×2"


def test_the_rows_of_a_table_are_kept_apart():
    rows = [{"below": 0.5, "threat": -2}, {"below": 0.2, "threat": -4}]
    assert value_in_words(rows) == "(below 0.5, threat -2), (below 0.2, threat -4)"
    assert value_in_words([["evade", "dodge"], ["dodge"]]) == "(evade, dodge), (dodge)"
    assert value_in_words({"melee": ["evade", "dodge"], "harm": 2}) == "melee: evade, dodge; harm: 2"

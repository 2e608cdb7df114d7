"""The rules that turn one number for everybody are the same as changing every entry by hand."""

import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import all_games

ABILITIES = ["Melee D8 > Axes D6", "Endurance D8", "Willpower D6", "Arcanum D6"]
HERO = {"abilities": ABILITIES, "weapon": "axe", "armour": "leather", "spells": "harm, curse"}
ORC = {"attack": "2D6+1", "hit_points": 15, "armour": "D4", "missile_attack": "max(D6, D4)"}


def sheets(hero=None, orc=None, **rules):
    party, foes = {"Hero": HERO | (hero or {})}, {"Orc": ORC | (orc or {})}
    scenario = ys.load({"system": "eldritch", "party": party, "foes": foes, "rules": rules})
    return [group.sheet for _, group in scenario.groups()]


def test_the_threat_bonus_reaches_every_threat_and_no_other_roll():
    for old, new in zip(sheets(), sheets(threat_bonus=2), strict=True):
        raised = {
            key: new.numbers.dice[key].distribution.mean - dice.distribution.mean
            for key, dice in old.numbers.dice.items()
        }
        threats = {"attack", "missile", "unarmed", "spell 1"}
        assert raised == pytest.approx({key: 2 * (key in threats) for key in raised})
        assert new.powers == old.powers
    assert [sheet.figures["attack"] for sheet in sheets(threat_bonus=-1)] == ["D8+D6+1", "2D6"]
    assert sheets(orc={"attack": "none"}, threat_bonus=3)[1].figures["attack"] == "none"


def test_the_threat_bonus_stays_on_a_split_attack_and_after_a_sacrifice():
    hero = {"abilities": ABILITIES[:2], "weapon": "axe", "traits": ["split_attack", "sacrifice"]}

    def schedule(orc, **rules):
        return ys.load({"system": "eldritch", "party": {"Hero": hero}, "foes": {"Orc": orc}, "rules": rules}).schedule

    orc = {"hit_points": 9, "count": 2}
    by_hand = schedule(orc | {"attack": "D6+2"}, weapons={"axe": {"harm": 4}})
    assert schedule(orc | {"attack": "D6"}, threat_bonus=2) == by_hand


def test_the_armour_bonus_is_only_for_those_who_wear_some():
    assert [sheet.figures["armour"] for sheet in sheets(armour_bonus=-1)] == ["D6-1", "D4-1"]
    assert sheets({"armour": "none"}, armour_bonus=2)[0].figures["armour"] == "none"


def test_the_scale_of_hit_points_is_for_monsters_however_they_are_written():
    hero, orc = sheets(orc={"start": {"hit_points": 10}}, hit_points_scale="70%")
    assert (orc.full["toughness"], orc.full["resilience"], orc.start) == (11, 11, {"toughness": 7})
    assert hero.full == sheets()[0].full and orc.entry.hit_points == 15
    assert sheets(orc={"hit_points": "2D4"}, hit_points_scale=1.5)[1].conduct.rolled_life.bounds == (3, 12)
    assert sheets(orc={"hit_points": 1}, hit_points_scale=0.1)[1].full["toughness"] == 1


def test_the_scale_of_active_pools_leaves_the_others():
    old, new = sheets()[0].full, sheets(active_pool_scale=2)[0].full
    assert new == old | {pool: 2 * old[pool] for pool in ("weaponry", "evade", "deflect", "dodge")} != old


def test_the_death_margin_is_a_formula_for_characters_who_give_none():
    assert [sheet.death_margin for sheet in sheets()] == [8, 0]
    assert [sheet.death_margin for sheet in sheets(death_margin="Endurance/2 + Willpower")] == [10, 0]
    hero, _ = sheets({"death_margin": 3}, death_margin=20)
    assert hero.death_margin == 3 and any("death_margin" in line for line in hero.skipped_by)


@pytest.mark.parametrize(
    ("rules", "message"),
    [({"hit_points_scale": 0}, "from 0.1 to 10"), ({"death_margin": "Endurence"}, "death_margin.*Endurance")],
)
def test_a_bad_value_is_refused(rules, message):
    with pytest.raises(ys.InputError, match=message):
        sheets(**rules)


def test_the_attack_bonus_is_a_modifier_for_everyone():
    bandits = ys.load("bandits")
    by_hand = bandits.set({"party.*.attack_modifier": -1, "foes.*.attack_modifier": -1})
    assert bandits.set({"rules.attack_bonus": -1}).schedule == by_hand.schedule != bandits.schedule


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
def test_a_games_knobs_are_valid_and_follow_the_rules_in_force(game):
    bare = ys.load({"system": game.name})
    for path, values in game.knobs(bare.ruleset.rules).items():
        for value in values:
            assert value in game.knobs(bare.set({f"rules.{path}": value}).ruleset.rules)[path]


def test_the_power_bonus_reaches_every_spell_and_no_weapon():
    old, new = sheets()[0].numbers.dice, sheets(power_bonus=3)[0].numbers.dice
    raised = {key: new[key].distribution.mean - old[key].distribution.mean for key in ("attack", "spell 1", "spell 2")}
    assert raised == pytest.approx({"attack": 0, "spell 1": 3, "spell 2": 3})
    assert str(sheets(power_bonus=3)[0].powers["power"]) == "D6+3"

"""Nothing that is played goes by a name, and a doorway is held by those who last."""

import random

import pytest

import yarps_sim as ys
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.scenarios.ties import acting_order, in_the_doorway, precedence

ORC = {"attack": "2D6", "hit_points": 14}
BANDIT = {"combat_skill": "Good", "weapon": "sword", "hits_to_down": 2}
DIFFERENCES = [
    {"traits": ["regeneration"]},
    {"traits": {"regeneration": {"amount": 7}}},
    {"flees": "round >= 2"},
    {"flees": "Hero.down"},
    {"target": "weakest"},
    {"line": "back"},
    {"count": 2},
    {"arrives": 2},
    {"notes": "plain"},
]


def encounter_of(table):
    return ys.load(table).encounters[0]


@pytest.mark.parametrize(("system", "kind"), [("erp", ORC), ("yarps", BANDIT)])
@pytest.mark.parametrize("seed", range(5))
def test_those_who_differ_in_anything_keep_their_order_under_any_names(system, kind, seed):
    rng = random.Random(seed)

    def order():
        names = rng.sample([f"Foe {letter}" for letter in "ABCDEFGHI"], len(DIFFERENCES))
        foes = sorted(zip(names, DIFFERENCES, strict=True), key=lambda _: rng.random())
        table = {"system": system, "party": {"Hero": kind}, "foes": {name: kind | keys for name, keys in foes}}
        ranks = precedence(encounter_of(table), FOES)
        return [ranks[name] for name in names]

    assert order() == order()


@pytest.mark.parametrize(
    "naming", [lambda name: {"loses": f"round >= 3 and not {name}.down"}, lambda name: {"doorway": name, "frontage": 1}]
)
def test_being_named_is_a_difference(naming):
    table = {"system": "erp", "party": {"Hero": ORC}, "foes": {"Ann": ORC, "Zed": ORC}}
    ann, zed = (precedence(encounter_of(table | naming(name)), FOES)[name] for name in ("Ann", "Zed"))
    assert ann == zed


def defeats_under_both_names(table_with):
    each = (table_with(*names) for names in (("Ann", "Zed"), ("Zed", "Ann")))
    return [ys.fight(table, runs=20_000, workers=1).defeat.value for table in each]


def test_a_tier_of_a_kill_order_does_not_go_by_name():
    def table(stays, runs):
        foes = {stays: ORC, runs: ORC | {"flees": "round >= 1"}}
        return {"system": "erp", "party": {"Hero": ORC | {"hit_points": 20}}, "foes": foes}

    first, second = defeats_under_both_names(table)
    assert 0.2 < first < 0.9 and first == pytest.approx(second, abs=0.02)


def test_which_of_two_guards_steps_in_does_not_go_by_name():
    def table(stout, frail):
        party = {"Mira": ORC, stout: ORC | {"armour": "D12+4", "guards": "Mira"}}
        party[frail] = ORC | {"hit_points": 3, "attack": "3D6", "guards": "Mira"}
        return {
            "system": "erp",
            "party": party,
            "foes": {"Ogre": {"attack": "2D8", "hit_points": 70, "target": "Mira"}},
        }

    first, second = (ys.fight(table(*names), runs=4000, workers=1) for names in (("Ann", "Zed"), ("Zed", "Ann")))
    assert first.any_down.value == pytest.approx(second.any_down.value, abs=0.03)
    assert first.rounds.mean.value == pytest.approx(second.rounds.mean.value, abs=0.1)
    assert acting_order(encounter_of(table("Ann", "Zed")), PARTY) == ("zed", "ann")


def doorway(system, party, **keys):
    foes = {"Orc": (ORC if system == "erp" else BANDIT) | {"count": 3}}
    return {"system": system, "frontage": 1, "party": party, "foes": foes, **keys}


def test_a_doorway_is_held_by_who_lasts_longest_and_then_by_the_better_melee_attack():
    party = {
        "Archer": ORC | {"hit_points": 90, "missile_attack": "3D6"},
        "Brute": ORC | {"attack": "4D6"},
        "Cook": ORC | {"hit_points": 99, "line": "back"},
        "Knight": ORC | {"attack": "D6", "armour": "D10"},
        "Squire": ORC,
    }
    assert in_the_doorway(encounter_of(doorway("erp", party)), PARTY) == ["Knight", "Brute", "Squire", "Archer", "Cook"]


def test_in_yarps_guard_counts_before_hits():
    party = {"Big": BANDIT | {"hits_to_down": 9}, "Mailed": BANDIT | {"armour": "light"}, "Small": BANDIT}
    assert in_the_doorway(encounter_of(doorway("yarps", party)), PARTY) == ["Mailed", "Big", "Small"]


def test_doorway_names_who_holds_it_and_the_answer_says_so():
    table = doorway("erp", {"Knight": ORC | {"armour": "D10"}, "Squire": ORC}, doorway=["squire", "Orc 3"])
    assert in_the_doorway(encounter_of(table), FOES) == ["Orc 3", "Orc 1", "Orc 2"]
    assert "The doorway is held by Squire, against 1 of the Orcs." in str(ys.fight(table, runs=100))


@pytest.mark.parametrize(("name", "problem"), [("Sqire", "Did you mean 'Squire'"), ("Cook", "in the back line")])
def test_a_doorway_that_cannot_be_held_as_written(name, problem):
    with pytest.raises(ys.InputError, match=problem):
        ys.load(doorway("erp", {"Squire": ORC, "Cook": ORC | {"line": "back"}}, doorway=name))


def test_a_ranger_leaves_the_door_to_the_warden():
    ranger = {"abilities": ["Ranged D10 > Bows D8"], "weapon": "dagger", "missile_attack": "bow", "armour": "hide"}
    warden = {"abilities": ["Melee D8 > Axes D4", "Melee > Shield D6", "Endurance D8"], "weapon": "axe"}
    table = doorway("erp", {"Ranger": ranger, "Warden": warden | {"armour": "chain"}}, rosters=["eldritch-bestiary"])
    assert ys.fight(table | {"foes": {"Orc": {"count": 4}}}, runs=2000).defeat.value < 0.01

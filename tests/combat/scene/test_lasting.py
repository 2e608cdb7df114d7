"""Traits that last from one encounter to the next, and rests that renew them."""

import pytest
from flat_fights import LIFE, both_games, fight, one, told

import yarps_sim as ys
from yarps_sim.engine.simulate.play import play


def day(system, hero, encounters, **more):
    table = fight(system, {"Ann": hero}, None, 20, encounters=encounters, **more)
    del table["foes"]
    return ys.load(table)


def each(scenario, *key):
    return [tally[key] for tally in play(scenario.schedule, 1, range(1)).tallies[1:]]


def potion_day(system):
    """Ann starts at half her life, and her potion never lifts her above that."""
    wounded = {"start": {"hit_points": 5} if system == "eldritch" else {"hits": 15}}
    ann = one(system, 20, 5, hits=True, traits={"healing_potion": 1}, **wounded)
    return day(system, ann, {name: {"foes": {"Rat": one(system, 1, 1)}} for name in ("One", "Two", "Three")})


@both_games
@pytest.mark.parametrize(
    ("changes", "drunk"),
    [
        ({}, [1, 0, 0]),
        ({"encounters.Three.rest.traits": ["healing_potion"]}, [1, 0, 1]),
        ({"encounters.Two.rest.traits": "Healing Potion"}, [1, 1, 0]),
        ({"encounters.Two.rest.traits": "all"}, [1, 1, 0]),
        ({"encounters.Two.rest.traits.healing_potion": True}, [1, 1, 0]),
        ({"encounters.Two.rest.traits": ["all", {"healing_potion": False}]}, [1, 0, 0]),
        ({"encounters.Two.rest.traits": 0}, [1, 0, 0]),
        ({"traits.healing_potion.lasting": False}, [1, 1, 1]),
    ],
)
def test_a_potion_stays_drunk_until_a_rest_renews_it(system, changes, drunk):
    assert each(potion_day(system).set(changes), "fired", "healing_potion") == drunk


@pytest.mark.parametrize(
    ("traits", "error"),
    [
        ("healing_poton", "unknown lasting trait 'healing_poton'. Did you mean 'healing_potion'"),
        (["second_wind"], r"second_wind starts afresh in every encounter.*traits\.second_wind\.lasting = true"),
        (7, "7 should be a trait's name"),
    ],
)
def test_a_rest_renews_only_what_lasts(traits, error):
    with pytest.raises(ys.InputError, match=f"encounters.Two.rest.traits.*{error}"):
        potion_day("eldritch").set({"encounters.Two.rest.traits": traits})


@both_games
def test_a_renewal_is_told_in_a_replay_and_on_a_card(system):
    scenario = potion_day(system).set({"encounters.Two.rest.traits": "all"})
    assert told(scenario).count("The rest resets healing potion.") == 1
    assert ys.card(scenario, runs=10).html.count("A rest beforehand renews healing potion.") == 1


@both_games
@pytest.mark.parametrize(
    ("changes", "lost"),
    [
        ({}, [5, 0, 5 + 3 + 1, 1 + 1]),
        ({"encounters.Pit.rest.traits": "rot"}, [5, 0, 1 + 1 + 1, 1 + 1]),
        ({"traits.rot.lasting": False}, [5, 0, 1 + 1 + 1, 0]),
    ],
)
def test_a_lasting_condition_keeps_each_applications_turns_and_settings(system, changes, lost):
    """Ann takes one turn against the Hag, three against the Rat, who adds a weaker dose, and two against the Bat."""
    traits = {
        "rot": {"lasting": True, "settings": {"amount": 1}, "turn": "hurt(me, amount)"},
        "hex": {"start": "apply(enemy, 'rot', 2, amount=5)\napply(enemy, 'rot', 3, amount=3)"},
        "nip": {"start": "apply(enemy, 'rot', 9)"},
    }
    check = {"check": "Agility", "against": "1"} if system == "eldritch" else {"check": "Speed", "against": "Trivial"}
    encounters = {
        "Hut": {"foes": {"Hag": one(system, 1, 1, traits=["hex"])}},
        "Pit": {"hazard": check | {"damage": 0}},
        "Den": {"foes": {"Rat": one(system, 3, 1, traits=["nip"])}},
        "Cave": {"foes": {"Bat": one(system, 2, 1)}},
    }
    scenario = day(system, one(system, 60, 5, hits=True), encounters, traits=traits).set(changes)
    assert each(scenario, "lost", 0, 0, LIFE[system]) == lost


def test_a_lasting_poison_keeps_its_dice_among_those_of_a_later_encounter():
    def snake(amount):
        poison = {"poison": {"amount": amount, "turns": 9}}
        return {"foes": {"Snake": one("eldritch", 1, 5, hits=True, traits=poison)}}

    encounters = {"One": snake("D2+20"), "Two": snake("D2")}
    scenario = day("eldritch", one("eldritch", 60, 1, hits=True), encounters, traits={"poisoned": {"lasting": True}})
    assert set(each(scenario, "lost", 0, 0, "toughness")) <= {22, 23}

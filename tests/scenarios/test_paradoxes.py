"""Changes that must not matter, over generated scenarios with every feature. FUZZ=10 tries 10 times as many."""

import copy
import math
import os
import random

import generate
import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called

FUZZ = int(os.environ.get("FUZZ", 1))
RUNS = 4000
EACH = pytest.mark.parametrize(("system", "seed"), [(s, n) for s in ("yarps", "eldritch") for n in range(2 * FUZZ)])
NEWCOMER = {
    "yarps": {"combat_skill": "Terrible", "attack_modifier": -9, "guard_modifier": -9, "hits_to_down": 1},
    "eldritch": {"attack": "0", "hit_points": 1},
}


def outcomes(table):
    found = ys.fight(table, runs=RUNS, workers=1).outcomes
    return found["party"].value, found["foes"].value


def noise(share):
    """Four standard errors of the difference between two samples."""
    return 4 * math.sqrt(2 * max(share * (1 - share), 0.002) / RUNS)


def close_fights(system, seed, suits=lambda table: True):
    """A single fight that either side can win, under the default order of turns."""
    for attempt in range(500 * seed, 500 * seed + 500):
        table = generate.adventure(attempt, system)
        table["rules"] = {key: value for key, value in table["rules"].items() if key != "initiative_ties"}
        table["rules"] |= {"max_rounds": 12, "party_plans": False}
        if "encounters" not in table and suits(table):
            try:
                if 0.05 < ys.fight(table, runs=200, workers=1).outcomes["party"].value < 0.95:
                    return table
            except ys.InputError as error:
                assert "limit" in str(error)
    raise AssertionError("no such fight was generated")


def everyone(table):
    return [*table["party"].values(), *table["foes"].values()]


def without_house_rules(table):
    return {name: False for name in table["rules"] if name in game_called(table["system"]).traits}


def stays_decided(table):
    """A fight goes on while anyone is still to come, so its winners must not wear down or leave meanwhile."""
    lingering = ("flees", "travel", "poison", "morale", "simultaneous", "retreat", "trait0", "trait1", "trait2")
    return not any(word in repr({**table, "traits": None}) for word in lingering)


@EACH
def test_an_ally_who_would_come_only_after_the_fight_leaves_the_wins_alone(system, seed):
    table = close_fights(system, seed, stays_decided)
    late = copy.deepcopy(table)
    late["party"]["Late"] = table["party"]["A"] | {"count": 3, "arrives": 13, "traits": {}}
    before, after = outcomes(table)[0], outcomes(late)[0]
    assert after == pytest.approx(before, abs=noise(before))


@EACH
def test_so_does_a_late_foe_who_hurts_nobody_and_is_easily_felled(system, seed):
    def suits(table):
        """The heroes must still have an attack when he comes."""
        return stays_decided(table) and not any(word in repr(table) for word in ("'uses'", "'when'"))

    table = close_fights(system, seed, suits)
    table["rules"]["max_rounds"] = 60
    if sum(outcomes(table)) < 1:
        pytest.skip("some fights stall, and he would arrive in the middle of them")
    late = copy.deepcopy(table)
    late["rules"]["max_rounds"] = 120
    late["foes"]["Peasant"] = NEWCOMER[system] | {"count": 6, "arrives": 61, "traits": without_house_rules(table)}
    before, after = outcomes(table)[0], outcomes(late)[0]
    assert after == pytest.approx(before, abs=noise(before))


@EACH
def test_a_group_split_into_singles_plays_alike(system, seed):
    def suits(table):
        """Nobody names the group, since the name would then mean one of them."""
        is_a_group = table["foes"]["X"]["count"] in (2, 3)
        return is_a_group and "X" not in repr([*everyone(table), table["traits"]])

    table = close_fights(system, seed, suits)
    split = copy.deepcopy(table)
    group = split["foes"].pop("X")
    split["foes"] = {f"X{number}": group | {"count": 1} for number in range(group["count"])} | split["foes"]
    before, after = outcomes(table)[0], outcomes(split)[0]
    assert after == pytest.approx(before, abs=noise(before))


@EACH
def test_swapping_the_sides_and_their_rulings_mirrors_the_answer(system, seed):
    def suits(table):
        """Some traits favour a side, and when scripts run for everyone at once, the party's run first."""
        return not any(word in repr(table) for word in ("in_party", "hero_point", "morale", "start':", "round_end"))

    table = close_fights(system, seed, suits)
    rules, other = ys.load(table).ruleset.rules, {"party": "foes", "foes": "party"}
    swapped = table | {"party": table["foes"], "foes": table["party"]}
    swapped["rules"] = table["rules"] | {"party_target": rules.foes_target, "foes_target": rules.party_target}
    if "surprised" in table:
        swapped["surprised"] = other[table["surprised"]]
    swapped["retreat"] = {other[side]: share for side, share in table.get("retreat", {}).items()}
    for before, after in zip(outcomes(table), outcomes(swapped)[::-1], strict=True):
        assert after == pytest.approx(before, abs=noise(before))


@EACH
def test_under_random_targets_a_plainly_better_hero_does_no_worse(system, seed):
    def suits(table):
        """A generated script may punish anything, even armour."""
        return not table["traits"] and not any(word in repr(table) for word in ("'flees'", "'when'"))

    table = close_fights(system, seed, suits)
    table["rules"] |= {"party_target": "random", "foes_target": "random"}
    for entry in everyone(table):
        entry.pop("target", None)
    better, hero = copy.deepcopy(table), table["party"]["A"]
    gains = [{"guard_modifier": hero.get("guard_modifier", 0) + 1}, {"hits_to_down": hero.get("hits_to_down", 1) + 1}]
    if system == "eldritch":
        gains = [{"armour": "D12"}, {"active": hero.get("active", 0) + 5}]
    better["party"]["A"] |= random.Random(seed).choice(gains)
    assert outcomes(better)[0] >= outcomes(table)[0] - 0.02


@pytest.mark.parametrize(("ties", "is_steady"), [("sides", True), ("spread", False)])
def test_late_peasants_do_not_help_the_party(ties, is_steady):
    table = {
        "system": "yarps",
        "rules": {"initiative_ties": ties, "party_target": "random"},
        "party": {"Hero": {"count": 4, "combat_skill": "Great", "weapon": "spear", "armour": "normal"}},
        "foes": {"Bandit": {"count": 6, "combat_skill": "Good", "weapon": "spear", "armour": "light"}},
    }
    peasants = {"combat_skill": "Poor", "weapon": "staff", "arrives": 5}
    wins = [outcomes(table | {"foes": table["foes"] | {"Peasant": peasants | {"count": n}}})[0] for n in (0, 6, 12)]
    assert (max(wins) <= wins[0] + 0.005) is is_steady

"""Fights against known answers."""

import json
import math
from pathlib import Path

import pytest
from workloads import HEROES, ORC, WORKLOADS, eldritch, fighter, hero, yarps

import yarps_sim as ys
from yarps_sim.scenarios.combats import turn_orders

AS_IN_0_2 = {"rules.party_target": "random", "rules.initiative_ties": "spread"}
C_RESULTS = json.loads((Path(__file__).parents[2] / "c_results.json").read_text())  # from an independent loop in C


@pytest.mark.parametrize("name", WORKLOADS)
def test_workloads_agree_with_the_c_loop(name):
    known, runs = C_RESULTS[name], 8000 if "horde" in name else 200_000
    result = ys.fight(WORKLOADS[name], runs=runs, workers=1)

    def near(chance):
        variance = max(chance * (1 - chance), 1 / runs)  # a chance measured as 0 or 1 is not known exactly
        return pytest.approx(chance, abs=5 * math.sqrt(variance * (1 / runs + 1 / known["runs"])))

    assert result.outcomes["party"].value == near(known["party"])
    assert result.rounds.mean.value == pytest.approx(known["rounds"], abs=3 * result.rounds.mean.half_width)
    risks = {risk.name: risk for risk in result.combatants}
    for state in ("down", "dead"):
        for who, chance in known[state].items():
            assert risks[who].chances[state].value == near(chance)


def test_gegdin_as_the_text_and_errata_give_him():
    gegdin = ys.sheet("gegdin").combatants[0]
    pools = [gegdin[pool] for pool in ("weaponry", "evade", "deflect", "dodge", "toughness", "resilience")]
    assert (gegdin["attack"], pools, gegdin["points"]) == ("D8+D4+2", [12, 8, 8, 8, 18, 24], 38)


def one_blow(threat, **defender):
    table = eldritch({"A": {"attack": threat, "hit_points": 99, "phase": "D12"}}, {"B": {"attack": "0", **defender}})
    result = ys.fight(table | {"rules": {"max_rounds": 1}})
    return {row["into"]: row["mean"] for row in result.rows("flow")}


def test_six_pass_the_pool_and_leather_stops_them():
    assert one_blow("16", weaponry=10, toughness=12, armour="6") == {"weaponry": 10, "armour": 6}


def test_armour_never_heals():
    assert one_blow("2", hit_points=10, armour="D8")["toughness"] == pytest.approx(1 / 8)


@pytest.mark.parametrize(("weapon", "chance"), [("small", 2 / 3), ("sword", 10 / 13)])
def test_the_faster_of_two_equals(weapon, chance):
    table = yarps({"A": fighter("Fair", weapon, "normal", 1)}, {"B": fighter("Fair", weapon, "normal")})
    assert ys.fight(table).outcomes["party"].value == pytest.approx(chance, abs=1e-12)
    assert ys.fight(table, runs=100_000).outcomes["party"].value == pytest.approx(chance, abs=0.0075)


@pytest.mark.parametrize("runs", [None, 1000])
def test_a_fight_that_nobody_can_win_is_unresolved(runs):
    tank = fighter("Fair", "unarmed", "heavy")
    result = ys.fight(yarps({"A": tank}, {"B": tank}), runs=runs)
    assert (result.outcomes["unresolved"].value, result.defeat.value, result.danger) == (1, 0, "stalemate")
    assert result.rounds.median == 100


def test_a_mirror_match_is_even():
    assert ys.fight("mirror").outcomes["party"].value == pytest.approx(0.5, abs=1e-12)
    listed_backwards = dict(reversed(HEROES.items()))
    even = eldritch(HEROES, HEROES) | {"rules": {"foes_target": "sensible"}}
    assert ys.fight(even, runs=100_000).outcomes["party"].value == pytest.approx(0.5, abs=0.008)
    one, other = (
        ys.fight(eldritch(*sides), runs=100_000, set={"rules.foes_target": "sensible"})
        for sides in ((HEROES, listed_backwards), (listed_backwards, HEROES))
    )
    assert one.outcomes["party"].value == pytest.approx(other.outcomes["foes"].value, abs=0.011)


def test_no_death_is_never_a_bare_zero():
    result = ys.fight(eldritch(HEROES, {"Orc": ORC}), runs=1000)
    assert "someone dies under 0.4%" in str(result)


def test_ties_are_spread_through_each_other():
    party_first, foes_first = turn_orders(
        ((((0,), 0, range(2)),), (((0,), 0, range(2)), ((1,), 1, range(2, 3)))), "spread", False
    )
    assert party_first == ((1, 2), (0, 0), (1, 0), (0, 1), (1, 1))
    assert foes_first == ((1, 2), (1, 0), (0, 0), (1, 1), (0, 1))
    assert turn_orders(((((0,), 0, range(1)),), (((0,), 0, range(2)),)), "spread", False)[0] == ((1, 0), (0, 0), (1, 1))


def test_danger_gives_its_reason_and_the_danger_under_focus():
    result = ys.fight(eldritch(HEROES, {"Orc": {**ORC, "count": 6}}), runs=100_000, set=AS_IN_0_2)
    assert result.wipe.value == pytest.approx(0.004, abs=0.0015)
    assert result.focus.wipe.value == pytest.approx(0.37, abs=0.015)
    assert (result.danger, result.focus.danger) == ("hard", "deadly")
    assert result.danger_reason == f"someone dies 1 time in {round(1 / result.any_death.value)}"
    assert ys.fight(result.scenario.set({"foes.Orc.target": "random"}), runs=10).focus is None
    assert ys.fight(result.scenario.set({"rules.danger.hard": "defeat>=9%"}), runs=10_000).danger == "moderate"


@pytest.mark.parametrize("name", ["ambush", "coven", "swordsman"])
def test_all_threat_is_accounted_for(name):
    result = ys.fight(name, runs=20_000)
    threat = (
        result.to_frame("threat")
        .assign(mean=lambda frame: frame.threat * frame.chance)
        .groupby("combatant")["mean"]
        .sum()
    )
    rolled = (result.to_frame("attacks").set_index("combatant").attacks * threat).sum()
    assert result.to_frame("flow").query("into != 'resilience'")["mean"].sum() == pytest.approx(rolled, rel=0.004)
    assert result.to_frame("lengths").value.sum() == pytest.approx(1)
    assert result.to_frame("fallen").value.sum() == pytest.approx(1)


def test_what_the_winner_has_left():
    result = ys.fight(
        eldritch({"A": hero("5", (10, 0, 0, 0), 9, "none", phase="D8")}, {"B": {"attack": "4", "hit_points": 20}}),
        runs=10,
    )
    assert {row["stat"]: row["mean"] for row in result.rows("left")} == {"toughness": 7, "weaponry": 0}


def test_a_day_is_its_encounters():
    day = ys.fight(ys.load("long-day").set({"encounters.Ford.foes.Orc.count": 8}), runs=20_000)
    assert day.outcomes["party"].value == pytest.approx(
        math.prod(part.outcomes["party"].value for part in day.encounters)
    )
    assert [part["name"] for part in day.to_dict()["encounters"]] == ["Ford", "Wood", "Gate"]
    assert day.reached(day.encounters[1]).value == day.encounters[0].outcomes["party"].value < 1


def test_an_encounter_that_no_day_reaches_has_no_label():
    day = ys.fight(ys.load("long-day").set({"encounters.Ford.foes.Orc.count": 60}), runs=200)
    assert day.to_dict()["encounters"][2]["result"]["danger"] is None
    assert "not reached" in str(day)


@pytest.mark.parametrize("name", ["coven", "long-day", "bandits"])
def test_a_replay_is_one_of_the_simulated_fights(name):
    replays = [ys.replay(name, run) for run in range(30)]
    result = ys.fight(name, runs=30)
    assert sum(replay.rounds for replay in replays) / 30 == pytest.approx(result.rounds.mean.value)
    worst = max(replays, key=lambda replay: (replay.dead, replay.down, -replay.rounds))
    assert ys.replay(name, worst=True, runs=30).run == worst.run


def test_precision_is_met_and_not_by_far():
    result = ys.fight("ambush", precision="0.5%")
    assert 0.004 < result.half_width <= 0.005


def test_a_large_party_is_told_how_many_fall():
    result = ys.fight(WORKLOADS["eldritch-horde"], runs=200)
    fallen = sum(risk.down.value for risk in result.combatants if risk.side == "party")
    assert f"On average {fallen:.1f} of the 40 go down." in result.to_markdown()


def test_the_first_encounter_is_certain_to_be_reached():
    day = ys.fight("long-day", runs=200)
    assert day.reached(day.encounters[0]).low == 1


@pytest.mark.parametrize("options", [{"exact": True}, {"runs": 4000}])
def test_the_figures_of_one_whom_a_rolled_count_may_leave_out_are_of_the_fights_that_he_is_in(options):
    def fight(blow, bite):
        party = {"Mira": {"attack": blow, "hit_points": 3}}
        foes = {"Rat": {"attack": bite, "hit_points": 2, "count": "D2"}}
        return ys.fight({"system": "eldritch", "party": party, "foes": foes}, **options)

    second = fight("2", "0").to_dict()["combatants"][-1]
    assert second["down"]["value"] == pytest.approx(1)
    assert second["present"] == pytest.approx(0.5, abs=0.03)
    left = fight("0", "3").to_frame("left").query("stat == 'toughness'")
    assert list(left["mean"]) == pytest.approx([2, 2])

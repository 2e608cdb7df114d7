"""The solvers and the simulation check each other."""

import functools
import math

import generate
import pytest
from workloads import WORKLOADS, eldritch, hero

import yarps_sim as ys
from yarps_sim.stats.conditions import CHANCES

RUNS = 40_000


def assert_close(exact, simulated):
    pairs = [(exact.measure(name), simulated.measure(name)) for name in CHANCES]
    pairs += [
        (a.chances[state], b.chances[state])
        for a, b in zip(exact.combatants, simulated.combatants, strict=True)
        for state in a.chances
    ]
    for known, found in pairs:
        assert found.value == pytest.approx(
            known.value, abs=5 * math.sqrt(known.value * (1 - known.value) / RUNS) + 3 / RUNS
        )
    assert simulated.rounds.mean.value == pytest.approx(
        exact.rounds.mean.value, abs=3 * simulated.rounds.mean.half_width
    )
    for key in {*exact.tally, *simulated.details}:
        if key[0] in ("lost", "left", "armour", "attacks", "hits", "won", "fallen", "length"):
            assert simulated.details[key] / RUNS == pytest.approx(exact.tally[key], rel=0.04, abs=0.06), key


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(25))
def test_generated_fights(system, seed):
    table = generate.solvable(seed, system)
    assert_close(ys.fight(table, exact=True), ys.fight(table, runs=RUNS, workers=1))


def test_four_against_six():
    exact = ys.fight(WORKLOADS["yarps-skirmish"], exact=True)
    assert (exact.method, exact.runs, exact.defeat.half_width) == ("exact", None, 0)
    assert_close(exact, ys.fight(WORKLOADS["yarps-skirmish"], runs=RUNS))


def test_intervals_cover_95_times_in_100():
    scenario = ys.load("duel")
    exact, results = ys.fight(scenario), [ys.fight(scenario, runs=500, seed=seed, workers=1) for seed in range(600)]
    for name in ("party", "rounds"):
        covered = sum(r.measure(name).low <= exact.measure(name).value <= r.measure(name).high for r in results)
        assert covered == pytest.approx(570, abs=5 * math.sqrt(600 * 0.05 * 0.95))


def test_the_method_is_chosen_by_size_and_by_the_options():
    assert [ys.fight(name).method for name in ("duel", "swordsman", "gegdin")] == ["exact", "exact", "simulated"]
    assert ys.fight("duel", runs=10).method == ys.fight("duel", precision="5%").method == "simulated"


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("ambush", {}, "states"),
        ("long-day", {}, "series"),
        ("gegdin", {}, "states"),
        ("swordsman", {"rules.rolled_initiative": True}, "rolled turn order"),
        ("swordsman", {"party.Swordsman.weaponry": 1_000_000}, "states"),
        ("bandits", {"foes.Bandit.count": 400}, "states"),
    ],
)
def test_what_does_not_fit_is_refused(name, changes, reason):
    with pytest.raises(ys.TooLarge, match=f"{reason}.*`runs`"):
        ys.fight(name, set=changes, exact=True)


def test_optimal_defence_lasts_as_long_as_the_best_play():
    @functools.cache
    def lasts(pools, toughness):
        """Attacks of D4+2 against D2 armour, by plain recursion."""

        def after(threat, i):
            left = tuple(max(0, pool - threat) if j == i else pool for j, pool in enumerate(pools))
            return sum(lasts(left, toughness - max(0, threat - pools[i] - armour)) for armour in (1, 2)) / 2

        return 1 + sum(max(after(threat, i) for i in range(3)) for threat in range(3, 7)) / 4 if toughness > 0 else 0

    scenario = ys.load(eldritch({"A": hero("0", (9, 5, 3, 0), 6, "D2")}, {"B": {"attack": "D4+2", "hit_points": 1}}))
    rounds = {
        tactic: ys.fight(scenario, set={"party.A.defend": tactic}).rounds.mean.value
        for tactic in ("optimal", "largest", "tight")
    }
    assert rounds["optimal"] == pytest.approx(lasts((9, 5, 3), 6))
    assert rounds["optimal"] > max(rounds["largest"], rounds["tight"])


def test_optimal_defence_can_be_simulated_but_only_in_a_duel():
    best = ys.load("mirror").set({"party.Hero.defend": "optimal"})
    assert_close(ys.fight(best, exact=True), ys.fight(best, runs=RUNS))
    with pytest.raises(ys.InputError, match="only single duels"):
        best.set({"foes.Rival.count": 2})


@pytest.mark.parametrize("script", ["me.hits_left += 1", "me.fury += 1\nif me.fury > 50: heal(me, 1)"])
def test_a_stat_that_can_grow_for_ever_is_not_solved(script):
    scenario = {
        "system": "yarps",
        "traits": {"odd": {"counters": {"fury": 0}, "turn": script}},
        "party": {"A": {"traits": ["odd"], "combat_skill": "Fair", "hits_to_down": 2}},
        "foes": {"X": {"combat_skill": "Fair", "armour": "heavy"}},
    }
    with pytest.raises(ys.TooLarge):
        ys.fight(scenario, exact=True)


@pytest.mark.parametrize("attack", ["D6+1", "D7+3"])
def test_a_threat_that_cannot_come_up_has_a_chance_of_exactly_0(attack):
    party = {"A": {"attack": attack, "attacks": 2, "hit_points": 9}}
    foes = {"X": {"attack": "D5+2", "hit_points": 13, "count": 2, "armour": "D3"}}
    table = {"system": "eldritch", "rules": {"wounds": [{"below": 0.5, "threat": 1}]}, "party": party, "foes": foes}
    threats = ys.fight(table, exact=True).tally.under("threat", 0, 0)
    assert threats[4,] > 0 == threats[0,]

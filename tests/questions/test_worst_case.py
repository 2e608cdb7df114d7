import numpy as np
import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.engine.simulate import play
from yarps_sim.engine.targets import simulate_candidates, with_candidates
from yarps_sim.questions import worst_case

ORCS = {"Orc": {"attack": "D4+3", "hit_points": 20, "count": 3, "phase": "D12"}}
# The page is the weakest, but the party loses only if Mira falls.
PARTY = {"Page": {"attack": "0", "hit_points": 32, "armour": "2"}, "Mira": {"attack": "20", "hit_points": 33}}
FIGHT = eldritch(PARTY, ORCS)


def test_the_worst_case_names_the_hero_whose_fall_loses_the_fight():
    result = ys.fight(FIGHT, runs=2000)
    alone = ys.fight(FIGHT, set={"foes.Orc.target": "Mira"}, runs=result.focus.runs)
    assert result.focus.defeat == alone.defeat and alone.defeat.low > result.defeat.high
    assert ys.fight(FIGHT, set={"foes.Orc.target": "weakest"}, runs=500).defeat.value == 0
    assert result.worst_case.startswith(f"Worst case: if the foes gang up on Mira, it is {alone.danger}")
    assert [result.to_dict()["focus"][key] for key in ("target", "victim")] == ["Mira", "Mira"]


def test_it_is_picked_on_other_dice_and_from_fewer_runs(monkeypatch):
    picked = []

    def spy(plan, seed, stretch):
        tallies = simulate_candidates(plan, seed, stretch)
        picked.extend((seed, tally["runs",]) for tally in tallies)
        return tallies

    monkeypatch.setattr(worst_case, "simulate_candidates", spy)
    focus = ys.fight(FIGHT, runs=10_000, seed=3, workers=1).focus
    assert len(picked) == 3 and all(seed != 3 and runs < focus.runs / 2 for seed, runs in picked)
    assert (focus.seed, focus.runs) == (3, 10_000)


@pytest.mark.parametrize("name", ["evening", "coven", "yarps-evening"])
def test_each_candidate_gives_the_fights_that_it_gives_alone(name):
    scenario, fights = ys.load(name), range(40, 160)
    targets = ["weakest", *(group.name for group in scenario.encounters[0].sides[0][:2])]
    plans = [worst_case.focused(scenario, target).plan for target in targets]
    together = simulate_candidates(with_candidates(scenario.plan, plans[0], targets), 1, fights)
    for candidate, plan in enumerate(plans):
        alone = play(plan, 1, fights, follow=True).record
        assert together[candidate] == alone.headline(np.array(fights) // 2 % 3 == candidate)
    assert together[1] != together[2]


def test_an_exact_answer_has_an_exact_worst_case():
    result = ys.fight("bandits")
    each = [ys.fight("bandits", set={"foes.*.target": target}) for target in ("weakest", "Kenji", "Samurai")]
    assert result.focus.runs is None
    assert result.focus.defeat.value == pytest.approx(max(own.defeat.value for own in each))

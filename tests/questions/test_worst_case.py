import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.questions import playing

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
    picked, real = [], playing.simulate_all

    def simulate_all(plan, seed, runs):
        picked.append((seed, runs))
        return real(plan, seed, runs)

    monkeypatch.setattr(playing, "simulate_all", simulate_all)
    focus = ys.fight(FIGHT, runs=10_000, seed=3, workers=1).focus
    assert len(picked) == 3 and all(seed != 3 and runs < focus.runs / 2 for seed, runs in picked)
    assert (focus.seed, focus.runs) == (3, 10_000)


def test_an_exact_answer_has_an_exact_worst_case():
    result = ys.fight("bandits")
    each = [ys.fight("bandits", set={"foes.*.target": target}) for target in ("weakest", "Kenji", "Samurai")]
    assert result.focus.runs is None
    assert result.focus.defeat.value == pytest.approx(max(own.defeat.value for own in each))

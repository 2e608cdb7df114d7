import pytest

import yarps_sim as ys


def test_tune_answers():
    most = ys.tune("orcs", {"foes.Orc.count": range(1, 12)}, goal="defeat<=5%")
    assert (most.value, most.next_broken.value, most.too_close) == (7, 8, [])
    assert ys.tune("orcs", "foes.Orc.count=1..11", goal="danger<=moderate").value == 6
    assert ys.tune("orcs", "foes.Orc.count=9..11", goal="defeat<=5%").to_dict()["value"] is None
    assert ys.tune("mirror", "foes.Rival.toughness=10..20", goal="party=50%").value == 16
    uneven = ys.tune("orcs", "foes.Orc.count=9,2,9,3,9", goal=["defeat<=5%", "any_death<=1%"])
    assert uneven.value == 3 and "Earlier values break it" in str(uneven)


def test_tune_errs_no_more_than_it_claims_at_a_boundary():
    scenario, goal = ys.load("duel"), f"defeat<={3 / 13}"  # exactly the true chance
    calls = [
        ys.tune(scenario, {"foes.Ronin.count": [1]}, goal, runs=8192, seed=seed, workers=1).too_close
        for seed in range(200)
    ]
    assert calls.count([]) <= 19  # 10 are expected, give or take 3


def test_tune_and_sweep_warn_that_foes_may_focus():
    vary, focusing = {"foes.Orc.count": range(4, 9)}, {"foes.*.target": "weakest"}
    tuned = ys.tune("orcs", vary, goal="defeat<=5%")
    alone = ys.fight("orcs", set={"foes.Orc.count": tuned.value} | focusing, runs=tuned.focus.runs)
    assert tuned.focus.defeat == alone.defeat and alone.defeat.low > 0.05
    assert f"Worst case at 7: if the foes pick on the weakest, it is {alone.danger}" in tuned.to_markdown()
    assert "pick at random" in ys.sweep("orcs", vary, runs=100).to_markdown()
    assert "pick at random" not in ys.sweep("orcs", vary, runs=100, set=focusing).to_markdown()


def test_a_value_that_is_soon_decided_gets_few_runs_and_a_wider_interval():
    tuned = ys.tune("orcs", "foes.Orc.count=7..9", "defeat<=5%", runs=10_000)
    last = tuned.trials[-1].result
    plain = ys.fight(last.scenario, runs=last.runs).defeat
    assert last.runs == 2000 and last.defeat.value == plain.value and last.defeat.half_width > 1.1 * plain.half_width
    assert tuned.result.defeat == ys.fight(tuned.result.scenario, runs=10_000).defeat


def test_a_level_may_lie_before_the_first_value():
    assert "may lie before it" in ys.tune("duel", "foes.Ronin.count=2..3", goal="party=50%").to_markdown()


@pytest.mark.parametrize(
    ("vary", "goal", "message"),
    [
        ("foes.Orc.count=1..2000", "defeat<=5%", "2000 is not"),
        ("foes.Orc.hit_points=1..2000", "defeet<=5%", "unknown measure"),
        ("party.Archer.count=0..2", "Archer.dead<=5%", "unknown hero"),
    ],
)
def test_bad_input_is_refused_before_every_value_is_set_up(monkeypatch, vary, goal, message):
    monkeypatch.delattr("yarps_sim.questions.tune.question.TriedValue")
    with pytest.raises(ys.InputError, match=message):
        ys.tune("orcs", vary, goal)

"""The guards against luck, on fights whose true chances are known."""

import gc
from statistics import fmean

import pytest
from fake_sampler import fake_fights, foes_in

import yarps_sim as ys
from yarps_sim.sampling.playing import play, run
from yarps_sim.sampling.race import Lap, Race, together
from yarps_sim.sampling.runners import Planning, Runner, runners
from yarps_sim.sampling.work import Work

ORCS = ys.load("orcs")


@pytest.fixture(scope="module")
def schedules():
    """With 1 to 12 foes."""
    return [ORCS.set({"foes.Orc.count": count}).schedule for count in range(1, 13)]


def defeat(runner):
    return runner.figures().defeat


def spans(level):
    return lambda racing: [runner for runner in racing if defeat(runner).low <= level <= defeat(runner).high]


def test_runners_are_valid_and_each_gives_other_fights():
    usual = ORCS.encounters[0].sides[1][0].sheet.count
    offers = [
        ("more", {"foes.Orc.count": usual + 1}),
        ("as it is", {"foes.Orc.count": usual}),
        ("only words", {"title": "Another"}),
        ("impossible", {"foes.Orc.count": -1}),
        ("more again", {"foes.orc.count": usual + 1, "title": "Another"}),
        ("fewer", {"foes.Orc.count": usual - 1}),
    ]
    found = [(runner.value, foes_in(runner.schedule)) for runner in runners(ORCS, offers)]
    assert found == [("more", usual + 1), ("fewer", usual - 1)]


def test_exact_runners_can_all_be_solved():
    offers = [(count, {"foes.Ogre.count": count}) for count in (2, 30)]
    duel = ys.load({"system": "yarps", "party": {"Hero": {}}, "foes": {"Ogre": {}}})
    assert [runner.value for runner in runners(duel, offers)] == [2, 30]
    assert [runner.value for runner in runners(duel, offers, exact=True)] == [2]


def test_a_look_adds_fights_only_for_those_in_doubt(monkeypatch, schedules):
    fights = fake_fights(monkeypatch, lambda schedule, _: [0.1, 0.3, 0.9][foes_in(schedule) - 1])
    with Work() as work:
        raced = run(work, Race.reporting(work, [200, 1000, 5000]).run(map(Runner, schedules[:3]), spans(0.3)))
    assert [runner.runs for runner in raced] == [200, 5000, 200]
    assert [fights.played[schedule, 1] for schedule in schedules[:3]] == [200, 5000, 200]


def test_stopping_at_any_look_errs_no_more_than_one_time_in_twenty(monkeypatch, schedules):
    """Plain 95% intervals would call about one in five of these."""
    fake_fights(monkeypatch, lambda *_: 0.3)
    looks = [50, 100, 200, 400, 800, 1600]
    with Work() as work:
        races = together(Race(seed, looks).run([Runner(schedules[0])], spans(0.3)) for seed in range(300))
        raced = [runner for (runner,) in run(work, races)]
    assert 0 < len(raced) - len(spans(0.3)(raced)) <= 0.06 * len(raced)


def test_the_luck_of_a_choice_is_not_in_the_report(monkeypatch, schedules):
    fake_fights(monkeypatch, lambda *_: 0.5, shared=0)
    chosen, reported, again = [], [], []
    for seed in range(25):
        with Work(seed=seed) as work:
            choosing = Race.choosing(work, [100])
            best = min(run(work, choosing.run(map(Runner, schedules))), key=lambda runner: defeat(runner).value)
            chosen.append(defeat(best).value)
            again.append(defeat(*run(work, choosing.then([100]).run([best]))).value)
            reported.append(defeat(*run(work, Race.reporting(work, [100]).run([best]))).value)
    assert fmean(chosen) < 0.44
    assert [fmean(again), fmean(reported)] == pytest.approx([0.5, 0.5], abs=0.03)


def test_a_runner_that_stops_early_keeps_the_baseline_of_its_own_fights(monkeypatch, schedules):
    fake_fights(monkeypatch, lambda schedule, _: [0.3, 0.6, 0.3][foes_in(schedule) - 1])

    def in_doubt(racing):
        return [runner for runner in racing if not runner.differences()["defeat"].sign]

    with Work() as work:
        raced = run(work, Race(1, [300, 3000]).run(map(Runner, schedules[1:3]), in_doubt, Runner(schedules[0])))
    assert [(runner.runs, runner.baseline.runs) for runner in raced] == [(300, 300), (3000, 3000)]
    for runner in raced:
        gap = defeat(runner).value - defeat(runner.baseline).value
        assert runner.differences()["defeat"].value == pytest.approx(gap)


def test_a_runner_starts_afresh_beside_another_baseline(monkeypatch, schedules):
    fake_fights(monkeypatch, lambda schedule, _: foes_in(schedule) / 4)
    low, runner, high = map(Runner, schedules[:3])
    with Work() as work:
        play(work, [Lap([low, runner], 1, 500), Lap([high], 1, 500)])
        play(work, [Lap([high, runner], 1, 1000)])
    assert runner.differences()["defeat"].value == pytest.approx(defeat(runner).value - defeat(high).value)


def test_searches_that_are_joined_share_their_stages(monkeypatch, schedules):
    fights = fake_fights(monkeypatch, lambda *_: 0.5)
    races = [Race(1, [10, 20, 30][:looks]).run([Runner(schedules[looks])]) for looks in (3, 1, 2)]
    with Work() as work:
        found = run(work, together([together(races[:2]), together(races[2:]), together([])]))
    assert [[runner.runs for (runner,) in some] for some in found] == [[30, 10], [20], []]
    assert fights.calls == 3


def test_real_fights_in_looks_count_as_they_do_at_once():
    more = ORCS.set({"foes.Orc.count": 7})
    with Work(workers=1) as work:
        race = Race.reporting(work, [101, 400])
        (raced,) = run(work, race.run([Runner(more, planning=Planning.NONE)], baseline=Runner(ORCS.schedule)))
        base, at_once = play(work, [Lap([Runner(ORCS.schedule), Runner(more.schedule)], work.seed, 400)])
    assert (raced.sample.tallies, raced.sample.changes) == (at_once.sample.tallies, at_once.sample.changes)
    assert raced.baseline.sample.tallies == base.sample.tallies


def test_what_is_solved_takes_no_further_look():
    with Work(workers=1) as work:
        (solved,) = run(work, Race(1, [100, 1000]).run([Runner(ys.load("duel"))]), solve_within=0.4)
    assert solved.runs is None


def test_garbage_is_collected_less_often_for_just_the_length_of_a_question(monkeypatch):
    during, before = set(), gc.get_threshold()
    fake_fights(monkeypatch, lambda *_: during.add(gc.get_threshold()[0]) or 0.5)
    gc.set_threshold(700)
    try:
        ys.sweep(ORCS, {"foes.Orc.count": [2]}, runs=10)
        assert (during, gc.get_threshold()[0]) == ({50_000}, 700)
    finally:
        gc.set_threshold(*before)

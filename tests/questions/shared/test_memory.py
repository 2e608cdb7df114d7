from unittest.mock import patch

import pytest
from fake_sampler import fake_fights

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.questions.shared.many_fights import memory
from yarps_sim.sampling.work import Work
from yarps_sim.sampling.work_limit import allowing


def times_worked_out(*questions, **options):
    work, calls = Work(**options), []
    for about in questions:
        assert memory.recalled(work, work.ruleset("yarps"), about, lambda: calls.append(1) or (1, 2)) == [1, 2]
    return len(calls)


def test_work_is_remembered_by_its_question_seed_and_build(monkeypatch):
    assert times_worked_out("a", "a", "b") == 2 and times_worked_out("a", seed=2) == 1
    memory.in_this_process.clear()
    assert times_worked_out("a") == 0
    monkeypatch.setattr(memory, "build", lambda: "another")
    assert times_worked_out("a") == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-3], lambda data: data.replace(b"[1,", b"[7,"), lambda data: b"\xff" * 9, lambda _: b""],
)
def test_a_damaged_file_is_passed_over_and_mended(cache_folder, damage):
    times_worked_out("a")
    (file,) = cache_folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    for times in (1, 0):
        memory.in_this_process.clear()
        assert times_worked_out("a") == times


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("YARPS_CACHE_DIR", str(tmp_path / "file" / "folder"))
    assert times_worked_out("a", "a") == 1


def test_the_oldest_go_and_no_other_file(cache_folder, monkeypatch):
    monkeypatch.setattr(memory, "MOST_KEPT", 2)
    times_worked_out("a")
    (cache_folder / "mine.tuning").touch()
    times_worked_out("b", "c", "d")
    assert len(list(cache_folder.iterdir())) == 3 and (cache_folder / "mine.tuning").exists()
    assert len(memory.in_this_process) == 2


def test_nothing_is_remembered_for_a_strangers_report_or_with_a_users_python():
    with allowing(10):
        assert times_worked_out("a", "a") == 2
    ys.house_rule("yarps", "margin", name="mine")(lambda margin: margin)
    assert times_worked_out("a", "a") == 2


def ask(question, *arguments, **options):
    with patch.object(type(game_called("yarps").maker), "oppositions", ("duels", "bosses")):
        return question("yarps", *arguments, fights=10, runs=100, workers=1, danger="close", **options).to_dict()


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (ys.playtest, {"variants": "rules.attack_bonus=1"}),
        (ys.balance, {"vary": "rules.hits_to_down=2,3", "goal": "rounds>=+0.5"}),
    ],
)
def test_an_answer_is_the_same_from_the_cache_and_takes_fewer_fights(monkeypatch, question, options):
    fights = fake_fights(monkeypatch, lambda schedule, seed: 0.3 + 0.4 * (hash(schedule) % 100) / 100)
    first, played = ask(question, **options), fights.played.total()
    memory.in_this_process.clear()
    assert ask(question, **options) == first and fights.played.total() < 1.5 * played
    played = fights.played.total()
    ask(question, **options, set={"rules.max_rounds": 9})
    assert fights.played.total() > 1.5 * played  # other rules have their own tuning

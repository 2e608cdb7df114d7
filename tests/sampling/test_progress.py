"""Long work shows a line on a terminal, and nowhere else."""

import sys
import threading
import time

import pytest

import yarps_sim as ys
from yarps_sim.sampling import progress
from yarps_sim.sampling.workers import Dispatcher, Job

QUESTIONS = {
    "Fighting": lambda: ys.fight("ambush", runs=100, workers=1),
    "Solving": lambda: ys.fight("duel", exact=True),
    "Rolling": lambda: ys.roll("3D6", runs=100, workers=1).mean,
    "Listing builds": lambda: ys.builds("yarps", 6, workers=1),
}


@pytest.fixture
def terminal(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "REDRAW", 0.001)
    monkeypatch.setattr("yarps_sim.sampling.workers.watched", lambda: True)
    return capsys


def until_shown(terminal, text):
    deadline = time.monotonic() + 60
    while text not in terminal.readouterr().err:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_the_line_moves_during_one_long_job(terminal):
    jobs = [Job(until_shown, (terminal, text), 1) for text in ("Tuning... 00:0", "Tuning  25%", "Tuning  50%")]
    assert len(list(Dispatcher(1).map(jobs, 4, "Tuning"))) == 3
    assert not any(isinstance(thread, progress.Progress) for thread in threading.enumerate())


@pytest.mark.parametrize("doing", QUESTIONS)
def test_each_kind_of_work_has_a_line_but_only_on_a_terminal(doing, monkeypatch):
    started = []
    monkeypatch.setattr(progress.Progress, "start", lambda self: started.append(self.doing))
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    for terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda terminal=terminal: terminal)
        QUESTIONS[doing]()
        assert started[:1] == [doing] * terminal

"""Our worker processes, beside the user's own."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from joblib import Parallel, delayed

import yarps_sim as ys
from yarps_sim.sampling.workers import Dispatcher, Job


def ours(*jobs):
    with Dispatcher(2) as runner:
        return list(runner.map(jobs, len(jobs)))


def test_the_users_joblib_keeps_its_workers_whatever_befalls_ours():
    def theirs():
        return set(Parallel(2)(delayed(os.getpid)() for _ in range(4)))

    before = theirs()
    running = {child.pid for child in psutil.Process().children()}
    own = set(ours(*[Job(os.getpid, (), 1)] * 4))
    assert own.isdisjoint(before | theirs())
    with pytest.raises(ZeroDivisionError):  # which ends our workers, one of them in mid-job
        ours(Job(divmod, (1, 0), 1), Job(time.sleep, (100,), 1))
    assert theirs() <= running and not any(map(psutil.pid_exists, own))
    with pytest.raises(ys.RunError, match="a worker stopped"):
        ours(Job(os._exit, (1,), 1))
    assert ours(Job(abs, (-1,), 1)) == [1] and theirs()


def test_the_commands_own_workers_give_the_same_figures_and_leave_quietly():
    def answer(options):
        line = f"-m yarps_sim fight orcs --runs 400000 --json {options}".split()
        ran = subprocess.run([sys.executable, *line], capture_output=True, text=True, check=True)
        assert not ran.stderr
        return json.loads(ran.stdout)

    assert answer("--workers 2") == answer("--workers 1") == answer("")  # the last has the worst case found meanwhile


def test_a_job_is_under_way_while_this_process_does_its_own_work(tmp_path):
    sign = tmp_path / "begun"

    def wait_for_the_sign():
        for _ in range(3000):
            if sign.exists():
                return "seen"
            time.sleep(0.01)
        return "not seen"

    with Dispatcher(2) as runner:
        assert runner.beside(Job(sign.write_text, ("abc",), 1), wait_for_the_sign) == (3, "seen")

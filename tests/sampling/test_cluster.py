"""A real Dask cluster on loopback, started as the docs say."""

import socket
import subprocess
import sys
import threading
import time

import generate
import pytest
from distributed import Client

import yarps_sim as ys
from yarps_sim.sampling import cluster as module


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    address = free_address()
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", "--port", address.rpartition(":")[2]],
        *[["worker", address, "--no-nanny", "--nthreads", "1"]] * 2,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *quiet], cwd=tmp_path, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_counts_are_identical_until_a_worker_differs_or_none_is_left(cluster, monkeypatch):
    address, client, workers = cluster
    vary = {"foes.Orc.count": range(3, 9)}
    assert (
        ys.sweep("orcs", vary, runs=2000, scheduler=address).to_dict()
        == ys.sweep("orcs", vary, runs=2000, workers=1).to_dict()
    )

    for system in ("yarps", "eldritch"):
        day = ys.load(generate.small_adventure(1, system))
        variants = [
            {"rules.foes_target": "sensible"},
            {"foes.*.count": 2},
            {"foes.*.attacks": 2},
            {"foes.*.line": "back"},
            {"party.*.target": "weakest"},
            {"rules.initiative_ties": "foes"},
        ]
        alone = [ys.fight(day, set=changes, runs=300, workers=1).summary() for changes in variants]
        for where in ({"executor": client}, {"workers": 2}):
            batched = ys.compare(day, variants, runs=300, **where).variants
            assert [variant.result.summary() for variant in batched] == alone

    def kill_in_mid_run(worker):
        deadline = time.monotonic() + 60
        while not all(client.processing().values()) and time.monotonic() < deadline:
            time.sleep(0.01)
        worker.kill()

    killer = threading.Thread(target=kill_in_mid_run, args=workers[:1])
    killer.start()
    result = ys.fight("ambush", runs=2_000_000, executor=client)
    assert not killer.is_alive()
    assert result.tally == ys.fight("ambush", runs=2_000_000, workers=1).tally

    def pretend(name, attribute, value):
        client.run(exec, f"import {name}; {name}.{attribute} = {value!r}")

    def refused(message):
        with pytest.raises(ys.RunError, match=message):
            ys.fight("ambush", runs=100, executor=client)

    pretend("yarps_sim", "__version__", "0.1.0")
    refused(r"worker at tcp://127\S+ has yarps-sim 0\.1\.0")
    pretend("yarps_sim", "__version__", ys.__version__)
    with monkeypatch.context() as patch:
        patch.setattr(module, "PYTHON", "3.99")
        refused(r"worker at .* and this is .* on Python 3\.99")
    with monkeypatch.context() as patch:  # which only the check that goes with each job can see
        patch.setattr(module, "build", lambda: "0")
        refused(r"a worker has .* and this is .*build 0")

    monkeypatch.setattr(module, "NO_WORKER", 0.1)
    killer = threading.Thread(target=kill_in_mid_run, args=workers[1:])
    killer.start()
    with pytest.raises(ys.RunError, match="no workers left"):
        ys.fight("ambush", runs=1e9, executor=client)
    killer.join()


def test_an_unreachable_scheduler_is_a_clear_error(yarps):
    ran = yarps("fight", "ambush", "--scheduler", free_address())
    assert ran.code == 2 and "no Dask scheduler answers" in ran.err

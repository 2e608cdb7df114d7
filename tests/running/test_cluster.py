"""A real Dask cluster on loopback, started as the docs say."""

import socket
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client

import yarps_sim as ys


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
            yield address, client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_counts_are_identical_also_when_a_worker_dies(cluster):
    address, client, worker = cluster
    vary = {"foes.Orc.count": range(3, 9)}
    assert (
        ys.sweep("orcs", vary, runs=2000, scheduler=address).to_dict()
        == ys.sweep("orcs", vary, runs=2000, workers=1).to_dict()
    )

    def kill_in_mid_run():
        deadline = time.monotonic() + 60
        while not all(client.processing().values()) and time.monotonic() < deadline:
            time.sleep(0.01)
        worker.kill()

    killer = threading.Thread(target=kill_in_mid_run)
    killer.start()
    result = ys.fight("ambush", runs=2_000_000, executor=client)
    assert not killer.is_alive()
    assert result.tally == ys.fight("ambush", runs=2_000_000, workers=1).tally


def test_an_unreachable_scheduler_is_a_clear_error(yarps):
    ran = yarps("fight", "ambush", "--scheduler", free_address())
    assert ran.code == 2 and "no Dask scheduler answers" in ran.err

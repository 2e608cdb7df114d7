"""Workers that we did not start. They may run another program, or all be gone."""

import pickle
import sys
import time
from contextvars import Context
from pkgutil import resolve_name
from typing import Any

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.fingerprint import build
from yarps_sim.base.version import VERSION

FIRST_WORKER, NO_WORKER, LOOK = 5, 15, 1  # seconds to wait; a worker that dies may be started again
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SAME_EVERYWHERE = "Install the same on every machine, and start the workers again."


def program() -> str:
    return f"yarps-sim {VERSION} (build {build()}) on Python {PYTHON}"


def run_jobs(payload: bytes, sender: str | None = None) -> list[Any]:
    """The sender is checked before the jobs are unpacked, since bytecode of another Python can crash this one.

    It is checked with every batch, since a worker may join late.
    """
    if sender and sender != program():
        raise RunError(f"a worker has {program()}, and this is {sender}. {SAME_EVERYWHERE}")
    return [Context().run(job.run) for job in pickle.loads(payload)]  # a copy of a process inherits its context


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask: pip install ".[cluster]" in the project\'s folder.') from None
    try:
        return Client(address, timeout=3, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}). Is `dask scheduler` running?") from None


def is_dask(executor: Any) -> bool:
    return hasattr(executor, "wait_for_workers")


def check_workers(client: Any) -> None:
    """It sends only names from Python's own library, since a worker on another release may know none of ours."""
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER)
    except TimeoutError:
        raise InputError("the Dask scheduler has no workers. Start one with `dask worker ADDRESS`.") from None
    versions = client.run(resolve_name, "yarps_sim:__version__", on_error="return")
    for address, banner in client.run(resolve_name, "sys:version").items():
        version, python = versions.get(address, VERSION), ".".join(banner.split(".")[:2])
        if (version, python) != (VERSION, PYTHON):
            theirs = f"yarps-sim {version}" if isinstance(version, str) else "no working yarps-sim"
            raise RunError(
                f"the Dask worker at {address} has {theirs} on Python {python}, "
                f"and this is yarps-sim {VERSION} on Python {PYTHON}. {SAME_EVERYWHERE}"
            )


def result_from(client: Any, future: Any) -> Any:
    """Dask would wait for ever for another worker."""
    last_seen = time.monotonic()
    while True:
        try:
            return future.result(timeout=LOOK)
        except ImportError:
            check_workers(client)
            raise
        except TimeoutError:
            if future.status == "error":
                raise
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > NO_WORKER:
            raise RunError(
                "the Dask scheduler has no workers left. Start some with `dask worker ADDRESS`, and try again."
            )

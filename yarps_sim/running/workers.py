"""Running jobs here, on this machine's cores, or on a cluster. Results come back in order."""

import multiprocessing
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.running import allowance
from yarps_sim.running.progress import Progress, watched

WORTH_STARTING = 0.7  # seconds of work; starting processes takes about a third of a second
WORTH_SENDING = 0.05
_started = False


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # a guess

    def run(self) -> Any:
        return self.function(*self.arguments)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_all(payload: bytes) -> list[Any]:
    return [job.run() for job in pickle.loads(payload)]


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _batches(jobs: Iterator[Job], seconds: float) -> Iterator[list[Job]]:
    batch, cost = [], 0.0
    for job in jobs:
        batch.append(job)
        cost += job.seconds
        if cost >= seconds:
            yield batch
            batch, cost = [], 0.0
    if batch:
        yield batch


def _paid_for(jobs: Iterable[Job], allowed: allowance.Allowance) -> Iterator[Job]:
    for job in jobs:
        allowed.spend(job.seconds)
        yield job


class Runner(ExitStack):
    """With no choice made, work starts here and moves to all cores once it is seen to be long."""

    def __init__(self, workers: int | None = None, executor: Any = None, scheduler: str | None = None) -> None:
        super().__init__()
        self.workers, self.executor, self.scheduler = workers, executor, scheduler
        self.quiet = False
        self.spent = 0.0
        self._own: Any = None

    @property
    def width(self) -> int:
        return self.workers or cores()

    @property
    def unasked_workers(self) -> int | None:
        """For work that follows later: free to use every core only if the user has made no choice."""
        return None if self.workers is None and self.executor is None and not self.scheduler else 1

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('a cluster needs Dask: pip install ".[cluster]" in the project\'s folder.') from None
        try:
            client = Client(self.scheduler, timeout=3, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {self.scheduler} ({error}). Is `dask scheduler` running?"
            ) from None
        self.callback(client.close)
        self.callback(setattr, self, "executor", None)  # so that later work connects again
        return client

    def _submitter(self) -> tuple[Callable[[bytes], Any], int]:
        global _started
        if self.scheduler and self.executor is None:
            self.executor = self._connect()
        executor = self.executor
        if hasattr(executor, "wait_for_workers"):
            try:
                executor.wait_for_workers(1, timeout=5)
            except TimeoutError:
                raise InputError("the Dask scheduler has no workers. Start one with `dask worker ADDRESS`.") from None
            return lambda payload: executor.submit(_run_all, payload, pure=False), sum(executor.nthreads().values())
        if executor is None:
            from joblib import cpu_count
            from joblib.externals.loky import get_reusable_executor

            one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
            count = self.workers or cpu_count()
            executor = self._own = get_reusable_executor(
                count, timeout=20, initializer=_leave_interrupts_to_parent, env=one_thread
            )
            _started = True
        return lambda payload: executor.submit(_run_all, payload), self.width

    def _elsewhere(self, jobs: Iterator[Job], seconds: float) -> Iterator[tuple[Job, Any]]:
        import cloudpickle  # carries house rules written in a notebook

        submit, width = self._submitter()
        sent: deque[tuple[list[Job], Any]] = deque()
        try:
            for batch in _batches(jobs, min(WORTH_SENDING, seconds / 4 / width)):
                try:
                    payload = cloudpickle.dumps(batch)
                except (TypeError, pickle.PicklingError) as error:
                    raise InputError(f"a house rule cannot be sent to workers ({error}). Use one worker.") from None
                sent.append((batch, submit(payload)))
                if len(sent) > 3 * width:
                    yield from zip(sent[0][0], sent[0][1].result(), strict=True)
                    sent.popleft()
            while sent:
                yield from zip(sent[0][0], sent[0][1].result(), strict=True)
                sent.popleft()
        except Exception as error:
            if isinstance(error, BrokenExecutor | CancelledError | OSError) or "distributed" in type(error).__module__:
                raise RunError(
                    "a worker stopped before it had finished: it was killed, "
                    "ran out of memory or was cut off. Try again, or with fewer workers."
                ) from error
            raise
        finally:
            if sent and self._own:
                # loky's own `kill_workers` races with the jobs that it still has queued.
                for child in multiprocessing.active_children():
                    if child.name.startswith("Loky"):
                        child.terminate()
                self._own.shutdown()
            for _, future in sent if not self._own else ():
                future.cancel()

    def _results(self, jobs: Iterator[Job], seconds: float) -> Iterator[tuple[Job, Any]]:
        chosen = self.executor is not None or self.scheduler or (self.workers or 1) > 1
        guessed = took = 0.0
        while not chosen:
            ahead = (seconds - guessed) * (took / guessed if guessed else 1)
            worth = WORTH_SENDING if _started or self.spent > 2 * WORTH_STARTING else WORTH_STARTING
            if self.width > 1 and ahead > worth:
                break
            if (job := next(jobs, None)) is None:
                return
            start = time.perf_counter()
            result = job.run()
            elapsed = time.perf_counter() - start
            guessed, took, self.spent = guessed + job.seconds, took + elapsed, self.spent + elapsed
            yield job, result
        yield from self._elsewhere(jobs, seconds)

    @contextmanager
    def progress(self, doing: str) -> Iterator[Progress]:
        """The steps within show none of their own."""
        progress, quiet = Progress(doing), self.quiet
        if not quiet and watched():
            progress.start()
        self.quiet = True
        try:
            yield progress
        finally:
            self.quiet = quiet
            progress.finish()

    def map(self, jobs: Iterable[Job], seconds: float, doing: str = "Fighting") -> Iterator[Any]:
        """`seconds` is the sum of the jobs' guesses."""
        if allowed := allowance.in_force.get():
            allowed.expect(seconds)
            jobs = _paid_for(jobs, allowed)
        results = self._results(iter(jobs), seconds)
        with ExitStack() as stack:
            progress = stack.enter_context(self.progress(doing))
            stack.callback(results.close)  # type: ignore[attr-defined]
            self.callback(stack.close)  # if the caller stops early
            for job, result in results:
                progress.share += job.seconds / seconds if seconds else 0
                yield result

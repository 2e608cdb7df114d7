"""Running jobs here, on this machine's cores, or on a cluster. Results come back in order."""

import atexit
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, RunError
from yarps_sim.sampling import cluster, work_limit
from yarps_sim.sampling.progress import Progress, watched

WORTH_STARTING = 0.7  # seconds of work; starting processes takes about a third of a second
WORTH_SENDING = 0.05
WORTH_FORKING = 0.2
may_fork = False  # the command line allows it: its process holds no threads or locks of a user's
_pools: dict[int, Any] = {}  # kept for the next question, since starting one takes longer than many answers
atexit.register(_pools.clear)  # while the modules that they need are still there


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # a guess

    def run(self) -> Any:
        return self.function(*self.arguments)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _forks() -> bool:
    return may_fork and threading.current_thread() is threading.main_thread()


def _pool_of(count: int | None) -> Any:
    if count is None and cores() > 2:  # a container may be allowed fewer than it sees
        from joblib import cpu_count

        count = cpu_count()
    count = count or cores()
    if count not in _pools or not _pools[count].is_usable:
        if _forks():
            from yarps_sim.sampling.forked_pool import Forks

            _pools[count] = Forks(count)
        else:
            from yarps_sim.sampling.spawned_pool import SpawnedPool

            _pools[count] = SpawnedPool(count)
    return _pools[count]


def _end(pool: Any) -> None:
    """loky's own `kill_workers` races with the jobs that it still has queued."""
    for process in list((pool._processes or {}).values()):
        process.terminate()
    pool.shutdown()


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


def _paid_for(jobs: Iterable[Job], allowed: work_limit.Allowance) -> Iterator[Job]:
    for job in jobs:
        allowed.spend(job.seconds)
        yield job


class Dispatcher(ExitStack):
    """With no choice made, work starts here and moves to all cores once it is seen to be long."""

    def __init__(self, workers: int | None = None, executor: Any = None, scheduler: str | None = None) -> None:
        super().__init__()
        self.workers, self.executor, self.scheduler = workers, executor, scheduler
        self.quiet = False
        self.spent = 0.0
        self._own: Any = None
        self._checked: Any = None

    @property
    def width(self) -> int:
        return self.workers or cores()

    @property
    def unasked_workers(self) -> int | None:
        """The `workers` for work done after the answer: None, which is every core, unless the user made a choice."""
        return None if self.workers is None and self.executor is None and not self.scheduler else 1

    def _open(self) -> int:
        """Makes the executor ready, and gives the number of jobs that it runs at once."""
        if self.scheduler and self.executor is None:
            self.executor = cluster.connect(self.scheduler)
            self.callback(self.executor.close)
            self.callback(setattr, self, "executor", None)  # so that later work connects again
        if cluster.is_dask(self.executor):
            if self._checked is not self.executor:
                cluster.check_workers(self.executor)
                self._checked = self.executor
            return max(1, sum(self.executor.nthreads().values()))
        if self.executor is None:
            self._own = _pool_of(self.workers)
        return self.width

    def _submit(self, batch: list[Job]) -> Any:
        import cloudpickle  # carries house rules written in a notebook

        try:
            payload = cloudpickle.dumps(batch)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"a house rule cannot be sent to workers ({error}). Use one worker.") from None
        if self.executor is None:
            return self._own.submit(cluster.run_jobs, payload)
        options = {"pure": False} if cluster.is_dask(self.executor) else {}
        return self.executor.submit(cluster.run_jobs, payload, cluster.program(), **options)

    def _collect(self, sent: deque[tuple[list[Job], Any]]) -> Iterator[tuple[Job, Any]]:
        batch, future = sent[0]
        results = cluster.result_from(self.executor, future) if cluster.is_dask(self.executor) else future.result()
        sent.popleft()
        return zip(batch, results, strict=True)

    def _elsewhere(self, jobs: Iterator[Job], seconds: float) -> Iterator[tuple[Job, Any]]:
        sent: deque[tuple[list[Job], Any]] = deque()
        try:
            width = self._open()
            for batch in _batches(jobs, min(WORTH_SENDING, seconds / 4 / width)):
                sent.append((batch, self._submit(batch)))
                if len(sent) > 3 * width:
                    yield from self._collect(sent)
            while sent:
                yield from self._collect(sent)
        except Exception as error:
            if isinstance(error, BrokenExecutor | CancelledError | OSError) or "distributed" in type(error).__module__:
                raise RunError(
                    "a worker stopped before it had finished: it was killed, "
                    "ran out of memory or was cut off. Try again, or with fewer workers."
                ) from error
            raise
        finally:
            if self._own is None:
                for _, future in sent:
                    future.cancel()
            elif sent:
                _end(self._own)

    def _results(self, jobs: Iterator[Job], seconds: float) -> Iterator[tuple[Job, Any]]:
        chosen = self.executor is not None or self.scheduler or (self.workers or 1) > 1
        guessed = took = 0.0
        while not chosen:
            ahead = (seconds - guessed) * (took / guessed if guessed else 1)
            worth = WORTH_FORKING if _forks() else WORTH_STARTING
            if _pools or self.spent > 2 * worth:
                worth = WORTH_SENDING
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

    def has_spare_core(self, seconds: float) -> bool:
        """Whether a job of that length is worth a worker of its own, and the user has left the choice to us."""
        is_free = self.unasked_workers is None and not work_limit.in_force.get()
        return is_free and self.width > 1 and _forks() and seconds > WORTH_FORKING

    def beside(self, job: Job, meanwhile: Callable[[], Any]) -> tuple[Any, Any]:
        """The results of both. A worker runs the job, while this process calls `meanwhile`."""
        done_here = []

        def job_then_own_work() -> Iterator[Job]:
            yield job  # which has been sent when the next one is asked for
            done_here.append(meanwhile())

        ((_, result),) = self._elsewhere(job_then_own_work(), job.seconds)
        return result, done_here[0]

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
        if allowed := work_limit.in_force.get():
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

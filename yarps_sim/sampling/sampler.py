"""The one way to get the counts of fights. It decides on solving, batching, workers and progress."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from yarps_sim.combat.shape import Schedule
from yarps_sim.engine.exact.solver import Solver, solved
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.simulate.play import most_lanes
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.counters import Counter, Counts, Variant
from yarps_sim.sampling.differences import Differences, differences
from yarps_sim.sampling.work import SOLVE_WITHIN, Work, seconds_for
from yarps_sim.sampling.workers import Job
from yarps_sim.stats.conditions import CHANCES

MOST_IN_A_LOT = 250  # schedules; more would hold up the progress that is shown, and what an interruption keeps
LONG_ENOUGH = 25_000  # fights of each schedule in one job, before a lot takes fewer schedules so that it may have more
SMALLEST_SHARE = 8192  # fights, for a worker who would otherwise be idle
WORTH_SHARING = 0.2  # seconds
SHORT = 1.0  # seconds; a longer simulation is itself spread over the workers
T = TypeVar("T")


@dataclass(eq=False)
class Sample:
    """A schedule, and what has been counted of it so far. Samples with the same seed and `first` meet the same dice."""

    schedule: Schedule
    seed: int
    first: int = 0  # the number of its first fight
    wanted: int | None = None  # the runs to bring it up to, in place of those that the question has
    runs: int | None = 0  # None once it is solved
    tallies: list[Tally] = field(default_factory=list)  # the whole, and then each encounter of a series
    changes: Tally = field(default_factory=Tally)  # from the first of the samples that it is compared with

    def figures(self, z: float | None = None) -> Figures:
        return Figures(self.tallies[0], self.runs, {}, z) if z else Figures(self.tallies[0], self.runs, {})

    def differences(self, baseline: "Sample", z: float | None = None) -> Differences:
        changes = None if self.schedule == baseline.schedule else self.changes
        return differences(baseline.figures(z), self.figures(z), changes)


Compared = Sequence[Sample]  # solved or simulated alike, and each paired with the first


def half_width(samples: Compared) -> float:
    """What a precision is held against: the widest interval of any difference, or else of any chance."""
    baseline, *others = samples
    gaps = [one.differences(baseline) for one in others if one.schedule != baseline.schedule]
    return max((gap[name].half_width for gap in gaps for name in CHANCES), default=baseline.figures().half_width)


@dataclass
class _Piece:
    """Some schedules of one comparison, and the fights of them to play. The first schedule is the baseline."""

    by_schedule: list[
        list[Sample]
    ]  # equal schedules are played once. The baseline's has none if another piece counts it
    schedules: list[Schedule]
    seed: int
    fights: range


def _count_lot(counter: Counter, pieces: list[tuple[list[Schedule], int, range]]) -> list[list[Counts]]:
    """Runs in a worker."""
    by_seed: dict[int, list[Variant]] = {}
    places = []
    for schedules, seed, fights in pieces:
        variants = by_seed.setdefault(seed, [])
        places.append(slice(start := len(variants), start + len(schedules)))
        variants += [Variant(schedule, fights, start if number else None) for number, schedule in enumerate(schedules)]
    counts = {seed: counter(variants, seed) for seed, variants in by_seed.items()}
    return [counts[seed][place] for (_, seed, _), place in zip(pieces, places, strict=True)]


def stretches(fights: range, size: int) -> Iterator[range]:
    """Parts of at most that size, each within one stretch of the dice. How fights are cut up never changes a count."""
    start = fights.start
    while start < fights.stop:
        yield range(start, stop := min(fights.stop, start + size, (start // STRETCH + 1) * STRETCH))
        start = stop


class _Stage:
    """Plays so many further fights of each comparison, or solves it. Its jobs are made as the workers need them."""

    def __init__(self, work: Work, counter: Counter, solve_within: float, schedules: int) -> None:
        self.work, self.counter, self.solve_within, self.schedules = work, counter, solve_within, schedules
        self.lot: list[_Piece] = []
        self.waiting: list[Compared] = []  # the comparisons that are done once the next job is
        # For each job that is under way: what to do with its result, and the comparisons that are then done.
        self.sent: deque[tuple[Callable[[Any], None], list[Compared]]] = deque()
        self.workers = 1  # that the work is cut up for

    def _lot_size(self, schedule: Schedule, runs: int) -> int:
        """Schedules are shared out before fights are, since each worker must compile the schedules that it gets."""
        share = math.ceil(self.schedules / self.workers) if self.schedules >= 3 * self.workers else self.schedules
        most = max(2, min(MOST_IN_A_LOT, most_lanes([schedule]) // min(runs, LONG_ENOUGH)))
        return max(2, math.ceil(share / math.ceil(share / most)))

    def _counted(self, pieces: list[tuple[_Piece, range]]) -> Callable[[list[list[Counts]]], None]:
        def add(results: list[list[Counts]]) -> None:
            for (piece, fights), counts in zip(pieces, results, strict=True):
                for samples, (tallies, changes) in zip(piece.by_schedule, counts, strict=True):
                    for one in samples:
                        add_tallies(one.tallies, tallies)
                        one.changes.add(changes)
                        one.runs = (one.runs or 0) + len(fights)

        return add

    def _send(self, job: Job, end: Callable[[Any], None], is_last: bool) -> Job:
        self.sent.append((end, self.waiting if is_last else []))
        if is_last:
            self.waiting = []
        return job

    def _send_lot(self) -> Iterator[Job]:
        lot, self.lot = self.lot, []
        schedules = [schedule for piece in lot for schedule in piece.schedules]
        longest, parts = max(piece.fights.stop - piece.fights.start for piece in lot), 1
        holds_most = 3 * len(schedules) > 2 * self.schedules  # since some of the rest were equal to these
        if self.workers > 1 and (self.schedules < 3 * self.workers or holds_most):
            most = self.workers * (2 if longest > 200_000 else 1)
            parts = min(most, math.ceil(longest * len(schedules) / SMALLEST_SHARE))
        size = max(1, min(most_lanes(schedules) // len(schedules), math.ceil(longest / parts)))
        cuts = [stretches(piece.fights, size) for piece in lot]
        while pieces := [(piece, part) for piece, cut in zip(lot, cuts, strict=True) for part in islice(cut, 1)]:
            seconds = sum(seconds_for(piece.schedules, len(part), len(schedules)) for piece, part in pieces)
            job = Job(_count_lot, (self.counter, [(one.schedules, one.seed, part) for one, part in pieces]), seconds)
            yield self._send(job, self._counted(pieces), all(part.stop == one.fights.stop for one, part in pieces))

    def _solve(self, by_schedule: dict[Schedule, list[Sample]], solvers: list[Solver]) -> Iterator[Job]:
        def keep(samples: list[Sample], tally: Tally) -> None:
            for one in samples:
                one.tallies, one.runs = [tally], None

        for (schedule, samples), solver in zip(by_schedule.items(), solvers, strict=True):
            job = Job(solved, (schedule,), solver.seconds / 4)
            yield self._send(job, partial(keep, samples), solver is solvers[-1] and not self.lot)

    def jobs(self, asked: Iterable[tuple[Compared, int]]) -> Iterator[Job]:
        """Each comparison comes with the runs to bring it up to."""
        for samples, runs in asked:
            by_schedule: dict[Schedule, list[Sample]] = {}
            for one in samples:
                by_schedule.setdefault(one.schedule, []).append(one)
            baseline, (schedule, *others) = samples[0], by_schedule
            if baseline.runs == 0 and (solvers := self.work.solvers(list(by_schedule), self.solve_within)):
                self.waiting.append(samples)
                yield from self._solve(by_schedule, solvers)
                continue
            if baseline.runs is not None and baseline.runs < runs:
                fights = range(baseline.first + baseline.runs, baseline.first + runs)
                size = self._lot_size(schedule, runs)
                # Each piece plays the baseline again, so a few that are left over join the rest.
                each = max(1, math.ceil(len(others) / max(1, round(len(others) / size))))
                for start in range(0, max(1, len(others)), each):
                    if sum(len(piece.schedules) for piece in self.lot) >= size:
                        yield from self._send_lot()
                    some = others[start : start + each]
                    counted = [[] if start else by_schedule[schedule], *(by_schedule[other] for other in some)]
                    self.lot.append(_Piece(counted, [schedule, *some], baseline.seed, fights))
            self.waiting.append(samples)
        if self.lot:
            yield from self._send_lot()

    def run(self, asked: Iterator[tuple[Compared, int]], doing: str) -> Iterator[Compared]:
        """Gives each comparison when it is done, in their order."""
        if (first := next(asked, None)) is None:
            return
        samples, runs = first
        seconds = (
            seconds_for([samples[0].schedule], max(1, runs - (samples[0].runs or 0)), self.schedules) * self.schedules
        )
        self.workers = self.work.width if seconds > WORTH_SHARING else 1
        for result in self.work.map(self.jobs(chain([first], asked)), seconds, doing):
            end, done = self.sent.popleft()
            end(result)
            yield from done
        yield from self.waiting


def sample(
    work: Work,
    comparisons: Iterable[Compared],
    usual_runs: int,
    *,
    counter: Counter | None = None,
    solve_within: float = SOLVE_WITHIN,
    schedules: int | None = None,
    width: Callable[[Compared], float] = half_width,
    doing: str = "Fighting",
) -> Iterator[Compared]:
    """Fills in the samples, and gives each comparison back when it is done.

    Args:
        work: The user's options. Its runs or its precision take the place of `usual_runs`.
        comparisons: Lists of samples. A sample that is compared with nothing is a list of one.
        usual_runs: Of each sample that is not solved, and has no runs `wanted` of its own.
        counter: What to count; by default what the question's goals need.
        solve_within: The most seconds that solving one schedule may take.
        schedules: How many samples there are in all, where `comparisons` is made as it goes.
        width: What a precision is held against.
        doing: The word that is shown with the progress.
    """
    if schedules is None:
        assert isinstance(comparisons, Sized)
        schedules = sum(map(len, comparisons))
    counter, doing = counter or work.counter, "Solving" if work.exact else doing

    def stage(asked: Iterable[tuple[Compared, int]], size: int) -> Iterator[Compared]:
        return _Stage(work, counter, solve_within, size).run(iter(asked), doing)

    def runs_for(samples: Compared) -> int:
        return work.runs or usual_runs if samples[0].wanted is None else samples[0].wanted

    if not work.precision:
        yield from stage(((samples, runs_for(samples)) for samples in comparisons), schedules)
        return
    pending = iter(comparisons)
    while some := list(islice(pending, MOST_IN_A_LOT // 4)):
        looks = [
            iter([runs_for(samples)]) if samples[0].wanted is not None else work.stages(partial(width, samples))
            for samples in some
        ]
        while asked := [(samples, runs) for samples, look in zip(some, looks, strict=True) for runs in islice(look, 1)]:
            deque(stage(asked, sum(len(samples) for samples, _ in asked)), 0)
        yield from some


def sample_one(work: Work, schedule: Schedule, usual_runs: int, counter: Counter | None = None) -> Sample:
    [[only]] = sample(work, [[Sample(schedule, work.seed)]], usual_runs, counter=counter)
    return only


def sample_beside(
    work: Work, schedule: Schedule, runs: int, counter: Counter, meanwhile: Callable[[], T]
) -> tuple[Sample, T] | None:
    """A short simulation on a spare core, while this process calls `meanwhile`. None if that would be no quicker."""
    job = Job(_count_lot, (counter, [([schedule], work.seed, range(runs))]), seconds_for([schedule], runs))
    if work.precision or job.seconds > SHORT or runs > most_lanes([schedule]) or not work.has_spare_core(job.seconds):
        return None
    if work.solvers([schedule]):
        return None
    [[(tallies, _)]], other = work.beside(job, meanwhile)
    return Sample(schedule, work.seed, runs=runs, tallies=tallies), other


def stream(
    work: Work, function: Callable[[Schedule, int, range], T], schedule: Schedule, size: int, seconds_each: float
) -> Iterator[T]:
    """For rows and not counts: `function(schedule, seed, fights)` for the user's runs, so many at a time."""
    runs = work.runs
    assert runs
    seconds = 2 * seconds_for([schedule], runs) + seconds_each * runs
    share = max(SMALLEST_SHARE, math.ceil(runs / work.width))
    parts = stretches(range(runs), min(size, share, most_lanes([schedule])))
    jobs = (Job(function, (schedule, work.seed, part), seconds * len(part) / runs) for part in parts)
    return work.map(jobs, seconds, "Recording")

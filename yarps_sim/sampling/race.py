"""Races, and the form that every search takes: a generator that yields the laps it needs played, and then goes on.

A stage costs much the same for few fights as for many. So searches are joined with `together`, and share each stage.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar

from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.sampler import Sample, sample
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.stats.estimates import Z95, z_over

T = TypeVar("T")
R = TypeVar("R", bound=Runner[Any])


class Lap(NamedTuple):
    """Some fights for runners that meet the same dice. The first is the baseline of the rest."""

    runners: Sequence[Runner[Any]]
    seed: int
    runs: int | None = None  # to bring them up to; by default those that the question has
    first: int = 0  # the number of its first fight


Search = Generator[list[Lap], None, T]


def together(searches: Iterable[Search[T]]) -> Search[list[T]]:
    """One search that takes a step of each of these in every stage, and returns what they return."""
    under_way = dict(enumerate(searches))
    found: dict[int, T] = {}
    while under_way:
        laps = []
        for number, search in list(under_way.items()):
            try:
                laps += next(search)
            except StopIteration as end:
                found[number] = end.value
                del under_way[number]
        if laps:
            yield laps
    return [found[number] for number in sorted(found)]


def drive(search: Search[T], play: Callable[[list[Lap]], Iterable[Lap]]) -> T:
    """Take a search to its end."""
    while True:
        try:
            laps = next(search)
        except StopIteration as end:
            found: T = end.value
            return found
        entered = [runner for lap in laps for runner in lap.runners]
        assert len(set(entered)) == len(entered), "a runner in two laps of one stage would count its fights twice"
        deque(play(laps), 0)


def _samples(lap: Lap) -> list[Sample]:
    """Runners go on from the fights that they have played if those are the lap's own, and otherwise start afresh."""
    lead = lap.runners[0]

    def goes_on(runner: Runner[Any]) -> bool:
        played = runner.sample
        if (played.schedule, played.seed, played.first) != (runner.schedule, lap.seed, lap.first):
            return False
        if runner is lead:
            return True
        return played.runs == lead.runs and runner.beside is not None and runner.beside.schedule == lead.schedule

    if not all(map(goes_on, lap.runners)):
        for runner in lap.runners:
            runner.sample = Sample(runner.schedule, lap.seed, lap.first)
    lead.sample.wanted = lap.runs
    return [runner.sample for runner in lap.runners]


def sampled(work: Work, laps: Iterable[Lap], count: int, usual_runs: int = 0, **options: Any) -> Iterator[Lap]:
    """Play laps with `count` runners in all, just as they stand, and give each back when it is done.

    This is for the search for a plan. A question uses `playing.py`, which has the party plan first.
    """
    waiting: deque[Lap] = deque()

    def comparisons() -> Iterator[list[Sample]]:
        for lap in laps:
            waiting.append(lap)
            yield _samples(lap)

    for _ in sample(work, comparisons(), usual_runs, schedules=count, **options):
        lap = waiting.popleft()
        lead, *others = lap.runners
        lead.beside = None
        if others:
            baseline = lead.so_far()
            for runner in others:
                runner.beside = baseline
        yield lap


@dataclass(frozen=True)
class Race:
    """The dice that runners meet, and the runs after which to look whether they are still in doubt."""

    seed: int
    looks: Sequence[int]
    first: int = 0  # the number of its first fight

    @classmethod
    def choosing(cls, work: Work, looks: Sequence[int]) -> Self:
        """For picking among runners. The best of many equals looks better than it is, so report none of its figures."""
        return cls(other_dice(work.seed), looks)

    @classmethod
    def reporting(cls, work: Work, looks: Sequence[int]) -> Self:
        """On the user's own dice, which no choice has seen."""
        return cls(work.seed, looks)

    def then(self, looks: Sequence[int]) -> Self:
        """A race on the fights after these, in which a runner who was lucky here must prove itself again."""
        return replace(self, looks=looks, first=self.first + self.looks[-1] + self.looks[-1] % 2)

    @property
    def z(self) -> float:
        """The reach of an interval that holds 95% of the time, at whichever look the runs stop."""
        return z_over(len(self.looks)) if len(self.looks) > 1 else Z95

    def run(
        self,
        runners: Iterable[R],
        in_doubt: Callable[[list[R]], Iterable[R]] = list,
        baseline: Runner[Any] | None = None,
    ) -> Search[list[R]]:
        """After each look, `in_doubt` is given those who were just played, and says who goes on.

        With a `baseline`, each runner gets its `differences`, and its own `baseline` over just the fights that it ran.
        """
        entered = racing = list(runners)
        lead = baseline and Runner(baseline.fight, baseline.value, baseline.planning, self.z)
        for runner in entered:
            runner.z = self.z
        for runs in self.looks:
            if not racing:
                break
            fields: list[list[Runner[Any]]] = [[lead, *racing]] if lead else [[runner] for runner in racing]
            yield [Lap(field, self.seed, runs, self.first) for field in fields]
            racing = [runner for runner in in_doubt(racing) if runner.runs is not None]
        return entered

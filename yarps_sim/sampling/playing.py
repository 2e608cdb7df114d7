"""Where every question's scenarios are played. The party plans here, so that no question can forget to have it plan."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, TypeVar

from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.race import Lap, Search, drive, sampled
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.scenario import Scenario, Source

PLANNED_AT_ONCE = 100  # runners, of laps that are made as they are needed
T = TypeVar("T")


def load_planned(work: Work, source: Source) -> Scenario:
    """For a question that needs the plan before it plays anything."""
    return planned(work, [work.load(source)])[0]


def give_plans(work: Work, runners: Iterable[Runner[Any]]) -> None:
    """Have each runner's scenario follow the plan that its `planning` asks for."""
    waiting = [one for one in runners if isinstance(one.fight, Scenario) and one.planning is not Planning.NONE]
    leaders = [one.planning if isinstance(one.planning, Scenario) else one.scenario for one in waiting]
    for runner, leader in zip(waiting, planned(work, leaders), strict=True):
        if runner.planning is Planning.OWN:
            runner.fight = leader
        elif not runner.scenario.is_planned:
            runner.fight = runner.scenario.following(leader.plan)
        runner.planning = Planning.NONE


def _with_plans(work: Work, laps: Iterable[Lap], at_once: int) -> Iterator[Lap]:
    some: list[Lap] = []
    runners: list[Runner[Any]] = []
    for lap in laps:
        some.append(lap)
        runners += lap.runners
        if len(runners) >= at_once:
            give_plans(work, runners)
            yield from some
            some, runners = [], []
    give_plans(work, runners)
    yield from some


def played(
    work: Work, laps: Iterable[Lap], usual_runs: int = 0, *, count: int | None = None, **options: Any
) -> Iterator[Lap]:
    """Play laps, and give each back when it is done. The options are those of `sample`.

    `count` is the number of runners in all, where the laps are made as they are needed.
    """
    at_once = PLANNED_AT_ONCE
    if count is None:
        assert isinstance(laps, Sized)
        count = at_once = sum(len(lap.runners) for lap in laps)
    return sampled(work, _with_plans(work, laps, at_once), count, usual_runs, **options)


def play(work: Work, laps: Sequence[Lap], usual_runs: int = 0, **options: Any) -> list[Runner[Any]]:
    """As `played`, for a question that waits for them all. It gives every runner, in order."""
    return [runner for lap in played(work, laps, usual_runs, **options) for runner in lap.runners]


def run(work: Work, search: Search[T], doing: str = "Fighting", solve_within: float = 0, **options: Any) -> T:
    """Play all that a search asks for, and give what it finds. What fits in `solve_within` seconds is solved."""
    return drive(search, lambda laps: played(work, laps, doing=doing, solve_within=solve_within, **options))

"""Runners as a fight's results, and the races that several questions run."""

from collections.abc import Sequence
from typing import Any

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import CLOSE, KEPT, Goals
from yarps_sim.sampling.differences import Differences
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap, Race, Search
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import z_for

MANY_SCHEDULES = 15  # more get half the usual runs
SURE = z_for(0.01)  # stricter than a report, so that what is picked nearly always stands there
LIKELY = 1e-9  # an interval with next to no width


def result_of(runner: Runner[Any]) -> FightResult:
    return FightResult(runner.scenario, runner.sample.tallies, runner.runs, runner.sample.seed, z=runner.z)


def play_paired(work: Work, scenarios: Sequence[Scenario]) -> list[tuple[FightResult, Differences]]:
    """Each scenario's result, and its differences from the first."""
    schedules = {scenario.schedule for scenario in scenarios}
    usual = min(map(usual_runs, schedules)) // (2 if len(schedules) > MANY_SCHEDULES else 1)
    runners = play(work, [Lap([Runner(scenario, z=work.z) for scenario in scenarios], work.seed)], usual)
    return [(result_of(one), one.sample.differences(runners[0].sample, work.z)) for one in runners]


def judge(race: Race, runners: Sequence[Runner[Any]], goals: Goals) -> Search[list[str]]:
    """Each runner's status, for choosing among them. One goes on while it may yet be shown to keep the goals."""

    def status(runner: Runner[Any], z: float = SURE) -> str:
        return goals.status(result_of(runner), z)

    def in_doubt(racing: list[Runner[Any]]) -> list[Runner[Any]]:
        # One that seems to miss the goal would hardly be shown to keep it.
        return [runner for runner in racing if status(runner) == CLOSE and status(runner, LIKELY) == KEPT]

    yield from race.run(runners, in_doubt)
    return list(map(status, runners))


def reported(
    work: Work, scenarios: Sequence[Scenario], runs: int, doing: str, solve_within: float = 0
) -> list[FightResult]:
    """The results on the user's own dice, each under its own plan. No choice has seen those dice."""
    laps = [Lap([Runner(scenario)], work.seed, runs) for scenario in scenarios]
    return list(map(result_of, play(work, laps, doing=doing, solve_within=solve_within)))

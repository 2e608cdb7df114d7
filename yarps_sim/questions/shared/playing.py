"""Scenarios that meet the same dice, as results."""

from collections.abc import Sequence

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.sampling.differences import Differences
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario

MANY_SCHEDULES = 15  # more get half the usual runs


def play_paired(work: Work, scenarios: Sequence[Scenario]) -> list[tuple[FightResult, Differences]]:
    """Each scenario's result, and its differences from the first."""
    samples = [Sample(scenario.schedule, work.seed) for scenario in scenarios]
    schedules = {one.schedule for one in samples}
    sample_all(work, [samples], min(map(usual_runs, schedules)) // (2 if len(schedules) > MANY_SCHEDULES else 1))
    return [
        (FightResult(scenario, one.tallies, one.runs, work.seed, z=work.z), one.differences(samples[0], work.z))
        for scenario, one in zip(scenarios, samples, strict=True)
    ]

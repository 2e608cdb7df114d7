"""Scenarios that are played a little at a time, and further only while a goal is in doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import CLOSE, KEPT, Goals
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, looks
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95, runs_needed, z_for

GROWTH = 5  # of the runs, from one look to the next
SURE = z_for(0.01)  # stricter than a report, so that what is picked nearly always stands there
LIKELY = 1e-9  # an interval with next to no width


@dataclass(eq=False)
class Trial:
    value: Any  # what was changed
    scenario: Scenario
    seed: int
    z: float = Z95  # wider where the figures themselves decide when the runs stop
    status: str = CLOSE

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.scenario.schedule, self.seed)

    @property
    def runs(self) -> int | None:
        """How many fights have been played, or None if it was solved."""
        return self.sample.runs

    @property
    def result(self) -> FightResult:
        return FightResult(self.scenario, self.sample.tallies, self.runs, self.seed, z=self.z)


def most_runs(work: Work, usual: int) -> int:
    """The most runs for one trial: as many as were asked for, or enough for the precision, or else `usual`."""
    return work.runs or (runs_needed(work.precision) if work.precision else usual)


def play_to(work: Work, wanted: Iterable[tuple[Trial, int]], doing: str, solve_within: float = 0) -> None:
    """Play each trial up to its number of runs. Solve a new one instead, if that fits in `solve_within` seconds."""
    samples = []
    for trial, runs in wanted:
        trial.sample.wanted = runs
        samples.append([trial.sample])
    sample_all(work, samples, 0, solve_within=solve_within, doing=doing)


def judge(
    work: Work, trials: Sequence[Trial], goals: Goals, most: int, doing: str, first: int, solve_within: float = 0
) -> None:
    """Set each trial's status. Each gets `first` runs, and up to `most` while it may yet be shown to keep the goal."""
    for runs in looks(most, GROWTH, first):
        play_to(work, [(trial, runs) for trial in trials], doing, solve_within)
        for trial in trials:
            trial.status = goals.status(trial.result, SURE)
        # One that seems to miss the goal would hardly be shown to keep it.
        trials = [trial for trial in trials if trial.status == CLOSE and goals.status(trial.result, LIKELY) == KEPT]


def reported(
    work: Work, scenarios: Sequence[Scenario], runs: int, doing: str, solve_within: float = 0
) -> list[FightResult]:
    """The results on the user's own dice, which a search leaves alone so that its luck is not in them."""
    trials = [Trial(None, scenario, work.seed) for scenario in scenarios]
    play_to(work, [(trial, runs) for trial in trials], doing, solve_within)
    return [trial.result for trial in trials]

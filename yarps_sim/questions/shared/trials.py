"""Scenarios that are played a little at a time, and further only while a goal is in doubt."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from yarps_sim.engine.exact.solver import solved
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import CLOSE
from yarps_sim.sampling.work import SMALLEST_SHARE, STARTING, Work, seconds_for
from yarps_sim.sampling.workers import Job
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95


@dataclass(eq=False)
class Trial:
    value: Any  # what was changed
    scenario: Scenario
    seed: int
    z: float = Z95  # wider where the figures themselves decide when the runs stop
    tallies: list[Tally] = field(default_factory=list)
    runs: int | None = 0  # None once it is solved
    status: str = CLOSE

    @property
    def result(self) -> FightResult:
        return FightResult(self.scenario, self.tallies, self.runs, self.seed, z=self.z)


def kill_orders(scenario: Scenario) -> frozenset[object]:
    """Who goes for which groups in what order, to tell whether two scenarios differ in that.

    A weaker foe can change the order for the worse, so a trend need not go on past such a change.
    """
    found = set()
    for number, combat in enumerate(scenario.plan):
        for group in combat.shape.every_group:
            enemies = combat.shape.group_at[1 - group.side]
            for attack, order in (("", group.conduct.kill_order), *group.conduct.kill_orders):
                tiers = tuple(frozenset(enemies[place].key for place in tier) for tier in order.tiers) if order else ()
                if len(tiers) > 1:
                    found.add((number, group.side, group.key, attack, tiers))
    return frozenset(found)


def solve_quick(work: Work, trials: Iterable[Trial], within: float) -> None:
    """Solves those that take no more than so many seconds each."""
    solvers = [(trial, work.solvers([trial.scenario.plan], within)) for trial in trials if trial.runs == 0]
    jobs = {trial: Job(solved, (trial.scenario.plan,), found[0].seconds / 4) for trial, found in solvers if found}
    seconds = sum(job.seconds for job in jobs.values())
    for trial, tallied in zip(jobs, work.map(jobs.values(), seconds, "Solving"), strict=True):
        trial.tallies, trial.runs = tallied


def play_to(work: Work, wanted: Iterable[tuple[Trial, int]], doing: str) -> None:
    """Brings each trial that is not solved up to its number of runs."""
    missing = [
        (trial, range(trial.runs, runs)) for trial, runs in wanted if trial.runs is not None and trial.runs < runs
    ]
    # Each piece pays for starting, so trials are kept whole where there are enough of them for every worker.
    smallest = STARTING if len(missing) >= work.width else SMALLEST_SHARE
    pieces = [(t, part) for t, fights in missing for part in work.shares([t.scenario.plan], fights, smallest)]
    jobs = [
        Job(work.simulate, (t.scenario.plan, t.seed, part), seconds_for([t.scenario.plan], len(part)))
        for t, part in pieces
    ]
    for (trial, _), tallies in zip(pieces, work.map(jobs, sum(job.seconds for job in jobs), doing), strict=True):
        add_tallies(trial.tallies, tallies)
        trial.runs = trial.tallies[0]["runs",]

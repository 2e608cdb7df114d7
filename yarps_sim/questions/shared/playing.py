"""Runners as a fight's results, and the races that several questions run."""

from collections.abc import Sequence
from typing import Any

from yarps_sim.combat.conduct import KillOrder
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT, Goals
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap, Race, Search
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import z_for

MANY_SCHEDULES = 15  # more get half the usual runs
SURE = z_for(0.01)  # stricter than a report, so that what is picked nearly always stands there
LIKELY = 1e-9  # an interval with next to no width
ENOUGH_TO_GUESS = 1000  # runs; with fewer, one that seems to miss a goal by under a standard error goes on


def result_of(runner: Runner[Any]) -> FightResult:
    return FightResult(runner.scenario, runner.sample.tallies, runner.runs, runner.sample.seed, z=runner.z)


def play_paired(work: Work, scenarios: Sequence[Scenario]) -> list[Runner[None]]:
    """Play them on the user's own dice. It gives a runner for each but the first, which is their baseline."""
    schedules = {scenario.schedule for scenario in scenarios}
    usual = min(map(usual_runs, schedules)) // (2 if len(schedules) > MANY_SCHEDULES else 1)
    return play(work, [Lap(list(map(Runner, scenarios)), work.seed)], usual)[1:]


def judge(race: Race, runners: Sequence[Runner[Any]], goals: Goals) -> Search[list[str]]:
    """Each runner's status, for choosing among them. One goes on while it may yet be shown to keep the goals."""

    def status(runner: Runner[Any], z: float = SURE) -> str:
        return goals.status(result_of(runner), z)

    def is_hopeful(runner: Runner[Any]) -> bool:
        if status(runner) != CLOSE:
            return False
        if runner.runs and runner.runs < ENOUGH_TO_GUESS:
            return status(runner, 1) != BROKEN
        return status(runner, LIKELY) == KEPT  # one that seems to miss the goal would hardly be shown to keep it

    yield from race.run(runners, lambda racing: filter(is_hopeful, racing))
    return list(map(status, runners))


def reported(
    work: Work, scenarios: Sequence[Scenario], runs: int, doing: str, solve_within: float = 0
) -> list[FightResult]:
    """The results on the user's own dice, each under its own plan. No choice has seen those dice."""
    laps = [Lap([Runner(scenario)], work.seed, runs) for scenario in scenarios]
    return list(map(result_of, play(work, laps, doing=doing, solve_within=solve_within)))


def kill_orders(scenario: Scenario) -> frozenset[object]:
    """Who goes for which groups in what order, to tell whether two scenarios differ in that.

    A weaker foe can change the order for the worse, so a trend need not go on past such a change.
    """
    found = set()
    for number, combat in enumerate(scenario.schedule):
        for group in combat.shape.every_group:
            enemies = combat.shape.group_at[1 - group.side]
            for attack, order in (("", group.conduct.kill_order), *group.conduct.kill_orders):
                ranks = combat.by_place[1 - group.side, order.stat] if isinstance(order, KillOrder) else ()
                tiers = tuple(
                    frozenset(enemy.key for enemy, rank in zip(enemies, ranks, strict=True) if rank == tier)
                    for tier in sorted(set(ranks))
                )
                if len(tiers) > 1:
                    found.add((number, group.side, group.key, attack, tiers))
    return frozenset(found)

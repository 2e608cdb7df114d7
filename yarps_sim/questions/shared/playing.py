"""Getting tallies: of one plan, of many apart, or of several on the same dice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from yarps_sim.combat.plan import FOES, PARTY, Plan
from yarps_sim.engine.exact.solver import solved
from yarps_sim.engine.simulate.pairs import simulate_paired
from yarps_sim.engine.simulate.play import simulate, simulate_all
from yarps_sim.engine.tally import Tallied, Tally, add_tallies
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.work import SMALLEST_SHARE, SOLVE_WITHIN, STARTING, Work, seconds_for, usual_runs
from yarps_sim.sampling.workers import Job
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import CHANCES, MEASURES
from yarps_sim.stats.estimates import Estimate, mean, paired_difference, runs_needed

Differences = dict[str, Estimate]
FEWEST_SHARED = 6  # plans for one worker, who must also play the first
MANY_PLANS = 15  # more get half the usual runs
LONG = 1.0  # seconds; a longer fight is itself spread over the workers


def simulated(work: Work, plan: Plan, usual: int, seed: int | None = None) -> Tallied:
    tallies: list[Tally] = []
    for fights in work.stages(usual, lambda: Figures(tallies[0], tallies[0]["runs",], {}).half_width):
        for parts in work.play(work.simulate, plan, [plan], fights, seed):
            add_tallies(tallies, parts)
    return tallies, tallies[0]["runs",]


def play_one(work: Work, scenario: Scenario) -> Tallied:
    if solvers := work.solvers([scenario.plan]):
        with work.progress("Solving"):
            return [solvers[0].solve()], None
    return simulated(work, scenario.plan, usual_runs(scenario.plan))


def play_each(
    work: Work, plans: Iterable[tuple[Plan, int]], count: int, usual: int, within: float = SOLVE_WITHIN
) -> Iterator[Tallied]:
    """Each plan on its own seed. Short ones are one job each."""

    def job(plan: Plan, seed: int) -> Job:
        if solvers := work.solvers([plan], within):
            return Job(solved, (plan,), solvers[0].seconds / 4)
        runs = runs_needed(work.precision) if work.precision else work.runs or usual
        if work.precision or work.simulate is not simulate:
            return Job(simulated, (work.alone(seed), plan, usual), seconds_for([plan], runs))
        return Job(simulate_all, (plan, seed, runs), seconds_for([plan], runs))

    pending = iter(plans)
    if (first := next(pending, None)) is None:
        return
    start = job(*first)
    if start.seconds > LONG and start.function is not solved:
        for plan, seed in chain([first], pending):
            yield solved(plan) if work.solvers([plan], within) else simulated(work, plan, usual, seed)
    else:
        yield from work.map(chain([start], (job(*pair) for pair in pending)), count * start.seconds)


def _differences(base: Figures, other: Figures, changes: Tally | None) -> Differences:
    if changes is None or not base.runs:
        before, after = base.summary(), other.summary()
        return {name: Estimate.exact(round(after[name].value - before[name].value, 12) + 0.0) for name in before}
    runs = base.runs
    found = {name: paired_difference(changes[name, "gained"], changes[name, "lost"], runs, base.z) for name in CHANCES}
    found["rounds"] = mean(changes["rounds", "sum"], changes["rounds", "squares"], runs, base.z)
    if base.coin and other.coin:
        ahead, behind = (
            paired_difference(changes[coin, "gained"], changes[coin, "lost"], base.tally["coin", coin], base.z)
            for coin in (PARTY, FOES)
        )
        found["first_strike"] = ahead.minus(behind)
    else:
        found["first_strike"] = other.first_strike.minus(base.first_strike)
    return {name: found[name] for name in (*MEASURES, "first_strike")}


def _paired_tallies(work: Work, plans: list[Plan], fights: range) -> Iterator[tuple[int, list[Tally]]]:
    """By the plan's place. Where the plans are many and their fights few, each worker takes some of the plans."""
    others, count = range(1, len(plans)), min(work.width, (len(plans) - 1) // FEWEST_SHARED)
    smallest = STARTING if count == work.width else SMALLEST_SHARE
    if count < 2 or next(work.shares(plans, fights, smallest)) != fights:
        for parts in work.play(simulate_paired, plans, plans, fights):
            yield from enumerate(parts)
        return
    places = [others[start::count] for start in range(count)]
    lots = [[plans[0], *(plans[index] for index in own)] for own in places]
    jobs = [Job(simulate_paired, (lot, work.seed, fights), seconds_for(lot, len(fights))) for lot in lots]
    for own, (first, *rest) in zip(places, work.map(jobs, sum(job.seconds for job in jobs)), strict=True):
        if own is places[0]:
            yield 0, first
        yield from zip(own, rest, strict=True)


def play_paired(work: Work, scenarios: Sequence[Scenario]) -> list[tuple[FightResult, Differences]]:
    """Each scenario's result, and its differences from the first. Those that compile alike are played once."""
    plans: list[Plan] = []
    for scenario in scenarios:
        if scenario.plan not in plans:
            plans.append(scenario.plan)
    totals: list[list[Tally]] = [[] for _ in plans]
    runs: int | None = None

    def figures(index: int) -> Figures:
        return Figures(totals[index][0], runs, {}, work.z)

    def differences(index: int) -> Differences:
        return _differences(figures(0), figures(index), totals[index][-1] if index else None)

    def half_width() -> float:
        gaps = [found[name].half_width for found in map(differences, range(1, len(plans))) for name in CHANCES]
        return max(gaps, default=figures(0).half_width)

    if solvers := work.solvers(plans):
        jobs = [Job(solved, (plan,), solver.seconds / 4) for plan, solver in zip(plans, solvers, strict=True)]
        totals = [[*tallies, Tally()] for tallies, _ in work.map(jobs, sum(job.seconds for job in jobs), "Solving")]
    else:
        usual = min(map(usual_runs, plans))
        if len(plans) > MANY_PLANS:
            usual //= 2
        for fights in work.stages(usual, half_width):
            for index, part in _paired_tallies(work, plans, fights):
                add_tallies(totals[index], part)
            runs = fights.stop
    indices = [plans.index(scenario.plan) for scenario in scenarios]
    return [
        (FightResult(s, totals[i][:-1], runs, work.seed, z=work.z), differences(i))
        for s, i in zip(scenarios, indices, strict=True)
    ]

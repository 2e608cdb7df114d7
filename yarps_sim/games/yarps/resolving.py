"""Running the resolution table outside a fight, with the house rules that change a result."""

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.engine.branches import Branches, Scripted, every_way
from yarps_sim.engine.draws import each_block
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.checker import Bench
from yarps_sim.games.yarps.checks import RESULTS, ResolutionTable

FEW_RUNS = 4096  # with fewer, it is quicker to roll all the checks together, run by run


def count_results(bench: Bench, margins: Ints) -> Floats:
    """For each margin, the chance of each result, or its count in the bench's runs. Worst first: (4, margins)."""
    table, hooks = bench.rules.resolution_table, [hook for hook in bench.hooks if hook.point == "result"]
    if bench.runs is None:
        return _solve(table, hooks, margins)
    counts = np.zeros((len(RESULTS), margins.size))
    if bench.runs >= FEW_RUNS or margins.size == 1:
        return sum(bench.roll(_roll_each, (table, hooks, margins), bench.runs, 1e-9 * margins.size), counts)
    with bench.progress("Rolling") as progress:
        for run in range(bench.runs):
            start, progress.share = 0, run / bench.runs
            for draws in each_block(bench.seed, range(margins.size)):
                some = slice(start, start := start + draws.size)
                results = table.results(margins[some], draws.about(run), hooks)
                counts[:, some] += results == np.array(RESULTS, np.int8)[:, None]
    return counts


def _solve(table: ResolutionTable, hooks: list[Hook], margins: Ints) -> Floats:
    def step(some: slice, branches: Branches, rolls: Scripted) -> Ints:
        return table.results(margins[some].repeat(branches.ways), rolls, hooks)

    chances = np.zeros((len(RESULTS), margins.size))
    for some, branches, results in every_way(margins.size, {}, step):
        for row, result in zip(chances, RESULTS, strict=True):
            row[some] = ((results == result) * branches.weights()).reshape(-1, branches.ways).sum(axis=1)
    return chances.round(14)


def _roll_each(checks: tuple[ResolutionTable, list[Hook], Ints], seed: int, runs: range) -> Floats:
    table, hooks, margins = checks
    counts = np.zeros((len(RESULTS), margins.size))
    for draws in each_block(seed, runs):
        for i, margin in enumerate(margins):
            results = table.results(margin[None], draws.about(i), hooks)
            counts[:, i] += [np.count_nonzero(results == result) for result in RESULTS]
    return counts

"""Running the resolution table outside a fight, with the house rules that change a result."""

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.mechanics import Scene
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.engine.runtime.draws import each_block
from yarps_sim.engine.simulate.single_rule import SingleRule
from yarps_sim.games.api.checker import Bench
from yarps_sim.games.yarps.combat.mechanics import YarpsMechanics
from yarps_sim.games.yarps.resolution_table import RESULTS, ResolutionTable
from yarps_sim.tracing.values import Number

FEW_RUNS = 4096  # with fewer, it is quicker to roll all the checks together, run by run


def _check(table: ResolutionTable, hooks: list[Hook], margins: Ints) -> SingleRule:
    def check(scene: Scene, margin: Number) -> Number:
        return table.result(scene, margin, table.roll(scene, "check")).number

    mechanics = YarpsMechanics(table, False, "none", (), NO_DICE, 0)
    return SingleRule(check, mechanics, hooks, int(margins.min()), int(margins.max()))


def count_results(bench: Bench, margins: Ints, edge: int = 0) -> Floats:
    """For each margin, the chance of each result, or its count in the bench's runs. Worst first: (4, margins)."""
    table = bench.rules.resolution_table.with_edge(edge)
    hooks = [hook for hook in bench.hooks if hook.point == "result"]
    if bench.runs is None:
        return np.array(_check(table, hooks, margins).chances(margins, RESULTS)).round(14)
    counts = np.zeros((len(RESULTS), margins.size))
    if bench.runs >= FEW_RUNS or margins.size == 1:
        roll = _roll_each if hooks or table.contest else _count_faces
        return sum(bench.roll(roll, (table, hooks, margins), bench.runs, 1e-9 * margins.size), counts)
    check = _check(table, hooks, margins)
    with bench.progress("Rolling") as progress:
        start = 0
        for stream in each_block(bench.seed, range(margins.size)):
            some = slice(start, start := start + stream.size)
            for _ in range(bench.runs):
                counts[:, some] += check.roll(margins[some], stream) == np.array(RESULTS, np.int8)[:, None]
            progress.share = start / margins.size
    return counts


def _roll_each(checks: tuple[ResolutionTable, list[Hook], Ints], seed: int, runs: range) -> Floats:
    margins, check = checks[-1], _check(*checks)
    counts = np.zeros((len(RESULTS), margins.size))
    for stream in each_block(seed, runs):
        for i, margin in enumerate(margins):
            results = check.roll(margin[None], stream)
            counts[:, i] += [np.count_nonzero(results == result) for result in RESULTS]
    return counts


def _count_faces(checks: tuple[ResolutionTable, list[Hook], Ints], seed: int, runs: range) -> Floats:
    """Count results for checks that one die decides. Each result is then one range of its faces."""
    table, _, margins = checks
    chances = np.array(_check(*checks).chances(margins, RESULTS))
    highest_faces = np.rint(chances.cumsum(axis=0) * table.sides).astype(int).T.tolist()
    no_better = np.zeros(chances.shape)
    for stream in each_block(seed, runs):
        for i, faces in enumerate(highest_faces):
            no_better[:, i] += stream.count_below(table.sides, faces)
    return np.diff(no_better, axis=0, prepend=0)

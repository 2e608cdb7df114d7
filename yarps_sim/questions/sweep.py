"""`sweep`: a fight for every cell of a grid."""

import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, RunError, at
from yarps_sim.base.names import Table, fold
from yarps_sim.questions.goals import MOST_GOALS, Goal, prepare_for, read_goals, read_measure
from yarps_sim.questions.playing import play_each
from yarps_sim.questions.sweep_result import Cell, Sweep
from yarps_sim.running.work import Options, Work, usual_runs
from yarps_sim.scenarios.paths import read_values, split_setting
from yarps_sim.scenarios.scenario import Scenario, Source

Vary = Mapping[str, Any] | Sequence[str] | str
CHECKED_FIRST = 200  # values of each path, so that a bad one is refused before any fight


def read_vary(vary: Vary) -> dict[str, list[Any]]:
    texts = [vary] if isinstance(vary, str) else vary
    if not isinstance(texts, Mapping | list | tuple) or not texts:
        raise InputError("say what to vary, as in --vary foes.Orc.count=2..8.")
    pairs = list(texts.items()) if isinstance(texts, Mapping) else [split_setting(str(text)) for text in texts]
    if len({fold(str(path)) for path, _ in pairs}) < len(pairs):
        raise InputError("one path is varied twice.")
    axes: dict[str, list[Any]] = {}
    for path, values in pairs:
        with at(str(path)):
            axes[path] = read_values(values)
        if math.prod(map(len, axes.values())) > limits.CELLS:
            raise InputError(f"a sweep is limited to {limits.CELLS:,} cells. Vary fewer values, or use larger steps.")
    return axes


def _grid(axes: dict[str, list[Any]]) -> Iterator[Table]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _read_measures(measures: object, first: Scenario, last: Scenario) -> list[str]:
    texts = measures if isinstance(measures, list | tuple) else [measures]
    names = [part.strip() for text in texts for part in str(text).split(",")]
    with at("measures"):
        if len(names) > MOST_GOALS:
            raise InputError(f"give at most {MOST_GOALS} measures.")
        return [read_measure(last, read_measure(first, name)) for name in names]


def sweep(
    scenario: Source,
    vary: Vary,
    goal: Goal | None = None,
    measures: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Every cell meets the same dice. If it is interrupted, the finished cells are kept and `complete` is false.

    `measures`, such as "comeback" or "Mira.damage_share", are shown beside the usual ones.
    """
    axes = read_vary(vary)
    count = math.prod(map(len, axes.values()))
    with Work(**options) as work:
        base, first = work.load(scenario), next(_grid(axes))
        for path, values in axes.items():
            for value in values if len(values) <= CHECKED_FIRST else (*values[:CHECKED_FIRST], values[-1]):
                _ = base.set({**first, path: value}).plan
        last = base.set({path: values[-1] for path, values in axes.items()})
        work.solvers([last.plan])
        goals = read_goals(goal, last) if goal else None
        if goal:
            read_goals(goal, base.set(first))  # its hero must be there from the start
        names = _read_measures(measures or (), base.set(first), last)
        prepare_for([*names, *(goals.measures if goals else ())], work)
        usual = min(usual_runs(last.plan), 100_000 if count <= 10 else 20_000 if count <= 100 else 10_000)
        result = Sweep(base, axes, [], work.seed, goals, names)
        plans = ((base.set(values).plan, work.seed) for values in _grid(axes))
        try:
            for cell, (tallies, runs) in zip(
                _grid(axes), play_each(work, plans, count, usual, 0.4 if count <= 30 else 0.05), strict=True
            ):
                result.cells.append(Cell(base, cell, tallies, runs, work.seed))
        except (KeyboardInterrupt, RunError) as error:
            if not result.cells:
                raise
            result.stopped = "Interrupted" if isinstance(error, KeyboardInterrupt) else "A worker stopped"
            warnings.warn(result.warning, stacklevel=2)
        return result

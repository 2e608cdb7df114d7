"""`sweep`: a fight for every cell of a grid."""

import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, Unpack, runtime_checkable

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, RunError, at
from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.questions.shared.command_line import Command, Option
from yarps_sim.questions.shared.goals import MOST_GOALS, Goal, Goals, prepare_for, read_goals, read_measure
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.sweep.result import Cell, Sweep, cell_count
from yarps_sim.sampling.playing import played
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.paths import plain, read_values, split_setting
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.scenario import Scenario, Source

MOST_COLUMNS = 100  # of a frame of cells
Vary = Mapping[str, Any] | Sequence[str] | str
CHECKED_FIRST = 200  # values of each path, so that a bad one is refused before any fight


@runtime_checkable
class CellFrame(Protocol):
    """A pandas DataFrame, which is not named because pandas is slow to import and the page has none."""

    columns: Any

    def __len__(self) -> int: ...
    def __getitem__(self, column: str, /) -> Any: ...


def read_vary(vary: Vary) -> dict[str, list[Any]]:
    texts = [vary] if isinstance(vary, str) else vary
    if not isinstance(texts, Mapping | list | tuple) or not texts:
        raise InputError("say what to vary, as in --vary foes.Orc.count=2..8.")
    pairs = list(texts.items()) if isinstance(texts, Mapping) else [split_setting(str(text)) for text in texts]
    if len({fold(str(path)) for path, _ in pairs}) < len(pairs):
        raise InputError("one path is varied twice. Give all its values in one list.")
    axes: dict[str, list[Any]] = {}
    for path, values in pairs:
        with at(str(path)):
            axes[path] = read_values(values)
        if math.prod(map(len, axes.values())) > limits.CELLS:
            raise InputError(f"a sweep is limited to {limits.CELLS:,} cells. Vary fewer values, or use larger steps.")
    return axes


def _read_frame(frame: CellFrame) -> dict[str, list[Any]]:
    """Each path's value in each cell. A sampler gives only floats, so one that is whole becomes an integer."""
    paths = list(frame.columns)
    if not (len(frame) and paths) or not all(isinstance(path, str) for path in paths):
        raise InputError("a frame needs a row for each cell, and columns named by paths, such as foes.Orc.count.")
    if len(frame) > limits.CELLS or len(paths) > MOST_COLUMNS:
        raise InputError(f"a sweep is limited to {limits.CELLS:,} cells, and a frame to {MOST_COLUMNS} columns.")
    if len(set(map(fold, paths))) < len(paths):
        raise InputError("two columns have the same path.")
    columns = {}
    for path in paths:
        if frame[path].isna().any():
            raise InputError("this column has an empty value.", path)
        values = plain(frame[path].tolist())
        columns[path] = [int(one) if isinstance(one, float) and one.is_integer() else one for one in values]
    return columns


def _cells(axes: dict[str, list[Any]], is_grid: bool = True) -> Iterator[Table]:
    rows = itertools.product(*axes.values()) if is_grid else zip(*axes.values(), strict=True)
    return (dict(zip(axes, values, strict=True)) for values in rows)


def first_and_last(work: Work, base: Scenario, axes: dict[str, list[Any]]) -> tuple[Scenario, Scenario]:
    """The scenarios at the two ends of the grid. Building them refuses an out-of-range value early."""
    first, last = (base.set({path: values[end] for path, values in axes.items()}) for end in (0, -1))
    schedules = [first.schedule, last.schedule]
    if work.exact:
        work.solvers(schedules)
    return first, last


def read_goals_of_all(goal: Goal, first: Scenario, last: Scenario) -> Goals:
    """Read the goals, checking that any hero they name is present at both ends of the grid."""
    read_goals(goal, first)
    return read_goals(goal, last)


def _check_values(base: Scenario, axes: dict[str, list[Any]]) -> None:
    first = next(_cells(axes))
    for path, values in axes.items():
        if len(values) == 1:
            continue
        for value in (values[-1], *values[1:-1][:CHECKED_FIRST]):
            _ = base.set({**first, path: value}).schedule


def _check_rows(base: Scenario, columns: dict[str, list[Any]]) -> None:
    """The first rows, and those in which a number is least or greatest."""
    numbers = [values for values in columns.values() if all(isinstance(value, int | float) for value in values)]
    extremes = {values.index(end(values)) for values in numbers for end in (min, max)}
    for row, values in enumerate(_cells(columns, is_grid=False)):
        if row < CHECKED_FIRST or row in extremes:
            _ = base.set(values).schedule


def _read_measures(measures: object, first: Scenario, last: Scenario) -> list[str]:
    texts = as_list(measures)
    names = [part.strip() for text in texts for part in str(text).split(",")]
    with at("measures"):
        if len(names) > MOST_GOALS:
            raise InputError(f"give at most {MOST_GOALS} measures.")
        return [read_measure(last, read_measure(first, name)) for name in names]


def _most_runs(cells: int) -> int:
    if cells <= 10:
        return 100_000
    return 20_000 if cells <= 100 else 10_000


@options_help()
def sweep(
    scenario: Source,
    vary: Vary | CellFrame,
    goal: Goal | None = None,
    measures: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Play a scenario with every combination of some values, on the same dice.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        vary: The values to try for each path, as in {"foes.Orc.count": range(2, 9)} or "foes.Orc.count=2..8". Or a
            DataFrame with a column for each path and a row for each cell, such as a sample from `scipy.stats.qmc`.
        goal: Limits to judge each cell by, such as "defeat<=5%" or "danger<=hard".
        measures: More measures to show, such as "comeback" or "Mira.damage_share".

    Returns:
        A sweep with `cells`, each with its `values` and `result`. `to_frame("wide")` has a row for each. If it is
        interrupted, the finished cells are kept and `complete` is false.

    Example:
        >>> import yarps_sim as ys
        >>> grid = ys.sweep("orcs", {"foes.Orc.count": [2, 4]}, runs=500)
        >>> [cell.values for cell in grid.cells]
        [{'foes.Orc.count': 2}, {'foes.Orc.count': 4}]
    """
    is_grid = not isinstance(vary, CellFrame)
    axes = _read_frame(vary) if isinstance(vary, CellFrame) else read_vary(vary)
    count = cell_count(axes, is_grid)
    with Work(**options) as work:
        base = work.load(scenario)
        first, last = first_and_last(work, base, axes)
        goals = read_goals_of_all(goal, first, last) if goal else None
        names = _read_measures(measures or (), first, last)
        prepare_for([*names, *(goals.measures if goals else ())], work)
        (_check_values if is_grid else _check_rows)(base, axes)
        result = Sweep(base, axes, [], work.seed, goals, names, is_grid)
        laps = (Lap([Runner(base.set(values), values)], work.seed) for values in _cells(axes, is_grid))
        usual = min(usual_runs(last.schedule), _most_runs(count))
        solve_within = 0.4 if count <= 30 else 0.05  # seconds for each cell
        plans: dict[str, Plan] = {}  # cells share them, to save memory
        try:
            for lap in played(work, laps, usual, count=count, solve_within=solve_within):
                (cell,) = lap.runners
                plan = plans.setdefault(repr(cell.scenario.plan), cell.scenario.plan)
                result.cells.append(Cell(base, cell.value, plan, cell.sample.tallies, cell.runs, work.seed))
        except (KeyboardInterrupt, RunError) as error:
            if not result.cells:
                raise
            result.stopped = "Interrupted" if isinstance(error, KeyboardInterrupt) else "A worker stopped"
            warnings.warn(result.warning, stacklevel=2)
        return result


_HELP = "Show this too, as in comeback, settled, Mira.damage_share or Mira.falls_first."
COMMAND = Command({"measures": Option(_HELP, "NAME", flags=("--measure",))})

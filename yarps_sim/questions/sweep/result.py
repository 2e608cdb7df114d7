"""The cells of a sweep, as tables and charts."""

import itertools
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import StatisticsError, correlation
from typing import Any

from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import notes_on_many, understood, warnings
from yarps_sim.questions.fight.worst_case import focus_note
from yarps_sim.questions.shared.course.measures import is_of_the_course
from yarps_sim.questions.shared.goals import CLOSE, KEPT, Goals, label_in_words
from yarps_sim.questions.shared.no_effect import all_the_same
from yarps_sim.questions.shared.path_words import changes_in_words, path_in_words, setting_in_words
from yarps_sim.questions.sweep.most_foes import is_rising_count, most_foes, most_grid
from yarps_sim.results.charts import Chart, Curves, Heat
from yarps_sim.results.document import Document, Grid, Lines, Passage, first_rows
from yarps_sim.results.figures import HAPPENS, Figures, heading
from yarps_sim.results.measures import Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, runs_of, written
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised, counted, percent, percent_with_error

# How a finding starts, where it is not how often something happens.
OPENINGS = {"rounds": "It lasts", "settled": "The winner is all but settled after"}


def _is_stuck(summary: dict[str, Estimate], name: str) -> bool:
    """Whether most fights are unresolved, so that few wins could be mistaken for a defeat."""
    return name == "party" and summary["unresolved"].value > 0.5


def _whole_percent(chance: Estimate) -> str:
    """A chance as a whole percentage. Only a certainty is shown as 0 or 100."""
    text = f"{100 * chance.value:.0f}"
    if text == "0" and chance.high > 0:
        return "<1"
    if text == "100" and chance.low < 1:
        return ">99"
    return text


def cell_count(axes: dict[str, list[Any]], is_grid: bool) -> int:
    sizes = [len(values) for values in axes.values()]
    return math.prod(sizes) if is_grid else sizes[0]


class Cell:
    """One cell of a sweep. Its tallies are pickled to save memory, since a sweep may have 100,000 cells."""

    __slots__ = ("_base", "_packed", "plan", "runs", "seed", "values")

    def __init__(self, base: Scenario, values: Table, plan: Plan, tallies: Any, runs: int | None, seed: int) -> None:
        self._base, self.values, self.plan, self.runs, self.seed = base, values, plan, runs, seed
        self._packed = pickle.dumps(tallies)

    @property
    def result(self) -> FightResult:
        scenario = self._base.set(self.values).following(self.plan)
        return FightResult(scenario, pickle.loads(self._packed), self.runs, self.seed)

    @property
    def headline(self) -> Figures:
        """The main figures, without rebuilding the scenario unless the danger labels are varied."""
        if any("danger" in fold(path) or fold(path) == "rules" for path in self.values):
            return self.result
        return Figures(pickle.loads(self._packed)[0], self.runs, self._base.ruleset.rules.danger)


@dataclass(repr=False)
class Sweep(Result):
    scenario: Scenario
    axes: dict[str, list[Any]]
    cells: list[Cell]
    seed: int
    goals: Goals | None = None
    measures: Sequence[str] = ()  # that were asked for
    is_grid: bool = True  # or else each of the `axes` has a value for each cell
    stopped: str = ""  # why it is not complete

    @property
    def complete(self) -> bool:
        return not self.stopped

    @property
    def footer(self) -> str:
        text = footer(runs_of([cell.runs for cell in self.cells]), self.seed, self.scenario.ruleset)
        return f"{text} · {self.warning}" if self.stopped else text

    @property
    def warning(self) -> str:
        count = cell_count(self.axes, self.is_grid)
        return f"{self.stopped}: only {len(self.cells):,} of {count:,} cells are finished."

    @property
    def _named_measures(self) -> list[str]:
        return list(dict.fromkeys([*self.measures, *(self.goals.measures if self.goals else ())]))

    @property
    def _other_measures(self) -> list[str]:
        return [name for name in self._named_measures if name not in MEASURES]

    def _results(self) -> Iterator[Figures]:
        return (cell.result if self._other_measures else cell.headline for cell in self.cells)

    @cached_property
    def _summaries(self) -> list[tuple[str, dict[str, Estimate]]]:
        names = [*MEASURES, *self._other_measures]
        return [(result.danger, {name: result.measure(name) for name in names}) for result in self._results()]

    @cached_property
    def statuses(self) -> list[str]:
        """Whether each cell keeps the goal, judged by itself. Without a limit to keep, there are none."""
        return [self.goals.status(result) for result in self._results()] if self.goals and self.goals.limits else []

    def _status(self, index: int) -> Table:
        return {"status": self.statuses[index]} if self.statuses else {}

    def figures(self) -> Table:
        cells = [{"values": cell.values, "result": cell.result, **self._status(i)} for i, cell in enumerate(self.cells)]
        return {"complete": self.complete, "cells": cells, **({"most": self.most} if self.most else {})}

    def _panel(self, measures: Sequence[str]) -> Panel:
        lines = [
            PanelLine("", summary.get, {**cell.values, "danger": danger, **self._status(i), "runs": cell.runs})
            for i, (cell, (danger, summary)) in enumerate(zip(self.cells, self._summaries, strict=True))
        ]
        return Panel("", measures, lines)

    def _rows(self) -> Rows:
        return self._panel([*MEASURES, *self._other_measures]).rows()

    def _wide_rows(self) -> Rows:
        pairs = zip(self.cells, self._summaries, strict=True)
        return [
            {**cell.values, "danger": danger, **self._status(i), **{n: e.value for n, e in summary.items()}}
            for i, (cell, (danger, summary)) in enumerate(pairs)
        ]

    def tables(self) -> Tables:
        return {"cells": self._rows, "wide": self._wide_rows, **({"most": lambda: self.most} if self.most else {})}

    def _ends(self, name: str) -> list[int]:
        """The cells in which a measure is lowest and highest, in the order of the grid."""
        values = [summary[name].value for _, summary in self._summaries]
        return sorted((values.index(min(values)), values.index(max(values))))

    def _span(self, name: str) -> Estimate:
        first, last = (self._summaries[index][1][name] for index in self._ends(name))
        return last.minus(first)

    @cached_property
    def leading(self) -> str:
        """The measure that the headline is about: one that was named, or the one that moves most. Wins count treble."""
        if self.measures:
            return self.measures[0]
        if self.goals and self.goals.conditions[0].measure != "danger":
            return self.goals.conditions[0].measure
        moved = {
            name: weight * abs(self._span(name).value)
            for name, weight in (("party", 3), ("any_death", 2), ("any_down", 1))
            if self._span(name).sign
        }
        if moved:
            return max(moved, key=moved.__getitem__)
        return "rounds" if self._span("rounds").sign else "party"

    def _finding(self, name: str) -> str:
        ends = self._ends(name)
        measure = Measure.of(name)
        first, last = (measure.brief(self._summaries[index][1][name]) for index in ends)
        if name in OPENINGS:
            what, unit = OPENINGS[name], " rounds"
        elif name.endswith(".damage_share"):
            what, unit = f"{measure.heading} is", ""
        else:
            what, unit = capitalised(HAPPENS.get(name, measure.words)), " of the time"
        if first == last:
            return f"{what} {first}{unit} throughout"
        if not self._span(name).sign:
            return f"{what} {first} to {last}{unit}, which is within sampling error"
        before, after = (changes_in_words(self.cells[index].values, self.scenario.game) for index in ends)
        return f"{what} {first}{unit} with {before}, and {last} with {after}"

    def _matrix(self, values: Sequence[Any], missing: Any) -> tuple[list[str], list[str], list[list[Any]]]:
        """Lay out a value for each cell, with the last path across and the others down."""
        *down, across = self.axes.values()
        labels = [", ".join(map(written, row)) for row in itertools.product(*down)]
        padded = [*values, *[missing] * (len(labels) * len(across) - len(values))]
        return (
            labels,
            list(map(written, across)),
            [padded[i : i + len(across)] for i in range(0, len(padded), len(across))],
        )

    @cached_property
    def most(self) -> Rows:
        """The most foes that keep the fight within each label. Empty unless the last path is a rising count of foes."""
        *_, (path, counts) = self.axes.items()
        if not (self.complete and self.is_grid and is_rising_count(path, counts)):
            return []
        names, _, rows = self._matrix(self.cells, None)
        return [
            {"name": name, **most_foes(counts, [cell.headline for cell in row])}
            for name, row in zip(names, rows, strict=True)
        ]

    def _two_way_grid(self, title: str, texts: list[str]) -> Grid:
        down, across = self.axes
        labels, columns, matrix = self._matrix(texts, "")
        rows = [[label, *row] for label, row in zip(labels, matrix, strict=True)]
        return Grid(f"{title}, with {across} across", [down, *columns], first_rows(rows, 100))

    def _matrix_grid(self) -> Grid:
        texts = [self._short(summary, self.leading) for _, summary in self._summaries]
        for index, status in enumerate(self.statuses):
            texts[index] += {KEPT: " (kept)", CLOSE: " (close)"}.get(status, "")
        return self._two_way_grid(heading(self.leading), texts)

    @staticmethod
    def _short(summary: dict[str, Estimate], name: str) -> str:
        return Measure.of(name).brief(summary[name]) + (" (unresolved)" if _is_stuck(summary, name) else "")

    def _list_grid(self) -> Grid:
        names = ["any_down", "any_death", *(self._other_measures or ["wipe", "rounds"])]
        if self.leading == "rounds" and self._other_measures:
            names.append("rounds")
        if any(summary["unresolved"].value > 5e-4 for _, summary in self._summaries):
            names.insert(0, "unresolved")
        if self.goals:
            names.insert(0, "defeat")
        names += [name for name in self._named_measures if name not in ("party", *names)]
        rows = [
            [
                *map(written, cell.values.values()),
                *self._status(index).values(),
                danger,
                percent_with_error(summary["party"]),
                *(self._short(summary, name) for name in names),
            ]
            for index, (cell, (danger, summary)) in enumerate(zip(self.cells, self._summaries, strict=True))
        ]
        words = [*self.axes, "Goal", "Danger"] if self.statuses else [*self.axes, "Danger"]
        header = [*words, *map(heading, ("party", *names))]
        return Grid("", header, first_rows(rows, 100), range(len(words)))

    def _danger_grid(self) -> Grid:
        texts = [f"{danger}, {percent(summary['defeat'])}" for danger, summary in self._summaries]
        return self._two_way_grid("Danger and defeats", texts)

    def _matrix_grids(self) -> list[Grid]:
        """A table for the leading measure, and one for each other that was named."""
        shown = (self.leading, "defeat") if self.goals else (self.leading,)
        others = [
            self._two_way_grid(heading(name), [self._short(summary, name) for _, summary in self._summaries])
            for name in self._named_measures
            if name not in shown
        ]
        return [self._matrix_grid(), *others, *([self._danger_grid()] if self.goals else [])]

    def _grids(self) -> list[Grid]:
        sizes = [len(values) for values in self.axes.values()]
        if len(self.cells) > 24 and len(sizes) > 1 and self.most and not (self.goals or self.measures):
            return [most_grid(self.most, self.axes)]
        if self.is_grid and len(sizes) == 2 and len(self.cells) >= 16 and sizes[1] <= 7:
            return self._matrix_grids()
        return [self._list_grid()]

    def _where_kept(self) -> str:
        kept = [summary for summary, status in zip(self._summaries, self.statuses, strict=True) if status == KEPT]
        gravest = max((danger for danger, _ in kept), key=LABELS.index)
        defeats = max((summary["defeat"] for _, summary in kept), key=lambda defeat: defeat.value)
        return f"Where it is kept, the worst is {label_in_words(gravest)}, and the most defeats are {percent(defeats)}."

    def _lead(self) -> Iterator[str]:
        if self.stopped:
            yield self.warning
        yield f"{self._finding(self.leading)}."
        if self.goals and self.statuses:
            kept, close = self.statuses.count(KEPT), self.statuses.count(CLOSE)
            unsure = f", and is too close to call in {close:,}" if close else ""
            yield f"The goal {self.goals.text} is kept in {kept:,} of {counted(len(self.cells), 'cell')}{unsure}."
            if kept:
                yield self._where_kept()
        yield from all_the_same([cell.result.scenario for cell in self.cells], "cell")

    def document(self) -> Document:
        last = self.cells[-1].result.scenario
        plans = [(changes_in_words(cell.values, last.game), cell.plan) for cell in self.cells]
        lines = [*notes_on_many(self.scenario, plans, "cell", (cell.result.scenario for cell in self.cells))]
        lines += focus_note(last)
        cast = replace(understood(self.scenario), title="As written, before anything is varied")
        blocks: list[Passage] = [cast, *self._grids(), Lines("", lines)]
        return Document(self.scenario.title, [*self._lead(), *warnings(last)], blocks, self.footer)

    def _curves(self, names: list[str]) -> Chart:
        """Chart measures against the values of the only path."""
        ((path, values),) = self.axes.items()
        title = self._finding(self.leading if len(names) > 1 else names[0])
        x_label = capitalised(path_in_words(path, self.scenario.game))
        return self._panel(names).curves(title, values[: len(self.cells)], x_label)

    def _heat(self, name: str) -> Chart:
        measure = Measure.of(name)

        def text(summary: dict[str, Estimate]) -> str:
            if not measure.is_share:
                return measure.brief(summary[name])
            return "no end" if _is_stuck(summary, name) else _whole_percent(summary[name])

        *down, across = (capitalised(path_in_words(path, self.scenario.game)) for path in self.axes)
        labels, columns, values = self._matrix([summary[name].value for _, summary in self._summaries], math.nan)
        cells = self._matrix([text(summary) for _, summary in self._summaries], "")[2]
        titles = ", ".join(down), across, measure.heading
        return Heat(
            self._finding(name), labels, columns, values, *titles, cells, measure.is_share, harms=[measure.harm]
        )

    def _scatter(self, name: str) -> Chart:
        """A point for each cell, along the path that goes most closely with the measure."""
        figures = [summary[name].value for _, summary in self._summaries]

        def closeness(path: str) -> float:
            try:
                return abs(correlation([cell.values[path] for cell in self.cells], figures))
            except (StatisticsError, TypeError):  # nothing varies, or the values are no numbers
                return 0

        path = max(self.axes, key=closeness)
        values, x_label = [cell.values[path] for cell in self.cells], path_in_words(path, self.scenario.game)
        return replace(self._panel([name]).curves(self._finding(name), values, capitalised(x_label)), joined=False)

    def _chart(self, name: str) -> Chart:
        if not self.is_grid:
            return self._scatter(name)
        if len(self.axes) == 1:
            return self._curves([name])
        (few, few_values), (many, many_values), *more = sorted(self.axes.items(), key=lambda axis: len(axis[1]))
        if more or len(few_values) > 6 or len(many_values) <= 3:
            return self._heat(name)
        unknown = Estimate(math.nan, math.nan, math.nan)
        rows = self._matrix([summary[name] for _, summary in self._summaries], unknown)[2]
        lines = rows if few == next(iter(self.axes)) else list(map(list, zip(*rows, strict=True)))
        series = {
            capitalised(setting_in_words(few, value, self.scenario.game)): line
            for value, line in zip(few_values, lines, strict=True)
        }
        x_label, measure = capitalised(path_in_words(many, self.scenario.game)), Measure.of(name)
        harms = [measure.harm] * len(series)
        return Curves(self._finding(name), many_values, series, x_label, measure.heading, measure.is_share, harms=harms)

    def _usual_chart(self) -> Chart:
        is_one_curve = len(self.axes) > 1 or not self.is_grid
        if is_one_curve or not Measure.of(self.leading).is_share or is_of_the_course(self.leading):
            return self._chart(self.leading)
        return self._curves(list(dict.fromkeys([self.leading, "any_death", "any_down"])))

    def charts(self) -> Charts:
        charts: dict[str, Callable[[], Chart]] = {"sweep": self._usual_chart}
        if self.is_grid and len(self.axes) > 1:
            charts["heat"] = lambda: self._heat(self.leading)
        return charts | {name: partial(self._chart, name) for name in (*MEASURES, *self._other_measures)}

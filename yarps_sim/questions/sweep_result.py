"""The cells of a sweep, as tables and charts."""

import itertools
import math
import pickle
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from yarps_sim.base.names import Table, fold
from yarps_sim.games.rules import LABELS
from yarps_sim.questions.fight import focused
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.fight_view import notes, understood
from yarps_sim.results.charts import Chart, Curves, Heat
from yarps_sim.results.document import Block, Document, Grid, Lines, first_rows
from yarps_sim.results.figures import NAMES, Figures
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, runs_of, written
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import percent, percent_with_error

LEVELS = ("easy", "moderate", "hard", "deadly")


class Cell:
    """Kept packed, since a sweep may have 100,000."""

    __slots__ = ("_base", "_packed", "runs", "seed", "values")

    def __init__(self, base: Scenario, values: Table, tallies: Any, runs: int | None, seed: int) -> None:
        self._base, self.values, self.runs, self.seed = base, values, runs, seed
        self._packed = pickle.dumps(tallies)

    @property
    def result(self) -> FightResult:
        return FightResult(self._base.set(self.values), pickle.loads(self._packed), self.runs, self.seed)

    @property
    def headline(self) -> Figures:
        """Without reading the scenario again, unless the labels themselves are varied."""
        if any("danger" in fold(path) or fold(path) == "rules" for path in self.values):
            return self.result
        return Figures(pickle.loads(self._packed)[0], self.runs, self._base.ruleset.rules.danger)


@dataclass(repr=False)
class Sweep(Result):
    scenario: Scenario
    axes: dict[str, list[Any]]
    cells: list[Cell]
    seed: int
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
        return (
            f"{self.stopped}: only {len(self.cells):,} of "
            f"{math.prod(map(len, self.axes.values())):,} cells are finished."
        )

    @cached_property
    def _summaries(self) -> list[tuple[str, dict[str, Estimate]]]:
        return [
            (own.danger, {name: own.measure(name) for name in MEASURES})
            for own in (cell.headline for cell in self.cells)
        ]

    def figures(self) -> Table:
        cells = [{"values": cell.values, "result": cell.result} for cell in self.cells]
        return {"complete": self.complete, "cells": cells, **({"most": self.most} if self.most else {})}

    def _rows(self) -> Rows:
        return [
            {**cell.values, "danger": danger, "runs": cell.runs, "measure": name, **figure.to_dict()}
            for cell, (danger, summary) in zip(self.cells, self._summaries, strict=True)
            for name, figure in summary.items()
        ]

    def _wide_rows(self) -> Rows:
        pairs = zip(self.cells, self._summaries, strict=True)
        return [
            {**cell.values, "danger": danger, **{n: e.value for n, e in own.items()}} for cell, (danger, own) in pairs
        ]

    def tables(self) -> Tables:
        return {"cells": self._rows, "wide": self._wide_rows, **({"most": lambda: self.most} if self.most else {})}

    def _where(self, index: int) -> str:
        return ", ".join(f"{path}={written(value)}" for path, value in self.cells[index].values.items())

    def _finding(self, name: str = "party", places: bool = True) -> str:
        figures = [summary[name] for _, summary in self._summaries]
        ends = [pick(range(len(figures)), key=lambda i: figures[i].value) for pick in (min, max)]
        low, high = (
            (f"{figures[i].value:.1f}" if name == "rounds" else percent(figures[i])) + f" ({self._where(i)})" * places
            for i in ends
        )
        return f"{NAMES[name].capitalize()}: from {low} to {high}"

    def _matrix(self, values: Sequence[Any], missing: Any) -> tuple[list[str], list[str], list[list[Any]]]:
        """The last path across, and the others down."""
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
        """Where the last path is a rising count of foes: for each label, the most up to which it is never worse."""
        *_, (path, counts) = self.axes.items()
        rising = all(isinstance(count, int) for count in counts) and counts == sorted(set(counts))
        if not (rising and self.complete and re.search(r"foes\..*\.count$", path, re.IGNORECASE)):
            return []
        ranks = [
            [LABELS.index(name) for name in (own.danger, *own.possible_dangers())]
            for own in (cell.headline for cell in self.cells)
        ]
        names, _, by_row = self._matrix(ranks, None)

        def reach(row: list[list[int]], label: str, pick: Callable[[list[int]], int]) -> int:
            safe = len(list(itertools.takewhile(lambda cell: pick(cell) <= LABELS.index(label), row)))
            return int(counts[safe - 1]) if safe else 0

        return [
            {
                "name": name,
                **{label: reach(row, label, lambda cell: cell[0]) for label in LEVELS},
                "unsure": [label for label in LEVELS if reach(row, label, min) != reach(row, label, max)],
                "or_more": [label for label in LEVELS if reach(row, label, lambda cell: cell[0]) == counts[-1]],
            }
            for name, row in zip(names, by_row, strict=True)
        ]

    def _most_grid(self) -> Grid:
        *others, _ = self.axes

        def cell(row: Table, label: str) -> str:
            return f"{row[label] or 'none'}{'+' * (label in row['or_more'])}{'?' * (label in row['unsure'])}"

        rows = [[row["name"], *(cell(row, label) for label in LEVELS)] for row in self.most]
        title = "The most foes that keep it no worse than each label (+ or more; ? within sampling error)"
        return Grid(title, [", ".join(others), *map(str.title, LEVELS)], first_rows(rows, 100))

    def _grid(self) -> Grid:
        paths = list(self.axes)
        if len(self.cells) > 24 and len(paths) > 1 and self.most:
            return self._most_grid()
        if len(paths) == 2 and len(self.cells) >= 16 and len(self.axes[paths[1]]) <= 7:
            stuck = (" (unresolved)" if own["unresolved"].value > 0.5 else "" for _, own in self._summaries)
            texts = [percent(own["party"]) + note for (_, own), note in zip(self._summaries, stuck, strict=True)]
            labels, across, matrix = self._matrix(texts, "")
            rows = [[label, *row] for label, row in zip(labels, matrix, strict=True)]
            return Grid(f"The party's wins, with {paths[1]} across", [paths[0], *across], first_rows(rows, 100))
        stalls = any(own["unresolved"].value > 5e-4 for _, own in self._summaries)
        names = ["party", *["unresolved"] * stalls, "any_down", "any_death", "wipe"]
        rows = [
            [
                *map(written, cell.values.values()),
                danger,
                percent_with_error(own["party"]),
                *(percent(own[name]) for name in names[1:]),
                f"{own['rounds'].value:.1f}",
            ]
            for cell, (danger, own) in zip(self.cells, self._summaries, strict=True)
        ]
        header = [*paths, "Danger", *(NAMES[name].capitalize() for name in names), "Rounds"]
        return Grid("", header, first_rows(rows, 100), range(len(paths) + 1))

    def document(self) -> Document:
        lead = [*[self.warning] * bool(self.stopped), *([f"{self._finding()}."] if self.cells else [])]
        lines = list(notes(self.scenario, (cell.result.scenario for cell in self.cells)))
        if self.cells and focused(self.cells[-1].result.scenario):
            lines.append("The foes pick at random. If they focus (foes.*.target=weakest), it can be far worse.")
        if len(self.cells) > 1 and all(cell.result.scenario.plan == self.scenario.plan for cell in self.cells):
            lead.append("Every cell is the same fight: nothing that is varied counts in it.")
        cast = replace(understood(self.scenario), title="As written, before anything is varied")
        blocks: list[Block] = [cast, self._grid(), Lines("", lines)]
        return Document(self.scenario.title, lead, blocks, self.footer)

    def _chart(self, name: str, kind: str) -> Chart:
        *down, across = self.axes
        figures = [summary[name] for _, summary in self._summaries]
        if not down:
            names = [name] if kind != "usual" else ["defeat", "any_death", "any_down"]
            series = {NAMES[n].capitalize(): [own[n] for _, own in self._summaries] for n in names}
            return Curves(
                self._finding(names[0]),
                self.axes[across][: len(figures)],
                series,
                across,
                "Chance" if len(names) > 1 else NAMES[name].capitalize(),
                name != "rounds",
            )
        title, first = self._finding(name, places=False), self.axes[down[0]]
        labels, columns, rows = self._matrix(figures, Estimate(math.nan, math.nan, math.nan))
        if (
            kind != "heat"
            and len(down) == 1
            and min(len(labels), len(columns)) <= 6
            and max(len(labels), len(columns)) > 3
        ):
            if len(labels) <= len(columns):
                series = {f"{down[0].rpartition('.')[2]} {label}": row for label, row in zip(labels, rows, strict=True)}
                return Curves(title, self.axes[across], series, across, NAMES[name].capitalize(), name != "rounds")
            series = {
                f"{across.rpartition('.')[2]} {label}": [row[i] for row in rows] for i, label in enumerate(columns)
            }
            return Curves(title, first, series, down[0], NAMES[name].capitalize(), name != "rounds")
        values = [[figure.value for figure in row] for row in rows]
        texts = [
            f"{own[name].value:.1f}"
            if name == "rounds"
            else "no end"
            if name == "party" and own["unresolved"].value > 0.5
            else f"{100 * own[name].value:.0f}"
            for _, own in self._summaries
        ]
        cells = self._matrix(texts, "")[2]
        return Heat(
            title, labels, columns, values, ", ".join(down), across, NAMES[name].capitalize(), cells, name != "rounds"
        )

    def charts(self) -> Charts:
        usual = {
            "sweep": partial(self._chart, "party", "usual"),
            **({"heat": partial(self._chart, "party", "heat")} if len(self.axes) > 1 else {}),
        }
        return {**usual, **{name: partial(self._chart, name, "") for name in MEASURES}} if self.cells else {}

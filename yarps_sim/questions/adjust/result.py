"""The changes that `adjust` found."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.goals import BROKEN, KEPT, Goals
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Block, Document, Grid, Lines
from yarps_sim.results.figures import heading
from yarps_sim.results.marks import Marked
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, runs_of, written
from yarps_sim.stats.conditions import IN_ROUNDS


def _quoted(argument: str) -> str:
    """Quote a shell argument. Double quotes are preferred, since they also work on Windows."""
    if re.fullmatch(r"[\w.=+-]+", argument):
        return argument
    return shlex.quote(argument) if re.search(r'["$`\\!%]', argument) else f'"{argument}"'


@dataclass(frozen=True)
class Suggestion:
    words: str
    changes: Table  # paths with their values, as `Scenario.set` takes them
    result: FightResult
    status: str  # of the goal, on dice that had no part in choosing it

    @property
    def line(self) -> str:
        """The changes as `--set` options, to paste after any command."""
        return " ".join(f"--set {_quoted(f'{path}={written(value)}')}" for path, value in self.changes.items())

    def figures(self) -> Table:
        return {"words": self.words, "changes": self.changes, "line": self.line, "status": self.status}


@dataclass(repr=False)
class Adjustment(Result):
    baseline: FightResult
    goals: Goals
    status: str  # of the goal as the scenario stands
    suggestions: list[Suggestion]  # the smallest first
    notes: list[str]

    @property
    def footer(self) -> str:
        runs = runs_of([result.runs for _, result, _ in self._results()])
        return footer(runs, self.baseline.seed, self.baseline.scenario.ruleset)

    def _results(self) -> Iterator[tuple[str, FightResult, Table]]:
        yield "As it stands", self.baseline, {"line": "", "status": self.status}
        for suggestion in self.suggestions:
            yield suggestion.words, suggestion.result, {"line": suggestion.line, "status": suggestion.status}

    @property
    def verdict(self) -> list[str]:
        goal, now = self.goals.text, self.goals.told(self.baseline)
        if self.status == KEPT:
            if caution := self.goals.caution(self.baseline):
                return [f"It already keeps {goal} ({now}).", *caution]
            return [f"No change is needed: it already keeps {goal} ({now})."]
        how = "misses the goal" if self.status == BROKEN else "is within sampling error of the goal"
        stands = f"As it stands it {how} ({now})."
        if best := next((suggestion for suggestion in self.suggestions if suggestion.status == KEPT), None):
            found = f'"{best.words}" is the smallest change found that keeps {goal} ({self.goals.told(best.result)}).'
            return [found, *self.goals.caution(best.result), stands]
        return [f"None of the changes tried is shown to keep {goal}.", stands]

    def figures(self) -> Table:
        return {
            "goal": self.goals.text,
            "status": self.status,
            "baseline": self.baseline,
            "suggestions": [
                {**suggestion.figures(), "result": Marked(suggestion.result, chosen=True)}
                for suggestion in self.suggestions
            ],
        }

    def _rows(self) -> Rows:
        return [
            {"change": words, **more, "danger": result.danger, "measure": name, **result.measure(name).to_dict()}
            for words, result, more in self._results()
            for name in self.goals.reported
        ]

    def tables(self) -> Tables:
        return {"suggestions": self._rows}

    def _grid(self) -> Grid:
        rows = [
            [
                f"{number}. {suggestion.words}",
                suggestion.status,
                suggestion.result.danger,
                *self.goals.figures_of(suggestion.result),
            ]
            for number, suggestion in enumerate(self.suggestions, 1)
        ]
        return Grid("", ["Any one of these", "Goal", "Danger", *map(heading, self.goals.reported)], rows, (0, 1, 2))

    def document(self) -> Document:
        pasted = Lines("To paste, in the same order", [suggestion.line for suggestion in self.suggestions])
        blocks: list[Block] = [self._grid(), pasted, Lines("", self.notes)]
        return Document(self.baseline.title, [*self.verdict, *warnings(self.baseline.scenario)], blocks, self.footer)

    def _chart(self) -> Chart:
        name = self.goals.measures[0]
        scale, unit = (1, "") if name in IN_ROUNDS else (100, " (%)")
        labels = [words for words, _, _ in self._results()]
        figures = [result.measure(name).scaled(scale) for _, result, _ in self._results()]
        return Intervals(self.verdict[0], labels, figures, heading(name) + unit)

    def charts(self) -> Charts:
        return {"suggestions": self._chart}

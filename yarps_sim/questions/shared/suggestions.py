"""Changes that are suggested for a goal, each with its result and the line to paste."""

import json
import re
import shlex
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import Goals
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.figures import heading
from yarps_sim.results.marks import Marked
from yarps_sim.results.result import Charts, Result, Rows, Tables
from yarps_sim.stats.conditions import IN_ROUNDS


def _quoted(argument: str) -> str:
    """Quote a shell argument. Double quotes are preferred, since they also work on Windows."""
    if re.fullmatch(r"[\w.=+-]+", argument):
        return argument
    return shlex.quote(argument) if re.search(r'["$`\\!%]', argument) else f'"{argument}"'


def _inline(value: object) -> str:
    """A value as TOML on one line. Texts are in single quotes, which leaves the double ones for the shell."""
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key) for key in value)
        pairs = zip(keys, value.values(), strict=True)
        return "{" + ", ".join(f"{key}={_inline(item)}" for key, item in pairs if item is not None) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False, default=str)


def set_options(changes: Table) -> str:
    typed = {path: value if isinstance(value, str) else _inline(value) for path, value in changes.items()}
    return " ".join(f"--set {_quoted(f'{path}={value}')}" for path, value in typed.items())


@dataclass(frozen=True)
class Suggestion:
    words: str
    changes: Table  # paths with their values, as `Scenario.set` takes them
    result: FightResult
    status: str  # of the goal, on dice that had no part in choosing it

    @property
    def line(self) -> str:
        """The changes as `--set` options, to paste after any command."""
        return set_options(self.changes)

    def figures(self) -> Table:
        result = Marked(self.result, chosen=True)
        return {
            "words": self.words,
            "changes": self.changes,
            "line": self.line,
            "status": self.status,
            "result": result,
        }


class SuggestionsResult(Result):
    """An answer that holds several fights against one goal. It gives their table and their chart."""

    goals: Goals

    @property
    @abstractmethod
    def verdict(self) -> list[str]: ...

    @abstractmethod
    def _results(self) -> Iterator[tuple[str, FightResult, Table]]:
        """Each fight's words, its result, and further columns for its rows."""

    def _rows(self) -> Rows:
        return [
            {"change": words, **more, "danger": result.danger, "measure": name, **result.measure(name).to_dict()}
            for words, result, more in self._results()
            for name in self.goals.reported
        ]

    def tables(self) -> Tables:
        return {"suggestions": self._rows}

    def _charted(self) -> str:
        """The measure that the chart shows."""
        return self.goals.measures[0]

    def _chart(self) -> Chart:
        name = self._charted()
        scale, unit = (1, "") if name in IN_ROUNDS else (100, " (%)")
        labels = [words for words, _, _ in self._results()]
        figures = [result.measure(name).scaled(scale) for _, result, _ in self._results()]
        return Intervals(self.verdict[0], labels, figures, heading(name) + unit, of_changes=False)

    def charts(self) -> Charts:
        return {"suggestions": self._chart}

"""Changes that are suggested for a goal, each with its result and the line to paste."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import Goals
from yarps_sim.results.document import Grid, Pastes
from yarps_sim.results.marks import Marked
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Tables


def _quoted(argument: str) -> str:
    """Quote an argument so that sh, cmd.exe and PowerShell all read it alike.

    They share only double quotes, and no escape. So what is special to one of them is written as `--set` reads it.
    """
    if re.fullmatch(r"[\w.=+-]+", argument):
        return argument
    return '"' + re.sub(r'["$`\\!%\x00-\x1f]', lambda found: f"\\u{ord(found[0]):04x}", argument) + '"'


def _inline(value: object, is_key: bool = False) -> str:
    """A value as TOML on one line. Texts are in single quotes, which leaves the double ones for the shell."""
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key, is_key=True) for key in value)
        pairs = zip(keys, value.values(), strict=True)
        return "{" + ", ".join(f"{key}={_inline(item)}" for key, item in pairs if item is not None) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and value.isprintable():
        if "'" not in value:
            return f"'{value}'"
        if "'''" not in value and not is_key:
            return f"'''{value}'''"
    return json.dumps(value, ensure_ascii=False, default=str)


def set_options(changes: Table) -> str:
    typed = {path: value if isinstance(value, str) else _inline(value) for path, value in changes.items()}
    return " ".join(f"--set {_quoted(f'{path}={value}')}" for path, value in typed.items())


def to_paste(changes: list[Table]) -> Pastes:
    return Pastes("To paste, in the same order", [set_options(one) for one in changes], changes)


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

    def panel_line(self, columns: Table, cells: dict[str, str]) -> PanelLine:
        columns = {"change": self.words, **columns, "line": self.line, "status": self.status}
        return PanelLine.of_fight(self.words, self.result, columns, cells)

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
    def _lines(self) -> list[PanelLine]: ...

    @property
    def _panel(self) -> Panel:
        return Panel("", self.goals.reported, self._lines())

    def _numbered(self, corner: str, lines: Iterable[PanelLine]) -> Grid:
        numbered = [replace(line, label=f"{number}. {line.label}") for number, line in enumerate(lines, 1)]
        return Panel(corner, self.goals.reported, numbered).grid()

    def tables(self) -> Tables:
        return {"suggestions": self._panel.rows}

    def _charted(self) -> str:
        """The measure that the chart shows."""
        return self.goals.measures[0]

    def charts(self) -> Charts:
        return {"suggestions": lambda: self._panel.chart(self._charted(), self.verdict[0])}

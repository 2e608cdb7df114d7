"""What every answer can do: be read, charted, and turned into a frame or JSON."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose
from yarps_sim.base.version import VERSION
from yarps_sim.engine.runtime.draws import SCHEME
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, to_html, to_markdown
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from yarps_sim.scenarios.ruleset import Ruleset

Rows = list[Table]
Tables = Mapping[str, Callable[[], Rows]]
Charts = Mapping[str, Callable[[], Chart]]


def written(value: object) -> str:
    """A user's value, as he would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def changed_rules(rulesets: Iterable[Ruleset]) -> dict[str, Any]:
    return {
        ".".join(path): value for rules in rulesets for path, value in (rules.changes | rules.changed_traits).items()
    }


def footer(runs: int | str | None, seed: int | None = None, *rulesets: Ruleset) -> str:
    count = f"{runs:,} runs" if isinstance(runs, int) else runs
    method = "exact" if runs is None else f"simulated, {count}, seed {seed}; ± is sampling error (95%)"
    changes = [f"{path}={written(value)}"[:90] for path, value in changed_rules(rulesets).items()]
    rules = [f"changed rules: {listed(changes, 8)}" if changes else "no changed rules"] if rulesets else []
    return " · ".join([f"yarps-sim {VERSION}", method, *rules])


def runs_of(runs: Sequence[int | None]) -> int | str | None:
    counts = sorted(set(filter(None, runs)))
    if not counts:
        return None
    each = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    return f"{each} runs each" + (", or exact" if None in runs else "")


def provenance(runs: int | None, seed: int | None) -> Table:
    return {
        "method": "exact" if runs is None else "simulated",
        "runs": runs,
        "seed": seed,
        "version": VERSION,
        "scheme": SCHEME,
    }


def jsonable(value: Any) -> Any:
    if isinstance(value, Estimate | Result):
        return value.to_dict()
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    return [jsonable(item) for item in value] if isinstance(value, list | tuple) else value


class Result(ABC):
    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def figures(self) -> Any:
        """What `to_dict` gives, with estimates and results still whole."""

    @abstractmethod
    def tables(self) -> Tables:
        """By name; the first is the usual one."""

    @property
    @abstractmethod
    def footer(self) -> str: ...

    def first_screen(self) -> Document | None:
        """What the terminal shows unless all is asked for, where the whole document is long."""
        return None

    def charts(self) -> Charts:
        return {}

    def to_dict(self) -> Any:
        return jsonable(self.figures())

    def rows(self, table: str | None = None) -> Rows:
        tables = self.tables()
        return tables[choose("table", table or next(iter(tables)), tables)]()

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """A tidy frame. `tables()` names the others."""
        import pandas as pd

        frame = pd.DataFrame(self.rows(table))
        frame.attrs["footer"] = self.footer
        return frame

    def chart(self, kind: str | None = None) -> Chart:
        if not (charts := self.charts()):
            raise InputError("this answer has no chart.")
        return charts[choose("chart", kind or next(iter(charts)), charts)]()

    def plot(self, kind: str | None = None, ax: Axes | None = None, title: str | None = None) -> Axes:
        """Draws a chart. `charts()` names the others."""
        from yarps_sim.results.drawing import draw

        chart = self.chart(kind)
        return draw(replace(chart, title=title) if title else chart, self.footer, ax)

    def to_markdown(self) -> str:
        return to_markdown(self.document())

    def _repr_html_(self) -> str:
        return to_html(self.document())

    def __repr__(self) -> str:
        from yarps_sim.results.terminal import to_text

        return to_text(self.document())

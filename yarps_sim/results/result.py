"""What every answer can do: be read, charted, and turned into a frame or JSON."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose
from yarps_sim.base.safe_files import guarding
from yarps_sim.base.version import VERSION
from yarps_sim.engine.runtime.draws import SCHEME
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, to_html, to_markdown
from yarps_sim.results.marks import Marked, MarkedEstimate, Storage
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from yarps_sim.scenarios.ruleset import Ruleset

EXACT, SIMULATED = "exact", "simulated"
Rows = list[Table]
Tables = Mapping[str, Callable[[], Rows]]
Charts = Mapping[str, Callable[[], Chart]]


def written(value: object) -> str:
    """A value as a user would type it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def changed_rules(rulesets: Iterable[Ruleset]) -> dict[str, Any]:
    changes = (rules.changes | rules.changed_traits | rules.in_encounters for rules in rulesets)
    return {".".join(path): value for changed in changes for path, value in changed.items()}


def footer(runs: int | str | None, seed: int | None = None, *rulesets: Ruleset) -> str:
    count = f"{runs:,} runs" if isinstance(runs, int) else runs
    method = "exact" if runs is None else f"simulated, {count}, seed {seed}; ± is sampling error (95%)"
    changes = [f"{path}={written(value)}"[:90] for path, value in changed_rules(rulesets).items()]
    # It never says that no rule was changed, since a variant or a scenario's trait may be a house rule.
    rules = [f"changed rules: {listed(changes, 8)}"] if changes else []
    return " · ".join([f"yarps-sim {VERSION}", method, *rules])


def runs_of(runs: Sequence[int | None]) -> int | str | None:
    """The runs of several results, for a footer. None if all are exact."""
    counts = sorted(set(filter(None, runs)))
    if not counts:
        return None
    each = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    return f"{each} runs each" + (", or exact" if None in runs else "")


def provenance(runs: int | None, seed: int | None) -> Table:
    return {
        "method": EXACT if runs is None else SIMULATED,
        "runs": runs,
        "seed": seed,
        "version": VERSION,
        "scheme": SCHEME,
    }


def _converted(value: Any, marks: Marked, convert: Callable[[Estimate, Marked], Any]) -> Any:
    """Nested figures as plain tables and lists, with each estimate converted."""
    if isinstance(value, Marked):
        return _converted(value.value, value.inside(marks), convert)
    if isinstance(value, Result):
        return _converted(value.figures(), marks, convert)
    if isinstance(value, Estimate):
        return convert(value, marks)
    if isinstance(value, dict):
        return {str(key): _converted(item, marks, convert) for key, item in value.items()}
    return [_converted(item, marks, convert) for item in value] if isinstance(value, list | tuple) else value


def marked_figures(value: Any) -> Any:
    """What `to_dict` gives, but each estimate is a `MarkedEstimate`."""
    return _converted(value, Marked(None), MarkedEstimate)


def _sparing_files_read(save: Callable[..., None]) -> Callable[..., None]:
    @wraps(save)
    def guarded(result: Result, /, *arguments: Any, **options: Any) -> None:
        with guarding(result.files_read):
            save(result, *arguments, **options)

    return guarded


class Result(ABC):
    files_read: frozenset[Path] = frozenset()  # by its question, if it has a `save`

    def __init_subclass__(cls) -> None:
        """An answer is saved after its question has ended, so every `save` takes up the question's guard again."""
        if save := vars(cls).get("save"):
            cls.save = _sparing_files_read(save)  # type: ignore[attr-defined]

    @abstractmethod
    def document(self) -> Document: ...

    @abstractmethod
    def figures(self) -> Any:
        """What `to_dict` gives, with estimates, results and marks still whole. See `marks.py`."""

    @abstractmethod
    def tables(self) -> Tables:
        """Its tables by name. The first is the default."""

    @property
    @abstractmethod
    def footer(self) -> str: ...

    def first_screen(self) -> Document | None:
        """A short document for the terminal, shown unless --full is given."""
        return None

    def essentials(self) -> list[str]:
        """What a report shows even when its author's text replaces the answer: the baseline, and any large harm."""
        return []

    def charts(self) -> Charts:
        return {}

    def to_dict(self) -> Any:
        return _converted(self, Marked(None), lambda estimate, _: estimate.to_dict())

    @property
    def is_simulated(self) -> bool:
        """Whether its figures name that method or, if they name none, a stored estimate has sampling error."""
        found: list[MarkedEstimate] = []
        figures = _converted(self, Marked(None), lambda estimate, marks: found.append(MarkedEstimate(estimate, marks)))
        if isinstance(figures, dict) and "method" in figures:
            return bool(figures["method"] == SIMULATED)
        return any(figure.estimate.half_width for figure in found if figure.storage == Storage.STORED)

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

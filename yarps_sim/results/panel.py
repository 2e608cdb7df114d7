"""A panel is labelled lines of estimates. An answer declares it once, and its grid, rows and charts follow."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from yarps_sim.base.names import Table
from yarps_sim.results.charts import Chart, Curves, Intervals
from yarps_sim.results.document import Grid
from yarps_sim.results.figures import Figures
from yarps_sim.results.measures import Measure
from yarps_sim.results.result import Charts, Rows
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import is_bound


@dataclass(frozen=True)
class PanelLine:
    label: str
    estimate: Callable[[str], Estimate | None]  # by a measure's name; None where it is not known
    columns: Table = field(default_factory=dict)  # of its rows, before the measure
    cells: Mapping[str, str] = field(default_factory=dict)  # of the grid, by heading, before the estimates
    last_cells: Mapping[str, str] = field(default_factory=dict)  # and after them
    shown: Collection[str] | None = None  # the measures shown to differ; by default, those whose interval is clear of 0

    @classmethod
    def of_fight(
        cls, label: str, fight: Figures, columns: Table | None = None, cells: Mapping[str, str] | None = None
    ) -> "PanelLine":
        """A fight's measures, after its danger label."""
        danger = fight.danger
        return cls(label, fight.measure, {**(columns or {}), "danger": danger}, {**(cells or {}), "Danger": danger})

    def is_shown(self, name: str, figure: Estimate) -> bool:
        return bool(figure.sign) if self.shown is None else name in self.shown


def _known_ends(figure: Estimate) -> dict[str, float]:
    """A bound has no value, and only one end."""
    if not is_bound(figure):
        return figure.to_dict()
    return {end: number for end, number in (("low", figure.low), ("high", figure.high)) if math.isfinite(number)}


@dataclass(frozen=True)
class Panel:
    corner: str  # the heading over the labels
    measures: Sequence[str | Measure]  # a name is that of a fight's measure
    lines: Sequence[PanelLine]
    of_changes: bool = False
    baseline: PanelLine | None = None  # the levels that the changes start from, for the top of the grid
    unknown: str = "unknown"  # the cell of an estimate that is not known
    whose: str = "the party"  # harm is harm to them

    @property
    def _measures(self) -> list[Measure]:
        return [Measure.of(measure) for measure in self.measures]

    def measure(self, name: str) -> Measure:
        return next(measure for measure in self._measures if measure.name == name)

    def only(self, names: Iterable[str]) -> "Panel":
        """The panel with those of its measures, in that order."""
        return replace(self, measures=[self.measure(name) for name in names])

    def with_lines(self, lines: Iterable[PanelLine]) -> "Panel":
        return replace(self, lines=list(lines))

    def known(self, name: str) -> list[tuple[PanelLine, Estimate]]:
        return [(line, figure) for line in self.lines if (figure := line.estimate(name))]

    def largest(self, name: str) -> list[tuple[PanelLine, Estimate]]:
        """The lines that are shown to change a measure, with the largest change first."""
        shown = [(line, figure) for line, figure in self.known(name) if line.is_shown(name, figure)]
        return sorted(shown, key=lambda pair: -abs(pair[1].value))

    def rows(self, name_the_measure: bool = True) -> Rows:
        """A row for each estimate that is known."""
        names = [measure.name for measure in self._measures]
        return [
            {**line.columns, **({"measure": name} if name_the_measure else {}), **_known_ends(figure)}
            for line in self.lines
            for name in names
            if (figure := line.estimate(name))
        ]

    def grid(self, title: str = "", turned: bool = False, text_columns: Sequence[int] | None = None) -> Grid:
        """A row for each line or, if it is `turned`, a column. By default the label and the `cells` are text."""
        measures = self._measures
        cells = list(dict.fromkeys(heading for line in self.lines for heading in line.cells))
        last_cells = list(dict.fromkeys(heading for line in self.lines for heading in line.last_cells))

        def row(line: PanelLine, of_changes: bool, unknown: str) -> list[str]:
            figures = [(one.change if of_changes else one.level, line.estimate(one.name)) for one in measures]
            return [
                line.label,
                *(line.cells.get(heading, "") for heading in cells),
                *(write(figure) if figure else unknown for write, figure in figures),
                *(line.last_cells.get(heading, "") for heading in last_cells),
            ]

        rows = [[self.corner, *cells, *(measure.heading for measure in measures), *last_cells]]
        if self.baseline:
            rows.append(row(self.baseline, False, ""))
        rows += [row(line, self.of_changes, self.unknown) for line in self.lines]
        if turned:
            header, *body = zip(*rows, strict=True)
            return Grid(title, header, body)
        return Grid(title, rows[0], rows[1:], text_columns or range(1 + len(cells)))

    def _largest_change(self, measure: Measure) -> str:
        if not (largest := self.largest(measure.name)):
            return f"No change shown in {measure.words}"
        line, figure = largest[0]
        return f"Largest change in {measure.words}: {line.label}, {measure.change_in_words(figure)}"

    def chart(self, name: str, title: str = "", axis: str = "") -> Intervals:
        """A bar for each line. The title by default names the largest change."""
        measure, known = self.measure(name), self.known(name)
        return Intervals(
            title or self._largest_change(measure),
            [line.label for line, _ in known],
            [figure.scaled(measure.scale) for _, figure in known],
            axis or measure.axis(self.of_changes),
            shown=[line.is_shown(name, figure) for line, figure in known],
            of_changes=self.of_changes,
            harms=[measure.harm] * len(known),
            whose=self.whose,
        )

    def charts(self) -> Charts:
        """A chart for each measure that some line knows, under the measure's name."""
        return {one.name: partial(self.chart, one.name) for one in self._measures if self.known(one.name)}

    def line_chart(self, line: PanelLine, title: str) -> Chart:
        """A bar for the change that one line makes to each share."""
        known = [(one, figure) for one in self._measures if one.is_share and (figure := line.estimate(one.name))]
        return Intervals(
            title,
            [measure.heading for measure, _ in known],
            [figure.scaled(measure.scale) for measure, figure in known],
            "Change (percentage points)",
            shown=[line.is_shown(measure.name, figure) for measure, figure in known],
            harms=[measure.harm for measure, _ in known],
            whose=self.whose,
        )

    def curves(self, title: str, x: Sequence[object], x_label: str, levels: Sequence[float] = ()) -> Curves:
        """A curve for each measure, through the lines, which lie at `x`. The measures must have one scale."""
        measures = self._measures
        series = {measure.heading: [figure for _, figure in self.known(measure.name)] for measure in measures}
        y_label = "Chance" if len(measures) > 1 else measures[0].heading
        harms = [measure.harm for measure in measures]
        return Curves(title, x, series, x_label, y_label, measures[0].is_share, levels, harms=harms, whose=self.whose)

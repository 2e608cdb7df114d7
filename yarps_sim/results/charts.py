"""What a chart shows, as plain data. `drawing` turns these into matplotlib axes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.stats.estimates import Estimate


@dataclass(frozen=True)
class Chart:
    title: str  # states the finding
    _: KW_ONLY
    harms: Sequence[int] = ()  # the `Measure.harm` of each series, or of each interval, which gives it its colour
    whose: str = "the party"  # harm is harm to them


@dataclass(frozen=True)
class Histogram(Chart):
    """Chances over whole numbers: stacked, or each with its at-least curve."""

    series: Mapping[str, tuple[Ints, Floats]]
    x_label: str
    at_least: bool = False


@dataclass(frozen=True)
class Bars(Chart):
    """One stacked bar for each label."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]
    x_label: str
    percent: bool = True


@dataclass(frozen=True)
class Intervals(Chart):
    """Estimates with their sampling error, drawn from a reference line. Sorted by size, it is a tornado."""

    labels: Sequence[str]
    estimates: Sequence[Estimate]
    x_label: str
    reference: float = 0.0
    shown: Sequence[bool] | None = None  # to differ from the reference; by default those whose interval is clear of it
    of_changes: bool = True  # so that a rise from 0 gets a plus sign


@dataclass(frozen=True)
class Curves(Chart):
    x: Sequence[object]
    series: Mapping[str, Sequence[Estimate]]
    x_label: str
    y_label: str = "Chance"
    percent: bool = True
    levels: Sequence[float] = ()  # dashed lines across it
    level_label: str = "Goal"
    joined: bool = True  # or else they are points, and `x` may repeat


@dataclass(frozen=True)
class Dots(Chart):
    """A row for each label, and a dot for each thing that has it."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[tuple[float, str]]]  # each dot's place and label
    x_label: str
    y_label: str
    levels: Sequence[float] = ()  # dashed lines up it
    level_label: str = ""


@dataclass(frozen=True)
class Heat(Chart):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    row_label: str
    column_label: str
    value_label: str
    cells: Sequence[Sequence[str]] = ()  # by default the values
    percent: bool = True
    diverging: bool = False  # about 50%

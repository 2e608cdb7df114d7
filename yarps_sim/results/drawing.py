"""Charts in one style: Okabe and Ito's colours, which colour-blind readers can tell apart."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from yarps_sim.base.arrays import Floats
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import printable
from yarps_sim.results.charts import Bars, Chart, Curves, Dots, Heat, Histogram, Intervals
from yarps_sim.results.document import width_of
from yarps_sim.results.fonts import families_for, foreign_letters
from yarps_sim.results.measures import MORE_IS_BETTER, MORE_IS_WORSE, NEITHER
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import decimals, significant

COLOURS = ("#0072B2", "#D55E00", "#999999", "#009E73", "#E69F00", "#56B4E9", "#CC79A7", "#000000")
BLUE, RED, GREY, GREEN, ORANGE, SKY, PINK, BLACK = COLOURS
# The colours for the series that do harm, those that do good, and the others.
PALETTES = {
    MORE_IS_WORSE: (RED, ORANGE, "#7F2704", "#F4A582", "#B2182B", "#8C6D1F"),
    MORE_IS_BETTER: (BLUE, SKY, "#08306B", "#9ECAE1", "#5E60CE", "#2A9D9F"),
    NEITHER: (GREY, PINK, BLACK, GREEN, "#6A3D9A", "#555555"),
}
SHADES = {MORE_IS_WORSE: "OrRd", MORE_IS_BETTER: "Blues", NEITHER: "Purples"}
MARKERS = "os^Dv<>P"
INK, MOST_ROWS, MOST_BARS = "#333333", 40, 120
WIDTH, NARROW = 7.0, 4.0  # inches; on a phone, the narrow one's labels are 11 pixels high
NO_FONT = "No installed font has the letters drawn as boxes: install one, such as Noto Sans CJK."
FORMATS = ("png", "svg", "pdf")


def plain(text: object, most: int = 0) -> str:
    """One line of at most `most` letters, with dollar signs escaped, since matplotlib reads them as mathematics."""
    line = " ".join(printable(str(text)).split())
    if most and width_of(line) > most:
        most = most * len(line) // width_of(line)
        end = min(8, most // 3)
        line = line[: most - end - 1] + "…" + line[len(line) - end :]
    return line.replace("$", r"\$")


def wrapped(text: str, width: int, lines: int) -> str:
    filler = "\u2060"  # pads a wide letter, since textwrap counts letters
    padded = "".join(letter + filler * (width_of(letter) - 1) for letter in text)
    rows = textwrap.wrap(padded, width, max_lines=lines, placeholder=" …")
    return "\n".join(plain(line.replace(filler, "")) for line in rows)


def _percent(value: float, _: object) -> str:
    return f"{round(100 * value, 8):g}%"


def _is_narrow(ax: Axes) -> bool:
    return bool(ax.figure.bbox.width / ax.figure.dpi < (NARROW + WIDTH) / 2)


def _label_lines(labels: Sequence[str], narrow: bool) -> list[str]:
    if narrow:
        return [wrapped(label, 22, 3) for label in labels]
    return [wrapped(label, 36, 2) if len(labels) <= 16 else plain(label, 38) for label in labels]


def _set_x_label(ax: Axes, text: str) -> None:
    """On a narrow chart it is set to the right, so that it can reach under the rows' labels."""
    if _is_narrow(ax):
        ax.set_xlabel(wrapped(text, 42, 4), loc="right", fontsize=9)
    else:
        ax.set_xlabel(wrapped(text, 56, 3))


def _colours(chart: Chart) -> Sequence[str]:
    """A colour for each series."""
    palettes = {harm: cycle(palette) for harm, palette in PALETTES.items()}
    return [next(palettes[harm]) for harm in chart.harms[: len(COLOURS)]] or COLOURS


def _colour_key(chart: Chart) -> str:
    """What the colours of its series say about harm. It is empty if they say nothing."""
    if MORE_IS_WORSE in chart.harms and MORE_IS_BETTER in chart.harms:
        return f"Reds are bad for {chart.whose}, blues good"
    if MORE_IS_WORSE in chart.harms:
        return f"Reds are bad for {chart.whose}"
    return f"Blues are good for {chart.whose}" if MORE_IS_BETTER in chart.harms else ""


def _legend(ax: Axes, handles: Sequence[Any], names: Sequence[str], key: str = "") -> None:
    """A lone series needs no legend, unless its colour has a meaning."""
    if len(handles) > 1 or key:
        if len(handles) == 1:
            names, key = [key], ""
        labels = [plain(name, 34) for name in names]
        columns = max(1, min(len(labels), (44 if _is_narrow(ax) else 78) // (max(map(len, labels)) + 7)))
        ax.legend(
            handles,
            labels,
            loc="lower right" if _is_narrow(ax) else "lower left",
            bbox_to_anchor=(int(_is_narrow(ax)), 1),
            ncols=columns,
            title=plain(key, 44),
            title_fontsize=9,
            alignment="right" if _is_narrow(ax) else "left",
            frameon=False,
            fontsize=9,
            borderaxespad=0.2,
            handlelength=1.4,
            columnspacing=1.2,
        )


def _row_labels(ax: Axes, labels: Sequence[str]) -> None:
    ax.set_yticks(range(len(labels)), _label_lines(labels, _is_narrow(ax)), fontsize=9)
    if _is_narrow(ax):
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def _x_label(chart: Bars | Intervals) -> str:
    if len(chart.labels) > MOST_ROWS:
        return f"{chart.x_label} (first {MOST_ROWS} of {len(chart.labels)})"
    return chart.x_label


def _histogram(ax: Axes, chart: Histogram) -> None:
    series = {name: pair for name, pair in list(chart.series.items())[: len(COLOURS)] if pair[0].size}
    # Tails that no eye could see would only squeeze the rest.
    top = max(chances.max() for _, chances in series.values())
    seen = np.concatenate([values[chances >= top / 1000] for values, chances in series.values()])
    low, high = int(seen.min()), int(seen.max())
    step = -(-(high - low + 1) // MOST_BARS)
    x = np.arange(low, high + 1, step)
    handles, base = [], np.zeros(x.size)
    for colour, marker, (values, chances) in zip(_colours(chart), MARKERS, series.values(), strict=False):
        inside = (values >= low) & (values <= high)
        heights = np.bincount((values[inside] - low) // step, chances[inside], x.size)
        if chart.at_least:
            tail = np.append(chances[::-1].cumsum()[::-1], 0)[values.searchsorted(x)]
            handles += ax.plot(x, tail, color=colour, marker=marker if x.size <= 40 else "", markersize=4)
        if len(series) <= 2 or not chart.at_least:
            bars = ax.bar(
                x + (step - 1) / 2, heights, 0.85 * step, bottom=base, color=colour, alpha=0.45 if chart.at_least else 1
            )
            if not chart.at_least:
                handles.append(bars)  # type: ignore[arg-type]
                base += heights
    if not chart.at_least:
        ax.set_ylabel("Share of fights")
    elif len(series) <= 2:
        ax.set_ylabel("Chance of at least this (line),\nand of just this (bars)")
    else:
        ax.set_ylabel("Chance of at least this")
    _set_x_label(ax, f"{chart.x_label} (bars of {step:,})" if step > 1 else chart.x_label)
    ax.set_xlim(low - 0.8 * step, high + 0.8 * step)
    ax.set_ylim(bottom=0)
    ticks = (6 if high > 9999 else 12) // (2 if _is_narrow(ax) else 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, nbins=ticks))
    ax.yaxis.set_major_formatter(_percent)
    ax.grid(axis="y")
    _legend(ax, handles, list(series), _colour_key(chart))


def _bars(ax: Axes, chart: Bars) -> None:
    labels = chart.labels[:MOST_ROWS]
    handles, left = [], np.zeros(len(labels))
    for colour, values in zip(_colours(chart), chart.series.values(), strict=False):
        handles.append(
            ax.barh(
                range(len(labels)), values[:MOST_ROWS], 0.7, left=left, color=colour, edgecolor="white", linewidth=0.5
            )
        )
        left += values[:MOST_ROWS]
    are_whole = chart.percent and np.allclose(left, 1)
    if not are_whole:
        for row, total in enumerate(left):
            ax.annotate(
                f"{total:.1%}" if chart.percent else significant(total, 3),
                (total, row),
                (3, 0),
                textcoords="offset points",
                va="center",
                fontsize=8.5,
                color=INK,
            )
    _row_labels(ax, labels)
    room_for_labels = 1.35 if _is_narrow(ax) else 1.12
    ax.set_xlim(0, 1 if are_whole or not left.any() else room_for_labels * left.max())
    if chart.percent:
        ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1.001, ax.get_xlim()[1])])
        ax.xaxis.set_major_formatter(_percent)
    _set_x_label(ax, _x_label(chart))
    ax.grid(axis="x")
    _legend(ax, handles, list(chart.series), _colour_key(chart))


def _ends(estimates: Sequence[Estimate]) -> Floats:
    """Three rows: the values, the low ends and the high ends."""
    return np.array([(one.value, one.low, one.high) for one in estimates], float).reshape(-1, 3).T


def _bar_meaning(chart: Intervals, row: int) -> tuple[str, str]:
    """A bar's colour, which follows the harm and not the sign, and the words for it in the legend."""
    figure, harm = chart.estimates[row], chart.harms[row] if chart.harms else NEITHER
    if not chart.of_changes:
        if harm == NEITHER:
            return PINK, "Neither good nor bad in itself"
        return PALETTES[harm][0], f"More is {'worse' if harm == MORE_IS_WORSE else 'better'} for {chart.whose}"
    if figure.low <= chart.reference <= figure.high or (chart.shown is not None and not chart.shown[row]):
        return GREY, "No difference shown"
    if harm == NEITHER:
        return PINK, "Differs; neither good nor bad"
    is_worse = (figure.low > chart.reference) == (harm == MORE_IS_WORSE)
    return (RED, f"Worse for {chart.whose}") if is_worse else (BLUE, f"Better for {chart.whose}")


def _bar_label(figure: Estimate, chart: Intervals) -> str:
    if abs(figure.value) < 1e-9:
        return "0"
    sign = "+" if chart.of_changes and not chart.reference else ""
    label = f"{figure.value:{sign},.{decimals(figure.value, figure.half_width)}f}"
    return label if figure.half_width else label.rstrip("0").rstrip(".")


def _intervals(ax: Axes, chart: Intervals) -> None:
    values, lows, highs = _ends(chart.estimates[:MOST_ROWS])
    rows = range(values.size)
    meanings = [_bar_meaning(chart, row) for row in rows]
    ax.barh(rows, values - chart.reference, 0.6, left=chart.reference, color=[colour for colour, _ in meanings])
    key = dict(sorted(meanings, key=lambda meaning: (BLUE, RED, PINK, GREY).index(meaning[0])))
    names = list(key.values())
    _legend(ax, [Patch(color=colour) for colour in key], names, names[0] if len(names) == 1 else "")
    ax.hlines(rows, lows, highs, color="black", linewidth=1.2)
    for row, figure in zip(rows, chart.estimates, strict=False):
        side = 1 if figure.value >= chart.reference else -1
        ax.annotate(
            _bar_label(figure, chart),
            (figure.high if side > 0 else figure.low, row),
            (4 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=8.5,
            color=INK,
        )
    ax.axvline(chart.reference, color=INK, linewidth=1)
    least, most = min([chart.reference, *lows]), max([chart.reference, *highs])
    margin = (0.45 if _is_narrow(ax) else 0.16) * (most - least) or 1
    ax.set_xlim(least - margin * (1 if least < chart.reference else 0.1), most + margin)
    _row_labels(ax, chart.labels[:MOST_ROWS])
    _set_x_label(ax, _x_label(chart))
    ax.grid(axis="x")


def _thinned(labels: Sequence[object], most: int, length: int) -> tuple[range, list[str]]:
    places = range(0, len(labels), -(-len(labels) // most))
    return places, [plain(labels[place], length) for place in places]


def _column_labels(ax: Axes, labels: Sequence[object]) -> None:
    most, room, slant = (12, 22, 60) if _is_narrow(ax) else (20, 60, 35)
    places, texts = _thinned(labels, most, 22)
    if max(map(len, texts)) * len(texts) > room:
        ax.set_xticks(places, texts, fontsize=9, rotation=slant, ha="right", va="center", rotation_mode="anchor")
    else:
        ax.set_xticks(places, texts, fontsize=9)


def _curves(ax: Axes, chart: Curves) -> None:
    numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in chart.x)
    places = {text: place for place, text in enumerate(dict.fromkeys(map(str, chart.x)))}
    x = np.array(chart.x if numeric else [places[str(value)] for value in chart.x])
    order, handles = x.argsort(), []
    for colour, marker, estimates in zip(_colours(chart), MARKERS, chart.series.values(), strict=False):
        values, lows, highs = _ends(estimates)[:, order]
        if chart.joined:
            ax.fill_between(x[order], lows, highs, color=colour, alpha=0.2, linewidth=0)
            handles += ax.plot(x[order], values, color=colour, marker=marker if x.size <= 40 else "", markersize=4.5)
        else:
            ax.vlines(x[order], lows, highs, color=colour, alpha=0.3)
            handles += ax.plot(x[order], values, color=colour, marker=marker, markersize=4, linestyle="")
    names = list(chart.series)[: len(handles)]
    if levels := [ax.axhline(level, color=INK, linestyle="--", linewidth=1) for level in chart.levels]:
        handles, names = [*handles, levels[0]], [*names, chart.level_label]
    if numeric:
        ax.xaxis.set_major_locator(
            MaxNLocator(6 if _is_narrow(ax) else 10, integer=x.dtype.kind == "i", steps=[1, 2, 5, 10])
        )
    else:
        _column_labels(ax, list(places))
    if chart.percent:
        ax.yaxis.set_major_formatter(_percent)
    _set_x_label(ax, chart.x_label)
    ax.set_ylabel(wrapped(chart.y_label, 32, 2))
    ax.grid(axis="y")
    _legend(ax, handles, names, _colour_key(chart))


def _dots(ax: Axes, chart: Dots) -> None:
    handles = []
    for colour, marker, dots in zip(_colours(chart), MARKERS, chart.series.values(), strict=False):
        spread = (np.arange(len(dots)) * 0.618 % 1 - 0.5) * 0.6  # so that dots do not hide each other
        rows = spread + [chart.labels.index(label) for _, label in dots]
        handles += ax.plot([x for x, _ in dots], rows, marker, color=colour, markersize=4, alpha=0.75)
    names = list(chart.series)
    if levels := [ax.axvline(level, color=INK, linestyle="--", linewidth=1) for level in chart.levels]:
        handles, names = [*handles, levels[0]], [*names, chart.level_label]
    _row_labels(ax, chart.labels)
    _set_x_label(ax, chart.x_label)
    ax.set_ylabel(wrapped(chart.y_label, 32, 2))
    _legend(ax, handles, names)


def _heat(ax: Axes, chart: Heat) -> None:
    shades = SHADES[chart.harms[0]] if chart.harms else "cividis"
    values = np.array(chart.values, float)
    reach = max(np.nanmax(np.abs(values - 0.5)), 0.02)
    low, high = (0.5 - reach, 0.5 + reach) if chart.diverging else (0, 1) if chart.percent else (None, None)
    image = ax.pcolormesh(
        *(np.arange(n + 1) - 0.5 for n in values.shape[::-1]),
        values,
        cmap="RdBu" if chart.diverging else shades,
        vmin=low,
        vmax=high,
        rasterized=values.size > 2000,
    )
    narrow = _is_narrow(ax)
    label_width = max(width_of(line) for row in _label_lines(chart.rows, narrow) for line in row.split("\n"))
    cells_fit = label_width + 3.4 * len(chart.columns) <= 47 if narrow else len(chart.columns) <= 16
    if cells_fit and len(chart.rows) <= 60:
        for (row, column), value in np.ndenumerate(values):
            text = (
                chart.cells[row][column] if chart.cells else f"{100 * value:.0f}" if chart.percent else f"{value:.1f}"
            )
            light = np.dot(np.array(image.cmap(image.norm(value)))[:3], (0.3, 0.59, 0.11)) > 0.5
            ax.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                fontsize=8.5,
                color="black" if light else "white",
                in_layout=False,
            )
    _column_labels(ax, chart.columns)
    if narrow and len(chart.rows) <= 16:
        ax.set_yticks(range(len(chart.rows)), _label_lines(chart.rows, narrow), fontsize=9)
    elif len(chart.rows) <= 16:
        ax.set_yticks(
            range(len(chart.rows)),
            [wrapped(row, 46, 3) for row in chart.rows],
            fontsize=8 if max(map(len, chart.rows)) > 46 else 9,
        )
    else:
        ax.set_yticks(*_thinned(chart.rows, 60, 22 if narrow else 40), fontsize=9)
    ax.set_ylim(len(chart.rows) - 0.5, -0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    _set_x_label(ax, chart.column_label)
    ax.set_ylabel(plain(chart.row_label, 30 if narrow else 44))
    scale = FuncFormatter(_percent) if chart.percent else None
    if narrow:
        bar = ax.figure.colorbar(image, ax=ax, format=scale, location="top", pad=0.02, ticks=MaxNLocator(4))
    else:
        bar = ax.figure.colorbar(image, ax=ax, format=scale, aspect=30, pad=0.02)
    bar.ax.tick_params(labelsize=9)
    bar.set_label(wrapped(". ".join(filter(None, (chart.value_label, _colour_key(chart)))), 28 if narrow else 44, 3))
    bar.outline.set_visible(False)


_DRAW: dict[type[Chart], Callable[[Axes, Any], None]] = {
    Histogram: _histogram,
    Bars: _bars,
    Intervals: _intervals,
    Curves: _curves,
    Dots: _dots,
    Heat: _heat,
}


def _size(chart: Chart) -> tuple[float, float]:
    if isinstance(chart, Bars | Intervals):
        rows = min(len(chart.labels), MOST_ROWS)
        return WIDTH, 2.3 + rows * (0.34 if rows <= 16 else 0.22)
    if isinstance(chart, Heat):
        tall = len(chart.rows) <= 16 and max(map(len, chart.rows)) > 46
        return WIDTH, max(4.4, 2.2 + (0.36 if tall else 0.2) * min(len(chart.rows), 60))
    return WIDTH, 4.4


def _narrow_size(chart: Chart, words: str) -> tuple[float, float]:
    """`words` are the lines of its title and footer."""
    legend = min(len(chart.series), len(COLOURS)) if isinstance(chart, Bars | Curves | Dots | Histogram) else 2
    legend += bool(chart.harms) + bool(isinstance(chart, Curves | Dots) and chart.levels)
    around = 1.1 + 0.17 * (len(words.splitlines()) + legend)
    if isinstance(chart, Heat):
        lines = max(len(row.splitlines()) for row in _label_lines(chart.rows, True)) if len(chart.rows) <= 16 else 1
        return NARROW, around + 1.0 + max(2.0, min(len(chart.rows), 60) * (0.05 + 0.15 * lines))
    if isinstance(chart, Bars | Intervals):
        labels = _label_lines(chart.labels[:MOST_ROWS], True)
        lines = max((len(label.splitlines()) for label in labels), default=1)
        return NARROW, around + 0.2 + len(labels) * (0.1 + 0.15 * lines)
    return NARROW, around + 2.3


def needs_other_fonts(chart: Chart, footer: str) -> bool:
    """Whether its picture depends on the fonts of the machine."""
    with style.context("default"):
        return bool(foreign_letters(f"{chart!r}{footer}"))


def draw(chart: Chart, footer: str, ax: Axes | None = None, figure: Figure | None = None, narrow: bool = False) -> Axes:
    """On the given axes, or on a new figure. A `narrow` one can be read on a phone."""
    letters = foreign_letters(f"{chart!r}{footer}")
    families, missing = families_for(letters) if letters else ([], letters)
    if missing:
        footer = f"{NO_FONT} {footer}"
    if narrow:
        title, small_print = wrapped(chart.title, 38, 6), wrapped(footer, 62, 8)
    else:
        title, small_print = wrapped(chart.title, 66, 3), wrapped(footer, 122, 4)
    is_new_figure = ax is None
    if ax is None:
        if figure is None:
            from matplotlib import pyplot

            figure = pyplot.figure()
        figure.set_size_inches(_narrow_size(chart, f"{title}\n{small_print}") if narrow else _size(chart))
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.07)
        ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    ax.tick_params(labelsize=9, color="#999999", grid_color="#E4E4E4")
    _DRAW[type(chart)](ax, chart)
    if is_new_figure:
        ax.figure.suptitle(title, x=0.015, ha="left", fontsize=11 if narrow else 11.5, fontweight="bold")
        ax.figure.supxlabel(small_print, x=0.015, ha="left", fontsize=8 if narrow else 7, color="#555555")
    else:
        ax.set_title(wrapped(chart.title, 50, 3), loc="left", fontsize=10, pad=44 if ax.get_legend() else 6)
        ax.annotate(
            wrapped(footer, 80, 4),
            (0, 0),
            (0, -42),
            "axes fraction",
            "offset points",
            va="top",
            fontsize=6,
            color="#555555",
        )
    for text in (ax.figure if is_new_figure else ax).findobj(Text) if families else ():
        if not letters.isdisjoint(text.get_text()):
            text.set(fontfamily=[*text.get_fontfamily(), *families], fontweight="normal")  # many have no bold
    return ax


def picture(chart: Chart, footer: str, kind: str = "png", dpi: int = 150, narrow: bool = False) -> bytes:
    """The same whatever matplotlib style the user has set, so that a reader can draw it again."""
    if kind not in FORMATS:
        raise InputError(f"a chart's file must end in {', '.join('.' + name for name in FORMATS)}.")
    file = io.BytesIO()
    with style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the chart says so itself
        figure = Figure(dpi=dpi)
        draw(chart, footer, figure=figure, narrow=narrow)
        if kind == "png":
            # `savefig` would draw it twice.
            FigureCanvasAgg(figure).print_png(file, metadata={"Software": None})  # type: ignore[no-untyped-call]
        else:
            figure.savefig(file, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return file.getvalue()

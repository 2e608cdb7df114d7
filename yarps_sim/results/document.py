"""What an answer says, before it becomes terminal text, Markdown or HTML. Every string is plain text."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from yarps_sim.base.names import printable
from yarps_sim.base.option_names import in_python
from yarps_sim.stats.phrases import counted, listed

# Widths of screen, in pixels. A table says the least that it fits, and below that a report stacks each row's cells.
STACKED_BELOW = (320, 360, 390, 560, 830)
SMALL_TYPE_BELOW = 560  # a report sets its tables tighter there
PAGE_MARGINS = 32
LONG_PASSAGE, LONG_ANSWER = 16, 40  # rows or lines, past which a notebook folds them


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)  # the others hold figures, and are set to the right


@dataclass(frozen=True)
class Lines:
    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Pastes(Lines):
    """Changes to paste. Its `lines` are options for the command line, and a notebook shows the `changes` instead."""

    changes: Sequence[Mapping[str, Any]]


Passage = Grid | Lines


@dataclass(frozen=True)
class Document:
    title: str
    verdict: Sequence[str]
    blocks: Sequence[Passage]
    footer: str

    @property
    def shown(self) -> list[Passage]:
        return [block for block in self.blocks if _length(block)]


def _length(block: Passage) -> int:
    return len(block.rows if isinstance(block, Grid) else block.lines)


def first_rows(rows: Sequence[Sequence[str]], most: int) -> list[Sequence[str]]:
    if len(rows) <= most:
        return list(rows)
    return [*rows[:most], [f"and {len(rows) - most:,} more, in the CSV or frame", *[""] * (len(rows[0]) - 1)]]


def markdown_text(text: str) -> str:
    text = re.sub(
        r"[\\`*\[\]<|$~&#@!]|(?<!\w)_|_(?!\w)|(?<=\w):(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(printable(text).split())
    )
    return re.sub(r"^(\d+)([.)] )|^([-+>=])(?=\D|$)", lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[3]}", text)


def markdown_block(block: Passage) -> str:
    title = f"**{markdown_text(block.title)}**\n\n" if block.title else ""
    if isinstance(block, Lines):
        return title + "\n".join(f"- {markdown_text(line)}" for line in block.lines)
    ruler = ["---" if column in block.text_columns else "---:" for column in range(len(block.header))]
    rows = [[markdown_text(cell) for cell in row] for row in (block.header, *block.rows)]
    return title + "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ruler, *rows[1:]))


def to_markdown(document: Document) -> str:
    verdict = [markdown_text(line) for line in document.verdict]
    parts = [f"## {markdown_text(document.title)}", *(f"**{line}**" for line in verdict[:1]), *verdict[1:]]
    return "\n\n".join([*parts, *map(markdown_block, document.shown), f"*{markdown_text(document.footer)}*"]) + "\n"


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def width_of(text: str) -> int:
    """The width of a text, counted in Latin letters."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _pixels(grid: Grid, screen: int) -> float:
    """Estimate the width that a grid needs, for its figures to stay whole and its texts to be readable."""

    def letters(cell: str, wraps: bool) -> int:
        widths = [width_of(word) for word in cell.split()] if wraps else [width_of(cell)]
        return max(*widths, min(width_of(cell) // 3, 18), 0)

    padding, letter = (10, 8) if screen < SMALL_TYPE_BELOW else (14, 9)
    columns = enumerate(zip(grid.header, *grid.rows, strict=False))
    return sum(
        padding
        + letter * max(1.1 * letters(head, True), *(letters(cell, number in grid.text_columns) for cell in cells), 0)
        for number, (head, *cells) in columns
    )


def table_box(grid: Grid) -> str:
    """The tag that goes round a table, with the narrowest screen that it fits."""
    fits = next((screen for screen in STACKED_BELOW if _pixels(grid, screen) + PAGE_MARGINS <= screen), "none")
    return f'<div class="fits-{fits}" style="overflow-x:auto">'


def html_block(block: Passage) -> str:
    title = f"<h4>{_escaped(block.title)}</h4>\n" if block.title else ""
    if isinstance(block, Lines):
        return f"{title}<ul>\n" + "".join(f"<li>{_escaped(line)}</li>\n" for line in block.lines) + "</ul>"

    def row(cells: Sequence[str], tag: str) -> str:
        inner = []
        for column, cell in enumerate(cells):
            side = "left" if column in block.text_columns else "right"
            label = f' data-label="{_escaped(block.header[column])}"' if tag == "td" else ""
            inner.append(f'<{tag} style="text-align:{side}"{label}>{_escaped(cell)}</{tag}>')
        return f"<tr>{''.join(inner)}</tr>\n"

    body = "".join(row(cells, "td") for cells in block.rows)
    table = f"<table>\n<thead>{row(block.header, 'th')}</thead>\n<tbody>\n{body}</tbody></table>"
    return f"{title}{table_box(block)}{table}</div>"


def _notebook_block(block: Passage) -> str:
    if isinstance(block, Grid):
        return html_block(block)
    if not isinstance(block, Pastes):
        return html_block(Lines(block.title, list(map(in_python, block.lines))))
    items = "".join(f"<li><code>{_escaped(repr(dict(changes)))}</code></li>\n" for changes in block.changes)
    return f"<h4>{_escaped(block.title)}, as <code>set=</code></h4>\n<ol>\n{items}</ol>"


def _folded(blocks: Sequence[Passage]) -> Iterator[str]:
    """Each passage as HTML. Those that are long, or would make the answer long, are folded together."""
    room = LONG_ANSWER

    def is_folded(block: Passage) -> bool:
        nonlocal room
        if isinstance(block, Pastes):
            return False
        if _length(block) > LONG_PASSAGE:
            return True
        room -= _length(block)
        return room < 0

    for folded, neighbours in groupby(blocks, is_folded):
        some = list(neighbours)
        inner = "\n".join(map(_notebook_block, some))
        titles = [block.title or ("Table" if isinstance(block, Grid) else "Notes") for block in some]
        summary = f"{listed(list(dict.fromkeys(titles)), 3)} ({counted(sum(map(_length, some)), 'line')})"
        yield f"<details><summary>{_escaped(summary)}</summary>\n{inner}\n</details>" if folded else inner


def to_html(document: Document) -> str:
    """An answer as a notebook shows it."""
    verdict = [_escaped(in_python(line)) for line in document.verdict]
    parts = [f"<h3>{_escaped(document.title)}</h3>", *(f"<p><strong>{line}</strong></p>" for line in verdict[:1])]
    parts += [*(f"<p>{line}</p>" for line in verdict[1:]), *_folded(document.shown)]
    parts.append(f"<p><small>{_escaped(document.footer)}</small></p>")
    # The classes keep a notebook from reading a name with dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts).replace("$", "<span>$</span>") + "\n</div>"
    )


def spreadsheet_cell(value: Any) -> Any:
    """Round a number, and quote text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return float(f"{value:.10g}") if isinstance(value, float) else value
    text = printable(value)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") else text


def to_csv(rows: Sequence[Mapping[str, Any]], footer: str) -> bytes:
    """The footer is a column, so that the table stays a table. The byte-order mark is for Excel."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*map(spreadsheet_cell, columns), "source"])
    writer.writerows(
        [*(spreadsheet_cell(row.get(column, "")) for column in columns), spreadsheet_cell(footer)] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")

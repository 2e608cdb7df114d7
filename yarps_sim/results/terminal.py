"""A document in the terminal."""

import io
from collections.abc import Iterator
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from yarps_sim.base.names import printable
from yarps_sim.results.document import Document, Grid, Pastes

PIPE_WIDTH = 110
SCREEN_WIDTH, SCREEN_HEIGHT = 80, 23  # a small terminal, less the line of the prompt


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would leave without a word


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def _least_width(grid: Grid, column: int) -> int:
    """The least width of a column at which no figure or ordinary word is broken."""
    cells, is_text = [row[column] for row in grid.rows], column in grid.text_columns
    words = [*grid.header[column].split(), *((word for cell in cells for word in cell.split()) if is_text else cells)]
    return min(max(map(cell_len, words), default=0), 28)


def _tables(grid: Grid, width: int) -> Iterator[Table]:
    """Split a grid that is too wide into several tables. Each repeats the columns that identify a row."""
    needs = [_least_width(grid, column) for column in range(len(grid.header))]
    distinct = (n for n in (1, 2, 3) if len({tuple(row[:n]) for row in grid.rows}) == len(grid.rows))
    first = list(range(next((n for n in distinct if n - 1 in grid.text_columns), 1)))
    parts = [first.copy()]
    for column in range(len(first), len(needs)):
        if parts[-1] != first and sum(needs[index] + 2 for index in (*parts[-1], column)) > width:
            parts.append(first.copy())
        parts[-1].append(column)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        tight = sum(max(needs[index], cell_len(grid.header[index])) + 2 for index in part) > width
        for column in part:
            heading, is_text = _text(grid.header[column]), column in grid.text_columns
            fixed = needs[column] if tight and not is_text else None
            table.add_column(
                heading, justify="left" if is_text else "right", min_width=needs[column], width=fixed, overflow="fold"
            )
        for row in grid.rows:
            table.add_row(*(_text(row[column]) for column in part))
        yield table


def show(document: Document, file: IO[str] | None = None, pipe_width: int = PIPE_WIDTH) -> None:
    console = _Console(file=file, force_jupyter=False)
    width = console.width if console.is_terminal else pipe_width
    console.width = width
    for number, line in enumerate(document.verdict):
        console.print(_text(line, "" if number else "bold"))
    title = document.title
    for block in document.shown:
        console.print()
        if heading := ": ".join(filter(None, (title, block.title))):
            console.print(_text(heading, "bold"))
        title = ""
        if isinstance(block, Grid):
            for number, table in enumerate(_tables(block, width)):
                if number:
                    console.print()
                console.print(table, crop=False)
        else:
            for line in block.lines:
                console.print(_text(line), soft_wrap=isinstance(block, Pastes))  # which must stay whole
    console.print()
    console.print(_text(document.footer, "dim"))


def to_text(document: Document, width: int = PIPE_WIDTH) -> str:
    text = io.StringIO()
    show(document, text, width)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

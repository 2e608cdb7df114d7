"""A table of text under its header, and how one is found in a CSV file."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from yarps_sim.base.errors import InputError

TITLE_ROWS = 100  # the header is among so many first rows
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Spreadsheet:
    tab: str  # a CSV file has none
    header_row: int
    header: list[str]
    rows: Iterable[list[str]]  # below the header


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True):
        yield list(map(str.strip, row))


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    number = 1
    try:
        for row in _csv_rows(text, separator):
            yield row
            number += 1
    except csv.Error as error:
        raise InputError(f"row {number} cannot be read as CSV ({error}). Is a quote left open?") from None


def possible_headers(rows: Iterable[list[str]], is_header: IsHeader) -> Iterator[tuple[int, int]]:
    """The width and the number of each row that could be the header."""
    for number, row in enumerate(islice(rows, TITLE_ROWS), 1):
        if is_header(row):
            yield sum(map(bool, row)), number


def read_csv(text: str, is_header: IsHeader) -> list[Spreadsheet]:
    """Read CSV with whichever separator makes the header widest. A text with no header gives nothing."""
    found = []
    for separator in ",;\t|":
        try:
            for width, number in possible_headers(_csv_rows(text, separator), is_header):
                found.append((width, number, separator))
        except csv.Error:
            continue  # quotes that only another separator explains
    if not found:
        return []
    _, number, separator = max(found, key=lambda header: (header[0], -header[1], header[2]))
    rows = islice(_checked_rows(text, separator), number - 1, None)
    return [Spreadsheet("", number, next(rows), rows)]

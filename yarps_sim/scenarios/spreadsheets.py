"""The cells of a CSV file or a workbook, as text."""

import csv
import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.games.stat_blocks import unreadable

TITLE_ROWS = 100  # that may stand above the header
MOST_SHEETS = 100
MOST_CELLS = 250_000  # of a workbook, with the empty ones between
WORKBOOK_BYTES = 5_000_000  # unpacked, without its pictures
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Spreadsheet:
    tab: str  # a CSV file has none
    header_row: int
    header: list[str]
    rows: Iterable[list[str]]  # below the header


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True):
        yield [cell.strip() for cell in row]


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    number = 1
    try:
        for row in _csv_rows(text, separator):
            yield row
            number += 1
    except csv.Error as error:
        raise InputError(f"row {number} cannot be read as CSV ({error}). Is a quote left open?") from None


def _headers(rows: Iterable[list[str]], is_header: IsHeader) -> Iterator[tuple[int, int]]:
    """The width and the number of each row that could be the header."""
    for number, row in enumerate(islice(rows, TITLE_ROWS), 1):
        if is_header(row):
            yield sum(map(bool, row)), number


def read_csv(text: str, is_header: IsHeader) -> list[Spreadsheet]:
    """With whichever separator makes the header widest. A text with no header gives nothing."""
    found = []
    for separator in ",;\t|":
        try:
            for width, number in _headers(_csv_rows(text, separator), is_header):
                found.append((width, -number, separator))
        except csv.Error:
            continue  # quotes that only another separator explains
    if not found:
        return []
    _, first, separator = max(found)
    rows = islice(_checked_rows(text, separator), -first - 1, None)
    return [Spreadsheet("", -first, next(rows), rows)]


def _text(saved: Any, typed: Any) -> str:
    """`saved` is the cell with a formula's result, and `typed` the cell with the formula."""
    value = saved.value
    if value is None:
        if typed.value is not None and saved.data_type == "n":
            return unreadable("this formula has no saved result. Open the workbook in a spreadsheet, and save it.")
        return ""
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    return str(value).strip()


def _tabs(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    from openpyxl import load_workbook

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    pictures = sum(part.file_size for part in parts if "/media/" in part.filename)
    if sum(part.file_size for part in parts) - pictures > WORKBOOK_BYTES or pictures > 2 * limits.FILE_BYTES:
        raise InputError(f"a workbook is limited to {WORKBOOK_BYTES // 10**6} MB unpacked. Save the sheet as CSV.")
    books = [load_workbook(io.BytesIO(data), read_only=True, data_only=results) for results in (True, False)]
    if len(books[0].worksheets) > MOST_SHEETS:
        raise InputError(f"a workbook is limited to {MOST_SHEETS} sheets.")
    cells = 0
    for saved, typed in zip(*(book.worksheets for book in books), strict=True):
        if saved.sheet_state != "visible":
            continue
        for tab in (saved, typed):
            tab.reset_dimensions()  # some programs state them wrongly
        rows = []
        for pair in zip(saved.iter_rows(), typed.iter_rows(), strict=True):
            cells += len(pair[0]) + 1
            if cells > MOST_CELLS:
                raise InputError(f"a workbook is limited to {MOST_CELLS:,} cells. Save the sheet as CSV.")
            rows.append(list(map(_text, *pair)))
        yield saved.title, rows


def read_workbook(data: bytes, is_header: IsHeader) -> list[Spreadsheet]:
    """Each visible sheet that has a header."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts that do not matter here
            tabs = list(_tabs(data))
    except InputError:
        raise
    except Exception:  # openpyxl lets any error of zipfile, zlib or its XML parser through
        raise InputError("cannot be read as a workbook. Save it again as .xlsx or CSV, with no password.") from None
    spreadsheets = []
    for tab, rows in tabs:
        if found := list(_headers(rows, is_header)):
            _, number = max(found, key=lambda header: header[0])
            spreadsheets.append(Spreadsheet(tab, number, rows[number - 1], rows[number:]))
    return spreadsheets

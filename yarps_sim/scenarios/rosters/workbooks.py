"""The cells of a workbook, as text."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any
from zipfile import ZipFile

from yarps_sim.base.errors import InputError
from yarps_sim.games.api.stat_blocks import unreadable
from yarps_sim.scenarios.rosters.spreadsheets import IsHeader, Spreadsheet, possible_headers

MOST_SHEETS = 100
MOST_CELLS = 250_000  # with the empty ones between, and those that a merged cell covers
MOST_BYTES = 5_000_000  # unpacked, without its pictures
MOST_ELEMENTS, MOST_STYLE_ELEMENTS = 250_000, 25_000  # of its XML, since each takes time however short it is
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+)([1-9]\d*):[A-Z]+(\d+)""")
Cells = list[list[str]]


def _unpacked(data: bytes) -> dict[str, bytes]:
    """The files inside a workbook, by name, with the pictures left empty."""
    with ZipFile(io.BytesIO(data)) as archive:
        wanted = [part for part in archive.infolist() if "/media/" not in part.filename]
        if sum(part.file_size for part in wanted) > MOST_BYTES:
            raise InputError(f"a workbook is limited to {MOST_BYTES // 10**6} MB unpacked. Save the sheet as CSV.")
        parts = dict.fromkeys(archive.namelist(), b"") | {part.filename: archive.read(part) for part in wanted}
    elements = {name: xml.count(b"<") - xml.count(b"</") for name, xml in parts.items()}
    if sum(elements.values()) > MOST_ELEMENTS or elements.get("xl/styles.xml", 0) > MOST_STYLE_ELEMENTS:
        raise InputError(
            f"a workbook is limited to {MOST_ELEMENTS:,} elements, of which a filled cell has two or three, "
            f"with {MOST_STYLE_ELEMENTS:,} of them for styles. Save the sheet as CSV."
        )
    return parts


def _cells_only(parts: dict[str, bytes]) -> io.BytesIO:
    """Repack the workbook with only its cells, since openpyxl would spend seconds on many merged ranges."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, xml in parts.items():
            cells, end, rest = xml.partition(b"</sheetData>")
            archive.writestr(name, cells + end + rest[rest.rfind(b"</") :])
    return packed


class _CellCount:
    def __init__(self) -> None:
        self.cells = 0

    def add(self, cells: int) -> None:
        self.cells += cells
        if self.cells > MOST_CELLS:
            raise InputError(f"a workbook is limited to {MOST_CELLS:,} cells. Save the sheet as CSV.")


def _cells(tab: Any, count: _CellCount) -> list[Any]:
    tab.reset_dimensions()  # some programs state them wrongly
    rows = []
    for row in tab.iter_rows():
        count.add(len(row) + 1)
        rows.append(row)
    return rows


def _text(typed: Any, saved: Any) -> str:
    """`typed` is the cell with its formula, and `saved` the cell with the formula's result."""
    value = saved.value
    if value is None:
        if typed.value is not None and saved.data_type == "n":
            return unreadable("this formula has no saved result. Open the workbook in a spreadsheet, and save it.")
        return ""
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    return str(value).strip()


def _fill_merged(rows: Cells, xml: bytes, count: _CellCount) -> None:
    """Copy a cell that is merged downwards into each of its rows. openpyxl ignores merges when it streams."""
    from openpyxl.utils import column_index_from_string

    for column, first, last in _MERGED.findall(xml):
        left, top, bottom = column_index_from_string(column.decode()), int(first), int(last)
        if top <= len(rows) and left <= len(rows[top - 1]):
            for row in rows[top:bottom]:
                count.add(max(left - len(row), 1))
                row.extend("" for _ in range(len(row), left))
                row[left - 1] = rows[top - 1][left - 1]


def _tabs(data: bytes) -> Iterator[tuple[str, Cells]]:
    from openpyxl import load_workbook

    parts, count = _unpacked(data), _CellCount()

    @cache
    def book(results: bool) -> Any:
        return load_workbook(_cells_only(parts), read_only=True, data_only=results)

    if len(book(results=False).worksheets) > MOST_SHEETS:
        raise InputError(f"a workbook is limited to {MOST_SHEETS} sheets.")
    for tab in book(results=False).worksheets:
        if tab.sheet_state != "visible":
            continue
        typed = saved = _cells(tab, count)
        if any(cell.data_type == "f" for row in typed for cell in row):
            saved = _cells(book(results=True)[tab.title], _CellCount())
        rows = [list(map(_text, *pair)) for pair in zip(typed, saved, strict=True)]
        _fill_merged(rows, parts[tab._worksheet_path], count)
        yield tab.title, rows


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
        if found := list(possible_headers(rows, is_header)):
            _, number = max(found, key=lambda header: header[0])
            spreadsheets.append(Spreadsheet(tab, number, rows[number - 1], rows[number:]))
    return spreadsheets

"""Rosters: spreadsheets, and texts of stat blocks, as named entries. A row is validated when a scenario uses it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, printable, unknown
from yarps_sim.games.game import Game
from yarps_sim.games.model import validate
from yarps_sim.games.stat_blocks import WHOLE_ROW, check_size, unreadable
from yarps_sim.scenarios.columns import MOST_COLUMNS, Columns, Roster
from yarps_sim.scenarios.files import WORKBOOKS, check_file_size, decoded, locate, read_bytes, source_name, within
from yarps_sim.scenarios.spreadsheets import Spreadsheet, read_csv
from yarps_sim.scenarios.workbooks import read_workbook

_RULED = re.compile(r":?-+:?|```|")  # Markdown's line under a header, or its fence
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?:?")


@dataclass(frozen=True)
class _Found:
    name: str
    entry: Table
    where: str  # such as "row 3"


def _check_named(roster: Roster, headings: list[str]) -> None:
    for key, names in (("columns", roster.columns), ("ignore", roster.ignore)):
        for name in names:
            if not find(name, headings):
                raise unknown("column", name, dict.fromkeys(filter(None, headings)), key)


def _is_combatant(row: list[str], columns: Columns) -> bool:
    """Not a row with no name, the header again, a ruled line, or the sums of the rows above."""
    name = columns.name_in(row)
    if not name or row == columns.header or all(map(_RULED.fullmatch, row)):
        return False
    return not _TOTAL.fullmatch(name) or any(re.search(r"[^\W\d]", cell) for cell in row if cell != name)


def _from_spreadsheets(spreadsheets: list[Spreadsheet], roster: Roster, game: Game[Any, Any]) -> Iterator[_Found]:
    _check_named(roster, [heading for spreadsheet in spreadsheets for heading in spreadsheet.header])
    blocks = characters = 0
    for spreadsheet in spreadsheets:
        tab = f"{printable(spreadsheet.tab)} " if len(spreadsheets) > 1 else ""
        with within(f"{tab}row {spreadsheet.header_row}"):
            columns = Columns(spreadsheet.header, roster, game)
        rows = []
        for number, row in enumerate(spreadsheet.rows, spreadsheet.header_row + 1):
            if _is_combatant(row, columns):
                rows.append((number, row))
                if columns.fields or columns.kept_as_notes:
                    blocks += 1
                    characters += sum(len(cell) for place, cell in enumerate(row) if place in columns.fields)
                    check_size(blocks, characters)
        yield from (_Found(columns.name_in(row), columns.entry(row), f"{tab}row {number}") for number, row in rows)


def _from_stat_blocks(text: str, roster: Roster, game: Game[Any, Any]) -> Iterator[_Found]:
    blocks = list(game.stat_blocks.blocks(text))
    labels = list(dict.fromkeys(label for _, header, _ in blocks for label in header))
    if len(labels) > MOST_COLUMNS:
        raise InputError(f"a text of stat blocks is limited to {MOST_COLUMNS:,} different labels.")
    if blocks:
        _check_named(roster, labels)
    known: dict[tuple[str, ...], Columns] = {}
    for line, header, row in blocks:
        try:
            if tuple(header) not in known:
                known[tuple(header)] = Columns(header, roster, game)
            entry = known[tuple(header)].entry(row)
        except InputError as error:
            entry = {WHOLE_ROW: unreadable(error.problem)}
        yield _Found(row[0] or f"Unnamed (line {line})", entry, f"line {line}")


def _told_apart(rows: list[_Found]) -> Iterator[_Found]:
    """Different rows of one name each get their place added to it, and the bare name asks which is meant."""
    by_name: dict[str, dict[str, _Found]] = {}
    for row in rows:
        by_name.setdefault(fold(row.name), {}).setdefault(repr(row.entry), row)
    for namesakes in by_name.values():
        first, *others = namesakes.values()
        if others:
            problem = (
                f"{shown(others[0].name)} is also the name in {first.where}. "
                f'Say which is meant, as in from = "{first.name} ({first.where})".'
            )
            yield _Found(first.name, {WHOLE_ROW: unreadable(problem)}, others[0].where)
            yield from (replace(row, name=f"{row.name} ({row.where})") for row in (first, *others))
        else:
            yield first


def _read(data: bytes, roster: Roster, game: Game[Any, Any]) -> list[_Found]:
    problem = "no row has a 'name' column. Add one, or say which it is: columns = { Monster = \"name\" }."
    if roster.file.lower().endswith(WORKBOOKS) or data.startswith(b"PK\3\4"):
        spreadsheets = read_workbook(data, roster.is_header)
    else:
        text = decoded(data)
        spreadsheets = read_csv(text, roster.is_header)
        if not spreadsheets and game.stat_blocks.headings:
            if rows := list(_from_stat_blocks(text, roster, game)):
                return list(_told_apart(rows))
            problem = f"there is no stat block here, and {problem}"
    if not spreadsheets:
        raise InputError(problem)
    return list(_told_apart(list(_from_spreadsheets(spreadsheets, roster, game))))


def _roster(written: object) -> Roster:
    with at("rosters"):
        return validate(Roster, {"file": str(written)} if isinstance(written, str | Path) else written)


def read_roster(written: object, folder: Path | None, game: Game[Any, Any]) -> list[tuple[str, Table, str]]:
    """Each row's name, its entry, and where it is. `written` is one item of a scenario's `rosters`."""
    roster = _roster(written)
    with at("rosters"):
        path = locate(roster.file, folder, ".csv")
    source = source_name(path)
    with within(source):
        return [(row.name, row.entry, f"{source}, {row.where}") for row in _read(read_bytes(path), roster, game)]


def rows_from_bytes(
    data: bytes, game: Game[Any, Any], source: str = "", written: object = None
) -> list[tuple[str, Table]]:
    """Each name and entry in what a roster's file holds. `source` is the file's name, and `written` as above."""
    roster = _roster(source if written is None else written)
    with within(printable(source)):
        check_file_size(data)
        return [(row.name, row.entry) for row in _read(data, roster, game)]


def rows_from_text(text: str, game: Game[Any, Any]) -> list[tuple[str, Table]]:
    """Each name and entry in pasted stat blocks, or in cells pasted from a spreadsheet."""
    return rows_from_bytes(text.encode(errors="replace"), game)

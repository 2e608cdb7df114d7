"""Rosters: spreadsheets, and texts of stat blocks, as named entries. A row is validated when a scenario uses it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, printable, unknown
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.stat_blocks import WHOLE_ROW, check_size, unreadable
from yarps_sim.games.api.validation import validate
from yarps_sim.scenarios.files.finding import (
    WORKBOOKS,
    check_file_size,
    decoded,
    locate,
    read_bytes,
    source_name,
    within,
)
from yarps_sim.scenarios.rosters.columns import MOST_COLUMNS, Roster, RosterColumns
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.rosters.spreadsheets import TITLE_ROWS, Spreadsheet, read_csv
from yarps_sim.scenarios.rosters.workbooks import read_workbook

_RULED = re.compile(r":?-+:?|```|")  # Markdown's line under a header, or its fence
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?:?")


@dataclass(eq=False)
class RosterRow(Row):
    unit: str  # what its number counts, such as "row" or "line"
    number: int
    cells: list[str]
    columns: RosterColumns | str  # or why it cannot be read

    @property
    def where(self) -> str:
        return f"{self.unit} {self.number}"

    def read(self) -> Table:
        if isinstance(self.columns, str):
            return {WHOLE_ROW: unreadable(self.columns)}
        return self.columns.entry(self.cells)

    def by_heading(self) -> Table:
        headings = [] if isinstance(self.columns, str) else self.columns.header
        return {heading: cell for heading, cell in zip(headings, self.cells, strict=False) if heading}

    def source_of(self, place: Sequence[str]) -> str:
        return f"{self.file}, {self.where}"


def _check_named(roster: Roster, headings: list[str]) -> None:
    for key, names in (("columns", roster.columns), ("ignore", roster.ignore)):
        for name in names:
            if not find(name, headings):
                raise unknown("column", name, dict.fromkeys(filter(None, headings)), key)


def _is_combatant(name: str, cells: list[str], header: list[str]) -> bool:
    """Whether a row is a combatant, and not a blank, a repeated header, a ruled line or a row of totals."""
    if not name or cells == header or (name[0] in ":-`" and all(map(_RULED.fullmatch, cells))):
        return False
    return not _TOTAL.fullmatch(name) or any(re.search(r"[^\W\d]", cell) for cell in cells if cell != name)


class _RosterReader:
    """Reads one roster. `source` is how messages name its file."""

    def __init__(self, roster: Roster, game: Game[Any, Any], source: str) -> None:
        self.roster, self.game, self.source = roster, game, source

    def from_spreadsheets(self, spreadsheets: list[Spreadsheet]) -> Iterator[RosterRow]:
        _check_named(self.roster, [heading for spreadsheet in spreadsheets for heading in spreadsheet.header])
        blocks = characters = 0
        for spreadsheet in spreadsheets:
            unit = f"{printable(spreadsheet.tab)} row" if len(spreadsheets) > 1 else "row"
            with within(f"{unit} {spreadsheet.header_row}"):
                columns = RosterColumns(spreadsheet.header, self.roster, self.game)
            for number, cells in enumerate(spreadsheet.rows, spreadsheet.header_row + 1):
                name = columns.name_in(cells)
                if not _is_combatant(name, cells, columns.header):
                    continue
                if columns.fields or columns.kept_as_notes:
                    blocks += 1
                    characters += sum(len(cell) for place, cell in enumerate(cells) if place in columns.fields)
                    check_size(blocks, characters)
                yield RosterRow(name, self.source, unit, number, cells, columns)

    def from_stat_blocks(self, text: str) -> Iterator[RosterRow]:
        blocks = list(self.game.stat_blocks.blocks(text))
        labels = list(dict.fromkeys(label for _, header, _ in blocks for label in header))
        if len(labels) > MOST_COLUMNS:
            raise InputError(f"a text of stat blocks is limited to {MOST_COLUMNS:,} different labels.")
        if blocks:
            _check_named(self.roster, labels)
        known: dict[tuple[str, ...], RosterColumns | str] = {}
        for line, header, cells in blocks:
            if tuple(header) not in known:
                try:
                    known[tuple(header)] = RosterColumns(header, self.roster, self.game)
                except InputError as error:
                    known[tuple(header)] = error.problem
            name = cells[0] or f"Unnamed (line {line})"
            yield RosterRow(name, self.source, "line", line, cells, known[tuple(header)])

    def read(self, data: bytes) -> dict[str, RosterRow]:
        cause = f"none of the first {TITLE_ROWS} rows has a 'name' column."
        if self.roster.file.lower().endswith(WORKBOOKS) or data.startswith(b"PK\3\4"):
            spreadsheets = read_workbook(data, self.roster.is_header)
        else:
            text = decoded(data)
            spreadsheets = read_csv(text, self.roster.is_header)
            if not spreadsheets and self.game.stat_blocks.headings:
                if rows := _by_name(self.from_stat_blocks(text)):
                    return rows
                cause = f"there is no stat block here, and {cause}"
        if not spreadsheets:
            raise InputError(cause, hint="Add one.", syntax='Or say which it is: columns = { Monster = "name" }.')
        return _by_name(self.from_spreadsheets(spreadsheets))


def _told_apart(namesakes: list[RosterRow]) -> list[RosterRow]:
    """Add each row's place to a name that several rows share. The bare name then gives an error that asks which."""
    if len(namesakes) == 1:
        return namesakes
    different: dict[str, RosterRow] = {}
    for row in namesakes:
        different.setdefault(repr(row.entry), row)
    first, *others = different.values()
    if not others:
        return [first]
    problem = (
        f"{shown(others[0].name)} is also the name in {first.where}. "
        f'Say which is meant, as in from = "{first.name} ({first.where})".'
    )
    named = [replace(row, name=f"{row.name} ({row.where})") for row in different.values()]
    return [replace(others[0], name=first.name, columns=problem), *named]


def _by_name(rows: Iterator[RosterRow]) -> dict[str, RosterRow]:
    first: dict[str, RosterRow] = {}
    later: dict[str, list[RosterRow]] = {}
    for row in rows:
        key = fold(row.name)
        earlier = first.setdefault(key, row)
        if earlier is not row and (earlier.cells, earlier.columns) != (row.cells, row.columns):
            later.setdefault(key, []).append(row)
    if not later:
        return first
    return {fold(row.name): row for key in first for row in _told_apart([first[key], *later.get(key, ())])}


def _roster(written: object) -> Roster:
    with at("rosters"):
        return validate(Roster, {"file": str(written)} if isinstance(written, str | Path) else written)


def read_roster(written: object, folder: Path | None, game: Game[Any, Any]) -> dict[str, RosterRow]:
    """A roster's rows by folded name. `written` is one item of a scenario's `rosters`."""
    roster = _roster(written)
    with at("rosters"):
        path = locate(roster.file, folder, ".csv")
    source = source_name(path)
    with within(source):
        return _RosterReader(roster, game, source).read(read_bytes(path))


def rows_from_bytes(
    data: bytes, game: Game[Any, Any], source: str = "", written: object = None
) -> list[tuple[str, Table]]:
    """Each name and entry in what a roster's file holds. `source` is the file's name, and `written` as above."""
    reader = _RosterReader(_roster(source if written is None else written), game, printable(source))
    with within(reader.source):
        check_file_size(data)
        return [(row.name, row.entry) for row in reader.read(data).values()]


def rows_from_text(text: str, game: Game[Any, Any]) -> list[tuple[str, Table]]:
    """Each name and entry in pasted stat blocks, or in cells pasted from a spreadsheet."""
    return rows_from_bytes(text.encode(errors="replace"), game)

"""CSV bestiaries, as spreadsheets really save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.game import Game
from yarps_sim.games.model import Model, Named, Text, listed, validate
from yarps_sim.scenarios.files import EXAMPLES, failure, locate, read_text

_MONTH = "(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?/\d\d?|\d\d?[-/. ]+{_MONTH}(?:[-/. ]+\d+)?|{_MONTH}[-/. ]+\d[\d, ]*)"
    r"(?:[ T][\d:]+)?",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"([+-]?\d+)[.,]00?")
TITLE_ROWS = 100
NESTED = ("skills", "attributes", "abilities", "start")


class Roster(Model):
    file: str
    columns: Annotated[dict[str, Text], Named] = {}  # noqa: RUF012
    ignore: Annotated[list[Text], listed()] = []  # noqa: RUF012


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True):
        yield [cell.strip() for cell in row]


def _header(text: str, roster: Roster) -> tuple[str, int, list[str]]:
    """The separator and the first row with a name column, whichever makes it widest."""
    found = []
    for separator in ",;\t|":
        try:
            for number, row in enumerate(islice(_rows(text, separator), TITLE_ROWS), 1):
                if any(fold(get(roster.columns, cell, cell)) == "name" for cell in row[:1000]):
                    found.append((sum(map(bool, row)), -number, separator, row))
        except csv.Error:
            continue  # quotes that only another separator explains
    if not found:
        raise InputError("no row has a 'name' column. Add one, or say which it is: columns = { Monster = \"name\" }.")
    _, number, separator, header = max(found)
    return separator, -number, header


def _paths(header: list[str], roster: Roster, game: Game[Any, Any]) -> list[tuple[str, ...]]:
    """For each column the path of its key, or none if it is ignored."""
    for key, names in (("columns", roster.columns), ("ignore", roster.ignore)):
        for name in names:
            if not find(name, header):
                raise unknown("column", name, filter(None, header), key)
    keys = {"name": "name", **{key: key for key in game.entry.model_fields}, **game.columns()}
    paths: list[tuple[str, ...]] = []
    for title in header:
        name = get(roster.columns, title, title)
        group, dot, rest = get(keys, name, name).partition(".")
        if not title or find(title, roster.ignore):
            paths.append(())
        elif (proper := find(group, keys)) and (not dot or (proper in NESTED and rest.strip())):
            path = (proper, rest.strip()) if dot else (proper,)
            if any(tuple(map(fold, path)) == tuple(map(fold, other)) for other in paths):
                raise InputError(f"two columns give {'.'.join(path)}.")
            paths.append(path)
        else:
            problem = unknown("column", title, keys).problem
            example = '{ file = "mine.csv", columns = { HP = "hit_points" }, ignore = ["Notes"] }'
            raise InputError(f"{problem} Or say what it is: rosters = [{example}].")
    return paths


def _entry(row: list[str], header: list[str], paths: list[tuple[str, ...]]) -> Table:
    entry: Table = {}
    nested: dict[str, Table] = {}
    for column, cell in enumerate(row):
        if not cell:
            continue
        if column >= len(header) or not header[column]:
            raise InputError(f"{shown(cell)} is under no heading. Is there a stray separator?")
        if not (path := paths[column]):
            continue
        if len(cell) < 40 and _DATE.fullmatch(cell) and path != ("name",):
            raise InputError(
                f"{shown(cell)} looks like a date. Format the column as text, and type it again.", header[column]
            )
        value = found[1] if (found := _WHOLE.fullmatch(cell)) else cell
        (nested.setdefault(path[0], {}) if len(path) > 1 else entry)[path[-1]] = value
    for key, table in nested.items():
        entry[key] = [entry[key], table] if key in entry else table
    return entry


def read_roster(written: object, folder: Path | None, game: Game[Any, Any]) -> Iterator[tuple[str, Table, str]]:
    """Each row's name, its keys, and where it is. A row is validated in full when a scenario uses it."""
    with at("rosters"):
        roster = validate(Roster, {"file": str(written)} if isinstance(written, str | Path) else written)
        path = locate(roster.file, folder, ".csv")
    text, source = read_text(path), path.stem if path.parent == EXAMPLES else path
    place, number, seen = str(source), 0, dict[str, int]()
    try:
        separator, first, header = _header(text, roster)
        place = f"{source}, row {first}"
        paths = _paths(header, roster, game)
        for number, row in enumerate(_rows(text, separator), 1):
            place = f"{source}, row {number}"
            if number > first and row != header and (entry := _entry(row, header, paths)):
                if not (name := entry.pop("name", "")):
                    raise InputError("this row has no name.")
                if seen.setdefault(fold(name), number) != number:
                    raise InputError(f"{shown(name)} is also the name in row {seen[fold(name)]}.")
                yield name, entry, place
    except InputError as error:
        error.source = place
        raise
    except csv.Error as error:
        raise failure(
            f"{source}, row {number + 1}", f"cannot be read as CSV ({error}). Is a quote left open?"
        ) from None

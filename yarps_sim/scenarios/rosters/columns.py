"""What each column of a roster means, and the entry that a row gives under them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table, find, fold, get, one_slip, printable, unknown
from yarps_sim.games.api.entry import OF_A_PLAN
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.stat_blocks import WHOLE_ROW, problem_in, unreadable
from yarps_sim.games.api.validation import ByName, Model, Text, listed, read_switch
from yarps_sim.scenarios.rosters.specials import HEADINGS, with_traits_left_over, with_traits_named

_MONTH = "(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?/\d\d?|\d\d?[-/. ]+{_MONTH}(?:[-/. ]+\d+)?|{_MONTH}[-/. ]+\d[\d, ]*)"
    r"(?:[ T][\d:]+)?",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"([+-]?\d+)[.,]00?")
_NEARLY_WHOLE = re.compile(r"[+-]?\d{1,9}[.,](?:0{9}|9{9})\d{0,20}|[+-]?\d(?:[.,]\d{1,20})?[eE]-[1-9]\d")
# Such as #DIV/0! and #N/A, in any language; a column too narrow for its number; and LibreOffice's own.
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]{1,15}[!?]|#N/[ABD]|#NV|#{3,}|Err:\d{3}")
_DASHES = ("-", "–", "—")
MOST_COLUMNS = 1000
LONGEST_HEADING = 40  # as it is repeated in notes
SHORTEST_SLIP = 4  # XP is no slip for HP
# Older rosters may keep notes under headings like these, so neither a near miss of one nor an odd cell is an error.
LENIENT = ("tags", "npc")
NO_SWITCH = "What stands under npc is neither yes nor no, so it is only a note."


class Roster(Model):
    file: str
    columns: Annotated[dict[str, Text], ByName] = {}  # noqa: RUF012
    ignore: Annotated[list[Text], listed()] = []  # noqa: RUF012

    def meaning(self, heading: str) -> str:
        if not heading or find(heading, self.ignore):
            return ""
        return str(get(self.columns, heading, heading))

    def is_header(self, row: list[str]) -> bool:
        return any(fold(get(self.columns, cell, cell)) == "name" for cell in row[:MOST_COLUMNS])


def _number(cell: str) -> str:
    """Tidy a number: a spreadsheet may write 55 as 55.0, and work out 50 * 1.1 as 55.000000000000007."""
    if _NEARLY_WHOLE.fullmatch(cell):
        return str(round(float(cell.replace(",", "."))))
    found = cell.endswith("0") and _WHOLE.fullmatch(cell)
    return found[1] if found else cell


def _number_or_error(cell: str, heading: str) -> str:
    if _ERROR.fullmatch(cell):
        return unreadable(f"the cell under {shown(heading)} holds the spreadsheet's error {cell}, and no value.")
    return _number(cell)


def _value(cell: str, heading: str) -> str:
    if len(cell) < 40 and _DATE.fullmatch(cell):
        return unreadable(f"{shown(cell)} looks like a date. Format the column as text, and type it again.")
    return _number_or_error(cell, heading)


@lru_cache(maxsize=MOST_COLUMNS)  # each block of a text asks again
def _refuse_slip(heading: str, meaning: str, known: tuple[str, ...]) -> None:
    """Refuse a heading that looks like a misspelt key. `meaning` is the heading, after any renaming by `columns`."""
    group, dot, _ = meaning.partition(".")
    for name in known:
        near = one_slip(meaning, name) or (dot and (fold(group) == fold(name) or one_slip(group, name)))
        if near and len(name) >= SHORTEST_SLIP:
            if meaning != heading:
                raise unknown("key", meaning, known, "columns", heading)
            example = f'{{ file = "mine.csv", columns = {{ "{printable(heading[:LONGEST_HEADING])}" = "notes" }} }}'
            raise InputError(
                f"unknown column {shown(heading)}.",
                hint=f"Did you mean {name!r}?",
                syntax=f"Or say what it is: rosters = [{example}].",
            )


def _refuse_repeats(given: Iterable[str]) -> None:
    seen = set()
    for name in given:
        if fold(name) in seen:
            raise InputError(f"two columns give {name}.")
        seen.add(fold(name))


class RosterColumns:
    """Each column, by its place, is a key of an entry, a field of a stat block, a note, or ignored."""

    def __init__(self, header: list[str], roster: Roster, game: Game[Any, Any]) -> None:
        if any(header[MOST_COLUMNS:]):
            raise InputError(f"a roster is limited to {MOST_COLUMNS:,} columns.")
        self.header, self.game = header[:MOST_COLUMNS], game
        self.paths: dict[int, tuple[str, ...]] = {}
        self.fields: dict[int, str] = {}
        self.notes: dict[int, str] = {}  # the heading, or none for the `notes` key itself
        self.lenient: dict[int, str] = {}
        meanings = list(map(roster.meaning, self.header))
        self.special = next((place for place, meaning in enumerate(meanings) if fold(meaning) in HEADINGS), None)
        self._sort(meanings)
        _refuse_repeats(self.fields.values())
        _refuse_repeats(map(".".join, self.paths.values()))
        self.name = next((place for place, path in self.paths.items() if path == ("name",)), None)
        self.kept_as_notes = self._only_notes(self.notes.values())

    def _only_notes(self, headings: Iterable[str]) -> str:
        descriptions = self.game.stat_blocks.descriptions
        others = ", ".join(
            heading for heading in dict.fromkeys(headings) if heading and not find(heading, descriptions)
        )
        return f"What stands under {others} is only a note, and is not played." if others else ""

    def _sort(self, meanings: list[str]) -> None:
        game = self.game
        published = game.stat_blocks.fields(meanings)
        keys = {"name": "name", **{key: key for key in game.entry.model_fields}, **game.columns()}
        keys = {name: path for name, path in keys.items() if name not in (*LENIENT, *OF_A_PLAN, "only_if")}
        proper = {fold(name): path for name, path in keys.items()}
        for place, meaning in enumerate(meanings):
            first, dot, rest = proper.get(fold(meaning), meaning).partition(".")
            key = proper.get(fold(first))
            if meaning in published:
                self.fields[place] = published[meaning]
            elif fold(meaning) in ("notes", "note"):
                self.notes[place] = ""
            elif fold(meaning) in LENIENT:
                self.lenient[place] = fold(meaning)
            elif key and not dot:
                self.paths[place] = (key,)
            elif key and key in game.path_keys.tables and rest.strip():
                self.paths[place] = (key, rest.strip())
            elif meaning:
                _refuse_slip(self.header[place], meaning, (*keys, *game.stat_blocks.headings))
                self.notes[place] = printable(" ".join(meaning.split())[:LONGEST_HEADING])

    def name_in(self, row: list[str]) -> str:
        return _number(row[self.name]) if self.name is not None and self.name < len(row) else ""

    def _with_specials(self, entry: Table, row: list[str]) -> tuple[Table, str]:
        """The entry with the traits that its special abilities name, and what to say of the columns that are notes."""
        place = self.special
        if place is None or place >= len(row) or WHOLE_ROW in entry:
            return entry, self.kept_as_notes
        if place in self.fields:
            return with_traits_left_over(entry, row[place], self.game), self.kept_as_notes
        played = with_traits_named(entry, row[place], self.notes[place], self.game)
        if played is entry:
            return entry, self.kept_as_notes
        return played, self._only_notes(heading for other, heading in self.notes.items() if other != place)

    def entry(self, row: list[str]) -> Table:
        keys: Table = {}
        nested: dict[str, Table] = {}
        cells = dict.fromkeys(self.fields.values(), "")
        notes: list[str] = []
        tags: list[str] = []
        remarks: list[str] = []
        for place, cell in enumerate(row):
            if not cell or cell in _DASHES or place == self.name:
                continue
            if place >= len(self.header) or not self.header[place]:
                return {WHOLE_ROW: unreadable(f"{shown(cell)} is under no heading. Is there a stray separator?")}
            if path := self.paths.get(place):
                table = nested.setdefault(path[0], {}) if len(path) > 1 else keys
                table[path[-1]] = _value(cell, self.header[place])
            elif place in self.fields:
                cells[self.fields[place]] = _number_or_error(cell, self.header[place])
            elif self.lenient.get(place) == "tags":
                tags += [] if problem_in(cell) or _ERROR.fullmatch(cell) else [_number(cell)]
            elif place in self.lenient:
                try:
                    if read_switch(_number(cell)):
                        keys["npc"] = True
                except InputError:
                    notes += [] if problem_in(cell) else [f"npc: {cell}"]
                    remarks.append(NO_SWITCH)
            elif place in self.notes and not problem_in(cell):
                notes.append(f"{self.notes[place]}: {_number(cell)}" if self.notes[place] else cell)
        for key, table in nested.items():
            keys[key] = [keys[key], table] if key in keys else table
        if notes:
            keys["notes"] = printable(" ".join("; ".join(notes).split()))
        if words := " ".join(printable("; ".join(tags)).split()):
            keys["tags"] = words
        if problem := next(filter(problem_in, cells.values()), None):
            return {WHOLE_ROW: problem}
        entry, kept_as_notes = self._with_specials(self.game.stat_blocks.entry(cells, keys), row)
        if remarks := [*filter(None, [kept_as_notes]), *remarks]:
            assumed = entry.get("assumed", [])
            entry["assumed"] = [*([assumed] if isinstance(assumed, str) else assumed), *remarks]
        return entry

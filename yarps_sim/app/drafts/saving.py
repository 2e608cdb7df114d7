"""From a draft back to its file. What the GM did not change stays as it was written, comments included."""

from collections import Counter
from collections.abc import MutableMapping
from typing import Any

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import file_keys, playing_keys, with_rows
from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, get
from yarps_sim.games.api.stat_blocks import over_row
from yarps_sim.scenarios.files.layers import OTHER_FILES
from yarps_sim.scenarios.files.read_toml import TEXT_OR_COMMENT
from yarps_sim.scenarios.files.write_toml import to_toml

SCRATCH = "scratch"  # an empty row: `from = "scratch"` keeps a creature apart from a roster's one of the same name


def is_same(first: Table, second: Table) -> bool:
    """Whether two tables are equal, with encounters and combatants in the same order, which changes the fights."""

    def order(table: Table) -> list[tuple[str, ...]]:
        places = (*tables.encounters(table), *(at for at, _, _ in tables.combatants(table)))
        return [tables.names_along(table, at) for at in places]

    return first == second and order(first) == order(second)


def _over_row(name: str, entry: Table, before: Any, rows: Table) -> Table:
    """The entry as a file with these rosters must give it."""
    kind = tables.look(before, ["from"])
    if (row := get(rows, str(kind or name))) is None:
        return entry
    if before is not None and over_row(row, tables.put(before, ["from"], None)) == entry:
        return dict(before)
    changes = tables.difference(row, entry, before)
    if over_row(row, changes) != entry:
        return {"from": SCRATCH, **entry}
    return {"from": kind, **changes} if kind else changes


def _keys_to_write(draft: Draft, before: Table, included: Table, rows: Table, other_files: Table) -> Table:
    """What the file itself must say, given what those other files give."""
    merged_before, table = merge(draft.origin.included, playing_keys(before)), draft.table
    for at, name, entry in tables.whole_entries(draft.table):
        written = tables.look(merged_before, tables.names_along(draft.table, at))
        table = tables.put(table, at, _over_row(name, entry, written, rows))
    if any(get(entry, "from") == SCRATCH for _, _, entry in tables.combatants(table)):
        other_files = tables.put(other_files, ["bestiary", SCRATCH], {})
    return tables.difference(included, table, before) | other_files


def _patch(document: MutableMapping[str, Any], before: Table, after: Table) -> None:
    for key in [key for key in before if key not in after]:
        del document[tables.spelled(dict(document), key)]
    for key, value in after.items():
        spelled = tables.spelled(dict(document), key)
        if isinstance(value, dict) and isinstance(before.get(key), dict):
            _patch(document[spelled], before[key], value)
        elif key not in before or before[key] != value:
            document[spelled] = value


def _in_place(text: str, before: Table, after: Table) -> str | None:
    """Edit the text in place. None if the result would not read back right, as after some renamings."""
    import tomlkit

    try:
        document = tomlkit.parse(text.removeprefix("\ufeff").replace("\xa0", " "))
        _patch(document, before, after)
        return patched if is_same(file_keys(patched := document.as_string(), ""), after) else None
    except (tomlkit.exceptions.TOMLKitError, ValueError, LookupError):  # tomlkit loses track of scattered tables
        return None


def _comments(text: str) -> Counter[str]:
    return Counter(found.strip() for found in TEXT_OR_COMMENT.findall(text) if found.startswith("#"))


def _text(text: str, before: Table, after: Table) -> str:
    """The file's new text. A comment that has lost its place goes to the top."""
    new = (text and _in_place(text, before, after)) or to_toml(after)
    return "".join(f"{comment}\n" for comment in (_comments(text) - _comments(new)).elements()) + new


def file_text(draft: Draft, alone: bool = False) -> str:
    """The draft as TOML. It keeps its includes, unless it must stand `alone` or a change cannot be laid over them."""
    origin = draft.origin
    before = file_keys(origin.text, origin.name)

    def reads_back(after: Table) -> bool:
        try:
            merged = merge(origin.included, playing_keys(after))
            return is_same(with_rows(merged, {SCRATCH: {}, **origin.rows}), draft.table)
        except InputError:
            return False

    if not alone:
        if origin.text and reads_back(before):
            return origin.text
        other_files = {key: before[key] for key in OTHER_FILES if key in before}
        if reads_back(after := _keys_to_write(draft, before, origin.included, origin.rows, other_files)):
            return _text(origin.text, before, after)
    # The includes are written out. So are the rows of any roster that is no longer named.
    rosters = {"rosters": before["rosters"]} if "rosters" in before and not alone else {}
    rows = {
        name: row
        for name, row in origin.rows.items()
        if not rosters or name not in origin.roster_rows or find(name, before.get("bestiary", {}))
    }
    other_files = rosters | ({"bestiary": rows} if rows else {})
    return _text(origin.text, before, _keys_to_write(draft, before, {}, origin.rows, other_files))

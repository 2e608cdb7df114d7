"""From a scenario file, with all that it includes, to a draft."""

import json
import posixpath
from collections.abc import Callable
from functools import cache, reduce

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import MOST_BYTES, Draft, Origin, check_rows, check_shape, checked
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, find, fold, get, unknown
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.stat_blocks import over_row
from yarps_sim.games.api.validation import as_table, known_keys
from yarps_sim.scenarios.files.finding import bundled
from yarps_sim.scenarios.files.layers import KEYS, OTHER_FILES
from yarps_sim.scenarios.files.read_toml import parse_toml
from yarps_sim.scenarios.rosters.reading import rows_from_bytes
from yarps_sim.scenarios.scenario import Scenario

ROSTERS = (".csv", ".tsv", ".xlsx")
Reader = Callable[[str], bytes | None]  # a file's bytes by its name, or None if it is not to be had


def no_files(name: str) -> None:
    """A reader that leaves only the bundled files."""


def check_size(data: bytes, name: str) -> bytes:
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is too large: the page reads files of up to {MOST_BYTES // 10**6} MB.")
    return data


def file_keys(text: str, name: str) -> Table:
    """One file's keys, as they will be after a trip through JSON."""
    return known_keys(json.loads(json.dumps(parse_toml(text.removeprefix("\ufeff"), name), default=str)), KEYS)


def _fetch(name: object, beside: str, suffix: str, read: Reader) -> tuple[str, bytes]:
    """Find a file as the command line does: beside the file that names it, and then among the bundled ones."""
    if not isinstance(name, str):
        raise InputError(f"{shown(name)} is not a file name.")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), name.replace("\\", "/")))
    if (data := read(path)) is not None:
        return path, check_size(data, path)
    if example := find(name, bundled(suffix)):
        return example, bundled(suffix)[example].read_bytes()
    if not beside:
        raise InputError(f"there is no file {shown(name)} here.")
    raise InputError(f"{beside} needs {shown(name)}, which the page cannot reach. Choose both files together.")


def _text(data: bytes, name: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InputError(f"{name} is not a scenario file, or was not saved as UTF-8 text.") from None


def _layers(name: str, text: str, read: Reader, opened: list[str]) -> list[tuple[str, Table]]:
    """Each file's name and keys, after all that it includes."""
    opened.append(name)
    if len(opened) > limits.FILES:
        raise InputError(f"{name} includes itself, or more than {limits.FILES} files are included.")
    keys, layers = file_keys(text, name), []
    for included in as_list(keys.get("include", [])):
        path, data = _fetch(included, name, ".toml", read)
        layers += _layers(path, _text(data, path), read, opened)
    return [*layers, (name, keys)]


def _rows(layers: list[tuple[str, Table]], read: Reader) -> Table:
    systems = [keys["system"] for _, keys in layers if "system" in keys]
    if not systems:
        raise InputError("this is not a scenario: it does not say which game it is for.")
    if len({game_called(system).name for system in systems}) > 1:
        raise InputError("these files are for different games.")
    rows: dict[str, tuple[str, Table]] = {}
    for name, keys in layers:
        if len(rosters := as_list(keys.get("rosters", []))) > limits.FILES:
            raise InputError(f"a scenario is limited to {limits.FILES} files.")
        for roster in rosters:
            path, data = _fetch(get(roster, "file") if isinstance(roster, dict) else roster, name, ".csv", read)
            found = rows_from_bytes(data, game_called(systems[0]), path, roster)
            rows |= {fold(row): (row, entry) for row, entry in found}
        with at("bestiary"):
            for row, entry in as_table(keys.get("bestiary", {})).items():
                rows[fold(row)] = (row, merge(rows.get(fold(row), (row, {}))[1], as_table(entry)))
        check_rows(rows)
    return dict(rows.values())


def playing_keys(keys: Table) -> Table:
    return {key: value for key, value in keys.items() if key not in OTHER_FILES}


def with_rows(table: Table, rows: Table) -> Table:
    """Each combatant laid over the row that it starts from."""
    check_shape(table)
    for path, name, entry in tables.whole_entries(table):
        kind = get(entry, "from")
        if (row := get(rows, str(kind or name))) is not None:
            whole = over_row(row, tables.put(entry, ["from"], None))
            table = tables.put(table, path, tables.as_a_guest(whole) if tables.is_guest(table, path) else whole)
        elif kind is not None:
            raise unknown("creature", kind, rows, name)
    return table


def table_of(scenario: Scenario) -> Table:
    """A draft's table for a scenario that a question has changed."""
    keys = scenario.to_dict()
    return with_rows(playing_keys(keys), keys.get("bestiary", {}))


def open_text(name: str, text: str, read: Reader) -> Draft:
    layers = _layers(name, text, read, [])
    rows = _rows(layers, read)
    included: Table = reduce(merge, (playing_keys(keys) for _, keys in layers[:-1]), {})
    table = checked(with_rows(merge(included, playing_keys(layers[-1][1])), rows))
    its_rosters = {"system": table["system"], "rosters": layers[-1][1].get("rosters", [])}
    return Draft(table, Origin(name, text, included, rows, list(_rows([(name, its_rosters)], read))))


def open_file(name: str, read: Reader = no_files) -> Draft:
    """A file that the reader has, or a bundled example."""
    path, data = _fetch(name, "", ".toml", read)
    return open_text(path, _text(data, path), read)


def open_chosen(files: dict[str, bytes], read: Reader) -> Draft:
    """Of the files chosen together, the scenario that no other includes. A browser gives no file's folder."""

    def chosen_first(path: str) -> bytes | None:
        return files.get(posixpath.basename(path)) or read(path)

    names = [name for name in files if not name.lower().endswith(ROSTERS)]
    names = [name for name in names if name.lower().endswith(".toml")] or names
    if not names:
        raise InputError(
            f"{next(iter(files))} is no scenario. To bring in its creatures, choose Spreadsheet, under Foes."
        )
    included = {
        posixpath.basename(str(other).replace("\\", "/"))
        for name in names
        for other in as_list(file_keys(_text(check_size(files[name], name), name), name).get("include", []))
    }
    tops = [name for name in names if name not in included] or names[:1]  # files in a circle are refused later
    if len(tops) > 1:
        raise InputError("choose one scenario at a time, together with any files that it includes.")
    return open_text(tops[0], _text(files[tops[0]], tops[0]), chosen_first)


_example = cache(open_file)


def examples() -> dict[str, Draft]:
    return {name: _example(name) for name in bundled(".toml")}

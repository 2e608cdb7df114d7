"""From values by path, or a file's keys with a `*`, to a table that makes those changes."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, fold, get
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.api.game import PathKeys
from yarps_sim.scenarios.files.read_toml import check_depth
from yarps_sim.scenarios.paths import Parts, nested, plain, split_path
from yarps_sim.scenarios.rosters.bestiary import Bestiary, row_for
from yarps_sim.scenarios.routes import chosen_route, lies_on, routes_of

PathValue = tuple[Parts, Any]


def read_changes(changes: object) -> list[PathValue]:
    if not isinstance(changes, Mapping):
        raise InputError(f'{shown(changes)} should be paths with values, like {{"foes.Orc.count": 7}}.')
    check_depth(dict(changes))
    return [(split_path(path), plain(value)) for path, value in changes.items()]


def _table_at(data: Any, path: Parts) -> Table:
    for part in path:
        data = get(data, part) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _starts_from(data: Table, path: Parts, bestiary: Bestiary) -> Table:
    """What lies under the keys of the combatant at this path: the hero with his gains so far, or a row."""
    hero = ("party", path[-1])
    if path[0] == "encounters" and fold(path[2]) != "foes" and get(_table_at(data, ("party",)), path[-1]) is not None:
        entry = merge(_starts_from(data, hero, bestiary), _table_at(data, hero))
        route = str(get(_table_at(data, path[:2]), "route") or chosen_route(data, routes_of(data)))
        for name, encounter in _table_at(data, path[:1]).items():
            if lies_on(encounter, route):
                entry = merge(entry, _table_at(encounter, ("gains", path[-1])))
            if fold(name) == fold(path[1]):
                break
        return entry
    row = row_for(path[-1], _table_at(data, path), bestiary)
    return row.entry if row else {}


def _data_along(data: Table, parts: Parts, bestiary: Bestiary) -> Table:
    """The data with what a combatant starts from, so that a path can reach into those lists too."""
    length = 4 if parts[0] == "encounters" else 2  # of the path to a combatant
    path = parts[:length]
    if len(parts) < length + 2 or fold(path[-2]) not in (*SIDES, "gains"):
        return data
    return merge(nested({}, path, _starts_from(data, path, bestiary)), data)


def table_for(changes: Iterable[PathValue], data: Table, bestiary: Bestiary, keys: PathKeys) -> Table:
    """A table that, laid over the data, makes the changes in their order."""
    table: Table = {}
    for parts, value in changes:
        so_far = merge(_data_along(data, parts, bestiary), table)
        table = merge(table, nested(so_far, parts, value, keys))
    return table


def starred(table: Table, start: Parts = ()) -> Iterator[PathValue]:
    """Each value of a file that lies under a `*`."""
    for key, value in table.items():
        parts = (*start, key)
        if isinstance(value, dict) and (value or key == "*") and parts != ("bestiary",):
            yield from starred(value, parts)
        elif "*" in parts:
            yield parts, value


def without_stars(table: Table) -> Table:
    """A file's other keys. A table that held nothing else goes too."""
    rest = {}
    for key, value in table.items():
        kept = without_stars(value) if isinstance(value, dict) else value
        if key != "*" and (kept or kept == value):
            rest[key] = kept
    return rest

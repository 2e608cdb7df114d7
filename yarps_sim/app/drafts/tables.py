"""Finding and changing things in a scenario's table. A name matches in any spelling, and a number is a position."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.forms.controls import KeyPath
from yarps_sim.scenarios.encounter_keys import FIGHT_KEYS

TablePath = Sequence[str | int]


def spelled(table: Table, part: str | int) -> str:
    """The table's own key for this name or position."""
    if isinstance(part, int):
        return list(table)[part]
    return part if part in table else find(part, table) or part


def look(value: Any, path: TablePath) -> Any:
    """The value at a path, or None if there is none."""
    for part in path:
        if isinstance(value, dict) and (isinstance(part, str) or part < len(value)):
            value = value.get(spelled(value, part))
        elif isinstance(value, list) and isinstance(part, int) and part < len(value):
            value = value[part]
        else:
            return None
    return value


def put(old: Any, path: TablePath, value: Any) -> Any:
    """A copy with that value at the end of the path, or with nothing there if it is None."""
    if not path:
        return value
    part = path[0]
    inner = put(look(old, [part]), path[1:], value)
    if isinstance(part, int) and not isinstance(old, dict):
        items = old if isinstance(old, list) else []
        return [item for item in (*items[:part], inner, *items[part + 1 :]) if item is not None]
    table = old if isinstance(old, dict) else {}
    return {key: item for key, item in {**table, spelled(table, part): inner}.items() if item is not None}


def pruned(table: Table, path: TablePath) -> Table:
    """A copy without the empty tables and lists along a path."""
    for length in range(len(path), 0, -1):
        if look(table, path[:length]) in ({}, []):
            table = put(table, path[:length], None)
    return table


def names_along(table: Table, path: TablePath) -> tuple[str, ...]:
    """The path with names in place of positions."""
    return tuple(spelled(look(table, path[:depth]) or {}, part) for depth, part in enumerate(path))


def encounters(table: Table) -> list[KeyPath]:
    """The path to each encounter. A single fight is the table itself."""
    if "encounters" not in table:
        return [()]
    return [("encounters", number) for number in range(len(table["encounters"]))]


def sides(table: Table) -> list[KeyPath]:
    """The path to the party, and to each encounter's foes and its own changes to the party."""
    return [
        ("party",),
        *((*at, side) for at in encounters(table) for side in ("party", "foes") if at or side == "foes"),
    ]


def combatants(table: Table) -> Iterator[tuple[KeyPath, str, Table]]:
    """Each combatant's path, name and entry."""
    for side in sides(table):
        for number, (name, entry) in enumerate((look(table, side) or {}).items()):
            yield (*side, number), name, entry


def is_combatant(at: TablePath) -> bool:
    return len(at) > 1 and at[-2] in ("party", "foes")


def is_changed_hero(table: Table, at: TablePath) -> bool:
    """Whether it is what one encounter changes of a hero, and so no whole entry. Any other name there is a guest."""
    return len(at) > 2 and at[-2] == "party" and bool(find(name_at(table, at), table.get("party", {})))


def is_guest(table: Table, at: TablePath) -> bool:
    return len(at) > 2 and at[-2] == "party" and not is_changed_hero(table, at)


def as_a_guest(entry: Table) -> Table:
    """The entry, saying outright whether the guest is an npc. That also tells a guest from a misspelt hero."""
    return entry if find("npc", entry) else {**entry, "npc": True}


def for_side(entry: Table, side: TablePath, is_guest: bool = False) -> Table:
    """The entry as it joins that side. One who was kept as a guest can come back as a foe."""
    if side[-1] == "foes":
        return dict(put(entry, ["npc"], None))
    return as_a_guest(entry) if is_guest or len(side) > 1 else entry


def as_a_day(table: Table, name: str) -> Table:
    """A single fight as the first encounter of a day."""
    first = {key: value for key, value in table.items() if key in FIGHT_KEYS}
    rest = {key: value for key, value in table.items() if key not in FIGHT_KEYS}
    return rest | {"encounters": {name: first} if first else {}}


def whole_entries(table: Table) -> list[tuple[KeyPath, str, Table]]:
    """The combatants, without the changes to heroes."""
    return [one for one in combatants(table) if not is_changed_hero(table, one[0])]


def name_at(table: Table, at: TablePath) -> str:
    return names_along(table, at)[-1]


def just_one(entry: Table) -> Table:
    """A combatant's entry without its `count`."""
    return dict(put(entry, ["count"], None))


def twin(table: Table, side: TablePath, name: str, entry: Table) -> KeyPath | None:
    """The group of that side to which one more of this creature belongs, even if its name had to be numbered."""
    for number, (called, other) in enumerate((look(table, side) or {}).items()):
        is_namesake = fold(name) in (fold(called), fold(re.sub(r" \(\d+\)$", "", called)))
        is_counted = str(get(other, "count", 1)).isdecimal()  # and not rolled
        if is_namesake and is_counted and just_one(other) == just_one(entry):
            return (*side, number)
    return None


def renamed(table: Table, old: str, new: str) -> Table:
    return {new if name == old else name: value for name, value in table.items()}


def free_name(wanted: str, taken: Table) -> str:
    """An unused name such as `Orc (2)`. `Orc 2` would clash with the second member of a group of orcs."""
    used = set(map(fold, taken))
    names = (f"{wanted} ({number})" if number > 1 else wanted for number in count(1))
    return next(name for name in names if fold(name) not in used)

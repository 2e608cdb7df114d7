"""Finding and changing things in a scenario's table. A name matches in any spelling, and a number is a position."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count
from typing import Any

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.forms.controls import KeyPath
from yarps_sim.games.traits.condition_words import of_encounter
from yarps_sim.scenarios.encounter_keys import FIGHT_KEYS

TablePath = Sequence[str | int]
SIDES = ("party", "gains", "foes")  # the keys that hold combatants
EVERYONE = "*"  # in place of a hero's name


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


def difference(base: Table, wanted: Table, written: Any = None) -> Table:
    """What to lay over `base`, with whatever was `written` already. A key that must go cannot be expressed."""
    changes = {}
    for key, value in wanted.items():
        under, before = get(base, key), look(written, [key])
        if isinstance(under, dict) and isinstance(value, dict):
            if (inner := difference(under, value, before)) or before is not None:
                changes[key] = inner
        elif under != value or before is not None:
            changes[key] = value
    return changes


def names_along(table: Table, path: TablePath) -> tuple[str, ...]:
    """The path with names in place of positions."""
    return tuple(spelled(look(table, path[:depth]) or {}, part) for depth, part in enumerate(path))


def encounters(table: Table) -> list[KeyPath]:
    """The path to each encounter. A single fight is the table itself."""
    if "encounters" not in table:
        return [()]
    return [("encounters", number) for number in range(len(table["encounters"]))]


def route_of(encounter: Table) -> str:
    return route if isinstance(route := look(encounter, ["route"]), str) else ""


def routes(table: Table) -> list[str]:
    named = (route_of(look(table, at)) for at in encounters(table) if at)
    return list({fold(route): route for route in named if route}.values())


def earlier(table: Table, at: TablePath) -> list[KeyPath]:
    """The encounters that can come before this one: all but those of another route."""
    route = fold(route_of(look(table, at)))
    before = encounters(table)[: int(at[1])] if at else []
    return [other for other in before if not route or fold(route_of(look(table, other))) in ("", route)]


def earlier_outcomes(table: Table, at: TablePath) -> list[str]:
    """The conditions on earlier encounters that are offered for this one, the latest encounter's first."""
    offered = []
    for other in reversed(earlier(table, at)):
        facts = ["lost", "won", "played"] + ([] if look(table, [*other, "hazard"]) else ["foes_fled", "party_fled"])
        offered += [of_encounter(name_at(table, other), fact) for fact in facts]
        offered.append(f"not {of_encounter(name_at(table, other), 'played')}")
    return offered


def sides(table: Table) -> list[KeyPath]:
    """The path to the party, and to each encounter's foes, its own changes to the party, and the heroes' gains."""
    return [("party",), *((*at, side) for at in encounters(table) for side in SIDES if at or side == "foes")]


def combatants(table: Table) -> Iterator[tuple[KeyPath, str, Table]]:
    """Each combatant's path, name and entry."""
    for side in sides(table):
        for number, (name, entry) in enumerate((look(table, side) or {}).items()):
            yield (*side, number), name, entry


def is_combatant(at: TablePath) -> bool:
    return len(at) > 1 and at[-2] in SIDES and len(at) % 2 == 0


def is_changed_hero(table: Table, at: TablePath) -> bool:
    """Whether it is a hero's gains or what one encounter changes of him, and so no whole entry."""
    if len(at) <= 2 or at[-2] == "foes":
        return False
    return at[-2] == "gains" or bool(find(name_at(table, at), [EVERYONE, *table.get("party", {})]))


def before_gains(table: Table, at: TablePath) -> Table:
    """The hero to whom these gains come, with all his earlier ones."""
    name = name_at(table, at)
    gains = (look(table, [*other, "gains", one]) or {} for other in earlier(table, at[:2]) for one in (EVERYONE, name))
    return reduce(merge, gains, look(table, ["party", name]) or {})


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

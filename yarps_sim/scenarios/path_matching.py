"""Which places in a scenario a path stands for."""

from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, choose, find, fold, get, unknown
from yarps_sim.combat.shape import SIDES
from yarps_sim.scenarios.encounters import written_sides
from yarps_sim.scenarios.files.layers import KEYS
from yarps_sim.scenarios.paths import Parts, expand, join_path
from yarps_sim.scenarios.rosters.bestiary import Bestiary
from yarps_sim.scenarios.routes import chosen_route, lies_on, routes_of

_CHANGEABLE = [key for key in KEYS if key not in ("include", "rosters")]
_FOR_EVERY_HERO = (("encounters", "party", "*"), ("encounters", "gains", "*"))  # without the encounter's name


def keys_along(table: Any, place: Parts) -> int:
    """How many of a path's parts the table has."""
    if not place or not isinstance(table, dict) or (key := find(place[0], map(str, table))) is None:
        return 0
    return 1 + keys_along(table.get(key), place[1:])


def _unknown_path(parts: Parts, data: Table) -> InputError:
    combatants = [join_path((*path, name)) for path, side in written_sides(data).items() for name in side]
    return unknown("path", join_path(parts), combatants)


def _check_combatant(path: Parts, data: Table, bestiary: Bestiary) -> None:
    """Refuse a path into a combatant who is neither in the scenario nor in a roster."""
    length = 3 if path[0] == "encounters" else 1  # of the path to a side
    side, rest = path[:length], path[length:]
    if len(rest) < 2 or fold(side[-1]) not in SIDES or keys_along(data, path) > length:
        return
    if path[0] == "encounters" and keys_along(data, path) < 2:
        raise unknown("encounter", path[1], data.get("encounters", ()))
    name, key = rest[:2]
    if name == "*" and length == 1:
        raise InputError("there is nobody here for a * to stand for.", *side)
    if length > 1 and fold(side[-1]) == "party":
        return  # the encounter's reader tells heroes from guests
    if fold(name) not in bestiary and fold(key) != "from":
        present = written_sides(data).get((*side[:-1], fold(side[-1])), {})
        raise unknown("combatant", name, [*present, *(row.name for row in bestiary.values())], *side)


def _places_in_a_rule(parts: Parts, data: Table, default_rules: Table) -> list[Parts]:
    """A `*` in one of the rules' tables stands for the game's own names too, and not only for the scenario's."""
    found = list(expand({"rules": merge(default_rules, data.get("rules", {}))}, parts))
    if not found or any(path[-1] == "*" for path in found):
        before = join_path(parts[: parts.index("*")])
        raise InputError(f"{before} has no names for a * to stand for.", join_path(parts))
    return found


def is_for_all_now(parts: Parts) -> bool:
    return len(parts) > 2 and fold(parts[0]) == "now" and fold(parts[1]) in SIDES and parts[2] == "*"


def _names_now(side: str, data: Table) -> list[str]:
    """All of a side in the fight in progress, and not only those whom `[now]` names already."""
    now, sides = data["now"] if isinstance(data.get("now"), dict) else {}, written_sides(data)
    route = chosen_route(data, routes_of(data))
    first = next((name for name, table in data.get("encounters", {}).items() if lies_on(table, route)), "")
    encounter = find(str(get(now, "encounter", first)), data.get("encounters", {})) or first
    groups = merge(sides.get(("encounters", encounter, side), {}), sides.get((side,), {}))
    entries = {name: entry if isinstance(entry, dict) else {} for name, entry in groups.items()}
    named = list(get(now, side)) if isinstance(get(now, side), dict) else []
    for name, entry in entries.items():
        # To say anything of a lone combatant is to say that he is there.
        if get(entry, "only_if") and get(entry, "count", 1) == 1 and not find(name, named):
            raise InputError(f"a * would bring in {name}, who may not be there. Name those to change.", "now", side)
    return [*(name for name, entry in entries.items() if get(entry, "count") != 0), *named]


def places(parts: Parts, data: Table, bestiary: Bestiary, default_rules: Table) -> list[Parts]:
    """Every place that a path names, in the scenario's spelling. In a series, `foes` reaches into each encounter."""
    parts = (choose("path", parts[0], _CHANGEABLE), *parts[1:])
    if parts[0] == "rules" and "*" in parts[2:]:
        return _places_in_a_rule(parts, data, default_rules)
    if is_for_all_now(parts):
        found = [(*parts[:2], name, *parts[3:]) for name in _names_now(fold(parts[1]), data)]
    elif "encounters" in data and parts[0] == "foes":
        found = [path for path in expand(data, ("encounters", "*", *parts)) if keys_along(data, path) > 3]
    elif tuple(map(fold, parts[:4])) == ("encounters", "*", "foes", "*") and "encounters" in data:
        found = [path for path in expand(data, parts) if keys_along(data, path) > 3]  # a hazard has no foes
    elif "encounters" in data and (parts[0], *map(fold, parts[2:4])) in _FOR_EVERY_HERO and parts[4:]:
        heroes = {fold(parts[2]): dict.fromkeys(data.get("party", {}), Table())}
        found = list(expand(merge({"encounters": dict.fromkeys(data["encounters"], heroes)}, data), parts))
    else:
        found = list(expand(data, parts))
    if not found or any(path[-1] == "*" or "*" in path[:-2] for path in found):
        raise _unknown_path(parts, data)
    for path in found:
        _check_combatant(path, data, bestiary)
    return found

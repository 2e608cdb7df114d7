"""Refusing a path that would add a name which nothing uses, since that is most likely a misspelling."""

from collections.abc import Iterator

from yarps_sim.base.names import find, fold, get, nearest, unknown
from yarps_sim.scenarios.contents import Contents
from yarps_sim.scenarios.files.read_toml import items_in
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts, join_path


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in items_in(value):
        yield from _texts(item)


def _group_along(parts: Parts, contents: Contents) -> tuple[Parts, GroupEntry | None]:
    """The group that a path leads into, with the group's path."""
    folded = tuple(map(fold, parts))
    for path, group in contents.groups:
        if tuple(map(fold, path)) == folded[: len(path)]:
            return path, group
    return (), None


def check_name_in_combatant(parts: Parts, old: Contents, new: Contents) -> None:
    """A path may give a combatant a new named value only if the rules know the name, or he comes to use it."""
    if len(parts) < 4 or ">" in parts[-1]:
        return
    game = old.rules.game
    standard = game.standard_names(old.rules.rules)
    if not (key := find(parts[-2], standard)):
        return
    (path, before), (_, after) = _group_along(parts, old), _group_along(parts, new)
    if not before or not after or len(path) != len(parts) - 2:
        return
    known = [*standard[key], *game.names_under(before.sheet, key)]
    used = [str(get(after.entry, naming)) for naming in game.path_keys.naming]
    if not find(parts[-1], [*known, *used]):
        syntax = f'To add one, give a table: {join_path(parts[:-1])}={{"{parts[-1]}" = ...}}.'
        raise unknown("name", parts[-1], dict.fromkeys(known), *parts[:-1], syntax=syntax)


def check_name_in_rules(parts: Parts, old: Contents, new: Contents) -> None:
    """A path may add a name to one of the rules' tables only if something uses it."""
    if parts[0] != "rules" or len(parts) != 3:
        return
    _, rule, name = parts
    known = getattr(old.rules.rules, fold(rule), None)
    if not isinstance(known, dict) or not all(isinstance(key, str) for key in known) or find(name, known):
        return
    users = [new.rules.table, *(group.entry for _, group in new.groups)]
    # Without combatants, as in a check, only a near miss is taken for a mistake.
    if not find(name, _texts(users)) and (old.party or nearest(name, known)):
        raise unknown("name", name, known, "rules", rule)

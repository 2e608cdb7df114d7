"""Laying one table over another, as a file is laid over those that it includes."""

from collections.abc import Iterable, Mapping
from typing import Any

from yarps_sim.base.names import Table, find, fold

FIRST_SETTING = "first_setting"  # holds the D6 of `poison = "D6"` where that is merged with a table of settings

EDITED_LISTS = ("traits", "abilities")  # of a combatant in any game. A table laid over one is added to it, as an edit
SPELLED_FREELY = ("abilities", "table")  # one entry of these can have several spellings, and the last counts


def name_first_setting(given: Mapping[str, Any], settings: Iterable[str]) -> Table:
    """The table, with a value that was given without a name under the name of the first setting. The later counts."""
    first = next(iter(settings), None)
    if FIRST_SETTING not in given or first is None:
        return {name: value for name, value in given.items() if name != FIRST_SETTING}
    spellings = (FIRST_SETTING, find(first, given))
    return {first if name in spellings else name: value for name, value in given.items()}


def _is_bare_setting(value: object, under: str) -> bool:
    """Whether a plain value stands for a first setting, as in `poison = "D6"`."""
    if under == "traits" and isinstance(value, list):
        return True
    is_plain = under in ("traits", "rules") and type(value) in (int, float, str)
    return is_plain and fold(str(value)) not in ("true", "false")


def merge(old: Mapping[str, Any], new: Mapping[str, Any], under: str = "") -> Table:
    """`new` laid over `old`, key by key. Neither is changed. `under` is the key that holds both."""
    merged = dict(old)
    spelled = {fold(key): key for key in old}
    for name, value in new.items():
        key = spelled.get(fold(name), name)
        before = merged.get(key)
        if isinstance(value, dict) and _is_bare_setting(before, under):
            before = {FIRST_SETTING: before}
        elif before and isinstance(before, dict) and _is_bare_setting(value, under):
            value = {FIRST_SETTING: value}
        if isinstance(before, dict) and isinstance(value, dict):
            if fold(key) in SPELLED_FREELY or FIRST_SETTING in before or FIRST_SETTING in value:
                before = {kept: item for kept, item in before.items() if find(kept, value) is None}  # new keys go last
            value = merge(before, value, fold(key))
        elif fold(key) in EDITED_LISTS and isinstance(before, list | str) and isinstance(value, dict):
            value = [*([before] if isinstance(before, str) else before), value]
        elif value is True and isinstance(before, dict):
            value = before  # switching on a house rule keeps its settings
        merged[key] = value
    return merged

"""Finding a file's other mistakes: set the faulty key aside, and read the rest again.

What is set aside can cause errors of its own, as when a condition names a foe who has gone. Those are never reported.
"""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, nearest
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.api.validation import known_keys
from yarps_sim.games.forms.combatant import Forms
from yarps_sim.scenarios.files.layers import KEYS, Layer
from yarps_sim.scenarios.paths import Parts

SECONDS = 1  # of work, after which the mistakes so far are given
FOUNDATIONS = ("system", "rosters", "bestiary", "rules", "traits", "party", "foes", "encounters")  # all depends on them
STAND_IN = "Stand-in"  # for a side that has lost everyone, so that its encounter is still compiled


def _key_in(value: Any, part: str) -> str | int | None:
    """The key of a table, or the index of a table in a list, that one part of an error's path means."""
    if isinstance(value, dict):
        return find(part, value)
    is_item = isinstance(value, list) and part.isdecimal() and 0 < int(part) <= len(value)
    return int(part) - 1 if is_item and isinstance(value[int(part) - 1], dict) else None


def _written_part(value: Any, path: Parts) -> Parts:
    """As much of the path as is written. It never ends in an item of a list, since the others would be renumbered."""
    if not path or (key := _key_in(value, path[0])) is None:
        return ()
    rest = _written_part(value[key], path[1:])
    return (path[0], *rest) if rest or isinstance(key, str) else ()


def _changed(value: Any, path: Parts, change: Callable[[Table, str], Table]) -> Any:
    """A copy, with `change` made to the table that holds the path's last key, if there is one."""
    if (key := _key_in(value, path[0])) is None:
        return value
    if len(path) == 1:
        return change(value, key) if isinstance(key, str) else value
    copy = value.copy()
    copy[key] = _changed(value[key], path[1:], change)
    return copy


def _is_a_combatant(path: Parts) -> bool:
    if path[:1] == ("encounters",):
        return len(path) == 4 and path[2] in (*SIDES, "gains")
    return len(path) == 2 and path[0] in SIDES


def _owner(path: Parts) -> Parts:
    """The combatant within whom a key lies, or else the table that has it."""
    return next(
        (path[:length] for length in (2, 4) if length < len(path) and _is_a_combatant(path[:length])), path[:-1]
    )


def _folded(path: Parts) -> Parts:
    return tuple(map(fold, path))


class _Mender:
    def __init__(self, layers: Sequence[Layer], forms: Forms) -> None:
        self.layers, self.forms = list(layers), forms
        self.touched: list[Parts] = []  # folded: each key that has been taken out, or respelt
        self.lacking: set[Parts] = set()  # the owners that have lost a key
        self.lost_names: set[str] = set()
        self.lost_text = ""
        self.reported: set[str] = set()  # causes
        self.sources: set[tuple[str, str]] = set()  # and each with the file or row that it is in

    def caused(self, error: InputError) -> bool:
        """Whether the error may come from what has been set aside."""
        path = _folded(error.path)
        if any(path[: len(one)] == one or one[: len(path)] == path for one in self.touched):
            return True
        if error.cause in self.reported:  # the same slip made twice, unless it is in a row that both start from
            is_unwritten = _is_a_combatant(place := self._place(error.path)) and len(place) < len(path)
            return is_unwritten and (error.source, error.cause) in self.sources
        if error.unknown_name:
            name = fold(error.unknown_name)
            return name in self.lost_text or re.sub(r"_\d+$", "", name) in self.lost_names  # or a member of a group
        if error.stands_alone or error.pointer:
            return False
        words = fold(re.sub(r"\W", " ", f"{error.cause} {error.hint}"))
        whose = path if _is_a_combatant(path) else _owner(path)
        words += f"_{whose[-1]}" if _is_a_combatant(whose) else ""  # a hero's gains lie over what he has lost
        return _owner(path) in self.lacking or any(f"_{name}_" in f"_{words}_" for name in self.lost_names)

    def note(self, error: InputError) -> None:
        self.reported.add(error.cause)
        self.sources.add((error.source, error.cause))

    def _place(self, path: Parts) -> Parts:
        """The key to set aside. An encounter's may be the file's default for all of them."""

        def deepest(parts: Parts) -> Parts:
            return max((_written_part(layer.table, parts) for layer in self.layers), key=len)

        place = deepest(path)
        is_of_the_file = len(place) == 2 and place[0] == "encounters" and path[2:3] not in ((), ("party",), ("rules",))
        return (is_of_the_file and deepest(path[2:])) or place

    def _everywhere(self, place: Parts, change: Callable[[Table, str], Table]) -> None:
        self.layers = [replace(layer, table=_changed(layer.table, place, change)) for layer in self.layers]

    def _without(self, place: Parts, table: Table, key: str) -> Table:
        """An encounter and a hazard leave a stand-in, and so does the last of a side."""
        self.lost_text += f" {fold(key)} {fold(repr(table[key]))}"
        rest = {name: value for name, value in table.items() if name != key}
        if place[0] == "encounters" and place[2:] in ((), ("hazard",)):
            return {**table, key: self.forms.first_hazard if place[2:] else {"hazard": self.forms.first_hazard}}
        if _is_a_combatant(place) and not rest and (len(place) == 2 or place[2] == "foes"):
            return {STAND_IN: self.forms.monster}
        return rest

    def mend(self, error: InputError) -> bool:
        """Respells the faulty key, or takes it out. Gives whether the rest can be read without it."""
        written, before = self._place(error.path), self.layers
        place = _folded(written)
        if not place or (len(place) == 1 and place[0] in FOUNDATIONS):
            return False
        if len(error.path) == 2 and place[0] == "encounters":  # it is past a limit, and must be refused quickly
            return False
        if written[-1] == error.unknown_name and (guess := nearest(written[-1], error.allowed or ())):
            self._everywhere(place, lambda table, key: {guess if one == key else one: table[one] for one in table})
            self.lost_text += f" {place[-1]}"
            self.touched.append((*place[:-1], fold(guess)))
        else:
            self._everywhere(place, lambda table, key: self._without(place, table, key))
            self.touched.append(place)
            self.lacking |= {_owner(place), place[:-2]} if _is_a_combatant(place) else {_owner(place)}
            self.lost_names |= {place[-1], *(place[1:] if place[0] in ("traits", "rules") else _owner(place)[-1:])}
        return self.layers != before


def _with_known_keys(layer: Layer) -> Layer:
    try:
        return replace(layer, table=known_keys(layer.table, KEYS))
    except InputError as error:
        error.source = layer.source
        raise


def more_mistakes(
    first: InputError, layers: Sequence[Layer], forms: Forms, read: Callable[[list[Layer]], object]
) -> None:
    """Give `first` its `others`. `layers` may have unknown keys, and `read` raises the first mistake in some layers."""
    mender, error, deadline = _Mender(layers, forms), first, time.process_time() + SECONDS
    mender.note(first)
    while len(first.others) < limits.MISTAKES and time.process_time() < deadline:
        if not mender.mend(error):
            return
        try:
            read([_with_known_keys(layer) for layer in mender.layers])
            return
        except InputError as later:
            error = later
        if error.path and not mender.caused(error):
            first.others.append(error)
            mender.note(error)

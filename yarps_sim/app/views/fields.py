"""A form's controls, filled in: each with its value, its mistake, and the action that changes it."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

from yarps_sim.app.drafts.mistakes import Mistake
from yarps_sim.app.drafts.tables import TablePath, look
from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.stat_blocks import problem_in
from yarps_sim.games.forms.controls import Control, Fieldset, KeyPath, controls, words


def element_id(*parts: object) -> str:
    """An id that is the same each time the page is drawn, so that the browser keeps the element and its focus."""
    return f"e{zlib.crc32(json.dumps(parts).encode()):x}"


def as_typed(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(as_typed, value))
    if isinstance(value, dict):
        return ", ".join(f"{key} {as_typed(item)}" for key, item in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


@dataclass(frozen=True)
class FilledControl:
    control: Control
    id: str
    value: Any
    action: Table
    mistake: str

    @property
    def text(self) -> str:
        return "" if problem_in(self.value) else as_typed(self.value)

    @property
    def is_on(self) -> bool:
        return self.value is not None and fold(self.text) not in ("no", "n", "false", "0")

    @property
    def given(self) -> str:
        if self.value is None or self.control.kind in ("add", "button"):
            return ""
        if self.control.kind == "notes":
            return self.text
        if self.control.kind == "switch":
            return self.control.label if self.is_on else ""
        chosen = [label for _, label, is_chosen in self.options if is_chosen] if self.control.kind == "choice" else []
        return f"{self.control.label}: {chosen[0] if chosen else self.text}"

    @property
    def options(self) -> list[tuple[str, str, bool]]:
        """Each one's value as JSON, its words, and whether it is chosen. A value that is not offered is added."""
        choices, now = list(self.control.choices), fold(self.text)
        is_blank = self.value is None or now == fold(self.control.blank)
        if not is_blank and not any(fold(as_typed(value)) == now for value, _ in choices):
            choices.append((self.value, self.text or "Could not be read"))
        options = [(json.dumps(value), label, fold(as_typed(value)) == now) for value, label in choices]
        if choices[:1] == [(self.control.default, self.control.blank)]:
            return options  # the first says the blank outright
        if self.control.blank or self.value is None:
            # One that says the same as the blank, such as the usual die, would be offered twice.
            options = [option for option in options if option[1] != self.control.blank or option[2]]
            if not any(label == self.control.blank for _, label, _ in options):
                options.insert(0, ("null", self.control.blank, not any(chosen for _, _, chosen in options)))
        return options


@dataclass(frozen=True)
class FilledFieldset:
    section: Fieldset
    id: str
    items: list["FilledControl | FilledFieldset"]
    removal: Table | None
    has_mistake: bool

    @property
    def given(self) -> str:
        """What is filled in, to be seen while it is folded."""
        text = "; ".join(filter(None, (item.given for item in self.items)))
        return text if len(text) <= 140 else text[:139] + "…"


def _shared(key: KeyPath, place: tuple[str, ...]) -> int:
    """How far a control's key agrees with the place of a mistake."""
    folded = [str(part + 1) if isinstance(part, int) else fold(part) for part in key]
    return len(list(takewhile(bool, map(eq, folded, place))))


def _at_fault(offered: Sequence[Control], mistake: Mistake) -> Control | None:
    """The control nearest to the mistake's place. If none lies that way, the first whose key the message names."""
    nearest = max(offered, key=lambda control: _shared(control.key, mistake.key), default=None)
    if nearest and _shared(nearest.key, mistake.key):
        return nearest
    text = re.sub(r"'.*?'", "", mistake.text.lower())
    return next((one for one in offered if re.search(rf"\b{re.escape(words(one.key[0]).lower())}\b", text)), None)


class Form:
    """A filled form. `stray` is a mistake that fits no field, and `first_wrong` the id of the field that has one."""

    def __init__(
        self,
        at: TablePath,
        items: Sequence[Control | Fieldset],
        values: Table,
        mistake: Mistake | None,
        do: str = "set",
    ) -> None:
        self._at, self._values, self._do = list(at), values, do
        self._wrong, self.told = None, ""
        if mistake and not mistake.is_gap and (wrong := _at_fault(list(controls(items)), mistake)):
            self._wrong = wrong
            self.told = mistake.text if wrong.kind in ("choice", "button") else mistake.text + mistake.allowed
        self.stray = mistake.text + mistake.allowed if mistake and not mistake.is_gap and not self._wrong else ""
        self.first_wrong = self._id(self._wrong) if self._wrong else ""
        is_exact = self._wrong and mistake and len(mistake.key) >= len(self._wrong.key)
        self.wrong_label = self._wrong.label if self._wrong and is_exact else ""
        self.items = [self._filled(item, ()) for item in items]

    def _id(self, control: Control) -> str:
        return element_id(
            self._at, control.key, control.kind, control.label if control.kind in ("add", "button") else ""
        )

    def _filled(self, item: Control | Fieldset, within: tuple[str, ...]) -> FilledControl | FilledFieldset:
        if isinstance(item, Control):
            action = {"do": self._do, "at": self._at, "key": item.key, "kind": item.kind, "gives": item.gives}
            mistake = self.told if item is self._wrong else ""
            return FilledControl(item, self._id(item), look(self._values, item.key), action, mistake)
        within = (*within, item.title)
        first = next(controls(item.items), None)
        removal = {"do": "set", "at": self._at, "key": item.removes, "kind": "button", "gives": None}
        return FilledFieldset(
            item,
            element_id(self._at, within, first.key[0] if first and not item.title else ""),
            [self._filled(inner, within) for inner in item.items],
            removal if item.removes else None,
            any(control is self._wrong for control in controls(item.items)),
        )

"""The state of many fights at once: one row for each changing stat of each member, one lane a fight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.combat import Member
from yarps_sim.engine.draws import Draws, Rolls
from yarps_sim.engine.layout import CROWD, Layout
from yarps_sim.engine.line import Line

Key = tuple[Any, ...]
Tags = dict[str | int, Ints]


class TooNarrow(Exception):
    """A house rule or an exploding die outgrew the integer type. The fights are played again, wider."""


class Ledger(Protocol):
    def note(self, key: Key, amounts: Ints, lanes: Ints | None) -> None: ...
    def count(self, key: Key, number: int, active: Ints | None, lanes: Ints | None) -> None: ...


@dataclass(frozen=True)
class Event:
    """One line of a replay."""

    round: int
    kind: str
    actor: Member | None
    target: Member | None
    facts: dict[str, Any]


class Side:
    __slots__ = ("crowd", "index", "layout", "left", "line", "members", "packed", "rows", "size", "values")

    def __init__(self, layout: Layout, index: int, values: Ints, records: Ints | None) -> None:
        self.layout, self.index, self.values, self.rows = layout, index, values, layout.rows[index]
        self.members = layout.combat.sides[index]
        self.size = len(self.members)
        self.crowd = self.size > CROWD
        self.line = None if records is None else Line(layout.formations[index], records)
        self.packed = self.line.formation.packed if self.line else ()
        self.left = values[self.rows["left"].start]  # how many stand

    def fixed(self, name: str) -> Ints:
        return self.layout.fixed[self.index].get(name, self.layout.zero)

    def __getitem__(self, name: str) -> Ints:
        """(members, fights), or something that broadcasts to it."""
        if name in self.rows:
            return self.values[self.rows[name]]
        return self.fixed(name).reshape(-1, 1)

    def cells(self, members: Ints, lanes: Ints | None) -> Ints:
        """Places in a flattened (members, fights) array."""
        cells: Ints = members.astype(np.intp) * self.left.size
        cells += np.arange(members.size) if lanes is None else lanes
        return cells

    def recount(self, lanes: Ints | slice) -> None:
        """After members have been carried over, or have joined. Only a line with nothing packed can be joined."""
        standing = self["standing"][:, lanes]
        self.left[lanes] = standing.sum(axis=0)
        if self.line:
            self.line.records[lanes] = records = self.line.formation.form(standing, {})
            self["slot"][:, lanes] = records.argsort().T


@dataclass
class Context:
    """What all the lanes of one encounter share."""

    layout: Layout
    ledger: Ledger
    name: str = ""
    round: int = 0
    log: list[Event] | None = None
    scripted: Rolls | None = None


class Field:
    """`tags` are arrays that stay with their fights: `keys`, a crowd's line under its side, and some as needed."""

    def __init__(self, context: Context, values: Ints, tags: Tags) -> None:
        self.context, self.values, self.tags = context, values, tags
        self.size = values.shape[1]
        self.sides = Side(context.layout, 0, values, tags.get(0)), Side(context.layout, 1, values, tags.get(1))

    def rolls(self, member: Member) -> Rolls:
        context = self.context
        if context.scripted is not None:
            return context.scripted
        who = f"{member.side}\0{member.group}\0{member.number}"
        return Draws(self.tags["keys"], f"{context.name}\0{context.round}\0{who}")

    def in_lines(self, appeal: Mapping[int, Ints]) -> Field:
        """Ready to fight. `appeal` is for the sides whose enemies focus."""
        layout, tags = self.context.layout, dict(self.tags)
        for index, formation in layout.formations.items():
            side = self.sides[index]
            stats = {name: side[name] for name in formation.packed}
            tags[index] = formation.form(side["standing"], stats, appeal.get(index))
            if "slot" in side.rows:
                side["slot"][:] = tags[index].argsort().T
        return Field(self.context, self.values[: layout.unpacked], tags)

    def fallen_out(self) -> Field:
        """With every stat in its rows again."""
        layout, tags = self.context.layout, dict(self.tags)
        if not layout.formations:
            return self
        values = np.empty((layout.start.size, self.size), layout.dtype)
        values[: layout.unpacked] = self.values
        for index, formation in layout.formations.items():
            formation.write_rows(tags.pop(index), {name: values[layout.rows[index][name]] for name in formation.packed})
        return Field(self.context, values, tags)

    def repeated(self, tags: Tags) -> Field:
        """Its one fight, once for each key."""
        size = tags["keys"].size
        values = np.empty((len(self.values), size), self.values.dtype)
        values[:] = self.values
        lines: Tags = {side.index: side.line.records.repeat(size, axis=0) for side in self.sides if side.line}
        return Field(self.context, values, lines | tags)

    def take(self, lanes: Ints) -> Field:
        tags = {name: tag.take(lanes, axis=0, mode="wrap") for name, tag in self.tags.items()}
        return Field(self.context, self.values.take(lanes, axis=1, mode="wrap"), tags)

    @staticmethod
    def joined(fields: Sequence[Field]) -> Field:
        if len(fields) == 1:
            return fields[0]
        tags = {name: np.concatenate([field.tags[name] for field in fields]) for name in fields[0].tags}
        return Field(fields[0].context, np.concatenate([field.values for field in fields], axis=1), tags)

"""One combatant in each lane, fetched and changed in whichever way is cheapest."""

from abc import ABC, abstractmethod
from typing import cast

import numpy as np

from yarps_sim.base.arrays import Ints, places, totals
from yarps_sim.engine.field import Side
from yarps_sim.engine.line import Line


class View(ABC):
    """`lanes` are the fights in view; None is all. An amount must be 0 in a lane where nothing happens."""

    __slots__ = ("lanes", "side")
    side: Side
    lanes: Ints | None

    def __getitem__(self, name: str) -> Ints:
        rows = self.side.rows.get(name)
        return self.constant(self.side.fixed(name)) if rows is None else self.gather(self.side.values[rows])

    def constant(self, per_member: Ints) -> Ints:
        return self.select(per_member) if per_member.ndim else per_member

    @abstractmethod
    def select(self, per_member: Ints) -> Ints: ...

    @abstractmethod
    def gather(self, rows: Ints) -> Ints: ...

    @abstractmethod
    def lower(self, name: str, amount: Ints, before: Ints | None = None) -> None:
        """`before` is the stat's value, if the caller has it at hand."""

    def members(self) -> Ints:
        return self.select(np.arange(self.side.size, dtype=self.side.values.dtype))

    @abstractmethod
    def by_member(self, amount: Ints) -> Ints: ...

    def remove(self, gone: Ints) -> None:
        """He stands no longer where `gone` is 1."""
        side = self.side
        if side.crowd:
            self._strike(places(gone))
            return
        self.lower("standing", gone)
        if side.size == 1:
            return
        if self.lanes is None:
            side.left -= gone
        else:
            side.left[self.lanes] -= gone

    def _strike(self, where: Ints) -> None:
        side, members = self.side, self.members()
        lanes = where if self.lanes is None else self.lanes.take(where)
        cells = side.cells(members.take(where) if members.ndim else members, lanes)
        side.left[lanes] = last = side.left.take(lanes) - 1
        side["standing"].reshape(-1)[cells] = 0
        if side.line:
            self._step_back(side.line, where, lanes, cells, last)

    def _step_back(self, line: Line, where: Ints, lanes: Ints, cells: Ints, last: Ints) -> None:
        """He changes places with the last in line who stood."""
        slots = self.side["slot"].reshape(-1)
        gaps = slots.take(cells)
        moved = line.swap(*line.fetch(gaps, lanes), last, lanes)
        slots[self.side.cells(moved, lanes)] = gaps


class Row(View):
    """The same member in every lane. What it returns may be the stored row itself."""

    __slots__ = ("place",)

    def __init__(self, side: Side, place: int, lanes: Ints | None) -> None:
        self.side, self.place, self.lanes = side, place, lanes

    def select(self, per_member: Ints) -> Ints:
        value: Ints = per_member[self.place]
        return value

    def gather(self, rows: Ints) -> Ints:
        row: Ints = rows[self.place]
        return row if self.lanes is None else row.take(self.lanes)

    def lower(self, name: str, amount: Ints, before: Ints | None = None) -> None:
        row = self.side.values[self.side.rows[name].start + self.place]
        if self.lanes is None:
            row -= amount
        else:
            row[self.lanes] = (row.take(self.lanes) if before is None else before) - amount

    def by_member(self, amount: Ints) -> Ints:
        return cast(Ints, totals(amount) * (np.arange(self.side.size) == self.place))


class Masked(View):
    """`hot` is (members, fights), with a 1 for the member meant, and may stop short of the last members.

    Multiplying beats indexing in small sides.
    """

    __slots__ = ("hot",)

    def __init__(self, side: Side, hot: Ints) -> None:
        self.side, self.hot, self.lanes = side, hot, None

    def select(self, per_member: Ints) -> Ints:
        values: Ints = np.einsum("i,ij->j", per_member[: len(self.hot)], self.hot)
        return values

    def gather(self, rows: Ints) -> Ints:
        values: Ints = np.einsum("ij,ij->j", rows[: len(self.hot)], self.hot)
        return values

    def lower(self, name: str, amount: Ints, before: Ints | None = None) -> None:
        rows = self.side[name][: len(self.hot)]
        rows -= self.hot * amount

    def by_member(self, amount: Ints) -> Ints:
        return totals(self.hot * amount)


class Indexed(View):
    __slots__ = ("_cells", "chosen")

    def __init__(self, side: Side, chosen: Ints, lanes: Ints | None) -> None:
        self.side, self.chosen, self.lanes = side, chosen, lanes
        self._cells: Ints | None = None

    @property
    def cells(self) -> Ints:
        if self._cells is None:
            self._cells = self.side.cells(self.chosen, self.lanes)
        return self._cells

    def members(self) -> Ints:
        return self.chosen

    def select(self, per_member: Ints) -> Ints:
        if per_member.itemsize == self.chosen.itemsize == 1:
            table = per_member.tobytes().ljust(256)
            return np.frombuffer(bytearray(self.chosen.data).translate(table), np.int8)
        return per_member.take(self.chosen)

    def gather(self, rows: Ints) -> Ints:
        return rows.take(self.cells, mode="wrap")

    def lower(self, name: str, amount: Ints, before: Ints | None = None) -> None:
        rows = self.side[name]
        rows.reshape(-1)[self.cells] = (self.gather(rows) if before is None else before) - amount

    def by_member(self, amount: Ints) -> Ints:
        return np.bincount(self.chosen, amount, self.side.size).astype(np.int64)


class InLine(Indexed):
    """Whoever has some place in a crowd's line. Packed stats change in a copy, which the line puts back."""

    __slots__ = ("fields", "line", "taken")

    def __init__(self, side: Side, line: Line, drawn: Ints, lanes: Ints | None) -> None:
        self.line, self.taken = line, line.fetch(drawn, lanes)
        self.fields = self.taken[1].view(line.formation.record)
        super().__init__(side, np.ascontiguousarray(self.fields["member"]), lanes)

    def __getitem__(self, name: str) -> Ints:
        if name in self.side.packed:
            return cast(Ints, self.fields[name].astype(self.side.values.dtype))
        return super().__getitem__(name)

    def lower(self, name: str, amount: Ints, before: Ints | None = None) -> None:
        if name in self.side.packed:
            self.fields[name] = (self[name] if before is None else before) - amount
            self.line.changed = self.taken
        else:
            super().lower(name, amount, before)

    def _step_back(self, line: Line, where: Ints, lanes: Ints, cells: Ints, last: Ints) -> None:
        if not line.formation.tactic:
            super()._step_back(line, where, lanes, cells, last)
        elif not line.formation.focus:  # else he is the last himself
            line.swap(self.taken[0].take(where), self.taken[1].take(where), last, lanes)

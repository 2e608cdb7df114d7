"""A crowd in line, with those who stand in front, so that a pick costs the same however large the crowd.

Each place in the line holds a record: who he is, and perhaps his stats. Fetching memory is most of what
a crowd costs, so a record is fetched in one piece, and the records of one fight lie together.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints, narrowest

TURNED_AT_ONCE = 1 << 16  # records that stay in the cache while they are turned into rows


class Formation:
    """How one side lines up. With a `tactic`, picks by it are the only way to the stats in `packed`.

    Those then live in the records, and have no rows during the fight. Any tactic but `random` is a `focus`:
    it hits one man until he falls, so the line is sorted once, and the target is always the last who stands.
    """

    def __init__(self, members: int, tactic: str | None, packed: Sequence[str], largest: int) -> None:
        self.members, self.tactic, self.packed = members, tactic, packed
        self.focus = None if tactic == "random" else tactic
        formats = [narrowest(members), *[narrowest(largest)] * len(packed)]
        fields: Any = {"names": ["member", *packed], "formats": formats, "aligned": True}
        size = 1 << (np.dtype(fields).itemsize - 1).bit_length()  # numpy moves powers of two fastest
        self.record = np.dtype(fields | {"itemsize": size})
        self.whole = np.dtype(f"{'u' if size <= 8 else 'V'}{size}")  # moves in one piece, not field by field

    def form(self, standing: Ints, stats: Mapping[str, Ints], appeal: Ints | None = None) -> Ints:
        """From rows (members, fights) to records (fights, members): in listed order, or the lowest appeal last."""
        records = np.zeros(standing.shape[::-1], self.record)
        records["member"] = np.arange(self.members)
        for name, rows in stats.items():
            records[name] = rows.T
        keys = [] if appeal is None else [records["member"], np.broadcast_to(appeal, standing.shape).T]
        order = np.lexsort([-key for key in (*keys, standing.T)])
        return np.take_along_axis(records.view(self.whole), order, axis=1)

    def write_rows(self, records: Ints, stats: Mapping[str, Ints]) -> None:
        """The reverse of `form`."""
        size = TURNED_AT_ONCE // self.members
        for first in range(0, len(records) if stats else 0, size):
            some = records[first : first + size]
            listed = np.empty_like(some)
            cells = some.view(self.record)["member"] + np.arange(0, some.size, self.members)[:, None]
            listed.reshape(-1)[cells] = some
            for name, rows in stats.items():
                rows[:, first : first + size] = listed.view(self.record)[name].T


class Line:
    """One side's records in many fights. A cell is a place among all of them, flattened."""

    __slots__ = ("changed", "flat", "formation", "records")

    def __init__(self, formation: Formation, records: Ints) -> None:
        self.formation, self.records, self.flat = formation, records, records.reshape(-1)
        self.changed: tuple[Ints, Ints] | None = None  # what was last fetched, if a turn has changed it

    def _cells(self, places: Ints, lanes: Ints | None) -> Ints:
        members = self.formation.members
        cells = np.arange(0, self.flat.size, members) if lanes is None else lanes * members
        cells += places
        return cells

    def fetch(self, places: Ints, lanes: Ints | None) -> tuple[Ints, Ints]:
        """The cell of one place in each lane, and a copy of its record."""
        self.put_back()
        cells = self._cells(places, lanes)
        return cells, self.flat.take(cells, mode="wrap")

    def put_back(self) -> None:
        if self.changed:
            cells, records = self.changed
            self.flat[cells], self.changed = records, None

    def swap(self, cells: Ints, records: Ints, places: Ints, lanes: Ints) -> Ints:
        """Fetched records change places with others, whose members are returned."""
        others, moved = self.fetch(places, lanes)
        self.flat[cells] = moved
        self.flat[others] = records
        members: Ints = moved.view(self.formation.record)["member"]
        return members

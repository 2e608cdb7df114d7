"""Reaching the stats of a member who differs from fight to fight: by masks in a small side, and otherwise by index."""

from functools import cache
from typing import Any

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints
from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.stage import CROWD
from yarps_sim.engine.runtime.draws import BLOCK

_PLACES = [np.arange(members, dtype=BYTE)[:, None] for members in range(CROWD + 1)]
_ONE = np.array(1, BYTE)


@cache
def _counting(most: int) -> Ints:
    return np.arange(most)


def counting(size: int) -> Ints:
    """The numbers 0 to size - 1. The array is shared, and must not be changed."""
    return _counting(max(BLOCK, 1 << size.bit_length()))[:size]


class Aim:
    """A member who differs from fight to fight. `place` has his place in each fight of the frame."""

    __slots__ = ("_cells", "_fetched", "_hot", "place")

    def __init__(self, place: Ints) -> None:
        self.place = place
        self._hot: Ints | None = None
        self._cells: Ints | None = None
        self._fetched: dict[Stat, tuple[int, Ints]] = {}  # his stats, each after so many writes to it

    def _mask(self, rows: Ints) -> Ints:
        """A row for each member and a lane for each fight, with 1 where it is he and 0 elsewhere."""
        if self._hot is None:
            self._hot = np.equal(_PLACES[len(rows)], self.place).view(BYTE)
        return self._hot if rows.itemsize == 1 else self._hot.astype(rows.dtype)

    def read_by_mask(self, rows: Ints) -> Ints:
        picked: Ints = np.einsum("ij,ij->j", rows, self._mask(rows))
        return picked

    def lower_by_mask(self, rows: Ints, loss: Ints, is_flag: bool) -> None:
        if is_flag and self._hot is None:  # where nothing is lost he gets the place -1, which is nobody's
            rows -= np.equal(_PLACES[len(rows)], self.place | (loss - _ONE)).view(BYTE)
        else:
            rows -= self._mask(rows) * loss

    def _cells_in(self, rows: Ints, lanes: Ints | None) -> Ints:
        """His places in a flattened stat."""
        if self._cells is None:
            starts = self.place.astype(np.int32)  # a batch has far fewer cells, and this multiplies faster
            starts *= rows.shape[1]
            self._cells = starts.astype(np.intp)
            self._cells += counting(rows.shape[1]) if lanes is None else lanes
        return self._cells

    def read_by_index(self, rows: Ints, lanes: Ints | None, stat: Stat, writes: int) -> Ints:
        as_of, value = self._fetched.get(stat, (-1, rows))
        if as_of != writes:
            value = rows.take(self._cells_in(rows, lanes), None, None, "wrap")
            self._fetched[stat] = (writes, value)
        return value

    def lower_by_index(self, rows: Ints, lanes: Ints | None, stat: Stat, writes: int, loss: Ints) -> None:
        value, cells = self.read_by_index(rows, lanes, stat, writes) - loss, self._cells_in(rows, lanes)
        self._fetched[stat] = (writes + 1, value)
        if loss.size > 4096 and 5 * np.count_nonzero(loss) < 2 * loss.size:  # putting back is the slow part
            changed = (loss != 0).nonzero()[0]
            value, cells = value.take(changed, mode="wrap"), cells.take(changed, mode="wrap")
        rows.reshape(-1)[cells] = value


def in_lanes(value: Any, lanes: Ints) -> Any:
    """A register's content for some of its fights. What is the same in every fight stays as it is."""
    if isinstance(value, np.ndarray):
        return value.take(lanes, -1, None, "wrap") if value.ndim and value.shape[-1] > 1 else value
    if isinstance(value, Aim):
        return Aim(value.place.take(lanes, mode="wrap"))
    return value

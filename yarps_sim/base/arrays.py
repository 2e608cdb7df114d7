"""Small array operations, each in the form that numpy runs fastest."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]
Floats = NDArray[np.float64]
BYTE = np.dtype(np.int8)
WIDTHS: tuple[type[np.signedinteger[Any]], ...] = (np.int8, np.int16, np.int32, np.int64)

np.empty(30 << 20, np.int8)  # once glibc has freed one large array, it reuses memory for later ones


def narrowest(largest: int) -> type[np.signedinteger[Any]]:
    """The narrowest integer type that holds -largest..largest."""
    return WIDTHS[(largest > 127) + (largest > 32_767) + (largest > 2**31 - 1)]


def spread(values: Ints, size: int) -> Ints:
    """The values, with one for each of `size` fights. This is far quicker than `broadcast_to`."""
    return values if values.shape == (size,) else np.full(size, values)


def totals(rows: Ints, low: int, high: int) -> Ints:
    """Sums along the last axis, of values in that range. A type as narrow as can hold the sums is quickest."""
    if rows.itemsize > 2 or rows.size < 1 << 14:
        return cast(Ints, np.add.reduce(rows, axis=-1, dtype=np.int64 if rows.itemsize > 2 else np.int32))
    whole = rows.shape[-1] & ~255
    sums, rest = rows[..., :whole], np.add.reduce(rows[..., whole:], axis=-1, dtype=np.int64)
    if rows.itemsize == 1 and low >= 0:
        together = min(16, 1 << (255 // max(high, 1)).bit_length() - 1)
        sums = np.add.reduce(sums.view(np.uint8).reshape(*rest.shape, together, -1), axis=-2, dtype=np.uint8)
    sums = np.add.reduce(sums.reshape(*rest.shape, 16, -1), axis=-2, dtype=np.int16 if rows.itemsize == 1 else np.int32)
    return cast(Ints, np.add.reduce(sums, axis=-1, dtype=np.int64) + rest)


class SmallTable:
    """A small table, read at many places. If few entries differ, a sum of comparisons is quicker than `take`."""

    def __init__(self, table: Ints) -> None:
        self.table = table
        entries = table.tolist()
        usual = max(entries, key=entries.count) if len(entries) <= 16 else entries[0]
        odd_ones = [(np.equal, place, entry - usual) for place, entry in enumerate(entries) if entry != usual]
        rises = [(np.greater, place, b - a) for place, (a, b) in enumerate(pairwise(entries)) if a != b]
        start, tests = (entries[0], rises) if len(rises) <= len(odd_ones) else (usual, odd_ones)
        self.start = table.dtype.type(start)
        # A change may wrap round, and still add up right.
        self.tests = [(test, place, np.array(change).astype(table.dtype)) for test, place, change in tests[:6]]

    def at(self, places: Ints) -> Ints:
        if not 0 < len(self.tests) <= 5 or places.size < 2000 * len(self.tests):
            return self.table.take(places)
        found: Any = self.start
        for test, place, change in self.tests:
            holds = places if len(self.table) == 2 else test(places, place).view(BYTE)
            step = holds.astype(self.table.dtype, copy=False)
            if change != 1:
                step = step * change
            found = np.add(found, step) if found.ndim or found else step
        return cast(Ints, found)


def ranks(values: Iterable[float]) -> list[int]:
    """Small whole numbers in the same order as the values."""
    listed = list(values)
    order = {value: rank for rank, value in enumerate(sorted(set(listed)))}
    return [order[value] for value in listed]


class Lookup:
    """`values[index]`. Small tables go through `bytes.translate`, twice as fast as `take`."""

    def __init__(self, values: Ints) -> None:
        self.values = values.astype(narrowest(int(np.abs(values).max())))
        small = values.size <= 256 and self.values.itemsize == 1
        self._bytes = self.values.tobytes().ljust(256) if small else None

    def __call__(self, index: Ints) -> Ints:
        if self._bytes is None or index.ndim != 1:
            return self.values.take(index, mode="wrap")
        return np.frombuffer(bytearray(index.astype(np.uint8).data).translate(self._bytes), np.int8)


def add_up(keys: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """The distinct keys that have any weight, in rising order, with the total weight of each."""
    if not keys.size:
        return keys, weights
    low = int(keys.min())
    if int(keys.max()) - low < 24 * keys.size + 4096:
        sums = np.bincount(keys - low, weights).astype(np.float64, copy=False)
        found = (sums > 0).nonzero()[0]
        return found + low, sums[found]
    order = keys.argsort(kind="stable")  # quick on keys that come in sorted runs
    keys = keys.take(order)
    starts = np.flatnonzero(np.diff(keys, prepend=low - 1))
    sums = np.add.reduceat(weights.take(order), starts)
    return keys[starts[sums > 0]], sums[sums > 0]


def distinct(rows: Sequence[Ints], size: int) -> tuple[Ints, Ints]:
    """Group the lanes that agree in all these rows. Returns one lane of each group, and each lane's group."""
    ends = [(row, int(np.minimum.reduce(row)), int(np.maximum.reduce(row))) for row in rows]
    kind: Any = np.int32 if math.prod(high - low + 1 for _, low, high in ends) < 1 << 31 else np.int64
    codes, span = np.zeros(size, kind), 1
    for row, low, high in ends:
        if low < high:
            if span * (high - low + 1) >= 1 << 62:
                found, codes = np.unique(codes, return_inverse=True)
                span = found.size
            codes *= high - low + 1
            codes += row.astype(kind) - low if low else row.astype(kind)
            span *= high - low + 1
    codes = codes.astype(np.intp, copy=False) if span <= 16 * size + 4096 else codes
    if span > 16 * size + 4096:
        _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
        return firsts, kinds
    present = np.zeros(span, np.bool_)
    present[codes] = True
    found = present.nonzero()[0]
    number = np.empty(span, np.intp)
    number[found] = np.arange(found.size)
    kinds = number.take(codes, mode="wrap")
    firsts = np.empty(found.size, np.intp)
    firsts[kinds] = np.arange(size)
    return firsts, kinds

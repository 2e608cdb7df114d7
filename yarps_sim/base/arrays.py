"""Small array operations, each in the form that numpy runs fastest."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]
Floats = NDArray[np.float64]
WIDTHS: tuple[type[np.signedinteger[Any]], ...] = (np.int8, np.int16, np.int32, np.int64)

np.empty(30 << 20, np.int8)  # freeing one large array makes glibc keep later ones, and not map each afresh


def narrowest(largest: int) -> type[np.signedinteger[Any]]:
    """The narrowest integer type that holds -largest..largest."""
    return WIDTHS[(largest > 127) + (largest > 32_767) + (largest > 2**31 - 1)]


def flag(condition: Ints) -> Ints:
    """A condition as 0s and 1s to multiply by, which is 50 times as fast as `where`."""
    return condition.view(np.int8)


def floored(values: Ints) -> Ints:
    """At least 0; `maximum` with a scalar is five times slower."""
    return values * flag(values > 0)


def anywhere(rows: Ints) -> Ints:
    """For each column, whether any row is set."""
    return cast(Ints, rows.any(axis=0))


def totals(rows: Ints) -> Ints:
    """Sums along the last axis. Adding 128 values at a time in a narrow type is four times as fast."""
    if rows.itemsize > 2 or rows.shape[-1] < 1 << 14:
        return cast(Ints, np.add.reduce(rows, axis=-1, dtype=np.int64 if rows.itemsize > 2 else np.int32))
    whole = rows.shape[-1] & ~127
    folded = rows[..., :whole].reshape(*rows.shape[:-1], 128, -1)
    partial = np.add.reduce(folded, axis=-2, dtype=np.int16 if rows.itemsize == 1 else np.int32)
    sums = np.add.reduce(partial, axis=-1, dtype=np.int64) + np.add.reduce(rows[..., whole:], axis=-1, dtype=np.int64)
    return cast(Ints, sums)


def places(flags: Ints) -> Ints:
    """Where 0s and 1s are 1. numpy is fast at this on booleans alone."""
    return (flags.view(np.bool_) if flags.itemsize == 1 else flags != 0).nonzero()[0]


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

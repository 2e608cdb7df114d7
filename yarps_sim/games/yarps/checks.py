"""The resolution table: one check at a margin of rank minus difficulty."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from yarps_sim.base.arrays import Ints, Lookup, flag
from yarps_sim.dice.expression import Dice, plain_die
from yarps_sim.engine.draws import Rolls
from yarps_sim.engine.hooks import DeclaredRolls, Hook

CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS = RESULTS = range(-1, 3)


@dataclass(frozen=True)
class ResolutionTable:
    """An entry is its chances out of `sides`. CF is -1, and CS one more than `sides`."""

    lowest: int
    entries: tuple[int, ...]
    sides: int

    @cached_property
    def die(self) -> Dice:
        return plain_die(self.sides)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(np.array(self.entries))

    def entry(self, margin: Ints) -> Ints:
        """The end entries extend outward."""
        room = np.iinfo(margin.dtype).max
        low, high = max(self.lowest, -room), min(self.lowest + len(self.entries) - 1, room)
        return self._lookup(np.clip(margin, low, high).astype(np.int16) - np.int16(self.lowest))

    def with_edge(self, entry: Ints, edge: Ints) -> Ints:
        """Where `edge` is 1 and the check is rolled, one more chance in ten, to the nearest side of the die."""
        gain = np.minimum(max(1, (self.sides + 5) // 10), self.sides - entry)
        return cast(Ints, entry + gain * edge * ((entry > 0) & (entry < self.sides)))

    def succeeds(self, entry: Ints, rolls: Rolls) -> Ints:
        return rolls.chance(entry.item(), self.sides) if entry.size == 1 else rolls.roll(self.die) <= entry

    def is_critical(self, entry: Ints) -> Ints:
        return entry > self.sides

    def results(self, margin: Ints, rolls: Rolls, hooks: Sequence[Hook] = (), edge: Ints | None = None) -> Ints:
        entry = self.entry(margin)
        if edge is not None:
            entry = self.with_edge(entry, edge)
        result = flag(self.succeeds(entry, rolls)) + flag(self.is_critical(entry)) - flag(entry < 0)
        for hook in hooks:
            margins = np.broadcast_to(margin, result.shape).astype(np.int64)
            given = hook.call(result=result.astype(np.int64), margin=margins, rolls=DeclaredRolls(hook, rolls))
            result = hook.whole_numbers(given, result.size, 2**62)
            if result.min() < CRITICAL_FAILURE or result.max() > CRITICAL_SUCCESS:
                raise hook.fault("returned a result that is not -1 (CF), 0 (F), 1 (S) or 2 (CS).")
        return cast(Ints, result)

    def only_at(self, margins: set[int]) -> "ResolutionTable":
        """Without the entries that a fight never reads."""
        last = len(self.entries) - 1
        used = {min(max(margin - self.lowest, 0), last) for margin in margins}
        entries = tuple(self.entries[i] * (i in used) for i in range(min(used), max(used) + 1))
        return ResolutionTable(self.lowest + min(used), entries, self.sides)

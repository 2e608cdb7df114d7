"""A batch of fights that are played together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints, spread
from yarps_sim.engine.compile.programs import ENDING
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import State
from yarps_sim.engine.tally import Tally


def _in_lanes(number: Any, lanes: Ints) -> Any:
    return number.take(lanes) if isinstance(number, np.ndarray) else number


def _end_to_end(numbers: Sequence[Any], sizes: Sequence[int]) -> Any:
    """Joins the numbers of several fields into an array, or gives one number if all are the same."""
    if any(number is None for number in numbers):
        return None
    if all(isinstance(number, int) for number in numbers) and len(set(numbers)) == 1:
        return numbers[0]
    return np.concatenate([spread(np.asarray(one, np.int16), size) for one, size in zip(numbers, sizes, strict=True)])


@dataclass
class Field:
    state: State
    seats: Seats
    coin: int | Ints  # the side that ties in the turn order favour; an array where that differs
    order: int | Ints | None  # the number of its turn order, likewise; None if it must be found from rolled counts
    rounds: Ints | None = None  # how many each fight has lasted, if a record is kept of each
    counted: Tally = field(default_factory=Tally)  # what is already tallied of its fights that are over

    @property
    def size(self) -> int:
        return self.seats.size

    @property
    def ending(self) -> Ints:
        """0 where the fight goes on, and otherwise 1 more than its outcome."""
        ending: Ints = self.state[ENDING][0]
        return ending

    def take(self, lanes: Ints) -> Field:
        return Field(
            {stat: rows.take(lanes, axis=1, mode="wrap") for stat, rows in self.state.items()},
            self.seats.take(lanes),
            _in_lanes(self.coin, lanes),
            _in_lanes(self.order, lanes),
            _in_lanes(self.rounds, lanes),
        )

    @staticmethod
    def joined(fields: Sequence[Field]) -> Field:
        first = fields[0]
        if len(fields) == 1:
            return first
        counted, sizes = Tally(), [one.size for one in fields]
        for one in fields:
            counted.add(one.counted)
        return Field(
            {stat: np.concatenate([one.state[stat] for one in fields], axis=1) for stat in first.state},
            Seats.joined([one.seats for one in fields]),
            _end_to_end([one.coin for one in fields], sizes),
            _end_to_end([one.order for one in fields], sizes),
            _end_to_end([one.rounds for one in fields], sizes),
            counted,
        )

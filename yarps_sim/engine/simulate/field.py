"""A batch of fights that are played together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.plan import Orders
from yarps_sim.engine.compile.programs import ENDING
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import State
from yarps_sim.engine.tally import Tally


@dataclass
class Field:
    state: State
    seats: Seats
    coin: int | Ints  # the side that ties in the turn order favour; an array where that differs
    orders: Orders | None  # None where rolled counts make them differ between its fights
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
            self.coin if isinstance(self.coin, int) else self.coin.take(lanes),
            self.orders,
            None if self.rounds is None else self.rounds.take(lanes),
        )

    @staticmethod
    def joined(fields: Sequence[Field]) -> Field:
        first = fields[0]
        if len(fields) == 1:
            return first
        coin, counted = first.coin, Tally()
        for own in fields:
            counted.add(own.counted)
        if not all(isinstance(own.coin, int) and isinstance(coin, int) and own.coin == coin for own in fields):
            coin = np.concatenate([np.broadcast_to(np.asarray(own.coin, np.int8), own.size) for own in fields])
        return Field(
            {stat: np.concatenate([own.state[stat] for own in fields], axis=1) for stat in first.state},
            Seats.joined([own.seats for own in fields]),
            coin,
            first.orders if all(own.orders == first.orders for own in fields) else None,
            None if first.rounds is None else np.concatenate([own.rounds for own in fields if own.rounds is not None]),
            counted,
        )

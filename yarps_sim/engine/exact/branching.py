"""A frame that follows every result of each roll, so that the program of a simulation gives exact answers too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, SmallTable, distinct, spread
from yarps_sim.base.errors import TooLarge
from yarps_sim.combat.shape import FIGHT
from yarps_sim.engine.runtime.aims import Aim, in_lanes
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import Context, Registers, State, TotalsByKey
from yarps_sim.engine.runtime.rollers import DiceByPlace

MOST_LANES = 1 << 23
CLOCK = (FIGHT, "round")  # a stat that holds the round, if a rule asks for it; it stops at `last_round`


class Branches(TotalsByKey):
    """Each lane is one way that things can have gone, with its chance. A roll splits the lanes in which it counts.

    With `origins`, each lane knows the state that it started from, and the tally holds an array with one sum for each.
    `fixed` has stats that are the same in every lane, and are only read.
    """

    can_narrow = False

    def __init__(
        self,
        context: Context,
        state: State,
        chances: Floats,
        keep_origins: bool,
        round_number: int,
        fixed: State | None = None,
    ) -> None:
        super().__init__(context, {stat: rows.copy() for stat, rows in state.items()}, Seats(0, range(chances.size)), 0)
        self.round, self.chances, self.states = round_number, chances, chances.size
        self.origins = np.arange(chances.size) if keep_origins else None
        self._has_split, self.by_masks = False, True
        self.varying = list(state)
        self.state |= fixed or {}

    def rounds(self) -> Ints:
        return self.state[CLOCK][0].copy() if CLOCK in self.state else super().rounds()

    def _keep(self, lanes: Ints, slots: Sequence[int], registers: Registers) -> None:
        self.state.update({stat: self.state[stat].take(lanes, axis=1, mode="wrap") for stat in self.varying})
        for slot in set(slots):
            registers[slot] = in_lanes(registers[slot], lanes)
        self.origins = None if self.origins is None else self.origins.take(lanes)
        self.size = lanes.size

    def merge(self, slots: Sequence[int] = (), registers: Registers | None = None) -> None:
        """Merges the lanes whose stats and live registers are equal, and adds up their chances."""
        registers = registers or []
        rows = [] if self.origins is None else [self.origins]
        for value in (*map(self.state.get, self.varying), *(registers[slot] for slot in set(slots))):
            value = value.place if isinstance(value, Aim) else value
            if isinstance(value, np.ndarray) and value.ndim and value.shape[-1] == self.size:
                rows += list(value.reshape(-1, self.size))
        firsts, kinds = distinct(rows, self.size)
        self.chances = np.bincount(kinds, self.chances).astype(np.float64, copy=False)
        self._keep(firsts, slots, registers)
        self._has_split = False

    def _split(
        self,
        options: Sequence[tuple[Ints, Floats]],
        slots: Sequence[int],
        registers: Registers,
        kind: SmallTable | None = None,
    ) -> Ints:
        """Splits each lane into one for each value of its option, and gives those values.

        The second slot, looked up in `kind`, says which option a lane has. A lane whose mask is 0 is not split.
        """
        if self._has_split and self.size > 256:
            self.merge(slots, registers)
        counts = spread(registers[slots[0]], self.size) != 0
        which = spread(registers[slots[1]], self.size)
        which = kind.at(which) if kind and len(options) > 1 else which
        idle = (~counts).nonzero()[0]
        parts = [(idle, options[0][0][:1], np.ones(1))]
        for number, option in enumerate(options):
            parts.append(((counts & (which == number) if len(options) > 1 else counts).nonzero()[0], *option))
        if sum(lanes.size * values.size for lanes, values, _ in parts) > MOST_LANES:
            raise TooLarge("its rolls can fall in too many ways")
        parts = [part for part in parts if part[0].size]
        self.chances = np.concatenate([(chances[:, None] * self.chances[lanes]).ravel() for lanes, _, chances in parts])
        self._keep(
            np.concatenate([lanes[None].repeat(values.size, 0).ravel() for lanes, values, _ in parts]), slots, registers
        )
        self._has_split = True
        return np.concatenate([values.repeat(lanes.size) for lanes, values, _ in parts])

    def roll(self, purpose: str, rollers: DiceByPlace, slots: Sequence[int], registers: Registers) -> Ints:
        rolls = [roller.dice.distribution for roller in rollers.rollers]
        return self._split(
            [(roll.values.astype(np.int32), roll.chances) for roll in rolls], slots, registers, rollers.kind
        )

    def below(self, purpose: str, most: int, slots: Sequence[int], registers: Registers) -> Ints:
        if most > 1000:
            raise TooLarge("the solver does not follow a rolled turn order")
        counts = [max(1, count) for count in range(most + 1)]
        return self._split([(np.arange(count), np.full(count, 1 / count)) for count in counts], slots, registers)

    def total(self, amounts: Ints, span: tuple[int, int]) -> Any:
        if amounts.ndim == 2:
            return [self.total(row, span) for row in amounts]
        if self.origins is None:
            return float(spread(amounts, self.size).astype(np.float64) @ self.chances)
        return np.bincount(self.origins, amounts * self.chances, self.states)

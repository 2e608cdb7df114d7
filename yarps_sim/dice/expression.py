"""`Dice`: what the rest of the program holds when a user has written a roll."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError, shown
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.exact import solve
from yarps_sim.dice.sampling import RandomWords, Stream, sample
from yarps_sim.dice.tree import MANY, Constant, Die, Node, parts, summed

SLICE = 1 << 17  # rolls made at a time, to stay in the processor's cache


@dataclass(frozen=True)
class Dice:
    tree: Node
    text: str = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def distribution(self) -> Distribution:
        return solve(self.tree)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The least and greatest totals. Only dice that are `open_ended` can pass them."""
        if self.open_ended:
            return self.tree.bounds
        return int(self.distribution.values[0]), int(self.distribution.values[-1])

    @property
    def open_ended(self) -> bool:
        return self.tree.ways >= MANY

    @property
    def largest(self) -> int:
        return max(map(abs, self.bounds))

    @property
    def sides(self) -> int | None:
        """The sides of a single plain die, or 0 for no dice."""
        if self.tree == Constant(0):
            return 0
        plain = isinstance(self.tree, Die) and self.tree == Die(range(1, len(self.tree.faces) + 1))
        return self.tree.bounds[1] if plain else None

    def without_bonus(self) -> "Dice":
        return Dice(summed([part for part in parts(self.tree) if not isinstance(part, Constant)]), self.text)

    def roll(self, source: RandomWords) -> Ints:
        return sample(self.tree, source)

    def sample(self, size: int, bits: np.random.BitGenerator) -> Ints:
        rolls = np.empty(size, np.int32 if self.largest < 1 << 15 else np.int64)  # their squares fit too
        for start in range(0, size, SLICE):
            part = rolls[start : start + SLICE]
            part[:] = self.roll(Stream(bits, part.size))
        return rolls


NO_DICE = Dice(Constant(0), "none")


def plain_die(sides: int) -> Dice:
    return Dice(Die(range(1, sides + 1)), f"D{sides}")


@lru_cache(maxsize=4096)
def _read(text: str) -> Dice:
    from yarps_sim.dice.notation import parse  # workers get finished trees, and need no parser

    return Dice(parse(text), " ".join(text.split()))


def read_dice(written: object) -> Dice:
    if isinstance(written, Dice):
        return written
    if isinstance(written, bool) or not isinstance(written, str | int):
        raise InputError(f"{shown(written)} is not dice. Write them like '2D6+1'.")
    return _read(str(written))

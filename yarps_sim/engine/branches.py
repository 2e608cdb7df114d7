"""Dice that fall every way at once, for exact answers from the same rules that a simulation runs."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.expression import Dice, plain_die
from yarps_sim.engine.field import Key

LANES = 1 << 18
MOST_WAYS = 1 << 21


class _NewRoll(BaseException):
    """No error: it passes through a house rule, whatever that catches."""

    def __init__(self, name: str, roll: Distribution) -> None:
        self.name, self.roll = name, roll


class Branches:
    """Every way that the rolls met so far can fall, for each of several states. It is also the ledger."""

    def __init__(self, rolls: Mapping[str, Distribution], states: int) -> None:
        self.rolls = rolls
        self.ways = math.prod(roll.values.size for roll in rolls.values())
        digits = np.indices([roll.values.size for roll in rolls.values()]).reshape(len(rolls), self.ways)
        self.values: dict[str, Ints] = {}
        self.chances: dict[str, Floats] = {}
        for (name, roll), digit in zip(rolls.items(), digits, strict=True):
            self.values[name] = np.tile(roll.values[digit], states)
            self.chances[name] = np.tile(roll.chances[digit], states)
        self.size = states * self.ways
        self.notes: dict[Key, Floats] = {}

    def weights(self) -> Floats:
        return math.prod(self.chances.values(), start=np.ones(self.size))

    def note(self, key: Key, amounts: Ints, lanes: Ints | None) -> None:
        self.notes.setdefault(key, np.zeros(self.size))[slice(None) if lanes is None else lanes] += amounts

    def count(self, key: Key, number: int, active: Ints | None, lanes: Ints | None) -> None:
        self.note(key, np.array(1) if active is None else active, lanes)


@dataclass(frozen=True)
class Scripted:
    branches: Branches
    lanes: Ints
    name: str = ""

    def about(self, purpose: object) -> "Scripted":
        return Scripted(self.branches, self.lanes, f"{self.name}\0{purpose}")

    def part(self, where: Ints) -> "Scripted":
        return Scripted(self.branches, self.lanes[where], self.name)

    def roll(self, dice: Dice) -> Ints:
        if self.name not in self.branches.rolls:
            raise _NewRoll(self.name, dice.distribution)
        return self.branches.values[self.name][self.lanes]

    def chance(self, chances: int, ways: int) -> Ints:
        return self.roll(plain_die(ways)) <= chances

    def below_each(self, ways: Ints, most: int) -> Ints:
        if self.name not in self.branches.rolls:
            raise _NewRoll(self.name, Distribution(np.arange(most), np.full(most, 1 / most)))
        drawn = self.branches.values[self.name][self.lanes]
        self.branches.chances[self.name][self.lanes] = (drawn < ways) / ways
        return cast(Ints, np.minimum(drawn, ways - 1))


def every_way(
    states: int, rolls: dict[str, Distribution], step: Callable[[slice, Branches, Scripted], Ints]
) -> Iterator[tuple[slice, Branches, Ints]]:
    """Runs `step` on slices of states, again whenever it asks for a roll that `rolls` does not yet hold."""
    start = 0
    while start < states:
        ways = math.prod(roll.values.size for roll in rolls.values())
        if ways > MOST_WAYS:
            raise TooLarge("its rolls can fall in too many ways")
        some = slice(start, min(states, start + max(1, LANES // ways)))
        branches = Branches(rolls, some.stop - start)
        try:
            result = step(some, branches, Scripted(branches, np.arange(branches.size)))
        except _NewRoll as new:
            rolls[new.name] = new.roll
            continue
        yield some, branches, result
        start = some.stop

"""Paired dice: a roll depends on the fight, the round, who rolls and why, and on nothing else.

A word is the fight's odd key times the draw's multiplier, modulo 2^32 (Dietzfelbinger's multiply-shift).
Multiplying by an odd key permutes the words, so the draws of one fight are exactly as uniform and
independent as their multipliers, which are BLAKE2b hashes of the draws' names.
"""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from typing import Protocol

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.dice.expression import SLICE, Dice
from yarps_sim.dice.sampling import Source, Stream

SCHEME = 1  # raise it with any change that gives a seed other fights
BLOCK = 1 << 20  # fights that share their multipliers


class Rolls(Protocol):
    """Random in a simulation; every way that they can fall in the exact solver."""

    def about(self, purpose: object) -> "Rolls": ...
    def part(self, where: Ints) -> "Rolls": ...
    def roll(self, dice: Dice) -> Ints: ...
    def chance(self, chances: int, ways: int) -> Ints: ...
    def below_each(self, ways: Ints, most: int) -> Ints: ...


class Draws(Source):
    __slots__ = ("keys", "name", "size")

    def __init__(self, keys: Ints, name: str) -> None:
        self.keys, self.name, self.size = keys, name, keys.size

    def words(self) -> Ints:
        digest = blake2b(self.name.encode(errors="replace"), digest_size=4).digest()
        return self.keys * np.uint32(int.from_bytes(digest, "little"))

    def about(self, purpose: object) -> "Draws":
        return Draws(self.keys, f"{self.name}\0{purpose}")

    def part(self, where: Ints) -> "Draws":
        return Draws(self.keys.take(where), self.name)

    def roll(self, dice: Dice) -> Ints:
        return dice.roll(self)


@cache
def _keys() -> Ints:
    """Even fights in the first row, odd ones in the second."""
    return (Stream(np.random.SFC64(SCHEME), BLOCK).words() | np.uint32(1)).reshape(2, -1)


def fight_keys(fights: range) -> Ints:
    """For every other fight of a stretch within one block."""
    first = fights.start % BLOCK
    keys: Ints = _keys()[first % 2, first // 2 : first // 2 + len(fights)]
    return keys


def encounter_name(seed: int, fight: int, encounter: int) -> str:
    return f"{seed}\0{fight // BLOCK}\0{encounter}"


def each_block(seed: int, rolls: range) -> Iterator[Draws]:
    """For single rolls, outside any fight. They start at a multiple of SLICE."""
    for start in rolls[::SLICE]:
        first = start % BLOCK
        yield Draws(_keys().reshape(-1)[first : first + min(SLICE, rolls.stop - start)], encounter_name(seed, start, 0))

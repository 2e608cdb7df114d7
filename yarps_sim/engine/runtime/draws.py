"""Paired dice: a roll depends on the seed, the fight, the round, who rolls and why, and on nothing else.

The numbers 0 to TAPE - 1 are shuffled once. A draw's name is hashed to an offset on that tape, and each fight reads the
number at its own seat from there. So the draws of one fight are exactly fair and independent, and a draw for a whole
batch is a slice. A larger number gives a higher roll, whatever the dice, which keeps variants close together.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import shake_128
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.dice.expression import SLICE
from yarps_sim.dice.sampling import RandomWords, Stream

SCHEME = 2  # raise it with any change that gives a seed other fights
TAPE = 604_800  # the sides of the usual dice divide this, as does every number up to 10
BLOCK = 1 << 17  # fights that share an offset; they use so little of the tape that they are nearly independent
BLOCKS = 8
STRETCH = BLOCKS * BLOCK  # fights whose offsets come from one hash
FEW_WAYS = 500  # with no more ways than this, so few draws are left open that each can have its own hash


@cache
def shuffled() -> Ints:
    """The tape. Its start is repeated at its end, so that no slice has to wrap round."""
    keys = np.random.SFC64(SCHEME).random_raw(TAPE) << np.uint64(20) | np.arange(TAPE, dtype=np.uint64)
    keys.sort()
    tape = (keys & np.uint64((1 << 20) - 1)).astype(np.uint32)
    return np.concatenate((tape, tape[:BLOCK]))


@cache
def _words() -> Ints:
    return Stream(np.random.SFC64(SCHEME + 1), TAPE + BLOCK).words()


@cache
def _fractions() -> Ints:
    """The tape as fractions of 4,096. They are fine enough to give the same draws for up to 10 ways."""
    return ((shuffled() // np.uint32(TAPE // 2520) * np.uint32(4096) + np.uint32(2519)) // np.uint32(2520)).astype("u2")


class Seats:
    """Where some fights of one stretch sit: in which block, and where in it. Even and odd fights have blocks apart."""

    __slots__ = ("blocks", "places", "size")

    def __init__(self, blocks: int | Ints, places: range | Ints) -> None:
        self.blocks, self.places, self.size = blocks, places, len(places)

    @staticmethod
    def of(numbers: Ints) -> Seats:
        within = (numbers & STRETCH - 1).astype(np.int32)
        blocks = within // (2 * BLOCK) * 2 + (within & 1)
        places = ((within & 2 * BLOCK - 1) >> 1).astype(np.intp)
        return Seats(int(blocks[0]) if blocks.min() == blocks.max() else blocks.astype(np.intp), places)

    @property
    def listed(self) -> Ints:
        return np.arange(self.places.start, self.places.stop) if isinstance(self.places, range) else self.places

    @property
    def numbers(self) -> Ints:
        """The numbers of the fights within their stretch."""
        numbers: Ints = 2 * self.listed + (self.blocks // 2 * (2 * BLOCK) + self.blocks % 2)
        return numbers

    def take(self, lanes: Ints) -> Seats:
        blocks = self.blocks if isinstance(self.blocks, int) else self.blocks.take(lanes)
        if not isinstance(self.places, range):
            return Seats(blocks, self.places.take(lanes, mode="wrap"))
        return Seats(blocks, lanes + self.places.start if self.places.start else lanes)

    @staticmethod
    def joined(parts: Sequence[Seats]) -> Seats:
        places, first = np.concatenate([part.listed for part in parts]), parts[0].blocks
        if all(isinstance(part.blocks, int) and isinstance(first, int) and part.blocks == first for part in parts):
            return Seats(first, places)
        return Seats(np.concatenate([np.broadcast_to(part.blocks, part.size) for part in parts]), places)


def _hashes(names: tuple[str, ...], purpose: str) -> Ints:
    """64 bits for each name and block."""
    digests = [shake_128((name + purpose).encode(errors="replace")).digest(8 * BLOCKS) for name in names]
    return np.frombuffer(b"".join(digests), "<u8")


@lru_cache(maxsize=8192)
def _offsets(names: tuple[str, ...], purpose: str) -> Ints:
    """Variants and batches meet the same draws, so the offsets are cached."""
    return (_hashes(names, purpose) % np.uint64(TAPE)).astype(np.intp)


class Draws(RandomWords):
    """One draw for each seat. With `which`, each fight's name starts with the one of `names` that it points to."""

    __slots__ = ("_cells", "names", "purpose", "seats", "size", "which")

    def __init__(self, seats: Seats, names: Sequence[str], purpose: str = "", which: Ints | None = None) -> None:
        self.seats, self.names, self.purpose, self.which, self.size = seats, tuple(names), purpose, which, seats.size
        self._cells: Ints | None = None  # on a tape, where the fights have more than one offset

    def about(self, purpose: object) -> Draws:
        return Draws(self.seats, self.names, f"{self.purpose}/{purpose}", self.which)

    def part(self, where: Ints) -> Draws:
        which = None if self.which is None else self.which.take(where)
        return Draws(self.seats.take(where), self.names, self.purpose, which)

    def _of_each(self, table: Ints) -> Any:
        """Each fight's entry in a table that has one for each name and block."""
        blocks = self.seats.blocks
        if self.which is not None:
            return table.take(self.which.astype(np.intp) * BLOCKS + blocks)
        return table[blocks] if isinstance(blocks, int) else table.take(blocks)

    def read(self, tape: Ints) -> Ints:
        if self._cells is not None:
            return tape.take(self._cells, None, None, "wrap")
        offset, places = self._of_each(_offsets(self.names, self.purpose)), self.seats.places
        if isinstance(offset, np.ndarray):
            offset += self.seats.listed
            self._cells = offset
            return tape.take(offset, None, None, "wrap")
        if isinstance(places, range):
            return tape[int(offset) + places.start : int(offset) + places.stop]
        return tape[offset:].take(places, None, None, "wrap")

    def words(self) -> Ints:
        """For what the tape is too short to decide. The added hash makes each fight's word exactly uniform."""
        added = self._of_each(_hashes(self.names, f"{self.purpose}/word").astype(np.uint32))
        words: Ints = self.read(_words()) + added
        return words

    def _rest(self, where: Ints, ways: int) -> Ints:
        """The further digits of the draws that the tape leaves open."""
        if ways > FEW_WAYS:
            return RandomWords.below(self.part(where).about("rest"), ways)
        return np.array([self._rest_of(lane, ways) for lane in where.tolist()])

    def _rest_of(self, lane: int, ways: int) -> int:
        blocks = self.seats.blocks
        name = self.names[0 if self.which is None else self.which[lane]]
        text = f"{name}{self.purpose}/{blocks if isinstance(blocks, int) else blocks[lane]}/{self.seats.places[lane]}"
        return int.from_bytes(shake_128(text.encode(errors="replace")).digest(32), "little") % ways

    def below(self, ways: int) -> Ints:
        """The number on the tape gives the leading digits of a fraction. Where they leave it open, more are drawn."""
        numbers = self.read(shuffled())
        if not TAPE % ways:
            return numbers // np.uint32(TAPE // ways)
        scaled = numbers.astype(np.int64) * ways
        drawn = scaled // TAPE
        if (open_ := (scaled - drawn * TAPE > TAPE - ways).nonzero()[0]).size:
            drawn[open_] = (scaled[open_] + self._rest(open_, ways)) // TAPE
        return drawn

    def below_each(self, ways: Ints, most: int) -> Ints:
        """As `below`, with from 0 to `most` ways in each fight."""
        if not ways.ndim:
            return self.below(max(1, int(ways)))
        if most <= 10 and self.size >= 256:
            fractions: Ints = ways.astype(np.uint16) * self.read(_fractions())
            fractions >>= np.uint16(12)
            return fractions
        counts = ways.astype(np.uint32)
        scaled = self.read(shuffled()) * counts
        drawn: Ints = scaled // np.uint32(TAPE)
        if most > 10:
            scaled -= drawn * np.uint32(TAPE)
            for lane in (scaled > TAPE - most).nonzero()[0].tolist():
                count, rest = int(counts[lane % counts.size]), int(scaled[lane])
                if rest + count > TAPE:
                    drawn[lane] += rest + self._rest_of(lane, count) >= TAPE
        return drawn


def encounter_name(seed: int, fight: int, encounter: int) -> str:
    return f"{seed}/{fight // STRETCH}/{encounter}"


def each_block(seed: int, rolls: range) -> Iterator[Stream]:
    """Streams for single rolls, outside any fight. `rolls` must start at a multiple of SLICE."""
    for start in rolls[::SLICE]:
        yield Stream(np.random.SFC64([seed, start]), min(SLICE, rolls.stop - start))

"""Paired dice: a roll depends on the seed, the fight, the round, who rolls and why, and on nothing else.

The numbers 0 to TAPE - 1 are shuffled once. A draw's name is hashed to an offset on that tape, and each fight reads the
number at its own seat from there. So the draws of one fight are exactly fair and independent, and a draw for a whole
batch is a slice. A larger number gives a higher roll, whatever the dice, which keeps variants close together.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import shake_128

import numpy as np

from yarps_sim.base.arrays import Ints, narrowest
from yarps_sim.dice.expression import SLICE, Dice
from yarps_sim.dice.sampling import Source, Stream, table

SCHEME = 2  # raise it with any change that gives a seed other fights
TAPE = 604_800  # which the usual dice, and every number up to 10, divide
BLOCK = 1 << 16  # fights that share an offset: so few of the tape that they vary almost as independent ones would
BLOCKS = 16
STRETCH = BLOCKS * BLOCK  # fights whose offsets come from one hash
WORTH_A_TAPE = 300_000  # rolls of the same dice, after which their faces are laid out along the tape


@cache
def _shuffled() -> Ints:
    """Its start is repeated at its end, so that no slice has to wrap round."""
    keys = np.random.SFC64(SCHEME).random_raw(TAPE) << np.uint64(20) | np.arange(TAPE, dtype=np.uint64)
    keys.sort()
    tape = (keys & np.uint64((1 << 20) - 1)).astype(np.uint32)
    return np.concatenate((tape, tape[:BLOCK]))


@cache
def _words() -> Ints:
    return Stream(np.random.SFC64(SCHEME + 1), TAPE + BLOCK).words()


@cache
def _fractions() -> Ints:
    """In 4,096ths, close enough that no share of up to 10 parts is crossed."""
    return ((_shuffled() // np.uint32(TAPE // 2520) * np.uint32(4096) + np.uint32(2519)) // np.uint32(2520)).astype(
        "u2"
    )


class Seats:
    """Where some fights of one stretch sit: in which block, and where in it. Even and odd fights have blocks apart."""

    __slots__ = ("blocks", "places", "size")

    def __init__(self, blocks: int | Ints, places: range | Ints) -> None:
        self.blocks, self.places, self.size = blocks, places, len(places)

    @staticmethod
    def of(numbers: Ints) -> Seats:
        within = (numbers % STRETCH).astype(np.intp)
        blocks = within // (2 * BLOCK) * 2 + within % 2
        return Seats(int(blocks[0]) if blocks.min() == blocks.max() else blocks, within % (2 * BLOCK) // 2)

    @property
    def listed(self) -> Ints:
        return np.arange(self.places.start, self.places.stop) if isinstance(self.places, range) else self.places

    @property
    def numbers(self) -> Ints:
        """Of the fights, within their stretch."""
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


class Draws(Source):
    """One draw for each seat. With `which`, each fight's name starts with the one of `names` that it points to."""

    __slots__ = ("names", "purpose", "seats", "size", "which")

    def __init__(self, seats: Seats, names: Sequence[str], purpose: str = "", which: Ints | None = None) -> None:
        self.seats, self.names, self.purpose, self.which, self.size = seats, names, purpose, which, seats.size

    def about(self, purpose: object) -> Draws:
        return Draws(self.seats, self.names, f"{self.purpose}/{purpose}", self.which)

    def part(self, where: Ints) -> Draws:
        which = None if self.which is None else self.which.take(where)
        return Draws(self.seats.take(where), self.names, self.purpose, which)

    def _hashed(self, extra: str = "") -> int | Ints:
        """64 bits for each fight, which are the same throughout a block."""
        blocks = self.seats.blocks
        texts = [(name + self.purpose + extra).encode(errors="replace") for name in self.names]
        digests = b"".join([shake_128(text).digest(8 * BLOCKS) for text in texts])
        if self.which is None and isinstance(blocks, int):
            return int.from_bytes(digests[8 * blocks : 8 * blocks + 8], "little")
        hashes = np.frombuffer(digests, "<u8")
        if not extra:  # reduced before they are spread over the fights, which is far quicker
            hashes = (hashes % np.uint64(TAPE)).astype(np.intp)
        return hashes.take(blocks if self.which is None else self.which.astype(np.intp) * BLOCKS + blocks)

    def read(self, tape: Ints) -> Ints:
        offset, places = self._hashed(), self.seats.places
        if not isinstance(offset, int):
            return tape.take(offset + self.seats.listed, mode="wrap")
        offset %= TAPE
        if isinstance(places, range):
            return tape[offset + places.start : offset + places.stop]
        return tape[offset:].take(places, mode="wrap")

    def words(self) -> Ints:
        """For what the tape is too short to decide. The added hash makes each fight's word exactly uniform."""
        added = np.asarray(self._hashed("/word"), np.uint64).astype(np.uint32)
        words: Ints = self.read(_words()) + added
        return words

    def _rest(self, where: Ints, ways: int) -> Ints:
        return Source.below(self.part(where).about("rest"), ways)

    def below(self, ways: int) -> Ints:
        """The number on the tape gives the leading digits of a fraction. Where they leave it open, more are drawn."""
        numbers = self.read(_shuffled())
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
        if most <= 10 and self.size >= BLOCK // 16:
            fractions: Ints = ways.astype(np.uint16) * self.read(_fractions())
            fractions >>= np.uint16(12)
            return fractions
        counts = ways.astype(np.uint32)
        scaled = self.read(_shuffled()) * counts
        drawn: Ints = scaled // np.uint32(TAPE)
        if most > 10:
            scaled -= drawn * np.uint32(TAPE)
            if np.maximum.reduce(scaled) > TAPE - most:
                counts = np.broadcast_to(counts, self.size)
                open_ = (scaled + counts > TAPE).nonzero()[0]
                for count in set(counts[open_].tolist()):
                    where = open_[counts[open_] == count]
                    drawn[where] += scaled[where] + self._rest(where, count) >= TAPE
        return drawn


class Roller:
    """Rolls one set of dice. Once they have been rolled often, it keeps their faces laid out along the tape."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.rolled = dice, 0
        self.low, self.high = dice.bounds
        self.totals = table(dice.tree) if self.low < self.high else None

    def roll(self, draws: Draws) -> Ints:
        self.rolled += draws.size
        if self.low == self.high:
            return np.array(self.low)
        if self.totals is None:
            rolls = self.dice.roll(draws)
            # Exploding dice are followed until less than 1e-16 is left, as in their distribution.
            return np.clip(rolls, self.low, self.high) if self.dice.open_ended else rolls
        if self.rolled < WORTH_A_TAPE:
            return self.dice.roll(draws)
        faces = draws.read(_faces(self))
        if TAPE % self.dice.tree.ways and np.minimum.reduce(faces) < self.low:
            open_, faces = (faces < self.low).nonzero()[0], faces.copy()
            faces[open_] = self.dice.roll(draws.part(open_))
        return faces


@lru_cache(maxsize=48)
def _faces(roller: Roller) -> Ints:
    """A number that leaves the total open has a face below the lowest."""
    assert roller.totals
    ways, totals = roller.dice.tree.ways, roller.totals.values
    starts = np.concatenate(([0], (totals[1:] != totals[:-1]).nonzero()[0] + 1)).astype(np.int64)
    edges = starts * TAPE // ways
    by_number = totals[starts].astype(narrowest(max(1 - roller.low, roller.high))).repeat(np.diff(edges, append=TAPE))
    by_number[edges[starts * TAPE % ways > 0]] = roller.low - 1
    return by_number.take(_shuffled(), mode="wrap")


@lru_cache(maxsize=1024)
def roller(dice: Dice) -> Roller:
    return Roller(dice)


def encounter_name(seed: int, fight: int, encounter: int) -> str:
    return f"{seed}/{fight // STRETCH}/{encounter}"


def each_block(seed: int, rolls: range) -> Iterator[Stream]:
    """For single rolls, outside any fight. They start at a multiple of SLICE."""
    for start in rolls[::SLICE]:
        yield Stream(np.random.SFC64([seed, start]), min(SLICE, rolls.stop - start))

"""Unbiased rolls of a tree, from any source of 32-bit words."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np

from yarps_sim.base.arrays import Ints, Lookup
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.exact import solve
from yarps_sim.dice.tree import Arithmetic, Constant, DicePool, Die, Node, adds_dice

TABLE_WAYS = 1 << 16
POOL_CELLS = 1 << 19  # dice held at once while the best are picked
_ABSENT = np.iinfo(np.int64).max


class RandomWords(ABC):
    """One random word for each of `size` rolls. Words map to outcomes in rising order."""

    __slots__ = ()
    size: int

    @abstractmethod
    def words(self) -> Ints: ...

    @abstractmethod
    def about(self, purpose: object) -> "RandomWords":
        """Independent words for another purpose."""

    @abstractmethod
    def part(self, where: Ints) -> "RandomWords":
        """The words of some of the rolls."""

    def _fair(self, ways: int) -> Ints:
        """Rejection sampling: a word past the last whole multiple of `ways` is drawn again."""
        words, limit = self.words(), (1 << 32) // ways * ways
        if ways & (ways - 1) and np.maximum.reduce(words, initial=0) >= limit:
            rejected = (words >= limit).nonzero()[0]
            words[rejected] = self.part(rejected).about("again")._fair(ways)
        return words

    def below(self, ways: int) -> Ints:
        """Each of 0..ways-1 with equal chance."""
        words, step = self._fair(ways), (1 << 32) // ways
        if ways & (ways - 1):
            words //= np.uint32(step)
        else:
            words >>= np.uint32(step.bit_length() - 1)
        return words


class Stream(RandomWords):
    """Words straight from a generator, for rolls that need not be paired."""

    __slots__ = ("bits", "size")

    def __init__(self, bits: np.random.BitGenerator, size: int) -> None:
        self.bits, self.size = bits, size

    def words(self) -> Ints:
        raw = self.bits.random_raw((self.size + 1) // 2)
        return raw.astype("<u8", copy=False).view("<u4")[: self.size]

    def about(self, purpose: object) -> "Stream":
        return self

    def part(self, where: Ints) -> "Stream":
        return Stream(self.bits, where.size)

    def count_below(self, ways: int, edges: Sequence[int]) -> list[int]:
        """Draw from 0..ways-1 for each roll, and count the draws under each edge. This is quicker than listing them.

        Each takes 16 bits. As in `below`, those past the last whole multiple of `ways` are drawn again.
        """
        under, step = dict.fromkeys([*edges, ways], 0), (1 << 16) // ways
        while left := self.size - under[ways]:
            halves = Stream(self.bits, (left + 1) // 2).words().view("<u2")[:left]
            for edge in under.keys() - {0}:
                under[edge] += int(np.count_nonzero(halves <= edge * step - 1))
        return [under[edge] for edge in edges]


@lru_cache(maxsize=256)
def table(node: Node) -> Lookup | None:
    """Every equally likely way that a small roll can fall, in rising order."""
    if node.ways > TABLE_WAYS:
        return None
    try:
        roll = solve(node)
    except TooLarge:
        return None
    return Lookup(roll.values.repeat(np.rint(roll.chances * node.ways).astype(np.int64)))


def sample(node: Node, source: RandomWords) -> Ints:
    """Rolls in whatever integer type comes cheapest."""
    if node.ways == 1 and isinstance(node, Constant | Die):
        return np.full(source.size, node.bounds[0])
    if isinstance(node, Die) and not (node.reroll or node.explode):
        faces: Ints = source.below(len(node.faces)).astype(np.int8 if len(node.faces) < 128 else np.int16)
        faces += node.faces[0]
        return faces
    if (lookup := table(node)) is not None:
        return lookup(source.below(node.ways) if node.ways > 1 else np.zeros(source.size, np.intp))
    if isinstance(node, Arithmetic):
        terms = (sample(term, source.about(i)).astype(np.int64) for i, term in enumerate(node.terms))
        return reduce(node.apply, terms)
    if isinstance(node, DicePool) and node.keep:
        slices = np.array_split(np.arange(source.size), 1 + source.size * _count(node) // POOL_CELLS)
        return np.concatenate([_kept(node, source.part(where)) for where in slices])
    totals = np.zeros(source.size, np.int64)
    if isinstance(node, Die):
        for where, faces in _throws(node, source):
            totals[where] += faces
    elif isinstance(node, DicePool):
        for i, (item, count) in enumerate(node.items):
            _add_scores(totals, node, item, count, source.about(i))
    return totals


def _count(pool: DicePool) -> int:
    return sum(n * (item.throws // 3 + 1 if isinstance(item, Die) else 1) for item, n in pool.items)


def _throws(die: Die, source: RandomWords) -> Iterator[tuple[Ints | slice, Ints]]:
    """Each throw of one die: which rolls still throw, and their faces."""
    plain, exploding = replace(die, explode=frozenset()), np.isin(die.faces, list(die.explode))
    where, first = np.arange(source.size), True
    while where.size:
        if plain.ways > TABLE_WAYS:  # a large die, rerolled once
            faces = sample(Die(die.faces), source)
            again = np.isin(faces, list(die.reroll)).nonzero()[0]
            faces[again] = sample(Die(die.faces), source.part(again).about("reroll"))
        else:
            faces = sample(plain, source)
        yield slice(None) if first else where, faces
        more = exploding.take(faces - die.faces[0]).nonzero()[0]
        where, first, source = where[more], False, source.part(more).about("!")


def _rolls(item: Node, source: RandomWords) -> Iterator[tuple[Ints | slice, Ints]]:
    if isinstance(item, Die) and adds_dice(item):
        yield from _throws(item, source)
    else:
        yield slice(None), sample(item, source)


def _add_scores(totals: Ints, pool: DicePool, item: Node, count: int, source: RandomWords) -> None:
    together = int(math.log(TABLE_WAYS, item.ways)) if item.ways > 1 else count
    if count > together > 1:  # several dice from one table
        for start in range(0, count, together):
            totals += sample(replace(pool, items=((item, min(together, count - start)),)), source.about(start))
        return
    for n in range(count):
        for where, values in _rolls(item, source.about(n)):
            totals[where] += pool.score(values)


def _kept(pool: DicePool, source: RandomWords) -> Ints:
    assert pool.keep
    sign = -1 if pool.keep.highest else 1
    rows = []
    for i, (item, count) in enumerate(pool.items):
        for n in range(count):
            for where, values in _rolls(item, source.about((i, n))):
                rows.append(np.full(source.size, _ABSENT))
                rows[-1][where] = sign * values
    best_first = np.sort(np.stack(rows, axis=1))
    wanted = pool.keep.kept(np.count_nonzero(best_first != _ABSENT, axis=1))
    kept: Ints = (pool.score(sign * best_first) * (np.arange(len(rows)) < wanted[:, None])).sum(axis=1)
    return kept

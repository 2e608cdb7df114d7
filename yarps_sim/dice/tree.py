"""A dice expression as a tree, with what is known about it before any die is rolled."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from yarps_sim.base.arrays import Ints

CUT_OFF = 1e-16  # of one exploding die, so that 1,000 of them stay below 1e-12
MANY = 1 << 40  # stands for any larger number of equally likely ways
Value = TypeVar("Value", int, Ints)


@dataclass(frozen=True)
class ComparePoint:
    """Roll20's compare point: both ends are included."""

    least: float
    most: float

    def passes(self, value: Ints) -> Ints:
        return (value >= self.least) & (value <= self.most)


@dataclass(frozen=True)
class Constant:
    value: int
    dice = 0
    ways = 1

    @property
    def bounds(self) -> tuple[int, int]:
        return self.value, self.value


@dataclass(frozen=True)
class Die:
    faces: range
    reroll: frozenset[int] = frozenset()
    once: bool = False
    explode: frozenset[int] = frozenset()
    compound: bool = False  # extra rolls add to this die, and do not count as dice of their own
    dice = 1

    @cached_property
    def weights(self) -> dict[int, int]:
        """The ways in which one throw, rerolls included, lands on each face."""
        if self.once:
            return {f: len(self.reroll) + len(self.faces) * (f not in self.reroll) for f in self.faces}
        return {face: 1 for face in self.faces if face not in self.reroll}

    @cached_property
    def explode_chance(self) -> float:
        return sum(self.weights.get(face, 0) for face in self.explode) / sum(self.weights.values())

    @property
    def throws(self) -> int:
        """The most throws to follow for one die. Longer chains are rarer than the cut-off."""
        return math.ceil(math.log(CUT_OFF, self.explode_chance)) if self.explode_chance else 1

    @property
    def ways(self) -> int:
        return MANY if self.explode else sum(self.weights.values())

    @cached_property
    def bounds(self) -> tuple[int, int]:
        last = [face for face in self.weights if face not in self.explode]
        extra = [0, *self.explode]
        return min(last) + min(extra) * self.throws, max(last) + max(extra) * self.throws


@dataclass(frozen=True)
class KeptDice:
    count: int
    highest: bool  # which end stays
    drop: bool  # `count` is how many go

    def kept(self, rolled: Value) -> Value:
        spare = rolled - self.count
        spare = spare * (spare > 0)
        kept: Value = spare if self.drop else rolled - spare
        return kept


@dataclass(frozen=True)
class DicePool:
    """Several rolls, of which some may be kept, and which are summed or counted."""

    items: tuple[tuple["Node", int], ...]
    keep: KeptDice | None = None
    success: ComparePoint | None = None
    failure: ComparePoint | None = None

    def score(self, value: Ints) -> Ints:
        if self.success is None:
            return value
        score = self.success.passes(value).astype(int)
        return score - self.failure.passes(value) if self.failure else score

    @cached_property
    def dice(self) -> int:
        return sum(node.dice * count for node, count in self.items)

    @cached_property
    def ways(self) -> int:
        return min(MANY, math.prod(node.ways ** min(count, 40) for node, count in self.items))

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """Bounds on the total. They are never too tight, but may be loose where dice are dropped or counted."""
        if self.success:
            most = sum(count * (node.throws if isinstance(node, Die) else 1) for node, count in self.items)
            return -most if self.failure else 0, most
        lows, highs = ([node.bounds[end] * count for node, count in self.items] for end in (0, 1))
        if self.keep:
            return sum(min(low, 0) for low in lows), sum(max(high, 0) for high in highs)
        return sum(lows), sum(highs)


@dataclass(frozen=True)
class Arithmetic:
    """Terms combined from left to right. The three roundings divide, and `abs` is a distance from 0."""

    operation: Literal["sum", "product", "floor", "ceil", "round", "min", "max", "distance"]
    terms: tuple["Node", ...]

    def apply(self, left: Value, right: Value) -> Value:
        if self.operation == "sum":
            return left + right
        if self.operation == "product":
            return left * right
        if self.operation in ("min", "max", "distance"):
            distance: Value = abs(left - right)
            lower: Value = (left + right - distance) // 2
            if self.operation == "distance":
                return distance
            return lower if self.operation == "min" else lower + distance
        if self.operation == "round":
            left, right = 2 * left + right, 2 * right
            quotient: Value = left // right
            return quotient
        return left // right if self.operation == "floor" else -(-left // right)

    @cached_property
    def dice(self) -> int:
        return sum(term.dice for term in self.terms)

    @cached_property
    def ways(self) -> int:
        return min(MANY, math.prod(term.ways for term in self.terms))

    @cached_property
    def bounds(self) -> tuple[int, int]:
        low, high = self.terms[0].bounds
        for term in self.terms[1:]:
            corners = [self.apply(left, right) for left in (low, high) for right in term.bounds]
            if self.operation == "distance" and low <= term.bounds[1] and term.bounds[0] <= high:
                corners.append(0)
            low, high = min(corners), max(corners)
        return low, high


Node = Constant | Die | DicePool | Arithmetic


def adds_dice(node: Node) -> bool:
    """Whether its extra rolls join a pool as dice of their own."""
    return isinstance(node, Die) and bool(node.explode) and not node.compound


def summed(terms: list[Node]) -> Node:
    """One spelling for every sum, so that `D4+D8+D4` and `2D4+1D8` are the same roll."""
    counts: dict[Node, int] = {}
    constant = 0
    for term in terms:
        for part in parts(term):
            if isinstance(part, Constant):
                constant += part.value
            elif isinstance(part, DicePool) and not (part.keep or part.success):
                for node, count in part.items:
                    counts[node] = counts.get(node, 0) + count
            else:
                counts[part] = counts.get(part, 0) + 1
    ordered = sorted(counts, key=lambda node: -len(node.faces) if isinstance(node, Die) else 0)
    flat: list[Node] = [DicePool(((n, counts[n]),)) if counts[n] > 1 else n for n in ordered if counts[n]]
    if constant or not flat:
        flat.append(Constant(constant))
    return flat[0] if len(flat) == 1 else Arithmetic("sum", tuple(flat))


def parts(node: Node) -> tuple[Node, ...]:
    """The terms that are added to give `node`."""
    return node.terms if isinstance(node, Arithmetic) and node.operation == "sum" else (node,)

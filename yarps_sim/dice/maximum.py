"""A roll's maximum: every die first shows its highest face, whatever explodes, is dropped or is subtracted."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.base.limits import IN_A_FIGHT
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.exact import solve
from yarps_sim.dice.expression import Dice
from yarps_sim.dice.sampling import RandomWords
from yarps_sim.dice.tree import CUT_OFF, Arithmetic, Constant, DicePool, Die, Node, adds_dice


def _chance(node: Node) -> float:
    if isinstance(node, Die):
        return node.weights[max(node.weights)] / sum(node.weights.values())
    if isinstance(node, DicePool):
        return math.prod(_chance(item) ** count for item, count in node.items)
    if isinstance(node, Arithmetic):
        return math.prod(map(_chance, node.terms))
    return 1


def chance_of_maximum(dice: Dice) -> float:
    """The chance that every die shows its highest face. It is 0 for a flat number, or if too rare ever to come up."""
    chance = _chance(dice.tree)
    return chance if dice.tree.dice and chance > CUT_OFF else 0


def _at_maximum(node: Node) -> Node:
    """What is left to roll once every die has shown its highest face."""
    if isinstance(node, Die):
        highest = Constant(max(node.weights))
        return Arithmetic("sum", (highest, node)) if highest.value in node.explode else highest
    if isinstance(node, Arithmetic):
        return replace(node, terms=tuple(map(_at_maximum, node.terms)))
    if isinstance(node, Constant):
        return node
    items: list[tuple[Node, int]] = []
    for item, count in node.items:
        if isinstance(item, Die) and adds_dice(item) and max(item.weights) in item.explode:
            items += [(Constant(max(item.weights)), count), (item, count)]
        else:
            items.append((_at_maximum(item), count))
    return replace(node, items=tuple(items))


@lru_cache(maxsize=256)
def total_of_maximum(dice: Dice) -> int | None:
    """The total that a roll reaches if, and only if, it is a maximum. None where the total does not tell."""
    chance = chance_of_maximum(dice)
    if not chance:
        return IN_A_FIGHT
    least, totals = int(solve(_at_maximum(dice.tree)).values[0]), dice.distribution
    reached = float(totals.chances[totals.values >= least].sum())
    return least if math.isclose(reached, chance, rel_tol=1e-9) else None


@dataclass(frozen=True)
class MarkedDice(Dice):
    """Dice that give twice their total, plus 1 for a maximum.

    The total is rolled as the plain dice roll it, so that paired fights stay paired. A further draw then says whether
    it came from a maximum, with the chance that such a total does.
    """

    @cached_property
    def _plain(self) -> Dice:
        return Dice(self.tree, self.text)

    @cached_property
    def _shares(self) -> Floats:
        """For each of the totals, the share of its rolls that are a maximum."""
        totals = self._plain.distribution
        shares = np.zeros(totals.values.size)
        if chance := chance_of_maximum(self._plain):
            maxima = solve(_at_maximum(self.tree))
            _, here, there = np.intersect1d(totals.values, maxima.values, assume_unique=True, return_indices=True)
            shares[here] = chance * maxima.chances[there] / np.maximum(totals.chances[here], 1e-300)
        return np.where(shares > 1 - 1e-9, 1, shares)

    @property
    def distribution(self) -> Distribution:
        totals, shares = self._plain.distribution, self._shares
        values = np.stack([2 * totals.values, 2 * totals.values + 1], axis=1).ravel()
        chances = np.stack([totals.chances * (1 - shares), totals.chances * shares], axis=1).ravel()
        return Distribution(values[chances > 0], chances[chances > 0])

    @cached_property
    def bounds(self) -> tuple[int, int]:
        if self.open_ended:
            return 2 * self.tree.bounds[0], 2 * self.tree.bounds[1] + 1
        return int(self.distribution.values[0]), int(self.distribution.values[-1])

    def roll(self, source: RandomWords) -> Ints:
        totals = self._plain.roll(source).astype(np.int64)
        shares = self._shares.take(self._plain.distribution.values.searchsorted(totals), mode="clip")
        marked: Ints = 2 * totals + (source.about("maximum").words() < shares * 2**32)
        return marked


@lru_cache(maxsize=256)
def marked(dice: Dice) -> MarkedDice:
    return MarkedDice(dice.tree, dice.text)

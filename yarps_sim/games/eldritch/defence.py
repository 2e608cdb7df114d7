"""Meeting one threat: the pool, then the armour. Pure functions, shared by simulation and solver."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from yarps_sim.base.arrays import Ints, flag

POOLS = ("weaponry", "evade", "deflect", "dodge")  # the active ones, in the order that breaks ties
Choice = Callable[[Ints, Sequence[Ints]], Ints]  # from the threat and the pools, what the chosen one holds


def largest(threat: Ints, pools: Sequence[Ints]) -> Ints:
    return reduce(np.maximum, pools)


def tight(threat: Ints, pools: Sequence[Ints]) -> Ints:
    """The smallest pool that covers the threat, else the largest."""
    chosen = largest(threat, pools)
    for pool in pools:
        chosen = chosen - (chosen - np.minimum(chosen, pool)) * flag(pool >= threat)
    return chosen


def absorb(threat: Ints, pools: Sequence[Ints], choose: Choice, again: bool) -> tuple[list[Ints], Ints]:
    """What each pool loses, and the threat that passes."""
    if not pools:
        return [], threat
    chosen = choose(threat, pools)
    unplaced = np.minimum(threat, chosen)
    passing, losses = threat - unplaced, []
    for pool in pools[:-1]:
        losses.append(unplaced * flag(pool == chosen))
        unplaced = unplaced - losses[-1]
    losses.append(unplaced)
    for _ in pools[1:] if again else ():
        more, passing = absorb(passing, [p - loss for p, loss in zip(pools, losses, strict=True)], choose, False)
        losses = [loss + extra for loss, extra in zip(losses, more, strict=True)]
    return losses, passing


def stopped(passing: Ints, armour: Ints) -> Ints:
    """By an armour roll of 0 or more. The rest comes off Toughness."""
    held_back: Ints = np.minimum(passing, armour)
    return held_back

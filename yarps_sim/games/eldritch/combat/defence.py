"""Meeting one threat with the active pools."""

from collections.abc import Callable, Sequence
from functools import reduce

from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, where

POOLS = ("weaponry", "evade", "deflect", "dodge")  # a character's active ones, in the order that breaks ties
EVERY_POOL = (*POOLS, "active")  # the last is a monster's one pool, which answers every kind of attack
PoolChoice = Callable[[Number, Sequence[Number]], Number]  # from the threat and the pools, what the chosen one holds


def largest(threat: Number, pools: Sequence[Number]) -> Number:
    return reduce(maximum, pools)


def tight(threat: Number, pools: Sequence[Number]) -> Number:
    """The smallest pool that covers the threat, else the largest."""
    chosen = largest(threat, pools)
    for pool in pools:
        chosen = where(pool >= threat, minimum(chosen, pool), chosen)
    return chosen


def absorb(threat: Number, pools: Sequence[Number], choose: PoolChoice, again: bool) -> tuple[list[Number], Number]:
    """What each pool loses, and the threat that passes. With `again`, pool after pool meets it."""
    if not pools:
        return [], threat
    chosen = choose(threat, pools)
    unplaced = minimum(threat, chosen)
    passing, losses = threat - unplaced, []
    for pool in pools[:-1]:
        losses.append(unplaced * equals(pool, chosen))
        unplaced = unplaced - losses[-1]
    losses.append(unplaced)
    for _ in pools[1:] if again and not is_always(passing, 0) else ():
        left = [maximum(pool - loss, 0) for pool, loss in zip(pools, losses, strict=True)]
        more, passing = absorb(passing, left, choose, False)
        losses = [loss + extra for loss, extra in zip(losses, more, strict=True)]
    return losses, passing

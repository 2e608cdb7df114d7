"""Who takes a turn when, and in which fights of a batch."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.plan import FOES, PARTY, Cohort, Combat, Orders
from yarps_sim.engine.simulate.field import Field
from yarps_sim.engine.simulate.lineups import Lineups, of_everyone

Turn = tuple[Cohort, int | Ints, Ints | None]  # his cohort, his place (perhaps one for each fight), and the lanes


@lru_cache(maxsize=64)
def _shared(orders: Orders) -> list[tuple[tuple[int, int], int | None]]:
    """An order that serves both sides of the coin. Some of its turns are for one side only."""
    shared: list[tuple[tuple[int, int], int | None]] = []
    for change, a, b, c, d in SequenceMatcher(None, *orders, autojunk=False).get_opcodes():
        if change == "equal":
            shared += [(who, None) for who in orders[PARTY][a:b]]
        else:
            shared += [(who, PARTY) for who in orders[PARTY][a:b]] + [(who, FOES) for who in orders[FOES][c:d]]
    return shared


def _sorted(combat: Combat, field: Field) -> Iterator[Turn]:
    """For an order that differs from fight to fight.

    Initiative decides. If ties are rolled, speed and then the roll break them. Last comes the usual order.
    """
    shape = combat.shape
    everyone = [(side, place) for side in (PARTY, FOES) for place in range(shape.size(side))]

    if field.orders is None:
        usual = Lineups(combat, field.state, field.size).positions(field.coin)
    else:
        positions = [{who: position for position, who in enumerate(order)} for order in field.orders]
        by_coin = [[own.get(who, len(own)) for own in positions] for who in everyone]
        usual = np.array(by_coin)[:, np.reshape(field.coin, -1)]
    keys = -of_everyone(combat, field.state, "initiative").astype(np.int64)
    if shape.rolled_ties:
        slowness, tie_break = (of_everyone(combat, field.state, name) for name in ("slowness", "tie break"))
        keys = (keys * 512 + slowness) * (1 << 20) - tie_break
        keys = keys.argsort(axis=0, kind="stable").argsort(axis=0) if np.abs(keys).max() >= 1 << 53 else keys
    order = np.ascontiguousarray(np.broadcast_to(keys * 512 + usual, (len(everyone), field.size)).T).argsort().T
    cohort_of = np.array([shape.cohorts.index(shape.cohort_at[side][place]) for side, place in everyone], np.int16)
    place_of = np.array([place for _, place in everyone], np.int16)
    for acting in np.ascontiguousarray(order):
        cohorts = cohort_of.take(acting)
        for number in np.bincount(cohorts).nonzero()[0].tolist():
            cohort, lanes = shape.cohorts[number], (cohorts == number).nonzero()[0]
            places = place_of.take(acting.take(lanes))
            actor = int(places[0]) if places.min() == places.max() else places
            yield cohort, actor, None if lanes.size == field.size else lanes


def turns(combat: Combat, field: Field) -> Iterator[Turn]:
    """The turns of one round, in order."""
    cohort_at, coin, orders = combat.shape.cohort_at, field.coin, field.orders
    if combat.shape.has_rolled_order or orders is None:
        yield from _sorted(combat, field)
    elif isinstance(coin, int) or not combat.coin_matters:
        for side, place in orders[coin if isinstance(coin, int) else PARTY]:
            yield cohort_at[side][place], place, None
    else:
        lanes = [(coin == own).nonzero()[0] for own in (PARTY, FOES)]
        for (side, place), only in _shared(orders):
            if only is None or lanes[only].size:
                yield cohort_at[side][place], place, None if only is None else lanes[only]

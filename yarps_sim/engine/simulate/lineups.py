"""Lineups: who is in a fight once counts are rolled. Tied turns are spread as if those counts were fixed."""

from collections.abc import Iterator

import numpy as np

from yarps_sim.base.arrays import Ints, distinct
from yarps_sim.combat.batch import Playable
from yarps_sim.combat.shape import FOES, PARTY, Combat, Order, Orders
from yarps_sim.combat.stat_names import ABSENT
from yarps_sim.engine.runtime.frame import VARIANT, State


def _at_the_start(combat: Playable, state: State, side: int, name: str) -> Ints:
    table = combat.table(side, name)
    return table.take(state[VARIANT][0], axis=1) if VARIANT in state else table


def of_everyone(combat: Playable, state: State, name: str) -> Ints:
    """A stat, with a row for each of the party and then for each foe. If it never changes, it has one lane."""
    rows = [
        state[side, name] if (side, name) in state else _at_the_start(combat, state, side, name)
        for side in (PARTY, FOES)
    ]
    width = max(part.shape[1] for part in rows)
    return np.concatenate([np.broadcast_to(part, (len(part), width)) for part in rows])


def _rows_of(combat: Combat, order: Order) -> Ints:
    """The row in `of_everyone` of each combatant in the order."""
    return np.array([place + side * combat.shape.size(PARTY) for side, place in order])


def _positions(combat: Combat, coin: int, is_there: Ints) -> Ints:
    """Each one's position in the turn order of each lineup. Of n tied allies, the kth goes at (2k - 1) / 2n."""
    order, favoured = combat.orders[coin], coin if combat.moment.favoured is None else combat.moment.favoured
    rows, found = _rows_of(combat, order), np.full(is_there.shape, len(order), np.int16)
    found[rows] = np.arange(len(order))[:, None]
    for tied in combat.respread:
        tied_rows, sides = rows[tied], np.array([order[position][0] for position in tied])
        moments = np.empty((len(tied_rows), is_there.shape[1]))
        for side in (PARTY, FOES):
            counts = is_there[tied_rows[sides == side]].cumsum(axis=0)
            moments[sides == side] = (2 * counts - 1) / (2 * np.maximum(counts[-1], 1))
        favoured_first = (sides != favoured).argsort(kind="stable")
        ranks = moments[favoured_first].argsort(axis=0, kind="stable").argsort(axis=0)
        found[tied_rows[favoured_first]] = tied.start + ranks
    return found


class Lineups:
    """The different sets of combatants that some fights have."""

    def __init__(self, combat: Combat, state: State, size: int) -> None:
        self.combat = combat
        is_there = of_everyone(combat, state, "away") != ABSENT
        is_there = np.broadcast_to(is_there, (len(is_there), size))
        firsts, self.of_each_fight = distinct(list(is_there.view(np.int8)), size)
        self.is_there = is_there[:, firsts]

    def __len__(self) -> int:
        return int(self.is_there.shape[1])

    def positions(self, coin: int | Ints) -> Ints:
        """Each one's position in the turn order of each fight. Rows are as in `of_everyone`."""
        by_coin = np.concatenate([_positions(self.combat, side, self.is_there) for side in (PARTY, FOES)], axis=1)
        return by_coin.take(self.of_each_fight + len(self) * np.asarray(coin, np.intp), axis=1)

    def __iter__(self) -> Iterator[tuple[Orders, Ints]]:
        """The turn orders of each lineup, without the absent, and the lanes that have it."""
        combat = self.combat
        everyone = [(side, place) for side in (PARTY, FOES) for place in range(combat.shape.size(side))]
        by_coin = [_positions(combat, coin, self.is_there).argsort(axis=0).T.tolist() for coin in (PARTY, FOES)]
        for number, is_there in enumerate(self.is_there.T):
            first, second = (tuple(everyone[row] for row in rows[number] if is_there[row]) for rows in by_coin)
            yield (first, second), (self.of_each_fight == number).nonzero()[0]

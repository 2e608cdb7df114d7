"""Who takes a turn when, and in which fights of a field."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.batch import Batch, Playable
from yarps_sim.combat.shape import FOES, PARTY, Cohort, Combat, TurnTaken
from yarps_sim.combat.stat_names import COHORT
from yarps_sim.engine.simulate.field import Field
from yarps_sim.engine.simulate.lineups import Lineups, of_everyone

# His cohort; his place, perhaps one for each fight; and flags for the fights in which it is due, or None for all.
Turn = tuple[Cohort, int | Ints, Ints | None]
Shared = list[tuple[TurnTaken, set[int]]]  # moves, each with the orders that have it there


def _woven_in(shared: Shared, moves: tuple[TurnTaken, ...], number: int) -> Shared:
    """Merges the moves of order `number` into the shared sequence, as a short common supersequence."""
    woven: Shared = []
    for change, a, b, c, d in SequenceMatcher(None, [move for move, _ in shared], moves, autojunk=False).get_opcodes():
        if change == "equal":
            woven += [(move, numbers | {number}) for move, numbers in shared[a:b]]
        else:
            woven += [*shared[a:b], *((move, {number}) for move in moves[c:d])]
    return woven


def still_to_come(turns: Iterator[Turn], labels: list[list[str]], acted: frozenset[str]) -> Iterator[Turn]:
    """The turns of a round that is under way, without those of the members with the `acted` labels."""
    is_left = [np.array([label not in acted for label in side]) for side in labels]
    for cohort, place, is_due in turns:
        kept = is_left[cohort.side][place]
        if kept.all():
            yield cohort, place, is_due
        elif kept.any():
            assert not isinstance(place, int)
            is_still_due = np.ones(kept.size, np.bool_) if is_due is None else is_due.copy()
            is_still_due[is_still_due.nonzero()[0]] = kept
            yield cohort, place[kept], is_still_due


class TurnOrders:
    """The different turn orders of an encounter, numbered: for each side of the coin, each variant and each lineup."""

    def __init__(self, combat: Playable) -> None:
        self.combat = combat
        self.orders: list[tuple[TurnTaken, ...]] = []
        self._numbers: dict[tuple[TurnTaken, ...], int] = {}
        self._shared: dict[bytes, list[tuple[TurnTaken, Ints | None]]] = {}
        if isinstance(combat, Batch):
            known: dict[object, list[int]] = {}
            keys = [(seating, one.orders) for seating, one in zip(combat.seatings, combat.variants, strict=True)]
            for variant, key in enumerate(keys):
                if key not in known:
                    known[key] = [self.number(combat.turns(variant, coin)) for coin in (PARTY, FOES)]
            numbers = [known[key] for key in keys]
        else:
            numbers = [[self.number(combat.turns(order)) for order in combat.orders]]
        self.by_variant_and_coin = np.array(numbers, np.int16)

    def number(self, moves: tuple[TurnTaken, ...]) -> int:
        if moves not in self._numbers:
            self._numbers[moves] = len(self.orders)
            self.orders.append(moves)
        return self._numbers[moves]

    def _serving(self, present: Ints) -> list[tuple[TurnTaken, Ints | None]]:
        """One sequence that serves these orders. A move has a flag for each order, or None if it is due in all."""
        if (key := present.tobytes()) not in self._shared:
            shared: Shared = []
            here: dict[int, set[tuple[int, int]]] = {}
            for number in present.tolist():
                shared = _woven_in(shared, self.orders[number], number)
                here[number] = {(cohort.side, place) for cohort, place in self.orders[number]}
            self._shared[key] = []
            for (cohort, place), numbers in shared:
                # The turn of one who is absent does nothing, so it need not be kept from any fight.
                absent = {number for number, members in here.items() if (cohort.side, place) not in members}
                is_due = np.zeros(len(self.orders), np.bool_)
                is_due[list(numbers | absent)] = True
                self._shared[key].append(((cohort, place), None if len(numbers | absent) == len(here) else is_due))
        return self._shared[key]

    def _usual_positions(self, field: Field, everyone: list[tuple[int, int]]) -> Ints:
        if field.order is None:
            assert isinstance(self.combat, Combat)
            return Lineups(self.combat, field.state, field.size).positions(field.coin)
        positions = [{(move[0].side, move[1]): at for at, move in enumerate(moves)} for moves in self.orders]
        by_order = np.array([[one.get(who, len(one)) for one in positions] for who in everyone])
        return by_order[:, np.reshape(field.order, -1)]

    def _sorted(self, field: Field) -> Iterator[Turn]:
        """The turns of a round whose order differs from fight to fight.

        Initiative decides. If ties are rolled, speed and then the roll break them. Last comes the usual order.
        """
        combat, shape = self.combat, self.combat.shape
        everyone = [(side, place) for side in (PARTY, FOES) for place in range(shape.size(side))]
        keys = -of_everyone(combat, field.state, "initiative").astype(np.int64)
        if shape.rolled_ties:
            slowness, tie_break = (of_everyone(combat, field.state, name) for name in ("slowness", "tie break"))
            keys = (keys * 512 + slowness) * (1 << 20) - tie_break
            keys = keys.argsort(axis=0, kind="stable").argsort(axis=0) if np.abs(keys).max() >= 1 << 53 else keys
        keys = np.broadcast_to(keys * 1024 + self._usual_positions(field, everyone), (len(everyone), field.size))
        order = np.ascontiguousarray(keys.T).argsort().T
        place_of = np.array([place for _, place in everyone], np.int16)
        if shape.is_batch:
            cohorts_in_order = np.take_along_axis(of_everyone(combat, field.state, COHORT), order, axis=0)
        else:
            cohort_of = [shape.cohorts.index(shape.cohorts_at[side][place][0]) for side, place in everyone]
            cohorts_in_order = np.array(cohort_of, np.int16).take(order)
        for acting, cohorts in zip(np.ascontiguousarray(order), cohorts_in_order, strict=True):
            for number in np.bincount(cohorts).nonzero()[0].tolist():
                is_due = cohorts == number
                places = place_of.take(acting[is_due])
                actor = int(places[0]) if places.min() == places.max() else places
                yield shape.cohorts[number], actor, None if places.size == field.size else is_due

    def turns(self, field: Field) -> Iterator[Turn]:
        """The turns of one round, in order."""
        if self.combat.shape.has_rolled_order or field.order is None:
            yield from self._sorted(field)
        elif isinstance(field.order, int):
            for cohort, place in self.orders[field.order]:
                yield cohort, place, None
        else:
            numbers, flags = field.order.astype(np.intp), dict[bytes, Ints]()
            for (cohort, place), is_due in self._serving(np.bincount(numbers).nonzero()[0]):
                if is_due is not None and is_due.tobytes() not in flags:
                    flags[is_due.tobytes()] = is_due.take(numbers)
                yield cohort, place, None if is_due is None else flags[is_due.tobytes()]

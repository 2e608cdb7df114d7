"""The round loop: turns in order, dropping the fights that are over, and finishing them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.shape import FOES, PARTY, UNRESOLVED, Combat
from yarps_sim.engine.compile.programs import IS_ACTING, Program
from yarps_sim.engine.compile.pruning import TAKE
from yarps_sim.engine.runtime.frame import VARIANT, Context, Frame, frame_for
from yarps_sim.engine.simulate.field import Field
from yarps_sim.engine.simulate.lineups import Lineups
from yarps_sim.engine.simulate.turn_order import TurnOrders, still_to_come
from yarps_sim.engine.tally import Tally

STRAGGLERS = 12_000  # a batch with fewer fights left waits to join others, since calls then cost more than work
MIX_BELOW = 16_000  # with fewer fights than this, both sides of the coin are played in one batch
APART_FROM = 16_000  # fights with one turn order, for which a field of their own is worth its calls
DROP_FROM = 1_000  # in a smaller batch, fights that are over are not worth dropping
ROUNDS_SPARED = 1.4  # of work, by dropping a fight that is over; the dice of the rest then cost more
AFTERWARDS = -1  # the round that names the dice after a fight, so that they do not depend on its length


def _kind(field: Field) -> tuple[int | None, int | None]:
    """A field's coin and its turn order, each None if it differs between its fights."""
    coin, order = (one if isinstance(one, int) else None for one in (field.coin, field.order))
    return coin, order


class RoundLoop:
    """Plays batches to their ends. `ended` is called with fields in which some or all of the fights are over."""

    def __init__(self, context: Context, program: Program, batch: int, ended: Callable[[Field], None]) -> None:
        self.context, self.program, self.batch, self.ended = context, program, batch, ended
        self.combat, self.tally, self.routines = context.combat, context.tally, program.simulated.routines
        self.waiting: dict[int, list[Field]] = defaultdict(list)  # by the rounds that they have played
        self.over: list[Field] = []
        self.orders = TurnOrders(self.combat)

    def run(self, name: object, frame: Frame) -> None:
        if routine := self.routines.get(name):
            routine(frame)

    def play(self, fields: Iterable[Field]) -> None:
        for field in fields:
            frame = frame_for(self.context, field.state, field.seats, 0)
            self.run("prepare", frame)
            self._tally_start(field)
            self.run("begin", frame)
            if not self.combat.shape.is_fight:
                self.run("close round", frame)
                self._count(field, 0)
                self._finish(field)
                continue
            played = self.combat.moment.round - 1
            if field.rounds is not None:
                field.rounds += played
            for part in self._by_lineup(self._still_to_be_fought(field)):
                if not part.size:
                    continue
                if part.size < STRAGGLERS:
                    self.waiting[played].append(part)
                else:
                    self._play_on(part, played, alone=True)
        while self.waiting:
            played = min(self.waiting)
            for field in self._regrouped(self.waiting.pop(played)):
                self._play_on(field, played, alone=False)
        if self.over:
            self._finish(Field.joined(self.over))

    def _still_to_be_fought(self, field: Field) -> Field:
        shape = self.combat.shape
        if (shape.avoid_check is None and not shape.may_follow_a_defeat) or not self._count(field, 0):
            return field
        self._set_aside(field.take(field.ending.nonzero()[0]))
        return field.take((field.ending == 0).nonzero()[0])

    def _by_lineup(self, field: Field) -> Iterator[Field]:
        """Fights that rolled the same counts have one turn order, which is quicker to play than many."""
        if not (self.combat.respread and field.size):
            yield field
            return
        assert isinstance(self.combat, Combat)
        lineups = Lineups(self.combat, field.state, field.size)
        if field.size < STRAGGLERS * len(lineups) or not isinstance(field.coin, int):
            yield replace(field, order=None)
            return
        for orders, lanes in lineups:
            yield replace(field.take(lanes), order=self.orders.number(self.combat.turns(orders[field.coin])))

    def _tally_start(self, field: Field) -> None:
        """If all fights start alike, only the first is looked at, and it is counted once for each."""
        state = field.state
        if "prepare" not in self.routines and not self.combat.shape.follows and VARIANT not in state:
            state = {stat: rows[:, :1] for stat, rows in state.items()}
        self.run("tally start", frame_for(self.context, state, field.seats, 0))

    def _regrouped(self, fields: list[Field]) -> Iterable[Field]:
        sizes = Counter[object]()
        for field in fields:
            sizes[_kind(field)] += field.size
        apart = self.combat.coin_matters and sum(sizes.values()) >= MIX_BELOW
        batches: dict[object, list[list[Field]]] = defaultdict(lambda: [[]])
        for field in fields:
            coin, order = _kind(field)
            is_common = sizes[coin, order] >= APART_FROM or self.combat.respread
            alike = batches[(coin, order if is_common else None) if apart else None]
            if alike[-1] and sum(other.size for other in alike[-1]) + field.size > self.batch:
                alike.append([])
            alike[-1].append(field)
        return [Field.joined(batch) for alike in batches.values() for batch in alike]

    def _play_on(self, field: Field, played: int, alone: bool) -> None:
        """Plays one round, or with `alone` until few fights are left. Those that still go on then wait for others."""
        while True:
            played += 1
            self._play_round(field, played)
            going = field.size - self._count(field, played)
            if not going:
                self._set_aside(field)
                return
            if self._is_worth_dropping(field, going):
                lanes = (field.ending == 0).nonzero()[0]
                self._set_aside(field if 3 * going < field.size else field.take((field.ending != 0).nonzero()[0]))
                field = field.take(lanes)
            if not alone or field.size < min(STRAGGLERS, self.batch // 4):
                self.waiting[played].append(field)
                return

    def _is_worth_dropping(self, field: Field, going: int) -> bool:
        if going == field.size or field.size < DROP_FROM:
            return False
        moving = TAKE * (3 + sum(len(rows) for rows in field.state.values()))
        spared = ROUNDS_SPARED * (field.size - going) * self.program.nanoseconds_a_round
        return 5 * going < field.size or spared > field.size * moving

    def _frame_for_turn(self, frame: Frame, place: int | Ints, is_due: Ints | None) -> Frame:
        """The frame for a turn that is due in only some fights. A batch gets a mask, and narrows only if that pays."""
        if (acting := frame.state.get(IS_ACTING)) is not None:
            masks = is_due is not None and isinstance(place, int)
            acting[0] = is_due if masks else 1
            if masks:
                return frame
        return frame if is_due is None else frame.narrowed(is_due.nonzero()[0])

    def _play_round(self, field: Field, number: int) -> None:
        frame = frame_for(self.context, field.state, field.seats, number)
        of_round = frame.names
        if field.rounds is not None:
            field.rounds += field.ending == 0
        turns, moment = self.orders.turns(field), self.combat.moment
        if moment.is_under_way and number == moment.round:
            turns = still_to_come(turns, self.combat.shape.labels, moment.acted)
        else:
            self.run("start round", frame)
        idle = self.combat.shape.surely_surprised if number == 1 else None
        for cohort, place, is_due in turns:
            if cohort.side == idle:
                continue
            turn, labels = self._frame_for_turn(frame, place, is_due), self.combat.shape.labels[cohort.side]
            turn.actor = place
            if isinstance(place, int):
                turn.names, turn.which = (of_round[0] + labels[place],), None
            else:
                first, last = cohort.places[0], cohort.places[-1]
                turn.names, turn.which = tuple(of_round[0] + label for label in labels[first : last + 1]), place - first
            self.run(cohort.turn, turn)
        frame.names, frame.which, frame.actor = of_round, None, 0
        self.run("end round", frame)
        self.run("close round", frame)
        if number == self.combat.max_rounds:
            field.ending[field.ending == 0] = 1 + UNRESOLVED

    def _count(self, field: Field, number: int) -> int:
        """Tallies the fights that this round has ended, and gives how many are over in all."""
        over = int(np.count_nonzero(field.ending))
        if over == field.counted["over",]:
            return over
        total = partial(frame_for(self.context, field.state, field.seats, number).total, span=(0, 1))
        is_won = field.ending == 1 + PARTY
        runs = total(field.ending != 0) if VARIANT in field.state else over
        wins, losses = total(is_won), total(field.ending == 1 + FOES)
        counts = Tally({("runs",): runs, (PARTY,): wins, (FOES,): losses, (UNRESOLVED,): runs - wins - losses})
        for coin in (PARTY, FOES) if self.combat.coin_matters else ():
            if isinstance(field.coin, int):
                counts["coin", coin], counts["won", coin] = (runs, wins) if field.coin == coin else (0, 0)
            else:
                tossed = field.coin == coin
                counts["coin", coin], counts["won", coin] = total(tossed & (field.ending != 0)), total(tossed & is_won)
        for key, count in counts.items():
            more = count - field.counted[key]
            if isinstance(key[0], str):
                self.tally[key] += more
            elif np.count_nonzero(more):
                self.tally["length", key[0], number] += more
        field.counted = Tally({**counts, ("over",): over})
        return over

    def _set_aside(self, field: Field) -> None:
        """Small fields are gathered and finished together, since finishing costs calls for each member."""
        if field.size >= self.batch // 4:
            self._finish(field)
            return
        self.over.append(field)
        if sum(one.size for one in self.over) >= self.batch // 2:
            self._finish(Field.joined(self.over))
            self.over = []

    def _finish(self, field: Field) -> None:
        frame = frame_for(self.context, field.state, field.seats, AFTERWARDS)
        for side in (PARTY, FOES):
            self.run(("finish", side), frame)
        self.ended(field)

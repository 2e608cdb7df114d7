"""A stretch of fights, or of whole series, as a pure function of the plan, the seed and their numbers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.knowledge import Outgrown, Stat
from yarps_sim.combat.plan import FOES, PARTY, Combat, Plan
from yarps_sim.engine.compile.programs import Program, learning, programs_for
from yarps_sim.engine.runtime.draws import BLOCK, STRETCH, Draws, Seats, encounter_name
from yarps_sim.engine.runtime.frame import Context, Listener, State
from yarps_sim.engine.simulate.field import Field
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.rounds import RoundLoop
from yarps_sim.engine.tally import Tallied, Tally, add_tallies

STATE_BYTES = 36 << 20  # the most that the stats of one batch take
DAY_BYTES = 64 << 20  # the most that is kept about the party through a series


@dataclass
class Played:
    tallies: list[Tally]  # the whole, and then each encounter of a series
    record: Record | None
    listeners: Sequence[Listener]


def stretches(plans: Sequence[Plan], fights: range, parts: int = 1) -> Iterator[range]:
    """Pieces that fit in memory, and whose dice share their hashes. How fights are cut up never changes a count."""
    members = max(sum(map(combat.shape.size, (PARTY, FOES))) for plan in plans for combat in plan)
    size = min(STRETCH, DAY_BYTES // members // (20 if any(len(plan) > 1 for plan in plans) else 2))
    size = min(size, -(-(fights.stop - fights.start) // parts))
    start = fights.start
    while start < fights.stop:
        stop = min(fights.stop, start + size, (start // STRETCH + 1) * STRETCH)
        yield range(start, stop)
        start = stop


def simulate(plan: Plan, seed: int, stretch: range) -> list[Tally]:
    return play(plan, seed, stretch).tallies


def simulate_all(plan: Plan, seed: int, runs: int) -> Tallied:
    tallies: list[Tally] = []
    for stretch in stretches([plan], range(runs)):
        add_tallies(tallies, simulate(plan, seed, stretch))
    return tallies, runs


def play(
    plan: Plan,
    seed: int,
    fights: range,
    follow: bool = False,
    listen: Callable[[], Sequence[Listener]] = tuple,
    only: Ints | None = None,
) -> Played:
    """One stretch. `follow` keeps a record of each fight. `only` has a flag for each fight that is to be played.

    `listen` makes listeners. It is called afresh if the fights must be played again.
    """

    def audience() -> tuple[Record | None, Sequence[Listener], list[Listener]]:
        record, others = Record(plan, fights) if follow or len(plan) > 1 else None, listen()
        return record, others, [record, *others] if record else list(others)

    def attempt() -> Played:
        record, others, listeners = spare.pop() if spare else audience()
        day = _Day(plan, seed, fights, record, only)
        tallies, programs = [Tally() for _ in plan], programs_for(plan, heard)
        for index, (combat, tally) in enumerate(zip(plan, tallies, strict=True)):
            if day.going is None or day.going.any():
                context = Context(combat, tally, encounter_name(seed, fights.start, index), index, listeners)
                day.play(context, programs[index], programs[index + 1].brought if index + 1 < len(plan) else [])
        return Played([record.whole_day(), *tallies] if record and record.is_day else tallies, record, others)

    spare = [audience()]
    heard = frozenset(kind for listener in spare[0][2] for kind in listener.kinds)
    return learning(plan, heard, attempt)


def _blocks(fights: range, most: int) -> Iterator[Seats]:
    """The even fights and the odd ones of each block, in batches of equal size."""
    first = fights.start % STRETCH
    stop = first + len(fights)
    for pair in range(first // (2 * BLOCK), -(-stop // (2 * BLOCK))):
        for parity in range(2):
            low, high = (min(BLOCK, max(0, (end - parity + 1) // 2 - pair * BLOCK)) for end in (first, stop))
            parts = -(-(high - low) // most)
            for part in range(parts):
                start, end = (low + (high - low) * edge // parts for edge in (part, part + 1))
                yield Seats(2 * pair + parity, range(start, end))


class _Day:
    """Plays the encounters in turn, and keeps what the party carries from one to the next."""

    def __init__(self, plan: Plan, seed: int, fights: range, record: Record | None, only: Ints | None) -> None:
        self.plan, self.fights, self.record = plan, fights, record
        self.first = fights.start % STRETCH
        self.going = only  # a flag for each fight, or None for all
        self.carried: State = {}
        self.carrying: State = {}

    def play(self, context: Context, program: Program, to_carry: Sequence[Stat]) -> None:
        start = program.first_state(context.combat, program.simulated)
        lane_bytes = sum(rows.nbytes for rows in start.values())
        batch = max(1024, min(BLOCK, STATE_BYTES // lane_bytes))
        self.carrying = {stat: np.zeros((len(start[stat]), len(self.fights)), start[stat].dtype) for stat in to_carry}
        RoundLoop(context, program, batch, self._ended).play(self._fields(context, program, start, batch))
        if self.carrying:
            assert self.record
            self.going, self.carried, self.carrying = self.record.outcome == PARTY, self.carrying, {}

    def _fields(self, context: Context, program: Program, start: State, batch: int) -> Iterator[Field]:
        """In the first encounter even fights favour the party. Each later one has a new toss of the coin."""
        for seats in _blocks(self.fights, batch):
            assert isinstance(seats.blocks, int)
            if self.going is None:
                yield self._fresh(context.combat, program, start, seats, seats.blocks % 2)
                continue
            going = self.going.take(seats.numbers - self.first)
            coins: Ints = np.array(seats.blocks % 2 if context.combat.coin_matters else PARTY)
            if context.encounter and context.combat.coin_matters:
                coins = Draws(seats, (context.name,), "/coin").below(2)
            for coin in (PARTY, FOES):
                if (lanes := (going & (coins == coin)).nonzero()[0]).size:
                    own = seats if lanes.size == seats.size else seats.take(lanes)
                    yield self._fresh(context.combat, program, start, own, coin)

    def _fresh(self, combat: Combat, program: Program, start: State, seats: Seats, coin: int) -> Field:
        state = {stat: np.empty((len(rows), seats.size), rows.dtype) for stat, rows in start.items()}
        for stat, rows in start.items():
            state[stat][:] = rows
        if self.carried:
            lanes = seats.numbers - self.first
            own = [not group.conduct.conjured for group in combat.shape.group_at[PARTY]]
            for stat, kept in self.carried.items():
                rows, (low, high) = kept.take(lanes, axis=1, mode="wrap")[own], program.ranges[stat]
                if rows.min() < low or rows.max() > high:
                    raise Outgrown(("ceiling", stat), max(-int(rows.min()), int(rows.max())))
                state[stat][own] = rows
        return Field(state, seats, coin, combat.orders, np.zeros(seats.size, np.int16) if self.record else None)

    def _ended(self, field: Field) -> None:
        if not self.record or field.rounds is None:
            return
        over = (field.ending != 0).nonzero()[0]
        lanes = field.seats.take(over).numbers - self.first
        self.record.rounds[lanes] += field.rounds.take(over)
        for stat, kept in self.carrying.items():
            for row, now in zip(kept, field.state[stat], strict=True):
                row[lanes] = now.take(over, mode="wrap")

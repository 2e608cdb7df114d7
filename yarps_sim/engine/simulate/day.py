"""Playing the encounters of several variants in turn, and keeping what the party carries from one to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError
from yarps_sim.combat.batch import Batch, Playable, batches
from yarps_sim.combat.knowledge import Fact, Outgrown, Stat
from yarps_sim.combat.scripts.trait import is_stat_of
from yarps_sim.combat.shape import PARTY, Combat, Schedule
from yarps_sim.engine.compile.programs import PASSED_OVER, Facts, Program, inherited_by, program_for
from yarps_sim.engine.runtime.draws import BLOCK, BLOCKS, STRETCH, Draws, Seats, encounter_name
from yarps_sim.engine.runtime.frame import VARIANT, Context, Frame, Listener, State, frame_for
from yarps_sim.engine.simulate import rounds
from yarps_sim.engine.simulate.field import Field
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.rounds import RoundLoop
from yarps_sim.engine.tally import Tally

STATE_BYTES = 36 << 20  # the most that the stats of one field take
Stint = tuple[Schedule, range]  # a schedule, and the fights of it to play


@dataclass
class Audience:
    record: Record | None
    listeners: Sequence[Listener]  # the record too
    heard: frozenset[str]


def _blocks(fights: range, most: int) -> Iterator[Seats]:
    """The even fights and the odd ones of each block, in parts of equal size."""
    first = fights.start % STRETCH
    stop = first + len(fights)
    for pair in range(first // (2 * BLOCK), -(-stop // (2 * BLOCK))):
        for parity in range(2):
            low, high = (min(BLOCK, max(0, (end - parity + 1) // 2 - pair * BLOCK)) for end in (first, stop))
            parts = -(-(high - low) // most)
            for part in range(parts):
                start, end = (low + (high - low) * edge // parts for edge in (part, part + 1))
                yield Seats(2 * pair + parity, range(start, end))


def _one_or_each(numbers: Ints) -> int | Ints:
    return int(numbers[0]) if numbers.min() == numbers.max() else numbers


def _lanes_by_field(blocks: Ints, coins: Ints, orders: Ints, most: int) -> Iterator[Ints]:
    """Fights that share a block, a coin or a turn order are quicker to play together, if there are enough of them."""
    kinds = (orders.astype(np.int32) + 1) * 2 * BLOCKS + blocks * 2 + coins
    if coins.size < rounds.MIX_BELOW:
        kinds[:] = 0
    else:
        pooled = np.arange(kinds.max() + 1)
        is_small = np.bincount(kinds) < rounds.APART_FROM
        pooled[is_small] %= 2 * BLOCKS
        kinds = pooled.astype(np.int32).take(kinds)
    for kind in np.bincount(kinds).nonzero()[0]:
        lanes = (kinds == kind).nonzero()[0]
        yield from np.array_split(lanes, -(-lanes.size // most))


def _tallies_of(batch: Batch, program: Program, tally: Tally) -> Iterator[Tally]:
    """Each variant's own tally, in which its combatants have their own places again."""
    size = len(batch.variants)
    counts = np.array([np.broadcast_to(count, size) for count in tally.values()]).reshape(-1, size).T.tolist()
    keys: dict[object, list[tuple[object, ...] | None]] = {}
    for combat, seating, column in zip(batch.variants, batch.seatings, counts, strict=True):
        if (kind := (seating, combat.coin_matters)) not in keys:
            places = [{place: number for number, place in enumerate(side)} for side in seating.places]

            def own_key(key: tuple[Any, ...]) -> tuple[object, ...] | None:
                if key[0] in program.noted_by_place:
                    return (*key[:2], places[key[1]][key[2]], *key[3:]) if key[2] in places[key[1]] else None  # noqa: B023
                return key if combat.coin_matters or key[0] not in ("coin", "won") else None  # noqa: B023

            keys[kind] = list(map(own_key, tally))
        yield Tally((key, count) for key, count in zip(keys[kind], column, strict=True) if key)


class Day:
    """The variants have as many encounters, and in a series the same party. Their fights lie end to end in the lanes.

    Variants that have been equal so far are played once, and those that differ share a batch where they can.
    """

    def __init__(self, variants: Sequence[Stint], seed: int, audience: Audience, only: Ints | None) -> None:
        self.variants, self.seed, self.audience = variants, seed, audience
        self.lanes = [slice(*ends) for ends in pairwise(accumulate((len(one) for _, one in variants), initial=0))]
        self.first = variants[0][1].start % STRETCH  # the number by which listeners know the first lane
        self.going = only  # a flag for each lane, or None for all
        self.carried: State = {}
        self.carrying: State = {}
        self.handed_on: list[Facts] = [() for _ in variants]
        self.tallies: list[list[Tally]] = [[] for _ in variants]

    def play(self, seen: list[Playable]) -> list[list[Tally]]:
        """Gives each variant's tally of each encounter. All that is compiled is added to `seen`."""
        histories: list[object] = [fights for _, fights in self.variants]
        for index in range(len(self.variants[0][0])):
            known: dict[tuple[object, Combat], int] = {}
            pairs = enumerate(zip(self.variants, histories, strict=True))
            leaders = [
                known.setdefault((history, schedule[index]), number) for number, ((schedule, _), history) in pairs
            ]
            for combat, program, numbers in self._programs(index, list(known.values()), seen):
                self._play_encounter(index, combat, program, numbers)
            for number, leader in enumerate(leaders):
                self._follow(index, number, leader)
            if record := self.audience.record:
                self.going = (record.outcome == PARTY) | record.goes_on
            self.carried, self.carrying, histories = self.carrying, {}, list(leaders)
        return self.tallies

    def _programs(
        self, index: int, numbers: list[int], seen: list[Playable]
    ) -> Iterator[tuple[Playable, Program, list[int]]]:
        by_facts: dict[Facts, list[int]] = {}
        for number in numbers:
            if self.going is None or self.going[self.lanes[number]].any():
                facts = inherited_by(self.variants[number][0][index], self.handed_on[number])
                by_facts.setdefault(facts, []).append(number)
        for facts, alike in by_facts.items():
            pending = list(batches([self.variants[number][0][index] for number in alike]))
            for combat, members in pending:
                seen.append(combat)
                try:
                    program = program_for(combat, self.audience.heard, facts)
                    program.simulated  # noqa: B018 (this checks the limit on a round)
                except InputError:
                    if not isinstance(combat, Batch):
                        raise
                    # Together they are past a limit that each may keep.
                    pending += [(one, [member]) for one, member in zip(combat.variants, members, strict=True)]
                else:
                    yield combat, program, [alike[member] for member in members]

    def _follow(self, index: int, number: int, leader: int) -> None:
        """Gives a variant what its equal has played."""
        if len(self.tallies[leader]) == index:  # no day got this far
            self.tallies[leader].append(Tally())
        if number != leader:
            source, target = self.lanes[leader], self.lanes[number]
            self.tallies[number].append(Tally(self.tallies[leader][index]))
            self.handed_on[number] = self.handed_on[leader]
            for rows in self.carrying.values():
                rows[:, target] = rows[:, source]
            if self.audience.record:
                self.audience.record.repeat(source, target)

    def _play_encounter(self, index: int, combat: Playable, program: Program, numbers: list[int]) -> None:
        start = program.first_state(combat, program.simulated)
        offsets = [self.first + self.lanes[n].start - self.variants[n][1].start % STRETCH for n in numbers]
        name = encounter_name(self.seed, self.variants[0][1].start, index)
        context = Context(combat, Tally(), name, index, self.audience.listeners, offsets[0])
        if isinstance(combat, Batch):
            context.offsets, start[VARIANT] = np.array(offsets), np.arange(len(numbers), dtype=np.int16)[None]
        to_carry = program.carried if index + 1 < len(self.variants[0][0]) else []
        for stat in to_carry:
            size = program.shape.regulars if stat[0] == PARTY else 1
            rows = self.carrying.get(stat, np.zeros((size, self.lanes[-1].stop), np.int8))
            self.carrying[stat] = rows.astype(np.promote_types(rows.dtype, start[stat].dtype), copy=False)
        most = max(1024, min(BLOCK, STATE_BYTES // sum(rows[:, 0].nbytes for rows in start.values())))
        loop = RoundLoop(context, program, most, partial(self._ended, context, to_carry))
        if combat.shape.only_if:
            self._pass_over(loop, start, numbers, to_carry)
        not_renewed = [stat for stat in program.brought if not is_stat_of(stat[1], combat.shape.renewed)]
        loop.play(self._fields(loop, start, numbers, not_renewed))
        tallies = _tallies_of(combat, program, context.tally) if isinstance(combat, Batch) else [context.tally]
        for number, tally in zip(numbers, tallies, strict=True):
            self.tallies[number].append(tally)
            self.handed_on[number] = program.handed_on

    def _pass_over(self, loop: RoundLoop, start: State, numbers: list[int], to_carry: Sequence[Stat]) -> None:
        """Leaves out the days on which the encounter's `only_if` does not hold. They hand on what they brought."""
        going = np.ones(self.lanes[-1].stop, np.bool_) if self.going is None else self.going.copy()
        for field in self._fields(loop, start, numbers, loop.program.brought):
            loop.run("pass over", frame_for(loop.context, field.state, field.seats, 0))
            going[self._carry(loop.context, to_carry, field, field.state[PASSED_OVER][0].nonzero()[0])] = False
        self.going = going

    def _fields(self, loop: RoundLoop, start: State, numbers: list[int], brought: Sequence[Stat]) -> Iterator[Field]:
        """In the first encounter even fights favour the party. Each later one has a new toss of the coin."""
        context, orders = loop.context, loop.orders.by_variant_and_coin
        if self.going is None and len(numbers) == 1:  # their seats are ranges, whose dice are slices of the tape
            for seats in _blocks(self.variants[numbers[0]][1], loop.batch):
                assert isinstance(seats.blocks, int)
                state = {stat: np.empty((len(rows), seats.size), rows.dtype) for stat, rows in start.items()}
                for stat, rows in start.items():
                    state[stat][:] = rows
                yield self._field(state, seats, seats.blocks % 2, int(orders[0, seats.blocks % 2]))
            return
        lanes = np.concatenate([np.arange(self.lanes[n].start, self.lanes[n].stop, dtype=np.int32) for n in numbers])
        variants = np.arange(len(numbers), dtype=np.int16).repeat([len(self.variants[n][1]) for n in numbers])
        if self.going is not None:
            going = self.going.take(lanes)
            lanes, variants = lanes[going], variants[going]
        if not lanes.size:  # every day has passed it over
            return
        fights = lanes + (self.first - np.reshape(context.offsets, -1)).astype(np.int32).take(variants)
        coins = (fights & 1).astype(np.int8)
        blocks = (fights // (2 * BLOCK) * 2).astype(np.int8) + coins
        if not context.combat.coin_matters:
            coins[:] = PARTY
        elif context.encounter:
            coins = Draws(Seats.of(fights), (context.name,), "/coin").below(2).astype(np.int8)
        in_order = orders.take(variants.astype(np.int32) * 2 + coins)
        for some in _lanes_by_field(blocks, coins, in_order, loop.batch):
            counts = np.bincount(variants.take(some), minlength=len(numbers))
            state = {stat: rows.repeat(counts, axis=1) for stat, rows in start.items()}
            if context.encounter:
                self._bring(loop.program, brought, state, lanes.take(some).astype(np.intp))
            seats = Seats.of(fights.take(some))
            yield self._field(state, seats, _one_or_each(coins.take(some)), _one_or_each(in_order.take(some)))

    def _field(self, state: State, seats: Seats, coin: int | Ints, order: int | Ints) -> Field:
        return Field(state, seats, coin, order, np.zeros(seats.size, np.int16) if self.audience.record else None)

    def _bring(self, program: Program, brought: Sequence[Stat], state: State, lanes: Ints) -> None:
        """Guests and the conjured start afresh."""
        kept = [place for place, group in enumerate(program.shape.group_at[PARTY]) if group.conduct.is_carried]
        for stat in brought:
            places = kept if stat[0] == PARTY else [0]  # shared counters and the past are stats of the fight
            rows, (low, high) = self.carried[stat].take(lanes, axis=1, mode="wrap")[places], program.ranges[stat]
            if rows.min() < low or rows.max() > high:
                raise Outgrown((Fact.CEILING, stat), max(-int(rows.min()), int(rows.max())))
            state[stat][places] = rows

    def _ended(self, context: Context, to_carry: Sequence[Stat], field: Field) -> None:
        if not self.audience.record or field.rounds is None:
            return
        over = (field.ending != 0).nonzero()[0]
        self.audience.record.rounds[self._carry(context, to_carry, field, over)] += field.rounds.take(over)

    def _carry(self, context: Context, to_carry: Sequence[Stat], field: Field, over: Ints) -> Ints:
        """Keeps what those fights of the field take to the next encounter, and gives their lanes in the day."""
        lanes: Ints = Frame(context, field.state, field.seats, 0).fight_numbers(over) - self.first
        for stat in to_carry:
            for row, now in zip(self.carrying[stat], field.state[stat], strict=False):  # guests come last
                row[lanes] = now.take(over, mode="wrap")
        return lanes

"""Combatants as a rule sees them: their stats to read and change, and whether they stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from yarps_sim.base import limits
from yarps_sim.combat.conduct import Conduct
from yarps_sim.combat.knowledge import Ask, DiceKind, Fact, Knowledge, Stat, ceiling_over
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FIGHT, Cohort, Group, Shape
from yarps_sim.combat.stat_names import ABSENT, COHORT, WAITING, dice_stat
from yarps_sim.tracing.ops import MemberDice, Muster, Note, Op, Read, Tell
from yarps_sim.tracing.trace import Trace
from yarps_sim.tracing.values import (
    Block,
    Number,
    Value,
    bounds,
    equals,
    is_always,
    maximum,
    minimum,
    negation,
    select,
)

CROWD = 16  # a larger side keeps a muster of who stands, as counting them for each pick would cost members squared
ENTRIES_A_STEP = 25  # this many entries of a table take as long to trace as one step


def stat_range(shape: Shape, stat: Stat, ceiling: int, starts_negative: bool = False) -> tuple[int, int]:
    """The least and most of a stat. Only counters and settings (with a dot), initiative and SIGNED fall below 0."""
    if "." in stat[1] or stat[1] == "initiative":
        return -max(ceiling, 63), max(ceiling, 63)
    if stat[1] in shape.mechanics.SIGNED:
        return -max(ceiling, 127), max(ceiling, 63)
    return -ceiling if starts_negative else 0, ceiling


class Stage(Trace):
    """A trace with combatants in it."""

    def __init__(
        self, shape: Shape, knowledge: Knowledge, heard: Callable[[str], bool], counts_details: bool = True
    ) -> None:
        super().__init__()
        self.counts_details = counts_details
        self.shape, self.knowledge, self.heard = shape, knowledge, heard
        self.life: str = shape.mechanics.LIFE
        self.counts_gains = True
        self.writes = Counter[Stat]()
        self._changing: set[Stat] = set()  # these two save asking the knowledge again at each read
        self._ranges: dict[Stat, tuple[int, int]] = {}
        self.known_standing: dict[tuple[int, Number], tuple[Block, Hashable]] = {}
        self.fight = Who(self, FIGHT, 0, (0,))

    @property
    def round(self) -> Number:
        return self.value(Op.ROUND, (), -1, limits.ROUNDS)

    def member(self, side: int, place: int) -> Who:
        return Who(self, side, place, (place,))

    def everyone(self, side: int) -> Who:
        """All of a side at once. What is read of them has a row for each."""
        size = self.shape.size(side)
        if size == 1:
            return self.member(side, 0)
        places = self.value(Op.PLACES, (), 0, size - 1, size)
        places.rows, places.is_fixed = size, True
        return Who(self, side, places, tuple(range(size)))

    def members(self, groups: Sequence[Group]) -> Iterator[Who]:
        """A loop over the members of these groups. On a side of many groups, neighbouring ones share its steps."""
        rows: list[tuple[int, range]] = []
        for group in groups:
            side, places = rows[-1] if rows else (None, range(0))
            if side == group.side and places.stop == group.first and not self.shape.has_few_groups(side):
                rows[-1] = (side, range(places.start, group.places.stop))
            else:
                rows.append((group.side, group.places))
        for side, places in rows:
            for place in self.each(places.start, self.shape.labels[side][places.start : places.stop]):
                yield Who(self, side, place, tuple(places))

    def members_who(self, groups: Sequence[Group], test: Callable[[Conduct], object]) -> Iterator[Who]:
        """A loop over those members of the groups whose conduct passes the test. Each one's conduct is known."""
        for group in groups:
            for cohort in self.shape.cohorts_at[group.side][group.first]:
                for who in self.members([group] if test(cohort.conduct) else []):
                    with who.as_one_of([cohort]) as known:
                        yield known

    def across(self, side: int, flags: Number) -> Number:
        """Adds up a value of `everyone` over the side. For a flag, that is how many have it."""
        size = self.shape.size(side)
        if not (isinstance(flags, Value) and flags.rows):
            return flags * size
        if flags.op is Op.SELECT and flags.is_fixed:
            return int(sum(flags.data))
        total = self.value(Op.COUNT, (flags,), size * flags.low, size * flags.high)
        total.rows = 0
        return total

    def count(self, side: int, test: Callable[[Who], Number]) -> Number:
        if not self.shape.size(side):
            return 0
        return self.across(side, test(self.everyone(side)))

    def heads(self, side: int) -> Number:
        """How many of a side stand."""
        if self.shape.size(side) > CROWD:
            return self.value(Op.HEADS, (), 0, self.shape.size(side), Muster(side, self.standing_as_of(side)))
        return self.count(side, lambda who: who.standing)

    def standing_as_of(self, side: int) -> tuple[int, ...]:
        """A version number that changes whenever anyone of the side may have fallen, left or risen."""
        writes = self.writes.get
        return (
            self.loops_crossed,
            writes((side, self.life), 0),
            writes((side, "away"), 0),
            writes((side, "reeling"), 0),
        )

    def is_changing(self, stat: Stat) -> bool:
        """Whether the stat is stored for each fight, as one that differs between the variants of a batch must be."""
        if stat in self._changing:
            return True
        knowledge, key = self.knowledge, (Fact.CHANGES, stat)
        if self.shape.is_batch and key not in knowledge.facts and knowledge.ask(Ask.CONSTANT, *stat) is None:
            knowledge.facts[key] = True
        if knowledge.fact(key):
            self._changing.add(stat)
        return stat in self._changing

    def range_of(self, stat: Stat) -> tuple[int, int]:
        if stat not in self._ranges:
            starts_negative = self.knowledge.ask(Ask.IS_NEGATIVE, *stat)
            self._ranges[stat] = stat_range(self.shape, stat, self.knowledge.ceiling(stat), starts_negative)
        return self._ranges[stat]

    def raise_ceiling(self, stat: Stat, size: int) -> None:
        self.knowledge.facts[Fact.CEILING, stat] = ceiling_over(size)
        del self._ranges[stat]

    def worked_out(self, function: Callable[..., Any], args: tuple[Number, ...], low: int, high: int) -> Number:
        """Calls a pure function of arrays, for a rule that is too involved to trace. Its result must be in range."""
        return self.checked(
            self.value(Op.FUNCTION, args, -limits.IN_A_FIGHT, limits.IN_A_FIGHT, function), low, high, None
        )

    def note(self, key: tuple[Any, ...], amount: Number = 1, who: Who | None = None, sign: int = 1) -> None:
        """Adds to the tally. With `who`, his side and place follow the key's first part."""
        amount = self.masked(amount)
        if not is_always(amount, 0):
            self.effect(Op.NOTE, (amount, who.aim if who else 0), Note(key, who.side if who else None, sign))

    def note_detail(self, key: tuple[Any, ...], amount: Number = 1, who: Who | None = None, sign: int = 1) -> None:
        """Like `note`, for what only a fight's own tables and charts show. A search does without it."""
        if self.counts_details:
            self.note(key, amount, who, sign)

    def note_each_value(self, key: tuple[Any, ...], value: Number, who: Who | None = None) -> None:
        """Tallies how often each value comes up, under the key with that value at its end."""
        place, side = (who.place, who.side) if who else (0, None)
        self.effect(Op.HISTOGRAM, (self.mask, self.masked(value), place), Note(key, side))

    def tell(self, kind: str, actor: Who | None = None, target: Who | None = None, /, **facts: Any) -> None:
        """Reports an event to the listeners, if any wants that kind."""
        if not self.heard(kind):
            return
        numbers = {name: fact for name, fact in facts.items() if isinstance(fact, Value | int)}
        words = {name: fact for name, fact in facts.items() if name not in numbers}
        places = [who.place if who else 0 for who in (actor, target)]
        sides = [who.side if who else None for who in (actor, target)]
        self.effect(Op.TELL, (self.mask, *places, *numbers.values()), Tell(kind, sides, list(numbers), words))


class Who:
    """One combatant in each fight, who may differ from fight to fight. `among` has the places that he can have."""

    def __init__(
        self, stage: Stage, side: int, place: Number, among: tuple[int, ...], cohorts: list[Cohort] | None = None
    ) -> None:
        self.stage, self.side, self.among = stage, side, among
        self.place = among[0] if len(among) == 1 else place
        if cohorts:
            self.cohorts = cohorts

    @property
    def aim(self) -> Number:
        """His place, as the argument that a read or a write takes."""
        if not isinstance(self.place, Value) or self.place.rows:
            return self.place
        return self.stage.value(Op.AIM, (self.place,), 0, 0, self.side)

    @cached_property
    def cohorts(self) -> list[Cohort]:
        """The cohorts that he can belong to."""
        at = self.stage.shape.cohorts_at[self.side]
        return list(dict.fromkeys(cohort for place in self.among for cohort in at[place]))

    @property
    def conduct(self) -> Conduct:
        """His conduct. He must be known to belong to one cohort."""
        (cohort,) = self.cohorts
        return cohort.conduct

    def _possible(self, table: Sequence[int]) -> list[int]:
        """The table, with each entry that cannot be his replaced by a neighbour's. That is quicker to look up."""
        if len(self.among) == len(table):
            return list(table)
        possible, entries, last = set(self.among), [], table[self.among[0]]
        for place, entry in enumerate(table):
            last = entry if place in possible else last
            entries.append(int(last))
        return entries

    def by_place(self, table: Sequence[int]) -> Number:
        if isinstance(self.place, int):
            return int(table[self.place])
        if table.count(table[0]) == len(table):
            return int(table[0])
        self.stage.spend(len(table) // ENTRIES_A_STEP)
        return select(self._possible(table), self.place)

    def _by_cohort(self, numbers: dict[Cohort, int]) -> Number:
        self.stage.spend(len(numbers) // ENTRIES_A_STEP)
        if len(set(numbers.values())) == 1:
            return int(numbers[self.cohorts[0]])
        shape = self.stage.shape
        by_place = [
            {numbers[cohort] for cohort in at if cohort in numbers} or {0} for at in shape.cohorts_at[self.side]
        ]
        if all(len(by_place[place]) == 1 for place in self.among):
            return self.by_place([min(possible) for possible in by_place])
        return select([int(numbers.get(cohort, 0)) for cohort in shape.cohorts], self[COHORT])

    def by_conduct(self, number_of: Callable[[Conduct], int]) -> Number:
        return self._by_cohort({cohort: number_of(cohort.conduct) for cohort in self.cohorts})

    def in_group(self, keys: Collection[str]) -> Number:
        """Whether he belongs to one of the groups with these keys."""
        if not keys:
            return 0
        return self.by_place([group.key in keys for group in self.stage.shape.group_at[self.side]])

    def named(self, name: str) -> Number:
        """Whether he is the combatant, or one of the group, of that name."""
        meant = set(self.stage.shape.places_named(self.side, name))
        return self.by_place([place in meant for place in range(self.stage.shape.size(self.side))])

    def same_as(self, other: Who) -> Number:
        if self.side != other.side or not set(self.among) & set(other.among):
            return 0
        return equals(self.place, other.place)

    @contextmanager
    def as_one_of(self, cohorts: Collection[Cohort]) -> Iterator[Who]:
        """A block that counts only where he is in one of these cohorts. It gives him, narrowed to them."""
        at, stood = self.stage.shape.cohorts_at[self.side], self.is_known_to_stand
        with self.stage.when(self._by_cohort({cohort: cohort in cohorts for cohort in self.cohorts})):
            among = tuple(place for place in self.among if any(cohort in cohorts for cohort in at[place]))
            possible = [cohort for cohort in self.cohorts if cohort in cohorts]
            narrowed = Who(self.stage, self.side, self.place, among, possible)
            if stood:
                narrowed.known_to_stand()
            yield narrowed

    def _stored(self, name: str, for_standing: bool = False) -> Number:
        stage, stat = self.stage, (self.side, name)
        if not stage.is_changing(stat):
            return self.by_place(stage.knowledge.ask(Ask.CONSTANT, *stat))
        as_of = (stage.loops_crossed, stage.writes[stat])
        return stage.value(Op.READ, (self.aim,), *stage.range_of(stat), Read(stat, for_standing, as_of))

    def __getitem__(self, name: str) -> Number:
        return self._stored(name)

    def roll(self, name: str, purpose: str) -> Number:
        """Rolls the dice that he has under that name."""
        kinds: Sequence[DiceKind] = self.stage.knowledge.ask(Ask.DICE, self.side, name)
        possible = [kinds[place] for place in self.among]
        low, high = min(kind.low for kind in possible), max(kind.high for kind in possible)
        if any(kind.owner is None for kind in possible):
            which, owners = self[dice_stat(name)], None
        elif all(kind.low == kind.high for kind in possible):
            return self.by_place([kind.low for kind in kinds])
        else:
            each = tuple(self._possible([kind.owner or 0 for kind in kinds]))
            which, owners = (self.place, each) if len(set(each)) > 1 else (0, each[:1])
        return self.stage.random(Op.ROLL_BY_MEMBER, (which,), low, high, purpose, MemberDice(self.side, name, owners))

    @property
    def is_known_to_stand(self) -> bool:
        block, as_of = self.stage.known_standing.get((self.side, self.place), (None, None))
        return block is not None and block.is_open and as_of == self.stage.standing_as_of(self.side)

    def known_to_stand(self) -> None:
        """Notes that he stands wherever the conditions in force hold. They must include a test of `standing`."""
        self.stage.known_standing[self.side, self.place] = (self.stage.block, self.stage.standing_as_of(self.side))

    @property
    def standing(self) -> Number:
        """Whether he is up and present. One who is reeling has no life, but stands until all scripts have run."""
        if self.is_known_to_stand:
            return 1
        alive = self._stored(self.stage.life, for_standing=True) > 0
        return (alive | self["reeling"]) & negation(self["away"])

    @property
    def down(self) -> Number:
        return (self._stored(self.stage.life, for_standing=True) <= 0) & negation(self["reeling"])

    @property
    def is_absent(self) -> Number:
        """Whether his group's rolled count or `only_if`, his variant or the encounter leaves him out of this fight."""
        can_be: Number = 1
        if not self.stage.shape.has_absent:
            can_be = self.by_conduct(lambda conduct: conduct.count_varies or conduct.sits_out)
        return 0 if is_always(can_be, 0) else equals(self["away"], ABSENT) & can_be

    @property
    def is_awaited(self) -> Number:
        """Whether he is a latecomer who has not arrived. The conjured are not latecomers."""
        return self.by_conduct(lambda conduct: conduct.comes_late) & equals(self["away"], WAITING)

    @property
    def is_still_to_arrive(self) -> Number:
        """Whether he is sure to arrive in a later round. One who waits on a condition is sure once he is called."""
        is_timed = self.by_conduct(lambda conduct: not isinstance(conduct.arrives, Script))
        return self.is_awaited & (is_timed if is_always(is_timed, 1) else is_timed | self["called"])

    @contextmanager
    def if_standing(self, also: Number = 1) -> Iterator[None]:
        with self.stage.when(self.standing & also):
            self.known_to_stand()
            yield

    def _start_changing(self, name: str) -> tuple[int, int]:
        self.stage.knowledge.facts[Fact.CHANGES, (self.side, name)] = True
        return self.stage.range_of((self.side, name))

    def _is_constant(self, name: str, value: Number) -> bool:
        """Whether the stat has that value for good, so that writing it changes nothing."""
        stage, stat = self.stage, (self.side, name)
        if stage.knowledge.facts.get((Fact.CHANGES, stat)) or isinstance(value, Value):
            return False
        starts = stage.knowledge.ask(Ask.CONSTANT, *stat)
        return (
            starts is not None and all(starts[place] == value for place in self.among) and not stage.is_changing(stat)
        )

    def _write(self, name: str, loss: Number) -> None:
        stage, stat = self.stage, (self.side, name)
        mustered = self.side != FIGHT and stage.shape.size(self.side) > CROWD
        mustered = mustered and name in (stage.life, "away", "reeling")
        stood = self.standing if mustered else 0
        stage.effect(Op.WRITE, (self.aim, loss), stat)
        stage.writes[stat] += 1
        if mustered:
            stage.effect(Op.CHANGE_MUSTER, (self.place, stage.masked(self.standing - stood)), self.side)

    def lower(self, name: str, amount: Number) -> None:
        """Takes an amount from the stat. An amount below 0 takes nothing, and a stat that is not signed stops at 0."""
        stage = self.stage
        amount = maximum(amount, 0)
        if stage.is_unreachable or is_always(amount, 0):
            return
        if stat_range(stage.shape, (self.side, name), 1)[0] == 0 and self._is_constant(name, 0):
            return
        low, high = self._start_changing(name)
        has_life = name == stage.life and self.is_known_to_stand and not stage.is_changing((self.side, "reeling"))
        if (1 if has_life else low) - bounds(amount)[1] < low:
            if low == 0:
                amount = minimum(amount, self[name])
            else:
                amount = self[name] - stage.checked(self[name] - amount, low, high, (Fact.CEILING, (self.side, name)))
        self._write(name, stage.masked(amount))

    def largest_of(self, names: Sequence[str]) -> Number:
        """Of stats that no rule tells apart. They are kept from the largest down, so only `wear` may change them."""
        stage, stats = self.stage, [(self.side, name) for name in names]
        ceiling = max(map(stage.knowledge.ceiling, stats))
        for name, stat in zip(names, stats, strict=True):
            if self._start_changing(name)[1] < ceiling:
                stage.raise_ceiling(stat, ceiling)
        return self[names[0]]

    def wear(self, names: Sequence[str], amount: Number) -> None:
        """Takes from the `largest_of` them, which must hold that much. Each call also moves one stat to its place."""
        stats = tuple((self.side, name) for name in names)
        self.stage.effect(Op.WEAR, (self.aim, self.stage.masked(amount)), stats)
        self.stage.writes.update(stats)

    def set(self, name: str, value: Number) -> None:
        """Gives the stat a value. Unlike a loss by `lower`, the change is not tallied as lost to attacks."""
        stage, stat = self.stage, (self.side, name)
        if stat_range(stage.shape, stat, 1)[0] == 0:
            value = maximum(value, 0)
        if stage.is_unreachable or self._is_constant(name, value):
            return
        low, high = self._start_changing(name)
        if high == 1 and bounds(value)[1] > 1:  # it is no flag after all
            stage.raise_ceiling(stat, bounds(value)[1])
        elif not isinstance(value, Value) and not low <= value <= high:
            stage.raise_ceiling(stat, abs(value))
        before = self[name]
        loss = stage.masked(before - stage.checked(value, *stage.range_of(stat), (Fact.CEILING, stat)))
        if is_always(loss, 0):
            return
        if name in stage.shape.mechanics.WORN and stage.counts_gains:
            stage.note_detail(("lost", name), -loss, self)  # the tally takes the start less the end, so undo this
        self._write(name, loss)

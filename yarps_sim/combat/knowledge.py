"""The facts that tracing finds out about a combat, such as which stats change, and how large they get."""

from collections.abc import Hashable, Mapping
from enum import StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

from yarps_sim.base import limits
from yarps_sim.combat.batch import Batch, Playable
from yarps_sim.dice.expression import Dice


class Ask(StrEnum):
    """What a rule can ask about a stat or dice of one side, as they are at the start."""

    CONSTANT = auto()  # each member's value, or None if that differs between the variants of a batch
    CEILING = auto()  # the lowest ceiling over all its values
    IS_NEGATIVE = auto()  # whether any of its values is below 0
    VALUES = auto()  # its different values
    DICE = auto()  # a DiceKind for each member


class Fact(StrEnum):
    """What tracing can find out. A fact's key is its kind and its subject, which is a stat unless said otherwise."""

    CHANGES = auto()  # some routine writes it
    CEILING = auto()  # how large it can get
    DICE = auto()  # all the dice that this setting of a condition can be given
    STRENGTHS = auto()  # all with which a condition is applied
    TURNS = auto()  # all the lengths for which a condition is applied
    HOOK_CEILING = auto()  # of a hook and an output's number: how large that output can get
    HOOK_USES = auto()  # of a hook: the stats that it uses and its code does not name
    AREA_STIRRED = auto()  # of None: a script can hurt, heal or strike while an area lands


class DiceKind(NamedTuple):
    owner: int | None  # the first member who has the same dice, or None if they differ between variants
    low: int
    high: int


Stat = tuple[int, str]  # a side, and a name
Query = tuple[Ask, int, str]  # about a side, and the name of a stat or dice
FactKey = tuple[Fact, Any]

# A value is taken to stay under one of these. Each leaves room to add two such values in one integer type, or fills it.
CEILINGS = (1, 63, 127, 16_383, 2**21, 2**28, limits.IN_A_FIGHT)
_DICE_CEILINGS = (31, *CEILINGS[1:])


class Outgrown(Exception):
    """A value passed the ceiling that it was taken to stay under. The fights are played again under a higher one."""

    def __init__(self, fact: FactKey, size: int) -> None:
        self.fact, self.size = fact, size


def ceiling_over(size: int, ceilings: tuple[int, ...] = CEILINGS) -> int:
    return next((ceiling for ceiling in ceilings if ceiling >= size), ceilings[-1])


def _range_of(dice: Dice) -> tuple[int, int]:
    """A range for these dice that is wide enough for similar dice to share the program."""
    low, high = dice.bounds
    if low == high:
        return low, high
    return -ceiling_over(-low, _DICE_CEILINGS) if low < 0 else 0, ceiling_over(high, _DICE_CEILINGS)


def _kinds_of_dice(combat: Playable, side: int, name: str) -> Hashable:
    each, of_all = combat.dice(side, name), (0, 0)
    if isinstance(combat, Batch):
        lows, highs = zip(*map(_range_of, combat.all_dice(side, name)), strict=True)
        of_all = min(lows), max(highs)
    return tuple(DiceKind(each.index(dice), *_range_of(dice)) if dice else DiceKind(None, *of_all) for dice in each)


def answer(combat: Playable, question: Query) -> Hashable:
    """All that a program may learn of a combat's numbers. Combats that answer alike share the program."""
    kind, side, name = question
    if kind is Ask.DICE:
        return _kinds_of_dice(combat, side, name)
    if isinstance(combat, Batch) and (most := combat.shape.open_stats.get((side, name))):
        return {Ask.CONSTANT: None, Ask.CEILING: ceiling_over(most), Ask.IS_NEGATIVE: False}[kind]
    if isinstance(combat, Batch):
        table = combat.table(side, name)
        if kind is Ask.CONSTANT:
            return tuple(table[:, 0].tolist()) if (table == table[:, :1]).all() else None
        values = np.unique(table).tolist()
    else:
        values = combat.starts(side, name)
    if kind is Ask.IS_NEGATIVE:
        return min(values, default=0) < 0
    if kind is Ask.CEILING:
        largest = max(map(abs, values), default=0)
        return largest and ceiling_over(largest)
    return tuple(values if kind is Ask.CONSTANT else sorted(set(values)))


class Knowledge:
    """The facts and answers so far. Facts only grow, and a routine is traced again if one that it used has grown."""

    def __init__(self, combat: Playable, lessons: Mapping[FactKey, Any]) -> None:
        self._combat = combat
        self.facts: dict[FactKey, Any] = dict(lessons)
        self.answers: dict[Query, Any] = {}
        self.relied_on: dict[FactKey, Any] = {}  # the facts that the routine now being traced has used
        self.asked: set[Query] = set()  # and the questions that it has asked

    def ask(self, kind: Ask, side: int, name: str) -> Any:
        question = (kind, side, name)
        if question not in self.answers:
            self.answers[question] = answer(self._combat, question)
        self.asked.add(question)
        return self.answers[question]

    def fact(self, key: FactKey, unknown: Any = None) -> Any:
        found = self.facts.get(key)
        self.relied_on.setdefault(key, found)
        return unknown if found is None else found

    def ceiling(self, stat: Stat) -> int:
        return int(max(self.ask(Ask.CEILING, *stat), self.fact((Fact.CEILING, stat), 1)))

    def has_grown(self, relied_on: Mapping[FactKey, Any]) -> bool:
        return any(self.facts.get(key) != found for key, found in relied_on.items())

    def include(self, key: FactKey, item: Hashable) -> int:
        """Adds to a fact that is a list, and gives the item's place in it."""
        items = self.facts.get(key, ())
        if item not in items:
            items = self.facts[key] = (*items, item)
        return int(items.index(item))

"""What is found out about a combat while its rules are traced: which stats change, and how large they get."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from yarps_sim.base import limits
from yarps_sim.combat.batch import Batch, Playable
from yarps_sim.dice.expression import Dice

Stat = tuple[int, str]  # a side, and a name
Question = tuple[str, int, str]

# A value is taken to stay under one of these. Each leaves room to add two such values in one integer type, or fills it.
CEILINGS = (1, 63, 127, 16_383, 2**21, 2**28, limits.IN_A_FIGHT)
_DICE_CEILINGS = (31, *CEILINGS[1:])


class Outgrown(Exception):
    """A value passed the ceiling that it was taken to stay under. The fights are played again under a higher one."""

    def __init__(self, what: Hashable, size: int) -> None:
        self.what, self.size = what, size


def ceiling_over(size: int, ceilings: tuple[int, ...] = CEILINGS) -> int:
    return next((ceiling for ceiling in ceilings if ceiling >= size), ceilings[-1])


def _range_of(dice: Dice) -> tuple[int, int]:
    """Wide enough for other dice like these."""
    low, high = dice.bounds
    if low == high:
        return low, high
    return -ceiling_over(-low, _DICE_CEILINGS) if low < 0 else 0, ceiling_over(high, _DICE_CEILINGS)


def _kinds_of_dice(combat: Playable, side: int, name: str) -> Hashable:
    """For each member: the first who has the same dice, or None if they differ by variant; and their range."""
    each, of_all = combat.dice(side, name), (0, 0)
    if isinstance(combat, Batch):
        lows, highs = zip(*map(_range_of, combat.all_dice(side, name)), strict=True)
        of_all = min(lows), max(highs)
    return tuple((each.index(dice), *_range_of(dice)) if dice else (None, *of_all) for dice in each)


def answer(combat: Playable, question: Question) -> Hashable:
    """All that a program may learn of a combat's numbers. Combats that answer alike share the program."""
    kind, side, name = question
    if kind == "dice":
        return _kinds_of_dice(combat, side, name)
    if isinstance(combat, Batch):
        table = combat.table(side, name)
        if kind == "constant":  # None if it differs between variants
            return tuple(table[:, 0].tolist()) if (table == table[:, :1]).all() else None
        values = np.unique(table).tolist()
    else:
        values = combat.starts(side, name)
    if kind == "ceiling":
        largest = max(map(abs, values), default=0)
        return largest and ceiling_over(largest)
    return tuple(values if kind == "constant" else sorted(set(values)))


class Knowledge:
    """Facts only grow. A routine that relied on a fact that has grown since is traced again."""

    def __init__(self, combat: Playable, lessons: Mapping[Hashable, Any]) -> None:
        self._combat = combat
        self.facts: dict[Hashable, Any] = dict(lessons)
        self.answers: dict[Question, Any] = {}
        self.relied_on: dict[Hashable, Any] = {}  # the facts that the routine now being traced has used
        self.asked: set[Question] = set()  # and the questions that it has asked

    def ask(self, kind: str, side: int, name: str) -> Any:
        question = (kind, side, name)
        if question not in self.answers:
            self.answers[question] = answer(self._combat, question)
        self.asked.add(question)
        return self.answers[question]

    def fact(self, key: Hashable, unknown: Any = None) -> Any:
        found = self.facts.get(key)
        self.relied_on.setdefault(key, found)
        return unknown if found is None else found

    def has_grown(self, relied_on: Mapping[Hashable, Any]) -> bool:
        return any(self.facts.get(key) != found for key, found in relied_on.items())

    def include(self, key: Hashable, item: Hashable) -> int:
        """Adds to a fact that is a list, and gives the item's place in it."""
        items = self.facts.get(key, ())
        if item not in items:
            items = self.facts[key] = (*items, item)
        return int(items.index(item))

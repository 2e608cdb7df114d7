"""What is found out about a combat while its rules are traced: which stats change, and how large they get."""

from collections.abc import Hashable, Mapping
from typing import Any

from yarps_sim.base import limits
from yarps_sim.combat.plan import Combat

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


def answer(combat: Combat, question: Question) -> Hashable:
    """All that a program may learn of a combat's numbers. Combats that answer alike share the program."""
    kind, side, name = question
    if kind == "constant":
        return combat.starts(side, name)
    if kind == "ceiling":
        largest = max(map(abs, combat.starts(side, name)), default=0)
        return largest and ceiling_over(largest)
    each = combat.dice(side, name)
    kinds = []
    for dice in each:
        low, high = dice.bounds
        if low != high:
            low, high = -ceiling_over(-low, _DICE_CEILINGS) if low < 0 else 0, ceiling_over(high, _DICE_CEILINGS)
        kinds.append((each.index(dice), low, high))
    return tuple(kinds)


class Knowledge:
    """Facts only grow. A routine that relied on a fact that has grown since is traced again."""

    def __init__(self, combat: Combat, lessons: Mapping[Hashable, Any]) -> None:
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

"""The engine's input: who fights, under what circumstances, and with what numbers.

A combat is frozen, and holds only what can affect its fights. Two that are equal give the same fights.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.names import fold
from yarps_sim.combat.conduct import Conduct
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.moment import Moment, Resumption
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import NO_DICE, Dice

PARTY, FOES, UNRESOLVED = range(3)
FIGHT = 2  # the fight as a whole has stats too, as a third side of one
SIDES = ("party", "foes")
OUTCOMES = (*SIDES, "unresolved")
Order = tuple[tuple[int, int], ...]  # of (side, place)
Orders = tuple[Order, Order]  # when the coin favours the party, and when it favours the foes
FEW_GROUPS = 8  # on a side with no more than this, each group gets steps that are fitted to its own numbers


@dataclass(frozen=True)
class Group:
    """Combatants who are alike. They have the places from `first` on their side."""

    key: str  # the name as it is compared
    name: str
    side: int
    first: int
    count: int
    conduct: Conduct
    speed: tuple[int, ...] = field(compare=False)  # it matters only through the turn order
    other_conducts: tuple[Conduct, ...] = ()  # in a batch, those that it has in other variants

    def __hash__(self) -> int:
        return hash((self.name, self.side, self.first, self.count))

    @property
    def conducts(self) -> tuple[Conduct, ...]:
        return self.conduct, *self.other_conducts

    @property
    def places(self) -> range:
        return range(self.first, self.first + self.count)

    def member_name(self, place: int) -> str:
        if self.count == 1:
            return self.name
        return f"{self.name} {place - self.first + 1}"

    def label(self, place: int) -> str:
        """The name that his dice are drawn under. Orc 1 of five meets the same dice as a lone Orc."""
        return f"/{self.side} {self.key} {place - self.first + 1}"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Groups that behave alike, and so share the steps of their turns."""

    side: int
    conduct: Conduct
    groups: list[Group]
    number: int = 0  # of the conduct among those of its first group

    @cached_property
    def places(self) -> tuple[int, ...]:
        return tuple(place for group in self.groups for place in group.places)

    @cached_property
    def turn(self) -> tuple[int, ...]:
        """The name of their routine."""
        return (self.side, self.places[0], self.number) if self.number else (self.side, self.places[0])


TurnTaken = tuple[Cohort, int]  # one turn: the cohort and the place of him who takes it


@dataclass(frozen=True)
class PartyCheck:
    """A check that is made for the party. The game reads its ability under `name`, and `details` are its difficulty."""

    name: str  # "hazard", "surprise" or "avoid"
    who: str  # "best" or a name; for a hazard also "each"
    details: Any


@dataclass(frozen=True)
class Hazard:
    """A check in place of foes."""

    check: PartyCheck
    harms_all: bool  # when the one who checks for the party fails
    damage: Dice
    tries: int = 1
    needs: int = 0  # with fewer passes than this, the party fails


@dataclass(frozen=True)
class Shape:
    """All of a combat that its rules may look at. Combats of one shape can share a program.

    The groups of a side are in the order of their names, so that neither the order of a file's lines nor a variant's
    numbers change who meets which dice. Guests come last, so that a hero keeps his place through a series.
    """

    mechanics: Any  # the game's
    groups: tuple[tuple[Group, ...], tuple[Group, ...]]
    conditions: tuple[Trait, ...] = ()  # all that can be applied
    hooks: tuple[Hook, ...] = ()
    surprised: int | None = None
    surprised_if: Script | None = None  # on other days nobody is
    surprise_check: PartyCheck | Fraction | None = None  # or the chance of passing it
    avoid_check: PartyCheck | Fraction | None = None
    wins: Script | None = None
    loses: Script | None = None
    loses_is_of_the_file: bool = False  # if so, it holds where the encounter is avoided, and always ends the day
    quarry: tuple[str, ...] = ()  # the foes whom `wins` needs down
    acting_orders: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # groups' keys, where their order matters
    frontage: int = 0  # 0 where there is no doorway
    # For each side, the share down at which it leaves, or 0 for never. Only in a batch can there be several.
    retreat: tuple[tuple[float, ...], tuple[float, ...]] = ((0,), (0,))
    distance: int = 0
    line_holds: int = 0
    rolled_ties: bool = False
    in_series: bool = False
    follows: bool = False  # whether the party brings its losses from an earlier encounter
    lasting: tuple[str, ...] = ()  # the traits whose counters and times the party can take to the next encounter
    renewed: tuple[str, ...] = ()  # those that the rest beforehand starts afresh
    # The stats in which plans may differ, each with its side and its most. A batch stores them in each lane even where
    # its variants agree, so that one program serves every stage of a search.
    left_open: tuple[tuple[int, str, int], ...] = ()
    only_if: Script | None = None  # on other days the encounter is passed over
    goes_on: bool = False  # whether the day does, if the party does not win
    may_follow_a_defeat: bool = False
    has_gains: bool = False
    remembered: tuple[tuple[str, str], ...] = ()  # what later conditions read of it, each with the stat that keeps it
    is_batch: bool = False
    has_absent: bool = False  # whether some variant of the batch lacks some of its combatants
    hazard: Hazard | None = None
    given: Script | None = None  # a condition to test at the fight's end
    resumption: Resumption | None = None  # of a fight in progress

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.__getstate__().values()))

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out cached values, because a string has another hash in a worker process."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @cached_property
    def group_at(self) -> list[list[Group]]:
        """Each member's group, by side and place."""
        return [[group for group in groups for _ in group.places] for groups in self.groups]

    @cached_property
    def open_stats(self) -> dict[tuple[int, str], int]:
        return {(side, name): most for side, name, most in self.left_open}

    def size(self, side: int) -> int:
        return len(self.group_at[side])

    @cached_property
    def _places_by_name(self) -> dict[tuple[int, str], list[int]]:
        found: dict[tuple[int, str], list[int]] = {}
        for group in self.every_group:
            for place in group.places:
                for name in {group.key, fold(group.member_name(place))}:
                    found.setdefault((group.side, name), []).append(place)
        return found

    def places_named(self, side: int, name: str) -> list[int]:
        """The places of the combatant, or of the group, with that name."""
        return self._places_by_name.get((side, fold(name)), [])

    def in_acting_order(self, groups: Sequence[Group]) -> list[Group]:
        """Groups of one side, in the order in which their scripts run at an event of them all."""
        order = self.acting_orders[groups[0].side] if groups else ()
        return sorted(groups, key=lambda group: order.index(group.key) if group.key in order else len(order))

    def has_few_groups(self, side: int) -> bool:
        """If so, each gets steps of its own. In a batch most numbers are stored, so that would gain little."""
        return len(self.groups[side]) <= FEW_GROUPS and not self.is_batch

    @cached_property
    def cohorts(self) -> list[Cohort]:
        found: dict[object, Cohort] = {}
        for group in self.every_group:
            for number, conduct in enumerate(group.conducts):
                key = (group.side, group.key, number) if self.has_few_groups(group.side) else (group.side, conduct)
                found.setdefault(key, Cohort(group.side, conduct, [], number)).groups.append(group)
        return list(found.values())

    @cached_property
    def cohorts_at(self) -> list[list[list[Cohort]]]:
        """Each member's cohorts, by side and place. Only in a batch can a place have more than one."""
        found: list[list[list[Cohort]]] = [[[] for _ in range(self.size(side))] for side in (PARTY, FOES)]
        for cohort in self.cohorts:
            for place in cohort.places:
                found[cohort.side][place].append(cohort)
        return found

    @property
    def is_fight(self) -> bool:
        """A hazard is not, and nor is an encounter that is skipped for having no foes."""
        return bool(self.groups[FOES])

    @property
    def has_begun(self) -> bool:
        """Whether it is a fight in progress whose start is behind."""
        return bool(self.resumption and self.resumption.has_begun)

    @property
    def surely_surprised(self) -> int | None:
        """The side that takes no turns in round 1 of any fight, so that the engine can leave them out."""
        return self.surprised if self.surprise_check is None and not self.surprised_if else None

    @cached_property
    def regulars(self) -> int:
        """How many of the party are not guests."""
        return sum(group.count for group in self.groups[PARTY] if not group.conduct.guest)

    @cached_property
    def outcome_can_change(self) -> bool:
        """Whether a fight could go on after its end, unless the rules look at its outcome."""
        is_awaited = any(isinstance(conduct.arrives, Script) for side in self.conducts for conduct in side)
        has_purpose = any(one is not None for one in (self.wins, self.loses, self.avoid_check))
        is_over_at_once = self.may_follow_a_defeat and not self.is_fight  # the engine drops such fights before round 1
        return is_awaited or has_purpose or is_over_at_once or any(map(any, self.retreat))

    @cached_property
    def conducts(self) -> list[list[Conduct]]:
        """For each side, the conducts of its cohorts."""
        return [[cohort.conduct for cohort in self.cohorts if cohort.side == side] for side in (PARTY, FOES)]

    @cached_property
    def events(self) -> list[set[str]]:
        """For each side, the events for which one of its members has a script of his own."""
        return [
            {event for conduct in conducts for trait in conduct.every_trait for event in trait.on}
            for conducts in self.conducts
        ]

    @cached_property
    def labels(self) -> list[list[str]]:
        """Each member's label, by side and place."""
        return [[group.label(place) for place, group in enumerate(groups)] for groups in self.group_at]

    @property
    def every_group(self) -> tuple[Group, ...]:
        return self.groups[PARTY] + self.groups[FOES]

    @property
    def _scripts(self) -> list[Script]:
        scripts = [script for group in self.every_group for conduct in group.conducts for script in conduct.scripts]
        scripts += [script for trait in self.conditions for _, script in trait.scripts]
        return [*scripts, *filter(None, (self.wins, self.loses, self.given, self.only_if, self.surprised_if))]

    @cached_property
    def terms(self) -> int:
        """How many terms all its scripts have together."""
        return sum(len(script.nodes) for script in self._scripts)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name and text in any of its scripts."""
        return frozenset().union(*(script.words for script in self._scripts))

    @property
    def carries_full_life(self) -> bool:
        """Whether the party takes its full life from one encounter to the next, because some of it is rolled."""
        return any(conduct.rolled_life and conduct.is_carried for conduct in self.conducts[PARTY])

    @property
    def life_can_pass_full(self) -> bool:
        """Whether a script assigns to life. Unlike healing, that can take it past its full value."""
        life = self.mechanics.LIFE
        return any(life in script.stats_assigned for script in self._scripts)

    @property
    def has_rolled_order(self) -> bool:
        """Whether the order of turns can differ from fight to fight by more than the coin."""
        return (self.rolled_ties or "initiative" in self.words) and self.is_fight


@dataclass(frozen=True)
class Numbers:
    """A group's stats at the start, and its dice. Any other stat is 0."""

    stats: dict[str, int]
    dice: dict[str, Dice]


@dataclass(frozen=True)
class Member:
    name: str
    side: int
    place: int
    group: Group = field(compare=False)

    @property
    def conjured(self) -> bool:
        return self.group.conduct.conjured

    @property
    def is_hero(self) -> bool:
        return self.side == PARTY and self.group.conduct.is_counted


@dataclass(frozen=True)
class Combat:
    shape: Shape
    numbers: tuple[tuple[Numbers, ...], tuple[Numbers, ...]]  # for each group of the shape
    orders: Orders  # of turns, with every rolled count at its highest
    max_rounds: int
    listed: tuple[tuple[Group, ...], tuple[Group, ...]] = field(compare=False)  # who take part, in the file's order
    respread: tuple[range, ...] = ()  # tied parts of the orders, which are spread again once counts are rolled
    by_place: dict[tuple[int, str], tuple[int, ...]] = field(default_factory=dict)  # stats that differ within a group
    moment: Moment = field(default_factory=Moment)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        every = [numbers for side in self.numbers for numbers in side]
        stats = [frozenset(numbers.stats.items()) for numbers in every]
        dice = [dice.bounds for numbers in every for dice in numbers.dice.values()]
        return hash((self.shape, *stats, frozenset(dice), frozenset(self.by_place.items())))

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out cached values, which a worker process works out again."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @cached_property
    def sides(self) -> list[list[Member]]:
        """The members of each side, in the scenario's order."""
        return [
            [Member(group.member_name(place), group.side, place, group) for group in groups for place in group.places]
            for groups in self.listed
        ]

    def _by_place(self, side: int) -> Iterator[Numbers]:
        for group, numbers in zip(self.shape.groups[side], self.numbers[side], strict=True):
            for _ in group.places:
                yield numbers

    def starts(self, side: int, stat: str) -> tuple[int, ...]:
        """Each member's value of a stat at the start."""
        if (side, stat) in self.by_place:
            return self.by_place[side, stat]
        if side == FIGHT:
            return (0,)
        return tuple(numbers.stats.get(stat, 0) for numbers in self._by_place(side))

    def table(self, side: int, stat: str) -> Ints:
        """The values of `starts`, as a column."""
        return np.array(self.starts(side, stat), np.int64)[:, None]

    def turns(self, order: Order) -> tuple[TurnTaken, ...]:
        return tuple((self.shape.cohorts_at[side][place][0], place) for side, place in order)

    def dice(self, side: int, name: str) -> tuple[Dice, ...]:
        return tuple(numbers.dice.get(name, NO_DICE) for numbers in self._by_place(side))

    @property
    def coin_matters(self) -> bool:
        return self.orders[PARTY] != self.orders[FOES] or bool(self.respread)

    @cached_property
    def traits(self) -> list[str]:
        """The names of the traits with scripts that anyone has."""
        groups = self.shape.every_group
        return list(
            dict.fromkeys(trait.name for group in groups for trait in group.conduct.every_trait if trait.scripts)
        )


Schedule = tuple[Combat, ...]  # one fight, or the encounters of a series

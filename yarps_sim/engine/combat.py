"""What a game hands the engine: who fights, in what order, and what one turn does.

A combat is frozen, and holds only what can affect its fights. Two that are equal give the same fights.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import SequenceMatcher
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution

if TYPE_CHECKING:
    from yarps_sim.engine.field import Field, Side
    from yarps_sim.engine.hooks import Hook
    from yarps_sim.engine.tally import Tally
    from yarps_sim.engine.turn import Turn
    from yarps_sim.engine.views import View

PARTY, FOES, UNRESOLVED = range(3)
SIDES = ("party", "foes")
OUTCOMES = (*SIDES, "unresolved")
TACTICS = ("random", "first", "weakest", "strongest")
Order = tuple[tuple[int, int], ...]  # of (side, place)


@dataclass(frozen=True)
class Member:
    group: str
    number: int  # Orc 1 of five meets the same dice as a lone Orc
    name: str
    side: int
    place: int
    target: str
    conjured: bool
    precedence: int  # his place when ties are broken, from 0


M = TypeVar("M", bound=Member)


@dataclass(frozen=True)
class Setting:
    orders: tuple[Order, Order]  # when the coin favours the party, and the foes
    max_rounds: int
    surprised: int | None
    retreat: tuple[int, int]  # how many down make each side leave; 0 for never
    hooks: tuple[Hook, ...]
    in_series: bool


@dataclass(frozen=True)
class Solver:
    """An exact solution, priced before it is worked out."""

    seconds: float  # a rough bound
    solve: Callable[[], Tally]


@lru_cache(maxsize=64)
def turn_orders(
    speeds: tuple[tuple[tuple[int, ...], ...], ...], ties: str, groups: tuple[tuple[int, ...], ...] | None = None
) -> tuple[Order, Order]:
    """Fastest first. Those tied are spread evenly through each other, or go side by side.

    Tied allies go as they are listed, unless `groups` gives the precedence of each one's group.
    That order holds on the side that the coin favours, and is reversed on the other.
    """

    def order(coin: int) -> Order:
        favoured = SIDES.index(ties) if ties in SIDES else coin
        moments = {}
        for side, of_side in enumerate(speeds):
            places = list(range(len(of_side)))
            if groups:
                places.sort(key=groups[side].__getitem__, reverse=side != favoured)
            for speed in set(of_side):
                tied = [place for place in places if of_side[place] == speed]
                for k, place in enumerate(tied):
                    moment = Fraction(2 * k + 1, 2 * len(tied)) if ties == "spread" else 0
                    moments[side, place] = ([-part for part in speed], moment, side != favoured, k)
        return tuple(sorted(moments, key=moments.__getitem__))

    return order(PARTY), order(FOES)


@lru_cache(maxsize=64)
def _shared(orders: tuple[Order, Order]) -> list[tuple[tuple[int, int], int | None]]:
    shared: list[tuple[tuple[int, int], int | None]] = []
    for change, a, b, c, d in SequenceMatcher(None, *orders, autojunk=False).get_opcodes():
        shared += [(who, None if change == "equal" else PARTY) for who in orders[PARTY][a:b]]
        shared += [(who, FOES) for who in orders[FOES][c:d] if change != "equal"]
    return shared


@dataclass(frozen=True)
class Combat(ABC, Generic[M]):
    sides: tuple[tuple[M, ...], tuple[M, ...]]
    setting: Setting

    READABLE: ClassVar[tuple[str, ...]]  # stats that house rules can read
    WRITABLE: ClassVar[tuple[str, ...]]  # and change, after a hit and at the end of a round
    SECONDS: ClassVar[float]  # roughly, for each combatant in one fight
    WORN: ClassVar[tuple[str, ...]]  # stats whose losses and remains are tallied

    @abstractmethod
    def stats(self, member: M) -> Mapping[str, int]:
        """His numbers at the start. Any other stat is 0."""

    @abstractmethod
    def changing(self, side: int) -> Sequence[str]:
        """The stats that can change on that side. Only these are stored for each fight."""

    @abstractmethod
    def largest(self) -> int:
        """No value that a turn works out is further from 0, stats and house rules aside."""

    @abstractmethod
    def take_turn(self, turn: Turn) -> None: ...

    @abstractmethod
    def appeal(self, turn: Turn, side: Side, tactic: str) -> Ints:
        """For `weakest` and `strongest`: a score of 0 or more for each member. The lowest is picked."""

    @abstractmethod
    def is_down(self, who: Side | View) -> Ints: ...

    @abstractmethod
    def is_dead(self, who: Side | View) -> Ints: ...

    @abstractmethod
    def carry_over(self, turn: Turn, before: View) -> None:
        """Gives a party member what he kept from the last encounter, and his rest."""

    def as_standing(self, side: int) -> Sequence[str]:
        """Stats that always equal `standing` on that side, and so share its row."""
        return ()

    def only_struck(self, side: int) -> bool:
        """Whether, house rules aside, turns reach that side's changing stats through `pick_enemy` alone.

        An attack may then take no stat further from 0 than it was or than `largest`, nor make its target
        less likely to be picked again.
        """
        return False

    def read(self, who: View, stat: str) -> Ints:
        """A readable stat, for a house rule."""
        return who[stat]

    def end_round(self, field: Field) -> None:
        return

    def afterwards(self, turn: Turn, outcome: int) -> None:
        """What happens to one combatant once the fight is over."""
        return

    def threat_roll(self, member: M) -> Distribution | None:
        """What he rolls, where nothing can change it. Otherwise turns note each roll."""
        return None

    def solver(self) -> Solver:
        raise TooLarge("this game has no exact solver")

    def __getstate__(self) -> dict[str, Any]:
        """What has been worked out from the fields need not travel to a worker."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def hooks(self) -> Mapping[str, list[Hook]]:
        by_point: dict[str, list[Hook]] = {}
        for hook in self.setting.hooks:
            by_point.setdefault(hook.point, []).append(hook)
        return by_point

    @cached_property
    def hooks_write(self) -> bool:
        return "after_hit" in self.hooks or "round_end" in self.hooks

    @cached_property
    def precedence(self) -> list[Ints]:
        """By side, as a column."""
        return [np.array([member.precedence for member in side])[:, None] for side in self.sides]

    @cached_property
    def coin_matters(self) -> bool:
        return self.setting.orders[0] != self.setting.orders[1]

    def acting(self, coin: int, round_number: int) -> list[M]:
        return [member for member, _ in self.turns(coin, round_number)]

    def turns(self, coin: int | None, round_number: int) -> list[tuple[M, int | None]]:
        """With no coin, an order that serves both: some turns are then for one side of the coin only."""
        orders, idle = self.setting.orders, self.setting.surprised if round_number == 1 else None
        order = _shared(orders) if coin is None else [(who, None) for who in orders[coin]]
        return [(self.sides[side][place], only) for (side, place), only in order if side != idle]


Plan = tuple[Combat[Any], ...]  # one fight, or the encounters of a series

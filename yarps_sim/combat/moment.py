"""Where a fight in progress is taken up. All the rest of how things stand is in the stats that it starts with."""

from dataclasses import dataclass

from yarps_sim.dice.expression import Dice

ALREADY_DOWN, ALREADY_DEAD = "already down", "already dead"  # stats: so it was when the fight was taken up
COUNTED_IN = "counted in"  # a stat: neither his group's rolled count nor its `only_if` is to leave him out
LIFE_IS_KNOWN, FULL_LIFE_IS_KNOWN = "life is known", "full life is known"  # stats of one whose life is rolled
IS_DUE = "is due"  # a stat: he comes once his rounds to wait are over, whatever his conduct says
HAS_COME = "has come"  # a stat of a hero who comes late: he had come when the fight was taken up


@dataclass(frozen=True)
class Moment:
    """The first round to play. It is no part of a shape, so that a program serves from one turn to the next."""

    round: int = 1
    acted: frozenset[str] = frozenset()  # the labels of those who have had their turn in it
    is_under_way: bool = False  # if so, the round's start is behind
    favoured: int | None = None  # the side that has won the ties

    @property
    def rounds_begun(self) -> int:
        return self.round - (not self.is_under_way)


@dataclass(frozen=True)
class Ailment:
    """A condition that someone is under already. A stat says for how many turns."""

    name: str
    settings: tuple[tuple[str, int | Dice], ...]

    @property
    def stat(self) -> str:
        return f"turns under {self.name} with {' '.join(str(value) for _, value in self.settings)}".replace(".", "")


@dataclass(frozen=True)
class Wait:
    """The rolled arrival of a group that has not come yet, without the rolls that would have brought it by now."""

    side: int
    key: str
    ways: tuple[int, ...]  # of waiting 1 round, 2 rounds, and so on


@dataclass(frozen=True)
class Resumption:
    """What the rules of a fight in progress must know."""

    has_begun: bool  # if so, its `start` scripts are behind
    ailments: tuple[Ailment, ...] = ()
    waits: tuple[Wait, ...] = ()
    shared: tuple[tuple[str, int], ...] = ()  # counters of a whole side. They are written, so that they can be carried

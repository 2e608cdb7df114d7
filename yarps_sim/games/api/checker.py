"""What a game says about single checks, for `check`, `table` and `train`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

from yarps_sim.base.arrays import Floats
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.dice.expression import Dice

T = TypeVar("T")


class Bench(Protocol):
    """What a question gives a `Checker`: the rules in force, and ways to solve or roll as the user asked."""

    rules: Any
    hooks: list[Hook]
    runs: int | None  # None for an exact answer, where there is one
    seed: int

    def contest(self, dice: Dice, other: Dice, *, exactly: bool = False) -> tuple[list[float], int | None]:
        """Count the wins, ties and losses of two rolls, with the runs. If solved, give chances and None."""

    def roll(self, function: Callable[[Any, int, range], T], what: Any, runs: int, seconds_each: float) -> Iterator[T]:
        """Yield `function(what, seed, stretch)` for each stretch of the runs, using workers where they help."""

    def progress(self, doing: str) -> AbstractContextManager[Any]:
        """Shows a bar, whose `share` is to be set as the work goes on."""


@dataclass(frozen=True)
class Attempt:
    """The arguments of `check`. It has a `difficulty` or a `vs`, and any of the first four may be an array."""

    ability: Any
    difficulty: Any
    vs: Any
    modifier: Any
    threatening: bool
    defending: bool
    # Where `ability` and `vs` were read from a combatant: his sheet, and the name that was asked for.
    whose: tuple[tuple[Any, str] | None, tuple[Any, str] | None] = (None, None)


@dataclass(frozen=True)
class Odds:
    """The outcome of one check."""

    question: str
    counts: dict[str, float]  # of results that exclude each other; chances where `runs` is None
    succeeding: tuple[str, ...]
    runs: int | None


@dataclass(frozen=True)
class ManyOdds:
    """The chances of an array of checks."""

    success: Floats
    critical_success: Floats
    critical_failure: Floats
    runs: int | None


@dataclass(frozen=True)
class CheckTable:
    """Each cell has the keys `across` and `down`, an estimate of `success`, and perhaps an `entry` to show for it."""

    verdict: str
    across: str
    down: str
    cells: list[Table]  # row by row
    runs: int | None
    key: tuple[str, ...] = ()  # what the entries mean


@dataclass(frozen=True)
class Training:
    """The cost in points and time of one improvement, taken as one `kind`, such as a skill."""

    kind: str
    points: int
    time: int
    unit: str  # in the singular


class Checker:
    """A game's checks outside a fight. Subclass it, and set an instance as `Game.checker`.

    Write `understands` and `check` for the `check` question. `table` and `train` (with `trains`) are optional.
    """

    wanted: ClassVar[str] = ""  # how an ability is written, for error messages
    trains: ClassVar[bool] = False

    def understands(self, ability: object) -> bool:
        """Whether an ability written so is meant for this game."""
        return False

    def check(self, bench: Bench, attempt: Attempt) -> Odds | ManyOdds:
        raise InputError("this game has no checks.")

    def table(self, bench: Bench) -> CheckTable:
        raise InputError("this game has no table of checks.")

    def train(self, rules: Any, start: str | int, goal: str | int, handicaps: int) -> list[Training]:
        raise InputError("this game has no rules for training.")

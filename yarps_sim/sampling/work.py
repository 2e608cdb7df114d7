"""The options that every question shares, and how they decide between solving and simulating."""

import gc
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, Self, TypedDict, TypeVar, Unpack

from yarps_sim.base.errors import InputError, TooLarge, at, shown
from yarps_sim.base.names import Table, unknown
from yarps_sim.combat.shape import Combat, Schedule
from yarps_sim.combat.stage import CROWD
from yarps_sim.dice.expression import SLICE
from yarps_sim.engine.exact.solver import Solver, solver
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.validation import read_switch, read_whole
from yarps_sim.sampling.counters import Counter, count_results
from yarps_sim.sampling.workers import WORTH_SENDING, Dispatcher, Job
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario, Source, load_changed
from yarps_sim.scenarios.whole_game import WholeGame, load_game, split_for_all
from yarps_sim.stats.conditions import read_number
from yarps_sim.stats.estimates import runs_needed

SEED = 1
RUNS = 100_000
SOLVE_WITHIN = 0.4  # seconds, by the solver's own bound
FIRST_LOOK = 4096
QUICK_LOOK = 2000
COMPILING = 0.02  # seconds for each encounter of a batch, which grow as the root of its variants
STARTING = 25_000  # to start on a schedule takes about as long as so many of its fights
UNCOLLECTED = 50_000  # new objects between two searches for garbage; compiling makes many objects and little garbage
Overlay = str | os.PathLike[str] | Table
T = TypeVar("T")


class Options(TypedDict, total=False):
    runs: int | float | str | None
    precision: float | str | None
    exact: bool
    seed: int | None
    workers: int | None
    executor: Any
    scheduler: str | None
    set: Mapping[str, Any] | None
    rules: Overlay | Sequence[Overlay] | None


def read_runs(given: object) -> int:
    text = re.sub(r"(?<=\d)[,_ ](?=\d{3}\b)", "", str(given).strip().replace("_", ""))
    if re.fullmatch(r"\d{1,30}(\.\d{1,2}|\.\d+(?=e))?(e\+?\d\d?)?", text, re.IGNORECASE):
        runs = Decimal(text)
        if runs >= 1 and runs == runs.to_integral_value():
            return int(runs)
    raise InputError(f"{shown(given)} is not a whole number above 0. Write it like 50000 or 1e7.", "runs")


def _read_precision(given: object) -> float:
    with at("precision"):
        precision = read_number(given)
        if not 1e-6 <= precision <= 0.25 or (precision > 0.05 and "%" not in str(given)):
            raise InputError(f"{shown(given)} should be from 0.0001% to 25%. Write it with its sign, like 0.1%.")
    return precision


def _seconds_a_fight(combat: Combat) -> float:
    members = len(combat.orders[0])
    seconds: float = members * combat.shape.mechanics.SECONDS
    if members > 2 * CROWD:
        seconds *= 4
    if any(group.conduct.special_attacks or group.conduct.every_trait for group in combat.shape.every_group):
        seconds *= 2.5
    return seconds


def seconds_for(schedules: Sequence[Schedule], runs: int, together: int = 1) -> float:
    """A guess, the same on every machine. Schedules that are played `together` share most of the cost of starting."""
    starting = STARTING * max(0.1, 1 / math.sqrt(together))
    compiling = COMPILING / math.sqrt(together) if together > 1 else 0
    return sum(
        _seconds_a_fight(combat) * (runs + starting) + compiling for schedule in schedules for combat in schedule
    )


def _patience(schedule: Schedule) -> float:
    """A high cap on rounds suggests fights that use it."""
    return max(1, schedule[0].max_rounds / 200)


def usual_runs(schedule: Schedule) -> int:
    """Fewer for fights so large, or so long, that the usual number would take several seconds."""
    seconds = seconds_for([schedule], RUNS) * _patience(schedule)
    return RUNS if seconds < 3 else 20_000 if seconds < 30 else 4_000


def looks(most: int, growth: int, first: int = QUICK_LOOK) -> list[int]:
    """The runs after which to see whether an answer is still in doubt."""
    sizes = []
    while 2 * first <= most:
        sizes.append(first)
        first *= growth
    return [*sizes, most]


def other_dice(seed: int) -> int:
    """The seed on which to pick what `seed` will report, so that the luck of the pick is not in the figures."""
    return seed + 2**129


class Work(Dispatcher):
    def __init__(self, **options: Unpack[Options]) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise unknown("option", name, Options.__annotations__)
        given: Table = {name: value for name, value in options.items() if value is not None}
        self.options = options
        self.runs = read_runs(given["runs"]) if "runs" in given else None
        self.precision = _read_precision(given["precision"]) if "precision" in given else None
        with at("exact"):
            self.exact = read_switch(given.get("exact", False))
        if self.exact and (self.runs or self.precision):
            raise InputError("an exact answer has no runs or precision. Give one or the other.")
        with at("seed"):
            self.seed = read_whole(given.get("seed", SEED), 0, 2**128)
        with at("workers"):
            workers = read_whole(given["workers"], 1, 256) if "workers" in given else None
        self.counter: Counter = count_results  # a goal may need one that counts more
        super().__init__(workers, given.get("executor"), given.get("scheduler"))

    def __enter__(self) -> Self:
        youngest, *older = gc.get_threshold()
        if 0 < youngest < UNCOLLECTED:  # 0 means never
            gc.set_threshold(UNCOLLECTED)
            self.callback(gc.set_threshold, youngest, *older)
        return self

    def most_runs(self, usual: int) -> int:
        """The most runs for one runner: as many as were asked for, or enough for the precision, or else `usual`."""
        return self.runs or (runs_needed(self.precision) if self.precision else usual)

    @property
    def simulates(self) -> bool:
        return bool(self.runs or self.precision) or self.counter is not count_results

    @contextmanager
    def sampling(self, runs: int | None, seed: int | None = None) -> Iterator[None]:
        """For one step of a question that has its own runs or seed."""
        before = self.runs, self.precision, self.exact, self.seed
        if runs:
            self.runs, self.precision, self.exact = runs, None, False
        self.seed = self.seed if seed is None else seed
        try:
            yield
        finally:
            self.runs, self.precision, self.exact, self.seed = before

    @property
    def _overlays(self) -> Sequence[Overlay]:
        given = self.options.get("rules") or []
        return [given] if isinstance(given, str | os.PathLike | dict) else given

    def load(self, source: Source) -> Scenario:
        return load_changed(source, self._overlays, self.options.get("set"))

    def whole_game(self, system: object) -> WholeGame:
        return load_game(game_called(system).name, self._overlays, self.options.get("set"))

    def for_all(self) -> Table:
        """What `rules` and `set` say of every hero, and of every foe."""
        return split_for_all(self._overlays, self.options.get("set"))[0]

    def ruleset(self, system: object) -> Ruleset:
        return self.load({"system": game_called(system).name}).ruleset

    def solvers(self, schedules: Sequence[Schedule], within: float = SOLVE_WITHIN) -> list[Solver] | None:
        """None where the fights are to be simulated."""
        if self.simulates or not (within or self.exact):
            return None
        try:
            if any(len(schedule) > 1 for schedule in schedules):
                raise TooLarge("the solver does not follow a series")
            solvers = [solver(schedule[0]) for schedule in schedules]
        except TooLarge as error:
            if self.exact:
                raise TooLarge(f"no exact answer: {error.problem}. Simulate it, with --runs or --precision.") from None
            return None
        return (
            solvers if self.exact or max(one.seconds for one in solvers) <= within * _patience(schedules[0]) else None
        )

    def stages(self, half_width: Callable[[], float]) -> Iterator[int]:
        """The runs to reach next, for a precision. It is judged by width alone, at sizes that no machine affects."""
        assert self.precision
        done, goal, most = 0, FIRST_LOOK, self.runs or math.inf
        while done < most:
            yield (done := int(min(goal, most)))
            if (width := half_width()) <= self.precision:
                return
            # A rare event's interval narrows faster than the square root says, so the first guess is held back.
            wanted = done * min((width / self.precision) ** 2 * 1.02, 64)
            goal = 2 * math.ceil(max(wanted, done * 1.05) / 2)

    def roll(self, function: Callable[[Any, int, range], T], what: Any, runs: int, seconds_each: float) -> Iterator[T]:
        """`function(what, seed, stretch)` for each stretch of so many single rolls."""
        size = SLICE * math.ceil(WORTH_SENDING / seconds_each / SLICE)
        parts = (range(start, min(runs, start + size)) for start in range(0, runs, size))
        jobs = (Job(function, (what, self.seed, part), seconds_each * len(part)) for part in parts)
        return self.map(jobs, seconds_each * runs, "Rolling")

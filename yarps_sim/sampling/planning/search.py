"""The search for a plan: try single moves, join those that help, and drop what the plan can do without.

Each step has fights of its own, so a move that was lucky in one step must prove itself again in the next.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from yarps_sim.combat.shape import Schedule
from yarps_sim.sampling.planning.harm import mean_harm
from yarps_sim.sampling.race import Race, Search
from yarps_sim.sampling.runners import Runner
from yarps_sim.scenarios.plans.choices import Choices
from yarps_sim.scenarios.plans.moves import REFINING, Move, Moves, is_possible, offers, settings_of, with_move
from yarps_sim.scenarios.plans.plan import Settings
from yarps_sim.stats.estimates import Estimate

FEW_MOVES = 16  # with no more than this in all, the first pass tries them all
LONG_DAY = 8  # encounters
MOST_MOVES = 6  # in one plan, which a table must be able to remember
FINALISTS, FINALISTS_A_CHOICE = 10, 3  # that go on to a further look
T = TypeVar("T")


class Standing(Protocol):
    """How a way of playing did, beside a baseline that met the same dice."""

    @property
    def cost(self) -> Estimate:
        """How much worse it is for the side."""

    @property
    def rank(self) -> tuple[float, ...]:
        """A sort key, with the best first."""

    @property
    def omen(self) -> float:
        """Another, which may tell sooner."""

    @property
    def looks_better(self) -> bool: ...

    @property
    def is_likely_better(self) -> bool:
        """Whether it is far enough ahead to search on from it."""

    @property
    def is_shown_worse(self) -> bool: ...


class Book(Protocol):
    choices: Choices
    names: list[str]  # of the encounters

    def schedule(self, settings: Settings) -> Schedule: ...


class Budget(NamedTuple):
    passes: int
    most: int  # plans in one pass
    screening: Sequence[int]  # the runs after which a pass looks
    confirming: tuple[int, int]  # the runs of a test, and of one for what the first left in doubt
    most_named: int  # in one kill order
    tactics: Sequence[str] = ()  # that are tried in place of a kill order
    mild: float = 0  # with less harm than this, a first pass that finds nothing is the last


def plans_a_pass(for_one_fight: int, encounters: int) -> int:
    """A day has more to decide, and gets up to twice as many. But each plays all of it, so a long one gets fewer."""
    more = min(2, 1 + (encounters - 1) / 4)
    return round(for_one_fight * min(more, max(1 / 2, 2 * LONG_DAY / encounters)))


def _seems_worse(standing: Standing) -> bool:
    """By about a standard error, so that more fights may show it."""
    return standing.cost.value > standing.cost.half_width / 2


class PlanSearch:
    def __init__(self, book: Book, judge: Callable[[Runner[Any]], Standing], race: Race, budget: Budget) -> None:
        """It plays the fights that come after those of `race`."""
        self.book, self.judge, self.race, self.budget = book, judge, race, budget
        self.passed_over: set[Move] = set()  # that are not worth trying again, even from another plan
        self.tried: set[Moves] = set()  # whole plans that did not even look better
        self.stakes: dict[str, float] = {}  # how much of a day's harm comes in each encounter, once a pass has shown it
        self.harm = math.inf  # of the plan from which the last pass started
        self.has_left_some = False  # whether the limit kept some moves from being tried

    def _schedule(self, moves: Iterable[Move]) -> Schedule:
        return self.book.schedule(settings_of(moves))

    def _run(
        self,
        baseline: Schedule,
        runners: list[Runner[T]],
        looks: Sequence[int],
        in_doubt: Callable[[dict[Runner[T], Standing]], Iterable[Runner[T]]] = list,
    ) -> Search[dict[Runner[T], Standing]]:
        self.race = self.race.then(looks)
        standings: dict[Runner[T], Standing] = {}

        def go_on(played: list[Runner[T]]) -> Iterable[Runner[T]]:
            standings.update(latest := {runner: self.judge(runner) for runner in played})
            return in_doubt(latest) if played[0].runs != looks[-1] else ()

        yield from self.race.run(runners, go_on, Runner(baseline))
        return standings

    def _neighbours(self, moves: Moves, is_first_pass: bool) -> list[Runner[Move]]:
        """The plans that are one move away and each give other fights, as far as the limit allows."""
        book, budget = self.book, self.budget
        open_offers = offers(book.choices, moves, budget.most_named, budget.tactics)

        def soonest(urgency: int, turn: int, move: Move) -> tuple[float, ...]:
            stake = max(self.stakes.get(seat.encounter, 1) for seat in move.seats)
            return urgency, (turn + 1) / (stake or 1e-9)

        found, seen = list[Runner[Move]](), {self._schedule(moves)}
        plain = 0
        for urgency, _, move in sorted(open_offers, key=lambda offer: soonest(*offer)):
            longer = with_move(moves, move, book.choices)
            if move in self.passed_over or longer in self.tried or not is_possible(longer):
                continue
            if (schedule := self._schedule(longer)) in seen:
                continue
            if is_first_pass and urgency == REFINING and len(found) >= FEW_MOVES:
                return found[:plain]
            if len(found) == budget.most:
                self.has_left_some = True
                break
            seen.add(schedule)
            found.append(Runner(schedule, move))
            plain += urgency != REFINING
        return found

    def _finalists(self, standings: dict[Runner[Move], Standing]) -> Iterator[Runner[Move]]:
        hopeful = [runner for runner, standing in standings.items() if standing.looks_better]
        by_omen = sorted(hopeful, key=lambda runner: standings[runner].omen)
        by_rank = sorted(hopeful, key=lambda runner: standings[runner].rank)
        taken = Counter[object]()
        for runner in dict.fromkeys(runner for pair in zip(by_omen, by_rank, strict=True) for runner in pair):
            if taken.total() < FINALISTS and taken[runner.value.seats] < FINALISTS_A_CHOICE:
                taken[runner.value.seats] += 1
                yield runner

    def _improved(self, moves: Moves, is_first_pass: bool) -> Search[Moves]:
        """The plan with the best move of each choice that seems to help."""
        if not (runners := self._neighbours(moves, is_first_pass)):
            return moves
        looks, choices = self.budget.screening, self.book.choices
        standings = yield from self._run(self._schedule(moves), runners, looks, self._finalists)
        whole, *parts = runners[0].baseline.sample.tallies
        self.harm = mean_harm(whole)
        self.stakes = {
            name: part["runs",] * mean_harm(part) for name, part in zip(self.book.names, parts, strict=False)
        }
        longer, decided = moves, set[object]()
        # A move for the whole side, or the whole day, is easier to tell. One for a part must do better than that.
        for runner in sorted(runners, key=lambda runner: (-len(runner.value.seats), standings[runner].rank)):
            move, standing = runner.value, standings[runner]
            is_a_finalist = runner.runs == looks[-1] and standing.looks_better
            if not is_a_finalist and (not is_first_pass or _seems_worse(standing)):
                self.passed_over.add(move)
            elif not standing.looks_better:
                self.tried.add(with_move(moves, move, choices))
            elif is_a_finalist and standing.is_likely_better:
                joined = with_move(longer, move, choices)
                if decided.isdisjoint(move.seats) and len(joined) <= MOST_MOVES and is_possible(joined):
                    longer = joined
                    decided.update(move.seats)
        return longer

    def needed(self, items: Sequence[T], keeping: Callable[[list[T]], Schedule]) -> Search[list[T]]:
        """The items without which the side is shown to do worse, on fights that chose none of them.

        `keeping` gives the schedule with only some. Two items may each be idle only because the other does its work.
        So when dropping several proves to have cost something, they are dropped again one at a time.
        """
        kept = list(items)
        shown: list[T] = []  # to be needed
        doubted: list[T] = []  # they get one longer test, as the whole does
        fallback: list[T] = []  # where several were just dropped, what would be left had only one been
        is_careful = is_whole_doubted = False
        while kept:
            unproven = [item for item in kept if item not in shown]
            others = [*([item for item in kept if item != out] for out in unproven), [], fallback or kept]
            runners = [Runner(keeping(some), some) for some in others]
            is_in_doubt = is_whole_doubted or any(item in doubted for item in unproven)
            standings = yield from self._run(keeping(kept), runners, [self.budget.confirming[is_in_doubt]])
            *without, with_none, before = standings.values()
            if before.is_likely_better:
                kept, fallback, is_careful = fallback, [], True
                continue
            if not with_none.is_shown_worse and (is_whole_doubted or not _seems_worse(with_none)):
                return []
            is_whole_doubted = not with_none.is_shown_worse
            idle = []
            for item, standing in sorted(zip(unproven, without, strict=True), key=lambda pair: pair[1].rank):
                if standing.is_shown_worse:
                    shown.append(item)
                elif item not in doubted and _seems_worse(standing):
                    doubted.append(item)
                else:
                    idle.append(item)
            if not is_whole_doubted and all(item in shown for item in kept):
                break
            dropped = idle[: 1 if is_careful else len(kept) - 1]  # never all at once, since together they help
            fallback = [item for item in kept if item != idle[0]] if len(dropped) > 1 else []
            kept = [item for item in kept if item not in dropped]
        return kept

    def best(self) -> Search[Moves]:
        """A short plan, each of whose moves is shown to help."""
        moves: Moves = ()
        for step in range(self.budget.passes):
            before, moves = moves, (yield from self._improved(moves, is_first_pass=not step))
            if moves == before and (step or self.harm < self.budget.mild):
                break
        return tuple((yield from self.needed(moves, self._schedule)))

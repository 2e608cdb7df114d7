"""The search for the changes that `adjust` suggests. It uses other dice than the reported figures do."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from yarps_sim.questions.adjust.dials import NO_CHANGE, DialSetting, joined
from yarps_sim.questions.shared.goals import KEPT, Goals, shortfall
from yarps_sim.questions.shared.playing import judge, kill_orders, result_of
from yarps_sim.sampling.bracket import Bracket, bracket, evenly, outwards
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, Search, together
from yarps_sim.sampling.runners import Planning, Runner, runners
from yarps_sim.sampling.work import Work, looks
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import Condition

ENOUGH, MOST_SUGGESTIONS, MOST_JOINED = 2, 4, 3
FIRST_LOOK, GROWTH = 800, 5  # runs, and how many times more at each further look
NOTCHES_AT_ONCE = 3  # of one dial
SOLVE_WITHIN = 0.05
DOING = "Adjusting"
Positions = dict[int, int]  # the dials that are turned, by number and in the order of turning, each with its notch
Tried = Runner[Positions]


@dataclass
class Turned:
    """What came of turning one dial."""

    enough: Tried | None = None  # the first notch that keeps the goal
    short: list[Tried] = field(default_factory=list)


class ChangeFinder:
    """Finds the smallest changes that keep a goal. `missed` are the limits that the scenario breaks now."""

    def __init__(
        self,
        work: Work,
        scenario: Scenario,
        dials: list[list[DialSetting]],
        goals: Goals,
        missed: list[Condition],
        runs: int,
    ) -> None:
        self.work, self.scenario, self.goals, self.missed = work, scenario, goals, missed
        self.race = Race.choosing(work, looks(runs, GROWTH, FIRST_LOOK))
        self.dials = [[NO_CHANGE, *dial] for dial in dials]
        self.planning: Planning | Scenario = scenario  # it screens under the plan that the party has now
        self._runners: dict[object, Tried | None] = {}

    def _change(self, positions: Positions) -> DialSetting:
        return joined([self.dials[dial][notch] for dial, notch in positions.items() if notch])

    def _size(self, positions: Positions) -> float:
        return round(self._change(positions).size, 6)

    def _shortfall(self, runner: Tried) -> tuple[float, ...]:
        return shortfall(self.missed, result_of(runner))

    def _runner(self, positions: Positions) -> Tried | None:
        """None for a change that does nothing, or that cannot be played."""
        key = tuple(positions.items())
        if key not in self._runners:
            offer = positions, self._change(positions).changes
            self._runners[key] = next(runners(self.scenario, [offer], self.planning, self.work.exact), None)
        return self._runners[key]

    def _far_ends(self, start: Positions, dial: int, notches: list[int]) -> list[int]:
        """The last notch of each stretch with the same kill orders. Only within one is more taken to do more."""

        def orders_at(notch: int) -> object:
            runner = self._runner(start | {dial: notch})
            return runner and kill_orders(runner.scenario.as_written)

        if not notches or orders_at(notches[0]) == orders_at(notches[-1]):
            return notches[-1:]
        first = orders_at(notches[0])
        later = bisect_left(notches, True, key=lambda notch: orders_at(notch) != first)
        return [notches[later - 1], *self._far_ends(start, dial, notches[later:])]

    def _turn(
        self, start: Positions, dial: int, notches: range, goals: Goals, rivals: dict[int, float], guess: int = 0
    ) -> Search[Turned]:
        """Turn one dial while the others stay at `start`. `rivals` has the size at which each dial is enough."""
        turned, before = Turned(), self._runner(start)

        def margin_at(notch: int) -> Search[float | None]:
            runner = self._runner(start | {dial: notch})
            if not runner or (before and runner.scenario.as_written.schedule == before.scenario.as_written.schedule):
                return None
            if (yield from judge(self.race, [runner], goals)) != [KEPT]:
                turned.short.append(runner)
                return 1
            size = self._size(runner.value)
            rivals[dial] = min(size, rivals.get(dial, size))
            return -1

        def pick(so_far: Bracket[int]) -> list[int]:
            if guess:
                return outwards(so_far, guess)
            worth_trying = so_far.open
            if len(rivals) >= MOST_SUGGESTIONS:
                largest = sorted(rivals.values())[MOST_SUGGESTIONS - 1]  # a larger change would not be suggested
                worth_trying = [notch for notch in so_far.open if self._size(start | {dial: notch}) <= largest]
            if so_far.past is None:  # most dials fall short however far they are turned
                return self._far_ends(start, dial, worth_trying)
            return evenly(worth_trying, NOTCHES_AT_ONCE)

        found = yield from bracket(notches, margin_at, pick)
        if found.past is not None:
            turned.enough = self._runner(start | {dial: found.past})
            turned.short = [runner for runner in turned.short if runner.value[dial] < found.past]
        return turned

    def _turn_until_enough(self) -> Search[list[Tried]]:
        """Try each dial alone. If too few keep the goal, hold the one that came nearest, and try the rest with it."""
        start: Positions = {}
        ends = {dial: len(notches) for dial, notches in enumerate(self.dials)}
        missed, kept = replace(self.goals, limits=self.missed), list[Tried]()
        for _ in range(MOST_JOINED):
            free, rivals = [dial for dial in ends if dial not in start], dict[int, float]()
            each = yield from together(self._turn(start, dial, range(1, ends[dial]), missed, rivals) for dial in free)
            enough = {dial: turned.enough for dial, turned in zip(free, each, strict=True) if turned.enough}
            # One that mends the missed limits may break another.
            statuses = yield from judge(self.race, list(enough.values()), self.goals)
            kept += [runner for runner, status in zip(enough.values(), statuses, strict=True) if status == KEPT]
            short = [runner for turned in each for runner in turned.short]
            if len(kept) >= ENOUGH or not short:
                break
            start = min(short, key=self._shortfall).value
            # A notch that was enough as it is needs nothing joined to it.
            ends |= {dial: runner.value[dial] for dial, runner in enough.items()}
        return kept

    def _turn_back(self, runner: Tried) -> Search[Tried]:
        """Turn each dial back as far as the goal allows. The last dial is already at its least."""
        dials = list(runner.value)
        for place, dial in enumerate(dials[:-1]):
            # With two dials, the second failed alone, so the first stays on. With three, the first may go.
            least = 0 if len(dials) - place > 2 else 1
            turned = yield from self._turn(runner.value, dial, range(least, runner.value[dial]), self.goals, {})
            runner = turned.enough or runner
        return runner

    def _smallest(self, found: Sequence[Tried]) -> list[Tried]:
        """Keep the smallest changes. On a tie, prefer the one that only just keeps the goal."""
        nearest_first = sorted(found, key=self._shortfall, reverse=True)
        return sorted(nearest_first, key=lambda runner: self._size(runner.value))[:MOST_SUGGESTIONS]

    def _search(self) -> Search[list[Tried]]:
        enough = self._smallest((yield from self._turn_until_enough()))
        return self._smallest((yield from together(map(self._turn_back, enough))))

    def _under_its_own_plan(self, screened: Tried) -> Search[Tried | None]:
        """Turns the last dial again, with the party planning afresh at each notch. That is slow, so it tries few."""
        *held, dial = screened.value
        start = {other: screened.value[other] for other in held}
        missed = replace(self.goals, limits=self.missed)
        turned = yield from self._turn(start, dial, range(1, len(self.dials[dial])), missed, {}, screened.value[dial])
        if turned.enough and (yield from judge(self.race, [turned.enough], self.goals)) == [KEPT]:
            return turned.enough
        return None

    def pick(self) -> list[DialSetting]:
        """The changes to suggest, smallest first."""
        found = run(self.work, self._search(), DOING, SOLVE_WITHIN)
        own = planned(self.work, [runner.scenario.as_written for runner in found])
        replanned = [runner for runner, one in zip(found, own, strict=True) if one.schedule != runner.schedule]
        self.planning, self._runners = Planning.OWN, {}
        again = run(self.work, together(map(self._under_its_own_plan, replanned)), DOING, SOLVE_WITHIN)
        by_change = {tuple(one.value.items()): one for one in (*found, *again) if one and one not in replanned}
        return [self._change(runner.value) for runner in self._smallest(list(by_change.values()))]

"""The search for the changes that `adjust` suggests. It uses other dice than the reported figures do."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from yarps_sim.base.errors import InputError
from yarps_sim.questions.adjust.dials import NO_CHANGE, DialSetting, joined
from yarps_sim.questions.shared.goals import KEPT, Goals, shortfall
from yarps_sim.questions.shared.trials import Trial, judge, kill_orders
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import Condition

ENOUGH, MOST_SUGGESTIONS, MOST_JOINED = 2, 4, 3
FIRST_LOOK = 4000  # fewer runs would take hardly less time
SOLVE_WITHIN = 0.05
DOING = "Adjusting"
Positions = dict[int, int]  # the dials that are turned, by number and in the order of turning, each with its notch


@dataclass
class NotchSearch:
    """A binary search for the first notch of one dial that keeps the goal. The other dials stay at `start`.

    The effect is assumed to be monotonic only within a stretch: a run of notches with the same kill orders.
    A trial's `value` is its setting.
    """

    start: Positions
    dial: int
    notches: list[int]  # those that may still be the first
    found: Trial | None = None  # the smallest yet that goes far enough
    short: dict[object, Trial] = field(default_factory=dict)  # for each stretch, the furthest yet that falls short

    def setting(self, notch: int) -> Positions:
        return self.start | {self.dial: notch}

    def next_notch(self, orders_at: Callable[[Positions], object]) -> int:
        """Try the far end of the first remaining stretch, since most dials fall short. Then bisect it."""
        orders = orders_at(self.setting(self.notches[0]))
        stretch = list(takewhile(lambda notch: orders_at(self.setting(notch)) == orders, self.notches))
        if self.found and orders_at(self.found.value) == orders:
            return stretch[(len(stretch) - 1) // 2]
        return stretch[-1]

    def note(self, trial: Trial) -> None:
        tried = trial.value[self.dial]
        if trial.status == KEPT:
            self.found, self.notches = trial, [notch for notch in self.notches if notch < tried]
        else:
            self.short[kill_orders(trial.scenario)] = trial
            self.notches = [notch for notch in self.notches if notch > tried]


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
        self.work, self.scenario, self.goals, self.missed, self.most_runs = work, scenario, goals, missed, runs
        self.dials = [[NO_CHANGE, *dial] for dial in dials]
        self._orders: dict[object, object] = {}  # by setting
        self._has_orders = any(
            len(picks.kill_order) > 1
            for sides in scenario.targetings
            for side in sides
            for picks in side.values()
            if picks.tiers
        )

    def _change(self, setting: Positions) -> DialSetting:
        return joined([self.dials[dial][notch] for dial, notch in setting.items() if notch])

    def _size(self, setting: Positions) -> float:
        return round(self._change(setting).size, 6)

    def _orders_at(self, setting: Positions) -> object:
        """The kill orders under a setting. None if nobody has one, or the setting cannot be played."""
        key = frozenset(setting.items())
        if self._has_orders and key not in self._orders:
            with suppress(InputError):
                self._orders[key] = kill_orders(self.scenario.set(self._change(setting).changes))
        return self._orders.get(key)

    def _next_trial(self, search: NotchSearch) -> Trial | None:
        """The next notch to play, skipping those that change nothing or cannot be played."""
        if not search.notches:
            return None
        before = self.scenario.set(self._change(search.start).changes)
        while search.notches:
            notch = search.next_notch(self._orders_at)
            with suppress(InputError):  # such as a count that is past the limit
                changed = self.scenario.set(self._change(search.setting(notch)).changes)
                if self.work.exact:
                    self.work.solvers([changed.schedule])
                if changed.schedule != before.schedule:
                    return Trial(search.setting(notch), changed, other_dice(self.work.seed))
            search.notches.remove(notch)
        return None

    def _judge(self, trials: list[Trial], goals: Goals) -> None:
        judge(self.work, trials, goals, self.most_runs, DOING, FIRST_LOOK, SOLVE_WITHIN)

    def _step(self, searches: Sequence[NotchSearch], goals: Goals) -> bool:
        """Tries one more notch for each search, and tells whether any had one left."""
        pairs = [(search, trial) for search in searches if (trial := self._next_trial(search))]
        self._judge([trial for _, trial in pairs], goals)
        for search, trial in pairs:
            search.note(trial)
        return bool(pairs)

    def _turn(self, searches: list[NotchSearch]) -> list[Trial]:
        """Find each dial's first notch that keeps the missed limits, and drop it if it breaks another limit."""
        while self._step(searches, replace(self.goals, limits=self.missed)):
            sizes = sorted(self._size(search.found.value) for search in searches if search.found)
            if len(sizes) >= MOST_SUGGESTIONS:
                largest = sizes[MOST_SUGGESTIONS - 1]  # a larger change would not be suggested
                for search in searches:
                    search.notches = [notch for notch in search.notches if self._size(search.setting(notch)) <= largest]
        found = [search.found for search in searches if search.found]
        self._judge(found, self.goals)
        return [trial for trial in found if trial.status == KEPT]

    def _turn_until_enough(self) -> list[Trial]:
        """Try each dial alone. If too few keep the goal, hold the one that came nearest, and try the rest with it."""
        start: Positions = {}
        ends = {dial: len(notches) for dial, notches in enumerate(self.dials)}
        kept: list[Trial] = []
        for _ in range(MOST_JOINED):
            searches = [
                NotchSearch(start, dial, list(range(1, end))) for dial, end in ends.items() if dial not in start
            ]
            kept += self._turn(searches)
            short = [trial for search in searches for trial in search.short.values()]
            if len(kept) >= ENOUGH or not short:
                break
            start = min(short, key=lambda trial: shortfall(self.missed, trial.result)).value
            # A notch that was enough as it is needs nothing joined to it.
            ends |= {search.dial: search.found.value[search.dial] for search in searches if search.found}
        return kept

    def _turn_back(self, trials: list[Trial], place: int) -> list[Trial]:
        """Turn one dial of each setting back as far as the goal allows. The last dial is already at its least."""
        searches = []
        for trial in trials:
            dials = list(trial.value)
            if place < len(dials) - 1:
                # With two dials, the second failed alone, so the first stays on. With three, the first may go.
                least = 0 if len(dials) - place > 2 else 1
                searches.append(
                    NotchSearch(trial.value, dials[place], list(range(least, trial.value[dials[place]])), trial)
                )
            else:
                searches.append(NotchSearch(trial.value, dials[-1], [], trial))
        while self._step(searches, self.goals):
            pass
        return [search.found for search in searches if search.found]

    def _smallest(self, trials: list[Trial]) -> list[Trial]:
        """Keep the smallest changes. On a tie, prefer the one that only just keeps the goal."""
        trials = sorted(trials, key=lambda trial: shortfall(self.missed, trial.result), reverse=True)
        return sorted(trials, key=lambda trial: self._size(trial.value))[:MOST_SUGGESTIONS]

    def pick(self) -> list[DialSetting]:
        """The changes to suggest, smallest first."""
        trials = self._smallest(self._turn_until_enough())
        for place in range(MOST_JOINED - 1):
            trials = self._turn_back(trials, place)
        return [self._change(trial.value) for trial in self._smallest(trials)]

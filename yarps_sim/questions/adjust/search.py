"""How `adjust` picks its changes. All that is played here is on other dice than those of the answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from yarps_sim.base.errors import InputError
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.adjust.dials import NO_CHANGE, Change, joined
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import CLOSE, KEPT, Goals
from yarps_sim.questions.shared.trials import Trial, kill_orders, play_to
from yarps_sim.sampling.work import Work, looks, other_dice
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import Condition
from yarps_sim.stats.estimates import z_for

ENOUGH, MOST_SUGGESTIONS, MOST_JOINED = 2, 4, 3
FIRST_LOOK, GROWTH = 4000, 5  # fewer runs would take hardly less time
SOLVE_WITHIN = 0.05
SURE = z_for(0.01)  # stricter than the report, so that what is picked nearly always stands there
LIKELY = 1e-9  # an interval with next to no width
Setting = dict[int, int]  # the dials that are turned, by number and in the order of turning, each with its notch


def _shortfall(missed: list[Condition], result: FightResult) -> tuple[float, ...]:
    """How far a fight is from the limits: only for comparing one with another."""

    def beyond(limit: Condition) -> float:
        sign = 1 if limit.test.startswith("<") else -1
        if limit.measure == "danger":
            label, gravity = result.severity
            return sign * (label + gravity / (1 + gravity) - limit.level) / len(LABELS)
        return sign * (result.measure(limit.measure).value - limit.level)

    return tuple(sorted(map(beyond, missed), reverse=True))


@dataclass
class NotchSearch:
    """For the first notch of one dial that goes far enough, while the other dials stay as `start` has them.

    A further notch is taken to go further only within a stretch, over which the kill orders stay the same.
    A trial's `value` is its setting.
    """

    start: Setting
    dial: int
    notches: list[int]  # those that may still be the first
    found: Trial | None = None  # the smallest yet that goes far enough
    short: dict[object, Trial] = field(default_factory=dict)  # for each stretch, the furthest yet that falls short

    def setting(self, notch: int) -> Setting:
        return self.start | {self.dial: notch}

    def next_notch(self, orders_at: Callable[[Setting], object]) -> int:
        """In the first stretch that is left: its far end, since most never get there; and then by halves."""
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
    """`missed` are the goal's limits that the scenario does not keep."""

    def __init__(
        self,
        work: Work,
        scenario: Scenario,
        dials: list[list[Change]],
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

    def _change(self, setting: Setting) -> Change:
        return joined([self.dials[dial][notch] for dial, notch in setting.items() if notch])

    def _size(self, setting: Setting) -> float:
        return round(self._change(setting).size, 6)

    def _orders_at(self, setting: Setting) -> object:
        """None where nobody has a kill order to change, and for a setting that cannot be played."""
        key = frozenset(setting.items())
        if self._has_orders and key not in self._orders:
            with suppress(InputError):
                self._orders[key] = kill_orders(self.scenario.set(self._change(setting).changes))
        return self._orders.get(key)

    def _next_trial(self, search: NotchSearch) -> Trial | None:
        """It passes over a notch that changes nothing, or cannot be played."""
        if not search.notches:
            return None
        before = self.scenario.set(self._change(search.start).changes)
        while search.notches:
            notch = search.next_notch(self._orders_at)
            with suppress(InputError):  # such as a count that is past the limit
                changed = self.scenario.set(self._change(search.setting(notch)).changes)
                if self.work.exact:
                    self.work.solvers([changed.plan])
                if changed.plan != before.plan:
                    return Trial(search.setting(notch), changed, other_dice(self.work.seed))
            search.notches.remove(notch)
        return None

    def _judge(self, trials: list[Trial], goals: Goals) -> None:
        for runs in looks(self.most_runs, GROWTH, FIRST_LOOK):
            play_to(self.work, [(trial, runs) for trial in trials], "Adjusting", SOLVE_WITHIN)
            for trial in trials:
                trial.status = goals.status(trial.result, SURE)
            # One that seems to miss the goal would hardly be shown to keep it.
            trials = [t for t in trials if t.status == CLOSE and goals.status(t.result, LIKELY) == KEPT]

    def _step(self, searches: Sequence[NotchSearch], goals: Goals) -> bool:
        """Tries one more notch for each search, and tells whether any had one left."""
        pairs = [(search, trial) for search in searches if (trial := self._next_trial(search))]
        self._judge([trial for _, trial in pairs], goals)
        for search, trial in pairs:
            search.note(trial)
        return bool(pairs)

    def _turn(self, searches: list[NotchSearch]) -> list[Trial]:
        """Each dial's first notch that mends what is missed, unless it breaks the goal's other limits."""
        while self._step(searches, replace(self.goals, limits=self.missed)):
            sizes = sorted(self._size(search.found.value) for search in searches if search.found)
            if len(sizes) >= MOST_SUGGESTIONS:
                largest = sizes[MOST_SUGGESTIONS - 1]  # a larger change would not be suggested
                for search in searches:
                    search.notches = [own for own in search.notches if self._size(search.setting(own)) <= largest]
        found = [search.found for search in searches if search.found]
        self._judge(found, self.goals)
        return [trial for trial in found if trial.status == KEPT]

    def _turn_until_enough(self) -> list[Trial]:
        """Where too few dials get there alone, the one that comes nearest stays turned while the rest are tried."""
        start: Setting = {}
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
            start = min(short, key=lambda trial: _shortfall(self.missed, trial.result)).value
            # A notch that was enough as it is needs nothing joined to it.
            ends |= {search.dial: search.found.value[search.dial] for search in searches if search.found}
        return kept

    def _turn_back(self, trials: list[Trial], place: int) -> list[Trial]:
        """The dial in that place of each setting goes back as far as the goal allows. The last is there already."""
        searches = []
        for trial in trials:
            dials = list(trial.value)
            if place < len(dials) - 1:
                # Of two dials, the second was not enough alone. Of three, the first may not be needed.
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
        """Of two changes of one size, the one that only just gets there alters the fight less."""
        trials = sorted(trials, key=lambda trial: _shortfall(self.missed, trial.result), reverse=True)
        return sorted(trials, key=lambda trial: self._size(trial.value))[:MOST_SUGGESTIONS]

    def pick(self) -> list[Change]:
        """The smallest first."""
        trials = self._smallest(self._turn_until_enough())
        for place in range(MOST_JOINED - 1):
            trials = self._turn_back(trials, place)
        return [self._change(trial.value) for trial in self._smallest(trials)]

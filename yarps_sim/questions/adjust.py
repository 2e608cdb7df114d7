"""`adjust`: the smallest changes that bring a fight to a goal."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.games.rules import LABELS
from yarps_sim.questions.adjust_result import Adjustment, Suggestion
from yarps_sim.questions.adjustments import Change, dials
from yarps_sim.questions.course import is_of_the_course
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.goals import CLOSE, KEPT, Goal, Goals, is_kept, prepare_for, read_goals
from yarps_sim.questions.trials import Trial, play_to, solve_quick
from yarps_sim.questions.worst_case import focus_note
from yarps_sim.running.work import Options, Work, looks, other_dice, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import IN_ROUNDS, Condition
from yarps_sim.stats.estimates import runs_needed, z_for
from yarps_sim.stats.phrases import listed

ENOUGH, MOST_SUGGESTIONS, MOST_ENCOUNTERS, MOST_JOINED = 2, 4, 2, 3
NEAR, NEAR_ROUNDS = 0.05, 0.5  # a level such as party=50% is reached within this much
FIRST_LOOK, GROWTH = 4000, 5  # fewer runs would take hardly less time
SOLVE_WITHIN = 0.05
SURE = z_for(0.01)  # stricter than the report, so that what is picked nearly always stands there
LIKELY = 1e-9  # an interval with next to no width
NOTHING = Change("", {}, 0)


def _as_limits(goals: Goals) -> Goals:
    """A level becomes a narrow range, and `danger=hard` a limit on each side."""
    limits, text = [], goals.text
    for goal in goals.conditions:
        if goal.test != "=":
            limits.append(goal)
            continue
        near = {"danger": 0, **dict.fromkeys(IN_ROUNDS, NEAR_ROUNDS)}.get(goal.measure, NEAR)
        limits += [Condition(goal.measure, ">=", goal.level - near), Condition(goal.measure, "<=", goal.level + near)]
        if near:
            text += " (within half a round)" if goal.measure in IN_ROUNDS else f" (within {100 * near:.0f} points)"
    return Goals(limits, None, text)


def _directions(missed: list[Condition]) -> list[bool]:
    """Whether to try making it harder, easier, or both."""
    if any(limit.measure in ("rounds", "unresolved") or is_of_the_course(limit.measure) for limit in missed):
        return [False, True]
    return sorted({limit.test.startswith(">") != (limit.measure == "party") for limit in missed})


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
class Search:
    """For the first notch of one dial that goes far enough. It takes a further notch to go further."""

    notches: list[Change]
    low: int = 0  # all before this one fall short
    found: Trial | None = None  # the smallest yet that goes far enough; `notches` is cut to those before it
    nearest_short: Trial | None = None  # the furthest that falls short

    def next_trial(self, start: Change, before: Scenario, seed: int) -> Trial | None:
        """The far end first, since most dials never get there; and then by halves."""
        while self.low < len(self.notches):
            index = (self.low + len(self.notches) - 1) // 2 if self.found else len(self.notches) - 1
            change = start.joined(self.notches[index]) if start.changes else self.notches[index]
            with suppress(InputError):  # such as leaving out a foe whom another names
                changed = before.set(self.notches[index].changes)
                if changed.plan != before.plan:
                    return Trial((index, change), changed, seed)
            del self.notches[index]
        return None

    def give_up_beyond(self, size: float) -> None:
        """Enough smaller changes have been found."""
        self.notches = [notch for notch in self.notches if notch.size <= size]

    def note(self, trial: Trial) -> None:
        index, _ = trial.value
        if trial.status == KEPT:
            self.found, self.notches = trial, self.notches[:index]
        else:
            self.low, self.nearest_short = index + 1, trial


@dataclass
class Picking:
    """All that is played here is on other dice than those of the answer."""

    work: Work
    scenario: Scenario
    goals: Goals
    missed: list[Condition]
    most_runs: int

    def judge(self, trials: list[Trial], goals: Goals) -> None:
        solve_quick(self.work, trials, SOLVE_WITHIN)
        for runs in looks(self.most_runs, GROWTH, FIRST_LOOK):
            play_to(self.work, [(trial, runs) for trial in trials], "Adjusting")
            for trial in trials:
                trial.status = goals.status(trial.result, SURE)
            # One that seems to miss the goal would hardly be shown to keep it.
            trials = [t for t in trials if t.status == CLOSE and goals.status(t.result, LIKELY) == KEPT]

    def turn(self, searches: list[Search], start: Change) -> list[Change]:
        """Each dial's first notch that mends what is missed, unless it breaks the goal's other limits."""
        seed, before = other_dice(self.work.seed), self.scenario.set(start.changes)
        while pairs := [(s, trial) for s in searches if (trial := s.next_trial(start, before, seed))]:
            self.judge([trial for _, trial in pairs], replace(self.goals, limits=self.missed))
            for search, trial in pairs:
                search.note(trial)
            sizes = sorted(search.found.value[1].size for search in searches if search.found)
            for search in searches if len(sizes) >= MOST_SUGGESTIONS else ():
                search.give_up_beyond(sizes[MOST_SUGGESTIONS - 1] - start.size)
        found = [search.found for search in searches if search.found]
        self.judge(found, self.goals)
        # Of two changes of one size, the one that only just gets there alters the fight less.
        found.sort(key=lambda trial: _shortfall(self.missed, trial.result), reverse=True)
        return [trial.value[1] for trial in found if trial.status == KEPT]

    def pick(self, all_dials: list[list[Change]]) -> list[Change]:
        """Where too few dials get there alone, the one that comes nearest stays turned while the rest are tried."""
        start, changes = NOTHING, list[Change]()
        for _ in range(MOST_JOINED):
            searches = [Search(list(dial)) for dial in all_dials]
            changes += self.turn(searches, start)
            short = {index: trial for index, search in enumerate(searches) if (trial := search.nearest_short)}
            if len(changes) >= ENOUGH or not short:
                break
            nearest = min(short, key=lambda index: _shortfall(self.missed, short[index].result))
            start = short[nearest].value[1]
            all_dials = [dial for index, dial in enumerate(all_dials) if index != nearest]
        return sorted(changes, key=lambda change: round(change.size, 6))


def _worst_encounters(baseline: FightResult) -> list[int]:
    parts = baseline.encounters or [baseline]
    return sorted(sorted(range(len(parts)), key=lambda index: parts[index].severity, reverse=True)[:MOST_ENCOUNTERS])


def _reported(work: Work, scenarios: list[Scenario], runs: int) -> list[FightResult]:
    trials = [Trial(None, scenario, work.seed) for scenario in scenarios]
    solve_quick(work, trials, 0.4)
    play_to(work, [(trial, runs) for trial in trials], "Adjusting")
    return [trial.result for trial in trials]


def adjust(scenario: Source, goal: Goal, **options: Unpack[Options]) -> Adjustment:
    """Tries the changes that a GM would. They are chosen on some dice, and reported from `runs` fights on others."""
    with Work(**options) as work:
        loaded = work.load(scenario)
        goals = _as_limits(read_goals(goal, loaded))
        prepare_for(goals.measures, work)
        runs = work.runs or (runs_needed(work.precision) if work.precision else usual_runs(loaded.plan) // 5)
        (baseline,) = _reported(work, [loaded], runs)
        answer = Adjustment(baseline, goals, goals.status(baseline), [], focus_note(loaded))
        if not (missed := [limit for limit in goals.limits if not is_kept(limit, baseline)]):
            return answer
        indices = _worst_encounters(baseline)
        if len(indices) < len(loaded.encounters):
            names = listed([loaded.encounters[index].name for index in indices])
            answer.notes.append(f"Changes were tried in the most dangerous encounters: {names}.")
        all_dials = [
            dial for index in indices for harder in _directions(missed) for dial in dials(loaded, index, harder)
        ]
        changes = Picking(work, loaded, goals, missed, runs).pick(all_dials)[:MOST_SUGGESTIONS]
        results = _reported(work, [loaded.set(change.changes) for change in changes], runs)
        for change, result in zip(changes, results, strict=True):
            answer.suggestions.append(Suggestion(change.words, change.changes, result, goals.status(result)))
        return answer

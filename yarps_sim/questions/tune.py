"""`tune`: the last value that keeps a goal, or the one that comes nearest to a level."""

import math
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.questions.goals import BROKEN, CLOSE, KEPT, Goal, Goals, prepare_for, read_goals
from yarps_sim.questions.readings import Alternative, Reading, Readings, alternatives
from yarps_sim.questions.sweep import Vary, read_vary
from yarps_sim.questions.trials import Trial, play_to, solve_quick
from yarps_sim.questions.tune_result import Tuning
from yarps_sim.questions.worst_case import worst_case
from yarps_sim.results.result import written
from yarps_sim.running.work import Options, Work, looks, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import MEASURES, Condition
from yarps_sim.stats.estimates import Z95, Estimate, runs_needed, z_for, z_over

FIRST_LOOK, GROWTH, MOST_VALUES, ERROR = 2000, 6, 2000, 0.05


def _contenders(trials: list[Trial], level: Condition, z: float) -> list[Trial]:
    """Those that could be nearest to the level, nearest first."""

    def distances(trial: Trial) -> tuple[float, float, float]:
        figure = trial.result.measure(level.measure, z)
        ends = (level.level - figure.low, figure.high - level.level)
        return abs(figure.value - level.level), max(0, -min(ends)), max(ends)

    spans = [(distances(trial), trial) for trial in trials if trial.status != BROKEN]
    reach = min((span[2] for span, trial in spans if trial.status == KEPT), default=math.inf)
    return [trial for span, trial in sorted(spans, key=lambda pair: pair[0][0]) if span[1] <= reach + 1e-12]


def _most_runs(work: Work, usual: int) -> int:
    return work.runs or (runs_needed(work.precision) if work.precision else usual)


def _tune(work: Work, scenario: Scenario, path: str, trials: list[Trial], goals: Goals, most: int) -> Tuning:
    solve_quick(work, trials, 0.4 if len(trials) <= 15 else 0.1)
    sizes = looks(most, GROWTH, FIRST_LOOK)
    # The 5% chance of any wrong call is split over every look at every figure of every value.
    figures = sum(7 if goal.measure == "danger" else 1 for goal in goals.conditions)
    z = z_for(ERROR / (len(sizes) * len(trials) * figures))
    open_trials = trials
    for runs in sizes:
        play_to(work, [(trial, runs) for trial in open_trials], "Tuning")
        for trial in open_trials:
            trial.status, trial.z = goals.status(trial.result, z), z_over(len(sizes))
        if goals.level:
            close = _contenders(trials, goals.level, z)
            settled = all(t.scenario.plan == close[0].scenario.plan and t.status == KEPT for t in close)
            open_trials = [] if settled else close
            chosen = next((trial for trial in close if trial.status == KEPT), None)
        else:
            chosen = next((trial for trial in reversed(trials) if trial.status == KEPT), None)
            # Doubt about a value before the last that is kept cannot change the answer.
            later = trials[trials.index(chosen) :] if chosen else trials
            open_trials = close = [trial for trial in later if trial.status == CLOSE]
    return Tuning(scenario, path, goals, trials, chosen, [t for t in trials if t in close and t is not chosen])


def _fill_up(work: Work, tuning: Tuning) -> None:
    """The values that the answer quotes get a set number of runs, however soon they were decided."""
    quoted = [trial for trial in (tuning.chosen, tuning.next_broken) if trial]
    wanted = [(trial, _most_runs(work, usual_runs(trial.scenario.plan) // 2)) for trial in quoted]
    play_to(work, wanted, "Tuning")
    for trial, runs in wanted:
        if trial.runs == runs:
            trial.z = Z95


def _tune_nearby(work: Work, main: Tuning, scenario: Scenario) -> tuple[Tuning, int]:
    """From the main answer outwards, until the new one lies within the values tried. Also its place among all."""
    values = [trial.value for trial in main.trials]
    most = _most_runs(work, usual_runs(main.trials[max(0, main.place)].scenario.plan) // 4)
    trials: dict[int, Trial] = {}
    start, stop = main.place - 1 if main.goals.level else main.place, main.place + 2
    while True:
        places = range(max(0, start), min(len(values), stop))
        for place in set(places) - trials.keys():
            trials[place] = Trial(values[place], scenario.set({main.path: values[place]}), work.seed)
        again = _tune(work, scenario, main.path, [trials[place] for place in places], main.goals, most)
        at_first = again.place == 0 and main.goals.level
        if places.start > 0 and (at_first or not again.chosen):
            start -= max(1, len(places) // 2)
        elif places.stop < len(values) and again.trials[-1] in (again.chosen, *again.close):
            stop += max(1, len(places) // 2)
        else:
            return again, places.start + again.place


def _moves(work: Work, main: Tuning, again: Tuning) -> bool:
    """Whether the first fights at any value tried go otherwise than without the reading."""
    names = [*MEASURES, *main.goals.measures]
    for trial in again.trials:
        before = next(own for own in main.trials if own.value == trial.value)
        pair = [before, trial]
        if before.runs or trial.runs:
            pair = [Trial(own.value, own.scenario, work.seed) for own in pair]
            play_to(work, [(own, FIRST_LOOK) for own in pair], "Tuning")
        if any(pair[0].result.measure(name).value != pair[1].result.measure(name).value for name in names):
            return True
    return False


def _reading(work: Work, main: Tuning, other: Alternative) -> Reading:
    again, place = _tune_nearby(work, main, main.scenario.set(other.changes))
    answer = written(again.value) if again.chosen else "none"
    if again.close:
        answer += " (others too close to call)"
    # Under each, the answer may really be any value that is too close to call.
    possible, possible_before = ([own.value, *own.too_close] for own in (again, main))
    holds = True if possible == [main.value] else None
    if not any(value in possible_before for value in possible):
        holds = False
    shift = None
    if again.chosen and main.chosen:
        numeric = all(isinstance(value, int | float) for value in (main.value, again.value))
        shift = Estimate.exact(again.value - main.value if numeric else place - main.place)
    return Reading(other, answer, holds, shift, again, holds is False or _moves(work, main, again))


def _readings(work: Work, main: Tuning) -> Readings:
    nearby = main.trials[max(0, main.place - 1) : main.place + 2]
    readings = [_reading(work, main, other) for other in alternatives([t.scenario for t in nearby], work.exact)]
    return Readings(f"The answer, {written(main.value) if main.chosen else 'none'},", main.path, readings)


def tune(scenario: Source, vary: Vary, goal: Goal, *, readings: bool = False, **options: Unpack[Options]) -> Tuning:
    """Every value is tried, since more foes need not always be worse. `runs` is the most that one value gets."""
    axes = read_vary(vary)
    if len(axes) != 1 or len(next(iter(axes.values()))) > MOST_VALUES:
        raise InputError(f"tune varies one path, over at most {MOST_VALUES:,} values. For more, use sweep.")
    ((path, values),) = axes.items()
    with Work(**options) as work:
        loaded = work.load(scenario)
        trials = [Trial(value, loaded.set({path: value}), work.seed) for value in values]
        goals = read_goals(goal, trials[-1].scenario)
        prepare_for(goals.measures, work)
        most = _most_runs(work, 3 * max(usual_runs(trial.scenario.plan) for trial in trials))
        tuning = _tune(work, loaded, path, trials, goals, most)
        _fill_up(work, tuning)
        if tuning.result:
            tuning.focus = worst_case(tuning.result, work.unasked_workers)
        if readings:
            tuning.readings = _readings(work, tuning)
        return tuning

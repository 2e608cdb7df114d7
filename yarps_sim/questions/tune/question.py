"""`tune`: the last value that keeps a goal, or the one that comes nearest to a level."""

import math
from typing import NamedTuple, Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.what_if import worst_case
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT, Goal, Goals, prepare_for
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.readings import Alternative, Reading, Readings, alternatives
from yarps_sim.questions.shared.trials import Trial, kill_orders, most_runs, play_to
from yarps_sim.questions.sweep.question import Vary, first_and_last, read_goals_of_all, read_vary
from yarps_sim.questions.tune.result import Tuning
from yarps_sim.results.measures import Measure
from yarps_sim.results.result import written
from yarps_sim.sampling.work import SOLVE_WITHIN, Options, Work, looks, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import MEASURES, Condition
from yarps_sim.stats.estimates import Z95, Estimate, z_for, z_over

MOST_VALUES = 2000
FIRST_LOOK, GROWTH = 2000, 6  # the runs that every value gets, and how many times more while it is in doubt
ERROR = 0.05  # the chance of any wrong call
FIGURES_OF_A_LABEL = 7  # that the usual danger labels are judged on


class Distance(NamedTuple):
    """How far a figure is from the level: as measured, and the least and most that sampling error allows."""

    measured: float
    least: float
    most: float


def _distance(trial: Trial, level: Condition, z: float) -> Distance:
    figure = trial.result.measure(level.measure, z)
    to_ends = (level.level - figure.low, figure.high - level.level)
    return Distance(abs(figure.value - level.level), max(0, -min(to_ends)), max(to_ends))


def _contenders(trials: list[Trial], level: Condition, z: float) -> list[Trial]:
    """The trials that could be nearest to the level, nearest first."""
    distances = {trial: _distance(trial, level, z) for trial in trials if trial.status != BROKEN}
    to_beat = min((distance.most for trial, distance in distances.items() if trial.status == KEPT), default=math.inf)
    contenders = [trial for trial, distance in distances.items() if distance.least <= to_beat + 1e-12]
    return sorted(contenders, key=lambda trial: distances[trial].measured)


def _tune(work: Work, scenario: Scenario, path: str, trials: list[Trial], goals: Goals, most: int) -> Tuning:
    sizes = looks(most, GROWTH, FIRST_LOOK)
    # The error is split over every look at every figure of every value.
    figures = sum(FIGURES_OF_A_LABEL if goal.measure == "danger" else 1 for goal in goals.conditions)
    z = z_for(ERROR / (len(sizes) * len(trials) * figures))
    open_trials = trials
    for runs in sizes:
        play_to(work, [(trial, runs) for trial in open_trials], "Tuning", SOLVE_WITHIN if len(trials) <= 15 else 0.1)
        for trial in open_trials:
            trial.status, trial.z = goals.status(trial.result, z), z_over(len(sizes))
        if goals.level:
            close = _contenders(trials, goals.level, z)
            settled = all(t.scenario.schedule == close[0].scenario.schedule and t.status == KEPT for t in close)
            open_trials = [] if settled else close
            chosen = next((trial for trial in close if trial.status == KEPT), None)
        else:
            chosen = next((trial for trial in reversed(trials) if trial.status == KEPT), None)
            # Doubt about a value before the last that is kept cannot change the answer.
            later = trials[trials.index(chosen) :] if chosen else trials
            open_trials = close = [trial for trial in later if trial.status == CLOSE]
    return Tuning(scenario, path, goals, trials, chosen, [t for t in trials if t in close and t is not chosen])


def _fill_up(work: Work, tuning: Tuning) -> None:
    """Play the values that the answer quotes up to a fixed number of runs, however soon they were decided."""
    quoted = [trial for trial in (tuning.chosen, tuning.next_broken) if trial]
    wanted = [(trial, most_runs(work, usual_runs(trial.scenario.schedule) // 2)) for trial in quoted]
    play_to(work, wanted, "Tuning")
    for trial, runs in wanted:
        if trial.runs == runs:
            trial.z = Z95


def _tune_nearby(work: Work, main: Tuning, scenario: Scenario) -> tuple[Tuning, int]:
    """Tunes another scenario, from the main answer outwards, until its answer lies within the values tried.

    All are tried if there is no main answer, or if the values change a kill order: it may lie past one that fails.
    Gives that tuning, and the place of its answer among all the values.
    """
    values = [trial.value for trial in main.trials]
    most = most_runs(work, usual_runs(main.trials[max(0, main.place)].scenario.schedule) // 4)
    trials = [Trial(value, scenario.set({main.path: value}), work.seed) for value in values]
    start = main.place - 1 if main.goals.level else main.place
    stop = main.place + 2
    if not main.chosen or len({kill_orders(trial.scenario) for trial in trials}) > 1:
        start, stop = 0, len(values)
    while True:
        places = range(max(0, start), min(len(values), stop))
        again = _tune(work, scenario, main.path, [trials[place] for place in places], main.goals, most)
        at_first = again.place == 0 and main.goals.level
        if places.start > 0 and (at_first or not again.chosen):
            start -= max(1, len(places) // 2)
        elif places.stop < len(values) and again.trials[-1] in (again.chosen, *again.close):
            stop += max(1, len(places) // 2)
        else:
            return again, places.start + again.place


def _moves(work: Work, main: Tuning, again: Tuning) -> bool:
    """Whether a reading changes any figure, judged on the first fights at each value tried."""
    names = [*MEASURES, *main.goals.measures]
    for trial in again.trials:
        before = next(tried for tried in main.trials if tried.value == trial.value)
        pair = [before, trial]
        if before.runs or trial.runs:
            pair = [Trial(tried.value, tried.scenario, work.seed) for tried in pair]
            play_to(work, [(tried, FIRST_LOOK) for tried in pair], "Tuning")
        if any(pair[0].result.measure(name).value != pair[1].result.measure(name).value for name in names):
            return True
    return False


def _reading(work: Work, main: Tuning, other: Alternative) -> Reading:
    again, place = _tune_nearby(work, main, main.scenario.set(other.changes))
    answer = written(again.value) if again.chosen else "none"
    if again.chosen and place == len(main.trials) - 1:
        answer += " (the last tried)"
    if again.close:
        answer += " (others too close to call)"
    # Under each, the answer may really be any value that is too close to call.
    possible, possible_before = ([tuning.value, *tuning.too_close] for tuning in (again, main))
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
    value, goal = written(main.value), main.goals.text
    if not main.chosen:
        return Readings(
            f"none of these values keeps {goal}", Measure.amount(main.path), readings, no_answer="no value was found"
        )
    if end := main.end_reached:
        checked = f"{value} comes nearest of these values" if main.goals.level else f"{value} keeps {goal}"
        return Readings(
            checked, Measure.amount(main.path), readings, no_answer=f"{value} is only the {end} value tried"
        )
    return Readings(f"The answer, {value},", Measure.amount(main.path), readings)


@options_help()
def tune(scenario: Source, vary: Vary, goal: Goal, *, readings: bool = False, **options: Unpack[Options]) -> Tuning:
    """Find the last value that keeps a goal, or the value that comes nearest to a level.

    Every value is tried, since stronger foes are not always worse. `runs` is the most that one value gets.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        vary: One path and its values, as in {"foes.Orc.count": range(1, 9)} or "foes.Orc.count=1..8".
        goal: One or more limits, such as "defeat<=5%", "Mira.dead<=2%" or "danger<=hard", or a level, such as
            "party=50%".
        readings: Also ask again under each other reading of the rules, and each other tactic.

    Returns:
        A tuning with the chosen `value`, the fight's `result` at that value, and the values that are `too_close` to
        call. `value` is None if no value is shown to keep the goal.

    Example:
        >>> import yarps_sim as ys
        >>> ys.tune("orcs", {"foes.Orc.count": [1, 2, 12]}, goal="defeat<=5%", runs=1000).value
        2
    """
    axes = read_vary(vary)
    if len(axes) != 1 or len(next(iter(axes.values()))) > MOST_VALUES:
        raise InputError(f"tune varies one path, over at most {MOST_VALUES:,} values. For more, use sweep.")
    ((path, values),) = axes.items()
    with Work(**options) as work:
        loaded = work.load(scenario)
        goals = read_goals_of_all(goal, *first_and_last(work, loaded, axes))
        prepare_for(goals.measures, work)
        trials = [Trial(value, loaded.set({path: value}), work.seed) for value in values]
        most = most_runs(work, 3 * max(usual_runs(trial.scenario.schedule) for trial in trials))
        tuning = _tune(work, loaded, path, trials, goals, most)
        _fill_up(work, tuning)
        if tuning.result:
            tuning.focus = worst_case(tuning.result, work.unasked_workers)
        if readings:
            tuning.readings = _readings(work, tuning)
        return tuning

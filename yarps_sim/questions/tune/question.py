"""`tune`: the last value that keeps a goal, or the one that comes nearest to a level."""

import math
from functools import cache
from typing import Any, NamedTuple, Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.what_if import worst_case
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT, Goal, prepare_for
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.playing import kill_orders, result_of
from yarps_sim.questions.shared.readings import Alternative, Reading, Readings, alternatives
from yarps_sim.questions.sweep.question import Vary, first_and_last, read_goals_of_all, read_vary
from yarps_sim.questions.tune.result import TriedValue, Tuning
from yarps_sim.results.measures import Measure
from yarps_sim.results.result import written
from yarps_sim.sampling.playing import play, run
from yarps_sim.sampling.race import Lap, Race, Search, together
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import SOLVE_WITHIN, Options, Work, looks, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import MEASURES, Condition
from yarps_sim.stats.estimates import Z95, Estimate, z_for

MOST_VALUES = 2000
FIRST_LOOK, GROWTH = 2000, 6  # the runs that every value gets, and how many times more while it is in doubt
ERROR = 0.05  # the chance of any wrong call
DOING = "Tuning"
FEW_VALUES, SOLVE_MANY_WITHIN = 15, 0.1  # with more values, each must be solved in so many seconds
FIGURES_OF_A_LABEL = 7  # that the usual danger labels are judged on


class Distance(NamedTuple):
    """How far a figure is from the level: as measured, and the least and most that sampling error allows."""

    measured: float
    least: float
    most: float


def _distance(trial: TriedValue, level: Condition, z: float) -> Distance:
    figure = trial.result.measure(level.measure, z)
    to_ends = (level.level - figure.low, figure.high - level.level)
    return Distance(abs(figure.value - level.level), max(0, -min(to_ends)), max(to_ends))


def _contenders(trials: list[TriedValue], level: Condition, z: float) -> list[TriedValue]:
    """The trials that could be nearest to the level, nearest first."""
    distances = {trial: _distance(trial, level, z) for trial in trials if trial.status != BROKEN}
    to_beat = min((distance.most for trial, distance in distances.items() if trial.status == KEPT), default=math.inf)
    contenders = [trial for trial, distance in distances.items() if distance.least <= to_beat + 1e-12]
    return sorted(contenders, key=lambda trial: distances[trial].measured)


def _choose(tuning: Tuning, z: float) -> list[TriedValue]:
    """Choose by what is known so far, and give the values whose doubt could still change the choice."""
    trials, level = tuning.trials, tuning.goals.level
    if level:
        close = _contenders(trials, level, z)
        tuning.chosen = next((trial for trial in close if trial.status == KEPT), None)
    else:
        tuning.chosen = next((trial for trial in reversed(trials) if trial.status == KEPT), None)
        # Doubt about a value before the last that is kept cannot change the answer.
        close = [trial for trial in trials[tuning.place + 1 :] if trial.status == CLOSE]
    tuning.close = [trial for trial in trials if trial in close and trial is not tuning.chosen]
    is_settled = all(trial.schedule == close[0].schedule and trial.status == KEPT for trial in close)
    return [] if is_settled else close


def _tune(work: Work, tuning: Tuning, most: int) -> Search[Tuning]:
    race = Race.reporting(work, looks(most, GROWTH, FIRST_LOOK))
    # The error is split over every look at every figure of every value, so the choice needs no dice of its own.
    figures = sum(FIGURES_OF_A_LABEL if goal.measure == "danger" else 1 for goal in tuning.goals.conditions)
    z = z_for(ERROR / (len(race.looks) * len(tuning.trials) * figures))

    def in_doubt(racing: list[TriedValue]) -> list[TriedValue]:
        for trial in racing:
            trial.status = tuning.goals.status(trial.result, z)
        return _choose(tuning, z)

    yield from race.run(tuning.trials, in_doubt)
    return tuning


def _fill_up(work: Work, tuning: Tuning) -> None:
    """Play the values that the answer quotes up to a fixed number of runs, however soon they were decided."""
    quoted = [trial for trial in (tuning.chosen, tuning.next_broken) if trial and trial.runs]
    laps = [Lap([trial], work.seed, work.most_runs(usual_runs(trial.schedule) // 2)) for trial in quoted]
    for trial, lap in zip(play(work, laps, doing=DOING), laps, strict=True):
        if trial.runs == lap.runs:
            trial.z = Z95


def _tune_nearby(work: Work, main: Tuning, other: Alternative) -> Search[tuple[Tuning, int]]:
    """Tunes under another reading, from the main answer outwards, until its answer lies within the values tried.

    All are tried if there is no main answer, or if the values change a kill order: it may lie past one that fails.
    Gives that tuning, and the place of its answer among all the values.
    """
    scenario, count = main.scenario.set(other.changes), len(main.trials)

    def at(place: int) -> Scenario:
        trial = main.trials[place]
        return scenario.set({main.path: trial.value}).following(trial.scenario.plan)

    trial_at = cache(lambda place: TriedValue(at(place), main.trials[place].value))
    most = work.most_runs(usual_runs(main.trials[max(0, main.place)].schedule) // 4)
    start = main.place - 1 if main.goals.level else main.place
    stop = main.place + 2
    if not main.chosen or len({kill_orders(at(place)) for place in range(count)}) > 1:
        start, stop = 0, count
    while True:
        places = range(max(0, start), min(count, stop))
        again = yield from _tune(work, Tuning(scenario, main.path, main.goals, list(map(trial_at, places))), most)
        at_first = again.place == 0 and main.goals.level
        if places.start > 0 and (at_first or not again.chosen):
            start -= max(1, len(places) // 2)
        elif places.stop < count and again.trials[-1] in (again.chosen, *again.close):
            stop += max(1, len(places) // 2)
        else:
            return again, places.start + again.place


def _changes_a_figure(work: Work, main: Tuning, again: Tuning) -> Search[bool]:
    """Whether a reading changes any figure, judged on the first fights at each value tried."""
    names = [*MEASURES, *main.goals.measures]
    for trial in again.trials:
        pair: list[Runner[Any]] = [next(tried for tried in main.trials if tried.value == trial.value), trial]
        if any(runner.runs for runner in pair):
            pair = [Runner(runner.scenario) for runner in pair]
            yield [Lap(pair, work.seed, FIRST_LOOK)]
        before, after = map(result_of, pair)
        if any(before.measure(name).value != after.measure(name).value for name in names):
            return True
    return False


def _reading(work: Work, main: Tuning, other: Alternative) -> Search[Reading]:
    again, place = yield from _tune_nearby(work, main, other)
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
    has_effect = holds is False or (yield from _changes_a_figure(work, main, again))
    return Reading(other, answer, holds, shift, again, has_effect)


def _readings(work: Work, main: Tuning) -> Search[Readings]:
    nearby = main.trials[max(0, main.place - 1) : main.place + 2]
    others = alternatives([trial.scenario for trial in nearby], work.exact)
    readings = yield from together(_reading(work, main, other) for other in others)
    value, goal, shifted = written(main.value), main.goals.text, Measure.amount(main.path)
    if not main.chosen:
        return Readings(f"none of these values keeps {goal}", shifted, readings, no_answer="no value was found")
    if end := main.end_reached:
        checked = f"{value} comes nearest of these values" if main.goals.level else f"{value} keeps {goal}"
        return Readings(checked, shifted, readings, no_answer=f"{value} is only the {end} value tried")
    return Readings(f"The answer, {value},", shifted, readings)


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
        tuning = Tuning(loaded, path, goals, [TriedValue(loaded.set({path: value}), value) for value in values])
        most = work.most_runs(3 * max(usual_runs(trial.schedule) for trial in tuning.trials))
        solve_within = SOLVE_WITHIN if len(values) <= FEW_VALUES else SOLVE_MANY_WITHIN
        run(work, _tune(work, tuning, most), DOING, solve_within)
        _fill_up(work, tuning)
        if tuning.result:
            tuning.focus = worst_case(tuning.result, work.unasked_workers)
        if readings:
            tuning.readings = run(work, _readings(work, tuning), DOING, solve_within)
        return tuning

"""`tactics`: the best plan that a table could follow."""

from collections.abc import Sequence
from typing import Unpack

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import as_list, choose
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import prepare_for, read_measure
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.play_changes import at_random
from yarps_sim.questions.tactics.aim import Purpose, contrasts
from yarps_sim.questions.tactics.moves import Move, Side, changes_of
from yarps_sim.questions.tactics.result import PlannedChoice, Tactics, measures_for
from yarps_sim.questions.tactics.search import MoveSearch
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source

SHARE = 10  # a fight's usual runs are divided by this
MOST_PLANNED = 100  # groups, counted once for each encounter
MOST_KEPT = 200  # paths


def _read_goal(goal: object, scenario: Scenario) -> str | None:
    if goal is None:
        return None
    with at("goal"):
        if not isinstance(goal, str) or any(sign in goal for sign in "<>="):
            raise InputError(f"{shown(goal)} should be one measure with no limit, such as defeat or Mira.dead.")
        return None if goal.strip().lower() == "danger" else read_measure(scenario, goal.strip())


def _read_side(scenario: Scenario, for_: object, keep: object) -> Side:
    with at("for"):
        number = PARTY if for_ == "heroes" else SIDES.index(choose("side", for_, SIDES))
    with at("keep"):
        if len(paths := as_list(() if keep is None else keep)) > MOST_KEPT:
            raise InputError(f"give at most {MOST_KEPT} paths. A * stands for every name.")
        side = Side(scenario, number, paths)
    planned = {seat.path for seat in side.seats(scenario)}
    if len(planned) > MOST_PLANNED:
        raise InputError(
            f"there are {len(planned):,} groups to plan for, counting each once for every encounter, "
            f"and the limit is {MOST_PLANNED}.",
            hint="Keep some combatants or encounters as they are, or plan a part of the day.",
        )
    return side


def _most_moved(aim: Purpose, careless: FightResult, usual: FightResult, best: FightResult) -> str:
    """The measure in which the plan gains most, by its weight. With no plan, the one that careless play moves most."""

    def moved(name: str) -> tuple[float, float]:
        without_care, as_usual, planned = (
            one.measure(name).value * aim.weights[name] for one in (careless, usual, best)
        )
        return aim.direction(name) * (as_usual - planned), abs(without_care - as_usual)

    return max(aim.weights, key=moved)


def _reported(work: Work, side: Side, aim: Purpose, moves: list[Move], unused: list[str], runs: int) -> Tactics:
    base = side.base
    without_each = [base.set(changes_of([move for move in moves if move is not out])) for out in moves]
    others = [base, base.set(at_random(base, aim.side)), *without_each]
    usual, careless, *lacking = contrasts(work, aim, base.set(changes_of(moves)), others, work.seed, range(runs))
    measure = _most_moved(aim, careless.result, usual.result, usual.baseline)
    choices = [
        PlannedChoice(side.in_words(move), move.changes, measure, {name: one.loss(name) for name in measures_for(aim)})
        for move, one in zip(moves, lacking, strict=True)
    ]
    return Tactics(aim, measure, careless.result, usual.result, usual.baseline, choices, unused)


@options_help(SIMULATION_ONLY)
def tactics(
    scenario: Source,
    *,
    for_: str = "party",
    goal: str | None = None,
    keep: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Tactics:
    """Find the best plan that a table could follow, and what each of its choices is worth.

    It starts from the play that the scenario gives, and tries kill orders, the two lines, guarding, and the game's own
    choices. The plan is chosen on one set of dice, and reported from `runs` fights on another.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        for_: Whose play to plan: "party" or "foes". The other side plays as the scenario says.
        goal: A measure by which to judge plans in place of the danger, such as "Mira.dead". The party plays for the
            least of it, but for the most of "party" and "objective_met". The foes play for the opposite.
        keep: Paths of choices to leave as they are, such as "party.Mira.line", "party.Mira" or "party.*.guards".

    Returns:
        The plan in `words`, and as `changes` to pass as `set`; its `choices`, each with its `gain`; the fights
        `careless`, `usual` and `best`; and `unused`, the options that were never shown to be worth using.
        `save(file)` writes the plan as a file for `rules`.

    Example:
        >>> import yarps_sim as ys
        >>> plan = ys.tactics("ambush", runs=1000)
        >>> ys.fight("ambush", set=plan.changes, runs=1000).defeat.value < plan.usual.defeat.value
        True
    """
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("tactics are always simulated, for a number of runs. Give `runs`.")
        loaded = work.load(scenario)
        runs = work.runs or usual_runs(loaded.schedule) // SHARE
        side = _read_side(loaded, for_, keep)
        aim = Purpose(side.side, _read_goal(goal, loaded))
        prepare_for(list(aim.weights), work)
        search = MoveSearch(work, side, aim, runs)
        moves = search.best_moves()
        return _reported(work, side, aim, moves, search.unused(moves), runs)

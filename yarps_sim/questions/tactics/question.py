"""`tactics`: the best plan that a table could follow."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, as_list, choose, find
from yarps_sim.combat.shape import PARTY, SIDES, Schedule
from yarps_sim.combat.stage import CROWD
from yarps_sim.questions.fight.figures import by_risk
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.command_line import Command, Option, answer_and_save, output_file
from yarps_sim.questions.shared.goals import prepare_for, read_measure
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.play_changes import at_random, written_down
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.tactics.book import MOST_GROUPS, TacticsBook, check_kept
from yarps_sim.questions.tactics.contrast import Contrast, Purpose
from yarps_sim.questions.tactics.result import PlannedChoice, Tactics, measures_for
from yarps_sim.sampling.counters import count_results
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.planning.search import Budget, PlanSearch, plans_a_pass
from yarps_sim.sampling.playing import play, run
from yarps_sim.sampling.race import Lap, Race, Search
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.paths import Parts, split_path
from yarps_sim.scenarios.plans.choices import choices_of_the_plan, encounter_names
from yarps_sim.scenarios.plans.moves import Move, Moves, settings_of
from yarps_sim.scenarios.plans.plan import Plan, changes_for, sentences
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.scenarios.targets import RANDOM

SHARE_OF_USUAL_RUNS = 1 / 10
SHARES_OF_A_LOOK = 1 / 25, 1 / 5, 1  # of the answer's runs
FEWEST_RUNS = 200
PLANS_A_PASS = 48  # for a single fight
MOST_WARDS = 2
MOST_PLANNED = 100  # groups, counted once for each encounter
MOST_KEPT = 200  # paths


def _read_goal(goal: object, scenario: Scenario) -> str | None:
    if goal is None:
        return None
    with at("goal"):
        if not isinstance(goal, str) or any(sign in goal for sign in "<>="):
            raise InputError(f"{shown(goal)} should be one measure with no limit, such as defeat or Mira.dead.")
        return None if goal.strip().lower() == "danger" else read_measure(scenario, goal.strip())


def _read_kept(scenario: Scenario, side: int, keep: object) -> list[Parts]:
    with at("keep"):
        if len(paths := as_list(() if keep is None else keep)) > MOST_KEPT:
            raise InputError(f"give at most {MOST_KEPT} paths. A * stands for every name.")
        kept = list(map(split_path, paths))
        check_kept(scenario, side, kept)
    return kept


def _check_size(scenario: Scenario, side: int) -> None:
    groups = sum(len(encounter.present[side]) for encounter in scenario.encounters if encounter.is_fight)
    if groups > MOST_PLANNED:
        raise InputError(
            f"there are {groups:,} groups to plan for, counting each once for every encounter, "
            f"and the limit is {MOST_PLANNED}.",
            hint="Plan a part of the day, or give like combatants as one group with a count.",
        )


def _budget(scenario: Scenario, runs: int) -> Budget:
    few, some, all_runs = (2 * (max(FEWEST_RUNS, int(runs * share)) // 2) for share in SHARES_OF_A_LOOK)
    most = plans_a_pass(PLANS_A_PASS, len(scenario.encounters))
    return Budget(3, most, sorted({few, some}), (some, all_runs), 3, ("weakest", RANDOM))


def _neediest(purpose: Purpose, part: FightResult) -> list[str]:
    """A side's groups: anyone whom the goal names, an npc who can fall, and then from the most at risk."""
    risks = by_risk([risk for risk in part.combatants if risk.side == SIDES[purpose.side]])
    hero = (purpose.goal or "").rpartition(".")[0]
    named = [risk.group for risk in risks if find(hero, (risk.name, risk.group))]
    npcs = [risk.group for risk in part.npcs if risk in risks and risk.chances["down"].value]
    return list(dict.fromkeys([*named, *npcs[:1], *(risk.group for risk in risks)]))


def _book(work: Work, race: Race, scenario: Scenario, purpose: Purpose, kept: Sequence[Parts]) -> TacticsBook:
    (first_look,) = run(work, race.run([Runner[None](scenario, planning=Planning.NONE)]), "Planning")
    usual = result_of(first_look)
    parts = zip(encounter_names(scenario), usual.encounters or [usual], strict=True)
    # Every attack on a side asks each of its guards, which takes too long in a crowd.
    wards = 0 if max(combat.shape.size(purpose.side) for combat in scenario.schedule) > CROWD else MOST_WARDS
    return TacticsBook(scenario, purpose.side, kept, {name: _neediest(purpose, part) for name, part in parts}, wards)


def _unused(search: PlanSearch, book: TacticsBook, plan: Plan, moves: Moves) -> Search[list[str]]:
    """The options that the best plan leaves alone, or could do without."""
    choices, changed = book.choices, settings_of(moves)
    best = {seat: changed.get(seat, choice.value) for seat, choice in choices.items()}
    favoured = {option for seat, value in changed.items() for option in choices[seat].favours(value)}
    held = ((plan.choices[seat], value) for seat, value in plan.settings.items() if seat not in changed)
    favoured |= {option for choice, value in held for option in choice.favours(value)}
    in_use = dict.fromkeys(option for seat, value in best.items() for option in choices[seat].uses(value))
    in_doubt = [option for option in in_use if option not in favoured]

    def keeping(some: list[str]) -> Schedule:
        settings = dict(best)
        for option in (option for option in in_doubt if option not in some):
            users = [seat for seat, value in settings.items() if option in choices[seat].uses(value)]
            settings |= {seat: choices[seat].without(settings[seat], option) for seat in users}
        return book.schedule(settings)

    needed = yield from search.needed(in_doubt, keeping)
    offered = (option for choice in choices.values() for option in (*choice.uses(choice.value), choice.option))
    return [option for option in dict.fromkeys(offered) if option and option not in {*needed, *favoured}]


def _most_moved(purpose: Purpose, careless: FightResult, usual: FightResult, best: FightResult) -> str:
    """The measure in which the plan gains most, by its weight. With no plan, the one that careless play moves most."""

    def moved(name: str) -> tuple[float, float]:
        without_care, as_usual, planned = (
            one.measure(name).value * purpose.weights[name] for one in (careless, usual, best)
        )
        return purpose.direction(name) * (as_usual - planned), abs(without_care - as_usual)

    return max(purpose.weights, key=moved)


def _reported(
    work: Work, usual: Scenario, book: TacticsBook, purpose: Purpose, moves: Moves, runs: int
) -> tuple[str, list[FightResult], list[PlannedChoice]]:
    """The measure that play moves most; careless, usual and best play; and what each move is worth."""
    base, side = book.scenario, purpose.side

    def changes(some: Sequence[Move]) -> Table:
        return {
            path: new for move in some for path, new in changes_for(side, book.choices, settings_of([move])).items()
        }

    careless = usual.as_written if side == PARTY else base
    plays = [base.set(changes(moves)) if moves else usual, usual, careless.set(at_random(careless, side))]
    plays += [base.set(changes([move for move in moves if move is not out])) for out in moves]
    runners = play(work, [Lap([Runner[None](one, planning=Planning.NONE) for one in plays], work.seed, runs)])
    best, as_usual, without_care = map(result_of, runners[:3])
    measure, choices = _most_moved(purpose, without_care, as_usual, best), []
    for move, lacking in zip(moves, runners[3:], strict=True):
        contrast = Contrast(purpose, base, work.counter is count_results, lacking)
        words = ". ".join(sentences(base, side, book.choices, settings_of([move])))
        gains = {name: contrast.loss(name) for name in measures_for(purpose)}
        choices.append(PlannedChoice(words, changes([move]), measure, gains))
    return measure, [without_care, as_usual, best], choices


def _still_held(usual: Scenario, side: int, moves: Moves) -> list[str]:
    """The sentences of the party's own plan, for the seats that no move takes over."""
    if side != PARTY:
        return []
    plan, taken = usual.plan, settings_of(moves)
    left = {seat: value for seat, value in plan.settings.items() if seat not in taken}
    return list(sentences(usual.as_written, PARTY, choices_of_the_plan(usual.as_written), left))


def _in_order_of_play(book: TacticsBook, move: Move) -> tuple[int, int]:
    """A move for many seats comes before those that make exceptions to it, which count over it."""
    return book.names.index(move.seats[0].encounter), -len(move.seats)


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

    It starts from the party's own plan, and tries kill orders, doorways, the two lines, guarding, and the game's own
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
        runs = work.runs or round(usual_runs(loaded.schedule) * SHARE_OF_USUAL_RUNS)
        with at("for"):
            side = PARTY if for_ == "heroes" else SIDES.index(choose("side", for_, SIDES))
        kept, purpose = _read_kept(loaded, side, keep), Purpose(side, _read_goal(goal, loaded))
        _check_size(loaded, side)
        prepare_for(list(purpose.weights), work)
        (usual,) = planned(work, [loaded])
        base, budget = usual.as_written.set(held := written_down(usual)), _budget(usual, runs)
        race = Race.choosing(work, budget.screening[-1:])
        book = _book(work, race, base, purpose, kept)
        search = PlanSearch(book, partial(Contrast, purpose, base, work.counter is count_results), race, budget)
        moves = tuple(sorted(run(work, search.best(), "Planning"), key=partial(_in_order_of_play, book)))
        unused = run(work, _unused(search, book, usual.plan, moves), "Planning")
        measure, (careless, as_usual, best), choices = _reported(work, usual, book, purpose, moves, runs)
        limits = [f"Only {MOST_GROUPS} groups of an encounter were tried in other roles."] if book.has_left_some else []
        if search.has_left_some:
            limits.append(f"Each pass tried at most {budget.most} changes, and there were more.")
        held = held or written_down(best.scenario)  # a move may have left a plan something to decide
        still_held = _still_held(usual, side, moves)
        return Tactics(purpose, measure, careless, as_usual, best, choices, unused, held, still_held, limits)


COMMAND = Command(
    {
        "for_": Option("Whose play to plan: party or foes.", "SIDE"),
        "goal": Option("Judge plans by this measure, such as Mira.dead, and not by the danger.", "MEASURE"),
        "keep": Option("Leave this choice as it is, as in party.Mira.target or party.*.line.", "PATH"),
        "output": output_file("Save the plan as a file for --rules."),
    },
    run=answer_and_save,
)

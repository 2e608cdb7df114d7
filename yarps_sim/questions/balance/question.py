"""`balance`: which rule numbers drive the game, and which values of them reach a designer's goals."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any, Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.maker import DAY, Maker
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.balance.drivers import Drivers, find_drivers
from yarps_sim.questions.balance.goals import BalanceGoal, has_goal, read_aims, status_of
from yarps_sim.questions.balance.knobs import Knob, KnobRanges, Turns, changes_of, read_knobs
from yarps_sim.questions.balance.measures import Measured, retuned_rounds, under_old_rules, under_variant
from yarps_sim.questions.balance.result import Balance, Searched
from yarps_sim.questions.balance.search import BalanceSearch
from yarps_sim.questions.balance.suggestion import SuggestedRules
from yarps_sim.questions.shared.command_line import Command, Option, Positional, answer_and_save, output_file
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT, Goal
from yarps_sim.questions.shared.many_fights.danger import EVEN, read_danger
from yarps_sim.questions.shared.many_fights.fights import as_sources, read_count, supplied, with_made_up
from yarps_sim.questions.shared.many_fights.means import FIGHTS_FOR_EACH_UNKNOWN, builds_in
from yarps_sim.questions.shared.many_fights.measures import BUILD_SHIFT, RETUNED_ROUNDS, ROLE_GAP, measure_called
from yarps_sim.questions.shared.many_fights.notes import warnings_brought
from yarps_sim.questions.shared.many_fights.retuning import add_retuned_rounds
from yarps_sim.questions.shared.many_fights.roles import HEROES, try_roles
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN, TunedFight
from yarps_sim.questions.shared.many_fights.versions import Extra, Outcome, play
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.whole_game import check_maker, runs_for_each
from yarps_sim.results.figures import shown_to_hold
from yarps_sim.sampling.work import Options, Work, other_dice
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed

FIGHTS, RUNS = 60, 500
SEARCH_FIGHTS, SEARCH_RUNS = 40, 250  # for the usual numbers above, and in proportion for more
RUNS_WITH_OWN = 1000  # the designer's scenarios have no error but that of their dice
MOST_CHANGES = 5
MOST_TRIALS = 25_000  # the fights times the knobs' values; all are kept in memory


def _for_the_search(count: int, usual: int, usual_in_search: int) -> int:
    return min(count, max(usual_in_search, count * usual_in_search // usual))


def _check_knobs(knobs: Sequence[Knob], scenarios: Sequence[Scenario], fights: int) -> None:
    """Refuse a bad value before the slow tuning."""
    if fights * sum(len(knob.values) for knob in knobs) > MOST_TRIALS:
        raise InputError(f"the fights times the knobs' values are limited to {MOST_TRIALS:,}. Give fewer of either.")
    for scenario in scenarios:
        for turn in (turn for knob in knobs for turn in knob.turns):
            scenario.set(changes_of([turn]))


def _too_few_for_builds(maker: Maker) -> InputError:
    if len(maker.roles) < 2:
        return InputError("this game's made-up heroes have only one build, so there is no build_shift.", "goal")
    fewest = FIGHTS_FOR_EACH_UNKNOWN * (len(maker.roles) + len(maker.oppositions))
    return InputError(f"build_shift needs {fewest} or more made-up fights that can be tuned. Raise --fights.", "goal")


def _check_roles(maker: Maker, count: int) -> None:
    if len(maker.roles) < 2:
        raise InputError("this game's made-up heroes have only one role, so there is no role_gap.", "goal")
    if not count:
        raise InputError("role_gap is measured in made-up fights. Raise --fights.", "goal")


def _as_it_is(work: Work, outcomes: Sequence[Outcome], aims: list[BalanceGoal]) -> Measured:
    return under_old_rules(outcomes, try_roles(work, outcomes, [], HEROES)[0] if has_goal(aims, ROLE_GAP) else None)


def _are_kept_already(work: Work, fights: Sequence[TunedFight], aims: list[BalanceGoal], runs: int) -> bool:
    """Whether the old rules are shown to keep the goals. The figures from the tuning mostly say no, at no cost."""
    for aim in aims:
        name = "rounds" if aim.measure == RETUNED_ROUNDS else aim.measure
        # The tuning's rounds are those of a whole day.
        tuned = [one.tried[one.setting] for one in fights if one.opposition != DAY]
        rough = fmean(figures.measure(name).value for figures in tuned) if aim.is_on_a_level and tuned else 0
        if (aim.is_change or aim.is_on_a_level) and not aim.condition.holds(rough):
            return False
    return status_of(aims, _as_it_is(work, play(work, fights, [], runs, Extra.NOTHING), aims)) == KEPT


def _broken_alone(outcomes: Sequence[Outcome], variant: int | None, aims: list[BalanceGoal]) -> Iterator[str]:
    """Name the scenarios, played as written, that break a limit which is judged by their mean."""
    if len(outcomes) < 2 or not outcomes[0].fight.stays_as_written:
        return
    for aim in (aim for aim in aims if aim.is_on_a_level):
        found = []
        for outcome in outcomes:
            figure: Estimate | None
            if aim.measure != RETUNED_ROUNDS:
                figure = (outcome.old if variant is None else outcome.new[variant]).tuned.measure(aim.measure)
            else:
                figure = outcome.old.tuned.measure("rounds") if variant is None else retuned_rounds(outcome, variant)
            if figure and shown_to_hold(aim.condition, figure) is False:
                found.append(f"{outcome.fight.written.title} ({measure_called(aim.measure).level(figure)})")
        if found:
            yield f"The goal is on the mean. Taken alone, {aim.text} is broken in {listed(found)}."


def _judged(
    work: Work, fights: Sequence[TunedFight], finalists: Sequence[Turns], aims: list[BalanceGoal], runs: int
) -> tuple[Measured, list[SuggestedRules]]:
    """The old rules and the finalists. Those shown to keep the goals come first, and otherwise the order stays."""
    changes, has_own = list(map(changes_of, finalists)), any(fight.opposition == OWN for fight in fights)
    extra = Extra.SWINGINESS | Extra.OWN_PLANS | (Extra.WARNINGS if has_own else Extra.NOTHING)
    outcomes = play(work, fights, changes, runs, extra, "Checking")
    add_retuned_rounds(work, outcomes, changes)
    old_roles, new_roles = try_roles(work, outcomes if has_goal(aims, ROLE_GAP) else [], changes, HEROES)
    own_outcomes = [outcome for outcome in outcomes if outcome.fight.opposition == OWN]
    suggestions = [
        SuggestedRules(
            turns,
            under_variant(outcomes, variant, [aim.measure for aim in aims], old_roles, new_roles[variant]),
            aims,
            [*_broken_alone(outcomes, variant, aims), *warnings_brought(own_outcomes, variant, "With it")],
        )
        for variant, turns in enumerate(finalists)
    ]
    suggestions.sort(key=lambda suggestion: (KEPT, CLOSE, BROKEN).index(suggestion.status))
    return under_old_rules(outcomes, old_roles), suggestions


@options_help(SIMULATION_ONLY)
def balance(
    system: str,
    scenarios: Source | Sequence[Source] | None = None,
    *,
    vary: KnobRanges | None = None,
    goal: Goal | None = None,
    changes: int = 3,
    fights: int | None = None,
    danger: str = "hard",
    **options: Unpack[Options],
) -> Balance:
    """Rank the rule numbers by what they do to the whole game, or find the smallest changes that keep some goals.

    Changes are chosen on some fights and dice, and reported on others. `runs` is for each fight.

    Args:
        system: The game, such as "yarps" or "eldritch".
        scenarios: Scenarios of your own to play as well. Each is first tuned, except as `fights` says.
        vary: The knobs, each with the values to try, as in {"rules.hits_to_down": "1..3"}. The default is the game's
            own list.
        goal: One or more limits, such as "rounds<=5" or "role_gap<=20%". A number with a sign is a change from the
            old rules, as in "any_death<=+0%". Without a goal, the knobs are ranked.
        changes: The most knobs that one suggestion may turn.
        fights: How many fights to make up for the answer. The default is 60. With 0, only your scenarios are played,
            and they are played as written if any goal is on a level, such as "rounds<=5".
        danger: What each fight is tuned to be under the old rules: "moderate", "hard" or "close".

    Returns:
        An answer with `knobs` and their `effects`, and `interactions` or `suggestions`. A suggestion has `words`, a
        `status`, each measure's `result` and `difference`, and `changes` to pass as `set`. `save(file)` writes the
        first as a rules file.

    Example:
        >>> import yarps_sim as ys
        >>> knobs = {"rules.hits_to_down": "1..3"}
        >>> answer = ys.balance("yarps", "bandits", vary=knobs, goal="rounds>=+0.5", fights=0, runs=500)
        >>> answer.suggestions[0].changes
        {'rules.hits_to_down': 3}
    """
    aims, sources, game = read_aims(goal), as_sources(scenarios), game_called(system)
    count = read_count(fights, FIGHTS, len(sources))
    with at("changes"):
        most_changes = read_whole(changes, 1, MOST_CHANGES)
    with Work(**options) as work:
        runs = runs_for_each(work, RUNS_WITH_OWN if sources else RUNS)
        old_rules, for_all = work.whole_game(system)
        rules, maker = old_rules.ruleset, game.maker
        wanted, knobs = read_danger(danger, rules.rules.danger), read_knobs(vary, rules, has_goal(aims, ROLE_GAP))
        if count:
            check_maker(game)
        if has_goal(aims, ROLE_GAP):
            _check_roles(maker, count)
        needs_builds = has_goal(aims, BUILD_SHIFT)
        if needs_builds and (len(maker.roles) < 2 or count < FIGHTS_FOR_EACH_UNKNOWN * len(maker.roles)):
            raise _too_few_for_builds(maker)
        # A limit that held for a retuned fight would not hold for the designer's.
        as_written = not count and any(aim.is_on_a_level for aim in aims)
        own_fights = supplied(work, rules, sources, EVEN if as_written else wanted)
        for fight in own_fights:
            fight.stays_as_written = as_written
        _check_knobs(knobs, [old_rules] * bool(count) + [fight.written for fight in own_fights], count + len(sources))

        def tuned(count: int) -> list[TunedFight]:
            found = with_made_up(work, rules, count, wanted, own_fights)
            if needs_builds and not builds_in(found):
                raise _too_few_for_builds(maker)
            return found

        reported = tuned(count)
        answer = partial(Balance, old_rules, for_all, knobs, aims, reported, wanted, count, runs, work.seed)
        if not aims or _are_kept_already(work, reported, aims, runs):
            drivers, outcomes = find_drivers(work, reported, knobs, runs)
            cautions = list(_broken_alone(outcomes, None, aims))
            return answer(_as_it_is(work, outcomes, aims), drivers, [], None, cautions)
        with work.sampling(None, other_dice(work.seed)):
            others = tuned(_for_the_search(count, FIGHTS, SEARCH_FIGHTS))
            search = BalanceSearch(work, others, knobs, aims, _for_the_search(runs, RUNS, SEARCH_RUNS))
            finalists = search.finalists(most_changes)
        baseline, suggestions = _judged(work, reported, finalists, aims, runs)
        searched = Searched(len(others), len(search.played) - 1, most_changes)
        return answer(baseline, Drivers(search.effects, [], []), suggestions, searched, [])


def _run(ask: Callable[[], Any], typed: dict[str, Any]) -> Any:
    if typed["output"] and not typed["goal"]:
        raise InputError("-o writes the first suggestion, and without a --goal there is none.")
    return answer_and_save(ask, typed)


COMMAND = Command(
    {
        "scenarios": Positional("Scenarios of your own, to play as well."),
        "vary": Option("A knob, as in rules.max_rounds=5..8. By default, the game's own list.", "PATH=VALUES"),
        "goal": Option('A limit, as in "rounds<=5"; or with a sign a change, as in "any_death<=+0%".', "GOAL"),
        "output": output_file("Save the first suggestion as a rules file."),
    },
    run=_run,
)

"""`adjust`: the smallest changes that bring a fight to a goal."""

from collections.abc import Sequence
from typing import Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import as_list, choose, find
from yarps_sim.combat.shape import FOES
from yarps_sim.questions.adjust.dials import dials
from yarps_sim.questions.adjust.result import Adjustment
from yarps_sim.questions.adjust.search import DOING, ChangeFinder
from yarps_sim.questions.fight.story import where_it_stands
from yarps_sim.questions.fight.worst_case import focus_note
from yarps_sim.questions.shared.command_line import Command, Option
from yarps_sim.questions.shared.course.measures import is_of_the_course
from yarps_sim.questions.shared.goals import BROKEN, Goal, as_limits, asks_for_harder, is_kept, prepare_for, read_goals
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.playing import reported
from yarps_sim.questions.shared.suggestions import Suggestion
from yarps_sim.questions.shared.target_words import how_they_pick
from yarps_sim.sampling.work import SOLVE_WITHIN, Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import ENDINGS, Condition
from yarps_sim.stats.phrases import listed

MOST_ENCOUNTERS = 2


def _directions(missed: list[Condition]) -> list[bool]:
    """Whether to try easier changes (False), harder ones (True), or both."""
    if any(limit.measure in ("rounds", *ENDINGS) or is_of_the_course(limit.measure) for limit in missed):
        return [False, True]
    return sorted(set(map(asks_for_harder, missed)))


def _read_kept(keep: object, scenario: Scenario) -> list[str]:
    foes = dict.fromkeys(group.name for encounter in scenario.encounters for group in encounter.sides[FOES])
    kept = []
    with at("keep"):
        for given in as_list(() if keep is None else keep):
            name = str(given).removeprefix("foes.").strip('"')
            if find(name, (hero.name for hero in scenario.party)) and not find(name, foes):
                raise InputError(f"{name} is in the party, and adjust changes no hero. Name a foe.")
            kept.append(choose("foe", name, foes))
    return list(dict.fromkeys(kept))


@options_help()
def adjust(
    scenario: Source, goal: Goal, keep: str | Sequence[str] | None = None, **options: Unpack[Options]
) -> Adjustment:
    """Find the smallest changes that bring a fight to a goal.

    It tries what a GM would, such as fewer foes or a later arrival. The changes are chosen on one set of dice, and
    reported from `runs` fights on another.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        goal: One or more limits, such as "defeat<=5%", "Mira.dead<=2%" or "danger<=hard", or a level, such as
            "party=50%".
        keep: The names of foes to leave as they are, in every encounter.

    Returns:
        An adjustment with the `baseline` fight and `suggestions`, smallest first. Each has `words`, a `result`, and
        `changes` to pass as `set`.

    Example:
        >>> import yarps_sim as ys
        >>> patrol = ys.load("orcs").set({"foes.Orc.count": 8})
        >>> answer = ys.adjust(patrol, goal="defeat<=10%", runs=500)
        >>> ys.fight(patrol, set=answer.suggestions[0].changes, runs=500).defeat.value <= 0.1
        True
    """
    with Work(**options) as work:
        loaded = work.load(scenario)
        goals = as_limits(read_goals(goal, loaded))
        kept = _read_kept(keep, loaded)
        prepare_for(goals.measures, work)
        runs = work.most_runs(usual_runs(loaded.schedule) // 5)
        (baseline,) = reported(work, [loaded], runs, DOING, SOLVE_WITHIN)
        notes = [*where_it_stands(loaded), *how_they_pick(baseline.scenario), *focus_note(loaded)]
        answer = Adjustment(baseline, goals, goals.status(baseline), [], notes)
        if not (missed := [limit for limit in goals.limits if not is_kept(limit, baseline)]):
            return answer
        indices = baseline.worst_encounters(MOST_ENCOUNTERS)
        if len(indices) < len(loaded.encounters):
            names = listed([loaded.encounters[index].name for index in indices])
            answer.notes.append(f"Changes were tried in the most dangerous encounters: {names}.")
        if kept:
            answer.notes.append(f"Left untouched, as you asked: {listed(kept)}.")
        if work.exact:
            answer.notes.append("Only changes that leave an exact answer were tried.")
        all_dials = [
            dial for index in indices for harder in _directions(missed) for dial in dials(loaded, index, harder, kept)
        ]
        changes = ChangeFinder(work, baseline.scenario, all_dials, goals, missed, runs).pick()
        results = reported(work, [loaded.set(change.changes) for change in changes], runs, DOING, SOLVE_WITHIN)
        for change, result in zip(changes, results, strict=True):
            if (status := goals.status(result)) == BROKEN:
                continue  # it was lucky on the dice that chose it
            answer.suggestions.append(Suggestion(change.words, change.changes, result, status))
        return answer


COMMAND = Command({"keep": Option("Leave this foe unchanged.", "NAME")})

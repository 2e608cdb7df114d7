"""`suggest`: encounters that are made up for a party, to keep a goal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import as_list, find
from yarps_sim.questions.fight.worst_case import focus_note
from yarps_sim.questions.shared.command_line import Command, Option
from yarps_sim.questions.shared.goals import KEPT, Goal, Goals, as_limits, prepare_for, read_goals
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.questions.shared.playing import reported
from yarps_sim.questions.suggest.bounds import TOO_EASY, TOO_HARD, Bounds
from yarps_sim.questions.suggest.creatures import Candidates, fit_to_fight, read_pool
from yarps_sim.questions.suggest.kinds import MOST_FOES, shared_tags
from yarps_sim.questions.suggest.rating import DOING, Rater
from yarps_sim.questions.suggest.result import Encounters, MadeUp
from yarps_sim.questions.suggest.search import EncounterFinder, Found
from yarps_sim.questions.suggest.slot import Foes, Slot
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import how_often, listed, plural

RUNS_FOR_REACH, NEARLY_ALWAYS = 4000, 0.9


def _stand_in(slot: Slot, pool: Candidates) -> Scenario:
    """The scenario with some foe in the slot, since goals can only be read against a whole fight."""
    for creature in [pool.star] if pool.star else pool.creatures:
        if fit_to_fight(slot, pool, [creature]):
            return slot.filled((Foes(creature, 1),))
    if pool.skipped or pool.met:
        raise InputError(f"nothing in {pool.source} can be used. {pool.notes[-1]}")
    raise InputError("there are no creatures to choose from.", "rosters", hint="Name a roster.")


def _read_goals(goal: Goal, scenario: Scenario) -> Goals:
    goals = as_limits(read_goals(goal, scenario))
    party = [group for path, group in scenario.groups() if path[-2] == "party"]
    heroes = [name for hero in party for name in (hero.name, *hero.member_names)]
    for whose, _, _ in (measure.rpartition(".") for measure in goals.measures):
        if whose and not find(whose, heroes):
            raise InputError(f"{whose} is a foe, and each encounter has other foes. Name a hero.", "goal")
    return goals


def _how_often_reached(work: Work, slot: Slot, stand_in: Scenario) -> str:
    """A sentence for an encounter that some days pass over. Its foes count in the day's figures only on the others."""
    if not stand_in.branches:
        return ""
    (day,) = reported(work, [stand_in], RUNS_FOR_REACH, DOING)
    reached, name = day.reached(day.encounters[slot.index]), slot.encounter.name
    if not reached.value:
        problem = f"none of {RUNS_FOR_REACH:,} days reached {name}, so its foes would hardly change the day."
        raise InputError(problem, "encounter", hint="Fill another, or ask about it as a single fight.")
    if reached.value > NEARLY_ALWAYS:
        return ""
    return f"{name} is reached {how_often(reached)}, and the goal is for the whole day."


def _on_the_days_reached(slot: Slot, made_up: Sequence[MadeUp]) -> list[str]:
    parts = [(one.words, one.result.encounters[slot.index]) for one in made_up]
    each = [f"with {words} it is {part.danger}" for words, part in parts if part.runs]
    return [f"On those days, {'; '.join(each)}."] if each else []


def _made_up(slot: Slot, goals: Goals, found: Found) -> MadeUp:
    lineup, result = found.lineup, found.result
    counts = {name: foes.count for name, foes in zip(slot.names(lineup), lineup, strict=True)}
    words = listed([f"{count} {plural(name) if count > 1 else name}" for name, count in counts.items()])
    tags = sorted(shared_tags([foes.creature for foes in lineup]))
    return MadeUp(words, slot.changes(lineup), result, goals.status(result), found.band.kind.name, counts, tags)


def _advice(slot: Slot, pool: Candidates, aim: Bounds, tried: Iterable[Found]) -> str:
    sides = {aim.side(one.result) for one in tried}
    if sides == {TOO_EASY}:
        return f"All that were tried are too easy, with up to {MOST_FOES} foes. It needs stronger creatures."
    if sides == {TOO_HARD}:
        needs = f"a weaker creature than {pool.star.name}" if pool.star else "weaker creatures"
        rest = ", or the rest of the day made easier" if len(slot.scenario.encounters) > 1 else ""
        return f"All that were tried are too hard. It needs {needs}{rest}."
    return "Try a wider goal, more runs or other creatures, or let `adjust` change the nearest."


def _notes(slot: Slot, pool: Candidates, aim: Bounds, made_up: Sequence[MadeUp]) -> list[str]:
    notes, known = pool.notes, {one.name for one in pool.creatures} | {path[-1] for path in slot.old}
    if made_up and (star := pool.star) and star.count != 1:
        several = plural(star.name)
        if star.count:
            notes.append(f"Each has {star.count} {several}, since the scenario has up to so many.")
        else:
            notes.append(f"None was found with as many {several} as the scenario has, so their number was changed.")
    if made_up and (old := [group.name for group in slot.old.values() if group.sheet.count]):
        notes.append(f"Each replaces the foes that were there: {listed(old)}.")
    if renamed := sorted({name for one in made_up for name in one.foes if name.startswith("New ")} - known):
        notes.append(f"{listed(renamed)}: so called because the scenario has a different one under the plain name.")
    if made_up and not aim.floors and aim.ceilings:
        notes.append("Weaker encounters would keep the goal too, so the search aimed at the most that it allows.")
    return notes + list(dict.fromkeys(note for one in made_up for note in focus_note(one.result.scenario)))


@options_help(SIMULATION_ONLY)
def suggest(
    scenario: Source,
    goal: Goal,
    with_: str | Sequence[str] | None = None,
    tag: str | Sequence[str] | None = None,
    encounter: str | None = None,
    **options: Unpack[Options],
) -> Encounters:
    """Make up five kinds of encounter that keep a goal for a scenario's party.

    The creatures come from the scenario's rosters, or from the game's bundled bestiary if it has none. Each encounter
    is found on one set of dice, and shown to keep the goal in `runs` fights on another. Another `seed` gives other
    ideas.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`. It needs no foes.
        goal: One or more limits, such as "danger=hard", "defeat<=5%" or "Mira.dead<=2%", or a level, such as
            "party=50%". In a day it is for the whole day.
        with_: A creature that every encounter must have: a roster's row, or one of the scenario's foes. There is
            exactly one. A foe with a larger count keeps it, if the goal allows.
        tag: Use only the rows that have this word, or all of these words, among their tags.
        encounter: In a day, the name of the encounter to fill. By default it is the only one without foes.

    Returns:
        Up to five `suggestions`. Each has a `kind`, `words`, `foes`, a `result`, and `changes` to pass as `set`, which
        replace the foes that were there. If there are none, `nearest` is the encounter that came closest.

    Example:
        >>> import yarps_sim as ys
        >>> answer = ys.suggest("yarps-party", goal="danger=hard", tag="outlaw", runs=2000)
        >>> ys.fight("yarps-party", set=answer.suggestions[0].changes, runs=2000).danger
        'hard'
    """
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("encounters are found by simulation, with no exact form and no precision. Give --runs.")
        if len(stars := as_list(() if with_ is None else with_)) > 1:
            raise InputError("an encounter is built round one creature.", "with", hint="A tag can steer the others.")
        slot, chance = Slot(work.load(scenario), encounter), Random(work.seed)
        pool = read_pool(slot, stars[0] if stars else None, tag, chance)
        stand_in = _stand_in(slot, pool)
        goals = _read_goals(goal, stand_in)
        prepare_for(goals.measures, work)
        runs = work.runs = work.runs or usual_runs(stand_in.schedule) // 5
        reach = _how_often_reached(work, slot, stand_in)
        rater = Rater(work, slot, pool, goals)
        aim, finder = rater.aim, EncounterFinder(rater, runs, chance)
        found = finder.find()
        if goals.status(found[0].result) != KEPT and pool.star and pool.star.count not in (1, None):
            pool.star = replace(pool.star, count=None)  # one of several alike, so another number of them will do
            finder = EncounterFinder(Rater(work, slot, pool, goals), runs, chance)
            found = finder.find()
        made_up = [_made_up(slot, goals, one) for one in found]
        nearest = None if made_up[0].status == KEPT else made_up.pop()
        return Encounters(
            slot.scenario,
            slot.encounter.name if slot.scenario.is_series else None,
            goals,
            pool.source,
            made_up,
            nearest,
            _advice(slot, pool, aim, finder.tried.values()) if nearest else "",
            dict(sorted(pool.skipped.items())),
            [*([reach, *_on_the_days_reached(slot, made_up)] if reach else []), *_notes(slot, pool, aim, made_up)],
            runs,
            work.seed,
        )


COMMAND = Command(
    {
        "with_": Option("Build every encounter round this creature.", "NAME"),
        "tag": Option("Use only rows with this word under `tags`.", "WORD"),
        "encounter": Option("In a day, the encounter to fill.", "NAME"),
    }
)

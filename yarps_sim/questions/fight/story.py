"""What a fight's story turns on: who holds a doorway, who comes, and who gets away."""

from collections.abc import Iterator

from yarps_sim.base.names import find
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.games.traits.condition_words import condition_in_words, gets_away
from yarps_sim.questions.fight.figures import FightFigures
from yarps_sim.questions.shared.target_words import doorway_holders
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.now.state import DEAD, DOWN, MOST_NAMED
from yarps_sim.scenarios.plans.names import called
from yarps_sim.scenarios.possible_values import holds_after
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.unknown_names import names_of
from yarps_sim.stats.phrases import capitalised, listed, percent

GETS_AWAY_OFTEN = 0.05


def _arrivals(part: FightFigures, encounter: Encounter) -> Iterator[str]:
    """How often each group that waits for a condition came, unless it always did."""
    for side in (PARTY, FOES):
        for group in part.combat.listed[side]:
            if isinstance(group.conduct.arrives, Script) and (missed := part.tally["never came", side, group.first]):
                came = part.tally["runs",] - missed - part.tally["absent", side, group.first]
                how_often = f"in {percent(part.chance(came))} of fights" if came > 1e-9 else "in none of these fights"
                yield f"{capitalised(called(group.name, encounter, side))} came {how_often}."


def _escapes(part: FightFigures, encounter: Encounter) -> Iterator[str]:
    foes, loses = encounter.present[FOES], encounter.circumstances.loses
    for key in part.combat.shape.quarry:
        chance = part.chance(part.tally["got away", key])
        if chance.value >= GETS_AWAY_OFTEN and (name := find(key, names_of(foes))):
            is_group = any(group.name == name and group.sheet.count > 1 for group in foes)
            who = ("some of " if is_group else "") + called(name, encounter, FOES)
            condition = " or ".join([*([loses.when.text] if loses else []), gets_away(name, is_group)])
            quoted = f"'{condition}'" if '"' in condition else f'"{condition}"'
            yield (
                f"{capitalised(who)} got away in {percent(chance)} of fights, and that counts as a win. "
                f"To count it as a defeat: loses = {quoted}"
            )


def _against_the_past(scenario: Scenario) -> Iterator[str]:
    """Says so if the encounter in progress could not have followed the endings that later ones will read."""
    current = scenario.encounters[0]
    only_if = next(one for one in scenario.every_encounter if one.path == current.path).circumstances.only_if
    if only_if and not only_if.words & {"rounds", "passes"} and holds_after(only_if, current.past) is False:
        yield f"But {current.name} is played only if {condition_in_words(only_if.text)}. Say so under `now.past`."


def where_it_stands(scenario: Scenario) -> list[str]:
    """A line on a fight in progress."""
    encounter = scenario.encounters[0]
    if not encounter.now:
        return []
    where = [encounter.name] if scenario.is_series else []
    when = [encounter.now.in_words] if encounter.is_fight else []
    sentences = [f"Played on from {', '.join([*where, *when])}.", *encounter.now.losses()]
    if encounter.past and any(
        "encounter" in combat.shape.words or combat.shape.only_if for combat in scenario.schedule
    ):
        each = [f"{name} ({ending.replace('_', ' ')})" for name, ending in encounter.past.items()]
        sentences += [f"Taken to be over: {listed(each, MOST_NAMED)}.", *_against_the_past(scenario)]
    return [" ".join(sentences)]


def _fallen_already(scenario: Scenario) -> Iterator[str]:
    """Without this, a dead hero would seem to contradict a low chance that someone dies."""
    now = scenario.encounters[0].now
    if now and any(member.state in (DOWN, DEAD) for member in now.sides[PARTY].values()):
        yield '"Someone" counts only new falls and deaths.'


def story(result: FightFigures) -> list[str]:
    stands = " ".join([*where_it_stands(result.scenario), *_fallen_already(result.scenario)])
    lines = [stands] if stands and not result.index else []
    for part in result.encounters or [result]:
        encounter, where = result.scenario.encounters[part.index or 0], f"{part.title}: " if result.is_day else ""
        if encounter.is_fight and part.runs != 0:
            told = [*_escapes(part, encounter), *_arrivals(part, encounter), *doorway_holders(encounter)]
            lines += [where + line for line in told]
    return lines

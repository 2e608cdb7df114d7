"""Where each ending of an encounter leads, in a day that branches."""

from collections.abc import Iterator, Mapping, Sequence

from yarps_sim.base.names import find, fold
from yarps_sim.combat.past import ENDINGS_MEANT, Recall, recalls
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.games.traits.condition_words import condition_in_words
from yarps_sim.results.figures import HAPPENS
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.possible_values import ANY, Span, may_hold_today
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import capitalised

THE_END = "the day ends"
MOST_NAMED = 4  # encounters that may come next


def _endings(encounter: Encounter) -> list[str]:
    """Those that it can have, apart from being unresolved."""
    hazard, objectives = encounter.hazard, encounter.objectives()
    can_have = {
        "objective_met": not encounter.is_fight or "wins" in objectives or "avoid_check" in encounter.tests(),
        "party_down": encounter.is_fight or bool(hazard and hazard.damage != NO_DICE),
        "objective_failed": "loses" in objectives or bool(hazard and hazard.needs),
    }
    return [one for one in (*ENDINGS_MEANT["won"], *ENDINGS_MEANT["lost"]) if can_have.get(one, encounter.is_fight)]


def _next(encounter: Encounter, ending: str, later: Sequence[Encounter]) -> str:
    """The first of the later encounters that is played. Those before it have been passed over."""

    def recalled(recall: Recall) -> Span:
        if fold(recall.name) == fold(encounter.name) and recall.fact in ENDINGS_MEANT:
            return (int(ending in ENDINGS_MEANT[recall.fact]),) * 2
        return (0, 0) if fold(recall.name) in (fold(one.name) for one in later) else ANY

    perhaps: list[str] = []
    for one in later:
        only_if = one.circumstances.only_if
        surely, maybe = may_hold_today(only_if, recalled) if only_if else (1, 1)
        if surely or len(perhaps) == MOST_NAMED:
            return ", or else ".join([*perhaps, f"on to {one.name if surely else 'a later encounter'}"])
        if maybe and only_if:
            perhaps.append(f"on to {one.name} if {condition_in_words(only_if.text)}")
    return ", or else ".join([*perhaps, THE_END])


def _leads_to(scenario: Scenario, encounter: Encounter, ending: str) -> str:
    if ending in ENDINGS_MEANT["lost"] and not encounter.circumstances.goes_on:
        return THE_END
    every = scenario.every_encounter
    later = every[[one.path for one in every].index(encounter.path) + 1 :]
    own = encounter.circumstances.route
    by_route = {
        route: _next(encounter, ending, [one for one in later if fold(one.circumstances.route or route) == fold(route)])
        for route in ([own] if own else scenario.routes or [""])
    }
    if len(set(by_route.values())) == 1:
        return next(iter(by_route.values()))
    return "; ".join(f"by the route {route}, {words}" for route, words in by_route.items())


def _by_ending(leads: Mapping[str, str]) -> Iterator[str]:
    """One sentence for a win and one for a defeat, unless their endings lead to different places."""
    if len(places := set(leads.values())) == 1:
        yield f"Afterwards: {places.pop()}."
        return
    for outcome in ("won", "lost"):
        each = {ending: leads[ending] for ending in ENDINGS_MEANT[outcome] if ending in leads}
        if len(places := set(each.values())) == 1:
            yield f"If it is {outcome}: {places.pop()}."
        else:
            yield from (f"If {HAPPENS[ending]}: {words}." for ending, words in each.items())


def _met_later(scenario: Scenario, encounter: Encounter) -> Iterator[str]:
    """Those whose being in a later encounter turns on this one."""
    for later in scenario.every_encounter:
        for group in (group for side in later.present for group in side):
            only_if = group.sheet.conduct.only_if
            if only_if and find(encounter.name, (recall.name for recall in recalls(only_if))):
                yield f"{later.name} has {group.name} only if {condition_in_words(only_if.text)}."


def where_it_leads(scenario: Scenario, encounter: Encounter) -> Iterator[str]:
    if scenario.branches or scenario.routes:
        yield from _by_ending({ending: _leads_to(scenario, encounter, ending) for ending in _endings(encounter)})
    yield from _met_later(scenario, encounter)
    if (
        (loses := encounter.circumstances.loses)
        and encounter.circumstances.goes_on
        and "loses" not in encounter.own_keys
    ):
        yield f"{capitalised(THE_END)} in any case when {loses.words}."

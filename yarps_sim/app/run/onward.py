"""Ending a fight of a day: where the party can go next, and what it takes there."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import look
from yarps_sim.app.run.moves import with_now
from yarps_sim.app.run.run import Fighter, Run
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold
from yarps_sim.combat.past import WAS_AVOIDED
from yarps_sim.combat.shape import PARTY
from yarps_sim.engine.compile.programs import carried_stats
from yarps_sim.engine.simulate.between import after_the_rest
from yarps_sim.games.traits.condition_words import condition_in_words
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.now.past import NOT_PLAYED, WON, endings_of, routes_left
from yarps_sim.scenarios.now.state import DEAD
from yarps_sim.scenarios.possible_values import holds_after

ENDING_WORDS = {
    "foes_down": "The foes are down",
    "foes_fled": "The foes fled",
    "objective_met": "The party did what it had to",
    "party_fled": "The party fled",
    "party_down": "The party is down",
    "objective_failed": "The party failed",
    "unresolved": "Neither side won",
    WAS_AVOIDED: "It was avoided",
}


@dataclass(frozen=True)
class Way:
    """An encounter that can come next."""

    encounter: Encounter
    is_sure: bool  # if not, its `only_if` turns on something that only the table knows

    @property
    def condition(self) -> str:
        only_if, route = self.encounter.circumstances.only_if, self.encounter.circumstances.route
        unsure = f", if {condition_in_words(only_if.text)}" if only_if and not self.is_sure else ""
        return (f" (route {route})" if route else "") + unsure


def endings(run: Run) -> dict[str, str]:
    words = ENDING_WORDS if run.encounter.is_fight else ENDING_WORDS | {"objective_met": "The party got through"}
    return {name: text for name, text in words.items() if name in endings_of(run.as_prepared)}


def _ways_along(later: list[Encounter], past: dict[str, str]) -> Iterator[Way]:
    for encounter in later:
        only_if = encounter.circumstances.only_if
        holds = holds_after(only_if, past) if only_if else True
        if only_if and only_if.words & {"rounds", "passes"}:  # `[now]` keeps neither
            holds = None
        if holds is not False:
            yield Way(encounter, bool(holds))
            if holds:
                return


def ways(run: Run, ending: str) -> list[Way]:
    """On each route that the party can still take, the next encounter that is to be played."""
    if not run.scenario.is_series or not (ending in WON or run.encounter.circumstances.goes_on):
        return []
    past, found = {**run.encounter.past, run.encounter.name: ending}, dict[str, Way]()
    so_far = {"past": {**run.table.get("past", {}), **past}}
    for route in routes_left(so_far, run.draft.table, run.scenario.routes):
        encounters = run.draft.scenario(route).encounters
        later = encounters[[one.name for one in encounters].index(run.encounter.name) + 1 :]
        for way in _ways_along(later, past):
            found.setdefault(way.encounter.name, way)
    return list(found.values())


def _lasting(run: Run, hero: Fighter, given: Table, following: Encounter) -> Table:
    """The conditions and counters that outlast the fight and the rest."""
    library = following.rules.library
    renewed = {fold(trait.name) for trait in library.renewed(look(following.rest, ["traits"]))}

    def lasts(name: str) -> bool:
        return library.traits[fold(name)].lasting and fold(name) not in renewed

    conditions = {one.key[1]: look(given, one.key[:2]) for one in hero.conditions if lasts(one.key[1])}
    there = next(one for one in (*following.sitting_out, *following.sides[PARTY]) if one.name == hero.member.group.name)
    has = {fold(name) for name in (*conditions, *(trait.name for trait in there.sheet.conduct.every_trait))}
    by_trait = ((name, value, name.partition(".")[0]) for name, value in given.get("counters", {}).items())
    counters = {name: value for name, value, trait in by_trait if lasts(trait) and fold(trait) in has}
    return {key: kept for key, kept in (("conditions", conditions), ("counters", counters)) if kept}


def _rested(run: Run, following: Encounter) -> Table:
    """Each hero's table of `[now]`, once the engine has played his gains and the rest."""
    before, combat = compile_encounter(run.encounter, True), compile_encounter(following, True)
    heroes = [one for one in run.everyone if one.member.side == PARTY and one.member.group.conduct.is_carried]
    brought = {}
    for stat in carried_stats(before.shape):
        values = list(combat.starts(*stat))
        for hero in heroes:
            values[hero.member.place] = before.starts(*stat)[hero.member.place]
        brought[stat] = tuple(values)
    left = after_the_rest(replace(combat, by_place=combat.by_place | brought), secrets.randbits(32))
    game, written, party = run.draft.game, run.written_out(), {}
    for hero in heroes:
        given, place = look(written, hero.who) or {}, hero.member.place
        stats = {name: values[place] for name, values in left.items()}
        his = game.tracker.carried(hero.sheet, stats)
        for gauge in (one for one in game.tracker.gauges(hero.sheet, {}, game.mechanics) if one.stat in stats):
            full = stats.get(f"full_{gauge.stat}", combat.starts(PARTY, f"full_{gauge.stat}")[place])
            if (value := stats[gauge.stat]) < full:
                his[gauge.key] = gauge.written(value, full)
        if hero.now.state == DEAD:
            his = {DEAD: True}
        if his := his | _lasting(run, hero, given, following):
            party[hero.member.name] = his
    return party


def go_on(run: Run, ending: str, encounter: str) -> Draft:
    way = next((way for way in ways(run, ending) if way.encounter.name == encounter), None)
    if not way:
        raise InputError(f"{encounter} does not come next, so nothing has changed.")
    names = [one.name for one in run.scenario.every_encounter]
    past = {
        **dict.fromkeys(names[: names.index(encounter)], NOT_PLAYED),
        **run.encounter.past,
        run.encounter.name: ending,
    }
    now = {"encounter": encounter, "past": past, "party": _rested(run, way.encounter)}
    return Run(with_now(run.draft, now)).draft

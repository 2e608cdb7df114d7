"""The parties, and which of the creatures each can be set against."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.questions.shared.creatures.arena import Arena
from yarps_sim.questions.shared.creatures.candidates import (
    CANNOT_BE_HURT,
    ROSTERS,
    Creature,
    CreatureList,
    can_be_hurt,
    offer_of,
    read_creature,
    reason_of,
)
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.scenario import Scenario

MOST_PARTIES, MOST_CREATURES, MOST_PAIRS = 20, 500, 2000


@dataclass(eq=False)
class Party:
    name: str
    arena: Arena
    creatures: dict[str, Creature] = field(default_factory=dict)  # that can be rated against it
    unrated: dict[str, str] = field(default_factory=dict)  # for each of the others, the reason

    def leave_out(self, name: str, reason: str) -> None:
        self.creatures.pop(name, None)
        self.unrated[name] = reason


def offered_by(scenarios: Sequence[Scenario]) -> CreatureList:
    """The creatures of all the scenarios' rosters, or else those that the first is offered."""
    offers = list(map(offer_of, scenarios))
    offers = [offer for offer in offers if offer.source == ROSTERS] or offers[:1]
    joined, names = CreatureList(offers[0].source, {}, {}), dict[str, str]()
    heroes = {fold(hero.row.name) for scenario in scenarios for hero in scenario.party if hero.row}
    for offer in offers:
        for name, entry in offer.entries.items():
            if fold(name) in heroes and offer.source == ROSTERS:
                continue  # a hero of another of the parties
            if joined.entries.setdefault(names.setdefault(fold(name), name), entry) != entry:
                raise InputError(f"the scenarios' rosters have two different creatures called {name}. Rename one.")
        joined.rows.update(offer.rows | joined.rows)
    if not joined.entries:
        raise InputError("there are no creatures to rate.", "rosters", hint="Name a roster.")
    if len(joined.entries) > MOST_CREATURES:
        problem = f"{len(joined.entries):,} creatures are past the limit of {MOST_CREATURES}."
        raise InputError(problem, "rosters", hint="Split the roster.")
    if len(joined.entries) * len(scenarios) > MOST_PAIRS:
        raise InputError(f"the creatures times the parties are limited to {MOST_PAIRS:,}. Give fewer parties.")
    return joined


def _party(name: str, scenario: Scenario, offer: CreatureList) -> Party:
    if not head_count(scenario.party):
        raise InputError(f"{name} has no party to rate the creatures against. Add a hero.", "party")
    party = Party(name, Arena(scenario))
    for called, entry in offer.entries.items():
        try:
            creature = party.creatures[called] = read_creature(party.arena.encounter, called, entry)
            party.arena.against({creature: 1})
        except InputError as error:
            party.leave_out(called, reason_of(error))
            continue
        if not can_be_hurt(party.arena.encounter, creature):
            party.leave_out(called, CANNOT_BE_HURT)
    return party


def read_parties(scenarios: Sequence[Scenario], offer: CreatureList) -> list[Party]:
    """Each is called by its scenario's title, with a number if others have that title too."""
    titles = [scenario.title for scenario in scenarios]
    names = [title if titles.count(title) == 1 else f"{title} ({number})" for number, title in enumerate(titles, 1)]
    return [_party(name, scenario, offer) for name, scenario in zip(names, scenarios, strict=True)]

"""A plan: values for some of a side's choices, as changes to the scenario and in words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.plans.choices import (
    BY_MENACE,
    EVERYONE,
    Choices,
    Fights,
    Focusing,
    Seat,
    choices_of_the_plan,
    encounter_names,
)
from yarps_sim.scenarios.plans.names import WHO, called
from yarps_sim.stats.phrases import capitalised, listed

Settings = Mapping[Seat, Any]


@dataclass(frozen=True)
class Plan:
    """How the party plays, beyond the usual play. It has no `words` and no `changes` where that stands."""

    words: str = ""
    changes: Table = field(default_factory=dict)  # paths with their values, as `Scenario.set` takes them
    settings: Settings = field(default_factory=dict, repr=False)
    choices: Choices = field(default_factory=dict, repr=False, compare=False)  # those that it sets
    heroes: int = field(default=1, repr=False, compare=False)  # the groups that could have had a kill order
    several: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)  # as in "the Mages", by name

    @property
    def is_only_of_targets(self) -> bool:
        return all(seat.key == Focusing.key for seat in self.settings)

    @property
    def if_missed(self) -> str:
        """The usual play, where it differs from this, in words that can follow "If"."""
        clauses = []
        for key in dict.fromkeys(seat.key for seat in self.settings):
            names = list(dict.fromkeys(seat.who for seat in self.settings if seat.key == key))
            phrase, *others = dict.fromkeys(one.as_usual for seat, one in self.choices.items() if seat.key == key)
            if key == Focusing.key:
                phrase = BY_MENACE if others else phrase
                clause = self._doing(names, phrase) if len(names) == 1 < self.heroes else f"they {phrase}"
                place, *elsewhere = dict.fromkeys(seat.encounter for seat in self.settings if seat.key == key)
                clauses.append(f"{clause} in {place}" if place and not elsewhere else clause)
            elif names == [EVERYONE]:
                clauses.append(phrase)
            else:
                clauses.append(self._doing(names, phrase))
        return listed(clauses)

    def _doing(self, names: Sequence[str], phrase: str) -> str:
        is_one = len(names) == 1 and names[0] not in self.several
        subject = listed([self.several.get(name, name) for name in names], 3)
        return f"{subject} {_third_person(phrase) if is_one else phrase}"

    def held_in(self, fights: Fights) -> "Plan":
        """As much of it as another scenario leaves open."""
        if not self.settings:
            return self
        choices = choices_of_the_plan(fights)
        shared = [seat for seat in self.settings if seat in choices]
        return plan_of(fights, choices, {s: choices[s].held(self.settings[s], self.choices[s]) for s in shared})


def plan_of(fights: Fights, choices: Choices, settings: Settings) -> Plan:
    settings = {
        seat: settings[seat] for seat, choice in choices.items() if settings.get(seat, choice.value) != choice.value
    }
    words = " ".join(f"{sentence}." for sentence in sentences(fights, PARTY, choices, settings))
    heroes = len({seat.who for seat in choices if seat.key == Focusing.key})
    changes = changes_for(PARTY, choices, settings)
    groups = ((group, one) for one in fights.encounters for group in one.present[PARTY])
    several = {group.name: called(group.name, one, PARTY) for group, one in groups if group.sheet.count > 1}
    return Plan(words, changes, settings, {seat: choices[seat] for seat in settings}, heroes, several)


def path_of(seat: Seat, side: int) -> tuple[str, ...]:
    """The path of the table that has the seat's key."""
    encounter = ("encounters", seat.encounter) if seat.encounter else ()
    return encounter if seat.who == EVERYONE else (*encounter, SIDES[side], seat.who)


def changes_for(side: int, choices: Choices, settings: Settings) -> Table:
    return {
        join_path((*path_of(seat, side), key)): written
        for seat, value in settings.items()
        for key, written in choices[seat].written(value).items()
    }


def _third_person(phrase: str) -> str:
    return re.sub(r"^\w+", lambda verb: "goes" if verb[0] == "go" else f"{verb[0]}s", phrase)


def _clause(fights: Fights, side: int, seats: Sequence[Seat], phrases: Sequence[str]) -> str:
    """Those at these seats, which are of one encounter, doing that."""
    if seats[0].who == EVERYONE:
        return phrases[0]
    index = encounter_names(fights).index(seats[0].encounter)
    encounter, names = fights.encounters[index], [seat.who for seat in seats]
    aiming = [one for one in encounter.present[side] if one.name in fights.targetings[index][side]]
    rest = [one.name for one in aiming if one.name not in names and not one.sheet.conduct.npc]
    subject = listed([called(name, encounter, side) for name in names], len(names))
    if seats[0].key == Focusing.key and len(names) > max(1, len(rest)):
        subject = f"all but {listed([called(name, encounter, side) for name in rest])}" if rest else f"the {WHO[side]}"
    if sum(group.sheet.count for group in encounter.present[side] if group.name in names) == 1:
        phrases = list(map(_third_person, phrases))
    return f"{subject} {listed(list(phrases), len(phrases))}"


def sentences(fights: Fights, side: int, choices: Choices, settings: Settings) -> Iterator[str]:
    """What the side does, without full stops. What it does in several encounters is said once."""
    alike: dict[tuple[str, str, tuple[str, ...]], list[Seat]] = {}
    for seat, value in settings.items():
        alike.setdefault((seat.encounter, seat.key, tuple(choices[seat].phrases(value))), []).append(seat)
    places: dict[str, list[Seat]] = {}
    for (_, _, phrases), seats in alike.items():
        places.setdefault(_clause(fights, side, seats, phrases), []).append(seats[0])
    by_place: dict[str, list[str]] = {}
    for clause, seats in places.items():
        could_be = [seat for seat in choices if (seat.who, seat.key) == (seats[0].who, seats[0].key)]
        if not fights.is_series or len(seats) == len(could_be) > 1:
            yield capitalised(clause)
        else:
            by_place.setdefault(listed([seat.encounter for seat in seats], len(seats)), []).append(clause)
    yield from (f"In {place}, {'; '.join(clauses)}" for place, clauses in by_place.items())

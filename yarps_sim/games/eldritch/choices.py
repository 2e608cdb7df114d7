"""What a table decides in Eldritch: which spells to cast and when, whether to disarm, and which pool to use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Self

from yarps_sim.base.names import Table, as_list, fold, get
from yarps_sim.combat.conduct import AREA
from yarps_sim.combat.shape import Numbers
from yarps_sim.games.api.choices import IN_ANY_GAME, GroupChoice, Surroundings
from yarps_sim.games.eldritch.combat.kit import (
    DISARMS,
    QUARTERS,
    TIGHT,
    Spell,
    crowd_stat,
    healing_stat,
    ranked,
    spell_labels,
)
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.entry import MOST_SPELLS
from yarps_sim.stats.phrases import listed

MOST_MOVED = 10  # of one caster's spells, that are moved or timed
CROWDS = (1, 2, 3, 5, 8)  # enemies, for whom an area may be saved
_CROWD = re.compile(r"\s*me\.enemies\s*>=\s*(\d{1,3})\s*")
SpellPlaces = tuple[int, ...]  # in a caster's list


def _sheet(around: Surroundings) -> EldritchSheet:
    assert isinstance(around.sheet, EldritchSheet)
    return around.sheet


@dataclass(frozen=True)
class SpellOrder(GroupChoice):
    key, kept_with, is_planned = "spell_order", "spells", True
    caster: str
    labels: tuple[str, ...]
    spells: tuple[Spell, ...] = field(compare=False)

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        sheet = _sheet(around)
        if not sheet.spells:
            return None
        return cls(sheet.spell_order, around.name, tuple(spell_labels(sheet.spells)), sheet.spells)

    def alternatives(self, value: SpellPlaces) -> Iterator[SpellPlaces]:
        """None, or any one alone, first or left out."""
        places = range(min(len(self.spells), MOST_MOVED))
        rest = [tuple(other for other in value if other != place) for place in places]
        yield ()
        yield from ((place,) for place in places)
        yield from ((place, *rest[place]) for place in places)
        yield from rest

    def phrases(self, value: SpellPlaces) -> list[str]:
        if not value:
            return ["cast no spells"]
        first, *others = (self.labels[place] for place in value)
        if not others and len(self.labels) > 1:
            return [f"cast only {first}"]
        as_before = tuple(place for place in self.value if place in value)
        phrases = []
        if value[1:] != tuple(place for place in as_before if place != value[0]) or value == self.value:
            return [f"cast {', or else '.join([first, *others])}"]
        if value != as_before:
            phrases.append(f"cast {first} first")
        if left_out := [self.labels[place] for place in self.value if place not in value]:
            phrases.append(f"leave out {listed(left_out, MOST_MOVED)}")
        return phrases

    @property
    def as_usual(self) -> str:
        return "cast spells as listed"

    def written(self, value: SpellPlaces) -> Table:
        return {self.key: [self.labels[place] for place in value]}

    def held(self, value: SpellPlaces, made_for: Self) -> SpellPlaces:
        """Spells go by their names. One that is new here comes last, unless he casts only one, or none."""
        wanted = [made_for.labels[place] for place in value]
        kept = tuple(self.labels.index(label) for label in wanted if label in self.labels)
        if wanted and not kept:
            return tuple(self.value)
        new = (place for place in self.value if self.labels[place] not in made_for.labels)
        return (*kept, *new) if len(wanted) > 1 else kept

    def stats(self, value: SpellPlaces) -> dict[str, int]:
        return ranked(self.spells, value)

    @property
    def most(self) -> int:
        return MOST_SPELLS

    def uses(self, value: SpellPlaces) -> list[str]:
        return [f"{self.caster}'s {self.labels[place]}" for place in value[:MOST_MOVED]]

    def without(self, value: SpellPlaces, option: str) -> SpellPlaces:
        return tuple(place for place in value if [option] != self.uses((place,)))

    def favours(self, value: SpellPlaces) -> list[str]:
        return self.uses(value[:1]) if len(value) == 1 or value[:1] != self.value[:1] else []


class Timing(NamedTuple):
    crowd: int = 0  # the fewest enemies at whom an area is cast; 0 for any other spell, or one with its own condition
    healing_point: int = 0  # in QUARTERS; 0 leaves `heal_below` as it is


Timings = tuple[Timing, ...]  # for each spell of a caster


def _timing(spell: Spell) -> Timing:
    if spell.effect != "harm" or spell.attack.reach != AREA:
        return Timing()
    if not spell.attack.when:
        return Timing(crowd=1)
    found = _CROWD.fullmatch(spell.attack.when.text)  # any other condition may be a rule of the spell
    return Timing(crowd=int(found[1]) if found else 0)


@dataclass(frozen=True)
class SpellTiming(GroupChoice):
    key = "spells"
    caster: str
    enemies: int
    spells: tuple[Spell, ...]
    tables: list[Table] = field(compare=False)  # the spells as the file has them

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        spells = _sheet(around).spells
        timings = tuple(map(_timing, spells))
        if not any(timing.crowd or spell.effect == "restore" for timing, spell in zip(timings, spells, strict=True)):
            return None
        written = get(around.entry, cls.key)
        if isinstance(written, str):
            written = [{"effect": spell.effect} for spell in spells]
        tables = [{fold(key): value for key, value in table.items()} for table in as_list(written)]
        return cls(timings, around.name, sum(enemy.count for enemy in around.enemies), spells, tables)

    def alternatives(self, value: Timings) -> Iterator[Timings]:
        for place, spell in enumerate(self.spells[:MOST_MOVED]):
            others = [Timing(crowd=crowd) for crowd in CROWDS if value[place].crowd and crowd <= self.enemies]
            for point in range(1, QUARTERS) if spell.effect == "restore" else ():
                others.append(Timing(healing_point=0 if Fraction(point, QUARTERS) == spell.heal_below else point))
            yield from ((*value[:place], other, *value[place + 1 :]) for other in others)

    def _changed(self, value: Timings) -> Iterator[tuple[str, Timing]]:
        each = zip(spell_labels(self.spells), value, self.value, strict=True)
        return ((label, timing) for label, timing, before in each if timing != before)

    def phrases(self, value: Timings) -> list[str]:
        phrases = []
        for label, (crowd, healing_point) in self._changed(value):
            if healing_point:
                phrases.append(f"cast {label} on anyone under {healing_point / QUARTERS:.0%} Toughness")
            elif crowd > 1:
                phrases.append(f"cast {label} only at {crowd} or more enemies")
            else:
                phrases.append(f"cast {label} at any number of enemies")
        return phrases or ["time each spell as the file says"]

    def written(self, value: Timings) -> Table:
        tables = [dict(table) for table in self.tables]
        for table, (crowd, healing_point) in zip(tables, value, strict=True):
            if healing_point:
                table["heal_below"] = healing_point / QUARTERS
            if crowd:
                table.pop("when", None)
            if crowd > 1:
                table["when"] = f"me.enemies >= {crowd}"
        return {self.key: tables}

    def stats(self, value: Timings) -> dict[str, int]:
        stats = {}
        for spell, (crowd, healing_point) in zip(self.spells, value, strict=True):
            if crowd:
                stats[crowd_stat(spell.attack.key)] = crowd
            if spell.effect == "restore":
                stats[healing_stat(spell.attack.key)] = healing_point
        return stats

    @property
    def most(self) -> int:
        return max(*CROWDS, *(timing.crowd for timing in self.value))

    def widest(self) -> Table:
        return self.written(tuple(Timing(crowd=min(1, timing.crowd)) for timing in self.value))

    def favours(self, value: Timings) -> list[str]:
        return [f"{self.caster}'s {label}" for label, _ in self._changed(value)]


@dataclass(frozen=True)
class Disarming(GroupChoice):
    key, option = "disarm", "disarming"

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        sheet = _sheet(around)
        has_victim = any(isinstance(enemy, EldritchSheet) and enemy.unarmed for enemy in around.enemies)
        return cls(sheet.kit.disarms) if sheet.weapon and has_victim else None

    def alternatives(self, value: bool) -> Iterator[bool]:
        yield not value

    def phrases(self, value: bool) -> list[str]:
        return ["disarm whoever holds a weapon" if value else "attack, without trying to disarm"]

    def stats(self, value: bool) -> dict[str, int]:
        return {DISARMS: int(value)}

    def widest(self) -> Table:
        return {self.key: True}


@dataclass(frozen=True)
class Defending(GroupChoice):
    """`optimal` is never tried, because nobody could follow it at a table."""

    key, option, unused = "defend", "the tight defence", "largest"

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        written = _sheet(around).kit.defend
        return None if written == "optimal" else cls(written)

    def alternatives(self, value: str) -> Iterator[str]:
        yield "tight" if value == "largest" else "largest"

    def phrases(self, value: str) -> list[str]:
        return [f"defend with the {'largest pool' if value == 'largest' else 'smallest pool that is enough'}"]

    def stats(self, value: str) -> dict[str, int]:
        return {TIGHT: int(value == "tight")}

    def can_matter(self, numbers: Numbers) -> bool:
        return TIGHT in numbers.stats


CHOICES = (SpellOrder, SpellTiming, *IN_ANY_GAME, Disarming, Defending)

"""Gains: what changes a hero from one encounter on, such as training, loot or a lasting injury."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.groups import GroupEntry, as_entry
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.ruleset import Ruleset

NOT_GAINED = ("count", "npc", "from", "start", "conjured", "only_if")  # these say who is in the party, and how it began


class HeroChange(NamedTuple):
    """Keys that the file lays over a hero: his gains, or one encounter's changes."""

    hero: str
    path: Parts
    keys: Table

    @property
    def is_a_gain(self) -> bool:
        return self.path[-2] == "gains"


def read_gains(table: Table, path: Parts, party: Sequence[GroupEntry]) -> list[HeroChange]:
    """Those of the encounter at that path."""
    gains, names = [], [hero.name for hero in party]
    with at("gains"):
        for name, written in as_table(table.get("gains", {})).items():
            with at(name):
                if not (hero := find(name, names)):
                    raise unknown("hero", name, names)
                keys = as_entry(written)
                if key := next((key for key in keys if find(key, NOT_GAINED)), None):
                    raise InputError("a gain cannot change this.", key, syntax=f"Put it under [party.{hero}].")
                gains.append(HeroChange(hero, (*path, "gains", name), keys))
    return gains


def may_differ_by_route(data: Table, party: Sequence[GroupEntry], hero: str, name: str) -> bool:
    """Whether a route has gains for the hero, and he has something of that name before or after some of his gains."""
    encounters = [table for table in data["encounters"].values() if isinstance(table, dict)]
    gains = [(get(table, "route"), get(as_table(get(table, "gains", {})), hero)) for table in encounters]
    entries = [one.entry for one in party if one.name == hero]
    return any(route and keys for route, keys in gains) and fold(name) in fold(repr([entries, gains]))


def with_gains(hero: GroupEntry, gains: Sequence[HeroChange], rules: Ruleset, is_fresh: bool) -> GroupEntry:
    """The hero after those of the gains that are his. Unless he `is_fresh`, the day's losses replace his `start`."""
    for name, path, keys in gains:
        if name != hero.name:
            continue
        with at(*path[-2:]):
            entry = {key: value for key, value in merge(hero.entry, keys).items() if is_fresh or fold(key) != "start"}
            before, sheet = hero.sheet, rules.sheet(entry)
            if sheet.conduct.rolled_life != before.conduct.rolled_life:
                raise InputError("a gain cannot change life that is rolled, or make it rolled.", hint="Give numbers.")
            if sheet.dies_on_falling and not before.dies_on_falling:
                raise InputError("a gain cannot make a hero one who dies on going down, since they may be down.")
            if sheet.count == 1 and fold(sheet.entry.guards or "") == fold(hero.name):
                raise InputError("a combatant cannot guard themselves.", "guards", hint="Name an ally.")
        hero = replace(hero, entry=entry, sheet=sheet)
    return hero

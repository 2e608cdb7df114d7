"""The party of one encounter: heroes who are changed for it or left out of it, and guests."""

from collections.abc import Callable
from dataclasses import replace

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.api.entry import OF_A_PLAN
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.gains import HeroChange
from yarps_sim.scenarios.groups import GroupEntry, as_entry, read_group
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.rosters.bestiary import Bestiary
from yarps_sim.scenarios.ruleset import Ruleset

OfARoute = Callable[[str, str], bool]  # whether a hero has something of that name on some routes only


def _changed(hero: GroupEntry, written: object, rules: Ruleset, is_of_a_route: OfARoute) -> GroupEntry:
    changes, allowed = as_entry(written), dict.fromkeys([*rules.game.entry.CHANGEABLE, *rules.game.tactics])
    for key in changes:
        if not find(key, allowed):
            known = type(hero.sheet.entry).model_fields
            hint = f"It can change {', '.join(name for name in allowed if name in known)}."
            raise InputError(f"an encounter cannot change this of {hero.name}.", key, hint=hint)
    entry = merge(hero.entry, changes)
    try:
        sheet = rules.sheet(entry)
    except InputError as error:
        faulty = find(error.path[0], changes) if error.path and error.path[0] in OF_A_PLAN else None
        if not (faulty and error.unknown_name and is_of_a_route(hero.name, error.unknown_name)):
            raise
        # That part of a plan was made for the hero as another route leaves him.
        return _changed(hero, {other: changes[other] for other in changes if other != faulty}, rules, is_of_a_route)
    if sheet.entry.count not in (0, hero.sheet.count):
        raise InputError(f"an encounter can only leave {hero.name} out, with 0.", "count")
    if sheet.count == 1 and fold(sheet.entry.guards or "") == fold(hero.name):
        raise InputError("a combatant cannot guard themselves.", "guards", hint="Name an ally.")
    return replace(hero, entry=entry, sheet=sheet)


def _guest(name: str, written: object, party: list[GroupEntry], rules: Ruleset, bestiary: Bestiary) -> GroupEntry:
    given = as_entry(written)
    if not any(find(key, given) for key in ("from", "npc", *rules.game.entry.DEFINING)):
        error = unknown("hero", name, [hero.name for hero in party])
        error.syntax = "For a guest, give `npc = true`, or `from` and the name of a roster's row."
        raise error
    guest = read_group(name, {**given, find("npc", given) or "npc": get(given, "npc", True)}, rules, bestiary)
    return replace(guest, sheet=rules.guest_sheet(guest.entry))


def party_of(
    table: Table, party: list[GroupEntry], rules: Ruleset, bestiary: Bestiary, is_of_a_route: OfARoute
) -> list[GroupEntry]:
    """The heroes as the encounter has them, and then its guests. `party` must have been read under `rules`."""
    heroes, guests = {fold(hero.name): hero for hero in party}, []
    with at("party"):
        for name, written in as_table(table.get("party", {})).items():
            with at(name):
                if hero := heroes.get(fold(name)):
                    heroes[fold(name)] = _changed(hero, written, rules, is_of_a_route)
                else:
                    guests.append(_guest(name, written, party, rules, bestiary))
    return [*heroes.values(), *guests]


def changes_to_heroes(table: Table, path: Parts, party: list[GroupEntry]) -> list[HeroChange]:
    """What the encounter at that path lays over its heroes. `party_of` has checked it."""
    heroes, written = [hero.name for hero in party], table.get("party", {})
    return [HeroChange(hero, (*path, "party", name), written[name]) for name in written if (hero := find(name, heroes))]

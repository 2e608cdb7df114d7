"""The creatures that a scenario offers, and whether each can be set against its party."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold, get
from yarps_sim.combat.shape import PARTY
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.scenarios.encounters import Encounter, plain_fight
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.mentions import names_mentioned
from yarps_sim.scenarios.rosters.reading import read_roster
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import HERE, Scenario
from yarps_sim.scenarios.warnings import Prospects

UNIQUE = "unique"  # the tag of a creature of which there is only one
ROSTERS, BUNDLED, OWN_FOES = "the scenario's rosters", "the bundled bestiary", "the scenario's own foes"
CANNOT_BE_HURT = "the party cannot hurt them"
OF_THE_STORY = ("arrives", "conjured", "only_if")  # keys that say when a foe joins one encounter
WITH_OTHERS = ("flees", "guards")  # keys that can tie a foe to the rest of an encounter


@dataclass(frozen=True, eq=False)
class Creature:
    name: str
    entry: Table
    sheet: Sheet
    tags: frozenset[str]  # those that make a theme
    row: Row | None  # among the scenario's own. Without one, the changes must give the whole entry
    count: int | None = None  # how many there are in any encounter that has them, if a search may not choose


@dataclass(frozen=True)
class CreatureList:
    """Where some creatures come from, and each one's entry by its name."""

    source: str  # in words that can follow "from"
    entries: dict[str, Table]
    rows: dict[str, Row]  # of those that have one


class _UsingEveryRow(Scenario):
    """Making one tells a report to keep every row, since each has a say in what is drawn."""

    def rows_used(self) -> list[Row]:
        return list(self.bestiary.values())


def tag_words(written: object) -> frozenset[str]:
    """The folded words of some tags, however they are separated."""
    words = re.split(r"""[\s,;|/#\[\]"]+""", " ".join(map(str, as_list(written))))
    return frozenset(filter(None, map(fold, words)))


def tags_of(entry: Table) -> frozenset[str]:
    return tag_words(get(entry, "tags", ()))


def _names_used_by(group: GroupEntry, rules: Ruleset) -> set[str]:
    """The folded names of the combatants that a group's conditions and traits mention."""
    return names_mentioned(plain_fight([], [group], rules))


def read_creature(encounter: Encounter, name: str, entry: Table, row: Row | None = None) -> Creature:
    """Raise `InputError` for a creature that cannot be played there, or not without some other combatant."""
    party, alone = encounter.sides[PARTY], merge(entry, {"count": 1})
    sheet = encounter.rules.sheet(alone)
    heroes = {fold(called) for hero in party for called in (hero.name, *hero.member_names)}
    if _names_used_by(GroupEntry(name, alone, sheet), encounter.rules) - heroes:
        raise InputError("depends on another combatant")
    if sheet.conduct.npc:
        raise InputError("is an npc")
    if sheet.conjured:
        raise InputError("must be conjured")
    if not (sheet.possible_attacks([hero.sheet for hero in party]) or sheet.conduct.special_attacks):
        raise InputError("has no attack")
    tags = tags_of(entry)
    return Creature(name, entry, sheet, tags - {UNIQUE}, row, 1 if UNIQUE in tags else None)


def reason_of(error: InputError) -> str:
    return ": ".join(filter(None, (".".join(error.path), error.cause.removesuffix("."))))


def can_be_hurt(encounter: Encounter, creature: Creature) -> bool:
    foes = [GroupEntry(creature.name, creature.entry, creature.sheet)]
    return not any(Prospects(replace(encounter, sides=(encounter.sides[PARTY], foes)), PARTY).unhurt())


def standing_alone(group: GroupEntry, rules: Ruleset) -> Table:
    """The entry of one of a scenario's foes, without what ties them to their encounter."""
    dropped = (*OF_THE_STORY, *WITH_OTHERS) if _names_used_by(group, rules) else OF_THE_STORY
    return {key: value for key, value in group.entry.items() if fold(key) not in dropped}


def foes_of(scenario: Scenario, preferred: Sequence[GroupEntry] = ()) -> dict[str, GroupEntry]:
    """The scenario's own foes by name. Among namesakes, one that is `preferred` counts."""
    foes = [group for path, group in scenario.groups() if path[-2] == "foes"]
    return {group.name: group for group in (*foes, *preferred)}


def offer_of(scenario: Scenario, preferred: Sequence[GroupEntry] = ()) -> CreatureList:
    """Its rosters, or else the game's bestiary, or else its own foes. The rows of heroes are not offered."""
    heroes = {group.row for path, group in scenario.groups() if path[-2] == "party"}
    source, rows = ROSTERS, [row for row in scenario.bestiary.values() if row not in heroes]
    if rows:
        _UsingEveryRow([], scenario)
    elif names := scenario.game.forms.bestiaries:
        source, rows = BUNDLED, [row for name in names for row in read_roster(name, HERE, scenario.game).values()]
    else:
        foes = foes_of(scenario, preferred)
        return CreatureList(
            OWN_FOES, {name: standing_alone(group, scenario.ruleset) for name, group in foes.items()}, {}
        )
    return CreatureList(source, {row.name: row.entry for row in rows}, {row.name: row for row in rows})

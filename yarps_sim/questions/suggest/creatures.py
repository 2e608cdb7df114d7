"""The creatures that an encounter can be made of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, choose, fold, get, unknown
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.suggest.kinds import MOST_FOES
from yarps_sim.questions.suggest.slot import Creature, Foes, Slot, as_played
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.rosters.reading import read_roster
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.scenario import HERE, Scenario
from yarps_sim.scenarios.warnings import Prospects
from yarps_sim.stats.phrases import counted, listed

MOST_READ = 2500  # rows; of more, so many are drawn by lot
MOST_TAGS = 20
UNIQUE = "unique"  # the tag of a creature of which there is only one
WITH_OTHERS = ("arrives", "flees", "guards", "conjured")  # keys that can tie a foe to the rest of an encounter


class _UsingEveryRow(Scenario):
    """Making one tells a report to keep every row, since each has a say in what is drawn."""

    def rows_used(self) -> list[Row]:
        return list(self.bestiary.values())


@dataclass
class Candidates:
    """What a search may use, and what was left out."""

    source: str  # in words that can follow "from"
    star: Creature | None = None  # who is in every encounter
    creatures: list[Creature] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by name
    met: list[str] = field(default_factory=list)  # the unique, who are in another encounter
    unread: int = 0

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.unread:
            notes.append(f"{MOST_READ:,} rows were drawn by lot, and the other {self.unread:,} were not looked at.")
        if self.met:
            notes.append(f"Left out, as unique and already in another encounter: {listed(self.met, 4)}.")
        if self.skipped:
            reasons = [f"{name} ({reason})" for name, reason in sorted(self.skipped.items())]
            notes.append(f"Skipped {counted(len(reasons), 'row')} that cannot be played here: {listed(reasons, 4)}.")
        return notes


def tag_words(written: object) -> frozenset[str]:
    """The folded words of some tags, however they are separated."""
    words = re.split(r"""[\s,;|/#\[\]"]+""", " ".join(map(str, as_list(written))))
    return frozenset(filter(None, map(fold, words)))


def _tags_of(entry: Table) -> frozenset[str]:
    return tag_words(get(entry, "tags", ()))


def _read(slot: Slot, name: str, entry: Table, row: Row | None) -> Creature:
    """Raise `InputError` for a creature that cannot be played, or not without some other combatant."""
    rules, party = slot.rules, slot.encounter.sides[PARTY]
    alone = merge(entry, {"count": 1})
    sheet = rules.sheet(alone)
    group = GroupEntry(name, alone, sheet)
    heroes = {fold(called) for hero in party for called in (hero.name, *hero.member_names)}
    if slot.names_used_by(group) - heroes:
        raise InputError("depends on another combatant")
    if sheet.conduct.npc:
        raise InputError("is an npc")
    if sheet.conjured:
        raise InputError("must be conjured")
    if not (sheet.possible_attacks([hero.sheet for hero in party]) or sheet.conduct.special_attacks):
        raise InputError("has no attack")
    tags = _tags_of(entry)
    return Creature(name, entry, sheet, tags - {UNIQUE}, row, 1 if UNIQUE in tags else None)


def _reason(error: InputError) -> str:
    return ": ".join(filter(None, (".".join(error.path), error.cause.removesuffix("."))))


def _can_be_hurt(slot: Slot, creature: Creature) -> bool:
    foes = [GroupEntry(creature.name, creature.entry, creature.sheet)]
    encounter = replace(slot.encounter, sides=(slot.encounter.sides[PARTY], foes))
    return not any(Prospects(encounter, PARTY).unhurt())


def _standing_alone(slot: Slot, group: GroupEntry) -> Table:
    """The entry of one of the scenario's foes, without what ties them to the others of their encounter."""
    is_tied = slot.names_used_by(group)
    dropped = WITH_OTHERS if is_tied else ("arrives", "conjured")
    return {key: value for key, value in group.entry.items() if fold(key) not in dropped}


def _foes_of(slot: Slot) -> dict[str, Table]:
    return {name: _standing_alone(slot, group) for name, group in _groups_of_foes(slot).items()}


def _groups_of_foes(slot: Slot) -> dict[str, GroupEntry]:
    """The scenario's own foes by name. Among namesakes, the one in the slot counts."""
    foes = [group for path, group in slot.scenario.groups() if path[-2] == "foes"]
    return {group.name: group for group in (*foes, *slot.old.values())}


def _met_elsewhere(slot: Slot) -> set[str]:
    """The folded names of those who are in the scenario whatever fills the slot, and of their rows."""
    groups = [group for path, group in slot.scenario.groups() if path not in slot.old and group.sheet.count]
    return {fold(group.name) for group in groups} | {fold(group.row.name) for group in groups if group.row}


def _offered(slot: Slot) -> tuple[str, dict[str, tuple[Table, Row | None]]]:
    """Where the creatures come from, and each one's entry and row. The rows of heroes are not offered."""
    scenario = slot.scenario
    heroes = {group.row for path, group in scenario.groups() if path[-2] == "party"}
    if rows := [row for row in scenario.bestiary.values() if row not in heroes]:
        _UsingEveryRow([], scenario)
        return "the scenario's rosters", {row.name: (row.entry, row) for row in rows}
    if names := scenario.game.forms.bestiaries:
        rosters = (read_roster(name, HERE, scenario.game) for name in names)
        return "the bundled bestiary", {row.name: (row.entry, None) for roster in rosters for row in roster.values()}
    return "the scenario's own foes", {name: (entry, None) for name, entry in _foes_of(slot).items()}


def _star(slot: Slot, name: str, offered: dict[str, tuple[Table, Row | None]]) -> Creature:
    """The creature to build round. A foe whom the scenario has written out or changed is taken as it has them."""
    foes = _foes_of(slot)
    known = {row.name: (row.entry, row) for row in slot.scenario.bestiary.values()} | offered
    proper = choose("creature", name, dict.fromkeys([*foes, *known]))
    entry, row = get(known, proper, ({}, None))
    if proper in foes and as_played(foes[proper]) != as_played(entry):
        entry, row = {"tags": sorted(_tags_of(entry))} | foes[proper], None
    try:
        star = _read(slot, proper, entry, row)
    except InputError as error:
        raise InputError(f"{proper} cannot be played here ({_reason(error)}).") from None
    written = _groups_of_foes(slot)[proper].sheet.count if proper in foes else 1
    count = star.count or max(1, written)
    return replace(star, count=count if count <= MOST_FOES else None)


def _with_tags(entries: dict[str, Table], given: object, source: str) -> list[str]:
    """The names of the entries that have every one of the tags."""
    wanted = tag_words(given)
    if not 0 < len(wanted) <= MOST_TAGS:
        raise InputError(f"give from 1 to {MOST_TAGS} words.")
    tags = {name: _tags_of(entry) for name, entry in entries.items()}
    known = sorted(set().union(*tags.values()))
    if not known:
        raise InputError(f"nothing in {source} has a tag. Give a roster a `tags` column.")
    for word in sorted(wanted.difference(known)):
        raise unknown("tag", word, known)
    if not (names := [name for name in entries if wanted <= tags[name]]):
        raise InputError(f"no row has all of {listed([shown(word) for word in sorted(wanted)])}.")
    return names


def read_pool(slot: Slot, star: str | None, tags: str | Sequence[str] | None, chance: Random) -> Candidates:
    source, offered = _offered(slot)
    pool, names = Candidates(source), list(offered)
    if star is not None:
        with at("with"):
            pool.star = _star(slot, star, offered)
    slot.check_objectives(pool.star)
    if as_list(() if tags is None else tags):
        with at("tag"):
            names = _with_tags({name: entry for name, (entry, _) in offered.items()}, tags, source)
    if pool.star:
        names = [name for name in names if fold(name) != fold(pool.star.name)]
    met = _met_elsewhere(slot)
    pool.met = [name for name in names if fold(name) in met and UNIQUE in _tags_of(offered[name][0])]
    names = [name for name in names if name not in pool.met]
    names.sort(key=lambda _: chance.random())
    pool.unread = max(0, len(names) - MOST_READ)
    for name in names[:MOST_READ]:
        try:
            pool.creatures.append(_read(slot, name, *offered[name]))
        except InputError as error:
            pool.skipped[name] = _reason(error)
    return pool


def fit_to_fight(slot: Slot, pool: Candidates, creatures: Iterable[Creature]) -> list[Creature]:
    """Those that pass the slower checks, which are made only of a shortlist. The others are noted as skipped."""
    fit = []
    for creature in creatures:
        try:
            slot.filled((Foes(creature, 1),))
        except InputError as error:
            pool.skipped[creature.name] = _reason(error)
            continue
        if creature is pool.star or _can_be_hurt(slot, creature):
            fit.append(creature)
        else:
            pool.skipped[creature.name] = "the party cannot hurt them"
    return fit

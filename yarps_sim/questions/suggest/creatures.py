"""The creatures that an encounter can be made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, as_list, choose, fold, get, unknown
from yarps_sim.questions.shared.creatures.candidates import (
    CANNOT_BE_HURT,
    UNIQUE,
    Creature,
    CreatureList,
    can_be_hurt,
    foes_of,
    offer_of,
    read_creature,
    reason_of,
    standing_alone,
    tag_words,
    tags_of,
)
from yarps_sim.questions.suggest.kinds import MOST_FOES
from yarps_sim.questions.suggest.slot import Foes, Slot, as_played
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.stats.phrases import counted, listed

MOST_READ = 2500  # rows; of more, so many are drawn by lot
MOST_TAGS = 20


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


def _met_elsewhere(slot: Slot) -> set[str]:
    """The folded names of those who are in the scenario whatever fills the slot, and of their rows."""
    groups = [group for path, group in slot.scenario.groups() if path not in slot.old and group.sheet.count]
    return {fold(group.name) for group in groups} | {fold(group.row.name) for group in groups if group.row}


def _own_row(slot: Slot, name: str, offer: CreatureList) -> Row | None:
    """The scenario's row of that name, unless what is offered under it comes from elsewhere."""
    row = slot.scenario.bestiary.get(fold(name))
    return row if name not in offer.entries or offer.rows.get(name) is row else None


def _star(slot: Slot, name: str, offer: CreatureList) -> Creature:
    """The creature to build round. A foe whom the scenario has written out or changed is taken as it has them."""
    foes = foes_of(slot.scenario, list(slot.old.values()))
    known = {row.name: row.entry for row in slot.scenario.bestiary.values()} | offer.entries
    proper = choose("creature", name, dict.fromkeys([*foes, *known]))
    entry, row = get(known, proper, {}), _own_row(slot, proper, offer)
    if proper in foes and as_played(own := standing_alone(foes[proper], slot.rules)) != as_played(entry):
        entry, row = {"tags": sorted(tags_of(entry))} | own, None
    try:
        star = read_creature(slot.encounter, proper, entry, row)
    except InputError as error:
        raise InputError(f"{proper} cannot be played here ({reason_of(error)}).") from None
    count = star.count or max(1, foes[proper].sheet.count if proper in foes else 1)
    return replace(star, count=count if count <= MOST_FOES else None)


def _with_tags(entries: dict[str, Table], given: object, source: str) -> list[str]:
    """The names of the entries that have every one of the tags."""
    wanted = tag_words(given)
    if not 0 < len(wanted) <= MOST_TAGS:
        raise InputError(f"give from 1 to {MOST_TAGS} words.")
    tags = {name: tags_of(entry) for name, entry in entries.items()}
    known = sorted(set().union(*tags.values()))
    if not known:
        raise InputError(f"nothing in {source} has a tag. Give a roster a `tags` column.")
    for word in sorted(wanted.difference(known)):
        raise unknown("tag", word, known)
    if not (names := [name for name in entries if wanted <= tags[name]]):
        raise InputError(f"no row has all of {listed([shown(word) for word in sorted(wanted)])}.")
    return names


def read_pool(slot: Slot, star: str | None, tags: str | Sequence[str] | None, chance: Random) -> Candidates:
    offer = offer_of(slot.scenario, list(slot.old.values()))
    pool, names = Candidates(offer.source), list(offer.entries)
    if star is not None:
        with at("with"):
            pool.star = _star(slot, star, offer)
    slot.check_objectives(pool.star)
    if as_list(() if tags is None else tags):
        with at("tag"):
            names = _with_tags(offer.entries, tags, offer.source)
    if pool.star:
        names = [name for name in names if fold(name) != fold(pool.star.name)]
    met = _met_elsewhere(slot)
    pool.met = [name for name in names if fold(name) in met and UNIQUE in tags_of(offer.entries[name])]
    names = [name for name in names if name not in pool.met]
    names.sort(key=lambda _: chance.random())
    pool.unread = max(0, len(names) - MOST_READ)
    for name in names[:MOST_READ]:
        try:
            pool.creatures.append(read_creature(slot.encounter, name, offer.entries[name], _own_row(slot, name, offer)))
        except InputError as error:
            pool.skipped[name] = reason_of(error)
    return pool


def fit_to_fight(slot: Slot, pool: Candidates, creatures: Iterable[Creature]) -> list[Creature]:
    """Those that pass the slower checks, which are made only of a shortlist. The others are noted as skipped."""
    fit = []
    for creature in creatures:
        try:
            slot.filled((Foes(creature, 1),))
        except InputError as error:
            pool.skipped[creature.name] = reason_of(error)
            continue
        if creature is pool.star or can_be_hurt(slot.encounter, creature):
            fit.append(creature)
        else:
            pool.skipped[creature.name] = CANNOT_BE_HURT
    return fit

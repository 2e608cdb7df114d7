"""A scenario's sides and encounters, as read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, fold, get, unknown
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.api.entry import highest, read_whole_or_dice
from yarps_sim.games.api.occasion import HazardEntry
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.validation import as_table, known_keys, read_text, validate
from yarps_sim.games.traits.library import Library
from yarps_sim.scenarios.encounter_keys import DECLARED, ENCOUNTER_KEYS, Circumstances, read_circumstances
from yarps_sim.scenarios.files.layers import KEYS
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.rosters.bestiary import Bestiary, row_for
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.ruleset import Ruleset

# These keys of a combatant, and his tactics, say nothing of what he is.
ONLY_PLACING = {"count", "start", "conjured", "line", "arrives", "flees", "guards", "notes"}
_OF_THE_SCENARIO = set(KEYS) - {"system", "title", "description", "traits", "notes"}


@dataclass(frozen=True)
class Group:
    """One entry of a side: `count` combatants who are alike."""

    name: str
    entry: Table
    sheet: Sheet
    row: Row | None = None  # that he starts from

    @property
    def member_names(self) -> list[str]:
        if self.sheet.count == 1:
            return [self.name]
        return [f"{self.name} {number}" for number in range(1, self.sheet.count + 1)]


@dataclass(frozen=True)
class Encounter:
    name: str
    sides: tuple[list[Group], list[Group]]
    circumstances: Circumstances
    rest: object  # None in the first
    hazard: HazardEntry | None = None
    brought: tuple[Trait, ...] = ()  # the lasting conditions that the party may be under as it begins
    lasted: tuple[str, ...] = ()  # the lasting traits that go on from earlier encounters, conditions among them
    renewed: tuple[str, ...] = ()  # and those that its rest starts afresh

    @property
    def traits(self) -> list[Trait]:
        """The traits of all who take part."""
        sheets = (group.sheet for side in self.sides for group in side if group.sheet.count)
        return [trait for sheet in sheets for trait in sheet.conduct.every_trait]

    def conditions(self, library: Library) -> tuple[Trait, ...]:
        """Every condition that anyone in the encounter can be under."""
        return library.conditions(self.traits, self.brought)

    def lasting(self, library: Library) -> tuple[str, ...]:
        """The traits whose counters and remaining turns the party carries into the next encounter."""
        here = (trait.name for trait in (*self.traits, *self.conditions(library)) if trait.lasting)
        return tuple(sorted({*self.lasted, *here}))

    @property
    def is_ready(self) -> bool:
        """Whether it has both its sides."""
        return bool(head_count(self.sides[0]) and (head_count(self.sides[1]) or self.hazard))

    def sentences(self) -> Iterator[str]:
        """What an answer says of its circumstances."""
        head_counts = [head_count(side) for side in self.sides]
        for name, key in DECLARED.items():
            if (value := getattr(self.circumstances, name)) and (key.for_hazards or not self.hazard):
                yield from key.sentences(value, head_counts)

    def is_read_like(self, other: "Encounter") -> bool:
        """Whether it has the very same sheets, in the same circumstances."""
        return self._as_read() == other._as_read()

    def _as_read(self) -> tuple[object, ...]:
        sheets = [[(group.name, id(group.sheet)) for group in side] for side in self.sides]
        return (
            self.name,
            sheets,
            self.circumstances,
            repr(self.rest),
            self.hazard,
            self.brought,
            self.lasted,
            self.renewed,
        )


def written_sides(data: Table) -> dict[Parts, Table]:
    """The party and each encounter's foes, by their paths. What is no table is left out, to be refused when read."""
    sides: dict[Parts, Any] = {("party",): data.get("party", {})}
    if "encounters" not in data:
        sides["foes",] = data.get("foes", {})
    for name, encounter in data.get("encounters", {}).items():
        if isinstance(encounter, dict):
            sides["encounters", name, "foes"] = get(encounter, "foes", {})
    return {path: side for path, side in sides.items() if isinstance(side, dict)}


def check_count(combatants: int) -> None:
    if combatants > limits.COMBATANTS:
        raise InputError(f"{combatants:,} combatants are past the limit of {limits.COMBATANTS}. Lower a count.")


def _written_count(name: str, given: object, bestiary: Bestiary) -> int:
    """The most members that an entry can have. A bad count gives 0, and is refused when the sheet is read."""
    if isinstance(given, dict):
        count = get(given, "count")
        if count is None and (row := row_for(name, given, bestiary)):
            count = get(row.entry, "count")
        if count is None:
            return 1
        with suppress(InputError):
            return highest(read_whole_or_dice(count, 0, limits.COMBATANTS))
    return 0


def check_sizes(data: Table, bestiary: Bestiary) -> None:
    """Refuse a fight that is too large, before the slow reading of sheets. One side alone is not yet a fight."""
    if "encounters" in data and not 0 < len(data["encounters"]) <= limits.ENCOUNTERS:
        raise InputError(f"a series has from 1 to {limits.ENCOUNTERS} encounters.", "encounters")
    heroes = 0
    for path, side in written_sides(data).items():
        if len(side) > 2 * limits.COMBATANTS:  # some may have a count of 0
            raise InputError(f"a fight is limited to {limits.COMBATANTS} combatants.", *path)
        count = sum(_written_count(name, given, bestiary) for name, given in side.items())
        if path == ("party",):
            heroes = count
        elif heroes and count:
            with at(*path[:-1]):
                check_count(heroes + count)


def _read_group(name: str, given: object, rules: Ruleset, bestiary: Bestiary) -> Group:
    if not isinstance(given, dict):
        raise InputError(
            f"{shown(given)} should be a combatant's keys.", syntax="Put them under a heading like [foes.Orc]."
        )
    written = {key: value for key, value in as_table(given).items() if fold(key) != "from"}
    for key in written:
        if fold(key) in _OF_THE_SCENARIO:
            raise InputError("this belongs to the whole scenario.", key, syntax="Move it above the first [heading].")
    row, keys = row_for(name, given, bestiary), set(map(fold, written))
    if not row:
        kind = get(given, "from")
        if kind is not None or (bestiary and keys <= ONLY_PLACING | rules.game.tactics.keys()):
            raise unknown("roster row", kind or name, (other.name for other in bestiary.values()))
    entry = merge(row.entry, written) if row else written
    try:
        sheet = rules.sheet(entry)
        if sheet.count == 1 and fold(sheet.entry.guards or "") == fold(name):
            raise InputError("a combatant cannot guard themselves.", "guards", hint="Name an ally.")
    except InputError as error:
        if row and not (error.path and fold(error.path[0]) in keys):
            error.source = row.source_of(error.path)
        raise
    return Group(read_text(name), entry, sheet, row)


def read_side(table: Table, side: str, rules: Ruleset, bestiary: Bestiary) -> list[Group]:
    groups = []
    with at(side):
        for name, given in as_table(table.get(side, {})).items():
            with at(name):
                groups.append(_read_group(name, given, rules, bestiary))
    return groups


def _read_hazard(written: object) -> HazardEntry:
    hazard = validate(HazardEntry, written)
    if hazard.damage.bounds[1] < 0:
        raise InputError(f"{shown(hazard.damage.text)} is always below 0. Give damage that can hurt.", "damage")
    return hazard


def _following(encounter: Encounter, before: Encounter, library: Library) -> Encounter:
    """The encounter, with what lasts from the one before and what its rest renews."""
    with at("rest", "traits"):
        written = get(encounter.rest, "traits") if isinstance(encounter.rest, dict) else None
        names = [trait.name for trait in library.renewed(written)]
    lasting = before.lasting(library)
    return replace(
        encounter,
        brought=tuple(trait for trait in before.conditions(library) if trait.lasting and trait.name not in names),
        lasted=tuple(name for name in lasting if name not in names),
        renewed=tuple(name for name in lasting if name in names),
    )


def read_series(data: Table, party: list[Group], rules: Ruleset, bestiary: Bestiary) -> Iterator[Encounter]:
    if "foes" in data:
        syntax = "Put them under a heading like [encounters.Ford.foes.Orc]."
        raise InputError("in a series each encounter has its own foes.", "foes", syntax=syntax)
    for group in party:
        if group.sheet.conduct.rolled_count:
            raise InputError("in a series the party's count cannot be rolled.", "party", group.name, "count")
    defaults: Table = {key: data[key] for key in DECLARED if key in data and DECLARED[key].inherited}
    before: Encounter | None = None
    for index, (name, written) in enumerate(data["encounters"].items()):
        with at("encounters", name):
            table = merge(defaults, known_keys(written, ENCOUNTER_KEYS))
            if table.get("rest") and not index:
                raise InputError("nothing comes before the first encounter. Use `start` on a combatant.", "rest")
            foes = read_side(table, "foes", rules, bestiary)
            rest = table.get("rest", {}) if index else None
            with at("hazard"):
                hazard = _read_hazard(table["hazard"]) if "hazard" in table else None
                if hazard and foes:
                    raise InputError("a hazard has no foes. Make it an encounter of its own.")
            encounter = Encounter(read_text(name), (party, foes), read_circumstances(table), rest, hazard)
            before = _following(encounter, before, rules.library) if before else encounter
            yield before


def head_count(groups: Sequence[Group]) -> int:
    """The number of combatants, leaving out those who wait to be conjured."""
    return sum(group.sheet.count for group in groups if not group.sheet.conjured)


def retreat_at(encounter: Encounter, side: int) -> int:
    """How many down make the side leave; 0 for never."""
    return encounter.circumstances.retreat.limit(side, head_count(encounter.sides[side]))

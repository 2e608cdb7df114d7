"""A scenario's encounters, as read."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.games.api.entry import highest, read_whole_or_dice
from yarps_sim.games.api.occasion import CheckEntry, HazardEntry
from yarps_sim.games.api.validation import known_keys, read_text, validate
from yarps_sim.games.traits.library import Library
from yarps_sim.scenarios.changed_party import changes_to_heroes, party_of
from yarps_sim.scenarios.encounter_keys import (
    DECLARED,
    ENCOUNTER_KEYS,
    Circumstances,
    KeyContext,
    Objective,
    read_circumstances,
)
from yarps_sim.scenarios.gains import HeroChange, may_differ_by_route, read_gains, with_gains
from yarps_sim.scenarios.groups import GroupEntry, head_count, read_side
from yarps_sim.scenarios.now.state import Now
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.rosters.bestiary import Bestiary, row_for
from yarps_sim.scenarios.routes import lies_on
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.phrases import counted, listed


def is_a_pause(keys: Iterable[str]) -> bool:
    """Whether an encounter with these keys is only a rest or gains, which some days or routes have and others lack."""
    given = set(map(fold, keys)) - {"notes", "goes_on", "party", "rules"}
    gives, when = {"rest", "gains"}, {"only_if", "route"}
    return given <= gives | when and bool(given & gives and given & when)


@dataclass(frozen=True)
class Encounter:
    name: str
    sides: tuple[list[GroupEntry], list[GroupEntry]]
    circumstances: Circumstances
    rules: Ruleset  # the scenario's, with its own laid over them
    rest: object = None  # None in the first
    hazard: HazardEntry | None = None
    brought: tuple[Trait, ...] = ()  # the lasting conditions that the party may be under as it begins
    lasted: tuple[str, ...] = ()  # the lasting traits that go on from earlier encounters, conditions among them
    renewed: tuple[str, ...] = ()  # and those that its rest starts afresh
    sitting_out: tuple[GroupEntry, ...] = ()  # the heroes whom it leaves out, as they are in the rest of the day
    can_be_skipped: bool = False
    replaced: tuple[GroupEntry, ...] = ()  # the heroes whose place a build has taken
    own_keys: frozenset[str] = frozenset()  # in a series, those that it gives itself and does not take from the file
    now: Now | None = None  # how things stand in it, if it is in progress
    is_later: bool = False  # whether it is in progress, and earlier encounters are behind
    path: Parts = ()  # to its keys in the file
    hero_changes: tuple[HeroChange, ...] = ()  # the gains so far, and then its own changes
    before_gains: tuple[GroupEntry, ...] = ()  # the heroes who gain something here, as they were
    may_follow_a_defeat: bool = False
    remembered: tuple[str, ...] = ()  # what later conditions read of it
    past: Mapping[str, str] = field(default_factory=dict)  # the endings of earlier ones that are given, and not played

    def where_written(self, hero: str, key: str) -> Parts:
        """The path to the table that gives a hero this key here."""
        changes = (one.path for one in reversed(self.hero_changes) if one.hero == hero and find(key, one.keys))
        return next(changes, ("party", hero))

    def gained(self) -> list[tuple[Parts, GroupEntry]]:
        """Each hero whose gains begin here, as he then is, with their path."""
        gains = [change for change in self.hero_changes if change.path[:-1] == (*self.path, "gains")]
        were = {hero.name: hero for hero in self.before_gains}
        return [(one.path, with_gains(were[one.hero], [one], self.rules, False)) for one in gains if one.hero in were]

    @property
    def heroes(self) -> list[GroupEntry]:
        """The day's own party, as it is here. One who is left out comes twice, and last as he is elsewhere."""
        return [one for one in (*self.sides[PARTY], *self.sitting_out) if not one.sheet.conduct.guest]

    def is_gone(self, side: int, name: str) -> bool:
        """Whether that member, or all of that group, is out of this fight for good before it is played."""
        return bool(self.now and self.now.is_gone(side, name))

    def still_in(self, side: int) -> list[GroupEntry]:
        return [group for group in self.present[side] if not self.is_gone(side, group.name)]

    @cached_property
    def present(self) -> list[list[GroupEntry]]:
        """Each side's groups, without those whose count is 0."""
        return [[group for group in groups if group.sheet.count] for groups in self.sides]

    @property
    def doorway(self) -> tuple[str, ...]:
        """Those who are named to hold its doorway, if it has one."""
        return self.circumstances.doorway if self.is_fight and self.circumstances.frontage else ()

    def objectives(self) -> dict[str, Objective]:
        """Its `wins` and `loses`, where they count. Of an encounter that is skipped, only the file's `loses` does."""
        wins, loses = self.circumstances.wins, self.circumstances.loses
        if self.is_skipped and "loses" in self.own_keys:
            loses = None
        return {key: one for key, one in (("wins", wins if self.is_fight else None), ("loses", loses)) if one}

    @property
    def is_skipped(self) -> bool:
        """Whether it is one of a series, and is a pause or has only foes with a count of 0."""
        foes = self.sides[FOES]
        return self.can_be_skipped and (bool(foes) or self.is_a_pause) and not any(group.sheet.count for group in foes)

    @property
    def is_a_pause(self) -> bool:
        return is_a_pause(self.own_keys)

    def conditions_beforehand(self) -> dict[str, Script]:
        """Its `only_if` and `surprised_if`, where they count."""
        given = self.circumstances
        surprised_if = given.surprised_if if self.is_fight and given.surprised in SIDES else None
        return {key: one for key, one in (("only_if", given.only_if), ("surprised_if", surprised_if)) if one}

    @property
    def is_fight(self) -> bool:
        return not (self.hazard or self.is_skipped)

    def tests(self) -> dict[str, CheckEntry | Fraction]:
        """Each of its checks that counts, by its key."""
        given = self.circumstances
        tests = {
            "hazard": self.hazard,
            "avoid_check": None if self.is_skipped else given.avoid_check,
            "surprise_check": given.surprise_check if self.is_fight and given.surprised in SIDES else None,
        }
        return {key: test for key, test in tests.items() if test is not None}

    @property
    def traits(self) -> list[Trait]:
        """The traits of all who take part."""
        sheets = (group.sheet for side in (*self.sides, self.sitting_out) for group in side if group.sheet.count)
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
        return bool(head_count(self.sides[0]) and (head_count(self.sides[1]) or not self.is_fight))

    def sentences(self) -> Iterator[str]:
        """What an answer says of its circumstances."""
        if self.is_skipped and not self.is_a_pause:
            yield "It is skipped, since every foe has a count of 0."
            return
        context = KeyContext(self.circumstances, [head_count(side) for side in self.sides])
        for name, key in DECLARED.items():
            value = getattr(self.circumstances, name)
            if value != Circumstances.model_fields[name].default and (key.for_hazards or self.is_fight):
                yield from key.sentences(value, context)
        if self.sitting_out:
            yield f"Left out of it: {listed([hero.name for hero in self.sitting_out])}."

    def is_read_like(self, other: "Encounter") -> bool:
        """Whether it has the very same sheets, in the same circumstances."""
        return self._as_read() == other._as_read()

    def _as_read(self) -> tuple[object, ...]:
        sides = (*self.sides, self.sitting_out, self.before_gains)
        sheets = [[(group.name, id(group.sheet)) for group in side] for side in sides]
        return (
            self.name,
            sheets,
            self.circumstances,
            repr(self.rest),
            self.hazard,
            self.brought,
            self.lasted,
            self.renewed,
            self.own_keys,
            self.now,
            self.is_later,
            self.may_follow_a_defeat,
            self.remembered,
            self.past,
            self.rules,
        )


def plain_fight(party: list[GroupEntry], foes: list[GroupEntry], rules: Ruleset) -> Encounter:
    """An encounter with no name and no circumstances."""
    return Encounter("", (party, foes), read_circumstances({}), rules)


def written_sides(data: Table) -> dict[Parts, Table]:
    """Each `party` and `foes`, by its path. What is no table is left out, to be refused when it is read."""
    sides: dict[Parts, Any] = {("party",): data.get("party", {})}
    if "encounters" not in data:
        sides["foes",] = data.get("foes", {})
    for name, encounter in data.get("encounters", {}).items():
        if isinstance(encounter, dict):
            if changed := get(encounter, "party"):
                sides["encounters", name, "party"] = changed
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
        elif path[-1] == "party":
            with at(*path[:-1]):
                check_count(count)
        elif heroes and count:
            with at(*path[:-1]):
                check_count(heroes + count)


def _read_hazard(written: object) -> HazardEntry:
    hazard = validate(HazardEntry, written)
    if hazard.damage.bounds[1] < 0:
        raise InputError(f"{shown(hazard.damage.text)} is always below 0. Give damage that can hurt.", "damage")
    return hazard


def _check_needs(hazard: HazardEntry, party: list[GroupEntry]) -> None:
    everyone = sum(group.sheet.count for group in party if not group.sheet.conjured)
    checkers = everyone if fold(hazard.who) == "each" else 1
    if party and hazard.needs > hazard.tries * checkers:
        tries = "1 try" if hazard.tries == 1 else f"{hazard.tries} tries"
        who = f"{checkers} make {tries} each" if checkers > 1 else f"one makes {tries}"
        problem = f"{counted(hazard.needs, 'check')} can never pass, since {who}."
        raise InputError(problem, "needs", hint="Lower `needs`, or raise `tries`.")


def following(encounter: Encounter, before: Encounter, library: Library) -> Encounter:
    """The encounter, with what lasts from the one before and what its rest renews."""
    with at("rest", "traits"):
        written = get(encounter.rest, "traits") if isinstance(encounter.rest, dict) else None
        names = [trait.name for trait in library.renewed(written)]
    lasting = before.lasting(library)
    ended = [] if encounter.circumstances.only_if else names  # a rest that may be passed over ends nothing for sure
    return replace(
        encounter,
        may_follow_a_defeat=before.may_follow_a_defeat or before.circumstances.goes_on,
        brought=tuple(trait for trait in before.conditions(library) if trait.lasting and trait.name not in ended),
        lasted=tuple(name for name in lasting if name not in ended),
        renewed=tuple(name for name in lasting if name in names),
    )


def _read_encounter(
    name: str,
    table: Table,
    data: Table,
    party: list[GroupEntry],
    day: Ruleset,
    rows: Bestiary,
    before: Encounter | None,
) -> Encounter:
    rules, path = day.for_encounter(table.get("rules", {})), ("encounters", name)
    if rules is not day:
        party = read_side(data, "party", rules, rows)
    earlier = [change for change in before.hero_changes if change.is_a_gain] if before else []
    gains, is_of_a_route = read_gains(table, path, party), partial(may_differ_by_route, data, party)
    party = [with_gains(hero, earlier, rules, is_fresh=False) for hero in party]
    before_gains = tuple(hero for hero in party if any(gain.hero == hero.name for gain in gains))
    party = [with_gains(hero, gains, rules, is_fresh=not before) for hero in party]
    here, foes = party_of(table, party, rules, rows, is_of_a_route), read_side(table, "foes", rules, rows)
    with at("hazard"):
        hazard = _read_hazard(table["hazard"]) if "hazard" in table else None
        if hazard and foes:
            raise InputError("a hazard has no foes. Make it an encounter of its own.")
        if hazard:
            _check_needs(hazard, here)
    return Encounter(
        read_text(name),
        (here, foes),
        read_circumstances(table),
        rules,
        table.get("rest", {}),
        hazard,
        sitting_out=tuple(hero for hero, now in zip(party, here, strict=False) if hero.sheet.count > now.sheet.count),
        can_be_skipped=True,
        path=path,
        hero_changes=(*earlier, *gains, *changes_to_heroes(table, path, party)),
        before_gains=before_gains,
    )


def _check_keys(given: Table) -> None:
    """Refuse keys of an encounter that do not go together."""
    if given.keys() == {"rest"}:
        raise InputError("a rest is no encounter of its own.", "rest", hint="Put it in the one that follows.")
    if "gains" in given and given.keys() <= {"gains", "rest", "notes"}:
        raise InputError("gains are no encounter of their own.", "gains", hint="Put them in the one that follows.")
    if given.get("gains") and fold(str(given.get("only_if", False))) != "false":
        hint = "Put them in an encounter that is always played, or on a route."
        raise InputError("an encounter with `only_if` cannot have gains.", "gains", hint=hint)
    for key in ("wins", "frontage", "doorway", "surprised_if", "surprise_check") if "hazard" in given else ():
        if given.get(key):
            raise InputError("a hazard is no fight, so this would do nothing.", key, hint="Remove it.")


def _check_first(given: Table, is_first_in_file: bool, party: list[GroupEntry], route: str) -> None:
    """A rest that only another route leads up to has nothing to give back, unless a hero starts hurt."""
    if given.get("rest") and is_first_in_file:
        raise InputError("nothing comes before the first encounter. Use `start` on a combatant.", "rest")
    if given.get("rest") and any(get(hero.entry, "start") for hero in party):
        raise InputError(f"nothing comes before this on the route {route}. Use `start` on a combatant.", "rest")


def read_series(
    data: Table, party: list[GroupEntry], rules: Ruleset, bestiary: Bestiary, route: str
) -> Iterator[Encounter]:
    """The encounters that lie on that route, or on none."""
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
            given = known_keys(written, ENCOUNTER_KEYS)
            if not lies_on(given, route):
                continue
            if not before:
                _check_first(given, not index, party, route)
            _check_keys(given)
            # An objective of its own must not take the file's words.
            table = merge(defaults, given) | {key: given[key] for key in ("wins", "loses") if key in given}
            encounter = _read_encounter(name, table, data, party, rules, bestiary, before)
            encounter = replace(encounter, own_keys=frozenset(given))
            before = following(encounter, before, rules.library) if before else replace(encounter, rest=None)
            yield before


def retreat_at(encounter: Encounter, side: int) -> int:
    """How many down make the side leave; 0 for never."""
    return encounter.circumstances.retreat.limit(side, head_count(encounter.sides[side]))

"""A scenario: loaded, validated, and copied with changes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, choose, find, fold, get, nearest, unknown
from yarps_sim.combat.shape import PARTY, SIDES, Combat, Schedule
from yarps_sim.games.api.game import Game, game_called, game_names
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.games.api.sheet import words_read
from yarps_sim.games.api.validation import as_table, read_text
from yarps_sim.scenarios.changes import starred, table_for, without_stars
from yarps_sim.scenarios.combats import check_same_reserves, compile_encounter
from yarps_sim.scenarios.encounter_keys import read_circumstances
from yarps_sim.scenarios.encounters import Encounter, check_sizes, read_series, written_sides
from yarps_sim.scenarios.files.layers import Layer, read_layers
from yarps_sim.scenarios.files.read_toml import check_depth, items_in
from yarps_sim.scenarios.groups import GroupEntry, read_side
from yarps_sim.scenarios.more_mistakes import more_mistakes
from yarps_sim.scenarios.now.over import check_goes_on
from yarps_sim.scenarios.now.past import route_taken
from yarps_sim.scenarios.now.reading import in_progress, written_now
from yarps_sim.scenarios.objectives import check_arrival, check_encounter
from yarps_sim.scenarios.observers import announce
from yarps_sim.scenarios.path_matching import keys_along, places
from yarps_sim.scenarios.paths import Parts, join_path, plain, split_path
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.recalls import check_recalls, remembering
from yarps_sim.scenarios.rosters.bestiary import Bestiary, read_bestiary
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.routes import chosen_route, routes_of
from yarps_sim.scenarios.ruleset import Ruleset, ruleset
from yarps_sim.scenarios.targets import Targetings, targetings
from yarps_sim.scenarios.unclear_names import check_strangers
from yarps_sim.scenarios.unknown_names import check_names
from yarps_sim.scenarios.warnings import warnings_of

HERE = Path()
_OF_NO_COMBAT = ("danger", "party_plans")  # rules that count though they change no combat
MOST_CHECKED = 50  # changed rules, each of which is tried without


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in items_in(value):
        yield from _texts(item)


def _without(table: Table, path: Parts) -> Table:
    rest = {key: value for key, value in table.items() if key != path[0]}
    return rest if len(path) == 1 else {**rest, path[0]: _without(table[path[0]], path[1:])}


def _check_tables(layers: Sequence[Layer]) -> None:
    for layer in layers:
        for key in layer.table.keys() & {"rules", "party", "foes", "encounters", "bestiary", "traits"}:
            with at(key):
                as_table(layer.table[key])


def _merged(data: Table, table: Table) -> Table:
    return merge(data, {key: value for key, value in table.items() if key not in ("rosters", "bestiary")})


def _game_of(layers: Sequence[Layer]) -> Game[Any, Any]:
    with at("system"):
        games = [game_called(layer.table["system"]) for layer in layers if "system" in layer.table]
        if not games:
            names = " or ".join(f'"{name}"' for name in sorted(game_names()))
            raise InputError(f"say which game this is, above any [heading]: system = {names}.")
        if len(set(games)) > 1:
            raise InputError("these files are for different games.")
    return games[0]


def _check_names(groups: Sequence[tuple[Parts, GroupEntry]], encounters: Sequence[Encounter], rules: Ruleset) -> None:
    """Check all that names a combatant or an encounter, once all are known."""
    groups = [*groups, *(pair for encounter in encounters for pair in encounter.gained())]
    check_names(groups, rules)
    check_strangers(encounters)
    for encounter in encounters:
        with at(*encounter.path):
            check_encounter(encounter, [group for _, group in groups])
    for path, group in groups:
        with at(*path):
            check_arrival(group, rules)
    check_recalls(encounters)


class Scenario:
    """A validated fight or series, as `load` returns it. It never changes: `set` and `overlay` return copies.

    Example:
        >>> import yarps_sim as ys
        >>> [group.name for group in ys.load("ambush").encounters[0].sides[1]]
        ['Orc', 'Ogre']
    """

    def __init__(self, layers: Sequence[Layer], base: Scenario | None = None, *, draft: bool = False) -> None:
        """Lay `layers` over `base`. A `draft` leaves its combatants unread, and serves only to be changed."""
        self.draft = draft
        self.plan = Plan()
        self._unplanned: Scenario | None = None
        self.layers: list[Layer] = [*(base.layers if base else ()), *layers]
        with self._sourced():
            _check_tables(layers)
            self.game = _game_of(self.layers)
            self.bestiary: Bestiary = read_bestiary(layers, base.bestiary if base else {}, self.game)
            self.data: Table = base.data if base else {}
            for place, layer in enumerate(layers, len(self.layers) - len(layers)):
                self.layers[place] = self._lay(layer)
            with at("title"):
                untitled = base.title if base else Path(self.layers[-1].source).stem
                self.title: str = read_text(self.data.get("title") or untitled or "Fight")
        self.is_series = "encounters" in self.data
        self._schedule: Schedule | None = None
        self._combats: dict[Parts, tuple[Encounter, Combat]] = {}  # of every route
        self._read_sides()
        announce(self)
        # One that lacks a side can still be included, or shown as sheets.
        if not draft and all(encounter.is_ready for encounter in self.encounters):
            self._schedule = self._compile(base)

    def _lay(self, layer: Layer) -> Layer:
        """Lay one layer over the data, and give it back with each `*` written out. What it says by name counts."""
        stars = list(starred(layer.table))
        if not stars:
            self.data = _merged(self.data, layer.table)
            return layer
        named = without_stars(layer.table)
        data = _merged(self.data, named)
        defaults = ruleset(self.game, data.get("rules", {}), data.get("traits")).defaults
        each = [
            (parts, value)
            for path, value in stars
            for parts in places(path, data, self.bestiary, defaults)
            if keys_along(named, parts) < len(parts)
        ]
        for_all = table_for(each, data, self.bestiary, self.game.path_keys)
        self.data = merge(data, for_all)
        return replace(layer, table=merge(named, for_all))

    def _read_sides(self) -> None:
        """Read all that depends on the rules."""
        party: list[GroupEntry] = []
        encounters: list[Encounter] = []
        every: list[Encounter] = []
        groups: list[tuple[Parts, GroupEntry]] = []
        self.routes: list[str] = []
        self.route = ""
        with self._sourced():
            rules = ruleset(self.game, self.data.get("rules", {}), self.data.get("traits"))
            if not self.draft:
                check_sizes(self.data, self.bestiary)
                party = read_side(self.data, "party", rules, self.bestiary)
                self.routes = routes_of(self.data)
                self.route = chosen_route(self.data, self.routes)
                if (now := written_now(self.data)) is not None:
                    self.route = route_taken(now, self.data, self.routes) or self.route
                encounters, every = self._read_encounters(party, rules)
                groups = list(self._written_groups(party, every))
                _check_names(groups, every, rules)
                if now is not None:
                    with at("now"):
                        encounters = in_progress(now, encounters, every)
                        check_goes_on(encounters[0])
        if any(encounter.rules is not rules for encounter in encounters):
            written = {one.path[1]: self.data["encounters"][one.path[1]] for one in encounters}
            rules = rules.noting({name: get(table, "rules", {}) for name, table in written.items()})
        self.every_encounter = every  # those of the other routes too, in the file's order
        self.ruleset, self.party, self.encounters, self._groups = rules, party, encounters, groups
        self._schedule = None
        self._targetings: list[Targetings] | None = None

    def _written_groups(
        self, party: list[GroupEntry], encounters: list[Encounter]
    ) -> Iterator[tuple[Parts, GroupEntry]]:
        read: dict[Parts, list[GroupEntry]] = {("party",): party}
        for encounter in encounters:
            read |= {(*encounter.path, name): side for name, side in zip(SIDES, encounter.sides, strict=True)}
        for path, written in written_sides(self.data).items():
            groups = read[path]
            if len(path) > 1 and path[-1] == "party":  # it names only those whom it changes
                by_name = {fold(group.name): group for group in groups}
                groups = [by_name.get(fold(name)) or by_name[fold(read_text(name))] for name in written]
            yield from (((*path, name), group) for name, group in zip(written, groups, strict=True))

    def _read_encounters(self, party: list[GroupEntry], rules: Ruleset) -> tuple[list[Encounter], list[Encounter]]:
        """Those that are played; and those of every route, in the file's order."""
        if not self.is_series:
            foes = read_side(self.data, "foes", rules, self.bestiary)
            return ([Encounter(self.title, (party, foes), read_circumstances(self.data), rules)],) * 2
        by_name: dict[str, Encounter] = {}
        for route in [*(other for other in self.routes if other != self.route), self.route]:
            played = remembering(list(read_series(self.data, party, rules, self.bestiary, route)))
            if len(played) == 1 and played[0].circumstances.only_if:
                problem = "the only encounter of a day cannot be passed over."
                raise InputError(problem, *played[0].path, "only_if", hint="Use `avoid_check`.")
            by_name |= {encounter.path[1]: encounter for encounter in played}
        return played, [by_name[name] for name in self.data["encounters"]]

    def check_not_in_progress(self, why: str) -> None:
        """For a question that replaces those whom `[now]` describes."""
        if self.encounters[0].now:
            syntax = "To ask it of the fight as prepared, add --set now=false."
            raise InputError(f"this fight is in progress, and {why}.", "now", syntax=syntax)

    @property
    def open_routes(self) -> list[str]:
        """Those that the party can still take."""
        if (now := written_now(self.data)) is None:
            return self.routes
        if taken := route_taken(now, self.data, self.routes):
            return [taken]
        paths = [one.path for one in self.every_encounter]
        ahead = [one.circumstances.route or "" for one in self.every_encounter[paths.index(self.encounters[0].path) :]]
        return [route for route in self.routes if find(route, ahead)]

    @property
    def branches(self) -> bool:
        """Whether the dice decide which encounters are played, apart from ending the day."""
        return any(one.circumstances.only_if or one.circumstances.goes_on for one in self.encounters)

    @contextmanager
    def _sourced(self) -> Iterator[None]:
        """Name as an error's source the last file that holds the most of its path."""
        try:
            yield
        except InputError as error:
            if not error.source:
                path = error.path
                error.source = max(reversed(self.layers), key=lambda layer: keys_along(layer.table, path)).source
            raise

    @property
    def schedule(self) -> Schedule:
        if self._schedule is None:
            self._schedule = self._compile()
        return self._schedule

    def _compile(self, base: Scenario | None = None) -> Schedule:
        """An encounter that is just as it was in `base` keeps its combat. Other routes are compiled, to check them."""
        in_series, played = len(self.encounters) > 1, {encounter.path: encounter for encounter in self.encounters}
        known = base._combats if base and (len(base.encounters) > 1) == in_series else {}
        self._combats = {}
        for encounter in (played.get(one.path, one) for one in self.every_encounter):
            if encounter.path in known and encounter.is_read_like(known[encounter.path][0]):
                self._combats[encounter.path] = known[encounter.path]
            elif encounter.path in played or encounter.is_ready:
                with self._sourced(), at(*encounter.path):
                    self._combats[encounter.path] = encounter, compile_encounter(encounter, in_series)
        schedule = tuple(self._combats[path][1] for path in played)
        for (first, before), (later, combat) in pairwise(zip(self.encounters, schedule, strict=True)):
            if later.rules is not first.rules:
                is_changed = later.rules.rules is not self.ruleset.rules
                with self._sourced(), at(*(later if is_changed else first).path, "rules"):
                    check_same_reserves(before, combat)
        return schedule

    @property
    def targetings(self) -> list[Targetings]:
        """How each group picks, in each encounter."""
        if self._targetings is None:
            self._targetings = [targetings(encounter) for encounter in self.encounters]
        return self._targetings

    @property
    def is_planned(self) -> bool:
        """Whether the party's plan is settled, even if it is the usual play."""
        return self._unplanned is not None

    @property
    def as_written(self) -> Scenario:
        """Without the plan that it follows."""
        return self._unplanned or self

    def following(self, plan: Plan) -> Scenario:
        """A copy whose fights follow as much of the plan as it leaves open. A change to it drops the plan again."""
        written = self.as_written
        planned = copy(written)
        planned.plan, planned._unplanned = plan.held_in(written), written
        if planned.plan.changes:
            played = written.set(planned.plan.changes)
            planned.encounters, planned.every_encounter = played.encounters, played.every_encounter
            planned._schedule, planned._targetings = played.schedule, None
        return planned

    def with_kill_orders_of(self, other: Scenario) -> Scenario:
        """A copy in which everyone picks as he does in `other`, which must have the same combatants."""
        kept, theirs = copy(self), other.targetings
        if theirs != self.targetings:
            kept._targetings = theirs
            pairs = zip(self.encounters, theirs, strict=True)
            in_series = len(self.encounters) > 1
            kept._schedule = tuple(compile_encounter(one, in_series, None, picks) for one, picks in pairs)
        return kept

    def groups(self, on_every_route: bool = False) -> Iterator[tuple[Parts, GroupEntry]]:
        """Each group of the party and of the foes, with its path. A hero whom an encounter changes comes again."""
        if on_every_route or len(self.encounters) == len(self.every_encounter):
            return iter(self._groups)
        played = {(), *(encounter.path for encounter in self.encounters)}
        return ((path, group) for path, group in self._groups if path[:-2] in played)

    def hero(self, name: str) -> GroupEntry:
        """One group of the party, with its `entry` as written and its `sheet` as the game reads it.

        Args:
            name: The hero's name. Letter case and spacing do not matter.

        Example:
            >>> import yarps_sim as ys
            >>> ys.load("ambush").hero("gegdin").name
            'Gegdin'
        """
        heroes = {group.name: group for group in self.party}
        return heroes[choose("hero", name, heroes)]

    def _group_along(self, parts: Parts) -> tuple[Parts, GroupEntry | None]:
        """The group that a path leads into, with the group's path."""
        folded = tuple(map(fold, parts))
        for path, group in self.groups(on_every_route=True):
            if tuple(map(fold, path)) == folded[: len(path)]:
                return path, group
        return (), None

    def overlay(self, source: str | os.PathLike[str] | Table) -> Scenario:
        """A copy with another file laid over it, key by key. A `*` in it stands for every name there.

        Args:
            source: A file's path, an example's name, or a dict shaped like a file.

        Example:
            >>> import yarps_sim as ys
            >>> ys.load("ambush").overlay({"title": "At dusk"}).title
            'At dusk'
        """
        return _read(source, self)

    def set(self, changes: Mapping[str, Any]) -> Scenario:
        """A copy with some values changed.

        Args:
            changes: Each path with its new value. A `*` in a path stands for every name there.

        Example:
            >>> import yarps_sim as ys
            >>> ys.load("ambush").set({"foes.Orc.count": 7}).to_dict()["foes"]["Orc"]["count"]
            7
        """
        if not isinstance(changes, Mapping):
            raise InputError(f'{shown(changes)} should be paths with values, like {{"foes.Orc.count": 7}}.')
        check_depth(dict(changes))
        each = [
            (parts, plain(value))
            for path, value in changes.items()
            for parts in places(split_path(path), self.data, self.bestiary, self.ruleset.defaults)
        ]
        table = table_for(each, self.data, self.bestiary, self.game.path_keys)
        changed = Scenario(read_layers(table, None), self) if table else self
        for parts, value in each:
            self._check_combatant_value_name(parts, changed)
            if not isinstance(value, dict):
                self._check_rules_name(parts, changed)
        return changed

    def _check_combatant_value_name(self, parts: Parts, changed: Scenario) -> None:
        """A path may give a combatant a new named value only if the rules know the name, or he comes to use it."""
        if len(parts) < 4 or ">" in parts[-1]:
            return
        standard = self.game.standard_names(self.ruleset.rules)
        if not (key := find(parts[-2], standard)):
            return
        (path, before), (_, after) = self._group_along(parts), changed._group_along(parts)
        if not before or not after or len(path) != len(parts) - 2:
            return
        known = [*standard[key], *self.game.names_under(before.sheet, key)]
        used = [str(get(after.entry, naming)) for naming in self.game.path_keys.naming]
        if not find(parts[-1], [*known, *used]):
            syntax = f'To add one, give a table: {join_path(parts[:-1])}={{"{parts[-1]}" = ...}}.'
            raise unknown("name", parts[-1], dict.fromkeys(known), *parts[:-1], syntax=syntax)

    def _check_rules_name(self, parts: Parts, changed: Scenario) -> None:
        """A path may add a name to one of the rules' tables only if something uses it."""
        if parts[0] != "rules" or len(parts) != 3:
            return
        _, rule, name = parts
        known = getattr(self.ruleset.rules, fold(rule), None)
        if not isinstance(known, dict) or not all(isinstance(key, str) for key in known) or find(name, known):
            return
        users = [changed.ruleset.table, *(group.entry for _, group in changed.groups(on_every_route=True))]
        # Without combatants, as in a check, only a near miss is taken for a mistake.
        if not find(name, _texts(users)) and (self.party or nearest(name, known)):
            raise unknown("name", name, known, "rules", rule)

    @cached_property
    def unused_rules(self) -> list[str]:
        """The changed rules, and its own traits, without which the fights would be the same."""
        unused, rows = [], {row.name: row.entry for row in self.rows_used()}
        for path in [path for path in self.ruleset.changes if fold(path[0]) not in _OF_NO_COMBAT][:MOST_CHECKED]:
            try:
                other = Scenario([Layer("", {**_without(self.data, ("rules", *path)), "bestiary": rows}, None)])
                if other.schedule == self.as_written.schedule:
                    unused.append(join_path(("rules", *path)))
            except InputError:
                continue  # somebody needs it
        return [*unused, *self._unused_traits()]

    def _unused_traits(self) -> list[str]:
        library = self.ruleset.library
        had = [trait for _, group in self.groups() for trait in group.sheet.conduct.every_trait]
        had += [trait for encounter in self.encounters for trait in (*encounter.traits, *encounter.brought)]
        used = {fold(trait.name) for trait in (*had, *library.everyone, *library.conditions(had))}
        return [join_path(("traits", library.traits[key].name)) for key in library.defined if key not in used]

    def warnings(self) -> list[str]:
        """Sentences on likely slips, such as a foe who cannot be hurt or a spell that can never work."""
        return warnings_of(self.encounters)

    def not_played(self, group: GroupEntry) -> tuple[str, ...]:
        """The abilities of `group` that have no effect here. One has effect if a script or a check reads it."""
        if not group.sheet.not_played:
            return ()
        read = words_read(other.sheet for _, other in self.groups())
        encounters = [*self.encounters, *self.as_written.encounters]  # a plan has them read again
        # A hero whom one encounter changes is another group there, and makes the checks of the others too.
        is_a_regular = any(group.name == hero.name for hero in self.party) and any(
            group is hero for heroes in (self.party, *(one.sides[PARTY] for one in encounters)) for hero in heroes
        )
        for encounter in encounters:
            if is_a_regular or any(group is guest for guest in encounter.sides[PARTY]):
                read |= {test.check for test in encounter.tests().values() if isinstance(test, CheckEntry)}
        return group.sheet.not_played_despite(read, self.ruleset.rules)

    def rows_used(self) -> list[Row]:
        used = {group.row for _, group in self.groups(on_every_route=True)}
        return [row for row in self.bestiary.values() if row in used]

    def to_dict(self) -> Table:
        """The scenario as one dict, with its includes merged and the roster rows that it uses under `bestiary`."""
        rows = {row.name: row.entry for row in self.rows_used()}
        whole = plain({**self.data, "title": self.title, **({"bestiary": rows} if rows else {})})
        table: Table = self.ruleset.with_named_settings(whole)
        return table

    def to_toml(self) -> str:
        """The text of a scenario file that needs no other file."""
        from yarps_sim.scenarios.files.write_toml import to_toml

        return to_toml(self.to_dict())

    def __repr__(self) -> str:
        return f"<{self.game.title} scenario {self.title!r}>"


Source = Scenario | str | os.PathLike[str] | Table


def _layers(source: object, keeps_unknown_keys: bool = False) -> list[Layer]:
    if isinstance(source, dict):
        check_depth(source)
        source = plain(source)
    return read_layers(os.fspath(source) if isinstance(source, os.PathLike) else source, HERE, "", keeps_unknown_keys)


def _read(source: object, base: Scenario | None = None) -> Scenario:
    """A file laid over `base`. If it has a mistake, the error has the others too."""
    try:
        return Scenario(_layers(source), base)
    except InputError as error:
        if not error.path:  # the file itself cannot be read
            raise
        with suppress(InputError):  # without all its files, or its game, nothing more can be told
            layers = _layers(source, keeps_unknown_keys=True)
            game = base.game if base else _game_of(layers)
            more_mistakes(error, layers, game.forms, lambda mended: Scenario(mended, base))
        raise


def load(source: Source) -> Scenario:
    """Read and validate a scenario. A mistake in it raises `InputError`.

    Args:
        source: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.

    Example:
        >>> import yarps_sim as ys
        >>> ys.load("ambush").is_series
        False
    """
    if isinstance(source, Scenario):
        # A house rule in Python may have been defined afresh since, as in a notebook.
        return Scenario([], source, draft=source.draft) if source.ruleset.is_outdated else source
    return _read(source)


def load_changed(
    source: Source, overlays: Sequence[str | os.PathLike[str] | Table], changes: Mapping[str, Any] | None
) -> Scenario:
    """Load, overlay files, and then set values. Only the outcome must be valid, so a change can mend a bad value."""
    try:
        scenario = reduce(Scenario.overlay, overlays, load(source))
    except InputError:
        if not (overlays or changes):
            raise
        scenario = source if isinstance(source, Scenario) else Scenario(_layers(source), draft=True)
        for overlay in overlays:
            scenario = Scenario(_layers(overlay), scenario, draft=True)
        if not changes:
            return Scenario([], scenario)
    return scenario.set(changes) if changes else scenario

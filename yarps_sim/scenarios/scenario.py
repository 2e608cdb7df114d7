"""A scenario: loaded, validated, and copied with changes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, choose, find, fold
from yarps_sim.combat.shape import PARTY, Combat, Schedule
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.games.api.sheet import words_read
from yarps_sim.games.api.validation import read_text
from yarps_sim.scenarios.changes import read_changes, table_for
from yarps_sim.scenarios.combats import check_same_reserves, compile_encounter
from yarps_sim.scenarios.contents import Contents, read_contents
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.files.layers import Layer, read_layers
from yarps_sim.scenarios.files.read_toml import check_depth
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.layering import check_tables, game_of, laid
from yarps_sim.scenarios.more_mistakes import more_mistakes
from yarps_sim.scenarios.new_names import check_name_in_combatant, check_name_in_rules
from yarps_sim.scenarios.now.past import routes_left
from yarps_sim.scenarios.now.reading import written_now
from yarps_sim.scenarios.observers import announce
from yarps_sim.scenarios.path_matching import is_for_all_now, keys_along, places
from yarps_sim.scenarios.paths import Parts, join_path, plain
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.rosters.bestiary import Bestiary, read_bestiary
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.ruleset import ruleset
from yarps_sim.scenarios.targets import Targetings, targetings
from yarps_sim.scenarios.warnings import warnings_of

HERE = Path()
_OF_NO_COMBAT = ("danger", "party_plans")  # rules that count though they change no combat
MOST_CHECKED = 50  # changed rules, each of which is tried without


def _without(table: Table, path: Parts) -> Table:
    rest = {key: value for key, value in table.items() if key != path[0]}
    return rest if len(path) == 1 else {**rest, path[0]: _without(table[path[0]], path[1:])}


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
            check_tables(layers)
            self.game = game_of(self.layers)
            self.bestiary: Bestiary = read_bestiary(layers, base.bestiary if base else {}, self.game)
            self.data: Table = base.data if base else {}
            for place, layer in enumerate(layers, len(self.layers) - len(layers)):
                self.layers[place], self.data = laid(layer, self.data, self.bestiary, self.game)
            with at("title"):
                untitled = base.title if base else Path(self.layers[-1].source).stem
                self.title: str = read_text(self.data.get("title") or untitled or "Fight")
        self.is_series = "encounters" in self.data
        self._schedule: Schedule | None = None
        self._combats: dict[Parts, tuple[Encounter, Combat]] = {}  # of every route
        self._targetings: list[Targetings] | None = None
        with self._sourced():
            rules = ruleset(self.game, self.data.get("rules", {}), self.data.get("traits"))
            read = Contents(rules) if draft else read_contents(self.data, self.title, rules, self.bestiary)
        self._contents = read
        self.ruleset, self.party, self.routes, self.route = read.rules, read.party, read.routes, read.route
        self.encounters, self.every_encounter = read.encounters, read.every_encounter
        announce(self)
        # One that lacks a side can still be included, or shown as sheets.
        if not draft and all(encounter.is_ready for encounter in self.encounters):
            self._schedule = self._compile(base)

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
        if len(left := routes_left(now, self.data, self.routes)) == 1:
            return [route for route in self.routes if route in left]
        paths = [one.path for one in self.every_encounter]
        ahead = [one.circumstances.route or "" for one in self.every_encounter[paths.index(self.encounters[0].path) :]]
        return [route for route in self.routes if route in left and find(route, ahead)]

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
            return iter(self._contents.groups)
        played = {(), *(encounter.path for encounter in self.encounters)}
        return ((path, group) for path, group in self._contents.groups if path[:-2] in played)

    def gained(self) -> list[tuple[Parts, GroupEntry]]:
        """Each hero as he is after each of his gains on the route that is played, those before `[now]` included."""
        met = (one for one in self.every_encounter if fold(one.circumstances.route or self.route) == fold(self.route))
        return [pair for encounter in met for pair in encounter.gained()]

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
        each = []
        for parts, value in read_changes(changes):
            # Who is there may depend on these very changes, so such a `*` is written out when they are laid.
            found = [parts] if is_for_all_now(parts) else places(parts, self.data, self.bestiary, self.ruleset.defaults)
            each += [(place, value) for place in found]
        table = table_for(each, self.data, self.bestiary, self.game.path_keys)
        changed = Scenario(read_layers(table, None), self) if table else self
        for parts, value in each:
            check_name_in_combatant(parts, self._contents, changed._contents)
            if not isinstance(value, dict):
                check_name_in_rules(parts, self._contents, changed._contents)
        return changed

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


def layers_of(source: object, keeps_unknown_keys: bool = False) -> list[Layer]:
    if isinstance(source, Layer):
        return [source]
    if isinstance(source, dict):
        check_depth(source)
        source = plain(source)
    return read_layers(os.fspath(source) if isinstance(source, os.PathLike) else source, HERE, "", keeps_unknown_keys)


def _read(source: object, base: Scenario | None = None) -> Scenario:
    """A file laid over `base`. If it has a mistake, the error has the others too."""
    try:
        return Scenario(layers_of(source), base)
    except InputError as error:
        if not error.path:  # the file itself cannot be read
            raise
        with suppress(InputError):  # without all its files, or its game, nothing more can be told
            layers = layers_of(source, keeps_unknown_keys=True)
            game = base.game if base else game_of(layers)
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
    source: Source, overlays: Sequence[str | os.PathLike[str] | Table | Layer], changes: Mapping[str, Any] | None
) -> Scenario:
    """Load, overlay files, and then set values. Only the outcome must be valid, so a change can mend a bad value."""
    try:
        scenario = reduce(lambda base, overlay: _read(overlay, base), overlays, load(source))
    except InputError:
        if not (overlays or changes):
            raise
        scenario = source if isinstance(source, Scenario) else Scenario(layers_of(source), draft=True)
        for overlay in overlays:
            scenario = Scenario(layers_of(overlay), scenario, draft=True)
        if not changes:
            return Scenario([], scenario)
    return scenario.set(changes) if changes else scenario

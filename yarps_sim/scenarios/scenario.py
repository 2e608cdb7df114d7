"""A scenario: loaded, validated, and copied with changes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, fold, get, merge, nearest, one_slip, unknown
from yarps_sim.fighting.combat import SIDES, Combat, Plan
from yarps_sim.games.game import game_called, game_names
from yarps_sim.games.model import as_table, known_keys, read_text
from yarps_sim.scenarios.combats import compile_encounter
from yarps_sim.scenarios.encounters import (
    Encounter,
    Group,
    Row,
    read_circumstances,
    read_hazard,
    read_side,
)
from yarps_sim.scenarios.files import KEYS, Layer, check_depth, read_layers
from yarps_sim.scenarios.mistakes import check_names
from yarps_sim.scenarios.paths import Parts, expand, join_path, nested, plain, split_path
from yarps_sim.scenarios.rosters import read_roster
from yarps_sim.scenarios.ruleset import Ruleset, ruleset
from yarps_sim.scenarios.strangers import check_strangers
from yarps_sim.scenarios.warnings import warnings_of
from yarps_sim.scenarios.watching import announce

HERE = Path()
MOST_CHECKED = 50  # changed rules, each of which is tried without


def _depth(table: Any, place: Parts) -> int:
    """How far a layer has keys along a path."""
    if not place or not isinstance(table, dict) or (key := find(place[0], map(str, table))) is None:
        return 0
    return 1 + _depth(table.get(key), place[1:])


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(item)


class Scenario:
    """Never changed: `set` and `overlay` return copies."""

    def __init__(self, layers: Sequence[Layer], base: Scenario | None = None, *, draft: bool = False) -> None:
        """A `draft` leaves its combatants unread, and serves only to be changed."""
        self.draft = draft
        self.layers: list[Layer] = [*(base.layers if base else ()), *layers]
        self.bestiary: Mapping[str, Row] = base.bestiary if base else {}
        with self._sourced():
            for layer in layers:
                for key in layer.table.keys() & {"rules", "party", "foes", "encounters", "bestiary", "traits"}:
                    with at(key):
                        as_table(layer.table[key])
            own = ({k: v for k, v in layer.table.items() if k not in ("rosters", "bestiary")} for layer in layers)
            self.data: Table = reduce(merge, own, base.data if base else {})
            self._read_game()
            self._read_bestiary(layers)
            with at("title"):
                self.title = read_text(self.data.get("title") or Path(self.layers[-1].source).stem or "Fight")
            self.title = base.title if base and "title" not in self.data else self.title
            self.is_series = "encounters" in self.data
        self._read_sides()
        announce(self)
        if not draft and all(encounter.is_ready for encounter in self._encounters):
            _ = self.plan  # one that lacks a side can still be included, or shown as sheets

    def _read_sides(self) -> None:
        """All that depends on the rules. It is read again when a Python rule has changed, as in a notebook."""
        with self._sourced():
            rules = ruleset(self.game, self.data.get("rules", {}), self.data.get("traits"))
            with at("party"):
                party = [] if self.draft else read_side(self.data.get("party", {}), rules, self.bestiary)
            encounters = [] if self.draft else list(self._read_encounters(party, rules))
        self._ruleset, self._party, self._encounters = rules, party, encounters
        self._plan: Plan | None = None
        if not self.draft:
            with self._sourced():
                check_names(list(self.groups()), encounters, rules)
                check_strangers(encounters)

    def _keep_current(self) -> None:
        if self._ruleset.is_outdated:
            self._read_sides()

    @property
    def ruleset(self) -> Ruleset:
        self._keep_current()
        return self._ruleset

    @property
    def party(self) -> list[Group]:
        self._keep_current()
        return self._party

    @property
    def encounters(self) -> list[Encounter]:
        self._keep_current()
        return self._encounters

    @contextmanager
    def _sourced(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not error.source:
                place = error.place
                error.source = max(reversed(self.layers), key=lambda layer: _depth(layer.table, place)).source
            raise

    def _read_game(self) -> None:
        with at("system"):
            games = [game_called(layer.table["system"]) for layer in self.layers if "system" in layer.table]
            if not games:
                names = " or ".join(f'"{name}"' for name in sorted(game_names()))
                raise InputError(f"say which game this is, above any [heading]: system = {names}.")
            if len(set(games)) > 1:
                raise InputError("these files are for different games.")
        self.game = games[0]

    def _read_bestiary(self, layers: Sequence[Layer]) -> None:
        for layer in layers:
            rows: list[Row] = []
            rosters = layer.table.get("rosters", [])
            if isinstance(rosters, list) and len(rosters) > limits.FILES:
                raise InputError(f"a scenario is limited to {limits.FILES} files.", "rosters")
            for roster in rosters if isinstance(rosters, list) else [rosters]:
                rows += [Row(*row) for row in read_roster(roster, layer.folder, self.game)]
            added = {fold(row.name): row for row in rows}
            for name, entry in layer.table.get("bestiary", {}).items():
                with at("bestiary", name):
                    old = added.get(fold(name)) or self.bestiary.get(fold(name))
                    if not old and rows and any(one_slip(name, row.name) for row in rows):
                        raise unknown("roster row", name, (row.name for row in rows))
                    own = as_table(entry)
                    added[fold(name)] = Row(name, merge(old.entry if old else {}, own), layer.source, old, tuple(own))
            if added:
                self.bestiary = {**self.bestiary, **added}

    def _read_encounters(self, party: list[Group], rules: Ruleset) -> Iterator[Encounter]:
        if not self.is_series:
            with at("foes"):
                foes = read_side(self.data.get("foes", {}), rules, self.bestiary)
            yield Encounter(self.title, (party, foes), read_circumstances(self.data), None)
            return
        if "foes" in self.data:
            raise InputError("in a series each encounter has its own foes, as in [encounters.Ford.foes.Orc].", "foes")
        if not 0 < len(self.data["encounters"]) <= limits.ENCOUNTERS:
            raise InputError(f"a series has from 1 to {limits.ENCOUNTERS} encounters.", "encounters")
        for group in party:
            if group.sheet.conduct.rolled_count:
                raise InputError("in a series the party's count cannot be rolled.", "party", group.name, "count")
        for index, (name, written) in enumerate(self.data["encounters"].items()):
            with at("encounters", name):
                keys = ("foes", "hazard", "rest", "surprised", "retreat", "distance", "notes")
                table = merge({**self.data, "notes": ""}, known_keys(written, keys))
                if table.get("rest") and not index:
                    raise InputError("nothing comes before the first encounter. Use `start` on a combatant.", "rest")
                with at("foes"):
                    foes = read_side(table.get("foes", {}), rules, self.bestiary)
                rest = table.get("rest", {}) if index else None
                with at("hazard"):
                    hazard = read_hazard(table["hazard"]) if "hazard" in table else None
                    if hazard and foes:
                        raise InputError("a hazard has no foes. Make it an encounter of its own.")
                yield Encounter(read_text(name), (party, foes), read_circumstances(table), rest, hazard)

    @property
    def plan(self) -> Plan:
        self._keep_current()
        if self._plan is None:
            self._plan = tuple(self._compile())
        return self._plan

    def _compile(self) -> Iterator[Combat]:
        for key, encounter in zip(self.data.get("encounters", [""]), self._encounters, strict=True):
            with self._sourced(), at(*(("encounters", key) if self.is_series else ())):
                yield compile_encounter(encounter, self._ruleset, len(self._encounters) > 1)

    def groups(self) -> Iterator[tuple[Parts, Group]]:
        """Every entry, with its path."""
        if self.draft:
            return
        yield from ((("party", key), group) for key, group in zip(self.data.get("party", {}), self.party, strict=True))
        for key, encounter in zip(self.data.get("encounters", [""]), self.encounters, strict=True):
            start, table = (("encounters", key), self.data["encounters"][key]) if self.is_series else ((), self.data)
            yield from (
                ((*start, "foes", name), g) for name, g in zip(get(table, "foes", {}), encounter.sides[1], strict=True)
            )

    def overlay(self, source: str | os.PathLike[str] | Table) -> Scenario:
        """A copy with a file, or a dict of the same shape, laid over it."""
        return Scenario(_layers(source), self)

    def set(self, changes: Mapping[str, Any]) -> Scenario:
        """A copy with other values at these paths."""
        if not isinstance(changes, Mapping):
            raise InputError(f'{shown(changes)} should be paths with values, like {{"foes.Orc.count": 7}}.')
        table: Table = {}
        check_depth(dict(changes))
        split = [(self._targets(split_path(path)), plain(value)) for path, value in changes.items()]
        for targets, value in split:
            for parts in targets:
                so_far = merge(self.data, table) if table else self.data
                table = merge(table, nested(so_far, parts, value, self.game.path_keys))
        changed = Scenario(read_layers(table, None), self) if table else self
        for targets, value in split:
            for parts in targets:
                self._check_meant(parts, value, changed)
        return changed

    def _targets(self, parts: Parts) -> list[Parts]:
        parts = (choose("path", parts[0], (key for key in KEYS if key not in ("include", "rosters"))), *parts[1:])
        everywhere = self.is_series and parts[0] == "foes"  # in each encounter that has them
        targets = list(expand(self.data, ("encounters", "*", *parts) if everywhere else parts))
        if everywhere:
            targets = [path for path in targets if _depth(self.data, path) > 3]
        if not targets or any(path[-1] == "*" or "*" in path[:-2] for path in targets):
            raise unknown("path", join_path(parts), (join_path(path) for path, _ in self.groups()))
        for path in targets:
            side = 2 if path[0] == "encounters" else 0
            if len(path) > side + 2 and fold(path[side]) in SIDES and _depth(self.data, path) < side + 2:
                if side and _depth(self.data, path) < 2:
                    raise unknown("encounter", path[1], self.data.get("encounters", ()))
                if fold(path[side + 1]) not in self.bestiary and fold(path[side + 2]) != "from":
                    names = [own[-1] for own, _ in self.groups() if own[:-1] == (*path[:side], fold(path[side]))]
                    raise unknown(
                        "combatant",
                        path[side + 1],
                        [*names, *(r.name for r in self.bestiary.values())],
                        *path[: side + 1],
                    )
        return targets

    def _check_meant(self, parts: Parts, value: Any, changed: Scenario) -> None:
        """A path may bring in a new name only if the rules know it, or somebody uses it."""
        names = self.game.standard_names(self.ruleset.rules) if len(parts) > 3 else {}
        if (key := find(parts[-2], names) if names else None) and ">" not in parts[-1]:
            before, after = (next((g for p, g in s.groups() if p == parts[:-2]), None) for s in (self, changed))
            known = [*names[key], *self.game.own_names(before.sheet, key)] if before else [parts[-1]]
            named = [str(get(after.entry, naming)) for naming in self.game.path_keys.naming] if after else []
            if not find(parts[-1], [*known, *named]):
                error = unknown("name", parts[-1], dict.fromkeys(known), *parts[:-1])
                error.problem += f' To add one, give a table: {join_path(parts[:-1])}={{"{parts[-1]}" = ...}}.'
                raise error
        if parts[0] == "rules" and len(parts) == 3 and not isinstance(value, dict):
            entries = getattr(self.ruleset.rules, fold(parts[1]), None)
            by_name = isinstance(entries, dict) and all(isinstance(key, str) for key in entries)
            new = by_name and not find(parts[2], entries or ())
            users = [changed.ruleset.table, *(group.entry for _, group in changed.groups())]
            # Without combatants, as in a check, only a near miss is taken for a mistake.
            if new and not find(parts[2], _texts(users)) and (self.party or nearest(parts[2], entries or ())):
                raise unknown("name", parts[2], entries or (), *parts[:2])

    @cached_property
    def unused_rules(self) -> list[str]:
        """The changed rules, and its own traits, without which the fights would be the same."""

        def without(table: Table, path: Parts) -> Table:
            rest = {key: value for key, value in table.items() if key != path[0]}
            return rest if len(path) == 1 else {**rest, path[0]: without(table[path[0]], path[1:])}

        unused, rows = [], {row.name: row.entry for row in self.rows_used()}
        for path in [path for path in self.ruleset.changes if fold(path[0]) != "danger"][:MOST_CHECKED]:
            try:
                other = Scenario([Layer("", {**without(self.data, ("rules", *path)), "bestiary": rows}, None)])
                if other.plan == self.plan:
                    unused.append(join_path(("rules", *path)))
            except InputError:
                continue  # somebody needs it
        return [*unused, *self._unused_traits()]

    def _unused_traits(self) -> list[str]:
        library = self.ruleset.library
        had = [trait for _, group in self.groups() for trait in group.sheet.conduct.every_trait]
        used = {fold(trait.name) for trait in (*had, *library.everyone, *library.conditions(had))}
        return [join_path(("traits", library.traits[key].name)) for key in library.own if key not in used]

    def warnings(self) -> list[str]:
        """What is likely a slip, or makes a fight other than it looks: one who cannot be hurt, a useless spell."""
        return warnings_of(self.encounters, self.ruleset)

    def rows_used(self) -> list[Row]:
        names = {fold(str(get(reduce(get, path, self.data), "from", path[-1]))) for path, _ in self.groups()}
        return [row for key, row in self.bestiary.items() if key in names]

    def to_dict(self) -> Table:
        """As one file: includes merged, and the roster rows that it names under `bestiary`."""
        rows = {row.name: row.entry for row in self.rows_used()}
        whole = plain({**self.data, "title": self.title, **({"bestiary": rows} if rows else {})})
        table: Table = self.ruleset.with_named_settings(whole)
        return table

    def to_toml(self) -> str:
        from yarps_sim.scenarios.writing import to_toml

        return to_toml(self.to_dict())

    def __repr__(self) -> str:
        return f"<{self.game.title} scenario {self.title!r}>"


Source = Scenario | str | os.PathLike[str] | Table


def _layers(source: object) -> list[Layer]:
    if isinstance(source, dict):
        check_depth(source)
        return read_layers(plain(source), HERE)
    return read_layers(os.fspath(source) if isinstance(source, os.PathLike) else source, HERE)


def load(source: Source) -> Scenario:
    """From a path, a bundled example's name, or a dict of the same shape as a file."""
    if isinstance(source, Scenario):
        return source
    return Scenario(_layers(source))


def load_changed(
    source: Source, overlays: Sequence[str | os.PathLike[str] | Table], changes: Mapping[str, Any] | None
) -> Scenario:
    """With files laid over it, and then values set. Only the outcome need be valid, so they can mend a bad value."""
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

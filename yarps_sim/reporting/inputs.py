"""A study and all that it names, gathered into a few texts that need no other file."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, merge
from yarps_sim.games.model import as_table, known_keys
from yarps_sim.reporting.commands import takes_readings
from yarps_sim.scenarios.encounters import ONLY_PLACING
from yarps_sim.scenarios.files import check_depth, locate, parse_toml, read_layers, read_text
from yarps_sim.scenarios.paths import Parts, join_path, plain, read_settings, split_path
from yarps_sim.scenarios.scenario import HERE, Scenario, load
from yarps_sim.scenarios.writing import to_toml

STUDY = "study.toml"
METHOD = ("runs", "precision", "exact")
SHARED = (*METHOD, "seed", "set", "rules")
STUDY_KEYS = (
    *("title", "text", "expect", "brief"),
    *("variants", "scenarios", "sections", "rulings", "command_line"),
    *SHARED,
)
NAMING_SCENARIOS = ("scenario", "scenarios", "against")
NAMING_VARIANTS = ("variant", "variants")
NAMED_FILE = {"name", "file"}
Inputs = dict[str, str]


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _is_whole_combatant(parts: Parts, value: Table, is_new: Callable[[str], bool]) -> bool:
    """One key alone is taken for a change to somebody, so that a slip in his name is refused."""
    if len(parts) < 2 or fold(parts[-2]) not in ("party", "foes") or parts[-1] == "*":
        return False
    keys = set(map(fold, value))
    describing = keys - ONLY_PLACING
    return len(describing) > 1 or bool(describing and keys & {"count", "from"} and is_new(parts[-1]))


def _leaves(table: Table, start: str, is_new: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        path = f"{start}.{join_path([key])}" if start else key
        if isinstance(value, dict) and value and not _is_whole_combatant(split_path(path), value, is_new):
            yield from _leaves(value, path, is_new)
        else:
            yield path, value


def as_paths(value: object, is_new: Callable[[str], bool] = lambda name: False) -> Table:
    """TOML reads `foes.Orc.count = 7` as tables within tables. A whole new combatant stays one value."""
    if isinstance(value, str | list):
        return read_settings(list(map(str, as_list(value))))
    return dict(_leaves(as_table(value), "", is_new))


def followed_by(first: Table, then: Table) -> Table:
    """Changes are made in order, so one that is given again must move to the end."""
    return {path: value for path, value in first.items() if path not in then} | then


def _with_every_row(scenario: Scenario, table: Table) -> Table:
    """Which rows are used is known only after the run."""
    rows = {row.name: row.entry for row in scenario.bestiary.values()}
    return {**table, "bestiary": plain(rows)} if rows else table


def _stem(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).stem


class _Gatherer:
    def __init__(self, study: Table, folder: Path) -> None:
        self.folder = folder
        self.inline = as_table(study.pop("scenarios", {}))
        self.variants = as_table(study.get("variants", {}))
        self.names: dict[object, str] = {}
        self.systems: list[str] = []
        self.inputs: Inputs = {}

    def _add(self, key: object, title: str, table: Table) -> None:
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower())[:40].strip("-")
        self.names[key] = f"{len(self.inputs) + 1}-{stem or 'scenario'}.toml"
        self.inputs[self.names[key]] = to_toml(table)

    def scenario(self, source: Any) -> str:
        key = source if isinstance(source, Scenario) else repr(source)
        if key not in self.names:
            inline = find(source, self.inline) if isinstance(source, str) else None
            if isinstance(source, Scenario):
                own = source
            else:
                own = Scenario(read_layers(self.inline[inline] if inline else source, self.folder, inline or ""))
            self.systems.append(own.game.name)
            self._add(key, _stem(source) if isinstance(source, str) else own.title, _with_every_row(own, own.to_dict()))
        return self.names[key]

    def overlay(self, source: object, folder: Path) -> Table:
        """With what it includes, and the rows of its rosters."""
        layers = read_layers(os.fspath(source) if isinstance(source, os.PathLike) else source, folder)
        table: Table = reduce(merge, (layer.table for layer in layers), {})
        if "rosters" in table:
            system = table.get("system") or next(reversed(self.systems), None)
            rosters = [
                replace(layer, table={key: layer.table[key] for key in layer.table.keys() & {"rosters", "bestiary"}})
                for layer in layers
            ]
            table = _with_every_row(Scenario([*read_layers({"system": system}, None), *rosters]), table)
        return {key: value for key, value in table.items() if key not in ("title", "description", "rosters")}

    def _variant_file(self, file: str) -> str:
        if ("variant", file) not in self.names:
            self._add(("variant", file), _stem(file), self.overlay(file, self.folder))
        return self.names["variant", file]

    def _is_file(self, variant: object) -> bool:
        if isinstance(variant, str):
            return "=" not in variant and not find(variant, self.variants)
        return isinstance(variant, os.PathLike)

    def variants_of(self, given: Any) -> list[object]:
        """Each file becomes one of the inputs, and is named as `{ name = ..., file = ... }`."""
        if isinstance(given, dict) and given.keys() != NAMED_FILE:
            return [self._named(name, change) for name, change in given.items()]
        stems = [_stem(str(item)) for item in as_list(given)]
        variants = []
        for item, stem in zip(as_list(given), stems, strict=True):
            if isinstance(item, dict) and item.keys() == NAMED_FILE:
                item = self._named(str(item["name"]), item["file"])
            elif self._is_file(item):
                # Files of one name are told apart by their folders.
                item = self._named(stem if stems.count(stem) == 1 else str(item).removesuffix(".toml"), item)
            variants.append(item)
        return variants

    def _named(self, name: str, change: Any) -> object:
        is_value = "." in name and not isinstance(change, dict) and not str(change).endswith(".toml")
        if is_value and "=" not in str(change):
            return {name: change}
        if self._is_file(change):
            return {"name": name, "file": self._variant_file(os.fspath(change))}
        return {"name": name, "set": change}

    def section(self, written: object) -> Table:
        section = as_table(written)
        if system := get(section, "system"):
            self.systems.append(system)
        # Scenarios come first, since they say for which game a variant's roster is.
        for key in sorted(section, key=lambda key: fold(key) not in NAMING_SCENARIOS):
            value = section[key]
            with at(key):
                if fold(key) in NAMING_SCENARIOS:
                    section[key] = list(map(self.scenario, value)) if isinstance(value, list) else self.scenario(value)
                elif fold(key) in NAMING_VARIANTS:
                    section[key] = self.variants_of(value)
        for key, value in list(section.items()):
            if fold(key) == "rules":
                with at(key):
                    del section[key]
                    section["rules"] = [self.overlay(item, self.folder) for item in as_list(value)]
        return section


def _study_of(source: Any) -> tuple[Table, Path]:
    """A scenario stands for a study of its one fight."""
    table, folder = source, HERE
    if isinstance(source, str | os.PathLike):
        path = locate(os.fspath(source), HERE)
        table, folder = parse_toml(read_text(path), path), path.parent
    elif not isinstance(source, dict | Scenario):
        raise InputError(f"{shown(source)} is neither a scenario nor a study.")
    if isinstance(table, dict) and any(find(key, map(str, table)) for key in ("sections", "variants")):
        check_depth(table)
        return known_keys(plain(table), STUDY_KEYS), folder
    scenario = load(source)
    section = {"command": "fight", "title": "The fight", "scenario": scenario, "charts": "all"}
    return {"title": scenario.title, "sections": {"fight": section}}, HERE


def gather(source: Any, options: Mapping[str, Any], readings: bool) -> Inputs:
    """The options given come before the study's own, and before each section's."""
    given = {key: plain(value) for key, value in options.items() if key in SHARED and value not in (None, False, [])}
    if options.get("seed") == 0:
        given["seed"] = 0
    replaced = {*METHOD, *given} if given.keys() & METHOD else set(given)
    replaced -= {"set", "rules"}
    try:
        study, folder = _study_of(source)
        gatherer = _Gatherer(study, folder)
        sections = {}
        with at("sections"):
            for name, written in as_table(study.get("sections", {})).items():
                with at(name):
                    sections[name] = {k: v for k, v in gatherer.section(written).items() if fold(k) not in replaced}
                if readings and takes_readings(get(sections[name], "command")):
                    sections[name] = merge(sections[name], {"readings": True})
        for name, variant in gatherer.variants.items():
            if isinstance(variant, dict) and (files := [key for key in variant if fold(key) in ("include", "rosters")]):
                own = {key: value for key, value in variant.items() if key not in files}
                gatherer.variants[name] = merge(gatherer.overlay({key: variant[key] for key in files}, folder), own)
        with at("command_line"):
            last = known_keys(study.get("command_line", {}), ("set", "rules"))
            last["rules"] = [
                *(gatherer.overlay(item, folder) for item in as_list(last.get("rules", []))),
                *(gatherer.overlay(item, HERE) for item in as_list(given.pop("rules", []))),
            ]
            last["set"] = followed_by(as_table(last.get("set", {})), as_table(given.pop("set", {})))
        own = {
            "rules": [gatherer.overlay(item, folder) for item in as_list(study.get("rules", []))],
            "command_line": {key: value for key, value in last.items() if value},
            "variants": gatherer.variants,
            "sections": sections,
        }
        whole = {key: value for key, value in study.items() if key not in replaced} | given | own
        return {
            STUDY: to_toml({key: value for key, value in whole.items() if value or key not in own}),
            **gatherer.inputs,
        }
    except InputError as error:
        error.source = error.source or (os.fspath(source) if isinstance(source, str | os.PathLike) else "")
        raise


def table_in(inputs: Inputs, name: object) -> Table:
    if not isinstance(name, str) or name not in inputs:
        raise InputError(f"{shown(name)} is not among the report's inputs.")
    return parse_toml(inputs[name], name)


def scenario_in(inputs: Inputs, name: Any) -> Scenario:
    """With no folder, it can name no file: inputs may come from a stranger."""
    return Scenario(read_layers(table_in(inputs, name), None, name))


def sealed(overlay: object) -> Table:
    """An overlay that names no file."""
    table = read_layers(as_table(overlay), None)[-1].table
    if "rosters" in table:
        raise InputError("a roster is not among the inputs, and no other file may be read.")
    return table

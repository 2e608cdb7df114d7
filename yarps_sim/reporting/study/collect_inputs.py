"""Gathering a study, and every file that it names, into a report's inputs."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, find, fold, get
from yarps_sim.games.api.validation import as_table, known_keys
from yarps_sim.reporting.study.commands import takes_readings
from yarps_sim.reporting.study.inputs import (
    METHOD,
    NAMED_FILE,
    NAMING_SCENARIOS,
    SHARED,
    STUDY,
    STUDY_KEYS,
    Inputs,
    followed_by,
)
from yarps_sim.scenarios.files.finding import locate, read_text
from yarps_sim.scenarios.files.layers import read_layers
from yarps_sim.scenarios.files.read_toml import check_depth, parse_toml
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.paths import plain
from yarps_sim.scenarios.scenario import HERE, Scenario, load

NAMING_VARIANTS = ("variant", "variants")


def _with_every_row(scenario: Scenario, table: Table) -> Table:
    """Add every roster row, since which are used is known only after the run."""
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
                scenario = source
            else:
                scenario = Scenario(read_layers(self.inline[inline] if inline else source, self.folder, inline or ""))
            self.systems.append(scenario.game.name)
            self._add(
                key,
                _stem(source) if isinstance(source, str) else scenario.title,
                _with_every_row(scenario, scenario.to_dict()),
            )
        return self.names[key]

    def overlay(self, source: object, folder: Path) -> Table:
        """Read an overlay, with the files that it includes and the rows of its rosters."""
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

    def overlays(self, sources: object, folder: Path) -> list[Table]:
        return [self.overlay(source, folder) for source in as_list(sources)]

    def defined_variant(self, variant: object) -> object:
        """A variant from `[variants]`, with the files that it names read in."""
        if not isinstance(variant, dict):
            return variant
        files = {key: value for key, value in variant.items() if fold(key) in ("include", "rosters")}
        changes = {key: value for key, value in variant.items() if key not in files}
        return merge(self.overlay(files, self.folder), changes) if files else variant

    def command_line(self, recorded: object, given: Table) -> Table:
        """The changes that an earlier report recorded, and then those given now."""
        earlier = known_keys(recorded, ("set", "rules"))
        changes = {
            **earlier,
            "rules": self.overlays(earlier.get("rules", []), self.folder) + self.overlays(given.get("rules", []), HERE),
            "set": followed_by(as_table(earlier.get("set", {})), as_table(given.get("set", {}))),
        }
        return {key: value for key, value in changes.items() if value}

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
                    section["rules"] = self.overlays(value, self.folder)
        return section


def _study_of(source: Any) -> tuple[Table, Path]:
    """Read a study, and give its folder. A scenario becomes a study with one fight."""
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


def _given(options: Mapping[str, Any]) -> Table:
    """The shared options that were given, which includes a seed of 0."""
    return {
        key: plain(value)
        for key, value in options.items()
        if key in SHARED and value is not None and value is not False and value != []
    }


def _gathered(source: Any, given: Table, readings: bool) -> Inputs:
    """`set` and `rules` are added to the study's own. Any other option takes the place of the study's."""
    study, folder = _study_of(source)
    options = {key: value for key, value in given.items() if key not in ("set", "rules")}
    replaced = {*METHOD, *options} if options.keys() & METHOD else set(options)
    gatherer, sections = _Gatherer(study, folder), {}
    with at("sections"):
        for name, written in as_table(study.get("sections", {})).items():
            with at(name):
                section = {key: value for key, value in gatherer.section(written).items() if fold(key) not in replaced}
            if readings and takes_readings(get(section, "command")):
                section = merge(section, {"readings": True})
            sections[name] = section
    variants = {name: gatherer.defined_variant(variant) for name, variant in gatherer.variants.items()}
    with at("command_line"):
        command_line = gatherer.command_line(study.get("command_line", {}), given)
    gathered = {
        "rules": gatherer.overlays(study.get("rules", []), folder),
        "command_line": command_line,
        "variants": variants,
        "sections": sections,
    }
    whole = {key: value for key, value in study.items() if key not in replaced} | options | gathered
    return {
        STUDY: to_toml({key: value for key, value in whole.items() if value or key not in gathered}),
        **gatherer.inputs,
    }


def gather(source: Any, options: Mapping[str, Any], readings: bool) -> Inputs:
    """Collect a report's inputs. The given options override those of the study and of each section."""
    try:
        return _gathered(source, _given(options), readings)
    except InputError as error:
        error.source = error.source or (os.fspath(source) if isinstance(source, str | os.PathLike) else "")
        raise

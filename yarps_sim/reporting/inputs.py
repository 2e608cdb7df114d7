"""A study and all that it names, gathered into a few texts that need no other file."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, merge
from yarps_sim.games.model import as_table, known_keys
from yarps_sim.scenarios.encounters import ONLY_PLACING
from yarps_sim.scenarios.files import check_depth, locate, parse_toml, read_layers, read_text
from yarps_sim.scenarios.paths import join_path, plain, read_settings
from yarps_sim.scenarios.scenario import HERE, Scenario, load
from yarps_sim.scenarios.writing import to_toml

STUDY = "study.toml"
METHOD = ("runs", "precision", "exact")
SHARED = (*METHOD, "seed", "set", "rules")
STUDY_KEYS = ("title", "text", "expect", "variants", "scenarios", "sections", *SHARED)
NAMING_SCENARIOS = ("scenario", "scenarios", "against")
Inputs = dict[str, str]


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _leaves(table: Table, start: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        path = (*start, join_path([key]) if start else key)
        described = isinstance(value, dict) and start[-1:] in (("party",), ("foes",)) and key != "*"
        if isinstance(value, dict) and value and not (described and len(set(map(fold, value)) - ONLY_PLACING) > 1):
            yield from _leaves(value, path)
        else:
            yield ".".join(path), value


def as_paths(value: object) -> Table:
    """TOML reads `foes.Orc.count = 7` as tables within tables. A whole new combatant stays one value."""
    if isinstance(value, str | list):
        return read_settings(list(map(str, as_list(value))))
    return dict(_leaves(as_table(value), ()))


def _overlay(source: object, folder: Path | None) -> Table:
    layers = read_layers(os.fspath(source) if isinstance(source, os.PathLike) else source, folder)
    table: Table = reduce(merge, (layer.table for layer in layers), {})
    if "rosters" in table:
        raise InputError("in a study, rosters belong in the scenario.")
    return {key: value for key, value in table.items() if key not in ("title", "description")}


class _Gatherer:
    def __init__(self, study: Table, folder: Path) -> None:
        self.folder, self.mentions = folder, repr(study)
        self.inline = as_table(study.pop("scenarios", {}))
        self.variants = as_table(study.get("variants", {}))
        self.names: dict[str, str] = {}
        self.inputs: Inputs = {}

    def scenario(self, source: Any) -> str:
        if repr(source) not in self.names:
            inline = find(source, self.inline) if isinstance(source, str) else None
            own = (
                source
                if isinstance(source, Scenario)
                else Scenario(read_layers(self.inline[inline] if inline else source, self.folder, inline or ""))
            )
            stem = re.sub(r"[^a-z0-9]+", "-", (Path(source).stem if isinstance(source, str) else own.title).lower())
            name = f"{len(self.inputs) + 1}-{stem[:40].strip('-') or 'scenario'}.toml"
            self.names[repr(source)], self.inputs[name] = name, own.to_toml(self.mentions)
        return self.names[repr(source)]

    def variant(self, given: object) -> object:
        """A file becomes one of the study's own variants."""
        if not isinstance(given, str) or "=" in given or find(given, self.variants):
            return given
        self.variants[Path(given).stem] = _overlay(given, self.folder)
        return Path(given).stem

    def section(self, written: object) -> Table:
        section = as_table(written)
        for key, value in section.items():
            with at(key):
                if fold(key) in NAMING_SCENARIOS:
                    section[key] = list(map(self.scenario, value)) if isinstance(value, list) else self.scenario(value)
                elif fold(key) in ("variant", "variants"):
                    section[key] = list(map(self.variant, as_list(value)))
                elif fold(key) == "rules":
                    section[key] = [_overlay(item, self.folder) for item in as_list(value)]
        return section


def _study_of(source: Any, readings: bool) -> tuple[Table, Path]:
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
    charts = ["outcomes", "risk", *["threat", "flow"] * (scenario.game.life == "toughness"), *["readings"] * readings]
    return {
        "title": scenario.title,
        "sections": {"fight": {"command": "fight", "title": "The fight", "scenario": scenario, "charts": charts}},
    }, HERE


def gather(source: Any, options: Mapping[str, Any], readings: bool) -> Inputs:
    """The options given replace the study's own."""
    given = {key: plain(value) for key, value in options.items() if key in SHARED and value not in (None, False, [])}
    given |= {"seed": 0} if options.get("seed") == 0 else {}
    replaced = [*METHOD * bool(given.keys() & METHOD), *["seed"] * ("seed" in given)]
    try:
        study, folder = _study_of(source, readings)
        gatherer = _Gatherer(study, folder)
        gatherer.mentions += repr(given)
        for name, variant in gatherer.variants.items():
            if isinstance(variant, dict) and (included := find("include", variant)):
                own = {key: value for key, value in variant.items() if key != included}
                gatherer.variants[name] = merge(_overlay({"include": variant[included]}, folder), own)
        sections = {}
        with at("sections"):
            for name, written in as_table(study.get("sections", {})).items():
                with at(name):
                    sections[name] = {k: v for k, v in gatherer.section(written).items() if fold(k) not in replaced}
                if readings and fold(str(get(sections[name], "command"))) in ("fight", "compare", "tune"):
                    sections[name] = merge(sections[name], {"readings": True})
        overlays = [_overlay(item, folder) for item in as_list(study.get("rules", []))]
        overlays += [_overlay(item, HERE) for item in as_list(given.get("rules", []))]
        changes = as_paths(study.get("set", {})) | dict(given.get("set", {}))
        own = {"rules": overlays, "set": changes, "variants": gatherer.variants, "sections": sections}
        whole = {key: value for key, value in study.items() if key not in replaced} | given | own
        return {
            STUDY: to_toml({key: value for key, value in whole.items() if value or key not in own}),
            **gatherer.inputs,
        }
    except InputError as error:
        error.source = error.source or (os.fspath(source) if isinstance(source, str | os.PathLike) else "")
        raise


def scenario_in(inputs: Inputs, name: object) -> Scenario:
    """With no folder, it can name no file: inputs may come from a stranger."""
    if not isinstance(name, str) or name not in inputs:
        raise InputError(f"{shown(name)} is not among the report's inputs.")
    return Scenario(read_layers(parse_toml(inputs[name], name), None, name))


def sealed(overlay: object) -> Table:
    return _overlay(as_table(overlay), None)

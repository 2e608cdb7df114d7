"""Running a study's sections."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yarps_sim
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, find, get, unknown
from yarps_sim.games.model import as_table, known_keys, read_switch, read_text, read_whole
from yarps_sim.questions.compare import named_variants
from yarps_sim.reporting.inputs import METHOD, SHARED, STUDY, STUDY_KEYS, Inputs, as_list, as_paths, scenario_in, sealed
from yarps_sim.reporting.lookup import filled, holds, told
from yarps_sim.results.document import markdown_text
from yarps_sim.results.result import Result
from yarps_sim.running.work import SEED, Work
from yarps_sim.scenarios.files import parse_toml
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.conditions import split_condition

COMMANDS = (
    "fight",
    "compare",
    "sweep",
    "tune",
    "weights",
    "builds",
    "replay",
    "sheet",
    "roll",
    "check",
    "table",
    "train",
    "rules",
)
OWN_KEYS = ("command", "title", "text", "expect", "charts")
OTHER_NAMES = {"variant": "variants", "scenarios": "scenario", "for": "for_", "expr": "expression", "chart": "charts"}
MOST_SECTIONS, MOST_CHARTS = 100, 10


@dataclass(frozen=True)
class Claim:
    text: str
    found: str
    holds: bool


@dataclass
class Section:
    name: str
    title: str
    result: Result | None
    figures: Any
    charts: list[str]
    rulesets: list[Ruleset]
    text: str = ""  # Markdown


@dataclass(frozen=True)
class Study:
    title: str
    text: str
    sections: list[Section]
    claims: list[Claim]
    seed: int

    @property
    def figures(self) -> Table:
        return {section.name: section.figures for section in self.sections if section.result}


def _variants(given: object, study: Table) -> Iterator[tuple[str, Table]]:
    defined = as_table(study.get("variants", {}))
    for item in as_list(given):
        if isinstance(item, str) and "=" in item:
            yield from ((name, as_table(change)) for name, change in named_variants(item))
        elif isinstance(item, str) and (name := find(item, defined)):
            yield name, as_paths(defined[name])
        else:
            raise unknown("variant", item, defined)


def _arguments(function: Any, table: Table, study: Table, inputs: Inputs) -> Table:
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
    own = known_keys(table, [*OWN_KEYS, *SHARED, *(parameter.name for parameter in parameters)])
    inherited = {key: study[key] for key in SHARED if key in study and not (key in METHOD and own.keys() & METHOD)}
    if function.__name__ == "replay":
        inherited = {key: value for key, value in inherited.items() if key not in ("precision", "exact")}
    arguments = inherited | {key: value for key, value in own.items() if key not in OWN_KEYS}
    arguments["set"] = as_paths(study.get("set", {})) | as_paths(own.get("set", {}))
    arguments["rules"] = [sealed(overlay) for place in (study, own) for overlay in as_list(place.get("rules", []))]
    for parameter in parameters:
        key, value = parameter.name, arguments.get(parameter.name)
        with at(key):
            if value is None:
                if parameter.default is parameter.empty:
                    raise InputError("this command needs it.")
            elif key in ("scenario", "against"):
                several = isinstance(value, list) and function.__name__ == "compare"
                arguments[key] = (
                    [scenario_in(inputs, name) for name in value] if several else scenario_in(inputs, value)
                )
            elif key == "variants":
                arguments[key] = dict(_variants(value, study))
            elif key in ("vary", "keep") and isinstance(value, dict):
                arguments[key] = as_paths(value)
            elif parameter.default is False:
                arguments[key] = read_switch(value)
            elif not all(
                isinstance(item, str | int) for item in (as_list(value) if key in ("vary", "keep", "goal") else [value])
            ):
                raise InputError(f"{shown(value)} should be a text or a whole number.")
    return arguments


def _section(name: str, table: Table, study: Table, inputs: Inputs, running: Mapping[str, Any], reseed: int) -> Section:
    with at("title"):
        title = read_text(get(table, "title", name[:1].upper() + name[1:].replace("_", " ")))
    if get(table, "command") is None:
        known_keys(table, OWN_KEYS[:-1])
        return Section(name, title, None, {}, [], [])
    with at("command"):
        function = getattr(yarps_sim, choose("command", get(table, "command"), COMMANDS))
    arguments = _arguments(function, table, study, inputs)
    with at("seed"):
        arguments["seed"] = read_whole(arguments.get("seed", SEED), 0, 2**64) + reseed
    result = function(**arguments, **running)
    if stopped := getattr(result, "stopped", ""):
        raise KeyboardInterrupt if stopped == "Interrupted" else yarps_sim.RunError(result.warning)
    work = Work(set=arguments["set"], rules=arguments["rules"])
    scenarios = as_list(arguments.get("scenario") or arguments.get("against") or [])
    rulesets = [work.load(scenario).ruleset for scenario in scenarios]
    if not rulesets and (system := arguments.get("system") or getattr(getattr(result, "ruleset", None), "game", None)):
        rulesets = [work.ruleset(getattr(system, "name", system))]
    kinds = list(result.charts())
    with at("charts"):
        usual = kinds[1::-1] if kinds[:1] == ["readings"] else kinds[:1]
        charts = [choose("chart", kind, kinds) for kind in as_list(get(table, "charts", usual))[:MOST_CHARTS]]
    return Section(name, title, result, result.to_dict(), charts, rulesets)


def _claims(given: object, figures: Any, where: str) -> Iterator[Claim]:
    for claim in as_list(given):
        with at("expect"):
            yield Claim(f"{where}{claim}", told(figures, split_condition(claim)[0]), holds(claim, figures))


def run_study(inputs: Inputs, running: Mapping[str, Any], reseed: int = 0) -> Study:
    """`running` says where the work is done. `reseed` is added to every seed."""
    study = known_keys(parse_toml(inputs[STUDY], STUDY), STUDY_KEYS)
    with at("title"):
        title = read_text(study.get("title", "A study"))
    sections, claims = list[Section](), list[Claim]()
    with at("sections"):
        tables = as_table(study.get("sections", {}))
        if not 0 < len(tables) <= MOST_SECTIONS:
            raise InputError(
                f"a study has from 1 to {MOST_SECTIONS} sections, each under a heading like [sections.main]."
            )
        for name, written in tables.items():
            with at(name):
                tables[name] = table = {get(OTHER_NAMES, key, key): value for key, value in as_table(written).items()}
                sections.append(_section(name, table, study, inputs, running, reseed))
        everything = {section.name: section.figures for section in sections}
        for section, table in zip(sections, tables.values(), strict=True):
            # A section's own figures need no prefix; another's start with its name.
            figures = {
                **everything,
                **(section.figures if isinstance(section.figures, dict) else {"each": section.figures}),
            }
            with at(section.name):
                section.text = filled(get(table, "text", ""), figures, markdown_text)
                claims += _claims(get(table, "expect", []), figures, f"{section.name}: ")
    claims += _claims(study.get("expect", []), everything, "")
    return Study(
        title, filled(study.get("text", ""), everything, markdown_text), sections, claims, study.get("seed", SEED)
    )

"""From a section's keys to its command's arguments."""

from collections.abc import Iterator
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, as_list, find, fold, get, unknown
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.validation import as_table, known_keys, read_switch
from yarps_sim.questions.catalogue import Question
from yarps_sim.questions.shared.signature import Parameter
from yarps_sim.questions.shared.variants import named_variants
from yarps_sim.reporting.study.commands import offered_parameters
from yarps_sim.reporting.study.inputs import (
    METHOD,
    NAMED_FILE,
    NAMING_SCENARIOS,
    SHARED,
    Inputs,
    as_paths,
    followed_by,
    scenario_in,
    sealed,
    table_in,
)
from yarps_sim.scenarios.changes import without_stars
from yarps_sim.scenarios.paths import split_path
from yarps_sim.scenarios.ruleset import EARLIER
from yarps_sim.scenarios.scenario import Scenario

TEXT_KEYS = ("command", "title", "text", "expect")
OWN_KEYS = (*TEXT_KEYS, "charts", "tables", "brief")
SAME_KEYS = (("variant", "variants"), ("scenario", "scenarios"), ("expr", "expression"))


def _earlier_defaults(study: Table) -> list[Table]:
    """An overlay with the recorded rulings that are no longer the default, if there are any."""
    earlier: dict[str, Table] = {}
    with at("rulings"):
        for system, recorded in as_table(study.get("rulings", {})).items():
            with at(system):
                game = game_called(system)
                defaults = {name: default for name, default, _ in game.rules.catalogue()}
                for name, value in known_keys(recorded, defaults).items():
                    if value != defaults[name]:
                        earlier.setdefault(game.name, {})[name] = value
    return [{"rules": {EARLIER: earlier}}] if earlier else []


def _folded(path: str) -> tuple[str, ...]:
    return tuple(map(fold, split_path(path)))


class Arguments:
    """Reads one section's arguments. The names of the inputs that it reads are added to `files`."""

    def __init__(self, study: Table, inputs: Inputs, files: set[str]) -> None:
        self.study, self.inputs, self.files = study, inputs, files
        self.scenarios: list[Scenario] = []

    def _is_new(self, name: str) -> bool:
        return not any(find(name, [path[-1]]) for scenario in self.scenarios for path, _ in scenario.groups())

    def _scenario(self, name: Any) -> Scenario:
        self.scenarios.append(scenario_in(self.inputs, name, _earlier_defaults(self.study)))
        self.files.add(name)
        return self.scenarios[-1]

    def _variant_file(self, name: Any) -> Table:
        """A variant file as changes. Setting its top-level keys merges it into the scenario, as `compare` does."""
        table = sealed(table_in(self.inputs, name))
        self.files.add(name)
        names_foes = "foes" in without_stars(table)
        is_for_every_encounter = names_foes and any(scenario.is_series for scenario in self.scenarios)
        return as_paths(table, self._is_new) if is_for_every_encounter else table

    def _variant(self, change: object) -> Table:
        defined = as_table(self.study.get("variants", {}))
        if isinstance(change, dict):
            rows = {key: value for key, value in change.items() if fold(key) == "bestiary"}
            return rows | as_paths({key: value for key, value in change.items() if key not in rows}, self._is_new)
        if isinstance(change, str) and "=" in change:
            return as_table(next(named_variants(change))[1])
        if isinstance(change, str) and (name := find(change, defined)):
            return self._variant(defined[name]) if isinstance(defined[name], dict) else as_paths(defined[name])
        raise unknown("variant", change, defined)

    def _variants(self, given: object) -> Iterator[tuple[str, Table]]:
        for item in as_list(given):
            if isinstance(item, dict) and item.keys() == NAMED_FILE:
                yield str(item["name"]), self._variant_file(item["file"])
            elif isinstance(item, dict) and item.keys() == {"name", "set"}:
                yield str(item["name"]), self._variant(item["set"])
            elif isinstance(item, dict):
                yield next(named_variants([self._variant(item)]))[0], self._variant(item)
            elif isinstance(item, str) and "=" in item:
                yield next(named_variants(item))[0], self._variant(item)
            else:
                yield find(str(item), self.study.get("variants", {})) or "", self._variant(item)

    def _value(self, parameter: Parameter, value: Any) -> Any:
        if parameter.name in NAMING_SCENARIOS:
            if isinstance(value, list) and parameter.takes_several:
                return list(map(self._scenario, value))
            return [self._scenario(value)] if parameter.name == "scenarios" else self._scenario(value)
        if parameter.name == "variants":
            variants: Table = {}
            for name, change in self._variants(value):
                if variants.setdefault(name, change) != change:
                    raise InputError(f"two variants are called {shown(name)}. Rename one.")
            return variants
        if parameter.name in ("vary", "keep") and isinstance(value, dict):
            return as_paths(value)
        if parameter.is_switch:
            return read_switch(value)
        if not all(isinstance(item, str | int) for item in (as_list(value) if parameter.takes_several else [value])):
            raise InputError(f"{shown(value)} should be a text or a whole number.")
        return value

    def _changes(self, section: Table) -> Table:
        """Merge `rules` and `set` from the study, the section and the command line, in that order."""
        with at("command_line"):
            last = known_keys(self.study.get("command_line", {}), ("set", "rules"))
        overlays = [[sealed(item) for item in as_list(place.get("rules", []))] for place in (self.study, section, last)]
        overruled = {_folded(path) for overlay in overlays[-1] for path in as_paths(overlay)}
        changes = followed_by(*(as_paths(place.get("set", {}), self._is_new) for place in (self.study, section)))
        changes = {path: value for path, value in changes.items() if _folded(path) not in overruled}
        return {
            "rules": [*_earlier_defaults(self.study), *(overlay for some in overlays for overlay in some)],
            "set": followed_by(changes, as_table(last.get("set", {}))),
        }

    def read(self, question: Question, table: Table) -> Table:
        parameters = offered_parameters(question)
        proper = {key: name for same in SAME_KEYS for name in same for key in same if name in parameters}
        proper |= {parameter.key: name for name, parameter in parameters.items()}
        section = known_keys(
            {get(proper, key, key): value for key, value in table.items()}, [*OWN_KEYS, *SHARED, *parameters]
        )
        unwanted = set(METHOD).difference(question.options)
        if section.keys() & METHOD:
            unwanted.update(METHOD)
        arguments = {key: self.study[key] for key in SHARED if key in self.study and key not in unwanted}
        arguments |= {key: value for key, value in section.items() if key not in OWN_KEYS}
        for key in sorted(parameters, key=lambda key: key not in NAMING_SCENARIOS):
            with at(key):
                if key in arguments:
                    arguments[key] = self._value(parameters[key], arguments[key])
                elif parameters[key].is_required:
                    raise InputError("this key is missing. Add it to the section.")
        return arguments | self._changes(section)

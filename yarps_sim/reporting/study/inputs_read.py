"""What a run really read, which is all that a report embeds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold, get
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.python_rules import HouseRule
from yarps_sim.games.api.validation import as_table
from yarps_sim.reporting.study.inputs import STUDY, Inputs
from yarps_sim.reporting.study.rule_source import source_of
from yarps_sim.results.figures import DangerRows
from yarps_sim.scenarios.files.read_toml import parse_toml
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.scenario import Scenario

MOST_COMPARED = 10


@dataclass
class Reads:
    """The files, roster rows and rules that a section used. `note` is called with each scenario that it makes."""

    files: set[str] = field(default_factory=set)  # among the inputs
    rows: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by the scenario's file
    games: dict[str, Game[Any, Any]] = field(default_factory=dict)
    python_rules: dict[str, HouseRule] = field(default_factory=dict)
    dangers: list[DangerRows] = field(default_factory=list)  # where the rules change them

    def note(self, scenario: Scenario) -> None:
        game, ruleset = scenario.game, scenario.ruleset
        self.games[game.name] = game
        self.rows[scenario.layers[0].source].update(fold(row.name) for row in scenario.rows_used())
        if get(ruleset.table, "danger") and ruleset.rules.danger not in self.dangers[-MOST_COMPARED:]:
            self.dangers.append(ruleset.rules.danger)
        for key in map(fold, ruleset.table):
            if key in game.book.rules and key not in game.rules.model_fields:
                self.python_rules[game.book.rules[key].name] = game.book.rules[key]

    @property
    def code(self) -> dict[str, str]:
        """The source of each house rule written in Python: shown, and never run."""
        return {name: source_of(entry[1] for entry in rule.functions) for name, rule in self.python_rules.items()}


def _without_unused_rows(table: Any, used: set[str]) -> Any:
    if not (isinstance(table, dict) and isinstance(rows := table.get("bestiary"), dict)):
        return table
    kept = {name: entry for name, entry in rows.items() if fold(name) in used}
    return {**table, "bestiary": kept} if kept else {key: value for key, value in table.items() if key != "bestiary"}


def _rulings(game: Game[Any, Any]) -> Table:
    return {name: default for name, default, about in game.rules.catalogue() if about.readings}


def as_read(inputs: Inputs, each: Iterable[Reads]) -> Inputs:
    """The inputs without the roster rows that nothing used, and with the value of every ruling."""
    reads = list(each)
    any_row = {row for read in reads for rows in read.rows.values() for row in rows}
    embedded = {}
    for name, text in inputs.items():
        if any(name in read.files for read in reads):
            is_scenario = any(name in read.rows for read in reads)
            used = {row for read in reads for row in read.rows.get(name, ())} if is_scenario else any_row
            embedded[name] = to_toml(_without_unused_rows(parse_toml(text, name), used))

    study = parse_toml(inputs[STUDY], STUDY)
    for place in (study, study.get("command_line", {}), *study["sections"].values()):
        if isinstance(place, dict) and "rules" in place:
            place["rules"] = [_without_unused_rows(overlay, any_row) for overlay in as_list(place["rules"])]
    for name, variant in as_table(study.get("variants", {})).items():
        study["variants"][name] = _without_unused_rows(variant, any_row)
    recorded = study.pop("rulings", {})
    games = {name: game for read in reads for name, game in read.games.items()}
    if games:
        study["rulings"] = {name: merge(_rulings(game), get(recorded, name, {})) for name, game in games.items()}
    return {STUDY: to_toml(study), **embedded}

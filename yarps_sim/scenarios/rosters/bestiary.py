"""The rows that a scenario's combatants can start from: those of its rosters, and of its own `bestiary`."""

from collections.abc import Mapping, Sequence
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, as_list, find, fold, get, one_slip, unknown
from yarps_sim.games.api.game import Game
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.files.layers import Layer
from yarps_sim.scenarios.rosters.reading import read_roster
from yarps_sim.scenarios.rosters.rows import Row, WrittenRow

Bestiary = Mapping[str, Row]  # by folded name


def _rows_of(layer: Layer, earlier: Bestiary, game: Game[Any, Any]) -> Bestiary:
    from_rosters: dict[str, Row] = {}
    for roster in as_list(layer.table.get("rosters", [])):
        from_rosters |= read_roster(roster, layer.folder, game)
    written: dict[str, Row] = {}
    for name, keys in layer.table.get("bestiary", {}).items():
        with at("bestiary", name):
            if find("from", as_table(keys)):
                hint = "Give from to a combatant, or change the other row under its own name."
                raise InputError("a row cannot start from another row.", "from", hint=hint)
            old = from_rosters.get(fold(name)) or earlier.get(fold(name))
            if not old and any(one_slip(name, row.name) for row in from_rosters.values()):
                raise unknown("roster row", name, (row.name for row in from_rosters.values()))
            written[fold(name)] = WrittenRow(name, layer.source, as_table(keys), old)
    return from_rosters | written


def read_bestiary(layers: Sequence[Layer], start: Bestiary, game: Game[Any, Any]) -> Bestiary:
    if sum(len(as_list(layer.table.get("rosters", []))) for layer in layers) > limits.FILES:
        raise InputError(f"a scenario is limited to {limits.FILES} rosters.", "rosters")
    bestiary = start
    for layer in layers:
        if added := _rows_of(layer, bestiary, game):
            bestiary = {**bestiary, **added} if bestiary else added
    return bestiary


def row_for(name: str, given: Table, bestiary: Bestiary) -> Row | None:
    """The row that a combatant's `from` names, or else the row with his name."""
    return bestiary.get(fold(str(get(given, "from") or name))) if bestiary else None

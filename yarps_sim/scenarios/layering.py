"""Laying a scenario's files one over another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table
from yarps_sim.games.api.game import Game, game_called, game_names
from yarps_sim.games.api.validation import as_table
from yarps_sim.scenarios.changes import starred, table_for, without_stars
from yarps_sim.scenarios.files.layers import Layer
from yarps_sim.scenarios.path_matching import keys_along, places
from yarps_sim.scenarios.rosters.bestiary import Bestiary
from yarps_sim.scenarios.ruleset import ruleset


def check_tables(layers: Sequence[Layer]) -> None:
    for layer in layers:
        for key in layer.table.keys() & {"rules", "party", "foes", "encounters", "bestiary", "traits"}:
            with at(key):
                as_table(layer.table[key])


def _merged(data: Table, table: Table) -> Table:
    return merge(data, {key: value for key, value in table.items() if key not in ("rosters", "bestiary")})


def game_of(layers: Sequence[Layer]) -> Game[Any, Any]:
    with at("system"):
        games = [game_called(layer.table["system"]) for layer in layers if "system" in layer.table]
        if not games:
            names = " or ".join(f'"{name}"' for name in sorted(game_names()))
            raise InputError(f"say which game this is, above any [heading]: system = {names}.")
        if len(set(games)) > 1:
            raise InputError("these files are for different games.")
    return games[0]


def laid(layer: Layer, data: Table, bestiary: Bestiary, game: Game[Any, Any]) -> tuple[Layer, Table]:
    """The layer with each `*` written out, and the data with the layer over it. What it says by name counts."""
    stars = list(starred(layer.table))
    if not stars:
        return layer, _merged(data, layer.table)
    named = without_stars(layer.table)
    data = _merged(data, named)
    defaults = ruleset(game, data.get("rules", {}), data.get("traits")).defaults
    each = [
        (parts, value)
        for path, value in stars
        for parts in places(path, data, bestiary, defaults)
        if keys_along(named, parts) < len(parts)
    ]
    for_all = table_for(each, data, bestiary, game.path_keys)
    return replace(layer, table=merge(named, for_all)), merge(data, for_all)

"""A game under a user's changes, for the questions that make up their own fights."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, fold
from yarps_sim.combat.shape import SIDES
from yarps_sim.scenarios.changes import read_changes
from yarps_sim.scenarios.files.layers import Layer
from yarps_sim.scenarios.paths import join_path, nested
from yarps_sim.scenarios.scenario import Scenario, layers_of, load_changed


class WholeGame(NamedTuple):
    rules: Scenario  # with nobody in it
    for_all: Table  # what the changes say under `party.*` and `foes.*`, which counts once there is a fight


Overlays = Sequence[str | os.PathLike[str] | Table]


def split_for_all(overlays: Overlays, changes: Mapping[str, Any] | None) -> tuple[Table, list[Layer], Table]:
    """What is said under `party.*` and `foes.*`, and then the files and the changes without it."""
    for_all: Table = {}
    layers = []
    for layer in (layer for overlay in overlays for layer in layers_of(overlay)):
        table = dict(layer.table)
        for side in SIDES:
            if isinstance(table.get(side), dict) and "*" in table[side]:
                for_all = merge(for_all, {side: {"*": table[side]["*"]}})
                table[side] = {name: entry for name, entry in table[side].items() if name != "*"}
        layers.append(replace(layer, table=table))
    others = {}
    for (side, *rest), value in read_changes(changes or {}):
        if fold(side) in SIDES and rest[:1] == ["*"]:
            for_all = merge(for_all, nested(for_all, (fold(side), *rest), value))
        else:
            others[join_path((side, *rest))] = value
    return for_all, layers, others


def load_game(system: str, overlays: Overlays, changes: Mapping[str, Any] | None) -> WholeGame:
    for_all, layers, others = split_for_all(overlays, changes)
    return WholeGame(load_changed({"system": system}, layers, others), for_all)

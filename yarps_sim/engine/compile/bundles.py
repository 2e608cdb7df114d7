"""Packing a crowd's small stats four to a word, so that one fetch from memory gets several of a target's stats."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.shape import FIGHT, Shape
from yarps_sim.combat.stage import CROWD
from yarps_sim.engine.compile.pruning import is_picked
from yarps_sim.engine.runtime.frame import State
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import Step, Value

Bundles = dict[Stat, tuple[Stat, int]]  # for each stat: the word that holds it, and its lowest bit there


def bundles_for(
    in_play: Iterable[Step], shape: Shape, ranges: Mapping[Stat, tuple[int, int]], kept: Collection[Stat]
) -> Bundles:
    """Bundles the stats that a round reads of a picked member, and never of a whole side.

    Only stats from 0 to 127 are taken. Each fits a byte, and a loss never borrows from its neighbour.
    """
    reads = [step for step in in_play if step.op is Op.READ and isinstance(step, Value)]
    apart = {*kept, *(step.data.stat for step in reads if step.rows)}
    picked = dict.fromkeys(step.data.stat for step in reads if is_picked(step.args[0]))
    found: Bundles = {}
    for side in range(FIGHT):
        stats = [stat for stat in picked if stat[0] == side and stat not in apart and shape.size(side) > CROWD]
        stats = [stat for stat in stats if ranges[stat][0] == 0 and ranges[stat][1] <= 127]
        for start in range(0, len(stats) - 1, 4):
            for number, stat in enumerate(stats[start : start + 4]):
                found[stat] = ((side, f"bundle {start}"), 8 * number)
    return found


def bundled(state: State, bundles: Bundles) -> State:
    """The state with those stats in their words."""
    packed = {stat: rows for stat, rows in state.items() if stat not in bundles}
    for stat, (word, bit) in bundles.items():
        packed[word] = packed.get(word, 0) + (state[stat].astype(np.int32) << bit)
    return packed

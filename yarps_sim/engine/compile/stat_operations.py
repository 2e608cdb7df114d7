"""The steps that read and write stats."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.compile.slots import Operation, Slots
from yarps_sim.engine.runtime.aims import Aim
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.tracing.values import Value, bounds


def aim(slots: Slots) -> Operation:
    """Makes an `Aim` of his places. If he is the same member in every fight, a plain `int` serves."""
    out, source = slots.out, slots.args[0]

    def run(r: Registers, frame: Frame) -> None:
        place = r[source]
        r[out] = Aim(place) if place.size > 1 else place.item()

    return run


def _whose(slots: Slots) -> int:
    """The register that says whose stat is meant. It holds an `Aim`, one place, or a slice of all places."""
    place = slots.step.args[0]
    if not isinstance(place, Value):
        return slots.holding(place)
    return slots.holding(slice(None)) if place.rows else slots.args[0]


def read(slots: Slots) -> Operation:
    out, whose, stat, copy, kind = slots.out, _whose(slots), slots.step.data.stat, slots.copy, slots.kind

    def run(r: Registers, frame: Frame) -> None:
        value = frame.read(stat, r[whose])
        if value.dtype is not kind or (copy and value.base is not None):
            value = value.astype(kind)
        r[out] = value

    if stat not in slots.bundles:
        return run
    word, bit = slots.bundles[stat]
    shift = np.array(bit, np.int32)

    def from_a_bundle(r: Registers, frame: Frame) -> None:
        words = frame.read(word, r[whose])
        r[out] = (words >> shift if bit else words).astype(np.int8).astype(kind, copy=False)

    return from_a_bundle


def write(slots: Slots) -> Operation:
    stat, whose, loss = slots.step.data, _whose(slots), slots.args[1]
    is_flag = bounds(slots.step.args[1]) == (0, 1)

    def run(r: Registers, frame: Frame) -> None:
        frame.lower(stat, r[whose], r[loss], is_flag)

    if stat not in slots.bundles:
        return run
    word, bit = slots.bundles[stat]
    shift, is_held_back = np.array(bit, np.int32), slots.is_held_back

    def to_a_bundle(r: Registers, frame: Frame) -> None:
        losses = r[loss].astype(np.int32)
        if bit:
            losses <<= shift
        if frame.held_back is not None:
            losses = losses + frame.held_back
        frame.held_back = losses if is_held_back else None
        if not is_held_back:
            frame.lower(word, r[whose], losses, False)

    return to_a_bundle


def _sink_first(arrays: Sequence[Ints]) -> None:
    """One pass of a bubble sort, in place, which leaves the least in the last array."""
    sinking = arrays[0].copy()
    for upper, lower in pairwise(arrays):
        np.maximum(sinking, lower, out=upper)
        np.minimum(sinking, lower, out=lower if lower is arrays[-1] else sinking)


def wear(slots: Slots) -> Operation:
    stats, whose, loss = slots.step.data, _whose(slots), slots.args[1]

    def run(r: Registers, frame: Frame) -> None:
        who = r[whose]
        frame.lower(stats[0], who, r[loss], False)
        # The others are in order already, so sorting all is harmless. It is quicker than reaching one by a mask.
        is_in_place = frame.by_masks or (frame.lanes is None and not isinstance(who, Aim))
        part = slice(None) if isinstance(who, Aim) and is_in_place else who
        before = [frame.read(stat, part) for stat in stats]
        after = before if is_in_place else [rows.copy() for rows in before]
        _sink_first(after)
        for stat, old, new in zip(stats, before, after, strict=True):
            if is_in_place:
                frame.writes[stat] += 1
            else:
                frame.lower(stat, who, old - new, False)

    return run

"""The steps that add to the tally, and tell listeners of events."""

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.compile.slots import Operation, Slots, doing
from yarps_sim.engine.runtime.aims import Aim, in_lanes
from yarps_sim.engine.runtime.frame import Frame, Heard, Registers
from yarps_sim.tracing.values import Value, bounds


def note(slots: Slots) -> Operation:
    (kind, *rest), side, sign = slots.step.data
    amount, aim = slots.args
    span, whose, key = bounds(slots.step.args[0]), slots.step.args[1], (kind, *rest)

    def of_the_fight(r: Registers, frame: Frame) -> None:
        frame.tally[key] += sign * frame.total(r[amount], span)

    def of_everyone(r: Registers, frame: Frame) -> None:
        amounts = r[amount]
        rows = amounts if amounts.ndim == 2 else np.broadcast_to(amounts, (len(r[aim]), amounts.size))
        for place, total in enumerate(frame.total(rows, span)):
            frame.tally[kind, side, place, *rest] += sign * total

    def of_one(r: Registers, frame: Frame) -> None:
        who = r[aim]
        if isinstance(who, Aim):
            members = frame.context.combat.shape.size(side)
            for place, total in frame.totals_by(who.place, r[amount], members).items():
                frame.tally[kind, side, place, *rest] += sign * total
        else:
            frame.tally[kind, side, int(who), *rest] += sign * frame.total(r[amount], span)

    if side is None:
        return of_the_fight
    return of_everyone if isinstance(whose, Value) and whose.rows else of_one


def histogram(slots: Slots) -> Operation:
    (kind, *rest), side = slots.step.data.key, slots.step.data.side
    span = bounds(slots.step.args[1])[1] + 1

    def count(frame: Frame, mask: Ints, values: Ints, place: Ints) -> None:
        if place.ndim:
            members = frame.context.combat.shape.size(side)
            for key, total in frame.totals_by(values + place.astype(np.int64) * span, mask, span * members).items():
                frame.tally[kind, side, key // span, *rest, key % span] += total
            return
        start, tally = (kind, *rest) if side is None else (kind, side, int(place), *rest), frame.tally
        for value, total in frame.count_values(values, mask, span).items():
            tally[*start, value] += total

    return doing(slots, count)


def tell(slots: Slots) -> Operation:
    kind, sides, names, words = slots.step.data

    def announce(frame: Frame, mask: Ints, *values: Ints) -> None:
        lanes = np.broadcast_to(mask, frame.size).view(np.bool_).nonzero()[0]
        if not lanes.size:
            return
        fights = frame.fight_numbers(lanes if lanes.size < frame.size else None)
        if lanes.size < frame.size:
            values = tuple(in_lanes(value, lanes) for value in values)
        else:  # a listener may keep what it hears, and a value may be a stored row
            values = tuple(value.copy() for value in values)
        spread = [np.broadcast_to(value, (*value.shape[:-1], lanes.size)) for value in values]
        actor, target = (None if side is None else (side, place) for side, place in zip(sides, spread, strict=False))
        facts = dict(zip(names, spread[2:], strict=True)) | words
        event = Heard(kind, frame.round, fights, actor, target, facts)
        for listener in frame.context.listeners:
            if kind in listener.kinds or "*" in listener.kinds:
                listener.hear(frame.context.encounter, event)

    return doing(slots, announce)

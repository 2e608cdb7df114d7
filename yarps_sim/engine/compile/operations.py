"""Each kind of step as a function of the registers and the frame, in the form that numpy runs fastest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, SmallTable
from yarps_sim.base.errors import InputError
from yarps_sim.combat.knowledge import Outgrown
from yarps_sim.engine.compile import pick_operations, stat_operations, tally_operations
from yarps_sim.engine.compile.pruning import RANDOM
from yarps_sim.engine.compile.slots import Operation, Slots, doing, giving, kind_of
from yarps_sim.engine.runtime import muster
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.engine.runtime.rollers import dice_by_place
from yarps_sim.tracing.values import PAST_THE_LIMIT, Value, bounds

COMPARISONS = ("greater", "greater_equal", "equal", "not_equal")
ARITHMETIC = ("add", "subtract", "multiply", "floor_divide", "minimum", "maximum")


def _binary(slots: Slots) -> Operation:
    step, out, result = slots.step, slots.out, slots.kind
    function, is_test = getattr(np, step.op), step.op in COMPARISONS
    assert isinstance(step, Value)
    kind = kind_of(*step.args, step)
    (a, convert_a), (b, convert_b) = slots.typed(0, kind), slots.typed(1, kind)
    spread = step.op in ("minimum", "maximum") and not all(isinstance(arg, Value) for arg in step.args)
    if not (convert_a or convert_b or spread) and (is_test or kind is result):

        def test(r: Registers, frame: Frame) -> None:
            r[out] = function(r[a], r[b]).view(BYTE)

        def compute(r: Registers, frame: Frame) -> None:
            r[out] = function(r[a], r[b])

        return test if is_test else compute

    def convert_and_compute(r: Registers, frame: Frame) -> None:
        first = r[a].astype(kind) if convert_a else r[a]
        second = r[b].astype(kind) if convert_b else r[b]
        if spread and first.ndim != second.ndim:  # minimum and maximum are ten times slower with a scalar
            first, second = (first, second) if first.ndim else (second, first)
            second = np.full(first.shape[-1], second)
        value = function(first, second)
        r[out] = value.view(BYTE) if is_test else value.astype(result, copy=False)

    return convert_and_compute


def _where(slots: Slots) -> Operation:
    out, kind = slots.out, slots.kind
    flag, then, otherwise = (slots.typed(number, kind)[0] for number in range(3))

    def run(r: Registers, frame: Frame) -> None:
        usual = r[otherwise]
        r[out] = np.add(usual, np.multiply(np.subtract(r[then], usual, dtype=kind), r[flag]))

    return run


def _select(slots: Slots) -> Operation:
    out, index, lookup = slots.out, slots.args[0], SmallTable(np.array(slots.step.data, slots.kind))

    def run(r: Registers, frame: Frame) -> None:
        r[out] = lookup.at(r[index])

    return run


def _check(slots: Slots) -> Operation:
    out, kind, source = slots.out, slots.kind, slots.args[0]
    low, high, what = slots.step.data
    least, most = bounds(slots.step.args[0])

    def run(r: Registers, frame: Frame) -> None:
        value = r[source]
        under = int(np.minimum.reduce(value, axis=None)) if least < low else 0
        over = int(np.maximum.reduce(value, axis=None)) if most > high else 0
        if under < low or over > high:
            if what is None:
                raise InputError(PAST_THE_LIMIT)
            raise Outgrown(what, max(-under if under < low else 0, over, high + 1))
        r[out] = value.astype(kind)

    return run


def _refuse(slots: Slots) -> Operation:
    def run(r: Registers, frame: Frame) -> None:
        if r[slots.args[0]].any():
            raise InputError(slots.step.data)

    return run


def _actor(slots: Slots) -> Operation:
    out, kind = slots.out, slots.kind

    def run(r: Registers, frame: Frame) -> None:
        r[out] = np.asarray(frame.actor, kind)

    return run


def _assign(slots: Slots) -> Operation:
    def assign(frame: Frame, value: Ints) -> None:
        frame.state[slots.step.data][0] = value

    return doing(slots, assign)


def _random(slots: Slots) -> Operation:
    out, kind, op = slots.out, slots.kind, slots.step.op
    purpose, data, _ = slots.step.data
    needed = [slots.args[0], slots.args[-1], *slots.live]
    fixed = dice_by_place((data,)) if op == "roll" else None

    def roll(r: Registers, frame: Frame) -> None:
        rollers = fixed or frame.context.dice(data)
        r[out] = frame.roll(purpose, rollers, needed, r).astype(kind, copy=False)

    def below(r: Registers, frame: Frame) -> None:
        r[out] = frame.below(purpose, data, needed, r).astype(kind, copy=False)

    return below if op == "below" else roll


def _hook(slots: Slots) -> Operation:
    out, call, args = slots.out, slots.step.data, slots.args

    def run(r: Registers, frame: Frame) -> None:
        mask, *values = (r[arg] for arg in args)
        shape = np.broadcast_shapes((frame.size,), mask.shape, *(value.shape for value in values))
        cells = np.broadcast_to(mask, shape).ravel().view(np.bool_).nonzero()[0]
        results = [np.zeros(0, np.int64)] * len(call.outputs)
        if cells.size:
            own = [np.broadcast_to(value, shape).take(cells) if value.ndim else value for value in values]
            results = call.run(own, cells.size)
        r[out] = (shape, cells, results)

    return run


def _returned(slots: Slots) -> Operation:
    (number, ceiling, what), kind = slots.step.data, slots.kind

    def spread(frame: Frame, called: Any) -> Ints:
        shape, cells, results = called
        if cells.size and (largest := int(np.abs(results[number].astype(np.int64, copy=False)).max())) > ceiling:
            raise Outgrown(what, largest)
        whole = np.zeros(shape, kind)
        whole.reshape(-1)[cells] = results[number].astype(kind)
        return whole

    return giving(slots, spread)


_MAKERS: dict[str, Callable[[Slots], Operation]] = {
    **dict.fromkeys(ARITHMETIC + COMPARISONS, _binary),
    **dict.fromkeys(RANDOM, _random),
    "where": _where,
    "select": _select,
    "check": _check,
    "refuse": _refuse,
    "aim": stat_operations.aim,
    "read": stat_operations.read,
    "write": stat_operations.write,
    "assign": _assign,
    "nth": pick_operations.nth,
    "best": pick_operations.best,
    "note": tally_operations.note,
    "histogram": tally_operations.histogram,
    "tell": tally_operations.tell,
    "hook": _hook,
    "returned": _returned,
    "keep": lambda slots: doing(slots, lambda frame, called: None),
    "round": lambda slots: giving(slots, lambda frame: frame.rounds()),
    "actor": _actor,
    "function": lambda slots: giving(slots, lambda frame, *args: slots.step.data(*args)),
    "input": lambda slots: giving(slots, lambda frame: frame.read(slots.step.data, 0).copy()),
    "count": pick_operations.count,
    "heads": lambda slots: giving(slots, lambda frame: frame.read((slots.step.data[0], "heads"), 0).copy()),
    "take muster": lambda slots: doing(slots, lambda frame, rows: muster.take_muster(frame, slots.step.data, rows)),
    "muster": lambda slots: doing(slots, lambda frame, *args: muster.change_muster(frame, slots.step.data, *args)),
    "nth mustered": lambda slots: giving(slots, lambda frame, n: muster.nth_mustered(frame, slots.step.data[0], n)),
}


def operation(slots: Slots) -> Operation:
    return _MAKERS[slots.step.op](slots)

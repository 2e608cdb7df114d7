"""Each kind of step as a function of the registers and the frame, in the form that numpy runs fastest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, SmallTable
from yarps_sim.base.errors import InputError
from yarps_sim.combat.knowledge import Outgrown
from yarps_sim.engine.compile import pick_operations, stat_operations, tally_operations
from yarps_sim.engine.compile.slots import Operation, Slots, doing, giving, kind_of
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.engine.runtime.muster import change_muster, nth_mustered, take_muster
from yarps_sim.engine.runtime.rollers import dice_by_place
from yarps_sim.tracing.ops import ARITHMETIC, COMPARISONS, RANDOM, Op
from yarps_sim.tracing.values import PAST_THE_LIMIT, Value, bounds

_EXTREMES = (Op.MINIMUM, Op.MAXIMUM)


def _binary(slots: Slots) -> Operation:
    step, out, result = slots.step, slots.out, slots.kind
    function, is_test = getattr(np, step.op), step.op in COMPARISONS
    assert isinstance(step, Value)
    kind = kind_of(*step.args, step)
    (a, convert_a), (b, convert_b) = slots.typed(0, kind), slots.typed(1, kind)
    spread = step.op in _EXTREMES and not all(isinstance(arg, Value) for arg in step.args)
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
    low, high, fact = slots.step.data
    least, most = bounds(slots.step.args[0])

    def run(r: Registers, frame: Frame) -> None:
        value = r[source]
        under = int(np.minimum.reduce(value, axis=None)) if least < low else 0
        over = int(np.maximum.reduce(value, axis=None)) if most > high else 0
        if under < low or over > high:
            if fact is None:
                raise InputError(PAST_THE_LIMIT)
            raise Outgrown(fact, max(-under if under < low else 0, over, high + 1))
        r[out] = value.astype(kind)

    return run


def _refuse(slots: Slots) -> Operation:
    def refuse(frame: Frame, flags: Ints) -> None:
        if flags.any():
            raise InputError(slots.step.data)

    return doing(slots, refuse)


def _assign(slots: Slots) -> Operation:
    def assign(frame: Frame, value: Ints) -> None:
        frame.state[slots.step.data][0] = value

    return doing(slots, assign)


def _random(slots: Slots) -> Operation:
    out, kind, op = slots.out, slots.kind, slots.step.op
    purpose, of = slots.step.data.purpose, slots.step.data.of
    needed = [slots.args[0], slots.args[-1], *slots.live]
    fixed = dice_by_place((of,)) if op is Op.ROLL else None

    def roll(r: Registers, frame: Frame) -> None:
        rollers = fixed or frame.context.dice(of)
        r[out] = frame.roll(purpose, rollers, needed, r).astype(kind, copy=False)

    def below(r: Registers, frame: Frame) -> None:
        r[out] = frame.below(purpose, of, needed, r).astype(kind, copy=False)

    return below if op is Op.BELOW else roll


def _hook(slots: Slots) -> Operation:
    out, call, args = slots.out, slots.step.data, slots.args

    def run(r: Registers, frame: Frame) -> None:
        mask, *values = (r[arg] for arg in args)
        shape = np.broadcast_shapes((frame.size,), mask.shape, *(value.shape for value in values))
        cells = np.broadcast_to(mask, shape).ravel().view(np.bool_).nonzero()[0]
        results = [np.zeros(0, np.int64)] * len(call.outputs)
        if cells.size:
            chosen = [np.broadcast_to(value, shape).take(cells) if value.ndim else value for value in values]
            results = call.run(chosen, cells.size)
        r[out] = (shape, cells, results)

    return run


def _returned(slots: Slots) -> Operation:
    (number, ceiling, fact), kind = slots.step.data, slots.kind

    def spread(frame: Frame, called: Any) -> Ints:
        shape, cells, results = called
        if cells.size and (largest := int(np.abs(results[number].astype(np.int64, copy=False)).max())) > ceiling:
            raise Outgrown(fact, largest)
        whole = np.zeros(shape, kind)
        whole.reshape(-1)[cells] = results[number].astype(kind)
        return whole

    return giving(slots, spread)


MAKERS: dict[Op, Callable[[Slots], Operation]] = {
    **dict.fromkeys(ARITHMETIC | COMPARISONS, _binary),
    **dict.fromkeys(RANDOM, _random),
    Op.WHERE: _where,
    Op.SELECT: _select,
    Op.CHECK: _check,
    Op.REFUSE: _refuse,
    Op.AIM: stat_operations.aim,
    Op.READ: stat_operations.read,
    Op.WRITE: stat_operations.write,
    Op.WEAR: stat_operations.wear,
    Op.ASSIGN: _assign,
    Op.NTH: pick_operations.nth,
    Op.BEST: pick_operations.best,
    Op.NOTE: tally_operations.note,
    Op.HISTOGRAM: tally_operations.histogram,
    Op.TELL: tally_operations.tell,
    Op.HOOK: _hook,
    Op.RETURNED: _returned,
    Op.KEEP: lambda slots: doing(slots, lambda frame, called: None),
    Op.ROUND: lambda slots: giving(slots, lambda frame: frame.rounds()),
    Op.ACTOR: lambda slots: giving(slots, lambda frame: np.asarray(frame.actor)),
    Op.FUNCTION: lambda slots: giving(slots, lambda frame, *args: slots.step.data(*args)),
    Op.INPUT: lambda slots: giving(slots, lambda frame: frame.read(slots.step.data, 0).copy()),
    Op.COUNT: pick_operations.count,
    Op.HEADS: lambda slots: giving(slots, lambda frame: frame.read((slots.step.data.side, "heads"), 0).copy()),
    Op.TAKE_MUSTER: lambda slots: doing(slots, lambda frame, rows: take_muster(frame, slots.step.data, rows)),
    Op.CHANGE_MUSTER: lambda slots: doing(slots, lambda frame, *args: change_muster(frame, slots.step.data, *args)),
    Op.NTH_MUSTERED: lambda slots: giving(slots, lambda frame, n: nth_mustered(frame, slots.step.data.side, n)),
}

"""The steps that count the members of a side, and pick one of them."""

from typing import Any

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, narrowest
from yarps_sim.engine.compile.slots import Dtype, Operation, Slots, giving, kind_of
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.tracing.values import Value


def count(slots: Slots) -> Operation:
    """If a random pick follows, the running count at each member is kept, so that the pick need not count again."""
    out, source, kind = slots.out, slots.args[0], slots.kind

    def plainly(r: Registers, frame: Frame) -> None:
        r[out] = np.add.reduce(r[source], 0, kind)

    def for_a_pick(r: Registers, frame: Frame) -> None:
        running = _running(r[source], kind)
        frame.counted, r[out] = (r[source], running), running[-1]

    return for_a_pick if slots.is_picked_from else plainly


def _running(flags: Ints, kind: Dtype) -> Ints:
    if flags.size < 64 * len(flags):  # one call, but far slower for each fight
        return np.add.accumulate(flags, 0, kind)
    running = np.empty(flags.shape, kind)
    before = flags[0]
    running[0] = before
    for place in range(1, len(flags)):
        before = np.add(before, flags[place], running[place])
    return running


def nth(slots: Slots) -> Operation:
    """The place of the flagged member who has `drawn` flagged ones before him."""
    out, (source, drawn), result = slots.out, slots.args, slots.kind
    kind = kind_of(slots.step.args[0].rows if isinstance(slots.step.args[0], Value) else 0)

    def run(r: Registers, frame: Frame) -> None:
        counted, running = frame.counted
        if counted is not r[source]:
            running = _running(r[source], kind)
        r[out] = np.add.reduce(np.less_equal(running[:-1], r[drawn]).view(BYTE), 0, result)

    return run


def best(slots: Slots) -> Operation:
    """The place of the flagged member with the lowest score. A tie goes to the next score, and last to `order`."""
    order, ranges = slots.step.data
    members = len(order)
    countdown = np.empty((members, 1), narrowest(members))
    countdown[list(order), 0] = range(members, 0, -1)
    by_countdown = np.array([0, *order[::-1]])
    packed = members <= 8  # then his place fits in the lowest three bits of his code
    codes = countdown * 8 + np.arange(members, dtype=np.int8)[:, None] if packed else countdown
    ceilings = [np.array(high + 1).astype(kind_of(high - low + 1)) for low, high in ranges]

    def pick(frame: Frame, flags: Ints, *scores: Ints) -> Any:
        for ceiling, score in zip(ceilings, scores, strict=True):
            merit = np.subtract(ceiling, score.astype(ceiling.dtype, copy=False)) * flags
            flags = np.equal(merit, np.maximum.reduce(merit)).view(BYTE) if merit.ndim == 2 else flags
        code = np.maximum.reduce(flags * codes)
        return code & np.int8(7) if packed else by_countdown.astype(countdown.dtype).take(code)

    return giving(slots, pick)

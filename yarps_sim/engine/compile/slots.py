"""The registers and integer types of one step, from which its function is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, narrowest
from yarps_sim.engine.compile.bundles import Bundles
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.tracing.values import Number, Step, Value

Operation = Callable[[Registers, Frame], None]
Dtype = np.dtype[Any]
NARROWEST: Dtype = BYTE  # the least type that a value gets; a test raises it, to compare narrow with wide


def kind_of(*numbers: Number) -> Dtype:
    """The narrowest integer type that holds them all. A flag is always one byte."""
    largest = 0
    for number in numbers:
        size = number.size if isinstance(number, Value) else abs(number)
        if size > largest:
            largest = size
    if largest <= 1:
        return BYTE
    return NARROWEST if largest <= 127 else max(NARROWEST, np.dtype(narrowest(largest)))


@dataclass
class Slots:
    step: Step
    out: int
    args: list[int]
    holding: Callable[[Any], int]  # gives a register that holds this from the start
    bundles: Bundles
    live: Sequence[int] = ()  # for a roll in the solver: the registers that are still needed after it
    copy: bool = False  # for a read: whether the stat is written while the value is still needed
    is_held_back: bool = False  # for a write: whether the next step writes to the same word of the same member
    is_picked_from: bool = False  # for a count: whether one of those counted is then picked at random

    def typed(self, number: int, kind: Dtype) -> tuple[int, bool]:
        """An argument's register, and whether its content must first be converted."""
        arg = self.step.args[number]
        if isinstance(arg, Value):
            return self.args[number], kind_of(arg) is not kind
        return self.holding(np.array(arg).astype(kind)), False

    @property
    def kind(self) -> Dtype:
        assert isinstance(self.step, Value)
        return kind_of(self.step)


def giving(slots: Slots, compute: Callable[..., Ints]) -> Operation:
    """The operation for a step whose value comes from one call, which is handed the frame and the arguments."""
    out, kind, args = slots.out, slots.kind, slots.args

    def run(r: Registers, frame: Frame) -> None:
        r[out] = compute(frame, *[r[arg] for arg in args]).astype(kind, copy=False)

    return run


def doing(slots: Slots, act: Callable[..., None]) -> Operation:
    """Like `giving`, for a step that has no value."""
    args = slots.args

    def run(r: Registers, frame: Frame) -> None:
        act(frame, *[r[arg] for arg in args])

    return run

"""Lowering a pruned routine to functions, with a register for each value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from yarps_sim.combat.knowledge import Stat
from yarps_sim.engine.compile.bundles import Bundles
from yarps_sim.engine.compile.operations import MAKERS
from yarps_sim.engine.compile.pruning import PUT, TAKE, Pruned
from yarps_sim.engine.compile.slots import Operation, Slots, kind_of
from yarps_sim.engine.runtime.aims import in_lanes
from yarps_sim.engine.runtime.frame import Frame, Registers
from yarps_sim.tracing.ops import RANDOM, STORING, Op
from yarps_sim.tracing.values import Block, Number, Step, Value

FEW_LANES = 2048  # below this, fetching the fights that count costs more calls than it saves work


@dataclass(frozen=True)
class Runnable:
    operations: Sequence[Operation]
    registers: Registers  # with the constants in them

    def __call__(self, frame: Frame) -> None:
        registers = self.registers.copy()
        for run in self.operations:
            run(registers, frame)


class _Lowering:
    """Allocates registers. Each is reused once its value is dead, so that arrays are freed while still in the cache."""

    def __init__(self, root: Block, pruned: Pruned, bundles: Bundles) -> None:
        self.pruned, self.bundles = pruned, bundles
        self.registers: Registers = []
        self.free: list[int] = []
        self.slot: dict[Value, int] = {}
        self.constants: dict[Hashable, int] = {}
        self.clock = 0
        self.born: dict[Step, int] = {}
        self.last_use: dict[Value, int] = {}
        self.span: dict[Block, tuple[int, int]] = {}
        self.used_in: dict[Block, set[Value]] = {}
        self.written: dict[Any, list[int]] = {}
        self._survey(root)
        self.picked_from = {step.args[0] for step in self.born if step.op is Op.NTH}
        self.dying: dict[int, list[Value]] = {}
        for value, time in self.last_use.items():
            self.dying.setdefault(time, []).append(value)

    def _uses(self, numbers: Sequence[Number]) -> set[Value]:
        """Moves the clock on by one, and notes that these are needed until then."""
        self.clock += 1
        values = {number for number in numbers if isinstance(number, Value) and not number.is_fixed}
        for value in values:
            self.last_use[value] = self.clock
        return values

    def _survey(self, block: Block) -> set[Value]:
        """Notes when each value is made and last used. Gives the values that the block needs from outside."""
        used = self._uses([block.mask] if block in self.pruned.tested else [])
        inside: set[Value] = set()
        start = self.clock
        if block.counter is not None:
            self.born[block.counter] = start
        for item in block.steps:
            if isinstance(item, Block):
                if self.pruned.costs[item].steps:
                    inside |= self._survey(item)
            elif item in self.pruned.live and not item.is_fixed:
                inside |= self._uses(self.pruned.arguments(item))
                self.born[item] = self.clock
                for stat in item.data if item.op is Op.WEAR else [item.data] if item.op in STORING else ():
                    self.written.setdefault(stat, []).append(self.clock)
        self.used_in[block] = outer = {value for value in inside if self.born[value] < start}
        # A loop needs its counter, and all that came from outside it, until its last pass is over.
        self._uses([] if block.counter is None else [*outer, block.counter])
        self.span[block] = (start, self.clock)
        return used | outer

    def _holding(self, content: Any) -> int:
        """A register that holds this constant from the start."""
        key = (content.dtype, content.ndim, content.tobytes()) if isinstance(content, np.ndarray) else repr(content)
        if key not in self.constants:
            self.constants[key] = len(self.registers)
            self.registers.append(content)
        return self.constants[key]

    def _register(self, number: Number) -> int:
        if not isinstance(number, Value):
            if number not in self.constants:
                self.constants[number] = self._holding(np.array(number, kind_of(number)))
            return self.constants[number]
        if number.is_fixed:
            column = range(number.rows) if number.op is Op.PLACES else number.data
            return self._holding(np.array(column, kind_of(number))[:, None])
        return self.slot[number]

    def _allocate(self, value: Value) -> int:
        if not self.free:
            self.free.append(len(self.registers))
            self.registers.append(None)
        self.slot[value] = self.free.pop()
        return self.slot[value]

    def _release(self, time: int) -> None:
        self.free += [self.slot[value] for value in self.dying.get(time, ())]

    def _word(self, item: Step | Block | None) -> tuple[Stat, Number] | None:
        """If the item writes to a stat in a bundle, gives the word and the member that it writes to."""
        if self.bundles and isinstance(item, Step) and item.op is Op.WRITE and item.data in self.bundles:
            return self.bundles[item.data][0], item.args[0]
        return None

    def _step(self, step: Step, following: Step | Block | None) -> Operation:
        now = self.born[step]
        arguments = list(map(self._register, self.pruned.arguments(step)))
        slots = Slots(step, -1, arguments, self._holding, self.bundles)
        self._release(now)
        if step.op in RANDOM and self.pruned.follows_rolls:
            slots.live = [slot for value, slot in self.slot.items() if self.last_use.get(value, 0) > now]
        if isinstance(step, Value):
            slots.out = self._allocate(step)
            if step.op is Op.READ:
                slots.copy = any(now < time < self.last_use[step] for time in self.written.get(step.data.stat, ()))
            slots.is_picked_from = step.op is Op.COUNT and step.args[0] in self.picked_from
        elif word := self._word(step):
            slots.is_held_back = word == self._word(following)
        return MAKERS[step.op](slots)

    def block(self, block: Block) -> list[Operation]:
        start, stop = self.span[block]
        mask = self._register(block.mask) if block in self.pruned.tested else -1
        self._release(start)
        counter = self._allocate(block.counter) if block.counter is not None else -1
        inputs = [(self.slot[value], value.rows) for value in self.used_in[block]]
        body: list[Operation] = []
        items = [item for item in block.steps if item in self.born or item in self.span]
        for item, following in zip_longest(items, items[1:]):
            if isinstance(item, Block):
                body += self.block(item)
            else:
                body.append(self._step(item, following))
        self._release(stop)
        if block.counter is not None:
            return [_loop(block, counter, body)]
        if block not in self.pruned.tested:
            return body
        outputs = [value for value in self.slot if start < self.born[value] < stop < self.last_use.get(value, 0)]
        cost = self.pruned.costs[block]
        moving = sum(TAKE * max(1, rows) for _, rows in inputs) + PUT * len(outputs)
        # Narrowing pays if the block counts in less than this share of a whole frame, or of a narrowed one.
        # The two constants allow for finding the lanes and for the calls, and were measured.
        shares = [0.75 * (usual - 0.5) / (cost.narrowed + moving) for usual in (cost.whole, cost.narrowed)]
        results = [(self.slot[value], np.zeros((), kind_of(value))) for value in outputs]
        return [_tested(mask, body, [slot for slot, _ in inputs], results, shares)]


def _loop(block: Block, counter: int, body: Sequence[Operation]) -> Operation:
    assert block.counter is not None
    first, kind = block.counter.low, kind_of(block.counter)
    passes = [(np.array(first + number, kind), label) for number, label in enumerate(block.labels)]

    def run(registers: Registers, frame: Frame) -> None:
        outer = frame.label
        for number, label in passes:
            registers[counter], frame.label = number, outer + label
            for step in body:
                step(registers, frame)
        frame.label = outer

    return run


def _tested(
    mask: int,
    body: Sequence[Operation],
    inputs: Sequence[int],
    results: Sequence[tuple[int, Any]],
    shares: Sequence[float],
) -> Operation:
    """Runs a block on all fights, on only those in its mask, or not at all. Its steps are masked, so all agree."""

    def run(registers: Registers, frame: Frame) -> None:
        flags, size = registers[mask], frame.size
        count = np.count_nonzero(flags)
        if not count:
            for slot, zero in results:
                registers[slot] = zero
        elif size < FEW_LANES or count >= flags.size * min(1, shares[frame.lanes is not None]) or not frame.can_narrow:
            if flags.size == size:
                frame.tested = (flags, int(count))
            for step in body:
                step(registers, frame)
        else:
            lanes = flags.view(np.bool_).nonzero()[0]
            inner, narrowed = registers.copy(), frame.narrowed(lanes)
            for slot in inputs:
                inner[slot] = in_lanes(registers[slot], lanes)
            for step in body:
                step(inner, narrowed)
            for slot, zero in results:
                registers[slot] = np.zeros((*inner[slot].shape[:-1], size), zero.dtype)
                registers[slot][..., lanes] = inner[slot]

    return run


def lower(root: Block, pruned: Pruned, bundles: Bundles) -> Runnable:
    lowering = _Lowering(root, pruned, bundles)
    return Runnable(lowering.block(root), lowering.registers)

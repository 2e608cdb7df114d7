"""Recording a rule as a program: its steps, the conditions under which they count, its loops and its rolls."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.dice.expression import Dice
from yarps_sim.tracing.ops import Assertion, Draw, Op
from yarps_sim.tracing.values import Block, Number, Step, Value, bounds, is_always, multiply, truth, where


class Variable:
    """A number that a rule assigns to. An assignment under `when` counts only where the condition holds."""

    def __init__(self, trace: Trace, value: Number) -> None:
        self.trace, self.value, self.block = trace, value, trace.block

    def set(self, value: Number) -> None:
        if self.trace.is_unreachable:
            return
        if self.trace.block is not self.block:
            self.trace.assigned[-1].setdefault(self, self.value)
        self.value = value


def _implies(flag: Number, other: Value) -> bool:
    """Whether it is certain that `other` is 1 wherever the flag is 1."""
    if not isinstance(flag, Value) or flag.low or flag.high != 1:
        return False
    return flag is other or (
        flag.op is Op.MULTIPLY and (_implies(flag.args[0], other) or _implies(flag.args[1], other))
    )


class Trace:
    """One routine as it is recorded. Whatever is written or noted counts only under the conditions in force."""

    def __init__(self) -> None:
        self.root = self.block = Block(self, None, 1)
        self.assigned: list[dict[Variable, Number]] = [{}]  # for each open block, what its variables held before it
        self.purpose = ""  # tells the rolls of one turn apart
        self.loops_crossed = 0  # what was read before the edge of a loop may have changed since
        self.size = 0
        self._known: dict[Hashable, Value] = {}

    @property
    def mask(self) -> Number:
        return self.block.mask

    @property
    def is_unreachable(self) -> bool:
        return is_always(self.block.mask, 0)

    def spend(self, steps: int) -> None:
        """Counts the work of tracing, so that too much of it is refused soon."""
        self.size += steps
        if self.size > limits.STEPS:
            raise InputError(f"these traits set each other off too often: a turn is limited to {limits.STEPS:,} steps.")

    def value(self, op: Op, args: tuple[Number, ...], low: int, high: int, data: Any = None) -> Value:
        """Adds a step that gives a number, or reuses an equal step that is still in scope."""
        key = (op, args, data)
        value = self._known.get(key)
        if value is None or not value.block.is_open:
            value = self._known[key] = Value(op, args, data, self.block, low, high)
            self.spend(1)
            self.block.steps.append(value)
        return value

    def effect(self, op: Op, args: tuple[Number, ...], data: Any = None) -> None:
        if not self.is_unreachable:
            self.spend(1)
            self.block.steps.append(Step(op, args, data, self.block))

    def masked(self, number: Number) -> Number:
        """The number where the conditions in force hold, and 0 elsewhere."""
        if isinstance(number, Value):
            if number.zero_outside and number.zero_outside.is_inside(self.block.scope):
                return number
            if number.high == 1 and _implies(self.mask, number):
                return self.mask
        result = multiply(number, self.mask)
        if isinstance(result, Value) and isinstance(self.mask, Value):
            result.zero_outside = self.block.scope
        return result

    def checked(self, value: Number, low: int, high: int, fact: Any) -> Number:
        """The value, taken to lie in a range. If it does not in some fight, the ceiling `fact` is raised."""
        if low <= bounds(value)[0] and bounds(value)[1] <= high:
            return value
        least, most = min(0, bounds(value)[0]), max(0, bounds(value)[1])
        if isinstance(self.mask, Value) or not self.mask:  # not by `masked`, which would check the product in turn
            value = self.value(Op.MULTIPLY, (value, self.mask), least, most)
        result = self.value(
            Op.CHECK, (value,), min(0, max(low, least)), max(0, min(high, most)), Assertion(low, high, fact)
        )
        result.zero_outside = self.block.scope
        return result

    def refuse(self, condition: Number, problem: str) -> None:
        """Stops with an error if the condition holds in any fight."""
        condition = self.masked(truth(condition))
        if not is_always(condition, 0):
            self.effect(Op.REFUSE, (condition,), problem)

    def variable(self, value: Number) -> Variable:
        return Variable(self, value)

    def is_in_loop_since(self, variable: Variable) -> bool:
        block: Block | None = self.block
        while block and block is not variable.block:
            if block.labels:
                return True
            block = block.parent
        return False

    def _open(self, block: Block) -> None:
        self.block.steps.append(block)
        self.block = block
        self.assigned.append({})

    def _close(self) -> dict[Variable, Number]:
        assert self.block.parent
        self.block.is_open = False
        self.block = self.block.parent
        return self.assigned.pop()

    def when(self, condition: Number) -> AbstractContextManager[None]:
        """What is done inside counts only in the fights where the condition holds."""
        flag = truth(condition)
        if is_always(flag, 1) or (mask := self.masked(flag)) is self.mask:
            return nullcontext()
        return self._under(mask)

    @contextmanager
    def _under(self, mask: Number) -> Iterator[None]:
        block = Block(self, self.block, mask)
        if isinstance(mask, Value):
            mask.zero_outside = block
            tested = mask.args[0] if mask.op is Op.GREATER and is_always(mask.args[1], 0) else None
            if isinstance(tested, Value) and tested.low == 0:
                tested.zero_outside = block
        self._open(block)
        yield
        for variable, before in self._close().items():
            inside, variable.value = variable.value, before
            is_zero_elsewhere = (
                isinstance(inside, Value) and inside.zero_outside and inside.zero_outside.is_inside(block)
            )
            # A block that is skipped, or run on some fights only, leaves 0 in the rest.
            variable.set(inside if is_zero_elsewhere and is_always(before, 0) else where(mask, inside, before))

    def each(self, first: int, labels: Sequence[str]) -> Iterator[Number]:
        """A loop that counts from `first`, once for each label. Its body is recorded once; labels name its rolls."""
        if not labels or self.is_unreachable:
            return
        if len(labels) == 1:
            with self.about(labels[0]):
                yield first
            return
        block = Block(self, self.block, self.mask, [self.purpose + label for label in labels])
        block.counter = Value(Op.COUNTER, (), first, block, first, first + len(labels) - 1)
        purpose, self.purpose = self.purpose, ""
        self._open(block)
        self.loops_crossed += 1
        yield block.counter
        self.loops_crossed += 1
        self.purpose = purpose
        carried = self._close()
        assert not carried, "what a loop carries from one pass to the next belongs in a stat"

    def repeat(self, times: int) -> Iterator[Number]:
        """A loop of `times` passes. The first pass meets the same dice however many follow it."""
        return self.each(0, [f"/{number}" if number else "" for number in range(times)])

    @contextmanager
    def about(self, purpose: str) -> Iterator[None]:
        """Adds to the name of each roll inside, so that it meets other dice than the same roll elsewhere."""
        before, self.purpose = self.purpose, self.purpose + purpose
        yield
        self.purpose = before

    def random(self, op: Op, args: tuple[Number, ...], low: int, high: int, purpose: str, of: Any) -> Value:
        """Adds a random step. It is given the mask, so that the solver follows only the rolls that count."""
        return self.value(op, (self.mask, *args), low, high, Draw(f"{self.purpose}/{purpose}", of, self.loops_crossed))

    def roll(self, dice: Dice, purpose: str) -> Number:
        low, high = dice.bounds
        if low == high:
            return low
        return self.random(Op.ROLL, (), low, high, purpose, dice)

    def below(self, count: Number, purpose: str) -> Number:
        """Each of 0 to count - 1 with equal chance; 0 where the count is 0."""
        most = bounds(count)[1]
        if most <= 1:
            return 0
        return self.random(Op.BELOW, (count,), 0, most - 1, purpose, most)

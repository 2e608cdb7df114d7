"""The numbers that a rule computes with.

A rule is a plain function that is run once, on `Value`s that stand for a number in every fight. Each operation adds a
step to the program, and works out what is certain about its result. What is certain already is a plain `int`, and adds
no step: that is why a rule that a scenario does not use costs it nothing.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.tracing.ops import Op

PAST_THE_LIMIT = f"a rule works out a value past the limit of {limits.IN_A_FIGHT:,}."


class Recorder(Protocol):
    """The methods of a `Trace` that a value calls to add steps."""

    def value(self, op: Op, args: tuple[Number, ...], low: int, high: int, data: Any = None) -> Value: ...
    def checked(self, value: Value, low: int, high: int, fact: Any) -> Number: ...


class Block:
    """Steps that count only in the fights where `mask` is 1, or that are repeated once for each of `labels`."""

    def __init__(self, recorder: Recorder, parent: Block | None, mask: Number, labels: Sequence[str] = ()) -> None:
        self.recorder, self.parent, self.mask, self.labels = recorder, parent, mask, labels
        self.steps: list[Step | Block] = []
        self.counter: Value | None = None  # of a loop
        self.is_open = True
        self.depth: int = parent.depth + 1 if parent else 0
        self.scope: Block = parent.scope if parent and labels else self  # the block whose mask is in force

    def is_inside(self, other: Block) -> bool:
        block: Block | None = self
        while block is not None and block is not other:
            block = block.parent
        return block is other


class Step:
    """One operation of a program."""

    __slots__ = ("args", "block", "data", "op")
    is_fixed = False  # whether it gives each member of a side a number that is the same in every fight

    def __init__(self, op: Op, args: tuple[Number, ...], data: Any, block: Block) -> None:
        self.op, self.args, self.data, self.block = op, args, data, block


class Value(Step):
    """A whole number in each fight. With `rows`, there is one for each member of a side.

    It lies from `low` to `high`, is no more than any of `ceilings`, and is 0 in the fights that are outside the block
    `zero_outside`. All of that holds in every fight, whether or not the step counts there.
    """

    __slots__ = ("ceilings", "high", "is_fixed", "low", "rows", "size", "zero_outside")

    def __init__(self, op: Op, args: tuple[Number, ...], data: Any, block: Block, low: int, high: int) -> None:
        self.op, self.args, self.data, self.block = op, args, data, block
        self.low, self.high, self.rows, self.is_fixed = low, high, 0, False
        self.size = high if high > -low else -low  # the furthest that it can be from 0
        for arg in args:
            if isinstance(arg, Value) and arg.rows > self.rows:
                self.rows = arg.rows
        self.ceilings: set[Value] = {self}
        self.zero_outside: Block | None = None

    def __bool__(self) -> bool:
        raise TypeError("this differs from fight to fight. Use `when` or `where` in place of `if`.")

    def __add__(self, other: Number) -> Number:
        return add(self, other)

    def __sub__(self, other: Number) -> Number:
        return subtract(self, other)

    def __rsub__(self, other: Number) -> Number:
        return subtract(other, self)

    def __neg__(self) -> Number:
        return subtract(0, self)

    def __mul__(self, other: Number) -> Number:
        return multiply(self, other)

    def __floordiv__(self, other: Number) -> Number:
        return divide(self, other)

    def __gt__(self, other: Number) -> Number:
        return _exceeds(self, other, Op.GREATER)

    def __ge__(self, other: Number) -> Number:
        return _exceeds(self, other, Op.GREATER_EQUAL)

    def __lt__(self, other: Number) -> Number:
        return _exceeds(other, self, Op.GREATER)

    def __le__(self, other: Number) -> Number:
        return _exceeds(other, self, Op.GREATER_EQUAL)

    def __and__(self, other: Number) -> Number:
        return multiply(truth(self), truth(other))

    def __or__(self, other: Number) -> Number:
        return maximum(truth(self), truth(other))

    __radd__, __rmul__, __rand__, __ror__ = __add__, __mul__, __and__, __or__


Number = Value | int

_ON_PLAIN_NUMBERS: dict[Op, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.FLOOR_DIVIDE: operator.floordiv,
    Op.MINIMUM: min,
    Op.MAXIMUM: max,
    Op.GREATER: operator.gt,
    Op.GREATER_EQUAL: operator.ge,
    Op.EQUAL: operator.eq,
    Op.NOT_EQUAL: operator.ne,
}


def bounds(number: Number) -> tuple[int, int]:
    if isinstance(number, Value):
        return number.low, number.high
    return int(number), int(number)


def is_always(number: Number, constant: int) -> bool:
    return number == constant  # a value is equal only to itself


def is_at_most(first: Number, second: Number) -> bool:
    """Whether it is certain that the first is no more than the second."""
    if isinstance(first, Value) and second in first.ceilings:
        return True
    return bounds(first)[1] <= bounds(second)[0]


def _on_constants(op: Op, first: int, second: int) -> int:
    result = int(_ON_PLAIN_NUMBERS[op](first, second))
    if abs(result) > limits.IN_A_FIGHT:
        raise InputError(PAST_THE_LIMIT)
    return result


def _on_tables(op: Op, first: Number, second: Number) -> Number | None:
    """Constant folding for tables: does the operation now, entry by entry, and not later in each fight.

    The caller has checked that the first value among the two is a `select`. Gives None if the other does not match it.
    """
    values = [number for number in (first, second) if isinstance(number, Value)]
    if values[-1].op is not Op.SELECT or values[0].args[0] is not values[-1].args[0]:
        return None
    size = len(values[0].data)
    tables = [number.data if isinstance(number, Value) else (number,) * size for number in (first, second)]
    if len(tables[0]) != len(tables[1]):
        return None
    return select([_on_constants(op, *pair) for pair in zip(*tables, strict=True)], values[0].args[0])


def _operation(op: Op, first: Number, second: Number, low: int, high: int) -> Number:
    if low == high:
        return _on_constants(Op.ADD, low, 0)
    varying = first if isinstance(first, Value) else second
    if not isinstance(varying, Value):
        assert isinstance(first, int)
        return _on_constants(op, first, varying)
    if varying.op is Op.SELECT and (table := _on_tables(op, first, second)) is not None:
        return table
    recorder = varying.block.recorder
    value = recorder.value(op, (first, second), low, high)
    if value.size > limits.IN_A_FIGHT:  # so that the product of any two values fits 64 bits
        return recorder.checked(value, -limits.IN_A_FIGHT, limits.IN_A_FIGHT, None)
    return value


def _zero_with(result: Number, *causes: Number) -> None:
    """Notes that the result is 0 wherever any one of these is."""
    if isinstance(result, Value):
        for cause in causes:
            block = cause.zero_outside if isinstance(cause, Value) else None
            if block and (result.zero_outside is None or block.depth >= result.zero_outside.depth):
                result.zero_outside = block


def _zero_with_both(result: Number, first: Number, second: Number) -> None:
    if isinstance(first, Value) and isinstance(second, Value) and first.zero_outside and second.zero_outside:
        if first.zero_outside.is_inside(second.zero_outside):
            _zero_with(result, second)
        elif second.zero_outside.is_inside(first.zero_outside):
            _zero_with(result, first)


def _no_more_than(result: Number, *ceilings: Number) -> None:
    if isinstance(result, Value):
        for ceiling in ceilings:
            if isinstance(ceiling, Value):
                result.ceilings |= ceiling.ceilings


def add(first: Number, second: Number) -> Number:
    if is_always(first, 0):
        return second
    if is_always(second, 0):
        return first
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    result = _operation(Op.ADD, first, second, a_low + b_low, a_high + b_high)
    _zero_with_both(result, first, second)
    return result


def subtract(first: Number, second: Number) -> Number:
    if is_always(second, 0):
        return first
    if first is second:
        return 0
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    low = max(0, a_low - b_high) if is_at_most(second, first) else a_low - b_high
    result = _operation(Op.SUBTRACT, first, second, low, a_high - b_low)
    _zero_with_both(result, first, second)
    if is_always(first, 0):
        _zero_with(result, second)
    if b_low >= 0 and isinstance(result, Value) and result.op is Op.SUBTRACT:
        _no_more_than(result, first)
    return result


def multiply(first: Number, second: Number) -> Number:
    if is_always(first, 0) or is_always(second, 0):
        return 0
    if is_always(first, 1):
        return second
    if is_always(second, 1) or (first is second and bounds(first) == (0, 1)):
        return first
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    corners = (a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high)
    result = _operation(Op.MULTIPLY, first, second, min(corners), max(corners))
    _zero_with(result, first, second)
    for amount, flag in ((first, second), (second, first)):
        if isinstance(flag, Value) and (flag.low, flag.high) == (0, 1) and min(a_low, b_low) >= 0:
            _no_more_than(result, amount)
            if flag.op is Op.EQUAL:  # where two are equal, what is no more than one is no more than the other
                for one, other in (flag.args, flag.args[::-1]):
                    if is_at_most(amount, one) and bounds(other)[0] >= 0:
                        _no_more_than(result, other)
    return result


def divide(first: Number, second: Number) -> Number:
    """Rounded down. The divisor must never be 0."""
    if is_always(second, 1):
        return first
    low, high = bounds(second)
    divisors = [divisor for divisor in (low, -1, 1, high) if divisor and low <= divisor <= high]
    corners = [a // b for a in bounds(first) for b in divisors]
    return _operation(Op.FLOOR_DIVIDE, first, second, min(corners), max(corners))


def minimum(first: Number, second: Number) -> Number:
    if is_at_most(first, second):
        return first
    if is_at_most(second, first):
        return second
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    result = _operation(Op.MINIMUM, first, second, min(a_low, b_low), min(a_high, b_high))
    _no_more_than(result, first, second)
    _zero_with_both(result, first, second)
    if b_low >= 0:
        _zero_with(result, first)
    if a_low >= 0:
        _zero_with(result, second)
    return result


def maximum(first: Number, second: Number) -> Number:
    if is_at_most(second, first):
        return first
    if is_at_most(first, second):
        return second
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    result = _operation(Op.MAXIMUM, first, second, max(a_low, b_low), max(a_high, b_high))
    _zero_with_both(result, first, second)
    if b_high <= 0:
        _zero_with(result, first)
    return result


def _exceeds(first: Number, second: Number, op: Op) -> Number:
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    test = _ON_PLAIN_NUMBERS[op]
    if (a_low, a_high) == (0, 1) and b_low == b_high and test(1, b_low) and not test(0, b_low):
        return first
    if is_always(first, 0) and b_low == 0 and op is Op.GREATER_EQUAL:
        return negation(second)
    result = _operation(op, first, second, int(test(a_low, b_high)), int(test(a_high, b_low)))
    if not test(0, b_low):
        _zero_with(result, first)
    return result


def equals(first: Number, second: Number) -> Number:
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    if first is second:
        return 1
    if a_high < b_low or b_high < a_low:
        return 0
    if isinstance(first, Value) and (a_low, a_high) == (0, 1):
        if is_always(second, 1):
            return first
        if is_always(second, 0) and first.op is Op.EQUAL and is_always(first.args[1], 0):
            return truth(first.args[0])
    result = _operation(Op.EQUAL, first, second, 0, 1)
    if not b_low <= 0 <= b_high:
        _zero_with(result, first)
    return result


def negation(flag: Number) -> Number:
    """1 where it is 0, and 0 elsewhere."""
    if not isinstance(flag, Value):
        return int(not flag)
    return equals(flag, 0)


def truth(number: Number) -> Number:
    """0 where it is 0, and 1 elsewhere."""
    if not isinstance(number, Value):
        return int(number != 0)
    if number.low == 0 and number.high == 1:
        return number
    if number.low >= 0:
        return _exceeds(number, 0, Op.GREATER)
    return _operation(Op.NOT_EQUAL, number, 0, 0, 1)


def where(condition: Number, then: Number, otherwise: Number) -> Number:
    flag = truth(condition)
    if not isinstance(flag, Value):
        return then if flag else otherwise
    if then is otherwise or (isinstance(then, int) and is_always(otherwise, then)):
        return then
    if is_always(otherwise, 0):
        return multiply(then, flag)
    if is_always(then, 0):
        return multiply(otherwise, negation(flag))
    if isinstance(then, int) and isinstance(otherwise, int):
        return select((otherwise, then), flag)
    ends = (*bounds(then), *bounds(otherwise))
    return flag.block.recorder.value(Op.WHERE, (flag, then, otherwise), min(ends), max(ends))


def select(table: Sequence[int], index: Number) -> Number:
    """The entry of a table. An index past either end gives the entry at that end."""
    if min(table) == max(table):
        return int(table[0])
    index = maximum(minimum(index, len(table) - 1), 0)
    if not isinstance(index, Value):
        return int(table[index])
    if index.op is Op.SELECT:
        return select([table[inner] for inner in index.data], index.args[0])
    reached = table[index.low : index.high + 1]
    if min(reached) == max(reached):
        return int(reached[0])
    entries = tuple(map(int, (*[reached[0]] * index.low, *reached, *[reached[-1]] * (len(table) - 1 - index.high))))
    if entries == (0, 1) and index.op is Op.READ:
        return index  # a select would hand on the stored row itself, which a later write could change
    result = index.block.recorder.value(Op.SELECT, (index,), min(entries), max(entries), entries)
    result.is_fixed = index.is_fixed
    return result

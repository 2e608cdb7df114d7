"""Each kind of step as a function of the registers and the frame, in the form that numpy runs fastest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints, SmallTable, narrowest
from yarps_sim.base.errors import InputError
from yarps_sim.engine import muster
from yarps_sim.engine.frame import Aim, Frame, Heard, Registers, in_lanes
from yarps_sim.engine.rollers import choice
from yarps_sim.fighting.knowledge import Outgrown
from yarps_sim.fighting.values import PAST_THE_LIMIT, Number, Step, Value, bounds

Operation = Callable[[Registers, Frame], None]
Kind = type[np.signedinteger[Any]]
COMPARISONS = ("greater", "greater_equal", "equal", "not_equal")
ARITHMETIC = ("add", "subtract", "multiply", "floor_divide", "minimum", "maximum")
WIDEST: Kind = np.int8  # the least type that a value gets; a test raises it, to compare narrow with wide


def kind_of(*numbers: Number) -> Kind:
    """The narrowest integer type that holds them all. A flag is always one byte."""
    largest = 0
    for number in numbers:
        size = number.size if isinstance(number, Value) else abs(number)
        if size > largest:
            largest = size
    if WIDEST is not np.int8 and 1 < largest < np.iinfo(WIDEST).max:
        return WIDEST
    return narrowest(largest)


@dataclass
class Slots:
    """The registers of one step."""

    step: Step
    out: int
    args: list[int]
    live: Sequence[int]  # all that are needed after it
    copy: bool  # for a read: whether the stat is written while the value is still needed
    is_picked_from: bool  # for a count: whether one of those counted is then picked at random
    constant: Callable[[Any], int]  # gives a register that holds this from the start

    def typed(self, number: int, kind: Kind) -> tuple[int, bool]:
        """An argument's register, and whether its content must first be converted."""
        arg = self.step.args[number]
        if isinstance(arg, Value):
            return self.args[number], kind_of(arg) is not kind
        return self.constant(np.array(arg).astype(kind)), False

    @property
    def kind(self) -> Kind:
        assert isinstance(self.step, Value)
        return kind_of(self.step)


def _binary(slots: Slots) -> Operation:
    step, out, result = slots.step, slots.out, slots.kind
    function, is_test = getattr(np, step.op), step.op in COMPARISONS
    assert isinstance(step, Value)
    kind = kind_of(*step.args, step)
    (a, convert_a), (b, convert_b) = slots.typed(0, kind), slots.typed(1, kind)
    spread = step.op in ("minimum", "maximum") and not all(isinstance(arg, Value) for arg in step.args)
    if not (convert_a or convert_b or spread) and (is_test or kind is result):

        def test(r: Registers, frame: Frame) -> None:
            r[out] = function(r[a], r[b]).view(np.int8)

        def compute(r: Registers, frame: Frame) -> None:
            r[out] = function(r[a], r[b])

        return test if is_test else compute

    def convert_and_compute(r: Registers, frame: Frame) -> None:
        first = r[a].astype(kind) if convert_a else r[a]
        second = r[b].astype(kind) if convert_b else r[b]
        if spread and first.ndim != second.ndim:  # these are ten times slower with a scalar
            first, second = (first, second) if first.ndim else (second, first)
            second = np.full(first.shape[-1], second)
        value = function(first, second)
        r[out] = value.view(np.int8) if is_test else value.astype(result, copy=False)

    return convert_and_compute


def _where(slots: Slots) -> Operation:
    out, kind = slots.out, slots.kind
    flag, then, otherwise = (slots.typed(number, kind)[0] for number in range(3))

    def run(r: Registers, frame: Frame) -> None:
        usual = r[otherwise].astype(kind, copy=False)
        change = np.subtract(r[then].astype(kind, copy=False), usual)
        r[out] = np.add(usual, np.multiply(change, r[flag].astype(kind, copy=False)))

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


def _giving(slots: Slots, compute: Callable[..., Any]) -> Operation:
    """For a step that is one call, with the frame and its arguments."""
    out, kind, args = slots.out, slots.kind, slots.args

    def run(r: Registers, frame: Frame) -> None:
        r[out] = compute(frame, *[r[arg] for arg in args]).astype(kind, copy=False)

    return run


def _doing(slots: Slots, act: Callable[..., None]) -> Operation:
    args = slots.args

    def run(r: Registers, frame: Frame) -> None:
        act(frame, *[r[arg] for arg in args])

    return run


def _aim(slots: Slots) -> Operation:
    out, source = slots.out, slots.args[0]

    def run(r: Registers, frame: Frame) -> None:
        place = r[source]
        r[out] = Aim(place) if place.size > 1 else place.reshape(())

    return run


def _places(slots: Slots) -> Operation:
    out, column = slots.out, np.arange(slots.step.data, dtype=slots.kind)[:, None]

    def run(r: Registers, frame: Frame) -> None:
        r[out] = column

    return run


def _read(slots: Slots) -> Operation:
    out, aim, stat, copy, kind = slots.out, slots.args[0], slots.step.data[0], slots.copy, slots.kind
    place = slots.step.args[0]
    rows = place if isinstance(place, int) else slice(None)

    def anyone(r: Registers, frame: Frame) -> None:
        value = frame.read(stat, r[aim])
        r[out] = value.astype(kind, copy=copy and (value.base is not None or value.ndim > 1))

    def known(r: Registers, frame: Frame) -> None:
        """For one member, or for all."""
        value = frame.state[stat][rows]
        if frame.lanes is not None:
            value = value.take(frame.lanes, axis=-1, mode="wrap")
        r[out] = value.astype(kind) if copy or value.dtype != kind else value

    return known if isinstance(place, int) or place.rows else anyone


def _write(slots: Slots) -> Operation:
    stat, (aim, loss) = slots.step.data, slots.args

    is_flag = bounds(slots.step.args[1]) == (0, 1)

    def run(r: Registers, frame: Frame) -> None:
        frame.lower(stat, r[aim], r[loss], is_flag)

    return run


def _assign(slots: Slots) -> Operation:
    def assign(frame: Frame, value: Ints) -> None:
        frame.state[slots.step.data][0] = value

    return _doing(slots, assign)


def _random(slots: Slots) -> Operation:
    out, kind, op = slots.out, slots.kind, slots.step.op
    purpose, data, _ = slots.step.data
    needed = [slots.args[0], slots.args[-1], *slots.live]
    fixed = choice((data,)) if op == "roll" else None

    def roll(r: Registers, frame: Frame) -> None:
        rollers = fixed or frame.context.choice(data)
        r[out] = frame.roll(purpose, rollers, needed, r).astype(kind, copy=False)

    def below(r: Registers, frame: Frame) -> None:
        r[out] = frame.below(purpose, data, needed, r).astype(kind, copy=False)

    return below if op == "below" else roll


def _count(slots: Slots) -> Operation:
    """Where a pick will follow, the count is kept as far as each member, which spares the pick its own counting."""
    out, source, kind = slots.out, slots.args[0], slots.kind

    def count(r: Registers, frame: Frame) -> None:
        r[out] = np.add.reduce(r[source], dtype=kind)

    def count_for_a_pick(r: Registers, frame: Frame) -> None:
        running = _running(r[source], kind)
        frame.counted, r[out] = (r[source], running), running[-1]

    return count_for_a_pick if slots.is_picked_from else count


def _running(flags: Ints, kind: Kind) -> Ints:
    running = np.empty(flags.shape, kind)
    running[0] = flags[0]
    for place in range(1, len(flags)):
        np.add(running[place - 1], flags[place], out=running[place])
    return running


def _nth(slots: Slots) -> Operation:
    kind = kind_of(slots.step.args[0].rows if isinstance(slots.step.args[0], Value) else 0)

    def nth(frame: Frame, flags: Ints, drawn: Ints) -> Any:
        counted, running = frame.counted
        if counted is not flags:
            running = _running(flags, kind)
        return np.add.reduce(np.less_equal(running[:-1], drawn).view(np.int8), dtype=kind)

    return _giving(slots, nth)


def _best(slots: Slots) -> Operation:
    order, low, high = slots.step.data
    members, merit_kind = len(order), kind_of(high - low + 1)
    countdown = np.empty((members, 1), narrowest(members))
    countdown[list(order), 0] = range(members, 0, -1)
    by_countdown = np.array([0, *order[::-1]])
    packed = members <= 8  # then a code holds his place too
    codes = countdown * 8 + np.arange(members, dtype=np.int8)[:, None] if packed else countdown
    ceiling = np.array(high + 1).astype(merit_kind)

    def best(frame: Frame, flags: Ints, score: Ints) -> Any:
        if low < high:
            merit = np.subtract(ceiling, score.astype(merit_kind, copy=False)) * flags
            flags = np.equal(merit, np.maximum.reduce(merit)).view(np.int8) if merit.ndim == 2 else flags
        code = np.maximum.reduce(flags * codes)
        return code & np.int8(7) if packed else by_countdown.astype(countdown.dtype).take(code)

    return _giving(slots, best)


def _note(slots: Slots) -> Operation:
    (kind, *rest), side, sign = slots.step.data
    amount, aim = slots.args
    span = bounds(slots.step.args[0])

    def run(r: Registers, frame: Frame) -> None:
        tally, who, amounts = frame.tally, r[aim], r[amount]
        if side is None:
            tally[kind, *rest] += sign * frame.total(amounts, span)
        elif isinstance(who, Aim):
            members = frame.context.combat.shape.size(side)
            for place, total in frame.totals_by(who.place, amounts, members).items():
                tally[kind, side, place, *rest] += sign * total
        elif who.ndim:
            rows = amounts if amounts.ndim == 2 else np.broadcast_to(amounts, (len(who), amounts.size))
            for place, total in enumerate(frame.total(rows, span)):
                tally[kind, side, place, *rest] += sign * total
        else:
            tally[kind, side, int(who), *rest] += sign * frame.total(amounts, span)

    return run


def _histogram(slots: Slots) -> Operation:
    (kind, *rest), side = slots.step.data
    span = bounds(slots.step.args[1])[1] + 1

    def count(frame: Frame, mask: Ints, values: Ints, place: Ints) -> None:
        if side is None and span <= 12:
            frame.tally[kind, *rest, 0] += frame.total(mask, (0, 1))
            for value in range(1, span):
                total = frame.total(values if span == 2 else np.equal(values, value).view(np.int8), (0, 1))
                frame.tally[kind, *rest, value] += total
                frame.tally[kind, *rest, 0] -= total
            return
        members = 1 if side is None else frame.context.combat.shape.size(side)
        keys, first = (values, int(place)) if not place.ndim else (values + place.astype(np.int64) * span, 0)
        for key, total in frame.totals_by(keys, mask, span * members).items():
            who = () if side is None else (side, first + key // span)
            frame.tally[kind, *who, *rest, key % span] += total

    return _doing(slots, count)


def _tell(slots: Slots) -> Operation:
    kind, sides, names, words = slots.step.data

    def tell(frame: Frame, mask: Ints, *values: Ints) -> None:
        lanes = np.broadcast_to(mask, frame.size).view(np.bool_).nonzero()[0]
        if not lanes.size:
            return
        own = [np.broadcast_to(in_lanes(value, lanes), (*value.shape[:-1], lanes.size)) for value in values]
        actor, target = (None if side is None else (side, place) for side, place in zip(sides, own, strict=False))
        facts = dict(zip(names, own[2:], strict=True)) | words
        event = Heard(kind, frame.round, frame.seats.take(lanes).numbers, actor, target, facts)
        for listener in frame.context.listeners:
            if kind in listener.kinds or "*" in listener.kinds:
                listener.hear(frame.context.encounter, event)

    return _doing(slots, tell)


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

    return _giving(slots, spread)


_ROW = np.array(0)
_MAKERS: dict[str, Callable[[Slots], Operation]] = {
    **dict.fromkeys(ARITHMETIC + COMPARISONS, _binary),
    **dict.fromkeys(("roll", "roll own", "below"), _random),
    "where": _where,
    "select": _select,
    "check": _check,
    "refuse": _refuse,
    "aim": _aim,
    "read": _read,
    "write": _write,
    "assign": _assign,
    "nth": _nth,
    "best": _best,
    "note": _note,
    "histogram": _histogram,
    "tell": _tell,
    "hook": _hook,
    "returned": _returned,
    "keep": lambda slots: _doing(slots, lambda frame, called: None),
    "round": lambda slots: _giving(slots, lambda frame: frame.rounds()),
    "actor": lambda slots: _giving(slots, lambda frame: np.asarray(frame.actor)),
    "places": _places,
    "function": lambda slots: _giving(slots, lambda frame, *args: slots.step.data(*args)),
    "input": lambda slots: _giving(slots, lambda frame: frame.read(slots.step.data, _ROW).copy()),
    "count": _count,
    "heads": lambda slots: _giving(slots, lambda frame: frame.read((slots.step.data[0], "heads"), _ROW).copy()),
    "take muster": lambda slots: _doing(slots, lambda frame, rows: muster.take_muster(frame, slots.step.data, rows)),
    "muster": lambda slots: _doing(slots, lambda frame, *args: muster.change_muster(frame, slots.step.data, *args)),
    "nth mustered": lambda slots: _giving(slots, lambda frame, n: muster.nth_mustered(frame, slots.step.data[0], n)),
}


def operation(slots: Slots) -> Operation:
    return _MAKERS[slots.step.op](slots)

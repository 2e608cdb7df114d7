"""Calling a house rule. It sees only the fights that it applies to, in 64-bit integers."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from yarps_sim.base import limits
from yarps_sim.base.arrays import Ints, places
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import find, fold, one_slip, unknown
from yarps_sim.dice.expression import Dice
from yarps_sim.engine.draws import Rolls
from yarps_sim.engine.field import TooNarrow
from yarps_sim.engine.turn import Turn
from yarps_sim.engine.views import View

HINTS = {
    "ambiguous": ". It gets arrays: use np.where, &, |, np.maximum and np.minimum for if, and, or, max and min.",
    "read-only": ". A hook changes only what it returns and its counters; after_hit and round_end also pools.",
}
EVERY_GAME = ("allies", "enemies", "in_party")
FLAGS = ("in_party", "monster", "disarmed", "critical")


class Numbers(np.ndarray[Any, Any]):
    """What a house rule gets. Its conditions add up as in Python: in numpy, True + True is True."""

    def _counted(self) -> Ints:
        return self.astype(np.int64) if self.dtype == bool else self

    def __add__(self, other: Any) -> Any:
        return np.add(self._counted(), other)

    def __sub__(self, other: Any) -> Any:
        return np.subtract(self._counted(), other)

    def __iadd__(self, other: Any) -> Any:
        return super().__iadd__(other) if self.dtype != bool else self + other

    __radd__ = __add__

    def __neg__(self) -> Any:
        return np.negative(self._counted())

    def __invert__(self) -> Any:
        if self.dtype != bool:
            raise TypeError("~ negates a condition, and this is a number. Compare it, as in `== 0`.")
        return np.logical_not(self)

    def __hash__(self) -> int:  # type: ignore[override]
        """The round's number can be a key of a dict."""
        return hash(self.item())

    def __array_function__(self, *call: Any) -> Any:
        """np.where and its like would hand back plain arrays."""
        result = super().__array_function__(*call)
        return result.view(Numbers) if isinstance(result, np.ndarray) else result


@dataclass(frozen=True)
class Hook:
    """One function of a house rule, with the rule's settings filled in."""

    rule: str
    point: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    settings: tuple[tuple[str, Any], ...]
    rolls: tuple[tuple[str, Dice], ...]
    counters: tuple[tuple[str, int], ...]  # named "rule.counter", so that no two rules share one

    def fault(self, problem: str) -> InputError:
        return InputError(f"the house rule {self.rule!r} ({self.point}) {problem}")

    def call(self, **offered: Any) -> Any:
        arguments = {name: offered[name] for name in self.arguments}
        arguments |= {name: value.view(Numbers) for name, value in arguments.items() if isinstance(value, np.ndarray)}
        try:
            with np.errstate(all="raise"):
                return self.function(**arguments, **dict(self.settings))
        except TooNarrow:
            raise
        except Exception as error:
            hint = "".join(text for word, text in HINTS.items() if word in str(error))
            called = traceback.extract_tb(error.__traceback__)[1:2]  # the rule's own frame
            where = "".join(f" at {Path(frame.filename).name}, line {frame.lineno}" for frame in called)
            raise self.fault(f"failed{where}: {type(error).__name__}: {error}{hint}") from error

    def whole_numbers(self, value: object, size: int, room: int, what: str = "returned") -> Ints:
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "biuf" or numbers.shape not in ((), (size,)):
            found = "nothing" if value is None else f"{type(value).__name__} of shape {numbers.shape}"
            raise self.fault(f"{what} {found}, not one whole number for each fight.")
        if numbers.dtype.kind == "f" and not np.array_equal(numbers, np.floor(numbers)):
            raise self.fault(f"{what} a fraction. Say how to round it, for example with // or np.ceil.")
        largest = max(float(numbers.max()), -float(numbers.min()))
        if largest > limits.IN_A_FIGHT:
            raise self.fault(f"{what} a value past the limit of {limits.IN_A_FIGHT:,}.")
        if largest > room:
            raise TooNarrow
        return np.broadcast_to(numbers.astype(np.int64, copy=False), size)


class DeclaredRolls:
    def __init__(self, hook: Hook, rolls: Rolls) -> None:
        self._dice, self._rolls = dict(hook.rolls), rolls.about(f"{hook.rule}\0{hook.point}")

    def __getattr__(self, name: str) -> Ints:
        if name not in self._dice:
            raise unknown("roll", name, self._dice)
        return self._rolls.about(name).roll(self._dice[name]).astype(np.int64).view(Numbers)


class _Lanes:
    """Between a turn's lanes and the active ones among them."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.real = None if turn.active is None else places(turn.active)

    def wide(self, values: Ints) -> Ints:
        if not values.ndim:
            return np.full(self.turn.count, values, np.int64).view(Numbers)
        return (values if self.real is None else values.take(self.real)).astype(np.int64).view(Numbers)

    def narrow(self, values: Ints) -> Ints:
        if self.real is None:
            return values.astype(self.turn.dtype)
        spread = np.zeros(self.turn.size, self.turn.dtype)
        spread[self.real] = values.astype(self.turn.dtype)
        return spread

    def rolls(self) -> Rolls:
        return self.turn.rolls if self.real is None else self.turn.rolls.part(self.real)


class Fighter:
    """A combatant as a house rule sees him: each attribute has one value for each fight."""

    _hook: Hook
    _view: View
    _lanes: _Lanes
    _counters: dict[str, str]
    _writable: dict[str, str]
    _seen: dict[str, Ints]

    def __init__(self, hook: Hook, view: View, lanes: _Lanes) -> None:
        counters = {name.rpartition(".")[2]: name for name, _ in hook.counters}
        writable = {} if hook.point in ("attack", "guard") else dict(counters)  # targeting calls these too
        if hook.point in ("after_hit", "round_end"):
            writable |= {name: name for name in lanes.turn.combat.WRITABLE}
        vars(self).update(_hook=hook, _view=view, _lanes=lanes, _counters=counters, _writable=writable, _seen={})

    def named(self, name: str) -> Ints:
        """Where he is the combatant, or one of the group, of that name."""
        members = self._view.side.members
        everyone = {own for side in self._lanes.turn.combat.sides for m in side for own in (m.name, m.group)}
        if not find(name, everyone) and any(one_slip(name, own) and not own[-1].isdigit() for own in everyone):
            raise unknown("combatant", name, sorted(everyone))
        matches = np.array([fold(name) in (fold(m.name), fold(m.group)) for m in members], self._lanes.turn.dtype)
        return self._lanes.wide(self._view.select(matches)) > 0

    def _fetch(self, name: str) -> Ints:
        turn, side = self._lanes.turn, self._view.side
        if name in ("allies", "enemies"):
            return turn.across(turn.field.sides[side.index ^ (name == "enemies")].left)
        if name == "in_party":
            return np.array(1 - side.index)
        if name not in self._counters and name not in turn.combat.READABLE:
            raise unknown("stat", name, [*turn.combat.READABLE, *EVERY_GAME, *self._counters])
        return turn.combat.read(self._view, self._counters.get(name, name))

    def __getattr__(self, name: str) -> Ints:
        if name not in self._seen:
            values = self._lanes.wide(self._fetch(name))
            self._seen[name] = values > 0 if name in FLAGS and name not in self._counters else values
            self._seen[name].flags.writeable = name in self._writable
        return self._seen[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._writable:
            raise unknown("stat that this hook can change", name, self._writable)
        self._seen[name] = np.array(value).view(Numbers)

    def _save(self) -> None:
        turn = self._lanes.turn
        for name, value in self._seen.items():
            if name in self._writable:
                room = turn.field.context.layout.room
                numbers = self._hook.whole_numbers(value, turn.count, room, f"set {name} to")
                if name in turn.combat.WRITABLE[1:]:  # only the first, his life, goes below 0
                    numbers = np.maximum(numbers, 0)
                turn.set(self._view, self._writable[name], self._lanes.narrow(numbers))


def run_hooks(turn: Turn, point: str, **given: View | Ints) -> Ints:
    """Runs a point's hooks in turn. Each replaces the argument named like the point, if there is one.

    The result is 0 in idle lanes.
    """
    lanes = _Lanes(turn)
    context = turn.field.context
    for hook in turn.combat.hooks[point]:
        fighters = {name: Fighter(hook, who, lanes) for name, who in given.items() if isinstance(who, View)}
        wanted = ((name, value) for name, value in given.items() if name in hook.arguments)
        numbers = {name: lanes.wide(value) for name, value in wanted if not isinstance(value, View)}
        numbers |= {name: numbers[name] > 0 for name in FLAGS if name in numbers}
        for values in numbers.values() if point not in given else ():
            values.flags.writeable = False  # changing `damage` after the hit would count for nothing
        rolls = DeclaredRolls(hook, lanes.rolls()) if "rolls" in hook.arguments else None
        result = hook.call(round=np.array(context.round), rolls=rolls, **fighters, **numbers)
        for fighter in fighters.values():
            fighter._save()
        if point in given:
            given[point] = lanes.narrow(hook.whole_numbers(result, turn.count, context.layout.room))
        elif result is not None:
            raise hook.fault("returned a value, which counts for nothing here. Assign to a combatant's stats.")
    value = given.get(point)
    return value if isinstance(value, np.ndarray) else context.layout.zero

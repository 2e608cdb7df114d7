"""Calling a house rule that is written in Python. It sees only the fights that it applies to, in 64-bit integers."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from yarps_sim.base import limits
from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import find, fold, one_slip, unknown
from yarps_sim.dice.expression import Dice

HINTS = {
    "ambiguous": ". It gets arrays: use np.where, &, |, np.maximum and np.minimum for if, and, or, max and min.",
    "read-only": ". A hook that returns a value changes only what it returns and its counters.",
}
EVERY_GAME = ("allies", "enemies", "in_party")
Name = tuple[str, str]  # an argument, and for a combatant or `rolls` one of its attributes


class Unforeseen(BaseException):
    """A hook used a stat that its own code does not name. The fights are played again, with that stat at hand.

    It is no error, so it passes through the hook, whatever that catches.
    """

    def __init__(self, hook: "Hook", name: str) -> None:
        self.hook, self.name = hook, name


class HookArray(np.ndarray[Any, Any]):
    """An array for a house rule. True + True is 2, as in Python, and not True, as in numpy."""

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
        """Lets a rule use the round's number as a key of a dict."""
        return hash(self.item())

    def __array_function__(self, *call: Any) -> Any:
        """Keeps the results of np.where and similar functions in this class."""
        result = super().__array_function__(*call)
        return result.view(HookArray) if isinstance(result, np.ndarray) else result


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

    def __hash__(self) -> int:
        """Leaves out the settings, which may hold lists."""
        return hash((self.rule, self.point, self.function))

    @property
    def mentions(self) -> tuple[str, ...]:
        """The attributes that its own code names."""
        return tuple(getattr(getattr(self.function, "__code__", None), "co_names", ()))

    def fault(self, problem: str) -> InputError:
        return InputError(f"the house rule {self.rule!r} ({self.point}) {problem}")

    def call(self, **offered: Any) -> Any:
        arguments = {name: offered[name] for name in self.arguments}
        try:
            with np.errstate(all="raise"):
                return self.function(**arguments, **dict(self.settings))
        except Exception as error:
            hint = "".join(text for word, text in HINTS.items() if word in str(error))
            called = traceback.extract_tb(error.__traceback__)[1:2]  # the rule's own frame
            where = "".join(f" at {Path(frame.filename).name}, line {frame.lineno}" for frame in called)
            raise self.fault(f"failed{where}: {type(error).__name__}: {error}{hint}") from error

    def whole_numbers(self, value: object, size: int, what: str) -> Ints:
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "biuf" or numbers.shape not in ((), (size,)):
            found = "nothing" if value is None else f"{type(value).__name__} of shape {numbers.shape}"
            raise self.fault(f"{what} {found}, not one whole number for each fight.")
        if numbers.dtype.kind == "f" and not np.array_equal(numbers, np.floor(numbers)):
            raise self.fault(f"{what} a fraction. Say how to round it, for example with // or np.ceil.")
        if max(float(numbers.max()), -float(numbers.min())) > limits.IN_A_FIGHT:
            raise self.fault(f"{what} a value past the limit of {limits.IN_A_FIGHT:,}.")
        return np.broadcast_to(numbers, size)


@dataclass(frozen=True, eq=False)
class Call:
    """One place in a program where a hook is called."""

    hook: Hook
    inputs: Sequence[Name]
    outputs: Sequence[Name]  # its result first, if it has one
    flags: Sequence[str]
    readable: Sequence[str]
    writable: Sequence[str]
    names: Mapping[str, Sequence[tuple[str, str]]]  # for each combatant: by place, a member's name and his group's
    everyone: frozenset[str]

    def run(self, values: Sequence[Ints], size: int) -> list[Ints]:
        hook, given = self.hook, {}
        for name, value in zip(self.inputs, values, strict=True):
            kind = np.bool_ if (name[1] or name[0]) in self.flags else np.int64
            wide = np.broadcast_to(value, () if name == ("round", "") else size).astype(kind).view(HookArray)
            # Changing `damage` after the hit would count for nothing.
            wide.flags.writeable = name in self.outputs or ((hook.point, "") in self.outputs and not name[1])
            given[name] = wide
        arguments: dict[str, Any] = {name: value for (name, attribute), value in given.items() if not attribute}
        arguments |= {name: _Combatant(self, name, given) for name in self.names}
        result = hook.call(**arguments, rolls=_Rolls(given))
        if (hook.point, "") in self.outputs:
            given[hook.point, ""] = result
        elif result is not None:
            raise hook.fault("returned a value, which is not used here. Assign to a combatant's stats instead.")
        return [
            hook.whole_numbers(given[name], size, f"set {name[1]} to" if name[1] else "returned")
            for name in self.outputs
        ]


class _Rolls:
    def __init__(self, given: Mapping[Name, Ints]) -> None:
        self._rolled = {name: value for (argument, name), value in given.items() if argument == "rolls"}

    def __getattr__(self, name: str) -> Ints:
        if name not in self._rolled:
            raise unknown("roll", name, self._rolled)
        return self._rolled[name].copy()


class _Combatant:
    """A combatant as a house rule sees him: each attribute has one value for each fight."""

    _call: Call
    _argument: str
    _given: dict[Name, Any]

    def __init__(self, call: Call, argument: str, given: dict[Name, Any]) -> None:
        vars(self).update(_call=call, _argument=argument, _given=given)

    def named(self, name: str) -> Ints:
        """Where he is the combatant, or one of the group, of that name."""
        everyone = self._call.everyone
        if not find(name, everyone) and any(one_slip(name, known) and not known[-1].isdigit() for known in everyone):
            raise unknown("combatant", name, sorted(everyone))
        matches = np.array([fold(name) in map(fold, names) for names in self._call.names[self._argument]])
        is_named: HookArray = matches[self._given[self._argument, "place"]].view(HookArray)
        return is_named

    def __getattr__(self, name: str) -> Any:
        if name not in self._call.readable:
            raise unknown("stat", name, self._call.readable)
        if (self._argument, name) not in self._given:
            raise Unforeseen(self._call.hook, name)
        return self._given[self._argument, name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._call.writable:
            raise unknown("stat that this hook can change", name, self._call.writable)
        getattr(self, name)
        self._given[self._argument, name] = np.array(value).view(HookArray)

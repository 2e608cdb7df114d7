"""House rules: declaring one, and filling in its settings."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import name_first_setting
from yarps_sim.base.names import Table, choose, fold, unknown
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.validation import known_keys, read_fight_dice, read_switch, read_whole
from yarps_sim.stats.conditions import read_number

Function = Callable[..., Any]


def _like(default: object, value: object) -> object:
    """Read a setting as the same type as its default."""
    if isinstance(default, bool):
        return read_switch(value)
    if isinstance(default, int):
        return read_whole(value, -limits.IN_A_FIGHT, limits.IN_A_FIGHT)
    return read_number(value) if isinstance(default, float) else value


class Hooked(NamedTuple):
    """One of a rule's functions, with the names that it takes."""

    point: str
    function: Function
    arguments: tuple[str, ...]
    settings: tuple[str, ...]


@dataclass
class HouseRule:
    """What `house_rule` returns. A scenario switches it on by its name, under `rules`."""

    name: str
    points: Mapping[str, tuple[str, ...]] = field(repr=False)
    rolls: Table
    counters: dict[str, int]
    settings: Table = field(default_factory=dict)
    functions: list[Hooked] = field(default_factory=list, repr=False)

    @property
    def edition(self) -> tuple[object, ...]:
        """A value that changes when the rule is declared differently, or gains a function."""
        return (
            self.name,
            repr((self.rolls, self.counters)),
            *((hooked.point, hooked.function) for hooked in self.functions),
        )

    def also(self, hook: str) -> Callable[[Function], "HouseRule"]:
        """Adds a function at another hook. It shares the rule's rolls, counters and settings."""
        point = choose("hook", hook, self.points)

        def add(function: Function) -> HouseRule:
            others = [hooked for hooked in self.functions if hooked.point != point]
            arguments, keywords = [], []
            if "random" in getattr(getattr(function, "__code__", None), "co_names", ()):
                problem = 'its own random numbers would make answers unrepeatable. Declare rolls={"luck": "D6"}.'
                raise InputError(f"house rule {self.name!r}: {problem}")
            for name, parameter in inspect.signature(function).parameters.items():
                if parameter.default is not parameter.empty:
                    keywords.append(name)
                    if not any(name in other.settings for other in others):
                        self.settings[name] = parameter.default  # of two functions that share it, the first sets it
                elif name in self.points[point]:
                    arguments.append(name)
                else:
                    problem = unknown(f"argument of a {point} hook", name, self.points[point]).problem
                    raise InputError(f"house rule {self.name!r}: {problem} A setting needs a default.")
            if shared := self.settings.keys() & self.rolls.keys():
                raise InputError(f"house rule {self.name!r}: {min(shared)!r} is both a roll and a setting.")
            self.functions = [*others, Hooked(point, function, tuple(arguments), tuple(keywords))]
            return self

        return add

    def hooks(self, given: Mapping[str, Any]) -> list[Hook]:
        settings = {**self.settings, **given}
        rolls = tuple((name, read_fight_dice(given.get(name, dice))) for name, dice in self.rolls.items())
        counters = tuple((f"{self.name}.{name}", start) for name, start in self.counters.items())
        return [
            Hook(self.name, point, function, arguments, tuple((k, settings[k]) for k in keywords), rolls, counters)
            for point, function, arguments, keywords in self.functions
        ]

    def read(self, value: object) -> list[Hook]:
        """Read a scenario's value for the rule: true, false, a table of settings, or its only setting."""
        defaults = {**self.settings, **self.rolls}
        if isinstance(value, bool):
            return self.hooks({}) if value else []
        if not isinstance(value, dict):
            if len(defaults) != 1:
                raise InputError(f"{shown(value)} should be true, false or a table of: {', '.join(defaults)}.")
            value = dict.fromkeys(defaults, value)
        given = known_keys(name_first_setting(value, defaults), defaults)
        for name in given:
            with at(name):
                given[name] = read_fight_dice(given[name]) if name in self.rolls else _like(defaults[name], given[name])
        return self.hooks(given)


class RuleBook:
    """One game's hooks, with the arguments that each offers, and the house rules declared for it."""

    def __init__(self, points: Mapping[str, tuple[str, ...]], stats: Iterable[str]) -> None:
        self.points, self.stats = points, set(stats)
        self.rules: dict[str, HouseRule] = {}

    @property
    def edition(self) -> tuple[object, ...]:
        """A value that changes whenever a rule is declared, or declared again in a notebook."""
        return tuple(rule.edition for rule in self.rules.values())

    def rule(
        self,
        hook: str,
        rolls: Mapping[str, Any] | None = None,
        counters: Iterable[str] | Mapping[str, int] = (),
        name: str | None = None,
    ) -> Callable[[Function], HouseRule]:
        def declare(function: Function) -> HouseRule:
            title = name or function.__name__
            names = [counters] if isinstance(counters, str) else counters
            starts = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, 0)
            with at(f"house rule {title!r}"):
                for dice in (rolls or {}).values():
                    read_fight_dice(dice)
                for counter, start in starts.items():
                    starts[counter] = read_whole(start, -limits.POOL, limits.POOL)
                    if counter in self.stats or not counter.isidentifier() or counter.startswith("_"):
                        raise InputError(f"{counter!r} cannot be a counter's name.")
                decorate = HouseRule(title, self.points, dict(rolls or {}), starts).also(hook)
            self.rules[fold(title)] = declared = decorate(function)
            return declared

        return declare

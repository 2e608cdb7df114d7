"""What the rest of the program needs from a game, and the table of games."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose, find, unknown
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.combat.plan import TACTICS, Conduct, Numbers
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.engine.simulate.listeners import Event
from yarps_sim.games.api.checker import Checker
from yarps_sim.games.api.dials import Dials
from yarps_sim.games.api.entry import Entry
from yarps_sim.games.api.maker import Maker
from yarps_sim.games.api.occasion import Occasion
from yarps_sim.games.api.python_rules import RuleBook
from yarps_sim.games.api.rules import Rules
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.stat_blocks import StatBlocks
from yarps_sim.games.forms.combatant import Forms
from yarps_sim.games.traits.library import ready_made

BUNDLED = {"yarps": "yarps", "eldritch": "eldritch", "erp": "eldritch"}  # name: folder. Each is imported when needed


def unknown_weapon(name: str, known: Iterable[str], example: str) -> InputError:
    """`example` is a weapon as the game's rules write one."""
    error = unknown("weapon", name, known, "weapon")
    line = f"weapons.{json.dumps(name[:70], ensure_ascii=False)} = {example}"
    error.syntax = f"To add it, put a line like this under [rules]: {line}"
    return error


@dataclass(frozen=True)
class Purchase:
    """One step up for one combatant. Gear has no price."""

    name: str
    changes: Table  # laid over his entry
    gear: bool = False


@dataclass(frozen=True)
class Build:
    name: str
    entry: Table
    points: int
    bought: tuple[tuple[str, str], ...]  # each step of each ability
    strengths: tuple[int, ...]  # more of any is never worse in a fight


@dataclass(frozen=True)
class Market:
    """What a budget can buy."""

    builds: list[Build]  # all of the legal ones that could be best
    legal: int
    complete: bool
    offered: list[tuple[str, str]]
    useless: tuple[str, ...]  # never affect who wins


@dataclass(frozen=True)
class PathKeys:
    """Keys of an entry that a path treats in a way of their own."""

    item_names: tuple[str, ...] = ("name",)  # what an item of a list can be called by, the best first
    edited: tuple[str, ...] = ()  # lists whose items have no names: a path under one adds an edit to it
    naming: tuple[str, ...] = ()  # keys whose value is one of his own names, which a path may then bring in
    tables: tuple[str, ...] = ()  # keys that hold named values, for each of which a roster can have a column


Parts = Sequence[Sequence[tuple[Conduct, Numbers]]]  # by side and group
R = TypeVar("R", bound=Rules)
S = TypeVar("S", bound=Sheet)


class Game(ABC, Generic[R, S]):
    name: ClassVar[str]
    title: ClassVar[str]
    credit: ClassVar[str]
    not_modelled: ClassVar[str]
    fixed_rules: ClassVar[tuple[tuple[str, str, str], ...]] = ()  # what is code, not data: name, basis, text
    entry: ClassVar[type[Entry]]
    book: ClassVar[RuleBook] = RuleBook({}, ())  # its hooks, for house rules in Python
    mechanics: ClassVar[type[Mechanics]]
    traits_file: ClassVar[Path | None] = None
    states: ClassVar[tuple[str, ...]] = ("down", "dead")  # that a combatant can end in
    summarised: ClassVar[tuple[str, ...]] = ()  # the figures that a sheet's one line already gives
    gear: ClassVar[Table] = {}  # for builds
    tactics: ClassVar[dict[str, tuple[str, ...]]] = {"target": TACTICS}
    stat_blocks: ClassVar[StatBlocks] = StatBlocks()  # for rosters
    attack_roll: ClassVar[str] = ""  # what an attack rolls, where the game tallies it
    spent: ClassVar[tuple[str, ...]] = ()  # worn stats that he uses up himself
    uncharted: ClassVar[tuple[str, ...]] = ()  # worn stats that no attack's roll reaches
    stopped_by: ClassVar[tuple[str, ...]] = ()  # what takes part of that roll without wearing, as tallied for a side
    dials: ClassVar[Dials] = Dials()  # for adjust
    maker: ClassVar[Maker] = Maker()  # for playtest and prices
    checker: ClassVar[Checker] = Checker()  # for check, table and train
    ladders: ClassVar[tuple[Sequence[str], ...]] = ()  # names in rising order, between which a range can run
    path_keys: ClassVar[PathKeys] = PathKeys()
    rules: type[R]

    @abstractmethod
    def sheet(self, entry: object, rules: R, hooks: Sequence[Hook]) -> S: ...

    @cached_property
    def forms(self) -> Forms:
        """For the GM's page."""
        return Forms(self.entry)

    def ready_made_hooks(self, rules: R) -> list[Hook]:
        """Those of its own house rules that are on, and that are played before any fight."""
        return []

    def built_in(self, hooks: Sequence[Hook]) -> object:
        """What these house rules now put into sheets. Sheets are read again when it changes."""
        return None

    @abstractmethod
    def cast(self, sides: Sequence[Sequence[tuple[str, S]]], rules: R, occasion: Occasion) -> tuple[Mechanics, Parts]:
        """The game's rules for one encounter, and the part that each group plays. Groups come with their folded names.

        Whatever cannot count in this encounter is best left out, so that scenarios that fight alike compare equal.
        """

    def menaces(self, attackers: Sequence[S], enemies: Sequence[S], rules: R) -> Callable[[S], Sequence[float]]:
        """For one of the attackers, each enemy's menace. A sensible attacker goes for the highest first."""
        strengths = [-enemy.precedence[0] for enemy in enemies]
        return lambda attacker: strengths

    @property
    def life(self) -> str:
        return self.mechanics.LIFE

    @property
    def traits(self) -> Mapping[str, Trait]:
        """The ready-made ones, by name."""
        return ready_made(self.traits_file)

    def ability_names(self, rules: R) -> Iterable[str]:
        """Those that a script can read of anyone, whether or not he has them."""
        return ()

    def difficulty(self, written: object, rules: R) -> object:
        """What a hazard's check is against."""
        raise InputError(f"{self.title} has no checks, and so no hazards.")

    def standard_names(self, rules: R) -> dict[str, list[str]]:
        """For each key that holds named values, such as `skills`, the names that the rules know."""
        return {}

    def names_under(self, sheet: S, key: str) -> list[str]:
        """Those that he has under such a key."""
        return []

    def columns(self) -> dict[str, str]:
        """Roster columns that stand for a path, such as Speed."""
        return {}

    def narrate(self, event: Event) -> str:
        """An event that the game's own mechanics tell."""
        assert event.actor and event.target
        return f"{event.actor.name} attacks {event.target.name}, for {event.facts['damage']} damage."

    def purchases(self, entry: Table, rules: R) -> Iterator[Purchase]:
        return iter(())

    def market(
        self, budget: int, kept: Table, rules: R, hooks: Sequence[Hook], refunds: bool, foes: Sequence[S], series: bool
    ) -> Market:
        """With no `foes`, the builds meet each other."""
        raise InputError(f"{self.title} has nothing to buy.")


_registered: dict[str, Game[Any, Any]] = {}
_registered_examples: dict[str, Path] = {}


def register(game: Game[Any, Any], examples: Path | None = None) -> None:
    """Adds a game from outside, with its folder of examples. It replaces one that was registered under its name."""
    if find(game.name, BUNDLED):
        raise InputError(f"{game.name!r} is a bundled game. Give yours another name.")
    _registered[game.name] = game
    if examples:
        _registered_examples[game.name] = Path(examples)


def game_called(name: object) -> Game[Any, Any]:
    proper = choose("system", name, [*BUNDLED, *_registered])
    if proper in _registered:
        return _registered[proper]
    game: Game[Any, Any] = import_module(f"yarps_sim.games.{BUNDLED[proper]}.game").GAME
    return game


def game_names() -> list[str]:
    return [*dict.fromkeys(BUNDLED.values()), *_registered]


def all_games() -> list[Game[Any, Any]]:
    return [game_called(name) for name in game_names()]


def example_folders() -> dict[str, Path]:
    """By the game's name."""
    return {name: Path(__file__).parents[1] / name / "examples" for name in BUNDLED.values()} | _registered_examples

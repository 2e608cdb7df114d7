"""What the rest of the program needs from a game, and the table of games."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, choose, find, unknown
from yarps_sim.combat.conduct import TACTICS, Conduct
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import Numbers
from yarps_sim.engine.simulate.listeners import Event
from yarps_sim.games.api.checker import Checker
from yarps_sim.games.api.choices import IN_ANY_GAME, GroupChoice
from yarps_sim.games.api.dials import Dials
from yarps_sim.games.api.entry import Entry
from yarps_sim.games.api.maker import Maker
from yarps_sim.games.api.occasion import Occasion
from yarps_sim.games.api.python_rules import RuleBook
from yarps_sim.games.api.rules import Rules
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.stat_blocks import StatBlocks
from yarps_sim.games.api.tracker import Tracker
from yarps_sim.games.forms.combatant import Forms
from yarps_sim.games.traits.library import ready_made

BUNDLED = {"yarps": "yarps", "eldritch": "eldritch", "erp": "eldritch"}  # name: folder. Each is imported when needed


def weapon_called(name: str, known: Collection[str], example: str) -> str:
    """Find a weapon's proper name. `example` shows, in the error, how the game's rules define a new one."""
    if proper := find(name, known):
        return proper
    error = unknown("weapon", name, known, "weapon")
    line = f"weapons.{json.dumps(name[:70], ensure_ascii=False)} = {example}"
    error.syntax = f"To add it, put a line like this under [rules]: {line}"
    raise error


@dataclass(frozen=True)
class Purchase:
    """One improvement to a combatant, for `weights`. Gear has no price."""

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
    useless: tuple[str, ...]  # abilities that never affect who wins
    held: tuple[str, ...] = ()  # abilities of which every build has a step before it buys any


@dataclass(frozen=True)
class PathKeys:
    """The keys of an entry that need special handling in a path, as given to `--set`."""

    item_names: tuple[str, ...] = ("name",)  # what an item of a list can be called by, the best first
    edited: tuple[str, ...] = ()  # lists whose items have no names: a path under one adds an edit to it
    naming: tuple[str, ...] = ()  # keys that name a skill or the like, which a path may then add
    tables: tuple[str, ...] = ()  # keys that hold named values, for each of which a roster can have a column


CastSides = Sequence[Sequence[tuple[Conduct, Numbers]]]  # by side and group
R = TypeVar("R", bound=Rules)
S = TypeVar("S", bound=Sheet)


class Game(ABC, Generic[R, S]):
    """A game. Subclass it, and pass an instance to `register`.

    Set `name` (a scenario's `system`), `title`, `credit` and `not_modelled`, and the classes `entry`, `rules` and
    `mechanics`. Then write `sheet` and `cast`. The rest is optional, and each part says which question it serves.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    credit: ClassVar[str]
    not_modelled: ClassVar[str]
    fixed_rules: ClassVar[tuple[tuple[str, str, str], ...]] = ()  # rules that cannot be changed: name, basis, text
    entry: ClassVar[type[Entry]]
    book: ClassVar[RuleBook] = RuleBook({}, ())  # its hooks, for house rules in Python
    mechanics: ClassVar[type[Mechanics]]
    traits_file: ClassVar[Path | None] = None
    states: ClassVar[tuple[str, ...]] = ("down", "dead")  # the states that a combatant can end a fight in
    summarised: ClassVar[tuple[str, ...]] = ()  # the figures that a sheet's one line already gives
    gear: ClassVar[Table] = {}  # the equipment that `builds` gives everyone
    tactics: ClassVar[dict[str, tuple[str, ...]]] = {"target": TACTICS}
    stat_blocks: ClassVar[StatBlocks] = StatBlocks()  # for rosters
    attack_roll: ClassVar[str] = ""  # what an attack rolls, where the game tallies it
    spent: ClassVar[tuple[str, ...]] = ()  # stats that a combatant spends, and does not lose to attacks
    rule_phrases: ClassVar[Mapping[str, str]] = {}  # for a table of the rules, how one entry is said, as in "{} dice"
    uncharted: ClassVar[tuple[str, ...]] = ()  # worn stats that charts and cards leave out
    stopped_by: ClassVar[tuple[str, ...]] = ()  # tallies of what stops part of that roll without wearing out
    tracker: ClassVar[Tracker] = Tracker()  # for [now]
    dials: ClassVar[Dials] = Dials()  # for adjust
    choices: ClassVar[tuple[type[GroupChoice], ...]] = IN_ANY_GAME  # for plans and tactics
    maker: ClassVar[Maker] = Maker()  # for playtest and prices
    checker: ClassVar[Checker] = Checker()  # for check, table and train
    ladders: ClassVar[tuple[Sequence[str], ...]] = ()  # names in rising order, between which a range can run
    path_keys: ClassVar[PathKeys] = PathKeys()
    rules: type[R]

    @abstractmethod
    def sheet(self, entry: object, rules: R, hooks: Sequence[Hook]) -> S:
        """Validate a combatant's table of keys, and work out the sheet. Raise `InputError` for a bad entry."""

    @cached_property
    def forms(self) -> Forms:
        """The forms on the GM's page. By default, each key of an entry gets a plain field."""
        return Forms(self.entry)

    def ready_made_hooks(self, rules: R) -> list[Hook]:
        """The hooks of the game's built-in house rules that are on, and that act while sheets are read."""
        return []

    def built_in(self, hooks: Sequence[Hook]) -> object:
        """A summary of what the hooks put into sheets. Sheets are read again when it changes."""
        return None

    @abstractmethod
    def cast(
        self, sides: Sequence[Sequence[tuple[str, S]]], rules: R, occasion: Occasion
    ) -> tuple[Mechanics, CastSides]:
        """Give one encounter's mechanics, and each group's conduct and numbers. `sides` has folded names and sheets.

        Leave out what cannot affect this encounter, so that scenarios which fight alike compare equal.
        """

    def menaces(self, attackers: Sequence[S], enemies: Sequence[S], rules: R) -> Callable[[S], Sequence[float]]:
        """Give a function from an attacker to each enemy's menace. Sensible attackers pick the highest."""
        strengths = [-enemy.precedence[0] for enemy in enemies]
        return lambda attacker: strengths

    @property
    def life(self) -> str:
        return self.mechanics.LIFE

    @property
    def traits(self) -> Mapping[str, Trait]:
        """The ready-made traits, by name."""
        return ready_made(self.traits_file)

    def ability_names(self, rules: R) -> Iterable[str]:
        """The abilities that a script can read of any combatant, even one who lacks them."""
        return ()

    def difficulty(self, written: object, rules: R) -> object:
        """Read the difficulty of a hazard's check."""
        raise InputError(f"{self.title} has no checks, and so no hazards.")

    def standard_names(self, rules: R) -> dict[str, list[str]]:
        """For each key that holds named values, such as `skills`, the names that the rules know."""
        return {}

    def names_under(self, sheet: S, key: str) -> list[str]:
        """The names that a combatant has under such a key."""
        return []

    def columns(self) -> dict[str, str]:
        """Roster columns that stand for a path, such as Speed."""
        return {}

    def narrate(self, event: Event) -> str:
        """Describe one of the mechanics' events, for a replay."""
        assert event.actor and event.target
        return f"{event.actor.name} attacks {event.target.name}, for {event.facts['damage']} damage."

    def knobs(self, rules: R) -> dict[str, list[Any]]:
        """The numbers that `balance` tries, by their paths under `rules`. The values rise, and hold the present one."""
        return {}

    def purchases(self, entry: Table, rules: R) -> Iterator[Purchase]:
        return iter(())

    def market(
        self, budget: int, kept: Table, rules: R, hooks: Sequence[Hook], refunds: bool, foes: Sequence[S], series: bool
    ) -> Market:
        """List the builds that a budget can buy on top of the entry `kept`. With no `foes`, they meet each other."""
        raise InputError(f"{self.title} has nothing to buy.")


_registered: dict[str, Game[Any, Any]] = {}
_registered_examples: dict[str, Path] = {}


def register(game: Game[Any, Any], examples: Path | None = None) -> None:
    """Add a game, so that a scenario can name it as its `system`.

    Args:
        game: An instance of a `Game` subclass. It replaces any game registered earlier under its name.
        examples: A folder of scenario files, which can then be loaded by name.

    Example:
        >>> import yarps_sim as ys
        >>> from yarps_sim.games.yarps.game import Yarps
        >>> class Homebrew(Yarps):
        ...     name, title = "homebrew", "Homebrew"
        >>> ys.register(Homebrew())
    """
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
    """The folder of examples of each game, by the game's name."""
    return {name: Path(__file__).parents[1] / name / "examples" for name in BUNDLED.values()} | _registered_examples

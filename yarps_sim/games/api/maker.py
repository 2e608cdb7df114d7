"""Making up combatants, for the questions that judge a whole game: `playtest` and `prices`."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from random import Random
from typing import Any, ClassVar

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table
from yarps_sim.games.api.validation import remembered

DUEL = "duels"  # the one opposition that a hero meets alone
HORDE = "hordes"  # of weak foes, which are tuned by their number
HORDE_SIZE, HORDE_SPREAD = 16, 4  # as one is made up, and how far tuning takes it either way
DAY = "days"  # of several fights, with no rest between them
FAVOUR = 4  # a role is this much likelier to buy what it favours
Levels = dict[str, int]  # how many steps of each ability


@dataclass(frozen=True)
class Advance:
    name: str
    price: int  # of this step and all before it
    changes: Table  # laid over an entry


@dataclass(frozen=True)
class Ability:
    """An ability that is bought step by step."""

    name: str
    steps: tuple[Advance, ...]
    priced_at: tuple[str, ...]  # the place of its list of prices, under `rules`
    unbought: tuple[int, ...] = ()  # that list's prices for the levels below the first step
    parent: str | None = None  # he needs a step of that one first
    held: int = 0  # steps that he already has
    essential: bool = False  # nobody with his gear would go without its first step
    also_priced_at: tuple[tuple[str, ...], ...] = ()  # the places of other abilities that do just the same

    @property
    def given(self) -> int:
        """The steps that every build with his gear has."""
        return max(self.held, int(self.essential))

    @property
    def prices(self) -> list[int]:
        return [step.price for step in self.steps]

    def lacks_parent(self, levels: Levels) -> bool:
        return self.parent is not None and levels.get(self.parent) == 0

    def price(self, level: int) -> int:
        return self.steps[level - 1].price if level else 0


@dataclass(frozen=True)
class Role:
    """A kind of hero."""

    entry: Table
    favours: tuple[str, ...] = ()
    extras: tuple[tuple[Table, ...], ...] = ()  # he gets one of each, at random


@dataclass(frozen=True)
class Foe:
    """One entry of a scenario, with the figures of its sheet."""

    entry: Table
    figures: Table
    count: int


def spend(abilities: Sequence[Ability], points: int, dice: Random, favours: Container[str] = ()) -> Levels:
    """Buys steps at random until nothing more is affordable."""
    levels = {ability.name: ability.held for ability in abilities}
    left = points - sum(ability.price(ability.held) for ability in abilities)
    while True:
        options = [
            (ability.name, cost)
            for ability in abilities
            if (level := levels[ability.name]) < len(ability.steps)
            and not ability.lacks_parent(levels)
            and (cost := ability.price(level + 1) - ability.price(level)) <= left
        ]
        if not options:
            return levels
        name, cost = dice.choices(options, [FAVOUR if name in favours else 1 for name, _ in options])[0]
        levels[name] += 1
        left -= cost


def entry_with(entry: Table, abilities: Sequence[Ability], levels: Levels) -> Table:
    raised = (
        ability.steps[levels[ability.name] - 1].changes for ability in abilities if levels[ability.name] > ability.held
    )
    return merge(entry, reduce(merge, raised, Table()))


_on_offer: dict[object, tuple[Any, list[Ability]]] = {}  # each keeps its rules alive, so that their id stays theirs


class Maker:
    """Makes up heroes and foes. Subclass it, and set an instance as `Game.maker`.

    Only `budgets` and `abilities` are needed. Heroes then meet others like them, in greater or smaller numbers.
    """

    budgets: ClassVar[tuple[int, ...]] = ()  # the power levels, in points. Without any, those questions refuse the game
    roles: ClassVar[Mapping[str, Role]] = {"hero": Role({})}
    oppositions: ClassVar[tuple[str, ...]] = (DUEL, "mobs")
    fights: ClassVar[int] = 60  # in a playtest, unless the designer says otherwise
    standard_foe: ClassVar[tuple[str, Table] | None] = None  # name and entry: the unit for a change's worth
    reach: ClassVar[int] = 8  # how many notches `harder` can go, either way
    edge: ClassVar[int] = 1  # notches that turn an even fight into one of about four to one

    def abilities(self, entry: Table, rules: Any) -> list[Ability]:
        """The abilities that might count in this entry's fights, with each parent before its children."""
        return []

    def kits(self, rules: Any) -> list[Table]:
        """The kinds of gear that call for different abilities."""
        return [{}]

    def knobs(self, rules: Any) -> dict[str, list[Any]]:
        """As `Game.knobs`: the numbers that favour one role over another, which a goal on `role_gap` adds to those."""
        return {}

    def hero(self, role: str, points: int, rules: Any, dice: Random) -> Table:
        kind = self.roles[role]
        entry = reduce(merge, (dice.choice(options) for options in kind.extras), kind.entry)
        # A playtest makes up hundreds of heroes, from a few dozen entries.
        key = self, id(rules), repr(entry)
        _, abilities = remembered(_on_offer, key, lambda: (rules, self.abilities(entry, rules)))
        return entry_with(entry, abilities, spend(abilities, points, dice, kind.favours))

    def foes(self, opposition: str, heroes: int, points: int, rules: Any, dice: Random) -> dict[str, Table]:
        """Make up foes, by name, who are roughly a match for that many heroes of that many points."""
        role = dice.choice(list(self.roles))
        if opposition == DUEL:
            return {"Rival": self.hero(role, points, rules, dice)}
        return {"Lesser": {**self.hero(role, points // 2, rules, dice), "count": heroes + 2}}

    def day(self, heroes: int, points: int, rules: Any, dice: Random) -> dict[str, dict[str, Table]]:
        """Make up the foes of each of a day's fights, by its name. Together they are roughly a match for the party."""
        return {name: self.foes("mobs", heroes // 2, points, rules, dice) for name in ("Morning", "Noon", "Evening")}

    def harder(self, foes: Sequence[Foe], notches: int) -> list[Table]:
        """Changes to each foe's entry that make the fight `notches` harder, or easier if it is negative."""
        return [{"count": max(min(1, foe.count), round(foe.count * 2 ** (notches / 4)))} for foe in foes]

    def harder_in_words(self, notches: int) -> str:
        """Describe what `harder` does, in words that can follow "with"."""
        return "harder foes" if notches > 0 else "easier foes"

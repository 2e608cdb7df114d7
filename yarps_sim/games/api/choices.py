"""What a table decides for a combatant. The party's plan and `tactics` try these.

Each choice is a few stats, so a search lays its plans over one compiled combat and reads no file again.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.conduct import Conduct
from yarps_sim.combat.scripts.trait import StoredSetting
from yarps_sim.combat.shape import Numbers
from yarps_sim.combat.stat_names import BACK
from yarps_sim.games.api.sheet import Sheet

WARD = StoredSetting("ward", ())


class Surroundings(NamedTuple):
    """A group in one encounter."""

    name: str
    entry: Table
    sheet: Sheet
    enemies: Sequence[Sheet]
    allies: Mapping[str, range]  # the places that each name on his side means
    wards: Sequence[str]  # the allies whom he could guard, the neediest first
    is_named_to_a_doorway: bool


@dataclass(frozen=True)
class Choice(ABC):
    """One key that is a matter of play, for one group. Its values are hashable, and `value` is the file's.

    Each phrase that it gives starts with a regular verb, as in "stand in the back line".
    """

    key: ClassVar[str]
    kept_with: ClassVar[str] = ""  # another key, to keep which is to keep this one too
    option: ClassVar[str] = ""  # what it is called to make use of it, such as "the back line"
    unused: ClassVar[Any] = False  # the value that makes no use of it
    value: Any

    @abstractmethod
    def alternatives(self, value: Any) -> Iterator[Any]:
        """The values that are one step from that one, the likeliest to help first."""

    @abstractmethod
    def phrases(self, value: Any) -> list[str]:
        """What is done otherwise than the file says."""

    @property
    def as_usual(self) -> str:
        """A phrase for what the file says."""
        return self.phrases(self.value)[0]

    def written(self, value: Any) -> Table:
        """The keys that say so in a file."""
        return {self.key: value}

    def held(self, value: Any, made_for: Self) -> Any:
        """What stands here of a value that was chosen in another scenario."""
        return value if made_for == self else self.value

    def uses(self, value: Any) -> list[str]:
        """The options that the value makes use of."""
        return [self.option] if self.option and value != self.unused else []

    def without(self, value: Any, option: str) -> Any:
        return self.unused

    def favours(self, value: Any) -> list[str]:
        """The options that a change to that value relies on."""
        return self.uses(value)


@dataclass(frozen=True)
class GroupChoice(Choice):
    """A choice that is held in the group's own stats. List the subclass in `Game.choices`."""

    is_planned: ClassVar[bool] = False  # whether the party's plan decides it, and not only `tactics`

    @classmethod
    @abstractmethod
    def offered(cls, around: Surroundings) -> Self | None:
        """None if the group has no such choice."""

    @abstractmethod
    def stats(self, value: Any) -> dict[str, int]:
        """Every value gives the same names."""

    @property
    def most(self) -> int:
        """The highest that any of its stats can be."""
        return 1

    def widest(self) -> Table:
        """The keys under which a combat has the steps for every value, if the file's own will not do."""
        return {}

    def opened(self, conduct: Conduct) -> Conduct:
        """The widest conduct, changed so that it reads the stats."""
        return conduct

    def can_matter(self, numbers: Numbers) -> bool:
        """Whether it can change a fight in which the group has these numbers, under the widest keys."""
        return True


@dataclass(frozen=True)
class Line(GroupChoice):
    key, option, unused = "line", "the back line", "front"

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        return None if around.is_named_to_a_doorway else cls(around.sheet.entry.line)

    def alternatives(self, value: str) -> Iterator[str]:
        yield "front" if value == "back" else "back"

    def phrases(self, value: str) -> list[str]:
        return [f"stand in the {value} line"]

    def stats(self, value: str) -> dict[str, int]:
        return {BACK: int(value == "back")}

    def widest(self) -> Table:
        return {self.key: "back"}


@dataclass(frozen=True)
class Guarding(GroupChoice):
    key, option = "guards", "guarding"
    wards: tuple[str, ...]
    allies: Mapping[str, range] = field(hash=False)

    @classmethod
    def offered(cls, around: Surroundings) -> Self | None:
        written = around.sheet.entry.guards
        has_it_as_a_trait = not written and any(fold(one.name) == cls.key for one in around.sheet.conduct.traits)
        if has_it_as_a_trait or not (around.wards or written):
            return None
        return cls((written and (find(written, around.allies) or written)) or False, tuple(around.wards), around.allies)

    def alternatives(self, value: str | bool) -> Iterator[str | bool]:
        yield from self.wards
        yield False

    def phrases(self, value: str | bool) -> list[str]:
        return [f"guard {value or 'nobody'}"]

    def stats(self, value: str | bool) -> dict[str, int]:
        places = self.allies.get(value, range(0)) if isinstance(value, str) else range(0)
        return {WARD.stat: places.start, WARD.stop_stat: places.stop}

    @property
    def most(self) -> int:
        return max(places.stop for places in self.allies.values())

    def widest(self) -> Table:
        return {self.key: self.value or self.wards[0]}

    def opened(self, conduct: Conduct) -> Conduct:
        traits = (
            replace(trait, settings=tuple((dict(trait.settings) | {"ward": WARD}).items()))
            if fold(trait.name) == self.key
            else trait
            for trait in conduct.traits
        )
        return replace(conduct, traits=tuple(traits))


IN_ANY_GAME = (Line, Guarding)

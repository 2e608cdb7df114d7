"""What a table decides for a combatant, beyond whom to attack. `tactics` and the what-if table of `fight` try these."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.sheet import Sheet


class Surroundings(NamedTuple):
    wards: Sequence[str]  # the allies who are most in need of help
    enemies: int  # the most that the combatant can face at once


class Choice(ABC):
    """One key of an entry that is a matter of play. List an instance of a subclass in `Game.choices`.

    Each phrase that it gives starts with a regular verb, as in "stand in the back line".
    """

    key: ClassVar[str]
    option: ClassVar[str] = ""  # what it is called to make use of it, such as "the back line"
    unused: ClassVar[Any] = False  # the value that makes no use of it

    def value(self, entry: Table, sheet: Sheet) -> Any:
        """The present value, in the form that a file would give it."""
        return getattr(sheet.entry, self.key) or self.unused

    @abstractmethod
    def alternatives(self, value: Any, around: Surroundings) -> Iterator[Any]:
        """The values that are one step from this one."""

    @abstractmethod
    def phrases(self, before: Any, after: Any) -> list[str]:
        """What is done differently."""

    def first_thoughts(self, value: Any) -> Iterator[tuple[str, Any]]:
        """The few alternatives that every `fight` tries, each with its phrase."""
        return iter(())

    def uses(self, name: str, value: Any) -> dict[str, Any]:
        """What the combatant of that name makes use of, each with the value that does without it."""
        return {} if value == self.unused else {self.option: self.unused}

    def favours(self, name: str, before: Any, after: Any) -> list[str]:
        """Those of its `uses` that a change relies on."""
        return list(self.uses(name, after))


class Line(Choice):
    key, option, unused = "line", "the back line", "front"

    def alternatives(self, value: str, around: Surroundings) -> Iterator[str]:
        yield "front" if value == "back" else "back"

    def phrases(self, before: str, after: str) -> list[str]:
        return [f"stand in the {after} line"]


class Guarding(Choice):
    key, option = "guards", "guarding"

    def alternatives(self, value: str | bool, around: Surroundings) -> Iterator[str | bool]:
        yield from (ward for ward in around.wards if not value or fold(ward) != fold(str(value)))
        if value:
            yield False

    def phrases(self, before: str | bool, after: str | bool) -> list[str]:
        return [f"guard {after or 'nobody'}"]


IN_ANY_GAME = (Line(), Guarding())

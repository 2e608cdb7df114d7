"""A named entry that combatants can start from, and where it was written."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find


@dataclass(eq=False)
class Row(ABC):
    name: str
    file: str

    @abstractmethod
    def read(self) -> Table: ...

    @abstractmethod
    def source_of(self, place: Sequence[str]) -> str:
        """Where the value at that place in its entry was written."""

    @abstractmethod
    def by_heading(self) -> Table:
        """Its values under the headings that they were written under."""

    @cached_property
    def entry(self) -> Table:
        """The row's keys, read only when asked for: a scenario uses few of a large roster's rows."""
        return self.read()


@dataclass(eq=False)
class WrittenRow(Row):
    """A row that is written under `[bestiary]`."""

    keys: Table
    mends: Row | None  # the row that it is laid over

    def read(self) -> Table:
        return merge(self.mends.entry if self.mends else {}, self.keys)

    def by_heading(self) -> Table:
        return merge(self.mends.by_heading() if self.mends else {}, self.keys)

    def source_of(self, place: Sequence[str]) -> str:
        if self.mends and not (place and find(place[0], self.keys)):
            return self.mends.source_of(place)
        return self.file

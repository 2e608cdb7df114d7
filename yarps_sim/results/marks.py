"""What an answer declares about its estimates: the unit of each, and how a report treats it.

An estimate in `Result.figures()` is a share, and is stored, unless it is inside a `Marked`. JSON shows no marks.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Literal

from yarps_sim.stats.estimates import Estimate

# A share or an amount is a level. The others are changes, and are shown with a sign; a "change" has no unit to show.
Unit = Literal["share", "amount", "percentage points", "per cent", "rounds", "change"]
HUNDREDTHS: tuple[Unit, ...] = ("share", "percentage points", "per cent")


class Storage(IntEnum):
    STORED = 0  # in the report, for another release to compare with
    DETAIL = 1  # left out, to keep the report small
    UNSTABLE = 2  # never compared, because other dice would list other items


@dataclass(frozen=True)
class Marked:
    """Marks every estimate in `value`, which may be one estimate, a table, a list or a whole result."""

    value: Any
    unit: Unit | None = None
    storage: Storage = Storage.STORED
    chosen: bool = False  # it describes what a search picked, and other dice may pick something else

    def inside(self, outer: "Marked") -> "Marked":
        storage = max(self.storage, outer.storage)
        return replace(self, unit=self.unit or outer.unit, storage=storage, chosen=self.chosen or outer.chosen)


class MarkedEstimate(dict[str, float]):
    """An estimate as JSON gives it, which also knows its marks."""

    def __init__(self, estimate: Estimate, marks: Marked) -> None:
        super().__init__(estimate.to_dict())
        self.estimate, self.storage, self.chosen = estimate, marks.storage, marks.chosen
        self.unit: Unit = marks.unit or "share"


def detail(value: Any) -> Marked:
    return Marked(value, storage=Storage.DETAIL)

"""An exact distribution over whole numbers."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, add_up


@dataclass(frozen=True, eq=False)
class Distribution:
    values: Ints  # rising
    chances: Floats

    @classmethod
    def of(cls, values: Ints, chances: Floats) -> "Distribution":
        """Build a distribution from values in any order, with repeats."""
        return cls(*add_up(values.astype(np.int64, copy=False), chances))

    @property
    def mean(self) -> float:
        mean = float(self.values[0] + (self.values - self.values[0]) @ self.chances)
        return round(mean, 15 - len(str(int(np.abs(self.values).max())))) + 0.0  # 42, not 41.99999999999999

    @property
    def sd(self) -> float:
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.chances))

    @property
    def at_most(self) -> Floats:
        return cast(Floats, np.minimum(self.chances.cumsum(), 1.0))

    @property
    def at_least(self) -> Floats:
        return cast(Floats, np.minimum(self.chances[::-1].cumsum()[::-1], 1.0))

    def quantiles(self, shares: Floats) -> Ints:
        """For each share, the least value that at least this share of rolls do not exceed."""
        return self.values[np.minimum(self.at_most.searchsorted(shares - 1e-12), self.values.size - 1)]

    def quantile(self, share: float) -> int:
        return int(self.quantiles(np.asarray(share)))

    def against(self, other: "Distribution") -> tuple[float, float, float]:
        """The chances to win, tie and lose."""
        under, through = (other.values.searchsorted(self.values, side) for side in ("left", "right"))
        lower = np.concatenate(([0.0], other.at_most))[under]
        equal = np.append(other.chances, 0.0)[under] * (through > under)
        higher = np.append(other.at_least, 0.0)[through]
        win, tie, lose = (min(1.0, float(self.chances @ part)) for part in (lower, equal, higher))
        return win, tie, lose

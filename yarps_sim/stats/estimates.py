"""Estimates with 95% intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

Z95 = NormalDist().inv_cdf(0.975)


def z_for(error: float) -> float:
    """The two-sided critical value of the normal distribution for this error rate."""
    return -NormalDist().inv_cdf(error / 2)


def z_over(looks: int) -> float:
    """The critical value for a 95% interval, with Bonferroni's correction for stopping at any of so many looks."""
    return z_for(0.05 / looks)


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, which has no width when the figure is exact. `float()` gives the value.

    Args:
        value: The figure. A chance is from 0 to 1.
        low: The lower end of the interval.
        high: The upper end of the interval.

    Example:
        >>> import yarps_sim as ys
        >>> ys.Estimate(0.5, 0.25, 0.75).scaled(100).half_width
        25.0
    """

    value: float
    low: float
    high: float

    @classmethod
    def exact(cls, value: float) -> "Estimate":
        """An estimate of `value` with no error. It is rounded, so that float noise never tips a printed figure."""
        value = float(f"{value:.13g}")
        return cls(value, value, value)

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    @property
    def sign(self) -> int:
        """+1 or -1 where the whole interval lies on that side of 0."""
        return (self.low > 1e-12) - (self.high < -1e-12)

    def __float__(self) -> float:
        return self.value

    def scaled(self, factor: float) -> "Estimate":
        """The figure and its interval, multiplied by `factor`."""
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)

    def minus(self, other: "Estimate") -> "Estimate":
        """This figure less `other`, which must be independent of it, by Newcombe's square-and-add."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above)

    def to_dict(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high}


def runs_needed(precision: float) -> int:
    """The runs that measure any chance to within that half-width. Even odds need the most."""
    return int((Z95 / 2 / precision) ** 2) + 1


def proportion(count: float, runs: float | None, z: float = Z95) -> Estimate:
    """Wilson's interval, which is honest at 0. With no runs, `count` is an exact chance."""
    if runs is None:
        return Estimate.exact(min(1.0, max(0.0, count)))
    if not runs:
        return Estimate(0.0, 0.0, 1.0)
    count = float(count)
    centre = (count + z * z / 2) / (runs + z * z)
    spread = z * math.sqrt(count * (runs - count) / runs + z * z / 4) / (runs + z * z)
    return Estimate(count / runs, centre - spread if count else 0.0, centre + spread if count < runs else 1.0)


def mean(total: float, squares: float, runs: int | None, z: float = Z95) -> Estimate:
    """A sample mean. Its variance counts one extra fight a unit off, so that only an exact mean has no width."""
    if runs is None:
        return Estimate.exact(total)
    if not runs:
        return Estimate.exact(0.0)
    value = float(total) / runs
    spread = z * math.sqrt((max(0.0, squares - total * value) + 1) / max(1, runs - 1) / runs)
    return Estimate(value, value - spread, value + spread)


def paired_difference(gained: int, lost: int, runs: int, z: float = Z95) -> Estimate:
    """Bonett and Price's interval, from the fights whose result changed."""
    up, down = (gained + 1) / (runs + 2), (lost + 1) / (runs + 2)
    spread = z * math.sqrt((up + down - (up - down) ** 2) / (runs + 2))
    value = (gained - lost) / runs if runs else 0.0
    return Estimate(value, max(-1.0, up - down - spread), min(1.0, up - down + spread))


def holm(p_values: list[float], error: float = 0.05) -> list[bool]:
    """Which of several tests are significant, with this chance of any false finding among them."""
    significant = [False] * len(p_values)
    for passed, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[i] > error / (len(p_values) - passed):
            break
        significant[i] = True
    return significant


def p_value(difference: float, standard_error: float) -> float:
    if not standard_error:
        return float(abs(difference) < 1e-9)
    return math.erfc(abs(difference) / standard_error / math.sqrt(2))


def differs(difference: Estimate) -> float:
    """The p-value that goes with a 95% interval."""
    return p_value((difference.low + difference.high) / 2, difference.half_width / Z95)


def tiers(count: int, difference: Callable[[int, int], Estimate]) -> list[int]:
    """Tier 1 is all that nothing is shown to beat, with Holm's correction over every pair; and so on down."""
    pairs = {(i, j): difference(i, j) for i in range(count) for j in range(i)}
    shown = holm([differs(gap) for gap in pairs.values()])
    beaten = [
        (j, i) if gap.value > 0 else (i, j) for ((i, j), gap), sure in zip(pairs.items(), shown, strict=True) if sure
    ]
    tier_of, left = [0] * count, set(range(count))
    while left:
        top = left - {loser for loser, winner in beaten if winner in left} or left
        tier = max(tier_of) + 1
        for i in top:
            tier_of[i] = tier
        left = left - top
    return tier_of

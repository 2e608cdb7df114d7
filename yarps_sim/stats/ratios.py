"""Intervals for figures whose denominator is itself sampled."""

import math

from yarps_sim.stats.estimates import Z95, Estimate


def ratio_of_totals(
    part: int, whole: int, part_squares: int, products: int, whole_squares: int, z: float = Z95
) -> Estimate:
    """A part's share of a whole, from sums over fights, by the delta method.

    A few more fights of a usual size, all his or not his at all, are counted into the spread: a share of 0 has width.
    """
    if not whole:
        return Estimate(0.0, 0.0, 1.0)
    value, usual = part / whole, whole_squares / whole
    residuals = max(0.0, part_squares - 2 * value * products + value * value * whole_squares)
    spread = z * math.sqrt(residuals + 2 * usual**2 * (value**2 + (1 - value) ** 2)) / whole
    return Estimate(value, max(0.0, value - spread), min(1.0, value + spread))


def overlapping_difference(
    after: Estimate, before: Estimate, covariance: float, doubt: float, z: float = Z95
) -> Estimate:
    """The difference of two means over sets of fights that overlap: square-and-add, less what they have in common.

    `doubt` is a variance to add, for fights that might have differed and were not seen.
    """
    apart = after.minus(before)
    shared = 2 * z * z * covariance
    below, above = (
        math.sqrt(max(0.0, reach**2 - shared) + z * z * doubt)
        for reach in (apart.value - apart.low, apart.high - apart.value)
    )
    return Estimate(apart.value, apart.value - below, apart.value + above)

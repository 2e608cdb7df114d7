"""Averages over a sample of fights, with intervals that cover the choice of fights as well as their dice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.stats.estimates import Z95, Estimate, p_value
from yarps_sim.stats.log_odds import around

TINY = 1e-12


@dataclass(frozen=True)
class Finding:
    estimate: Estimate
    p: float  # of the test that it is 0


def indicators(labels: Sequence[object]) -> Floats:
    """A column for each label, with 1 in the rows that have it."""
    return np.array([[label == kind for kind in dict.fromkeys(labels)] for label in labels], float)


def fitted(design: Floats, values: Floats, dice_errors: Floats, combination: Floats) -> Finding:
    """A combination of the least-squares coefficients. Each fight's own residual stands for its variance (HC2)."""
    from scipy.special import stdtr, stdtrit

    inverse = np.linalg.pinv(design)
    weights, room = combination @ inverse, 1 - np.einsum("ij,ji->i", design, inverse)
    residuals = values - design @ (inverse @ values)
    # A fight that is alone of its kind has no residual, and only its dice can be judged.
    variances = np.where(room > TINY, residuals**2 / np.maximum(room, TINY), dice_errors**2)
    value = round(float(weights @ values), 12)
    # A sample tends to miss the rare fights in which a change does most, so its most unusual fight is counted twice.
    each = weights**2 * variances
    between = round(float(np.sqrt(each.sum() + each.max())), 12)
    dice = round(float(np.sqrt(weights**2 @ dice_errors**2)), 12)
    freedom = float(room.sum())
    if freedom < 0.5 or not between:
        return Finding(around(value, Z95 * dice), p_value(value, dice))
    # Satterthwaite's rule: an error that rests on a few of the fights is itself uncertain.
    shares = each / each.sum()
    freedom = max(1.0, min(freedom, 2 / max(TINY, float(shares.var()) * len(shares))))
    error = max(between, dice)
    half_width = float(stdtrit(freedom, 0.975)) * error
    return Finding(around(value, half_width), float(2 * stdtr(freedom, -abs(value) / error)))


def mean_over(values: Floats, dice_errors: Floats, kinds: Sequence[object]) -> Finding:
    """A stratified mean. The number of each kind was fixed beforehand, so only the spread within kinds is error."""
    design = indicators(kinds)
    return fitted(design, values, dice_errors, design.mean(axis=0))


def ratio_over(above: Floats, below: Floats, dice_errors: Floats, kinds: Sequence[object]) -> Finding | None:
    """The ratio of two means, or None if the divisor is not well clear of 0. `dice_errors` belong to `above`."""
    divisor = mean_over(below, dice_errors, kinds).estimate
    if divisor.low <= divisor.value / 2:
        return None
    ratio = float(above.mean()) / divisor.value
    spread = mean_over(above - ratio * below, dice_errors, kinds).estimate.half_width / divisor.value
    return Finding(around(ratio, spread), mean_over(above, dice_errors, kinds).p)

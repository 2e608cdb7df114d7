"""Averages over fights, with intervals that cover their dice and, where they are a sample, the choice of fights.

A fight that is alone of its kind is no sample. It stands for itself, and its only error is that of its dice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.stats.estimates import Z95, Estimate, p_value, proportion
from yarps_sim.stats.log_odds import around
from yarps_sim.stats.noise import Noisy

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
    value, sampled = round(float(weights @ values), 12), room > TINY
    dice = (weights * dice_errors) ** 2
    each = (weights * residuals)[sampled] ** 2 / room[sampled]
    if each.sum() < TINY**2:
        error = round(float(np.sqrt(dice.sum())), 12)
        return Finding(around(value, Z95 * error), p_value(value, error))
    # A sample tends to miss the rare fights in which a change does most, so its most unusual fight is counted twice.
    of_the_sample = max(each.sum() + each.max(), dice[sampled].sum())
    variance = of_the_sample + dice[~sampled].sum()
    # Satterthwaite's rule: an error that rests on a few of the fights is itself uncertain.
    shares = each / each.sum()
    freedom = max(1.0, min(float(room.sum()), 2 / max(TINY, float(shares.var()) * len(shares))))
    freedom *= (variance / of_the_sample) ** 2
    error = round(float(np.sqrt(variance)), 12)
    half_width = float(stdtrit(freedom, 0.975)) * error
    return Finding(around(value, half_width), float(2 * stdtr(freedom, -abs(value) / error)))


def mean_over(values: Floats, dice_errors: Floats, kinds: Sequence[object]) -> Finding:
    """A stratified mean. The number of each kind was fixed beforehand, so only the spread within kinds is error."""
    design = indicators(kinds)
    return fitted(design, values, dice_errors, design.mean(axis=0))


def chance_over(chances: Floats, runs: int, kinds: Sequence[object]) -> Estimate:
    """A mean chance. It has Wilson's interval, for the runs that would measure a single chance as closely."""
    # Two runs each way are shared among the fights, so that a chance which was never seen still has an error.
    added = 2 / len(chances)
    eased = (chances * runs + added) / (runs + 2 * added)
    half_width = mean_over(chances, np.sqrt(eased * (1 - eased) / runs), kinds).estimate.half_width
    as_many = float(eased.mean() * (1 - eased.mean())) * (Z95 / half_width) ** 2
    found = proportion(float(chances.mean()) * as_many, as_many)
    # What none of the sampled fights has, or all have always, may be otherwise in a share of those not drawn.
    sampled = chances[[kinds.count(kind) > 1 for kind in kinds]]
    missed = proportion(0, len(sampled)).high * len(sampled) / len(chances)
    low = min(found.low, found.value - missed) if (sampled == 1).all() else found.low
    high = max(found.high, found.value + missed) if (sampled == 0).all() else found.high
    return Estimate(found.value, low, high)


def noisy_mean(figures: Sequence[Noisy], kinds: Sequence[object]) -> Finding:
    values, dice_errors = np.array([(figure.value, figure.error) for figure in figures]).T
    return mean_over(values, dice_errors, kinds)


def ratio_parts(above: Sequence[Noisy], below: Sequence[Noisy]) -> list[Noisy]:
    """Each fight's part in the ratio of two means, by the delta method. The mean of the parts is the ratio."""
    divisor = fmean(figure.value for figure in below)
    ratio = fmean(figure.value for figure in above) / divisor
    residuals = [(top - bottom * ratio) * (1 / divisor) for top, bottom in zip(above, below, strict=True)]
    return [Noisy(ratio + residual.value, residual.noise) for residual in residuals]


def ratio_over(above: Sequence[Noisy], below: Sequence[Noisy], kinds: Sequence[object]) -> Finding | None:
    """The ratio of two means, or None if the divisor is not well clear of 0."""
    divisor = noisy_mean(below, kinds).estimate
    if divisor.low <= divisor.value / 2:
        return None
    return Finding(noisy_mean(ratio_parts(above, below), kinds).estimate, noisy_mean(above, kinds).p)

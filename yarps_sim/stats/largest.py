"""The largest of many means, which looks larger than it is, and how far it moves under a change.

Values are by fight and by the thing that is measured, with NaN where a fight does not measure it.
"""

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.stats.estimates import Estimate


def _means(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's mean, each fight's part in its standard error, and its degrees of freedom."""
    means, counts = np.nanmean(values, axis=0), np.isfinite(values).sum(axis=0)
    return means, np.nan_to_num(values - means) / np.sqrt(counts * (counts - 1)), counts - 1.0


def largest_mean(values: Floats) -> Estimate:
    """Its lower end allows for its being picked from so many. Its upper end need not."""
    from scipy.special import stdtrit

    means, parts, freedom = _means(values)
    errors = np.linalg.norm(parts, axis=0)
    low = means - stdtrit(freedom, 1 - 0.05 / len(means)) * errors
    return Estimate(float(means.max()), float(low.max()), float((means + stdtrit(freedom, 0.975) * errors).max()))


def change_of_largest(new: Floats, old: Floats) -> Estimate:
    """Any column may be the largest before, and any afterwards. So each pair of them gets an interval."""
    from scipy.special import stdtrit

    if np.array_equal(new, old, equal_nan=True):
        return Estimate.exact(0)
    (after, new_parts, freedom), (before, old_parts, _) = _means(new), _means(old)
    variances = np.add.outer((new_parts**2).sum(axis=0), (old_parts**2).sum(axis=0)) - 2 * new_parts.T @ old_parts
    # A column that overtakes another was picked from so many.
    level = np.where(np.eye(len(after)), 0.975, 1 - 0.05 / len(after))
    reach = stdtrit(np.minimum.outer(freedom, freedom), level) * np.sqrt(variances.clip(0))
    changes = np.subtract.outer(after, before)
    low, high = (changes - reach).max(axis=0).min(), (changes + reach).min(axis=1).max()
    return Estimate(float(after.max() - before.max()), float(low), float(high))

"""Chances as log-odds, on which a second advantage counts about as much as the first.

An estimate here may have an infinite end. Its other end is then only a bound.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from yarps_sim.stats.estimates import Estimate

ONE_SIDED = 0.001  # past these odds, a figure tells more of the dice's tails than of the game
FEWEST = 5  # fights that must go each way


def logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def rarest(runs: int | None) -> float:
    """The smallest chance whose log-odds can be measured."""
    return max(ONE_SIDED, FEWEST / runs) if runs else ONE_SIDED


def is_bound(figure: Estimate) -> bool:
    return math.isinf(figure.half_width)


def log_odds(chance: Estimate, runs: int | None) -> Estimate:
    too_rare, too_common = chance.value < rarest(runs), chance.value > 1 - rarest(runs)
    if too_rare and too_common:
        return Estimate(0, -math.inf, math.inf)
    if too_rare:
        most = logit(max(chance.high, ONE_SIDED))
        return Estimate(most, -math.inf, most)
    if too_common:
        least = logit(min(chance.low, 1 - ONE_SIDED))
        return Estimate(least, least, math.inf)
    return Estimate(logit(chance.value), logit(chance.low), logit(chance.high))


def paired_shift(before: Estimate, after: Estimate, difference: Estimate, runs: int | None) -> Estimate:
    """The change in log-odds between two chances that were measured on the same dice."""
    if not (difference.value or difference.half_width):
        return Estimate.exact(0)
    shift = log_odds(after, runs).minus(log_odds(before, runs))
    if is_bound(shift):
        return shift
    # By the delta method, in which all the other terms cancel.
    spread = difference.half_width / math.sqrt(math.prod(p * (1 - p) for p in (before.value, after.value)))
    return around(shift.value, spread)


def at_least(figure: Estimate | None) -> float | None:
    """The lower bound, if that is all that is known of the figure; otherwise None."""
    return figure.low if figure and is_bound(figure) and math.isfinite(figure.low) else None


def at_most(figure: Estimate | None) -> float | None:
    return figure.high if figure and is_bound(figure) and math.isfinite(figure.high) else None


def around(value: float, half_width: float) -> Estimate:
    return Estimate(value, value - half_width, value + half_width) if half_width else Estimate.exact(value)


def averaged(figures: Sequence[Estimate]) -> Estimate:
    """The mean of several estimates, with an interval that holds however their errors are correlated."""
    return Estimate(*(fmean(getattr(figure, end) for figure in figures) for end in ("value", "low", "high")))

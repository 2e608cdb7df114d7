"""Fitting a price to every step, so that the gap in points between two builds foretells their log-odds."""

from dataclasses import dataclass
from random import Random

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.stats.estimates import Z95, Estimate
from yarps_sim.stats.log_odds import around

FEWEST_SEEN = 4  # matchups in which only one of the builds has a step, for it to get a price of its own
PASSES, RESAMPLES = 20, 100


@dataclass(frozen=True)
class Matchups:
    """A row for each matchup, and a column for each step of each ability."""

    gaps: Floats  # 1 where only the party's build has the step, and -1 where only the other has
    log_odds: Floats  # no further from 0 than `cap`
    settings: Ints  # such as duels at one budget; a point buys more in one than in another
    cap: float

    def take(self, rows: Ints) -> "Matchups":
        return Matchups(self.gaps[rows], self.log_odds[rows], self.settings[rows], self.cap)

    @property
    def one_sided(self) -> Ints:
        capped: Ints = np.abs(self.log_odds) >= self.cap - 1e-9
        return capped

    def telling(self, foretold: Floats) -> Ints:
        """A one-sided result is only a bound, so it is no error to foretell more."""
        rows: Ints = ~(self.one_sided & (foretold * np.sign(self.log_odds) > self.cap))
        return rows


def slopes(matchups: Matchups, steps: Floats, count: int) -> Floats:
    """The log-odds that a point buys in each setting, at these prices."""
    points, found = matchups.gaps @ steps, np.zeros(count)
    for _ in range(PASSES):
        used = points * matchups.telling(points * found[matchups.settings])
        above, below = (np.bincount(matchups.settings, used * own, count) for own in (matchups.log_odds, points))
        found = np.divide(above, below, out=np.zeros(count), where=below > 0)
    return found


class Fit:
    """`bought` is how often each step was chosen. In all, those cost as much at the new prices as at the book's."""

    def __init__(self, matchups: Matchups, book: Floats, bought: Floats, count: int) -> None:
        self.matchups, self.book, self.bought = matchups, book, bought
        self.seen = np.count_nonzero(matchups.gaps, axis=0) >= FEWEST_SEEN
        # Of a step that settles nearly every fight, it is known only that it is worth so much or more.
        self.bounded = self.seen & (np.count_nonzero(matchups.gaps[~matchups.one_sided], axis=0) < FEWEST_SEEN)
        self.steps = book
        for _ in range(PASSES):
            # At first the book's prices may foretell nothing, and a slope of 0 would end the search.
            self.slopes = np.maximum(np.abs(slopes(matchups, self.steps, count)), 1e-6)
            self.steps = self._solve(matchups)

    def _solve(self, matchups: Matchups) -> Floats:
        """Least squares with no price below 0, on the normal equations, which are far smaller."""
        from scipy.optimize import nnls

        design = matchups.gaps * self.slopes[matchups.settings, None]
        rows = matchups.telling(design @ self.steps)
        unknown = design[rows][:, self.seen]
        rest = matchups.log_odds[rows] - design[rows][:, ~self.seen] @ self.book[~self.seen]
        steps, squares = self.book.copy(), unknown.T @ unknown
        if squares.any():
            pull = 1e-5 * squares.trace() / len(squares)  # a price of which these rows say nothing stays as it was
            root = np.linalg.cholesky(squares + pull * np.eye(len(squares)))
            target = np.linalg.solve(root, unknown.T @ rest + pull * self.steps[self.seen])
            found = nnls(root.T, target, maxiter=100 * len(squares))[0]
            if spent := found @ self.bought[self.seen]:
                steps[self.seen] = found * (self.book @ (self.bought * self.seen)) / spent
        return steps

    def resampled(self, dice: Random) -> Floats:
        """The steps again from other choices of the matchups: a row for each."""
        return np.array([self._solve(self.matchups.take(rows)) for rows in _resamples(self.matchups, dice)])


def _resamples(matchups: Matchups, dice: Random) -> list[Ints]:
    rows = range(len(matchups.log_odds))
    return [np.array(dice.choices(rows, k=len(rows))) for _ in range(RESAMPLES)]


def explained(unseen: Matchups, steps: Floats, slope: Floats, dice: Random) -> Estimate | None:
    """The share of the variance in log-odds that the gap in points foretells. None where there is too little."""
    foretold = np.clip(unseen.gaps @ steps * slope[unseen.settings], -unseen.cap, unseen.cap)
    errors = (unseen.log_odds - foretold) ** 2
    spreads = [(errors[rows].mean(), unseen.log_odds[rows].var()) for rows in _resamples(unseen, dice)]
    if min(variance for _, variance in spreads) < 1e-9:
        return None
    error = float(np.std([left / variance for left, variance in spreads]))
    found = around(1 - float(errors.mean() / unseen.log_odds.var()), Z95 * error)
    return Estimate(found.value, found.low, min(found.high, 1))


def whole_prices(steps: Floats) -> list[int]:
    """Of one ability, each with the steps before it. No step is free."""
    prices = [0]
    for total in np.cumsum(steps):
        prices.append(max(round(total), prices[-1] + 1))
    return prices[1:]

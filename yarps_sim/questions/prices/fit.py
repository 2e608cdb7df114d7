"""Fitting a price to every step, so that the gap in points between two builds predicts their log-odds."""

from dataclasses import dataclass
from random import Random

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.stats.estimates import Z95, Estimate

FEWEST_SEEN = 4  # matchups in which only one of the builds has a step, for it to get a price of its own
PASSES, RESAMPLES = 20, 100
PASSES_AGAIN = 3  # for a resample, which starts from the fitted prices
FEWEST_UNSEEN = 20  # matchups, to say how much of their variance is explained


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

    def informative(self, predicted: Floats) -> Ints:
        """The rows to fit on. A capped result is only a bound, so drop it if the prediction is past the cap."""
        rows: Ints = ~(self.one_sided & (predicted * np.sign(self.log_odds) > self.cap))
        return rows


def slopes(matchups: Matchups, steps: Floats, count: int) -> Floats:
    """The log-odds that a point buys in each setting, at these prices."""
    points, found = matchups.gaps @ steps, np.zeros(count)
    for _ in range(PASSES):
        used = points * matchups.informative(points * found[matchups.settings])
        above, below = (np.bincount(matchups.settings, used * column, count) for column in (matchups.log_odds, points))
        found = np.divide(above, below, out=np.zeros(count), where=below > 0)
    return found


class Fit:
    """Fitted prices. `bought` has a row for each matchup, with how many of its builds chose each step.

    In all, those steps cost as much at the new prices as at the book's.
    """

    def __init__(self, matchups: Matchups, book: Floats, bought: Floats, count: int) -> None:
        self.matchups, self.book, self.bought, self.count = matchups, book, bought, count
        self.seen = np.count_nonzero(matchups.gaps, axis=0) >= FEWEST_SEEN
        # Of a step that settles nearly every fight, it is known only that it is worth so much or more.
        self.bounded = self.seen & (np.count_nonzero(matchups.gaps[~matchups.one_sided], axis=0) < FEWEST_SEEN)
        self.steps = self._fitted(matchups, bought.sum(axis=0), book, PASSES)

    def _fitted(self, matchups: Matchups, bought: Floats, steps: Floats, passes: int) -> Floats:
        """Fit prices and slopes by alternating least squares, starting from `steps`."""
        for _ in range(passes):
            # At first the book's prices may predict nothing, and a slope of 0 would end the search.
            slope = np.maximum(np.abs(slopes(matchups, steps, self.count)), 1e-6)
            steps = self._solve(matchups, bought, steps, slope)
        return steps

    def _solve(self, matchups: Matchups, bought: Floats, before: Floats, slope: Floats) -> Floats:
        """Non-negative least squares, on the normal equations because they are far smaller."""
        from scipy.optimize import nnls

        design = matchups.gaps * slope[matchups.settings, None]
        rows = matchups.informative(design @ before)
        unknown = design[rows][:, self.seen]
        rest = matchups.log_odds[rows] - design[rows][:, ~self.seen] @ self.book[~self.seen]
        steps, squares = self.book.copy(), unknown.T @ unknown
        if squares.any():
            pull = 1e-5 * squares.trace() / len(squares)  # a price of which these rows say nothing stays as it was
            root = np.linalg.cholesky(squares + pull * np.eye(len(squares)))
            target = np.linalg.solve(root, unknown.T @ rest + pull * before[self.seen])
            found = nnls(root.T, target, maxiter=100 * len(squares))[0]
            if spent := found @ bought[self.seen]:
                steps[self.seen] = found * (self.book @ (bought * self.seen)) / spent
        return steps

    def resampled(self, dice: Random) -> Floats:
        """Bootstrap the fit. Each row has the steps that were fitted to one resample of the matchups."""
        return np.array(
            [
                self._fitted(self.matchups.take(rows), self.bought[rows].sum(axis=0), self.steps, PASSES_AGAIN)
                for rows in _resamples(self.matchups, dice)
            ]
        )


def _resamples(matchups: Matchups, dice: Random) -> list[Ints]:
    rows = range(len(matchups.log_odds))
    return [np.array(dice.choices(rows, k=len(rows))) for _ in range(RESAMPLES)]


def _unexplained(unseen: Matchups, steps: Floats, slope: Floats) -> float | None:
    """The share of the variance in log-odds that the prices leave unexplained. None if there is no variance."""
    predicted = np.clip(unseen.gaps @ steps * slope[unseen.settings], -unseen.cap, unseen.cap)
    variance = float(unseen.log_odds.var())
    return max(1e-9, float(np.mean((unseen.log_odds - predicted) ** 2)) / variance) if variance > 1e-9 else None


class Scoring:
    """Scores a table of prices on a test set. Its slopes come from the training set, and their error is included."""

    def __init__(self, fit: Fit, steps: Floats, dice: Random) -> None:
        self.steps, self.dice, self.slope = steps, dice, slopes(fit.matchups, steps, fit.count)
        self.other_slopes = [
            slopes(fit.matchups.take(rows), steps, fit.count) for rows in _resamples(fit.matchups, dice)
        ]

    def explained(self, unseen: Matchups) -> Estimate | None:
        """The share of the variance in log-odds that the gap in points predicts. None if there is too little data."""
        if len(unseen.log_odds) < FEWEST_UNSEEN:
            return None
        left = _unexplained(unseen, self.steps, self.slope)
        resamples = zip(_resamples(unseen, self.dice), self.other_slopes, strict=True)
        others = [_unexplained(unseen.take(rows), self.steps, slope) for rows, slope in resamples]
        if left is None or None in others:
            return None
        # The error is skewed, since a few matchups make most of it. So the interval is on a log scale.
        factor = float(np.exp(Z95 * np.log(np.array(others)).std()))
        return Estimate(1 - left, 1 - left * factor, 1 - left / factor)


def whole_prices(steps: Floats) -> list[int]:
    """Round one ability's steps to cumulative whole prices, in which no step is free."""
    prices = [0]
    for total in np.cumsum(steps):
        prices.append(max(round(total), prices[-1] + 1))
    return prices[1:]

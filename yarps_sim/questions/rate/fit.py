"""Ratings and budgets under which a total best foretells how dangerous a fight is.

The chance that a fight has reached a label is taken to be logistic in the log of its total over that label's budget.
A fight that is near a label's edge counts as partly on each side, so that its figures tell more than its label would.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.rate.mixes import BUDGETED, MOST_FOES, MOST_KINDS, RANKED, Bout, Points, total_of
from yarps_sim.questions.rate.packs import Alone
from yarps_sim.questions.rate.parties import Party
from yarps_sim.questions.shared.creatures.margins import STEEPNESS, short_of

OVERWHELMING = 100  # the first party's budget, which sets the scale
USUAL_BUDGETS = (0.6, 0.72, 0.85, 1)  # to start from
SHARPNESS = 2  # how quickly a fight counts as wholly on one side, as its margin grows
# Each number is drawn towards where it started, in the units of the fit's information.
PULL_OF_A_RATING, PULL_OF_A_BUDGET, PULL_OF_THE_EDGE, PULL_OF_STEEPNESS = 8, 0.5, 200, 1
STEPS, LONGEST_STEP = 300, 0.1


@dataclass(frozen=True)
class RatingScale:
    """Ratings, and for each party the total at which each label begins."""

    ratings: Points
    budgets: dict[Party, list[float]]

    def shares(self, party: Party) -> Points:
        """The ratings, where 1 is overwhelming for that party."""
        return {name: rating / self.budgets[party][-1] for name, rating in self.ratings.items()}

    def label(self, bout: Bout) -> str:
        return RANKED[bisect_right(self.budgets[bout.party], total_of(bout.foes, self.ratings))]

    @property
    def _factor(self) -> float:
        return OVERWHELMING / next(iter(self.budgets.values()))[-1]

    def too_slight(self) -> list[str]:
        """The creatures whose ratings would round to 0, and are given as 1."""
        return [name for name, rating in self.ratings.items() if self._factor * rating < 0.5]

    def rounded(self) -> "RatingScale":
        factor = self._factor
        ratings = {name: _round_number(factor * rating) for name, rating in self.ratings.items()}
        budgets = {party: [_round_number(factor * one) for one in totals] for party, totals in self.budgets.items()}
        return RatingScale(ratings, budgets)


def _round_number(value: float) -> float:
    """A whole number from 1, which above 200 is a multiple of 5."""
    step = 5 if value > 2 * OVERWHELMING else 1
    return max(1, step * round(value / step))


def first_guess(alone: Sequence[Alone]) -> RatingScale:
    """A party is as strong as the numbers that it takes to overwhelm it."""
    counts: dict[Party, list[float]] = {}
    for one in alone:
        counts.setdefault(one.party, []).append(one.overwhelming)
    strengths = {party: geometric_mean(each) for party, each in counts.items()}
    guesses: dict[str, list[float]] = {}
    for one in alone:
        guesses.setdefault(one.name, []).append(strengths[one.party] / one.overwhelming)
    budgets = {party: [strength * share for share in USUAL_BUDGETS] for party, strength in strengths.items()}
    return RatingScale({name: geometric_mean(each) for name, each in guesses.items()}, budgets)


def _logistic(values: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(values / 2)) / 2
    return chances


def _step(slope: Floats, information: Floats, strayed: Floats, pull: float) -> Floats:
    """One of Newton's steps for each number on its own."""
    return np.clip((slope - pull * strayed) / (information + pull), -LONGEST_STEP, LONGEST_STEP)


def fitted(start: RatingScale, bouts: Sequence[Bout]) -> RatingScale:
    names, parties = {name: n for n, name in enumerate(start.ratings)}, list(start.budgets)
    who, counts = np.zeros((len(bouts), MOST_KINDS), int), np.zeros((len(bouts), MOST_KINDS))
    for row, bout in enumerate(bouts):
        who[row, : len(bout.foes)] = [names[name] for name in bout.foes]
        counts[row, : len(bout.foes)] = list(bout.foes.values())
    party = np.array([parties.index(bout.party) for bout in bouts])
    margins = np.array([[short_of(LABELS.index(label), bout.result) for label in BUDGETED] for bout in bouts])
    reached = _logistic(-SHARPNESS * margins)
    # A throng adds up differently, and must not set the ratings for fights of the usual size.
    weights = np.minimum(1, MOST_FOES / counts.sum(axis=1, keepdims=True)) ** 3
    is_pack = counts[:, 1:2] == 0

    def by_creature(values: Floats) -> Floats:
        return np.bincount(who.ravel(), values.ravel(), len(names)).astype(float)

    def by_party(values: Floats) -> Floats:
        return np.array([values[party == number].sum(axis=0) for number in range(len(parties))])

    ratings = first_ratings = np.log(list(start.ratings.values()))
    budgets = first_budgets = np.log(list(start.budgets.values()))
    steepness = first_steepness = np.full(
        len(BUDGETED), np.log(SHARPNESS * STEEPNESS)
    )  # a sum tells less of some labels
    edge: Floats = np.zeros(1)  # of a pack over a mix of equal total, in which the party can pick off the worst first

    def standing() -> tuple[Floats, Floats, Floats, Floats]:
        """Each kind's share of its total; and for each label the gap to its budget, and the fit's two derivatives."""
        parts, rise = counts * np.exp(ratings)[who], np.exp(steepness)
        totals = parts.sum(axis=1, keepdims=True)
        gaps = np.log(totals) + edge * is_pack - budgets[party]
        chances = _logistic(rise * gaps)
        return parts / totals, gaps, weights * rise * (reached - chances), weights * rise**2 * chances * (1 - chances)

    for _ in range(STEPS):
        _, _, surprise, information = standing()
        budgets = budgets + _step(-by_party(surprise), by_party(information), budgets - first_budgets, PULL_OF_A_BUDGET)
        shares, _, surprise, information = standing()
        slope, curve = (by_creature(shares * one.sum(axis=1, keepdims=True)) for one in (surprise, information))
        ratings = ratings + _step(slope, curve, ratings - first_ratings, PULL_OF_A_RATING)
        _, gaps, surprise, information = standing()
        edge = edge + _step((surprise * is_pack).sum(), (information * is_pack).sum(), edge, PULL_OF_THE_EDGE)
        slope, curve = (gaps * surprise).sum(axis=0), (gaps**2 * information).sum(axis=0)
        steepness = steepness + _step(slope, curve, steepness - first_steepness, PULL_OF_STEEPNESS)
    return RatingScale(
        dict(zip(names, np.exp(ratings).tolist(), strict=True)),
        dict(zip(parties, np.sort(np.exp(budgets)).tolist(), strict=True)),
    )

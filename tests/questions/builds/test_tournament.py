import math

import numpy as np
import pytest

from yarps_sim.questions.builds.tournament import Tournament, undominated
from yarps_sim.stats.estimates import Z95


def test_dominated_rows_are_dropped():
    rows = np.unique(np.random.default_rng(1).integers(0, 5, (200, 4)), axis=0)[:-40]
    assert undominated(rows) == [i for i, row in enumerate(rows) if (rows >= row).all(axis=1).sum() == 1]


def test_nobody_is_crowned_among_equals():
    rng, crowned = np.random.default_rng(2), 0
    for _ in range(200):
        noise = np.triu(rng.binomial(4000, 0.5, (12, 12)) / 4000 - 0.5, 1)
        equals = Tournament(0.5 + noise - noise.T, (1 - np.eye(12)) * math.sqrt(0.25 / 4000))
        crowned += max(equals.tiers) > 1
    assert crowned <= 10 + Z95 * math.sqrt(200 * 0.0475)


def test_rock_paper_scissors():
    scores = np.array([[0.5, 0.9, 0.3, 1], [0.1, 0.5, 0.7, 1], [0.7, 0.3, 0.5, 1], [0, 0, 0, 0.5]])
    tournament = Tournament(scores, np.zeros((4, 4)))
    assert tournament.cycles == [(0, 1, 2)]
    assert tournament.mixture == pytest.approx([0.25, 0.25, 0.5, 0])


def test_the_matches_on_which_the_mixture_rests_are_undecided_until_they_are_played_enough():
    scores = np.array([[0.5, 0.52, 0.9, 0.9], [0.48, 0.5, 0.6, 0.6], [0.1, 0.4, 0.5, 0.5], [0.1, 0.4, 0.5, 0.5]])
    few, many = (Tournament(scores, (1 - np.eye(4)) * math.sqrt(0.25 / runs)) for runs in (500, 50_000))
    assert few.undecided == [(0, 1)]
    assert many.undecided == [] and many.mixture == pytest.approx([1, 0, 0, 0])

"""What a matrix of matchups shows: tiers, the equilibrium mixture, and cycles."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.stats.estimates import Z95, Estimate, holm, p_value, tiers
from yarps_sim.stats.log_odds import around


def undominated(strengths: Ints) -> list[int]:
    """The rows that no other row matches in everything and beats in something. Rows must be distinct."""
    ranked = np.array([np.unique(column, return_inverse=True)[1] for column in strengths.T], np.int16)
    front, kept = np.empty_like(ranked), list[int]()
    for row in np.argsort(-ranked.sum(axis=0), kind="stable").tolist():  # only a larger sum can dominate
        candidate = ranked[:, row, None]
        if not np.logical_and.reduce(front[:, : len(kept)] >= candidate).any():
            front[:, len(kept), None] = candidate
            kept.append(row)
    return sorted(kept)


@dataclass(frozen=True)
class Tournament:
    """The scores of a round robin, with independent dice for each pair. An unresolved fight is half a win."""

    scores: Floats  # row against column
    errors: Floats  # standard errors

    def mean(self, i: int) -> Estimate:
        others = max(1, len(self.scores) - 1)
        value = float(self.scores[i].sum() - 0.5) / others if len(self.scores) > 1 else 0.5
        return around(value, Z95 * float(np.linalg.norm(self.errors[i])) / others)

    def _gap(self, i: int, j: int) -> Estimate:
        """The difference between two total scores. The pair's match counts in both, with opposite signs."""
        variance = (self.errors[i] ** 2).sum() + (self.errors[j] ** 2).sum() + 2 * self.errors[i, j] ** 2
        return around(float((self.scores[i] - self.scores[j]).sum()), Z95 * float(variance) ** 0.5)

    @property
    def tiers(self) -> list[int]:
        return tiers(len(self.scores), self._gap)

    @cached_property
    def beats(self) -> set[tuple[int, int]]:
        pairs = list(itertools.combinations(range(len(self.scores)), 2))
        sure = holm([p_value(self.scores[pair] - 0.5, self.errors[pair]) for pair in pairs])
        return {pair if self.scores[pair] > 0.5 else pair[::-1] for pair in itertools.compress(pairs, sure)}

    @property
    def cycles(self) -> list[tuple[int, int, int]]:
        """The rock-paper-scissors triples: each build beats the next, and the last beats the first."""
        threes = (three for three in itertools.permutations(range(len(self.scores)), 3) if three[0] == min(three))
        return [(a, b, c) for a, b, c in threes if {(a, b), (b, c), (c, a)} <= self.beats]

    @cached_property
    def undecided(self) -> list[tuple[int, int]]:
        """The matches that the mixture depends on, and whose winner is within sampling error.

        They are those within the mixture, and those against anyone who is not shown to lose to it as a whole.
        """
        shares = self.mixture
        errors = np.sqrt(self.errors**2 @ shares**2)
        contends = (shares > 0) | (self.scores @ shares + Z95 * errors > 0.5)
        return [
            (i, j)
            for i, j in itertools.combinations(np.flatnonzero(contends).tolist(), 2)
            if (shares[i] or shares[j]) and self.errors[i, j] and not {(i, j), (j, i)} & self.beats
        ]

    @cached_property
    def mixture(self) -> Floats:
        """The Nash equilibrium: how often to pick each build so that none beats the pick. Ties go to the most even."""
        from scipy.optimize import linprog

        size = len(self.scores)
        edge = np.zeros((size, size))  # a match not shown to be uneven counts as even: noise must not pick a winner
        for winner, loser in self.beats:
            edge[winner, loser] = self.scores[winner, loser] - 0.5
        edge -= edge.T.copy()
        # The game is symmetric, so its value is 0. The last unknown is the largest share.
        limits = np.block([[-edge.T, np.zeros((size, 1))], [np.eye(size), -np.ones((size, 1))]])
        solution = linprog(np.eye(size + 1)[-1], limits, np.zeros(2 * size), [[1.0] * size + [0.0]], [1.0])
        assert solution.x is not None
        shares: Floats = np.maximum(solution.x[:size], 0).round(9)
        return shares

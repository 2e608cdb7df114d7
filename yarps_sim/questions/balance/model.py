"""A model that foretells each fight's figures under any set of turns, so that few of the sets need be played."""

from collections.abc import Mapping, Sequence

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.questions.balance.knobs import KnobTurn, Turns
from yarps_sim.questions.shared.many_fights.measures import RETUNED_ROUNDS
from yarps_sim.stats.conditions import CHANCES

RIDGE = 0.05  # how far the interactions are shrunk towards none
SCORE, SLOPE = "score", "slope"  # the figures from which build_shift and swinginess follow


class KnobModel:
    """Effects add up in log-odds and in the logarithm of the rounds. A ridge regression learns what each pair adds.

    Figures are arrays by measure and by fight. `played` must hold the old rules, as (), and each turn alone.
    """

    def __init__(self, played: Mapping[Turns, Floats], measures: Sequence[str], runs: int) -> None:
        self.is_length = np.array([name in ("rounds", RETUNED_ROUNDS) for name in measures])
        self.is_chance = np.array([name in (*CHANCES, SCORE) for name in measures])
        self.least = 0.5 / runs
        self.turns: dict[KnobTurn, int] = {
            turns[0]: row for row, turns in enumerate(one for one in played if len(one) == 1)
        }
        self.old, self.start = played[()], self._linked(played[()])
        self.effects = np.array([self._linked(played[turn,]) - self.start for turn in self.turns])
        paths = list(dict.fromkeys(turn.path for turn in self.turns))
        self.sizes = np.array([[turn.size * (turn.path == path) for path in paths] for turn in self.turns])
        several = [turns for turns in played if len(turns) > 1]
        self.seen = self._chosen(several)
        found = np.array([self._linked(played[turns]) for turns in several]).reshape(len(several), *self.old.shape)
        left = (found - self._added(self.seen)).reshape(len(several), self.old.size)
        self.weights = np.linalg.solve(self._likeness(self.seen) + RIDGE * np.eye(len(several)), left)

    def _linked(self, figures: Floats) -> Floats:
        linked, chances = figures.copy(), figures[self.is_chance].clip(self.least, 1 - self.least)
        linked[self.is_chance] = np.log(chances / (1 - chances))
        linked[self.is_length] = np.log(np.maximum(figures[self.is_length], self.least))
        return linked

    def _unlinked(self, linked: Floats) -> Floats:
        figures = linked.copy()
        figures[..., self.is_chance, :] = (1 + np.tanh(linked[..., self.is_chance, :] / 2)) / 2
        figures[..., self.is_length, :] = np.exp(linked[..., self.is_length, :])
        return figures

    def _chosen(self, sets: Sequence[Turns]) -> Floats:
        """A row for each set, with 1 for each turn that it has."""
        chosen = np.zeros((len(sets), len(self.turns)))
        for row, turns in zip(chosen, sets, strict=True):
            row[[self.turns[turn] for turn in turns]] = 1
        return chosen

    def _added(self, chosen: Floats) -> Floats:
        added: Floats = self.start + np.tensordot(chosen, self.effects, 1)
        return added

    def _likeness(self, chosen: Floats) -> Floats:
        """The kernel between some sets and those played. Its features are the products of two knobs' sizes."""
        new, seen = chosen @ self.sizes, self.seen @ self.sizes
        kernel: Floats = ((new @ seen.T) ** 2 - new**2 @ (seen**2).T) / 2
        return kernel

    def foretell(self, sets: Sequence[Turns]) -> Floats:
        """The figures by set, measure and fight."""
        chosen = self._chosen(sets)
        linked = self._added(chosen) + (self._likeness(chosen) @ self.weights).reshape(len(sets), *self.old.shape)
        return self.old + (self._unlinked(linked) - self._unlinked(self.start))

"""How dangerous the fights are made, and how far one of them is from that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from yarps_sim.base.errors import at
from yarps_sim.base.names import choose
from yarps_sim.games.api.maker import Maker
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.results.figures import GRAVITY, DangerRows, Figures
from yarps_sim.sampling.bracket import Bracket
from yarps_sim.stats.conditions import IN_ROUNDS, Condition
from yarps_sim.stats.log_odds import rarest

USUAL_LEADS = {"moderate": 2.7, "hard": 1.8, "close": 0.0}  # of the party, in such a fight
LEAD_OF_AN_EDGE = 0.85  # as four to one has
CLOSE, CLOSE_ENOUGH = 0.38, 0.25  # the share of the fights that each side must win: to stop tuning, and to be kept
HARM = {name: weight / sum(GRAVITY.values()) for name, weight in GRAVITY.items()}
WELL_INSIDE = 0.1  # standard deviations from the nearest other label, to stop tuning


def _deviations(chance: float, least: float) -> float:
    return NormalDist().inv_cdf(min(max(chance, least), 1 - least))


def lead(figures: Figures) -> float:
    """How far the party is ahead, in standard deviations of its luck.

    An extra foe takes about as much from a large lead as from a small one, which is not true of wins.
    """
    return _deviations(score(figures), min(rarest(figures.runs), 0.5))


def safety(figures: Figures) -> float:
    """As a lead, but from the weighted chances of harm, which still tell fights apart where the party always wins."""
    return -_deviations(sum(weight * figures.measure(name).value for name, weight in HARM.items()), 1e-5)


def crossing(so_far: Bracket[int], stride: float) -> float:
    """The step at which the margin is likely to be 0. Beyond the steps that were played, 1 of it takes `stride`."""
    low, high, margins = so_far.short, so_far.past, so_far.margins
    if low is not None and high is not None and low != high:
        return low + (high - low) * margins[low] / (margins[low] - margins[high])
    last = high if low is None else low
    assert last is not None
    return last + margins[last] * stride


def _met_by(conditions: Sequence[Condition], figures: Figures) -> float:
    """How far a fight is past the condition that it meets best. Below 0 if it meets none."""
    margins = []
    for condition in conditions:
        value, level = figures.measure(condition.measure).value, condition.level
        if condition.measure not in IN_ROUNDS:
            value, level = _deviations(value, 1e-3), _deviations(level, 2e-3)
        margins.append(level - value if condition.test.startswith("<") else value - level)
    return max(margins, default=-4.0)


@dataclass(frozen=True)
class Danger:
    """What the fights are tuned to: "close", or one of the labels that `fight` gives."""

    name: str
    rows: DangerRows  # the rules' conditions for each label

    @property
    def is_close(self) -> bool:
        return self.name == "close"

    @property
    def suits_duels(self) -> bool:
        """A lone hero who goes down has lost, so no duel has a fall often and a defeat seldom."""
        return self.name != "moderate"

    def _margins(self, figures: Figures) -> tuple[float, float]:
        """How far a fight is past the milder labels, and how far short of the graver ones."""
        graver = [row for label in LABELS[LABELS.index(self.name) + 1 :] for row in self.rows.get(label, ())]
        return _met_by(self.rows.get(self.name, ()), figures), -_met_by(graver, figures)

    def too_easy_by(self, figures: Figures) -> float:
        """In about the units of a lead. Below 0 for a fight that is too dangerous."""
        if self.is_close:
            return lead(figures)
        past, short = self._margins(figures)
        return (short - past) / 2

    def fit(self, figures: Figures) -> float:
        """The higher the better, and 0 or more for a fight that will do."""
        if self.is_close:
            return min(figures.measure(side).value for side in ("party", "foes")) - CLOSE_ENOUGH
        return min(self._margins(figures))

    @property
    def good_fit(self) -> float:
        return CLOSE - CLOSE_ENOUGH if self.is_close else WELL_INSIDE

    def notches_below_even(self, maker: Maker) -> int:
        """About how far the foes of an even fight must be turned down."""
        return math.floor(USUAL_LEADS[self.name] / LEAD_OF_AN_EDGE * maker.edge)


def read_danger(name: object, rows: DangerRows) -> Danger:
    with at("danger"):
        return Danger(choose("danger", name, USUAL_LEADS), rows)


EVEN = Danger("close", {})

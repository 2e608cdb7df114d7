"""A goal, as a range of danger in which to look for encounters."""

from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.shared.creatures.margins import FAR, below, short_of
from yarps_sim.questions.shared.goals import Goals, asks_for_harder
from yarps_sim.results.figures import Figures
from yarps_sim.results.measures import WINS
from yarps_sim.stats.conditions import Condition

TOO_EASY, RIGHT, TOO_HARD = -1, 0, 1
INSIDE = 0.4  # the margin by which to keep a limit, so that a few thousand fights can show it to be kept


def _holds(limit: Condition, result: Figures) -> bool:
    value = LABELS.index(result.danger) if limit.measure == "danger" else result.measure(limit.measure).value
    return limit.holds(value)


def _short_of(limit: Condition, result: Figures) -> float:
    """How much harder a fight must be to reach a limit."""
    if limit.measure == "danger":
        return short_of(int(limit.level) + (limit.test in (">", "<=")), result)
    return below(limit, result) * (-1 if limit.measure in WINS else 1)


def _inside(margin: float, step: float) -> float:
    return margin + step if abs(margin) < FAR - INSIDE else margin


class Bounds:
    """A goal as floors, which a fight breaks by being too easy, and ceilings, which it breaks by being too hard."""

    def __init__(self, goals: Goals) -> None:
        self.goals = goals
        ends = (0, len(LABELS) - 1)
        limits = [limit for limit in goals.limits if limit.measure != "danger" or not all(map(limit.holds, ends))]
        self.floors = [limit for limit in limits if asks_for_harder(limit)]
        self.ceilings = [limit for limit in limits if not asks_for_harder(limit)]

    def side(self, result: Figures) -> int:
        """Where a fight seems to lie, with no regard to sampling error."""
        if not all(_holds(limit, result) for limit in self.ceilings):
            return TOO_HARD
        return RIGHT if all(_holds(limit, result) for limit in self.floors) else TOO_EASY

    @property
    def is_one_sided(self) -> bool:
        return not (self.floors and self.ceilings)

    def margin(self, result: Figures) -> float:
        """How much harder a fight should be, to lie midway between the floors and the ceilings.

        With limits on only one side, it should lie just inside them. One rat keeps defeat<=5%, but a GM wants its edge.
        """
        to_floors = max((_short_of(limit, result) for limit in self.floors), default=None)
        to_ceilings = min((_short_of(limit, result) for limit in self.ceilings), default=None)
        if to_floors is None:
            return FAR if to_ceilings is None else _inside(to_ceilings, -INSIDE)
        return _inside(to_floors, INSIDE) if to_ceilings is None else (to_floors + to_ceilings) / 2

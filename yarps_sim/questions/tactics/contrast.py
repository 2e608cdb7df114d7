"""What a side plays for, and whether one way of playing is shown to serve it better than another."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from yarps_sim.combat.shape import PARTY
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.results.figures import GRAVITY
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.sampling.runners import Runner
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95, Estimate, z_over

RARE_HARMS = ("party", "foes", "defeat", "wipe", "party_down", "any_death")


@dataclass(frozen=True)
class Purpose:
    side: int
    goal: str | None  # a measure; None for the danger

    def direction(self, measure: str) -> int:
        """1 if the side wants less of the measure, and -1 if it wants more. The foes want the opposite."""
        return 1 if (self.side == PARTY) != (Measure.of(measure).harm == MORE_IS_BETTER) else -1

    @property
    def weights(self) -> dict[str, int]:
        return {self.goal: 1} if self.goal else GRAVITY

    @property
    def forerunners(self) -> list[str]:
        """Commoner harms that come before the goal's, as going down comes before dying."""
        hero, _, state = (self.goal or "").rpartition(".")
        if hero and state == "dead":
            return [f"{hero}.down"]
        return ["any_down"] if self.goal in RARE_HARMS else []


class Contrast:
    """A runner's standing, beside a baseline that met the same dice."""

    def __init__(self, purpose: Purpose, scenario: Scenario, is_paired: bool, runner: Runner[Any]) -> None:
        """`scenario` has the runner's combatants and rules. `is_paired` says whether single fights were compared."""
        self.purpose, self.is_the_same = purpose, runner.schedule == runner.baseline.schedule
        self.result, self.baseline = (
            FightResult(scenario, one.sample.tallies, one.runs, one.sample.seed) for one in (runner, runner.baseline)
        )
        self.paired = runner.sample.differences(runner.baseline.sample) if is_paired else {}

    def loss(self, measure: str) -> Estimate:
        """How much worse the measure is for the side than in the baseline."""
        if self.is_the_same:
            return Estimate.exact(0)
        difference = self.paired.get(measure) or self.result.measure(measure).minus(self.baseline.measure(measure))
        return difference.scaled(self.purpose.direction(measure))

    @cached_property
    def _losses(self) -> list[Estimate]:
        return [self.loss(measure).scaled(weight) for measure, weight in self.purpose.weights.items()]

    @cached_property
    def cost(self) -> Estimate:
        """The weighted losses. Their errors are added in full, since defeats, deaths and falls go together."""
        return Estimate(*(sum(getattr(loss, part) for loss in self._losses) for part in ("value", "low", "high")))

    @cached_property
    def omen(self) -> float:
        """The mean loss, with each measured by its own error.

        Where defeats are rare, a few unlucky fights decide the cost. Falls are common, and foretell them sooner.
        """
        measures = [*self.purpose.weights, *self.purpose.forerunners]
        return fmean(loss.value / (loss.half_width or 1) for loss in map(self.loss, measures))

    @cached_property
    def labels_lost(self) -> int:
        """How many labels worse it is for the side, where the labels are shown to differ."""
        if self.purpose.goal or not self.result.differs_in_danger(self.baseline):
            return 0
        steps = LABELS.index(self.result.danger) - LABELS.index(self.baseline.danger)
        return self.purpose.direction("defeat") * steps

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key, with the best first: the label, and then the cost."""
        return self.labels_lost, self.cost.value

    @property
    def looks_better(self) -> bool:
        return self.rank < (0, 0) or (self.omen < 0 and not self.is_shown_worse)

    @property
    def is_likely_better(self) -> bool:
        """Whether it is ahead by a standard error, which is enough to search on from it."""
        if self.omen < -1 / 2 and self.rank < (0, 0):
            return True
        return (self.labels_lost, self.cost.value + self.cost.half_width / 2) < (0, 0)

    @property
    def is_shown_worse(self) -> bool:
        """Whether it is shown to be worse on the whole, or in one measure with nothing shown to make up for that."""
        if self.labels_lost or self.cost.sign:
            return (self.labels_lost, self.cost.sign) > (0, 0)
        widening = z_over(len(self._losses)) / Z95
        is_worse_in_one = any(loss.low > 0 and loss.value > widening * loss.half_width for loss in self._losses)
        return is_worse_in_one and self.cost.value > 0 and all(loss.sign >= 0 for loss in self._losses)

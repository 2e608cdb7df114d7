"""How the party judges one plan beside another: by the harm that it comes to, and never at the price of a defeat."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from yarps_sim.combat.shape import FOES, PARTY, Combat
from yarps_sim.engine.tally import Tally
from yarps_sim.results.figures import GRAVITY
from yarps_sim.sampling.runners import Runner
from yarps_sim.stats.estimates import Estimate, mean, paired_difference, proportion

# A choice is worth telling if it spares this share of the harm. That need never be more than about a point and a half
# of defeats, and must be as much as half a point of deaths.
WORTH_TELLING, LEAST_WORTH, MOST_WORTH = 0.04, 0.05, 0.5
MORE_DEFEATS = 0.02  # a plan that seems to lose more often is taken only if this much is ruled out
HOPELESS = 0.1  # with fewer wins than this, harm may not tell plans apart
MORE_PROGRESS = 0.01


def _wins(tally: Tally) -> int:
    return int(sum(tally.under("length", PARTY).values()))


def mean_harm(tally: Tally) -> float:
    runs = tally["runs",]
    counts = {"defeat": runs - _wins(tally), "any_death": tally["any_death",], "any_down": runs - tally["fallen", 0]}
    return float(sum(GRAVITY[name] * count for name, count in counts.items()) / max(1, runs))


def _life_left(tally: Tally, combat: Combat, side: int) -> float:
    """The share of its life that a side has left in its wins, summed over them."""
    life = combat.shape.mechanics.LIFE
    left = sum(count for key, count in tally.under("left", side).items() if key[-1] == life)
    return float(left / max(1, sum(combat.starts(side, f"full_{life}"))))


def _of_encounters(runner: Runner[Any]) -> Iterator[tuple[Tally, Combat]]:
    return zip(runner.sample.tallies[-len(runner.schedule) :], runner.schedule, strict=True)


def _progress(runner: Runner[Any]) -> float:
    """How far the party gets: 1 for each encounter won, with its life left, less that of the foes who beat it."""
    total = sum(
        _wins(tally) + _life_left(tally, combat, PARTY) - _life_left(tally, combat, FOES)
        for tally, combat in _of_encounters(runner)
    )
    return total / (runner.runs or 1)


class Harm:
    """A runner's standing. It is judged as it stands now, whatever fights come later."""

    def __init__(self, runner: Runner[Any]) -> None:
        self.runner, self.baseline = runner, runner.baseline
        changes = runner.sample.changes
        self.cost = mean(changes["harm", "sum"], changes["harm", "squares"], runner.runs, runner.z)
        self.omen = self.cost.value

    @cached_property
    def _worth(self) -> float:
        if abs(self.cost.value) < LEAST_WORTH:
            return LEAST_WORTH
        return min(MOST_WORTH, max(LEAST_WORTH, WORTH_TELLING * mean_harm(self.baseline.sample.tallies[0])))

    @cached_property
    def _more_losses(self) -> list[Estimate]:
        """How much more often it fails to win the whole, and then each encounter of a day that it reaches."""
        changes, z = self.runner.sample.changes, self.runner.z
        found = [paired_difference(changes["party", "lost"], changes["party", "gained"], self.runner.runs or 0, z)]
        for tallies in zip(self.runner.sample.tallies[1:], self.baseline.sample.tallies[1:], strict=True):
            if all(tally["runs",] for tally in tallies):
                own, other = (proportion(_wins(tally), tally["runs",], z) for tally in tallies)
                found.append(other.minus(own))
        return found

    @cached_property
    def _more_progress(self) -> float:
        """It counts only where nearly every fight is lost."""
        if _wins(self.baseline.sample.tallies[0]) >= HOPELESS * (self.baseline.runs or 0):
            return 0
        return _progress(self.runner) - _progress(self.baseline)

    @property
    def _is_ahead(self) -> bool:
        """By about a standard error, and by enough to matter."""
        return self.cost.value < -max(self.cost.half_width / 2, self._worth)

    @property
    def rank(self) -> tuple[float, ...]:
        return self.cost.value if self._is_ahead else 0, -self._more_progress, self.cost.value

    @property
    def looks_better(self) -> bool:
        return self.cost.value < -self._worth or self._more_progress > MORE_PROGRESS

    @property
    def is_likely_better(self) -> bool:
        gets_further = self._more_progress > MORE_PROGRESS and self.cost.value <= self.cost.half_width / 2
        return (self._is_ahead or gets_further) and not any(losses.low > 0 for losses in self._more_losses)

    @property
    def is_shown_worse(self) -> bool:
        """Whether its baseline is clearly better, and does not buy that with defeats."""
        if self.cost.low <= 0 or self.cost.value < self._worth:
            return False
        whole = self._more_losses[0]
        may_lose_less = whole.value < 0 and whole.low < -MORE_DEFEATS
        return not (may_lose_less or any(losses.high < 0 for losses in self._more_losses))

"""A quick judgement of thousands of sets of turns at once. It only steers the search, and is never reported."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.questions.balance.goals import BalanceGoal, has_goal
from yarps_sim.questions.balance.measures import OF_A_FIGHT, against_the_others
from yarps_sim.questions.balance.model import SCORE, SLOPE
from yarps_sim.questions.shared.many_fights.means import builds_in, kinds_of
from yarps_sim.questions.shared.many_fights.measures import BUILD_SHIFT, RETUNED_ROUNDS, ROLE_GAP, SWINGINESS
from yarps_sim.questions.shared.many_fights.roles import Roles
from yarps_sim.questions.shared.many_fights.tuned_fight import TunedFight
from yarps_sim.questions.shared.many_fights.versions import FightUnderRules, Outcome
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.stats.estimates import Z95
from yarps_sim.stats.samples import TINY, indicators

READ_FROM = {BUILD_SHIFT: SCORE, SWINGINESS: SLOPE}
# Misses of these sizes count alike, when one goal is traded against another.
EQUAL_MISSES, MISS_OF_A_CHANCE = {"rounds": 0.5, RETUNED_ROUNDS: 0.5, SWINGINESS: 0.15}, 0.05
SPREAD_OF_ROUNDS, SPREAD_OF_A_SLOPE = 0.4, 2.0  # about, for one run; the first is a share of the mean


def _of_role(role: str) -> str:
    return f"gain of the {role}"


def figures_of(outcomes: Sequence[Outcome], roles: Sequence[Roles]) -> dict[str, list[list[float]]]:
    """By name, version and fight. The old rules are the first version, and what is unknown is as under them."""

    def of_a_fight(played: FightUnderRules, old: FightUnderRules) -> dict[str, float]:
        retuned = old.tuned.measure("rounds").value + float(played.difference.get(RETUNED_ROUNDS, 0))
        found = {SCORE: score(played.tuned), SLOPE: played.slope.value, RETUNED_ROUNDS: retuned}
        return found | {name: played.tuned.measure(name).value for name in OF_A_FIGHT}

    by_fight = [[of_a_fight(played, one.old) for played in (one.old, *one.new)] for one in outcomes]
    figures = {name: np.array([[one[name] for one in row] for row in by_fight]).T for name in by_fight[0][0]}
    if roles:
        old = roles[0]
        numbers = [outcome.fight.number for outcome in outcomes]
        gains = np.full((len(old.names), len(roles), len(outcomes)), np.nan)  # a duel, say, has none
        gains[..., [numbers.index(fight.number) for fight in old.fights]] = np.stack(
            [version.gains.T for version in roles], axis=1
        )
        figures |= dict(zip(map(_of_role, old.names), gains, strict=True))
    return {name: values.tolist() for name, values in figures.items()}


@dataclass(frozen=True)
class _Regression:
    """What `stats.samples.fitted` does for one set of values, done for many."""

    design: Floats
    combinations: Floats

    def __call__(self, values: Floats, dice_variances: Floats) -> tuple[Floats, Floats]:
        """Each combination's value and half-width, for each row of values."""
        from scipy.special import stdtrit

        inverse = np.linalg.pinv(self.design)
        weights, room = self.combinations @ inverse, 1 - np.einsum("ij,ji->i", self.design, inverse)
        residuals = values - values @ inverse.T @ self.design.T
        between = np.where(room > TINY, residuals**2 / np.maximum(room, TINY), 0) @ (weights**2).T
        reach = float(stdtrit(room.sum(), 0.975)) if room.sum() > 0.5 else Z95
        sampled, fixed = ((dice_variances * rows) @ (weights**2).T for rows in (room > TINY, room <= TINY))
        return values @ weights.T, np.sqrt(reach**2 * np.maximum(between, sampled) + Z95**2 * fixed)


class Scorer:
    def __init__(self, aims: Sequence[BalanceGoal], fights: Sequence[TunedFight], runs: int) -> None:
        self.aims, self.runs = aims, runs
        self.points = np.array([fight.points or 0 for fight in fights])
        self.roles = list(map(_of_role, fights[0].written.game.maker.roles)) if has_goal(aims, ROLE_GAP) else []
        others = [READ_FROM.get(aim.measure, aim.measure) for aim in aims if aim.measure != ROLE_GAP]
        self.names = [*self.roles, *dict.fromkeys(others)]  # the figures needed
        kinds = indicators(kinds_of(fights))
        self.mean = _Regression(kinds, kinds.mean(axis=0)[None])
        self.builds = builds_in(fights)

    def _dice_variances(self, name: str, new: Floats, old: Floats, is_change: bool) -> Floats:
        """A guess. It matters only for the designer's scenarios, and where the fights hardly differ."""
        if name == SLOPE:
            each = SPREAD_OF_A_SLOPE**2 * (new != old)
        elif name in ("rounds", RETUNED_ROUNDS):
            each = np.minimum((SPREAD_OF_ROUNDS * new) ** 2, 4 * abs(new - old) if is_change else np.inf)
        else:
            each = abs(new - old) if is_change else abs(new * (1 - new))
        return np.asarray(each / self.runs)

    def _role_gaps(self, figures: Floats) -> tuple[Floats, Floats]:
        """For each set, the largest gap between two roles at one level, and the upper end of its interval."""
        gaps, highs = [], []
        were_tried = np.isfinite(figures[0, 0])
        for points in set(self.points[were_tried]):
            gains = figures[:, : len(self.roles), were_tried & (self.points == points)]
            for role in range(len(self.roles)):
                ahead = gains[:, [role]] - gains
                gaps.append(ahead.mean(axis=2))
                highs.append(gaps[-1] + Z95 * ahead.std(axis=2, ddof=1) / np.sqrt(ahead.shape[2]))
        return np.hstack(gaps).max(axis=1), np.hstack(highs).max(axis=1)

    def _figure(self, aim: BalanceGoal, figures: Floats, old_figures: Floats) -> tuple[Floats, Floats]:
        """The goal's figure for each set, and how far its interval reaches."""
        if aim.measure == ROLE_GAP:
            gap, high = self._role_gaps(figures)
            return gap - (self._role_gaps(old_figures[None])[0] if aim.is_change else 0), high - gap
        name = READ_FROM.get(aim.measure, aim.measure)
        new, old = figures[:, self.names.index(name)], old_figures[self.names.index(name)]
        variances = self._dice_variances(name, new, old, aim.is_change or aim.measure == BUILD_SHIFT)
        if aim.measure == BUILD_SHIFT:
            assert self.builds
            gaps = _Regression(self.builds.design, np.array(list(against_the_others(self.builds).values())))
            values, widths = gaps((new - old)[:, self.builds.rows], variances[:, self.builds.rows])
            largest = abs(values).max(axis=1)
            return largest, (abs(values) + widths).max(axis=1) - largest
        if aim.measure == SWINGINESS:
            slope = np.maximum(new.mean(axis=1, keepdims=True), TINY)
            ratio = old.mean() / slope
            values, widths = self.mean(ratio - 1 + (old - ratio * new) / slope, variances / slope**2)
        else:
            values, widths = self.mean(new - old if aim.is_change else new, variances)
        return values[:, 0], widths[:, 0]

    def misses(self, figures: Floats, old_figures: Floats) -> tuple[Floats, Floats]:
        """By set and goal: how far the figure is past its limit, which is 0 or less if it is within; and its error."""
        misses, errors = [], []
        for aim in self.aims:
            values, widths = self._figure(aim, figures, old_figures)
            test, unit = aim.condition.test, EQUAL_MISSES.get(aim.measure, MISS_OF_A_CHANCE)
            past = (values - aim.condition.level) * (1 if test.startswith("<") else -1)
            misses.append((past + (-1e-9 if test.endswith("=") else 1e-9)) / unit)
            errors.append(widths / unit)
        return np.array(misses).T, np.array(errors).T

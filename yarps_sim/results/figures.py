"""The headline figures of a fight, from its tally, and its danger label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from yarps_sim.combat.shape import FOES, OUTCOMES, PARTY
from yarps_sim.dice.distribution import Distribution
from yarps_sim.engine.tally import PLAIN_ENDINGS, Tally
from yarps_sim.games.api.rules import LABELS
from yarps_sim.stats.conditions import CHANCES, ENDINGS, MEASURES, Condition
from yarps_sim.stats.estimates import Z95, Estimate, mean, proportion
from yarps_sim.stats.phrases import capitalised, how_often

NAMES = {
    "party": "party wins",
    "foes": "foes win",
    "unresolved": "unresolved",
    "defeat": "defeat",
    "wipe": "whole party down",
    "foes_down": "foes down",
    "foes_fled": "foes driven off",
    "objective_met": "objective met",
    "party_down": "party down",
    "party_fled": "party driven off",
    "objective_failed": "objective failed",
    "any_down": "someone is down",
    "any_death": "someone dies",
    "rounds": "rounds",
    "first_strike": "first-strike advantage",
    "comeback": "winner comes from behind",
    "settled": "round by which it is settled",
}
HAPPENS = {
    **NAMES,
    "party": "the party wins",
    "foes": "the party loses",
    "defeat": "the party loses",
    "unresolved": "it ends with no winner",
    "wipe": "the party is wiped out",
    "foes_down": "the foes are wiped out",
    "foes_fled": "the foes are driven off",
    "objective_met": "the objective is met",
    "party_down": "the party is wiped out",
    "party_fled": "the party is driven off",
    "objective_failed": "the party fails",
    "any_down": "someone goes down",
    "comeback": "the winner comes from behind",
}
# Each plain ending, with the other ways in which the same side can win.
WAYS_TO_END = {"foes_down": ("foes_fled", "objective_met"), "party_down": ("party_fled", "objective_failed")}
DEFEATS = ("party_down", "party_fled", "objective_failed")
GRAVITY = {"defeat": 25, "any_death": 10, "any_down": 1}  # as in the levels at which each makes a fight hard
DangerRows = Mapping[str, Sequence[Condition]]


def measure_name(measure: str) -> str:
    """Such as "someone dies", or for a hero's own risk "Mira dies"."""
    hero, _, state = measure.rpartition(".")
    if not hero:
        return NAMES[measure]
    endings = {"dead": " dies", "falls_first": " falls first", "damage_share": "'s share of the damage"}
    return hero + endings.get(state, f" is {state.replace('_', ' ')}")


def condition_in_words(condition: Condition) -> str:
    """Such as "someone dies at least 5% of the time"."""
    test = {">=": "at least", ">": "over", "<=": "at most", "<": "under", "=": "exactly"}[condition.test]
    if condition.measure == "rounds":
        return f"it lasts {test} {condition.level:g} rounds on average"
    return f"{HAPPENS.get(condition.measure, condition.measure)} {test} {100 * condition.level:g}% of the time"


def heading(measure: str) -> str:
    return capitalised(measure_name(measure))


@dataclass(frozen=True)
class Rounds:
    mean: Estimate
    median: int
    p90: int

    def __float__(self) -> float:
        return self.mean.value


class MeasureAttribute:
    """Gives a measure as the attribute of the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, figures: "Figures | None", owner: type) -> Estimate:
        return figures.measure(self.name) if figures is not None else cast(Estimate, self)


class Figures:
    """`runs` is None where the tally holds exact chances. Intervals reach `z` standard errors each way."""

    party, foes, unresolved = MeasureAttribute(), MeasureAttribute(), MeasureAttribute()
    defeat, wipe, any_down, any_death = MeasureAttribute(), MeasureAttribute(), MeasureAttribute(), MeasureAttribute()
    foes_down, foes_fled, objective_met = MeasureAttribute(), MeasureAttribute(), MeasureAttribute()
    party_down, party_fled, objective_failed = MeasureAttribute(), MeasureAttribute(), MeasureAttribute()

    def __init__(self, tally: Tally, runs: int | None, danger_rows: DangerRows, z: float = Z95) -> None:
        self.tally, self.runs, self.danger_rows, self.z = tally, runs, danger_rows, z

    def chance(self, count: float, z: float | None = None) -> Estimate:
        return proportion(count, self.runs, z or self.z)

    def per_fight(self, total: float) -> float:
        return float(f"{total / (self.runs or 1):.12g}")

    @cached_property
    def _lengths(self) -> list[tuple[int, int, float]]:
        return sorted(
            (outcome, rounds, count) for (outcome, rounds), count in self.tally.under("length").items() if count
        )

    def count(self, measure: str) -> float:
        if measure == "any_down":
            return sum(count for (fallen,), count in self.tally.under("fallen").items() if fallen)
        if measure in ("wipe", "any_death"):
            return self.tally[measure,]  # type: ignore[no-any-return]
        if measure in WAYS_TO_END:
            total = self.count(OUTCOMES[PLAIN_ENDINGS.index(measure)])
            rest = total - sum(map(self.count, WAYS_TO_END[measure]))
            return rest if rest > 1e-12 * total else 0  # the solver's sums are rounded
        if measure in ENDINGS and measure not in PLAIN_ENDINGS:
            return self.tally["ending", measure]  # type: ignore[no-any-return]
        wanted = FOES if measure == "defeat" else OUTCOMES.index(measure)
        return sum(count for outcome, _, count in self._lengths if outcome == wanted)

    def measure(self, name: str, z: float | None = None) -> Estimate:
        if name != "rounds":
            return self.chance(self.count(name), z)
        total, squares = (sum(count * rounds**power for _, rounds, count in self._lengths) for power in (1, 2))
        return mean(total, squares, self.runs, z or self.z)

    @property
    def half_width(self) -> float:
        return max(self.measure(name).half_width for name in CHANCES)

    @property
    def outcomes(self) -> dict[str, Estimate]:
        return {name: self.measure(name) for name in OUTCOMES}

    @property
    def endings(self) -> dict[str, Estimate]:
        """How often the fight ends in each way. They add up to 1."""
        return {name: self.measure(name) for name in ENDINGS}

    @property
    def has_plain_endings(self) -> bool:
        """Whether every fight that is decided ends with a side down."""
        return not any(self.tally.under("ending").values())

    def happens(self, measure: str) -> str:
        """A clause such as "the party is driven off", which a frequency can follow."""
        if measure == "party_down" and 2 * self.count("wipe") < self.count(measure):
            return "the party is beaten"  # some heroes were not in that encounter
        return HAPPENS[measure]

    @property
    def how_it_loses(self) -> str:
        """Such as "the party is driven off 1 time in 4". If it loses in several ways, the commonest is named."""
        ways = sorted((name for name in DEFEATS if self.count(name)), key=self.count, reverse=True)
        if len(ways) == 1:
            return f"{self.happens(ways[0])} {how_often(self.defeat)}"
        commonest = self.happens(ways[0]).replace("the party", "; most often it", 1).rstrip(",") if ways else ""
        return f"{HAPPENS['defeat']} {how_often(self.defeat)}{commonest}"

    @property
    def rounds(self) -> Rounds:
        if not self._lengths:
            return Rounds(Estimate.exact(0), 0, 0)
        _, values, counts = np.array(self._lengths, float).T
        lengths = Distribution.of(values, counts / counts.sum())
        return Rounds(self.measure("rounds"), lengths.quantile(0.5), lengths.quantile(0.9))

    @property
    def coin(self) -> dict[str, Estimate] | None:
        """The party's wins when ties in the turn order favour each side; None where the coin decides nothing."""
        if not (self.tally["coin", PARTY] and self.tally["coin", FOES]):
            return None
        counts = {OUTCOMES[coin]: (self.tally["won", coin], self.tally["coin", coin]) for coin in (PARTY, FOES)}
        return {
            side: proportion(won, runs, self.z) if self.runs else proportion(won / runs, None)
            for side, (won, runs) in counts.items()
        }

    @property
    def first_strike(self) -> Estimate:
        """How much more often the party wins when ties in the turn order favour it."""
        coin = self.coin
        return coin["party"].minus(coin["foes"]) if coin else Estimate.exact(0)

    def summary(self) -> dict[str, Estimate]:
        return {**{name: self.measure(name) for name in MEASURES}, "first_strike": self.first_strike}

    @cached_property
    def _danger(self) -> tuple[str, str]:
        for label, conditions in self.danger_rows.items():
            for condition in conditions:
                if condition.holds(self.measure(condition.measure).value):
                    return label, condition.measure
        return "easy", "any_down"

    @property
    def danger(self) -> str:
        return self._danger[0]

    @property
    def danger_measure(self) -> str:
        """The measure that earns it its label."""
        return self._danger[1]

    @property
    def danger_reason(self) -> str:
        name = self.danger_measure
        figure = self.measure(name)
        if name == "rounds":
            return f"it lasts {figure.value:.1f} rounds on average"
        if name == "any_down" and not figure.high:
            return "nobody ever goes down"
        if name in ("defeat", "foes"):
            return self.how_it_loses
        return f"{self.happens(name)} {how_often(figure)}"

    @property
    def severity(self) -> tuple[int, float]:
        """A sort key for fights: the danger label, and then the weighted chances of harm."""
        return LABELS.index(self.danger), sum(weight * self.measure(name).value for name, weight in GRAVITY.items())

    def differs_in_danger(self, other: "Figures") -> bool:
        """Whether sampling error leaves no label that both could have."""
        return set(self.possible_dangers()).isdisjoint(other.possible_dangers())

    def possible_dangers(self, z: float | None = None) -> Iterator[str]:
        """Every label that sampling error leaves open."""
        for label, conditions in self.danger_rows.items():
            verdicts = [shown_to_hold(condition, self.measure(condition.measure, z)) for condition in conditions]
            if any(verdict is not False for verdict in verdicts):
                yield label
            if any(verdicts):
                return
        yield "easy"


def shown_to_hold(condition: Condition, figure: Estimate) -> bool | None:
    """Whether the whole interval meets a condition. None if it reaches both sides of the level."""
    ends = {condition.holds(figure.low), condition.holds(figure.high)}
    straddles = condition.test == "=" and figure.low < condition.level < figure.high
    return ends.pop() if len(ends) == 1 and not straddles else None

"""Turn each purchase's effect into a fair price, a tier, and the runs that it needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate, paired_difference, tiers
from yarps_sim.stats.log_odds import around, averaged, is_bound, log_odds

SCREEN_RUNS = 2048
RUNS = (4096, 16_384, 50_000)  # a purchase gets the first of these that is enough
MOST_FOR_GEAR = RUNS[1]  # which has no price to be in doubt about, and no part in the going rate
ENOUGH_POINTS, ENOUGH_SHARE = 0.5, 0.06  # a fair price is known well enough within the larger of these
# Every price has the error of the going rate. Its own error is small enough at this share of that, which adds a tenth.
OF_THE_RATES_ERROR, MOST_SHARE = 0.5, 0.2


@dataclass(frozen=True)
class Offer:
    name: str
    cost: int | None  # gear has no price
    scenario: Scenario


@dataclass(frozen=True)
class Benefit:
    """What one purchase did for the buyer's side."""

    gain: Estimate
    shift: Estimate  # in log-odds
    runs: int | None
    changes_anything: bool  # whether any fight went otherwise at all, if only in its length

    @property
    def changes_a_result(self) -> bool:
        unchanged = paired_difference(0, 0, self.runs) if self.runs else None
        return self.gain not in (unchanged, Estimate.exact(0))


def _rate_setters(offers: Sequence[Offer], benefits: Sequence[Benefit]) -> dict[int, int]:
    """The costs of the purchases that set the going rate. Taking only those shown to help would let luck raise it."""
    costs = {
        i: offer.cost
        for i, (offer, benefit) in enumerate(zip(offers, benefits, strict=True))
        if offer.cost and benefit.changes_a_result and benefit.gain.sign >= 0 and not is_bound(benefit.shift)
    }
    if averaged([benefits[i].shift for i in costs] or [Estimate.exact(0)]).sign > 0:
        return costs
    return {}


def fair_prices(offers: Sequence[Offer], benefits: Sequence[Benefit]) -> tuple[float, list[Estimate | None]]:
    """The log-odds that a point buys, and each purchase in such points. Their errors include that of the rate."""
    setters = _rate_setters(offers, benefits)
    if not setters:
        return 0.0, [None] * len(offers)
    bought = averaged([benefits[i].shift for i in setters]).scaled(len(setters))
    spent = sum(setters.values())
    prices: list[Estimate | None] = []
    for i, benefit in enumerate(benefits):
        if is_bound(benefit.shift):
            cautious = bought.high if benefit.shift.sign else bought.low
            prices.append(benefit.shift.scaled(spent / cautious))
            continue
        share, shift_error, others_error = (
            benefit.shift.value / bought.value,
            benefit.shift.half_width,
            bought.half_width,
        )
        if i in setters:  # its luck moves the rate the same way
            shift_error, others_error = shift_error * (1 - share), others_error - shift_error
        prices.append(around(spent * share, spent / bought.value * math.hypot(shift_error, share * others_error)))
    return bought.value / spent, prices


def _merit(value: Estimate, cost: int) -> Estimate:
    """Value for each point spent. A bound is ranked as if it were an estimate."""
    errors = [abs(end - value.value) for end in (value.low, value.high) if math.isfinite(end)]
    return around(value.value, max(errors, default=0)).scaled(1 / cost)


def tiers_by_merit(values: Sequence[Estimate], costs: Sequence[int | None]) -> list[int | None]:
    merits = [_merit(value, cost) for value, cost in zip(values, costs, strict=True) if cost]
    found = iter(tiers(len(merits), lambda a, b: merits[a].minus(merits[b])))
    return [next(found) if cost else None for cost in costs]


def values_to_rank(baseline: FightResult, side: str, benefits: Sequence[Benefit]) -> list[Estimate]:
    """What purchases are ranked by: log-odds, unless the fight is too one-sided to have any."""
    if is_bound(log_odds(baseline.measure(side), baseline.runs)):
        return [benefit.gain for benefit in benefits]
    return [benefit.shift for benefit in benefits]


def runs_wanted(offers: Sequence[Offer], screened: Sequence[Benefit], most: int) -> list[int]:
    """The runs for each purchase, decided from the screening alone so that the reported intervals stay valid."""
    rate, prices = fair_prices(offers, screened)
    tier_of = tiers_by_merit([benefit.shift for benefit in screened], [offer.cost for offer in offers])
    share = MOST_SHARE
    if setters := _rate_setters(offers, screened):
        bought = averaged([screened[i].shift for i in setters])
        error_of_rate = bought.half_width / bought.value * math.sqrt(SCREEN_RUNS / min(most, RUNS[-1]))
        share = min(MOST_SHARE, max(ENOUGH_SHARE, OF_THE_RATES_ERROR * error_of_rate))
    wanted = []
    for offer, benefit, price, tier in zip(offers, screened, prices, tier_of, strict=True):
        enough = max(ENOUGH_POINTS * rate, share * abs(benefit.shift.value))
        if not benefit.changes_anything:
            needed = 0.0
        elif (offer.cost and price is None) or (tier == 1 and tier_of.count(1) > 1) or not enough:
            needed = math.inf
        elif is_bound(benefit.shift):
            needed = 0 if price else math.inf
        else:
            needed = SCREEN_RUNS * (benefit.shift.half_width / enough) ** 2
        runs = next((runs for runs in RUNS if runs >= needed), RUNS[-1])
        wanted.append(min(runs, most, MOST_FOR_GEAR if offer.cost is None else most))
    return wanted

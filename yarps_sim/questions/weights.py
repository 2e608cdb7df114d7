"""`weights`: what each possible purchase adds for one character, and its fair price."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack, overload

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold, unknown
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.playing import play_paired
from yarps_sim.questions.readings import Reading, Readings, alternatives
from yarps_sim.questions.weights_result import PooledWeights, Weighing, Weights, Worth
from yarps_sim.running.work import Options, Work, other_dice, usual_runs
from yarps_sim.scenarios.encounters import Group
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate, paired_difference, tiers
from yarps_sim.stats.log_odds import around, averaged, is_bound, log_odds, paired_shift

SCREEN_RUNS = 4096
RUNS = (SCREEN_RUNS, 4 * SCREEN_RUNS, 50_000)  # a purchase gets the first of these that is enough
ENOUGH_POINTS, ENOUGH_SHARE = 0.5, 0.06  # a fair price is known well enough within the larger of these
MOST_SCENARIOS = 50


@dataclass(frozen=True)
class Offer:
    name: str
    cost: int | None  # gear has no price
    scenario: Scenario


@dataclass(frozen=True)
class Benefit:
    """What one purchase did for his side."""

    gain: Estimate
    shift: Estimate  # in log-odds
    runs: int | None

    @property
    def changes_a_result(self) -> bool:
        unchanged = paired_difference(0, 0, self.runs) if self.runs else None
        return self.gain not in (unchanged, Estimate.exact(0))


def find_group(scenario: Scenario, who: str | None) -> tuple[Parts, Group]:
    """By path or by name; by default the first of the party."""
    groups = [(path, group) for path, group in scenario.groups() if group.sheet.count]
    for path, group in groups:
        if who is None or fold(str(who)) in (fold(join_path(path)), fold(".".join(path)), fold(group.name)):
            return path, group
    raise unknown("combatant", who, (join_path(path) for path, _ in groups))


def _offers(base: Scenario, who: str | None) -> list[Offer]:
    path, group = find_group(base, who)
    offers = []
    for purchase in base.game.purchases(group.entry, base.ruleset.rules):
        scenario = base.set({join_path(path): purchase.changes})
        cost = find_group(scenario, join_path(path))[1].sheet.points - group.sheet.points
        offers.append(Offer(purchase.name, None if purchase.gear else cost, scenario))
    if not offers:
        raise InputError(f"there is nothing left for {group.name} to buy.")
    return offers


def _try(work: Work, base: Scenario, offers: Sequence[Offer], side: str) -> tuple[FightResult, list[Benefit]]:
    (baseline, _), *results = play_paired(work, [base, *(offer.scenario for offer in offers)])
    before, runs = baseline.measure(side), baseline.runs
    return baseline, [
        Benefit(gap[side], paired_shift(before, result.measure(side), gap[side], runs), runs) for result, gap in results
    ]


def _going(offers: Sequence[Offer], benefits: Sequence[Benefit]) -> dict[int, int]:
    """The costs of the purchases that set the going rate. One need not be shown to help, or luck would set it."""
    costs = {
        i: offer.cost
        for i, (offer, benefit) in enumerate(zip(offers, benefits, strict=True))
        if offer.cost and benefit.changes_a_result and benefit.gain.sign >= 0 and not is_bound(benefit.shift)
    }
    if averaged([benefits[i].shift for i in costs] or [Estimate.exact(0)]).sign > 0:
        return costs
    return {}


def _fair_prices(offers: Sequence[Offer], benefits: Sequence[Benefit]) -> tuple[float, list[Estimate | None]]:
    """The log-odds that a point buys, and each purchase in such points. Their errors include that of the rate."""
    going = _going(offers, benefits)
    if not going:
        return 0.0, [None] * len(offers)
    bought = averaged([benefits[i].shift for i in going]).scaled(len(going))
    spent = sum(going.values())
    prices: list[Estimate | None] = []
    for i, benefit in enumerate(benefits):
        if is_bound(benefit.shift):
            cautious = bought.high if benefit.shift.sign else bought.low
            prices.append(benefit.shift.scaled(spent / cautious))
            continue
        share, own_error, others_error = benefit.shift.value / bought.value, benefit.shift.half_width, bought.half_width
        if i in going:  # its luck moves the rate the same way
            own_error, others_error = own_error * (1 - share), others_error - own_error
        prices.append(around(spent * share, spent / bought.value * math.hypot(own_error, share * others_error)))
    return bought.value / spent, prices


def _merit(value: Estimate, cost: int) -> Estimate:
    """For each point spent. A bound is ranked as if it were the figure."""
    errors = [abs(end - value.value) for end in (value.low, value.high) if math.isfinite(end)]
    return around(value.value, max(errors, default=0)).scaled(1 / cost)


def _tiers(values: Sequence[Estimate], costs: Sequence[int | None]) -> list[int | None]:
    merits = [_merit(value, cost) for value, cost in zip(values, costs, strict=True) if cost]
    found = iter(tiers(len(merits), lambda a, b: merits[a].minus(merits[b])))
    return [next(found) if cost else None for cost in costs]


def _values(baseline: FightResult, side: str, benefits: Sequence[Benefit]) -> list[Estimate]:
    """What purchases are ranked by: log-odds, unless the fight is too one-sided to have any."""
    if is_bound(log_odds(baseline.measure(side), baseline.runs)):
        return [benefit.gain for benefit in benefits]
    return [benefit.shift for benefit in benefits]


def _runs_wanted(offers: Sequence[Offer], screened: Sequence[Benefit], most: int) -> list[int]:
    """Decided on the screening's dice alone: stopping on the reported ones would bend their intervals."""
    rate, prices = _fair_prices(offers, screened)
    tier_of = _tiers([benefit.shift for benefit in screened], [offer.cost for offer in offers])
    wanted = []
    for benefit, price, tier in zip(screened, prices, tier_of, strict=True):
        if price is None or (tier == 1 and tier_of.count(1) > 1):
            needed = math.inf
        elif is_bound(price):
            needed = 0
        else:
            enough = max(ENOUGH_POINTS, ENOUGH_SHARE * abs(price.value))
            needed = SCREEN_RUNS * (benefit.shift.half_width / rate / enough) ** 2
        wanted.append(min(most, next((runs for runs in RUNS if runs >= needed), RUNS[-1])))
    return wanted


def _screen_and_try(
    work: Work, base: Scenario, offers: Sequence[Offer], side: str
) -> tuple[FightResult, list[Benefit], list[Estimate]]:
    """Last come the values to order by. They are from other dice than are reported, so that luck crowns nothing."""
    if work.solvers([base.plan, *(offer.scenario.plan for offer in offers)]):
        baseline, benefits = _try(work, base, offers, side)
        return baseline, benefits, _values(baseline, side, benefits)
    with work.sampling(min(work.runs or SCREEN_RUNS, SCREEN_RUNS), other_dice(work.seed)):
        first_look, screened = _try(work, base, offers, side)
    if work.simulates:
        baseline, benefits = _try(work, base, offers, side)
    else:
        wanted, found = _runs_wanted(offers, screened, usual_runs(base.plan)), dict[int, Benefit]()
        for runs in sorted(set(wanted)):
            chosen = [i for i in range(len(offers)) if wanted[i] == runs]
            with work.sampling(runs):
                baseline, benefits = _try(work, base, [offers[i] for i in chosen], side)
            found.update(zip(chosen, benefits, strict=True))
        benefits = [found[i] for i in range(len(offers))]
    return baseline, benefits, _values(first_look, side, screened)


def _ranked(worths: Sequence[Worth], values: Sequence[float]) -> list[Worth]:
    def place(i: int) -> tuple[float, float]:
        return worths[i].tier or math.inf, -values[i] / (worths[i].cost or 1)

    return [worths[i] for i in sorted(range(len(worths)), key=place)]


def _weigh(work: Work, base: Scenario, who: str | None, offers: Sequence[Offer]) -> Weights:
    path, group = find_group(base, who)
    side, count = path[-2], group.sheet.count
    baseline, benefits, screened = _screen_and_try(work, base, offers, side)
    rate, prices = _fair_prices(offers, benefits)
    tier_of = _tiers(_values(baseline, side, benefits), [offer.cost for offer in offers])
    worths = []
    for offer, benefit, price, tier in zip(offers, benefits, prices, tier_of, strict=True):
        per_point = benefit.gain.scaled(1 / (offer.cost * count)) if offer.cost else None
        worths.append(Worth(offer.name, offer.cost, benefit.gain, per_point, price, tier))
    ranked = _ranked(worths, [value.value for value in screened])
    return Weights(ranked, group.name, [benefit.runs for benefit in benefits], baseline, side, rate / count)


def _pool(each: list[Weights]) -> PooledWeights:
    """Each purchase over the fights in which it is on offer, and can be priced. Every fight counts alike."""
    same: dict[tuple[str, int | None], list[Worth]] = {}
    for weighed in [weighed for weighed in each if weighed.log_odds_rate] or each:
        for worth in weighed.purchases:
            same.setdefault((worth.name, worth.cost), []).append(worth)

    def mean_of(figure: str) -> list[Estimate | None]:
        found = ([getattr(worth, figure) for worth in worths] for worths in same.values())
        return [None if None in figures else averaged(figures) for figures in found]

    gains = [averaged([worth.gain for worth in worths]) for worths in same.values()]
    prices = mean_of("price")
    tier_of = _tiers([price or gain for price, gain in zip(prices, gains, strict=True)], [cost for _, cost in same])
    rows = zip(same, gains, mean_of("per_point"), prices, tier_of, strict=True)
    worths = [Worth(name, cost, *figures) for (name, cost), *figures in rows]  # type: ignore[arg-type]
    # Within a tier they stay in the order of the screening.
    ranked = sorted(worths, key=lambda worth: worth.tier or math.inf)
    who = " or ".join(dict.fromkeys(weighed.who for weighed in each))
    return PooledWeights(ranked, who, [runs for weighed in each for runs in weighed.runs], each)


def _weigh_all(work: Work, bases: Sequence[Scenario], who: str | None, several: bool, gear: bool = True) -> Weighing:
    each = []
    for base in bases:
        offers = _offers(base, who)
        priced = [offer for offer in offers if offer.cost is not None]
        each.append(_weigh(work, base, who, offers if gear else priced or offers))
    return _pool(each) if several else each[0]


def _gains(found: Weighing) -> dict[str, float]:
    return {worth.name: worth.gain.value for worth in found.purchases if worth.cost is not None}


def _still_best(name: str, main: Weighing, again: Weighing) -> bool | None:
    """None where sampling error has let others into the top tier."""
    if name not in [worth.name for worth in again.best]:
        return False
    return None if any(again.runs) and len(again.best) > len(main.best) else True


def _readings(work: Work, main: Weighing, bases: Sequence[Scenario], who: str | None, several: bool) -> Readings:
    best, readings = next(iter(main.best), None), []
    # A ruling may touch only a fight in which something has been bought.
    bought = [offer.scenario for base in bases for offer in _offers(base, who) if offer.cost]
    for other in alternatives([*bases, *bought], work.exact):
        again = _weigh_all(work, other.scenarios[: len(bases)], who, several, gear=False)
        holds: bool | None = not again.best
        shift = None
        if best:
            holds = _still_best(best.name, main, again)
            price = next((worth.fair_price for worth in again.purchases if worth.name == best.name), None)
            shift = price.minus(best.fair_price) if price and best.fair_price else None
        readings.append(Reading(other, again.in_short, holds, shift, again, _gains(again) != _gains(main)))
    if not best:
        return Readings("The lack of a best buy", "the fair price", readings)
    return Readings(f"{best.name} as a best buy", f"the fair price of {best.name}", readings)


@overload
def weights(
    scenario: Source, for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> Weights: ...
@overload
def weights(
    scenario: list[Source], for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> PooledWeights: ...
def weights(
    scenario: Source | list[Source], for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> Weighing:
    """In one scenario, or over a list of them. A group buys for all its members, and prices are for one of them."""
    several = isinstance(scenario, list | tuple)
    sources = scenario if isinstance(scenario, list | tuple) else [scenario]
    if not 0 < len(sources) <= MOST_SCENARIOS:
        raise InputError(f"give from 1 to {MOST_SCENARIOS} scenarios.")
    with Work(**options) as work:
        bases = [work.load(source) for source in sources]
        if len({base.game.name for base in bases}) > 1:
            raise InputError("these scenarios are for different games, whose points cannot be compared.")
        found = _weigh_all(work, bases, for_, several)
        if readings:
            with work.progress("Trying other readings"):
                found.readings = _readings(work, found, bases, for_, several)
    return found

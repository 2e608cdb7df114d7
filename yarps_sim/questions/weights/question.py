"""`weights`: what each possible purchase adds for one character, and its fair price."""

import math
from collections.abc import Sequence
from typing import Unpack, overload

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import as_list, fold, unknown
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.command_line import SEVERAL_SCENARIOS, Command, Option
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.shared.readings import Reading, Readings, alternatives
from yarps_sim.questions.weights.fair_prices import (
    SCREEN_RUNS,
    Benefit,
    Offer,
    fair_prices,
    runs_wanted,
    tiers_by_merit,
    values_to_rank,
)
from yarps_sim.questions.weights.result import PooledWeights, Weighing, Weights, Worth
from yarps_sim.results.measures import Measure
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import SOLVE_WITHIN, Options, Work, other_dice, usual_runs
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import averaged, paired_shift

MOST_SCENARIOS = 50


def find_group(scenario: Scenario, who: str | None) -> tuple[Parts, GroupEntry]:
    """Find a group by path or by name. The default is the first of the party."""
    groups = [(path, group) for path, group in scenario.groups() if group.sheet.count]
    for path, group in groups:
        if who is None or fold(str(who)) in (fold(join_path(path)), fold(".".join(path)), fold(group.name)):
            return path, group
    raise unknown("combatant", who, (join_path(path) for path, _ in groups))


def _offers(base: Scenario, who: str | None) -> list[Offer]:
    path, group = find_group(base, who)
    offers = []
    for purchase in base.game.purchases(group.entry, base.ruleset.rules):
        scenario = base.set({join_path(path): purchase.changes}).following(base.plan).with_kill_orders_of(base)
        cost = find_group(scenario, join_path(path))[1].sheet.points - group.sheet.points
        offers.append(Offer(purchase.name, None if purchase.gear else cost, scenario))
    if not offers:
        raise InputError(f"there is nothing left for {group.name} to buy.")
    return offers


def _try(
    work: Work, base: Scenario, offers: Sequence[Offer], side: str, seed: int, wanted: Sequence[int | None]
) -> tuple[FightResult, list[Benefit]]:
    """Play each offer for the runs that are wanted of it, under the baseline's plan. None is as the user asked."""
    runners = [Runner[None](offer.scenario) for offer in offers]
    laps = []
    for runs in sorted(set(wanted), key=lambda runs: runs or 0):
        some = [runner for runner, own in zip(runners, wanted, strict=True) if own == runs]
        laps.append(Lap([Runner(base), *some], seed, runs))
    play(work, laps, solve_within=SOLVE_WITHIN if None in wanted else 0)
    benefits = []
    for runner in runners:
        before, after = (one.figures().measure(side) for one in (runner.baseline, runner))
        gain = runner.differences()[side]
        shift = paired_shift(before, after, gain, runner.runs)
        benefits.append(Benefit(gain, shift, runner.runs, any(runner.sample.changes.values())))
    return result_of(laps[-1].runners[0]), benefits


def _screen_and_try(
    work: Work, base: Scenario, offers: Sequence[Offer], side: str
) -> tuple[FightResult, list[Benefit], list[Estimate]]:
    """The baseline, each offer's benefit, and the values by which to order the offers.

    Those values are from other dice than are reported, so that luck does not put an offer first.
    """
    as_asked = [None] * len(offers)
    if work.solvers([base.schedule, *(offer.scenario.schedule for offer in offers)]):
        baseline, benefits = _try(work, base, offers, side, work.seed, as_asked)
        return baseline, benefits, values_to_rank(baseline, side, benefits)
    few = [min(work.runs or SCREEN_RUNS, SCREEN_RUNS)] * len(offers)
    first_look, screened = _try(work, base, offers, side, other_dice(work.seed), few)
    wanted = as_asked if work.simulates else runs_wanted(offers, screened, usual_runs(base.schedule))
    baseline, benefits = _try(work, first_look.scenario, offers, side, work.seed, wanted)
    return baseline, benefits, values_to_rank(first_look, side, screened)


def _ranked(worths: Sequence[Worth], values: Sequence[float]) -> list[Worth]:
    def place(i: int) -> tuple[float, float]:
        return worths[i].tier or math.inf, -values[i] / (worths[i].cost or 1)

    return [worths[i] for i in sorted(range(len(worths)), key=place)]


def _weigh(work: Work, base: Scenario, who: str | None, offers: Sequence[Offer]) -> Weights:
    path, group = find_group(base, who)
    side, count = path[-2], group.sheet.count
    baseline, benefits, screened = _screen_and_try(work, base, offers, side)
    rate, prices = fair_prices(offers, benefits)
    tier_of = tiers_by_merit(values_to_rank(baseline, side, benefits), [offer.cost for offer in offers])
    worths = []
    for offer, benefit, price, tier in zip(offers, benefits, prices, tier_of, strict=True):
        per_point = benefit.gain.scaled(1 / (offer.cost * count)) if offer.cost else None
        worths.append(Worth(offer.name, offer.cost, benefit.gain, per_point, price, tier))
    ranked = _ranked(worths, [value.value for value in screened])
    return Weights(ranked, group.name, [benefit.runs for benefit in benefits], baseline, side, rate / count)


def _pool(each: list[Weights]) -> PooledWeights:
    """Average each purchase, with equal weights, over the fights in which it is on offer and can be priced."""
    same: dict[tuple[str, int | None], list[Worth]] = {}
    for weighed in [weighed for weighed in each if weighed.log_odds_rate] or each:
        for worth in weighed.purchases:
            same.setdefault((worth.name, worth.cost), []).append(worth)

    def mean_of(figure: str) -> list[Estimate | None]:
        found = ([getattr(worth, figure) for worth in worths] for worths in same.values())
        return [None if None in figures else averaged(figures) for figures in found]

    gains = [averaged([worth.gain for worth in worths]) for worths in same.values()]
    prices = mean_of("price")
    tier_of = tiers_by_merit(
        [price or gain for price, gain in zip(prices, gains, strict=True)], [cost for _, cost in same]
    )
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
    """Whether a purchase is still a best buy. None if sampling error has let others into the top tier."""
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
        shifted = Measure.amount("the fair price")
        return Readings("no purchase is shown to help", shifted, readings, no_answer="there is no best buy")
    return Readings(f"{best.name} as a best buy", Measure.amount(f"the fair price of {best.name}"), readings)


@overload
def weights(
    scenario: Source, for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> Weights: ...
@overload
def weights(
    scenario: list[Source], for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> PooledWeights: ...
@options_help()
def weights(
    scenario: Source | list[Source], for_: str | None = None, *, readings: bool = False, **options: Unpack[Options]
) -> Weighing:
    """Measure what each possible purchase adds for one character, and find its fair price.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`; or a list of these.
        for_: Who buys, by name or path, as in "party.Mira". The default is the first of the party. A group buys for all
            its members, and prices are for one of them.
        readings: Also ask again under each other reading of the rules, and each other tactic.

    Returns:
        A weighing with `purchases`, best first, each with its `name`, `cost`, `gain` in wins, `fair_price` and `tier`.
        `best` holds the best buys.

    Example:
        >>> import yarps_sim as ys
        >>> weighing = ys.weights("duel", for_="party.Samurai")
        >>> weighing.best[0].tier
        1
    """
    several = isinstance(scenario, list | tuple)
    sources = as_list(scenario)
    if not 0 < len(sources) <= MOST_SCENARIOS:
        raise InputError(f"give from 1 to {MOST_SCENARIOS} scenarios.")
    with Work(**options) as work:
        bases = [work.load(source) for source in sources]
        if len({base.game.name for base in bases}) > 1:
            raise InputError("these scenarios are for different games, whose points cannot be compared. Use one game.")
        bases = planned(work, bases)
        found = _weigh_all(work, bases, for_, several)
        if readings:
            with work.progress("Trying other readings"):
                found.readings = _readings(work, found, bases, for_, several)
    return found


COMMAND = Command({"scenario": SEVERAL_SCENARIOS, "for_": Option("As in party.Gegdin. By default the first.", "PATH")})

"""`weights`: what each possible purchase adds for one character, and its fair price."""

from dataclasses import dataclass
from typing import Unpack

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold, unknown
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.fight_view import understood
from yarps_sim.questions.playing import play_paired
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Block, Document, Grid, Lines
from yarps_sim.results.result import Charts, Result, Rows, Tables, provenance
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.encounters import Group
from yarps_sim.scenarios.paths import Parts, join_path
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.estimates import Estimate, tiers
from yarps_sim.stats.phrases import listed, percent, signed

SCREEN_RUNS = 10_000


@dataclass(frozen=True)
class Worth:
    name: str
    cost: int | None  # gear has no price
    gain: Estimate  # in his side's wins
    per_point: Estimate | None
    fair_price: Estimate | None
    tier: int | None


@dataclass(repr=False)
class Weights(Result):
    baseline: FightResult
    who: str
    side: str
    purchases: list[Worth]
    rate: float  # what a point buys, over all purchases that help

    @property
    def footer(self) -> str:
        return self.baseline.footer

    @property
    def verdict(self) -> str:
        best = [worth for worth in self.purchases if worth.tier == 1 and worth.gain.sign > 0]
        if not best or not best[0].per_point:
            return f"No purchase is shown to help {self.who} in this fight."
        if len(best) > 1:
            return f"Best buys for {self.who}, too close to tell apart: {listed([worth.name for worth in best], 4)}."
        return (
            f"Best buy for {self.who}: {best[0].name}, {signed(best[0].per_point)} points of wins for each point spent."
        )

    def figures(self) -> Table:
        own = {
            "for": self.who,
            "rate": self.rate,
            "baseline": self.baseline,
            "purchases": [vars(worth) for worth in self.purchases],
        }
        return {**provenance(self.baseline.runs, self.baseline.seed), **own}

    def _rows(self) -> Rows:
        return [
            {"purchase": w.name, "cost": w.cost, "tier": w.tier, "measure": name, **figure.to_dict()}
            for w in self.purchases
            for name in ("gain", "per_point", "fair_price")
            if (figure := getattr(w, name))
        ]

    def tables(self) -> Tables:
        return {"purchases": self._rows}

    def document(self) -> Document:
        def fair(worth: Worth) -> str:
            price = worth.fair_price
            return "" if not price else f"{price.value:.1f}" + f" ±{price.half_width:.1f}" * (price.half_width >= 0.05)

        idle = [worth for worth in self.purchases if not (worth.gain.value or worth.gain.half_width)]
        rows = [
            [
                w.name,
                str(w.tier or ""),
                "gear" if w.cost is None else str(w.cost),
                signed(w.gain),
                signed(w.per_point) if w.per_point else "",
                fair(w),
            ]
            for w in self.purchases
            if w not in idle
        ]
        wins = self.baseline.measure(self.side)
        lead = [self.verdict, f"As things stand, his side wins {percent(wins)}."]
        if free := [worth.name for worth in self.purchases if worth.cost == 0 and worth.gain.sign > 0]:
            lead.insert(0, f"Take first, since it helps and costs nothing: {listed(free)}.")
        if not 0.05 < wins.value < 0.95:
            lead.append("The fight is so uneven that little can show. Weigh purchases in a closer one.")
        notes = [f"No change in his side's wins: {listed([worth.name for worth in idle], 12)}."] * bool(idle)
        notes += [
            f"A fair price buys wins at the going rate here, {100 * self.rate:.2f} points for each point spent."
        ] * bool(self.rate)
        header = ["Purchase", "Tier", "Price", "Wins (points)", "For each point", "Fair price"]
        blocks: list[Block] = [understood(self.baseline.scenario), Grid("", header, rows), Lines("", notes)]
        return Document(self.baseline.title, lead, blocks, self.footer)

    def _per_point(self) -> Chart:
        priced = [(f"{w.name} ({w.cost} pts)", w.per_point.scaled(100)) for w in self.purchases if w.per_point]
        return Intervals(
            self.verdict,
            [n for n, _ in priced],
            [e for _, e in priced],
            "Wins gained for each point spent (percentage points)",
        )

    def _gains(self) -> Chart:
        ranked = sorted(self.purchases, key=lambda worth: -worth.gain.value)
        title = f"{ranked[0].name} adds most for {self.who}: {signed(ranked[0].gain)} points of wins"
        return Intervals(
            title, [w.name for w in ranked], [w.gain.scaled(100) for w in ranked], "Wins gained (percentage points)"
        )

    def charts(self) -> Charts:
        return {"per_point": self._per_point, "gains": self._gains}


def find_group(scenario: Scenario, who: str | None) -> tuple[Parts, Group]:
    """By path or by name; by default the first of the party."""
    groups = [(path, group) for path, group in scenario.groups() if group.sheet.count]
    for path, group in groups:
        if who is None or fold(str(who)) in (fold(join_path(path)), fold(".".join(path)), fold(group.name)):
            return path, group
    raise unknown("combatant", who, (join_path(path) for path, _ in groups))


def weights(scenario: Source, for_: str | None = None, **options: Unpack[Options]) -> Weights:
    """A group buys for all its members, and prices are for one of them."""
    with Work(**options) as work:
        base = work.load(scenario)
        path, group = find_group(base, for_)
        side, offers = path[-2], list(base.game.purchases(group.entry, base.ruleset.rules))
        if not offers:
            raise InputError(f"there is nothing left for {group.name} to buy.")
        scenarios = [base.set({join_path(path): offer.changes}) for offer in offers]
        prices = [find_group(own, join_path(path))[1].sheet.points - group.sheet.points for own in scenarios]
        costs = [None if offer.gear else price for offer, price in zip(offers, prices, strict=True)]
        (baseline, _), *results = play_paired(work, [base, *scenarios])
        gains = screened = [gap[side] for _, gap in results]
        if baseline.runs:  # ranked on other dice than are reported, so that luck does not crown anything
            with work.sampling(min(baseline.runs, SCREEN_RUNS), work.seed + 1):
                screened = [gap[side] for _, gap in play_paired(work, [base, *scenarios])[1:]]
    priced = {i: cost * group.sheet.count for i, cost in enumerate(costs) if cost}
    helping = [i for i in priced if gains[i].sign > 0]
    rate = sum(gains[i].value for i in helping) / sum(priced[i] for i in helping) if helping else 0.0
    per_point = {i: gains[i].scaled(1 / cost) for i, cost in priced.items()}
    order = list(priced)
    tier_of = dict(
        zip(order, tiers(len(order), lambda a, b: per_point[order[a]].minus(per_point[order[b]])), strict=True)
    )
    ranked = sorted(
        range(len(offers)), key=lambda i: (tier_of.get(i, len(offers) + 1), -screened[i].value / priced.get(i, 1))
    )
    worths = [
        Worth(
            offers[i].name,
            costs[i],
            gains[i],
            per_point.get(i),
            gains[i].scaled(1 / rate / group.sheet.count) if rate else None,
            tier_of.get(i),
        )
        for i in ranked
    ]
    return Weights(baseline, group.name, side, worths, rate)

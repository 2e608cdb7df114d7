"""What purchases are worth, in one fight or over several."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import understood, warnings
from yarps_sim.questions.shared.readings import Readings
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance, runs_of
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import at_least, at_most, is_bound
from yarps_sim.stats.phrases import counted, listed, percent, signed

GAIN = Measure("gain", "wins (points)", MORE_IS_BETTER)
PER_POINT = Measure("per_point", "wins for each point", MORE_IS_BETTER)
BARGAIN = Measure("bargain", "fair price less price (points)", MORE_IS_BETTER, "change")


@dataclass(frozen=True)
class Worth:
    name: str
    cost: int | None  # gear has no price
    gain: Estimate  # in the wins of the buyer's side
    per_point: Estimate | None
    price: Estimate | None  # with an infinite end where it is only a bound
    tier: int | None

    @property
    def fair_price(self) -> Estimate | None:
        return None if self.price is None or is_bound(self.price) else self.price

    @property
    def at_least(self) -> float | None:
        return at_least(self.price)

    @property
    def at_most(self) -> float | None:
        return at_most(self.price)

    @property
    def idle(self) -> bool:
        return not (self.gain.value or self.gain.half_width)

    @property
    def price_in_words(self) -> str:
        if self.at_least is not None:
            return f"at least {math.floor(self.at_least)}"
        if self.at_most is not None:
            return f"at most {math.ceil(self.at_most)}"
        if not (price := self.fair_price):
            return ""
        return f"{price.value:.1f} ±{price.half_width:.1f}" if price.half_width >= 0.05 else f"{price.value:.1f}"

    @property
    def bargain(self) -> Estimate | None:
        """Its fair price less its price. If the fair price is a lower bound, so is this."""
        worth = self.fair_price if self.at_least is None else Estimate.exact(self.at_least)
        return worth.minus(Estimate.exact(self.cost)) if worth and self.cost else None

    def line(self, label: str) -> PanelLine:
        cells = {"Tier": str(self.tier or ""), "Price": "gear" if self.cost is None else str(self.cost)}
        return PanelLine(label, partial(getattr, self), cells=cells, last_cells={"Fair price": self.price_in_words})

    def figures(self) -> Table:
        names = ("name", "cost", "gain", "per_point", "fair_price", "at_least", "at_most", "tier")
        figures = {name: getattr(self, name) for name in names}
        gains = {name: Marked(figures[name], "percentage points") for name in ("gain", "per_point")}
        return figures | gains | {"fair_price": Marked(self.fair_price, "amount")}


@dataclass(repr=False)
class Weighing(Result):
    """What the answers for one fight and for several have in common."""

    purchases: list[Worth]
    who: str
    runs: list[int | None]
    readings: Readings | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def baselines(self) -> list[FightResult]: ...

    @property
    def footer(self) -> str:
        runs = self.runs[0] if len(set(self.runs)) == 1 else runs_of(self.runs)
        return footer(runs, self.baselines[0].seed, *(baseline.scenario.ruleset for baseline in self.baselines))

    @property
    def best(self) -> list[Worth]:
        return [worth for worth in self.purchases if worth.tier == 1 and worth.gain.sign > 0]

    @property
    def in_short(self) -> str:
        if len(self.best) == 1 and self.best[0].price_in_words:
            return f"{self.best[0].name}, worth {self.best[0].price_in_words}"
        return listed([worth.name for worth in self.best], 3) or "nothing is shown to help"

    @property
    def verdict(self) -> str:
        if not self.best:
            return f"No purchase is shown to help {self.who}."
        if len(self.best) > 1:
            names = listed([worth.name for worth in self.best], 4)
            return f"Best buys for {self.who}, too close to tell apart: {names}."
        best = self.best[0]
        does = f"is worth {best.price_in_words}" if best.price_in_words else f"adds {signed(best.gain)} points of wins"
        return f"Best buy for {self.who}: {best.name}, which costs {best.cost} and {does}."

    def figures(self) -> Table:
        figures = provenance(max(filter(None, self.runs), default=None), self.baselines[0].seed)
        figures |= {"for": self.who, "purchases": [worth.figures() for worth in self.purchases]}
        if self.readings:
            figures["readings"] = self.readings.figures()
        return figures

    def _rows(self) -> Rows:
        rows = []
        for worth in self.purchases:
            about = {"purchase": worth.name, "cost": worth.cost, "tier": worth.tier}
            for name in ("gain", "per_point", "fair_price", "at_least", "at_most"):
                if (figure := getattr(worth, name)) is not None:
                    ends = figure.to_dict() if isinstance(figure, Estimate) else {"value": figure}
                    rows.append({**about, "measure": name, **ends})
        return rows

    def tables(self) -> Tables:
        return {"purchases": self._rows, **({"readings": self.readings.rows} if self.readings else {})}

    def _document(self, title: str, standing: list[str], blocks: list[Passage], notes: list[str]) -> Document:
        cautions = (line for baseline in self.baselines for line in warnings(baseline.scenario))
        lead = [self.verdict, *standing, *dict.fromkeys(cautions)]
        if free := [worth.name for worth in self.purchases if worth.cost == 0 and worth.gain.sign > 0]:
            lead.insert(0, f"Take first, since it helps and costs nothing: {listed(free)}.")
        if idle := [worth.name for worth in self.purchases if worth.idle]:
            notes = [f"No change in their side's wins: {listed(idle, 12)}.", *notes]
        if any(hero.name == self.who for baseline in self.baselines for _, hero in baseline.scenario.gained()):
            notes.append(f"{self.who} buys before the day begins, so a purchase is lost where `gains` replace it.")
        if any(worth.price and is_bound(worth.price) for worth in self.purchases):
            notes.append("Where a purchase leaves a fight too one-sided to price, only a bound is given.")
        if self.readings:
            lead.append(self.readings.verdict)
            blocks.append(self.readings.grid())
        return Document(title, lead, [*blocks, Lines("", notes)], self.footer)

    def _panel(self, measure: Measure, lines: Iterable[PanelLine]) -> Panel:
        return Panel("Purchase", [measure], list(lines), of_changes=True, whose="the buyer")

    def _grid(self) -> Grid:
        return self._panel(GAIN, (w.line(w.name) for w in self.purchases if not w.idle)).grid(text_columns=[0])

    def _per_point(self) -> Chart:
        panel = self._panel(PER_POINT, (w.line(f"{w.name} ({w.cost} pts)") for w in self.purchases))
        return panel.chart(PER_POINT.name, self.verdict, "Wins gained for each point spent (percentage points)")

    def _gains(self) -> Chart:
        ranked = sorted(self.purchases, key=lambda worth: -worth.gain.value)
        title = f"{ranked[0].name} adds most for {self.who}: {signed(ranked[0].gain)} points of wins"
        panel = self._panel(GAIN, (worth.line(worth.name) for worth in ranked))
        return panel.chart(GAIN.name, title, "Wins gained (percentage points)")

    def _prices(self) -> Chart:
        lines = (w.line(f"{w.name} ({w.cost} pts){'' if w.fair_price else ', at least'}") for w in self.purchases)
        return self._panel(BARGAIN, lines).chart(BARGAIN.name, self.verdict, BARGAIN.heading)

    def charts(self) -> Charts:
        charts = {}
        if self.readings and any(reading.shift for reading in self.readings.readings):
            charts["readings"] = self.readings.chart
        if any(worth.bargain for worth in self.purchases):
            charts["prices"] = self._prices
        return {**charts, "per_point": self._per_point, "gains": self._gains}


@dataclass(repr=False)
class Weights(Weighing):
    baseline: FightResult
    side: str
    log_odds_rate: float  # what a point buys; 0 where nothing can be priced

    @property
    def baselines(self) -> list[FightResult]:
        return [self.baseline]

    @property
    def wins(self) -> Estimate:
        return self.baseline.measure(self.side)

    @property
    def rate(self) -> float:
        """The wins that the first point buys."""
        return self.log_odds_rate * self.wins.value * (1 - self.wins.value)

    def figures(self) -> Table:
        return {**super().figures(), "rate": self.rate, "log_odds_rate": self.log_odds_rate, "baseline": self.baseline}

    def document(self) -> Document:
        standing = [f"As things stand, their side wins {percent(self.wins)}."]
        if not 0.05 < self.wins.value < 0.95:
            standing.append("The fight is so uneven that little can show. Weigh purchases in a closer one.")
        if self.log_odds_rate:
            note = (
                "A fair price buys as much as other points do here: "
                f"each raises their side's odds by {math.expm1(self.log_odds_rate):.1%}."
            )
            priced = [worth for worth in self.purchases if worth.cost and worth.fair_price and worth.fair_price.value]
            if len(priced) == 1:
                note += f" {priced[0].name} alone sets that rate, so its fair price is bound to be near its price."
        elif self.best:
            note = "There are no fair prices: the fights are too one-sided to measure what a point buys."
        else:
            note = "There are no fair prices, since points are not shown to buy anything here."
        return self._document(self.baseline.title, standing, [understood(self.baseline.scenario), self._grid()], [note])


@dataclass(repr=False)
class PooledWeights(Weighing):
    each: list[Weights]

    @property
    def baselines(self) -> list[FightResult]:
        return [weighed.baseline for weighed in self.each]

    @property
    def rate(self) -> float:
        return fmean([weighed.rate for weighed in self.each if weighed.rate] or [0])

    def figures(self) -> Table:
        return {**super().figures(), "rate": self.rate, "each": self.each}

    def _rows_of_each(self) -> Rows:
        return [{"scenario": weighed.baseline.title, **row} for weighed in self.each for row in weighed.rows()]

    def tables(self) -> Tables:
        return {**super().tables(), "each": self._rows_of_each}

    def document(self) -> Document:
        rows = [[w.baseline.title, w.who, percent(w.wins), w.in_short] for w in self.each]
        each = Grid("In each fight", ["Scenario", "For", "Their side wins", "Best buy"], rows, (0, 1, 3))
        unpriced = [weighed.baseline.title for weighed in self.each if not weighed.log_odds_rate]
        notes = ["Each figure is the mean over the fights in which that purchase is on offer."]
        if len(unpriced) == len(self.each):
            notes.append("There are no fair prices: in no fight does a purchase help and leave it in doubt.")
        elif unpriced:
            notes.append(f"Left out of the means, since nothing can be priced there: {listed(unpriced)}.")
        return self._document(f"Over {counted(len(self.each), 'scenario')}", [], [self._grid(), each], notes)

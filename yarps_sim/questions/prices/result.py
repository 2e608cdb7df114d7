"""A fitted table of prices, how well it does, and what it does to the best builds."""

import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from yarps_sim.base.names import Table
from yarps_sim.base.safe_files import write_files
from yarps_sim.games.api.maker import Ability
from yarps_sim.questions.builds.result import Builds
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import rarest
from yarps_sim.stats.phrases import counted, listed

FITTED, AT_LEAST, BOOK, GIVEN = "fitted", "at least", "book", "given"  # what a price rests on
MARKS = {FITTED: "", AT_LEAST: "+", BOOK: "*", GIVEN: "="}
EXPLANATIONS = {
    AT_LEAST: "+ It settled nearly every fight, so it is worth that or more.",
    BOOK: "* Too few builds differed in that step, so it adds what it adds in the book.",
    GIVEN: "= The builds were given that step, so it keeps the book's price.",
}
EXPLAINED = Measure("explained", "variance in log-odds explained", MORE_IS_BETTER)
MOST_CHARTED = 24  # steps
GOOD_FIT = 0.75  # below this, the answer warns that no table of prices will do


@dataclass(frozen=True)
class GivenStep:
    """A step that keeps the book's price, since nobody with the gear for it would go without."""

    name: str
    book: int
    worth: Estimate
    at_least: bool  # it settled nearly every fight

    @property
    def is_bargain(self) -> bool:
        return self.worth.value > self.book if self.at_least else self.worth.low > self.book

    @property
    def worth_in_words(self) -> str:
        if self.at_least:
            return f"{self.worth.value:.0f} or more"
        return f"{self.worth.value:.0f} ±{max(1, self.worth.half_width):.0f}"

    def figures(self) -> Table:
        worth = self.worth.value if self.at_least else Marked(self.worth, "amount")
        return {"name": self.name, "book": self.book, "worth": worth, "at_least": self.at_least}


@dataclass(frozen=True)
class Priced:
    """One ability. Each price includes the steps before it."""

    ability: Ability
    prices: list[int]
    bases: list[str]
    fitted: list[Estimate | None]  # before rounding
    given: GivenStep | None = None  # its first step, if that was weighed and not priced

    @property
    def is_fitted(self) -> bool:
        return any(basis in (FITTED, AT_LEAST) for basis in self.bases)

    @property
    def steps(self) -> list[Table]:
        return [
            {"name": step.name, "book": step.price, "price": price, "basis": basis, "fitted": fitted}
            for step, price, basis, fitted in zip(self.ability.steps, self.prices, self.bases, self.fitted, strict=True)
        ]


@dataclass(frozen=True)
class Explained:
    """The variance explained in one part of the test set."""

    name: str
    matchups: int
    one_sided: int
    book: Estimate | None
    fitted: Estimate | None


def _share(figure: Estimate | None) -> str:
    return f"{100 * figure.value:.0f}% ±{max(1, 100 * figure.half_width):.0f}" if figure else "unknown"


def _change(step: Table) -> Estimate:
    """The fitted price less the book's."""
    fitted: Estimate = step["fitted"] or Estimate.exact(step["price"])
    return fitted.minus(Estimate.exact(step["book"]))


def _step_label(ability: str, step: Table) -> str:
    label = f"{ability} {step['name']} (book {step['book']})"
    return f"{label}, at least" if step["basis"] == AT_LEAST else label


def _most_mispriced(steps: list[tuple[str, Table]]) -> str:
    """Name the steps whose prices rise and fall most. A lower bound cannot show a fall."""
    changes = [(f"{ability} {step['name']}", _change(step), step["basis"]) for ability, step in steps]
    rises = {name: change.value for name, change, _ in changes if change.sign > 0}
    falls = {name: -change.value for name, change, basis in changes if change.sign < 0 and basis == FITTED}
    found = [
        f"{max(sizes, key=sizes.__getitem__)} {verb} most"
        for sizes, verb in ((rises, "rises"), (falls, "falls"))
        if sizes
    ]
    return f"The price of {', and that of '.join(found)}" if found else "No price is shown to differ from the book's"


@dataclass(repr=False)
class Prices(Result):
    ruleset: Ruleset
    abilities: list[Priced]
    idle: list[str]
    parts: list[Explained]  # all of them first
    rules: Table  # shaped like a file, to pass as `rules`
    before: Builds
    after: Builds
    best_now: int  # what the best build of `before` costs at the new prices
    budgets: list[int]
    matchups: int
    runs: int
    seed: int

    @property
    def explained(self) -> Explained:
        return self.parts[0]

    @property
    def given(self) -> list[GivenStep]:
        return [priced.given for priced in self.abilities if priced.given]

    @property
    def _bargains(self) -> list[str]:
        """A sentence on the given steps that are worth more than they cost, if there are any."""
        names = [step.name for step in self.given if step.is_bargain]
        if not names:
            return []
        steps = f"{names[0]} is" if len(names) == 1 else f"Each of {listed(names, 8)} is"
        return [f"{steps} worth more than the book's price, but keeps it. Everyone with the gear for it will buy it."]

    @property
    def footer(self) -> str:
        return footer(f"{counted(self.matchups, 'matchup')} of {self.runs:,} runs", self.seed, self.ruleset)

    @property
    def verdict(self) -> str:
        return (
            f"At these prices the gap in points explains {_share(self.explained.fitted)} of the variance in log-odds, "
            f"and at the book's {_share(self.explained.book)}."
        )

    def to_toml(self) -> str:
        lines = [f"# {' '.join(line.split())}" for line in (self.verdict, *self._bargains, self.footer)]
        in_rows = re.sub(r"\[\n([-\d\s,]+),\n\]", lambda found: f"[{' '.join(found[1].split())}]", to_toml(self.rules))
        return "\n".join([*lines, in_rows])

    def save(self, file: str | os.PathLike[str], force: bool = False) -> None:
        """Write the prices as a rules file."""
        write_files({Path(file): self.to_toml().encode()}, force)

    def figures(self) -> Table:
        return {
            **provenance(self.runs, self.seed),
            "system": self.ruleset.game.name,
            "budgets": self.budgets,
            "matchups": self.matchups,
            "explained": {"book": self.explained.book, "fitted": self.explained.fitted},
            "parts": [vars(part) for part in self.parts[1:]],
            "prices": [
                {"name": priced.ability.name, "steps": Marked(priced.steps, "amount")} for priced in self.abilities
            ],
            "given": [step.figures() for step in self.given],
            "idle": self.idle,
            "rules": self.rules["rules"],
            "before": self.before,
            "after": self.after,
            "best_now": self.best_now,
        }

    def _price_rows(self) -> Rows:
        return [
            {"ability": priced.ability.name, "step": step["name"]}
            | {key: step[key] for key in ("book", "price", "basis")}
            | (step["fitted"].to_dict() if step["fitted"] else {})
            for priced in self.abilities
            for step in priced.steps
        ]

    @property
    def _fits(self) -> Panel:
        lines = [
            PanelLine(
                f"{part.name.capitalize()}: {name}",
                {EXPLAINED.name: figure}.get,
                {"part": part.name, "matchups": part.matchups, "prices": name},
            )
            for part in self.parts
            for name, figure in (("book", part.book), ("fitted", part.fitted))
        ]
        return Panel("", [EXPLAINED], lines, whose="the prices")

    def _build_rows(self) -> Rows:
        return [
            {"prices": name, **row}
            for name, builds in (("book", self.before), ("fitted", self.after))
            for row in builds.rows()
        ]

    def tables(self) -> Tables:
        explained = partial(self._fits.rows, name_the_measure=False)
        return {"prices": self._price_rows, "explained": explained, "builds": self._build_rows}

    def _price_grid(self) -> Grid:
        def cell(step: Table | None) -> str:
            if not step:
                return ""
            return f"{step['price']}{MARKS[step['basis']]} ({step['book']})"

        longest_first = sorted(self.abilities, key=lambda priced: -len(priced.prices))
        names = list(dict.fromkeys(step.name for priced in longest_first for step in priced.ability.steps))
        by_name = {priced.ability.name: {step["name"]: step for step in priced.steps} for priced in self.abilities}
        rows = [[ability, *(cell(steps.get(name)) for name in names)] for ability, steps in by_name.items()]
        return Grid("Whole prices, with the book's in brackets", ["Ability", *names], rows)

    def _about_builds(self) -> list[str]:
        lines = []
        for name, found in (("Before", self.before), ("After", self.after)):
            sentences = [f"{name}. {found.verdict}"]
            if found is self.before:
                sentences.append(f"It would now cost {self.best_now}.")
            if not found.search.complete:
                sentences.append(f"Only a sample of {found.search.screened} was searched.")
            if found.not_worth_buying:
                sentences.append(f"Not worth buying: {listed(found.not_worth_buying, 6)}.")
            lines.append(" ".join(sentences))
        return lines

    def _notes(self) -> list[str]:
        odds = round(1 / rarest(self.runs)) - 1
        notes = [f"Log-odds are capped at {odds:,} to 1, which {self.explained.one_sided} of those matchups reached."]
        notes += [
            text for basis, text in EXPLANATIONS.items() if any(basis in priced.bases for priced in self.abilities)
        ]
        for priced in self.abilities:
            if priced.is_fitted and (alike := [place[-1] for place in priced.ability.also_priced_at]):
                notes.append(f"The prices of {priced.ability.name} are also those of {listed(alike)}.")
        unweighed = [
            f"{priced.ability.name} {priced.ability.steps[0].name}"
            for priced in self.abilities
            if priced.ability.given > priced.ability.held and not priced.given
        ]
        if unweighed:
            notes.append(f"More --matchups would tell the worth of {listed(unweighed, 8)}.")
        if self.idle:
            notes.append(f"Left at the book's price, since they changed no result: {listed(self.idle, 12)}.")
        notes.append("Whatever is not listed keeps its price. What an ability does outside a fight is not weighed.")
        return notes

    def document(self) -> Document:
        lead = [self.verdict]
        if not self.explained.fitted or self.explained.fitted.value < GOOD_FIT:
            lead.append("That is a poor fit: what these abilities give does not add up, so take the prices as rough.")
        lead += self._bargains
        given = [[step.name, str(step.book), step.worth_in_words] for step in self.given]
        rows = [[p.name.capitalize(), str(p.matchups), _share(p.book), _share(p.fitted)] for p in self.parts]
        blocks: list[Passage] = [
            self._price_grid(),
            Grid("Steps that the builds were given", ["Step", "Price", "Worth"], given),
            Grid("Variance explained, on builds that the fit never saw", ["", "Matchups", "Book", "Fitted"], rows),
            Lines("What builds finds", self._about_builds()),
            Lines("", self._notes()),
        ]
        return Document(f"{self.ruleset.game.title} prices", lead, blocks, self.footer)

    def _prices_chart(self) -> Chart:
        """Chart every fitted step, or only each ability's first if there are too many."""
        fitted = [
            [(priced.ability.name, step) for step in priced.steps if step["basis"] in (FITTED, AT_LEAST)]
            for priced in self.abilities
        ]
        steps, x_label = [step for row in fitted for step in row], "Fitted price less the book's (points)"
        if len(steps) > MOST_CHARTED:
            steps = sorted((row[0] for row in fitted if row), key=lambda pair: -_change(pair[1]).value)
            x_label += ", for the first step fitted of each"
        labels = [_step_label(*pair) for pair in steps]
        return Intervals(_most_mispriced(steps), labels, [_change(step) for _, step in steps], x_label)

    def charts(self) -> Charts:
        charts = {}
        if any(priced.is_fitted for priced in self.abilities):
            charts["prices"] = self._prices_chart
        if self.explained.fitted:
            charts["explained"] = lambda: self._fits.chart(EXPLAINED.name, self.verdict)
        return charts

"""What each variant changed, in words, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import firing, notes, understood, warnings
from yarps_sim.questions.shared.harms import baseline_in_words, harm_lines, is_a_rule, large_harms
from yarps_sim.questions.shared.readings import Readings
from yarps_sim.questions.shared.target_words import changed_kill_orders, changed_plan
from yarps_sim.questions.shared.variants import new_warnings
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.measures import Measure, marked_differences
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, runs_of
from yarps_sim.sampling.differences import Differences
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import listed

SHOWN = ("party", "defeat", "unresolved", "wipe", "any_down", "any_death", "rounds", "first_strike")
EFFECTS = {1: "helps the party", -1: "hurts the party", 0: "leaves the party's wins about the same"}
TRADES = {1: "the party wins more often, but more die", -1: "the party wins less often, but fewer die"}
SIDE_BY_SIDE = 3  # variants; any more get a row each
EVEN = 0.1  # between the two sides' chances of winning


def _label(result: FightResult) -> str:
    return " or ".join(result.possible_dangers())


def _between_equals(result: FightResult) -> bool:
    """Whether the sides are alike, or are as many and win about as often."""
    if result.is_day:
        return False
    party, foes = (
        sorted(group.sheet.summary for group in groups for _ in range(group.sheet.count))
        for groups in result.scenario.encounters[0].sides
    )
    wins, defeat = result.measure("party").value, result.defeat.value
    return party == foes or (len(party) == len(foes) and wins > 0.25 and abs(wins - defeat) <= EVEN)


@dataclass(frozen=True)
class ComparedVariant:
    name: str
    title: str  # its name, or in words the paths that stand for one
    result: FightResult
    difference: Differences
    changes: tuple[str, ...]  # the measures shown to differ
    idle: str  # why it changes nothing, if so
    overruled: list[str]  # the heroes of whom it changes only what the plan decides
    under_baseline_plan: Differences | None = None  # where it changes the plan

    @property
    def headline(self) -> str:
        """The measure to lead with: the party's wins, unless another moves far more."""
        chances = [name for name in self.changes if Measure.of(name).harm and name != "defeat"]
        if not chances:
            return self.changes[0] if self.changes else "party"
        return max(chances, key=lambda name: abs(self.difference[name].value) * (3 if name == "party" else 1))

    def direction(self, name: str) -> int:
        return self.difference[name].sign if name in self.changes else 0

    @property
    def effect(self) -> str:
        """Where deaths go the same way as wins, and further, it neither simply helps nor hurts."""
        way, gap = self.direction("party"), self.difference
        if way and self.direction("any_death") == way and abs(gap["any_death"].value) > abs(gap["party"].value):
            return TRADES[way]
        return EFFECTS[way]

    def told(self, name: str) -> str:
        return Measure.of(name).told(self.difference[name])


@dataclass(repr=False)
class Comparison(Result):
    baseline: FightResult
    variants: list[ComparedVariant]
    readings: Readings | None = None

    @property
    def footer(self) -> str:
        return self.baseline.footer

    @property
    def results(self) -> list[FightResult]:
        """The baseline, and then each variant's result."""
        return [self.baseline, *(variant.result for variant in self.variants)]

    @property
    def scenarios(self) -> list[Scenario]:
        return [result.scenario for result in self.results]

    @cached_property
    def labelled(self) -> bool:
        """Whether to show danger labels. They would call any match between equals overwhelming."""
        return not any(map(_between_equals, self.results))

    def verdict(self, variant: ComparedVariant) -> str:
        """State a variant's effect, any plan or kill order that it changes, and how often its new traits fired."""
        new = {name: mean for name, mean in variant.result.traits.items() if name not in self.baseline.traits}
        fired = [firing(name, mean, self.baseline.is_day) for name, mean in new.items()]
        return " ".join([self._finding(variant), *self._on_play(variant), *fired])

    def _on_play(self, variant: ComparedVariant) -> Iterator[str]:
        base, changed = self.baseline.scenario, variant.result.scenario
        if variant.overruled:
            yield (
                "It changes only what the party's plan decides. "
                f"To play it as written, set plans = false on {listed(variant.overruled)}."
            )
        elif plan := changed_plan(base, changed):
            yield plan
            if held := variant.under_baseline_plan:
                names = dict.fromkeys(("party", variant.headline))
                yield f"Under the baseline's plan: {', '.join(Measure.of(name).told(held[name]) for name in names)}."
        else:
            yield from islice(changed_kill_orders(base, changed), 2)

    def _finding(self, variant: ComparedVariant) -> str:
        gap, base = variant.difference, self.baseline
        if variant.idle:
            return f"{variant.title}: changes nothing, because {variant.idle}."
        if not variant.changes:
            within = f" ({variant.told('party')})" if base.runs else ""
            return f"{variant.title}: no difference shown{within}."
        names = dict.fromkeys(("party", variant.headline, "any_death", *large_harms(gap), "rounds"))
        parts = [variant.told(name) for name in names if name in variant.changes]
        text = f"{variant.title}: {variant.effect}; {', '.join(parts)}."
        if self.labelled and variant.result.differs_in_danger(base):
            text += f" From {_label(base)} to {_label(variant.result)}."
        return text

    def essentials(self) -> list[str]:
        rules = [one.title for one in self.variants if is_a_rule(self.baseline.scenario, one.result.scenario)]
        harms = harm_lines({one.title: one.difference for one in self.variants}, rules)
        return [baseline_in_words(self.baseline.measure), *harms]

    def figures(self) -> Table:
        variants = [
            {
                "name": v.name,
                "result": v.result,
                "difference": marked_differences(v.difference),
                **({"under_baseline_plan": marked_differences(held)} if (held := v.under_baseline_plan) else {}),
                "verdict": self.verdict(v),
            }
            for v in self.variants
        ]
        return {
            "baseline": self.baseline,
            "variants": variants,
            **({"readings": self.readings.figures()} if self.readings else {}),
        }

    def _counts(self, variant: ComparedVariant) -> Table:
        """Further columns for a variant's rows."""
        return {}

    def _rows(self) -> Rows:
        before = self.baseline.summary()
        return [
            {"scenario": self.baseline.title, "variant": variant.name, "measure": name, **self._counts(variant)}
            | {"baseline": before[name].value, "result": after.value, **variant.difference[name].to_dict()}
            for variant in self.variants
            for name, after in variant.result.summary().items()
            if name in variant.difference
        ]

    def tables(self) -> Tables:
        return {"differences": self._rows, **({"readings": self.readings.rows} if self.readings else {})}

    def _cells(self, result: FightResult) -> dict[str, str]:
        return {"Danger": _label(result)} if self.labelled else {}

    def panel(self, names: Sequence[str] = SHOWN) -> Panel:
        lines = [
            PanelLine(variant.title, variant.difference.get, cells=self._cells(variant.result), shown=variant.changes)
            for variant in self.variants
        ]
        before = {} if self.baseline.runs == 0 else self.baseline.summary()
        baseline = PanelLine("Baseline", before.get, cells=self._cells(self.baseline))
        return Panel("", names, lines, of_changes=True, baseline=baseline, unknown="")

    def grid(self) -> Grid:
        before = self.baseline.summary()

        def is_ever_seen(name: str) -> bool:
            figures = [before[name], *(variant.difference[name] for variant in self.variants)]
            return any(abs(figure.value) > 1e-9 for figure in figures)

        names = [name for name in SHOWN if name == "party" or is_ever_seen(name)]
        if "unresolved" not in names:  # defeat is then only the other side of the party's wins
            names = [name for name in names if name != "defeat"]
        title = "Differences from the baseline, in percentage points or rounds"
        return self.panel(names).grid(title, turned=len(self.variants) <= SIDE_BY_SIDE)

    def _new_warnings(self) -> list[str]:
        titles: dict[str, list[str]] = {}
        for variant, lines in zip(self.variants, new_warnings(self.baseline.scenario, self.scenarios[1:]), strict=True):
            for line in lines:
                titles.setdefault(line, []).append(variant.title)
        return [f"{listed(names)}: {line}" for line, names in titles.items()]

    def document(self) -> Document:
        lead = [*map(self.verdict, self.variants), *warnings(self.baseline.scenario), *self._new_warnings()]
        blocks: list[Passage] = [understood(self.baseline.scenario), self.grid()]
        if self.readings:
            lead.append(self.readings.verdict)
            blocks.append(self.readings.grid())
        blocks.append(Lines("", notes(self.baseline.scenario, self.scenarios[1:])))
        return Document(self.baseline.title, lead, blocks, self.footer)

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), **_difference_charts([self])}


def joint_panel(comparisons: Sequence[Comparison], names: Sequence[str]) -> Panel:
    """A line for each variant in each scenario."""
    lines = [
        replace(line, label=f"{comparison.baseline.title}: {line.label}") if len(comparisons) > 1 else line
        for comparison in comparisons
        for line in comparison.panel().lines
    ]
    return Panel("", names, lines, of_changes=True)


def _difference_charts(comparisons: Sequence[Comparison]) -> Charts:
    panel, first = joint_panel(comparisons, SHOWN), comparisons[0]
    if len(panel.lines) > 1:
        return {"differences": partial(panel.chart, "party"), **panel.charts()}
    return {"differences": lambda: panel.line_chart(panel.lines[0], first.verdict(first.variants[0])), **panel.charts()}


class Comparisons(Result, Sequence[Comparison]):
    """The same variants in several scenarios."""

    def __init__(self, each: list[Comparison]) -> None:
        self.each = each

    def __getitem__(self, index: Any) -> Any:
        return self.each[index]

    def __len__(self) -> int:
        return len(self.each)

    @cached_property
    def footer(self) -> str:
        bases = [comparison.baseline for comparison in self.each]
        runs = [base.runs for base in bases]
        how_many = runs[0] if len(set(runs)) == 1 else runs_of(runs)
        return footer(how_many, bases[0].seed, *(base.scenario.ruleset for base in bases))

    def essentials(self) -> list[str]:
        return [f"{one.baseline.title}. {line}" for one in self.each for line in one.essentials()]

    def figures(self) -> list[Comparison]:
        return self.each

    def tables(self) -> Tables:
        def rows(name: str) -> Rows:
            return [{"scenario": c.baseline.title, **row} for c in self.each for row in c.rows(name)]

        return {name: partial(rows, name) for name in self.each[0].tables()}

    def document(self) -> Document:
        documents = [comparison.document() for comparison in self.each]
        lead = [f"{document.title}. {line}" for document in documents for line in document.verdict]
        blocks = [replace(b, title=": ".join(filter(None, (d.title, b.title)))) for d in documents for b in d.shown]
        return Document("", lead, blocks, self.footer)

    def charts(self) -> Charts:
        return _difference_charts(self.each)

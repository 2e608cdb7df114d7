"""Answers about only some of the fights. They describe those fights, and name no cause and no danger label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from yarps_sim.base.names import Table
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.engine.tally import Tally
from yarps_sim.questions.compare.result import SIDE_BY_SIDE, ComparedVariant, Comparison, Comparisons, joint_panel
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.figures import count_again
from yarps_sim.questions.fight.given import Counted, count_course_given, marked
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.measures import Measure
from yarps_sim.results.result import Charts, Tables, footer
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import Estimate, proportion
from yarps_sim.stats.phrases import counted, percent, percent_with_error

NO_CAUSE = (
    "This describes those fights, and shows no cause: a fight that is going badly for other reasons can end so too."
)
OTHER_FIGHTS = (
    "Each variant picks out other fights than the baseline does, so a difference here is not what the variant "
    "causes. For that, compare without a condition."
)
SHOWN = tuple(name for name in MEASURES if name != "foes")


@dataclass(frozen=True)
class Given:
    condition: str
    fights: int  # in which it held
    of: int
    unit: str  # "fight" or "day"

    @property
    def share(self) -> Estimate:
        return proportion(self.fights, self.of)

    @property
    def which(self) -> str:
        return f"the {self.unit}s that end with {self.condition}"

    @property
    def how_many(self) -> str:
        return f"{self.fights:,} of {counted(self.of, self.unit)} ({percent_with_error(self.share)})"

    def figures(self) -> Table:
        return {"condition": self.condition, "fights": self.fights, "of": self.of, "share": self.share}


class GivenFight(FightResult):
    """A result over the fights in which a condition held. `runs` counts only those."""

    given: Given

    @classmethod
    def of(cls, scenario: Scenario, condition: Script, found: Counted, seed: int) -> "GivenFight":
        result = cls(scenario, found.tallies, found.fights, seed)
        unit = "day" if scenario.is_series else "fight"
        for part in (result, *result.encounters):
            part.given = Given(condition.text, found.fights, found.played, unit)
        return result

    @property
    def coin(self) -> None:
        """None, since filtering the fights biases the comparison of who goes first on ties."""
        return None

    @property
    def danger(self) -> str:
        """Empty, since a label would judge the whole fight by some of its endings."""
        return ""

    @property
    def danger_reason(self) -> str:
        return ""

    def summary(self) -> dict[str, Estimate]:
        return {name: self.measure(name) for name in MEASURES}

    def course_tallies(self) -> list[Tally]:
        schedule = marked(self.scenario, Script(self.given.condition))
        return count_again(count_course_given, schedule, self.given.of, self.seed, self.workers)

    @property
    def footer(self) -> str:
        return f"{footer(self.given.of, self.seed, self.scenario.ruleset)} · only {self.given.which}"

    def figures(self) -> Table:
        figures = super().figures() | {"danger": None, "danger_reason": None, "given": self.given.figures()}
        if not self.given.fights:
            figures |= dict.fromkeys(figures.keys() & {"outcomes", "fallen", "combatants", "encounters", *MEASURES})
        return figures

    def tables(self) -> Tables:
        return super().tables() if self.given.fights else dict.fromkeys(super().tables(), list)

    def charts(self) -> Charts:
        def restricted(kind: str, make: Callable[[], Chart]) -> Chart:
            chart = make()
            finding = f"the party wins {percent(self.measure('party'))}" if kind == "outcomes" else chart.title
            return replace(chart, title=f"In {self.given.which}: {finding}")

        charts = super().charts() if self.runs else {}
        return {kind: partial(restricted, kind, make) for kind, make in charts.items()}

    def _document(self, *blocks: Passage) -> Document:
        lead = [f"{self.given.how_many} end with {self.given.condition}."]
        if not self.runs:
            lead.append("So there is nothing to count. If it is only rare, more runs may find some.")
            return Document(self.title, [*lead, *fight_view.warnings(self.scenario)], blocks, self.footer)
        first, *rest = fight_view.summary(self)
        lead = [f"{lead[0]} In those: {first[0].lower()}{first[1:]}", *rest, NO_CAUSE]
        lead += fight_view.warnings(self.scenario)
        return Document(self.title, lead, [*blocks, fight_view.risks(self)], self.footer)

    def document(self) -> Document:
        return self._document(fight_view.understood(self.scenario), Lines("", fight_view.notes(self.scenario)))

    def first_screen(self) -> Document:
        return self._document()


def _given(result: FightResult) -> Given:
    assert isinstance(result, GivenFight)
    return result.given


class GivenComparison(Comparison):
    """A comparison under a condition. `difference` is empty if the variant or the baseline never meets it."""

    def verdict(self, variant: ComparedVariant) -> str:
        if variant.idle:
            return self._finding(variant)
        given, base = _given(variant.result), _given(self.baseline)
        text = f"{variant.title}: {given.how_many} end with {given.condition}, and in the baseline {base.how_many}."
        if not variant.difference:
            return f"{text} So there is nothing to compare."
        if not variant.changes:
            return f"{text} No difference is shown between the two sets."
        measure = Measure.of(variant.headline)
        after, before = (measure.level(result.measure(measure.name)) for result in (variant.result, self.baseline))
        return f"{text} In those: {measure.words} {after}, against {before}."

    def essentials(self) -> list[str]:
        """The verdicts give the baseline. A difference between two sets of fights is not a harm that a change did."""
        return [*map(self.verdict, self.variants), OTHER_FIGHTS]

    def _counts(self, variant: ComparedVariant) -> Table:
        return {"baseline_fights": self.baseline.runs, "result_fights": variant.result.runs}

    def _cells(self, result: FightResult) -> dict[str, str]:
        return {"How many": f"{result.runs:,}"}

    def grid(self) -> Grid:
        results = [self.baseline, *(variant.result for variant in self.variants)]
        shown = [name for name in SHOWN if name == "party" or any(result.measure(name).value for result in results)]
        title = f"In {_given(self.baseline).which}: differences from the baseline, in percentage points or rounds"
        return self.panel(shown).grid(title, turned=len(self.variants) <= SIDE_BY_SIDE, text_columns=[0])

    def document(self) -> Document:
        document = super().document()
        return replace(document, verdict=[*document.verdict, OTHER_FIGHTS])

    def charts(self) -> Charts:
        return _difference_charts([self])


class GivenComparisons(Comparisons):
    @cached_property
    def footer(self) -> str:
        givens = [_given(comparison.baseline) for comparison in self.each]
        rulesets = (comparison.baseline.scenario.ruleset for comparison in self.each)
        runs = {given.of for given in givens}
        most = runs.pop() if len(runs) == 1 else f"up to {max(runs):,} runs"
        return f"{footer(most, self.each[0].baseline.seed, *rulesets)} · only {givens[0].which}"

    def charts(self) -> Charts:
        return _difference_charts(self.each)


def _difference_charts(comparisons: Sequence[Comparison]) -> Charts:
    panel = joint_panel(comparisons, SHOWN)
    which = f"In {_given(comparisons[0].baseline).which}, which differ from variant to variant"

    def chart(name: str) -> Chart:
        measure = Measure.of(name)
        return panel.chart(name, f"{which}: {measure.words}", f"From the baseline ({measure.unit})")

    charts = {name: partial(chart, name) for name in panel.charts()}
    return {"differences": charts["party"], **charts} if charts else {}

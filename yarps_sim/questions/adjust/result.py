"""The changes that `adjust` found."""

from dataclasses import dataclass

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.goals import BROKEN, KEPT, Goals
from yarps_sim.questions.shared.suggestions import Suggestion, SuggestionsResult, to_paste
from yarps_sim.questions.shared.target_words import changed_plan
from yarps_sim.results.document import Document, Lines, Passage
from yarps_sim.results.panel import PanelLine
from yarps_sim.results.result import footer, runs_of
from yarps_sim.stats.phrases import listed


@dataclass(repr=False)
class Adjustment(SuggestionsResult):
    baseline: FightResult
    goals: Goals
    status: str  # of the goal as the scenario stands
    suggestions: list[Suggestion]  # the smallest first
    notes: list[str]

    @property
    def footer(self) -> str:
        runs = runs_of([self.baseline.runs, *(suggestion.result.runs for suggestion in self.suggestions)])
        return footer(runs, self.baseline.seed, self.baseline.scenario.ruleset)

    def _lines(self) -> list[PanelLine]:
        as_it_stands = Suggestion("As it stands", {}, self.baseline, self.status)
        return [one.panel_line({}, {"Goal": one.status}) for one in (as_it_stands, *self.suggestions)]

    @property
    def verdict(self) -> list[str]:
        goal, now = self.goals.text, self.goals.told(self.baseline)
        if self.status == KEPT:
            if caution := self.goals.caution(self.baseline):
                return [f"It already keeps {goal} ({now}).", *caution]
            return [f"No change is needed: it already keeps {goal} ({now})."]
        how = "misses the goal" if self.status == BROKEN else "is within sampling error of the goal"
        stands = f"As it stands it {how} ({now})."
        if best := next((suggestion for suggestion in self.suggestions if suggestion.status == KEPT), None):
            found = f'"{best.words}" is the smallest change found that keeps {goal} ({self.goals.told(best.result)}).'
            plan = filter(None, [changed_plan(self.baseline.scenario, best.result.scenario)])
            return [" ".join([found, *plan]), *self.goals.caution(best.result), stands]
        return [f"None of the changes tried is shown to keep {goal}.", stands]

    def figures(self) -> Table:
        return {
            "goal": self.goals.text,
            "status": self.status,
            "baseline": self.baseline,
            "suggestions": [suggestion.figures() for suggestion in self.suggestions],
        }

    def document(self) -> Document:
        pasted = to_paste([suggestion.changes for suggestion in self.suggestions])
        numbers: dict[str, list[str]] = {}
        for number, one in enumerate(self.suggestions, 1):
            numbers.setdefault(changed_plan(self.baseline.scenario, one.result.scenario), []).append(str(number))
        plans = [f"{listed(some, len(some))}: {words}" for words, some in numbers.items() if words]
        blocks: list[Passage] = [self._numbered("Any one of these", self._lines()[1:]), pasted, Lines("", plans)]
        blocks.append(Lines("As it stands" if plans else "", self.notes))
        return Document(self.baseline.title, [*self.verdict, *warnings(self.baseline.scenario)], blocks, self.footer)

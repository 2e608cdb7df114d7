"""The changes that `adjust` found."""

from collections.abc import Iterator
from dataclasses import dataclass

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.goals import BROKEN, KEPT, Goals
from yarps_sim.questions.shared.suggestions import Suggestion, SuggestionsResult
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.figures import heading
from yarps_sim.results.result import footer, runs_of


@dataclass(repr=False)
class Adjustment(SuggestionsResult):
    baseline: FightResult
    goals: Goals
    status: str  # of the goal as the scenario stands
    suggestions: list[Suggestion]  # the smallest first
    notes: list[str]

    @property
    def footer(self) -> str:
        runs = runs_of([result.runs for _, result, _ in self._results()])
        return footer(runs, self.baseline.seed, self.baseline.scenario.ruleset)

    def _results(self) -> Iterator[tuple[str, FightResult, Table]]:
        yield "As it stands", self.baseline, {"line": "", "status": self.status}
        for suggestion in self.suggestions:
            yield suggestion.words, suggestion.result, {"line": suggestion.line, "status": suggestion.status}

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
            return [found, *self.goals.caution(best.result), stands]
        return [f"None of the changes tried is shown to keep {goal}.", stands]

    def figures(self) -> Table:
        return {
            "goal": self.goals.text,
            "status": self.status,
            "baseline": self.baseline,
            "suggestions": [suggestion.figures() for suggestion in self.suggestions],
        }

    def _grid(self) -> Grid:
        rows = [
            [
                f"{number}. {suggestion.words}",
                suggestion.status,
                suggestion.result.danger,
                *self.goals.figures_of(suggestion.result),
            ]
            for number, suggestion in enumerate(self.suggestions, 1)
        ]
        return Grid("", ["Any one of these", "Goal", "Danger", *map(heading, self.goals.reported)], rows, (0, 1, 2))

    def document(self) -> Document:
        pasted = Lines("To paste, in the same order", [suggestion.line for suggestion in self.suggestions])
        blocks: list[Passage] = [self._grid(), pasted, Lines("", self.notes)]
        return Document(self.baseline.title, [*self.verdict, *warnings(self.baseline.scenario)], blocks, self.footer)

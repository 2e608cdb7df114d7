"""The encounters that `suggest` made up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from statistics import mode

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.goals import Goals
from yarps_sim.questions.shared.suggestions import Suggestion, SuggestionsResult, to_paste
from yarps_sim.questions.suggest.search import WANTED
from yarps_sim.results.document import Document, Lines, Passage
from yarps_sim.results.panel import PanelLine
from yarps_sim.results.result import footer
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import counted


@dataclass(frozen=True)
class MadeUp(Suggestion):
    kind: str  # such as "Pack"
    foes: dict[str, int]  # how many of each, by the names that `changes` gives them
    tags: list[str]  # that all its creatures share

    def figures(self) -> Table:
        return {**super().figures(), "kind": self.kind, "foes": self.foes, "tags": self.tags}


@dataclass(repr=False)
class Encounters(SuggestionsResult):
    scenario: Scenario
    encounter: str | None  # the one that was filled, in a day
    goals: Goals
    source: str  # of the creatures, in words
    suggestions: list[MadeUp]
    nearest: MadeUp | None  # only where there are no suggestions
    advice: str  # on what would bring the goal within reach
    skipped: dict[str, str]  # why each row that was skipped cannot be played
    notes: list[str]
    runs: int
    seed: int

    @property
    def footer(self) -> str:
        return footer(f"{self.runs:,} runs each", self.seed, self.scenario.ruleset)

    @property
    def _shown(self) -> list[MadeUp]:
        return [self.nearest] if self.nearest else self.suggestions

    def _lines(self) -> list[PanelLine]:
        return [one.panel_line({"kind": one.kind}, {"Foes": one.words}) for one in self._shown]

    @property
    def verdict(self) -> list[str]:
        goal = f"{self.goals.text} for the whole day" if self.encounter else self.goals.text
        where = f" for {self.encounter}" if self.encounter else ""
        if self.nearest:
            nearest = f"The nearest is {self.nearest.words} ({self.goals.told(self.nearest.result)})."
            return [f"No encounter{where} was found in {self.source} that keeps {goal}.", nearest, self.advice]
        number = len(self.suggestions)
        keep = "keep" if number > 1 else "keeps"
        lines = [f"{counted(number, 'encounter')}{where} from {self.source} {keep} {goal}."]
        if number < WANTED:
            lines.append("No other kind of encounter was found that suits it.")
        return lines

    def figures(self) -> Table:
        return {
            "goal": self.goals.text,
            "encounter": self.encounter,
            "suggestions": [one.figures() for one in self.suggestions],
            "nearest": self.nearest and self.nearest.figures(),
            "skipped": self.skipped,
        }

    def _charted(self) -> str:
        """For a danger label, show what earns most of them that label. Many hard fights are never lost."""
        if self.goals.conditions[0].measure == "danger":
            return mode(one.result.danger_measure for one in self._shown)
        return super()._charted()

    def _numbered_sentences(self, sentences_of: Callable[[MadeUp], Iterable[str]]) -> list[str]:
        """Those of all the encounters are given once, and the others with the numbers that they hold for."""
        numbers: dict[str, list[str]] = {}
        for number, one in enumerate(self._shown, 1):
            for sentence in filter(None, sentences_of(one)):
                numbers.setdefault(sentence, []).append(str(number))
        return [
            sentence if len(some) == len(self._shown) else f"In {', '.join(some)}: {sentence}"
            for sentence, some in numbers.items()
        ]

    def _warnings(self, one: MadeUp) -> list[str]:
        return [*warnings(one.result.scenario), *(() if self.nearest else self.goals.caution(one.result))]

    def document(self) -> Document:
        kinds = [replace(line, label=line.columns["kind"]) for line in self._lines() if self.suggestions]
        blocks: list[Passage] = [
            self._numbered("Kind", kinds),
            Lines("The party's plan", self._numbered_sentences(lambda one: [one.result.scenario.plan.words])),
            to_paste([one.changes for one in self.suggestions]),
            Lines("", self.notes),
        ]
        return Document(
            self.scenario.title, [*self.verdict, *self._numbered_sentences(self._warnings)], blocks, self.footer
        )

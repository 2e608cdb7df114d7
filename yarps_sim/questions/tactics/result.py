"""The plan that `tactics` found, and what it is worth."""

import os
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table
from yarps_sim.base.safe_files import write_files
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.goals import label_in_words
from yarps_sim.questions.shared.target_words import how_they_pick
from yarps_sim.questions.tactics.contrast import Purpose
from yarps_sim.results.document import Document, Lines, Passage
from yarps_sim.results.figures import GRAVITY
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.measures import Measure, marked_differences
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Tables, footer, provenance
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.paths import nested, split_path
from yarps_sim.scenarios.plans.names import WHO
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed


def measures_for(purpose: Purpose) -> list[str]:
    """The measures to report. A goal comes with the defeats and deaths, since a plan can buy it with those."""
    return list(dict.fromkeys([purpose.goal, "defeat", "any_death"])) if purpose.goal else list(GRAVITY)


@dataclass(frozen=True)
class PlannedChoice:
    words: str
    changes: Table  # paths with their values, as `Scenario.set` takes them
    measure: str  # of `gain`
    gains: dict[str, Estimate]  # by measure: how much worse the plan is for the side without this choice

    @property
    def gain(self) -> Estimate:
        return self.gains[self.measure]

    def figures(self) -> Table:
        gains = marked_differences(self.gains)
        return {"words": self.words, "changes": self.changes, "gain": gains[self.measure], "gains": gains}


@dataclass(repr=False)
class Tactics(Result):
    purpose: Purpose
    measure: str  # the goal, or else the harm that play moves most
    careless: FightResult
    usual: FightResult
    best: FightResult
    choices: list[PlannedChoice]  # in the order of play; a later one counts over an earlier
    unused: list[str]
    held: Table  # the changes that write down the party's own plan, from which the choices start
    still_held: list[str]  # what the choices leave of that plan, in sentences without full stops
    limits: list[str]  # on the search, where it met any

    @property
    def changes(self) -> Table:
        """The whole plan, to pass as `set`."""
        changes = {path: value for choice in self.choices for path, value in choice.changes.items()}
        return self.held | changes if changes else {}

    @property
    def _sentences(self) -> list[str]:
        return [f"{sentence}." for sentence in (*self.still_held, *(choice.words for choice in self.choices))]

    @property
    def words(self) -> str:
        return " ".join(self._sentences) or f"The {WHO[self.purpose.side]} play as the file has them."

    @property
    def footer(self) -> str:
        return footer(f"{self.usual.runs:,} runs each", self.usual.seed, self.usual.scenario.ruleset)

    def _told(self, result: FightResult) -> str:
        label = f"it is {label_in_words(result.danger)}"
        if self.purpose.goal:
            goal = Measure.of(self.purpose.goal)
            return f"{goal.words} {goal.level(result.measure(goal.name))}, and {label}"
        return f"{label}: {result.danger_reason}"

    @property
    def verdict(self) -> list[str]:
        who, usual = f"the {WHO[self.purpose.side]}", f"As they usually play, {self._told(self.usual)}."
        if not self.choices:
            return [f"No other way for {who} to play is shown to be better.", usual]
        return [f"With the best plan found for {who}, {self._told(self.best)}.", usual]

    @property
    def _plays(self) -> Panel:
        plays = {"careless": self.careless, "usual": self.usual, "best": self.best}
        lines = [PanelLine.of_fight(play.title(), result, {"play": play}) for play, result in plays.items()]
        return Panel("Play", measures_for(self.purpose), lines)

    @property
    def _effects(self) -> Panel:
        """What each choice does to each measure. A gain has the other sign where the side wants less."""
        effects = [
            {name: gain.scaled(-self.purpose.direction(name)) for name, gain in choice.gains.items()}
            for choice in self.choices
        ]
        lines = [PanelLine(choice.words, effect.get) for choice, effect in zip(self.choices, effects, strict=True)]
        return Panel("The plan", measures_for(self.purpose), lines, of_changes=True)

    def figures(self) -> Table:
        return {
            "title": self.usual.title,
            **provenance(self.usual.runs, self.usual.seed),
            "side": SIDES[self.purpose.side],
            "goal": self.purpose.goal,
            "measure": self.measure,
            "changes": self.changes,
            "words": self.words,
            "careless": self.careless,
            "usual": self.usual,
            "best": Marked(self.best, chosen=True),
            "choices": Marked([choice.figures() for choice in self.choices], storage=Storage.UNSTABLE, chosen=True),
            "unused": self.unused,
        }

    def tables(self) -> Tables:
        gains = [PanelLine(choice.words, choice.gains.get, {"choice": choice.words}) for choice in self.choices]
        return {"plays": self._plays.rows, "choices": self._effects.with_lines(gains).rows}

    def _notes(self) -> list[str]:
        notes = []
        if self.choices:
            unit = "points" if Measure.of(self.measure).is_share else "rounds or points"
            notes.append(f"Beside each choice is what it changes, in {unit}, when the rest of the plan is followed.")
        if self.purpose.goal:
            way = "least" if self.purpose.direction(self.purpose.goal) > 0 else "most"
            notes.append(f"The plan is for the {way} of {self.purpose.goal}, whatever else that costs.")
        if self.unused:
            notes.append(f"Never shown to be worth using here: {listed(self.unused, 30)}.")
        usual = [f"Usual play: {line}" for line in how_they_pick(self.usual.scenario)]
        careless = f"Careless {WHO[self.purpose.side]} pick their targets at random"
        if self.purpose.side == PARTY and not self.usual.scenario.plan.is_only_of_targets:
            careless += ", and have no plan"
        return [*notes, *self.limits, *usual, f"{careless}."]

    def document(self) -> Document:
        blocks: list[Passage] = [self._plays.grid(), self._effects.grid(), Lines("", self._notes())]
        return Document(self.usual.title, [*self.verdict, *warnings(self.usual.scenario)], blocks, self.footer)

    def charts(self) -> Charts:
        charts = {"plays": partial(self._plays.chart, self.measure, self.verdict[0])}
        if self.choices:
            charts["choices"] = partial(self._effects.chart, self.measure, "What each choice of the plan is worth")
        return charts

    def to_toml(self) -> str:
        """The plan as a file to lay over the scenario."""
        tables = (nested({}, split_path(path), value) for path, value in self.changes.items())
        comments = [*self.verdict, *self._sentences, self.footer]
        return "\n".join([*(f"# {' '.join(line.split())}" for line in comments), to_toml(reduce(merge, tables, {}))])

    def save(self, file: str | os.PathLike[str], force: bool = False) -> None:
        """Write the plan as a file for `--rules`."""
        write_files({Path(file): self.to_toml().encode()}, force)

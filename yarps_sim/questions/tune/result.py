"""The values that `tune` tried, and the one that it chose."""

from dataclasses import dataclass, field, replace
from typing import Any

from yarps_sim.base.names import Table
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.view import notes_on_many, understood, warnings
from yarps_sim.questions.fight.worst_case import WorstCase
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, Goals
from yarps_sim.questions.shared.no_effect import all_the_same
from yarps_sim.questions.shared.path_words import path_in_words, setting_in_words
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.shared.readings import Readings
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Document, Lines, Passage
from yarps_sim.results.marks import Marked
from yarps_sim.results.measures import Measure, marked_measures
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Tables, footer, runs_of, written
from yarps_sim.sampling.runners import Runner
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import capitalised, listed


@dataclass(eq=False)
class TriedValue(Runner[Any]):
    status: str = CLOSE

    @property
    def result(self) -> FightResult:
        return result_of(self)


@dataclass(repr=False)
class Tuning(Result):
    scenario: Scenario
    path: str
    goals: Goals
    trials: list[TriedValue]
    chosen: TriedValue | None = None
    close: list[TriedValue] = field(default_factory=list)
    readings: Readings | None = None
    focus: WorstCase | None = None  # of the chosen fight

    @property
    def value(self) -> Any:
        return self.chosen.value if self.chosen else None

    @property
    def result(self) -> FightResult | None:
        return self.chosen.result if self.chosen else None

    @property
    def too_close(self) -> list[Any]:
        return [trial.value for trial in self.close]

    @property
    def place(self) -> int:
        """The index of the chosen trial, or -1 if there is none."""
        return next((i for i, trial in enumerate(self.trials) if trial is self.chosen), -1)

    @property
    def next_broken(self) -> TriedValue | None:
        if self.goals.level:
            return None
        return next((trial for trial in self.trials[self.place + 1 :] if trial.status == BROKEN), None)

    @property
    def end_reached(self) -> str:
        """The end of the range, "first" or "last", past which the answer may lie. Empty if it lies within."""
        if self.chosen is self.trials[-1]:
            return "last"
        return "first" if self.goals.level and self.chosen is self.trials[0] else ""

    @property
    def footer(self) -> str:
        return footer(runs_of([trial.runs for trial in self.trials]), self.trials[0].sample.seed, self.scenario.ruleset)

    @property
    def verdict(self) -> list[str]:
        goal, chosen, after = self.goals.text, self.chosen, self.next_broken
        if not chosen:
            lines = [f"No value tried is shown to keep {goal}."]
        else:
            how = "comes nearest to" if self.goals.level else "is the last value shown to keep"
            setting = capitalised(setting_in_words(self.path, chosen.value, self.scenario.game))
            lines = [f"{setting} {how} {goal} ({self.goals.told(chosen.result)})."]
            lines += self.goals.caution(chosen.result)
        if after:
            lines.append(f"At {written(after.value)} it is broken ({self.goals.told(after.result)}).")
        elif end := self.end_reached:
            lines.append(
                f"That is the {end} value tried: the answer may lie {'beyond' if end == 'last' else 'before'} it."
            )
        if self.close:
            lines.append(f"Too close to call: {listed(list(map(written, self.too_close)))}.")
        earlier = [written(trial.value) for trial in self.trials[: max(0, self.place)] if trial.status == BROKEN]
        if earlier and not self.goals.level:
            lines.append(f"Earlier values break it: {listed(earlier)}.")
        return lines

    @property
    def is_simulated(self) -> bool:
        return any(trial.runs for trial in self.trials)

    def figures(self) -> Table:
        after = self.next_broken
        return {
            "path": self.path,
            "goal": self.goals.text,
            "value": self.value,
            "result": Marked(self.result, chosen=True),
            "next": after and {"value": after.value, "result": after.result},
            "too_close": self.too_close,
            **({"focus": Marked(self.focus, chosen=True)} if self.focus else {}),
            "values": [
                {
                    "value": t.value,
                    "status": t.status,
                    "runs": t.runs,
                    "danger": t.result.danger,
                    **marked_measures({m: t.result.measure(m) for m in self.goals.reported}),
                }
                for t in self.trials
            ],
            **({"readings": self.readings.figures()} if self.readings else {}),
        }

    def _line(self, trial: TriedValue) -> PanelLine:
        columns = {self.path: trial.value, "status": trial.status, "danger": trial.result.danger, "runs": trial.runs}
        goal = {"Goal": trial.status} if self.goals.limits else {}  # a level is neither kept nor broken
        line = PanelLine.of_fight(written(trial.value), trial.result, columns, goal)
        return replace(line, last_cells={"Runs": f"{trial.runs:,}" if trial.runs else "exact"})

    def _panel(self, trials: list[TriedValue]) -> Panel:
        return Panel(self.path, self.goals.reported, [self._line(trial) for trial in trials])

    def tables(self) -> Tables:
        return {"values": self._panel(self.trials).rows, **({"readings": self.readings.rows} if self.readings else {})}

    def document(self) -> Document:
        scenario = (self.chosen or self.trials[0]).scenario
        versions = [trial.scenario.as_written for trial in self.trials]
        lead = [*self.verdict, *all_the_same(versions, "value"), *warnings(scenario)]
        nearby = self.trials[max(0, self.place - 3) : max(0, self.place) + 5]
        blocks: list[Passage] = [understood(scenario), self._panel(nearby).grid()]
        if self.focus and self.result:
            lead.append(f"Worst case at {written(self.value)}: {self.focus.told(self.result)}")
        if self.readings:
            lead.append(self.readings.verdict)
            blocks.append(self.readings.grid())
        plans = [(written(trial.value), trial.scenario.plan) for trial in self.trials]
        blocks.append(Lines("", notes_on_many(scenario, plans, "value", (trial.scenario for trial in self.trials))))
        return Document(self.scenario.title, lead, blocks, self.footer)

    def _chart(self) -> Chart:
        names = [name for name in self.goals.measures if Measure.of(name).is_share] or self.goals.measures
        values, x_label = [trial.value for trial in self.trials], path_in_words(self.path, self.scenario.game)
        levels = [goal.level for goal in self.goals.conditions if goal.measure in names]
        return self._panel(self.trials).only(names).curves(self.verdict[0], values, capitalised(x_label), levels)

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), "tune": self._chart}

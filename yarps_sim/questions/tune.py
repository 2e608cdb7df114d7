"""`tune`: the last value that keeps a goal, or the one that comes nearest to a level."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, choose, fold
from yarps_sim.engine.simulate import simulate, solved
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.games.rules import LABELS
from yarps_sim.questions.fight import play_focus
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.fight_view import focus_phrase, notes, understood
from yarps_sim.questions.readings import Reading, Readings, alternatives
from yarps_sim.questions.sweep import Vary, read_vary
from yarps_sim.results.charts import Chart, Curves
from yarps_sim.results.document import Block, Document, Grid, Lines
from yarps_sim.results.figures import NAMES, shown_to_hold
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, runs_of, written
from yarps_sim.running.work import Options, Work, seconds_for, usual_runs
from yarps_sim.running.workers import Job
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.conditions import Condition, read_condition, split_condition
from yarps_sim.stats.estimates import Estimate, runs_needed, z_for
from yarps_sim.stats.phrases import amount, listed, percent_with_error

FIRST_LOOK, MOST_VALUES, ERROR = 512, 2000, 0.05
KEPT, BROKEN, CLOSE = "kept", "broken", "too close to call"


@dataclass(frozen=True)
class Goals:
    limits: list[Condition]  # `danger` is judged by its place among the labels
    level: Condition | None  # to come nearest to
    text: str

    @property
    def measures(self) -> list[str]:
        named = [goal.measure for goal in (*filter(None, [self.level]), *self.limits)]
        return list(
            dict.fromkeys(
                m for name in named for m in (("defeat", "any_death", "any_down") if name == "danger" else (name,))
            )
        )

    def status(self, result: FightResult, z: float) -> str:
        verdicts: list[bool | None] = []
        for goal in self.limits:
            if goal.measure == "danger":
                kept = {goal.holds(LABELS.index(label)) for label in result.possible_dangers(z)}
                verdicts.append(kept.pop() if len(kept) == 1 else None)
            else:
                verdicts.append(shown_to_hold(goal, result.measure(goal.measure, z)))
        return BROKEN if False in verdicts else CLOSE if None in verdicts else KEPT


def read_goals(goal: str | Sequence[str]) -> Goals:
    texts = [
        part.strip() for text in (goal if isinstance(goal, list | tuple) else [goal]) for part in str(text).split(",")
    ]
    limits, levels = list[Condition](), list[Condition]()
    with at("goal"):
        for text in texts:
            name, test, level = split_condition(text)
            if fold(name) == "danger":
                limits.append(Condition("danger", test, LABELS.index(choose("label", level, LABELS))))
            else:
                (levels if test == "=" else limits).append(read_condition(text))
        if len(levels) > 1 or not texts:
            raise InputError("give one or more goals like defeat<=5%, and at most one level like party=50%.")
    return Goals(limits, levels[0] if levels else None, " and ".join(texts))


@dataclass
class Trial:
    value: Any
    scenario: Scenario
    tallies: list[Tally] = field(default_factory=list)
    runs: int | None = 0
    seed: int = 0
    status: str = CLOSE

    @property
    def result(self) -> FightResult:
        return FightResult(self.scenario, self.tallies, self.runs, self.seed)


def _contenders(trials: list[Trial], level: Condition, z: float) -> list[Trial]:
    """Those that could be nearest to the level, nearest first."""

    def distances(trial: Trial) -> tuple[float, float, float]:
        figure = trial.result.measure(level.measure, z)
        ends = (level.level - figure.low, figure.high - level.level)
        return abs(figure.value - level.level), max(0, -min(ends)), max(ends)

    spans = [(distances(trial), trial) for trial in trials if trial.status != BROKEN]
    reach = min((span[2] for span, trial in spans if trial.status == KEPT), default=math.inf)
    return [trial for span, trial in sorted(spans, key=lambda pair: pair[0][0]) if span[1] <= reach + 1e-12]


@dataclass(repr=False)
class Tuning(Result):
    scenario: Scenario
    path: str
    goals: Goals
    trials: list[Trial]
    chosen: Trial | None
    close: list[Trial]
    readings: Readings | None = None
    focus: FightResult | None = None  # the chosen fight if the foes pick the weakest, where that is left open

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
        return next((i for i, trial in enumerate(self.trials) if trial is self.chosen), -1)

    @property
    def next_broken(self) -> Trial | None:
        return (
            None if self.goals.level else next((t for t in self.trials[self.place + 1 :] if t.status == BROKEN), None)
        )

    @property
    def footer(self) -> str:
        return footer(runs_of([trial.runs for trial in self.trials]), self.trials[0].seed, self.scenario.ruleset)

    def _figures_of(self, trial: Trial) -> list[str]:
        figures = [(name, trial.result.measure(name)) for name in self.goals.measures]
        return [amount(figure) if name == "rounds" else percent_with_error(figure) for name, figure in figures]

    def _told(self, trial: Trial) -> str:
        if any(goal.measure == "danger" for goal in self.goals.limits) and not self.goals.level:
            return f"{trial.result.danger}: {trial.result.danger_reason}"
        return ", ".join(
            f"{NAMES[name]} {text}" for name, text in zip(self.goals.measures, self._figures_of(trial), strict=True)
        )

    @property
    def verdict(self) -> list[str]:
        goal, chosen, after = self.goals.text, self.chosen, self.next_broken
        if not chosen:
            lines = [f"No value of {self.path} is shown to keep {goal}."]
        else:
            how = "comes nearest to" if self.goals.level else "is the last value shown to keep"
            lines = [f"{self.path} = {written(chosen.value)} {how} {goal} ({self._told(chosen)})."]
        if after:
            lines.append(f"At {written(after.value)} it is broken ({self._told(after)}).")
        elif chosen and chosen is self.trials[-1]:
            lines.append("That is the last value tried: the answer may lie beyond it.")
        if self.close:
            lines.append(f"Too close to call: {listed(list(map(written, self.too_close)))}.")
        if not self.goals.level and (
            earlier := [written(t.value) for t in self.trials[: max(0, self.place)] if t.status == BROKEN]
        ):
            lines.append(f"Earlier values break it: {listed(earlier)}.")
        return lines

    def figures(self) -> Table:
        after = self.next_broken
        return {
            "path": self.path,
            "goal": self.goals.text,
            "value": self.value,
            "result": self.result,
            "next": after and {"value": after.value, "result": after.result},
            "too_close": self.too_close,
            **({"focus": self.focus} if self.focus else {}),
            "values": [
                {
                    "value": t.value,
                    "status": t.status,
                    "runs": t.runs,
                    **{m: t.result.measure(m) for m in self.goals.measures},
                }
                for t in self.trials
            ],
            **({"readings": self.readings.figures()} if self.readings else {}),
        }

    def _rows(self) -> Rows:
        return [
            {
                self.path: t.value,
                "status": t.status,
                "danger": t.result.danger,
                "runs": t.runs,
                "measure": name,
                **t.result.measure(name).to_dict(),
            }
            for t in self.trials
            for name in self.goals.measures
        ]

    def tables(self) -> Tables:
        return {"values": self._rows, **({"readings": self.readings.rows} if self.readings else {})}

    def document(self) -> Document:
        near = self.trials[max(0, self.place - 3) : max(0, self.place) + 5]
        judged = bool(self.goals.limits)
        rows = [
            [
                written(t.value),
                *[t.status] * judged,
                t.result.danger,
                *self._figures_of(t),
                f"{t.runs:,}" if t.runs else "exact",
            ]
            for t in near
        ]
        header = [
            self.path,
            *["Goal"] * judged,
            "Danger",
            *(NAMES[name].capitalize() for name in self.goals.measures),
            "Runs",
        ]
        scenario = self.chosen.scenario if self.chosen else self.trials[0].scenario
        blocks: list[Block] = [understood(scenario), Grid("", header, rows, range(2 + judged))]
        lead = self.verdict
        if self.focus:
            lead.append(f"At {written(self.value)}, if {focus_phrase(self.focus)}.")
        if self.readings:
            lead.append(self.readings.verdict)
            blocks.append(self.readings.grid())
        return Document(
            self.scenario.title,
            lead,
            [*blocks, Lines("", list(notes(scenario, (trial.scenario for trial in self.trials))))],
            self.footer,
        )

    def _chart(self) -> Chart:
        chances = [name for name in self.goals.measures if name != "rounds"]
        series = {
            NAMES[name].capitalize(): [t.result.measure(name) for t in self.trials] for name in chances or ["rounds"]
        }
        goals = (*filter(None, [self.goals.level]), *self.goals.limits)
        levels = [goal.level for goal in goals if goal.measure in (chances or ["rounds"])]
        label = "Chance" if len(series) > 1 else next(iter(series))
        return Curves(self.verdict[0], [t.value for t in self.trials], series, self.path, label, bool(chances), levels)

    def charts(self) -> Charts:
        return {**({"readings": self.readings.chart} if self.readings else {}), "tune": self._chart}


def _play_to(work: Work, wanted: list[tuple[Trial, int]]) -> None:
    missing = ((trial, range(trial.runs or 0, runs)) for trial, runs in wanted)
    pieces = [(t, part) for t, fights in missing if fights for part in work.shares([t.scenario.plan], fights)]
    jobs = [
        Job(simulate, (t.scenario.plan, work.seed, part), seconds_for([t.scenario.plan], len(part)))
        for t, part in pieces
    ]
    for (trial, _), tallies in zip(pieces, work.map(jobs, sum(job.seconds for job in jobs), "Tuning"), strict=True):
        add_tallies(trial.tallies, tallies)
        trial.runs = trial.tallies[0]["runs",]


def _most_runs(work: Work, trials: list[Trial]) -> int:
    if work.runs or not work.precision:
        return work.runs or 10 * max(usual_runs(trial.scenario.plan) for trial in trials)
    return runs_needed(work.precision)


def _tune(work: Work, scenario: Scenario, path: str, values: list[Any], goals: Goals) -> Tuning:
    trials = [Trial(value, scenario.set({path: value}), seed=work.seed) for value in values]
    solvers = [(trial, work.solvers([trial.scenario.plan], 0.4 if len(trials) <= 15 else 0.1)) for trial in trials]
    exact = [(trial, Job(solved, (trial.scenario.plan,), found[0].seconds / 4)) for trial, found in solvers if found]
    for (trial, _), tallied in zip(
        exact, work.map([job for _, job in exact], sum(job.seconds for _, job in exact), "Solving"), strict=True
    ):
        trial.tallies, trial.runs = tallied

    most = _most_runs(work, trials)
    looks = [min(most, FIRST_LOOK << n) for n in range(max(0, math.ceil(math.log2(most / FIRST_LOOK))) + 1)]
    # The 5% chance of any wrong call is split over every look at every figure of every value.
    figures = sum(7 if goal.measure == "danger" else 1 for goal in goals.limits) + bool(goals.level)
    z = z_for(ERROR / (len(looks) * len(trials) * figures))
    open_trials = trials
    for runs in looks:
        _play_to(work, [(trial, runs) for trial in open_trials if trial.runs is not None])
        for trial in open_trials:
            trial.status = goals.status(trial.result, z)
        open_trials = [trial for trial in open_trials if trial.status == CLOSE]
        if goals.level:
            contenders = _contenders(trials, goals.level, z)
            settled = all(t.scenario.plan == contenders[0].scenario.plan and t.status == KEPT for t in contenders)
            open_trials = [] if settled else contenders
    if goals.level:
        chosen = next((trial for trial in contenders if trial.status == KEPT), None)
        close = [trial for trial in trials if trial is not chosen and any(trial is other for other in contenders)]
    else:
        chosen, close = next((t for t in reversed(trials) if t.status == KEPT), None), open_trials
    return Tuning(scenario, path, goals, trials, chosen, close)


def _fill_up(work: Work, tuning: Tuning) -> None:
    """The values that the answer quotes get a full set of runs, however soon they were decided."""
    quoted = [trial for trial in (tuning.chosen, tuning.next_broken) if trial and trial.runs is not None]
    most = _most_runs(work, tuning.trials)
    _play_to(work, [(trial, most if work.simulates else usual_runs(trial.scenario.plan)) for trial in quoted])


def _readings(work: Work, main: Tuning, values: list[Any]) -> Readings:
    readings = []
    for other in alternatives([main.trials[i].scenario for i in (0, main.place, -1)], work.exact):
        again = _tune(work, main.scenario.set(other.changes), main.path, values, main.goals)
        numeric = all(isinstance(value, int | float) for value in (main.value, again.value))
        shift = Estimate.exact(again.value - main.value if numeric else again.place - main.place)
        answer = ("none" if again.chosen is None else written(again.value)) + " (others too close to call)" * bool(
            again.close
        )
        known = again.chosen is not None and main.chosen is not None
        readings.append(Reading(other, answer, again.value == main.value, shift if known else None, again))
    return Readings(f"The answer, {'none' if main.chosen is None else written(main.value)},", main.path, readings)


def tune(
    scenario: Source, vary: Vary, goal: str | Sequence[str], *, readings: bool = False, **options: Unpack[Options]
) -> Tuning:
    """Every value is tried, since more foes need not always be worse. `runs` is the most that one value gets."""
    axes, goals = read_vary(vary), read_goals(goal)
    if len(axes) != 1 or len(next(iter(axes.values()))) > MOST_VALUES:
        raise InputError(f"tune varies one path, over at most {MOST_VALUES:,} values. For more, use sweep.")
    ((path, values),) = axes.items()
    with Work(**options) as work:
        tuning = _tune(work, work.load(scenario), path, values, goals)
        _fill_up(work, tuning)
        if tuning.result:
            tuning.focus = play_focus(tuning.result, work.unasked_workers)
        if readings:
            tuning.readings = _readings(work, tuning, values)
        return tuning

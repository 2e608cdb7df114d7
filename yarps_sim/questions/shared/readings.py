"""An answer again under each other reading of the rulings, and each other tactic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.engine.exact.solver import solver
from yarps_sim.results.charts import Chart
from yarps_sim.results.document import Grid
from yarps_sim.results.marks import detail
from yarps_sim.results.measures import Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Result, Rows, written
from yarps_sim.sampling.work import QUICK_LOOK, Work, looks
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.scenarios.targets import SENSIBLE
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted, listed

HOLDS = {True: "yes", False: "no", None: "too close to call"}


@dataclass(frozen=True)
class Alternative:
    name: str
    kind: str  # "ruling" or "tactic"
    changes: Table
    scenarios: tuple[Scenario, ...] = field(default=(), compare=False, repr=False)  # with the changes made


def _named(name: str, value: Any, default: Any) -> str:
    """Name a reading. For a table, name only the entries that differ from the default."""
    if isinstance(value, dict) and isinstance(default, dict):
        changed = [key for key in value if value[key] != default.get(key)]
        return "; ".join(_named(f"{name}.{key}", value[key], default.get(key)) for key in changed)
    if isinstance(value, list | tuple):
        return f"{name} = {', '.join(map(written, value)) or 'none'}"
    return f"{name} = {written(value)}"


def alternatives(scenarios: Sequence[Scenario], exact: bool = False) -> Iterator[Alternative]:
    """The other readings and tactics that change at least one of the scenarios' fights. Each holds its plan."""
    game = scenarios[0].game
    changed_rules = {fold(path[0]) for scenario in scenarios for path in scenario.ruleset.changes}
    candidates = [
        Alternative(_named(name, value, default) or f"{name} as by default", "ruling", {f"rules.{name}": value})
        for name, default, about in game.rules.catalogue()
        for value in about.readings
        if value != default or fold(name.partition(".")[0]) in changed_rules
    ]
    has_plan = any(scenario.plan.changes for scenario in scenarios)
    for key, values in game.tactics.items():
        for side, value in product(SIDES, values):
            # Heroes who plan are sensible already, so the name must say what differs.
            aside = " (by menace alone)" if has_plan and (side, value) == (SIDES[PARTY], SENSIBLE) else ""
            candidates.append(Alternative(f"{side} {key} = {value}{aside}", "tactic", {f"{side}.*.{key}": value}))
    targeted = []  # the schedules under the rulings on targets, which a tactic would only repeat
    for candidate in candidates:
        try:
            changed = tuple(scenario.set(candidate.changes).following(scenario.plan) for scenario in scenarios)
            schedules = [scenario.schedule for scenario in changed]
            for schedule in schedules if exact else ():
                solver(schedule[0])
        except InputError:
            continue  # such as a tactic that only a duel allows
        if schedules != [scenario.schedule for scenario in scenarios] and schedules not in targeted:
            if candidate.changes.keys() & {"rules.party_target", "rules.foes_target"}:
                targeted.append(schedules)
            yield replace(candidate, scenarios=changed)


def reading_looks(work: Work, runs: int, share: float = 0.5) -> list[int]:
    """The run counts at which to check a reading: up to a share of `runs`, or all of them if the user set them."""
    return looks(runs if work.simulates else max(min(runs, QUICK_LOOK), int(runs * share)), growth=5)


@dataclass(frozen=True)
class Reading:
    alternative: Alternative
    answer: str
    holds: bool | None  # None where it is too close to call
    shift: Estimate | None  # of the measure, from the main answer
    result: Result
    has_effect: bool = True  # whether it moves any figure that the conclusion could rest on


class Readings:
    """A conclusion under each reading. One that moves no figure tests nothing, so it is named but not counted."""

    def __init__(self, conclusion: str, shifted: Measure, tried: list[Reading], no_answer: str = "") -> None:
        """`no_answer` says why the question reached none. `conclusion` is then the lesser thing that was checked."""
        self.no_answer = no_answer
        self.conclusion = conclusion
        self.shifted, self.measure = shifted, shifted.name
        self.readings = [reading for reading in tried if reading.has_effect]
        self.no_effect = [reading.alternative.name for reading in tried if not reading.has_effect]

    @property
    def ranked(self) -> list[Reading]:
        """The readings by how far they move the answer. One that leaves no answer at all comes first."""

        def weight(reading: Reading) -> tuple[bool, float]:
            return (False, abs(reading.shift.value)) if reading.shift else (not reading.holds, 0)

        return sorted(self.readings, key=weight, reverse=True)

    @property
    def holds(self) -> bool | None:
        """None if there is no answer to hold."""
        return None if self.no_answer else all(reading.holds for reading in self.readings)

    @property
    def _panel(self) -> Panel:
        holds = "Still so" if self.no_answer else "Holds"
        lines = [
            PanelLine(
                r.alternative.name, {self.measure: r.shift}.get, cells={"Answer": r.answer, holds: HOLDS[r.holds]}
            )
            for r in self.ranked
        ]
        shift = f"shift in {self.shifted.words}" + (" (points)" if self.shifted.is_share else "")
        return Panel("Under", [replace(self.shifted, words=shift)], lines, of_changes=True, unknown="")

    def _tally(self, kind: str, noun: str) -> str:
        of_kind = [reading for reading in self.ranked if reading.alternative.kind == kind]
        exceptions = [
            f"{words} {listed(names, 3)}"
            for holds, words in ((False, "not under"), (None, "too close to call under"))
            if (names := [reading.alternative.name for reading in of_kind if reading.holds is holds])
        ]
        if exceptions:
            held = sum(bool(reading.holds) for reading in of_kind)
            return f"{held} of {counted(len(of_kind), noun)} ({'; '.join(exceptions)})"
        if len(of_kind) == 1:
            return f"the one {noun}"
        return f"all {counted(len(of_kind), noun)}" if of_kind else ""

    def _under(self, readings: str) -> str:
        if self.no_answer:
            return f"All that was checked is that {self.conclusion}, which is so under {readings}"
        return f"{self.conclusion} holds under {readings}"

    @property
    def verdict(self) -> str:
        nothing = f"There is no answer to check under other readings: {self.no_answer}. " if self.no_answer else ""
        if not self.readings:
            return f"{nothing}No other reading or tactic changes these figures."
        parts = filter(None, (self._tally("ruling", "other reading"), self._tally("tactic", "other tactic")))
        text = f"{nothing}{self._under(' and '.join(parts))}."
        if self.no_effect:
            text += f" Not counted, since no figure moved: {listed(self.no_effect, 3)}."
        return text

    def figures(self) -> Table:
        each = [
            {
                "name": r.alternative.name,
                "kind": r.alternative.kind,
                "changes": r.alternative.changes,
                "answer": r.answer,
                "holds": r.holds,
                "shift": self.shifted.marked_change(r.shift),
                "result": r.result,
            }
            for r in self.ranked
        ]
        whole = {"holds": self.holds, "verdict": self.verdict, "measure": self.measure}
        return {**whole, "each": detail(each), "no_effect": self.no_effect}

    def rows(self) -> Rows:
        return [
            {
                "reading": r.alternative.name,
                "kind": r.alternative.kind,
                "answer": r.answer,
                "holds": r.holds,
                "measure": self.measure,
                **(r.shift.to_dict() if r.shift else {}),
            }
            for r in self.ranked
        ]

    def grid(self) -> Grid:
        return self._panel.grid("Other readings and tactics, by how much they move it")

    def chart(self) -> Chart:
        panel, held = self._panel, sum(bool(reading.holds) for reading in self.readings)
        title = self._under(f"{held} of {len(self.readings)} other readings and tactics")
        for line, shift in panel.known(self.measure)[:1]:
            title += f"; {line.label} moves it most" if shift.value else ""
        pairs = zip(self.ranked, panel.lines, strict=True)
        starred = panel.with_lines(line if r.holds else replace(line, label=f"{line.label} *") for r, line in pairs)
        key = "" if held == len(self.readings) else "; * not shown to hold"
        return starred.chart(self.measure, title, panel.measure(self.measure).heading + key)

"""An answer again under each other reading of the rulings, and each other tactic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.engine.combat import SIDES
from yarps_sim.results.charts import Chart, Intervals
from yarps_sim.results.document import Grid
from yarps_sim.results.figures import NAMES
from yarps_sim.results.result import Result, Rows, written
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted, listed, signed


@dataclass(frozen=True)
class Alternative:
    name: str
    kind: str  # "ruling" or "tactic"
    changes: Table

    @property
    def changes_what(self) -> str:
        return next(iter(self.changes)).rpartition(".")[2]


def alternatives(scenarios: Sequence[Scenario], exact: bool = False) -> Iterator[Alternative]:
    """Those that change at least one of the scenarios' fights."""
    game = scenarios[0].game
    candidates = [
        Alternative(f"{name} = {written(value)}", "ruling", {f"rules.{name}": value})
        for name, _, about in game.rules.catalogue()
        for value in about.readings
    ]
    for key, values in game.tactics.items():
        candidates += [Alternative(f"{s} {key} = {v}", "tactic", {f"{s}.*.{key}": v}) for s in SIDES for v in values]
    for candidate in candidates:
        try:
            changed = [scenario.set(candidate.changes).plan for scenario in scenarios]
            for plan in changed if exact else ():
                plan[0].solver()
        except InputError:
            continue  # such as optimal defence outside a duel
        if changed != [scenario.plan for scenario in scenarios]:
            yield candidate


@dataclass(frozen=True)
class Reading:
    alternative: Alternative
    answer: str
    holds: bool
    shift: Estimate | None  # of the measure, from the main answer
    result: Result


@dataclass(frozen=True)
class Readings:
    conclusion: str
    measure: str  # a measure's name, or what else is shifted
    readings: list[Reading]

    @property
    def ranked(self) -> list[Reading]:
        return sorted(self.readings, key=lambda own: -abs(own.shift.value) if own.shift else -1e18 * (not own.holds))

    @property
    def holds(self) -> bool:
        return all(reading.holds for reading in self.readings)

    @property
    def _scale(self) -> int:
        return 100 if self.measure.partition(":")[0] in NAMES and not self.measure.startswith("rounds") else 1

    @property
    def _what(self) -> str:
        name, colon, rest = self.measure.partition(":")
        return f"Shift in {rest.strip() + ' on ' if colon else ''}{NAMES.get(name, name)}" + " (points)" * (
            self._scale > 1
        )

    @property
    def verdict(self) -> str:
        if not self.readings:
            return "No other reading or tactic changes these fights."
        parts = []
        for kind, noun in (("ruling", "other reading"), ("tactic", "other tactic")):
            own = [reading for reading in self.ranked if reading.alternative.kind == kind]
            if broken := [reading.alternative.name for reading in own if not reading.holds]:
                parts.append(f"{len(own) - len(broken)} of {counted(len(own), noun)} (not under {listed(broken, 3)})")
            elif own:
                parts.append(f"all {counted(len(own), noun)}" if len(own) > 1 else f"the one {noun}")
        return f"{self.conclusion} holds under {' and '.join(parts)}."

    def figures(self) -> Table:
        each = [
            {
                "name": r.alternative.name,
                "kind": r.alternative.kind,
                "changes": r.alternative.changes,
                "answer": r.answer,
                "holds": r.holds,
                "shift": r.shift,
                "result": r.result,
            }
            for r in self.ranked
        ]
        return {"holds": self.holds, "verdict": self.verdict, "measure": self.measure, "each": each}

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
        rows = [
            [r.alternative.name, r.answer, "yes" if r.holds else "no", signed(r.shift, self._scale) if r.shift else ""]
            for r in self.ranked
        ]
        return Grid(
            "Other readings and tactics, by how much they move it",
            ["Under", "Answer", "Holds", self._what],
            rows,
            (0, 1, 2),
        )

    def chart(self) -> Chart:
        shown = [
            (r.alternative.name + " *" * (not r.holds), r.shift.scaled(self._scale)) for r in self.ranked if r.shift
        ]
        held = (
            f"{self.conclusion} holds under {sum(r.holds for r in self.readings)} "
            f"of {len(self.readings)} other readings and tactics"
        )
        title = f"{held}; {shown[0][0].removesuffix(' *')} moves it most" if shown and shown[0][1].value else held
        label = self._what + "; * changes the conclusion" * (not self.holds)
        return Intervals(title, [name for name, _ in shown], [shift for _, shift in shown], label)

"""What a change does to the builds: which rise and fall, and whether one dominates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from yarps_sim.base.names import Table
from yarps_sim.games.api.game import Build
from yarps_sim.questions.builds.result import Builds
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Tables, footer, provenance, runs_of
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted, listed, percent, signed

MOVES = {1: "rises", 0: "", -1: "falls"}
REPRICED = (
    "Prices differ. A build keeps its ranks, but where it has points in an ability it keeps those, "
    "and they may buy another rank than its name says."
)


@dataclass(frozen=True)
class BuildChange:
    build: Build
    old_cost: int
    new_cost: int
    before: Estimate
    after: Estimate
    change: Estimate
    sign: int  # 0 unless it is significant after Holm's correction


def _dominance(search: Builds, rules: str) -> str:
    if not (dominant := search.dominant):
        return f"Under the {rules} rules no build is shown to dominate. A best one is {search.ranked[0].build.name}."
    how = "wins more often than" if search.against else "beats"
    return f"Under the {rules} rules one build dominates, and {how} every other finalist: {dominant.build.name}."


@dataclass(repr=False)
class ChangedBuilds(Result):
    name: str
    before: Builds
    after: Builds
    moves: list[BuildChange]  # the largest rise first
    runs: list[int | None]

    @property
    def footer(self) -> str:
        runs = [*self.runs, *self.before.search.runs, *self.after.search.runs]
        return footer(runs_of(runs), self.before.search.seed, self.before.ruleset)

    def _affordable(self, move: BuildChange) -> str:
        """Empty if the budget buys the build under both sets of rules."""
        if move.new_cost > self.after.search.budget:
            return "now over budget"
        return "newly affordable" if move.old_cost > self.before.search.budget else ""

    @property
    def verdict(self) -> str:
        signs, costs = [move.sign for move in self.moves], list(map(self._affordable, self.moves))
        counts = {
            ("rises", "rise"): signs.count(1),
            ("falls", "fall"): signs.count(-1),
            ("is now over budget", "are now over budget"): costs.count("now over budget"),
            ("is newly affordable", "are newly affordable"): costs.count("newly affordable"),
        }
        found = [f"{count} {words[count > 1]}" for words, count in counts.items() if count]
        leaders = counted(len(self.moves), "leading build")
        return f"{self.name}: of {leaders}, {listed(found) or 'none is shown to rise or fall'}."

    def _findings(self) -> Iterator[str]:
        for sign, in_order in ((1, self.moves), (-1, self.moves[::-1])):
            if move := next((move for move in in_order if move.sign == sign), None):
                but = f" It is {cost}." if (cost := self._affordable(move)) else ""
                yield (
                    f"{MOVES[sign].title()} most: {move.build.name}, from {percent(move.before)} "
                    f"to {percent(move.after)} ({signed(move.change)} points).{but}"
                )
        yield _dominance(self.after, "new")
        yield _dominance(self.before, "old")

    def _about(self, move: BuildChange) -> Table:
        return {
            "name": move.build.name,
            "old_points": move.old_cost,
            "new_points": move.new_cost,
            "sign": move.sign,
            "affordable": self._affordable(move) or "under both",
        }

    def figures(self) -> Table:
        moves = [
            {
                **self._about(move),
                "before": move.before,
                "after": move.after,
                "change": Marked(move.change, "percentage points"),
            }
            for move in self.moves
        ]
        runs = [*self.runs, *self.before.search.runs, *self.after.search.runs]
        return {
            **provenance(max(filter(None, runs), default=None), self.before.search.seed),
            "name": self.name,
            "verdict": self.verdict,
            "moves": Marked(moves, storage=Storage.UNSTABLE),
            "before": self.before,
            "after": self.after,
        }

    def _line(self, move: BuildChange) -> PanelLine:
        cost = str(move.old_cost) if move.old_cost == move.new_cost else f"{move.old_cost} to {move.new_cost}"
        return PanelLine(
            move.build.name,
            {"change": move.change}.get,
            {**self._about(move), "before": move.before.value, "after": move.after.value},
            {"Points": cost, "Old rules": percent(move.before), "New rules": percent(move.after)},
            {"": ", ".join(filter(None, (MOVES[move.sign], self._affordable(move))))},
            shown=["change"] if move.sign else [],
        )

    @property
    def _panel(self) -> Panel:
        change = Measure("change", "change", MORE_IS_BETTER)
        return Panel("Build", [change], [self._line(move) for move in self.moves], of_changes=True, whose="the build")

    def tables(self) -> Tables:
        moves = partial(self._panel.rows, name_the_measure=False)
        return {"moves": moves, "before": self.before.rows, "after": self.after.rows}

    def _grid(self) -> Grid:
        against = self.before.against
        title = f"Wins against {against}" if against else "Score against the others in this table"
        return self._panel.grid(title, text_columns=(0, 5))

    def _kit_grid(self) -> Grid:
        before, after = self.before.best_of_each_kit, self.after.best_of_each_kit
        rows = [[kit, before[kit].build.name, after[kit].build.name] for kit in after if kit]
        rows = [[cell.removeprefix(f"{row[0]}: ") for cell in row] for row in rows]
        return Grid("The best build with each", ["Gear", "Old rules", "New rules"], rows, (0, 1, 2))

    def document(self) -> Document:
        notes = ["These are the best builds of each search. Each met the same foes and dice under both sets of rules."]
        if not self.before.against:
            notes.append("A score is wins and half of the unresolved, so a change that helps all alike moves none.")
        if any(move.old_cost != move.new_cost for move in self.moves):
            notes.append(REPRICED)
        notes += dict.fromkeys([*self.before.search.about_checks, *self.after.search.about_checks])
        if self.before.search.is_sample or self.after.search.is_sample:
            notes.append("The search was not complete: there are too many legal builds, and a sample was played.")
        blocks: list[Passage] = [self._grid(), self._kit_grid(), Lines("", [*notes, *self.after.cautions()])]
        title = f"{self.before.ruleset.game.title} builds under a change"
        return Document(title, [self.verdict, *self._findings()], blocks, self.footer)

    def charts(self) -> Charts:
        axis = f"Change in {'wins' if self.before.against else 'score'} (percentage points)"
        return {"moves": partial(self._panel.chart, "change", self.verdict, axis)}

"""The result of a search for builds."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.game import Build, Market
from yarps_sim.questions.builds.tournament import Tournament
from yarps_sim.results.charts import Chart, Heat
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance, runs_of
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.stats.estimates import Z95, Estimate
from yarps_sim.stats.phrases import counted, listed, percent, percent_with_error

HOPELESS_ALONE = "No build stands a chance alone. Put it in a party member's place with --for."
HOPELESS_PARTY = "The party stands no chance with any build, so they cannot be told apart. Use a closer fight."


@dataclass(frozen=True)
class Entrant:
    build: Build
    tier: int
    score: Estimate
    share: float | None  # of the equilibrium mixture
    kit: str  # its gear, where several kinds are compared


@dataclass(frozen=True)
class SearchSummary:
    budget: int
    market: Market
    undominated: int
    screened: int
    gear: Table  # what all the builds share
    runs: list[int | None]
    seed: int
    checked: list[str]  # the abilities that the scenario's checks use. A market knows only what counts in a fight

    @property
    def is_sample(self) -> bool:
        return not self.market.complete or self.screened < self.undominated

    @property
    def complete(self) -> bool:
        return not (self.is_sample or self.checked)

    @property
    def about_checks(self) -> list[str]:
        if not self.checked:
            return []
        return [
            f"The search was not complete: checks of {listed(self.checked, 6)} were played, "
            "but no build was listed for being good at them."
        ]


@dataclass(repr=False)
class Builds(Result):
    ruleset: Ruleset
    against: str | None
    alone: bool  # and not in a party
    entrants: list[Entrant]  # in the order of screening, which is the matrix's too
    tournament: Tournament | None
    search: SearchSummary

    @property
    def footer(self) -> str:
        return footer(runs_of(self.search.runs), self.search.seed, self.ruleset)

    @cached_property
    def order(self) -> list[int]:
        exact = not any(self.search.runs)  # only then is the order within a tier more than luck
        places = [(entrant.tier, -entrant.score.value if exact else 0) for entrant in self.entrants]
        return sorted(range(len(places)), key=places.__getitem__)

    @property
    def ranked(self) -> list[Entrant]:
        return [self.entrants[i] for i in self.order]

    @property
    def best_of_each_kit(self) -> dict[str, Entrant]:
        best: dict[str, Entrant] = {}
        for entrant in self.ranked:
            best.setdefault(entrant.kit, entrant)
        return best

    @property
    def dominant(self) -> Entrant | None:
        """The build that is shown to beat every other finalist or, against a scenario, to win more often than each."""
        if not self.tournament:
            top = [entrant for entrant in self.entrants if entrant.tier == 1]
            return top[0] if len(top) == 1 else None
        wins = Counter(winner for winner, _ in self.tournament.beats)
        return next((one for i, one in enumerate(self.entrants) if wins[i] == len(self.entrants) - 1), None)

    def _letter(self, index: int) -> str:
        return chr(ord("A") + self.order.index(index))

    @property
    def cycles(self) -> list[list[str]]:
        return [
            [self.entrants[i].build.name for i in cycle]
            for cycle in (self.tournament.cycles if self.tournament else ())
        ]

    @cached_property
    def _open_matches(self) -> list[list[int]]:
        """The undecided matches that the mixture depends on, with those of the leading builds first."""
        pairs = self.tournament.undecided if self.tournament else []
        places = sorted(sorted(map(self.order.index, pair)) for pair in pairs)
        return [[self.order[place] for place in pair] for pair in places]

    @property
    def undecided(self) -> list[list[str]]:
        return [[self.entrants[i].build.name for i in pair] for pair in self._open_matches]

    def _is_undecided(self, index: int) -> bool:
        return any(index in pair for pair in self._open_matches)

    def _share_cell(self, index: int) -> str:
        if self._is_undecided(index):
            return "undecided"
        share = self.entrants[index].share
        return f"{share:.0%}" if share else ""

    def _about_the_mixture(self) -> list[str]:
        if matches := [" v ".join(map(self._letter, pair)) for pair in self._open_matches]:
            return [
                f"The mixture is undecided. It rests on {'a match' if len(matches) == 1 else 'matches'} "
                f"in which neither build is shown to be ahead: {listed(matches)}. "
                "More --runs will decide any that is not even."
            ]
        if len({entrant.tier for entrant in self.entrants if entrant.share}) > 1:
            return [
                "The mixture has builds of different tiers. A tier goes by the score against all the finalists, "
                "and the mixture by holding its own against the best."
            ]
        return []

    @property
    def not_worth_buying(self) -> list[str]:
        """For each ability, the first step that no leading build takes."""
        chosen_few = self.search.screened > 2 * len(self.entrants)  # then every finalist is a good build
        good = [e for e in self.entrants if chosen_few or e.tier == 1 or e.share]
        used = {step for entrant in good for step in entrant.build.bought}
        begun = {*self.search.market.held, *(ability for ability, _ in used)}
        first: dict[str, str] = {}
        for ability, step in self.search.market.offered:
            if (ability, step) not in used:
                first.setdefault(ability, f"{ability} from {step}" if ability in begun else ability)
        useless = {name: name for name in self.search.market.useless}
        checked = {fold(name) for check in self.search.checked for name in check.split(">")}
        return [words for ability, words in (first | useless).items() if fold(ability) not in checked]

    @property
    def verdict(self) -> str:
        top = [entrant for entrant in self.ranked if entrant.tier == 1]
        where = f"against {self.against}" if self.against else "against the other finalists"
        if len(self.entrants) == 1 and not self.against:
            return f"One build dominates all others for {self.search.budget} points: {top[0].build.name}."
        if len(top) > 1:
            return f"{len(top)} builds share the top tier for {self.search.budget} points; one is {top[0].build.name}."
        return f"Best for {self.search.budget} points: {top[0].build.name}, with {percent(top[0].score)} {where}."

    def _matchup(self, i: int, j: int) -> Estimate:
        assert self.tournament
        value, spread = float(self.tournament.scores[i, j]), Z95 * float(self.tournament.errors[i, j])
        return Estimate(value, max(0, value - spread), min(1, value + spread)) if spread else Estimate.exact(value)

    def figures(self) -> Table:
        search = self.search
        matrix = [[self._matchup(i, j) for j in self.order] for i in self.order] if self.tournament else None
        return {
            **provenance(max(filter(None, search.runs), default=None), search.seed),
            "budget": search.budget,
            "against": self.against,
            "complete": search.complete,
            "counts": {"legal": search.market.legal, "undominated": search.undominated, "screened": search.screened},
            "builds": [
                {
                    "name": e.build.name,
                    "kit": e.kit,
                    "points": e.build.points,
                    "tier": e.tier,
                    "score": Marked(e.score, storage=Storage.UNSTABLE),
                    "share": e.share,
                    "undecided": self._is_undecided(i),
                    "entry": e.build.entry,
                }
                for i, e in zip(self.order, self.ranked, strict=True)
            ],
            "matrix": Marked(matrix, storage=Storage.UNSTABLE),
            "dominant": self.dominant.build.name if self.dominant else None,
            "undecided": self.undecided,
            "cycles": self.cycles,
            "not_worth_buying": self.not_worth_buying,
        }

    def _line(self, index: int) -> PanelLine:
        one = self.entrants[index]
        about = {"build": one.build.name, "points": one.build.points, "tier": one.tier}
        return PanelLine(
            self._letter(index),
            {"score": one.score}.get,
            {**about, "share": one.share, "undecided": self._is_undecided(index)},
            {key.title(): str(value) for key, value in about.items()},
            {"In the mixture": self._share_cell(index)} if self.tournament else {},
        )

    @property
    def _panel(self) -> Panel:
        score = Measure("score", "score" if self.tournament else "wins", MORE_IS_BETTER)
        return Panel("", [score], [self._line(index) for index in self.order], whose="the build")

    def _rows(self) -> Rows:
        return self._panel.rows(name_the_measure=False)

    def _matrix_rows(self) -> Rows:
        names = [entrant.build.name for entrant in self.entrants]
        return [
            {"build": names[i], "against": names[j], **self._matchup(i, j).to_dict()}
            for i in self.order
            for j in self.order
        ]

    def tables(self) -> Tables:
        return {"builds": self._rows, **({"matrix": self._matrix_rows} if self.tournament else {})}

    def cautions(self) -> list[str]:
        """The gear that every build was given, and whether the fight is too hard to tell builds apart."""
        lines, wielded = [], next(iter(self.ruleset.game.gear), "")  # what is wielded needs no label
        if fixed := [str(value) if key == wielded else f"{key} {value}" for key, value in self.search.gear.items()]:
            lines.append(f"Gear is fixed: {', '.join(fixed)}.")
        if not self.tournament and max(entrant.score.value for entrant in self.entrants) < 0.01:
            lines.append(HOPELESS_ALONE if self.alone else HOPELESS_PARTY)
        return lines

    def _about_the_kits(self) -> list[str]:
        best = [
            f"{kit} {percent_with_error(one.score)} (tier {one.tier})" for kit, one in self.best_of_each_kit.items()
        ]
        return [f"The best build with each: {'; '.join(best)}."] if len(best) > 1 else []

    def _notes(self) -> list[str]:
        search = self.search
        if not search.is_sample:
            opening = "The search was complete: of" if search.complete else "Of"
            covered = (
                f"{opening} {counted(search.market.legal, 'legal build')}, "
                f"{search.undominated:,} {'is' if search.undominated == 1 else 'are'} "
                "distinct and undominated, and all were played."
            )
        else:
            covered = (
                "The search was not complete: there are too many legal builds, "
                f"and a sample of {search.screened:,} undominated ones was played."
            )
        if search.screened > len(self.entrants):
            covered += f" Screening on other dice chose the {len(self.entrants)} finalists."
        notes = [*self._about_the_mixture(), *search.about_checks, covered, *self.cautions()]
        if self.not_worth_buying:
            notes.append(
                f"Not worth buying for this fight, by the leading builds: {listed(self.not_worth_buying, 20)}."
            )
        if self.tournament:
            circles = [" > ".join(map(self._letter, (*cycle, cycle[0]))) for cycle in self.tournament.cycles]
            notes.append(
                f"Rock, paper, scissors (each beats the next): {listed(circles, 4)}."
                if circles
                else "No rock-paper-scissors cycle is shown."
            )
        return notes

    def document(self) -> Document:
        letters = [self._letter(i) for i in self.order]
        blocks: list[Passage] = [self._panel.grid(text_columns=(0, 1))]
        if self.tournament and len(letters) > 1:
            matrix = [
                [self._letter(i), *("" if i == j else f"{100 * self._matchup(i, j).value:.0f}" for j in self.order)]
                for i in self.order
            ]
            blocks.append(Grid("Row against column, in %: wins, and half of the unresolved", ["", *letters], matrix))
        lead = [self.verdict, *self._about_the_kits()]
        return Document(f"{self.ruleset.game.title} builds", lead, [*blocks, Lines("", self._notes())], self.footer)

    def _matrix(self) -> Chart:
        letters = [self._letter(i) for i in self.order]
        values = [[self._matchup(i, j).value for j in self.order] for i in self.order]
        names = [f"{letter}: {entrant.build.name}" for letter, entrant in zip(letters, self.ranked, strict=True)]
        return Heat(
            self.verdict, names, letters, values, "", "Opponent", "Row's score: blue wins, red loses", diverging=True
        )

    def _scores(self) -> Chart:
        names = [entrant.build.name for entrant in self.ranked]
        chart = replace(self._panel.chart("score", self.verdict), labels=names)
        return replace(chart, reference=50, of_changes=True, shown=None) if self.tournament else chart

    def charts(self) -> Charts:
        return {**({"matrix": self._matrix} if self.tournament else {}), "scores": self._scores}

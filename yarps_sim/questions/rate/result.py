"""The ratings and budgets that `rate` found, and how far they can be trusted."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.rate.accuracy import Accuracy, ColumnScore, accuracy_of
from yarps_sim.questions.rate.fit import RatingScale
from yarps_sim.questions.rate.mixes import (
    BUDGETED,
    FEWEST_KINDS,
    HIGHEST,
    LOWEST,
    MOST_FOES,
    MOST_KINDS,
    Bout,
    total_of,
)
from yarps_sim.questions.rate.notes import MISLEADS
from yarps_sim.questions.rate.parties import Party
from yarps_sim.results.charts import Chart, Dots
from yarps_sim.results.document import Document, Grid, Lines, Passage
from yarps_sim.results.figures import GRAVITY
from yarps_sim.results.measures import Measure
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.results.result import Charts, Result, Rows, Tables, footer, provenance
from yarps_sim.stats.phrases import listed, percent_with_error

SCORES = (Measure("same_label", "same label"), Measure("within_one", "within one"))
COARSE = 25  # an overwhelming total below which one point is a large part of a label's range


@dataclass(frozen=True)
class Rating:
    name: str
    rating: float | None
    note: str


def _budget_rows(scale: RatingScale) -> Rows:
    return [
        {"party": party.name}
        | {label: total if math.isfinite(total) else None for label, total in zip(BUDGETED, totals, strict=True)}
        for party, totals in scale.budgets.items()
    ]


def _totals(budgets: Table) -> dict[str, str]:
    return {label.capitalize(): "–" if budgets[label] is None else f"{budgets[label]:,.6g}" for label in BUDGETED}


def _line(label: str, accuracy: Accuracy, cells: dict[str, str] | None = None) -> PanelLine:
    columns = {"of": label, "mixes": accuracy.mixes}
    return PanelLine(label, accuracy.figures().get, columns, cells or {})


def _in_words(accuracy: Accuracy) -> str:
    assert accuracy.same_label and accuracy.within_one
    same, near = percent_with_error(accuracy.same_label), percent_with_error(accuracy.within_one)
    return f"gives the label {same} of the time, and is within one label {near} of the time"


@dataclass(repr=False)
class Ratings(Result):
    parties: list[Party]
    source: str  # of the creatures, in words
    ratings: list[Rating]
    scale: RatingScale
    mixes: list[Bout]  # that the fit never saw
    mixes_wanted: int
    column: ColumnScore | None
    runs: int  # the most that one mix was given
    seed: int

    @cached_property
    def budgets(self) -> Rows:
        return _budget_rows(self.scale)

    @cached_property
    def accuracy(self) -> Accuracy:
        return accuracy_of(self.scale, self.mixes)

    def _accuracy_for(self, party: Party) -> Accuracy:
        return accuracy_of(self.scale, [bout for bout in self.mixes if bout.party is party])

    @property
    def footer(self) -> str:
        rulesets = [party.arena.encounter.rules for party in self.parties]
        return footer(f"{_mixes(len(self.mixes))} of up to {self.runs:,} runs", self.seed, *rulesets)

    def figures(self) -> Table:
        column = self.column and {
            "name": self.column.name,
            "budgets": _budget_rows(self.column.scale),
            "accuracy": self.column.accuracy.figures(),
            "accuracy_of_ratings": self.column.of_ratings.figures(),
            "missing": self.column.missing,
        }
        return {
            **provenance(self.runs, self.seed),
            "ratings": [vars(rating) for rating in self.ratings],
            "budgets": self.budgets,
            "accuracy": self.accuracy.figures(),
            "parties": [{"party": party.name, **self._accuracy_for(party).figures()} for party in self.parties],
            "column": column,
        }

    def _mix_row(self, bout: Bout) -> Table:
        row = {"party": bout.party.name, "foes": bout.words, "total": total_of(bout.foes, self.scale.ratings)}
        row |= {"label_of_total": self.scale.label(bout), "danger": bout.result.danger}
        if (column := self.column) and bout.foes.keys() <= column.scale.ratings.keys():
            row |= {
                "column_total": total_of(bout.foes, column.scale.ratings),
                "label_of_column": column.scale.label(bout),
            }
        return (
            row
            | {name: bout.result.measure(name).value for name in GRAVITY}
            | {"runs": bout.result.runs, "plan": bout.plan}
        )

    @property
    def _by_party(self) -> Panel:
        pairs = zip(self.parties, self.budgets, strict=True)
        lines = [_line(party.name, self._accuracy_for(party), _totals(budgets)) for party, budgets in pairs]
        return Panel("Party", SCORES if self.mixes else (), lines, unknown="–")

    @property
    def _by_column(self) -> Panel:
        column = self.column
        lines = [_line(column.name, column.accuracy), _line("Fitted ratings", column.of_ratings)] if column else []
        return Panel("Sum of", SCORES, lines, unknown="–")

    def tables(self) -> Tables:
        return {
            "ratings": lambda: [dict(vars(rating)) for rating in self.ratings],
            "budgets": lambda: self.budgets,
            "accuracy": lambda: self._by_party.rows() + self._by_column.rows(),
            "mixes": lambda: list(map(self._mix_row, self.mixes)),
        }

    def _chart(self) -> Chart:
        labels = [one for one in LABELS if one != "stalemate" or any(b.result.danger == one for b in self.mixes)]
        right, wrong = list[tuple[float, str]](), list[tuple[float, str]]()
        for bout in self.mixes:
            total = 100 * total_of(bout.foes, self.scale.shares(bout.party))
            (wrong if bout.labels_off(self.scale.label(bout)) else right).append((total, bout.result.danger))
        is_alone = len(self.parties) == 1
        return Dots(
            f"The sum gives the label of {len(right):,} of {_mixes(len(self.mixes))} that the fit never saw",
            labels[::-1],
            {"The sum gives its label": right, "It does not": wrong},
            "A mix's total" if is_alone else "A mix's total, where 100 is overwhelming for its party",
            "Danger, when it is played",
            self.scale.budgets[self.parties[0]] if is_alone else (),
            "Budgets",
        )

    def charts(self) -> Charts:
        return {"totals": self._chart} if self.mixes else {}

    @property
    def verdict(self) -> list[str]:
        first, whom = self.budgets[0], "this party" if len(self.parties) == 1 else "the first party"
        budgets = listed([f"{label} from {first[label]}" for label in BUDGETED])
        lines = [f"Add up the foes' ratings. For {whom}, a fight is {budgets}."]
        if self.mixes:
            lines.append(f"On {_mixes(len(self.mixes))} that the fit never saw, the sum {_in_words(self.accuracy)}.")
        else:
            lines.append("The sum was not tested on any mix.")
        if (column := self.column) and column.accuracy.same_label and column.of_ratings.same_label:
            theirs, ours = (
                percent_with_error(one) for one in (column.accuracy.same_label, column.of_ratings.same_label)
            )
            lines.append(
                f"With the budgets that suit each best, the sum of {column.name} gives the label {theirs} of the time, "
                f"and the sum of these ratings {ours}."
            )
        return lines

    def _rating_grid(self) -> Grid:
        """By name, in two halves side by side."""
        cells = [
            [one.name + (" *" if one.note else ""), "–" if one.rating is None else f"{one.rating:,}"]
            for one in sorted(self.ratings, key=lambda one: fold(one.name))
        ]
        half = (len(cells) + 1) // 2
        rows = [left + right for left, right in zip_longest(cells[:half], cells[half:], fillvalue=["", ""])]
        return Grid(f"Ratings of {self.source}", ["Creature", "Rating"] * 2, rows, (0, 2))

    def _about_the_column(self) -> list[Passage]:
        if not (column := self.column):
            return []
        budgets = [[row["party"], *_totals(row).values()] for row in _budget_rows(column.scale)]
        notes = ["Those budgets were chosen on the mixes that score them, which flatters both sums."]
        if column.missing:
            notes.append(f"Left out, with their mixes, for no number under {column.name}: {listed(column.missing)}.")
        return [
            self._by_column.grid(f"Each with its best budgets, on the same {_mixes(column.accuracy.mixes)}"),
            Grid(f"The best budgets in {column.name}", ["Party", *map(str.capitalize, BUDGETED)], budgets),
            Lines("", notes),
        ]

    def _notes(self) -> list[str]:
        notes = [
            f"* {one.name}: {one.note}" for one in sorted(self.ratings, key=lambda one: fold(one.name)) if one.note
        ]
        if self.mixes and not any(MISLEADS in one.note for one in self.ratings):
            notes.append("No creature stood out for making the sum mislead. More mixes may show one.")
        if self.mixes:
            notes.append(
                f"The mixes have {FEWEST_KINDS} to {MOST_KINDS} kinds and up to {MOST_FOES} foes, and total "
                f"{LOWEST:.0%} to {HIGHEST:.0%} of overwhelming. Each is a plain fight, for fresh heroes."
            )
        if low := [party.name for party, totals in self.scale.budgets.items() if totals[0] < LOWEST * totals[-1]]:
            whose = "" if len(low) == len(self.parties) else f" for {listed(low, 3)}"
            notes.append(f"Budgets below {LOWEST:.0%} of overwhelming were not tested{whose}. Take them as rough.")
        if small := [party.name for party, totals in self.scale.budgets.items() if totals[-1] < COARSE]:
            notes.append(
                f"Whole ratings are coarse beside the budgets of {listed(small, 3)}. "
                "Give the weakest party first, for a finer scale."
            )
        if self.mixes_wanted and not self.mixes:
            notes.append("No mix of two kinds or more, with a total near the budgets, could be made from these.")
        elif len(self.mixes) < 0.8 * self.mixes_wanted:
            notes.append(
                f"Only {len(self.mixes):,} of {_mixes(self.mixes_wanted)} could be made from these creatures, "
                "so their totals may be spread unevenly."
            )
        return notes

    def document(self) -> Document:
        blocks = [
            self._by_party.grid("The total from which a fight has each label", text_columns=(0,)),
            self._rating_grid(),
            Lines("", self._notes()),
            *self._about_the_column(),
        ]
        return Document(
            f"{self.parties[0].arena.encounter.rules.game.title} ratings", self.verdict, blocks, self.footer
        )


def _mixes(count: int) -> str:
    return "1 mix" if count == 1 else f"{count:,} mixes"

"""A measure: what it is called, its unit and scale, and which way it does harm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from yarps_sim.results.figures import NAMES, measure_name
from yarps_sim.results.marks import HUNDREDTHS, Marked, Storage, Unit
from yarps_sim.stats.conditions import IN_ROUNDS
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import amount, capitalised, percent, percent_with_error, signed

MORE_IS_WORSE, NEITHER, MORE_IS_BETTER = 1, 0, -1
WINS = ("party", "foes_down", "foes_fled", "objective_met")
OF_NO_SIDE = (*IN_ROUNDS, "comeback", "damage_share", "falls_first")
LEVEL_UNITS: dict[Unit, Unit] = {"percentage points": "share", "per cent": "per cent"}  # any other is an amount


@dataclass(frozen=True)
class Measure:
    """`Measure.of` knows a fight's measures. An answer declares any other, such as a price."""

    name: str  # in JSON and in frames
    words: str  # in a sentence
    harm: int = NEITHER
    unit: Unit = "percentage points"  # of a change in it
    form: Callable[[Estimate], str] | None = None  # for one that is written in a way of its own

    @classmethod
    def of(cls, name: "str | Measure") -> "Measure":
        """A measure of a fight, such as `defeat` or `Mira.dead`."""
        if isinstance(name, Measure):
            return name
        if name == "first_strike":  # a gap between two chances, even as a level
            return cls(name, NAMES[name], form=signed)
        if name in WINS:
            return cls(name, NAMES[name], MORE_IS_BETTER)
        harm = NEITHER if name.rpartition(".")[2] in OF_NO_SIDE else MORE_IS_WORSE
        return cls(name, measure_name(name), harm, "rounds" if name in IN_ROUNDS else "percentage points")

    @classmethod
    def amount(cls, words: str) -> "Measure":
        """A plain number, such as a price, which goes by its words."""
        return cls(words, words, NEITHER, "change")

    @property
    def heading(self) -> str:
        return capitalised(self.words)

    @property
    def is_share(self) -> bool:
        return self.unit in HUNDREDTHS

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    def level(self, figure: Estimate) -> str:
        """Such as "12.5% ±0.3" or "4.20 ±0.02"."""
        if self.form:
            return self.form(figure)
        return percent_with_error(figure) if self.is_share else amount(figure)

    def brief(self, figure: Estimate) -> str:
        """A level without its error: "12.5%" or "4.2"."""
        return percent(figure) if self.is_share else f"{figure.value:.1f}"

    def change(self, difference: Estimate) -> str:
        """Such as "+1.2 ±0.3", for a table whose title gives the unit."""
        if self.form:
            return self.form(difference)
        is_relative = self.unit == "per cent" and difference.half_width
        return signed(difference, self.scale) + ("%" if is_relative else "")

    def change_in_words(self, difference: Estimate) -> str:
        """Such as "+1.2 ±0.3 points"."""
        return self.change(difference) + {"percentage points": " points", "rounds": " rounds"}.get(self.unit, "")

    def told(self, difference: Estimate) -> str:
        """Such as "party wins +1.2 ±0.3 points" or "rounds +0.20 ±0.02"."""
        write = self.change if self.words == self.unit else self.change_in_words
        return f"{self.words} {write(difference)}"

    def axis(self, of_changes: bool) -> str:
        if not of_changes:
            return f"{self.heading} (%)" if self.is_share else self.heading
        if self.unit in (self.words, "change"):
            return f"Change in {self.words}"
        return f"Change in {self.words} ({self.unit})"

    def marked_level(self, figure: Estimate | None) -> Marked:
        return Marked(figure, LEVEL_UNITS.get(self.unit, "amount"), self._storage)

    def marked_change(self, difference: Estimate | None) -> Marked:
        return Marked(difference, self.unit, self._storage)

    @property
    def _storage(self) -> Storage:
        """A report does not store the foes' wins, since `defeat` repeats them."""
        return Storage.DETAIL if self.name == "foes" else Storage.STORED


def marked_measures(estimates: Mapping[str, Estimate]) -> dict[str, Marked]:
    """Marks a fight's measures, given by name."""
    return {name: Measure.of(name).marked_level(figure) for name, figure in estimates.items()}


def marked_differences(estimates: Mapping[str, Estimate]) -> dict[str, Marked]:
    """Marks the differences that a variant makes to a fight's measures."""
    return {name: Measure.of(name).marked_change(figure) for name, figure in estimates.items()}

"""The measures of a whole game, beside those of one fight."""

from collections.abc import Mapping

from yarps_sim.results.marks import Marked
from yarps_sim.results.measures import MORE_IS_BETTER, Measure
from yarps_sim.stats.estimates import Estimate

GAIN, RETUNED_ROUNDS = "gain", "retuned_rounds"
SWINGINESS, BUILD_SHIFT, ROLE_GAP = "swinginess", "build_shift", "role_gap"
WIDEST, TOO_FEW = 0.45, "too few fights"  # an interval that wide allows almost any gap


def _with_both_ends(figure: Estimate) -> str:
    """The largest of several gaps has a lopsided interval."""
    return f"{100 * figure.value:.1f} ({100 * figure.low:.1f}–{100 * figure.high:.1f})" if figure.half_width else "0"


class Gap(Measure):
    """A gap between two chances, so that even its level is in points."""

    def level(self, figure: Estimate) -> str:
        return _with_both_ends(figure) if figure.half_width < WIDEST else TOO_FEW

    def change(self, difference: Estimate) -> str:
        if difference.half_width >= WIDEST:
            return TOO_FEW
        value, low, high = (100 * end for end in (difference.value, difference.low, difference.high))
        return f"{value:+.1f} ({low:+.1f} to {high:+.1f})" if difference.half_width else "0"


OF_A_GAME = {
    measure.name: measure
    for measure in (
        Measure(GAIN, "party wins", MORE_IS_BETTER),  # with half of the unresolved
        Measure(RETUNED_ROUNDS, "retuned rounds", unit="rounds"),
        Measure(SWINGINESS, "swinginess", unit="per cent"),
        Measure(BUILD_SHIFT, "build shift", form=_with_both_ends),
        Gap(ROLE_GAP, "role gap"),
    )
}


def measure_called(name: str) -> Measure:
    return OF_A_GAME.get(name) or Measure.of(name)


def marked_levels(figures: Mapping[str, Estimate | None]) -> dict[str, Marked]:
    return {name: measure_called(name).marked_level(figure) for name, figure in figures.items()}


def marked_changes(figures: Mapping[str, Estimate | None]) -> dict[str, Marked]:
    return {name: measure_called(name).marked_change(figure) for name, figure in figures.items()}

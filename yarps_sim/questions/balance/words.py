"""How `balance` names and prints its measures."""

from yarps_sim.questions.balance.measures import BUILD_SHIFT, SWINGINESS
from yarps_sim.results.figures import NAMES
from yarps_sim.results.marks import Marked, Unit
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import amount, capitalised, decimals, percent_with_error, signed

UNKNOWN = "unknown"
TOPICS = {  # in a sentence on what drives each
    "rounds": "length",
    "party": "the party's wins",
    "any_down": "going down",
    "any_death": "deaths",
    SWINGINESS: "swinginess",
}


def name_of(measure: str) -> str:
    return NAMES.get(measure, measure.replace("_", " "))


def heading(measure: str) -> str:
    return capitalised(name_of(measure))


def scale_of(measure: str) -> int:
    return 1 if measure == "rounds" else 100


def unit_of(measure: str) -> Unit:
    """The unit of a change in that measure."""
    if measure == SWINGINESS:
        return "per cent"
    return "rounds" if measure == "rounds" else "percentage points"


def level(measure: str, figure: Estimate | None) -> str:
    if figure is None:
        return UNKNOWN
    return amount(figure) if measure == "rounds" else percent_with_error(figure)


def change(measure: str, figure: Estimate | None) -> str:
    if figure is None:
        return UNKNOWN
    if measure == BUILD_SHIFT and figure.half_width:  # its interval is lopsided
        return f"{100 * figure.value:.1f} ({100 * figure.low:.1f}–{100 * figure.high:.1f})"
    return signed(figure, scale_of(measure)) + ("%" if measure == SWINGINESS and figure.half_width else "")


def rounded_like(measure: str, value: float, other: Estimate) -> str:
    """A change with no interval, given to as many decimals as another figure is."""
    scale = scale_of(measure)
    places = decimals(scale * other.value, scale * other.half_width)
    return f"{scale * value:+.{places}f}" + ("%" if measure == SWINGINESS else "")


def change_with_unit(measure: str, figure: Estimate | None) -> str:
    unit = {"rounds": " rounds", SWINGINESS: ""}.get(measure, " points")
    return change(measure, figure) + (unit if figure else "")


def marked_changes(figures: dict[str, Estimate | None]) -> dict[str, Marked]:
    return {name: Marked(figure, unit_of(name)) for name, figure in figures.items()}


def marked_levels(figures: dict[str, Estimate | None]) -> dict[str, Marked]:
    units: dict[str, Unit] = {"rounds": "amount", SWINGINESS: "per cent"}
    return {name: Marked(figure, units.get(name, "share")) for name, figure in figures.items()}

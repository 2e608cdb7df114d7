"""The large harms of a change. A ranking by one measure would hide them, so every ranking states them too."""

from collections.abc import Iterator, Mapping

from yarps_sim.results.figures import HAPPENS
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed, signed

LARGE = 0.05
WORSE = {"party": -1, "any_death": 1, "wipe": 1, "any_down": 1, "unresolved": 1}  # the way in which each gets worse


def large_harms(difference: Mapping[str, Estimate]) -> list[str]:
    """The measures that get worse by five points or more, with an interval that excludes 0.

    There is no correction for the number of tests, because a missed harm costs more than a false alarm.
    """
    found = [
        name
        for name, way in WORSE.items()
        if name in difference and difference[name].sign == way and abs(difference[name].value) >= LARGE
    ]
    # A party that loses more often also falls more often, which need not be said.
    return [name for name in found if "party" not in found or name not in ("wipe", "any_down")]


def harm_lines(differences: Mapping[str, Mapping[str, Estimate]]) -> Iterator[str]:
    """A sentence for each measure, with every variant that harms it greatly, the worst first."""
    for measure, way in WORSE.items():
        harmful = {name: gap[measure] for name, gap in differences.items() if measure in large_harms(gap)}
        worst_first = sorted(harmful, key=lambda name: -abs(harmful[name].value))
        if found := [f"{name} ({signed(harmful[name])} points)" for name in worst_first]:
            often = "more often" if way > 0 else "less often"
            yield f"Large harm: {HAPPENS[measure]} {often} with {listed(found, len(found))}."

"""The large harms of a change. A ranking by one measure would hide them, so every ranking states them too."""

from collections.abc import Callable, Collection, Iterator, Mapping

from yarps_sim.results.figures import HAPPENS, NAMES
from yarps_sim.results.measures import Measure
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import listed, percent, signed

LARGE = 0.05
WORSE = {name: Measure.of(name).harm for name in ("party", "any_death", "wipe", "any_down", "unresolved")}


def baseline_in_words(estimate: Callable[[str], Estimate]) -> str:
    """The figures that the harms start from."""
    chances = [f"{NAMES[name]} {percent(estimate(name))}" for name in ("party", "any_down", "any_death")]
    return f"Baseline: {', '.join(chances)}, {estimate('rounds').value:.1f} rounds."


def is_a_rule(base: Scenario, changed: Scenario) -> bool:
    """Whether a variant changes the game, and leaves the sides and their encounters as they were."""
    keys = {*base.data, *changed.data} - {"rules", "traits", "title"}
    return all(base.data.get(key) == changed.data.get(key) for key in keys)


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


def harm_lines(differences: Mapping[str, Mapping[str, Estimate]], rules: Collection[str]) -> Iterator[str]:
    """A sentence for each measure, with every variant that makes it much worse, the worst first.

    Only in a ranking of `rules` is that called a harm. Another orc is meant to hurt the party.
    """
    ranked = {name: gap for name, gap in differences.items() if name in rules and len(rules) > 1}
    others = {name: gap for name, gap in differences.items() if name not in ranked}
    for label, some in (("Large harm", ranked), ("Large change", others)):
        for measure, way in WORSE.items():
            worse = {name: gap[measure] for name, gap in some.items() if measure in large_harms(gap)}
            worst_first = sorted(worse, key=lambda name: -abs(worse[name].value))
            if found := [f"{name} ({signed(worse[name])} points)" for name in worst_first]:
                often = "more often" if way > 0 else "less often"
                yield f"{label}: {HAPPENS[measure]} {often} with {listed(found, len(found))}."

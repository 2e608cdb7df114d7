"""Which figures come from a search or a fit. Methods change, so another release cannot check these."""

from itertools import pairwise

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.reporting.study.lookup import steps_to
from yarps_sim.reporting.study.sections import Section

# In any answer, all that lies under one of these keys.
SEARCHED_KEYS = ("focus", "better_play", "worst_case", "readings", "fair_price", "rate", "at_least", "at_most")
# The questions that are searches, each with the keys of the plain fights in its answer.
SEARCHES = {
    "tune": (),
    "adjust": ("baseline",),
    "suggest": (),
    "rate": (),
    "tactics": ("careless", "usual"),
    "builds": (),
    "balance": (),
    "playtest": (),
    "prices": (),
}


def _own_words(section: Section, path: str) -> list[str]:
    """The parts of a path that the author did not choose, who may well call a variant `focus`."""
    try:
        steps = steps_to(section.figures, path)
    except InputError:
        return list(map(fold, path.split(".")))  # today's answer has no such figure to go by
    rows = [row.node["name"] for step, row in pairwise(steps) if step.key == "what_if"]
    return [*(step.key for step in steps), *rows]


def searched_part(section: Section, path: str) -> str:
    """The key of the search or fit that the figure at this path comes from, or "" for a plain figure."""
    command, keys = section.question.command, [fold(key) for key in path.split(".")]
    if command in SEARCHES and keys[0] not in SEARCHES[command]:
        return keys[0]
    return next((key for key in keys if key in SEARCHED_KEYS and key in _own_words(section, path)), "")

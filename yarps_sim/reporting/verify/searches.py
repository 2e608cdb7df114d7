"""Which figures come from a search or a fit. Methods change, so another release cannot check these."""

from yarps_sim.base.names import fold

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


def searched_part(command: str, path: str) -> str:
    """The key of the search or fit that the figure at this path comes from, or "" for a plain figure."""
    keys = [fold(key) for key in path.split(".")]
    if command in SEARCHES and keys[0] not in SEARCHES[command]:
        return keys[0]
    return next((key for key in keys if key in SEARCHED_KEYS), "")

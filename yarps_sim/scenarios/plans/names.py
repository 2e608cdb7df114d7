"""How a sentence on play names combatants and tactics."""

import re

from yarps_sim.combat.shape import FOES
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.stats.phrases import plural

WHO = ("heroes", "foes")
TACTIC_IN_WORDS = {
    "random": "pick at random",
    "first": "go for the first in the file",
    "weakest": "pick on the weakest",
    "strongest": "go for the strongest",
}
TITLES = "lord|lady|sir|dame|king|queen|prince|princess|captain|brother|sister|father|mother"
# As in "The Hag", "Lord Oda", "St. Odo", "Vex's Hound" and "Grok the Mighty".
TAKES_NO_ARTICLE = re.compile(rf"(the|{TITLES}|\w+\.|\S+'s) (?!of )|\S+ the ", re.IGNORECASE)


def called(name: str, encounter: Encounter, side: int) -> str:
    """A name as a sentence has it: "Mira", "the Ogre" or "the Orcs"."""
    group = next((group for group in encounter.sides[side] if group.name == name), None)
    if group and group.sheet.count > 1:
        return f"the {plural(name)}"
    return f"the {name}" if group and side == FOES and not TAKES_NO_ARTICLE.match(name) else name

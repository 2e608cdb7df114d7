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
# A word alone does not show whether it is somebody's own name, and "go for Ghast" reads better than "go for the Vex".
COMMON_NOUNS = frozenset(
    """
    acolyte adder archer ashigaru assassin axeman bandit bat bear beast boar bodyguard boss brigand brute caller
    captain champion chanter chief chieftain commander crossbowman cultist demon devil dog dragon drake duellist dwarf
    elemental elf fighter ghost ghoul giant gnoll goblin golem guard guardian hag hexer hobgoblin horror hound hunter
    imp jailer king knight kobold leader lich lord mage master mercenary minotaur monk monster moth mummy necromancer
    ninja ogre oni orc peasant pirate priest priestess pylon queen raider rat rival ronin runner samurai scout
    sentinel sentry sergeant serpent shade shaman shieldman shrike singer skeleton slinger snake soldier sorcerer
    spearman spider spirit swordsman thief thug troll turnkey vampire walker warlord warrior wight wisp witch wizard
    wolf wraith wyvern zombie
    """.split()  # noqa: SIM905
)


def _takes_an_article(name: str) -> bool:
    noun = re.split(r"[\s_]", name.lower().partition(" of ")[0])[-1]
    return noun in COMMON_NOUNS and not TAKES_NO_ARTICLE.match(name)


def called(name: str, encounter: Encounter, side: int) -> str:
    """A name as a sentence has it: "Mira", "the Ogre" or "the Orcs"."""
    group = next((group for group in encounter.sides[side] if group.name == name), None)
    if group and group.sheet.count > 1:
        return f"the {plural(name)}"
    return f"the {name}" if group and side == FOES and _takes_an_article(name) else name

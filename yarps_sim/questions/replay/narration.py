"""The events of any game's fight, in words. A game tells its own attacks and magic."""

from typing import Any

from yarps_sim.combat.shape import PARTY
from yarps_sim.engine.simulate.listeners import Event
from yarps_sim.games.api.game import Game
from yarps_sim.games.traits.condition_words import condition_in_words
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.stats.conditions import ENDINGS
from yarps_sim.stats.phrases import capitalised, counted

WINNERS = ("The party wins", "The foes win", "Nobody wins")
WHY_IT_ENDS = {
    "foes_down": "The party wins: no foe is left standing.",
    "foes_fled": "The party wins: the foes are driven off.",
    "party_down": "The foes win: no hero is left standing.",
    "party_fled": "The foes win: the party is driven off.",
    "unresolved": "Nobody wins: the fight is unresolved.",
}
GOES_ON = " That does not end the day."
CHECKS = {"hazard": "the check", "surprise": "the check for surprise", "avoid": "the check to avoid it"}
LINES = {
    "rises": "{target} is up again.",
    "dies": "{target} is dead.",
    "renewed": "The rest resets {trait}.",
    "joins": "{actor} joins the fight.",
    "flees": "{actor} flees.",
    "helpless": "{actor} cannot act.",
    "out of reach": "{actor} can reach nobody.",
    "suffers": "{actor} takes {damage} damage ({left} left).",
    "hook": "By the house rule {rule}, {target}'s {name} goes from {before} to {after}.",
}
BY_A_TRAIT = {
    "changes": "in the attack on {target}, {name} goes from {before} to {after}",
    "sets": "{target}'s {name} goes from {before} to {after}",
    "hurts": "{target} takes {amount} damage ({left} left)",
    "heals": "{target} heals {amount} (now {left})",
    "strikes": "{actor} makes an extra attack",
    "summons": "{actor} summons {target}, who will join in the next round",
    "rerolls": "{target}'s roll of {first} is made again and gives {second}, so {kept} counts",
    "applies": "{target} is {condition} for {turns}",
    "removes": "{target} is no longer {condition}",
    "ends turn": "{actor} does nothing else in this turn",
    "resists": "{actor} resists being {condition}",
    "resists a spell": "{actor} resists the spell",
    "intercepts": "{actor} takes the attack in {target}'s place",
    "flees": "{actor} flees",
    "turns to flee": "{actor} turns to flee",
}


def _as_a_state(condition: str) -> str:
    """A condition in words that can follow "Mira is"."""
    if condition.endswith(("ed", "ing", "asleep")):
        return condition
    return f'under "{condition}"'


def _words(event: Event) -> dict[str, Any]:
    """What a line is filled in with."""
    words = {name: fact.replace("_", " ") if isinstance(fact, str) else fact for name, fact in event.facts.items()}
    words["actor"], words["target"] = (member.name if member else "" for member in (event.actor, event.target))
    if "turns" in words:
        words["turns"] = counted(event.facts["turns"], "turn")
    if "condition" in words:
        words["condition"] = _as_a_state(words["condition"])
    return words


def _by_a_trait(event: Event) -> str:
    """Describe what a trait did. Its owner is named only if the line is about someone else."""
    words, line = _words(event), BY_A_TRAIT[event.facts["what"]]
    trait, deed = words["trait"], line.format(**words)
    if line.startswith("{actor}") or (line.startswith("{target}") and event.target == event.actor):
        return f"{capitalised(trait)}: {deed}."
    return f"{words['actor']}'s {trait}: {deed}."


def _ending(event: Event, encounter: Encounter) -> str:
    ending, given = ENDINGS[event.facts["ending"]], encounter.circumstances
    if event.facts["nobody_stands"]:
        return "Nobody of the party is on their feet, and so the day ends."
    if event.facts["loses"] and given.loses:
        return f"The party fails, because {given.loses.words}."
    if encounter.hazard and encounter.hazard.needs and not event.facts["avoided"] and ending != "party_down":
        passes = f"{counted(event.facts['passes'], 'check')} passed, and it needs {encounter.hazard.needs}"
        return f"The party {'gets through' if ending == 'objective_met' else 'fails'}: {passes}."
    if encounter.is_skipped:
        return "The party moves on." if encounter.is_a_pause else "It is skipped."
    if event.facts["avoided"]:
        return "The party avoids it."
    if encounter.hazard:
        return "The party gets through." if ending == "objective_met" else "Nobody of the party is left standing."
    if ending == "objective_met" and given.wins:
        return f"The party wins, because {given.wins.words}."
    return WHY_IT_ENDS[ending]


def in_words(event: Event, game: Game[Any, Any], encounter: Encounter) -> str:
    words = _words(event)
    if event.kind == "outcome":
        return _ending(event, encounter) + (
            GOES_ON if event.facts["goes_on"] and event.facts["outcome"] != PARTY else ""
        )
    if event.kind == "passed over" and (only_if := encounter.circumstances.only_if):
        return f"It is passed over, since it is played only if {condition_in_words(only_if.text)}."
    if event.kind == "falls":
        return f"{words['target']} is {'dead' if words['dead'] else 'down'}."
    if event.kind in ("hazard", "check"):
        return f"{words['actor'] or 'The party'} {'passes' if words['passed'] else 'fails'} {CHECKS[words['check']]}."
    if event.kind == "trait" and event.facts["what"] in BY_A_TRAIT:
        return _by_a_trait(event)
    if event.kind in LINES:
        return LINES[event.kind].format(**words)
    return game.narrate(event)

"""The events of any game's fight, in words. A game tells its own attacks and magic."""

from typing import Any

from yarps_sim.engine.listeners import Event
from yarps_sim.fighting.combat import OUTCOMES, UNRESOLVED
from yarps_sim.games.game import Game
from yarps_sim.stats.phrases import counted

ENDINGS = ("The party wins", "The foes win", "Nobody wins")
LINES = {
    "rises": "{target} is up again.",
    "joins": "{actor} joins the fight.",
    "flees": "{actor} flees.",
    "suffers": "{actor} takes {damage} damage.",
}
BY_A_TRAIT = {
    "changes": "{name} goes from {before} to {after}",
    "sets": "{target}'s {name} goes from {before} to {after}",
    "hurts": "{target} takes {amount} damage",
    "heals": "{target} heals {amount}",
    "strikes": "{actor} strikes",
    "applies": "{target} is {condition} for {turns}",
    "removes": "{target} is no longer {condition}",
    "ends turn": "it takes the place of {actor}'s action",
    "resists": "{actor} resists",
    "intercepts": "{actor} takes the attack in {target}'s place",
    "flees": "{actor} flees",
}


def _ending(event: Event, is_hazard: bool) -> str:
    outcome = event.facts["outcome"]
    if outcome == UNRESOLVED:
        return "Nobody wins: the fight is unresolved."
    if is_hazard:
        return "The party gets through." if OUTCOMES[outcome] == "party" else "Nobody of the party is left standing."
    loser = OUTCOMES[1 - outcome]
    if event.facts[loser]:
        return f"{ENDINGS[outcome]}. Retreat of the {loser}."
    return f"{ENDINGS[outcome]}."


def in_words(event: Event, game: Game[Any, Any], is_hazard: bool) -> str:
    facts = event.facts
    actor, target = (member.name if member else "" for member in (event.actor, event.target))
    if event.kind == "outcome":
        return _ending(event, is_hazard)
    if event.kind == "falls":
        return f"{target} is {'dead' if facts['dead'] else 'down'}."
    if event.kind == "hazard":
        return f"{actor} {'passes' if facts['passed'] else 'fails'} the check."
    if event.kind == "trait":
        words = facts | {"actor": actor, "target": target}
        if "turns" in facts:
            words["turns"] = counted(facts["turns"], "turn")
        return f"{actor}'s {facts['trait'].replace('_', ' ')}: {BY_A_TRAIT[facts['what']].format(**words)}."
    if event.kind in LINES:
        return LINES[event.kind].format(actor=actor, target=target, **facts)
    return game.narrate(event)

"""An Eldritch fight's events in words."""

from yarps_sim.engine.simulate.listeners import Event
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL

LINES = {
    "cast": "{actor} casts {spell} ({points} spell points left).",
    "maintain": "{actor} keeps up the hold ({points} spell points left).",
    "release": "{actor}'s hold ends.",
    "influence": "{target} is held.",
    "curse": "{target}'s threat is {amount} lower from now on.",
    "transmute": "{target}'s armour counts no longer.",
    "banish": "{target} is banished.",
    "conjure": "{target} will join in the next round.",
    "augment": "{target}'s threat is {amount} higher from now on.",
    "fortify": "{target}'s armour is {amount} higher from now on.",
    "protect": "{target} adds {amount} to Deflect.",
    "restore": "{target} regains {amount} Toughness (now {left}).",
    "obscure": "Threat against {target} is {amount} lower from now on.",
    "perceive": "No enemy of {actor} is obscured now.",
    "travel": "{target} leaves the fight.",
    "sacrifice": "{actor} sacrifices a D{sides} of the chain, and has Weaponry {weaponry}.",
    "split_attack": "{actor} splits the attack among {dice} enemies.",
}


def _attack(actor: str, target: str, event: Event) -> str:
    facts, steps = event.facts, []
    for pool in EVERY_POOL:
        if facts.get(f"{pool}_took"):
            name = "their active pool" if pool == "active" else pool.title()
            steps.append(f"{name} takes {facts[f'{pool}_took']} ({facts[f'{pool}_left']} left)")
    if facts["stopped"]:
        steps.append(f"armour stops {facts['stopped']}")
    steps.append(f"{facts['damage']} off Toughness ({facts['left']} left)" if facts["damage"] else "no harm")
    weapon = f" with {facts['weapon']}" if facts["weapon"] else ""
    return f"{actor} attacks {target}{weapon}, threat {facts['threat']}: {', '.join(steps)}."


def narrate(event: Event) -> str:
    assert event.actor
    actor, target, facts = event.actor.name, event.target.name if event.target else "", event.facts
    if event.kind == "attack":
        return _attack(actor, target, event)
    if event.kind == "disarm":
        against = f"Weaponry {facts['against']}" if facts["by"] == "pool" else facts["against"]
        result = "succeeds" if facts["roll"] > facts["against"] else "fails"
        return f"{actor} tries to disarm {target}, {facts['roll']} against {against}, and {result}."
    if event.kind == "resist":
        result = "it takes hold" if facts["power"] > facts["resilience"] else "it fails"
        return f"Power {facts['power']} against {target}'s Resilience {facts['resilience']}: {result}."
    if event.kind == "carried":
        if facts["toughness"] <= 0:
            return f"{actor} is {'dead' if facts['dead'] else 'still down'}."
        points = f" and {facts['spell_points']} spell points" if facts["spell_points"] else ""
        return f"{actor} has Toughness {facts['toughness']}{points}."
    return LINES[facts["what"] if event.kind == "trait" else event.kind].format(actor=actor, target=target, **facts)

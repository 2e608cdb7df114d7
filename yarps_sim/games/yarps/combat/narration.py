"""A YARPS fight's events in words."""

from yarps_sim.engine.simulate.listeners import Event

AFTERWARDS = {
    "recovers": "gets first aid, and recovers",
    "badly_hurt": "gets first aid, but fails the Health check and is badly hurt",
    "untended": "lies untended",
}


def narrate(event: Event) -> str:
    assert event.actor
    actor, facts = event.actor.name, event.facts
    if event.kind == "carried":
        return f"{actor} is out." if facts["out"] else f"{actor} can take {facts['left']} more."
    if event.kind != "attack":
        return f"{actor} {AFTERWARDS[event.kind]}."
    assert event.target
    target = event.target.name
    if len(event.actor.group.conduct.every_attack) > 1:
        target += f" with {facts['weapon']}"
    if not facts["hit"]:
        return f"{actor} attacks {target} and misses."
    if not facts["damage"]:
        return f"{actor} hits {target}, and does no harm."
    if facts["critical"]:
        return f"{actor} attacks {target}: a critical success."
    return f"{actor} hits {target}, who can take {facts['left']} more." if facts["left"] else f"{actor} hits {target}."

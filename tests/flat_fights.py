"""Fights in either game in which nothing is left to chance."""

import pytest

import yarps_sim as ys

LIFE = {"eldritch": "toughness", "yarps": "hits_left"}
both_games = pytest.mark.parametrize("system", LIFE)


def one(system, life, speed, hits=False, **more):
    """The higher `speed` goes first. His attack does 1 for certain, or nothing."""
    if system == "eldritch":
        return {"attack": str(int(hits)), "hit_points": life, "phase": f"D{2 + 2 * speed}", "target": "first", **more}
    kit = {"weapon": "stick", "armour": "shirt", "attack_modifier": int(hits), "target": "first"}
    return kit | {"hits_to_down": life, "attributes": {"Speed": speed}, **more}


def fight(system, party, foes, rounds=1, **more):
    rules = {"max_rounds": rounds, "party_plans": False}
    if system == "yarps":
        rules |= {"resolution": {"roll": "0", "against": "0"}, "weapons": {"stick": 0}, "armour": {"shirt": 0}}
    return {"system": system, "rules": rules, "party": party, "foes": foes, **more}


def told(table):
    return [event["text"] for event in ys.replay(table, 0).events]

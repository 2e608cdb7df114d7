"""Fights with a story, which a rule of thumb plays badly. Each is tuned to be lost 5% to 60% of the time."""

import random
from functools import cache

import yarps_sim as ys

STORIES = ("summoner", "leader", "ritual", "escort", "extra attacks", "doorway", "plain")
LEAST_LOST, MOST_LOST = 0.05, 0.6
SPELLS = [
    {"name": "Bolt", "effect": "harm", "cost": 1},
    {"name": "Blast", "effect": "harm", "attack_kind": "area", "targets": 3, "cost": 4},
    {"name": "Mend", "effect": "restore"},
    {"name": "Might", "effect": "augment"},
    {"name": "Bark", "effect": "fortify"},
    {"name": "Hex", "effect": "curse"},
    {"name": "Hold", "effect": "influence"},
    {"name": "Mist", "effect": "obscure"},
]
RANKS = ["Poor", "Mediocre", "Fair", "Good", "Great", "Superb"]


def _eldritch_party(rng):
    def fighter(weapon, chain):
        dice = (rng.choice(["D6", "D8"]) for _ in range(3))
        abilities = [chain.format(next(dice), next(dice)), f"Endurance {next(dice)}", "Agility D6"]
        return {"abilities": abilities, "weapon": weapon, "armour": rng.choice(["hide", "leather", "chain"])}

    party = {
        "Axe": fighter("axe", "Melee {} > Axes {}"),
        "Sword": fighter("long sword", "Melee {} > Swords {}"),
        "Spear": fighter("spear", "Melee {} > Spears {}"),
        "Bow": fighter("bow", "Ranged {} > Bows {}"),
    }
    for hero in rng.sample(sorted(party), rng.choice([0, 1, 1, 2])):
        party[hero]["abilities"] += [f"Arcanum {rng.choice(['D4', 'D8', 'D10'])} > Mystic D6", "Willpower D8"]
        party[hero]["spells"] = rng.sample(SPELLS, rng.randint(2, 4))
    return party


def _yarps_party(rng):
    return {
        name: {
            "combat_skill": rng.choice(RANKS[2:5]),
            "weapon": rng.choice(["sword", "spear"]),
            "armour": rng.choice(["light", "full"]),
            "hits_to_down": rng.choice([2, 3]),
        }
        for name in ("Aki", "Jin", "Ren", "Sho")
    }


def _foe(rng, system, strength):
    """`strength` is 0 for one who is frail or harmless, 1 for the rank and file, and 2 for a brute."""
    if system == "yarps":
        skill = rng.choice(RANKS[strength : strength + 2 + (strength == 2)])
        armour, hits = rng.choice(["none", "light"]), rng.choice([[1, 2], [1, 2], [2, 4]][strength])
        return {"combat_skill": skill, "weapon": "spear", "armour": armour, "hits_to_down": hits}
    attack = rng.choice([["D4", "D6", "D8"], ["D8+1", "2D6", "2D6+1"], ["2D8", "2D8+2", "2D10"]][strength])
    life = rng.randint(*[(14, 30), (10, 24), (30, 50)][strength])
    return {"attack": attack, "hit_points": life, "armour": rng.choice(["none", "hide"]), "resilience": life // 3}


def _encounter(rng, system, story):
    foes, keys = {"Minion": _foe(rng, system, 1)}, {}
    if story == "summoner":
        foes["Caller"] = _foe(rng, system, 0) | {"traits": {"summoner": "Shade"}}
        foes["Shade"] = _foe(rng, system, rng.choice([1, 2])) | {"conjured": True, "count": rng.randint(2, 5)}
    elif story == "leader":
        foes["Chief"] = _foe(rng, system, rng.choice([0, 2]))
        foes["Minion"]["flees"] = "Chief.down"
    elif story == "ritual":
        foes["Priest"] = _foe(rng, system, 0)
        keys["loses"] = f"round >= {rng.randint(4, 7)} and not Priest.down"
    elif story == "escort":
        keys["party"] = {"Envoy": _foe(rng, system, 2) | {"npc": True}}
        foes["Killer"] = _foe(rng, system, 0) | {"target": "Envoy"}
        keys["loses"] = "Envoy.down"
    elif story == "extra attacks":
        foes["Dervish"] = _foe(rng, system, 0) | {"attacks": rng.randint(2, 3)}
    elif story == "doorway":
        keys["frontage"] = rng.randint(1, 2)
    if len(foes) == 1 or rng.random() < 0.4:
        foes["Brute"] = _foe(rng, system, 2)
    return {"foes": foes, **keys}


def untuned(rng, system):
    """The scenario, and the path of the count that makes it harder."""
    table = {"system": system, "party": (_yarps_party if system == "yarps" else _eldritch_party)(rng)}
    if rng.random() < 0.2:
        encounters = {name: _encounter(rng, system, rng.choice(STORIES)) for name in ("Road", "Hall")}
        encounters["Hall"]["rest"] = {"hits": 1} if system == "yarps" else {"toughness": "2D6"}
        return table | {"encounters": encounters}, "encounters.*.foes.Minion.count"
    encounter = _encounter(rng, system, rng.choice(STORIES))
    return table | encounter | {"party": table["party"] | encounter.get("party", {})}, "foes.Minion.count"


@cache
def story(system, seed):
    """It is tuned under the party's own plan, by the number of minions."""
    rng = random.Random(f"{system} {seed}")
    while True:
        table, path = untuned(rng, system)
        written, low, high, wanted = ys.load(table), 1, 12, rng.uniform(LEAST_LOST, MOST_LOST / 2)
        best = None
        while low <= high:
            scenario = written.set({path: (count := (low + high) // 2)})
            lost = ys.fight(scenario, runs=400, seed=seed, workers=1).defeat.value
            if lost < wanted:
                low = count + 1
            else:
                high = count - 1
            if LEAST_LOST <= lost <= MOST_LOST:
                best = scenario
                break
        if best:
            return best

"""Seeded random scenarios that use every rule."""

import random

RANKS = ["Terrible", "Poor", "Mediocre", "Fair", "Good", "Great", "Superb"]
TACTICS = ["random", "first", "weakest", "strongest"]
EFFECTS = [
    "harm",
    "influence",
    "curse",
    "transmute",
    "conjure",
    "banish",
    "augment",
    "fortify",
    "protect",
    "restore",
    "obscure",
    "perceive",
    "travel",
]
CHAINS = {
    "axe": "Melee {} > Axes {}",
    "long sword": "Melee {} > Swords {} > Long sword {}",
    "bow": "Ranged {} > Bows {}",
    "unarmed": "Unarmed {} > Pugilism {}",
}


def some(rng, chance, **options):
    """Each key with that chance, and one of its values."""
    return {key: rng.choice(values) for key, values in options.items() if rng.random() < chance}


def yarps_combatant(rng, plain=False):
    rank = rng.choice(RANKS[1:])
    part_way = {"skills": {"Kenjutsu": rng.choice([5, 7, 9, 12, 20])}, "combat_skill": "Kenjutsu"}
    return {
        **(part_way if rng.random() < 0.4 else {"combat_skill": rank}),
        "weapon": rng.choice(["unarmed", "small", "sword", "spear"]),
        "armour": rng.choice(["none", "light", "normal", "full", "heavy", "heavy"]),
        "attributes": {"Speed": rng.choice([0, 0, 1, 2, -3]), "Health": rng.choice(RANKS)},
        **some(
            rng,
            0.35,
            target=TACTICS,
            hits_to_down=[1, 2] if plain else [1, 2, 3],
            attack_modifier=[-1, 1],
            guard_modifier=[1],
        ),
    }


def eldritch_combatant(rng, plain=False):
    def dice(chain):
        return chain.format(*(rng.choice(["D4", "D6", "D8"]) for _ in range(3)))

    weapon, kind = rng.choice(list(CHAINS)), rng.random()
    if kind < 0.3:
        own = {
            "attack": rng.choice(["2D6+1", "D12", "D8-3", "2D10+2", "D6!+2", "3D6kh2"]),
            "hit_points": rng.randint(4, 30),
        }
    else:
        own = {"weapon": weapon, "abilities": [dice(CHAINS[weapon]), dice("Endurance {}"), dice("Reflexes {}")]}
        own |= some(rng, 0.2, start=[{"toughness": 5}, {"evade": 2}], defend=["tight"], dodge=[0, 13])
        if not plain:
            own |= some(rng, 0.25, disarm=[True]) | some(rng, 0.6, resilience=[0, 5, 9])
        if kind > 0.6 and not plain:
            own["abilities"].append(dice("Arcanum {} > Mystic {}"))
            own["spells"] = [
                {"effect": effect, **some(rng, 0.3, cost=[0, 5])} for effect in rng.sample(EFFECTS, rng.randint(1, 5))
            ]
    own["armour"] = rng.choice(["none", "hide", "leather", "chain", "chain", "2D4-3", "2"])
    return own | some(rng, 0.2, target=TACTICS, attacks=[2, 3], attack_kind=["missile", "area"], initiative=[-1, 2])


def side(rng, system, names, most, plain=False):
    make = yarps_combatant if system == "yarps" else eldritch_combatant
    groups = {name: make(rng, plain) | {"count": rng.randint(1, most)} for name in names}
    if any(spell["effect"] == "conjure" for group in groups.values() for spell in group.get("spells", [])):
        groups["Spirit"] = make(rng) | {"conjured": True, "count": rng.randint(1, 2), "resilience": 3}
    return groups


def rules(rng, system, plain=False):
    own = some(rng, 0.3, initiative_ties=["sides", "party", "foes"]) | {"max_rounds": rng.choice([3, 12, 25])}
    own |= some(rng, 0.2, tie_break=["listed"])
    if system == "yarps":
        own |= some(rng, 0.15, part_way=["none"])
        own |= some(
            rng, 0.3, clamp_attack=[True], speed_order=["rank"], first_aid=["all", "none"], table=[{"0": 6, "-2": 1}]
        )
        resolutions = [{"roll": "D6", "against": "D4", "ties": "attacker", "critical": 4}]
        return own | some(
            rng, 0.2, outnumbering=[True], wounds=[[{"hits": 1, "attack": -1, "guard": -2}]], resolution=resolutions
        )
    own |= some(
        rng,
        0.3,
        pools_per_attack=["all"],
        disarm_by=["pool"],
        resilience_mode=["threshold"],
        initiative_bonus=["added"],
    )
    wounds = [[{"below": 0.8, "threat": -1}, {"below": 0.4, "threat": -3}]]
    own |= some(rng, 0.15, explode=[["mastery"]])
    return (
        own
        if plain
        else own | some(rng, 0.15, outnumbering=[True], wounds=wounds, armour_wear=[1], refresh_per_round=[2])
    )


def circumstances(rng):
    return some(rng, 0.25, surprised=["party", "foes"], retreat=[{"foes": 0.5}, {"party": 0.3, "foes": 0.3}])


def scenario(seed, system):
    rng = random.Random(seed)
    most = rng.choice([1, 1, 2, 2, 3, 12])
    table = {
        "system": system,
        "rules": rules(rng, system),
        "party": side(rng, system, "ABC"[: rng.randint(1, 3)], most),
    }

    def encounter(most):
        return {"foes": side(rng, system, "XYZ"[: rng.randint(1, 3)], most), **circumstances(rng)}

    if rng.random() < 0.7:
        return table | encounter(most)
    rests = (
        [{"hits": "all"}, {"hits": 1}]
        if system == "yarps"
        else [{"toughness": "D8"}, {"toughness": "all", "spell_points": 3}]
    )
    return table | {
        "encounters": {"One": encounter(1), "Two": encounter(1) | some(rng, 0.6, rest=rests), "Three": encounter(most)}
    }


def crowds(seed, system):
    """Sides that form lines. Most have one tactic and nothing special, so that their stats are packed."""
    rng = random.Random(seed)
    plain = rng.random() < 0.8

    def crowd(names):
        groups, tactic = side(rng, system, names, 8, plain), rng.choice([*TACTICS, "random", "random", None])
        for group in groups.values():
            group["count"] += 8
            if tactic:
                group |= {"target": tactic} | ({"attack_kind": "melee"} if "attack_kind" in group else {})
        return groups

    own = rules(rng, system, plain)
    for hooked in ("outnumbering", "wounds", "resolution") if plain else ():
        own.pop(hooked, None)
    table = {"system": system, "rules": own, "party": crowd("AB")}
    if seed % 3:
        return table | {"foes": crowd("XY"), **circumstances(rng)}
    first = {"foes": side(rng, system, "XY", 5, plain)}
    return table | {"encounters": {"One": first, "Two": {"foes": crowd("XY"), **circumstances(rng)}}}


def solvable(seed, system):
    rng = random.Random(seed)
    names = (lambda own: own[: rng.randint(1, 2)]) if system == "yarps" else (lambda own: own[0])
    sides = {
        key: side(rng, system, names(own), 2 if system == "yarps" and key == "foes" else 1, plain=True)
        for key, own in (("party", "AB"), ("foes", "XY"))
    }
    return {"system": system, "rules": rules(rng, system, plain=True), **sides, **circumstances(rng)}

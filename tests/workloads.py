"""Seven standard fights, as stat blocks, for the tests and the benchmark."""


def hero(attack, pools, toughness, armour, **more):
    named = dict(zip(("weaponry", "evade", "deflect", "dodge"), pools, strict=True))
    return {"attack": attack, **named, "toughness": toughness, "armour": armour, **more}


def fighter(skill, weapon, armour, speed=0, **more):
    return {"combat_skill": skill, "weapon": weapon, "armour": armour, "attributes": {"Speed": speed}, **more}


def each(side, **changes):
    return {name: {**entry, **changes} for name, entry in side.items()}


HEROES = {
    "Dwarf": hero("D8+D4+2", (12, 8, 8, 8), 18, "D8", initiative=1),
    "Swordsman": hero("2D4+D8+3", (16, 8, 4, 8), 12, "D6"),
    "Archer": hero("D8+D6+1", (4, 14, 4, 12), 12, "D4", attack_kind="missile", phase="D8"),
    "Brawler": hero("D10+D6", (16, 8, 10, 8), 22, "D6"),
}
ORC = {"attack": "2D6+1", "hit_points": 20, "armour": "D4"}
OGRE = {"attack": "2D10+2", "hit_points": 44, "armour": "D6"}
SAMURAI = fighter("Good", "sword", "full")


def eldritch(party, foes):
    return {"system": "eldritch", "party": party, "foes": foes}


def yarps(party, foes):
    return {"system": "yarps", "party": party, "foes": foes}


WORKLOADS = {
    "eldritch-duel": eldritch({"Dwarf": HEROES["Dwarf"]}, {"Swordsman": HEROES["Swordsman"]}),
    "eldritch-party": eldritch(each(HEROES, target="random"), {"Orc": {**ORC, "count": 5}, "Ogre": OGRE}),
    "eldritch-sensible": eldritch(HEROES, {"Orc": {**ORC, "count": 6}, "Ogre": OGRE}),
    "eldritch-rivals": eldritch(
        each(HEROES, target="weakest"), {"Mercenary": hero("D6+D4+2", (10, 8, 6, 8), 12, "D6", count=6)}
    ),
    "eldritch-horde": eldritch(
        each(HEROES, count=10, target="random"), {"Orc": {**ORC, "count": 50}, "Ogre": {**OGRE, "count": 10}}
    ),
    "yarps-duel": yarps({"Samurai": SAMURAI}, {"Ronin": fighter("Good", "sword", "heavy")}),
    "yarps-skirmish": yarps(
        each({"Captain": fighter("Great", "sword", "full", 3), "Samurai": {**SAMURAI, "count": 3}}, target="random"),
        {"Ashigaru": fighter("Fair", "spear", "full", count=6)},
    ),
}

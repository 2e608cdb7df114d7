"""Seeded random scenarios with objectives, npcs, arrivals, doorways, checks, and encounters' own parties and rules."""

import copy
import random

import generate
from generate import some


def fighter(rng, system):
    return generate.yarps_combatant(rng) if system == "yarps" else generate.eldritch_combatant(rng, plain=True)


def bystander(rng, system):
    """An entry with no attack."""
    life = {"hits_to_down": rng.randint(1, 3)} if system == "yarps" else {"hit_points": rng.choice([4, 9, "2D6"])}
    return life | some(
        rng, 0.25, line=["back"], count=[2], flees=["round >= 2"], arrives=[2], traits=[["regeneration"]]
    )


def condition(rng, system, names):
    """One that can hold and can fail."""
    name, other = rng.choice(names), rng.choice(names)
    hurt = f"{name}.hits >= 1" if system == "yarps" else f"{name}.toughness < {name}.full_toughness"
    options = [f"{name}.down", f"{name}.down", f"not {name}.standing", hurt, f"{name}.down or {other}.down"]
    options += [f"round >= {rng.randint(1, 3)}", "round == 2", f"round >= 2 and {name}.standing", "roll('D4') == 1"]
    options += [f"{name}.fled", f"{name}.beaten"]
    return rng.choice(options)


def a_test(rng, system, heroes):
    if rng.random() < 0.4:
        return rng.choice(["40%", "40%", "75%", "0%", "100%"])
    hazard = generate.hazard(rng, system)
    return {"check": hazard["check"], "against": hazard["against"]} | some(rng, 0.5, who=["best", *heroes])


def arrival(rng, system, others):
    return rng.choice(["D3", "D4-1", "D2+1", "me.allies < 2", *(condition(rng, system, others) for _ in range(4))])


def changed_hero(rng, system, allies, foes):
    if rng.random() < 0.4:
        weapons = ["spear", "bow"] if system == "yarps" else ["axe", "bow"]
        spells = {} if system == "yarps" else some(rng, 0.2, spells=[[]])
        return spells | some(rng, 0.5, armour=["none"], weapon=weapons, attacks=[2])
    changes = some(rng, 0.3, target=[rng.choice(foes), "random"], line=["back", "front"], flees=["round >= 2"])
    changes |= some(rng, 0.3, arrives=[2, arrival(rng, system, foes)], traits=[["healing_potion"], ["advantage"]])
    return changes | (some(rng, 0.3, guards=allies) if allies else {})


def party_of_an_encounter(rng, system, heroes, foes):
    """One of the heroes always takes part. The guests' names sort before, among and after theirs."""
    party, stays = {}, rng.choice(heroes)
    for name in heroes:
        if name != stays and rng.random() < 0.3:
            party[name] = {"count": 0}
        elif rng.random() < 0.3:
            party[name] = changed_hero(rng, system, [stays] * (name != stays), foes or ["X"])
    if rng.random() < 0.3:
        party["Wen"] = bystander(rng, system) | {"npc": True}
    if rng.random() < 0.3:
        guest = fighter(rng, system) | {"npc": rng.random() < 0.5} | some(rng, 0.3, count=[2, "D3-1"])
        guest |= some(rng, 0.3, arrives=[arrival(rng, system, heroes)], traits=[["healing_potion"]])
        party[rng.choice(["Abe", "Zed"])] = guest
    return party


def rules_of_an_encounter(rng, system):
    rules = some(rng, 0.3, darkness=[True], initiative_ties=["spread", "rolled", "foes"], max_rounds=[3, 6])
    rules |= some(rng, 0.2, tie_break=["listed"], foes_target=["sensible"], opportunity_attack=[True], line_holds=[1])
    if system == "yarps":
        return rules | some(rng, 0.2, first_aid=["all", "none"], clamp_attack=[True])
    return rules | some(rng, 0.2, pools_per_attack=["all"], explode=[["basic"]], heal_between=[False])


def called(groups):
    return [name for name, entry in groups.items() if not entry.get("conjured") and entry.get("count") != 0]


def add_arrivals(rng, system, groups, others, chance):
    for name in called(groups):
        if rng.random() < chance:
            groups[name]["arrives"] = arrival(rng, system, [one for one in (*called(groups), *others) if one != name])


def add_keys(rng, system, encounter, party, chance):
    """`party` is as this encounter has it."""
    heroes, foes = called(party), called(encounter.get("foes", {}))
    encounter |= some(rng, chance / 2, avoid_check=[a_test(rng, system, heroes)])
    if foes:
        add_arrivals(rng, system, encounter["foes"], heroes, chance)
        encounter |= some(rng, chance, frontage=[1, 1, 2, 3], wins=[condition(rng, system, foes + heroes[:1])])
        encounter |= some(rng, chance, loses=[condition(rng, system, heroes[-2:])])
        in_front = [name for name, entry in (party | encounter["foes"]).items() if entry.get("line") != "back"]
        if "frontage" in encounter and in_front:
            encounter |= some(rng, 0.5, doorway=[rng.sample(in_front, min(2, len(in_front)))])
        if rng.random() < chance:
            encounter |= {"surprised": rng.choice(["party", "foes"]), "surprise_check": a_test(rng, system, heroes)}


def with_keys(table, seed):
    """A scenario of `generate`, with those keys added."""
    rng, table = random.Random(f"keys {seed}"), copy.deepcopy(table)
    system, party, chance = table["system"], table["party"], rng.choice([0.25, 0.5])
    heroes = called(party)
    table["rules"] |= some(rng, 0.3, initiative_ties=["spread", "rolled"])
    table["rules"] |= some(rng, 0.3, engaged_archers=["draw"]) | some(rng, 0.15, simultaneous_damage=[True])
    if len(heroes) > 1 and rng.random() < chance:
        party[heroes.pop()]["npc"] = True
    if rng.random() < chance:
        party["Bo"] = bystander(rng, system) | {"npc": True}
    add_arrivals(rng, system, party, ["X"], chance / 2)
    if "encounters" not in table:
        add_keys(rng, system, table, party, chance)
        return table
    table |= some(rng, chance, loses=[f"{rng.choice(heroes)}.down"])
    for name, encounter in table["encounters"].items():
        foes = encounter.get("foes", {})
        changes = party_of_an_encounter(rng, system, heroes, called(foes))
        encounter |= {"party": changes} | some(rng, chance, rules=[rules_of_an_encounter(rng, system)])
        here = party | {name: party.get(name, {}) | entry for name, entry in changes.items()}
        add_keys(rng, system, encounter, here, chance)
        if name != "Three" and rng.random() < 0.12:
            encounter["foes"] = {name: entry | {"count": 0} for name, entry in foes.items()}
    return table


def as_a_day(table):
    """A single fight twice over, with a rest between. A day stays as it is."""
    if "encounters" in table:
        return table
    fight = {key: table.pop(key) for key in ("foes", "surprised", "retreat", "distance") if key in table}
    for entry in table["party"].values():
        entry["count"] = entry["count"] if isinstance(entry["count"], int) else 2
    rest = {"hits": 1} if table["system"] == "yarps" else {"toughness": "D6"}
    return table | {"encounters": {"One": fight, "Three": copy.deepcopy(fight) | {"rest": rest}}}


def skirmishes(seed, system):
    """A short day of few and frail combatants, whose sides fall, flee and come back at any point of a round."""
    rng = random.Random(seed)
    traits = {
        "waning": {"round_end": "if roll('D2') == 1: hurt(me, 2)"},
        "spiteful": {"falls": "hurt(all_enemies, 1)"},
        "timid": {"ally_falls": "flee()"},
    }

    def group():
        if system == "yarps":
            entry = {"combat_skill": "Good", "weapon": "sword", "hits_to_down": rng.randint(1, 3)}
        else:
            entry = {"attack": "D4", "hit_points": rng.randint(2, 6)}
        entry |= some(rng, 0.2, flees=["round >= 2", "roll('D3') == 1"], line=["back"], flies=[True])
        entry |= some(rng, 0.4, traits=[[name] for name in (*traits, "opportunity_attack")])
        return entry | {"count": rng.choice([1, 1, 2])}

    def encounter():
        return {"foes": {"X": group(), "Y": group() | some(rng, 0.3, count=["D3-1"])}, **generate.circumstances(rng)}

    first = {"hazard": generate.hazard(rng, system)} if rng.random() < 0.3 else encounter()
    encounters = {"One": first, "Two": encounter(), "Three": encounter()}
    party = {name: group() for name in "ABC"[: rng.randint(1, 3)]}
    return {"system": system, "rules": {"max_rounds": 6}, "traits": traits, "party": party, "encounters": encounters}


def staged(seed, system):
    """The seed's last digit picks the kind of scenario that the keys are mixed with."""
    kind = seed % 10
    if kind < 3:
        table = skirmishes(seed, system)
    elif kind < 5:
        table = generate.scenario(seed, system)
        table["rules"]["max_rounds"] = 8
    elif kind < 8:
        table = generate.adventure(seed, system)
    elif kind == 8:
        table = generate.crowded(generate.adventure(seed, system))
    else:
        table = generate.tangle(seed, system)
    return with_keys(as_a_day(table) if kind in (4, 5) else table, seed)

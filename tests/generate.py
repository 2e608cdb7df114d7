"""Seeded random scenarios that use every rule."""

import random

from generate_scripts import Writer

from yarps_sim.games.api.game import game_called

RANKS = ["Terrible", "Poor", "Mediocre", "Fair", "Good", "Great", "Superb"]
TACTICS = ["sensible", "random", "first", "weakest", "strongest"]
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
    own = some(rng, 0.3, initiative_ties=["spread", "party", "foes"]) | {"max_rounds": rng.choice([3, 12, 25])}
    own |= some(rng, 0.2, tie_break=["listed"], party_target=["random"], foes_target=["sensible"])
    if system == "yarps":
        own |= some(rng, 0.15, part_way=["none"])
        own |= some(
            rng, 0.3, clamp_attack=[True], speed_order=["rank"], first_aid=["all", "none"], table=[{"0": 6, "-2": 1}]
        )
        resolutions = [{"roll": rng.choice(["D6", "D3!+D2"]), "against": "D4", "ties": "attacker", "critical": 4}]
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
    own |= some(rng, 0.15, explode=[["mastery"], ["basic"]])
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


def ready_made(rng, system, bearer, allies):
    """One of the game's own traits, as a combatant's `traits` gives it."""
    name = rng.choice([name for name, trait in game_called(system).traits.items() if not trait.helpless])
    if name == "guards":
        wards = [ally for ally in allies if ally != bearer]
        return {name: {"ward": rng.choice(wards)}} if wards else {}
    if name == "summoner":
        return {}  # it comes with those whom it summons
    if name == "immunity":
        return {name: {"to": "fire, poison, stun, curse"}}
    if name in ("poison", "bleeding"):
        return {name: {"amount": rng.choice([1, 2, "D2", "D3"]), "turns": rng.randint(1, 4)}}
    return {name: {"at": 1} if name == "stun" else True}


def attack_entry(rng, system, writer, name):
    own = {"name": name} | some(rng, 0.25, times=[2], uses=[1, 2], every=[2, 3], instead=[True], tags=["fire"])
    own |= some(rng, 0.2, when=[writer.condition()], traits=[["poison"], {"stun": {"at": 1}}, ["drain"]])
    if system == "yarps":
        own |= some(rng, 0.5, weapon=["spear", "small", "bow"], combat_skill=RANKS[2:])
    else:
        own |= some(rng, 0.8, attack=["D8", "2D6", "D12+3"])
    if rng.random() < 0.25:
        own |= {"attack_kind": "area"} | some(rng, 0.6, targets=[1, 2, 3])
    return own


def add_tactics(rng, system, writer, group, enemies, chance):
    """Where he stands, when he comes and goes, and what he does."""
    targets = [rng.choice(enemies), [rng.choice(enemies), rng.choice(TACTICS)], rng.sample(enemies, len(enemies))]
    missile = "bow" if system == "yarps" else rng.choice(["D6+2", {"attack": "2D6", "uses": 2}])
    group |= some(rng, chance, line=["back"], missile_attack=[missile], target=targets)
    group |= some(rng, chance / 2, flies=[True], flees=[writer.condition()], count=["D3", "D4-1"])
    if not group.get("conjured"):
        group |= some(rng, chance / 2, arrives=[2, 4])
    if "hit_points" in group:
        group |= some(rng, chance, hit_points=["3D8", "D20-2"], active=[6])
    if system == "yarps":
        group["hits_to_down"] = rng.randint(1, 4)
        if "skills" not in group:
            group |= some(rng, chance, guard_skill=RANKS, skills=[{"Medicine": "Great"}])
    if rng.random() < chance:
        group["attacks"] = [attack_entry(rng, system, writer, name) for name in ("claw", "bite")[: rng.randint(1, 2)]]
    for spell in group.get("spells", []):
        spell |= some(rng, chance, when=[writer.condition()], cost=[1, 3], tags=["fire"])
        if spell["effect"] == "restore":
            spell |= some(rng, chance, heal_below=[0.3, 0.8])
        if spell["effect"] not in ("influence", "perceive"):
            spell |= some(rng, chance, targets=[2])
    if "spells" in group and rng.random() < chance * 2:
        blast = {"effect": "harm", "cost": 4, "attack_kind": rng.choice(["area", "melee", "missile"])}
        group["spells"] += [{"effect": "restore"}, blast, {"effect": "harm"}]


def small_adventure(seed, system):
    """With so few states that the solver may accept it."""
    rng = random.Random(seed)
    foes = "X" if system == "eldritch" else "XY"[: rng.randint(1, 2)]
    writer = Writer(rng, system, ["A", *foes])
    traits = writer.traits(rng.choice([0, 1]))

    def group(name, allies, enemies):
        if system == "yarps":
            own = yarps_combatant(rng, plain=True)
        else:
            own = {
                "attack": rng.choice(["D4", "D3+1"]),
                "hit_points": rng.randint(3, 7),
                "weaponry": rng.choice([0, 2]),
            }
        add_tactics(rng, system, writer, own, list(enemies), rng.choice([0, 0.2]))
        own["traits"] = {"trait0": True} if traits and rng.random() < 0.6 else {}
        if rng.random() < 0.6:
            own["traits"] |= ready_made(rng, system, name, allies)
        return own

    sides = {"party": {"A": group("A", "A", foes)}, "foes": {name: group(name, foes, "A") for name in foes}}
    rules = {"max_rounds": rng.choice([3, 30])}
    return {"system": system, "rules": rules, "traits": traits, **sides, **circumstances(rng)}


def hazard(rng, system):
    own = some(rng, 0.6, who=["best", "A"], harms=["all"])
    if system == "yarps":
        return own | {"check": "Health", "against": rng.choice(["Difficult", "Hard"]), "damage": "D3-1"}
    return own | {"check": "Endurance", "against": rng.choice(["D6", "2D4"]), "damage": "2D6"}


def adventure(seed, system):
    """Every key of an encounter, the ready-made traits and generated ones, in all their mixtures."""
    rng = random.Random(seed)
    names = {"party": "ABC"[: rng.randint(1, 3)], "foes": "XYZ"[: rng.randint(1, 3)]}
    writer = Writer(rng, system, [*names["party"], *names["foes"]])
    most, chance = rng.choice([1, 1, 2, 3]), rng.choice([0, 0.2, 0.4])
    traits = writer.traits(rng.choice([0, 1, 2, 3]))

    def groups(key, enemies):
        found = side(rng, system, names[key], most)
        for bearer, group in found.items():
            add_tactics(rng, system, writer, group, list(names[enemies]), chance)
            group["traits"] = {name: True for name in traits if name != "marked" and rng.random() < 0.4}
            for _ in range(rng.choice([0, 0, 1, 2])):
                group["traits"] |= ready_made(rng, system, bearer, names[key])
        return found

    def encounter():
        return {"foes": groups("foes", "party"), **circumstances(rng), **some(rng, chance, distance=[1, 2])}

    own = rules(rng, system) | {"max_rounds": rng.choice([4, 10])}
    own |= some(rng, 0.2, initiative_ties=["rolled"], line_holds=[1, 2])
    if system == "eldritch":
        own |= some(rng, 0.2, casting=["first"], restore_raises=[False], heal_between=[False])
    house_rules = [name for name, trait in game_called(system).traits.items() if trait.house_rule]
    own |= dict.fromkeys(rng.sample(house_rules, rng.choice([0, 0, 1, 2])), True)
    table = {"system": system, "rules": own, "traits": traits, "party": groups("party", "foes")}
    if rng.random() < 0.7:
        return table | encounter()
    for group in table["party"].values():
        group["count"] = group["count"] if isinstance(group["count"], int) else 2  # a series cannot roll it
    rest = some(rng, 0.5, rest=[{"hits": 1} if system == "yarps" else {"toughness": "D4", "spell_points": 3}])
    lasting = [name for name in traits if traits[name]["lasting"]]
    if rng.random() < 0.4:
        rest["rest"] = rest.get("rest", {}) | {"traits": rng.choice(["all", ["healing_potion", *lasting[:1]]])}
    table["traits"] = traits | {name: {"lasting": True} for name in ("poisoned", "stunned") if rng.random() < 0.5}
    series = [{"hazard": hazard(rng, system)}, encounter(), encounter()]
    rng.shuffle(series)
    return table | {"encounters": {"One": series[0], "Two": series[1] | rest, "Three": series[2]}}


def crowded(table):
    """The first group of each side becomes a crowd."""
    for own in [table, *table.get("encounters", {}).values()]:
        for key, name in (("party", "A"), ("foes", "X")):
            if key in own:
                own[key][name]["count"] = 17
    table["rules"]["max_rounds"] = 3
    return table


TANGLED = {
    "rot": {"settings": {"amount": 1}, "counters": {"n": 0}, "turn": "me.n += 1\nhurt(me, amount + (me.n == 3))"},
    "venom": {"after_attack": "apply(other, 'rot', roll('D4'), amount=roll('D3') - 1)"},
    "fang": {"settings": {"amount": "D2"}, "after_attack": "if maximum: apply(other, 'rot', 5, amount=amount)"},
    "fever": {"turn": "if roll('D3') == 1: apply(me, 'rot', 1, amount=2)"},
    "cure": {"round_end": "if roll('D4') == 1: remove(weakest_ally, 'rot')"},
    "ward": {"counters": {"left": 2}, "damaged": "if me.left:\n me.left -= 1\n damage -= 1"},
    "burst": {"falls": "hurt(all_allies, 1)"},
    "finish": {"after_attack": "if other.down: hurt(other, roll('D8'))", "round_end": "if A.down: hurt(A, 2)"},
    "shy": {"after_defend": "if roll('D6') == 1: flee()"},
    "mend": {"after_defend": "heal(A, 1)"},
}


def tangle(seed, system):
    """A day that is thick with conditions of several strengths, areas, answers to damage, and lasting traits."""
    rng = random.Random(seed)
    usual = ["morale", "hero_point", "damage_resistance", "sleep", "stun", "healing_potion", "critical_on_maximum"]
    traits = {name: trait | {"lasting": rng.random() < 0.7} for name, trait in TANGLED.items()}

    def group(life, count=1):
        entry = {"attack": rng.choice(["D4", "D3!+D2"]), "hit_points": 2 * life, "death_margin": 6, "resilience": 0}
        if system == "yarps":
            entry = {"combat_skill": "Good", "weapon": "sword", "armour": "light", "hits_to_down": life}
        elif rng.random() < 0.3:
            entry |= {"abilities": ["Arcanum D4 > Mystic D4"], "spells": "influence"}
        entry |= some(rng, 0.5, attacks=[[{"attack_kind": "area", "targets": most}] for most in (None, 2)])
        entry |= some(rng, 0.5, target=TACTICS)
        return entry | {"count": count, "traits": rng.sample([*list(TANGLED)[1:], *usual, "venom", "fang"], 3)}

    encounters = {name: {"foes": {"X": group(2, 2), "Y": group(3)}} for name in ("One", "Two", "Three")}
    encounters["Three"] |= some(rng, 0.5, rest=[{"traits": "all"}, {"traits": ["healing_potion"]}])
    party = {"A": group(4), "B": group(14, 2)}
    return {"system": system, "rules": {"max_rounds": 12}, "traits": traits, "party": party, "encounters": encounters}


TABLE_TRAITS = {
    "luck": {"shared": {"left": 2}, "defend": "if side.left and not poor_roll:\n side.left -= 1\n reroll()"},
    "sweep": {"after_attack": "if roll(me.allies) == 1: strike(another_enemy)"},
    "spite": {"down_turn": "hurt(another_enemy, 1)\nif roll('D3') == 1: heal(me, 9)"},
    "jeer": {"enemy_flees": "hurt(other, roll(me.enemies))", "enemy_turn_end": "if other.down: summon('Imp')"},
    "shy": TANGLED["shy"],
}


def table_play(seed, system):
    """A day that is thick with rerolls, summons, flight, the turns of the fallen, and the game's own options."""
    rng = random.Random(seed)
    wanted = ["advantage", "reroll_tokens", "opportunity_attack", "legendary", "cover", "darkness", "charge", "morale"]
    wanted += ["critical_on_maximum", "healing_potion", *TABLE_TRAITS]
    options = [
        {"sacrifice": {"at": 100, "weaponry": 9, "times": 2}},
        {"revitalize": {"at": 100, "lost": 2}},
        "split_attack",
        "death_saves",
    ]
    writer = Writer(rng, system, ["A", "B", "X", "Y"])
    writer.conjured = ["Imp"]
    traits = {name: trait | {"lasting": rng.random() < 0.6} for name, trait in TABLE_TRAITS.items()}
    traits |= writer.traits(1) | {"reroll_tokens": {"lasting": rng.random() < 0.5}}

    def group(life, count):
        if system == "yarps":
            entry = {"combat_skill": "Good", "weapon": "sword", "armour": "light", "hits_to_down": life}
            chosen = []
        else:
            weapon = rng.choice(["axe", "long sword", "long sword", "bow"])
            chain = CHAINS[weapon].format(*(rng.choice(["D4", "D6", "D8"]) for _ in range(3)))
            entry = {"weapon": weapon, "abilities": [chain, "Endurance D12"], "toughness": 3 * life}
            entry |= some(rng, 0.15, disarm=[True], attacks=[2], line=["back"])
            chosen = rng.sample(options, 2)
            if rng.random() < 0.3:
                entry["abilities"].append("Arcanum D4 > Mystic D4")
                entry["spells"] = [
                    {"effect": "restore", "cost": cost, "heal_below": rng.choice([0.25, 0.75, 1])} for cost in (3, 2)
                ]
        chosen += rng.sample([*wanted, "trait0", {"summoner": "Imp"}], 2)
        entry |= some(rng, 0.3, target=TACTICS, flees=["round >= 3", "me.allies < 3"])
        return entry | {"count": count, "traits": chosen}

    def with_imps(groups):
        return groups | {"Imp": group(1, 2) | {"conjured": True, "traits": []}}

    chosen = {"max_rounds": 6} | some(rng, 0.25, side_initiative=[True], opportunity_attack=[True])
    if system == "yarps":
        chosen |= some(rng, 0.5, resolution=[{"roll": roll, "against": "D4-2"} for roll in ("D6-3", "D3!-1")])
    else:
        chosen |= some(rng, 0.3, explode=[["mastery"], ["basic"]], disarm_by=["pool"])
    encounters = {name: {"foes": with_imps({"X": group(1, 2), "Y": group(2, 1)})} for name in ("One", "Two")}
    encounters["Two"] |= some(rng, 0.3, rest=[{"traits": "all"}])
    party = with_imps({"A": group(2, 1), "B": group(6, 2)})
    return {"system": system, "rules": chosen, "traits": traits, "party": party, "encounters": encounters}

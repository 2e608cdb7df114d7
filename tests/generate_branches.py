"""Seeded random days that branch: `goes_on`, `only_if`, routes, gains, contests, and conditions on what has been."""

import random

import generate
import generate_encounters
from generate import some

from yarps_sim.stats.conditions import ENDINGS


def recall(rng, earlier):
    """A condition on one of these encounters."""
    name = rng.choice(list(earlier))
    facts = ["won", "lost", "lost", "played", rng.choice(ENDINGS), f"rounds >= {rng.randint(1, 3)}"]
    facts += [f"passes >= {rng.randint(1, 3)}"] * 3 * ("hazard" in earlier[name])
    return f"{rng.choice(['', '', 'not '])}encounter('{name}').{rng.choice(facts)}"


def only_if(rng, earlier, heroes):
    hero = rng.choice(heroes)
    options = ["roll('D3') > 1", f"{hero}.standing", f"not {hero}.dead and roll('D2') == 1", f"{hero}.allies >= 2"]
    options += [recall(rng, earlier) for _ in range(6 if earlier else 0)]
    return rng.choice(options)


def gain(rng, system, hero):
    """It may raise or lower what the hero has to lose, and how far below 0 he dies."""
    keys = some(rng, 0.3, traits=[{"healing_potion": True}]) | ({} if hero.get("npc") else some(rng, 0.3, attacks=[2]))
    if system == "yarps":
        return keys | some(rng, 0.7, hits_to_down=[1, 2, 5], armour=["full"])
    life = "hit_points" if "hit_points" in hero else "toughness"
    if not isinstance(hero.get(life), str):
        keys |= some(rng, 0.7, **{life: [7, 30] if "start" in hero else [2, 7, 30]})
    return keys | some(rng, 0.5, death_margin=[1, 3, 20], resilience=[0, 15], spell_points=[2, 40], armour=["D6"])


def with_branches(table, seed):
    """A day of the other generators, with its encounters twice over and those keys added."""
    rng, system = random.Random(f"branches {seed}"), table["system"]
    heroes, written = generate_encounters.called(table["party"]), list(table["encounters"].values())
    again = [{key: value for key, value in one.items() if key != "rest"} for one in rng.sample(written, 2)]
    rest = (
        {"hits": 1, "badly_hurt": rng.random() < 0.7} if system == "yarps" else {"toughness": rng.choice(["D6", "all"])}
    )
    again[0]["rest"] = rest | some(rng, 0.5, traits=["all"])
    earlier = {}
    for number, one in enumerate([*written, *again]):
        one = one | some(rng, 0.7, goes_on=[True]) | some(rng, 0.4 * (number in (2, 3)), route=["High", "Low"])
        if rng.random() < 0.4:
            one["only_if"] = only_if(rng, earlier, heroes)
        elif rng.random() < 0.6:
            one["gains"] = {name: gain(rng, system, table["party"][name]) for name in heroes if rng.random() < 0.7}
        if "hazard" not in one and rng.random() < 0.3:
            one |= {"surprised": rng.choice(["party", "foes"]), "surprised_if": only_if(rng, earlier, heroes)}
        if "hazard" in one:
            tries = rng.choice([1, 2, 4])
            one["hazard"] = one["hazard"] | {"tries": tries} | some(rng, 0.6, needs=[1, tries])
            one["hazard"] = {key: value for key, value in one["hazard"].items() if key != "damage" or seed % 3}
        for side in ("foes", "party"):
            for name, entry in one.get(side, {}).items():
                keys = {} if name in table["party"] and side == "party" else {"only_if": only_if(rng, earlier, heroes)}
                keys |= {"flees": recall(rng, earlier)} if earlier and side == "foes" else {}
                one[side] = one[side] | {name: entry | {key: keys[key] for key in keys if rng.random() < 0.25}}
        earlier[f"Scene {number}"] = one
        if number == 1 and rng.random() < 0.3:
            earlier["Camp"] = {"rest": rest, "only_if": only_if(rng, earlier, heroes)}
    routes = [one["route"] for one in earlier.values() if "route" in one]
    grudge = {"round_end": f"if {recall(rng, dict(list(earlier.items())[:2]))}: hurt(enemy, 1)"}
    if rng.random() < 0.4:
        table["traits"] = table.get("traits", {}) | {"grudge": grudge}
        table["rules"]["grudge"] = True
    return table | {"encounters": earlier} | ({"chosen_route": rng.choice(routes)} if routes else {})


def branching(seed, system):
    """The seed's remainder by 5 picks the kind of day that the keys are mixed with."""
    kind = seed % 5
    if kind == 0:
        return with_branches(generate_encounters.skirmishes(seed, system), seed)
    if kind == 1:
        return with_branches(generate.tangle(seed, system), seed)
    if kind == 2:
        table = generate.adventure(seed, system)
        table = generate_encounters.as_a_day(generate.crowded(table) if seed % 3 == 0 else table)
        return with_branches(generate_encounters.with_keys(table, seed), seed)
    return with_branches(generate_encounters.with_keys(generate_encounters.skirmishes(seed, system), seed), seed)

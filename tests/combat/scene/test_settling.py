"""What counts, and in what order, when traits meet: conditions, areas, damage, the downed, a maximum and holds."""

import random
from itertools import permutations

import pytest
from flat_fights import LIFE, both_games, fight, one, told

import yarps_sim as ys
from yarps_sim.engine.simulate.play import play


def tally(table):
    return play(ys.load(table).schedule, 1, range(1)).tallies[-1]


def poison_taken(table):
    events = ys.replay(table, 0).events
    return {event["round"]: int(event["text"].split()[3]) for event in events if event["text"].startswith("Poisoned")}


def test_a_rats_weak_poison_does_not_replace_a_cobras():
    knight = {"attack": "2D8", "hit_points": 60, "target": "Cobra"}
    cobra = {"attack": "D4", "hit_points": 50, "phase": "D12", "traits": {"poison": {"amount": "2D6", "turns": 3}}}
    rat = {"attack": "1", "hit_points": 5, "phase": "D8", "traits": {"poison": {"amount": 1, "turns": 3}}}
    alone, both = (
        ys.fight({"system": "eldritch", "party": {"Knight": knight}, "foes": foes}, runs=4000).measure("foes").value
        for foes in ({"Cobra": cobra}, {"Cobra": cobra, "Rat": rat})
    )
    assert alone == pytest.approx(0.41, abs=0.03)
    assert both > alone


@both_games
@pytest.mark.parametrize("seed", range(6))
def test_in_each_turn_the_strongest_running_application_counts(system, seed):
    rng = random.Random(seed)
    doses = [(rng.randint(1, 4), rng.randint(1, 5), rng.randint(1, 6)) for _ in range(6)]  # round, amount, turns
    worked_out = " + round - round" if seed % 2 else ""
    lines = [f"if round == {at}: apply(enemy, 'poisoned', {turns}, amount={n}{worked_out})" for at, n, turns in doses]
    foes = {"Snake": one(system, 9, 3, traits=["venom"])}
    table = fight(system, {"Ann": one(system, 60, 1)}, foes, 10, traits={"venom": {"turn": "\n".join(lines)}})
    running = {now: [amount for at, amount, turns in doses if at <= now < at + turns] for now in range(1, 11)}
    assert poison_taken(table) == {now: max(amounts) for now, amounts in running.items() if amounts}


@pytest.mark.parametrize("amounts", [*permutations(["D2+3", 4]), *permutations(["2D2", "D2*2-1"]), ("D2+3", 5)])
def test_strength_is_the_mean(amounts):
    means = {"D2+3": 4.5, 4: 4, 5: 5, "2D2": 3, "D2*2-1": 2}
    foes = {
        f"Snake {name}": one("eldritch", 9, 3 - number, hits=True, traits={"poison": {"amount": amount, "turns": 1}})
        for number, (name, amount) in enumerate(zip("AB", amounts, strict=True))
    }
    schedule = ys.load(fight("eldritch", {"Ann": one("eldritch", 60, 1)}, foes)).schedule
    lost = play(schedule, 1, range(2000)).tallies[0]["lost", 0, 0, "toughness"] / 2000
    assert lost == pytest.approx(2 + max(map(means.get, amounts)), abs=0.1)


def test_too_many_applications_at_once_are_refused():
    venom = {"venom": {"turn": "apply(enemy, 'poisoned', 50, amount=-round)"}}
    sides = {"Ann": one("eldritch", 9, 1)}, {"Snake": one("eldritch", 9, 3, traits=["venom"])}
    assert tally(fight("eldritch", *sides, 16, traits=venom))["fired", "venom"] == 16
    with pytest.raises(ys.InputError, match="'poisoned' more than 16 times at once"):
        tally(fight("eldritch", *sides, 17, traits=venom))


def blaster(system, targets=None, **more):
    return one(system, 20, 5, hits=True, attacks=[{"attack_kind": "area", "targets": targets}], **more)


@both_games
@pytest.mark.parametrize("targets", [None, 3])
def test_nobody_flees_out_of_a_blast(system, targets):
    goblins = {"Goblin": one(system, 1, 1, count=4, traits={"morale": {"nerve": 0}})}
    table = fight(system, {"Mage": blaster(system, targets)}, goblins)
    assert [tally(table)["down", 1, place] for place in range(4)] == [1, 1, 1, int(not targets)]
    assert [line for line in told(table) if "flees" in line] == (["Morale: Goblin 4 flees."] if targets else [])


@both_games
@pytest.mark.parametrize("event", ["turn", "round_end"])
def test_a_script_that_hurts_everyone_lands_at_once_too(system, event):
    goblins = {"Goblin": one(system, 1, 1, count=4, traits={"morale": {"nerve": 0}})}
    party, quake = {"Mage": one(system, 9, 5, traits=["quake"])}, {"quake": {event: "hurt(all_enemies, 1)"}}
    counts = tally(fight(system, party, goblins, traits=quake))
    assert ([counts["down", 1, place] for place in range(4)], counts["fired", "morale"]) == ([1] * 4, 0)


@both_games
def test_one_who_flees_from_an_area_leaves_once_it_has_landed(system):
    foes = {"Imp": one(system, 5, 1, count=2, traits=["shy"])}
    table = fight(system, {"Mage": blaster(system)}, foes, traits={"shy": {"defend": "flee()"}})
    assert [tally(table)["lost", 1, place, LIFE[system]] for place in range(2)] == [1, 1]
    assert told(table)[0] == "Shy: Imp 1 turns to flee."
    assert told(table)[-3:] == ["Imp 1 flees.", "Imp 2 flees.", "The party wins: the foes are driven off."]


@both_games
def test_an_areas_targets_are_fixed_before_it_lands(system):
    """Ant's burst fells Bee, who was caught. That leaves no place in the area for Cat."""
    foes = {"Ant": one(system, 1, 1, traits=["burst"]), "Bee": one(system, 1, 1), "Cat": one(system, 5, 1)}
    counts = tally(fight(system, {"Mage": blaster(system, 2)}, foes, traits={"burst": {"falls": "hurt(Bee, 1)"}}))
    assert (counts["down", 1, 1], counts["lost", 1, 2, LIFE[system]]) == (1, 0)


def test_one_who_is_raised_while_an_area_lands_is_not_caught():
    foes = {"Ant": one("eldritch", 9, 1, traits=["mend"]), "Bee": one("eldritch", 1, 1, death_margin=5)}
    traits = {"mend": {"start": "hurt(Bee, 1)", "after_defend": "heal(Bee, 1)"}}
    assert tally(fight("eldritch", {"Mage": blaster("eldritch")}, foes, traits=traits))["attacks", 0, 0] == 1


@pytest.mark.parametrize("order", list(permutations(["hero_point", "damage_resistance"])))
@pytest.mark.parametrize(("blow", "spent", "lost"), [("6", 0, 4), ("7", 1, 0)])
def test_a_hero_point_is_spent_only_on_what_gets_past_a_resistance(order, blow, spent, lost):
    party = {"Hero": one("eldritch", 5, 1, traits=list(order))}
    counts = tally(fight("eldritch", party, {"Orc": one("eldritch", 100, 5, attack=blow)}))
    assert (counts["fired", "hero_point"], counts["lost", 0, 0, "toughness"]) == (spent, lost)


@both_games
@pytest.mark.parametrize("order", list(permutations(["hero_point", "ward", "thorns"])))
@pytest.mark.parametrize("has_hide", [False, True])
def test_a_users_own_scripts_settle_the_damage_in_any_order(system, order, has_hide):
    traits = {
        "hide": {"damaged": "damage -= 1"},
        "ward": {"counters": {"left": 1}, "damaged": "if me.left:\n me.left -= 1\n damage -= 1"},
        "thorns": {"damaged": "hurt(other, 1)"},
    }
    party = {"Hero": one(system, 1, 1, traits=[*order, *["hide"] * has_hide])}
    counts = tally(fight(system, party, {"Orc": one(system, 9, 5, hits=True)}, traits=traits))
    assert [counts["fired", name] for name in ("ward", "hero_point", "thorns")] == [int(not has_hide), 0, 0]


@both_games
@pytest.mark.parametrize(("traits", "wakes"), [([], 1), ({"damage_resistance": 100}, 0)])
def test_a_sleeper_is_woken_only_by_damage_that_reaches_him(system, traits, wakes):
    foes = {"Hag": one(system, 9, 5, hits=True, traits=["lull"])}
    lull = {"lull": {"start": "apply(enemy, 'asleep', 3)"}}
    assert (
        tally(fight(system, {"Ann": one(system, 9, 1, traits=traits)}, foes, traits=lull))["fired", "asleep"] == wakes
    )


DEATH_SAVES = {"round_end": "if Ann.down and not Ann.dead and roll('D20') < 10: hurt(Ann, 1)"}


def dying(rounds, system="eldritch"):
    """Ann falls in round 1, and dies at her third failed save."""
    margin = {"death_margin": 3} if system == "eldritch" else {}
    party = {"Ann": one(system, 1, 1, **margin), "Bo": one(system, 1, 1, traits=["death_saves"])}
    foes = {"Orc": one(system, 1, 5, hits=True, attacks=[{"when": "round == 1"}])}
    return fight(system, party, foes, rounds, traits={"death_saves": DEATH_SAVES})


def test_death_saves_kill_one_who_is_down():
    three_of_five = 10 * 0.45**3 * 0.55**2 + 5 * 0.45**4 * 0.55 + 0.45**5
    assert ys.fight(dying(5), runs=4000).measure("any_death").value == pytest.approx(three_of_five, abs=0.03)
    assert [line for line in told(dying(40)) if "Ann" in line][-3:] == [
        "Bo's death saves: Ann takes 1 damage (-2 left).",
        "Bo's death saves: Ann takes 1 damage (-3 left).",
        "Ann is dead.",
    ]


def test_the_solver_follows_harm_to_one_who_is_down():
    party = {"Ann": one("eldritch", 1, 1, death_margin=3)}
    foes = {"Orc": one("eldritch", 1, 5, hits=True, traits=["finish"])}
    table = fight("eldritch", party, foes, traits={"finish": {"after_attack": "if felled: hurt(other, roll('D8'))"}})
    assert ys.fight(table, exact=True).measure("any_death").value == pytest.approx(6 / 8)


def test_in_yarps_one_who_is_down_has_no_more_to_lose():
    counts = tally(dying(40, "yarps"))
    assert (counts["down", 0, 0], counts["dead", 0, 0], counts["fired", "death_saves"]) == (1, 0, 0)


def test_all_enemies_are_those_who_stand():
    party = {"Ann": one("eldritch", 1, 1, death_margin=3), "Bo": one("eldritch", 9, 1)}
    counts = tally(fight("eldritch", party, {"Orc": one("eldritch", 9, 5, traits=["aura"])}, 6))
    assert [counts["lost", 0, place, "toughness"] for place in range(2)] == [1, 6]


def test_one_who_has_lain_since_an_earlier_encounter_is_counted_when_he_dies():
    party = {"Ann": one("eldritch", 1, 1, death_margin=3), "Bo": one("eldritch", 9, 1, hits=True)}
    foes = [one("eldritch", 1, 5, hits=True), one("eldritch", 1, 5, traits=["finish"])]
    encounters = {name: {"foes": {"Orc": foe}} for name, foe in zip("AB", foes, strict=True)}
    traits = {"finish": {"turn": "hurt(Ann, 3)"}}
    schedule = ys.load({"system": "eldritch", "party": party, "encounters": encounters, "traits": traits}).schedule
    assert [counts["any_death",] for counts in play(schedule, 1, range(1)).tallies] == [1, 0, 1]


def test_a_critical_needs_every_die_at_its_highest_though_one_explodes():
    ann = {"abilities": ["Melee D8 > Axes D4"], "weapon": "axe", "toughness": 500, "traits": ["critical_on_maximum"]}
    table = fight("eldritch", {"Ann": ann}, {"Post": {"attack": "1", "hit_points": 500}})
    table["rules"]["explode"] = ["basic"]
    fired = play(ys.load(table).schedule, 1, range(20_000)).tallies[0]["fired", "critical_on_maximum"]
    assert fired / 20_000 == pytest.approx(1 / 32, abs=0.004)


@both_games
def test_the_solver_follows_a_maximum_among_exploding_dice(system):
    ann = one(system, 1, 5, traits=["lucky"]) | ({"attack": "D8!+D4"} if system == "eldritch" else {})
    lucky = {"lucky": {"defend": "threat = 0" if system == "eldritch" else "margin = -99"}}
    lucky["lucky"]["attack"] = f"if not maximum: {lucky['lucky']['defend']}"
    table = fight(system, {"Ann": ann}, {"Post": one(system, 1, 1)}, traits=lucky)
    if system == "yarps":
        table["rules"]["resolution"] = {"roll": "D8!+D4", "against": "D2"}
    assert ys.fight(table, exact=True).measure("party").value == pytest.approx(1 / 32)


@pytest.mark.parametrize(("trait", "is_held"), [("stun", False), ("bleeding", True)])
def test_a_hold_ends_as_soon_as_its_caster_is_helpless(trait, is_held):
    spells = {"abilities": ["Arcanum D8 > Mystic D8"], "spells": "influence"}
    party = {"Witch": one("eldritch", 30, 5, **spells), "Bo": one("eldritch", 9, 1)}
    foes = {"Orc": one("eldritch", 9, 2, resilience=0), "Ogre": one("eldritch", 99, 4, attack="5", traits=[trait])}
    lines = told(fight("eldritch", party, foes))
    assert ("Orc cannot act." in lines, "Witch's hold ends." in lines) == (is_held, not is_held)


@both_games
def test_the_solver_refuses_several_strengths_of_a_condition(system):
    """Ann takes 3 and then 1, or 1 twice. Only the first fells her."""
    start = "if roll('D4') == 1: apply(enemy, 'poisoned', 1, amount=3)\napply(enemy, 'poisoned', 2, amount=1)"
    sides = {"Ann": one(system, 4, 1)}, {"Snake": one(system, 1, 3, traits=["venom"])}
    table = fight(system, *sides, 3, traits={"venom": {"start": start}})
    assert ys.fight(table, runs=4000).measure("foes").value == pytest.approx(1 / 4, abs=0.03)
    with pytest.raises(ys.InputError, match=r"no exact answer.*Simulate it"):
        ys.fight(table, exact=True)

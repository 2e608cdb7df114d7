"""Batching never changes a count. FUZZ=10 tries 10 times as many."""

import contextlib
import os
import random

import generate
import generate_branches
import generate_encounters
import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.combat.batch import Batch, batches
from yarps_sim.engine.simulate import day, rounds
from yarps_sim.engine.simulate.play import play, play_variants

STORED = ("start", "left")
OF_ROLLS = ("threat", "rolled")  # a roll that no rule can change is counted, and any other is tallied by its value
FUZZ = int(os.environ.get("FUZZ", 1))
DICE = ["D4", "D6+1", "2D6", "3D8", "D10!", "5", "2D10+2", "D12-1", "4D6kh3", "3D10"]


def counted(played):
    """A stat's start and end are tallied only if it is stored, which a batch may do where a combat need not."""
    tallies = [
        {key: count for key, count in tally.items() if count and key[0] not in STORED + OF_ROLLS}
        for tally in played.tallies
    ]
    record = played.record
    return tallies, np.array(
        [record.outcome, record.ending, record.rounds, record.fallen, record.deaths, record.wiped]
    ).tolist()


def assert_alike(scenarios, fights):
    variants = [(scenario.schedule, fights[number % len(fights)]) for number, scenario in enumerate(scenarios)]
    for (schedule, some), together in zip(variants, play_variants(variants, 3, follow=True), strict=True):
        alone = play(schedule, 3, some, follow=True)
        assert counted(together) == counted(alone)
        for ours, theirs in zip(together.tallies, alone.tallies, strict=True):
            assert all(ours[key] == count for key, count in theirs.items() if key[0] in STORED)


def assert_alike_unless_too_large(scenarios, fights):
    try:
        assert_alike(scenarios, fights)
    except ys.InputError as error:
        if "limit" not in str(error):
            raise
        pytest.skip("its traits are past a stated limit")


def a_change(rng, scenario):
    path, group = rng.choice(list(scenario.groups()))
    enemies = [other.name for place, other in scenario.groups() if place[-2] != path[-2]]
    options = [
        ("count", rng.choice([0, 1, 2, 4, "D3"])),
        ("target", [*rng.sample(enemies, min(2, len(enemies))), rng.choice(generate.TACTICS)]),
        ("line", rng.choice(["front", "back"])),
        ("arrives", rng.randint(1, 3)),
        ("flees", f"me.allies <= {rng.randint(1, 3)}"),
        ("attacks", rng.randint(1, 3)),
    ]
    if scenario.game.name == "yarps":
        options += [
            ("hits_to_down", rng.randint(1, 5)),
            (rng.choice(["attack_modifier", "guard_modifier"]), rng.randint(-6, 2)),
        ]
        options += [("armour", rng.choice(["none", "heavy"])), ("attributes.Speed", rng.randint(-2, 3))]
    else:
        options += [("hit_points", rng.choice([3, 20, 140, "2D8"])), ("dodge", rng.randint(0, 9))]
        options += [("attack", rng.choice(DICE)), ("armour", rng.choice(DICE)), ("phase", rng.choice(["D4", "D10"]))]
        options += (
            [("spells", rng.sample(group.entry["spells"], len(group.entry["spells"])))] * 3
            if group.sheet.spells
            else []
        )
    for trait in group.sheet.conduct.traits:
        options += [(f"traits.{trait.name}.{name}", rng.choice([1, 2, "D4", "D6"])) for name, _ in trait.settings]
    key, value = rng.choice(options)
    if rng.random() < 0.1:
        return {"retreat.foes": rng.choice([0.3, 0.6])}
    return {".".join((*path, key)): value}


def a_change_of_staging(rng, scenario):
    """To an objective, a check, a doorway, an arrival, or an encounter's own party or rules."""
    system, encounter = scenario.game.name, rng.choice(scenario.encounters)
    here = f"encounters.{encounter.name}." if len(scenario.encounters) > 1 else ""
    heroes, foes = ([group.name for group in side] or ["X"] for side in encounter.sides)
    hero, foe = rng.choice(heroes), rng.choice(foes)
    options = [
        (rng.choice(["wins", "loses"]), generate_encounters.condition(rng, system, [hero, foe])),
        (rng.choice(["avoid_check", "surprise_check"]), generate_encounters.a_test(rng, system, heroes)),
        ("frontage", rng.choice([1, 2, False])),
        *[(f"foes.{foe}.arrives", generate_encounters.arrival(rng, system, heroes))] * 2,
        *[(f"party.{hero}.count", rng.choice([0, 0, 2]))] * 2,
        (f"party.{hero}.npc", rng.random() < 0.5),
        ("party.Guest", generate_encounters.bystander(rng, system) | {"npc": True}),
        ("foes.*.count", 0),
        ("rules.darkness", True),
    ]
    key, value = rng.choice(options)
    return a_change(rng, scenario) if rng.random() < 0.5 else {here + key: value}


def a_change_of_branching(rng, scenario):
    index = rng.randrange(len(scenario.encounters))
    encounter, hero = scenario.encounters[index], rng.choice(scenario.party)
    earlier = {one.name: {"hazard"} if one.hazard else () for one in scenario.encounters[:index]}
    condition = generate_branches.only_if(rng, earlier, [hero.name])
    options = [("goes_on", not encounter.circumstances.goes_on), ("only_if", condition), ("only_if", False)]
    options += [(f"gains.{hero.name}", generate_branches.gain(rng, scenario.game.name, hero.entry))] * 2
    options += [(f"foes.{foe.name}.only_if", condition) for foe in encounter.sides[1]]
    key, value = rng.choice(options)
    return a_change(rng, scenario) if rng.random() < 0.4 else {f"encounters.{encounter.name}.{key}": value}


def variants_of(table, seed, count, change=a_change):
    rng, scenarios = random.Random(seed), [ys.load(table)]
    while len(scenarios) < count:
        base = rng.choice(scenarios)
        with contextlib.suppress(ys.InputError):
            changed = base.set(change(rng, base))
            scenarios += [changed] if changed.schedule else []
    return scenarios


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(6 * FUZZ))
def test_generated_variants_count_as_they_do_alone(system, seed, monkeypatch):
    if seed % 2:
        for name in ("STRAGGLERS", "MIX_BELOW", "DROP_FROM", "APART_FROM"):
            monkeypatch.setattr(rounds, name, 25)
    table = generate.adventure(seed, system) if seed % 3 else generate.scenario(seed, system)
    assert_alike_unless_too_large(variants_of(table, seed, 7), [range(7, 47), range(7, 47), range(262_130, 262_160)])


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(2, 2 + 2 * FUZZ))
def test_variants_of_objectives_arrivals_and_guests_count_as_they_do_alone(system, seed):
    table = generate_encounters.staged(seed, system)
    assert_alike_unless_too_large(variants_of(table, seed, 5, a_change_of_staging), [range(7, 37)])


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(20, 20 + FUZZ))
def test_variants_of_table_play_count_as_they_do_alone(system, seed):
    assert_alike(variants_of(generate.table_play(seed, system), seed, 3), [range(7, 27)])


def test_variants_with_other_chains_and_settings_for_the_games_options():
    traits = ["sacrifice", "split_attack", "revitalize", "reroll_tokens", "critical_on_maximum"]
    hero = {"weapon": "long sword", "abilities": ["Melee D8 > Swords D6 > Long sword D4"], "traits": traits}
    base = ys.load(
        {"system": "erp", "party": {"A": hero}, "foes": {"X": {"attack": "D6", "hit_points": 9, "count": 3}}}
    )
    changes = [{"party.A.abilities": [chain]} for chain in ("Melee D10 > Swords D4", "Melee D12")]
    changes += [{f"party.A.traits.{name}": 4} for name in traits[1:]]
    changes += [{f"party.A.traits.{name}": 100} for name in ("sacrifice", "revitalize")]
    scenarios = [base, *map(base.set, changes)]
    assert len(list(batches([scenario.schedule[0] for scenario in scenarios]))) == 1
    assert_alike(scenarios, [range(60)])


@pytest.mark.parametrize("arrives", [1, 2, "D3", "A.down"])
def test_a_guest_is_only_in_the_variants_that_have_him(arrives):
    orc = {"attack": "D6", "hit_points": 9}
    second = {"foes": {"X": orc}, "party": {"Wen": orc | {"arrives": arrives}}}
    base = ys.load({"system": "erp", "party": {"A": orc}, "encounters": {"One": {"foes": {"X": orc}}, "Two": second}})
    assert_alike([base.set({"encounters.Two.party.Wen.count": count}) for count in (0, 1, 2)], [range(40)])


def test_an_area_on_some_who_have_a_script_for_it_counts_as_it_does_alone():
    orc = {"attack": "D6", "hit_points": 20}
    party, foes = {"A": orc | {"traits": ["stances"]}, "B": orc}, {"X": orc | {"attack_kind": "area"}}
    base = ys.load({"system": "erp", "party": party, "foes": foes})
    assert_alike([base, base.set({"foes.X.hit_points": 9})], [range(20)])


SPELLS = [{"name": "Spark", "effect": "harm", "cost": 1}, {"name": "Mend", "effect": "restore"}]
KINDS = {
    "foes.Horror.hit_points": [60, 200],
    "party.Torvald.dodge": [0, 14],
    "foes.Horror.attacks.beak.attack": DICE,
    "foes.Horror.armour": ["none", "plate"],
    "foes.Horror.traits.regeneration": [2, 5, "D8"],
    "foes.Horror.attacks.beak.traits.poison.amount": [1, "D6"],
    "foes.Imp.count": [0, 1, 6],
    "party.*.target": [["Horror", "sensible"], ["Imp 2", "sensible"]],
    "party.Mira.spells": [SPELLS, SPELLS[::-1]],
    "foes.Horror.attacks.toll the bell.when": ["me.toughness <= 90", "me.toughness <= 20"],
    "retreat.party": [0.25, 0.5],
}


@pytest.mark.parametrize(("path", "values"), KINDS.items())
def test_what_a_search_changes_shares_a_batch(path, values):
    evening = ys.load("evening").to_dict()
    cellar = ys.load(
        {key: evening[key] for key in ("system", "party", "bestiary")}
        | {"foes": evening["encounters"]["Cellar"]["foes"]}
    )
    scenarios = [cellar, *(cellar.set({path: value}) for value in values)]
    ((batch, _),) = batches([scenario.schedule[0] for scenario in scenarios])
    assert isinstance(batch, Batch)
    assert_alike(scenarios, [range(60)])


def test_rulings_that_are_numbers_share_their_steps_and_count_as_they_do_alone():
    rulings = [("cost", 0), ("cost", 4), ("amount", 4), ("heal_between", False), ("restore_raises", False)]
    evening = ys.load("evening").set({"party.*.toughness": 10})
    scenarios = [evening, *(evening.set({f"rules.{name}": value}) for name, value in rulings)]
    for combats in zip(*(scenario.schedule for scenario in scenarios), strict=True):
        ((batch, _),) = batches(combats)
        assert len(batch.shape.cohorts) == len(combats[0].shape.cohorts)
    assert_alike(scenarios, [range(60)])


def test_the_start_of_a_day_is_played_once(monkeypatch):
    played, play_encounter = [], day.Day._play_encounter

    def spy(self, index, combat, program, numbers):
        played.append((index, len(numbers)))
        play_encounter(self, index, combat, program, numbers)

    scenarios = [ys.load("long-day").set({"foes.Ogre.hit_points": points}) for points in (30, 40, 50)]
    assert_alike(scenarios, [range(100)])
    monkeypatch.setattr(day.Day, "_play_encounter", spy)
    play_variants([(scenario.schedule, range(100)) for scenario in scenarios], 1)
    assert played == [(0, 1), (1, 1), (2, 3)]


def test_a_stat_that_differs_between_variants_may_be_below_zero():
    base = ys.load("yarps-evening")
    rows = ("Peasant", "Sword Master")  # a peasant's guard is -1
    assert_alike([base.set({"encounters.Hall.foes.Lord.from": row}) for row in rows], [range(300)])


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(3, 3 + 2 * FUZZ))
def test_days_that_branch(system, seed):
    scenarios = variants_of(generate_branches.branching(seed, system), seed, 8, a_change_of_branching)
    assert_alike_unless_too_large(scenarios, [range(30), range(5, 28)])

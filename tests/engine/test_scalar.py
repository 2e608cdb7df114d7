"""The engine against a plain second version of the rules, on the same rolls. FUZZ=10 tries 10 times as many."""

import os
import re

import generate
import generate_branches
import generate_encounters
import pytest
import scalar

import yarps_sim as ys
from yarps_sim.combat import shape as combat
from yarps_sim.engine.compile import lowering
from yarps_sim.engine.runtime import frame
from yarps_sim.engine.simulate import rounds
from yarps_sim.engine.simulate.play import play
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.stats.conditions import ENDINGS

FUZZ = int(os.environ.get("FUZZ", 1))
COMPARED = {"length", "down", "dead", "badly_hurt", "untended", "wipe", "any_death", "fallen"}
COMPARED |= {"attacks", "hits", "armour", "lost", "fired", "absent"}


def counted(tally):
    def is_compared(key):
        if key[0] == "ending":  # the engine tallies no others, since they are what is left of each outcome
            return key[1].endswith(("_fled", "_met", "_failed"))
        return key[0] in COMPARED or (key[0] == "left" and key[-1] in ("toughness", "hits_left"))

    return {key: count for key, count in tally.items() if count and is_compared(key)}


def as_a_large_run(monkeypatch):
    """Idle fights are dropped from a step, finished ones from a round, and the two sides of the coin play apart."""
    monkeypatch.setattr(lowering, "FEW_LANES", 0)
    monkeypatch.setattr(frame, "FEW", 0)
    for name in ("STRAGGLERS", "MIX_BELOW", "DROP_FROM"):
        monkeypatch.setattr(rounds, name, 3)


def assert_agree(table, fights=range(7, 31), seed=5):
    scenario = ys.load(table)
    played = play(scenario.schedule, seed, fights, follow=True)
    tallies, days, _ = scalar.play(scenario, seed, fights)
    record = played.record
    endings = [ENDINGS[ending] for ending in record.ending]
    assert list(zip(record.outcome, endings, record.rounds, record.fallen, record.deaths, strict=True)) == days
    assert list(map(counted, played.tallies[-len(tallies) :])) == list(map(counted, tallies))


def assert_agree_unless_too_large(table, fights):
    try:
        assert_agree(table, fights)
    except ys.InputError as error:
        if not re.search(
            "set each other off too often|one round of this fight takes|working out this fight's", str(error)
        ):
            raise
        pytest.skip("its traits are past a stated limit")


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(8 * FUZZ))
def test_generated_scenarios(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree(generate.scenario(seed, system))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(1, 4 * FUZZ))
def test_generated_crowds(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree(generate.crowds(seed, system), range(7, 15))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(1, 1 + 11 * FUZZ))
def test_generated_adventures(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree_unless_too_large(generate.adventure(seed, system), range(7, 19))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(1, 1 + 2 * FUZZ))
def test_generated_adventures_of_crowds(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree_unless_too_large(generate.crowded(generate.adventure(seed, system)), range(7, 11))


def in_twos(table):
    """Each group gets a twin who behaves alike, with more life."""
    for fight in [table, *table.get("encounters", {}).values()]:
        for side in ("party", "foes"):
            for name, entry in list(fight.get(side, {}).items()):
                tougher = {
                    key: entry[key] + 3 for key in ("toughness", "hit_points") if isinstance(entry.get(key), int)
                }
                fight[side][f"{'A' if len(entry) % 2 else name} twin of {name}"] = entry | tougher
    return table


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(101, 101 + 3 * FUZZ))
def test_groups_that_share_their_steps(system, seed, monkeypatch):
    monkeypatch.setattr(combat, "FEW_GROUPS", 1)
    if seed % 2:
        as_a_large_run(monkeypatch)
    table = in_twos(generate.adventure(seed, system))
    shape = ys.load(table).schedule[-1].shape
    assert len(shape.cohorts) < len(shape.every_group)
    assert_agree_unless_too_large(table, range(7, 13))


def test_cohorts_whose_groups_are_not_neighbours():
    healer = {"abilities": ["Arcanum D8 > Mystic D8"], "attack": "D4", "spells": "restore", "spell_points": 30}
    kinds = [{"attack": "D6", "hit_points": 14}, healer | {"toughness": 12}]
    party = {f"Hero {number}": kinds[number % 2] for number in range(10)}
    kinds = [{"attack": "2D8", "hit_points": 5}, {"attack": "2D8", "hit_points": 9, "flees": "me.allies < 8"}]
    foes = {f"Orc {number}": kinds[number % 2] for number in range(10)}
    assert_agree({"system": "erp", "party": party, "encounters": {key: {"foes": foes} for key in "AB"}}, range(6))


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("traits", [[], ["hasty"]])
def test_rolled_counts_on_both_sides_of_a_tie(is_large, traits, monkeypatch):
    if is_large:
        as_a_large_run(monkeypatch)
    orc = {"attack": "D8", "hit_points": 6}
    party = {"A": orc | {"count": "D2", "traits": traits}, "B": orc | {"attack": "D6"}}
    foes = {"X": orc | {"count": "D3-1"}, "Y": orc | {"attack": "D10"}, "Z": orc | {"phase": "D8"}}
    hasty = {"hasty": {"round_start": 'me.initiative += roll("D2") - 1'}}
    assert_agree({"system": "erp", "party": party, "foes": foes, "traits": hasty}, range(60))


@pytest.mark.parametrize("name", ["evening", "yarps-evening", "ambush", "coven", "gegdin", "long-day", "bandits"])
def test_examples(name):
    assert_agree(name)


@pytest.mark.parametrize("edge", [120, 126, 127, 128, 129, 255, 32_760, 32_767, 32_768, 65_536, 1_000_000])
def test_pools_and_threats_at_the_edges_of_integer_types(edge):
    caster = {
        "abilities": ["Arcanum D12 > Mystic D12"],
        "spells": "protect, augment, restore, fortify",
        "spell_points": 12,
    }
    hero = {"attack": f"D6+{edge - 6}", "weaponry": edge, "deflect": edge - 1, "toughness": edge, "death_margin": edge}
    giant = {"attack": f"D4+{edge - 4}", "hit_points": edge, "armour": f"D8+{edge - 8}", "count": 2}
    for extra in ({}, caster, {"defend": "tight"}):
        assert_agree({"system": "erp", "party": {"A": hero | extra, "B": hero}, "foes": {"X": giant}}, range(12))


def test_one_who_would_disarm_picks_only_once_in_a_turn():
    party = {"B": {"weapon": "long sword", "disarm": True}, "C": {"weapon": "axe"}}
    foes = {"Z": {"weapon": "axe", "disarm": True, "attacks": [{"attack": "D12+3"}, {}]}}
    assert_agree({"system": "eldritch", "party": party, "foes": foes})


def test_a_conjured_ally_counts_once_for_each_day_on_which_he_falls():
    caster = {"abilities": ["Arcanum D8 > Mystic D8"], "spells": "conjure", "attack": "D6", "toughness": 40}
    spirit = {"attack": "D4", "toughness": 3, "death_margin": 2, "conjured": True} | dict.fromkeys(POOLS, 0)
    foes = {"foes": {"Rat": {"attack": "D6", "hit_points": 9}}}
    party = {"Mage": caster, "Spirit": spirit}
    scenario = ys.load({"system": "erp", "party": party, "encounters": dict.fromkeys("ABC", foes)})
    tallies, _, ever = scalar.play(scenario, 1, range(300))
    risk = ys.fight(scenario, runs=300).combatants[1]
    for state in ("down", "dead"):
        each = [tally[state, 0, 1] for tally in tallies]
        assert max(each) < risk.counts[state] == ever[state, 1] < sum(each)


MANY = {"attack": "D6", "hit_points": 3, "count": 130}


@pytest.mark.parametrize(
    ("rules", "few"),
    [
        ({"outnumbering": True}, {"target": "weakest"}),
        ({}, {"armour": "D4"}),
        ({}, {"attack": "D2+125", "hit_points": 127}),
        ({}, {"attack": "D2+126", "hit_points": 128}),
        ({}, {"attack": "D2!*2", "hit_points": 90}),
    ],
)
def test_sides_past_127(rules, few):
    party = {"A": MANY, "B": MANY | {"count": 2} | few}
    assert_agree({"system": "erp", "rules": rules, "party": party, "foes": {"X": MANY}}, range(3))


@pytest.mark.parametrize(("party", "rats"), [(17, 127), (17, 128), (128, 17)])
@pytest.mark.parametrize("blow", [200, 40_000])
def test_a_crowd_carries_deep_wounds_into_a_gentler_encounter(party, rats, blow):
    foes = [
        {"attack": f"D6+{blow}", "hit_points": 15 * party},
        {"attack": "D20-19", "hit_points": 1, "count": rats},
        {"attack": "D6", "hit_points": 100},
    ]
    encounters = {name: {"foes": {"X": foe}} for name, foe in zip("ABC", foes, strict=True)}
    heroes = {"A": {"attack": "D6", "hit_points": 10, "count": party}}
    assert_agree({"system": "erp", "party": heroes, "encounters": encounters}, range(3))


@pytest.mark.parametrize("edge", [127, 128, 32_767, 32_768])
@pytest.mark.parametrize("target", ["random", "weakest"])
def test_packed_stats_at_the_edges_of_integer_types(edge, target):
    hero = {"attack": f"D6+{edge - 6}", "weaponry": edge, "toughness": edge, "count": 17, "target": target}
    assert_agree({"system": "erp", "party": {"A": hero}, "foes": {"X": hero | {"toughness": 1}}}, range(4))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(4 * FUZZ))
def test_generated_tangles(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree(generate.tangle(seed, system))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(2 * FUZZ))
def test_generated_table_play(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree_unless_too_large(generate.table_play(seed, system), range(7, 23))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(10 * FUZZ))
def test_generated_objectives_arrivals_doorways_checks_and_guests(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree_unless_too_large(generate_encounters.staged(seed, system), range(7, 23))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(2, 2 + 4 * FUZZ))
def test_generated_days_that_branch(system, seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    assert_agree_unless_too_large(generate_branches.branching(seed, system), range(7, 23))

"""Rulings that decide fights, each against a value worked out by hand or against a fight that must be the same."""

import itertools
import random

import generate
import pytest
from workloads import eldritch, fighter, yarps

import yarps_sim as ys

SWORDSMEN = {"Swordsman": fighter("Good", "sword", "normal", count=3)}
MASTER = {"Master": fighter("Superb", "sword", "none")}
PEASANTS = {"Peasant": {"combat_skill": "Poor", "count": 2}}


def wins(table, **options):
    return ys.fight(table, **options).outcomes["party"].value


def test_the_listing_decides_a_fight_only_when_asked_to():
    listings = [yarps(SWORDSMEN, MASTER | PEASANTS), yarps(SWORDSMEN, PEASANTS | MASTER)]
    listings = [table | {"rules": {"initiative_ties": "spread", "party_target": "random"}} for table in listings]
    by_strength = [wins(table, exact=True) for table in listings]
    as_listed = [wins(table, exact=True, set={"rules.tie_break": "listed"}) for table in listings]
    assert by_strength[0] == pytest.approx(by_strength[1])
    assert as_listed == pytest.approx([1 - 0.1462, 1 - 0.0163], abs=1e-4)  # as in release 0.1.0
    assert as_listed[0] < by_strength[0] < as_listed[1]


def monster(attack, hit_points=10, **more):
    return {"attack": attack, "hit_points": hit_points, **more}


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (monster("3"), monster("2")),
        (monster("2", attacks=2), monster("3")),
        (monster("2", armour="1"), monster("2", armour="2")),
        (monster("2", dodge=1), monster("2", dodge=2)),
    ],
)
def test_a_tie_for_the_weakest_goes_to_the_stronger_and_then_the_frailer(first, second, count):
    hero = {"Hero": monster("50", 500, phase="D12", target="weakest")}
    for foes in itertools.permutations({"Zed": first | {"count": count}, "Abe": second | {"count": count}}.items()):
        result = ys.fight(eldritch(hero, dict(foes)), set={"rules.max_rounds": 1}, runs=20)
        fallen = [risk.name for risk in result.combatants if risk.chances["down"].value]
        assert fallen == ["Zed" if count == 1 else "Zed 1"]


def test_a_tie_for_the_strongest_goes_to_the_frailer_and_then_by_name():
    hero = {"Hero": monster("50", 500, phase="D12", target="strongest")}
    foes = {"Cy": monster("2", 11), "Bo": monster("2", 11), "Zed": monster("2", 30, start={"toughness": 10})}
    result = ys.fight(eldritch(hero, foes), set={"rules.max_rounds": 2}, runs=20)
    assert [risk.name for risk in result.combatants if risk.chances["down"].value] == ["Bo", "Zed"]


def test_tied_allies_act_strongest_first_only_on_the_side_that_the_coin_favours():
    """The hero falls to the second blow that he takes, so only the stronger blow first can leave him alive."""
    hero = {"attack": "0", "toughness": 10, "death_margin": 1, "phase": "D12"}
    hero |= dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
    table = eldritch({"Hero": hero}, {"Rat": monster("1"), "Ogre": monster("10")})
    assert ys.fight(table, runs=4000).any_death.value == pytest.approx(0.5, abs=0.04)
    assert ys.fight(table, runs=50, set={"rules.initiative_ties": "foes"}).any_death.value == 0
    assert ys.fight(table, runs=50, set={"rules.tie_break": "listed"}).any_death.value == 1


def duellist(points, **more):
    return {"skills": {"Kenjutsu": points}, "weapon": "small", "armour": "normal", **more}


@pytest.mark.parametrize(
    ("points", "changes", "his", "theirs"),
    [
        (15, {}, 0.6, 0.5),
        (15, {"rules.outnumbering": True}, 0.6, 0.5),
        (15, {"rules.part_way": "none"}, 0.5, 0.5),
        (8, {}, 0.5, 0.5),
        (7, {}, 0.3, 0.7),
        (15, {"party.A.weapon": "sword"}, 0.8, 0.5),
        (15, {"party.A.attack_modifier": -2}, 0, 0.5),
        (15, {"party.A.weapon": "spear"}, 1, 0.5),
        (15, {"rules.die": 20}, 0.35, 0.25),
    ],
)
def test_part_way_points_give_an_edge_in_the_same_rank(points, changes, his, theirs):
    table = yarps({"A": duellist(points)}, {"B": duellist(8)})
    expected = his * (1 - theirs / 2) / (1 - (1 - his) * (1 - theirs))
    assert wins(table, set=changes, exact=True) == pytest.approx(expected)
    assert wins(table, set=changes, runs=20_000) == pytest.approx(expected, abs=0.018)


def test_arcana_is_arcanum():
    def sheet(abilities, **options):
        caster = {"abilities": abilities, "weapon": "club", "spells": "harm"}
        return ys.sheet(eldritch({"A": caster}, {}), **options).combatants

    proper = sheet(["Arcanum D8 > Mystic D6"])
    assert sheet(["Arcana D8 > Mystic D6"]) == proper
    assert sheet(["Arcanum D4 > Mystic D6"], set={"party.A.abilities.Arcana": "D8"}) == proper


def test_abilities_that_do_nothing_are_known():
    abilities = ["Prowess D8 > Precision D6", "Melee D8 > Whips D4", "Endurance D6 > Stamina D4", "Arcana D4"]
    scenario = ys.load(eldritch({"A": {"abilities": abilities, "weapon": "club"}}, {}))
    assert scenario.party[0].sheet.not_played == ("Prowess", "Endurance > Stamina")


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(12))
def test_reversing_the_listing_changes_no_fight(system, seed):
    """Nobody picks at random here, so both listings meet the very same dice."""
    rng = random.Random(seed)
    sides = {key: generate.side(rng, system, names, 2) for key, names in (("party", "ABC"), ("foes", "XYZ"))}
    for entry in (*sides["party"].values(), *sides["foes"].values()):
        entry["target"] = rng.choice(["weakest", "strongest"])
    backwards = {key: dict(reversed(side.items())) for key, side in sides.items()}
    results = [ys.fight({"system": system, "rules": {"max_rounds": 8}, **own}, runs=60) for own in (sides, backwards)]
    first, second = ({risk.name: risk.counts for risk in result.combatants} for result in results)
    assert (first, results[0].outcomes) == (second, results[1].outcomes)

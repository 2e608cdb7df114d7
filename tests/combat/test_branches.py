"""Days that branch, on fights whose every blow is certain, and on checks whose chances are known."""

import pytest

import yarps_sim as ys

HERO = {"attack": "5", "hit_points": 10, "death_margin": 20, "initiative": 1}
RAT, BRUTE = {"attack": "1", "hit_points": 5}, {"attack": "12", "hit_points": 100}
EASY, LOST = {"foes": {"Rat": RAT}}, {"foes": {"Brute": BRUTE}, "goes_on": True}
RESTED = {"rest": {"toughness": "all"}}


def day(party=None, system="eldritch", **keys):
    """Encounters have capitals, and the file's own keys have none."""
    encounters = {name: table for name, table in keys.items() if name[0].isupper()}
    others = {name: value for name, value in keys.items() if name not in encounters}
    return ys.load({"system": system, "party": party or {"Ann": HERO}, "encounters": encounters, **others})


def played(*party, runs=40, **keys):
    return ys.fight(day(*party, **keys), runs=runs)


def reached(result):
    return {part.title: result.reached(part).value for part in result.encounters}


def ending(result):
    (name,) = [name for name, share in result.endings.items() if share.value]
    return name


def at_start(result, stat="toughness"):
    return [row["mean"] for row in result.encounters[-1].start_rows() if row["stat"] == stat]


def test_a_defeat_that_another_encounter_follows_is_none_of_the_day_but_its_falls_count():
    result = played(Gate=LOST, Cells=EASY | RESTED)
    assert [result.measure(name).value for name in ("defeat", "wipe", "any_down")] == [0, 0, 1]
    assert (result.encounters[0].defeat.value, result.went_on.value, ending(result)) == (1, 1, "foes_down")


def test_a_defeat_that_nothing_follows_is_the_days():
    result = played(Gate=LOST, Feast=EASY | RESTED | {"only_if": 'encounter("Gate").won'})
    assert (result.defeat.value, result.wipe.value, result.went_on.value) == (1, 1, 0)
    assert reached(result) == {"Gate": 1, "Feast": 0}


@pytest.mark.parametrize(
    "next_one",
    [
        EASY,
        EASY | {"avoid_check": "100%", "goes_on": True, "loses": "Ann.down"},
        {"foes": {"Rat": RAT | {"count": 0}}},
        {"hazard": {"check": "Speed", "against": "easy", "needs": 1}, "goes_on": True},
    ],
)
def test_if_nobody_stands_the_day_ends_before_any_check(next_one):
    result = played(Gate=LOST, Cells=next_one, Tower=EASY | RESTED)
    assert reached(result) == {"Gate": 1, "Cells": 1, "Tower": 0}
    assert (ending(result), result.rounds.mean.value, result.went_on.value) == ("party_down", 1, 0)


def test_one_who_sits_out_still_stands():
    duel = LOST | {"party": {"Bo": {"count": 0}}}
    result = played({"Ann": HERO, "Bo": HERO}, Duel=duel, Again=duel, Feast=EASY)
    assert (reached(result)["Feast"], result.defeat.value) == (1, 0)


def test_the_files_loses_ends_the_day_in_spite_of_goes_on_and_an_encounters_own_does_not():
    assert reached(played(loses="Ann.down", Gate=LOST, Cells=EASY | RESTED))["Cells"] == 0
    assert reached(played(Gate=LOST | {"loses": "Ann.down"}, Cells=EASY | RESTED))["Cells"] == 1


def test_an_unresolved_fight_goes_on_and_is_neither_won_nor_lost():
    stalemate = {"foes": {"Wall": {"attack": "0", "hit_points": 900}}, "goes_on": True, "rules": {"max_rounds": 3}}
    facts = 'encounter("Wall").unresolved and encounter("Wall").rounds == 3'
    after = EASY | {"only_if": f'{facts} and not (encounter("Wall").won or encounter("Wall").lost)'}
    result = played(Wall=stalemate, After=after)
    assert (reached(result)["After"], result.went_on.value) == (1, 0)


def test_in_yarps_the_beaten_get_first_aid_only_where_the_day_goes_on():
    def untended(**keys):
        duel = {"foes": {"Oni": {"combat_skill": "Fair", "weapon": "sword", "hits_to_down": 9}}} | keys
        party = {"Ann": {"combat_skill": "Poor", "weapon": "sword", "armour": "full"}}
        return played(party, system="yarps", runs=200, Duel=duel).heroes[0].untended.value

    assert untended(goes_on=True) == 0 < untended()


def test_an_encounter_that_is_passed_over_takes_its_rest_with_it():
    hurt = {"foes": {"Rat": {"attack": "4", "hit_points": 10}}}
    for only_if, toughness in (("false", 10), ("Ann.toughness < 7", 10), ("Ann.toughness < 6", 6)):
        inn = {"hazard": {"check": "Speed", "against": "easy"}, "only_if": only_if} | RESTED
        assert at_start(played(Road=hurt, Inn=inn, Town=EASY)) == [toughness]


def test_a_rest_that_is_passed_over_renews_nothing():
    traits = {"charm": {"lasting": True, "counters": {"left": 1}, "start": "if me.left:\n me.left = 0\n hurt(me, 1)"}}
    charmed = EASY | {"party": {"Ann": {"traits": ["charm"]}}}
    inn = EASY | {"rest": {"traits": "all"}, "only_if": "roll('D4') == 1"}
    result = played(runs=2000, traits=traits, Road=charmed, Inn=inn, Town=charmed)
    assert result.encounters[2].traits["charm"] == reached(result)["Inn"] == pytest.approx(0.25, abs=0.03)


def test_a_day_on_which_everything_is_passed_over_is_won():
    perhaps = EASY | {"only_if": "roll('D2') == 1"}
    result = played(runs=2000, Dawn=perhaps, Dusk=perhaps)
    assert result.runs == result.tally["runs",] == result.count("party") == 2000
    assert result.measure("objective_met").value == pytest.approx(0.25, abs=0.03)
    assert list(reached(result).values()) == pytest.approx([0.5, 0.5], abs=0.04)


@pytest.mark.parametrize(
    ("gate", "facts"),
    [
        (EASY, {"won", "played", "foes_down", "rounds"}),
        (LOST, {"lost", "played", "party_down", "rounds"}),
        (EASY | {"avoid_check": "100%"}, {"won", "objective_met"}),
        (EASY | {"only_if": "Ann.dead"}, set()),
        (EASY | {"route": "Other"}, set()),
    ],
)
def test_what_an_encounter_reads_as(gate, facts):
    every = ["won", "lost", "played", "rounds", "foes_down", "foes_fled", "objective_met", "party_down", "unresolved"]
    foes = {name: RAT | {"only_if": f'encounter("gate").{name}'} for name in every}
    last = {"foes": foes, "route": "Ours"} | RESTED
    part = played(chosen_route="Ours", Road=EASY, Gate=gate, Last=last).encounters[-1]
    assert {risk.name for risk in part.combatants if risk.side == "foes" and risk.present} == facts


def test_objectives_arrivals_and_scripts_read_the_past():
    traits = {"shame": {"start": 'if encounter("Gate").lost: hurt(me, 3)'}}
    late = {"Rat": RAT | {"hit_points": 20}, "Cat": RAT | {"arrives": 'encounter("Gate").party_down'}}
    last = {"foes": late, "wins": 'round > encounter("Gate").rounds'} | RESTED
    result = played({"Ann": HERO | {"traits": ["shame"]}}, traits=traits, Gate=LOST, Last=last)
    first, second = result.encounters
    assert (first.traits["shame"], second.traits["shame"], second.rounds.median) == (0, 1, 2)
    assert not second.tally["never came", 1, 0]


def test_a_foe_who_is_not_there_is_as_one_with_a_count_of_0():
    def defeat(**keys):
        foes = {"Orc": {"attack": "D8", "hit_points": 9, "count": 2}, "Elk": {"attack": "D6", "hit_points": 9} | keys}
        party = {"Ann": {"attack": "D8", "hit_points": 12, "count": 2}}
        return played(party, runs=500, Road=EASY, Last={"foes": foes, "retreat": {"foes": 0.5}}).count("defeat")

    assert (
        defeat(only_if='encounter("Road").lost')
        == defeat(count=0)
        < defeat(only_if='encounter("Road").won')
        == defeat()
    )


def test_the_solver_follows_a_foe_who_is_there_by_chance():
    fight = {
        "system": "eldritch",
        "party": {"Ann": HERO},
        "foes": {"Rat": RAT, "Brute": BRUTE | {"only_if": "roll('D4') == 1"}},
    }
    assert ys.fight(fight, exact=True).defeat.value == pytest.approx(0.25)


def test_a_route_is_the_day_without_the_others():
    orc = {"foes": {"Orc": {"attack": "D8", "hit_points": 12}}}
    cave, cliff = orc | {"gains": {"Ann": {"armour": "3"}}}, orc | {"distance": 1}
    both = day(Road=EASY, Cave=cave | {"route": "Low"}, Cliff=cliff | {"route": "high"}, Top=orc)
    assert (both.routes, both.route) == (["Low", "high"], "Low")
    assert both.schedule == day(Road=EASY, Cave=cave, Top=orc).schedule
    assert both.set({"chosen_route": "High"}).schedule == day(Road=EASY, Cliff=cliff, Top=orc).schedule


@pytest.mark.parametrize(
    ("blow", "gain", "state"),
    [
        (4, {"hit_points": 15}, (11, 0, 0)),
        (4, {"hit_points": 3}, (1, 0, 0)),
        (12, {"hit_points": 30}, (0, 1, 0)),
        (12, {"hit_points": 1, "death_margin": 1}, (0, 1, 0)),
        (30, {"hit_points": 90, "death_margin": 90}, (0, 1, 1)),
    ],
)
def test_what_is_lost_stays_lost_and_a_gain_never_lifts_fells_or_kills(blow, gain, state):
    pit = {"hazard": {"check": "Speed", "against": "100", "who": "Ann", "damage": blow}}
    late = {"party": {"Ann": {"line": "back"}}, "gains": {"Ann": gain}}
    result = played({"Ann": HERO, "Bo": HERO}, Pit=pit, Road=EASY | late, Town=EASY)
    assert (at_start(result)[0], result.count("Ann.down") / 40, result.count("Ann.dead") / 40) == state
    healed = played({"Ann": HERO, "Bo": HERO}, Pit=pit, Road=EASY | late | RESTED)
    assert at_start(healed)[0] == (0 if state[2] else gain["hit_points"])


def test_a_gain_raises_full_life_beside_a_hero_whose_life_is_rolled():
    party = {"Ann": HERO, "Bo": HERO | {"hit_points": "2D6"}}
    pit = {"hazard": {"check": "Speed", "against": "100", "who": "Ann", "damage": 4}}
    assert at_start(played(party, Pit=pit, Town=EASY | RESTED | {"gains": {"Ann": {"hit_points": 15}}}))[0] == 15


def test_gains_add_up_and_an_encounters_own_changes_lie_over_them():
    first = EASY | {"gains": {"Ann": {"armour": "2", "abilities": {"Endurance": "D8"}}}}
    second = EASY | {"gains": {"ann": {"abilities": {"Speed": "D6"}}}, "party": {"Ann": {"armour": "none"}}}
    scenario = day({"Ann": {"weapon": "axe", "abilities": ["Melee D8"]}}, A=EASY, B=first, C=second, D=EASY)
    sheets = [encounter.sides[0][0].sheet for encounter in scenario.encounters]
    assert [sheet.armour.bounds[1] for sheet in sheets] == [0, 2, 0, 2]
    assert [(sheet.scores["Endurance"], sheet.scores["Speed"]) for sheet in sheets] == [(4, 4), (8, 4), (8, 6), (8, 6)]


@pytest.mark.parametrize(("who", "tries", "needs", "chance"), [("best", 5, 3, 1 / 2), ("each", 2, 4, 1 / 16)])
def test_a_contest_needs_so_many_of_all_its_checks(who, tries, needs, chance):
    chase = {
        "hazard": {"check": "Speed", "against": "3", "who": who, "tries": tries, "needs": needs}
    }  # a D4 passes half
    result = played({"Ann": HERO, "Bo": HERO}, runs=8000, Chase=chase, Town=EASY)
    assert result.measure("objective_failed").value == pytest.approx(1 - chance, abs=0.02)
    assert result.any_down.value == 0


def test_each_failed_try_hurts_and_the_passes_can_be_read():
    climb = {"hazard": {"check": "Speed", "against": "3", "tries": 3, "damage": 2}}
    result = played(runs=4000, Climb=climb, Top=EASY | {"only_if": 'encounter("Climb").passes == 1'})
    assert (reached(result)["Top"], at_start(result)) == (pytest.approx(3 / 8, abs=0.03), [6])


def test_the_best_checks_in_place_of_a_named_hero_who_is_down():
    party = {"Ann": HERO, "Bo": HERO, "Cy": HERO | {"abilities": ["Speed D12"]}}
    pit = {"hazard": {"check": "Speed", "against": "100", "who": "Ann", "damage": 10, "tries": 2}}
    assert [played(party, Pit=pit).count(f"{name}.down") for name in party] == [40, 0, 40]


def test_a_long_rest_brings_back_the_badly_hurt_who_count_once_in_a_day():
    fall = {"hazard": {"check": "Speed", "against": "Impossible", "who": "Ann", "damage": 1}}
    frail = {"combat_skill": "Fair", "attributes": {"Health": "Terrible", "Speed": "Terrible"}}
    rules = {"health_check": "Impossible"}
    party = {"Ann": frail, "Bo": {"combat_skill": "Fair", "hits_to_down": 3}}
    for mends in (False, True):
        result = played(party, system="yarps", rules=rules, Cliff=fall, Again=fall | {"rest": {"badly_hurt": mends}})
        assert [one.count("Ann.badly_hurt") for one in (result, *result.encounters)] == [40, 40, 40 * mends]


def test_a_pause_is_a_rest_for_some_days_or_gains_for_one_route():
    hurt = {"foes": {"Rat": {"attack": "4", "hit_points": 10}}}
    result = played(runs=2000, Road=hurt, Camp=RESTED | {"only_if": "roll('D4') == 1"}, Town=EASY)
    assert at_start(result) == [pytest.approx(6 + 4 * reached(result)["Camp"])] != [6]
    loot = {"route": "Low", "gains": {"Ann": {"hit_points": 15}}}
    for route, toughness in (("Low", 11), ("High", 6)):
        keys = {"Road": hurt, "Loot": loot, "Cliff": EASY | {"route": "High"}, "Town": EASY}
        assert at_start(played(chosen_route=route, **keys)) == [toughness]


@pytest.mark.parametrize(("rounds", "falls"), [(1, 1), (2, 0)])
def test_a_surprise_can_turn_on_what_has_been(rounds, falls):
    late = {"surprised": "party", "surprised_if": f'encounter("Road").rounds >= {rounds}'}
    assert played(Road=EASY, Gate={"foes": {"Cat": RAT | {"attack": "10"}}} | late).any_down.value == falls


@pytest.mark.parametrize(("health", "hits_to_down", "left"), [("Superb", 4, 3), ("Superb", 1, 1), ("Terrible", 4, 0)])
def test_one_who_recovers_from_a_fall_has_the_hits_that_a_gain_adds(health, hits_to_down, left):
    ann = {"combat_skill": "Fair", "hits_to_down": 2, "attributes": {"Health": health}}
    pit = {"hazard": {"check": "Speed", "against": "Impossible", "damage": 2}, "goes_on": True}
    town = {"foes": {"Rat": {"combat_skill": "Poor"}}, "gains": {"Ann": {"hits_to_down": hits_to_down}}}
    assert at_start(played({"Ann": ann}, system="yarps", Pit=pit, Town=town), "hits_left") == [left]


@pytest.mark.parametrize("sits_out", [False, True])
@pytest.mark.parametrize(
    "keys",
    [
        {"only_if": "Ann.down"},
        {"surprised": "party", "surprised_if": "Ann.down"},
        {"foes": {"Ann": RAT, "Rat": RAT | {"only_if": "Ann.down"}}},
    ],
)
def test_a_condition_that_is_tested_beforehand_cannot_name_a_hero_with_a_namesake(keys, sits_out):
    mirror = {"foes": {"Ann": RAT}, "party": {"Ann": {"count": int(not sits_out)}}} | keys
    with pytest.raises(ys.InputError, match="both sides have someone called Ann"):
        day({"Ann": HERO, "Bo": HERO}, Road=EASY, Mirror=mirror)


def test_nor_can_the_files_own_loses_or_given_but_the_encounters_own_wins_means_the_foe():
    party, turned = {"Ann": HERO, "Bo": HERO}, {"foes": {"Ann": RAT, "Brute": BRUTE}, "party": {"Ann": {"count": 0}}}
    with pytest.raises(ys.InputError, match="loses: both sides"):
        day(party, Road=EASY, Mirror=turned, loses="Ann.dead")
    for scenario in (
        day(party, Road=EASY, Mirror=turned),
        {"system": "eldritch", "party": party, "foes": {"Ann": RAT}},
    ):
        with pytest.raises(ys.InputError, match="given: both sides"):
            ys.fight(scenario, given="Ann.dead", runs=10)
    assert day(party, Road=EASY, Mirror=turned | {"wins": "Ann.down"}).schedule


@pytest.mark.parametrize(("given", "kept"), [("Ann.down", 10), ("Ann.standing", 0), ("Cy.standing", 10)])
def test_given_reads_those_who_sit_the_last_encounter_out(given, kept):
    pit = {"hazard": {"check": "Speed", "against": "100", "who": "Ann", "damage": 12}}
    duel = EASY | {"party": {"Ann": {"count": 0}, "Cy": {"count": 0}}}
    scenario = day(dict.fromkeys(["Ann", "Bo", "Cy"], HERO), Pit=pit, Duel=duel, Alone=duel)
    found = ys.fight(scenario, given=given, runs=10).to_dict()
    assert found["given"]["fights"] == kept
    assert not kept or found["rounds"]["mean"]["value"] == 2


@pytest.mark.parametrize("away", [{"count": 0}, {"arrives": 3}])
@pytest.mark.parametrize(("condition", "falls"), [("Bo.standing", 1), ("not Bo.standing", 0)])
@pytest.mark.parametrize("before", [{}, {"Road": EASY}])
def test_surprised_if_reads_those_who_sit_out_or_come_late_as_only_if_does(away, condition, falls, before):
    gate = {"foes": {"Cat": RAT | {"attack": "10"}}, "party": {"Bo": away}, "goes_on": True}
    gate |= {"surprised": "party", "surprised_if": condition}
    result = played({"Ann": HERO, "Bo": HERO}, **before, Gate=gate, Town=EASY)
    assert result.encounters[-2].any_down.value == falls

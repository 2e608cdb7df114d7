"""Answers that do not mislead where plans, routes and a fight in progress meet."""

import pytest
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.combat.shape import FOES
from yarps_sim.questions.fight.first_screen import _risk_line, first_screen
from yarps_sim.questions.fight.view import group_risks
from yarps_sim.questions.shared.path_words import setting_in_words
from yarps_sim.results.terminal import to_text
from yarps_sim.scenarios.plans.choices import Focus, choices_of_the_plan
from yarps_sim.scenarios.plans.names import called
from yarps_sim.scenarios.plans.plan import plan_of

QUICK = {"runs": 400, "workers": 1}
RAT = {"attack": "D4", "hit_points": 3}
DAY = {
    "system": "eldritch",
    "party": HEROES,
    "encounters": {
        "Gate": {"foes": {"Rat": RAT}},
        "Cave": {"route": "Low", "foes": {"Rat": RAT}},
        "Cliff": {"route": "High", "foes": {"Orc": ORC}},
    },
}


def told(result):
    return " ".join(to_text(result.document(), 200).split())


def test_a_change_that_lies_on_another_route_is_said_to():
    where = "counts on the route High, and the chosen_route is Low."
    assert f"because it {where}" in told(ys.compare(DAY, ["foes.Orc.count=9"], **QUICK))
    assert where in told(ys.sweep(DAY, {"foes.Orc.count": [1, 9]}, **QUICK))
    assert where in told(ys.tune(DAY, {"foes.Orc.count": [1, 9]}, "danger<=hard", **QUICK))
    assert "same fight" not in told(ys.tune(DAY, {"foes.Rat.count": [1, 2]}, "danger<=hard", **QUICK))


def test_more_wins_with_far_more_deaths_are_not_called_a_help():
    frail = {"attack": "D6", "hit_points": 1}
    fight = eldritch(
        {"Ann": {"attack": "3D6", "hit_points": 500}, "Bob": frail},
        {"Orc": {"attack": "9", "hit_points": 20, "target": "Ann"}},
    ) | {"loses": "round >= 2 and not Orc.down"}
    found = ys.compare(fight, {"bold": {"foes.Orc.target": "Bob", "foes.Orc.hit_points": 8}}, **QUICK)
    assert found.verdict(found.variants[0]).startswith("bold: the party wins more often, but more die; ")


def test_an_encounter_that_few_days_reach_has_no_label():
    rare = {"encounters.Cave.only_if": 'roll("D100") <= 2', "encounters.Cliff.route": "Low"}
    found = ys.fight(DAY, set=rare, **QUICK)
    assert 0 < found.encounters[1].runs < 20
    assert told(found).count("too rare to judge") == 1
    assert ys.card(DAY, set=rare, **QUICK).html.count("Too rare to judge.") == 1


def test_a_card_names_the_spells_that_are_gained():
    hero = next(iter(HEROES))
    gains = {hero: {"abilities": ["Melee D8", "Arcanum D6"], "spells": [{"name": "Bolt", "effect": "harm"}]}}
    assert "spells: Bolt." in ys.card(DAY, set={"encounters.Cave.gains": gains}, **QUICK).html


def test_careless_play_says_that_it_also_gives_up_the_plan_for_spells():
    spells = [{"effect": "curse", "cost": 1}, {"effect": "harm", "attack_kind": "area", "cost": 1}]
    mage = {"abilities": ["Arcanum D12 > Mystic D12"], "attack": "1", "toughness": 30, "spells": spells}
    found = ys.fight(eldritch({"Mira": mage}, {"Rat": {"attack": "D6", "hit_points": 6, "count": 8}}), **QUICK)
    assert "The heroes pick at random, with no plan" in [row.words for row in found.what_if]


def test_a_hero_who_is_dead_already_is_not_the_most_at_risk():
    dead, *others = HEROES
    found = ys.fight(DAY, set={"now": {"encounter": "Cliff", "party": {dead: {"dead": True}}}}, **QUICK)
    screen = " ".join(to_text(first_screen(found, []), 80).split())
    assert screen.startswith("The rest of the day is ")
    assert f'Dead already: {dead}. "Someone" counts only new falls and deaths.' in screen
    assert screen.count(dead) == 1 and others[0] in screen


def test_an_npc_is_marked_among_the_most_at_risk():
    escort = eldritch(HEROES | {"Wen": {"hit_points": 1, "npc": True}}, {"Orc": ORC | {"count": 3, "target": "Wen"}})
    assert _risk_line(ys.fight(escort, **QUICK)).startswith("Most at risk: Wen (npc, down ")


def test_a_foe_with_a_heros_name_is_told_apart_among_the_risks():
    hero = next(iter(HEROES))
    assert f"{hero} (foe)" in told(ys.fight(eldritch(HEROES, {hero: RAT}), **QUICK))


@pytest.mark.parametrize(
    "words",
    [
        *("the Ogre", "the Captain of the Guard", "the King", "the Bog Troll"),
        *("Vex", "Mara Thorn", "Lord Oda", "St. Odo", "Grok the Mighty", "Vex's Imp", "The Hag"),
    ],
)
def test_a_foe_with_a_proper_name_takes_no_article(words):
    name = words.removeprefix("the ")
    assert called(name, ys.load(eldritch(HEROES, {name: RAT})).encounters[0], FOES) == words


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_every_bundled_creature_takes_one(system):
    rows = ys.load({"system": system, "rosters": [f"{system}-bestiary"]}).bestiary.values()
    foes = {row.name: {"count": 1} for row in rows}
    encounter = ys.load({"system": system, "rosters": [f"{system}-bestiary"], "foes": foes}).encounters[0]
    assert [called(name, encounter, FOES) for name in foes] == [f"the {name}" for name in foes]


def test_gains_that_are_behind_are_shown_and_careless_heroes_forget_their_target():
    hero = next(iter(HEROES))
    gains = {f"encounters.Gate.gains.{hero}": {"armour": "mithral", "target": "weakest"}}
    day = ys.load(DAY).set(gains | {"now.encounter": "Cliff", "foes.Orc.count": 2})
    found = ys.fight(day, **QUICK)
    assert f"From Gate on: {hero}" in told(found) and "mithral" in told(found)
    careless = next(row for row in found.what_if if row.name == "careless_play")
    assert careless.result.scenario.targetings[0][0][hero].tactic == "random"
    assert "lost where `gains` replace it" in told(ys.weights(day, for_=hero, runs=20, workers=1))
    with pytest.raises(ys.InputError, match="the party is past Gate"):
        ys.suggest(day, "danger=hard", encounter="Gate")


def test_a_past_that_cannot_have_led_to_the_encounter_in_progress_is_pointed_out():
    lost = 'encounter("Gate").lost'
    keys = {"encounters.Gate.goes_on": True, "encounters.Cave.only_if": lost, "encounters.Cliff.only_if": lost}
    day = ys.load(DAY).set(keys | {"encounters.Cliff.route": "Low", "now.encounter": "Cave"})
    assert "But Cave is played only if Gate was lost." in told(ys.fight(day, **QUICK))
    assert "But Cave" not in told(ys.fight(day, set={"now.past.Gate": "party_fled"}, **QUICK))


def test_a_card_has_no_coin_once_it_is_known_who_won_the_ties():
    card = ys.card("orcs", set={"now.first": "foes"}, **QUICK).html
    assert "The foes go first in every tie." in card and "coin" not in card


def test_the_row_without_the_plan_says_whose_target_differs_and_where():
    heroes = {name: {"attack": "10", "hit_points": 30, "phase": "D12"} for name in ("Ann", "Bob")}
    foes = {name: {"attack": attack, "hit_points": 10} for name, attack in (("Orc", "9"), ("Priest", "1"))}
    day = ys.load({"system": "eldritch", "party": heroes, "encounters": {"Gate": DAY["encounters"]["Gate"]}})
    day = day.set({"encounters.Crypt": {"foes": foes}})
    choices = choices_of_the_plan(day)
    priest = {seat: Focus("sensible", (("Priest",),)) for seat in choices}
    assert plan_of(day, choices, priest).if_missed == "they go for the Orc first in Crypt"
    assert plan_of(day, choices, dict([priest.popitem()])).if_missed == "Bob goes for the Orc first in Crypt"


def test_a_reading_that_drops_the_plan_says_so():
    foes = {"Orc": {"attack": "2", "hit_points": 10}, "Priest": {"attack": "1", "hit_points": 10}}
    ritual = eldritch({"Ann": {"attack": "10", "hit_points": 30}}, foes) | {"loses": "not Priest.down"}
    assert "party target = sensible (by menace alone)" in told(ys.fight(ritual, readings=True, **QUICK))


def test_a_check_is_of_the_hero_as_he_is_by_now():
    hero = {"skills": {"Poetry": "Poor"}}
    contest = {"hazard": {"check": "Poetry", "against": "Hard", "needs": 1}}
    encounters = {"Spring": contest, "Summer": contest | {"gains": {"Ann": {"skills": {"Poetry": "Great"}}}}}
    day = ys.load({"system": "yarps", "party": {"Ann": hero}, "encounters": encounters})
    for season, rank in (("Spring", "Poor"), ("Summer", "Great")):
        found = ys.check("Ann.Poetry", "Hard", scenario=day.set({"now.encounter": season}))
        assert found.counts == ys.check(rank, "Hard").counts
    with pytest.raises(ys.InputError, match="Give it as Great or Poor"):
        ys.check("Ann.Poetry", "Hard", scenario=day)


def test_a_foe_who_only_holds_the_doorway_can_be_replaced():
    door = eldritch(HEROES, {"Warden": ORC}) | {"frontage": 2, "doorway": ["Warden"], "bestiary": {"Orc": ORC}}
    found = ys.suggest(door, "danger<=hard", runs=100, workers=1)
    assert found.suggestions and all(one.changes["foes.Warden.count"] == 0 for one in found.suggestions)


def test_a_change_to_how_things_stand_is_told_in_words():
    found = ys.compare("orcs", ["now.party.*.toughness=2", "now.party.*={toughness=2}"], runs=20, workers=1)
    assert found.verdict(found.variants[0]).startswith("Every hero's toughness at 2 by now: ")
    assert setting_in_words("now.foes.Orc 1.dead", True, None) == "Orc 1 dead by now"
    assert found.variants[0].result.scenario.schedule == found.variants[1].result.scenario.schedule


def test_the_risks_are_of_those_who_are_there_and_alive():
    party = {"Guard": ORC | {"count": 3, "hit_points": 500}, "Shade": RAT | {"conjured": True}}
    foes = {"Rat": RAT, "Sentry": ORC | {"count": 2, "only_if": "Guard.down"}}
    now = {"party": {"Guard 1": {"dead": True}, "Shade": {"down": True}}}
    result = ys.fight({"system": "eldritch", "party": party, "foes": foes, "now": now}, **QUICK)
    rows = {group.label: group.chances["dead"].value for group in group_risks(result)}
    assert rows == {"Guard ×2 (of 3)": 0, "Shade": 1, "Rat": 1}


def test_the_conjured_are_not_named_as_most_at_risk():
    caller = ORC | {"hit_points": 60, "traits": {"summoner": "Shade"}}
    party = {"Caller": caller, "Shade": RAT | {"conjured": True}}
    line = _risk_line(ys.fight({"system": "eldritch", "party": party, "foes": {"Orc": ORC}}, **QUICK))
    assert "Caller" in line and "Shade" not in line


def test_the_dead_start_the_last_encounter_with_nothing():
    name = next(iter(HEROES))
    result = ys.fight(DAY | {"now": {"encounter": "Cave", "party": {name: {"dead": True}}}}, **QUICK)
    rows = result.encounters[0].start_rows()
    assert [row["mean"] for row in rows if (row["combatant"], row["stat"]) == (name, "toughness")] == [0]


def test_kill_orders_are_told_only_of_encounters_that_are_reached():
    cells = {"only_if": 'encounter("Gate").foes_fled', "foes": {"Jailer": ORC | {"count": 2}}}
    day = DAY | {"encounters": {"Gate": {"foes": {"Rat": RAT | {"count": 2}}}, "Cells": cells}}
    assert "The heroes gang up on the Rats" in told(ys.fight(day, **QUICK))


def test_the_row_without_the_plan_speaks_of_a_group_of_casters_as_several():
    mages = {"abilities": ["Arcanum D8 > Mystic D8"], "attack": "D4", "spells": "harm, fortify", "count": 2}
    fight = ys.load({"system": "eldritch", "party": {"Mage": mages}, "foes": {"Rat": RAT}})
    choices = choices_of_the_plan(fight)
    assert plan_of(fight, choices, dict.fromkeys(choices, ())).if_missed == "the Mages cast spells as listed"


def test_a_fight_in_progress_names_those_whom_its_past_leaves_out():
    sentries = RAT | {"count": 2, "only_if": 'encounter("Gate").foes_fled'}
    day = ys.load(DAY).set({"encounters.Cave.foes.Sentry": sentries, "now.encounter": "Cave"})
    assert "Not there: Sentry." in told(ys.fight(day, set={"now.foes.Sentry.toughness": 1}, **QUICK))
    assert "Not there" not in told(ys.fight(day, set={"now.past.Gate": "foes_fled"}, **QUICK))

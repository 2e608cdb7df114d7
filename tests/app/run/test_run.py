"""The Run tab, used by the words on it."""

import json
import random
import tomllib

import pytest

import yarps_sim as ys
from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.stats.phrases import rounded

SPIDER = {"attack": "D6", "hit_points": 12, "phase": "D6", "traits": {"poison": {"amount": "D6", "turns": 2}}}
SMALL = {
    "system": "eldritch",
    "party": {
        "Mira": {"attack": "2D6", "toughness": 12, "death_margin": 5, "phase": "D10"},
        "Oru": {"attack": "D8", "toughness": 10, "death_margin": 5, "phase": "D8"},
    },
    "foes": {"Spider": SPIDER | {"count": 2}},
}


def begin(gm, fight, button="Begin the fight"):
    table = open_file(fight).table if isinstance(fight, str) else fight
    gm.do("open_link", link=links.fragment(Draft(table, runs=200))).click("Run").click(button)
    return gm.click("Roll all that is left") if "Roll all that is left" in gm.page.text else gm


def turn(gm):
    bar = next(element for element in gm.page.all if element["id"] == "run-turn")
    return " ".join(bar.text.split()[1:-1])


def tap(gm, who, *labels):
    if gm.view.get("member") is None or gm.view["member"][1] != who:
        gm.click(who)
    for label in labels:
        gm.click(label)
    return gm


def lose(gm, who, gauge, amount, verb="lose"):
    tap(gm, who)
    form = next(one for one in gm.page.all if one.tag == "form" and gm.named(f"{who}: lose {gauge}") in one.children)
    return gm.send(json.loads(gm.named(f"{who}: {verb} {gauge}")["data-do"] or form["data-do"]) | {"amount": amount})


def test_next_and_back_move_the_turn_and_count_conditions(gm):
    begin(gm, SMALL)
    tap(gm, "Mira", "Poisoned")
    assert "Poisoned 2" in gm.page.text
    seen, states = [], []
    for _ in range(6):
        seen.append(turn(gm))
        states.append(gm.table["now"])
        gm.click("Next")
    names = ["Mira", "Oru", "Spider 1", "Spider 2"]
    assert seen == [*(f"Round 1 {name}" for name in names), "Round 2 Mira", "Round 2 Oru"]
    assert "Poisoned 1" not in gm.page.text and "Poisoned 2" not in gm.page.text
    for before, state in zip(reversed(seen), reversed(states), strict=True):
        assert turn(gm.click("Back")) == before
        assert gm.table["now"] | {"round": 0} == state | {"round": 0}


def test_the_fallen_are_passed_over_and_healing_does_not_give_back_a_turn(gm):
    tap(begin(gm, SMALL), "Oru", "Down")
    assert turn(gm.click("Next")) == "Round 1 Spider 1"
    assert turn(lose(gm, "Oru", "Toughness", "4", "gain")) == "Round 1 Spider 1"
    assert turn(tap(gm, "Spider 2", "Dead").click("Next")) == "Round 2 Mira"
    assert gm.table["now"]["party"] == {"Oru": {"toughness": 4}}


def test_losses_stop_at_death_and_gains_at_full(gm):
    lose(begin(gm, SMALL), "Mira", "Toughness", "99")
    assert gm.table["now"]["party"]["Mira"] == {"toughness": -5} and "Mira Dead" in gm.page.text.replace(
        "MiraDead", "Mira Dead"
    )
    assert lose(gm, "Mira", "Toughness", "99", "gain").table["now"]["party"]["Mira"] == {"toughness": 12}
    assert lose(gm, "Mira", "Toughness", "many").reply["is_refused"]


def test_a_spells_effects_are_marked_and_protect_raises_deflect_while_it_lasts(gm):
    mage = {"abilities": ["Arcanum D8 > Mystic D8"], "attack": "D4"}
    sides = {
        "party": SMALL["party"] | {"Sage": mage | {"spells": "protect"}},
        "foes": {"Hag": mage | {"spells": "curse, influence"}},
    }
    tap(begin(gm, SMALL | sides), "Mira", "Protected", "Cursed", "Held by Hag")
    effects = {"protect": True, "curse": True, "influence": "Hag"}
    assert lose(gm, "Mira", "Deflect", "20", "gain").table["now"]["party"]["Mira"] == {
        "effects": effects,
        "deflect": 24,
    }
    assert "to win from here" in gm.answer("odds").text
    assert "deflect" not in tap(gm, "Mira", "Protected").table["now"]["party"]["Mira"]


def test_it_asks_once_for_what_is_rolled(gm):
    goblin = {"attack": "D6", "hit_points": "2D4", "count": "D4", "arrives": "D3+1", "phase": "D10"}
    table = SMALL | {"foes": SMALL["foes"] | {"Goblin": goblin}, "surprised": "party", "surprise_check": "50%"}
    gm.do("open_link", link=links.fragment(Draft(table))).click("Run").click("Begin the fight")
    assert gm.click("The foes").click("Yes").fill("Goblin: how many?", "9").reply["is_refused"]
    gm.fill("Goblin: how many?", "2").fill("Goblin: in which round do they come?", "2")
    gm.fill("Goblin 1: hit points?", "8").click("Roll")
    foes = gm.table["now"]["foes"]
    assert foes["Goblin 1"] == {"arrives": 2, "hit_points": 8} and 2 <= foes["Goblin 2"]["hit_points"] <= 8
    assert "Goblin 3" not in gm.page.text and "Comes in round 2" in gm.page.text
    assert [turn(gm), turn(gm.click("Next")), turn(gm.click("Next"))] == [
        "Round 1 Spider 1",
        "Round 1 Spider 2",
        "Round 2 Goblin 1",
    ]
    assert "?" not in gm.click("Next").page.text


def test_the_odds_are_those_of_the_command_and_can_be_hidden(gm):
    begin(gm, SMALL)
    start = ys.fight(SMALL, runs=200).outcomes["party"].value
    tap(gm, "Mira", "Down").click("Next")
    result, shown = ys.fight(gm.table, runs=200), gm.answer("odds").text
    fall = round(100 * start) - round(100 * result.outcomes["party"].value)
    assert f"{rounded(result.outcomes['party'])} to win from here" in shown
    assert f"Down {fall} points since round 1 began." in shown
    assert "Mira down" in shown and "the Spiders" in shown
    assert not any(job["is_quick"] for job in gm.reply["jobs"])
    assert not gm.click("Hide the odds").reply["jobs"] and "Turn the tide" not in gm.page.text


def test_it_gives_the_reason_for_the_label_and_what_the_table_must_keep_in_mind(gm):
    begin(gm, SMALL | {"loses": {"when": "round >= 1", "say": "the bell rings"}})
    assert "The party loses when the bell rings." in gm.page.text
    assert "Overwhelming: the party fails, because the bell rings" in gm.answer("odds").text


def test_turning_the_tide_changes_only_the_run(gm):
    lose(begin(gm, SMALL | {"foes": {"Spider": SPIDER | {"count": 4}}}), "Spider 1", "Hit points", "2")
    prepared = gm.draft.prepared
    gm.do("set", at=[], key=["runs"], kind="amount", gives=None, value="3000").click("Hard")
    offered = gm.answer("tide")
    gm.send(json.loads(next(one for one in offered.all if one.tag == "button")["data-do"]))
    assert gm.reply["notice"].startswith("Applied: Spider") and gm.draft.prepared == prepared
    assert ys.fight(gm.table, runs=2000).danger == "hard"


def test_the_other_tabs_and_the_end_of_a_run_have_the_fight_as_prepared(gm):
    tap(begin(gm, SMALL), "Spider 1", "Dead")
    assert ys.fight(SMALL, runs=200).danger_reason in gm.click("Build").answer("verdict").text
    assert gm.click("Run").click("End the run").table == SMALL | {"title": "Untitled fight"}


def test_save_asks_whether_to_include_it(gm, tmp_path):
    tap(begin(gm, SMALL), "Spider 1", "Fled").click("Save")
    assert "Save that too?" in gm.page.text
    for name, with_run in (("with", "yes"), ("without", "")):
        gm.do("save", name=name, with_run=with_run)
        assert ("now" in tomllib.loads((tmp_path / f"{name}.toml").read_text())) == bool(with_run)
        assert gm.draft.has_a_run and gm.reply["is_saved"] == bool(with_run)
    assert turn(gm.do("open_file", name="with.toml")) == "Round 1 Mira" and "Fled" in gm.page.text


def test_a_run_that_was_typed_by_hand_goes_on(gm):
    now = {"Round": "3", "Party": {"mira": {"Acted": "yes"}}, "foes": {"spider": {"Conditions": {"Stunned": "1"}}}}
    gm.do("open_link", link=links.fragment(Draft(SMALL | {"now": now})))
    assert [turn(gm), turn(gm.click("Next").click("Next"))] == ["Round 3 Oru", "Round 3 Spider 2"]
    assert gm.page.text.count("Stunned 1") == 1 and turn(gm.click("Next")) == "Round 4 Mira"


def test_the_run_follows_changes_to_the_prepared_fight(gm):
    lose(begin(gm, SMALL), "Spider 2", "Hit points", "3")
    gm.do("rename", at=["foes", 0], value="Wasp")
    assert gm.table["now"]["foes"] == {"Wasp 2": {"toughness": 9}}
    gm.do("step", at=["foes", 0], by=-1)
    assert "Unknown combatant 'Wasp 2'" in gm.page.text
    assert turn(gm.click("Forget that")) == "Round 1 Mira"


def test_a_day_carries_the_losses_the_rest_and_the_ending(gm):
    begin(gm, "tithe-barn", "Begin at Parley").click("The party got through")
    assert "On to Millrace (route River)" in gm.page.text and "On to Lane" not in gm.page.text
    gm.click("The party failed").click("On to Lane")
    gm = gm.click("Roll all that is left") if "Roll all" in gm.page.text else gm
    lose(lose(gm, "Swordsman", "Weaponry", "3"), "Swordsman", "Toughness", "9")
    tap(gm, "Archer", "Dead").click("The foes fled").click("On to Millrace (route River)")
    assert gm.table["now"]["party"] == {"Archer": {"dead": True}, "Swordsman": {"toughness": 7}}
    gm = gm.click("Roll all that is left") if "Roll all" in gm.page.text else gm
    now = gm.click("The foes are down").click("On to Barn").table["now"]
    assert 8 <= now["party"]["Swordsman"]["toughness"] <= 13
    assert now["past"] == {
        **{"Parley": "objective_failed", "Lane": "foes_fled", "Millrace": "foes_down"},
        **{"Yard": "passed_over", "Granary": "passed_over"},
    }
    assert ys.load(gm.table).encounters[0].now.sides[1]["Moor Hound 1"].state == "standing"


def test_in_yarps_the_badly_hurt_stay_down_and_a_potion_stays_drunk(gm):
    fighter = {"combat_skill": "Fair", "weapon": "sword", "hits_to_down": 3}
    party = {"A": fighter, "B": fighter, "C": fighter | {"traits": ["healing_potion", "hero_point"]}}
    fights = {name: {"foes": {"X": fighter}} for name in ("One", "Two")}
    begin(gm, {"system": "yarps", "party": party, "encounters": fights}, "Begin at One")
    tap(tap(gm, "A", "Down"), "B", "Down", "Badly hurt")
    tap(gm, "C", "C: Healing potion: drunk, one more", "C: Hero point: spent, one more")
    assert tap(gm, "X", "Down").click("On to Two").table["now"]["party"] == {
        "A": {"hits": 2},
        "B": {"badly_hurt": True, "hits": 3},
        "C": {"counters": {"healing_potion.drunk": 1}},
    }


@pytest.mark.parametrize("name", ["coven", "abbey", "three-seasons"])
def test_any_taps_leave_a_run_that_can_be_read(gm, name):
    rng, table = random.Random(name), open_file(name).table
    begin(gm, name, f"Begin at {next(iter(table['encounters']))}" if "encounters" in table else "Begin the fight")
    for _ in range(25):
        actions = [json.loads(one["data-do"]) for one in gm.page.all if one.tag == "button" and one["data-do"]]
        actions = [one for one in actions if one.get("move", "end") != "end" or one.get("member") or "ending" in one]
        kind = rng.choice(sorted({one.get("move", "") for one in actions}))
        gm.send(rng.choice([one for one in actions if one.get("move", "") == kind]))
        assert "no longer fits" not in gm.page.text and gm.draft.prepared == table


def day_of(**encounters):
    return {"system": "eldritch", "party": SMALL["party"]} | {
        "encounters": {name: {"foes": {"Spider": SPIDER}} | keys for name, keys in encounters.items()}
    }


def test_a_run_that_begins_on_a_branch_has_a_past_that_leads_there_and_can_go_on(gm):
    day = day_of(
        Road={},
        Chase={"only_if": 'encounter("Road").foes_fled', "goes_on": True},
        Cells={"only_if": 'encounter("Chase").lost'},
        Keep={},
    )
    past = {"Road": "foes_fled", "Chase": "party_down"}
    assert begin(gm, day, "Begin at Cells").table["now"]["past"] == past
    assert gm.click("The foes are down").click("On to Keep").table["now"]["past"] == past | {"Cells": "foes_down"}


def test_an_encounter_can_end_by_being_avoided(gm):
    day = day_of(Gate={"avoid_check": "50%"}, Patrol={"only_if": 'not encounter("Gate").played'}, Keep={})
    assert "On to Patrol" not in begin(gm, day, "Begin at Gate").click("The foes are down").page.text
    assert gm.click("It was avoided").click("On to Patrol").table["now"]["past"] == {"Gate": "avoided"}
    assert "It was avoided" not in gm.page.text


FORKED = day_of(
    Road={},
    Cave={"route": "Low", "gains": {"Mira": {"toughness": 40}}},
    Hall={},
    Cliff={"route": "High"},
    Ford={"route": "Long"},
    Keep={},
)


def ways_on(gm):
    return [one.text for one in gm.click("The foes are down").page.all if one.tag == "button" and "On to" in one.text]


def test_a_route_whose_encounter_the_party_has_gone_past_is_not_taken(gm):
    begin(gm, FORKED, "Begin at Road").click("The foes are down").click("On to Hall")
    scenario = ys.load(gm.table)
    assert scenario.schedule[0].starts(0, "toughness") == (12, 10) and scenario.open_routes == ["High", "Long"]
    assert ways_on(gm) == ["On to Cliff (route High)", "On to Ford (route Long)"]


def test_a_run_that_begins_after_an_encounter_of_a_route_stays_on_it(gm):
    assert ways_on(begin(gm, FORKED, "Begin at Hall")) == ["On to Keep"]


def test_one_more_of_a_lone_foe_comes_without_his_wounds(gm):
    lose(begin(gm, SMALL | {"foes": {"Spider": SPIDER}}), "Spider", "Hit points", "3")
    for by, left in ((1, (9, 12)), (1, (9, 12, 12)), (-2, (9,)), (1, (9, 12))):
        gm.do("step", at=["foes", 0], by=by)
        assert ys.load(gm.table).schedule[0].starts(1, "toughness") == left


def test_a_heros_new_name_reaches_the_conditions_of_a_branch(gm):
    cells = {"only_if": "Oru.down", "surprised": "party", "surprised_if": "Oru.dead"}
    day = day_of(Road={}, Cells=cells | {"foes": {"Spider": SPIDER | {"only_if": "Oru.standing"}}})
    begin(gm, day, "Begin at Road").do("rename", at=["party", 1], value="Vess")
    assert json.dumps(gm.table).count("Vess.") == 3 and "Oru" not in json.dumps(gm.table)


def test_a_second_foe_whom_balance_adds_comes_without_the_firsts_wounds(gm):
    lose(begin(gm, SMALL | {"foes": {"Spider": SPIDER}}), "Spider", "Hit points", "3")
    gm.do("apply", changes={"foes.Spider.count": 2}, words="one more")
    assert ys.load(gm.table).schedule[0].starts(1, "toughness") == (9, 12)

"""A day that branches is built by clicking, and shows its branches."""

import pytest

import yarps_sim as ys
from yarps_sim.app.drafts.tables import combatants
from yarps_sim.stats.phrases import rounded


def opened(gm, name):
    return gm.do("open_example", name=name).do("set", at=[], key=["runs"], kind="amount", gives=None, value="100")


def test_a_capture_a_chase_and_two_routes_are_built_by_clicking(gm):
    gm.click("A hazard").fill("Tries for each", "3").fill("Passes needed", "5").fill("Damage on a failure", "")
    gm.fill("The day goes on after a defeat", True).fill("Played only if", "First fight was lost", 1)
    for place, route in ((2, "Cave"), (3, "Cliff")):
        gm.click("Another fight").click("Add Wolf (bundled)").fill("On the route", route, place)
    gm.click("Wolf", 1).fill("There only if", "Hazard was won").fill("The party takes the route", "Cliff")
    gm.fill("Name of encounter 1", "Ford").fill("Name of encounter 2", 'The "run"')
    ford, run, cave, cliff = gm.table["encounters"].values()
    assert ford["goes_on"] is True and run["only_if"] == 'encounter("Ford").lost' and cave["route"] == "Cave"
    assert run["hazard"] == {"check": "Agility", "against": "moderate", "who": "each", "tries": 3, "needs": 5}
    assert cliff["foes"]["Wolf"]["only_if"] == r'encounter("The \"run\"").won'
    assert gm.draft.scenario().route == "Cliff" and "Only if Ford was lost" in gm.page.text


def test_each_encounter_shows_its_own_answer_and_another_route_can_be_taken(gm):
    day = ys.fight("tithe-barn", runs=100)
    opened(gm, "tithe-barn")
    assert f"Reached on {rounded(day.reached(day.encounters[1]))} of days." in gm.answer("verdict-1").text
    assert day.encounters[-1].danger_reason in gm.answer("verdict-5").text.lower() + gm.answer("verdict-5").text
    assert gm.click("Take the route of Yard", among=gm.answer("verdict-3")).table["chosen_route"] == "Road"
    assert "another route" in gm.answer("verdict-2").text and "another route" not in gm.answer("verdict-3").text


def test_a_gain_is_entered_on_the_whole_hero_and_keeps_only_what_is_new(gm):
    opened(gm, "three-seasons").fill("Give a hero something from here on", "Haru", 5)
    assert next(one.text for one in gm.named("Kenjutsu").children if "selected" in one.attributes) == "Great"
    gm.fill("Poetry", "Good").fill("Armour", "None").click("Haru").fill("Name", "Aki").click("Remove Tomoe")
    gains = [one.get("gains") for one in gm.table["encounters"].values()]
    assert gains[-1] == {"Aki": {"skills": {"Poetry": "Good"}, "armour": "none"}}
    assert list(gains[2]) == ["Aki"] and gm.reply["jobs"]


def test_a_change_to_everyone_stays_one_to_everyone(gm):
    opened(gm, "tithe-barn").click("Everyonehere").fill("Armour", "Hide (D4)")
    assert gm.table["encounters"]["Granary"]["party"] == {"*": {"armour": "hide"}} and gm.reply["jobs"]


@pytest.mark.parametrize("name", ["tithe-barn", "three-seasons"])
def test_such_a_day_has_every_form_and_is_saved_whole(gm, name):
    for at, _, _ in combatants(opened(gm, name).table):
        if at[-2] != "foes":
            assert "Also in its entry" not in gm.do("show", open=at).page.text
    gm.click("One more Bandit").do("save", name="mine")
    assert ys.load(gm.folder.path / "mine.toml").schedule == gm.draft.scenario().schedule


def test_a_surprise_and_a_rest_can_depend_on_an_earlier_fight(gm):
    gm.click("Another fight").click("Add Wolf (bundled)").fill("Surprised", "The party", 1)
    gm.fill("Surprised only if", "The foes fled from First fight", 1).click("Another fight").click("Full rest", 1)
    assert "Add a foe" in gm.page.text
    assert "Add a foe" not in gm.fill("Played only if", "Next fight was won", 2).page.text
    _, wood, camp = gm.draft.scenario().encounters
    assert wood.circumstances.surprised_if.text == 'encounter("First fight").foes_fled' and camp.is_a_pause

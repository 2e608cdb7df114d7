"""Each of an encounter's keys can be set by clicking, and follows a name that changes."""

import pytest

import yarps_sim as ys
from yarps_sim.app.drafts.opening import examples
from yarps_sim.app.views.scenario_forms import encounter_form
from yarps_sim.games.api.occasion import HazardEntry
from yarps_sim.games.forms.controls import controls
from yarps_sim.scenarios.encounter_keys import DECLARED, FIGHT_KEYS


def test_every_declared_key_has_a_control(gm):
    assert {control.key[0] for control in controls(encounter_form(gm.draft, ()))} | {"foes"} == set(FIGHT_KEYS)
    day = gm.click("A hazard").draft
    fight, hazard = ([one.key for one in controls(encounter_form(day, ("encounters", place)))] for place in (0, 1))
    assert {key[0] for key in fight} == set(DECLARED)
    assert {key[1] for key in hazard if key[0] == "hazard"} == set(HazardEntry.model_fields)


def test_a_fight_with_a_purpose_is_built_by_clicking(gm):
    gm.fill("The party wins when", "Ogre goes down").fill("The party loses when", "Archer goes down")
    gm.fill("Doorway: how many fight abreast", "2").fill("Check to avoid it", "40%")
    gm.click("Check for surprise: use an ability").fill("Check", "Perception").fill("Who makes it", "Archer")
    gm.click("Orc").fill("Arrives in round", "Ogre.down").click("Ogre").fill("Name", "Chief")
    gm.click("Gegdin").click("Add a spell").fill("Effect", "Restore").fill("Cast below", "Three quarters")
    gm.click("Archer").fill("Not a player's hero", True).fill("Name", "Wen")
    table = gm.table
    assert [table[key] for key in ("wins", "loses", "frontage", "avoid_check")] == ["Chief.down", "Wen.down", 2, "40%"]
    assert table["surprise_check"] == {"check": "Perception", "against": "moderate", "who": "Wen"}
    assert table["foes"]["Orc"]["arrives"] == "Chief.down" and table["party"]["Wen"]["npc"] is True
    assert table["party"]["Gegdin"]["spells"] == [{"effect": "restore", "heal_below": 0.75}] and gm.reply["jobs"]


def test_an_encounter_gets_its_own_party_and_rules(gm):
    gm.do("open_example", name="evening").fill("Change a hero, or leave one out", "Torvald")
    gm.fill("Armour", "None").fill("Guards", "Nobody").fill("Change a hero, or leave one out", "Pike")
    gm.fill("Takes part", "No").click("New guest").fill("Name", "Wen")
    assert "already called Mira" in gm.fill("Name", "Mira").page.text
    gm.click("Torvald").fill("Name", "Tor").click("Rules").fill("Cleave", True).click("Only Gate")
    gm.fill("Cleave", False).fill("Stun", True).fill("At", "7")
    gate = gm.table["encounters"]["Gate"]
    assert gate["rules"] == {"cleave": False, "stun": {"at": 7}} and gm.table["rules"] == {"cleave": True}
    assert (gate["party"]["Tor"], gate["party"]["Pike"]) == ({"armour": "none", "guards": False}, {"count": 0})
    assert gate["party"]["Wen"]["npc"] and gm.reply["jobs"]
    gm.do("save", name="mine")
    assert ys.load(gm.folder.path / "mine.toml").schedule == gm.draft.scenario().schedule
    assert list(gm.click("Build").click("Remove Pike").table["encounters"]["Gate"]["party"]) == ["Tor", "Wen"]


@pytest.mark.parametrize("name", [name for name, one in examples().items() if "frontage" in str(one.table)])
def test_a_day_that_uses_them_all_has_every_answer(gm, name):
    gm.do("open_example", name=name).click("Rules").fill("Fights to play", "200")
    assert gm.draft.scenario().schedule == ys.load(name).schedule
    assert "In which encounter" in gm.click("Read a fight").answer("losses").text and gm.answer("story").text
    assert "The party wins when round" in gm.click("Card").answer("card").all[-1]["srcdoc"]


@pytest.mark.parametrize(
    ("removed", "rests", "is_told"),
    [("Gate", [None, 1, 2], False), ("Sluice", [None, 1, 2], False), ("Loft", [None, None, 2], True)],
)
def test_removing_an_encounter_says_so_if_a_rest_goes_too(gm, removed, rests, is_told):
    gm.do("open_example", name="evening")
    for place, amount in ((2, 1), (3, 2)):
        gm.do("set", at=["encounters", place], key=["rest"], kind="button", gives={"toughness": amount})
    gm.click(f"Remove the encounter {removed}")
    assert [one.get("rest", {}).get("toughness") for one in gm.table["encounters"].values()] == rests
    assert ("a rest" in gm.reply["notice"]) == is_told


def test_the_rest_before_a_removed_encounter_passes_to_the_next(gm):
    gm.do("open_example", name="evening").click("Full rest").click("Remove the encounter Sluice")
    assert gm.table["encounters"]["Loft"]["rest"]["toughness"] == "all"


def test_an_action_on_someone_who_is_gone_is_refused(gm):
    assert "no longer in this fight" in gm.do("remove", at=["foes", 2]).page.text


def test_a_heros_pools_are_named(gm):
    row = next(one for one in gm.page.all if one["class"] == "summary defences")
    told = [one.text for one in row.children if one.tag != "div"]
    assert told == ["Weaponry", "12", "Evade", "8", "Deflect", "8", "Dodge", "8"] and "12/8" not in gm.page.text


def test_a_ritual_is_built_by_clicking_and_keeps_its_words(gm):
    gm.fill("The party loses when", "Round 4 ends").fill("Unless by then", "Ogre is down")
    gm.fill("Words for how it loses", "the horn is blown").click("Ogre").fill("Name", "Old Chief")
    assert gm.table["loses"] == {"when": 'round >= 4 and not who("Old Chief").down', "say": "the horn is blown"}
    assert "because the horn is blown" in gm.click("Read a fight").answer("losses").text and gm.click("Build")
    assert gm.fill("The party loses when", "Round 6 ends").table["loses"]["when"].startswith("round >= 6 and not")
    assert (
        gm.fill("Words for how it loses", "").fill("Unless by then", "Every foe is beaten").table["loses"]
        == "round >= 6"
    )
    assert "loses" not in gm.fill("Words for how it loses", "time").fill("The party loses when", "It is beaten").table


def test_the_doorway_follows_its_holders(gm):
    gm.fill("Doorway: how many fight abreast", "1").fill("Who holds the doorway", "Gegdin")
    gm.fill("And holding it too", "Orc").click("Orc").fill("Name", "Guard").click("Gegdin").fill("Name", "Geg")
    assert gm.table["doorway"] == ["Geg", "Guard"]
    assert "The doorway is held by Geg, against 1 of the Guards." in gm.answer("verdict-risks").text
    assert gm.click("Remove Geg").table["doorway"] == ["Guard"] and gm.reply["jobs"]
    assert "doorway" not in gm.click("Remove Guard").table and gm.reply["jobs"]


def test_what_holds_all_day_has_its_own_form_and_its_mistakes_are_told_there(gm):
    gm.do("open_example", name="long-day").fill("Rounds before melee", "soon", -1).click("Show me")
    assert gm.table["distance"] == "soon" and gm.reply["focus"] == gm.named("Rounds before melee", -1)["id"]


def test_a_single_fight_takes_guests_and_one_who_is_kept_can_be_a_foe(gm):
    gm.click("New guest").fill("Name", "Wen").click("Keep in bestiary").click("Pick a guest").click(
        "Add Wolf (bundled)"
    )
    assert [name for name, entry in gm.table["party"].items() if entry.get("npc")] == ["Wen", "Wolf"]
    assert gm.click("Remove Wen").click("Bestiary").click("Add Wen (yours)").reply["jobs"]


def test_a_summoner_follows_a_renamed_group(gm):
    gm.do("open_example", name="abbey").click("Gutter Imp").fill("Name", "Sprite")
    assert gm.table["encounters"]["Portal"]["foes"]["Abbot"]["traits"] == {"summoner": "Sprite"} and gm.reply["jobs"]

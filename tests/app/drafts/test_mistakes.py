"""A mistake is explained beside its field, and no number is given until it is mended."""

import pytest

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.games.api.game import game_called


@pytest.mark.parametrize(
    ("clicks", "field", "typed", "told"),
    [
        (["Orc"], "Threat dice", "2D", "they are written like 2D6+1."),
        (["Orc"], "Hit points", "lots", "'lots' is not a whole number from 1 to 1,000,000."),
        (["Orc"], "Hit points", "", "no hit points"),
        (["Orc"], "Threat dice", "", "Give a weapon"),
        (["Orc"], "Toughness", "9", "Give toughness or hit points, not both"),
        (["Orc"], "Shoots even when melee is possible", True, "no missile attack to prefer"),
        (["Gegdin", "Add a spell"], "Cost", "-1", "-1 is not a whole number"),
        (["Rules"], "Max rounds", "0", "from 1 to 10,000."),
        (["Rules"], "Fights to play", "1e9", "from 1 to 1,000,000."),
        (["Another fight", "Add Wolf (bundled)"], "Toughness", "some", "dice"),
    ],
)
def test_it_is_told_beside_the_field_and_the_verdict_leads_there(gm, clicks, field, typed, told):
    for name in clicks:
        gm.click(name)
    assert told in gm.fill(field, typed).mistake_beside(field) and gm.reply["jobs"] == []
    gm.do("show", tab="story", open=None).click("Show me")
    assert gm.reply["focus"] == gm.named(field)["id"]


def test_a_spreadsheet_that_is_opened_is_sent_to_the_right_button(gm):
    assert "choose Spreadsheet" in gm.choose("open_chosen", {"foes.csv": "name,attack\nRat,D4"}).page.text


def test_a_party_of_guests_is_asked_for_a_hero(gm):
    gm.do("new", system="yarps").click("New guest").click("New monster")
    assert "Add a hero to the party." in gm.page.text


def test_each_combatant_shows_his_own_mistake(gm):
    gm.click("Orc").fill("Hit points", "x").click("Ogre").fill("Hit points", "y")
    assert "'y' is not" in gm.mistake_beside("Hit points") and "'x' is not" in gm.page.text


def test_a_misspelt_key_in_a_file_can_be_taken_out(gm):
    gm.choose("open_chosen", {"a.toml": 'include = ["ambush"]\nfoes.Orc.armuor = "plate"\nrules.woundz = true'})
    gm.click("Show me").click("Take out woundz").click("Show me")
    assert gm.mistake_beside("Take out armuor").endswith("Did you mean 'armour'?")
    assert gm.click("Take out armuor").reply["jobs"]


@pytest.mark.parametrize("name", ["ambush", "bandits"])
def test_any_value_under_any_key_can_be_shown(gm, name):
    table = open_file(name).table
    keys = game_called(table["system"]).entry.model_fields
    for value in (True, -1.5, "x y", [], [[1]], [{"a": 1}], {"a": [1]}):
        hero = dict.fromkeys(keys, value)
        day = {"One": {"foes": {"F": hero}, "retreat": value}, "Two": {"rest": value, "hazard": value}}
        others = dict.fromkeys(("title", "description", "rules", "surprised", "retreat"), value)
        gm.state = Draft({"system": table["system"], "party": {"A": hero}, "encounters": day, **others}).to_json()
        for view in ({"tab": "build", "open": ["party", 0]}, {"tab": "rules"}):
            assert "Show me" in gm.do("show", **view).page.text


def test_a_ward_who_is_gone_is_told_at_guards(gm):
    gm.choose("open_chosen", {"a.toml": 'include = ["ambush"]\nfoes.Orc.guards = "Ogre"'})
    gm.click("Remove Ogre").click("Show me")
    assert gm.reply["focus"] == gm.named("Guards")["id"]
    assert gm.mistake_beside("Guards") == "Unknown combatant 'Ogre'."


def test_a_caster_without_arcanum_is_told_at_the_ability(gm):
    gm.click("Gegdin").click("Add a spell").fill("Arcanum", "None").click("Show me")
    assert gm.reply["focus"] == gm.named("Arcanum")["id"]
    assert gm.mistake_beside("Arcanum") == "A caster needs Arcanum."

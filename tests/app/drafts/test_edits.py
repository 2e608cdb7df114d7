"""Building an encounter through the page's own controls."""

import io
from dataclasses import replace

import openpyxl
import pytest

import yarps_sim as ys


def figures(gm):
    shown = next(element for element in gm.page.all if "figures" in (element["class"] or "")).children
    return {term.text: value.text for term, value in zip(shown[1::3], shown[2::3], strict=True)}


def test_an_eldritch_heros_pools_and_points_follow_his_form(gm):
    gm.click("New hero").fill("Name", "Mira").fill("Melee", "D10").fill("Endurance", "D8")
    gm.fill("Shield", "D6")
    assert gm.table["party"]["Mira"]["abilities"] == ["Melee D10 > Swords D4", "Endurance D8", "Melee D10 > Shield D6"]
    shown = figures(gm)
    assert (shown["Weaponry"], shown["Deflect"], shown["Toughness"], shown["Points"]) == ("14", "16", "20", "52")


def test_taking_away_an_ability_takes_what_hung_from_it(gm):
    gm.click("Gegdin").fill("Arcanum", "None")
    assert gm.table["party"]["Gegdin"]["abilities"] == ["Melee D8 > Axes D4", "Endurance D6", "Resistance D6"]


def test_a_spell_is_added_changed_and_removed(gm):
    gm.click("Gegdin").click("Add a spell").fill("Effect", "Fortify").fill("Amount", "3")
    assert gm.table["party"]["Gegdin"]["spells"] == [{"effect": "fortify", "amount": 3}] and gm.reply["jobs"]
    gm.click("Add a spell").click("Prefer it to spell 1")
    assert [spell["effect"] for spell in gm.table["party"]["Gegdin"]["spells"]] == ["harm", "fortify"]
    assert "spells" not in gm.click("Remove Spell 2").click("Remove Spell 1").table["party"]["Gegdin"]


def test_a_yarps_fight_from_nothing(gm):
    gm.click("New").click("An empty YARPS fight")
    assert "Add a hero to the party." in gm.page.text and not gm.reply["jobs"]
    gm.click("New hero").fill("Kenjutsu", "Great").fill("Add a skill", "Poetry").fill("Speed", "Good, 3 points")
    assert figures(gm)["Points"] == "23" and "Add a foe." in gm.page.text
    gm.click("Bestiary").fill("Search the bestiary", "RON")
    assert "Ashigaru" not in gm.page.text
    gm.click("Add Ronin (bundled)").click("Add Ronin (bundled)")
    hero = {"skills": {"Swordplay": "Great"}, "attributes": {"Speed": 3}, "weapon": "sword", "armour": "normal"}
    written = {"rosters": ["yarps-bestiary"], "party": {"New hero": hero}, "foes": {"Ronin": {"count": 2}}}
    same = {"runs": 300, "seed": 4}
    assert ys.fight(gm.draft.scenario(), **same).outcomes == ys.fight({"system": "yarps", **written}, **same).outcomes


def test_his_own_orc_is_added_beside_the_one_that_is_there(gm):
    gm.click("Paste", 1).fill(
        "Stat blocks, or cells from a spreadsheet with their headings", "name\tattack\thit_points\nOrc\t4D12\t90"
    )
    assert gm.table["foes"]["Orc"]["attack"] == "2D6+1"
    assert gm.table["foes"]["Orc (2)"].keys() == {"attack", "hit_points"}
    assert "90 hit points" in gm.click("Done").page.text


def test_a_workbook_fills_his_bestiary_which_outlasts_the_encounter(gm):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["name", "attack", "hit points"], ["Orc", "3D10", 70], ["Newt", "D4", 2]):
        book.active.append(row)
    book.save(data)
    gm.choose("bring", {"mine.xlsx": data.getvalue()}, side=["foes"])
    gm.click("New").do("new_foes").click("Add Orc (yours)")
    assert gm.draft.scenario().encounters[0].sides[1][0].sheet.figures["toughness"] == 70


def test_a_day_is_built_reordered_and_taken_apart(gm):
    gm.click("Another fight").click("Add Wolf (bundled)").click("Full rest").fill("Name of encounter 2", "Wood")
    first, second = gm.table["encounters"].values()
    assert first["surprised"] == "party" and "surprised" not in gm.table and second["rest"]["toughness"] == "all"
    assert [own.circumstances.surprised for own in gm.draft.scenario().encounters] == ["party", None]
    gm.click("Make Wood earlier")
    assert list(gm.table["encounters"]) == ["Wood", "First fight"] and gm.reply["jobs"]
    gm.click("Remove the encounter Wood").click("Remove the encounter First fight")
    assert "encounters" not in gm.table and "Add a foe." in gm.page.text


@pytest.mark.parametrize(("name", "told"), [("OGRE", "already called OGRE"), ("  ", "needs a name")])
def test_a_name_that_would_lose_a_combatant_is_refused(gm, name, told):
    assert told in gm.click("Orc").fill("Name", name).page.text and list(gm.table["foes"]) == ["Orc", "Ogre"]


def test_rules_are_written_only_while_they_are_changed(gm):
    gm.click("Rules").fill("Outnumbering", True).fill("Per extra", "2").fill("Pools per attack", "All").fill(
        "Harm", "1"
    )
    assert gm.table["rules"] == {
        "outnumbering": {"per_extra": 2},
        "pools_per_attack": "all",
        "weapons": {"unarmed": {"harm": 1}},
    }
    assert gm.fill("Per extra", "").fill("Pools per attack", "One").fill("Harm", "").table["rules"] == {
        "outnumbering": True
    }
    assert "rules" not in gm.fill("Outnumbering", False).table


def test_a_new_name_is_followed_in_a_cell_of_targets_and_inside_a_longer_condition(gm):
    gm.do("set", at=["foes", 0], key=["flees"], kind="button", gives="round >= 3 and Gegdin.down")
    table = gm.table
    table["foes"]["Orc"]["target"] = "Gegdin; weakest"
    gm.state = replace(gm.draft, table=table).to_json()
    orc = gm.click("Gegdin").fill("Name", "Old Mira").table["foes"]["Orc"]
    assert (orc["target"], orc["flees"]) == ("Old Mira; weakest", 'round >= 3 and who("Old Mira").down')
    assert gm.reply["jobs"] and "When it is round 3 or later and Old Mira is down" in gm.click("Orc").page.text


def test_a_stray_key_named_like_one_of_the_dice_can_be_taken_out(gm):
    gm.choose("open_chosen", {"a.toml": 'include = ["orcs"]\nfoes.Orc.seed = 3'})
    assert "seed" not in gm.click("Orc").click("Take out seed").table["foes"]["Orc"]

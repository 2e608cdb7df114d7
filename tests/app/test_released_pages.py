"""A link or a stored page of an earlier release opens whole, for good."""

import json
from pathlib import Path

import pytest

OLD = Path(__file__).with_name("released") / "0.2.0"
STORED = json.loads((OLD / "storage.json").read_text(encoding="utf-8"))


@pytest.fixture
def returning(gm):
    """He comes back to the page, and his browser sends what it kept."""
    gm.state, gm.view = STORED["state"], STORED["view"]
    return gm.do("show")


def check_the_day_is_whole(gm):
    assert gm.table == json.loads(STORED["state"])["table"]
    assert gm.draft.dice() == (7, 500)
    ford, wood, gate = gm.draft.scenario().encounters
    assert [(group.name, group.sheet.figures["toughness"]) for group in ford.sides[1]] == [
        ("Orc", 20),
        ("Bog Lurker", 31),
    ]
    assert (wood.name, gate.name) == ("Wood", "Gate")
    assert "The whole day is" in gm.answer("verdict").text


def test_a_shared_link_opens(gm):
    gm.do("open_link", link="https://example.org/" + (OLD / "link.txt").read_text(encoding="utf-8"))
    check_the_day_is_whole(gm)


def test_a_stored_page_opens_where_he_left_it(returning):
    check_the_day_is_whole(returning)
    assert "adjust" in [job["slot"] for job in returning.reply["jobs"]]
    assert "Bog Lurker" in returning.download()


def test_his_own_bestiary_of_each_game_is_kept(returning):
    assert returning.shelves["games"] == json.loads(STORED["state"])["shelves"]
    assert "Nameless" in returning.click("Build").page.text
    returning.click("Add Marsh Light (yours)")
    assert returning.draft.scenario().encounters[0].sides[1][-1].sheet.figures["toughness"] == 7
    returning.do("new", system="yarps").do("show", picker=["foes"]).click("Add Fox Spirit (yours)")
    assert returning.table["foes"]["Fox Spirit"]["combat_skill"] == "Great"


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_each_step_that_he_could_undo_opens(gm, release):
    stored = json.loads((OLD.with_name(release) / "storage.json").read_text(encoding="utf-8"))
    for state in stored["past"]:
        gm.state, gm.view = state, stored["view"]
        assert gm.do("show").table == json.loads(state)["table"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_link_and_the_stored_page_of_0_3_0_play_the_whole_day(gm, is_linked):
    stored, shelves, link = (
        (OLD.with_name("0.3.0") / name).read_text(encoding="utf-8")
        for name in ("storage.json", "bestiary.json", "link.txt")
    )
    old, gm.shelves = json.loads(stored), json.loads(shelves)
    if is_linked:
        gm.do("open_link", link=link)
    else:
        gm.state, gm.view = old["state"], old["view"]
    assert gm.do("show").table == json.loads(old["state"])["table"]
    assert gm.draft.dice() == (1, 500) and gm.table["rules"] == {"stun": {"at": 7}}
    lurker = gm.draft.scenario().encounters[3].sides[1][-1]
    assert (lurker.name, lurker.sheet.figures["toughness"]) == ("Bog Lurker", 31)
    assert "The whole day is" in gm.answer("verdict").text
    gm.do("new", system="yarps").do("show", picker=["foes"]).click("Add Fox Spirit (yours)")
    assert gm.table["foes"]["Fox Spirit"]["combat_skill"] == "Great"

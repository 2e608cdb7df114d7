"""The page loses none of a GM's work, and plays what it shows."""

import json
import re
from pathlib import Path

import pytest
from browsing import button, download, download_as, field, link_to, played, settle
from playwright.sync_api import expect

import yarps_sim as ys
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.base.merging import merge

STALE = re.compile("is-stale")
PASTED = "Stat blocks, or cells from a spreadsheet with their headings"


def paste(page, name, life):
    button(page, "Paste").last.click()
    field(page, PASTED).fill(f"name\tattack\thit_points\n{name}\tD6\t{life}")
    page.locator("#picker").get_by_role("button", name="Add", exact=True).click()
    settle(page)


def bestiary(page, game="eldritch"):
    return {name: int(row["hit_points"]) for name, row in page.evaluate("recall(bestiaryKey)")["games"][game].items()}


def return_to(page, of_this_tab, of_any_tab, shelves=None, link=""):
    """Loads the page in a browser that has kept just these."""
    address, keys = page.url, page.evaluate("[shelf, bestiaryKey]")
    page.goto(address + "page.css")
    page.evaluate(
        """([shelf, bestiaryKey, own, latest, shelves]) => {
            sessionStorage.clear();
            localStorage.clear();
            if (own) sessionStorage.setItem(shelf, own);
            localStorage.setItem(shelf, latest);
            if (shelves) localStorage.setItem(bestiaryKey, shelves);
        }""",
        [*keys, of_this_tab, of_any_tab, shelves],
    )
    page.goto(address + link)
    settle(page)


def test_a_rest_stays_between_the_encounters(visit):
    page = visit("evening")
    rest = played(page)["encounters"]["Cellar"]["rest"]
    for _ in range(3):
        button(page, "Make Cellar earlier").click()
        assert [one.get("rest") for one in played(page)["encounters"].values()] == [None, None, None, rest]
    assert list(played(page)["encounters"]) == ["Cellar", "Gate", "Sluice", "Loft"]


def test_the_bestiary_outlasts_namesakes_undoing_and_an_older_tab(visit, address, tmp_path):
    page = visit()
    download_as(page, tmp_path / "fight.toml")
    older = page.context.new_page()
    older.goto(address)
    settle(older)
    page.bring_to_front()
    page.evaluate("() => { navigator.storage.persist = async () => (window.asked = true) }")
    expect(page.locator("#unsaved")).to_be_hidden()
    paste(page, "Newt", 5)
    expect(page.locator("#unsaved")).to_be_visible()
    assert page.evaluate("window.asked")
    paste(page, "Newt", 6)
    button(page, "Keep both").click()
    paste(page, "newt", 7)
    assert bestiary(page)["Newt"] == 5
    button(page, "Replace").click()
    for _ in range(3):
        button(page, "Undo").click()
    assert list(played(page)["foes"]) == ["Orc", "Ogre"]
    expect(page.locator("#unsaved")).to_be_hidden()
    older.bring_to_front()
    paste(older, "Toad", 8)
    page.bring_to_front()
    page.reload()
    button(page, "Bestiary").click()
    expect(page.locator("#yours")).to_contain_text("Unsaved")
    assert bestiary(page) == {"Newt": 7, "Newt (2)": 6, "Toad": 8}

    download(page, button(page, "Download yours"), tmp_path / "mine.toml")
    expect(page.locator("#yours")).not_to_contain_text("Unsaved")
    button(page, "Forget Toad").click()
    button(page, "Forget it").click()
    settle(page)
    assert "Toad" not in bestiary(page)
    with page.expect_file_chooser() as chooser:
        button(page, "Spreadsheet").last.click()
    chooser.value.set_files(tmp_path / "mine.toml")
    expect(button(page, "Add Toad (yours)")).to_be_visible()
    assert bestiary(page) == {"Newt": 7, "Newt (2)": 6, "Toad": 8}


def test_what_release_0_2_0_stored_opens_whole(visit):
    stored = (Path(__file__).parents[1] / "released/0.2.0/storage.json").read_text(encoding="utf-8")
    page, old = visit(), json.loads(stored)
    of_another_tab = json.loads(old["state"]) | {"shelves": {"yarps": {"Tengu": {"combat_skill": "Good"}}}}
    tabs = [stored, json.dumps(old | {"state": json.dumps(of_another_tab)})]
    return_to(page, *tabs)
    assert played(page) == json.loads(old["state"])["table"]
    for state in reversed(old["past"]):
        button(page, "Undo").click()
        assert played(page) == json.loads(state)["table"]
    both = merge(json.loads(old["state"])["shelves"], of_another_tab["shelves"])
    assert page.evaluate("recall(bestiaryKey)")["games"] == both


def test_what_release_0_3_0_stored_and_shared_opens_whole(visit):
    folder = Path(__file__).parents[1] / "released/0.3.0"
    stored, shelves, link = (
        (folder / name).read_text(encoding="utf-8") for name in ("storage.json", "bestiary.json", "link.txt")
    )
    page, old = visit(), json.loads(stored)
    tables = [json.loads(state)["table"] for state in (*old["past"], old["state"])]
    return_to(page, None, stored, shelves)
    expect(page.locator("#others")).to_be_hidden()
    assert played(page) == tables[-1]
    for table in reversed(tables[:-1]):
        button(page, "Undo").click()
        assert played(page) == table
    page.goto(page.url + link.strip())
    expect(page.locator("#title")).to_have_value("Tomorrow’s evening")
    assert played(page) == tables[-1]
    button(page, "Bestiary").last.click()
    expect(button(page, "Add Bog Lurker (yours)")).to_be_visible()
    assert page.evaluate("recall(bestiaryKey)") == json.loads(shelves)


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_what_a_release_stored_is_recovered_after_a_link_takes_its_place(visit, release):
    stored = (Path(__file__).parents[1] / "released" / release / "storage.json").read_text(encoding="utf-8")
    page = visit()
    return_to(page, None, stored, link=link_to("duel", 200))
    page.reload()
    button(page, "Recover").click()
    page.locator("#kept [data-local=recover]").click()
    assert played(page) == json.loads(json.loads(stored)["state"])["table"]


def test_a_field_stays_under_the_caret_when_its_form_would_change(visit):
    caster = {"abilities": ["Arcanum D8"], "hit_points": 12, "attack": "D4", "spells": [{"effect": "harm"}]}
    page = visit(open_file("ambush").table | {"foes": {"Hexer": caster}})
    button(page, "Hexer").click()
    field(page, "Hit points").click()
    for key in ("End", "Backspace", "Backspace", "3", "0"):
        page.keyboard.press(key)
        settle(page)
    assert played(page)["foes"]["Hexer"]["hit_points"] == 30
    expect(field(page, "Hit points")).to_be_focused()


def test_a_double_click_removes_one(visit):
    page = visit()
    button(page, "Remove Gegdin").evaluate("remove => { remove.click(); remove.click() }")  # both before the answer
    assert list(played(page)["party"]) == ["Swordsman", "Archer", "Shieldbearer"]
    button(page, "Remove Swordsman").click()
    settle(page)
    button(page, "Remove Archer").dispatch_event("click", {"detail": 2})  # after it, on the button that is now there
    assert list(played(page)["party"]) == ["Archer", "Shieldbearer"]
    button(page, "Remove Ogre").evaluate("remove => { remove.click(); remove.click() }")
    assert list(played(page)["foes"]) == ["Orc"]
    expect(page.locator("#unsent")).to_be_hidden()


def cut_off(page, lane, is_cut=True):
    """Make the carrier fail as it does when the server has stopped."""
    page.evaluate(
        """([lane, isCut]) => {
            window.realFetch ??= fetch.bind(window);
            window.fetch = (path, options) => (isCut && path === lane ? Promise.reject() : realFetch(path, options));
        }""",
        [lane, is_cut],
    )


def test_an_edit_that_does_not_arrive_says_so_and_waits(visit):
    page = visit()
    cut_off(page, "quick")
    field(page, "Number of Orc").fill("9")
    expect(page.locator("#unsent")).to_contain_text("has not been applied")
    expect(page.locator("#slot-verdict")).to_have_class(STALE)
    cut_off(page, "quick", False)
    page.locator("#unsent button").click()
    assert played(page)["foes"]["Orc"]["count"] == 9
    expect(page.locator("#unsent")).to_be_hidden()

    cut_off(page, "quick")
    field(page, "Number of Orc").fill("2")
    expect(page.locator("#unsent")).to_be_visible()
    page.reload()
    assert played(page)["foes"]["Orc"]["count"] == 2


def test_a_slow_answer_shows_progress_and_a_failed_one_can_be_tried_again(visit):
    page = visit()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    page.evaluate("() => { window.real = carrier.slow; carrier.slow = () => new Promise((_, no) => (window.no = no)) }")
    button(page, "Card").click()
    expect(page.locator("#slot-card[data-seconds]")).to_be_visible()
    page.evaluate("() => { carrier.slow = real; no(new Error('Cut off.')) }")
    page.locator("#slot-card").get_by_role("button", name="Try again").click()
    expect(button(page, "Print the card")).to_be_visible()


def test_what_is_chosen_typed_or_unticked_is_not_dropped(visit):
    page = visit()
    button(page, "Ogre").click()
    page.locator("summary", has_text="Traits").click()
    field(page, "Add a trait").select_option(label="Cleave")
    assert played(page)["foes"]["Ogre"]["traits"] == ["cleave"]
    field(page, "Add a trait").focus()
    page.keyboard.type("regen")  # each key passes over other traits
    button(page, "Done").click()
    assert played(page)["foes"]["Ogre"]["traits"] == ["cleave", "regeneration"]
    expect(page.locator(".editor")).to_have_count(0)

    button(page, "Ogre").click()
    field(page, "Name").fill("Troll")
    page.keyboard.press("Control+S")
    assert "Troll" in played(page)["foes"]
    page.keyboard.press("Escape")
    field(page, "Name").fill("Ettin")
    page.reload()
    assert "Ettin" in played(page)["foes"]

    button(page, "Paste").last.click()
    field(page, PASTED).fill("half a stat block")
    button(page, "Rules").click()
    field(page, "Stun").check()
    field(page, "At").fill("7")
    field(page, "Stun").uncheck()
    assert "rules" not in played(page)
    field(page, "Stun").check()
    assert played(page)["rules"] == {"stun": {"at": 7}}
    button(page, "Build").click()
    expect(field(page, PASTED)).to_have_value("half a stat block")


def test_an_opened_fight_never_shows_the_last_ones_verdict(visit):
    page = visit()
    expect(page.locator("aside")).to_contain_text("Gegdin")
    visit({"system": "eldritch", "party": {"A": {"attack": "3D"}}, "foes": {"B": {"attack": "D6", "hit_points": 3}}})
    expect(button(page, "Show me")).to_be_visible()
    expect(page.locator("aside .verdict, aside .more")).to_have_count(0)


def test_on_a_phone_a_first_look_says_so(visit, tab):
    tab.set_viewport_size({"width": 390, "height": 844})
    page = visit()
    page.evaluate("() => { carrier.slow = () => new Promise(() => {}) }")
    visit("orcs", runs=20_000)
    expect(page.get_by_text("A first look")).to_be_in_viewport()


def test_a_mistake_is_told_at_its_field_and_a_refused_name_stays_told(visit):
    table = ys.load("ambush").to_dict()
    table["foes"]["Orc"]["guards"] = "Ogre"
    page = visit(table)
    button(page, "Orc").click()
    field(page, "Name").fill("ogre")
    button(page, "Done").click()
    button(page, "One more Orc").click()
    settle(page)
    expect(page.locator(".refused")).to_have_text("Still called Orc: another one here is already called ogre.")

    button(page, "Remove Ogre").click()
    button(page, "Show me").click()
    expect(field(page, "Guards")).to_be_focused()
    button(page, "Undo").click()
    button(page, "Gegdin").click()
    page.locator("summary", has_text="Spells").click()
    button(page, "Add a spell").click()
    field(page, "Arcanum").select_option(label="None")
    button(page, "Show me").click()
    expect(field(page, "Arcanum")).to_be_focused()
    expect(field(page, "Arcanum")).to_have_accessible_description("A caster needs Arcanum.")

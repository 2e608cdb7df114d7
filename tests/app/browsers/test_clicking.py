"""The page does what was clicked."""

import random
import re
import tomllib

from browsing import button, download, field, link_to, played, settle
from playwright.sync_api import expect

from yarps_sim.app.drafts.opening import open_file


def test_the_bestiary_stays_under_the_pointer_and_its_search_has_its_own_undo(visit):
    page = visit("eldritch-party", runs=20)
    for width, count in ((1366, 3), (390, 6)):
        page.set_viewport_size({"width": width, "height": 768})
        button(page, "Bestiary").click()
        wolf = button(page, "Add Wolf (bundled)")
        wolf.scroll_into_view_if_needed()
        box = wolf.bounding_box()
        for _ in range(3):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
            settle(page)
        assert {name: foe["count"] for name, foe in played(page)["foes"].items()} == {"Wolf": count}
        field(page, "Search the bestiary").press_sequentially("rats")
        page.keyboard.press("Control+Z")
        assert played(page)["foes"]["Wolf"]["count"] == count
        expect(field(page, "Search the bestiary")).not_to_have_value("rats")
        page.keyboard.press("Escape")
        expect(page.locator("#picker")).to_have_count(0)


def test_a_menu_acts_at_once_and_is_then_empty_again(visit):
    page = visit("long-day", runs=20)
    page.locator("summary", has_text="Party and rules here").first.click()
    menu = field(page, "Change a hero, or leave one out").first
    menu.select_option("Gegdin")
    assert list(next(iter(played(page)["encounters"].values()))["party"]) == ["Gegdin"]
    expect(menu).to_have_value("")
    menu.focus()
    page.keyboard.type("Arch")
    page.keyboard.press("Enter")
    assert list(next(iter(played(page)["encounters"].values()))["party"]) == ["Gegdin", "Archer"]
    expect(page.locator("form:has(select) button")).to_have_count(0)


def test_a_link_is_copied_mended_or_given_up_for_the_file(visit, address, tmp_path):
    page = visit("duel", runs=20)
    page.evaluate("() => { delete Navigator.prototype.clipboard }")  # as over plain HTTP
    button(page, "Share").click()
    field(page, "Address of a published copy of this page").fill("example.org/fights/")
    expect(field(page, "Link")).to_have_value(re.compile(r"^https://example\.org/fights/#fight="))
    expect(page.locator("#too-long")).to_be_hidden()
    link = field(page, "Link").input_value()
    button(page, "Copy").click()
    button(page, "Close").click()
    button(page, "Open").click()
    field(page, "Or paste a link").press("Control+V")
    expect(field(page, "Or paste a link")).to_have_value(link)

    wordy = open_file("orcs").table | {"description": random.Random(1).randbytes(1500).hex()}
    page.goto(address + link_to(wordy, 20).replace("=", "%3D"))
    expect(page.locator("#title")).to_have_value(wordy["title"])
    button(page, "Share").click()
    download(page, button(page, "Download the file"), tmp_path / "shared.toml")
    assert tomllib.loads((tmp_path / "shared.toml").read_text(encoding="utf-8")) == wordy
    page.goto(address + "#fight-cut-short")
    expect(page.locator("#refusal")).to_contain_text("holds no encounter")


def test_the_browsers_own_print_gives_every_card_whole(visit):
    page = visit("long-day", runs=20)
    button(page, "Card").click()
    cards = page.frame_locator("iframe").locator("article")
    expect(cards).to_have_count(3)
    expect(page.locator("#printed article")).to_have_text(cards.all_text_contents())
    if page.context.browser.browser_type.name == "chromium":  # Firefox's driver cannot print, nor pretend to
        page.emulate_media(media="print")
        expect(page.locator("#page")).to_be_hidden()
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf())) == 3

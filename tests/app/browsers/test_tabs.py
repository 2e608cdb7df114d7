"""Every tab's unsaved fight can be recovered, and Save asks only when something would be lost."""

from pathlib import Path
from urllib.parse import urljoin

from browsing import PATIENCE, button, download_as, field, played, settle
from playwright.sync_api import expect

import yarps_sim as ys


def another_tab(context, address):
    page = context.new_page()
    page.goto(address)
    settle(page)
    return page


def set_orcs(page, count):
    page.bring_to_front()
    field(page, "Number of Orc").fill(str(count))
    settle(page)


def orcs(page):
    return played(page)["foes"]["Orc"]["count"]


def leave(page):
    """As closing does, but it waits for the page's last words, which Firefox may drop if the tab closes at once."""
    key = page.evaluate("ownCopy")
    page.goto(urljoin(page.url, "/elsewhere"))
    for _ in range(PATIENCE // 20):
        if not page.evaluate("key => JSON.parse(localStorage.getItem(key))?.isHeld", key):
            return page.close()
        page.wait_for_timeout(20)
    raise AssertionError("the tab never lets go of its copy")


def recover(page, words):
    page.bring_to_front()
    button(page, "Recover").click()
    page.locator("#kept [data-local=recover]", has_text=words).click()
    settle(page)


def test_a_click_in_a_second_tab_does_not_cost_the_first_ones_edits(visit, address):
    second = visit()
    first = another_tab(second.context, address)
    set_orcs(first, 9)
    second.bring_to_front()
    button(second, "Rules").click()
    settle(second)
    first.close()
    assert orcs(another_tab(second.context, address)) == 9


def test_every_tabs_fight_is_kept_until_it_is_saved_or_discarded(visit, address, tmp_path):
    first = visit()
    context = first.context
    set_orcs(first, 7)
    second, third = another_tab(context, address), another_tab(context, address)
    set_orcs(second, 8)
    set_orcs(third, 9)
    first.close()
    second.close()
    leave(third)
    page = another_tab(context, address)
    assert orcs(page) == 9
    expect(page.locator("#others")).to_contain_text("2 other fights are unsaved.")
    set_orcs(page, 10)  # which carries on with that fight, and leaves no copy of it behind
    page.reload()
    set_orcs(page, 11)
    download_as(page, tmp_path / "saved.toml")
    recover(page, "Orc ×7")
    assert orcs(page) == 7
    expect(page.locator("#unsaved")).to_be_visible()
    expect(page.locator("#others")).to_contain_text("Another fight is unsaved.")

    button(page, "Recover").click()
    for answer, left in (("dismiss", 1), ("accept", 0)):
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        page.locator("#kept li", has_text="Orc ×8").get_by_text("Discard").click()
        expect(page.locator("#kept li")).to_have_count(left)


def test_a_fight_from_a_link_or_with_new_foes_is_unsaved(visit, tmp_path):
    page = visit("duel")
    linked = played(page)
    expect(page.locator("#unsaved")).to_be_visible()
    button(page, "Open").click()
    page.get_by_role("button", name=ys.load("ambush").title).click()
    expect(page.locator("#unsaved")).to_be_hidden()
    button(page, "New").click()
    page.get_by_role("button", name="The same party, new foes").click()
    expect(page.locator("#unsaved")).to_be_visible()
    party = played(page)
    recover(page, "Ronin")
    assert played(page) == linked
    recover(page, "Gegdin")
    assert played(page) == party


def test_an_edit_that_never_arrived_is_recovered_with_its_fight(visit, address):
    second = visit()
    first = another_tab(second.context, address)
    first.evaluate("() => { window.fetch = () => Promise.reject() }")
    field(first, "Number of Orc").fill("9")
    expect(first.locator("#unsent")).to_be_visible()
    first.close()
    set_orcs(second, 2)
    recover(second, "Orc")
    assert orcs(second) == 9


def test_save_asks_only_if_the_file_has_changed_on_disk(visit):
    page = visit()
    file = Path(page.evaluate("settings.home")) / "ours.toml"
    ys.examples("ambush", file, force=True)
    button(page, "Open").click()
    button(page, "ours").click()

    def save():
        button(page, "Save").click()
        button(page, "Save in your folder").click()
        settle(page)
        return ys.load(file).to_dict()["foes"]["Orc"]["count"]

    settle(page)
    for count in (7, 8):
        set_orcs(page, count)
        assert save() == count
    button(page, "Undo").click()
    assert save() == 7
    file.write_text(edited := file.read_text(encoding="utf-8") + "# from an editor\n", encoding="utf-8")
    set_orcs(page, 9)
    assert save() == 7 and file.read_text(encoding="utf-8") == edited
    expect(page.get_by_role("dialog")).to_contain_text("ours.toml has changed on disk since you opened it")
    button(page, "Replace it").click()
    expect(page.locator("#unsaved")).to_be_hidden()
    assert ys.load(file).to_dict()["foes"]["Orc"]["count"] == 9

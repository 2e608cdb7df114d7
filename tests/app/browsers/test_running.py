"""The Run tab in a real browser."""

import pytest
from browsing import button, field, link_to, played
from browsing_a_run import FIGHT, by_keyboard, by_tapping, expect_turn, run_a_whole_fight
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}


@pytest.mark.parametrize("hands", [by_tapping, by_keyboard])
def test_a_whole_fight(visit, hands):
    page = visit(FIGHT)
    if hands is by_tapping:
        page.set_viewport_size(PHONE)
    run_a_whole_fight(page, *hands(page))


def test_the_keyboard_goes_on_to_each_question_and_a_tap_does_not_call_it_up(visit):
    page = visit(FIGHT)
    press, write = by_keyboard(page)
    press("Run")
    press("Begin the fight")
    assert page.locator("input:focus").count() == 1
    write("Spider: how many?", "2")
    assert page.get_by_role("group", name="Spider 1: hit points?").locator("input:focus").count() == 1
    page.get_by_role("group", name="Spider 1: hit points?").get_by_role("button", name="Roll").click()
    played(page)
    assert page.locator("input:focus").count() == 0


def test_quick_taps_show_at_once_and_count_once_through_a_lost_connection_and_a_reload(tab, address):
    tab.goto(address + link_to(FIGHT | {"foes": {"Rat": {"attack": "D4", "hit_points": 5}}, "now": {}}, 200))
    less, life = button(tab, "Mira: Toughness, one less"), tab.locator("#run-0-0-life")
    less.click(click_count=3)
    button(tab, "Next").dblclick()
    assert played(tab)["now"]["party"] == {"Mira": {"toughness": 17, "acted": True}, "Oru": {"acted": True}}
    tab.route("**/quick", lambda route: route.abort())
    less.click(click_count=2)
    expect(tab.locator("#unsent")).to_be_visible()
    less.click()
    expect(life).to_have_text("14")
    tab.unroute("**/quick")
    tab.reload()
    assert played(tab)["now"]["party"]["Mira"]["toughness"] == 14
    expect_turn(tab, "Rat")
    button(tab, "Undo").click()
    expect(life).to_have_text("15")
    button(tab, "Save").click()
    button(tab, "Download").click()
    expect(field(tab, "Yes, as it stands now")).to_be_focused()  # it must be answered
    assert tab.errors == []

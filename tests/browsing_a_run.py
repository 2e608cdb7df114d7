"""A whole fight on the Run tab, by tapping or by keyboard, for each way in which the page runs."""

from browsing import button, played, settle
from playwright.sync_api import expect

FIGHT = {
    "system": "eldritch",
    "title": "The cellar",
    "party": {
        "Mira": {"attack": "2D6", "toughness": 20, "death_margin": 5, "phase": "D10"},
        "Oru": {"attack": "D8", "toughness": 10, "death_margin": 5, "phase": "D8"},
    },
    "foes": {"Spider": {"attack": "D6", "hit_points": "2D6+6", "phase": "D6", "count": "D2+1", "traits": "poison"}},
}


def expect_turn(page, *words):
    for word in words:
        expect(page.locator("#run-turn")).to_contain_text(word)


def expect_odds(page):
    expect(page.locator("#slot-odds[aria-busy=false]")).to_contain_text("to win from here")


def run_a_whole_fight(page, press, write):
    """`press` and `write` use a control by its name."""
    press("Run")
    press("Begin the fight")
    write("Spider: how many?", "2")
    write("Spider 1: hit points?", "12")
    press("Roll all that is left")
    expect_turn(page, "Round 1", "Mira")
    expect_odds(page)
    press("Spider 1")
    write("Spider 1: Hit points, amount", "12")
    press("Next")
    press("Next")
    expect_turn(page, "Spider 2")
    press("Oru")
    press("Poisoned")
    write("Oru: Toughness, amount", "4")
    press("Next")
    expect_turn(page, "Round 2", "Mira")
    expect_odds(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    now = played(page)["now"]
    assert now["party"] == {"Oru": {"conditions": {"poisoned": 3}, "toughness": 6}}
    assert now["foes"]["Spider 1"] == {"hit_points": 12, "toughness": 0}
    press("Hide the odds")
    expect(page.locator("#slot-odds")).to_have_count(0)
    press("Spider 2")
    press("Fled")
    expect_turn(page, "The fight is over")
    press("End the run")
    expect(button(page, "Begin the fight")).to_be_visible()
    assert played(page) == FIGHT


def by_tapping(page):
    def press(name):
        button(page, name).click()
        settle(page)

    def write(name, text):
        page.get_by_role("textbox", name=name).fill(text)
        page.keyboard.press("Enter")
        settle(page)

    return press, write


def by_keyboard(page):
    def reach(control):
        target = control.element_handle()
        # Firefox does not come round again from the foot of the page.
        is_above = target.evaluate(
            "element => element.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING"
        )
        for _ in range(150):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Shift+Tab" if is_above else "Tab")
        raise AssertionError("Tab never reaches it")

    def press(name):
        reach(button(page, name))
        page.keyboard.press("Enter")
        settle(page)

    def write(name, text):
        reach(page.get_by_role("textbox", name=name))
        page.keyboard.type(f"{text}\n")
        settle(page)

    return press, write

"""The page answers what a GM asks."""

import re

from browsing import button, field, played, settle
from playwright.sync_api import expect

import yarps_sim as ys
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.stats.phrases import signed

LONG = "Aldebrandt" * 5 + " of the Nine Drowned Provinces"


def answer(page, slot):
    return page.locator(f"#slot-{slot}[aria-busy=false]")


def test_why_the_party_loses_and_what_a_change_did(visit):
    page = visit()
    button(page, "Why the party loses").click()
    lost = ys.fight("ambush", runs=200).count("defeat")
    expect(answer(page, "losses")).to_contain_text(f"The party lost {lost} of 200 fights")
    expect(answer(page, "losses")).to_contain_text("Felled by: O")
    button(page, "The worst fight").click()
    expect(answer(page, "story")).to_contain_text("Of the party: ")
    expect(page.locator(".story .fall").first).to_have_css("font-weight", "600")

    button(page, "Build").click()
    field(page, "Number of Orc").fill("")
    settle(page)
    field(page, "Number of Orc").press("7")  # the comparison is with 5, and not with the emptied field
    gap = ys.compare("ambush", {"more": {"foes.Orc.count": 7}}, runs=200).variants[0].difference["defeat"]
    expect(answer(page, "change")).to_contain_text(signed(gap))
    button(page, "Rules").click()
    page.locator("summary", has_text="Numbers and tables").click()
    field(page, "Upkeep").fill("3")
    expect(answer(page, "change")).to_contain_text("Nobody here uses upkeep.")


def test_a_heros_goal_a_what_if_and_the_best_plan_can_be_applied(visit):
    page = visit()
    before = played(page)
    page.locator("summary", has_text="What if").click()
    button(page, "Apply: The heroes pick at random").click()
    assert played(page) != before
    button(page, "Undo").click()
    button(page, "Balance").click()
    field(page, "Hero").select_option("Archer")
    field(page, "How often, in percent").fill("7.5")
    expect(answer(page, "adjust")).to_contain_text(re.compile("As it stands.*Archer dies.*Any one of these", re.S))
    button(page, "Find the best plan").click()
    button(page, "Apply the plan").click()
    assert ys.load(played(page)).schedule == ys.load("ambush").set(ys.tactics("ambush", runs=200).changes).schedule


def test_an_empty_fight_is_filled_by_suggestion(visit):
    page = visit("yarps-party", runs=1000)
    button(page, "Hard").click()
    answer(page, "suggest").get_by_role("button").first.click()
    expect(answer(page, "verdict").locator(".label")).to_have_text("Hard:")


def test_ctrl_p_prints_the_cards(visit):
    page = visit("duel")
    page.evaluate(
        """() => document.addEventListener("load", ({ target }) => {
            target.contentWindow.print = () => (document.title = target.contentDocument.title);
        }, true)"""
    )
    page.keyboard.press("Control+P")
    expect(page).to_have_title(ys.load("duel").title)


def test_nothing_runs_off_a_phone_with_long_names(visit, tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    hero, foe = open_file("ambush").table["party"]["Gegdin"], {"attack": "3D8", "hit_points": 30, "count": 2}
    fight = {"foes": {f"Foe {LONG}": foe}, "party": {LONG: {"line": "back"}}, "loses": f'who("{LONG}").down'}
    page = visit({"system": "eldritch", "title": LONG, "party": {LONG: hero, "B": hero}, "encounters": {LONG: fight}})
    overflowing = """() => [...document.querySelectorAll("#page :not(option, .unseen, datalist)")]
        .filter((one) => one.getBoundingClientRect().right > innerWidth + 1).map((one) => one.outerHTML.slice(0, 80))"""
    button(page, f"One more Foe {LONG}").click()
    button(page, LONG).click()
    for name in ("Build", "Balance", "Read a fight", "Rules", "Card", "More"):
        button(page, name).press("Enter")
        settle(page)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        page.evaluate("() => document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert (name, page.evaluate(overflowing)) == (name, [])
    card = page.frame_locator("iframe").locator("html")
    assert card.evaluate("card => card.scrollWidth <= card.clientWidth")

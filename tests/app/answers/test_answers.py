"""The page's answers are the commands' own."""

import json
import re

import pytest
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.app import page
from yarps_sim.app.answers.change import in_words
from yarps_sim.app.answers.ladder import climb, rungs
from yarps_sim.app.answers.verdict import without_paths
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.stats.phrases import rounded, signed

LIMIT = "How often, in percent"


def offers(answer):
    return [json.loads(one["data-do"]) for one in answer.all if one.tag == "button"]


def with_few_runs(gm, name):
    gm.do("open_example", name=name).click("Rules")
    return gm.fill("Fights to play", "500").fill("Seed", "7").click("Build")


@pytest.mark.parametrize("name", ["ambush", "bandits", "long-day"])
def test_the_verdict_is_in_fights_sentences_with_each_heros_risk(gm, name):
    shown = with_few_runs(gm, name).answer("verdict").text + gm.answer("verdict-more").text
    shown += gm.answer("verdict-risks").text
    result = ys.fight(name, runs=500, seed=7)
    assert [line for line in [*result.document().verdict, "500 runs, seed 7"] if without_paths(line) not in shown] == []
    hero = result.combatants[0]
    assert f"{hero.name} {rounded(hero.down)} {rounded(hero.dead)}" in shown


def test_with_no_runs_given_a_small_fight_is_exact_and_the_first_look_says_that_it_is_rough(gm):
    gm.do("open_example", name="duel")
    assert ys.fight("duel").document().verdict[1] in gm.answer("verdict-more").text
    assert "exact" in gm.answer("verdict-more").text
    assert "A first look" in gm.answer("verdict", is_rough=True).text


def test_each_encounter_of_a_day_shows_its_danger_and_how_worn_the_party_is(gm):
    shown = with_few_runs(gm, "evening").answer("verdict-3").text
    last = ys.fight("evening", runs=500, seed=7).encounters[3]
    left = {(row["combatant"], row["stat"]): row for row in last.rows("start")}
    assert last.danger.title() in shown
    for label, row in (("Pike", left["Pike", "toughness"]), ("Mira's spell points", left["Mira", "spell_points"])):
        assert row["mean"] < row["full"] and f"{label}{row['mean']:.1f} of {row['full']}" in shown


def test_a_note_names_a_rule_in_words():
    note = "nobody here uses rules.weapons.long_sword.harm: give them `flees`."
    assert without_paths(note) == "Nobody here uses weapons long sword harm: give them flees."


def test_only_a_change_to_the_fight_makes_the_verdict_stale(gm):
    def key():
        return gm.reply["jobs"][0]["key"]

    first = key()
    gm.fill("Title", "Other").click("Gegdin").click("Card").click("Build")
    assert key() == first
    assert gm.click("One more Orc") and key() != first


def test_a_large_fight_never_holds_up_typing(gm):
    assert gm.reply["jobs"][0]["is_quick"]
    assert not any(job["is_quick"] for job in gm.fill("Number of Orc", "400").reply["jobs"])


def test_each_number_of_a_foe_has_its_danger_and_can_be_used(gm):
    ladder = with_few_runs(gm, "ambush").click("Balance").click("Ogre").answer("ladder")
    result = ys.fight("ambush", set={"foes.Ogre.count": 2}, runs=500, seed=7)
    row = next(" ".join(own.text.split()) for own in ladder.all if own.tag == "tr" and own.text.split()[0] == "2")
    assert row.startswith(f"2 {result.danger.title()}") and rounded(result.any_death) in row
    assert gm.click("Use 2 of Ogre", among=ladder).table["foes"]["Ogre"]["count"] == 2


def test_the_numbers_tried_are_few_and_include_the_present_one():
    assert all(count in rungs(count) and len(rungs(count)) <= 12 and rungs(count)[-1] <= 500 for count in range(1, 501))


def test_a_change_that_reaches_the_wanted_danger_is_applied_with_a_click(gm):
    offered = with_few_runs(gm, "ambush").click("Balance").click("Hard").answer("adjust")
    first = ys.adjust("ambush", "danger=hard", runs=500, seed=7).suggestions[0]
    gm.click(f"Apply: {first.words}", among=offered)
    assert gm.draft.scenario().schedule == ys.load("ambush").set(first.changes).schedule
    assert gm.table["party"] == open_file("ambush").table["party"] and 'include = ["eldritch-party"]' in gm.download()


@pytest.mark.parametrize("button", ["A typical fight", "The worst fight"])
def test_a_fight_is_told_as_replay_tells_it(gm, button):
    story = with_few_runs(gm, "bandits").click("Read a fight").click(button).answer("story")
    events = ys.replay("bandits", worst="worst" in button, runs=500, seed=7).events
    assert [own.text for own in story.all if own.tag == "li"] == [event["text"] for event in events]


def test_the_card_is_the_commands_card(gm):
    frame = next(own for own in with_few_runs(gm, "duel").click("Card").answer("card").all if own.tag == "iframe")
    assert frame["srcdoc"] == ys.card("duel", runs=500, seed=7).html and "allow-scripts" not in frame["sandbox"]


def test_the_same_fights_are_not_played_again(gm, monkeypatch):
    """For a verdict that is undone to, and for the other numbers after one of them has been chosen."""
    with_few_runs(gm, "bandits").answer("verdict")
    gm.click("Use 3 of Bandit", among=gm.click("Balance").answer("ladder"))
    gm.answer("ladder"), with_few_runs(gm, "bandits").click("Card").answer("card")
    monkeypatch.setattr("yarps_sim.sampling.sampler._count_lot", None)
    assert "Risk to each" in gm.answer("verdict-risks").text
    assert gm.click("Use 3 of Bandit", among=gm.click("Balance").answer("ladder")).answer("ladder").text.count("%") > 24


def test_the_notes_give_the_changed_rules_in_words(gm):
    assert "Changed rules: riposte on." in gm.click("Rules").fill("Riposte", True).answer("verdict-more").text


@pytest.mark.parametrize(("count", "life"), [(1, 3), (60, 12), (3, 400)])
def test_the_ladder_reaches_the_place_where_the_label_changes(count, life):
    draft = Draft(open_file("orcs").table | {"foes": {"Rat": {"attack": "D8", "hit_points": life, "count": count}}})
    labels = {number: result.danger for number, result in climb(draft, ["foes", 0], count, 100).items()}
    assert any(labels.get(number + 1, label) != label == labels[count] for number, label in labels.items()) or any(
        labels.get(number - 1, label) != label == labels[count] for number, label in labels.items()
    )


def test_the_last_change_is_compared_with_the_last_fight_that_could_be_played(gm):
    gm.click("Orc").fill("Threat dice", "3D").fill("Threat dice", "3D6")
    gap = ys.compare("ambush", {"a": {"foes.Orc.attack": "3D6"}}, runs=500).variants[0].difference["defeat"]
    assert signed(gap) in gm.answer("change").text
    assert "change" not in [job["slot"] for job in gm.do("open_example", name="duel").reply["jobs"]]


def test_the_last_change_says_when_it_alters_the_plan(gm):
    foes = {"Priest": {"attack": "D4", "hit_points": 24}, "Orc": ORC | {"count": 4}}
    ritual = eldritch(HEROES, foes) | {"loses": "round >= 4 and not Priest.down"}
    gm.choose("open_chosen", {"ritual.toml": ys.load(ritual).to_toml()}).click("Priest").fill("Hit points", "900")
    assert "It changes the plan" in gm.answer("change").text


def test_a_goal_can_be_for_a_hero_with_any_name(gm):
    gm.click("Archer").fill("Name", "Wren, the <bold>").click("Balance")
    offered = gm.fill("Hero", "Wren, the <bold>").fill("Risk", "goes down").fill(LIMIT, "25").answer("adjust")
    gm.send(json.loads(next(one for one in offered.all if one.tag == "button")["data-do"]))
    assert ys.fight(gm.draft.scenario(), runs=500).measure("Wren, the <bold>.down").value <= 0.25


def test_a_new_encounter_is_filled_from_the_gms_bestiary_too(gm):
    gm.do("open_example", name="bandits").click("Bandit").fill("Name", "Thug").click("Keep in bestiary")
    first = gm.click("Rules").fill("Fights to play", "500").click("Build").click("Another fight").table["encounters"]
    offered = gm.click("Overwhelming").answer("suggest")
    gm.send(json.loads(next(one for one in offered.all if one.tag == "button")["data-do"]))
    assert gm.table["encounters"]["First fight"] == first["First fight"]
    assert ys.fight(gm.draft.scenario(), runs=500).danger == "overwhelming"


def test_the_last_change_is_named_and_counts_from_when_its_field_was_first_touched(gm):
    gm.click("One more Ogre").click("One fewer Orc").click("One fewer Orc").fill("Number of Orc", "1")
    shown = gm.answer("change").text
    two_ogres = ys.fight("ambush", set={"foes.Ogre.count": 2}, runs=500)
    assert "Your last change: Orc from 5 to 1." in shown and f"Defeat{rounded(two_ogres.defeat)}" in shown


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (lambda gm: gm.click("Bestiary").click("Add Wolf (bundled)").click("Add Wolf (bundled)"), "Wolf ×2 added"),
        (lambda gm: gm.click("Another fight").click("Add Wolf (bundled)"), "Next fight added"),
        (lambda gm: gm.click("Orc").fill("Armour", "Chain (D8)"), "Orc's armour from hide to chain"),
        (lambda gm: gm.click("Orc").fill("Name", "Thug"), "Orc renamed Thug"),
        (lambda gm: gm.click("Rules").fill("Stun", True), "stun on"),
        (lambda gm: gm.fill("The party wins when", "Ogre goes down"), "the party wins when Ogre goes down"),
        (lambda gm: gm.click("Remove Archer"), "Archer removed"),
    ],
)
def test_each_kind_of_change_has_its_words(gm, edit, told):
    assert in_words(edit(gm).view["before"], gm.draft) == told


def test_a_change_that_cuts_both_ways_says_the_worse_half_first(gm):
    gm.fill("The party retreats", "With a quarter down").click("One more Orc")
    headline = next(one for one in gm.fill("The party retreats", "Never").answer("change").all if one.tag == "p")
    assert "Someone dies more often, but the party loses less often." in " ".join(headline.text.split())


def test_a_goal_for_a_hero_gets_the_changes_of_the_command_beside_the_verdicts_figures(gm):
    usual = {"rules.party_plans": False, "encounters.Causeway.foes.*.count": 0, "encounters.Crypt.foes.*.count": 0}
    with_few_runs(gm, "abbey").fill("The heroes find their own plan", False)
    for name in ("Bandit", "Goblin Archer", "Skeleton"):  # the whole day, with a plan for each change, would take long
        gm.fill(f"Number of {name}", "0")
    gm.click("Balance").fill("Hero", "Odo").fill("Risk", "goes down").fill(LIMIT, "33")
    shown, verdict = gm.answer("adjust"), ys.fight("abbey", set=usual, runs=500, seed=7)
    found = ys.adjust("abbey", "Odo.down<=33%", set=usual, runs=500, seed=7).suggestions
    assert found and [one["words"] for one in offers(shown)] == [one.words for one in found]
    assert f"As it stands: {verdict.danger.title()} Odo goes down {rounded(verdict.measure('Odo.down'))}." in shown.text
    assert "That already holds" in gm.fill("Hero", "Wen").answer("adjust").text
    assert "at least 0.1" in gm.fill(LIMIT, "0").answer("adjust").text


def test_foes_are_suggested_in_place_of_those_that_are_there_and_keep_one_whom_an_objective_names(gm):
    with_few_runs(gm, "bandits").fill("The party wins when", "Bandit goes down").click("Suggest")
    before = gm.table["foes"]
    gm.send(offers(gm.click("Deadly").answer("suggest"))[-1])
    assert gm.table["foes"] != before and all(foe.get("count") != 0 for foe in gm.table["foes"].values())
    assert "Bandit" in gm.table["foes"] and gm.answer("verdict").text.startswith("Deadly")


def test_no_foes_are_suggested_for_a_day_that_is_too_hard_without_them(gm):
    shown = gm.click("Another fight").click("Moderate").answer("suggest").text
    assert shown == "The day is deadly already without this fight, so no foes here can make it moderate."


def test_the_verdict_says_what_its_label_means_under_these_rules(gm):
    gm.do("set", at=[], key=["rules", "danger", "deadly"], kind="list", gives=None, value="defeat>=15%")
    assert "Deadly means that the party loses at least 15% of the time." in gm.answer("verdict").text


def test_the_bestiary_gets_the_ratings_of_the_command_which_outlast_a_new_foe(gm):
    def job():
        return next(job for job in gm.reply["jobs"] if job["slot"] == "ratings")

    gm.do("open_example", name="yarps-party").click("Bestiary")
    first, slots = job(), page.answer(gm.state, job())["slots"]
    found = ys.rate("yarps-party", mixes=0)
    ronin = next(one.rating for one in found.ratings if one.name == "Ronin")
    row = next(one for one in gm.page.all if one["class"] == "creature" and one.text.split()[0] == "Ronin")
    shown = float(
        re.search(r"rating ([\d.]+)", slots[next(filter(None, (one["data-slot"] for one in row.children)))])[1]
    )
    assert shown == ronin and "overwhelming from 100." in slots["ratings"]
    assert gm.click("Add Ronin (bundled)") and job() == first


def test_the_plan_is_under_the_verdict_and_on_the_card_and_can_be_switched_off(gm):
    ritual = gm.fill("The party loses when", "Round 4 ends").fill("Unless by then", "Ogre is down").draft.scenario()
    planned, usual = (ys.fight(ritual, runs=500, set={"rules.party_plans": one}) for one in (True, False))
    words = planned.scenario.plan.words
    assert "Ogre" in words and f"The plan: {words}" in gm.answer("verdict").text
    missed = next(one.text for one in gm.answer("what-if").all if one["class"] == "missed")
    assert "If the players miss the plan" in missed and f"Defeats {rounded(usual.defeat)}" in missed
    assert words in gm.click("Card").answer("card").all[-1]["srcdoc"]
    shown = gm.fill("The heroes find their own plan", False).answer("verdict").text
    assert words not in shown and usual.danger_reason in shown and "party plans off" in gm.answer("change").text
    gm.fill("The heroes find their own plan", True).click("Build")
    for hero in list(gm.table["party"]):
        gm.click(hero).fill("Plans", "No, plays as written")
    assert usual.danger_reason in gm.answer("verdict").text


def test_a_first_look_keeps_the_plan_from_before_the_change(gm, monkeypatch):
    gm.fill("The party loses when", "Round 4 ends").fill("Unless by then", "Ogre is down")
    found = page.answer(gm.state, gm.reply["jobs"][1])["slots"]["plan-found"]
    monkeypatch.setattr("yarps_sim.sampling.planning.planner._search_all", None)
    first, settled, *_ = gm.click("One fewer Orc").reply["jobs"]
    shown = page.answer(gm.state, first, found)["slots"]["verdict"]
    held = ys.fight(gm.draft.scenario(), set=json.loads(found)["changes"] | {"rules.party_plans": False}, runs=500)
    assert "A first look" in shown and "The heroes go for the Ogre" in shown and held.danger_reason in shown
    assert first["is_quick"] and not settled["is_quick"]


def test_no_change_is_offered_that_is_shown_to_give_another_label(gm):
    shown = gm.do("open_example", name="ambush").click("Balance").click("Moderate").answer("adjust")
    assert offers(shown) and "Easy" not in shown.text


def test_the_advice_for_an_even_fight_suits_a_notebook_and_the_page():
    twins = {"count": 3, "attack": "2D6", "hit_points": 15}
    result = ys.fight({"system": "eldritch", "party": {"Red": twins}, "foes": {"Blue": twins}}, runs=100)
    (line,) = result.to_dict()["warnings"]
    assert line.endswith("For an even fight, set rules.foes_target=sensible.")
    assert without_paths(line).endswith("For an even fight, set foes target to sensible, under Rules.")

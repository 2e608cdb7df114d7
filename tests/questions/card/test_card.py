import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.engine.simulate.play import simulate
from yarps_sim.questions.card.question import card_html
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.stats.phrases import rounded

MIRA = {"attack": "D6", "hit_points": 12, "phase": "D8"}


def test_a_page_for_each_encounter_with_its_own_verdict():
    pages = ys.card("long-day", runs=500).html.split("<article")[1:]
    day = ys.fight("long-day", runs=500)
    assert len(pages) == 3
    for page, part in zip(pages, day.encounters, strict=True):
        assert f"<h1>{part.title}</h1>" in page and f">{part.danger.title()}.</b>" in page
        assert f"someone goes down {rounded(part.any_down, 0)}" in unescape(page) and "±" not in page
    assert ["Wolf ×8" in page for page in pages] == ["Surprised" in page for page in pages] == [False, True, False]


def test_the_turn_order_and_a_box_for_each_point():
    foes = {"Rat": {"attack": "1", "hit_points": 3, "count": 2}, "Giant": {**MIRA, "hit_points": 200, "phase": "D12"}}
    html = ys.card(eldritch({"Mira": MIRA}, foes), runs=100).html
    assert re.findall(r"<li>(.*?)</li>", html) == ["Giant", "Mira", "Rat ×2"]
    assert [section.count("</i>") for section in html.split("<section>")[1:]] == [6, 40, 12]
    assert "200, 5 a box" in html


def test_names_stay_text():
    html = ys.card(eldritch({"<script>x</script>": MIRA}, {"A & B": MIRA}) | {"title": "<b>"}, runs=100).html
    assert "<script" not in html and "<h1>&lt;b&gt;</h1>" in html and "A &amp; B" in html


@pytest.mark.parametrize("name", ["duel", "mirror"])
def test_the_file_is_written_but_never_over_another(yarps, name):
    assert "Wrote a.html, with 1 page" in yarps("card", name, "-o", "a.html").out
    assert Path("a.html").read_text(encoding="utf-8") == ys.card(name).html
    assert (yarps("card", name, "-o", "a.html").code, yarps("card", name, "-o", "a.html", "--force").code) == (2, 0)
    assert "must end in .html" in yarps("card", name, "-o", "a.pdf").err


def test_a_card_and_adjust_load_no_heavy_library():
    code = "import sys, yarps_sim as ys; ys.card('duel'); ys.adjust('duel', 'defeat<=10%'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert not {b"pandas", b"matplotlib", b"scipy", b"rich"} & set(loaded) and b"jinja2" in loaded


def test_traits_notes_and_a_hazard_are_on_their_own_pages():
    evening = ys.load("evening")
    gate, sluice, _, cellar = card_html(FightResult(evening, simulate(evening.schedule, 1, range(200)), 200, 1)).split(
        "<article"
    )[1:]
    assert "Regeneration: Heals D4 at" in cellar and "Regeneration" not in gate and "A rest beforehand" in cellar
    assert "hirelings bar the yard" in gate and "Turn order" in gate and "Turn order" not in sluice
    assert "checks Agility" in sluice


def test_what_is_lost_beforehand_is_crossed_off():
    html = ys.card(eldritch({"Mira": MIRA | {"start": {"toughness": 7}}}, {"Rat": MIRA}), runs=100).html
    assert html.count('<i class="crossed">') == 5 and "7 of 12" in html


def test_a_page_warns_only_of_those_who_are_in_its_encounter():
    html = ys.card("long-day", set={"encounters.Wood.foes.Wolf.not_played": ["Howl"]}, runs=200).html
    assert html.count("Not played: Wolf") == 1


def test_conditions_and_changed_rules_are_in_words():
    rules = {"rules.poison": {"amount": "D6"}, "rules.riposte": True, "traits.regeneration.settings.amount": 7}
    html = ys.card("orcs", set={"foes.Orc.flees": "me.allies <= 3", **rules}, runs=100).html
    assert "flees when at most 3 of their side stand" in html
    assert "changed rules: poison amount at D6, riposte on and regeneration amount at 7</footer>" in html


def test_a_house_rule_is_told_once_unless_someone_is_without_it():
    table = eldritch({"Mira": MIRA, "Pike": MIRA}, {"Rat": MIRA}) | {"rules": {"riposte": True}}
    html = ys.card(table, runs=100).html
    assert html.count("Riposte: ") == html.count("For everyone. Riposte: ") == 1
    html = ys.card(table, set={"foes.Rat.traits.riposte": False}, runs=100).html
    assert html.count("Riposte: ") == 2 and "For everyone" not in html


def test_the_rows_of_a_changed_table_are_told_apart():
    rows = [{"below": 0.5, "threat": -2}, {"below": 0.2, "threat": -4}]
    html = ys.card("mirror", set={"rules.wounds": rows}, runs=100).html
    assert "wounds set to (below 0.5, threat -2), (below 0.2, threat -4)" in html


def test_dice_for_hit_points_are_on_the_card_and_all_dice_stay_as_typed():
    html = ys.card("orcs", set={"foes.Eel": {"attack": "d8+d4", "hit_points": "3d10+20"}}, runs=10).html
    assert "roll 3d10+20 for hit points" in html and "d8+d4" in html


@pytest.mark.parametrize(("system", "check", "against"), [("eldritch", "Agility", "hard"), ("yarps", "Speed", "Hard")])
def test_a_hazards_card_has_each_heros_ability_and_what_to_beat(system, check, against):
    hazard = {"check": check, "against": against, "damage": 1}
    day = ys.load({"include": [f"{system}-party"], "encounters": {"Pit": {"hazard": hazard}}})
    html = ys.card(day, runs=100).html
    for hero in day.party:
        assert ys.check(f"{hero.name}.{check}", against, scenario=day).verdict.partition(", ")[2] in html


def test_a_card_gives_the_objective_and_the_whole_kill_order():
    foes = {f"Rat{letter}": MIRA | {"hit_points": 1 + 10 * number} for number, letter in enumerate("abcdef")}
    html = ys.card(eldritch({"Mira": MIRA}, foes) | {"wins": "round >= 3"}, runs=100).html
    assert "The party wins when round 3 ends." in html and "then Rate, then Ratf." in html


def test_a_day_gives_no_heros_risk_with_its_worst_case_and_a_footer_names_only_changed_rules():
    day, one = (ys.card(name, runs=300).html for name in ("long-day", "ambush"))
    assert re.search(r"If the foes .*, the whole day is \w+\.", day) and "Risk to" not in day
    assert "changed rules" not in one


def test_a_card_has_a_check_for_surprise_beside_the_one_who_makes_it():
    causeway = ys.card("abbey", runs=20).html.split("<article")[1]
    odds = ys.check("Sil.Perception", "hard", scenario="abbey").verdict.partition(", ")[2]
    (block,) = [section for section in causeway.split("<section>") if "For surprise: Perception D8" in section]
    assert "<h3>Sil</h3>" in block and odds in block


def test_the_length_on_a_card_leaves_out_the_fights_that_are_avoided():
    table = eldritch({"Mira": MIRA | {"hit_points": 90}}, {"Rat": MIRA | {"hit_points": 90}})
    assert "about 4 rounds" in ys.card(table | {"wins": "round >= 4", "avoid_check": "70%"}, runs=50).html


def test_a_card_says_that_an_arrival_follows_the_round_that_calls_it():
    table = eldritch({"Mira": MIRA | {"hit_points": 90}}, {"Rat": MIRA | {"hit_points": 90}})
    table["foes"]["Bat"] = MIRA | {"arrives": "round >= 2"}
    assert "arrives in the next round if, as a round ends, it is round 2 or later" in ys.card(table, runs=20).html
    assert min(event["round"] for event in ys.replay(table, runs=20).events if "Bat" in event["text"]) == 3


@pytest.mark.parametrize(("ties", "told"), [("sides", "Toss one coin"), ("foes", "The foes go first in every tie")])
def test_a_card_says_how_ties_are_broken(ties, told):
    table = eldritch({"Pike": MIRA, "Mira": MIRA | {"attack": "2D6"}}, {"Rat": MIRA})
    html = ys.card(table | {"rules": {"initiative_ties": ties}}, runs=20).html
    assert "<li>Mira, Pike <em>tied with</em> Rat</li>" in html and told in html and "in reverse on the other" in html


def test_a_trait_is_told_with_its_values_and_keeps_those_that_its_words_leave_out():
    own = {"about": "Adds {bonus}, {other}.", "settings": {"bonus": 2, "cap": 9}, "attack": "threat += min(bonus, cap)"}
    traits = {"rage": 3, "hero_point": {"points": 2, "for_foes": True}, "stun": True}
    html = ys.card(
        eldritch({"Mira": MIRA | {"traits": traits}}, {"Rat": MIRA}) | {"traits": {"rage": own}}, runs=20
    ).html
    assert "Rage (cap 9): Adds 3, {other}." in html and "lose 1 turn." in html
    assert "2 times in a fight. So does a foe." in html


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_every_ready_made_trait_tells_all_its_settings(system):
    """A condition's come from whoever applies it."""
    library = ys.load(f"{system}-party").ruleset.library
    traits = [trait for trait in library.traits.values() if library.kind_of(trait) != "condition"]
    assert [trait.name for trait in traits if trait.untold_settings or "{" in trait.about] == []


def test_a_hazards_card_leaves_out_the_conjured():
    cliff = {"hazard": {"check": "Agility", "against": "easy", "damage": "D6"}}
    party = {"Mira": MIRA, "Shade": MIRA | {"conjured": True}}
    day = {"system": "eldritch", "party": party, "encounters": {"Cliff": cliff, "Cave": {"foes": {"Rat": MIRA}}}}
    pages = ys.card(day, runs=100).html.split("<article")[1:]
    assert ["Shade</" in page or "Shade <" in page for page in pages] == [False, True]

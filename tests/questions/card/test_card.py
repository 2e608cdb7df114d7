import re
import subprocess
import sys
from pathlib import Path

import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.engine.simulate.play import simulate
from yarps_sim.questions.card.question import card_html
from yarps_sim.questions.fight.result import FightResult

MIRA = {"attack": "D6", "hit_points": 12, "phase": "D8"}


def test_a_page_for_each_encounter_with_its_own_verdict():
    pages = ys.card("long-day", runs=500).html.split("<article")[1:]
    day = ys.fight("long-day", runs=500)
    assert len(pages) == 3
    for page, part in zip(pages, day.encounters, strict=True):
        assert f"<h1>{part.title}</h1>" in page and f"{part.danger.title()}: {part.danger_reason}." in page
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
    assert "Regeneration (amount D4): " in cellar and "Regeneration" not in gate and "A rest beforehand" in cellar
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
    assert "The party wins when round 3 ends." in html and "then the Rate, then the Ratf." in html


def test_a_day_gives_no_heros_risk_with_its_worst_case_and_a_footer_names_only_changed_rules():
    day, one = (ys.card(name, runs=300).html for name in ("long-day", "ambush"))
    assert "Worst case for the whole day: if the foes" in day and "Risk to" not in day
    assert "Risk to" in one and "changed rules" not in one

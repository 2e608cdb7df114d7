"""A report as a reader meets it."""

import base64
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import yarps_sim as ys
from yarps_sim.reporting.render import pages
from yarps_sim.reporting.render.pages import INSTALL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
STUDY = {
    "title": 'Wide & "odd" <tables>',
    "runs": 100,
    "text": "| "
    + " | ".join(["Unbreakableword"] * 6)
    + " |\n|"
    + "--:|" * 6
    + "\n|"
    + " +12.34 ±5.67 |" * 6
    + "\n\nOne  \nbreak\xa0here, it's `a<b` data:image/png;base64,AA.",
    "sections": {
        "fight": {"command": "fight", "scenario": "bandits", "readings": True, "charts": "risk"},
        "compare": {
            "command": "compare",
            "scenario": "ambush",
            "variants": [f"{'Many' * n} orcs: foes.Orc.count={n}" for n in (1, 2, 3, 12)],
            "charts": [],
        },
        "table": {"command": "table", "system": "yarps", "charts": []},
        "rules": {"command": "rules", "system": "eldritch"},
    },
}
CUT_OFF = """() => [...document.querySelectorAll('html, div, table, pre')]
    .filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.innerText.slice(0, 60))"""
BROKEN_WORDS = r"""() => [...document.querySelectorAll('h1, h2, h3, h4, th')].flatMap(heading => {
    const text = heading.firstChild, range = document.createRange();
    return text?.nodeType != Node.TEXT_NODE ? [] : [...text.data.matchAll(/\w+/g)].filter(word => {
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]);
})"""
UNLABELLED = """() => [...document.querySelectorAll('td[data-label]:not(:empty)')].filter(cell =>
    !cell.closest('table').tHead.offsetHeight && getComputedStyle(cell, '::before').content == 'none').length"""


@pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="It needs Chromium.")
def test_in_a_browser_nothing_is_cut_off_and_the_saved_page_verifies(tmp_path):
    path, saved = tmp_path / "out.html", tmp_path / "saved.html"
    ys.report(STUDY, path, workers=1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        for width in (1200, 830, 560, 320, 360, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(CUT_OFF) == [] and page.evaluate(UNLABELLED) == 0, width
            assert page.evaluate(BROKEN_WORDS) == [], width
        assert page.locator("h2 + *").first.bounding_box()["y"] < 200  # where the findings start
        shown, dots = page.evaluate("[document.images[0].width, document.images[0].naturalWidth]")
        assert 9 / 72 * 200 * shown / dots > 11  # a label of 9 points, at 200 dots an inch
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").nth(1).click()
        assert download.value.suggested_filename == "2-table.csv"
        assert "ManyMany orcs" in download.value.path().read_text(encoding="utf-8")
        # As Chromium's "Save page as" writes it.
        text = page.content().replace("<html", "\n<!-- saved from url=(0028)https://example.org/out.html -->\n<html")
    charset = '<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">'
    text = text.replace('<meta charset="utf-8">', charset)
    saved.write_text(text, encoding="utf-8", newline="\r\n")
    assert ys.verify(saved, workers=1).verified


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<h2>Findings", "<!--> It is safe. <!-- --><h2>Findings"),
        ("<h2>Findings", "<h2 hidden>Findings"),
        ("</style>", "td:after { content: '0' }</style>"),
        ("</html>", "</html><p>It is safe"),
        ("</html>", "</html><img src=x "),
        ("text/csv;base64,", "text/csv;base64,AAAA"),
        ("<h2>Findings", '<img src="data:image/png;base64,AAAA"><h2>Findings'),
    ],
)
def test_but_no_other_change_to_the_page_does(tmp_path, old, new):
    path = tmp_path / "out.html"
    ys.report({"sections": {"a": {"command": "check", "ability": "Good", "vs": "Fair", "charts": []}}}, path)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert not ys.verify(path).holds


def text_of(section, tmp_path):
    ys.report({"sections": {"a": {**section, "charts": []}}}, tmp_path / "out.md", force=True, workers=1)
    return (tmp_path / "out.md").read_text(encoding="utf-8")


def test_the_end_says_what_its_labels_mean_and_how_to_check_it_with_links_from_the_top(tmp_path):
    text = text_of({"command": "fight", "scenario": "duel", "set": {"rules.danger.hard": ["wipe>3%"]}}, tmp_path)
    top, end = text.partition("## Findings")[0], text.partition("## What the labels mean")[2]
    assert "(#what-the-labels-mean)" in top and "(#how-to-check-this-report)" in top and len(top) < 150
    assert end.count("\n## ") == 1 and f"```sh\n{INSTALL}\n.venv/bin/yarps verify FILE\n```" in end
    assert INSTALL in (Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8")
    assert "Deadly: the party is wiped out at least 10% of the time, or someone dies at least 25% of the time." in end
    assert "Hard: the party is wiped out over 3% of the time." in end and "Easy: none" in end
    assert "labels" not in text_of({"command": "roll", "expression": "D6"}, tmp_path)


def test_a_day_opens_with_its_game_and_its_hardest_encounter(tmp_path):
    counts = {"Ford": 1, "Keep": 9, "Road": 2}
    foes = {name: {"foes": {"Orc": {"from": "Orc", "count": count}}} for name, count in counts.items()}
    day = {"include": ["eldritch-party"], "rosters": ["eldritch-bestiary"], "encounters": foes}
    text = text_of({"command": "fight", "scenario": day, "runs": 200}, tmp_path)
    assert text.split("\n\n")[4].startswith("The hardest encounter of this Eldritch day is Keep.")


def test_a_long_table_is_whole_in_a_file_that_is_verified(tmp_path):
    text = text_of({"command": "sweep", "scenario": "duel", "vary": "rules.max_rounds=1..24"}, tmp_path)
    assert "| 10 |" in text and "| 11 |" not in text and "| Basis |" not in text
    assert "[The whole table, with 24 rows (CSV)](out-files/1-long-2.csv)" in text
    table = tmp_path / "out-files" / "1-long-2.csv"
    assert len(table.read_bytes().splitlines()) == 25 and ys.verify(tmp_path / "out.md").verified
    table.write_text("forged")
    assert not ys.verify(tmp_path / "out.md").holds


ROLLS = {
    "sections": {
        "many": {"command": "roll", "expression": "20D20", "charts": []},
        "few": {"command": "fight", "scenario": "duel", "charts": [], "tables": ["lengths"]},
    }
}


def held_tables(page):
    found = re.findall(r'download="(.+?)" href="data:text/csv;base64,(.+?)"', page.read_text(encoding="utf-8"))
    return {name: base64.b64decode(table) for name, table in found}


def test_a_page_holds_the_tables_that_markdown_has_beside_it(tmp_path):
    ys.report(ROLLS, tmp_path / "out.html")
    ys.report(ROLLS, tmp_path / "out.md")
    names = ["1-table.csv", "2-table.csv", "2-lengths.csv"]
    assert held_tables(tmp_path / "out.html") == {name: (tmp_path / "out-files" / name).read_bytes() for name in names}


def test_a_page_with_no_room_for_a_table_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MOST_HELD_BYTES", 3000)
    ys.report(ROLLS, page := tmp_path / "out.html")
    assert "1-table.csv" not in held_tables(page) and "2-table.csv" in held_tables(page)
    assert "The CSV is too large for this page" in page.read_text(encoding="utf-8")
    assert ys.verify(page, output=tmp_path / "copy.md").verified and (tmp_path / "copy-files" / "1-table.csv").exists()


@pytest.mark.parametrize(("name", "link"), [("out.md", "from <{}>."), ("out.html", 'from <a href="{0}">{0}</a>.')])
def test_a_study_can_say_where_to_get_the_project(tmp_path, name, link):
    address = "https://example.org/games/yarps-sim"
    ys.report(ROLLS | {"Project": f" {address} "}, tmp_path / name)
    assert link.format(address) in (tmp_path / name).read_text(encoding="utf-8") and ys.verify(tmp_path / name).verified


def test_the_projects_address_can_only_be_a_plain_link(tmp_path):
    odd = [f"https://example.org/{mark}x" for mark in ' <>()[]"`\n\u202e']
    for address in [*odd, "", 3, ["a"], "example.org", "javascript:x", "https://a.org@b.org", "https://" + "a" * 200]:
        with pytest.raises(ys.InputError, match="project"):
            ys.report(ROLLS | {"project": address}, tmp_path / "out.md")


def test_it_says_that_an_npc_is_not_counted(tmp_path):
    escort = {"include": ["orcs"], "party": {"Wen": {"hit_points": 5, "npc": True}}}
    text = text_of({"command": "fight", "scenario": escort, "runs": 50}, tmp_path)
    findings, _, rulings = text.partition("## Rulings and limits")
    assert 'An npc is not counted in "someone dies".' in findings and "or a wipe: Wen." in rulings
    assert "An npc" not in text_of({"command": "fight", "scenario": "duel"}, tmp_path)


def test_no_footer_denies_a_house_rule(tmp_path):
    section = {"command": "compare", "scenario": "duel", "variants": ["rules.hits_to_down=2"]}
    assert "no changed rules" not in text_of(section, tmp_path)


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_a_brief_section_has_its_chart_and_warnings_under_its_text_and_no_tables(suffix, tmp_path):
    odd = {"include": ["mirror"], "party": {"Hero": {"abilities": ["Melee D6", "Prowess D6"]}}}
    fight = {"command": "fight", "scenario": odd, "runs": 100}
    sections = {
        "short": {**fight, "text": "My words.", "tables": "combatants"},
        "whole": {**fight, "text": "More words.", "brief": False, "charts": []},
        "wordless": {**fight, "charts": []},
    }
    path = tmp_path / f"out.{suffix}"
    ys.report({"brief": True, "sections": sections}, path, workers=1)
    seen = path.read_text(encoding="utf-8").partition("Rulings and limits")[0]
    short, _, rest = seen.partition("My words.")[2].partition("More words.")
    assert "Not played" in short and "png" in short and "100 runs" in short and "As understood" not in short
    assert rest.count("100 runs") == 2 and "As understood" in rest
    assert ys.verify(path, workers=1).verified
    if suffix == "md":
        assert "out-files/1-combatants.csv" in short
        (tmp_path / "out-files" / "1-combatants.csv").write_text("forged")
        assert not ys.verify(path, workers=1).holds

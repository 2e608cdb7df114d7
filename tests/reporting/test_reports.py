import base64
import json
import re
from pathlib import Path

import pytest
from forgery import restamp, stamp_of

import yarps_sim as ys
from yarps_sim.reporting.verify import rerun as verify

STUDY = """
title = "Does armour that wears out make fights deadlier?"
precision = "1%"

[variants.wear]
rules.armour_wear = 1

[sections.main]
command = "compare"
scenario = "ford.toml"
variants = ["wear"]
text = "Wipes change by {wear.difference.wipe}. <script>alert(1)</script> [x](javascript:alert(1)) ![y](https://example.org/y.png)"
expect = ["wear.difference.wipe>0"]
"""
HOSTILE = "=1+1 <img src=x onerror=alert(1)> [red]$x^$ | --> \x1b[2J"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "ford.toml").write_text('include = ["ambush"]')
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def written(study, name):
    ys.report(study, study.with_name(name))
    study.with_name("ford.toml").unlink()
    return study.with_name(name)


@pytest.mark.parametrize("name", ["out.html", "out.md"])
def test_a_report_verifies_alone_and_not_once_a_figure_is_changed(study, name, yarps):
    path = written(study, name)
    text = path.read_text(encoding="utf-8")
    assert re.search(r"Wipes change by \+\d\.\d+ ±\d\.\d+ percentage points", text)
    seen = text.partition("Inputs")[0]
    assert (
        "<script" not in seen
        and 'href="javascript' not in seen
        and "![y](" not in seen.replace("![y](https", "" if name == "out.html" else "![y](")
    )
    assert yarps("verify", path).code == 0
    path.write_text(text.replace("Wipes change by +", "Wipes change by +1", 1), encoding="utf-8")
    ran = yarps("verify", path)
    assert ran.code == 1 and "Wipes change by +1" in ran.out


def test_a_swapped_chart_or_table_fails(study):
    ys.report("duel", study.with_name("other.html"))
    other = re.search(r"base64,([^\"]+)", study.with_name("other.html").read_text(encoding="utf-8"))[1]
    path = written(study, "out.md")
    (path.with_name("out-files") / "1-differences.png").write_bytes(base64.b64decode(other))
    (path.with_name("out-files") / "1-table.csv").write_text("nothing")
    assert len(ys.verify(path).problems) == 2


def test_a_false_claim_stops_the_report(study, yarps):
    study.write_text(STUDY.replace("wipe>0", "wipe<0"))
    ran = yarps("report", study, "-o", "out.html")
    assert ran.code == 1 and "wear.difference.wipe<0" in ran.err and not Path("out.html").exists()


def test_fresh_dice_and_extracted_inputs(study, tmp_path, monkeypatch):
    monkeypatch.setattr(verify.secrets, "randbelow", lambda _: 41)
    path = written(study, "out.html")
    assert ys.verify(path, fresh=True, extract=tmp_path / "inputs").holds
    ys.report(tmp_path / "inputs" / "study.toml", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes().partition(b"<h2>Inputs")[0] == path.read_bytes().partition(
        b"<h2>Inputs"
    )[0]
    with pytest.raises(ys.InputError, match="already exists"):
        ys.verify(path, extract=tmp_path / "inputs")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("../escape.toml", "", "its data"),
        ("1-ford.toml", 'include = ["ambush"]', "no other file may be read"),
        ("1-ford.toml", 'system = "erp"\nrosters = ["ford.csv"]', "no other file may be read"),
        ("study.toml", '[sections.a]\ncommand = "fight"\nscenario = "ford.toml"', "not among the report's inputs"),
        (
            "study.toml",
            '[sections.a]\ncommand = "fight"\nscenario = "1-ford.toml"\nset.include = "ambush"',
            "unknown path",
        ),
        (
            "study.toml",
            '[sections.a]\ncommand = "fight"\nscenario = "1-ford.toml"\nrules = "ambush"',
            "should be a table",
        ),
        (
            "study.toml",
            '[sections.a]\ncommand = "fight"\nscenario = "1-ford.toml"\nplugin = "x.py"',
            "unknown key 'plugin'",
        ),
        (
            "study.toml",
            '[sections.a]\ncommand = "fight"\nscenario = "1-ford.toml"\nscheduler = "x"',
            "unknown key 'scheduler'",
        ),
        ("study.toml", '[sections.a]\ncommand = "fight"\nscenario = "1-ford.toml"\nset.foes.Orc.count = 501', "500"),
        ("study.toml", '[sections.a]\ncommand = "report"', "unknown command"),
        (
            "study.toml",
            '[sections.a]\ncommand = "roll"\nexpression = "d6"\ntext = "{mean.__class__}"',
            "unknown figure",
        ),
    ],
)
def test_a_strangers_report_reaches_nothing_outside_itself(study, tmp_path, name, text, message):
    study.write_text(STUDY + "charts = []\n")
    path = written(study, "out.html")
    restamp(path, lambda stamp: stamp["inputs"].update({name: text}))
    with pytest.raises(ys.InputError, match=message):
        ys.verify(path, extract=tmp_path / "inputs")
    assert not (tmp_path / "escape.toml").exists()


def test_names_stay_text_everywhere(tmp_path, yarps):
    name = json.dumps(HOSTILE)
    Path("odd.toml").write_text(f'system = "yarps"\ntitle = {name}\n[party.{name}]\n[foes.B]\n')
    ran = yarps(
        "fight", "odd.toml", "--csv", "out.csv", "--table", "combatants", "--plot", "out.svg", "--chart", "risk"
    )
    assert "[red]$x^$" in ran.out and "\x1b" not in ran.out
    assert "\n'=1+1" in Path("out.csv").read_text(encoding="utf-8")
    for out in ("out.html", "out.md"):
        assert yarps("report", "odd.toml", "-o", out).code == yarps("verify", out).code == 0
    assert "<img src=x" not in Path("out.html").read_text(encoding="utf-8") + ys.fight("odd.toml")._repr_html_()
    assert r"\<img src=x onerror=alert(1)> \[red\]\$x^\$ \|" in yarps("fight", "odd.toml", "--markdown").out


PLUGIN = """
import numpy as np
from math import floor
import yarps_sim as ys

BONUS, PRIVATE, TABLE = 2.5, "my diary", np.arange(3)

def least():
    return floor(BONUS)

@ys.house_rule("eldritch", "armour", counters=["hits"])
def padded(armour):
    return np.maximum(armour, least())

@padded.also("threat")
def wild(threat, *, extra=BONUS):
    return threat + np.int64(extra)

@ys.house_rule("eldritch", "threat")
def listed(threat):
    return threat + TABLE[1]
"""


def test_a_reader_can_verify_with_the_code_that_a_report_prints(yarps):
    def code(rule):
        ran = yarps("report", "mirror", "-o", f"{rule}.md", "--plugin", "mine.py", "--set", f"rules.{rule}=true")
        assert ran.code == 0 and "--plugin FILE.py" in ran.out
        text = Path(f"{rule}.md").read_text(encoding="utf-8")
        assert "my diary" not in text
        return stamp_of(Path(f"{rule}.md"))["code"][rule]

    Path("mine.py").write_text(PLUGIN)
    assert "Ask the author for TABLE" in code("listed")
    Path("saved.py").write_text(code("padded"))
    assert yarps("verify", "padded.md", "--plugin", "saved.py").code == 0

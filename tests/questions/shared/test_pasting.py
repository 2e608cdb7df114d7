import html
import re
import subprocess
from ast import literal_eval

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.suggestions import set_options
from yarps_sim.scenarios.paths import read_settings

ODD = [
    "St. Anne's guard",
    'the "Red"',
    "$HOME",
    "100%PATH%",
    "D6!+2",
    "a&b|c<d>^",
    "`id`",
    "back\\",
    "\\u0024",
    "''' 侍",
]


@pytest.mark.parametrize("name", ODD)
def test_a_line_means_the_same_in_sh_and_in_cmd(name):
    changes = {f'foes."{name}".count': 2, "title": f"x {name}", "foes": {name: {"from": name, "tags": [name]}}}
    line = set_options(changes)
    # In cmd.exe only double quotes group, a % expands inside them, and a backslash can escape one.
    assert re.fullmatch(r'(--set "[^"%!]*[^"%!\\]" ?)+', line)
    in_sh = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True, encoding="utf-8").stdout
    assert in_sh.splitlines()[1::2] == line.split('"')[1::2]
    assert read_settings(line.split('"')[1::2]) == changes


def test_an_apostrophe_needs_no_escape():
    assert set_options({"foes.Pet": {"from": "Ogre's pet"}}) == "--set \"foes.Pet={from='''Ogre's pet'''}\""


def test_a_notebook_gives_dicts_to_paste():
    answer = ys.adjust("ambush", "defeat<=10%", runs=300)
    shown = answer._repr_html_()
    pasted = [literal_eval(html.unescape(text)) for text in re.findall(r"<li><code>(.*)</code>", shown)]
    assert pasted == [one.changes for one in answer.suggestions] != [] and "--set" not in shown

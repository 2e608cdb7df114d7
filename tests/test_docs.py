"""The docs' examples run, each page in one empty folder, from top to bottom."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest

import yarps_sim as ys
from yarps_sim.games.game import game_called

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, yarps):
    """A block whose fence gives a file name is saved; `yarps` lines and Python are run; `text` is their output."""
    matplotlib.use("Agg")
    text, names, printed = page.read_text(encoding="utf-8"), {}, ""
    for kind, file, code in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif kind == "python":
            exec(code, names)
        elif kind == "text":
            assert " ".join(code.split()) in " ".join(printed.split())
        for line in code.splitlines() if kind == "sh" else ():
            words = shlex.split(line.rpartition("&& .venv/bin/")[2], comments=True)
            if words[:1] == ["yarps"] and not {"lab", "--scheduler"} & set(words):
                ran = yarps(*words[1 : words.index(">") if ">" in words else None])
                assert (ran.code, ran.err) == (0, ""), line
                printed = ran.out
                if ">" in words:
                    Path(words[-1]).write_text(printed, encoding="utf-8")
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_every_key_and_rule_is_documented(system):
    game, text = game_called(system), "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [*game.entry.model_fields, *game.rules.model_fields, *game.book.points]
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_the_three_house_rules_do_what_the_docs_say():
    page = (ROOT / "docs" / "house-rules.md").read_text(encoding="utf-8")
    exec(re.search(r"```python rules.py\n(.*?)```", page, re.DOTALL)[1], {})

    def rounds(rule, system, party, foes):
        scenario = {"system": system, "party": party, "foes": foes, "rules": {rule: True}}
        return ys.fight(scenario, runs=20).rounds.mean.value

    wall = {"Wall": {"attack": "0", "hit_points": 7, "armour": "50"}}
    assert rounds("grazes", "eldritch", {"A": {"attack": "3", "hit_points": 9}}, wall) == 7
    berserk, slower = {"A": {"attack": "1", "hit_points": 99}}, {"B": {"attack": "1", "hit_points": 14, "phase": "D12"}}
    assert rounds("rage", "eldritch", berserk, slower) == 4  # 2 + 3 + 4 + 5
    mob = {"Mob": {"count": 7, "combat_skill": "Poor", "weapon": "small", "armour": "heavy", "guard_modifier": 9}}
    assert rounds("pressed", "yarps", mob, {"Master": {"combat_skill": "Great", "armour": "normal"}}) == 1
    assert (
        rounds(
            "pressed",
            "yarps",
            {"Mob": mob["Mob"] | {"count": 3}},
            {"Master": {"combat_skill": "Great", "armour": "normal"}},
        )
        == 100
    )

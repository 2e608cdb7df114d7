"""The docs' examples run, each page in one empty folder, from top to bottom."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest

import yarps_sim as ys
from yarps_sim.cli.commands import app
from yarps_sim.games.api.game import game_called
from yarps_sim.sampling import work, workers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN = {"app", "lab", "--scheduler"}  # these wait for a browser or a cluster
USUAL_RUNS = 4000  # where an example names no number of its own


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, yarps, monkeypatch):
    """A block whose fence gives a file name is saved; `yarps` lines and Python are run; `text` is their output."""
    matplotlib.use("Agg")
    if page.name != "README.md":  # whose what-if table, as printed there, takes its runs from the usual number
        monkeypatch.setattr(work, "RUNS", USUAL_RUNS)
    monkeypatch.setattr(workers, "cores", lambda: 1)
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
            if words[:1] == ["yarps"] and not NOT_RUN & set(words):
                ran = yarps(*words[1 : words.index(">") if ">" in words else None])
                assert (ran.code, ran.err) == (0, ""), line
                printed = ran.out
                if ">" in words:
                    Path(words[-1]).write_text(printed, encoding="utf-8")


def _anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            assert anchor in _anchors(target), file


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name}) |" not in readme] == []


def test_every_command_is_listed():
    for page in ("commands.md", "python.md"):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        names = {command.name or command.callback.__name__ for command in app.registered_commands}
        if page == "python.md":
            names -= NOT_RUN
        assert [name for name in names if not re.search(rf"`{name}[` ]", text)] == []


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

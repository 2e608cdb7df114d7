"""The notebooks run, stay true when their first cell is changed, and are copied safely."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import yarps_sim as ys
from yarps_sim.lab import notebooks

ANALYSES = [path for path in notebooks.notebooks() if "builder" not in path.stem]
OWN_FILE = """
system = "yarps"
[party.Mira]
skills = { Fencing = "Great" }
[foes."St. Anne's guard"]
count = 2
skills = { Fencing = "Fair" }
"""


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def answer(number, changes):
    """What a notebook prints under its last heading, with these lines added to its first cell. It needs no kernel."""
    (path,) = (own for own in ANALYSES if own.name.startswith(number))
    first, *cells, last = (cell.source for cell in code_cells(nbformat.read(path, as_version=4)))
    printed = []
    names = {"print": lambda *words, sep=" ": printed.append(sep.join(map(str, words)))}
    for source in (first, changes, *cells, last):
        printed.clear()
        exec(source, names)
    return "\n".join(printed)


@pytest.fixture
def no_drawing(monkeypatch, tmp_path):
    """The charts are worked out, and not drawn."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("yarps_sim.results.drawing.draw", lambda *_: None)


@pytest.mark.parametrize("path", notebooks.notebooks(), ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_public_api(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert set(re.findall(r"\bys\.(\w+)", code)) <= set(ys.__all__) and "yarps_sim." not in code
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert code_cells(notebook)[-1].outputs
    assert not [own for cell in code_cells(notebook) for own in cell.outputs if own.get("name") == "stderr"]


@pytest.mark.parametrize("path", ANALYSES, ids=lambda path: path.stem)
def test_it_starts_with_what_to_change_and_ends_with_a_computed_answer(path):
    cells = nbformat.read(path, as_version=4).cells
    assert cells[1].metadata.tags == ["parameters"]
    assert cells[-2].source == "## The answer" and cells[-1].cell_type == "code"


def test_the_encounter_can_be_a_users_own_file(no_drawing):
    Path("mine.toml").write_text(OWN_FILE)
    text = answer("05", 'SCENARIO = "mine.toml"')
    assert "St. Anne's guard" in text and "Orc" not in text
    with pytest.raises(ys.InputError, match="one of: St"):
        answer("05", 'SCENARIO, FOE = "mine.toml", "Orc"')


def test_a_rule_that_hurts_is_not_said_to_help(no_drawing):
    text = answer("06", 'SCENARIO, OTHER_SETTINGS = "mirror", {}; TRAIT["attack"] = "threat -= me.in_party"')
    assert "hurts the party" in text and "helps" not in text


def test_the_records_of_a_hero_who_never_falls(no_drawing):
    Path("mine.toml").write_text(OWN_FILE.replace("[foes", "hits_to_down = 50\n[foes"))
    assert "0 of 500 fights" in answer("09", 'SCENARIO, HERO, RUNS = "mine.toml", "Mira", 500')


def test_progress_leaves_nothing_and_a_mistake_shows_only_its_message(tmp_path):
    slow = "import time; from yarps_sim.running.workers import *; list(Runner(1).map([Job(time.sleep, (1,), 1)], 1));"
    cells = [nbformat.v4.new_code_cell(source) for source in (slow, "import yarps_sim as ys; ys.fight('ambsh')")]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    (progress,), (error,) = (cell.outputs for cell in notebook.cells)
    assert progress.data == {}
    assert len(error.traceback) == 1 and "Did you mean 'ambush'" in error.traceback[0]


def test_lab_never_copies_over_a_users_file(yarps, monkeypatch):
    Path("mine").mkdir()
    Path("mine/01-tour.ipynb").write_text("my own")
    assert "9 notebooks copied, and 1 of yours" in yarps("lab", "mine", "--copy-only").out
    assert Path("mine/01-tour.ipynb").read_text() == "my own"
    monkeypatch.setattr(notebooks, "has_jupyter", lambda: False)
    assert 'pip install ".[lab]"' in yarps("lab").err

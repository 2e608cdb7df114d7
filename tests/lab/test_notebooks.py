"""The notebooks run, and are copied safely."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import yarps_sim as ys
from yarps_sim.lab import notebooks


@pytest.mark.parametrize("path", notebooks.notebooks(), ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_public_api(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert set(re.findall(r"\bys\.(\w+)", code)) <= set(ys.__all__) and "yarps_sim." not in code
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)


def test_lab_never_copies_over_a_users_file(yarps, monkeypatch):
    Path("mine").mkdir()
    Path("mine/01-tour.ipynb").write_text("my own")
    assert "7 notebooks copied, and 1 of yours" in yarps("lab", "mine", "--copy-only").out
    assert Path("mine/01-tour.ipynb").read_text() == "my own"
    monkeypatch.setattr(notebooks, "has_jupyter", lambda: False)
    assert 'pip install ".[lab]"' in yarps("lab").err

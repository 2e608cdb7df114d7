"""The notebooks run, and the encounter builder works in real JupyterLab."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect, sync_playwright

import yarps_sim as ys
from yarps_sim.lab import notebooks
from yarps_sim.lab.draft import Draft

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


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


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_a_draft_takes_a_users_roster_and_saves_what_it_shows(system, tmp_path):
    (tmp_path / "mine.csv").write_text("name,weapon\nThug,spear\n")
    draft = Draft(system, tmp_path)
    draft.add("mine.csv", "Thug", 2)
    draft.change("foes", "Thug", "target", "weakest")
    assert ys.load(draft.save("tomorrow")).plan == draft.scenario().plan
    with pytest.raises(ys.InputError, match="already exists"):
        draft.save("tomorrow.toml")


@pytest.fixture
def lab(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = {"ip": "127.0.0.1", "port": port, "open_browser": False, "allow_root": True}
    offline = {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
        "open_browser": False,
    }
    (tmp_path / "jupyter_lab_config.py").write_text(f"c.ServerApp.update({server})\nc.LabApp.update({offline})\n")
    own = {"JUPYTER_CONFIG_DIR": str(tmp_path), "JUPYTER_RUNTIME_DIR": str(tmp_path / "run"), "JUPYTER_TOKEN": "test"}
    command = [sys.executable, "-m", "yarps_sim", "lab", tmp_path / "books"]
    with subprocess.Popen(command, env=os.environ | own, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                try:
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api").close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/08-encounter-builder.ipynb?token=test"
        finally:
            process.terminate()


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_the_builder_follows_a_count_in_jupyterlab(lab, tmp_path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1400, "height": 1600})
        page.set_default_timeout(120_000)
        page.goto(lab)
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        verdict = page.locator(".widget-html h2")
        expect(verdict).to_contain_text("Easy", timeout=120_000)
        count = page.locator(".yarps-count-foes input")
        count.fill("9")
        count.press("Enter")
        expect(verdict).to_contain_text("Overwhelming", timeout=60_000)
        page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_text("Saved my-encounter.toml").wait_for()
        page.screenshot(path=tmp_path / "builder.png")
        browser.close()
    assert ys.sheet(tmp_path / "books" / "my-encounter.toml").combatants[-1]["name"] == "Orc 9"

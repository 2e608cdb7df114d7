"""The page in a real browser, in each of the three ways that it runs."""

import os
import re
import shutil
import subprocess
import threading
import time
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import generate
import pytest
from browsing import YARPS, button, download, field, running
from browsing_a_run import FIGHT, by_tapping, run_a_whole_fight
from playwright.sync_api import expect

import yarps_sim as ys
from yarps_sim.app.answers.playing import SETTLED
from yarps_sim.app.answers.verdict import without_paths
from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.scenarios.files.finding import bundled
from yarps_sim.scenarios.files.write_toml import to_toml


@pytest.fixture
def local(tab, tmp_path):
    (tmp_path / "tomorrow.toml").write_bytes(bundled(".toml")["orcs"].read_bytes())
    with running("app", "tomorrow.toml", "--no-browser", "--port", "0", cwd=tmp_path, stdout=subprocess.PIPE) as server:
        tab.goto(re.search(r"http\S+", server.stdout.readline())[0])
        yield tab
    assert tab.errors == []


def expect_verdict(page, result):
    """Once it has been refined, every sentence is the command's."""
    verdict = page.locator("aside:has(#slot-verdict[aria-busy=false])")
    expect(verdict).to_contain_text(result.footer.split(" · ")[1])
    for line in result.document().verdict:
        expect(verdict).to_contain_text(without_paths(line))


def expect_files_to_pass_through(tab, page, folder, seeds):
    """Generated scenarios are opened, changed and changed back, saved, and opened again."""

    def choose(path):
        button(page, "Open").click()
        with tab.expect_file_chooser() as chooser:
            button(page, "Choose a file").click()
        chooser.value.set_files(path)
        expect(page.locator("dialog")).to_have_count(0)

    def saved(path):
        button(page, "Save").click()
        download(tab, button(page, "Download"), path)
        return tomllib.loads(path.read_text(encoding="utf-8"))

    for seed, system in zip(seeds, ("eldritch", "yarps"), strict=True):
        table = generate.scenario(seed, system)
        (folder / "made.toml").write_text(to_toml(table), encoding="utf-8")
        choose(folder / "made.toml")
        button(page, "A").click()
        button(page, "One more A").click()
        assert saved(folder / "more.toml")["party"]["A"]["count"] == table["party"]["A"]["count"] + 1
        choose(folder / "more.toml")
        button(page, "One fewer A").click()
        assert saved(folder / "back.toml") == table


def test_the_local_page(local, tmp_path):
    page = local
    expect_verdict(page, ys.fight("orcs", runs=SETTLED))

    # The verdict is stale from the click itself, and a mistake leaves it so.
    click = "own => { own.click(); return document.querySelector('#slot-verdict').className }"
    assert "is-stale" in button(page, "One more Orc").evaluate(click)
    button(page, "Orc").click()
    field(page, "Threat dice").fill("")
    field(page, "Threat dice").press_sequentially("3D")
    expect(field(page, "Threat dice")).to_have_accessible_description(re.compile("written like"))
    expect(page.locator("#slot-verdict")).to_have_class(re.compile("is-stale"))
    page.keyboard.type("6+2")
    changes = {"foes.Orc.count": 6, "foes.Orc.attack": "3D6+2"}
    expect_verdict(page, ys.fight("orcs", runs=SETTLED, set=changes))

    # His work and its undoing outlast a reload, which does not open the file again.
    page.reload()
    expect(field(page, "Threat dice")).to_have_value("3D6+2")
    button(page, "Undo").click()
    expect(field(page, "Threat dice")).to_have_value("2D6+1")
    page.keyboard.press("Control+Shift+Z")
    expect(field(page, "Threat dice")).to_have_value("3D6+2")

    button(page, "Save").click()
    button(page, "Save in your folder").click()
    expect(page.locator("#notice")).to_have_text("Saved tomorrow.toml.")
    assert ys.load(tmp_path / "tomorrow.toml").schedule == ys.load("orcs").set(changes).schedule

    button(page, "Balance").click()
    button(page, "Use 2 of Orc").click()
    expect_verdict(page, ys.fight("orcs", runs=SETTLED, set=changes | {"foes.Orc.count": 2}))
    button(page, "Card").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Orc ×2")
    page.locator("iframe").evaluate("own => { own.contentWindow.print = () => (document.title = 'printed') }")
    button(page, "Print the card").click()
    expect(page).to_have_title("printed")
    expect_files_to_pass_through(page, page, tmp_path, (1, 2))


def test_on_a_phone_by_keyboard_alone(local):
    page = local
    page.set_viewport_size({"width": 390, "height": 844})

    def tab_to(element):
        expect(element).to_be_visible()
        for _ in range(80):
            if element.evaluate("own => own === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError("Tab never reaches it")

    tab_to(button(page, "New monster"))
    page.keyboard.press("Enter")
    expect(field(page, "Name")).to_be_focused()
    page.keyboard.type("A wyrm with a very long name indeed")
    page.keyboard.press("Tab")
    page.keyboard.type("9D12")
    expect(page.locator(".figures")).to_contain_text("9D12")
    tab_to(button(page, "Done"))
    page.keyboard.press("Enter")
    expect(button(page, "A wyrm with a very long name indeed")).to_be_focused()
    page.keyboard.press("Control+S")
    expect(field(page, "File name")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)

    for name in ("Build", "Balance", "Read a fight", "Rules", "Card"):
        button(page, name).press("Enter")
        expect(button(page, name)).to_have_attribute("aria-current", "page")
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        for shown in (page.locator("aside .reason"), page.locator(".risks tbody tr").last):
            expect(shown).to_be_in_viewport(ratio=0.95)


class Host(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.mark.skipif(not shutil.which("npm") and not os.environ.get("CI"), reason="needs npm")
def test_the_static_site(tab, tmp_path):
    subprocess.run([*YARPS, "app", "--export", tmp_path / "some" / "path"], check=True)
    asked = []
    tab.context.on("request", lambda request: asked.append(request.url))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=tmp_path)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{host.server_port}/some/path/"
        tab.goto(site)
        expect(tab.get_by_role("progressbar")).to_be_visible()
        expect_verdict(tab, ys.fight("ambush", runs=SETTLED))

        # Work that would take hours leaves the page usable, and is dropped without starting Python again.
        walls = {"Wall": {"count": 200, "attack": "D4", "hit_points": 10**6}}
        endless = {"system": "eldritch", "party": walls, "foes": walls, "rules": {"max_rounds": 10_000}}
        workers = set(tab.workers)
        tab.goto(site + links.fragment(Draft(endless, runs=10**6)))
        button(tab, "Wall").first.click()
        expect(field(tab, "Hit points")).to_have_value("1000000")
        tab.wait_for_timeout(1500)
        tab.goto(site + links.fragment(open_file("duel")))
        expect_verdict(tab, ys.fight("duel"))
        assert set(tab.workers) == workers

        # With so few runs, one fight that went another way would show.
        tables = [generate.scenario(1, system) for system in ("eldritch", "yarps")]
        tables += [generate.crowds(1, "eldritch"), open_file("evening").table]
        for seed, table in enumerate(tables):
            scenario = ys.load(table)
            tab.goto(site + links.fragment(Draft(table, seed=seed, runs=400)))
            expect_verdict(tab, ys.fight(scenario, seed=seed, runs=400))

        button(tab, "Share").click()
        link = field(tab, "Link").input_value()
        assert link.startswith(site) and links.open_link(link).scenario().schedule == scenario.schedule
        tab.keyboard.press("Escape")
        tab.goto(site + links.fragment(Draft(open_file("ambush").table, runs=400)))
        button(tab, "Balance").click()
        button(tab, "Hard").click()
        expect(tab.locator("#slot-adjust[aria-busy=false]")).to_contain_text("Apply")
        for name, text in (("Read a fight", "Round 1"), ("Card", "Print the card")):
            button(tab, name).click()
            expect(tab.locator("main .slot").last).to_contain_text(text)
        expect_files_to_pass_through(tab, tab, tmp_path, (3, 4))
        tab.goto(site + links.fragment(Draft(FIGHT, runs=200)))
        expect(field(tab, "Title")).to_have_value(FIGHT["title"])
        run_a_whole_fight(tab, *by_tapping(tab))
        host.shutdown()
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in (tmp_path / "some/path/LICENSE-Python.txt").read_text("utf-8")
    assert tab.errors == [] and site + "python.zip" in asked
    assert [url for url in asked if not url.startswith((site, f"blob:{site.removesuffix('some/path/')}"))] == []


@pytest.fixture
def open_notebook(tab, tmp_path):
    """Starts JupyterLab on the notebooks, in the folder `books`."""
    server = {"ip": "127.0.0.1", "open_browser": False, "allow_root": True}
    offline = {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
        "open_browser": False,
    }
    (tmp_path / "jupyter_lab_config.py").write_text(f"c.ServerApp.update({server})\nc.LabApp.update({offline})\n")
    own = {"JUPYTER_CONFIG_DIR": str(tmp_path), "JUPYTER_RUNTIME_DIR": str(tmp_path / "run"), "JUPYTER_TOKEN": "test"}
    with running("lab", tmp_path / "books", "--port", "0", env=os.environ | own, stderr=subprocess.DEVNULL):
        for _ in range(600):
            if found := [re.search(r'"port": (\d+)', own.read_text()) for own in tmp_path.glob("run/jpserver*.json")]:
                break
            time.sleep(0.2)

        def open_it(name):
            tab.goto(f"http://127.0.0.1:{found[0][1]}/lab/tree/{name}?token=test")
            tab.get_by_text("| Idle").wait_for()

        yield open_it


def choose(tab, menu, item):
    tab.get_by_role("menuitem", name=menu, exact=True).click()
    tab.locator(".lm-Menu").get_by_text(item, exact=True).click()


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_after_a_mistyped_name_jupyterlab_shows_nothing_of_the_run_before(tab, open_notebook):
    tab.set_viewport_size({"width": 1000, "height": 8000})  # JupyterLab may not draw what is out of view
    open_notebook("01-tour.ipynb")
    outputs = tab.locator(".jp-OutputArea-output")

    def run_all_with(line):
        tab.locator(".jp-CodeCell .cm-content", has_text="WHAT_IF = ").click()
        tab.keyboard.press("Control+End")
        tab.keyboard.insert_text(f"\n{line}")
        choose(tab, "Run", "Run All Cells")

    run_all_with("RUNS = 200")
    expect(outputs.last).to_contain_text(re.compile("Ambush at the ford.*As written it is", re.DOTALL))
    run_all_with('SCENARIO = "ambsh.toml"')
    expect(outputs.first).to_contain_text("ambsh.toml")
    expect(tab.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    assert [text for text in outputs.all_inner_texts() if not ("Error" in text and "ambsh.toml" in text)] == []


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_page_in_jupyterlab_keeps_its_keys(tab, open_notebook, tmp_path):
    open_notebook("08-encounter-builder.ipynb")
    choose(tab, "Run", "Run All Cells")
    page = tab.frame_locator("iframe[title='Encounter workbench']")
    expect_verdict(page, ys.fight("ambush", runs=SETTLED))

    expect(tab.locator(".jp-OutputArea").last).to_contain_text("Gegdin")  # from `page.scenario`, under Run All

    # In a notebook these would make the cell raw, delete it, and add others.
    cells = tab.locator(".jp-Cell").count()
    page.locator("summary", has_text="Circumstances").click()
    field(page, "Surprised").focus()
    tab.keyboard.type("rddxab")
    field(page, "Surprised").select_option(label="Nobody")
    changes = {"surprised": "none"}
    expect_verdict(page, ys.fight("ambush", runs=SETTLED, set=changes))
    assert tab.locator(".jp-Cell").count() == cells

    button(page, "Save").click()
    button(page, "Save in your folder").click()
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert ys.load(tmp_path / "books" / "ambush-at-the-ford.toml").schedule == ys.load("ambush").set(changes).schedule
    expect_files_to_pass_through(tab, page, tmp_path, (5, 6))

    # A change that a restarted kernel never hears of does not look applied, and is there when the cell runs again.
    choose(tab, "Kernel", "Restart Kernel…")
    tab.locator(".jp-Dialog button.jp-mod-accept").click()
    tab.get_by_text("| Restarting").wait_for()
    tab.get_by_text("| Idle").wait_for()
    field(page, "Number of A").fill("7")
    expect(page.locator("#unsent")).to_contain_text("has not been applied. The kernel has restarted")
    expect(page.locator("#slot-verdict")).to_have_class(re.compile("is-stale"))
    choose(tab, "Run", "Run All Cells")
    expect(field(page, "Number of A")).to_have_value("7")
    sheet = tab.locator(".jp-OutputArea").last
    expect(sheet).to_contain_text("This is not the fight on the page")  # it had the one before that change
    expect(sheet).not_to_contain_text("Gegdin")

    # A new kernel is given the fight that the page last showed, with no alert left standing.
    choose(tab, "Kernel", "Restart Kernel and Run All Cells…")
    tab.locator(".jp-Dialog button.jp-mod-accept").click()
    expect(sheet).to_contain_text("A ×7")
    expect(sheet.get_by_role("alert")).to_have_count(0)

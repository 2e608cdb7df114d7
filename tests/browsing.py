"""Helpers for the tests that use the GM's page in a real browser."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file

YARPS = [sys.executable, "-m", "yarps_sim"]
PATIENCE = 120_000  # milliseconds

expect.set_options(timeout=PATIENCE)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([*YARPS, *arguments], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def download(tab, clicked, path):
    """Click, and keep the file at `path`. Firefox tells its driver of no download, so its folder is watched."""
    browser = tab.context.browser
    if browser.browser_type.name != "firefox":
        with tab.expect_download() as saved:
            clicked.click()
        return saved.value.save_as(path)
    clicked.click()
    files = []
    for _ in range(PATIENCE // 100):
        before, files = files, list(browser.downloads.iterdir())  # at first it has a name that does not last
        if files == before and len(files) == 1 and files[0].suffix == ".toml" and files[0].stat().st_size:
            return shutil.move(files[0], path)
        tab.wait_for_timeout(100)
    raise AssertionError("nothing is downloaded")


def download_as(page, path):
    button(page, "Save").click()
    download(page, button(page, "Download"), path)
    settle(page)


def link_to(fight, runs):
    return links.fragment(Draft(open_file(fight).table if isinstance(fight, str) else fight, runs=runs))


def settle(page):
    """Wait until every action has been answered."""
    for _ in range(PATIENCE // 20):
        if page.evaluate("Boolean(shown) && !sending && !queue.length"):
            return
        page.wait_for_timeout(20)
    raise AssertionError("the page never settles")


def played(page):
    """The scenario that the page plays."""
    settle(page)
    return json.loads(page.evaluate("work.state"))["table"]

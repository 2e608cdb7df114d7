"""One browser of each kind that is installed, and one local server, for all the tests of this folder."""

import os
import re
import shutil
import subprocess

import pytest
from browsing import PATIENCE, link_to, running, settle
from playwright.sync_api import Error, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAPTOP = {"width": 1366, "height": 768}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with sync_playwright() as playwright:
        if request.param == "chromium":
            if not CHROMIUM and not os.environ.get("CI"):
                pytest.skip("needs Chromium")
            launched = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        elif not FIREFOX:
            pytest.skip("needs Firefox")
        else:
            downloads = tmp_path_factory.mktemp("downloads")
            launched = playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, downloads_path=downloads
            )
            launched.downloads = downloads
            try:
                launched.new_context().close()
            except Error as error:
                if "unknown command" not in error.message:
                    raise
                launched.close()
                pytest.skip("this Playwright needs a newer Firefox; 1.60 drives Firefox 153")
        yield launched
        launched.close()


@pytest.fixture
def tab(browser):
    """A laptop's screen, with nothing stored. Any error in a script fails the test."""
    context = browser.new_context(viewport=LAPTOP)
    context.set_default_timeout(PATIENCE)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.errors = errors
    yield page
    context.close()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with running("app", "--no-browser", "--port", "0", cwd=folder, stdout=subprocess.PIPE) as server:
        yield re.search(r"http\S+", server.stdout.readline())[0]


@pytest.fixture
def visit(tab, address):
    """Opens an example or a table on the local page, with few fights in each answer."""

    def open_page(fight="ambush", runs=200):
        tab.goto(address + link_to(fight, runs))
        settle(tab)
        return tab

    yield open_page
    assert tab.errors == []

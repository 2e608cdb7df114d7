"""The analyses in reports/. When one fails here, write them all again as reports/README.md says."""

import re
import tomllib
from pathlib import Path

import pytest

import yarps_sim as ys
from yarps_sim.reporting.render.stamp import read_stamp
from yarps_sim.reporting.study.collect_inputs import gather

REPORTS = Path(__file__).parents[2] / "reports"
NAMES = [path.name.removesuffix(".study.toml") for path in sorted(REPORTS.glob("*.study.toml"))]
RERUN = ["encounters"]  # the other four would add ten minutes


def text_of(name):
    return (REPORTS / f"{name}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_report_was_written_from_its_study(name):
    embedded = read_stamp(text_of(name)).inputs
    gathered = gather(REPORTS / f"{name}.study.toml", {}, False)
    assert embedded.keys() == gathered.keys()
    for file in gathered:
        found, wanted = tomllib.loads(embedded[file]), tomllib.loads(gathered[file])
        # A report records the rulings of its day, and leaves out the roster rows that it did not read.
        found.pop("rulings", None)
        rows = wanted.pop("bestiary", {})
        assert all(row == rows[monster] for monster, row in found.pop("bestiary", {}).items())
        assert found == wanted


@pytest.mark.parametrize("name", NAMES)
def test_its_folder_holds_just_the_files_that_it_links_to(name):
    linked = set(re.findall(rf"\]\({name}-files/([^)]+)\)", text_of(name)))
    assert linked == {path.name for path in (REPORTS / f"{name}-files").iterdir()}


@pytest.mark.parametrize("name", RERUN)
def test_a_rerun_agrees_with_it(name):
    assert ys.verify(REPORTS / f"{name}.md", workers=1).problems == []

"""A star repeats a line or a claim for each name."""

import pytest
from forgery import restamp

import yarps_sim as ys
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.reporting.study.wildcards import each_claim, filled
from yarps_sim.results.marks import Marked
from yarps_sim.results.result import marked_figures


def gain(value):
    return marked_figures(Marked(ys.Estimate.exact(value), "percentage points"))


FIGURES = {
    "ranked": ["St. Ives", "a|b"],
    "variants": [{"name": "a|b", "gain": gain(0.1)}, {"name": "St. Ives", "gain": gain(0.3)}],
    "nobody": [],
    "many": list(range(101)),
}
SWEEP = {"command": "sweep", "scenario": "duel", "vary": {"rules.hits_to_down": "1..3"}, "charts": []}


def test_a_line_is_repeated_in_the_order_of_its_first_star_and_without_units():
    text = "**{a|b.gain}**\n| {ranked.*} | {variants.*.gain} | {{*}} |\n2 * {variants.\na|b.name}"
    assert filled(text, FIGURES).split("\n") == [
        "**+10.00 percentage points**",
        "| St. Ives | +30.00 | {*} |",
        r"| a\|b | +10.00 | {*} |",
        r"2 * a\|b",
    ]


def test_both_sides_of_a_claim_take_the_same_name():
    assert each_claim("variants.*.gain<old.*.gain", FIGURES) == [
        "variants.a|b.gain<old.a|b.gain",
        'variants."St. Ives".gain<old."St. Ives".gain',
    ]


@pytest.mark.parametrize("path", ["nobody.*", "many.*", "a|b.gain.*"])
def test_a_star_for_nothing_or_for_too_much_is_refused(path):
    with pytest.raises(InputError, match="must stand for"):
        each_claim(f"{path}>0", FIGURES)


def test_a_claim_must_hold_for_every_name_and_a_failure_names_it(tmp_path):
    with pytest.raises(RunError, match=r"hold:\n  a: cells.1.rounds>2 \(found [\d.]+\)$"):
        ys.report({"sections": {"a": {**SWEEP, "expect": "cells.*.rounds>2"}}}, tmp_path / "out.md")


def test_stars_verify_and_are_carried_to_another_release(tmp_path):
    path, fresh = tmp_path / "out.md", tmp_path / "fresh.md"
    ys.report({"sections": {"a": {**SWEEP, "text": "- lasts {cells.*.rounds}", "expect": "cells.*.rounds>1"}}}, path)
    assert any(b"so for all 3" in file.read_bytes() for file in tmp_path.glob("out-files/appendix-*"))
    assert ys.verify(path).verified

    restamp(path, lambda stamp: stamp.update(version="0.1.9"))
    assert ys.verify(path, output=fresh).holds
    assert fresh.read_text(encoding="utf-8").partition("## Inputs")[0].count("- lasts ") == 3

    def overclaim(stamp):
        stamp["inputs"]["study.toml"] = stamp["inputs"]["study.toml"].replace("rounds>1", "rounds>2")

    restamp(path, overclaim)
    assert [one["name"] for one in ys.verify(path).superseded] == ["The claim a: cells.1.rounds>2"]

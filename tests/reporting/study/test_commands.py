"""A study gives each command its arguments, and nothing by which to reach a file."""

import os
import re
from types import SimpleNamespace

import pytest

import yarps_sim as ys
from yarps_sim.reporting.study.commands import offered_parameters


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("adjust", {"scenario": "bandits", "goal": ["danger<=hard"]}),
        ("weights", {"scenario": ["duel", "bandits"]}),
        ("prices", {"system": "yarps", "budgets": [5, 8], "matchups": 300}),
        ("playtest", {"system": "yarps", "variants": {"tough": {"rules.hits_to_down": 2}}, "fights": 15}),
    ],
)
def test_a_section_gives_the_commands_own_answer(command, arguments, tmp_path):
    study = {"runs": 100, "sections": {"a": {"command": command, "charts": [], **arguments}}}
    figures = ys.report(study, tmp_path / "out.md", workers=1).sections["a"]
    assert figures == getattr(ys, command)(**arguments, runs=100, workers=1).to_dict()


def test_an_argument_that_names_a_file_is_not_offered():
    def question(scenario: str | os.PathLike, roster: str | os.PathLike, output: str, goal: str, **options): ...

    assert list(offered_parameters(SimpleNamespace(function=question))) == ["scenario", "goal"]


def test_traits_given_and_the_measures_of_a_course_verify_with_no_plugin(tmp_path):
    raging = {
        "include": ["mirror"],
        "traits": {"rage": {"about": "He hits harder.", "attack": "threat += 2"}},
        "party": {"Hero": {"traits": ["rage", "second_wind"]}},
    }
    sections = {
        "given": {"command": "fight", "scenario": "raging", "given": "Rival.down", "expect": "party>99%"},
        "both": {"command": "compare", "scenario": "raging", "variants": "rules.stun=true", "given": "Hero.down"},
        "inside": {
            "command": "records",
            "scenario": "raging",
            "text": "Settled by {settled}, with {comeback}.",
            "expect": ["Hero.damage_share>99%", "Rival.falls_first>60%"],
        },
        "goal": {
            "command": "sweep",
            "scenario": "raging",
            "vary": {"party.Hero.toughness": "10,20"},
            "measures": ["comeback"],
            "expect": "cells.*.comeback<50%",
        },
        "listed": {"command": "traits", "system": "eldritch", "text": "{traits.stun.about}"},
    }
    path = tmp_path / "out.md"
    charts = {name: {**section, "charts": []} for name, section in sections.items()}
    ys.report({"runs": 1000, "scenarios": {"raging": raging}, "sections": charts}, path, workers=1)
    seen = path.read_text(encoding="utf-8")
    assert re.search(r"Settled by [\d. ±]+, with [\d.]+%", seen) and "He hits harder." in seen
    assert ys.verify(path, workers=1).verified

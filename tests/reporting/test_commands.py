"""A study gives each command its arguments, and nothing by which to reach a file."""

import os

import pytest

import yarps_sim as ys
from yarps_sim.reporting.commands import parameters_of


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

    assert list(parameters_of(question)) == ["scenario", "goal"]

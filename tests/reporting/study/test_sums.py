"""Claims that add and subtract figures."""

import numpy as np
import pytest
from forgery import restamp

import yarps_sim as ys
from yarps_sim.reporting.study.claims import claims_in, holds
from yarps_sim.reporting.study.sums import total
from yarps_sim.results.marks import Marked
from yarps_sim.results.result import marked_figures
from yarps_sim.stats.estimates import Estimate, proportion

FIGURES = marked_figures(
    {
        "a": Estimate(0.5, 0.48, 0.53),
        "b": Estimate(0.2, 0.19, 0.21),
        "hit-and-run": Estimate.exact(0.1),
        "a - b, again": Estimate.exact(0.9),
        "rounds": Marked(Estimate(3, 2.9, 3.1), "amount"),
        "most": {"orc": 7, "ogre": 2},
        "danger": "hard",
    }
)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("a - b > 26%", True),
        ("a - b > 28%", None),
        ("a - b > 35%", False),
        ("a > b + 26%", True),
        ("a + b - hit-and-run < 65%", True),
        ("a - b, again - hit-and-run = 80%", True),
        ("most.orc - most.ogre = 5", True),
        ("rounds + rounds > 5.7", True),
        ("a − b > b + -5%", True),
    ],
)
def test_a_sum_holds_only_if_its_whole_interval_does(claim, expected):
    assert holds(claim, FIGURES) is expected


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ("a + rounds > 0", "cannot be added"),
        ("a - b > rounds", "cannot be added"),
        ("a - danger > 0", "not a number"),
        ("a - c > 0", "c"),
        ("a > b + 5", "percent sign"),
        (" + ".join("a" * 11) + " > 0", "at most 10"),
    ],
)
def test_a_senseless_sum_is_refused(claim, problem):
    with pytest.raises(ys.InputError, match=problem):
        list(claims_in({"expect": claim}, FIGURES, "", is_new=True))


def test_the_interval_covers_the_truth_when_the_figures_err_in_opposite_ways():
    covered = 0
    for wins in np.random.default_rng(1).binomial(1000, 0.6, 1000):
        figures = marked_figures({"party": proportion(wins, 1000), "foes": proportion(1000 - wins, 1000)})
        gap = total("party - foes", figures)
        covered += gap.low <= 0.2 <= gap.high
    assert covered > 935  # adding squares would cover about 830


def test_a_star_stands_for_one_name_throughout_a_sum():
    claims = list(claims_in({"expect": "most.* + most.* > 5"}, FIGURES, "", is_new=True))
    assert [(claim.text, claim.found, claim.holds) for claim in claims] == [("most.ogre + most.ogre>5", "+4.00", False)]


@pytest.mark.parametrize(("level", "is_true"), [("99%", True), ("101%", False)])
def test_another_release_judges_a_sum(level, is_true, tmp_path):
    path, section = tmp_path / "a.md", {"command": "fight", "scenario": "duel", "charts": []}
    ys.report({"sections": {"a": {**section, "expect": "party + defeat > 98%"}}}, path)
    assert ys.verify(path).verified

    def age(stamp):
        stamp["version"] = "9.0.0"
        stamp["inputs"]["study.toml"] = stamp["inputs"]["study.toml"].replace("98%", level)

    restamp(path, age)
    assert ys.verify(path).holds is is_true

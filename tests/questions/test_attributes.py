"""What a user of pandas and scipy expects of an answer."""

import numpy as np
import pytest
from scipy import stats

import yarps_sim as ys


@pytest.mark.parametrize("scenario", ["duel", "bandits", "long-day"])
def test_every_measure_of_a_fights_frame_is_an_attribute(scenario):
    result = ys.fight(scenario, runs=200)
    for row in result.rows():
        assert float(getattr(result, row["measure"])) == row["value"]
    assert all(getattr(result, name) == figure for name, figure in result.endings.items())


def test_the_measures_of_a_course_are_attributes():
    records, result = ys.records("orcs", runs=200), ys.fight("orcs", runs=200)
    for row in records.rows("measures")[:2]:
        assert getattr(records, row["measure"]).value == getattr(result, row["measure"]).value == row["value"]


def test_a_roll_has_the_cdf_and_ppf_of_scipy():
    roll, same = ys.roll("8d2-8"), stats.binom(8, 0.5)
    totals, shares = [[-np.inf, -1, 0, 2.5], [4, 8, 99, np.nan]], [0.001, *same.cdf([3, 4]), 0.7, 1]
    np.testing.assert_allclose(roll.cdf(totals), same.cdf(totals))
    assert roll.ppf(shares).tolist() == [0, 3, 4, 5, 8]
    assert isinstance(roll.cdf(3), float) and roll.ppf(0) == 0
    with pytest.raises(ys.InputError, match="from 0 to 1"):
        roll.ppf([0.5, 50])


def test_help_groups_the_commands_by_who_needs_them(yarps):
    text = yarps("--help").out
    order = ["For GMs", " card ", "For designers", " playtest ", "For authors", " verify ", "Rolls and", " train "]
    assert sorted(order, key=text.index) == order

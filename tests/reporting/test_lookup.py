"""A name stands for one figure, or is refused."""

import pytest

import yarps_sim as ys
from yarps_sim.reporting.lookup import look_up
from yarps_sim.reporting.stars import filled


def test_a_hero_and_a_foe_of_one_name_go_by_their_sides():
    twins = {"system": "yarps", "party": {"Guard": {"skills": {"Sword": "Superb"}}}, "foes": {"Guard": {}}}
    figures = ys.fight(twins, runs=100).to_dict()
    assert [look_up(figures, f"{side}.Guard.down").value for side in ("party", "foes")] == [0, 1]
    assert look_up(figures, "foes").value == 0
    with pytest.raises(ys.InputError, match=r"unknown figure 'Guard'.*party\.Guard, foes\.Guard"):
        look_up(figures, "Guard.down")


def test_other_namesakes_are_numbered_and_a_star_reaches_each():
    figures = {"variants": [{"name": name, "wins": wins} for name, wins in (("a b", 1), ("A_b", 2), ("a b", 3))]}
    assert filled("{variants.*.wins}", figures) == "1\n2\n3"
    assert look_up(figures, "a b (3).wins") == 3
    with pytest.raises(ys.InputError, match="unknown figure"):
        look_up(figures, "a b.wins")


def test_a_value_that_is_swept_twice_is_one_cell():
    assert look_up({"cells": [{"values": {"count": 2}, "wins": 7}] * 2}, "2.wins") == 7


def test_a_name_with_a_dot_needs_no_quotes():
    figures = {"cells": [{"values": {"share": value}, "wins": wins} for value, wins in ((1, 3), (1.5, 4))]}
    assert [look_up(figures, path) for path in ("1.wins", "1.5.wins", '"1.5".wins')] == [3, 4, 4]

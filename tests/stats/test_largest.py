import numpy as np
import pytest

from yarps_sim.stats.largest import change_of_largest, largest_mean

EVEN, ONE_AHEAD, ANOTHER_AHEAD = np.zeros(12), np.eye(12)[0], np.eye(12)[1] / 2


@pytest.mark.parametrize("before", [EVEN, ONE_AHEAD])
@pytest.mark.parametrize("after", [EVEN, ONE_AHEAD, ANOTHER_AHEAD])
def test_the_intervals_hold_the_largest_mean_and_its_change_even_among_equals(before, after):
    dice, held = np.random.default_rng(1), []
    for _ in range(200):
        luck = dice.normal(0, 1, (16, 12))
        old, new = before + luck, after + luck + dice.normal(0, 0.4, luck.shape)
        level, change = largest_mean(old), change_of_largest(new, old)
        held.append((level.low <= max(before) <= level.high, change.low <= max(after) - max(before) <= change.high))
    assert np.mean(held, axis=0).min() > 0.89


def test_a_change_is_known_more_closely_than_the_level_and_no_change_exactly():
    old = 3 * ONE_AHEAD + np.random.default_rng(1).normal(0, 1, (16, 12))
    old[:4, 5] = np.nan
    assert change_of_largest(old, old).half_width == 0
    assert change_of_largest(old + 0.1, old).low == pytest.approx(0.1, abs=1e-6)
    assert largest_mean(old).half_width > 0.3

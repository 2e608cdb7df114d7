import math

import numpy as np
import pytest

from yarps_sim.stats.estimates import Estimate, paired_difference, proportion
from yarps_sim.stats.log_odds import log_odds, logit, paired_shift


@pytest.mark.parametrize(("before", "after", "both"), [(0.5, 0.6, 0.49), (0.3, 0.95, 0.3), (0.2, 0.1, 0.02)])
def test_a_paired_shift_covers_the_truth_19_times_in_20(before, after, both):
    cells, covered = [both, before - both, after - both, 1 - before - after + both], 0
    for kept, lost, gained, _ in np.random.default_rng(1).multinomial(2000, cells, 1000).tolist():
        chances = proportion(kept + lost, 2000), proportion(kept + gained, 2000)
        shift = paired_shift(*chances, paired_difference(gained, lost, 2000), 2000)
        covered += shift.low <= logit(after) - logit(before) <= shift.high
    assert 925 < covered < 975


def test_a_chance_too_near_an_end_is_only_a_bound():
    assert log_odds(Estimate.exact(1e-9), None) == Estimate(logit(0.001), -math.inf, logit(0.001))
    assert log_odds(proportion(99, 100), 100).low == logit(proportion(99, 100).low)
    assert log_odds(proportion(99, 100), 100).high == math.inf
    assert log_odds(proportion(1, 2), 2).sign == 0

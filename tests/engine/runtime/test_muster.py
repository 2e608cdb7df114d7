import numpy as np
import pytest
from workloads import ORC, eldritch

import yarps_sim as ys
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import Context, Frame
from yarps_sim.engine.runtime.muster import change_muster, nth_mustered, take_muster
from yarps_sim.engine.tally import Tally

FIGHTS = 500


@pytest.mark.parametrize("members", [17, 63, 64, 65, 127, 128, 129, 499])
def test_the_nth_who_stands_is_found_as_they_fall_and_rise(members):
    combat = ys.load(eldritch({"A": ORC}, {"B": ORC | {"count": members}})).schedule[0]
    rng, frame = np.random.default_rng(members), Frame(Context(combat, Tally()), {}, Seats(0, range(FIGHTS)), 1)
    standing = (rng.random((members, FIGHTS)) < rng.random(FIGHTS) * 1.2).astype(np.int8)
    take_muster(frame, 1, standing)
    for lanes in (np.arange(FIGHTS), np.arange(0, FIGHTS, 3)) * 5:
        part = frame if lanes.size == FIGHTS else frame.narrowed(lanes)
        places = rng.integers(members, size=lanes.size).astype(np.int16)
        change = 1 - 2 * standing[places, lanes]
        standing[places, lanes] += change
        change_muster(part, 1, places, change)
        heads = standing[:, lanes].sum(axis=0)
        assert np.array_equal(frame.state[1, "heads"][0, lanes], heads)
        drawn = (rng.random(lanes.size) * heads).astype(np.int16)
        found = nth_mustered(part, 1, drawn)
        assert found.min() >= 0 and found.max() < members
        expected = (standing[:, lanes].cumsum(axis=0) <= drawn).sum(axis=0)
        assert np.array_equal(found[heads > 0], expected[heads > 0])

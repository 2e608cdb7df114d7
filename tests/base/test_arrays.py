import numpy as np
import pytest

from yarps_sim.base.arrays import SmallTable, narrowest, totals


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 15), (0, 31), (0, 63), (0, 127), (-127, 63), (-32_767, 32_767)])
@pytest.mark.parametrize("shape", [(7,), (32_767,), (131_072,), (5, 40_001)])
def test_totals_never_overflow(low, high, shape):
    kind = narrowest(max(-low, high))
    for values in (np.full(shape, low), np.full(shape, high), np.random.default_rng(1).integers(low, high + 1, shape)):
        assert np.array_equal(totals(values.astype(kind), low, high), values.sum(axis=-1))


@pytest.mark.parametrize(
    "table", [[0, 1], [127, -127], [0, 0, 5, 5, -120, 120], [3, 3, 3], [9, -120, 9, 9, 4, 9], list(range(9))]
)
def test_a_small_table_gives_its_entries(table):
    places = np.random.default_rng(1).integers(len(table), size=20_000).astype(np.int8)
    assert np.array_equal(SmallTable(np.array(table, np.int8)).at(places), np.array(table)[places])

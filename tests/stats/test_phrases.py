import pytest

from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.phrases import percent


@pytest.mark.parametrize("runs", [10, 1000, 2000, 4000, 100_000])
def test_a_sampled_chance_is_never_written_as_certain(runs):
    for count in (0, 1, 2, runs - 2, runs - 1, runs):
        assert percent(proportion(count, runs)) not in ("0%", "0.0%", "100%", "100.0%")

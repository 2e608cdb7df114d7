import pytest

from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.phrases import percent, percent_with_error, significant


@pytest.mark.parametrize("runs", [10, 1000, 2000, 4000, 100_000])
def test_a_sampled_chance_is_never_written_as_certain(runs):
    for count in (0, 1, 2, runs - 2, runs - 1, runs):
        assert percent(proportion(count, runs)) not in ("0%", "0.0%", "100%", "100.0%")


@pytest.mark.parametrize(
    ("count", "runs", "text"),
    [
        (0, 100_000, "under 0.004%"),
        (0, 4000, "under 0.1%"),
        (0, 1200, "under 0.4%"),  # the bound is 0.32%
        (0, 100, "under 3.7%"),
        (1, 2000, "under 0.3%"),  # and not 0.050% ±0.137
        (1999, 2000, "over 99.7%"),
        (1, 10, "10.0% ±19.3"),
        (4000, 4000, "over 99.9%"),
        (1200, 1200, "over 99.6%"),
        (2300, 100_000, "2.3% ±0.1"),
        (600, 100_000, "0.60% ±0.05"),
        (963_100, 1_000_000, "96.31% ±0.04"),
        (0.5, None, "50.0%"),
    ],
)
def test_a_bound_is_rounded_outwards_and_an_error_has_its_figures_decimals(count, runs, text):
    assert percent_with_error(proportion(count, runs)) == text


@pytest.mark.parametrize(
    ("value", "text"), [(50_137.7, "50,138"), (999.96, "1,000"), (3.5, "3.5"), (1.234e-5, "0.0000123")]
)
def test_significant_figures_have_no_exponent(value, text):
    assert significant(value, 3) == text

import numpy as np
import pytest

from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.noise import Noisy, split_error
from yarps_sim.stats.samples import chance_over, mean_over, ratio_over

KINDS = ["a", "b", "c"] * 8


def noisy(values, error):
    return [Noisy(value, {object(): error}) for value in values]


def test_means_and_ratios_cover_the_truth_19_times_in_20():
    dice, covered = np.random.default_rng(1), np.zeros(2)
    centres, spreads, errors = np.tile([[1.0, 5, -3], [0.1, 1, 2], [0.01] * 3], 8)
    for _ in range(600):
        above, below = dice.normal(centres, spreads), dice.normal(4, 1, 24)
        mean, ratio = (
            mean_over(above, errors, KINDS).estimate,
            ratio_over(noisy(above, 0.01), noisy(below, 0.01), KINDS).estimate,
        )
        covered += [mean.low <= 1 <= mean.high, ratio.low <= 0.25 <= ratio.high]
    assert all(covered > 550) and all(covered < 588)


def test_one_fight_has_the_error_of_its_dice_and_no_ratio_is_taken_over_noise():
    assert round(mean_over(np.array([0.3]), np.array([0.01]), ["a"]).estimate.half_width, 4) == 0.0196
    assert ratio_over(noisy([1] * 24, 0), noisy([1, -0.9] * 12, 0), KINDS) is None


def test_the_dice_of_a_fixed_fight_add_to_the_error_of_a_sample():
    dice, kinds = np.random.default_rng(1), [*KINDS, "own"]
    errors = np.array([0.01] * 24 + [5])
    means = [mean_over(dice.normal(0, [1] * 24 + [5]), errors, kinds).estimate for _ in range(600)]
    assert 555 < sum(mean.low <= 0 <= mean.high for mean in means) < 588


def test_the_chance_of_one_fight_has_wilsons_interval():
    for count in (0, 2, 500, 1000):
        found = chance_over(np.array([count / 1000]), 1000, ["a"])
        assert found.to_dict() == pytest.approx(proportion(count, 1000).to_dict())


@pytest.mark.parametrize("chances", [[0.002], [0.002] * 2, [0.002, 0.997], [0.0005] * 20, [0.002, 0.5, 0.9]])
def test_a_mean_of_rare_chances_is_covered(chances):
    counts = np.random.default_rng(1).binomial(1000, chances, (500, len(chances)))
    means = [chance_over(row / 1000, 1000, range(len(chances))) for row in counts]
    assert 460 < sum(mean.low <= np.mean(chances) <= mean.high for mean in means) < 495


def test_a_chance_that_only_a_few_fights_have_is_not_ruled_out_by_a_small_sample():
    """As in YARPS, where heroes die in one made-up fight in seven, and in those mostly."""
    dice, kinds = np.random.default_rng(1), ["a", "b"] * 5
    means = [chance_over(0.7 * (dice.random(10) < 1 / 7), 1000, kinds) for _ in range(300)]
    assert sum(mean.low <= 0.1 <= mean.high for mean in means) > 275
    assert chance_over(np.ones(10), 1000, kinds).low == pytest.approx(1 - chance_over(np.zeros(10), 1000, kinds).high)


def test_what_a_figure_shares_with_its_baseline_cancels():
    shared, own = split_error(0.5, baseline=0.4, difference=0.2)
    figure, baseline = Noisy(3, {"dice": shared, "own": own}), Noisy(1, {"dice": 0.4})
    assert (figure.error, (figure - baseline).error) == pytest.approx((0.5, 0.2))


def test_a_mean_that_rests_on_a_few_large_changes_is_still_covered():
    dice, kinds = np.random.default_rng(1), ["a", "b", "c", "d", "e"] * 6
    means = [mean_over(dice.gamma(0.3, 1, 30), np.full(30, 0.01), kinds).estimate for _ in range(600)]
    assert sum(mean.low <= 0.3 <= mean.high for mean in means) > 550

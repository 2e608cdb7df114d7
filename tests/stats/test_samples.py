import numpy as np

from yarps_sim.stats.samples import mean_over, ratio_over

KINDS = ["a", "b", "c"] * 8


def test_means_and_ratios_cover_the_truth_19_times_in_20():
    dice, covered = np.random.default_rng(1), np.zeros(2)
    centres, spreads, errors = np.tile([[1.0, 5, -3], [0.1, 1, 2], [0.01] * 3], 8)
    for _ in range(600):
        above, below = dice.normal(centres, spreads), dice.normal(4, 1, 24)
        mean, ratio = mean_over(above, errors, KINDS).estimate, ratio_over(above, below, errors, KINDS).estimate
        covered += [mean.low <= 1 <= mean.high, ratio.low <= 0.25 <= ratio.high]
    assert all(covered > 550) and all(covered < 588)


def test_one_fight_has_the_error_of_its_dice_and_no_ratio_is_taken_over_noise():
    assert round(mean_over(np.array([0.3]), np.array([0.01]), ["a"]).estimate.half_width, 4) == 0.0196
    assert ratio_over(np.ones(24), np.tile([1.0, -0.9], 12), np.zeros(24), KINDS) is None


def test_a_mean_that_rests_on_a_few_large_changes_is_still_covered():
    dice, kinds = np.random.default_rng(1), ["a", "b", "c", "d", "e"] * 6
    means = [mean_over(dice.gamma(0.3, 1, 30), np.full(30, 0.01), kinds).estimate for _ in range(600)]
    assert sum(mean.low <= 0.3 <= mean.high for mean in means) > 550

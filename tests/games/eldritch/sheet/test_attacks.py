from itertools import combinations_with_replacement

from yarps_sim.dice.expression import read_dice
from yarps_sim.games.eldritch.sheet.attacks import mean_effect


def test_a_chains_mean_is_exact_so_that_it_can_be_floored():
    for length in (1, 2, 3):
        for sides in combinations_with_replacement((4, 6, 8, 10, 12), length):
            chain = "+".join(f"D{size}" for size in sides)
            assert mean_effect(read_dice(chain)) == (sum(sides) + length) / 2, chain

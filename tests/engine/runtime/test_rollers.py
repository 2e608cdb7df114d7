import numpy as np
import pytest

from yarps_sim.dice.expression import read_dice
from yarps_sim.engine.runtime.draws import Draws, Seats
from yarps_sim.engine.runtime.rollers import WORTH_A_TAPE, DiceByPlace

SEATS = Seats(0, np.arange(0, 60_000, 3))


@pytest.mark.parametrize(
    ("texts", "packs"),
    [
        (["D4", "D6", "D6", "D8"], True),
        (["0", "D12", "2D6-3", "D4+2", "0"], True),
        (["D20", "D10", "D8", "D6", "D4", "3"], True),
        (["D4", "D6"], True),
        (["D11", "D4"], False),
        (["D4-200", "D6-200"], False),
        (["D4-100", "D4-100", "D1000", "D4+100"], False),
        (["D6!", "D1000", "2"], False),
    ],
)
def test_each_member_gets_the_roll_that_his_dice_alone_would_give(texts, packs):
    dice, draws = tuple(map(read_dice, texts)), Draws(SEATS, ["armour"])
    places = np.random.default_rng(1).integers(len(dice), size=SEATS.size).astype(np.int8)
    alone = np.choose(places, [one.roll(draws) for one in dice])
    by_place = DiceByPlace(dice)
    assert by_place.packs == packs
    assert np.array_equal(by_place.roll(draws, places), alone)
    by_place.rolled = WORTH_A_TAPE
    assert np.array_equal(by_place.roll(draws, places), alone)

"""Whether a roll is a maximum, against dice that are thrown one by one."""

import random
from collections import Counter

import numpy as np
import pytest

from yarps_sim.base.limits import IN_A_FIGHT
from yarps_sim.dice.expression import read_dice
from yarps_sim.dice.maximum import marked, total_of_maximum
from yarps_sim.engine.runtime.draws import Draws, Seats
from yarps_sim.engine.runtime.rollers import Roller

ROLLS = 20_000


def throws(rng, sides, again_on=()):
    faces = [rng.randint(1, sides)]
    while faces[-1] in again_on:
        faces.append(rng.randint(1, sides))
    return faces


BY_HAND = {  # each die's sides and the faces on which it explodes; the total from each die's throws
    "D3!+D2+1": ([(3, [3]), (2, [])], lambda a, b: sum(a + b) + 1),
    "2D3!": ([(3, [3])] * 2, lambda a, b: sum(a + b)),
    "D3!1+D2": ([(3, [1]), (2, [])], lambda a, b: sum(a + b)),
    "3D2kh2": ([(2, [])] * 3, lambda a, b, c: sum(sorted(a + b + c)[-2:])),
    "2D3!kh2": ([(3, [3])] * 2, lambda a, b: sum(sorted(a + b)[-2:])),
    "2D3!!kh1": ([(3, [3])] * 2, lambda a, b: max(sum(a), sum(b))),
    "D4-D2": ([(4, []), (2, [])], lambda a, b: a[0] - b[0]),
}


@pytest.mark.parametrize("text", BY_HAND)
def test_each_total_is_a_maximum_as_often_as_by_hand(text):
    (dice, total), rng, by_hand = BY_HAND[text], random.Random(1), Counter()
    for _ in range(ROLLS):
        thrown = [throws(rng, *die) for die in dice]
        is_maximum = all(faces[0] == sides for faces, (sides, _) in zip(thrown, dice, strict=True))
        by_hand[2 * total(*thrown) + is_maximum] += 1 / ROLLS
    assert total_of_maximum(read_dice(text)) is None
    solved = marked(read_dice(text)).distribution
    assert solved.chances[solved.values % 2 == 1].sum() == pytest.approx(1 / np.prod([sides for sides, _ in dice]))
    rolled = Counter(marked(read_dice(text)).sample(ROLLS, np.random.PCG64(1)).tolist())
    for value, chance in zip(solved.values.tolist(), solved.chances.tolist(), strict=True):
        assert [by_hand[value], rolled[value] / ROLLS] == pytest.approx([chance, chance], abs=0.012)


@pytest.mark.parametrize("text", BY_HAND)
def test_marked_dice_meet_the_same_totals_as_plain_ones(text):
    plain, both = (
        Roller(dice).roll(Draws(Seats(0, range(500)), ["roll"])) for dice in (read_dice(text), marked(read_dice(text)))
    )
    assert (both // 2).tolist() == plain.tolist()


@pytest.mark.parametrize(("text", "total"), [("2D6+1", 13), ("D8!", 9), ("D1", 1), ("7", IN_A_FIGHT)])
def test_where_the_total_tells_no_mark_is_needed(text, total):
    assert total_of_maximum(read_dice(text)) == total

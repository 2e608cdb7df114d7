"""Dice notation against published figures, brute force and icepool."""

import itertools
import pickle
import random
import re
from collections import Counter

import icepool
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yarps_sim as ys
from yarps_sim.dice import exact
from yarps_sim.dice.sampling import Stream


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("D20+5+D6", 19),
        ("1d20−2", 8.5),
        ("1d20–2", 8.5),
        ("2 × d6", 7),
        ("1d20+-5", 5.5),
        ("2+8-2+8", 16),
        ("1d1+4*10", 41),
        ("2d6ro<2", 25 / 3),
        ("4d6kh3", 15869 / 1296),
        ("4d6dl1", 15869 / 1296),
        ("d%", 50.5),
        ("Melee D8 > Axes D4", 7),
        ("d6!", 4.2),
        ("d6!!", 4.2),
        ("d6r<2", 4.5),
        ("10d10>7", 4),
        ("3d6>5f1", 0.5),
        ("2d20kl1", 7.175),
        ("floor(d6/2)", 1.5),
        ("1000d1000", 500_500),
    ],
)
def test_means(text, mean):
    assert ys.roll(text).mean == pytest.approx(mean, rel=1e-11)


def test_whole_distributions():
    assert ys.roll("D4+D8+D4").pmf == ys.roll("2D4+1D8").pmf
    assert set(ys.roll("2 × d6").pmf) == {2, 4, 6, 8, 10, 12}
    assert ys.roll("d6-d6").pmf == pytest.approx({n: (6 - abs(n)) / 36 for n in range(-5, 6)})
    assert list(ys.roll("4dF").pmf.values()) == pytest.approx([n / 81 for n in (1, 4, 10, 16, 19, 16, 10, 4, 1)])
    assert [ys.roll(f"{{d{n}!,d6!}}kh1").at_least(6) for n in (4, 6)] == pytest.approx([31 / 96, 11 / 36])
    assert min(ys.roll("d6!").pmf.values()) < 1e-12
    assert [ys.roll("2d6").quantile(level) for level in (1 / 36, 0.5, 0.95)] == [2, 7, 11]


@pytest.mark.parametrize(
    ("one", "other", "ways"),
    [("2d6", "3d6", (197, 90, 1009)), ("D6", "D4", (14, 4, 6)), ("2D4+D8", "D6+D4", (2454, 220, 398))],
)
def test_win_tie_and_lose(one, other, ways):
    for odds in (ys.roll(one, vs=other).odds, ys.check(one, vs=other).results):
        assert [chance.value for chance in odds.values()] == pytest.approx([n / sum(ways) for n in ways])


def test_it_says_what_it_understood():
    assert "rerolling 1 or 2 once" in str(ys.roll("2d6ro<2"))


@pytest.mark.parametrize(
    "text", ["d1!", "1d2r<2", "1d0", "2d6+", "2d6)", "1001d6", "d1001", "(" * 51 + "1" + ")" * 51, "d6/2", "two d6", ""]
)
def test_errors_point_at_the_place(text):
    with pytest.raises(ys.InputError, match=r"\^"):
        ys.roll(text)


def generated(rng):
    """An expression, the same in icepool, and the same as dice with a function of their faces."""
    count, sides = rng.randint(1, 3), rng.choice([2, 3, 4, 6])
    keep, point, die = rng.randint(1, count), rng.randint(2, sides), icepool.d(sides)
    options = [
        ("", count @ die, sum),
        (f"kh{keep}", die.highest(count, keep), lambda faces: sum(sorted(faces)[-keep:])),
        (f"kl{keep}", die.lowest(count, keep), lambda faces: sum(sorted(faces)[:keep])),
        (f"dh{count - keep}", die.lowest(count, keep), lambda faces: sum(sorted(faces)[:keep])),
        (f">{point}", count @ die.map(lambda x: int(x >= point)), lambda faces: sum(face >= point for face in faces)),
        (f"ro<{point - 1}", count @ die.reroll(range(1, point), depth=1), None),
        (f"r<{point - 1}", count @ die.reroll(range(1, point), depth="inf"), None),
        ("!", count @ die.explode(depth=45), None),
        (f"!!kh{keep}", die.explode(depth=45).highest(count, keep), None),
    ]
    suffix, oracle, score = rng.choice(options)
    return (
        f"{count}d{sides}{suffix}",
        oracle,
        score and [score(faces) for faces in itertools.product(range(1, sides + 1), repeat=count)],
    )


@pytest.mark.parametrize("seed", range(60))
def test_generated_expressions(seed):
    rng = random.Random(seed)
    (a, oracle_a, ways_a), (b, oracle_b, ways_b) = generated(rng), generated(rng)
    shape, combine = rng.choice(
        [
            ("{} + {}", int.__add__),
            ("{} - 2*({})", lambda x, y: x - 2 * y),
            ("({}) * ({})", int.__mul__),
            ("{{{}, {}}}kh1", max),
        ]
    )
    roll, oracle = ys.roll(shape.format(a, b)), icepool.map(combine, oracle_a, oracle_b, star=False)
    for total, chance in zip(oracle.outcomes(), oracle.probabilities(), strict=True):
        assert roll.at_most(total) - roll.at_most(total - 1) == pytest.approx(float(chance), abs=1e-11) or chance < 1e-9
    if ways_a and ways_b:
        ways = Counter(itertools.starmap(combine, itertools.product(ways_a, ways_b)))
        assert roll.pmf == pytest.approx({total: count / ways.total() for total, count in ways.items()})
    assert roll.sample(20_000, rng=seed).mean() == pytest.approx(roll.mean, abs=5 * roll.sd / 20_000**0.5)


def test_samples_follow_the_seed_and_cannot_overflow():
    roll = ys.roll("2D4+D8+3")
    first = roll.sample(100_000, rng=1)
    assert first.dtype == np.int32 and ys.roll("d6*10000").sample(1).dtype == np.int64 and set(first) == set(roll.pmf)
    assert np.array_equal(first, roll.sample(100_000, rng=np.random.default_rng(1)))
    assert roll.sample(100_000, rng=np.random.Generator(np.random.MT19937(1))).mean() == pytest.approx(12.5, abs=0.05)


def test_what_cannot_be_solved_is_simulated_or_refused():
    assert ys.roll("200d1000kh100", runs=200).to_dict()["method"] == "simulated"
    with pytest.raises(ys.TooLarge, match="`runs`"):
        ys.roll("1000d1000kh500", exact=True).to_dict()


TOKENS = [
    *[
        "d",
        "d",
        "d6",
        "2d4",
        "3d",
        "F",
        "%",
        "!",
        "!!",
        "r",
        "ro",
        "kh",
        "kl",
        "dl",
        "dh",
        "k",
        "<",
        ">",
        "=",
        "f",
        "(",
        ")",
        "{",
        "}",
        ",",
        "+",
        "-",
        "*",
        "/",
        "0",
        "1",
        "2",
        "7",
        "99",
        "floor(",
        "Melee",
        "²",
        "−",
    ],
    " ",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | st.text(max_size=12))
def test_the_parser_answers_or_raises_our_error(text):
    try:
        roll = ys.roll(text, exact=True)
        assert sum(roll.pmf.values()) == pytest.approx(1)
    except ys.InputError:
        return
    assert set(roll.sample(20, rng=0)) <= set(roll.pmf)


def test_a_roll_that_had_to_be_simulated_can_be_pickled():
    roll = ys.roll("D1000*D1000*D1000")
    assert roll.runs and pickle.loads(pickle.dumps(roll)).mean == roll.mean


@pytest.mark.parametrize("seed", range(30))
def test_min_max_and_abs(seed):
    rng = random.Random(seed)
    (a, oracle_a, _), (b, oracle_b, _) = generated(rng), generated(rng)
    shape, combine = [
        ("max({}, {})", max),
        ("MIN({} - 4, {}, 3)", lambda x, y: min(x - 4, y, 3)),
        ("abs({} - ({}))", lambda x, y: abs(x - y)),
        ("abs(-1 - {}) + max(-2 * ({}), -5)", lambda x, y: abs(-1 - x) + max(-2 * y, -5)),
        ("floor(12 / max({} - 3, 1)) + min({}, 2)", lambda x, y: 12 // max(x - 3, 1) + min(y, 2)),
    ][seed % 5]
    roll, oracle = ys.roll(shape.format(a, b)), icepool.map(combine, oracle_a, oracle_b, star=False)
    expected = {total: float(chance) for total, chance in zip(oracle.outcomes(), oracle.probabilities(), strict=True)}
    for total in {*expected, *roll.pmf}:
        assert roll.pmf.get(total, 0) == pytest.approx(expected.get(total, 0), abs=1e-11)
    low, high = roll.dice.tree.bounds
    assert low <= min(roll.pmf) and max(roll.pmf) <= high and min(roll.pmf.values()) > 0
    sample = roll.sample(20_000, rng=seed)
    assert set(sample) <= set(roll.pmf)
    assert sample.mean() == pytest.approx(roll.mean, abs=5 * roll.sd / 20_000**0.5 + 1e-9)


@pytest.mark.parametrize(
    ("text", "bounds", "words"),
    [
        ("max(d6, d8, 3)", (3, 8), "the highest of 1D6, 1D8 and 3"),
        ("min(2d6, 9)", (2, 9), "the lowest of 2D6 and 9"),
        ("abs(d6-d8)", (0, 7), "[1D6 minus 1D8] without its sign"),
        ("abs(d6-9)", (3, 8), "[1D6 minus 9] without its sign"),
        ("abs(-3) + {3,5}kh1 * 2", (13, 13), "13"),
    ],
)
def test_bounds_and_words(text, bounds, words):
    roll = ys.roll(text)
    assert roll.dice.tree.bounds == roll.dice.bounds == bounds
    assert roll.to_dict()["understood"] == words


@pytest.mark.parametrize("text", ["max(4d6)", "abs(d6, d6)", "min(d6/2, 3)"])
def test_a_function_refuses_what_it_cannot_mean(text):
    with pytest.raises(ys.InputError, match=r"\^"):
        ys.roll(text)


@pytest.mark.parametrize("text", ["4d6kh3", "5d4dh2", "{d6, 2d4, d8-3}kl2", "4d6kh3>4f1", "3d6ro1kh1", "3d4!kh2"])
def test_both_ways_of_keeping_dice_agree(text, monkeypatch):
    tree = ys.roll(text).dice.tree
    listed = exact.solve.__wrapped__(tree)
    monkeypatch.setattr(exact, "FEW_WAYS", 0)
    placed = exact.solve.__wrapped__(tree)
    assert listed.values.tolist() == placed.values.tolist()
    assert listed.chances == pytest.approx(placed.chances, abs=1e-14)


class EverySixteenBits:
    """Gives each value once, and then those that are asked for again as the least."""

    def __init__(self):
        self.first = np.arange(1 << 16, dtype="<u2").view("<u8")

    def random_raw(self, size):
        words, self.first = self.first[:size], np.zeros(size, "<u8")
        return words


@pytest.mark.parametrize("ways", [1, 8, 10, 1000])
def test_counted_rolls_give_each_number_an_equal_share_and_draw_the_rest_again(ways):
    each, spare = divmod(1 << 16, ways)
    counts = Stream(EverySixteenBits(), 1 << 16).count_below(ways, range(ways + 1))
    assert np.diff(counts, prepend=0).tolist() == [0, each + spare, *[each] * (ways - 1)]


def test_a_simulated_roll_claims_no_certainty_and_shows_no_exponent():
    rare = ys.roll("d1000>1000", runs=100).document()
    assert rare.verdict[0].startswith("d1000>1000: mean 0.000 ±0.020")
    assert rare.blocks[0].rows == [["0", "over 96.3%", "over 96.3%", "over 96.3%"]]
    assert re.search(r"mean 50,\d{3} ±\d{3},", ys.roll("100d1000", runs=200).verdict)


def test_words_that_ask_for_rerolls_are_not_passed_over():
    with pytest.raises(ys.InputError, match=r"\^"):
        ys.roll("/r 2d6 reroll ones")

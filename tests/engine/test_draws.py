"""The dice are unbiased and independent, and nothing but the seed and the fight's number affects them."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats
from workloads import WORKLOADS

import yarps_sim as ys
from yarps_sim.dice.expression import read_dice
from yarps_sim.dice.sampling import Source
from yarps_sim.engine import batches, rounds, simulate, turn
from yarps_sim.engine.draws import BLOCK, Draws, fight_keys
from yarps_sim.engine.layout import Layout
from yarps_sim.engine.tally import add_tallies
from yarps_sim.running import work

KEYS = fight_keys(range(0, 400_000, 2))
UNLIKELY = 1e-6


class Counting(Source):
    """Every 23-bit word once; a word drawn again gives 0."""

    def __init__(self, size=1 << 23):
        self.size, self.redrawn = size, 0

    def words(self):
        return (
            np.arange(self.size, dtype=np.uint32) << 9
            if self.size == 1 << 23
            else np.full(self.size, 1 << 14, np.uint32)
        )

    def about(self, purpose):
        return self

    def part(self, where):
        self.redrawn = where.size
        return Counting(where.size)


@pytest.mark.parametrize("ways", [3, 6, 10, 127, 499])
@pytest.mark.parametrize("shape", [(), (1 << 23,)])
def test_small_dice_are_exactly_fair(ways, shape):
    source = Counting()
    counts = np.bincount(source.below_each(np.full(shape, ways, np.int16), ways))
    counts[0] -= source.redrawn
    assert set(counts) == {(1 << 23) // ways}


@pytest.mark.parametrize("text", ["D6", "D8", "2D4+D8+3", "D1000", "6D6", "7D6", "D6!", "4d6kh3", "10d10>7"])
def test_rolls_follow_their_distribution(text):
    dice = read_dice(text)
    exact, rolled = dice.distribution, Draws(KEYS, text).roll(dice)
    counts = np.bincount(exact.values.searchsorted(rolled), minlength=exact.values.size)
    common = exact.chances * KEYS.size > 20
    assert (
        stats.chisquare(
            counts[common], exact.chances[common] / exact.chances[common].sum() * counts[common].sum()
        ).pvalue
        > UNLIKELY
    )


@pytest.mark.parametrize("ways", [1, 2, 10, 16, 1000, 3 << 29])
def test_a_chance_is_the_same_roll_without_dividing(ways):
    draws = Draws(KEYS, "check")
    for chances in (-1, 0, 1, ways // 2, ways, ways + 1):
        assert np.array_equal(draws.chance(chances, ways), draws.below(ways) < chances)


def test_successive_draws_and_neighbouring_fights_are_independent():
    rolls = [Draws(KEYS, f"draw {n}").roll(read_dice("D6")).astype(int) - 1 for n in range(40)]
    triples = [rolls[n : n + 3] for n in range(38)] + [(roll[:-2:3], roll[1:-1:3], roll[2::3]) for roll in rolls]
    for a, b, c in triples:
        assert stats.chisquare(np.bincount(36 * a + 6 * b + c)).pvalue > UNLIKELY


def test_the_variance_between_blocks_is_binomial():
    plan = ys.load(WORKLOADS["yarps-duel"]).set({"party.Samurai.attributes.Speed": 1}).plan
    chance, size = plan[0].solver().solve()["down", 0, 0], 20_000
    wipes = np.array([simulate.simulate(plan, 3, range(n * BLOCK, n * BLOCK + size))[0]["wipe",] for n in range(400)])
    spread = (((wipes - size * chance) ** 2) / (size * chance * (1 - chance))).sum()
    assert UNLIKELY < stats.chi2.cdf(spread, wipes.size) < 1 - UNLIKELY


def counts(tallies):
    return [{key: count for key, count in tally.items() if count} for tally in tallies]


@pytest.mark.parametrize("source", ["coven", "long-day", "bandits", WORKLOADS["eldritch-horde"]])
def test_cutting_dropping_and_width_never_change_a_count(source, monkeypatch):
    fights = range(BLOCK - 3000, BLOCK + 3000)

    def play(*pieces):
        plan, totals = ys.load(source).plan, []
        for piece in pieces:
            for stretch in simulate.stretches([plan], piece):
                add_tallies(totals, simulate.simulate(plan, 1, stretch))
        return counts(totals)

    whole = play(fights)
    assert play(fights[:1], fights[1:778], fights[778:]) == whole
    monkeypatch.setattr(simulate, "Layout", lambda combat: Layout(combat, 40_000))
    monkeypatch.setattr(rounds, "FEW_LANES", 0)
    monkeypatch.setattr(turn, "FEW_LANES", 0)
    monkeypatch.setattr(rounds, "KEEP_ABOVE", 1)
    monkeypatch.setattr(batches, "MIX_BELOW", 0)
    monkeypatch.setattr(batches, "CROWD_BATCH", 1000)
    monkeypatch.setattr(simulate, "TALLY_BYTES", 5000)
    assert play(fights) == whole


@pytest.mark.parametrize(
    "question",
    [
        lambda **how: ys.roll("20D6", vs="7D20", **how).to_dict(),
        lambda **how: ys.check("Good", "Difficult", rules={"rules": {"resolution": True}}, **how).counts,
    ],
)
def test_single_rolls_do_not_depend_on_how_they_are_shared_out(question, monkeypatch):
    whole = question(runs=400_001, workers=1)
    monkeypatch.setattr(work, "WORTH_SENDING", 1e-9)
    assert question(runs=400_001, workers=2) == whole


def test_workers_and_other_variants_never_change_a_count():
    alone = ys.fight("ambush", runs=150_001, workers=1)
    assert counts(ys.fight("ambush", runs=150_001, workers=2).tallies) == counts(alone.tallies)
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))):
        with executor:
            assert counts(ys.fight("ambush", runs=150_001, executor=executor).tallies) == counts(alone.tallies)
    assert counts(ys.compare("ambush", ["foes.Orc.count=9"], runs=150_001).baseline.tallies) == counts(alone.tallies)
    assert ys.fight("ambush", runs=150_001, seed=2).defeat != alone.defeat

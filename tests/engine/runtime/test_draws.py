"""The dice are unbiased and independent, and nothing but the seed and the fight's number affects them."""

import functools
import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats
from workloads import WORKLOADS

import yarps_sim as ys
from yarps_sim.dice.expression import read_dice
from yarps_sim.engine.compile import lowering, programs, slots
from yarps_sim.engine.exact.solver import solver
from yarps_sim.engine.runtime import draws, rollers
from yarps_sim.engine.runtime.draws import BLOCK, STRETCH, TAPE, Draws, Seats
from yarps_sim.engine.runtime.rollers import Roller
from yarps_sim.engine.simulate import day, rounds
from yarps_sim.engine.simulate import play as simulate
from yarps_sim.engine.tally import add_tallies
from yarps_sim.sampling import work
from yarps_sim.sampling.sampler import stretches

SEATS = Seats.of(np.arange(200_000))
WHOLE_TAPE = Seats(0, range(TAPE))
UNLIKELY = 1e-6


class EveryNumber(Draws):
    """Each number of the tape once. It notes those that it has to draw more digits for."""

    __slots__ = ("undecided",)

    def read(self, tape):
        return tape[:TAPE]

    def _rest_of(self, lane, ways):
        self.undecided.append(lane)
        return 0


@pytest.mark.parametrize("ways", range(1, 11))
@pytest.mark.parametrize("shape", [(), (TAPE,)])
def test_small_picks_are_exactly_fair(ways, shape):
    drawn = EveryNumber(WHOLE_TAPE, [""]).below_each(np.full(shape, ways, np.int8), 10)
    assert np.bincount(drawn).tolist() == [TAPE // ways] * ways


@pytest.mark.parametrize("ways", [11, 127, 499])
@pytest.mark.parametrize("shape", [(), (TAPE,)])
def test_only_the_numbers_that_straddle_two_results_are_drawn_further(ways, shape):
    source = EveryNumber(WHOLE_TAPE, [""])
    source.undecided = []
    source.below_each(np.full(shape, ways, np.int16), ways)
    assert sorted(draws.shuffled()[source.undecided]) == [edge * TAPE // ways for edge in range(1, ways)]


@pytest.mark.parametrize("text", ["D6", "D8", "2D4+D8+3", "D1000", "6D6", "7D6", "D6!", "4d6kh3", "10d10>7"])
def test_rolls_follow_their_distribution_from_the_tape_and_without(text):
    dice = read_dice(text)
    roller, exact = Roller(dice), dice.distribution
    rolled, later = (roller.roll(Draws(SEATS, [text])) for _ in range(2))
    assert np.array_equal(rolled, later)
    counts = np.bincount(exact.values.searchsorted(rolled), minlength=exact.values.size)
    common = exact.chances * SEATS.size > 20
    expected = exact.chances[common] / exact.chances[common].sum() * counts[common].sum()
    assert stats.chisquare(counts[common], expected).pvalue > UNLIKELY


def test_successive_draws_and_neighbouring_fights_are_independent():
    rolls = [Draws(SEATS, [f"draw {n}"]).below(6).astype(int) for n in range(40)]
    triples = [rolls[n : n + 3] for n in range(38)] + [(roll[:-2:3], roll[1:-1:3], roll[2::3]) for roll in rolls]
    for a, b, c in triples:
        assert stats.chisquare(np.bincount(36 * a + 6 * b + c)).pvalue > UNLIKELY


@pytest.mark.parametrize("size", [4_000, 2 * BLOCK])
def test_the_variance_between_stretches_is_binomial(size):
    schedule = ys.load(WORKLOADS["yarps-duel"]).set({"party.Samurai.attributes.Speed": 1}).schedule
    chance = solver(schedule[0]).solve()["down", 0, 0]
    starts = range(0, 300 * STRETCH, STRETCH)
    wipes = np.array([simulate.simulate(schedule, 3, range(start, start + size))[0]["wipe",] for start in starts])
    spread = (((wipes - size * chance) ** 2) / (size * chance * (1 - chance))).sum()
    assert UNLIKELY < stats.chi2.cdf(spread, wipes.size) < 1 - UNLIKELY


def test_the_seed_that_was_weak_in_dice_scheme_1():
    rolled = ys.roll("d1000", runs=1_000_000, seed=7410578).rows()
    counts = np.array([row["chance"] for row in rolled]) * 1_000_000
    assert counts.size == 1000 and UNLIKELY < stats.chisquare(counts).pvalue < 1 - UNLIKELY


def counts(tallies):
    return [{key: count for key, count in tally.items() if count} for tally in tallies]


@pytest.mark.parametrize("source", ["coven", "long-day", "bandits", WORKLOADS["eldritch-horde"]])
def test_cutting_dropping_and_width_never_change_a_count(source, monkeypatch):
    fights = range(2 * BLOCK - 3000, 2 * BLOCK + 3000)

    def play(*pieces):
        schedule, totals = ys.load(source).schedule, []
        for piece in pieces:
            for stretch in stretches(piece, simulate.most_lanes([schedule])):
                add_tallies(totals, simulate.simulate(schedule, 1, stretch))
        return counts(totals)

    whole = play(fights)
    assert play(fights[:1], fights[1:778], fights[778:]) == whole
    monkeypatch.setattr(day, "STATE_BYTES", 1)
    monkeypatch.setattr(lowering, "FEW_LANES", 0)
    for name in ("STRAGGLERS", "MIX_BELOW", "DROP_FROM"):
        monkeypatch.setattr(rounds, name, 0)
    monkeypatch.setattr(slots, "NARROWEST", np.dtype(np.int64))
    programs.forget_programs()
    assert play(fights) == whole
    programs.forget_programs()


@pytest.mark.parametrize(("name", "runs"), [("eldritch-party", 60_000), ("yarps-skirmish", 60_000), ("crowd", 20_000)])
def test_the_shortcuts_of_large_batches_never_change_a_count(name, runs, monkeypatch):
    crowd = ys.load(WORKLOADS["eldritch-party"]).set({"party.*.count": 5, "foes.Orc.count": 25})
    schedule = (crowd if name == "crowd" else ys.load(WORKLOADS[name])).schedule
    monkeypatch.setattr(rollers, "WORTH_A_TAPE", 0)
    whole = counts(simulate.simulate(schedule, 1, range(runs)))
    monkeypatch.setattr(rollers, "WORTH_A_TAPE", math.inf)
    pieces = [simulate.simulate(schedule, 1, range(start, start + 4000)) for start in range(0, runs, 4000)]
    assert counts(functools.reduce(add_tallies, pieces, [])) == whole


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

"""The exact distribution of a tree. Work is priced before it is done, so a refusal is quick."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce

import numpy as np

from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.tree import CUT_OFF, Arithmetic, Constant, DicePool, Die, Node, adds_dice

BUDGET = 1.4e9  # about a nanosecond each
MOST_VALUES = 4_500_000
FEW_WAYS = 2000  # for dice to fall; up to here, listing them all is the quickest way to keep the best
FFT_NOISE = 1e-14  # of the largest chance
Score = Callable[[Ints], Ints]
Items = list[tuple[Distribution, int]]


def _constant(value: int) -> Distribution:
    return Distribution(np.array([value]), np.ones(1))


def _scored(roll: Distribution, score: Score) -> Distribution:
    scores = score(roll.values)
    return roll if scores is roll.values else Distribution.of(scores, roll.chances)


def _mixed(rolls: list[Distribution]) -> Distribution:
    """The mixture of several parts, each weighted by its share of the chance."""
    values, chances = zip(*((roll.values, roll.chances) for roll in rolls), strict=True)
    return Distribution.of(np.concatenate(values), np.concatenate(chances))


def _mirrored(roll: Distribution) -> Distribution:
    return Distribution(-roll.values[::-1], roll.chances[::-1])


def _span(roll: Distribution) -> int:
    return int(roll.values[-1] - roll.values[0]) + 1


def _dense(roll: Distribution) -> Floats:
    if _span(roll) == roll.values.size:
        return roll.chances
    return np.bincount(roll.values - roll.values[0], roll.chances).astype(np.float64)


def _throw(die: Die, exploding: bool) -> Distribution:
    """The faces of one throw that do, or do not, explode, with their plain chances."""
    faces = [face for face in die.weights if (face in die.explode) == exploding]
    weights = np.array([die.weights[face] for face in faces])
    return Distribution(np.array(faces), weights / sum(die.weights.values()))


def _binomial(trials: int, chance: float) -> list[float]:
    return [math.comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)]


def _best_by_listing(pool: DicePool, rolls: list[Distribution]) -> Distribution:
    """Sorts each way in which the dice can fall. A roll may be only some of a die's faces, with their plain chances."""
    assert pool.keep
    places = np.indices([roll.values.size for roll in rolls]).reshape(len(rolls), -1)
    hands = np.empty(places.shape[::-1], np.int64)
    for i, roll in enumerate(rolls):
        hands[:, i] = roll.values[places[i]]
    hands.sort()
    wanted = pool.keep.kept(len(rolls))
    kept = hands[:, -wanted:] if pool.keep.highest else hands[:, :wanted]
    chances = reduce(np.multiply.outer, [roll.chances for roll in rolls]).ravel()
    return Distribution.of(pool.score(kept) @ np.ones(wanted, np.int64), chances / chances.sum())


class _Solver:
    def __init__(self) -> None:
        self.budget = BUDGET

    def spend(self, work: float, values: int = 0) -> None:
        self.budget -= work
        if self.budget < 0 or values > MOST_VALUES:
            raise TooLarge("these dice have too many outcomes to work out exactly")

    def solve(self, node: Node) -> Distribution:
        if isinstance(node, Constant):
            return _constant(node.value)
        if isinstance(node, Die):
            return self.die(node, lambda value: value)
        if isinstance(node, DicePool):
            return self.kept(node) if node.keep else self.pool(node)
        terms = [self.solve(term) for term in node.terms]
        if node.operation == "max":
            return reduce(self.higher, terms)
        if node.operation == "min":
            return _mirrored(reduce(self.higher, map(_mirrored, terms)))
        return self.add_all(terms) if node.operation == "sum" else reduce(self.pairwise(node), terms)

    def higher(self, a: Distribution, b: Distribution) -> Distribution:
        """The distribution of the higher of two rolls. A tie is counted once, for the first."""
        self.spend(120 * (a.values.size + b.values.size))
        a_counts = a.chances * np.append(0.0, b.at_most)[b.values.searchsorted(a.values, "right")]
        b_counts = b.chances * np.append(0.0, a.at_most)[a.values.searchsorted(b.values, "left")]
        both = _mixed([Distribution(a.values, a_counts), Distribution(b.values, b_counts)])
        possible = both.values >= max(a.values[0], b.values[0])
        return Distribution(both.values[possible], both.chances[possible])

    def pairwise(self, node: Arithmetic) -> Callable[[Distribution, Distribution], Distribution]:
        def combine(a: Distribution, b: Distribution) -> Distribution:
            pairs = a.values.size * b.values.size
            self.spend(120 * pairs, pairs)
            values = node.apply(a.values[:, None], b.values[None, :])
            return Distribution.of(values.ravel(), np.outer(a.chances, b.chances).ravel())

        return combine

    def add(self, a: Distribution, b: Distribution) -> Distribution:
        span = _span(a) + _span(b) - 1
        if span > 4 * a.values.size * b.values.size:
            return self.pairwise(Arithmetic("sum", ()))(a, b)
        direct = _span(a) * _span(b) / 3
        if direct < max(2e7, 150 * span):
            self.spend(direct + 20 * span, span)
            chances = np.convolve(_dense(a), _dense(b))
        else:
            self.spend(150 * span, span)
            size = 1 << span.bit_length()
            chances = np.fft.irfft(np.fft.rfft(_dense(a), size) * np.fft.rfft(_dense(b), size), size)[:span]
            chances[chances < FFT_NOISE * chances.max()] = 0
        found = chances.nonzero()[0]
        return Distribution(found + (a.values[0] + b.values[0]), chances[found])

    def add_all(self, rolls: list[Distribution]) -> Distribution:
        half = len(rolls) // 2  # like sizes together keep the work near linear
        return self.add(self.add_all(rolls[:half]), self.add_all(rolls[half:])) if half else rolls[0]

    def repeat(self, roll: Distribution, count: int) -> Distribution:
        if count < 2:
            return roll if count else _constant(0)
        half = self.repeat(roll, count // 2)
        even = self.add(half, half)
        return self.add(even, roll) if count % 2 else even

    def die(self, die: Die, score: Score) -> Distribution:
        """The total score of all of a die's throws."""
        result = _scored(_throw(die, exploding=False), score)
        if die.explode_chance:
            # Each pass doubles the number of explosions covered.
            run = _scored(_throw(die, exploding=True), score)
            for _ in range((die.throws - 1).bit_length()):
                result = _mixed([result, self.add(result, run)])
                run = self.add(run, run)
            rare = np.minimum(result.at_most, result.at_least) < CUT_OFF
            result = Distribution(result.values[~rare], result.chances[~rare])
        return result

    def pool(self, pool: DicePool) -> Distribution:
        def one(node: Node) -> Distribution:
            if isinstance(node, Die) and adds_dice(node):
                return self.die(node, pool.score)
            return _scored(self.solve(node), pool.score)

        return self.add_all([self.repeat(one(node), count) for node, count in pool.items])

    def hands(self, node: Node, count: int) -> Iterator[tuple[float, Items]]:
        """The dice that end on the table: `count` that did not explode, and any number that did."""
        if not (isinstance(node, Die) and adds_dice(node) and node.explode_chance):
            yield 1.0, [(self.solve(node), count)]
            return
        explodes = node.explode_chance
        last, extra = _throw(node, exploding=False), _throw(node, exploding=True)
        log_chance = count * math.log1p(-explodes)
        for extras in itertools.count():
            self.spend(5e4)
            if log_chance > math.log(CUT_OFF / 100):
                yield math.exp(log_chance), [(last, count), (extra, extras)]
            elif extras > count * explodes / (1 - explodes):
                return
            log_chance += math.log(explodes * (count + extras) / (extras + 1))

    def kept(self, pool: DicePool) -> Distribution:
        options = [list(self.hands(node, count)) for node, count in pool.items if count]
        self.spend(1e5 * math.prod(min(len(option), 100) for option in options[:20]))
        outcomes = []
        for hand in itertools.product(*options):
            best = self.best(pool, [item for _, items in hand for item in items if item[1]])
            outcomes.append(Distribution(best.values, best.chances * math.prod(c for c, _ in hand)))
        return outcomes[0] if len(outcomes) == 1 else _mixed(outcomes)

    def best(self, pool: DicePool, items: Items) -> Distribution:
        """Goes through the values from the best down, placing dice on each until enough are kept."""
        assert pool.keep
        rolled = sum(count for _, count in items)
        if rolled <= 10 and math.prod(roll.values.size**count for roll, count in items) <= FEW_WAYS:
            self.spend(1e5)
            return _best_by_listing(pool, [roll for roll, count in items for _ in range(count)])
        wanted = pool.keep.kept(rolled)
        self.spend(100 * len(items) * sum(roll.values.size for roll, _ in items))
        step = -1 if pool.keep.highest else 1
        # A plain `np.unique` imports `numpy.ma`, which takes longer than most rolls.
        values = np.unique(np.concatenate([roll.values for roll, _ in items]), return_counts=True)[0][::step]
        chances = np.zeros((len(items), values.size))
        for row, (roll, _) in zip(chances, items, strict=True):
            row[::step][values[::step].searchsorted(roll.values)] = roll.chances
        no_better = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
        if wanted == 1:
            all_no_better = np.prod((no_better / no_better[:, :1]) ** [[n] for _, n in items], axis=0)
            return Distribution.of(pool.score(values), -np.diff(all_no_better, append=0.0))
        scores = pool.score(values)
        least = int(scores.min())
        width = wanted * (int(scores.max()) - least) + 1
        states = math.prod(min(count + 1, wanted) for _, count in items[:40])
        states = min(states, math.comb(wanted - 1 + len(items), len(items)))
        moves = int(np.count_nonzero(chances, axis=1) @ [min(count + 1, wanted) for _, count in items])
        self.spend(states * moves * (1500 + width) / 2, width * states)
        done = np.zeros(2 * width)
        placed = {(0,) * len(items): np.eye(1, width)[0]}  # dice placed from each item: their sum
        for place, score in enumerate((scores - least).tolist()):
            for i, (_, count) in enumerate(items):
                if not chances[i, place]:
                    continue
                here = min(1.0, float(chances[i, place] / no_better[i, place]))
                before, placed = placed, {}
                for state, sums in before.items():
                    missing = wanted - sum(state)
                    odds = _binomial(count - state[i], here)
                    self.spend(300 * len(odds))
                    done[missing * score : missing * score + width] += sums * sum(odds[missing:])
                    for k, chance in enumerate(odds[:missing]):
                        if chance:
                            after = (*state[:i], state[i] + k, *state[i + 1 :])
                            if after not in placed:
                                placed[after] = np.zeros(width)
                            placed[after][k * score :] += chance * sums[: width - k * score]
        found = done.nonzero()[0]
        return Distribution(found + wanted * least, done[found])


@lru_cache(maxsize=256)
def solve(node: Node) -> Distribution:
    roll = _Solver().solve(node)
    return Distribution(roll.values, roll.chances / roll.chances.sum())

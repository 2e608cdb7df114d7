"""`defend = "optimal"`: the choice of pool that lasts most attacks, by dynamic programming."""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.expression import Dice
from yarps_sim.games.eldritch.combat.kit import Outlook

MOST_CELLS = 12_000_000
HORIZON = 2_000  # attacks; armour that stops almost everything would otherwise never let the sums settle
SETTLED = 1e-10


def _code(pools: Ints, radix: int) -> Ints:
    """Encode each state as one number. The pools must be sorted along the first axis."""
    code: Ints = np.tensordot(radix ** np.arange(len(pools))[::-1], pools, 1)
    return code


@dataclass(frozen=True, eq=False)
class Policy:
    codes: Ints
    radix: int
    threats: Ints
    chosen: Ints  # what the chosen pool holds: (pools, threat, Toughness)

    def choose(self, threat: Ints, toughness: Ints, *pools: Ints) -> Ints:
        state = self.codes.searchsorted(_code(np.sort(np.broadcast_arrays(*pools), axis=0), self.radix))
        roll = np.minimum(self.threats.searchsorted(threat), self.threats.size - 1)
        chosen: Ints = self.chosen[state, roll, np.maximum(toughness, 0)]
        return chosen


def _threats(dice: Dice) -> Distribution:
    return Distribution.of(np.maximum(dice.distribution.values, 0), dice.distribution.chances)


def check_size(outlook: Outlook) -> None:
    pools, toughness = outlook.pools, outlook.toughness
    count = min(math.prod(pool + 1 for pool in pools), math.comb(max(pools) + len(pools), len(pools)))
    cells = count * (max(0, outlook.threat.bounds[1]) + 1) * (toughness + 1)
    if cells > MOST_CELLS or toughness > 500:
        raise TooLarge('these pools are too large for defend = "optimal". Use "largest", which is close to it.')


@lru_cache(maxsize=8)
def best_policy(known: Outlook) -> Policy:
    """Solve for the best pool in each state. It may be an empty one, so that armour takes a small threat."""
    armour, pools, toughness = known.armour, known.pools, known.toughness
    sizes, radix = sorted(pools), max(pools) + 1
    rising = itertools.combinations_with_replacement(range(radix), len(sizes))
    states = np.array([state for state in rising if all(map(int.__le__, state, sizes))]).T
    codes, threat = _code(states, radix), _threats(known.threat)

    # Choices from the largest pool down, so that equal choices fall to the largest.
    held = states[::-1, :, None]
    after, passing = [], []
    for place in reversed(range(len(sizes))):
        left = np.repeat(states[:, :, None], threat.values.size, axis=2)
        taken = np.minimum(left[place], threat.values)
        left[place] -= taken
        after.append(codes.searchsorted(_code(np.sort(left, axis=0), radix)))
        passing.append(threat.values - taken)

    # wounds[t after, passing, t before]: the chance of that loss of Toughness.
    most, levels = int(threat.values[-1]) + 1, np.arange(toughness + 1)
    wounds = np.zeros((toughness + 1, most, toughness + 1))
    reaching = np.arange(most)[:, None]
    for value, chance in zip(armour.distribution.values.clip(0), armour.distribution.chances, strict=True):
        wounds[np.maximum(levels - reaching + np.minimum(reaching, value), 0), reaching, levels] += chance

    lasts, rows = np.zeros((codes.size, toughness + 1)), np.array(after) * most + np.array(passing)
    totals = states.sum(axis=0)
    outlook = np.zeros((codes.size, most, toughness + 1))  # `lasts` after that much reaches the armour
    chosen_pool = np.zeros((codes.size, threat.values.size, toughness + 1), np.int32)
    for total in np.unique(totals):  # pools only shrink, so smaller totals are solved first
        level = (totals == total).nonzero()[0]
        for _ in range(HORIZON):  # a state leads to itself when an empty pool is chosen
            options = outlook.reshape(-1, toughness + 1)[rows[:, level]]
            best = options.max(axis=0)
            value = (1 + np.einsum("x,sxt->st", threat.chances, best)) * (levels > 0)
            change = np.abs(value - lasts[level]).max()
            lasts[level], outlook[level] = value, np.tensordot(value, wounds, 1)
            if change < SETTLED:
                break
        pick = (options >= best - 10 * SETTLED).argmax(axis=0)
        chosen_pool[level] = held[pick, level[:, None, None], 0]
    return Policy(codes, radix, threat.values, chosen_pool)

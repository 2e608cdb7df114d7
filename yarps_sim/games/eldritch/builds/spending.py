"""Listing the ways in which a budget can be spent on abilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.games.eldritch.builds.relevant_abilities import RelevantAbilities, bought_parent
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import DIE_RANKS, Abilities, AbilityPath

SAMPLE = 30_000
MOST_LEGAL, MOST_BUILDS = 1_500_000, 400_000
UNAFFORDABLE = 2**40
Raised = dict[AbilityPath, int]  # dice above those that he has


@dataclass(frozen=True)
class Ladder:
    """Ways to spend on one ability, or on all the spare ones of a branch. Each is dearer and better than the last."""

    rungs: list[tuple[int, Raised]]  # the first costs nothing
    steps: list[tuple[str, str]]  # the name of each rung after the first
    needs: AbilityPath | None = None  # a parent that he must buy first
    may_hurt: bool = False


class Spendings(NamedTuple):
    rungs: Ints  # a row for each way to spend, and a column for each ladder
    legal: int  # how many ways there are, counting those that leave points unspent
    complete: bool


def _rungs(path: AbilityPath, abilities: Abilities, rules: EldritchRules) -> list[tuple[int, Raised]]:
    prices, die = dict(zip(DIE_RANKS, rules.prices(path), strict=True)), abilities.die(*path)
    paid = prices[die] if path in abilities.dice else 0
    return [(0, {}), *((price - paid, {path: sides}) for sides, price in prices.items() if sides > die)]


def _cheapest_sums(
    paths: Sequence[AbilityPath], abilities: Abilities, budget: int, rules: EldritchRules
) -> list[tuple[int, Raised]]:
    """The cheapest way to buy each total of dice, for abilities that count only by their total."""
    ways: list[tuple[int, Raised]] = [(0, {})]
    for top in [path for path in reversed(paths) if path[:-1] not in paths]:  # of equals, the last tried stays
        for path in (path for path in paths if path[: len(top)] == top):
            cheapest: dict[tuple[int, bool], tuple[int, Raised]] = {}
            for spent, raised in ways:
                can_buy = path == top or abilities.die(*top) or top in raised
                for cost, die in _rungs(path, abilities, rules) if can_buy else [(0, {})]:
                    both = raised | die
                    key = _added(both, abilities), top in both
                    if spent + cost < cheapest.get(key, (budget + 1,))[0]:
                        cheapest[key] = spent + cost, both
            ways = list(cheapest.values())
    rungs: list[tuple[int, Raised]] = [(0, {})]
    for cost, raised in sorted(ways, key=lambda way: (way[0], -_added(way[1], abilities))):
        if _added(raised, abilities) > _added(rungs[-1][1], abilities):
            rungs.append((cost, raised))
    return rungs


def _added(raised: Raised, abilities: Abilities) -> int:
    return sum(die - abilities.die(*path) for path, die in raised.items())


def ladders_of(relevant: RelevantAbilities, budget: int) -> dict[object, Ladder]:
    """A ladder for each ability that counts, and one for each branch's spare abilities. Parents come first."""
    abilities, rules = relevant.abilities, relevant.rules

    def lacks(path: AbilityPath) -> AbilityPath | None:
        parent = bought_parent(path)
        return parent if parent and not abilities.die(*parent) else None

    alone, ladders = list(relevant.paths), dict[object, Ladder]()
    together = {branch: relevant.spare(branch) for branch in relevant.branches}
    for spare in together.values():
        alone += [path for path in spare if relevant.may_hurt(path) or (len(path) > 2 and path[:-1] in relevant.paths)]
    for path in alone:
        rungs = _rungs(path, abilities, rules)
        steps = [(path[-1], f"D{raised[path]}") for _, raised in rungs[1:]]
        ladders[path] = Ladder(rungs, steps, lacks(path), relevant.may_hurt(path))
    for branch, spare in together.items():
        if rest := [path for path in spare if path not in alone]:
            rungs = _cheapest_sums(rest, abilities, budget, rules)
            steps = [(f"others under {branch[-1]}", f"+{_added(raised, abilities)}") for _, raised in rungs[1:]]
            ladders["spare", branch] = Ladder(rungs, steps, lacks(rest[0]))
    return ladders


def _some(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.random.SFC64(0).random_raw(len(rows)).argsort(kind="stable")[:most]]


def ways_to_spend(ladders: dict[object, Ladder], budget: int) -> Spendings:
    """Every way to spend until nothing more is worth having, or a sample if there are too many."""
    prices = [np.array([*(cost for cost, _ in ladder.rungs), UNAFFORDABLE]) for ladder in ladders.values()]
    parents = [list(ladders).index(ladder.needs) if ladder.needs else None for ladder in ladders.values()]
    harmless = [column for column, ladder in enumerate(ladders.values()) if not ladder.may_hurt]

    def next_price(rows: Ints, column: int) -> Ints:
        price: Ints = np.diff(prices[column])[rows[:, column]]
        return price if parents[column] is None else np.where(rows[:, parents[column]], price, UNAFFORDABLE)

    def climb(rows: Ints, column: int) -> Ints:
        """Move each row that can afford it one rung up a ladder, in place. Give a mask of those rows."""
        price = next_price(rows, column)
        able: Ints = price <= rows[:, -1]
        rows[:, column] += able
        rows[:, -1] -= np.where(able, price, 0).astype(rows.dtype)
        return able

    # A row has a rung of each ladder, and last the points that are left.
    rows, complete = np.array([[0] * len(ladders) + [budget]], np.int16 if budget < 2**15 else np.int32), True
    for column in range(len(ladders)):
        found = [rows]
        while len(found[-1]):
            higher = found[-1].copy()
            found.append(higher[climb(higher, column)])
        rows = np.concatenate(found)
        complete &= len(rows) <= MOST_LEGAL
        rows = _some(rows, MOST_LEGAL if complete else SAMPLE)
    legal = len(rows)
    topping_up = not complete
    while topping_up:  # a sample is topped up, each ladder in its turn
        topping_up = sum(climb(rows, column).sum() for column in harmless) > 0
    for column in harmless:
        rows = rows[next_price(rows, column) > rows[:, -1]]
    complete &= len(rows) <= MOST_BUILDS
    return Spendings((rows if complete else _some(rows, SAMPLE))[:, :-1], legal, complete)

"""What points can buy for an Eldritch fight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, get
from yarps_sim.fighting.hooks import Hook
from yarps_sim.games.eldritch.abilities import ARCANUM, BASICS, DIE_RANKS, Abilities, Path
from yarps_sim.games.eldritch.attacks import bonuses
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet import EldritchSheet, points_of, pools_of, read_sheet
from yarps_sim.games.eldritch.useful import Useful, bought_parent
from yarps_sim.games.game import Build, Market, Purchase

SAMPLE = 30_000
MOST_LEGAL, MOST_BUILDS = 1_500_000, 400_000
UNAFFORDABLE = 2**40
Raised = dict[Path, int]  # dice above those that he has


@dataclass(frozen=True)
class Ladder:
    """Ways to spend on one ability, or on all the spare ones of a branch. Each is dearer and better than the last."""

    rungs: list[tuple[int, Raised]]  # the first costs nothing
    steps: list[tuple[str, str]]  # the name of each rung after the first
    needs: Path | None = None  # a parent that he must buy first
    may_hurt: bool = False


def _label(path: Path, die: int) -> str:
    return f"{path[-1]} D{die}"


def _rungs(path: Path, own: Abilities, rules: EldritchRules) -> list[tuple[int, Raised]]:
    prices, die = dict(zip(DIE_RANKS, rules.prices(path), strict=True)), own.die(*path)
    paid = prices[die] if path in own.dice else 0
    return [(0, {}), *((price - paid, {path: sides}) for sides, price in prices.items() if sides > die)]


def purchases(entry: Table, rules: EldritchRules) -> Iterator[Purchase]:
    sheet = read_sheet(entry, rules, ())
    own, useful = sheet.abilities, Useful(sheet, rules)
    paths = [*useful.paths, ("Willpower",), *own.dice]
    for branch in useful.branches:  # the cheapest of the new ones stands for them all
        new = [path for path in useful.spare(branch) if not own.die(*path) and own.die(*path[:-1])]
        paths += sorted(new, key=lambda path: rules.prices(path)[0])[:1]
    for path in dict.fromkeys(paths):
        die = own.die(*path)
        if die < DIE_RANKS[-1] and (len(path) == 1 or own.die(*path[:-1])):
            step = next(sides for sides in DIE_RANKS if sides > die)
            name = _label(path, step) if die else f"{_label(path, step)} (new)"
            yield Purchase(name, {"abilities": {" > ".join(path): f"D{step}"}})
    worn = get(entry, "armour", "none")
    for name, dice in rules.armour.items():
        if dice != sheet.armour and name != find(str(worn), rules.armour):
            yield Purchase(f"armour {name}", {"armour": name}, gear=True)
    for name in rules.weapons if sheet.weapon and get(entry, "attack") is None else ():
        if name != sheet.weapon:
            yield Purchase(f"weapon {name}", {"weapon": name}, gear=True)


def _cheapest_sums(
    paths: Sequence[Path], own: Abilities, budget: int, rules: EldritchRules
) -> list[tuple[int, Raised]]:
    """Spare abilities count only by the sum of their dice, so each sum is bought in its cheapest way."""
    ways: list[tuple[int, Raised]] = [(0, {})]
    for top in [path for path in reversed(paths) if path[:-1] not in paths]:  # of equals, the last tried stays
        for path in (path for path in paths if path[: len(top)] == top):
            cheapest: dict[tuple[int, bool], tuple[int, Raised]] = {}
            for spent, raised in ways:
                can_buy = path == top or own.die(*top) or top in raised
                for cost, die in _rungs(path, own, rules) if can_buy else [(0, {})]:
                    both = raised | die
                    key = _added(both, own), top in both
                    if spent + cost < cheapest.get(key, (budget + 1,))[0]:
                        cheapest[key] = spent + cost, both
            ways = list(cheapest.values())
    rungs: list[tuple[int, Raised]] = [(0, {})]
    for cost, raised in sorted(ways, key=lambda way: (way[0], -_added(way[1], own))):
        if _added(raised, own) > _added(rungs[-1][1], own):
            rungs.append((cost, raised))
    return rungs


def _added(raised: Raised, own: Abilities) -> int:
    return sum(die - own.die(*path) for path, die in raised.items())


def _ladders(useful: Useful, budget: int) -> dict[object, Ladder]:
    """Parents first."""
    own, rules = useful.own, useful.rules

    def lacks(path: Path) -> Path | None:
        parent = bought_parent(path)
        return parent if parent and not own.die(*parent) else None

    alone, ladders = list(useful.paths), dict[object, Ladder]()
    together = {branch: useful.spare(branch) for branch in useful.branches}
    for spare in together.values():
        alone += [path for path in spare if useful.may_hurt(path) or (len(path) > 2 and path[:-1] in useful.paths)]
    for path in alone:
        rungs = _rungs(path, own, rules)
        steps = [(path[-1], f"D{raised[path]}") for _, raised in rungs[1:]]
        ladders[path] = Ladder(rungs, steps, lacks(path), useful.may_hurt(path))
    for branch, spare in together.items():
        if rest := [path for path in spare if path not in alone]:
            rungs = _cheapest_sums(rest, own, budget, rules)
            steps = [(f"others under {branch[-1]}", f"+{_added(raised, own)}") for _, raised in rungs[1:]]
            ladders["spare", branch] = Ladder(rungs, steps, lacks(rest[0]))
    return ladders


def _some(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.random.SFC64(0).random_raw(len(rows)).argsort(kind="stable")[:most]]


def _spendings(ladders: dict[object, Ladder], budget: int) -> tuple[Ints, int, bool]:
    """The ways to spend until nothing more is worth having, as a rung of each ladder; how many are legal; if all.

    The last column of a row holds the points that are left.
    """
    prices = [np.array([*(cost for cost, _ in own.rungs), UNAFFORDABLE]) for own in ladders.values()]
    parents = [list(ladders).index(own.needs) if own.needs else None for own in ladders.values()]
    harmless = [column for column, own in enumerate(ladders.values()) if not own.may_hurt]

    def next_price(rows: Ints, column: int) -> Ints:
        price: Ints = np.diff(prices[column])[rows[:, column]]
        return price if parents[column] is None else np.where(rows[:, parents[column]], price, UNAFFORDABLE)

    def climb(rows: Ints, column: int) -> Ints:
        """Raises in place those that can afford it, and says which."""
        price = next_price(rows, column)
        able: Ints = price <= rows[:, -1]
        rows[:, column] += able
        rows[:, -1] -= np.where(able, price, 0).astype(rows.dtype)
        return able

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
    return (rows if complete else _some(rows, SAMPLE))[:, :-1], legal, complete


def market(
    budget: int, kept: Table, rules: EldritchRules, hooks: Sequence[Hook], foes: Sequence[EldritchSheet], series: bool
) -> Market:
    """Kept abilities are a floor."""
    base = read_sheet(kept, rules, hooks)
    if not base.weapon:
        raise InputError("builds need a weapon, whose chain the points can buy.")
    if base.points > budget:
        return Market([], 0, True, [], ())
    weapon, enemies = rules.weapons[base.weapon], foes or [base]
    useful = Useful(base, rules, enemies)
    ladders = _ladders(useful, budget - base.points)
    spendings, legal, complete = _spendings(ladders, budget - base.points)
    # Where every attack is answered by the same pools, it does not matter which of them is which.
    alike = len({foe.attack.details.pools for foe in enemies}) == 1 and not hooks
    alike &= not any(
        own.spells or own.kit.disarms or own.conduct.traits or len(own.conduct.every_attack) > 1
        for own in (base, *enemies)
    )
    others = {key: value for key, value in kept.items() if not find(key, ["abilities"])}
    builds: dict[tuple[int, ...], Build] = {}
    for rungs in spendings.tolist():
        raised = {p: die for own, n in zip(ladders.values(), rungs, strict=True) for p, die in own.rungs[n][1].items()}
        own = Abilities({**base.abilities.dice, **raised})
        pools, chain = pools_of(own, weapon, rules), (*own.chain(weapon.chain), 0, 0, 0)[:3]
        strengths = [
            *(chain if hooks or base.conduct.traits else sorted(chain)),
            *bonuses(own, weapon, rules),
            *(
                sorted(pools[pool] for pool in POOLS if pool in enemies[0].attack.details.pools)
                if alike
                else (pools[pool] for pool in POOLS)
            ),
            pools["toughness"],
            own.die("Reflexes"),
        ]
        strengths += [pools[pool] for pool in ("resilience", "spell_points") if hooks or pool in useful.formulas]
        strengths += [own.die(*path) for path in useful.scripted]
        if series:
            strengths.append(own.die("Endurance"))
        if base.spells:
            strengths += [own.die(*path) for path in useful.paths if path[:1] == ARCANUM]
        if tuple(strengths) in builds:
            continue
        steps = [step for ladder, n in zip(ladders.values(), rungs, strict=True) for step in ladder.steps[:n]]
        name = ", ".join(_label(path, die) for path, die in raised.items()) or "nothing bought"
        entry = {**others, "abilities": {" > ".join(path): f"D{die}" for path, die in own.dice.items()}}
        builds[tuple(strengths)] = Build(name, entry, points_of(own, rules), tuple(steps), tuple(strengths))
    offered = list(dict.fromkeys(step for build in builds.values() for step in build.bought))
    of_weapons = {own.chain[0] for own in rules.weapons.values()}
    useless = [name for name in BASICS if (name,) not in useful.paths and not find(name, of_weapons)]
    return Market(list(builds.values()), legal, complete, offered, () if hooks else tuple(useless))

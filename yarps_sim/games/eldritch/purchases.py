"""What points can buy for an Eldritch fight."""

from collections.abc import Iterator, Sequence

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.eldritch.abilities import ANYWHERE, ARCANUM, DIE_RANKS, SHIELD, Abilities, Path
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet import EldritchSheet, bonuses, points_of, pools_of, price_list, read_sheet
from yarps_sim.games.game import Build, Market, Purchase

BODY = ("Reflexes", "Agility", "Speed", "Endurance", "Resistance")
SAMPLE = 30_000
SHIELD_MASTERY = (*SHIELD, "Shield mastery")
MOST_LEGAL, MOST_BUILDS = 1_500_000, 400_000


def useful(sheet: EldritchSheet, rules: EldritchRules) -> list[Path]:
    """What feeds his attack or a pool, parents first."""
    own, known = sheet.abilities, rules.known_paths
    chain = rules.weapons[sheet.weapon].chain if sheet.weapon else ()
    paths = [known[tuple(map(fold, chain[:tier]))] for tier in range(1, len(chain) + 1)]
    paths += [("Melee",), SHIELD, next((path for path, _ in own.under(*SHIELD)), SHIELD_MASTERY)]
    paths += [(name,) for name in BODY]
    paths += [next((path for path in own.dice if path[-1] == name), usual) for name, usual in ANYWHERE.items()]
    if sheet.spells:
        paths += [("Willpower",), ARCANUM, *(path for path, _ in own.under(*ARCANUM))]
    return list(dict.fromkeys(paths))


def prices_of(path: Path, rules: EldritchRules) -> list[int]:
    return list(getattr(rules.costs, price_list(path)))


def _useful(sheet: EldritchSheet, rules: EldritchRules) -> list[Path]:
    own, known, paths = sheet.abilities, rules.known_paths, useful(sheet, rules)
    # Other Melee specializations feed Weaponry alone. One stands for them all.
    spare = [p for p in known.values() if p[0] == "Melee" and len(p) == 2 and p not in paths and not own.die(*p)]
    return paths + spare[:1]


def _label(path: Path, die: int) -> str:
    return f"{path[-1]} D{die}"


def purchases(entry: Table, rules: EldritchRules) -> Iterator[Purchase]:
    sheet = read_sheet(entry, rules, ())
    own = sheet.abilities
    for path in dict.fromkeys([*_useful(sheet, rules), ("Willpower",), *own.dice]):
        die = own.die(*path)
        if die < DIE_RANKS[-1] and (len(path) == 1 or own.die(*path[:-1])):
            step = next(sides for sides in DIE_RANKS if sides > die)
            yield Purchase(_label(path, step) + " (new)" * (not die), {"abilities": {" > ".join(path): f"D{step}"}})
    worn = get(entry, "armour", "none")
    for name, dice in rules.armour.items():
        if dice != sheet.armour and name != find(str(worn), rules.armour):
            yield Purchase(f"armour {name}", {"armour": name}, gear=True)
    for name in rules.weapons if sheet.weapon and get(entry, "attack") is None else ():
        if name != sheet.weapon:
            yield Purchase(f"weapon {name}", {"weapon": name}, gear=True)


def _some(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.random.SFC64(0).random_raw(len(rows)).argsort(kind="stable")[:most]]


def _spendings(base: Abilities, paths: list[Path], budget: int, rules: EldritchRules) -> tuple[Ints, int, bool]:
    """The ways to spend until nothing more is affordable, as the die of each path; how many are legal; if all."""
    sides = np.array([0, *DIE_RANKS])
    floor = sides.searchsorted([base.die(*path) for path in paths])
    prices = np.array([[0, *getattr(rules.costs, price_list(path)), 2**40] for path in paths])
    prices -= prices[np.arange(len(paths)), floor][:, None]
    parents = [paths.index(path[:-1]) if path[:-1] in paths else None for path in paths]
    columns = np.arange(len(paths))

    def can_raise(levels: Ints, column: int, steps: int = 1) -> Ints:
        spare = budget - prices[columns, levels].sum(axis=1) + prices[column, levels[:, column]]
        able: Ints = prices[column, np.minimum(levels[:, column] + steps, len(sides))] <= spare
        return able if parents[column] is None else able & (levels[:, parents[column]] > 0)

    levels, complete = floor[None].astype(np.int8), True
    for column in columns.tolist():
        raised = [levels[can_raise(levels, column, n)] + np.int8(n) * (columns == column) for n in range(1, len(sides))]
        levels = np.concatenate([levels, *raised])
        complete &= len(levels) <= MOST_LEGAL
        levels = _some(levels, MOST_LEGAL if complete else SAMPLE)
    legal = len(levels)
    for column in columns.tolist() * (0 if complete else len(DIE_RANKS)):  # a sample is topped up
        levels[:, column] += can_raise(levels, column)
    spent = levels[~np.any([can_raise(levels, column) for column in columns.tolist()], axis=0)]
    complete &= len(spent) <= MOST_BUILDS
    return sides[spent if complete else _some(spent, SAMPLE)], legal, complete


def market(
    budget: int, kept: Table, rules: EldritchRules, hooks: Sequence[Hook], foes: Sequence[EldritchSheet], series: bool
) -> Market:
    """Kept abilities are a floor."""
    base = read_sheet(kept, rules, hooks)
    if not base.weapon:
        raise InputError("builds need a weapon, whose chain the points can buy.")
    if base.points > budget:
        return Market([], 0, True, [], ())
    weapon, paths = rules.weapons[base.weapon], _useful(base, rules)
    spendings, legal, complete = _spendings(base.abilities, paths, budget - base.points, rules)
    # Where every attack is answered by the same pools, it does not matter which of them is which.
    enemies = foes or [base]
    alike = len({foe.attack.pools for foe in enemies}) == 1 and not hooks
    alike &= not any(own.spells or (own.grip and own.grip.disarms) for own in (base, *enemies))
    resisted = any(foe.spells for foe in enemies) or bool(hooks)
    others = {key: value for key, value in kept.items() if not find(key, ["abilities"])}
    builds: dict[tuple[int, ...], Build] = {}
    for dice in spendings.tolist():
        raised = {path: die for path, die in zip(paths, dice, strict=True) if die > base.abilities.die(*path)}
        own = Abilities({**base.abilities.dice, **raised})
        pools, chain = pools_of(own, weapon, rules), (*own.chain(weapon.chain), 0, 0, 0)[:3]
        strengths = [
            *(chain if hooks else sorted(chain)),
            *bonuses(own, weapon, rules),
            *(sorted(pools[pool] for pool in enemies[0].attack.pools) if alike else (pools[pool] for pool in POOLS)),
            *(pools["toughness"], own.die("Reflexes"), pools["resilience"] * resisted, own.die("Endurance") * series),
            *(own.die(*path) for path in paths if base.spells and path[0] in ("Arcanum", "Willpower")),
        ]
        if tuple(strengths) in builds:
            continue
        steps = [(p[-1], f"D{n}") for p, die in raised.items() for n in DIE_RANKS if base.abilities.die(*p) < n <= die]
        name = ", ".join(_label(path, die) for path, die in raised.items()) or "nothing bought"
        entry = {**others, "abilities": {" > ".join(path): f"D{die}" for path, die in own.dice.items()}}
        builds[tuple(strengths)] = Build(name, entry, points_of(own, rules), tuple(steps), tuple(strengths))
    offered = list(dict.fromkeys(step for build in builds.values() for step in build.bought))
    return Market(
        list(builds.values()), legal, complete, offered, () if base.spells or resisted else ("Willpower", "Arcanum")
    )

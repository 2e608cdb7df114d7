"""What points can buy for an Eldritch fight."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import Build, Market, Purchase
from yarps_sim.games.eldritch.builds.relevant_abilities import RelevantAbilities
from yarps_sim.games.eldritch.builds.spending import Ladder, Raised, ladders_of, ways_to_spend
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import ARCANUM, BASICS, DIE_RANKS, SHIELD, Abilities, AbilityPath
from yarps_sim.games.eldritch.sheet.attacks import bonuses, with_bonus
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.pools import points_of, pools_of
from yarps_sim.games.eldritch.sheet.reading import read_sheet


def _label(path: AbilityPath, die: int) -> str:
    return f"{path[-1]} D{die}"


def purchases(entry: Table, rules: EldritchRules) -> Iterator[Purchase]:
    sheet = read_sheet(entry, rules, ())
    abilities, relevant = sheet.abilities, RelevantAbilities(sheet, rules)
    paths = [*relevant.paths, ("Willpower",), *abilities.dice]
    for branch in relevant.branches:  # the cheapest of the new ones stands for them all
        new = [path for path in relevant.spare(branch) if not abilities.die(*path) and abilities.die(*path[:-1])]
        paths += sorted(new, key=lambda path: rules.prices(path)[0])[:1]
    for path in dict.fromkeys(paths):
        die = abilities.die(*path)
        if die < DIE_RANKS[-1] and (len(path) == 1 or abilities.die(*path[:-1])):
            step = next(sides for sides in DIE_RANKS if sides > die)
            name = _label(path, step) if die else f"{_label(path, step)} (new)"
            yield Purchase(name, {"abilities": {" > ".join(path): f"D{step}"}})
    worn = get(entry, "armour", "none")
    for name, dice in rules.armour.items():
        if with_bonus(dice, rules.armour_bonus) != sheet.armour and name != find(str(worn), rules.armour):
            yield Purchase(f"armour {name}", {"armour": name}, gear=True)
    for name in rules.weapons if sheet.weapon and get(entry, "attack") is None else ():
        if name != sheet.weapon:
            yield Purchase(f"weapon {name}", {"weapon": name}, gear=True)


def _pools_are_alike(base: EldritchSheet, enemies: Sequence[EldritchSheet], hooks: Sequence[Hook]) -> bool:
    """Whether the pools are interchangeable, because the same ones answer every attack."""
    if hooks or len({foe.attack.details.pools for foe in enemies}) > 1:
        return False
    return not any(
        sheet.spells or sheet.kit.disarms or sheet.conduct.traits or len(sheet.conduct.every_attack) > 1
        for sheet in (base, *enemies)
    )


def _raised(ladders: Sequence[Ladder], rungs: Sequence[int]) -> Raised:
    return {path: die for ladder, n in zip(ladders, rungs, strict=True) for path, die in ladder.rungs[n][1].items()}


def _for_each(
    base: Abilities,
    ladders: Sequence[Ladder],
    spendings: Ints,
    reads: Sequence[AbilityPath],
    numbers: Callable[[Abilities], Sequence[int]],
) -> Ints:
    """A row of `numbers` for each spending. They depend only on the trees of the abilities that they read.

    Spendings are far more than the ways to buy those few trees, so each way is worked out once.
    """
    trees, names = {fold(path[0]) for path in reads}, {path[-1] for path in reads}
    way: Ints = np.zeros(len(spendings), np.int64)
    for column, ladder in enumerate(ladders):
        if any(fold(path[0]) in trees or path[-1] in names for _, raised in ladder.rungs for path in raised):
            way = np.unique(way * len(ladder.rungs) + spendings[:, column], return_inverse=True)[1]
    examples = spendings[np.unique(way, return_index=True)[1]].tolist()
    found: Ints = np.array([numbers(Abilities({**base.dice, **_raised(ladders, rungs)})) for rungs in examples], int)
    return found[way]


def market(
    budget: int,
    kept: Table,
    rules: EldritchRules,
    hooks: Sequence[Hook],
    refunds: bool,
    foes: Sequence[EldritchSheet],
    series: bool,
) -> Market:
    """List the builds that a budget can buy. Abilities in `kept` can be raised, but not lowered."""
    if refunds:
        raise InputError("Eldritch has no refunds.")
    base = read_sheet(kept, rules, hooks)
    if not base.weapon:
        raise InputError("builds need a weapon, whose chain the points can buy.")
    if base.points > budget:
        return Market([], 0, True, [], ())
    weapon, enemies = rules.weapons[base.weapon], foes or [base]
    relevant = RelevantAbilities(base, rules, enemies)
    ladders = ladders_of(relevant, budget - base.points)
    spendings, legal, complete = ways_to_spend(ladders, budget - base.points)
    alike = _pools_are_alike(base, enemies, hooks)

    in_order = list(ladders.values())
    for_each = partial(_for_each, base.abilities, in_order, spendings)

    def attack(abilities: Abilities) -> list[int]:
        chain = (*abilities.chain(weapon.chain), 0, 0, 0)[:3]
        return [*(chain if hooks or base.conduct.traits else sorted(chain)), *bonuses(abilities, weapon, rules)]

    def pool(name: str) -> Ints:
        reads = [*rules.formulas[name].abilities, *([SHIELD] if name in ("weaponry", "deflect") else [])]
        return for_each(reads, lambda abilities: [pools_of(abilities, weapon, rules)[name]])

    def die(path: AbilityPath) -> Ints:
        return for_each([path], lambda abilities: [abilities.die(*path)])

    # The numbers that count in this fight, with a row for each spending. For each, more is better.
    active = [pool(name) for name in POOLS if not alike or name in enemies[0].attack.details.pools]
    columns = [for_each([weapon.chain], attack), *([np.sort(np.hstack(active))] if alike and active else active)]
    columns += [pool("toughness"), die(("Reflexes",))]
    columns += [pool(name) for name in ("resilience", "spell_points") if hooks or name in relevant.formulas]
    columns += map(die, relevant.scripted)
    columns += [die(path) for chain in relevant.chains[1:] for path in chain]
    if series:
        columns += map(die, rules.death_formula.abilities)
    if base.spells:
        columns += [die(path) for path in relevant.paths if path[:1] == ARCANUM]

    others = {key: value for key, value in kept.items() if not find(key, ["abilities"])}
    builds: dict[tuple[int, ...], Build] = {}
    for row, strengths in enumerate(map(tuple, np.hstack(columns).tolist())):
        if strengths in builds:
            continue
        rungs = spendings[row].tolist()
        raised = _raised(in_order, rungs)
        abilities = Abilities({**base.abilities.dice, **raised})
        steps = [step for ladder, n in zip(in_order, rungs, strict=True) for step in ladder.steps[:n]]
        name = ", ".join(_label(path, die) for path, die in raised.items()) or "nothing bought"
        entry = {**others, "abilities": {" > ".join(path): f"D{die}" for path, die in abilities.dice.items()}}
        builds[strengths] = Build(name, entry, points_of(abilities, rules), tuple(steps), strengths)
    offered = list(dict.fromkeys(step for build in builds.values() for step in build.bought))
    of_weapons = {other.chain[0] for other in rules.weapons.values()}
    useless = [name for name in BASICS if (name,) not in relevant.paths and not find(name, of_weapons)]
    held = tuple(path[-1] for path in base.abilities.dice)
    return Market(list(builds.values()), legal, complete, offered, () if hooks else tuple(useless), held)

"""What points can buy for an Eldritch fight."""

from collections.abc import Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, get
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import Build, Market, Purchase
from yarps_sim.games.eldritch.builds.relevant_abilities import Useful
from yarps_sim.games.eldritch.builds.spending import ladders_of, ways_to_spend
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import ARCANUM, BASICS, DIE_RANKS, Abilities, Path
from yarps_sim.games.eldritch.sheet.attacks import bonuses
from yarps_sim.games.eldritch.sheet.reading import EldritchSheet, points_of, pools_of, read_sheet


def _label(path: Path, die: int) -> str:
    return f"{path[-1]} D{die}"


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


def _pools_are_alike(base: EldritchSheet, enemies: Sequence[EldritchSheet], hooks: Sequence[Hook]) -> bool:
    """Where every attack is answered by the same pools, it does not matter which of them is which."""
    if hooks or len({foe.attack.details.pools for foe in enemies}) > 1:
        return False
    return not any(
        own.spells or own.kit.disarms or own.conduct.traits or len(own.conduct.every_attack) > 1
        for own in (base, *enemies)
    )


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
    ladders = ladders_of(useful, budget - base.points)
    spendings, legal, complete = ways_to_spend(ladders, budget - base.points)
    alike = _pools_are_alike(base, enemies, hooks)

    def strengths_of(own: Abilities) -> tuple[int, ...]:
        """All his numbers that count in this fight. In each, more is better."""
        pools, chain = pools_of(own, weapon, rules), (*own.chain(weapon.chain), 0, 0, 0)[:3]
        found = list(chain) if hooks or base.conduct.traits else sorted(chain)
        found += bonuses(own, weapon, rules)
        if alike:
            found += sorted(pools[pool] for pool in POOLS if pool in enemies[0].attack.details.pools)
        else:
            found += [pools[pool] for pool in POOLS]
        found += [pools["toughness"], own.die("Reflexes")]
        found += [pools[pool] for pool in ("resilience", "spell_points") if hooks or pool in useful.formulas]
        found += [own.die(*path) for path in useful.scripted]
        if series:
            found.append(own.die("Endurance"))
        if base.spells:
            found += [own.die(*path) for path in useful.paths if path[:1] == ARCANUM]
        return tuple(found)

    others = {key: value for key, value in kept.items() if not find(key, ["abilities"])}
    builds: dict[tuple[int, ...], Build] = {}
    for rungs in spendings.tolist():
        raised = {p: die for own, n in zip(ladders.values(), rungs, strict=True) for p, die in own.rungs[n][1].items()}
        own = Abilities({**base.abilities.dice, **raised})
        strengths = strengths_of(own)
        if strengths in builds:
            continue
        steps = [step for ladder, n in zip(ladders.values(), rungs, strict=True) for step in ladder.steps[:n]]
        name = ", ".join(_label(path, die) for path, die in raised.items()) or "nothing bought"
        entry = {**others, "abilities": {" > ".join(path): f"D{die}" for path, die in own.dice.items()}}
        builds[strengths] = Build(name, entry, points_of(own, rules), tuple(steps), strengths)
    offered = list(dict.fromkeys(step for build in builds.values() for step in build.bought))
    of_weapons = {own.chain[0] for own in rules.weapons.values()}
    useless = [name for name in BASICS if (name,) not in useful.paths and not find(name, of_weapons)]
    return Market(list(builds.values()), legal, complete, offered, () if hooks else tuple(useless))

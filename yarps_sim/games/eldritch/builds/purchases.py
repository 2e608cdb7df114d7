"""What points can buy for an Eldritch fight."""

from collections.abc import Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, get
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import Build, Market, Purchase
from yarps_sim.games.eldritch.builds.relevant_abilities import RelevantAbilities
from yarps_sim.games.eldritch.builds.spending import ladders_of, ways_to_spend
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import ARCANUM, BASICS, DIE_RANKS, Abilities, Path
from yarps_sim.games.eldritch.sheet.attacks import bonuses
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.pools import points_of, pools_of
from yarps_sim.games.eldritch.sheet.reading import read_sheet


def _label(path: Path, die: int) -> str:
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
        if dice != sheet.armour and name != find(str(worn), rules.armour):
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

    def strengths_of(abilities: Abilities) -> tuple[int, ...]:
        """The numbers that count in this fight. For each, more is better."""
        pools, chain = pools_of(abilities, weapon, rules), (*abilities.chain(weapon.chain), 0, 0, 0)[:3]
        found = list(chain) if hooks or base.conduct.traits else sorted(chain)
        found += bonuses(abilities, weapon, rules)
        if alike:
            found += sorted(pools[pool] for pool in POOLS if pool in enemies[0].attack.details.pools)
        else:
            found += [pools[pool] for pool in POOLS]
        found += [pools["toughness"], abilities.die("Reflexes")]
        found += [pools[pool] for pool in ("resilience", "spell_points") if hooks or pool in relevant.formulas]
        found += [abilities.die(*path) for path in relevant.scripted]
        if series:
            found.append(abilities.die("Endurance"))
        if base.spells:
            found += [abilities.die(*path) for path in relevant.paths if path[:1] == ARCANUM]
        return tuple(found)

    others = {key: value for key, value in kept.items() if not find(key, ["abilities"])}
    builds: dict[tuple[int, ...], Build] = {}
    for rungs in spendings.tolist():
        raised = {
            p: die for ladder, n in zip(ladders.values(), rungs, strict=True) for p, die in ladder.rungs[n][1].items()
        }
        abilities = Abilities({**base.abilities.dice, **raised})
        strengths = strengths_of(abilities)
        if strengths in builds:
            continue
        steps = [step for ladder, n in zip(ladders.values(), rungs, strict=True) for step in ladder.steps[:n]]
        name = ", ".join(_label(path, die) for path, die in raised.items()) or "nothing bought"
        entry = {**others, "abilities": {" > ".join(path): f"D{die}" for path, die in abilities.dice.items()}}
        builds[strengths] = Build(name, entry, points_of(abilities, rules), tuple(steps), strengths)
    offered = list(dict.fromkeys(step for build in builds.values() for step in build.bought))
    of_weapons = {other.chain[0] for other in rules.weapons.values()}
    useless = [name for name in BASICS if (name,) not in relevant.paths and not find(name, of_weapons)]
    return Market(list(builds.values()), legal, complete, offered, () if hooks else tuple(useless))

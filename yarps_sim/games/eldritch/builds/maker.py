"""Made-up Eldritch heroes and foes."""

from collections.abc import Sequence
from random import Random
from typing import Any

from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.api.maker import DAY, DUEL, HORDE, HORDE_SIZE, Ability, Advance, Foe, Maker, Role
from yarps_sim.games.api.validation import read_fight_dice
from yarps_sim.games.eldritch.builds.relevant_abilities import RelevantAbilities, bought_parent
from yarps_sim.games.eldritch.knobs import role_knobs
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import DIE_RANKS, Abilities, AbilityPath
from yarps_sim.games.eldritch.sheet.reading import read_sheet

DOUBLING = 12  # notches that double a foe's Toughness
TIER = 20  # points from one power level to the next


def _wears(*armours: str) -> tuple[Table, ...]:
    return tuple({"armour": name} for name in armours)


def _casts(*lists: str) -> tuple[Table, ...]:
    return tuple({"spells": [{"effect": effect} for effect in effects.split()]} for effects in lists)


ROLES = {
    "axeman": Role(
        {"weapon": "axe", "abilities": {"Melee > Axes": "D4"}},
        ("Melee", "Axes", "Axe", "Endurance"),
        (_wears("leather", "chain"),),
    ),
    "swordsman": Role(
        {"weapon": "long sword", "abilities": {"Melee > Swords": "D4"}},
        ("Melee", "Swords", "Long sword"),
        (_wears("hide", "leather", "chain"),),
    ),
    "shieldbearer": Role(
        {"weapon": "spear", "abilities": {"Melee > Spears": "D4", "Melee > Shield": "D4"}},
        ("Melee", "Shield", "Shield mastery", "Endurance"),
        (_wears("chain", "plate"),),
    ),
    "skirmisher": Role(
        {"weapon": "dagger", "abilities": {"Melee > Knives": "D4"}},
        ("Knives", "Dagger", "Reflexes", "Agility", "Combat Reflexes"),
        (_wears("none", "hide"),),
    ),
    "archer": Role(
        {"weapon": "bow", "line": "back", "abilities": {"Ranged > Bows": "D4"}},
        ("Ranged", "Bows", "Bow", "Agility"),
        (_wears("hide", "leather"),),
    ),
    "caster": Role(
        {"weapon": "club", "line": "back", "abilities": {"Arcanum": "D6", "Arcanum > Mystic": "D4"}},
        ("Arcanum", "Mystic", "Mystic mastery", "Willpower"),
        (_wears("none", "hide"), _casts("harm", "restore harm")),
    ),
}


def _ability(path: AbilityPath, relevant: RelevantAbilities, essential: bool) -> Ability:
    abilities, prices = relevant.abilities, relevant.rules.prices(path)
    free = 1 if Abilities({}).die(*path) else 0  # everybody has D4 in a basic ability
    steps = tuple(
        Advance(f"D{die}", price, {"abilities": {" > ".join(path): f"D{die}"}})
        for die, price in zip(DIE_RANKS[free:], prices[free:], strict=True)
    )
    parent = bought_parent(path)
    held = sum(die <= abilities.die(*path) for die in DIE_RANKS[free:])
    place, *alike = (("costs", "each", " > ".join(one)) for one in (path, *relevant.alike(path)))
    unbought = tuple(prices[:free])
    return Ability(path[-1], steps, place, unbought, parent[-1] if parent else None, held, essential, tuple(alike))


def _monster(attack: Sequence[str], bonus: int, hit_points: int, armour: Sequence[str], dice: Random) -> Table:
    return {"attack": f"{dice.choice(attack)}+{bonus}", "hit_points": hit_points, "armour": dice.choice(armour)}


def _life_key(table: Table) -> str:
    return "hit_points" if get(table, "hit_points") else "toughness"


def _tougher(foe: Foe, scale: float) -> Table:
    life, wounded = foe.figures["toughness"], foe.figures["start"].get("toughness")
    if hit_points := get(foe.entry, "hit_points"):
        rolled = read_fight_dice(hit_points)
        if rolled.bounds[0] < rolled.bounds[1]:
            return {"hit_points": f"max(1, round(({rolled}) * {round(100 * scale)} / 100))"}
        # The sheet's figures have been through `hit_points_scale`, which must not count twice.
        start = get(foe.entry, "start", {})
        life, wounded = rolled.bounds[0], wounded and read_fight_dice(get(start, _life_key(start))).bounds[0]
    changes: Table = {_life_key(foe.entry): max(1, round(life * scale))}
    if wounded:
        changes["start"] = {_life_key(get(foe.entry, "start")): max(1, round(wounded * scale))}
    return changes


class EldritchMaker(Maker):
    budgets = (TIER, 2 * TIER, 3 * TIER)
    roles = ROLES
    oppositions = (DUEL, "mobs", "bosses", "archers", "casters", HORDE, DAY)
    standard_foe = ("orc", {"attack": "2D6+1", "hit_points": 20, "armour": "hide"})  # as in the bundled bestiary
    # Toughness alone could even any fight. But against a foe who is feeble and very tough, rules that reward hitting
    # favour the party far more than they would at a table.
    reach = 4
    edge = 3

    def abilities(self, entry: Table, rules: EldritchRules) -> list[Ability]:
        sheet = read_sheet(entry, rules, ())
        relevant = RelevantAbilities(sheet, rules)
        paths = dict.fromkeys([*relevant.paths, ("Willpower",)])
        specialization = tuple(map(fold, rules.weapons[sheet.weapon].chain[:2])) if sheet.weapon else ()
        essential = rules.known_paths[specialization] if len(specialization) == 2 else None
        return [_ability(path, relevant, path == essential) for path in paths]

    def kits(self, rules: EldritchRules) -> list[Table]:
        return [{"weapon": name} for name in rules.weapons]

    def knobs(self, rules: EldritchRules) -> dict[str, list[Any]]:
        return role_knobs(rules)

    def foes(self, opposition: str, heroes: int, points: int, rules: EldritchRules, dice: Random) -> dict[str, Table]:
        tier = points // TIER
        guard = _monster(("2D6", "D8+D4"), 1 + tier, 10 + 4 * tier, ("hide", "leather"), dice)
        if opposition == "mobs":
            goblin = _monster(("D6", "2D4", "D8"), 2 + tier, 6 + 3 * tier, ("none", "hide"), dice)
            return {"Goblin": goblin | {"count": 2 * heroes + 1}}
        if opposition == HORDE:
            runt = _monster(("D4", "D6"), tier // 2 + heroes - 2, 3 + 2 * tier, ("none",), dice)
            return {"Runt": runt | {"count": HORDE_SIZE}}
        if opposition == "bosses":
            hit_points = heroes * (14 + 6 * tier)
            boss = _monster(("2D8", "D12+D6", "2D10"), heroes + 2 * tier, hit_points, ("leather", "chain"), dice)
            return {"Boss": boss | {"attacks": 2}}
        if opposition == "archers":
            archer = self.hero("archer", points // 2, rules, dice) | {"hit_points": 8 + 4 * tier, "count": heroes}
            return {"Guard": guard | {"count": 2}, "Archer": archer}
        if opposition == "casters":
            spells = dice.choice(_casts("harm", "curse harm"))
            sorcerer = self.hero("caster", points + TIER, rules, dice) | spells
            return {"Guard": guard | {"count": heroes}, "Sorcerer": sorcerer | {"count": 2}}
        return super().foes(opposition, heroes, points, rules, dice)

    def day(self, heroes: int, points: int, rules: EldritchRules, dice: Random) -> dict[str, dict[str, Table]]:
        mob, archers, boss = (
            self.foes(kind, heroes - 1, points, rules, dice) for kind in ("mobs", "archers", "bosses")
        )
        return {"Mob": mob, "Archers": {"Archer": archers["Archer"] | {"count": heroes + 1}}, "Boss": boss}

    def harder(self, foes: Sequence[Foe], notches: int) -> list[Table]:
        return [_tougher(foe, 2 ** (notches / DOUBLING)) for foe in foes]

    def harder_in_words(self, notches: int) -> str:
        return f"{2 ** (notches / DOUBLING):.0%} of the foes' Toughness"

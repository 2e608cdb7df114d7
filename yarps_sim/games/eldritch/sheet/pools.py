"""An Eldritch combatant's pools and points, worked out from abilities."""

import math
from dataclasses import dataclass
from fractions import Fraction

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.tracker import check_within
from yarps_sim.games.api.validation import read_fight_dice
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.rules import EldritchRules, Weapon
from yarps_sim.games.eldritch.sheet.abilities import DIE_RANKS, SHIELD, Abilities, AbilityPath
from yarps_sim.games.eldritch.sheet.entry import EldritchEntry


def points_of(abilities: Abilities, rules: EldritchRules) -> int:
    return sum(rules.prices(path)[DIE_RANKS.index(die)] for path, die in abilities.dice.items())


@dataclass(frozen=True)
class _WithOneWeapon(Abilities):
    """For `weaponry_from = "chain"`: all that counts of the Melee tree is the chain of the weapon in his hand."""

    in_hand: AbilityPath

    def tree(self, *path: str) -> int:
        if path == ("Melee",):
            return sum(self.chain(self.in_hand))
        return 0 if path[0] == "Melee" else super().tree(*path)


def _scaled(amount: int, scale: Fraction) -> int:
    scaled = math.floor(amount * scale + Fraction(1, 2))
    if scaled > limits.POOL:
        raise InputError(f"{amount:,} times {float(scale):g} passes {limits.POOL:,}, the limit of a pool.")
    return scaled


def with_scaled_hit_points(entry: EldritchEntry, scale: Fraction) -> EldritchEntry:
    """A monster's entry with its hit points, and those that it starts with, multiplied."""
    if scale == 1 or not entry.hit_points:
        return entry

    def life(given: int | Dice | None) -> int | Dice | None:
        if isinstance(given, Dice):
            return read_fight_dice(f"max(1, round(({given}) * {scale.numerator} / {scale.denominator}))")
        return given and max(1, _scaled(given, scale))

    with at("hit_points"):
        start = {"hit_points": life(entry.start.hit_points), "toughness": life(entry.start.toughness)}
        changes = {"hit_points": life(entry.hit_points), "start": entry.start.model_copy(update=start)}
    return entry.model_copy(update=changes)


def pools_of(abilities: Abilities, weapon: Weapon | None, rules: EldritchRules) -> dict[str, int]:
    pools = {pool: formula.value(abilities) for pool, formula in rules.formulas.items()}
    if rules.weaponry_from == "chain":
        chain = weapon.chain if weapon and fold(weapon.chain[0]) == "melee" else ("Melee",)
        pools["weaponry"] = rules.formulas["weaponry"].value(_WithOneWeapon(abilities.dice, chain))
    if rules.deflect_needs_shield and not abilities.die(*SHIELD):
        pools["deflect"] = 0
    if rules.active_pool_scale != 1:
        pools |= {pool: _scaled(pools[pool], rules.active_pool_scale) for pool in POOLS}
    pools["toughness"] = max(pools["toughness"], 1)
    return pools


def reserves_of(
    entry: EldritchEntry, derived: dict[str, int], rules: EldritchRules
) -> tuple[dict[str, int], dict[str, int]]:
    derived["active"] = 0
    if entry.hit_points:
        derived |= dict.fromkeys(POOLS, 0)
        if rules.monster_resilience == "hit_points":
            derived["resilience"] = entry.given()["toughness"]
    full = derived | entry.given()
    with at("start"):
        start = entry.start.given()
        if "toughness" in start and Dice in (type(entry.hit_points), type(entry.start.hit_points)):
            raise InputError("hit points that are rolled cannot start lower.")
        for name, value in start.items():
            check_within(value, full[name], name)
    return full, start

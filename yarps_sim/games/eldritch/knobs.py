"""The numbers of Eldritch that a designer would turn, each with a sensible range around its present value."""

from fractions import Fraction
from typing import Any

from yarps_sim.games.eldritch.rules import LEAST_SCALE, MOST_SCALE, EldritchRules

CARRIED = ("axe", "long sword", "spear", "dagger", "bow")  # by the made-up heroes


def _scales(present: Fraction, factors: tuple[float, ...]) -> list[float]:
    scales = (round(present * factor, 3) if factor != 1 else float(present) for factor in factors)
    return [
        int(scale) if scale == int(scale) else float(scale) for scale in scales if LEAST_SCALE <= scale <= MOST_SCALE
    ]


def _times(formula: str, factor: float) -> str:
    if factor == 1:
        return formula
    return f"{factor}*{formula}" if formula.isalpha() else f"{factor}*({formula})"


def _plus(formula: str, step: int) -> str:
    return f"{formula} {'+' if step > 0 else '-'} {abs(step)}" if step else formula


def _harms(rules: EldritchRules, steps: tuple[int, ...]) -> dict[str, list[Any]]:
    carried = (name for name in CARRIED if name in rules.weapons)
    return {f"weapons.{name}.harm": [rules.weapons[name].harm + step for step in steps] for name in carried}


def role_knobs(rules: EldritchRules) -> dict[str, list[Any]]:
    """Each acts on one hero of a party, so it must go further than a number that acts on everyone."""
    return {**_harms(rules, (-4, -2, 0, 2, 4)), "power_bonus": [rules.power_bonus + step for step in range(-2, 9, 2)]}


def knobs(rules: EldritchRules) -> dict[str, list[Any]]:
    return {
        "threat_bonus": [rules.threat_bonus + step for step in range(-2, 4)],
        "armour_bonus": [rules.armour_bonus + step for step in range(-2, 3)],
        "hit_points_scale": _scales(rules.hit_points_scale, (0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5)),
        "active_pool_scale": _scales(rules.active_pool_scale, (0.5, 0.75, 1, 1.25, 1.5)),
        "pools.toughness": [_plus(rules.pools["toughness"], step) for step in (-4, -2, 0, 2, 4, 8)],
        "death_margin": [_times(rules.death_margin, factor) for factor in (0.5, 1, 1.5, 2)],
        **_harms(rules, (-2, 0, 2)),
        "cost": list(dict.fromkeys((rules.cost // 2, rules.cost, max(1, 2 * rules.cost)))),
    }

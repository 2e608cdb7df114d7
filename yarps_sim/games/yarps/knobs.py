"""The numbers of YARPS that a designer would turn, each with a sensible range around its present value."""

from typing import Any

from yarps_sim.games.yarps.rules import YarpsRules


def _around(present: int, reach: int) -> list[int]:
    return list(range(present - reach, present + reach + 1))


def knobs(rules: YarpsRules) -> dict[str, list[Any]]:
    return {
        "hits_to_down": [hits for hits in _around(rules.hits_to_down, 2) if hits > 0],
        "attack_bonus": _around(rules.attack_bonus, 1),
        **{f"weapons.{name}": _around(rules.weapons[name], 1) for name in ("small", "sword", "spear", "bow")},
        **{f"armour.{name}": _around(rules.armour[name], 1) for name in ("light", "full", "heavy")},
    }

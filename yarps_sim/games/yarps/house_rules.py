"""YARPS's hooks, and the ready-made house rules that use them."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.hooks import EVERY_GAME
from yarps_sim.games.rulebook import RuleBook, outnumbering_bonus
from yarps_sim.games.yarps.combat import YarpsCombat

BOOK = RuleBook(
    {
        "attack": ("attack", "fighter", "round"),
        "guard": ("guard", "fighter", "round"),
        "margin": ("margin", "attacker", "defender", "rolls", "round"),
        "result": ("result", "margin", "rolls"),
        "after_hit": ("attacker", "defender", "critical", "rolls", "round"),
        "round_end": ("fighter", "rolls", "round"),
    },
    (*YarpsCombat.READABLE, *EVERY_GAME),
)


@BOOK.rule("margin")
def outnumbering(margin: Ints, attacker: Any, *, per_extra: int = 1, max: int = 2) -> Ints:
    return margin + outnumbering_bonus(attacker, per_extra, max)


def _wound_penalty(fighter: Any, rows: Sequence[Any], stat: str) -> Ints:
    """Of the rows that he has reached, the one with most hits."""
    penalty = np.zeros_like(fighter.hits)
    for row in sorted(rows, key=lambda row: row.hits):
        penalty += (getattr(row, stat) - penalty) * (fighter.hits >= row.hits)
    return cast(Ints, penalty)


@BOOK.rule("attack")
def wounds(attack: Ints, fighter: Any, *, setting: Sequence[Any] = ()) -> Ints:
    return attack + _wound_penalty(fighter, setting, "attack")


@wounds.also("guard")
def _wounded_guard(guard: Ints, fighter: Any, *, setting: Sequence[Any] = ()) -> Ints:
    return guard + _wound_penalty(fighter, setting, "guard")


@BOOK.rule("result", rolls={"roll": 0, "against": 0})
def resolution(margin: Ints, rolls: Any, *, ties: str = "defender", critical: int = 5) -> Ints:
    total: Ints = margin + rolls.roll - rolls.against
    succeeds = total >= 0 if ties == "attacker" else total > 0
    return succeeds.astype(np.int8) + (total >= critical)

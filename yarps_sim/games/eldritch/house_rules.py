"""Eldritch's hooks, and the ready-made house rules that use them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.hooks import EVERY_GAME
from yarps_sim.games.eldritch.combat import EldritchCombat
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.rulebook import RuleBook, outnumbering_bonus

BOOK = RuleBook(
    {
        "die": ("die", "tier"),
        "threat": ("threat", "attacker", "defender", "rolls", "round"),
        "armour": ("armour", "threat", "attacker", "defender", "rolls", "round"),
        "after_hit": ("attacker", "defender", "threat", "damage", "rolls", "round"),
        "round_end": ("fighter", "rolls", "round"),
    },
    (*EldritchCombat.READABLE, *EVERY_GAME),
)


@BOOK.rule("threat")
def outnumbering(threat: Ints, attacker: Any, *, per_extra: int = 1, max: int = 2) -> Ints:
    return threat + outnumbering_bonus(attacker, per_extra, max)


@BOOK.rule("threat")
def wounds(threat: Ints, attacker: Any, *, setting: Sequence[Any] = ()) -> Ints:
    change, share = np.zeros_like(threat), attacker.toughness / attacker.full_toughness
    for row in sorted(setting, key=lambda row: -row.threat):  # the worst comes last, and stays
        change += (row.threat - change) * (share < row.below)
    return threat + change


@BOOK.rule("armour", counters=["wear"])
def armour_wear(armour: Ints, defender: Any, *, setting: int = 1) -> Ints:
    worn: Ints = armour - defender.wear
    defender.wear += setting
    return worn


@BOOK.rule("die")
def explode(die: str, tier: str, *, setting: Sequence[str] = ()) -> str:
    return f"{die}!" if tier in setting else die


@BOOK.rule("round_end")
def refresh_per_round(fighter: Any, *, setting: int = 2) -> None:
    for pool in POOLS:
        if (full := getattr(fighter, f"full_{pool}")).any():
            left = getattr(fighter, pool)
            setattr(fighter, pool, np.maximum(left, np.minimum(left + setting, full)))

"""Eldritch's hooks, for house rules in Python."""

from collections.abc import Sequence

from yarps_sim.combat.hooks.python_calls import EVERY_GAME
from yarps_sim.games.api.python_rules import RuleBook
from yarps_sim.games.eldritch.combat.mechanics import EldritchMechanics
from yarps_sim.games.eldritch.rules import ALL

BOOK = RuleBook(
    {
        "die": ("die", "tier"),
        "threat": ("threat", "attacker", "defender", "rolls", "round"),
        "armour": ("armour", "threat", "attacker", "defender", "rolls", "round"),
        "after_hit": ("attacker", "defender", "threat", "damage", "rolls", "round"),
        "round_end": ("fighter", "rolls", "round"),
    },
    (*EldritchMechanics.READABLE, *EVERY_GAME),
)


@BOOK.rule("die")
def explode(die: str, tier: str, *, setting: Sequence[str] = ()) -> str:
    return f"{die}!" if tier in setting or ALL in setting else die

"""YARPS's hooks, for house rules in Python."""

from yarps_sim.combat.hooks.python_calls import EVERY_GAME
from yarps_sim.games.api.python_rules import RuleBook
from yarps_sim.games.yarps.combat.mechanics import YarpsMechanics

BOOK = RuleBook(
    {
        "attack": ("attack", "fighter", "round"),
        "guard": ("guard", "fighter", "round"),
        "margin": ("margin", "attacker", "defender", "rolls", "round"),
        "result": ("result", "margin", "rolls"),
        "after_hit": ("attacker", "defender", "critical", "rolls", "round"),
        "round_end": ("fighter", "rolls", "round"),
    },
    (*YarpsMechanics.READABLE, *EVERY_GAME),
)

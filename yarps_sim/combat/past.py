"""What `encounter("Gate").lost` and its like read: stats of the fight, which a day carries from one to the next."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from yarps_sim.base.names import fold
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.stats.conditions import ENDINGS

ENDING, PLAYED, ROUNDS, PASSES = "ending", "played", "rounds", "passes"  # what can be kept of an encounter
ENDINGS_MEANT = {"won": ENDINGS[:3], "lost": ENDINGS[3:6], **{ending: (ending,) for ending in ENDINGS}}
FACTS = (*ENDINGS_MEANT, PLAYED, ROUNDS, PASSES)
WAS_AVOIDED = "avoided"  # what `[now]` says of an encounter that was won without being played
_PREFIX = "past "


class Recall(NamedTuple):
    """One reading of an encounter's fact in a script."""

    name: str  # as it is written
    fact: str
    node: ast.Attribute

    @property
    def kept(self) -> str:
        """What must be kept of the encounter to answer it."""
        return ENDING if self.fact in ENDINGS_MEANT else self.fact


def is_an_encounter(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and fold(node.func.id) == "encounter"


def recall_in(node: ast.AST) -> Recall | None:
    match node:
        case ast.Attribute(ast.Call(args=[ast.Constant(str(name))]) as owner, fact) if is_an_encounter(owner):
            return Recall(name, fold(fact), node)
    return None


def recalls(script: Script) -> Iterator[Recall]:
    return filter(None, map(recall_in, script.nodes if "encounter" in script.words else ()))


def past_stat(encounter: str, kept: str) -> str:
    """It stays 0 if the encounter is passed over. An ending is kept as its `ending_number`."""
    return f"{_PREFIX}{kept} of {fold(encounter)}"


def as_it_ended(said: str) -> tuple[str, bool]:
    """From what `[now]` says of an encounter that was not passed over: its ending, and whether it was played."""
    return ("objective_met", False) if said == WAS_AVOIDED else (said, True)


def ending_number(ending: str) -> int:
    return 1 + ENDINGS.index(ending)


def is_of_the_past(stat: str) -> bool:
    return stat.startswith(_PREFIX)

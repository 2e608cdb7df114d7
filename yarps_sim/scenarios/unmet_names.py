"""Refusing a name that the scenario has, but that belongs to someone whom a combatant never meets."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.combat.plan import FOES, PARTY
from yarps_sim.combat.scripts.checking import RESERVED
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import Group


def _named_in(condition: Script | None) -> Iterator[str]:
    for node in ast.walk(condition.expression) if condition else ():
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and fold(node.value.id) not in RESERVED:
            yield node.value.id
        elif isinstance(node, ast.Call) and fold(ast.unparse(node.func)) == "who":
            yield from (str(argument.value) for argument in node.args if isinstance(argument, ast.Constant))


def _named_by(group: Group) -> Iterator[tuple[str, str]]:
    """Each combatant whom the group's entry names, as (key, name)."""
    yield from (("flees", name) for name in _named_in(group.sheet.conduct.flees))
    if isinstance(arrives := group.sheet.conduct.arrives, Script):
        yield from (("arrives", name) for name in _named_in(arrives))
    for place, attack in group.sheet.attacks_by_place():
        yield from ((place[0], name) for name in _named_in(attack.when))
    if ward := group.sheet.entry.guards:
        yield "guards", ward


def check_strangers(encounters: Sequence[Encounter]) -> None:
    """Refuse a foe who names someone from another encounter. Namesakes may share a row, so one meeting is enough."""
    if len(encounters) < 2:
        return
    met: dict[str, set[str]] = defaultdict(set)
    for encounter in encounters:
        groups = [group for side in encounter.sides for group in side]
        names = {fold(name) for group in groups for name in (group.name, *group.member_names)}
        for group in encounter.sides[FOES]:
            met[fold(group.name)] |= names
    everyone = set().union(*met.values())
    everyone |= {fold(group.name) for encounter in encounters for group in encounter.sides[PARTY]}
    for encounter in encounters:
        for group in encounter.sides[FOES]:
            for key, name in _named_by(group):
                if fold(name) in everyone and fold(name) not in met[fold(group.name)]:
                    path = ("encounters", encounter.name, "foes", group.name, key)
                    raise InputError(f"{name} is not in this encounter.", *path, hint="Name someone who is.")

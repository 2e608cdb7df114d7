"""Whom an encounter's conditions, scripts and keys name."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from yarps_sim.base.names import fold
from yarps_sim.combat.conduct import TACTICS
from yarps_sim.combat.scripts.checking import RESERVED
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import SIDES
from yarps_sim.games.api.occasion import CheckEntry
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.paths import Parts

_ON_SOMEONE = ("hurt", "heal", "strike", "apply", "remove")  # actions whose first argument is who is meant


class Mention(NamedTuple):
    name: str  # as it is written
    path: Parts  # of the key that names them, within its combatant or its encounter
    knows_side: bool = False  # whether the key itself says which side is meant, as `target` and `guards` do


def _named_in(script: Script | None, trait: Trait | None = None) -> Iterator[str]:
    settings = dict(trait.settings) if trait else {}
    for node in script.nodes if script else ():
        match node:
            case ast.Attribute(ast.Name(name)):
                pass
            case ast.Call(ast.Name(function), [ast.Name(name), *_]) if fold(function) in (*_ON_SOMEONE, "who"):
                pass
            case ast.Call(ast.Name(function), [ast.Constant(str(text))]) if fold(function) == "who":
                yield text
                continue
            case _:
                continue
        if fold(name) not in RESERVED:
            yield str(settings.get(fold(name), name))


def in_condition(condition: Script | None, *path: str) -> Iterator[Mention]:
    return (Mention(name, path) for name in _named_in(condition))


def in_traits(traits: Iterable[Trait]) -> Iterator[Mention]:
    for trait in traits:
        in_scripts = [name for _, script in trait.scripts for name in _named_in(script, trait)]
        for name in dict.fromkeys([*in_scripts, *trait.combatants_named]):
            yield Mention(name, ("traits", trait.name), name in trait.summoned or fold(trait.name) == "guards")


def by_group(group: GroupEntry) -> Iterator[Mention]:
    conduct = group.sheet.conduct
    yield from in_condition(conduct.flees, "flees")
    if isinstance(conduct.arrives, Script):
        yield from in_condition(conduct.arrives, "arrives")
    for place, attack in group.sheet.attacks_by_place():
        yield from in_condition(attack.when, *place, "when")
    yield from in_traits(conduct.every_trait)
    yield from (Mention(name, ("target",), knows_side=True) for name in conduct.target if name not in TACTICS)


def by_keys(encounter: Encounter) -> Iterator[Mention]:
    """Those whom the encounter's own keys name."""
    for key, objective in encounter.objectives().items():
        yield from in_condition(objective.when, key)
    yield from (Mention(name, ("doorway",), knows_side=True) for name in encounter.doorway)
    for key, test in encounter.tests().items():
        if isinstance(test, CheckEntry):
            yield Mention(test.who, (key, "who"), knows_side=True)


def beforehand(encounter: Encounter) -> Iterator[Mention]:
    """Those whom its `only_if` and `surprised_if` name, and the `only_if` of any of its groups."""
    for key, condition in encounter.conditions_beforehand().items():
        yield from in_condition(condition, key)
    for side, groups in zip(SIDES, encounter.present, strict=True):
        for group in groups:
            yield from in_condition(group.sheet.conduct.only_if, side, group.name, "only_if")


def names_mentioned(encounter: Encounter) -> set[str]:
    """The folded names of all whom a condition, a trait or one of the encounter's own keys names."""
    mentions = [*by_keys(encounter), *in_traits(encounter.conditions(encounter.rules.library))]
    mentions += [one for side in encounter.present for group in side for one in by_group(group)]
    return {fold(mention.name) for mention in mentions if mention.path != ("target",)}

"""What a day's conditions read of its encounters: checking it, and having each keep what is read of it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.combat.past import PASSES, recalls
from yarps_sim.combat.scripts.checking import check_condition
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.paths import Parts
from yarps_sim.scenarios.unknown_names import vocabulary


class _Written(NamedTuple):
    """A script, and where the file has it."""

    path: Parts
    script: Script


def _in_play(encounter: Encounter) -> Iterator[_Written]:
    """The scripts of an encounter that the file may have written. A hero's has the same path in each encounter."""
    yield from (_Written((*encounter.path, key), one) for key, one in encounter.conditions_beforehand().items())
    for key, objective in encounter.objectives().items():
        yield _Written((*(encounter.path if key in encounter.own_keys else ()), key), objective.when)
    for side, groups in zip(SIDES, encounter.sides, strict=True):
        for group in groups:
            for path, script in group.sheet.conditions:
                is_a_hero = side == SIDES[PARTY] and not group.sheet.conduct.guest
                owner = (
                    encounter.where_written(group.name, path[0]) if is_a_hero else (*encounter.path, side, group.name)
                )
                yield _Written((*owner, *path), script)
    library = encounter.rules.library
    for trait in (*encounter.traits, *encounter.conditions(library)) if library.defined else ():
        yield from (_Written(("traits", trait.name, event), script) for event, script in trait.scripts)


def remembering(encounters: list[Encounter]) -> list[Encounter]:
    """The encounters of one route, each told what later ones read of it."""
    read: set[tuple[str, str]] = set()
    found = []
    for encounter in reversed(encounters):
        kept = tuple(sorted(what for name, what in read if name == fold(encounter.name)))
        found.append(replace(encounter, remembered=kept) if kept else encounter)
        read |= {(fold(one.name), one.kept) for _, script in _in_play(encounter) for one in recalls(script)}
    return found[::-1]


def check_recalled(script: Script, day: Sequence[Encounter], before: int) -> None:
    """Refuse a script that reads any but the first `before` of the day's encounters, or the passes of a fight."""
    names = [encounter.name for encounter in day]
    for written, fact, node in recalls(script):
        if not names:
            raise script.mistake(node, "a single fight has no earlier encounter to read.")
        if not (name := find(written, names)):
            raise script.mistake(node, unknown("encounter", written, names))
        if names.index(name) >= before:
            which = "this very encounter" if names.index(name) == before else "a later encounter"
            raise script.mistake(node, InputError(f"{name} is {which}.", hint="Only an earlier one can be read."))
        if fact == PASSES and not day[names.index(name)].hazard:
            raise script.mistake(node, f"{name} is a fight, and only a hazard has `passes`.")


def _check_only_if(written: _Written, encounter: Encounter) -> None:
    condition, party = written.script, encounter.heroes
    if written.path[0] == "party":
        raise InputError("only a foe or a guest can be there on some days.", hint="Make them a guest of an encounter.")
    known = vocabulary(party, encounter.rules, is_whole=bool(party))
    try:
        check_condition(condition, known, "end")
    except InputError as error:
        if error.unknown_name and error.allowed == known.combatants:
            error.syntax = 'It is tested beforehand, so it names only the party, or an encounter("NAME").'
        raise
    for node in condition.nodes:
        if isinstance(node, ast.Name) and fold(node.id) == "round":
            raise condition.mistake(node, 'there is no `round` yet. An earlier fight has encounter("NAME").rounds.')


def check_recalls(encounters: Sequence[Encounter]) -> None:
    """Check every `only_if`, and every script that reads an encounter. `encounters` are those of all routes.

    What the whole day has reads 0 until the encounter is over, so it need only be in play in some later one.
    """
    last_met: dict[_Written, int] = {}
    for index, encounter in enumerate(encounters):
        for written in _in_play(encounter):
            last_met[written] = index
            if written.path[-1] in ("only_if", "surprised_if"):
                with at(*written.path):
                    _check_only_if(written, encounter)
    day = [encounter for encounter in encounters if encounter.path]
    for (path, script), index in last_met.items():
        if "encounter" in script.words:
            with at(*path):
                check_recalled(script, day, index)

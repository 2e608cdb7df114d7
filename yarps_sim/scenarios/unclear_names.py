"""Refusing a name that the scenario has, but that means someone whom a combatant never meets, or two enemies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.combat.shape import FOES, PARTY, SIDES
from yarps_sim.scenarios import mentions
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry
from yarps_sim.scenarios.mentions import Mention
from yarps_sim.scenarios.unknown_names import names_of


def _named_by(group: GroupEntry) -> Iterator[tuple[str, str]]:
    """Each combatant whom the group's conditions or its `guards` name, as (key, name)."""
    yield from ((one.path[0], one.name) for one in mentions.by_group(group) if one.path[0] not in ("traits", "target"))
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


def refuse_namesakes(found: Iterable[Mention], party: Sequence[GroupEntry], foes: Sequence[GroupEntry]) -> None:
    both = set(map(fold, names_of(party))) & set(map(fold, names_of(foes)))
    for name, path, knows_side in found if both else ():
        if fold(name) in both and not knows_side:
            problem = f"both sides have someone called {name}, so it is not clear who is meant."
            raise InputError(problem, *path, hint="Rename one of them.")


def _in_play(encounter: Encounter) -> Iterator[Mention]:
    yield from mentions.by_keys(encounter)
    yield from mentions.in_traits(encounter.conditions(encounter.rules.library))
    for side, groups in zip(SIDES, encounter.present, strict=True):
        for group in groups:
            yield from (one._replace(path=(side, group.name, *one.path)) for one in mentions.by_group(group))


def check_namesakes(encounter: Encounter) -> None:
    """Refuse a condition or a script that names someone of whom each side has one.

    A hero who sits the encounter out can still be meant by what is tested beforehand, or is written for the whole day.
    """
    party, foes = encounter.present
    refuse_namesakes(_in_play(encounter), party, foes)
    of_the_day = (one for one in mentions.by_keys(encounter) if one.path[0] not in encounter.own_keys)
    refuse_namesakes(chain(mentions.beforehand(encounter), of_the_day), [*party, *encounter.sitting_out], foes)

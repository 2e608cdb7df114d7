"""The order of allies wherever the rules need one: in a tie, in a doorway, and when their scripts run together."""

import re
from collections.abc import Sequence

from yarps_sim.base.names import fold
from yarps_sim.combat.shape import PARTY
from yarps_sim.scenarios import mentions
from yarps_sim.scenarios.encounters import Encounter
from yarps_sim.scenarios.groups import GroupEntry

# The events at which several allies' scripts run, one after another.
_OF_SEVERAL = ("start", "round_start", "round_end", "ally_attacked", "ally_falls", "enemy_turn_end", "enemy_flees")
_REACHING_OTHERS = frozenset({"intercept", "strike", "summon", "enemy", "another_enemy", "weakest_ally", "side"})


def _without_names(group: GroupEntry) -> str:
    """All that is played of a group, as a text that stays the same whatever anyone is called."""
    sheet = group.sheet
    text = f"{sheet.summary}; {sheet.target}; {sheet.entry.count}; {sheet.speed}; {sheet.points}"
    for name in sorted({mention.name for mention in mentions.by_group(group)}, key=len, reverse=True):
        text = re.sub(rf"\b{re.escape(name)}\b", "?", text, flags=re.IGNORECASE)
    numbers = sorted((name, value) for name, value in sheet.figures.items() if isinstance(value, int))
    return f"{text}; {numbers}; {sorted(sheet.scores.items())}"


def _by_what_is_played(encounter: Encounter, groups: Sequence[GroupEntry]) -> list[GroupEntry]:
    """Those who are equally strong and frail go by the rest of their sheets, by whom they name, and by who names them.

    Only those whom nothing tells apart go by their names.
    """
    everyone = [group for side in encounter.present for group in side]
    played = {id(group): _without_names(group) for group in (*everyone, *groups)}
    called = {fold(name): group for group in everyone for name in (*group.member_names, group.name)}
    links: dict[int, list[tuple[object, ...]]] = {number: [] for number in played}
    for owner in (None, *everyone):
        for number, mention in enumerate(mentions.by_group(owner) if owner else mentions.by_keys(encounter)):
            if named := called.get(fold(mention.name)):
                links[id(named)].append(("is named", mention.path, number, played.get(id(owner), "")))
                links.get(id(owner), []).append(("names", mention.path, number, played[id(named)]))
    return sorted(groups, key=lambda one: (one.sheet.precedence, played[id(one)], sorted(links[id(one)]), one.name))


def precedence(encounter: Encounter, side: int) -> dict[str, int]:
    """Each group's place when ties are broken, by its name."""
    groups = [*encounter.present[side], *(encounter.sitting_out if side == PARTY else ())]
    if encounter.rules.rules.tie_break == "strength" and len(groups) > 1:
        if len({group.sheet.precedence for group in groups}) < len(groups):
            groups = _by_what_is_played(encounter, groups)
        else:
            groups.sort(key=lambda group: group.sheet.precedence)
    return {group.name: place for place, group in enumerate(groups)}


def in_the_doorway(encounter: Encounter, side: int, by_line: bool = True) -> list[str]:
    """The names of a side's members, in the order in which they hold a doorway, or would if all stood in front."""
    named, ties = list(map(fold, encounter.doorway)), precedence(encounter, side)

    def claim(group: GroupEntry, number: int, name: str) -> tuple[object, ...]:
        sheet = group.sheet
        in_list = min((named.index(one) for one in (fold(name), fold(group.name)) if one in named), default=len(named))
        fights_there = sheet.conduct.fights_in_melee and not sheet.conduct.flies
        holding = [-part for part in (*sheet.lasting, sheet.melee_strength)]
        return by_line and sheet.conduct.back, in_list, not fights_there, holding, ties[group.name], number

    members = ((group, *member) for group in encounter.present[side] for member in enumerate(group.member_names))
    return [name for _, _, name in sorted(members, key=lambda member: claim(*member))]


def acting_order(encounter: Encounter, side: int) -> tuple[str, ...]:
    """The folded names of the groups for which it matters whose script runs first, or who heals first at a rest."""
    groups, contested = encounter.present[side], set[str]()
    if side == PARTY and encounter.rest is not None:
        groups = [*groups, *encounter.sitting_out]
        if len(healers := [group.name for group in groups if group.sheet.heals]) > 1:
            contested.update(healers)
    with_traits = [group for group in groups if group.sheet.conduct.traits]
    for event in _OF_SEVERAL if len(with_traits) > 1 else ():
        each = [
            (one.name, trait.on[event])
            for one in with_traits
            for trait in one.sheet.conduct.traits
            if event in trait.on
        ]
        bearers = {name for name, _ in each}
        if len(bearers) > 1 and any(script.words & _REACHING_OTHERS for _, script in each):
            contested |= bearers
    if not contested:
        return ()
    return tuple(fold(name) for name in precedence(encounter, side) if name in contested)

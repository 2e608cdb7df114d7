"""Changing how many foes a group has, without losing anyone whom a condition names."""

import re

from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice
from yarps_sim.scenarios.groups import GroupEntry


def changed_count(count: int | Dice, step: int) -> int | str:
    """Add `step` to a count. A rolled count stays rolled: D4+1 with a step of 2 is D4+3."""
    if isinstance(count, int):
        return count + step
    written = re.fullmatch(r"(.*?)([+-]\d+)?", str(count).replace(" ", ""))
    assert written
    bonus = int(written[2] or 0) + step
    return f"{written[1]}{bonus:+}" if bonus else written[1]


def removable(group: GroupEntry, named: set[str], leaving: int = 0) -> int:
    """How many of a group can be removed, while keeping at least `leaving` and everyone who is `named`."""
    if fold(group.name) in named:
        leaving = max(leaving, 1)
    for number, name in enumerate(group.member_names, 1):
        if fold(name) in named and group.sheet.count > 1:
            leaving = max(leaving, number, 2)  # the last of a group has no number in his name
    count = group.sheet.entry.count
    fewest = count if isinstance(count, int) else count.bounds[0]
    return max(0, fewest - leaving)

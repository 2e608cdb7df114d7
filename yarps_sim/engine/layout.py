"""Where a fight's state is kept, and in what integer type: decided once, before any fight."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yarps_sim.base import limits
from yarps_sim.base.arrays import Ints, narrowest
from yarps_sim.engine.combat import PARTY, Combat, Member
from yarps_sim.engine.line import Formation

CROWD = 16  # in a larger side a target is fetched by index; masks would cost members squared


def _stats(combat: Combat[Any], member: Member) -> dict[str, int]:
    counters = {name: start for hook in combat.setting.hooks for name, start in hook.counters}
    own = {"standing": int(not member.conjured), "conjured": int(member.conjured)}
    return {**combat.stats(member), **counters, **own}


def _formation(combat: Combat[Any], index: int, largest: int) -> Formation | None:
    """A crowd's stats are packed if picks by one tactic are the only way to them."""
    own, tactics = combat.sides[index], {enemy.target for enemy in combat.sides[1 - index]}
    if len(own) <= CROWD:
        return None
    special = combat.setting.hooks or any(member.conjured for member in own)
    if len(tactics) == 1 and not special and combat.only_struck(index):
        return Formation(len(own), tactics.pop(), combat.changing(index), largest)
    return Formation(len(own), None, (), largest) if "random" in tactics else None


class Layout:
    """`rows` has, by side, the rows of each stat that can change. `fixed` has the others' values."""

    def __init__(self, combat: Combat[Any], least: int = 0) -> None:
        self.combat = combat
        stats = [[_stats(combat, member) for member in side] for side in combat.sides]
        largest = max(least, combat.largest(), *(abs(n) for side in stats for own in side for n in own.values()))
        self.dtype = np.dtype(narrowest(max(largest, *map(len, stats))))
        self.room = min(2 ** (8 * self.dtype.itemsize - 1) - 1, limits.IN_A_FIGHT)
        self.zero = self.constant([0])
        # The party's wounds from an earlier encounter are bounded only by the type that all encounters share.
        bounds = (int(np.iinfo(self.dtype).max) if combat.setting.in_series else largest, largest)
        self.formations = {index: own for index in (0, 1) if (own := _formation(combat, index, bounds[index]))}
        self.fixed: list[dict[str, Ints]] = []
        stored: dict[tuple[int, str], list[int]] = {}
        for index, side in enumerate(stats):
            columns = {name: [own.get(name, 0) for own in side] for name in {n for own in side for n in own}}
            self.fixed.append({name: self.constant(column) for name, column in columns.items()})
            names = ["standing", *combat.changing(index)]
            names += [name for hook in combat.setting.hooks for name, _ in hook.counters]
            if combat.setting.in_series and index == PARTY:
                names.append("out")  # down since an earlier encounter
            if index in self.formations and not self.formations[index].tactic:
                names.append("slot")  # his place in the line, for when he is reached in another way
            stored |= {(index, name): columns.get(name, [0] * len(side)) for name in names}
            if len(side) > 1:
                stored[index, "left"] = [sum(columns["standing"])]
        packed = [(index, name) for index, formation in self.formations.items() for name in formation.packed]
        self.rows: list[dict[str, slice]] = [{}, {}]
        start: list[int] = []
        for index, name in sorted(stored, key=packed.__contains__):  # packed ones last, to be cut off in a fight
            self.rows[index][name] = slice(len(start), len(start) + len(stored[index, name]))
            start += stored[index, name]
        for index, rows in enumerate(self.rows):
            for name in ("left", *combat.as_standing(index)):
                rows.setdefault(name, rows["standing"])
        self.start = np.array(start, self.dtype)
        self.unpacked = len(start) - sum(len(stored[key]) for key in packed)

    def constant(self, per_member: Sequence[int]) -> Ints:
        """A scalar where all members have the same, which then costs a turn nothing."""
        same = min(per_member) == max(per_member)
        constant: Ints = self.dtype.type(per_member[0]) if same else np.array(per_member, self.dtype)
        return constant

    def fresh(self) -> Ints:
        """One fight, at its start."""
        return self.start[:, None].copy()

    @property
    def bytes_per_fight(self) -> int:
        lines = sum(own.members * own.whole.itemsize for own in self.formations.values())
        return self.unpacked * self.dtype.itemsize + lines + 24  # and its tags

"""A scenario's sides and encounters, as read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, merge, unknown
from yarps_sim.fighting.combat import SIDES
from yarps_sim.games.entry import Notes, Sheet
from yarps_sim.games.model import Model, Share, as_table, one_of, read_text, switchable, validate, whole
from yarps_sim.games.occasion import HazardEntry
from yarps_sim.games.stat_blocks import check_readable
from yarps_sim.scenarios.files import KEYS
from yarps_sim.scenarios.ruleset import Ruleset

ONLY_PLACING = {
    "count",
    "start",
    "conjured",
    "line",
    "arrives",
    "flees",
    "guards",
    "notes",
}  # these, and his tactics, say nothing of what he is
_OF_THE_SCENARIO = [key for key in KEYS[3:] if key not in ("traits", "notes")]


@dataclass(frozen=True)
class Row:
    """Of a roster, or of the scenario's own `bestiary`."""

    name: str
    entry: Table
    source: str
    mends: "Row | None" = None  # the row that it is laid over
    changes: tuple[str, ...] = ()  # the keys that it gives that row

    def source_of(self, place: Sequence[str]) -> str:
        """Where the value at that place was written."""
        if self.mends and not (place and find(place[0], self.changes)):
            return self.mends.source_of(place)
        return self.source


@dataclass(frozen=True)
class Group:
    """One entry of a side: `count` combatants who are alike."""

    name: str
    entry: Table
    sheet: Sheet

    @property
    def member_names(self) -> list[str]:
        if self.sheet.count == 1:
            return [self.name]
        return [f"{self.name} {number}" for number in range(1, self.sheet.count + 1)]


class Retreat(Model):
    party: Annotated[Share | None, switchable(0.5)] = None
    foes: Annotated[Share | None, switchable(0.5)] = None


class Circumstances(Model):
    surprised: Annotated[Annotated[str, one_of("side", (*SIDES, "none"))] | None, switchable(True)] = None
    retreat: Retreat = {}  # type: ignore[assignment]  # noqa: RUF012
    distance: Annotated[int, whole(0, limits.ROUNDS)] = 0
    notes: Notes = ""


@dataclass(frozen=True)
class Encounter:
    name: str
    sides: tuple[list[Group], list[Group]]
    circumstances: Circumstances
    rest: object  # None in the first
    hazard: HazardEntry | None = None

    @property
    def is_ready(self) -> bool:
        """Whether it has both its sides."""
        return bool(head_count(self.sides[0]) and (head_count(self.sides[1]) or self.hazard))


def read_side(written: object, rules: Ruleset, bestiary: Mapping[str, Row]) -> list[Group]:
    table = as_table(written)
    if len(table) > 2 * limits.COMBATANTS:
        raise InputError(f"a fight is limited to {limits.COMBATANTS} combatants.")
    groups = []
    for name, given in table.items():
        with at(name):
            if not isinstance(given, dict):
                raise InputError(f"{shown(given)} should be a combatant's keys, under a heading like [foes.Orc].")
            if (misplaced := next((key for key in given if find(str(key), _OF_THE_SCENARIO)), None)) is not None:
                raise InputError("this belongs to the whole scenario. Move it above the first [heading].", misplaced)
            own = {key: value for key, value in as_table(given).items() if fold(key) != "from"}
            kind = get(given, "from")
            row = bestiary.get(fold(str(kind or name)))
            only_placed = set(map(fold, own)) <= ONLY_PLACING | rules.game.tactics.keys()
            if not row and (kind is not None or (bestiary and only_placed)):
                raise unknown("roster row", kind or name, (row.name for row in bestiary.values()))
            entry = merge(row.entry, own) if row else own
            try:
                check_readable(entry)
                groups.append(Group(read_text(name), entry, rules.sheet(entry)))
                if groups[-1].sheet.count == 1 and fold(groups[-1].sheet.entry.guards or "") == fold(name):
                    raise InputError("he cannot guard himself. Name an ally.", "guards")
            except InputError as error:
                if row and not (error.place and find(error.place[0], own)):
                    error.source = row.source_of(error.place)
                raise
    return groups


_NOTHING_SPECIAL = Circumstances.model_construct(surprised=None, retreat=Retreat.model_construct())


def read_circumstances(table: Table) -> Circumstances:
    given = {key: table[key] for key in Circumstances.model_fields if key in table}
    circumstances = validate(Circumstances, given) if given else _NOTHING_SPECIAL
    for side in SIDES:
        if getattr(circumstances.retreat, side) == 0:
            raise InputError("the share must be above 0. Use false for a side that never leaves.", "retreat", side)
    return circumstances


def read_hazard(written: object) -> HazardEntry:
    hazard = validate(HazardEntry, written)
    if hazard.damage.bounds[1] < 0:
        raise InputError(f"{shown(hazard.damage.text)} is always below 0, so it counts for nothing.", "damage")
    return hazard


def head_count(groups: Sequence[Group]) -> int:
    """Without the conjured."""
    return sum(group.sheet.count for group in groups if not group.sheet.conjured)


def retreat_at(encounter: Encounter, side: int) -> int:
    """How many down make the side leave; 0 for never."""
    share = getattr(encounter.circumstances.retreat, SIDES[side])
    return max(1, math.ceil(share * head_count(encounter.sides[side]) - 1e-9)) if share else 0

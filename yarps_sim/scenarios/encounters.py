"""From a scenario's sides and encounters to the combats that the engine plays."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, merge, unknown
from yarps_sim.engine.combat import SIDES, Combat, Member, Setting, turn_orders
from yarps_sim.games.game import Sheet
from yarps_sim.games.model import Model, Share, as_table, one_of, read_text, switchable, validate
from yarps_sim.games.stat_blocks import check_readable
from yarps_sim.scenarios.files import KEYS
from yarps_sim.scenarios.ruleset import Ruleset

ONLY_PLACING = {"count", "start", "conjured"}  # these, and his tactics, say nothing of what he is


@dataclass(frozen=True)
class Row:
    """Of a roster, or of the scenario's own `bestiary`."""

    name: str
    entry: Table
    source: str


@dataclass(frozen=True)
class Group:
    """One entry of a side: `count` combatants who are alike."""

    name: str
    entry: Table
    sheet: Sheet


class Retreat(Model):
    party: Annotated[Share | None, switchable(0.5)] = None
    foes: Annotated[Share | None, switchable(0.5)] = None


class Circumstances(Model):
    surprised: Annotated[Annotated[str, one_of("side", (*SIDES, "none"))] | None, switchable(True)] = None
    retreat: Retreat = {}  # type: ignore[assignment]  # noqa: RUF012


@dataclass(frozen=True)
class Encounter:
    name: str
    sides: tuple[list[Group], list[Group]]
    circumstances: Circumstances
    rest: object  # None in the first


def read_side(written: object, rules: Ruleset, bestiary: Mapping[str, Row]) -> list[Group]:
    table = as_table(written)
    if len(table) > 2 * limits.COMBATANTS:
        raise InputError(f"a fight is limited to {limits.COMBATANTS} combatants.")
    groups = []
    for name, given in table.items():
        with at(name):
            if not isinstance(given, dict):
                raise InputError(f"{shown(given)} should be a combatant's keys, under a heading like [foes.Orc].")
            if (misplaced := next((key for key in given if find(str(key), KEYS[3:])), None)) is not None:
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
            except InputError as error:
                if row and not (error.place and find(error.place[0], own)):
                    error.source = row.source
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


def head_count(groups: Sequence[Group]) -> int:
    """Without the conjured."""
    return sum(group.sheet.count for group in groups if not group.sheet.conjured)


def retreat_at(encounter: Encounter, side: int) -> int:
    """How many down make the side leave; 0 for never."""
    share = getattr(encounter.circumstances.retreat, SIDES[side])
    return max(1, math.ceil(share * head_count(encounter.sides[side]) - 1e-9)) if share else 0


def _precedence(groups: Sequence[Group], tie_break: str) -> list[int]:
    """For each member as listed, his group's place when ties are broken."""
    present = [group for group in groups if group.sheet.count]
    ordered = present
    if tie_break == "strength" and len(present) > 1:
        ordered = sorted(present, key=lambda group: (group.sheet.precedence, group.name.casefold()))
    places = {group.name: place for place, group in enumerate(ordered)}
    return [places[group.name] for group in present for _ in range(group.sheet.count)]


def compile_encounter(encounter: Encounter, rules: Ruleset, in_series: bool) -> Combat[Any]:
    sizes = [sum(group.sheet.count for group in groups) for groups in encounter.sides]
    if sum(sizes) > limits.COMBATANTS:
        raise InputError(f"{sum(sizes):,} combatants are past the limit of {limits.COMBATANTS}. Lower a count.")
    sides: list[list[tuple[Member, Sheet]]] = [[], []]
    of_groups = tuple(tuple(_precedence(groups, rules.rules.tie_break)) for groups in encounter.sides)
    for side, groups in enumerate(encounter.sides):
        if not head_count(groups):
            raise InputError(
                (
                    "nobody stands on this side. It needs a count of 1 or more, "
                    f"under a heading like [{SIDES[side]}.Name]."
                ),
                SIDES[side],
            )
        in_order = sorted(range(sizes[side]), key=of_groups[side].__getitem__)
        precedence = {place: position for position, place in enumerate(in_order)}
        for group in groups:
            sheet = group.sheet
            target = "first" if sizes[1 - side] == 1 else sheet.target or "random"
            for number in range(1, sheet.count + 1):
                name = f"{group.name} {number}" if sheet.count > 1 else group.name
                place = len(sides[side])
                member = Member(fold(group.name), number, name, side, place, target, sheet.conjured, precedence[place])
                sides[side].append((member, sheet))
        names = Counter(member.name for member, _ in sides[side])
        if len(names) < len(sides[side]):
            raise InputError(f"two combatants are called {names.most_common(1)[0][0]!r}. Rename one.", SIDES[side])
    surprised = encounter.circumstances.surprised
    party_leaves, foes_leave = (
        retreat_at(encounter, side) % max(sizes[side], 1) for side in (0, 1)
    )  # all down is no retreat
    setting = Setting(
        orders=turn_orders(
            tuple(tuple(sheet.speed for _, sheet in side) for side in sides),
            rules.rules.initiative_ties,
            of_groups if rules.rules.tie_break == "strength" else None,
        ),
        max_rounds=rules.rules.max_rounds,
        surprised=SIDES.index(surprised) if surprised in SIDES else None,
        retreat=(party_leaves, foes_leave),
        hooks=tuple(rules.hooks),
        in_series=in_series,
    )
    return rules.game.combat(sides, rules.rules, setting, encounter.rest)

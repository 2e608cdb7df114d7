"""The entries of a side, as read."""

from collections.abc import Sequence
from dataclasses import dataclass

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.api.entry import OF_A_PLAN
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.stat_blocks import over_row
from yarps_sim.games.api.validation import as_table, read_text
from yarps_sim.scenarios.files.layers import KEYS
from yarps_sim.scenarios.rosters.bestiary import Bestiary, row_for
from yarps_sim.scenarios.rosters.rows import Row
from yarps_sim.scenarios.ruleset import Ruleset

# These keys of a combatant, and his tactics, say nothing of what he is.
ONLY_PLACING = {
    "count",
    "start",
    "conjured",
    "line",
    "arrives",
    "flees",
    "guards",
    "notes",
    "npc",
    "only_if",
    *OF_A_PLAN,
}
_OF_THE_SCENARIO = set(KEYS) - {"system", "title", "description", "traits", "notes"}


@dataclass(frozen=True)
class GroupEntry:
    """One entry of a side: `count` combatants who are alike."""

    name: str
    entry: Table
    sheet: Sheet
    row: Row | None = None  # that he starts from

    @property
    def member_names(self) -> list[str]:
        if self.sheet.count == 1:
            return [self.name]
        return [f"{self.name} {number}" for number in range(1, self.sheet.count + 1)]


def as_entry(given: object) -> Table:
    if not isinstance(given, dict):
        raise InputError(
            f"{shown(given)} should be a combatant's keys.", syntax="Put them under a heading like [foes.Orc]."
        )
    return as_table(given)


def read_group(name: str, written_keys: object, rules: Ruleset, bestiary: Bestiary) -> GroupEntry:
    given = as_entry(written_keys)
    written = {key: value for key, value in given.items() if fold(key) != "from"}
    for key in written:
        if fold(key) in _OF_THE_SCENARIO:
            raise InputError("this belongs to the whole scenario.", key, syntax="Move it above the first [heading].")
    row, keys = row_for(name, given, bestiary), set(map(fold, written))
    if not row:
        kind = get(given, "from")
        if kind is not None or (bestiary and keys <= ONLY_PLACING | rules.game.tactics.keys()):
            raise unknown("roster row", kind or name, (other.name for other in bestiary.values()))
    entry = over_row(row.entry, written) if row else written
    try:
        sheet = rules.sheet(entry)
        if sheet.count == 1 and fold(sheet.entry.guards or "") == fold(name):
            raise InputError("a combatant cannot guard themselves.", "guards", hint="Name an ally.")
    except InputError as error:
        if row and not (error.path and fold(error.path[0]) in keys):
            error.source = row.source_of(error.path)
        raise
    return GroupEntry(read_text(name), entry, sheet, row)


def read_side(table: Table, side: str, rules: Ruleset, bestiary: Bestiary) -> list[GroupEntry]:
    groups = []
    with at(side):
        for name, given in as_table(table.get(side, {})).items():
            with at(name):
                keys = as_entry(given)
                row = row_for(name, keys, bestiary)
                if side == "foes" and row and find("npc", row.entry) and not find("npc", keys):
                    keys["npc"] = False  # a roster may mark its villains so
                groups.append(read_group(name, keys, rules, bestiary))
                if side == "foes" and groups[-1].sheet.conduct.npc:
                    cause = "only a member of the party can be marked as no player's hero."
                    raise InputError(cause, "npc", syntax="Set `npc` to false.")
    return groups


def head_count(groups: Sequence[GroupEntry]) -> int:
    """The number of combatants, leaving out npcs and those who wait to be conjured."""
    return sum(group.sheet.count for group in groups if group.sheet.conduct.is_counted)

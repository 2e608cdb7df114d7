"""What is wrong with a draft, where, and in a GM's words."""

import re
from dataclasses import dataclass

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.base.errors import InputError, shown_names
from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.forms.controls import KeyPath
from yarps_sim.scenarios.encounter_keys import DECLARED
from yarps_sim.scenarios.encounters import is_a_pause
from yarps_sim.stats.phrases import capitalised


@dataclass(frozen=True)
class Mistake:
    at: KeyPath  # a combatant, an encounter, or () for the whole scenario
    key: tuple[str, ...]  # folded; the items of a list count from 1
    text: str
    allowed: str = ""  # a sentence that lists what it can be, which a menu does not need
    is_gap: bool = False  # nothing is wrong, but there is no fight yet

    def is_under(self, *keys: str) -> bool:
        return bool(self.key) and self.key[0] in keys


def _cause_and_hint(error: InputError) -> str:
    """Keys are written as words. What the GM typed is in quotes, and stays as it is."""
    pieces = re.split(r"((?<!\w)'[^']*')", f"{error.cause} {error.hint}".strip())
    pieces[::2] = [re.sub(r"(?<=[a-z])_(?=[a-z]+\b(?!\())", " ", piece).replace("`", "") for piece in pieces[::2]]
    return capitalised("".join(pieces))


def _allowed(error: InputError) -> str:
    return f" It can be: {shown_names(error.allowed).replace('_', ' ')}." if error.allowed else ""


def in_plain_words(error: InputError) -> str:
    """The message without the parts that are about files and the command line."""
    return _cause_and_hint(error) + _allowed(error)


def _located(draft: Draft, error: InputError) -> Mistake:
    place = tuple(map(fold, error.path))
    if place[:1] == ("encounters",) and place[2:3] == ("party",) and tables.look(draft.table, place[:4]) is None:
        place = place[2:]  # the hero is as in the rest of the day
    elif place[:1] == ("encounters",) and place[2:] and place[2] in DECLARED and place[2] in draft.table:
        place = place if tables.look(draft.table, place[:3]) is not None else place[2:]  # it is the whole day's
    owners = [*(at for at, _, _ in tables.combatants(draft.table)), *tables.encounters(draft.table), ()]
    for at in owners:
        names = tuple(map(fold, tables.names_along(draft.table, at)))
        if place[: len(names)] == names:
            return Mistake(at, place[len(names) :], _cause_and_hint(error), _allowed(error))
    raise AssertionError("the whole scenario owns every place")


def _nobody(side: Table | None) -> bool:
    """Whether a side has only those who do not count: the absent, guests, and those who wait to be conjured."""
    return all(
        str(get(entry, "count")) == "0" or get(entry, "npc") is True or get(entry, "conjured") is True
        for entry in (side or {}).values()
    )


def _gap(draft: Draft) -> Mistake | None:
    if _nobody(draft.table.get("party")):
        return Mistake((), ("party",), "Add a hero to the party.", is_gap=True)
    for at in tables.encounters(draft.table):
        encounter = tables.look(draft.table, at)
        foes = get(encounter, "foes")
        needs_foes = get(encounter, "hazard") is None and not is_a_pause(encounter)
        if needs_foes and (not foes if at else _nobody(foes)):  # a day skips counts of 0
            where = f" to {tables.name_at(draft.table, at)}" if at else ""
            return Mistake(at, ("foes",), f"Add a foe{where}.", is_gap=True)
    return None


def examine(draft: Draft) -> tuple[dict[KeyPath, Sheet], list[Mistake]]:
    """The sheet of each combatant who can be read, and the mistakes. With none, the draft can be played."""
    gap, everyone = _gap(draft), list(tables.combatants(draft.table))
    try:
        draft.dice()
        scenario = draft.scenario()
        if not gap:
            _ = scenario.schedule
        read = {tuple(map(fold, path)): group.sheet for path, group in scenario.groups(on_every_route=True)}
        read |= {tuple(map(fold, path)): hero.sheet for one in scenario.every_encounter for path, hero in one.gained()}
        paths = {at: tuple(map(fold, tables.names_along(draft.table, at))) for at, _, _ in everyone}
        sheets = {at: read[path] for at, path in paths.items() if path in read}
        return sheets, [gap] if gap else []
    except InputError as error:
        mistakes = [_located(draft, one) for one in (error, *error.others)]
    if gap and mistakes[0].at == gap.at and mistakes[0].key in (gap.key, ("rest",), ("gains",)):  # which need a fight
        mistakes[0] = gap
    if not mistakes[0].at and mistakes[0].is_under("rules", "traits"):
        return {}, mistakes  # nobody can be read without the rules
    sheets = {}
    for at, _, entry in tables.whole_entries(draft.table):
        try:
            sheets[at] = draft.sheet(tables.as_a_guest(entry) if tables.is_guest(draft.table, at) else entry)
        except InputError as error:
            if all(at != mistake.at for mistake in mistakes):
                mistakes.append(Mistake(at, tuple(map(fold, error.path)), _cause_and_hint(error), _allowed(error)))
    return sheets, mistakes

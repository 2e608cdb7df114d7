"""What is wrong with a draft, where, and in a GM's words."""

import re
from dataclasses import dataclass

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.forms.controls import Key
from yarps_sim.stats.phrases import capitalised

# Advice that is about files, paths and options, which the page does not show.
_FOR_FILES = re.compile(r"\[\w+\.|\w = |--\w|\[heading\]|[\w\"]=[{\w]")


@dataclass(frozen=True)
class Mistake:
    at: Key  # a combatant, an encounter, or () for the whole scenario
    key: tuple[str, ...]  # folded; the items of a list count from 1
    text: str
    is_gap: bool = False  # nothing is wrong, but there is no fight yet

    def is_under(self, *keys: str) -> bool:
        return bool(self.key) and self.key[0] in keys


def in_plain_words(error: InputError) -> str:
    first_line, *pointer = error.problem.strip().splitlines()  # further lines point at a place, for a terminal
    sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", first_line.rstrip(":.") + "." if pointer else first_line)
    kept = [sentences[0], *(sentence for sentence in sentences[1:] if not _FOR_FILES.search(sentence))]
    text = re.sub(r",? (as in|like|under a heading like) (\{ )?\S*(\[|\w+ = ).*", ".", kept[0])
    text = re.sub(r"^it needs its \w+\.$", "this must be filled in.", text)
    text = " ".join([text, *kept[1:]]).replace("`", "").replace(", in quotes", "").replace("Allowed:", "It can be:")
    text = re.sub(r"(?<![\w'])[a-z]+(_[a-z]+)+(?![\w'])", lambda key: key[0].replace("_", " "), text)
    return capitalised(text)


def _located(draft: Draft, error: InputError) -> Mistake:
    place = tuple(map(fold, error.place))
    if place[:1] == ("encounters",) and place[2:3] == ("party",):
        place = place[2:]
    owners = [*(at for at, _, _ in tables.combatants(draft.table)), *tables.encounters(draft.table), ()]
    for at in owners:
        names = tuple(map(fold, tables.names_along(draft.table, at)))
        if place[: len(names)] == names:
            return Mistake(at, place[len(names) :], in_plain_words(error))
    raise AssertionError("the whole scenario owns every place")


def _nobody(side: Table | None) -> bool:
    return all(str(get(entry, "count")) == "0" for entry in (side or {}).values())


def _gap(draft: Draft) -> Mistake | None:
    if _nobody(draft.table.get("party")):
        return Mistake((), ("party",), "Add a hero to the party.", is_gap=True)
    for at in tables.encounters(draft.table):
        encounter = tables.look(draft.table, at)
        if get(encounter, "hazard") is None and _nobody(get(encounter, "foes")):
            where = f" to {tables.name_at(draft.table, at)}" if at else ""
            return Mistake(at, ("foes",), f"Add a foe{where}.", is_gap=True)
    return None


def examine(draft: Draft) -> tuple[dict[Key, Sheet], list[Mistake]]:
    """The sheet of each combatant who can be read, and the mistakes. With none, the draft can be played."""
    gap, everyone = _gap(draft), list(tables.combatants(draft.table))
    try:
        draft.dice()
        scenario = draft.scenario()
        if not gap:
            _ = scenario.plan
        sheets = {at: group.sheet for (at, _, _), (_, group) in zip(everyone, scenario.groups(), strict=True)}
        return sheets, [gap] if gap else []
    except InputError as error:
        mistakes = [_located(draft, error)]
    if gap and (mistakes[0].at, mistakes[0].key) == (gap.at, gap.key):
        mistakes = [gap]
    if not mistakes[0].at and mistakes[0].is_under("rules", "traits"):
        return {}, mistakes  # nobody can be read without the rules
    sheets = {}
    for at, _, entry in everyone:
        try:
            sheets[at] = draft.sheet(entry)
        except InputError as error:
            if at != mistakes[0].at:
                mistakes.append(Mistake(at, tuple(map(fold, error.place)), in_plain_words(error)))
    return sheets, mistakes

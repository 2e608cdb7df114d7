"""The controls for how a fight is won or lost, and for who holds its doorway."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import look, put
from yarps_sim.base.names import Table, find
from yarps_sim.games.forms.controls import Control, KeyPath
from yarps_sim.games.traits.condition_words import gets_away, is_down, objective_in_words
from yarps_sim.stats.phrases import capitalised

DEADLINES = [f"round >= {number}" for number in (*range(1, 11), 12, 15, 20)]
MOST_HOLDERS = 8  # that the form has menus for
_IN_TIME = re.compile(r"(round >= \d+) and not (\w+\.down|who\([^()]*\)\.down)")  # a deadline, as of a ritual


def spread(encounter: Table) -> Table:
    """The encounter in the shape that its form expects: an objective in its parts, and a doorway as a list."""
    for key in ("wins", "loses"):
        if (written := look(encounter, [key])) is not None:
            parts = written if isinstance(written, dict) else {"when": written}
            if key == "loses" and (found := _IN_TIME.fullmatch(str(look(parts, ["when"])))):
                parts = put(put(parts, ["when"], found[1]), ["unless"], found[2])
            encounter = put(encounter, [key], parts)
    if isinstance(names := look(encounter, ["doorway"]), str):
        encounter = put(encounter, ["doorway"], [name.strip() for name in names.split(";")])
    elif names is False:
        encounter = put(encounter, ["doorway"], [False])
    return encounter


def gather(key: str, value: Any) -> Any:
    """Undo `spread` for one key."""
    if key == "doorway" and isinstance(value, list):
        return False if value[:1] == [False] else value  # which undoes the day's
    if key not in ("wins", "loses"):
        return value
    when, unless, say = (look(value, [part]) for part in ("when", "unless", "say"))
    if unless and _IN_TIME.fullmatch(in_time := f"{when} and not {unless}"):
        when = in_time
    return {"when": when, "say": say} if when and say else when


def _present(draft: Draft, at: KeyPath, side: str) -> dict[str, Table]:
    everyone = tables.whole_entries(draft.table)
    return {name: entry for place, name, entry in everyone if place[:-1] in ((*at, side), (side,))}


def objective_controls(draft: Draft, at: KeyPath, menu: Control, side: str) -> Iterator[Control]:
    """The `menu` of `wins` or `loses`, with what it can be chosen as, and then the controls that depend on it."""
    name, foes = menu.key[0], _present(draft, at, "foes")
    own, of_the_day = (look(spread(look(draft.table, place)), [name, "when"]) for place in (at, ()))
    offered = {one: objective_in_words(one) for one in (*map(is_down, _present(draft, at, side)), *DEADLINES)}
    for foe, entry in foes.items() if name == "loses" else ():
        if look(entry, ["flees"]):
            offered[gets_away(foe, is_group=str(look(entry, ["count"]) or 1) != "1")] = f"{foe} gets away"
    for written in (own, of_the_day):
        if isinstance(written, str) and not find(written, offered):
            offered[written] = objective_in_words(written)
    yield replace(menu, choices=[*menu.choices, *((one, capitalised(text)) for one, text in offered.items())])
    if name == "loses" and own in DEADLINES:
        stopped = [(is_down(foe), f"{foe} is down") for foe in foes]
        yield Control((name, "unless"), "Unless by then", "choice", stopped, "Every foe is beaten", is_wide=True)
    if own:
        example = "Such as: the ritual is completed" if name == "loses" else "Such as: help arrives"
        yield Control((name, "say"), f"Words for how it {name}", "text", hint=example, is_wide=True)


def doorway_controls(draft: Draft, at: KeyPath, menu: Control) -> Iterator[Control]:
    """A menu for each who is named, and one for another."""
    names = [(name, name) for side in ("party", "foes") for name in _present(draft, at, side)]
    yield replace(menu, choices=[*menu.choices, *names])
    named = look(spread(look(draft.table, at)), ["doorway"])
    for number in range(1, min(len(named) + 1, MOST_HOLDERS)) if isinstance(named, list) and any(named) else ():
        yield Control(("doorway", number), "And holding it too", "choice", names, "Nobody else", is_wide=True)

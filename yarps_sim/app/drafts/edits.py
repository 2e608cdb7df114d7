"""What a GM can change in an encounter. Each function takes a draft and gives a new one."""

import json
import re
from dataclasses import replace
from typing import Any

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import Draft, checked
from yarps_sim.app.drafts.tables import TablePath, look, put
from yarps_sim.app.views import objectives
from yarps_sim.app.views.scenario_forms import house_rule_settings, with_rules_of
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get, printable
from yarps_sim.games.api.stat_blocks import without_settled_notes
from yarps_sim.games.forms.controls import KeyPath
from yarps_sim.games.traits.condition_words import with_new_name
from yarps_sim.scenarios.encounter_keys import DECLARED

NAMING_AN_ALLY = ("guards", "ward", "summoner", "group")  # keys, traits and their settings
NAMING_AN_ENEMY = ("target", "kill_order")


def with_table(draft: Draft, table: Table) -> Draft:
    return replace(draft, table=checked(table))


def typed_value(kind: str, typed: Any) -> Any:
    """What a control holds, as a file would give it. None leaves the key out."""
    if kind == "switch":
        return True if typed else None
    if kind == "choice":
        return json.loads(typed)
    text = printable(str(typed)).strip()
    if kind == "list":
        return [item.strip() for item in text.split(",") if item.strip()] or None
    if kind == "amount" and re.fullmatch(r"-?\d{1,15}", text):
        return int(text)
    return text or None


def set_value(draft: Draft, at: TablePath, key: TablePath, value: Any) -> Draft:
    """`at` is a combatant, an encounter or the whole scenario, and `key` is where its form puts the value."""
    if not at and key in (["seed"], ["runs"]):
        return replace(draft, **{str(key[0]): value})
    owner, top = look(draft.table, at), str(key[0])
    if owner is None:
        return draft
    if tables.is_combatant(at):
        # The form of a gain shows the whole hero, and the file keeps only what is new.
        forms, base = draft.game.forms, tables.before_gains(draft.table, at) if at[-2] == "gains" else {}
        spread = put(forms.spread(merge(base, owner), draft.surroundings()), key, value)
        whole = forms.gather_key(top, look(spread, [top]))
        owner = tables.pruned(put(owner, [top], tables.difference(base, {top: whole}).get(top)), [top])
        if value is not None:
            owner = without_settled_notes(owner, [top])
    else:
        spread = put(objectives.spread(owner), key, value)
        owner = tables.pruned(put(owner, [top], objectives.gather(top, look(spread, [top]))), key)
    return with_new_counts(draft, put(draft.table, at, owner))


def set_setting(draft: Draft, at: TablePath, key: TablePath, value: Any) -> Draft:
    """`at` is an encounter or the whole scenario. A house rule stays on when its last setting is emptied."""
    rule = [*at, *key[:2]]
    spread = put(draft.table, rule, house_rule_settings(with_rules_of(draft, at), str(key[1])))
    changed = set_value(replace(draft, table=spread), at, key, value)
    return changed if look(changed.table, rule) is not None else set_value(changed, at, key[:2], True)


def step_count(draft: Draft, at: TablePath, by: int) -> Draft:
    count = str(look(draft.table, [*at, "count"]))
    now = int(count) if re.fullmatch(r"\d{1,9}", count) else 1
    return set_value(draft, at, ["count"], min(max(now + by, 0), limits.COMBATANTS))


def add_combatant(draft: Draft, side: TablePath, name: str, entry: Table) -> Draft:
    """One more of a creature that is already there raises its count."""
    twin = tables.twin(draft.table, side, name, entry)
    return step_count(draft, twin, 1) if twin else add_apart(draft, side, name, entry)


def add_apart(draft: Draft, side: TablePath, name: str, entry: Table) -> Draft:
    present, entry = look(draft.table, side) or {}, tables.for_side(entry, side)
    name = tables.free_name(name, _taken_names(draft.table, side))
    return with_table(draft, put(draft.table, side, {**present, name: entry}))


def _taken_names(table: Table, among: TablePath) -> Table:
    """The names that a newcomer there cannot have. A guest and a hero cannot share one."""
    taken = dict(look(table, among) or {})
    if among[-1] == "party":
        others = [("party",)] if len(among) > 1 else [side for side in tables.sides(table) if side[-1] == "party"]
        taken |= {name: entry for side in others for name, entry in (look(table, side) or {}).items()}
    return taken


def _changes_to(table: Table, hero: TablePath) -> list[KeyPath]:
    """Where encounters change this hero, by name."""
    name = tables.name_at(table, hero)
    places = [(*side, name) for side in tables.sides(table)[1:] if side[-1] != "foes" and hero[0] == "party"]
    return [place for place in places if look(table, place) is not None]


def rests(table: Table) -> list[Any]:
    """The rest before each encounter of a day, or None."""
    return [look(table, [*at, "rest"]) for at in tables.encounters(table)]


def _with_rests(table: Table, wanted: list[Any]) -> Table:
    for at, rest in zip(tables.encounters(table), wanted, strict=True):
        table = put(table, [*at, "rest"], rest)
    return table


def _out_of_doorways(table: Table, name: str) -> Table:
    """Take the name out of each `doorway` where it no longer means anyone."""
    for at in dict.fromkeys([(), *tables.encounters(table)]):
        named = look(objectives.spread(look(table, at)), ["doorway"])
        near = [other for place, other, _ in tables.combatants(table) if not at or place[:-2] in (at, ())]
        if isinstance(named, list) and find(name, map(str, named)) and not find(name, near):
            table = put(table, [*at, "doorway"], [one for one in named if fold(str(one)) != fold(name)] or None)
    return table


def _in_the_run(table: Table, at: TablePath, old: str, new: str | None, with_members: bool = True) -> Table:
    """The table with a combatant's or an encounter's new name in `[now]`, or without one who is removed."""
    current = str(look(table, ["now", "encounter"]))
    if not tables.is_combatant(at):
        path, pattern = ["now", "past"], "()"
        table = put(table, ["now", "encounter"], new) if new and fold(current) == fold(old) else table
    elif at[-2] == "gains" or tables.is_changed_hero(table, at):
        return table
    elif len(at) == 2 or fold(current) == fold(tables.name_at(table, at[:2])):
        path, pattern = ["now", "foes" if at[-2] == "foes" else "party"], r"(_\d+)?" if with_members else "()"
    else:
        return table
    if not isinstance(named := look(table, path), dict):
        return table
    kept = {}
    for name, value in named.items():
        if not (found := re.fullmatch(re.escape(fold(old)) + pattern, fold(name))):
            kept[name] = value
        elif new:
            kept[new + (found[1] or "").replace("_", " ")] = value
    return dict(put(table, path, kept))


def with_new_counts(draft: Draft, table: Table) -> Draft:
    """As `with_table`, but what a run says of the only one of a group does not come to be said of more."""
    for at, name, entry in tables.combatants(table) if draft.has_a_run else ():
        before = look(draft.table, [*at[:-1], name])
        if before and str(get(before, "count", 1)) == "1" != str(get(entry, "count", 1)):
            table = _in_the_run(table, at, name, f"{name} 1", with_members=False)
    return with_table(draft, table)


def remove(draft: Draft, at: TablePath) -> Draft:
    """The rest before an encounter passes to the next one, unless that has its own or is now the first."""
    table = put(_in_the_run(draft.table, at, tables.name_at(draft.table, at), None), at, None)
    if tables.is_combatant(at):
        for changes in _changes_to(draft.table, at):
            table = put(table, changes, None)
        for side in tables.sides(table):
            if side[-1] != "foes" and len(side) > 1 and not look(table, side):
                table = put(table, side, None)
        return with_table(draft, _out_of_doorways(table, tables.name_at(draft.table, at)))
    if not table["encounters"]:
        return with_table(draft, put(table, ["encounters"], None))
    kept, place = rests(draft.table), int(at[-1])
    before_it = kept.pop(place)
    if place < len(kept):
        kept[place] = kept[place] or before_it
    return with_table(draft, _with_rests(table, [None, *kept[1:]]))


def move(draft: Draft, at: TablePath, by: int) -> Draft:
    """A file writes a rest inside the encounter after it. But it lies between two, so it stays where it is."""
    items, place = list(look(draft.table, at[:-1]).items()), int(at[-1])
    items.insert(max(place + by, 0), items.pop(place))
    table = put(draft.table, at[:-1], dict(items))
    return with_table(draft, table if tables.is_combatant(at) else _with_rests(table, rests(draft.table)))


def _following(value: Any, keys: tuple[str, ...], old: str, new: str, key: str = "") -> Any:
    """A copy with the new name wherever one of these keys, or a condition, gave the old one."""
    if isinstance(value, dict):
        return {name: _following(item, keys, old, new, fold(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [_following(item, keys, old, new, key) for item in value]
    if isinstance(value, str) and key in keys:
        names = [name.strip() for name in value.split(";")]  # as a roster's cell lists targets
        if find(old, names):
            return "; ".join(new if fold(name) == fold(old) else name for name in names)
    if isinstance(value, str) and key in ("flees", "when", "arrives", "wins", "loses", "only_if", "surprised_if"):
        return with_new_name(value, old, new)
    return value


def _recalling(value: Any, old: str, new: str) -> Any:
    """A copy with an encounter's new name in each condition that reads it."""
    if isinstance(value, dict):
        return {name: _recalling(item, old, new) for name, item in value.items()}
    if isinstance(value, list):
        return [_recalling(item, old, new) for item in value]
    is_a_condition = isinstance(value, str) and "encounter" in value.lower()
    return with_new_name(value, old, new, of_an_encounter=True) if is_a_condition else value


def rename(draft: Draft, at: TablePath, typed: str) -> Draft:
    """Rename a combatant or an encounter, and update each target, ward and condition that used the old name."""
    neighbours, new = look(draft.table, at[:-1]), " ".join(printable(typed).split())
    old = tables.spelled(neighbours, at[-1])
    if not fold(new) or new == tables.EVERYONE:
        raise InputError("it needs a name.")
    if fold(new) != fold(old) and find(new, _taken_names(draft.table, at[:-1])):
        raise InputError(f"another one here is already called {new}.")
    table = put(draft.table, at[:-1], tables.renamed(neighbours, old, new))
    table = _in_the_run(table, at, old, new)
    if not tables.is_combatant(at):
        return with_table(draft, _recalling(table, old, new))
    for place in _changes_to(draft.table, at):
        changes = look(table, place[:-1])
        table = put(table, place[:-1], tables.renamed(changes, tables.spelled(changes, old), new))
    is_hero, side = at[0] == "party", at[-2]
    has_namesake = any(other[-2] == side and fold(name) == fold(old) for other, name, _ in tables.combatants(table))
    for other, _, entry in list(tables.combatants(table)):
        is_near = is_hero or list(other[:-2]) == list(at[:-2]) or (other[-2] != "foes" and not has_namesake)
        if is_near:
            is_an_ally = (other[-2] == "foes") == (side == "foes")
            table = put(table, other, _following(entry, NAMING_AN_ALLY if is_an_ally else NAMING_AN_ENEMY, old, new))
    for encounter in dict.fromkeys([(), *tables.encounters(table)]):
        if is_hero or list(encounter) == list(at[:-2]) or not (encounter or has_namesake):
            for key in ("hazard", *DECLARED):
                naming = ("who", "doorway") if side == "party" else ("doorway",)
                followed = _following(look(table, [*encounter, key]), naming, old, new, key)
                table = put(table, [*encounter, key], followed)
    return with_table(draft, table)


def add_encounter(draft: Draft, is_hazard: bool) -> Draft:
    """A single fight first becomes the first encounter of a day."""
    table = draft.table if "encounters" in draft.table else tables.as_a_day(draft.table, "First fight")
    name = tables.free_name("Hazard" if is_hazard else "Next fight", table["encounters"])
    new = {"hazard": dict(draft.game.forms.first_hazard)} if is_hazard else {}
    return with_table(draft, put(table, ["encounters", name], new))

"""Eldritch's published stat blocks: their headings, and the entry that one gives."""

import re
from collections.abc import Iterator, Sequence

from yarps_sim.base.errors import shown
from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.games.api.stat_blocks import WHOLE_ROW, StatBlocks, problem_in, unreadable, until_set
from yarps_sim.games.eldritch.sheet.abilities import OTHER_BASICS
from yarps_sim.games.eldritch.stat_blocks.attacks import KINDS, read_extra_attacks, read_threat_dice
from yarps_sim.games.eldritch.stat_blocks.cells import ParsedBlock, dice_in, is_nothing, tidy
from yarps_sim.games.eldritch.stat_blocks.defences import SPLIT_HIT_POINTS, read_damage_reduction, read_hit_points
from yarps_sim.games.eldritch.stat_blocks.specials import read_special_abilities
from yarps_sim.games.eldritch.stat_blocks.text import find_blocks

LONGEST_FIELD = 2000
_DIE_RANK = r"(?i)(1?d ?)?(4|6|8|10|12)"


def _spellings(name: str, short: str, *others: str) -> tuple[str, ...]:
    return (name, short, f"{name} ({short})", f"{short} ({name})", *others)


PLAYED: dict[str, Sequence[str]] = {
    "TD": _spellings("Threat Dice", "TD"),
    **{
        form: (f"Threat Dice ({form})", f"TD ({form})", f"TD {form}", f"{form} TD", f"{form} Threat Dice", form)
        for form in KINDS
    },
    "EA": _spellings("Extra Attacks", "EA", "Extra Attack"),
    "HP": _spellings("Hit Points", "HP", "Hit Points (Total)", "HP (Total)", "Total Hit Points", "Total HP"),
    "Active": ("Active Defense", "Active HP", "HP (Active)", "Hit Points (Active)", "ADP", "Active"),
    "Passive": ("Passive Defense", "Passive HP", "HP (Passive)", "Hit Points (Passive)", "PDP", "Passive"),
    "DR": _spellings("Damage Reduction", "DR", "Damage Reduction (PR)"),
    "BP": _spellings("Battle Phase", "BP"),
    "Special": ("Special Abilities", "Special Ability", "Specials", "Special"),
}
# These help to find a block in a text, and are then kept as notes.
NOT_PLAYED: dict[str, Sequence[str]] = {
    "TY": _spellings("Type", "TY"),
    "ST": _spellings("Saving Throw", "ST"),
    "Notes": ("Notes", "Note"),
}
_FIELD_OF = {fold(heading): name for name, headings in PLAYED.items() for heading in headings}
_ATTACK_MEANT = {"Melee": "attack", "Ranged": "missile_attack"}
_ABILITIES, _KEYS = ("melee", "ranged"), ("hit_points", "active")  # headings that a roster of our own keys can have


def _read_battle_phase(text: str, parsed: ParsedBlock) -> None:
    dice = dice_in(text)
    sides = [re.fullmatch(r"(?i)1?d(\d+)", die) for die in dice]
    if is_nothing(text):
        parsed.assumed.append(until_set("phase", "They have no Battle Phase, so they act at D4"))
    elif not dice or not all(sides):
        parsed.keys["phase"] = unreadable(f"Battle Phase {shown(text)} is not one die, such as d6.")
    else:
        lowest = min(int(die[1]) for die in sides if die)
        parsed.keys["phase"] = f"D{lowest}"
        if len(dice) > 1:
            parsed.assumed.append(until_set("phase", f"BP {shown(text)} counts as its low end, D{lowest},"))


def _read(cells: dict[str, str], keys: Table) -> ParsedBlock:
    parsed = ParsedBlock()
    read_threat_dice(cells, parsed)
    read_extra_attacks(cells.get("EA", ""), parsed)
    read_hit_points(cells, read_damage_reduction(cells.get("DR", ""), parsed), parsed)
    if cells.get("BP") or not keys.keys() & {"phase", "abilities"}:
        _read_battle_phase(cells.get("BP", ""), parsed)
    read_special_abilities(cells.get("Special", ""), parsed)
    given = parsed.keys.keys() | keys.keys()
    if not given & {"attack", "weapon"}:
        parsed.keys["attack"] = unreadable("this row has no Threat Dice.")
    if not given & {"hit_points", "toughness", "abilities"}:
        parsed.keys["hit_points"] = unreadable("this row has no hit points.")
    return parsed


def _once_each(texts: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(fold(text), text)
    return list(first.values())


def _with_remarks_as_notes(keys: Table) -> Table:
    """Move to the notes any ability column that holds a remark, such as "keen", in place of a die-rank."""
    entry, abilities = dict(keys), as_list(keys.get("abilities", []))
    if not abilities or not isinstance(columns := abilities[-1], dict):
        return entry
    remarks = [name for name in OTHER_BASICS if name in columns and not re.fullmatch(_DIE_RANK, columns[name])]
    if not remarks:
        return entry
    entry["notes"] = "; ".join(filter(None, [entry.get("notes"), *(f"{name}: {columns[name]}" for name in remarks)]))
    entry["not_played"] = [*as_list(entry.get("not_played", [])), *remarks]
    dice = {name: die for name, die in columns.items() if name not in remarks}
    entry["abilities"] = [*abilities[:-1], *filter(None, [dice])]
    if not entry["abilities"]:
        del entry["abilities"]
    return entry


def _with_attacks_told_from_abilities(keys: Table) -> Table:
    """Under Melee or Ranged, a roster of our own keys has an ability. Its author may well have meant an attack."""
    abilities = as_list(keys.get("abilities", []))
    if not abilities or not isinstance(abilities[-1], dict):
        return keys
    entry, columns = dict(keys), dict(abilities[-1])
    for name, meant in _ATTACK_MEANT.items():
        cell, advice = columns.get(name, ""), f"For the dice of an attack, call the column {meant}."
        if not dice_in(cell) or problem_in(cell):
            continue
        if not re.fullmatch(_DIE_RANK, cell):
            columns[name] = unreadable(
                f"the column {name} is an ability, and {shown(cell)} is not a die-rank. {advice}"
            )
            entry["abilities"] = [*abilities[:-1], columns]
        elif "attack" in keys and not keys.keys() & {"weapon", meant}:
            entry["assumed"] = [*as_list(entry.get("assumed", [])), f"The column {name} is only an ability. {advice}"]
    return entry


class EldritchStatBlocks(StatBlocks):
    headings = tuple(heading for headings in PLAYED.values() for heading in headings)
    descriptions = NOT_PLAYED["TY"]

    def fields(self, header: Sequence[str]) -> dict[str, str]:
        folded = set(map(fold, header))
        if not folded.intersection(_FIELD_OF).difference(_ABILITIES, _KEYS):
            return {}
        of_characters = bool(folded & {"weapon", "attack", "abilities"})
        return {
            heading: _FIELD_OF[fold(heading)]
            for heading in header
            if fold(heading) in _FIELD_OF and not (of_characters and fold(heading) in _ABILITIES)
        }

    def entry(self, cells: dict[str, str], keys: Table) -> Table:
        entry = _with_attacks_told_from_abilities(_with_remarks_as_notes(keys))
        if not cells:
            if not re.match(SPLIT_HIT_POINTS, keys.get("hit_points", "")):
                return entry
            cells = {"HP": entry.pop("hit_points")}
        if any(len(cell) > LONGEST_FIELD for cell in cells.values()):
            return {WHOLE_ROW: unreadable(f"a field of a stat block is limited to {LONGEST_FIELD:,} characters.")}
        parsed = _read({name: tidy(cell) for name, cell in cells.items()}, entry)
        for key, value in parsed.keys.items():
            if key not in entry:
                entry[key] = value
            elif not problem_in(value):
                entry[key] = unreadable(f"the row gives {key} twice: in its own column, and in its stat block.")
        if not is_nothing(special := tidy(cells.get("Special", ""))):
            entry["notes"] = "; ".join(filter(None, [f"Special abilities: {special}", entry.get("notes")]))
        for key, told in (("not_played", parsed.not_played), ("assumed", parsed.assumed)):
            if key in entry:
                told[:0] = as_list(entry[key])
            if told:
                entry[key] = _once_each(told)
        return entry

    def blocks(self, text: str) -> Iterator[tuple[int, list[str], list[str]]]:
        return find_blocks(text, PLAYED | NOT_PLAYED)

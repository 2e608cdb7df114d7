"""Traits as users write them: defining one, and saying who has it with which settings."""

import json
import keyword
import re
import tomllib
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, cast

from pydantic import PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.merging import FIRST_SETTING, merge, name_first_setting
from yarps_sim.base.names import Table, as_list, find, fold, unknown
from yarps_sim.combat.scripts.checking import RESERVED
from yarps_sim.combat.scripts.parsing import EVENTS, read_script
from yarps_sim.combat.scripts.trait import Setting, Trait
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.validation import (
    ByName,
    Model,
    Switch,
    Text,
    as_table,
    known_keys,
    last_given,
    listed,
    read_fight_dice,
    read_switch,
    read_text,
    read_whole,
    validate,
)

LARGEST_SETTING = limits.IN_A_FIGHT // 4  # as of any roll
MOST_SCRIPT_TEXT = 100_000  # characters, in all the traits that a scenario defines
# Files from before these were ready-made may use their names for traits that have only `about`, as marks for scripts.
NEWER_THAN_SOME_FILES = (
    *("advantage", "charge", "cover", "darkness", "death_saves", "legendary", "opportunity_attack"),
    *("reroll_tokens", "revitalize", "sacrifice", "side_initiative", "split_attack", "summoner"),
)
Tags = Annotated[
    list[Annotated[str, PlainValidator(lambda tag: fold(read_text(tag)))]], listed(lambda text: text.split(","))
]


class _Definition(Model):
    """All of a trait but its scripts."""

    about: Text | None = None
    settings: Annotated[Table, ByName] = {}  # noqa: RUF012
    counters: Annotated[Table, ByName] = {}  # noqa: RUF012
    shared: Annotated[Table, ByName] = {}  # noqa: RUF012
    basis: Text = "ours"
    tags: Tags = []  # noqa: RUF012
    helpless: Switch = False
    house_rule: Switch = False
    flies: Switch = False
    lasting: Switch = False
    attacks: Annotated[list[Table], listed()] = []  # noqa: RUF012


_KEYS = (*_Definition.model_fields, *EVENTS)


def _read_setting(value: object, is_text: bool) -> Setting:
    if is_text:
        names = value if isinstance(value, list) else [value]
        return ", ".join(read_text(name) if name else "" for name in names)
    if isinstance(value, bool) or fold(str(value)) in ("true", "false"):
        return fold(str(value)) == "true"
    if re.fullmatch(r"\s*[+-]?[\d.,]+(e[+-]?\d+)?\s*%?", str(value), re.IGNORECASE):
        return read_whole(value, -LARGEST_SETTING, LARGEST_SETTING)
    dice = read_fight_dice(value)
    return dice.bounds[0] if dice.bounds[0] == dice.bounds[1] else dice


def _is_text(default: object) -> bool:
    """Whether a setting holds text, such as a ward's name, judging by its default."""
    if not isinstance(default, str):
        return isinstance(default, list)
    return not re.search(r"(?i)^\W*\d|(?<![a-z])d[\d%]", default)


def _script_name(name: str, what: str) -> str:
    if not fold(name).isidentifier() or keyword.iskeyword(fold(name)) or fold(name) in RESERVED:
        raise InputError(f"{shown(name)} cannot be a {what}'s name. Use a word of your own, such as fury.", name)
    return fold(name)


def _read_counters(written: Table, place: str) -> tuple[tuple[str, int], ...]:
    counters = {}
    with at(place):
        for key, start in written.items():
            proper = _script_name(key, "counter")
            with at(key):
                number = int(start) if isinstance(start, bool) else start
                counters[proper] = read_whole(number, -limits.POOL, limits.POOL)
    return tuple(counters.items())


def define(name: str, written: object) -> Trait:
    table = known_keys(written, _KEYS)
    definition = validate(_Definition, {key: value for key, value in table.items() if key not in EVENTS})
    if not re.fullmatch(r"\w[\w '-]{0,60}", name):
        raise InputError("a trait's name has only letters, digits, spaces and hyphens.")
    if len(definition.settings) + len(definition.counters) + len(definition.shared) > limits.TRAITS:
        raise InputError(f"a trait is limited to {limits.TRAITS} settings and counters.")
    settings, scripts = {}, {}
    with at("settings"):
        for key, default in definition.settings.items():
            proper = _script_name(key, "setting")
            with at(key):
                settings[proper] = _read_setting(default, _is_text(default))
    counters, shared = _read_counters(definition.counters, "counters"), _read_counters(definition.shared, "shared")
    for event in EVENTS:
        if event in table:
            with at(event):
                scripts[event] = read_script(table[event])
    return Trait(
        name,
        tuple(scripts.items()),
        tuple(settings.items()),
        counters,
        shared,
        tuple(definition.tags),
        definition.helpless,
        definition.flies,
        definition.lasting,
        definition.about or "",
        definition.basis,
        definition.house_rule,
        tuple(definition.attacks),
    )


def _traits_in(file: Path) -> dict[str, Table]:
    traits: dict[str, Table] = tomllib.loads(file.read_text(encoding="utf-8"))["traits"]
    return traits


class ReadyMade(Mapping[str, Trait]):
    """A game's own traits. Each is parsed when it is first looked up, since most commands need none."""

    def __init__(self, file: Path | None) -> None:
        shared, self.written = _traits_in(Path(__file__).with_name("shared.toml")), _traits_in(file) if file else {}
        for name, table in self.written.items():
            if name in shared and table.keys() <= {"settings"}:
                self.written[name] = shared[name] | table
        self._defined: dict[str, Trait] = {}

    def __getitem__(self, name: str) -> Trait:
        if name not in self._defined:
            self._defined[name] = define(name, self.written[name])
        return self._defined[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.written)

    def __len__(self) -> int:
        return len(self.written)


ready_made = cache(ReadyMade)


def names_in_cell(text: str) -> list[str]:
    """Split a list of traits, such as "regeneration D4; cleave", into its items."""
    if len(text) > limits.TRAITS_TEXT:
        raise InputError(f"a text of traits is limited to {limits.TRAITS_TEXT:,} characters.")
    items = re.split(r"[;\n]|,(?![^(]*\))", text)
    return [item.strip() for item in items if fold(item) not in ("", "none")]


def _mentions(written: object) -> list[tuple[str, object]]:
    """Each trait's name, with what is said of it."""
    mentions: list[tuple[str, object]] = []
    for item in as_list(written):
        if isinstance(item, str):
            mentions += [(name, True) for name in names_in_cell(item)]
        elif isinstance(item, Mapping):
            mentions += as_table(item).items()
        else:
            raise InputError(f"{shown(item)} should be a trait's name.", syntax='For settings, write { NAME = "D6" }.')
        if len(mentions) > limits.TRAITS:
            raise InputError(f"a combatant is limited to {limits.TRAITS} traits.")
    return mentions


def _script_text(definitions: Table) -> int:
    """Count the characters in all scripts, so that the limit is checked before the slow parsing."""
    tables = [table for table in definitions.values() if isinstance(table, Mapping)]
    return sum(len(str(text)) for table in tables for key, text in table.items() if fold(str(key)) in EVENTS)


def _with_settings(trait: Trait, value: object) -> Trait | None:
    """Apply true, false, a table of settings, or a value for the first setting. False gives None."""
    if value is None or fold(str(value)) in ("true", "false"):
        return trait if fold(str(value)) == "true" else None
    settings = dict(trait.settings)
    if not settings and not isinstance(value, Mapping):
        try:
            return trait if read_switch(value) else None
        except InputError:
            raise InputError(f"{shown(value)} should be true or false: {trait.name} has no settings.") from None
    table = value if isinstance(value, Mapping) else {FIRST_SETTING: value}
    for name, given in known_keys(name_first_setting(table, settings), settings).items():
        with at(name):
            settings[name] = _read_setting(given, isinstance(settings[name], str))
    return replace(trait, settings=tuple(settings.items()))


def _check_defaults(trait: Trait, changes: Table) -> None:
    """New defaults for a ready-made trait go under `settings`, and each is of the old one's kind."""
    for key in changes:
        if find(key, dict(trait.settings)):
            raise InputError(f"a default goes under `settings`, as in traits.{trait.name}.settings.{key}.", key)
    settings = known_keys(changes, _KEYS).get("settings", {})
    with at("settings"):
        _with_settings(trait, as_table(settings))


class Library:
    """The traits that one scenario knows, and those that everyone in it has."""

    def __init__(self, file: Path | None = None, written: object = None) -> None:
        self.written = dict(ready_made(file).written)
        # By their folded names. A ChainMap writes only to its first map.
        self.traits = ChainMap({}, cast(dict[str, Trait], ready_made(file)))
        self.defined: list[str] = []  # those that the scenario defines or changes
        self.everyone: tuple[Trait, ...] = ()
        table = as_table(written or {})
        if len(table) > limits.TRAITS:
            raise InputError(f"a scenario is limited to {limits.TRAITS} traits.")
        if _script_text(table) > MOST_SCRIPT_TEXT:
            raise InputError(f"a scenario's scripts are limited to {MOST_SCRIPT_TEXT:,} characters in all.")
        for name, definition in table.items():
            with at(name):
                if isinstance(definition, bool):
                    raise InputError("a trait is defined here. To give it to everyone, put this line under [rules].")
                self._add(name, as_table(last_given(definition)))

    def _add(self, name: str, definition: Table) -> None:
        """Add a trait. One with no script or effect only changes the defaults of the ready-made one of its name."""
        key = fold(name)
        acts = any(find(written, (*EVENTS, "flies", "attacks", "helpless")) for written in definition)
        is_a_mark = key in NEWER_THAN_SOME_FILES and find("about", definition)
        if not (acts or is_a_mark) and key in self.traits:
            _check_defaults(self.traits[key], definition)
            name, definition = self.traits[key].name, merge(self.written[key], definition)
        trait = define(name, definition)
        if not (acts or key in self.traits or trait.about):
            error = unknown("trait", name, self.names)
            error.syntax = 'A trait of your own needs a script, such as attack = "...", or at least `about`.'
            raise error
        self.written[key], self.traits[key] = definition, trait
        self.defined.append(key)

    @property
    def names(self) -> list[str]:
        return [trait.name for trait in self.traits.values()]

    def kind_of(self, trait: Trait) -> str:
        if trait.house_rule:
            return "house rule"
        applied = (name for other in self.traits.values() for name in other.conditions_applied)
        return "condition" if find(trait.name, applied) else "trait"

    def called(self, text: str) -> tuple[Trait, str]:
        """Find the trait that a text starts with, and give the rest of the text too."""
        words = text.replace("(", " (", 1).split()
        for count in range(min(len(words), 8), 0, -1):
            if trait := self.traits.get(fold(" ".join(words[:count]))):
                rest = " ".join(words[count:])
                return trait, rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
        raise unknown("trait", text, self.names)

    def read(self, written: object, start: Iterable[Trait] = ()) -> tuple[Trait, ...]:
        """Read traits from a list, table or cell. A later mention changes an earlier one; `false` removes it."""
        had = {fold(trait.name): trait for trait in start}
        for text, value in _mentions(written):
            trait, rest = self.called(text)
            if rest and value is not True:
                raise unknown("trait", text, self.names)
            with at(trait.name):
                changed = _with_settings(had.get(fold(trait.name), trait), rest or value)
            if changed:
                had[fold(trait.name)] = changed
            else:
                had.pop(fold(trait.name), None)
        for trait in had.values():
            for name, setting in trait.settings:
                if setting == "":
                    raise InputError(
                        f"its setting `{name}` is required.", trait.name, syntax=f'Write {{ {name} = "..." }}.'
                    )
        return tuple(had.values())

    def renewed(self, written: object) -> list[Trait]:
        """The lasting traits that a rest's `traits` names: some by name, "all", or none."""
        if not written or fold(str(written)) in ("none", "false", "0"):
            return []
        mentions = dict(_mentions("all" if written is True else written))
        names = [name for name, is_meant in mentions.items() if read_switch(is_meant)]
        lasting = [trait for trait in self.traits.values() if trait.lasting] if names else []
        for name in names:
            if fold(name) not in (*self.traits, "all"):
                raise unknown("lasting trait", name, ["all", *(trait.name for trait in lasting)])
            if fold(name) != "all" and not self.traits[fold(name)].lasting:
                problem = f"{name} starts afresh in every encounter, so a rest has nothing to renew."
                raise InputError(problem, syntax=f"To make it last, write traits.{name}.lasting = true.")
        spared = [name for name in mentions if name not in names]
        return [
            trait
            for trait in lasting
            if (find("all", names) or find(trait.name, names)) and not find(trait.name, spared)
        ]

    def conditions(self, traits: Iterable[Trait], brought: Iterable[Trait] = ()) -> tuple[Trait, ...]:
        """The conditions `brought`, and all that they or the traits can apply, directly or not. Sorted by name."""
        found = {fold(trait.name): trait for trait in brought}
        waiting = [*traits, *found.values()]
        while waiting:
            for name in map(fold, waiting.pop().conditions_applied):
                if name in self.traits and name not in found:
                    found[name] = self.traits[name]
                    waiting.append(found[name])
        return tuple(found[name] for name in sorted(found))


def written_settings(trait: Trait) -> Table:
    return {name: str(value) if isinstance(value, Dice) else value for name, value in trait.settings}


def given_attacks(trait: Trait) -> Iterator[Table]:
    """The attacks that it adds to its bearer's. A value that names a setting stands for it."""
    settings = written_settings(trait)
    for attack in trait.attacks:
        yield {key: settings.get(value, value) if isinstance(value, str) else value for key, value in attack.items()}


def settings_in_words(trait: Trait) -> str:
    """The trait's settings, written as in a file."""
    return ", ".join(
        f"{name} (required)" if value == "" else f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in written_settings(trait).items()
    )


def _setting_in_words(value: Setting) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def in_words(trait: Trait) -> str:
    """The trait's name, with its settings in brackets."""
    settings = ", ".join(f"{name.replace('_', ' ')} {_setting_in_words(value)}" for name, value in trait.settings)
    return f"{trait.name} ({settings})" if settings else trait.name

"""A game with its `[rules]`: the data, the house rules that are on, and the sheets read under them."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.merging import FIRST_SETTING, merge, name_first_setting
from yarps_sim.base.names import Table, find, fold, get, unknown
from yarps_sim.games.api.game import Game, all_games
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.stat_blocks import check_readable
from yarps_sim.games.api.validation import as_table, last_given, remembered, validate
from yarps_sim.games.traits.library import Library, written_settings

RULESETS_REMEMBERED = 128
EARLIER = "earlier_defaults"  # by game, the rulings under which a report was first written
_known: dict[object, "Ruleset"] = {}


def _unknown_rule(key: str, known: Iterable[str]) -> InputError:
    error = unknown("rule", key, known, key)
    owner = next((game for game in all_games() if fold(key) in (*game.book.rules, *game.traits)), None)
    if owner:
        error.hint = f"{error.hint} That is a rule of {owner.title}.".strip()
    else:
        error.syntax = "A house rule written in Python must be defined first: on the command line, by a --plugin."
    return error


class Ruleset:
    def __init__(self, game: Game[Any, Any], table: Table, library: Library, traits_defined: object = None) -> None:
        self.game, self.library, self._written, self._traits_defined = game, library, table, traits_defined
        self.table = {key: value for key, value in table.items() if key != EARLIER}
        with at(EARLIER):
            self.earlier = as_table(get(as_table(table.get(EARLIER, {})), game.name, {}))
        self.defaults = {name: default for name, default, _ in game.rules.catalogue()} | self.earlier
        taken = {*map(fold, game.rules.model_fields), *library.defined}
        self._in_python = {key: rule for key, rule in game.book.rules.items() if key not in taken}
        of_the_game, in_python, traits = self._by_kind()
        self.rules = validate(game.rules, merge(self.earlier, of_the_game))
        library.everyone = library.read(traits)
        self.rules.use(library)
        self.hooks = game.ready_made_hooks(self.rules)
        for key, value in in_python.items():
            with at(key):
                self.hooks += self._in_python[fold(key)].read(value)
        self.in_encounters: dict[tuple[str, ...], Any] = {}  # what single encounters change, by its whole path
        self._sheets: dict[str, Sheet] = {}
        self._editions = {key: self._in_python[key].edition for key in map(fold, in_python)}
        self._built_in = game.built_in(self.hooks) if self._editions else None

    def _by_kind(self) -> tuple[Table, Table, Table]:
        """Split the keys of `[rules]` into the game's rules, house rules in Python, and traits.

        A trait that the scenario defines takes the place of one of the game's house rules, or of a rule added later.
        """
        catalogue = {fold(name): about for name, _, about in self.game.rules.catalogue()}
        of_the_game, in_python, traits = Table(), Table(), Table()
        for key, value in self.table.items():
            about = catalogue.get(fold(key))
            if about and not (about.gives_way and fold(key) in self.library.defined):
                of_the_game[key] = last_given(value)
            elif fold(key) in self._in_python:
                in_python[key] = value
            elif fold(key) in self.library.traits:
                traits[key] = value
            else:
                declared = [rule.name for rule in self._in_python.values()]
                raise _unknown_rule(key, [*self.game.rules.model_fields, *declared, *self.library.names])
        return of_the_game, in_python, traits

    @property
    def is_outdated(self) -> bool:
        """Whether one of its Python rules has been declared again, or would now give other sheets."""
        if not self._editions:
            return False
        declared = self.game.book.rules
        if any(key in declared and declared[key].edition != edition for key, edition in self._editions.items()):
            return True
        return self.game.built_in(self.hooks) != self._built_in

    def sheet(self, entry: Table) -> Sheet:
        def read() -> Sheet:
            check_readable(entry)
            sheet: Sheet = self.game.sheet(entry, self.rules, self.hooks)
            if sheet.would_rather_shoot:
                return replace(sheet, conduct=replace(sheet.conduct, archer=self.rules.engaged_archers))
            return sheet

        return remembered(self._sheets, repr(entry), read)

    def guest_sheet(self, entry: Table) -> Sheet:
        def read() -> Sheet:
            sheet = self.sheet(entry)
            return replace(sheet, conduct=replace(sheet.conduct, guest=True))

        return remembered(self._sheets, f"guest {entry!r}", read)

    def for_encounter(self, written: object) -> "Ruleset":
        """These rules with an encounter's own laid over them."""
        with at("rules"):
            changes = as_table(written)
            if key := find("danger", changes):
                raise InputError("the labels are the same for the whole day.", key, syntax="Put them under [rules].")
        return ruleset(self.game, merge(self._written, changes, "rules"), self._traits_defined) if changes else self

    def noting(self, encounters: Mapping[str, Table]) -> "Ruleset":
        """A copy that also knows the `rules` that each of these encounters gives."""
        noted = copy(self)
        noted.in_encounters = {
            ("encounters", name, "rules", *path): value
            for name, table in encounters.items()
            for path, value in _differences(self.with_named_settings(table), merge(self.defaults, self.table, "rules"))
        }
        return noted

    @cached_property
    def changes(self) -> dict[tuple[str, ...], Any]:
        """Each rule that differs from the default, by its path under `rules`."""
        return dict(_differences(self.with_named_settings(self.table), self.defaults))

    def with_named_settings(self, value: Any, key: str = "") -> Any:
        """Any part of a scenario as a user would write it: a first setting that `merge` has kept gets its name."""
        if isinstance(value, list):
            return [self.with_named_settings(item) for item in value]
        if not isinstance(value, dict):
            return value
        if FIRST_SETTING in value and (rule := self._in_python.get(fold(key))):
            return name_first_setting(value, [*rule.settings, *rule.rolls])
        if FIRST_SETTING in value and (trait := self.library.traits.get(fold(key))):
            return name_first_setting(value, dict(trait.settings))
        return {name: self.with_named_settings(item, name) for name, item in value.items()}

    @cached_property
    def changed_traits(self) -> dict[tuple[str, ...], Any]:
        """Each ready-made trait that the scenario rewrites, and each default that it changes, by its whole path."""
        changed: dict[tuple[str, ...], Any] = {}
        for key in self.library.defined:
            usual, defined = self.game.traits.get(key), self.library.traits[key]
            if usual is None:
                continue
            if replace(defined, name=usual.name, settings=usual.settings) != usual or defined.attacks != usual.attacks:
                changed["traits", defined.name] = "rewritten"
                continue
            for name, value in written_settings(defined).items():
                if value != written_settings(usual).get(name):
                    changed["traits", defined.name, "settings", name] = value
        return changed


def _differences(given: Table, defaults: Table) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in given.items():
        default = get(defaults, key)
        if isinstance(value, dict) and isinstance(default, dict):
            yield from (((key, *path), inner) for path, inner in _differences(value, default))
        elif fold(str(value)) != fold(str(default)) and not (default is None and value is False):
            yield (key,), value


def ruleset(game: Game[Any, Any], written: object, traits: object = None) -> Ruleset:
    """The cached ruleset for a scenario's `rules` and the `traits` that it defines."""
    key = (game, game.book.edition, repr(written), repr(traits))
    if key not in _known or _known[key].is_outdated:
        if len(_known) >= RULESETS_REMEMBERED:
            _known.clear()
        with at("traits"):
            library = Library(game.traits_file, traits)
        with at("rules"):
            _known[key] = Ruleset(game, as_table(written), library, traits)
    return _known[key]

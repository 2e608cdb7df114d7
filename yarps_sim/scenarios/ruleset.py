"""A game with its `[rules]`: the data, the house rules that are on, and the sheets read under them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from yarps_sim.base.errors import at
from yarps_sim.base.names import FIRST_SETTING, Table, fold, get, merge, name_first_setting, unknown
from yarps_sim.games.entry import Sheet
from yarps_sim.games.game import Game, all_games
from yarps_sim.games.library import Library, written_settings
from yarps_sim.games.model import as_table, last_given, validate

REMEMBERED = 2048  # a sweep asks for the same rules and sheets again and again
EARLIER = "earlier_defaults"  # by game, the rulings under which a report was first written
_known: dict[object, "Ruleset"] = {}


class Ruleset:
    def __init__(self, game: Game[Any, Any], table: Table, library: Library) -> None:
        with at(EARLIER):
            self.earlier = as_table(get(as_table(table.get(EARLIER, {})), game.name, {}))
        self.defaults = {name: default for name, default, _ in game.rules.catalogue()} | self.earlier
        table = {key: value for key, value in table.items() if key != EARLIER}
        self.game, self.table, self.library = game, table, library
        names = {fold(name): name for name in game.rules.model_fields}
        custom = {key: rule for key, rule in game.book.rules.items() if key not in (*names, *library.own)}
        traits = {key: value for key, value in table.items() if fold(key) in library.traits and fold(key) not in custom}
        house_rules = [fold(name) for name, _, about in game.rules.catalogue() if about.house_rule]
        replaced = [key for key in table if fold(key) in house_rules and fold(key) in library.own]
        for key in table:
            if fold(key) not in names and fold(key) not in custom and key not in traits:
                known = [*names.values(), *(rule.name for rule in custom.values()), *library.names]
                error = unknown("rule", key, known, key)
                owner = next((own for own in all_games() if fold(key) in (*own.book.rules, *own.traits)), None)
                plugin = "A house rule written in Python needs its --plugin."
                error.problem += f" That is a rule of {owner.title}." if owner else f" {plugin}"
                raise error
        own = {key: last_given(value) for key, value in table.items() if fold(key) in names and key not in replaced}
        self.rules = validate(game.rules, merge(self.earlier, own))
        library.everyone = library.read({key: value for key, value in traits.items() if key not in own})
        self.rules.use(library)
        self.hooks = game.ready_made_hooks(self.rules)
        for key, value in table.items():
            if fold(key) in custom:
                with at(key):
                    self.hooks += custom[fold(key)].read(value)
        self._in_python = custom
        self._sheets: dict[str, Sheet] = {}
        self._editions = {key: custom[key].edition for key in map(fold, table) if key in custom}
        self._built_in = game.built_in(self.hooks) if self._editions else None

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
        key = repr(entry)
        if key not in self._sheets:
            if len(self._sheets) >= REMEMBERED:
                self._sheets.clear()
            self._sheets[key] = self.game.sheet(entry, self.rules, self.hooks)
        return self._sheets[key]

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
        for key in self.library.own:
            usual, own = self.game.traits.get(key), self.library.traits[key]
            if usual is None:
                continue
            if replace(own, name=usual.name, settings=usual.settings) != usual or own.attacks != usual.attacks:
                changed["traits", own.name] = "rewritten"
                continue
            for name, value in written_settings(own).items():
                if value != written_settings(usual).get(name):
                    changed["traits", own.name, "settings", name] = value
        return changed


def _differences(given: Table, defaults: Table) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in given.items():
        default = get(defaults, key)
        if isinstance(value, dict) and isinstance(default, dict):
            yield from (((key, *path), inner) for path, inner in _differences(value, default))
        elif fold(str(value)) != fold(str(default)) and not (default is None and value is False):
            yield (key,), value


def ruleset(game: Game[Any, Any], written: object, traits: object = None) -> Ruleset:
    """From a scenario's `rules`, and the `traits` that it defines."""
    key = (game, game.book.edition, repr(written), repr(traits))
    if key not in _known or _known[key].is_outdated:
        if len(_known) >= 128:
            _known.clear()
        with at("traits"):
            library = Library(game.traits_file, traits)
        with at("rules"):
            _known[key] = Ruleset(game, as_table(written), library)
    return _known[key]

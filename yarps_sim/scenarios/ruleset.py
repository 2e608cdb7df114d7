"""A game with its `[rules]`: the data, the house rules that are on, and the sheets read under them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from yarps_sim.base.errors import at
from yarps_sim.base.names import Table, fold, get, unknown
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.game import GAMES, Game, Sheet, game_called
from yarps_sim.games.model import as_table, validate

REMEMBERED = 2048  # a sweep asks for the same rules and sheets again and again
_known: dict[object, "Ruleset"] = {}


class Ruleset:
    def __init__(self, game: Game[Any, Any], table: Table) -> None:
        self.game, self.table = game, table
        names = {fold(name): name for name in game.rules.model_fields}
        custom = {key: rule for key, rule in game.book.rules.items() if key not in names}
        self.hooks: list[Hook] = []
        for key in table:
            if fold(key) not in names and fold(key) not in custom:
                error = unknown("rule", key, [*names.values(), *(rule.name for rule in custom.values())], key)
                owner = next((own for own in map(game_called, GAMES) if fold(key) in own.book.rules), None)
                plugin = "A house rule written in Python needs its --plugin."
                error.problem += f" That is a rule of {owner.title}." if owner else f" {plugin}"
                raise error
        self.rules = validate(game.rules, {key: value for key, value in table.items() if fold(key) in names})
        for name, settings in self.rules.ready_made_settings():
            self.hooks += game.book.rules[name].hooks(settings)
        for key, value in table.items():
            if fold(key) in custom:
                with at(key):
                    self.hooks += custom[fold(key)].read(value)
        self._sheets: dict[str, Sheet] = {}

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
        return dict(_differences(self.table, {name: default for name, default, _ in self.game.rules.catalogue()}))


def _differences(given: Table, defaults: Table) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in given.items():
        default = get(defaults, key)
        if isinstance(value, dict) and isinstance(default, dict):
            yield from (((key, *path), inner) for path, inner in _differences(value, default))
        elif fold(str(value)) != fold(str(default)) and not (default is None and value is False):
            yield (key,), value


def ruleset(game: Game[Any, Any], written: object) -> Ruleset:
    with at("rules"):
        key = (game.name, game.book.edition, repr(written))
        if key not in _known:
            if len(_known) >= 64:
                _known.clear()
            _known[key] = Ruleset(game, as_table(written))
        return _known[key]

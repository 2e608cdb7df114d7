"""`house_rule`: declaring a rule that is written in Python."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import find
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.python_rules import Function, HouseRule


def house_rule(
    system: str,
    hook: str,
    *,
    rolls: Mapping[str, Any] | None = None,
    counters: Iterable[str] | Mapping[str, int] = (),
    name: str | None = None,
) -> Callable[[Function], HouseRule]:
    """Declares a function over arrays as a house rule. See docs/house-rules.md."""
    game = game_called(system)

    def declare(function: Function) -> HouseRule:
        if taken := find(name or function.__name__, game.rules.model_fields):
            raise InputError(f"{taken!r} is already a rule of {game.title}. Give the house rule another name.")
        return game.book.rule(hook, rolls, counters, name)(function)

    return declare

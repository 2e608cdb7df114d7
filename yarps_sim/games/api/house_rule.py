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
    """Declare a function as a house rule, which a scenario then turns on by name under `rules`.

    The function asks for its hook's arguments by name, and gets numpy arrays with one item for each fight. Its
    arguments with defaults are settings, which a scenario can change. docs/house-rules.md lists the hooks.

    Args:
        system: The game's name, such as "eldritch".
        hook: Where the function is called, such as "armour" in Eldritch or "margin" in YARPS.
        rolls: Dice by name, such as `{"luck": "D6"}`. The function reads them from its argument `rolls`.
        counters: Numbers that each combatant keeps for the rule: names, which start at 0, or names with their starts.
        name: The rule's name. By default it is the function's.

    Example:
        >>> import yarps_sim as ys
        >>> @ys.house_rule("eldritch", "threat")
        ... def fierce(threat, *, bonus=1):
        ...     return threat + bonus
        >>> result = ys.fight("ambush", set={"rules.fierce.bonus": 2}, runs=1000)
    """
    game = game_called(system)

    def declare(function: Function) -> HouseRule:
        if taken := find(name or function.__name__, game.rules.model_fields):
            raise InputError(f"{taken!r} is already a rule of {game.title}. Give the house rule another name.")
        return game.book.rule(hook, rolls, counters, name)(function)

    return declare

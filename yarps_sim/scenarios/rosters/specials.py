"""The ready-made traits that a roster's column of special abilities names."""

import re
from functools import cache
from itertools import takewhile
from typing import Any

from yarps_sim.base.names import Table, as_list, find, fold
from yarps_sim.games.api.game import Game
from yarps_sim.games.traits.library import Library

HEADINGS = ("special", "specials", "special_ability", "special_abilities")
FALSE_FRIENDS = ("darkness",)  # the trait hampers the one who has it, and an ability of that name would not


@cache
def _playable(game: Game[Any, Any]) -> frozenset[str]:
    """The traits that a name alone gives, so no condition, and none that must be told whom or what it is about."""
    library = Library(game.traits_file)
    return frozenset(
        name
        for name, trait in library.traits.items()
        if name not in FALSE_FRIENDS
        and library.kind_of(trait) != "condition"
        and ("" not in dict(trait.settings).values())
    )


def _clauses(cell: str) -> list[list[str]]:
    clauses = (re.findall(r"[^,\s-][^,]*", clause) for clause in re.split(r"[;|•\n]|\.(?=\s|$)", cell))
    return [[item.strip() for item in clause] for clause in clauses]


def _is_trait(name: str, game: Game[Any, Any]) -> bool:
    return fold(name) in game.traits and fold(name) in _playable(game)


def _with_traits(entry: Table, names: list[str], *remarks: str) -> Table:
    """What the row says of a trait elsewhere comes later, and so counts."""
    traits, own = dict.fromkeys(map(fold, names), True), entry.get("traits", {})
    played = [f"{name} is played as the ready-made trait {fold(name)}." for name in dict.fromkeys(names)]
    return entry | {
        "traits": traits | own if isinstance(own, dict) else [traits, *as_list(own)],
        "assumed": [*as_list(entry.get("assumed", [])), *played, *remarks],
    }


def with_traits_left_over(entry: Table, cell: str, game: Game[Any, Any]) -> Table:
    """Play the traits that a published stat block names, and that its game's reader has set aside as not played."""
    set_aside = entry.get("not_played", [])
    items = (item for clause in _clauses(cell) for item in clause)
    names = [item for item in items if _is_trait(item, game) and find(item, set_aside)]
    if not names:
        return entry
    entry = _with_traits(entry, names)
    del entry["not_played"]
    rest = [ability for ability in set_aside if not find(ability, names)]
    return entry | {"not_played": rest} if rest else entry


def with_traits_named(entry: Table, cell: str, heading: str, game: Game[Any, Any]) -> Table:
    """Play the traits that a cell names, in a game with no stat blocks. Give the entry itself if it names none."""
    clauses = _clauses(cell)
    # What follows other words may belong to them, as in "Immune to fear, sleep".
    names = [item for clause in clauses for item in takewhile(lambda item: _is_trait(item, game), clause)]
    if not names:
        return entry
    if len(names) == sum(map(len, clauses)):
        return _with_traits(entry, names)
    return _with_traits(entry, names, f"The rest of what stands under {heading} is only a note, and is not played.")

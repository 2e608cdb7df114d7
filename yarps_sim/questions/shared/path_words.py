"""Paths and changes as a user would say them: "Orc ×6" for `foes.Orc.count=6`."""

import re
from collections.abc import Mapping
from typing import Any

from yarps_sim.base.names import fold, get
from yarps_sim.combat.shape import SIDES
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.game import Game
from yarps_sim.results.result import written
from yarps_sim.scenarios.paths import Parts, split_path
from yarps_sim.stats.phrases import listed

EVERYONE = {"party": "every hero", "foes": "every foe"}
BY_NOW = " by now"


def group_label(name: str, count: int | Dice) -> str:
    if isinstance(count, Dice):
        return f"{name} ×({count})"
    return f"{name} ×{count}" if count > 1 else name


def _spaced(key: str) -> str:
    return key.replace("_", " ")


def _without_trait_headings(keys: Parts) -> Parts:
    """Drop `traits` and `settings` from a path, since the trait's name says enough."""
    if len(keys) < 2 or fold(keys[0]) != "traits":
        return keys
    return (keys[1], *keys[3:]) if len(keys) > 3 and fold(keys[2]) == "settings" else keys[1:]


def _taken_apart(path: str) -> tuple[str, Parts, str]:
    """Split a path into the combatant, the remaining keys, and words for the encounter."""
    parts, where = split_path(path), ""
    if fold(parts[0]) == "encounters" and len(parts) > 2:
        where = " in every encounter" if parts[1] == "*" else f" in {parts[1]}"
        if fold(parts[2]) == "gains" and len(parts) > 3:
            where, parts = where if parts[1] == "*" else f" from {parts[1]} on", (*parts[:2], "party", *parts[3:])
        parts = parts[2:]
    elif fold(parts[0]) == "now" and len(parts) > 1:
        where, parts = BY_NOW, parts[1:]
    if fold(parts[0]) in SIDES and len(parts) > 1:
        return EVERYONE[fold(parts[0])] if parts[1] == "*" else parts[1], _without_trait_headings(parts[2:]), where
    return "", parts[1:] if fold(parts[0]) == "rules" and len(parts) > 1 else _without_trait_headings(parts), where


def _subject(who: str, keys: Parts, game: Game[Any, Any] | None) -> str:
    if who and [fold(key) for key in keys] in ([], ["from"]):
        return who
    if who and keys[-1][:1].isupper() and len(keys) == 2 and fold(keys[0]) != "start":
        return f"{who}'s {keys[-1]}"  # a name of the user's own needs no heading, such as "skills"
    what, detail = _spaced(keys[0]), " ".join(map(_spaced, keys[1:]))
    if detail:
        phrases = {"start": "starting {}"} if who else game.rule_phrases if game else {}
        is_a_trait = game is not None and len(keys) == 2 and get(game.traits, keys[0]) is not None
        what = get(phrases, keys[0], "{1} {0}" if is_a_trait else "{1} ({0})").format(detail, what)
    return f"{who}'s {what}" if who else what


def _is_count(who: str, keys: Parts) -> bool:
    return bool(who) and [fold(key) for key in keys] == ["count"]


def _is_origin(who: str, keys: Parts) -> bool:
    return bool(who) and [fold(key) for key in keys] == ["from"]


def path_in_words(path: str, game: Game[Any, Any] | None) -> str:
    who, keys, where = _taken_apart(path)
    return f"{who}{where}: how many" if _is_count(who, keys) else _subject(who, keys, game) + where


def setting_in_words(path: str, value: Any, game: Game[Any, Any] | None) -> str:
    who, keys, where = _taken_apart(path)
    if _is_count(who, keys):
        return f"{who} ×{written(value)}{where}"
    if isinstance(value, bool) and who and where == BY_NOW and len(keys) == 1:
        return f"{who} {'' if value else 'not '}{_spaced(keys[0])}{where}"
    if isinstance(value, bool):
        return f"{_subject(who, keys, game)} {'on' if value else 'off'}{where}"
    if not who and fold(keys[0]) == "surprised":
        return f"the {value} surprised{where}" if value in SIDES else f"nobody surprised{where}"
    if not who and fold(keys[0]) == "chosen_route":
        return f"the route {written(value)}"
    if _is_origin(who, keys):
        return f"{written(value)} in place of {who}{where}"
    joint = "at" if re.match(r"[-+]?[dD]?\d", written(value)) else "set to"
    return f"{_subject(who, keys, game)} {joint} {written(value)}{where}"


def changes_in_words(changes: Mapping[str, Any], game: Game[Any, Any] | None) -> str:
    """A group's roster row and its count are told as one, such as "Goblin ×3"."""
    parts = {path: _taken_apart(path) for path in changes}
    rows = {(who, where): changes[path] for path, (who, keys, where) in parts.items() if _is_origin(who, keys)}
    counted = {(who, where) for who, keys, where in parts.values() if _is_count(who, keys)}
    told = []
    for path, (who, keys, where) in parts.items():
        if _is_count(who, keys) and (who, where) in rows:
            told.append(f"{written(rows[who, where])} ×{written(changes[path])}{where}")
        elif not (_is_origin(who, keys) and (who, where) in counted):
            told.append(setting_in_words(path, changes[path], game))
    return listed(told)


def _item_in_words(item: object) -> str:
    """One item of a list in words, in brackets if it has several parts."""
    if isinstance(item, dict):
        return f"({', '.join(f'{name} {value_in_words(value)}' for name, value in item.items())})"
    return f"({value_in_words(item)})" if isinstance(item, list) else value_in_words(item)


def value_in_words(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {value_in_words(item)}" for name, item in value.items() if item != {})
    return ", ".join(map(_item_in_words, value)) if isinstance(value, list) else written(value)

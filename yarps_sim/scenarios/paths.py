"""Paths that name one value, such as `foes.Orc.count`, and the values and ranges typed for them."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.merging import merge
from yarps_sim.base.names import MINUS_SIGNS, Table, find, get, unknown
from yarps_sim.games.api.game import PathKeys, all_games
from yarps_sim.scenarios.files.read_toml import check_depth

Parts = tuple[str, ...]
_PART = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^."]+))\s*(?:\.|$)')
_NUMBER = r"[+-]?\d{1,15}(?:\.\d{1,9})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_USUAL_KEYS = PathKeys()


def split_path(path: object) -> Parts:
    found = list(_PART.finditer(path)) if isinstance(path, str) and len(path) < 1000 else []
    if not 0 < len(found) <= limits.NESTING or "".join(match[0] for match in found) != path:
        raise InputError(f"{shown(path)} is not a path. Write one like foes.Orc.count.")
    return tuple(match[1].replace('""', '"') if match[1] is not None else match[2].strip() for match in found)


def join_path(parts: Sequence[str]) -> str:
    """The path as text. A name with a dot or a quotation mark is quoted, and its quotation marks are doubled."""
    return ".".join('"' + part.replace('"', '""') + '"' if "." in part or '"' in part else part for part in parts)


def expand(data: Any, parts: Parts) -> Iterator[Parts]:
    """The path in the data's own spelling, once for each name that a `*` stands for."""
    if not parts or not isinstance(data, dict):
        yield parts
    elif parts[0] == "*":
        for name in data:
            yield from ((name, *rest) for rest in expand(data[name], parts[1:]))
    else:
        # A name may itself hold dots.
        spellings = ((n, find(joint.join(parts[:n]), data)) for n in range(1, len(parts) + 1) for joint in (".", ". "))
        used, name = next(((n, name) for n, name in spellings if name is not None), (1, parts[0]))
        yield from ((name, *rest) for rest in expand(data.get(name), parts[used:]))


def _item_name(item: Table, keys: PathKeys) -> str | None:
    return next((str(get(item, key)) for key in keys.item_names if find(key, item)), None)


def _with_items_changed(items: list[Table], parts: Parts, value: Any, keys: PathKeys) -> list[Table]:
    """The list with a value set in the items that the path picks, by name, by number or with `*`."""
    names = [(str(number), _item_name(item, keys) or str(number)) for number, item in enumerate(items, 1)]
    chosen = [parts[0] == "*" or find(parts[0], aliases) is not None for aliases in names]
    if not any(chosen) or len(parts) < 2:
        raise unknown("item", ".".join(parts), (f"{name}.KEY" for _, name in names))
    return [
        merge(item, nested(item, parts[1:], value, keys)) if is_chosen else item
        for item, is_chosen in zip(items, chosen, strict=True)
    ]


def nested(data: Any, parts: Parts, value: Any, keys: PathKeys = _USUAL_KEYS) -> Any:
    """A table that, laid over the data, sets that one value."""
    if not parts:
        return value
    if isinstance(data, list) and data and all(isinstance(item, dict) for item in data):
        return _with_items_changed(data, parts, value, keys)
    inner = get(data, parts[0]) if isinstance(data, dict) else None
    if isinstance(inner, list) and find(parts[0], ("traits", *keys.edited)):
        inner = None  # `merge` adds the change to such a list
    return {parts[0]: nested(inner, parts[1:], value, keys)}


def read_value(text: str) -> Any:
    """Read a typed value as TOML, so that 3 is a number and true a switch. Anything else stays text."""
    text = text.strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        is_json = re.match(r'[\[\s]*\{\s*"[^"]*"\s*:', text)  # tables as --json prints them
        value = json.loads(text) if is_json else tomllib.loads(f"value = {text}")["value"]
        check_depth(value)
    except (ValueError, RecursionError):
        if text[:1] == "[" and text[-1:] == "]" and "[" not in text[1:]:  # a shell has eaten the quotes
            return [read_value(item) for item in split_outside_brackets(text[1:-1], ",")]
        return text
    return value if isinstance(value, int | float | str | list | dict) else text


def split_outside_brackets(text: str, separator: str) -> list[str]:
    pieces, depth, quoted = [""], 0, False
    for letter in text:
        quoted ^= letter == '"'
        if not quoted and letter in "[{(":
            depth += 1
        elif not quoted and letter in "]})":
            depth -= 1
        if letter == separator and not depth and not quoted:
            pieces.append("")
        else:
            pieces[-1] += letter
    return [piece.strip() for piece in pieces if piece.strip()]


def split_setting(text: str) -> tuple[str, str]:
    path, equals, value = text.partition("=")
    if not (equals and path.strip() and value.strip()):
        raise InputError(f"{shown(text)} should be PATH=VALUE, as in foes.Orc.count=5.")
    return path.strip(), value.strip()


def read_settings(texts: Sequence[str]) -> Table:
    """In these a letter that a shell would change can be written by its number, as \\u0022 for a quotation mark."""
    whole = (re.sub(r"\\u(00[0-7][0-9a-f])", lambda found: chr(int(found[1], 16)), text) for text in texts)
    return {path: read_value(value) for path, value in map(split_setting, whole)}


def _numbers(text: str, ends: tuple[str, str], written_step: str | None) -> list[int | float]:
    first, last, step = Decimal(ends[0]), Decimal(ends[1]), abs(Decimal(written_step or 1))
    whole = "." not in "".join((*ends, written_step or ""))
    if not step or not (whole or written_step):
        raise InputError(f"{shown(text)} needs a step above 0, as in 0.1..0.5:0.1.")
    count = int(abs(last - first) // step) + 1
    if count > limits.CELLS:
        raise InputError(f"{shown(text)} has {count:,} values, and the limit is {limits.CELLS:,}. Use a larger step.")
    values = (first + step.copy_sign(last - first) * i for i in range(count))
    return [int(value) if whole else float(value) for value in values]


def _range(text: str) -> Sequence[Any]:
    if found := _RANGE.fullmatch(text.translate(MINUS_SIGNS)):
        return _numbers(text, (found[1], found[2]), found[3])
    ladders = [ladder for game in all_games() for ladder in game.ladders]
    for ladder in ladders:
        ends = [find(end, ladder) for end in text.split("..")]
        if len(ends) == 2 and ends[0] and ends[1]:
            start, stop = ladder.index(ends[0]), ladder.index(ends[1])
            return ladder[start : stop + 1] if start <= stop else ladder[stop : start + 1][::-1]
    named = [f"{ladder[0]}..{ladder[-1]}" for ladder in ladders]
    raise InputError(f"{shown(text)} is not a range. Write one like {' or '.join(['2..8', '10..60:5', *named])}.")


def _each_value(given: Any) -> Iterator[Any]:
    if isinstance(given, str):
        for piece in split_outside_brackets(given, ","):
            yield from _range(piece) if ".." in piece else [read_value(piece)]
    elif hasattr(given, "__iter__") and not isinstance(given, dict):
        yield from map(plain, given)
    else:
        yield plain(given)


def read_values(given: Any) -> list[Any]:
    """Read the values to try from a text such as `2..8` or `leather,chain`, or from any sequence."""
    values = list(islice(_each_value(given), limits.CELLS + 1))
    if len(values) > limits.CELLS:
        raise InputError(f"a sweep is limited to {limits.CELLS:,} cells. Use fewer values.")
    if not values:
        raise InputError("there are no values to try.")
    return values


def plain(value: Any) -> Any:
    """A private copy in plain Python types, whatever numpy or the caller does next."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value

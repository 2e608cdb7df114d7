"""Names as people type them: letter case, spacing and spelling never matter."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from yarps_sim.base.errors import InputError, shown

Table = dict[str, Any]
SPELLINGS = {"armor": "armour", "defense": "defence", "honor": "honour", "imposable": "impossible"}
MINUS_SIGNS = str.maketrans(dict.fromkeys("\u2212\u2013\u2014\u2011\u2010", "-"))
MOST_COMPARED = 20_000  # names, for a hint: a roster can have so many that it would take seconds
_SEPARATOR = re.compile(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=1 << 14)
def fold(name: str) -> str:
    """The form in which two names are compared. A minus before a number is kept: it is a sign."""
    if name.isascii() and "-" not in name:  # most names, and several times as fast
        words = name.lower().replace("_", " ").split()
    else:
        words = _SEPARATOR.split(unicodedata.normalize("NFKC", name).casefold().translate(MINUS_SIGNS))
    return "_".join([SPELLINGS.get(word, word) for word in words if word])


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text)


def find(name: str, known: Iterable[str]) -> str | None:
    folded = fold(name)
    return next((candidate for candidate in known if fold(candidate) == folded), None)


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_fold = {fold(candidate): candidate for candidate in islice(known, MOST_COMPARED)}
    close = difflib.get_close_matches(fold(name[:80]), by_fold, n=1, cutoff=0.6)
    return by_fold[close[0]] if close else None


def one_slip(first: str, second: str) -> bool:
    """Whether one letter added, dropped, changed or swapped turns one name into the other."""
    a, b = sorted((fold(first), fold(second)), key=len)
    if a == b:
        return False
    i = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(a))
    if len(a) < len(b):
        return a[i:] == b[i + 1 :] or b == a + "es"
    return a[i + 1 :] == b[i + 1 :] or (a[i : i + 2] == b[i : i + 2][::-1] and a[i + 2 :] == b[i + 2 :])


def unknown(what: str, name: object, known: Iterable[str], *path: str, syntax: str = "") -> InputError:
    """The error for a name that is not among the known ones. It suggests the nearest."""
    error = InputError(f"unknown {what} {shown(name)}.", *path, syntax=syntax)
    error.allowed, error.unknown_name = list(known), str(name)
    if guess := nearest(str(name), error.allowed):
        error.hint = f"Did you mean {guess!r}?"
    return error


def choose(what: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` means."""
    allowed = list(known)
    found = find(name, allowed) if isinstance(name, str) else None
    if found is None:
        raise unknown(what, name, allowed)
    return found


def as_list(value: Any) -> list[Any]:
    """The value as a list, since users may give a single item without brackets."""
    return list(value) if isinstance(value, list | tuple) else [value]


def get(table: Mapping[str, Any], name: str, default: Any = None) -> Any:
    key = name if name in table else find(name, table)
    return default if key is None else table[key]

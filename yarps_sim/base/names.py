"""Names as people type them: letter case, spacing and spelling never matter."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from yarps_sim.base.errors import InputError, shown

Table = dict[str, Any]
SPELLINGS = {"armor": "armour", "defense": "defence", "honor": "honour", "imposable": "impossible"}
MINUS_SIGNS = str.maketrans(dict.fromkeys("\u2212\u2013\u2014\u2011\u2010", "-"))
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
    by_fold = {fold(candidate): candidate for candidate in known}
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


def unknown(what: str, name: object, known: Iterable[str], *place: str) -> InputError:
    allowed = list(known)
    guess = nearest(str(name), allowed)
    listed = ", ".join(allowed[:30]) + (", ..." if len(allowed) > 30 else "")
    hint = f" Did you mean {guess!r}?" if guess else ""
    return InputError(f"unknown {what} {shown(name)}.{hint} Allowed: {listed or 'none'}.", *place)


def choose(what: str, name: object, known: Iterable[str]) -> str:
    """The known name that `name` means."""
    allowed = list(known)
    found = find(name, allowed) if isinstance(name, str) else None
    if found is None:
        raise unknown(what, name, allowed)
    return found


def get(table: Mapping[str, Any], name: str, default: Any = None) -> Any:
    key = name if name in table else find(name, table)
    return default if key is None else table[key]


FIRST_SETTING = "first_setting"  # holds the D6 of `poison = "D6"` where that is merged with a table of settings

EDITED_LISTS = ("traits", "abilities")  # of a combatant in any game. A table laid over one is added to it, as an edit
SPELLED_FREELY = ("abilities", "table")  # one entry of these can have several spellings, and the last counts


def name_first_setting(given: Mapping[str, Any], settings: Iterable[str]) -> Table:
    """The table, with a value that was given without a name under the name of the first setting. The later counts."""
    first = next(iter(settings), None)
    if FIRST_SETTING not in given or first is None:
        return {name: value for name, value in given.items() if name != FIRST_SETTING}
    spellings = (FIRST_SETTING, find(first, given))
    return {first if name in spellings else name: value for name, value in given.items()}


def _is_bare_setting(value: object, under: str) -> bool:
    """Whether it stands for a first setting, as in `poison = "D6"`."""
    if under == "traits" and isinstance(value, list):
        return True
    is_plain = under in ("traits", "rules") and type(value) in (int, float, str)
    return is_plain and fold(str(value)) not in ("true", "false")


def merge(old: Mapping[str, Any], new: Mapping[str, Any], under: str = "") -> Table:
    """`new` laid over `old`, key by key. Neither is changed. `under` is the key that holds both."""
    merged = dict(old)
    spelled = {fold(key): key for key in old}
    for name, value in new.items():
        key = spelled.get(fold(name), name)
        before = merged.get(key)
        if isinstance(value, dict) and _is_bare_setting(before, under):
            before = {FIRST_SETTING: before}
        elif before and isinstance(before, dict) and _is_bare_setting(value, under):
            value = {FIRST_SETTING: value}
        if isinstance(before, dict) and isinstance(value, dict):
            if fold(key) in SPELLED_FREELY or FIRST_SETTING in before or FIRST_SETTING in value:
                before = {own: item for own, item in before.items() if find(own, value) is None}  # new keys go last
            value = merge(before, value, fold(key))
        elif fold(key) in EDITED_LISTS and isinstance(before, list | str) and isinstance(value, dict):
            value = [*([before] if isinstance(before, str) else before), value]
        elif value is True and isinstance(before, dict):
            value = before  # switching on a house rule keeps its settings
        merged[key] = value
    return merged

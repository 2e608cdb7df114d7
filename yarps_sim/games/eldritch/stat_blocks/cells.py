"""The pieces that every field of a stat block is made of: plain dice, names in brackets, and lists."""

import re
from dataclasses import dataclass, field

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import MINUS_SIGNS, Table, printable

_DICE = r"\d{0,4}d\d{1,4}"
# A bonus is never the start of "+3 HP".
PLAIN_DICE = rf"(?i)(?<![\w.]){_DICE}(?: ?\+ ?{_DICE}| ?[+-] ?\d{{1,6}}(?! ?(?:to )?HP))*(?!\w)"
_RANGE = rf"(?i)\d ?(?:-|(?:up )?to\b) ?{_DICE}"
_NOTHING = r"(?i)[-. ]*|(?:0|zero|none|no|nil|n/?a)\.?"


@dataclass
class ParsedBlock:
    """What has been made of a stat block so far."""

    keys: Table = field(default_factory=dict)
    not_played: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)


def tidy(text: str) -> str:
    """Put a cell on one line. A line that starts with a bullet or a capital becomes a new item."""
    items = re.sub(r"(?:^|\n)[-•] |\n(?=[A-Z])", "; ", text).removeprefix("; ")
    return printable(" ".join(items.translate(MINUS_SIGNS).split()))


def is_nothing(text: str) -> bool:
    return bool(re.fullmatch(_NOTHING, outside_brackets(text).strip())) and not dice_in(text)


def has_dice_only_as_exception(text: str) -> bool:
    """Whether the only dice are an exception in brackets, as in "none (d6 in armour)"."""
    outside = outside_brackets(text).strip()
    return bool(outside and re.fullmatch(_NOTHING, outside) and dice_in(text))


def outside_brackets(text: str) -> str:
    """Blank out what is in brackets, keeping positions the same. A `|` closes every open bracket."""
    if "(" not in text and "[" not in text:
        return text
    letters, depth = [], 0
    for letter in text:
        depth = 0 if letter == "|" else depth + (letter in "([")
        letters.append(" " if depth else letter)
        if letter in ")]" and depth:
            depth -= 1
    return "".join(letters)


def split(text: str, separator: str) -> list[str]:
    """The pieces between the matches of a pattern, other than in brackets."""
    pieces, start = [], 0
    for found in re.finditer(separator, outside_brackets(text)):
        pieces.append(text[start : found.start()])
        start = found.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def words_of(text: str) -> str:
    """Strip brackets, and punctuation at either end."""
    return " ".join(re.sub(r"[()\[\]]", " ", text).split()).strip(" ,;:.~-")


def name_of(text: str) -> str:
    """What stands before any bracket or colon."""
    return words_of(re.split(r"[(\[:]| - ", text)[0]) or words_of(text)


def dice_in(text: str) -> list[str]:
    return re.findall(PLAIN_DICE, text)


def mean(dice: str) -> float:
    """The mean of plain dice, by arithmetic, because solving every roll of a bestiary would be slow."""
    total = 0.0
    for sign, count, sides in re.findall(r"([+-]?)(?:(\d*)(?=d))?(d?\d+)", dice.lower().replace(" ", "")):
        value = int(count or 1) * (int(sides[1:]) + 1) / 2 if sides[0] == "d" else int(sides)
        total += -value if sign == "-" else value
    return total


def refuse_choice(text: str) -> None:
    """Refuse a range or a list of dice, since the GM has to choose from it."""
    if re.search(_RANGE, outside_brackets(text)):
        raise InputError(f"{shown(text)} is a range, and a fight needs one roll.")
    if len(dice_in(outside_brackets(text))) > 1:
        raise InputError(f"{shown(text)} gives several rolls, and a fight needs one.")

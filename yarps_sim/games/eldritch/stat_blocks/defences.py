"""A stat block's Hit Points and Damage Reduction, which can add to them."""

import re

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.games.api.stat_blocks import unreadable, until_set
from yarps_sim.games.api.validation import read_whole
from yarps_sim.games.eldritch.stat_blocks.cells import (
    PLAIN_DICE,
    ParsedBlock,
    dice_in,
    has_dice_only_as_exception,
    is_nothing,
    outside_brackets,
    refuse_choice,
    split,
    words_of,
)

_POINTS = r"(\d{1,9})(?: ?HP)?"
_ACTIVE, _PASSIVE = r"(?:active(?: defen[cs]e)?|ADP?|A)", r"(?:passive(?: defen[cs]e)?|PDP?|P)"
_PARTS = rf"(?:{_ACTIVE}:? ?)?(\d{{1,9}}) ?{_ACTIVE}? ?[/,;] ?(?:{_PASSIVE}:? ?)?(\d{{1,9}}) ?{_PASSIVE}?"
SPLIT_HIT_POINTS = rf"(?i)(?:{_POINTS} ?)?[(\[] ?{_PARTS} ?[)\]]"
_BONUS = r"(?i)(?<![\w-])\+? ?(\d{1,6}) ?(?:to |bonus )?(?:HP|hit points?)\b"
_SOMETIMES = r"(?i)\b(?:when|while|if|in|at|as|during|with|vs|versus|against|or)\b"
_NOT_ALWAYS = r"(?i)\b(?:vs|versus|against|only|except|immun\w*|resist\w*)\b|\bshield\W*\d\b(?! ?HP)"


def read_damage_reduction(text: str, parsed: ParsedBlock) -> int:
    """Read Damage Reduction as armour, and give the hit points that it adds."""
    protections = []
    for piece in split(text, r"[,;]|(?<=\s)and(?=\s)"):
        if re.fullmatch(r"(?i)(?:shield|armou?r):? (?:0|zero|none)\.?", piece) or is_nothing(piece):
            continue
        if re.search(_NOT_ALWAYS, piece) or has_dice_only_as_exception(piece):
            parsed.not_played.append(f"DR {piece}")
        else:
            protections.append(piece)
    rest = ", ".join(protections)
    dice, bonuses = dice_in(rest), re.findall(_BONUS, rest)
    try:
        refuse_choice(rest)
        left_over = re.sub(PLAIN_DICE, "", re.sub(_BONUS, "", rest))
        if len(dice) > 1 or len(bonuses) > 1 or re.search(r"\d", left_over):
            raise InputError(f"{shown(text)} is neither one die, such as d6, nor hit points, such as +3 HP.")
    except InputError as error:
        parsed.keys["armour"] = unreadable(f"Damage Reduction {error.problem}")
        return 0
    if dice:
        parsed.keys["armour"] = dice[0]
        if bonuses:
            parsed.assumed.append(f"Of DR {shown(text)}, the die counts and the hit points do not.")
    elif bonuses:
        return int(bonuses[0])
    elif re.match(r"(?i)(?:by|as|per|varies|depends)\b", rest):
        parsed.assumed.append(until_set("armour", f"DR {shown(rest)} counts as none,"))
    elif rest:
        parsed.keys["armour"] = re.sub(r"(?i) armou?r$", "", words_of(rest)) or rest  # a name, for the rules to know
    return 0


def _number(text: str) -> int | None:
    if not text.strip(" -"):
        return None
    number = outside_brackets(text).strip()
    found = re.fullmatch(rf"(?i){_POINTS}\.?|(\d\.\d+e\+?\d\d?)", number)
    if not found or re.search(r"\d ?[A-Za-z]{0,3} ?/|(?i:active|passive)", text):
        raise InputError(f"{shown(text)} is not one creature's hit points, such as 20 or 20 (8/12).")
    return read_whole(found[1] or found[2], 0, limits.POOL)


def _total_and_parts(cells: dict[str, str]) -> tuple[int | None, int | None, int | None]:
    text = cells.get("HP", "")
    active, passive = _number(cells.get("Active", "")), _number(cells.get("Passive", ""))
    found = re.match(SPLIT_HIT_POINTS, text)
    if not found or re.search(r"\d", outside_brackets(text[found.end() :])):
        return _number(text), active, passive
    if active not in (None, int(found[2])) or passive not in (None, int(found[3])):
        raise InputError(f"{shown(text)} disagrees with the columns for its two parts.")
    return int(found[1]) if found[1] else None, int(found[2]), int(found[3])


def _active_and_toughness(cells: dict[str, str], bonus: int, parsed: ParsedBlock) -> tuple[int, int] | None:
    total, active, passive = _total_and_parts(cells)
    if passive is None:
        if total is None:
            return None
        passive = total - (active or 0)
    elif active is None:
        active = 0 if total is None else max(0, total - passive)
    active = active or 0
    if total is not None and active + passive > total:
        if active + passive != total + bonus:
            parsed.assumed.append(f"Their hit points are played as {active}/{passive}, though their total is {total}.")
        bonus = 0  # the parts already hold it
    elif total is not None and total not in (active + passive, active + passive + bonus):
        parsed.assumed.append(f"Their hit points are read as {active}/{passive}, though their total is {total}.")
    if passive + bonus < 1:
        raise InputError(f"{active} active hit points leave no passive ones.")
    return active, passive + bonus


def read_hit_points(cells: dict[str, str], bonus: int, parsed: ParsedBlock) -> None:
    text = cells.get("HP", "")
    if re.fullmatch(PLAIN_DICE, text) and not (cells.get("Active") or cells.get("Passive")):
        parsed.keys["hit_points"] = f"{text}+{bonus}" if bonus else text
        return
    try:
        points = _active_and_toughness(cells, bonus, parsed)
    except InputError as error:
        parsed.keys["hit_points"] = unreadable(error.problem)
        points = None
    if points:
        active, parsed.keys["hit_points"] = points
        if active:
            parsed.keys["active"] = active
        for remark in re.findall(r"[(\[]([^)\]]*)", re.sub(SPLIT_HIT_POINTS, "", text, count=1)):
            if re.search(r"\d", remark) and re.search(_SOMETIMES, remark):  # others say how the total came about
                parsed.not_played.append(f"HP ({remark})")
    elif bonus:
        parsed.assumed.append(f"The +{bonus} HP of their DR are not added to hit points that are set by hand.")

"""A stat block's Threat Dice and Extra Attacks."""

import re
from dataclasses import dataclass

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import Table
from yarps_sim.games.api.stat_blocks import unreadable
from yarps_sim.games.eldritch.stat_blocks.cells import (
    PLAIN_DICE,
    ParsedBlock,
    dice_in,
    has_dice_only_as_exception,
    is_nothing,
    mean,
    name_of,
    outside_brackets,
    refuse_choice,
    split,
    words_of,
)

KINDS = {"Melee": "melee", "Natural": "melee", "Ranged": "missile", "Arcane": "missile"}  # of each form
_FORM = rf"(?i)\b(?:{'|'.join(KINDS)})\b"
# Words that make an attack more than its dice and its name.
_NOT_PLAIN = (
    r"(?i)[\d+*×!]|\b(?:challenge|sav(?:e|es|ing)|uses?|once|twice|two|three|four|per|plus|each|every|rounds?|recharges?"
    r"|vs|versus|instead|or|cone|radius|area|all)\b"
)
_CONDITION = r"(?i)\b(?:after|if|when|while|only|on|against)\b.*"
_AFTER_A_HIT = r"(?i)(?:after|on) (?:a |any )?(?:successful )?hit|(?:if|when) (?:it|he|she) hits"


@dataclass(frozen=True)
class AttackForm:
    """One of the four ways in which a creature can attack."""

    kind: str
    dice: str  # or why they cannot be read
    mean: float  # of a range, at its low end
    name: str = ""
    readable: bool = True


def _by_form(text: str, parsed: ParsedBlock) -> list[tuple[str, str]]:
    """'Melee 2d8, Ranged d8' and '2d8 (melee), d8 (ranged)' both give each form with its text."""
    starts = [found.start() for found in re.finditer(_FORM, outside_brackets(text))]
    if starts[:1] == [0]:
        pieces = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    else:
        pieces = split(text, r"[,;~|/]")
    forms: list[tuple[str, str]] = []
    for piece in pieces:
        if found := re.search(_FORM, piece):
            rest = (piece[: found.start()] + piece[found.end() :]).replace("()", "")
            forms.append((found[0].title(), rest.strip(" ,;:~|")))
        elif forms:
            forms[-1] = (forms[-1][0], f"{forms[-1][1]}, {piece}")
        else:
            forms.append(("Melee", piece))
            parsed.assumed.append("Threat Dice that name no form are taken as Melee.")
    for place in reversed(range(len(forms) - 1)):
        if forms[place][1].lower() in ("/", "&", "or", "and"):  # as in "Melee/Ranged d6"
            forms[place] = (forms[place][0], forms[place + 1][1])
    return [(form, written.strip(" /")) for form, written in forms]


def _form(form: str, text: str, parsed: ParsedBlock) -> AttackForm:
    outside = outside_brackets(text)
    found = re.search(PLAIN_DICE, outside) or re.search(PLAIN_DICE, text)
    try:
        refuse_choice(text)
        if not found:
            raise InputError(f"{shown(text)} gives no dice, such as 2d6+1.")
        rest = text[: found.start()] + text[found.end() :]
        if re.search(r"[\d+*×!]", outside_brackets(rest)):
            raise InputError(f"{shown(text)} is more than plain dice and a name.")
    except InputError as error:
        return AttackForm(
            KINDS[form], unreadable(f"{form} {error.problem}"), mean(found[0]) if found else 0, readable=False
        )
    name = words_of(rest)
    if re.search(_NOT_PLAIN, re.sub(r"(?i)\bor\b", "", name)):  # "sword or axe" is a name
        parsed.not_played.append(f"{form} ({name})")
        name = ""
    return AttackForm(KINDS[form], found[0], mean(found[0]), name)


def _best(forms: list[AttackForm], kind: str) -> AttackForm | None:
    """The strongest form of a kind. An unreadable one might be the strongest, so it takes priority."""
    of_kind = [form for form in forms if form.kind == kind]
    return max(of_kind, key=lambda form: (not form.readable, form.mean), default=None)


def read_threat_dice(cells: dict[str, str], parsed: ParsedBlock) -> None:
    written = [(form, cells.get(form, "")) for form in KINDS]
    if not is_nothing(cells.get("TD", "")):
        written += _by_form(cells["TD"], parsed)
    forms = []
    for form, text in written:
        if has_dice_only_as_exception(text):
            parsed.not_played.append(f"{form} {text}")
        elif not is_nothing(text):
            forms.append(_form(form, text, parsed))
    melee, missile = _best(forms, "melee"), _best(forms, "missile")
    main = melee or missile
    if not main:
        return
    parsed.keys["attack"] = main.dice
    if main.name:
        parsed.keys["attack_name"] = main.name
    if not melee:
        parsed.keys["attack_kind"] = "missile"
    elif missile:
        named = {"name": missile.name, "attack": missile.dice}
        parsed.keys["missile_attack"] = named if missile.name else missile.dice


def _extra_attack(text: str, parsed: ParsedBlock) -> Table | None:
    """Read one extra attack. Give None if it is not plain, and {} if it has become the trait `follow_up`."""
    refuse_choice(text)
    dice = dice_in(text)
    if len(dice) != 1 or has_dice_only_as_exception(text):
        return None
    rest = text.replace(dice[0], "", 1)
    kind = parsed.keys.get("attack_kind", "melee")
    if form := re.search(_FORM, rest):
        kind, rest = KINDS[form[0].title()], re.sub(rf"{_FORM}(?= *(?:[)\],;:]|$))", "", rest)
    if re.search(_NOT_PLAIN, rest):
        return None
    name = words_of(re.sub(_CONDITION, "", rest))
    if condition := re.search(_CONDITION, rest):
        in_melee = kind == "melee" and "attack_kind" not in parsed.keys
        if in_melee and "traits" not in parsed.keys and re.fullmatch(_AFTER_A_HIT, words_of(condition[0])):
            parsed.keys["traits"] = {"follow_up": {"amount": dice[0]}}
            parsed.assumed.append(f"Their extra attack {shown(text)} follows a melee attack that does damage.")
            return {}
        parsed.assumed.append(f"Their extra attack {shown(text)} is made every turn, whatever its condition.")
    attack = {"name": name or "extra attack", "attack": dice[0]}
    if kind != "melee":
        attack["attack_kind"] = kind
    return attack


def read_extra_attacks(text: str, parsed: ParsedBlock) -> None:
    attacks = []
    try:
        if re.search(r"(?i)\d,? +or +\d*d\d", outside_brackets(text)):
            raise InputError(f"{shown(text)} gives a choice of rolls, and a fight needs one.")
        for piece in split(text, r"[,;~|]|(?<=\s)(?:and|&)(?=\s)"):
            if is_nothing(piece):
                continue
            if not re.search(r"[^\W\d]", piece):
                raise InputError(f"{shown(piece)} gives no dice, such as d8.")
            attack = _extra_attack(piece, parsed)
            if attack:
                attacks.append(attack)
            elif attack is None:
                name = name_of(piece)
                parsed.not_played.append(piece if dice_in(name) or is_nothing(name) else name)
    except InputError as error:
        parsed.keys["attacks"] = unreadable(f"Extra Attacks {error.problem}")
        return
    if attacks:
        parsed.keys["attacks"] = [{}, *attacks]  # the first is his usual attack

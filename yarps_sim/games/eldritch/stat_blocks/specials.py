"""A stat block's special abilities: a ready-made trait where the name and its number are plain."""

import re

from yarps_sim.base.names import Table, fold
from yarps_sim.games.eldritch.stat_blocks.cells import PLAIN_DICE, ParsedBlock, is_nothing, name_of, split, words_of

# Each trait that needs a number, with the words that may follow it.
_MEASURED = {
    "regeneration": r"(?:HP|hit points?|points?)? ?(?:(?:/|per|a|each|every) ?(?:round|rd|turn))?",
    "poison": r"(?:HP|damage)? ?(?:(?:/|per|a|each|every) ?(?:round|rd|turn))?",
    "aura": r"(?:HP|damage|harm)? ?(?:(?:/|per|a|each|every) ?(?:round|rd|turn))?",
    "breath": r"(?:damage|harm|threat)?",
    "damage_resistance": r"(?:points?)?",
}
_MORE_THAN_A_NUMBER = ("poison", "aura", "breath")  # how long, how often and on whom are our guesses
_BY_NAME_ALONE = ("flight", "pack_tactics", "magic_resistance", "paralysis", "sleep", "charm", "fear", "drain")
_ANY_DETAIL = ("flight", "pack_tactics")  # what follows these only describes them; "Fear (of fire)" is another thing
_OTHER_NAMES = {
    "regenerates": "regeneration",
    "regenerate": "regeneration",
    "venom": "poison",
    "breath_weapon": "breath",
    "flies": "flight",
    "fly": "flight",
    "flying": "flight",
}
_ELEMENTS = ("fire", "cold", "acid", "lightning")
_CONDITIONS = ("poison", "sleep", "fear", "charm", "paralysis", "stun", "bleeding")
_EXCEPTION = r"(?i)\b(?:but|except|not|unless|while|when|if|only)\b"
_LISTING = r"(?i)\b(?:immun|resist|vulnerab|weak|unaffected|cannot|spells?\b|casts?\b)"


def _abilities(text: str) -> list[str]:
    abilities: list[str] = []
    for clause in split(text, r"[;|•]|\.(?=\s|$)"):
        listing = False
        for piece in split(clause, ","):
            # "Immune to fear, sleep" is one ability, and he puts nobody to sleep.
            if listing and not re.search(r"[\d(]", piece):
                abilities[-1] += f", {piece}"
            else:
                abilities.append(piece)
                listing = bool(re.search(rf"{_LISTING}\w*(?::| +\w)", re.sub(r"\(.*", "", piece)))
    return [ability for ability in abilities if not is_nothing(ability)]


def _read_immunities(ability: str, parsed: ParsedBlock) -> list[str]:
    """The tags in a list such as "Immune to fire, cold and sleep". Unknown items are noted as not played."""
    found = re.fullmatch(r"immun(?:e|ity|ities):?(?: to:?)? (.+)|(\w+) immunity", words_of(ability).lower())
    if not found or re.search(_EXCEPTION, ability):
        return []
    named = split(found[1] or found[2], r",|/|&|\b(?:and|or)\b")
    tags = [name for name in named if name in (*_ELEMENTS, *_CONDITIONS)]
    if tags and (others := [name for name in named if name not in tags]):
        parsed.not_played.append(f"Immunity to {', '.join(others)}")
    return tags


def _played_as(name: str, trait: str) -> str:
    return f"{name} is played as the ready-made trait {trait}."


def _trait(ability: str, parsed: ParsedBlock) -> tuple[str, Table | bool] | None:
    name = re.split(r"[(\[:]| - |\b(?i:d?\d)", ability)[0].strip()
    trait, detail = _OTHER_NAMES.get(fold(name), fold(name)), words_of(ability[len(name) :])
    if trait in _ANY_DETAIL or (trait in _BY_NAME_ALONE and not detail):
        if trait != "flight":  # which has no settings to guess
            parsed.assumed.append(_played_as(name, trait))
        return trait, True
    if trait == "stun" and (found := re.fullmatch(r"(?i)(?:at |on )?(\d{1,6})(?:\+| or more) damage", detail)):
        return trait, {"at": int(found[1])}
    if trait in _MEASURED:
        measure, _, remark = re.sub(r",", ";", detail, count=1).partition(";")
        number = re.match(PLAIN_DICE, measure) or re.match(r"\d{1,6}", measure)
        if number and re.fullmatch(_MEASURED[trait], measure[number.end() :].strip(), re.IGNORECASE):
            if trait in _MORE_THAN_A_NUMBER:
                parsed.assumed.append(_played_as(name, trait))
            if remark.strip():
                parsed.not_played.append(f"{name} ({remark.strip()})")
            return trait, {"amount": int(number[0]) if number[0].isdigit() else number[0]}
    return None


def read_special_abilities(text: str, parsed: ParsedBlock) -> None:
    traits: Table = parsed.keys.get("traits", {})
    immunities: list[str] = []
    for ability in _abilities(text):
        if tags := _read_immunities(ability, parsed):
            immunities += [tag for tag in tags if tag not in immunities]
            continue
        trial = ParsedBlock()
        trait = _trait(ability, trial)
        if trait and trait[0] not in traits:
            traits[trait[0]] = trait[1]
            parsed.assumed += trial.assumed
            parsed.not_played += trial.not_played
        elif re.search(_LISTING, ability):
            parsed.not_played.append(ability)
        else:
            parsed.not_played.append(name_of(ability) or ability)
    if immunities:
        traits["immunity"] = {"to": immunities if len(immunities) > 1 else immunities[0]}
    if elements := [tag for tag in immunities if tag in _ELEMENTS]:
        parsed.assumed.append(f"Their immunity stops only attacks and spells with the tag {' or '.join(elements)}.")
    if traits:
        parsed.keys["traits"] = traits

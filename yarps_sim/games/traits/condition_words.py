"""The conditions of `flees` and `when`: putting them into words, and renaming combatants in them."""

import ast
import json
import re
from keyword import iskeyword

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold
from yarps_sim.combat.past import PASSES, ROUNDS, recall_in, recalls
from yarps_sim.combat.scripts.checking import RESERVED
from yarps_sim.combat.scripts.parsing import read_condition
from yarps_sim.stats.phrases import counted

STATES = ("down", "dead", "standing", "helpless", "beaten", "fled")
AT_MOST, EXACTLY, AT_LEAST = "at most", "exactly", "at least"
# Every value is whole, so "under 3" is "at most 2".
COMPARISONS: dict[type, tuple[str, int]] = {
    ast.Lt: (AT_MOST, -1),
    ast.LtE: (AT_MOST, 0),
    ast.Eq: (EXACTLY, 0),
    ast.GtE: (AT_LEAST, 0),
    ast.Gt: (AT_LEAST, 1),
}
# What has happened in an earlier encounter, and what has not.
OF_AN_ENCOUNTER = {
    **{fact: (f"{{}} was {fact}", f"{{}} was not {fact}") for fact in ("won", "lost", "played", "unresolved")},
    "foes_down": ("the foes fell in {}", "the foes did not all fall in {}"),
    "foes_fled": ("the foes fled from {}", "the foes did not flee from {}"),
    "party_down": ("the party fell in {}", "the party did not all fall in {}"),
    "party_fled": ("the party fled from {}", "the party did not flee from {}"),
    "objective_met": ("the objective of {} was met", "the objective of {} was not met"),
    "objective_failed": ("the objective of {} failed", "the objective of {} did not fail"),
}


class _Uncommon(Exception):
    """Raised when a part of a condition has no wording."""


def _as_written(name: str) -> str:
    """How a condition names this combatant."""
    if re.fullmatch(r"[A-Z]\w*", name, re.ASCII) and fold(name) not in RESERVED and not iskeyword(name):
        return name
    return f"who({json.dumps(name, ensure_ascii=False)})"


def is_down(name: str) -> str:
    """The condition that this combatant is down."""
    return f"{_as_written(name)}.down"


def gets_away(name: str, is_group: bool) -> str:
    """The condition that this combatant has fled, or that some of this group have and the rest are down."""
    who = _as_written(name)
    return f"{who}.beaten and not {who}.down" if is_group else f"{who}.fled"


def of_encounter(name: str, fact: str) -> str:
    """The condition that reads this of an earlier encounter."""
    return f"encounter({json.dumps(name, ensure_ascii=False)}).{fact}"


def name_in(node: ast.expr) -> str | None:
    """The combatant that it names, if it is a name."""
    match node:
        case ast.Name(name) if fold(name) not in RESERVED:
            return name
        case ast.Call(ast.Name("who"), [ast.Constant(str(name))]):
            return name
    return None


def with_new_name(written: str, old: str, new: str, of_an_encounter: bool = False) -> str:
    """The condition after a combatant, or else an encounter, has been renamed."""
    try:
        script = read_condition(written)
    except InputError:
        return written
    if of_an_encounter:
        mentions = [one.node.value for one in recalls(script) if fold(one.name) == fold(old)]
        replacement = of_encounter(new, "").removesuffix(".")
    else:
        owners = [node.value for node in script.nodes if isinstance(node, ast.Attribute)]
        mentions, replacement = [owner for owner in owners if fold(name_in(owner) or "") == fold(old)], _as_written(new)
    if not mentions:
        return written
    text = script.text.encode()  # a node's place counts bytes
    for owner in sorted(mentions, key=lambda owner: -owner.col_offset):
        text = text[: owner.col_offset] + replacement.encode() + text[owner.end_col_offset :]
    return text.decode()


def _who(node: ast.expr) -> str:
    if isinstance(node, ast.Name) and fold(node.id) == "me":
        return "they"
    if name := name_in(node):
        return name
    raise _Uncommon


def _who_is(node: ast.expr) -> str:
    who = _who(node)
    return "they are" if who == "they" else f"{who} is"


def _who_has(node: ast.expr) -> str:
    who = _who(node)
    return "they have" if who == "they" else f"{who} has"


def _stat_is(owner: ast.expr, stat: str) -> str:
    """As in "their life is" or "Mira's lives are"."""
    who, words = _who(owner), fold(stat).split("_")
    whose = "their" if who == "they" else f"{who}'s"
    is_plural = any(word.endswith("s") and not word.endswith("ss") for word in words)
    return f"{whose} {' '.join(words)} {'are' if is_plural else 'is'}"


def _standing(side: str, bound: str, number: int) -> str:
    if side == "enemies":
        return f"{bound} 1 enemy stands" if number == 1 else f"{bound} {number} enemies stand"
    if number == 1 and bound != AT_LEAST:  # he counts among his allies
        return "they are left alone"
    return f"{bound} {number} of their side stand"


def _compared(left: ast.expr, bound: str, number: int) -> str:
    if (recall := recall_in(left)) and recall.fact == ROUNDS:
        return f"{recall.name} lasted {bound} {counted(number, 'round')}"
    if recall and recall.fact == PASSES:
        return f"{bound} {counted(number, 'check')} passed in {recall.name}"
    match left:
        case ast.Name(name) if fold(name) == "round":
            more = {AT_MOST: " or earlier", EXACTLY: "", AT_LEAST: " or later"}[bound]
            return f"it is round {number}{more}"
        case ast.Attribute(owner, side) if fold(side) in ("allies", "enemies"):
            if _who(owner) == "they":
                return _standing(fold(side), bound, number)
        case ast.Attribute(owner, stat) if fold(stat) not in STATES:
            return f"{_stat_is(owner, stat)} {bound} {number}"
    raise _Uncommon


def _clause(node: ast.expr) -> str:
    is_denied = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    recall = recall_in(node.operand if isinstance(node, ast.UnaryOp) and is_denied else node)
    if recall and recall.fact in OF_AN_ENCOUNTER:
        return OF_AN_ENCOUNTER[recall.fact][is_denied].format(recall.name)
    match node:
        case ast.Attribute(owner, state) if fold(state) == "fled":
            return f"{_who_has(owner)} fled"
        case ast.UnaryOp(ast.Not(), ast.Attribute(owner, state)) if fold(state) == "fled":
            return f"{_who_has(owner)} not fled"
        case ast.Attribute(owner, state) if fold(state) in STATES:
            return f"{_who_is(owner)} {fold(state)}"
        case ast.UnaryOp(ast.Not(), ast.Attribute(owner, state)) if fold(state) in STATES:
            return f"{_who_is(owner)} not {fold(state)}"
        case ast.Compare(left, [sign], [ast.Constant(int(number))]) if type(sign) in COMPARISONS:
            bound, shift = COMPARISONS[type(sign)]
            return _compared(left, bound, number + shift)
        case ast.Compare(ast.Attribute(ast.Name("me") as owner, stat), [ast.LtE()], [right]):
            if ast.unparse(right) == f"me.full_{stat} // 2":
                return f"{_stat_is(owner, stat)} at half or less"
    raise _Uncommon


def _as_an_event(node: ast.expr) -> str:
    """A clause for what comes about, as in "Wen goes down" or "round 5 ends"."""
    match node:
        case ast.Attribute(owner, state) if fold(state) in ("down", "dead"):
            return f"{_who(owner)} {'goes down' if fold(state) == 'down' else 'dies'}"
        case ast.Compare(ast.Name(name), [ast.GtE() | ast.Gt() | ast.Eq() as sign], [ast.Constant(int(number))]):
            if fold(name) == "round":
                return f"round {number + COMPARISONS[type(sign)][1]} ends"
    return _clause(node)


def objective_in_words(written: str) -> str:
    """Put `wins` or `loses` into words that can follow "when" or "because"."""
    try:
        whole = read_condition(written).expression
        if not isinstance(whole, ast.BoolOp):
            return _as_an_event(whole)
        if isinstance(whole.op, ast.Or):
            return " or ".join(map(_as_an_event, whole.values))
    except (_Uncommon, InputError):
        return written
    return condition_in_words(written)


def condition_in_words(written: str) -> str:
    """Put a condition into words that can follow "when". An uncommon one stays as it was written."""
    try:
        whole = read_condition(written).expression
        if isinstance(whole, ast.BoolOp):
            joint = " and " if isinstance(whole.op, ast.And) else " or "
            return joint.join(map(_clause, whole.values))
        return _clause(whole)
    except (_Uncommon, InputError):
        return written

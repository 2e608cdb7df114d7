"""What a condition can come to, whatever the dice: to refuse one that never holds, and to see whom it needs down."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

from yarps_sim.base.names import fold, get
from yarps_sim.combat.past import ENDINGS_MEANT, PLAYED, Recall, as_it_ended, recall_in
from yarps_sim.combat.scripts.checking import CONSTANTS
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.games.traits.condition_words import name_in

Span = tuple[float, float]  # the least and the most
ANY, EITHER = (-math.inf, math.inf), (0, 1)
STATES = {  # and what holds in each
    "standing": ("standing",),
    "down": ("down", "beaten"),
    "dead": ("down", "dead", "beaten"),
    "fled": ("fled", "beaten"),
    "routed": ("beaten",),  # a group, of which some are down and the rest have fled
    "away": (),
}
OF_A_GROUP = "A group's `down` and `standing` are true or false, and are not counts."
MOST_CASES = 20_000  # past this many, a condition is taken to go either way
_SUMS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


def _truth(span: Span) -> Span:
    return int(not span[0] <= 0 <= span[1]), int(span != (0, 0))


def _compared(sign: ast.cmpop, left: Span, right: Span) -> Span:
    if isinstance(sign, ast.Gt | ast.GtE):
        left, right = right, left
    if isinstance(sign, ast.Lt | ast.Gt):
        return int(left[1] < right[0]), int(left[0] < right[1])
    if isinstance(sign, ast.LtE | ast.GtE):
        return int(left[1] <= right[0]), int(left[0] <= right[1])
    surely, maybe = int(len({*left, *right}) == 1), int(left[0] <= right[1] and right[0] <= left[1])
    return (surely, maybe) if isinstance(sign, ast.Eq) else (1 - maybe, 1 - surely)


class _Case:
    """One round, with each combatant who is named in one state."""

    def __init__(
        self, number: int, states: Mapping[str, str], recalled: Callable[[Recall], Span] = lambda recall: ANY
    ) -> None:
        self.number, self.states, self.recalled = number, states, recalled

    def holds(self, node: ast.expr) -> Span:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                surely, maybe = self.holds(operand)
                return 1 - maybe, 1 - surely
            case ast.BoolOp(joint, parts):
                join, spans = min if isinstance(joint, ast.And) else max, list(map(self.holds, parts))
                return join(span[0] for span in spans), join(span[1] for span in spans)
            case ast.Compare(left, signs, others):
                terms = list(map(self.value, (left, *others)))
                spans = list(map(_compared, signs, terms, terms[1:]))
                return min(span[0] for span in spans), min(span[1] for span in spans)
        return _truth(self.value(node))

    def value(self, node: ast.expr) -> Span:
        if recall := recall_in(node):
            return self.recalled(recall)
        match node:
            case ast.Constant(int(number)):
                return number, number
            case ast.Name(name) if fold(name) in (*CONSTANTS, "round"):
                return (CONSTANTS.get(fold(name), self.number),) * 2
            case ast.Attribute(owner, state) if fold(state) in ("standing", "down", "dead", "fled", "beaten"):
                known = self.states.get(fold(name_in(owner) or ""))
                return (int(fold(state) in STATES[known]),) * 2 if known else EITHER
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return self.holds(node)
            case ast.BinOp(left, sign, right):
                first, second = self.value(left), self.value(right)
                if first[0] == first[1] and second[0] == second[1] and (second[0] or isinstance(sign, ast.Add)):
                    return (_SUMS[type(sign)](first[0], second[0]),) * 2
        return ANY


def names_in(condition: Script) -> list[str]:
    """The folded names of those whose state it reads."""
    owners = (node.value for node in condition.nodes if isinstance(node, ast.Attribute))
    return list(dict.fromkeys(fold(name) for name in map(name_in, owners) if name))


def _cases(condition: Script, last_round: int, only: Mapping[str, Sequence[str]]) -> Iterator[Span]:
    """Whether it surely holds, and whether it may, in each case."""
    names = names_in(condition)
    rounds = range(1, last_round + 1 if "round" in condition.words else 2)
    cases = product(product(*(only.get(name, STATES) for name in names)), rounds)
    for states, number in islice(cases, MOST_CASES // len(condition.nodes) + last_round):
        yield _Case(number, dict(zip(names, states, strict=True))).holds(condition.expression)
    if next(cases, None):
        yield EITHER


def can_hold(condition: Script, last_round: int, only: Mapping[str, Sequence[str]]) -> bool:
    """`only` has the states of those who cannot be in all of STATES."""
    return any(maybe for _, maybe in _cases(condition, last_round, only))


def can_fail(condition: Script, last_round: int) -> bool:
    return not all(surely for surely, _ in _cases(condition, last_round, {}))


def may_hold_today(only_if: Script, recalled: Callable[[Recall], Span]) -> Span:
    """Whether an `only_if` surely holds, and whether it may, where `recalled` bounds what it reads of encounters."""
    return _Case(0, {}, recalled).holds(only_if.expression)


def holds_after(only_if: Script, endings: Mapping[str, str]) -> bool | None:
    """Whether it holds after the encounters that ended so, and no others. None if that turns on heroes or on dice."""

    def recalled(recall: Recall) -> Span:
        if not (said := get(endings, recall.name)):
            return 0, 0
        ending, was_played = as_it_ended(said)
        return (int(was_played if recall.fact == PLAYED else ending in ENDINGS_MEANT.get(recall.fact, ())),) * 2

    surely, maybe = may_hold_today(only_if, recalled)
    return bool(surely) if surely == maybe else None


def surely_holds(condition: Script, number: int, states: Mapping[str, str]) -> bool:
    """Whether it holds in that round, with these states by folded name, whatever else is so."""
    return bool(_Case(number, states).holds(condition.expression)[0])


def needed_down(condition: Script, last_round: int) -> list[str]:
    """The folded names of those whose going down can make it hold, and never stops it."""
    names, rounds = names_in(condition), range(1, last_round + 1 if "round" in condition.words else 2)

    def helps(name: str, fallen: str) -> bool:
        gains = set()
        for others, number in product(("standing", "dead"), rounds):
            states = dict.fromkeys(names, others)
            up, down = (_Case(number, states | {name: one}).holds(condition.expression) for one in ("standing", fallen))
            gains.add(sum(down) - sum(up))
        return max(gains) > 0 and min(gains) >= 0

    return [name for name in names if helps(name, "down") or helps(name, "dead")]

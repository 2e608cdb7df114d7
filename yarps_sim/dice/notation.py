"""From text to a tree. The meanings are Roll20's, plus `min`, `max` and chains of named dice."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import MINUS_SIGNS
from yarps_sim.dice.exact import solve
from yarps_sim.dice.pasted import AMOUNTS, not_played, without_marks
from yarps_sim.dice.tree import (
    Arithmetic,
    ComparePoint,
    Constant,
    DicePool,
    Die,
    KeptDice,
    Node,
    adds_dice,
    parts,
    summed,
)

_LINK = r"[^\W\d]{2,}([ '-][^\W\d]+){0,5}?\s+d\d+"
_POINT = r"\s*([<>]=?|=)\s*-?\d+"
GRAMMAR = rf"""
    sum: product (SIGN product)*
    product: signed ((TIMES | OVER) signed)*
    signed: SIGN* atom
    ?atom: NUMBER -> number
         | CHAIN -> chain
         | DICE (EXPLODE | REROLL | KEEP | SUCCESS | FAILURE | _MARK)* -> dice
         | OPEN sum ("," sum)* "}}" (KEEP | SUCCESS | FAILURE)* -> group
         | ROUNDING sum ")" -> rounded
         | FUNCTION sum ("," sum)* ")" -> function
         | "(" sum ")"
    ROUNDING.4: /(floor|ceil|round)\s*\(/i
    FUNCTION.4: /(min|max|abs)\s*\(/i
    DICE.3: /(\d+\s*)?d(\d+|%|f(?!(?!c[sf]|s)[a-jlm-qs-w]))/i
    CHAIN.2: /{_LINK}(\s*>\s*{_LINK})*/i
    EXPLODE: /!!?({_POINT}|\d+)?/
    REROLL: /ro?({_POINT}|\d+)?/i
    KEEP: /(k[hl]?|d[hl])\d*|(?<=\S)d\d+/i
    SUCCESS: /([<>]=?|=)\s*-?\d+/
    FAILURE: /f({_POINT}|\d+)/i
    // Criticals, sorting and matches only change how a roll is shown.
    _MARK: /c[sf]({_POINT}|\d+)|(?<=\S)(s[ad]?(?![a-z]{{3}})|m(?![a-z])\d*({_POINT})?)/i
    NUMBER: /\d+/
    SIGN: /[+-]/
    TIMES: /[*x×]/i
    OVER: /[\/÷]/
    OPEN: "{{"
    %ignore /\s+/
"""
# Its dice would be kept or counted one by one, where Roll20 sees only their total.
_INLINE_IN_GROUP = re.compile(r"\{(?=[^{},]*\[\[)[^{},]*\} ?[kd<>=]", re.IGNORECASE)
MOST_EXPLODING = 0.95


class _Fault(Exception):
    def __init__(self, problem: str, token: Token) -> None:
        self.problem, self.position = problem, token.start_pos or 0


@dataclass(frozen=True)
class _Fraction:
    """A division that still waits for its rounding."""

    top: Node
    bottom: Node
    token: Token


def _whole(node: Node | _Fraction) -> Node:
    if isinstance(node, _Fraction):
        raise _Fault("say how to round a division: floor(a/b), ceil(a/b) or round(a/b)", node.token)
    return node


def _checked(node: Node, token: Token) -> Node:
    if node.dice > limits.DICE:
        raise _Fault(f"at most {limits.DICE:,} dice fit in one expression", token)
    if max(map(abs, node.bounds)) > limits.TOTAL:
        raise _Fault(f"totals are limited to {limits.TOTAL:,}", token)
    return node if node.dice or isinstance(node, DicePool) else Constant(node.bounds[0])


def _integer(digits: str, token: Token) -> int:
    if len(digits.strip()) > 16:
        raise _Fault(f"numbers are limited to {limits.TOTAL:,}", token)
    return int(digits)


def _negated(node: Node, token: Token) -> Node:
    return summed([_checked(Arithmetic("product", (Constant(-1), part)), token) for part in parts(node)])


def _test(token: Token, default: int = 0) -> ComparePoint:
    found = re.search(r"([<>]?)=?\s*(-?\d+)", token)
    if not found:
        return ComparePoint(default, default)
    point = _integer(found[2], token)
    return ComparePoint(-math.inf if found[1] == "<" else point, math.inf if found[1] == ">" else point)


def _faces(die: Die, token: Token, default: int) -> frozenset[int]:
    faces = np.array(die.faces)
    matched = frozenset(faces[_test(token, default).passes(faces)].tolist())
    if not matched:
        hint = ". To count successes too, use braces: {5d6!!}>8" if token.type == "EXPLODE" else ""
        raise _Fault(f"no face of this die matches {token.strip()}{hint}", token)
    return matched


def _die(sides: str, token: Token, modifiers: tuple[Token, ...] = ()) -> Die:
    count = 3 if sides == "f" else 100 if sides == "%" else _integer(sides, token)
    if not 1 <= count <= limits.SIDES:
        raise _Fault(f"a die has from 1 to {limits.SIDES:,} sides", token)
    die = Die(range(-1, 2) if sides == "f" else range(1, count + 1))
    for modifier in modifiers:
        if modifier.type == "EXPLODE":
            compound = modifier.startswith("!!")
            if die.explode and compound != die.compound:
                raise _Fault("use ! or !!, not both", modifier)
            die = replace(die, explode=die.explode | _faces(die, modifier, die.faces[-1]), compound=compound)
        elif modifier.type == "REROLL":
            once = modifier.lower().startswith("ro")
            if die.reroll and once != die.once:
                raise _Fault("use r or ro, not both", modifier)
            die = replace(die, reroll=die.reroll | _faces(die, modifier, die.faces[0]), once=once)
        if not die.weights:
            raise _Fault("every face is rerolled, so the roll would never end", modifier)
        if die.explode_chance > MOST_EXPLODING:
            share = "every face" if die.explode_chance == 1 else f"over {MOST_EXPLODING:.0%} of faces"
            raise _Fault(f"{share} would explode, so the roll would not end", modifier)
    return die


def _pool(items: list[tuple[Node, int]], token: Token, modifiers: tuple[Token, ...]) -> Node:
    pool = _checked(DicePool(tuple(items)), token)
    assert isinstance(pool, DicePool)
    for modifier in modifiers:
        if modifier.type == "KEEP":
            if pool.keep:
                raise _Fault("keep or drop only once", modifier)
            letters = modifier.lower().rstrip("0123456789")
            number = _integer(modifier[len(letters) :] or "1", modifier)
            keep = KeptDice(number, highest=letters in ("k", "kh", "d", "dl"), drop=letters[0] == "d")
            if not keep.kept(sum(count for _, count in items)):
                raise _Fault("that leaves no dice", modifier)
            pool = replace(pool, keep=keep)
        elif modifier.type == "SUCCESS":
            if pool.success:
                raise _Fault("give only one target number", modifier)
            pool = replace(pool, success=_test(modifier))
        elif modifier.type == "FAILURE":
            if pool.failure or not pool.success:
                raise _Fault("failures follow one target number, as in 3d6>3f1", modifier)
            pool = replace(pool, failure=_test(modifier))
    if not (pool.keep or pool.success):
        return summed([node if count == 1 else DicePool(((node, count),)) for node, count in items])
    if not any(count for _, count in items):
        return Constant(0)
    return _checked(pool, token) if pool.dice else Constant(int(solve(pool).values[0]))


def _single_dice(node: Node, token: Token, counting: bool) -> list[tuple[Node, int]]:
    """In a group of one roll, Roll20 keeps or counts each die, and adds a bonus to each before counting."""
    bonus = [part for part in parts(node) if isinstance(part, Constant)]
    items: list[tuple[Node, int]] = []
    for part in parts(node):
        if isinstance(part, Die):
            items.append((part, 1))
        elif isinstance(part, DicePool) and not (part.keep or part.success):
            items += part.items
        elif not isinstance(part, Constant):
            raise _Fault("a group without a comma works die by die, so it takes plain dice only", token)
    if bonus and (not counting or len(items) != 1 or adds_dice(items[0][0])):
        raise _Fault("put the bonus outside the braces, or separate whole rolls with commas", token)
    return [(summed([die, *bonus]), count) for die, count in items]


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def number(self, token: Token) -> Node:
        return _checked(Constant(_integer(token, token)), token)

    def chain(self, token: Token) -> Node:
        if AMOUNTS.search(token):  # "two d6" would otherwise read as a name and one die
            raise _Fault("write amounts in dice notation, such as 2d6, 2d20kh1 or d6!", token)
        return summed([_die(sides, token) for sides in re.findall(r"\s[dD](\d+)", token)])

    def dice(self, token: Token, *modifiers: Token) -> Node:
        count, _, sides = token.lower().partition("d")
        return _pool([(_die(sides, token, modifiers), _integer(count or "1", token))], token, modifiers)

    def group(self, token: Token, *rest: Any) -> Node:
        modifiers = tuple(item for item in rest if isinstance(item, Token))
        rolls = [_whole(item) for item in rest if not isinstance(item, Token)]
        if len(rolls) == 1 and modifiers:
            counting = any(modifier.type == "SUCCESS" for modifier in modifiers)
            return _pool(_single_dice(rolls[0], token, counting), token, modifiers)
        # Each roll is totalled first, so its extra dice stay with it.
        totals = [replace(r, compound=True) if isinstance(r, Die) and r.explode else r for r in rolls]
        return _pool([(roll, totals.count(roll)) for roll in dict.fromkeys(totals)], token, modifiers)

    def rounded(self, token: Token, inner: Node | _Fraction) -> Node:
        if not isinstance(inner, _Fraction):
            return inner
        if inner.bottom.bounds[0] <= 0 <= inner.bottom.bounds[1]:
            raise _Fault("the divisor must stay on one side of 0", inner.token)
        rounding: Any = token.lower().rstrip("(").strip()
        return _checked(Arithmetic(rounding, (inner.top, inner.bottom)), token)

    def function(self, token: Token, *rolls: Node | _Fraction) -> Node:
        name: Any = token.lower().rstrip("(").strip()
        terms = tuple(map(_whole, rolls))
        if name == "abs":
            if len(terms) > 1:
                raise _Fault("abs takes one roll, as in abs(d6-d6)", token)
            return _checked(Arithmetic("distance", (*terms, Constant(0))), token)
        if len(terms) < 2:
            raise _Fault(f"{name} takes two or more rolls, as in {name}(d6, d8). For single dice use kh or kl", token)
        return _checked(Arithmetic(name, terms), token)

    def signed(self, *items: Any) -> Any:
        *signs, node = items
        return _negated(_whole(node), signs[0]) if signs.count("-") % 2 else node

    def product(self, first: Any, *rest: Any) -> Any:
        node = first
        for token, factor in zip(rest[::2], rest[1::2], strict=True):
            left = _whole(node)
            if token.type == "OVER":
                node = _Fraction(left, _whole(factor), token)
            else:
                flat = left.terms if isinstance(left, Arithmetic) and left.operation == "product" else (left,)
                if len(flat) >= limits.BRACKETS:
                    raise _Fault(f"at most {limits.BRACKETS} things can be multiplied", token)
                node = _checked(Arithmetic("product", (*flat, _whole(factor))), token)
        return node

    def sum(self, first: Any, *rest: Any) -> Any:
        if not rest:
            return first
        terms = [_whole(first)]
        for sign, term in zip(rest[::2], rest[1::2], strict=True):
            terms.append(_negated(_whole(term), sign) if sign == "-" else _whole(term))
        return _checked(summed(terms), rest[-2])


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sum", parser="lalr", transformer=_Builder())


def _pointing(text: str, position: int, problem: str) -> InputError:
    start = max(0, position - 40)
    return InputError(f"{problem}.", pointer=f"  {text[start : position + 30]}\n  {' ' * (position - start)}^")


def parse(written: str) -> Node:
    if len(written) > limits.EXPRESSION_LENGTH:
        raise InputError(f"a dice expression is limited to {limits.EXPRESSION_LENGTH:,} characters.")
    # NFC, not NFKC, which would read d6² as d62.
    text = " ".join(unicodedata.normalize("NFC", written).translate(MINUS_SIGNS).split())
    bare, depth = without_marks(text), 0
    for bracket in re.finditer(r"[({})]", bare):
        depth += 1 if bracket[0] in "({" else -1
        if depth > limits.BRACKETS:
            raise _pointing(text, bracket.start(), f"at most {limits.BRACKETS} levels of brackets")
    if inline := _INLINE_IN_GROUP.search(text):
        raise _pointing(text, inline.start(), "an inline roll in a group without a comma is not played")
    try:
        tree: Any = _parser().parse(bare)
        return _whole(tree)
    except _Fault as fault:
        raise _pointing(text, fault.position, fault.problem) from None
    except UnexpectedInput as error:
        if form := not_played(text, error.pos_in_stream or 0):
            raise _pointing(text, *form) from None
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise _pointing(text, len(text), "the dice end too soon; they are written like 2D6+1") from None
        problem = "cannot read the dice here; they are written like 2D6+1"
        raise _pointing(text, error.pos_in_stream or 0, problem) from None

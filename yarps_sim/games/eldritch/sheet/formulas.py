"""A pool's formula, such as `2*Endurance + Resistance`: read once, and then worked out for any character."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import MINUS_SIGNS, choose
from yarps_sim.games.eldritch.sheet.abilities import ANYWHERE, Abilities, AbilityPath, ability_called

LONGEST = 200
FormulaTerm = Callable[[Abilities], Any]  # gives a whole number, or a Fraction
_WORD = r"[^\W\d][\w']*"
_NAME_OR_NUMBER = re.compile(rf"({_WORD}(?:(?:\s*>\s*|\s+){_WORD})*)|\d+(?:\.\d+)?")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
}
_OF_A_BRANCH = ("tree", "best_under")
_OF_VALUES = {"min": min, "max": max}


class Formula:
    """A parsed formula. Names and numbers are replaced by labels for Python's parser; nothing is executed."""

    def __init__(self, text: str, known: Mapping[AbilityPath, AbilityPath], other_basics: Sequence[str] = ()) -> None:
        self.text, self._known, self._other_basics = text, known, other_basics
        self.abilities: list[AbilityPath] = []  # all that it names
        self.branches: list[AbilityPath] = []  # those under which it reads too
        self._words: dict[str, str] = {}
        if len(text) > LONGEST:
            raise InputError(f"a formula is limited to {LONGEST} characters.")
        labelled = _NAME_OR_NUMBER.sub(self._label, text.translate(MINUS_SIGNS).replace("×", "*"))
        if not re.fullmatch(r"[w\d\s+\-*/(),]+", labelled):
            raise self._unreadable()
        try:
            self._term = self._read(ast.parse(labelled.strip(), mode="eval").body)
        except SyntaxError:
            raise self._unreadable() from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.text, self._known, self._other_basics)

    def value(self, abilities: Abilities) -> int:
        """The formula's value, rounded down at the end, and at least 0."""
        try:
            value: int = math.floor(self._term(abilities))
        except ZeroDivisionError:
            raise InputError(f"the formula {shown(self.text)} divides by 0 for this combatant.") from None
        if value > limits.POOL:
            raise InputError(f"the formula {shown(self.text)} passes {limits.POOL:,}, the limit of a pool.")
        return max(value, 0)

    def _label(self, match: re.Match[str]) -> str:
        label = f"w{len(self._words)}"
        self._words[label] = match[0]
        return f" {label} "

    def _unreadable(self) -> InputError:
        return InputError(
            f"cannot read {shown(self.text)}. Write a formula like '2*Endurance + Resistance', from abilities, "
            "numbers, + - * /, brackets, min(A, B), max(A, B), tree(ABILITY) and best_under(ABILITY)."
        )

    def _read(self, node: ast.expr) -> FormulaTerm:
        match node:
            case ast.Name(label):
                return self._read_word(self._words[label])
            case ast.UnaryOp(ast.USub(), operand):
                term = self._read(operand)
                return lambda abilities: -term(abilities)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                combine, first, second = _OPERATORS[type(sign)], self._read(left), self._read(right)
                return lambda abilities: combine(first(abilities), second(abilities))
            case ast.Call(ast.Name(label), arguments, []):
                return self._read_call(choose("function", self._words[label], [*_OF_A_BRANCH, *_OF_VALUES]), arguments)
        raise self._unreadable()

    def _read_word(self, word: str) -> FormulaTerm:
        if word[0].isdecimal():
            number = Fraction(word) if "." in word else int(word)
            return lambda abilities: number
        path = ability_called(word, self._known, self._other_basics)
        self.abilities.append(path)
        if path[-1] in ANYWHERE:
            return lambda abilities: abilities.anywhere(path[-1])
        return lambda abilities: abilities.die(*path)

    def _read_call(self, function: str, arguments: list[ast.expr]) -> FormulaTerm:
        if function in _OF_VALUES and len(arguments) > 1:
            pick, terms = _OF_VALUES[function], [self._read(argument) for argument in arguments]
            return lambda abilities: pick(term(abilities) for term in terms)
        match arguments:
            case [ast.Name(label)] if function in _OF_A_BRANCH:
                path = ability_called(self._words[label], self._known, self._other_basics)
                self.abilities.append(path)
                self.branches.append(path)
                if function == "tree":
                    return lambda abilities: abilities.tree(*path)
                return lambda abilities: abilities.best_under(*path)
        raise self._unreadable()

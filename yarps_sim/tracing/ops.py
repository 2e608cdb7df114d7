"""The operations of a program, and the data that a step of each carries besides its arguments."""

from collections.abc import Hashable
from enum import StrEnum, auto
from typing import Any, NamedTuple


class Op(StrEnum):
    """What a step does. A comment gives the arguments in brackets, and then the step's data."""

    # These take two numbers, and have the names of numpy's functions.
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    FLOOR_DIVIDE = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    GREATER = auto()
    GREATER_EQUAL = auto()
    EQUAL = auto()
    NOT_EQUAL = auto()

    WHERE = auto()  # (flag, then, otherwise)
    SELECT = auto()  # (index), the table
    FUNCTION = auto()  # (any), a function of arrays
    CHECK = auto()  # (value), Check
    REFUSE = auto()  # (flag), the error's message
    COUNTER = auto()  # the pass of a loop
    ROUND = auto()  # the round's number
    ACTOR = auto()  # the place of the one whose turn it is
    PLACES = auto()  # every place of a side, one in each row; the side's size

    AIM = auto()  # (place), the side
    READ = auto()  # (aim), Read
    WRITE = auto()  # (aim, loss), the stat
    WEAR = auto()  # (aim, loss), some stats. It lowers the first, and moves it down past those that are now larger
    INPUT = auto()  # reads a stat of the fight as it is stored; the stat
    ASSIGN = auto()  # (value), the stat of the fight that it replaces, whatever the mask

    ROLL = auto()  # (mask), Draw of dice
    ROLL_BY_MEMBER = auto()  # (mask, place), Draw of MemberDice
    BELOW = auto()  # (mask, count), Draw of the largest count

    COUNT = auto()  # (a value for each member)
    NTH = auto()  # (flags, n)
    BEST = auto()  # (flags, scores...), Best
    TAKE_MUSTER = auto()  # (who stands), the side
    CHANGE_MUSTER = auto()  # (place, change), the side
    HEADS = auto()  # how many of a crowd stand; Muster
    NTH_MUSTERED = auto()  # (n), Muster

    NOTE = auto()  # (amount, aim), Note
    HISTOGRAM = auto()  # (mask, value, place), Note
    TELL = auto()  # (mask, actor, target, numbers...), Tell
    HOOK = auto()  # (mask, inputs...), the Call
    KEEP = auto()  # (hook), so that a hook is called even if nothing needs its results
    RETURNED = auto()  # (hook), Returned


COMPARISONS = frozenset({Op.GREATER, Op.GREATER_EQUAL, Op.EQUAL, Op.NOT_EQUAL})
ARITHMETIC = frozenset({Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.FLOOR_DIVIDE, Op.MINIMUM, Op.MAXIMUM})
RANDOM = frozenset({Op.ROLL, Op.ROLL_BY_MEMBER, Op.BELOW})
STORING = frozenset({Op.WRITE, Op.ASSIGN})


class Assertion(NamedTuple):
    low: int
    high: int
    fact: Any  # the ceiling to raise if a value is out of range; with None, that is an error


class Read(NamedTuple):
    stat: tuple[int, str]
    for_standing: bool  # it is used only to tell whether he stands
    as_of: Hashable  # keeps it apart from a read of the same stat before a write


class Draw(NamedTuple):
    purpose: str
    of: Any
    as_of: int


class MemberDice(NamedTuple):
    side: int
    name: str
    owners: tuple[int, ...] | None  # for each place, the first member with the same dice; with None, a stat says which


class Best(NamedTuple):
    order: tuple[int, ...]  # the places, in the order that breaks the last ties
    ranges: tuple[tuple[int, int], ...]  # of each score


class Muster(NamedTuple):
    side: int
    as_of: Hashable


class Note(NamedTuple):
    key: tuple[Any, ...]
    side: int | None  # None if it is noted of the whole fight
    sign: int = 1


class Tell(NamedTuple):
    kind: str
    sides: list[int | None]  # of the actor and the target
    names: list[str]  # of the numbers among the arguments
    words: dict[str, Any]  # the facts that are not numbers


class Returned(NamedTuple):
    number: int  # among the hook's outputs
    ceiling: int
    fact: Any  # the ceiling to raise if the output passes it

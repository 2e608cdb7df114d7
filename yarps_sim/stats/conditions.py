"""Conditions such as `defeat<=5%`: the rows of the danger table, goals, and a report's claims."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import MINUS_SIGNS, choose

CHANCES = ("party", "foes", "unresolved", "defeat", "wipe", "any_down", "any_death")
MEASURES = (*CHANCES, "rounds")
ENDINGS = ("foes_down", "foes_fled", "objective_met", "party_down", "party_fled", "objective_failed", "unresolved")
EVERY_MEASURE = tuple(dict.fromkeys((*MEASURES, *ENDINGS)))
IN_ROUNDS = ("rounds", "settled")  # every other measure is a share
_TESTS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}
_CONDITION = re.compile(r"([^<>=≤≥]+)(<=|>=|==?|<|>|≤|≥)([^<>=]+)")
_NUMBER = re.compile(r"([+-]?(?:\d{1,15}\.?\d{0,20}|\.\d{1,20})(?:e[+-]?\d\d?)?)\s*(%?)", re.IGNORECASE)


def read_number(written: object) -> float:
    """A number, or a percentage as a fraction."""
    found = _NUMBER.fullmatch(str(written).strip().translate(MINUS_SIGNS))
    if not found:
        raise InputError(f"{shown(written)} is not a number. Write it like 0.05 or 5%.")
    return float(found[1]) / (100 if found[2] else 1)


def read_share(written: object) -> float:
    share = read_number(written)
    if not 0 <= share <= 1:
        raise InputError(f"{shown(written)} is not from 0 to 1. Write a share like 0.05 or 5%.")
    return share


def split_condition(written: object) -> tuple[str, str, str]:
    found = _CONDITION.fullmatch(written) if isinstance(written, str) else None
    if not found:
        raise InputError(f"{shown(written)} is not a condition. Write one like 'defeat<=5%'.")
    return found[1].strip(), {"≤": "<=", "≥": ">=", "==": "="}.get(found[2], found[2]), found[3].strip()


@dataclass(frozen=True)
class Condition:
    measure: str
    test: str
    level: float

    def holds(self, value: float) -> bool:
        return bool(_TESTS[self.test](round(value, 12), round(self.level, 12)))


def read_measure(name: str) -> str:
    return choose("measure", name, EVERY_MEASURE)


def read_condition(written: object, read_name: Callable[[str], str] = read_measure) -> Condition:
    name, test, level = split_condition(written)
    measure = read_name(name)
    if measure in IN_ROUNDS:
        return Condition(measure, test, read_number(level))
    if level == "1" and test != "=":
        raise InputError(f"{shown(written)} could mean 1% or 100%. Write the percent sign.")
    return Condition(measure, test, read_share(level))

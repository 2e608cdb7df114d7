"""A figure in words, with its unit, and the braces that put it in an author's text."""

import re
from collections.abc import Callable
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.reporting.study.lookup import look_up, unit_at
from yarps_sim.results.marks import HUNDREDTHS
from yarps_sim.results.result import written
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import amount, listed, percent_with_error, signed, significant

BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def _amount(figure: Estimate) -> str:
    """Format an amount, with one decimal if its interval is wide."""
    return f"{figure.value:.1f} ±{figure.half_width:.1f}" if figure.half_width >= 0.15 else amount(figure)


def told(figures: Any, path: str, with_unit: bool = True) -> str:
    figure = look_up(figures, path)
    if isinstance(figure, list):
        return listed(list(map(written, figure)), 30) or "none"
    if isinstance(figure, float):
        return significant(figure, 4)
    if not isinstance(figure, Estimate):
        return "none" if figure is None else written(figure)
    unit = unit_at(figures, path)
    if unit == "share":
        return percent_with_error(figure)
    if unit == "amount":
        return _amount(figure)
    change = signed(figure, 100 if unit in HUNDREDTHS else 1)
    return f"{change} {unit}" if with_unit and unit != "change" else change


def read_prose(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{shown(text)} should be some text, in quotes.", "text")
    return text


def with_braces_replaced(text: str, replacement: Callable[[str], str], keep_doubled: bool = False) -> str:
    """Doubled braces stand for themselves."""

    def replaced(found: re.Match[str]) -> str:
        if found[1] is not None:
            return replacement(found[1])
        return found[0] if keep_doubled else found[0][0]

    with at("text"):
        return BRACES.sub(replaced, text)

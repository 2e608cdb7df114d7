"""A figure in words, with its unit, and the braces that put it in an author's text."""

import re
from collections.abc import Callable
from typing import Any, Literal

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.reporting.study.lookup import Step, look_up, steps_to
from yarps_sim.results.result import written
from yarps_sim.stats.conditions import CHANCES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import amount, listed, percent_with_error, signed, significant

Unit = Literal["share", "percentage points", "per cent", "rounds", "change", "amount"]
HUNDREDTHS: tuple[Unit, ...] = ("share", "percentage points", "per cent")
DIFFERENCES = {"shift", "gain", "per_point"}
AMOUNTS = {"rounds", "fair_price", "worth", "fitted", "settled"}
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def _shift_is_a_chance(steps: list[Step]) -> bool:
    """A reading shifts whatever its answer measures."""
    measures = [step.node["measure"] for step in steps if step.key == "readings"] or ["party"]
    return measures[-1].partition(":")[0] in (*CHANCES, "first_strike")


def unit_of(figure: Estimate, figures: Any, path: str) -> Unit:
    """The keys at the end of its path say, and never a name that a user chose."""
    steps = steps_to(figures, path)
    keys = [step.key for step in steps]
    *_, group, before, name = ["", "", *(keys[:-1] if keys[-1] == "mean" else keys)]
    if name == "swinginess":
        return "per cent"
    if name == "shift" and not _shift_is_a_chance(steps):
        return "change"
    if before == "difference" or name in DIFFERENCES:
        return "rounds" if name == "rounds" else "percentage points"
    is_share = before == "explained" or group == "parts" or (name not in AMOUNTS and 0 <= figure.value <= 1)
    return "share" if is_share else "amount"


def _amount(figure: Estimate) -> str:
    """A second decimal would be noise beside a wide interval."""
    return f"{figure.value:.1f} ±{figure.half_width:.1f}" if figure.half_width >= 0.15 else amount(figure)


def told(figures: Any, path: str, with_unit: bool = True) -> str:
    figure = look_up(figures, path)
    if isinstance(figure, list):
        return listed(list(map(written, figure)), 30) or "none"
    if isinstance(figure, float):
        return significant(figure, 4)
    if not isinstance(figure, Estimate):
        return "none" if figure is None else written(figure)
    unit = unit_of(figure, figures, path)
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

"""A study's claims, such as `wipe<5%`, and whether its figures show them to hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, as_list, choose, fold, get
from yarps_sim.games.api.rules import LABELS
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import look_up, unit_at
from yarps_sim.reporting.study.wildcards import each_claim
from yarps_sim.results.figures import shown_to_hold
from yarps_sim.results.marks import HUNDREDTHS
from yarps_sim.stats.conditions import Condition, read_number, split_condition
from yarps_sim.stats.estimates import Estimate


@dataclass(frozen=True)
class Claim:
    text: str
    found: str
    holds: bool


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.]+(e-?\d+)?\s*%?", text))


def holds(claim: object, figures: Any, widened: float = 1.0) -> bool | None:
    """Whether a claim holds, or None if its interval, made `widened` times wider, leaves that open."""
    left, test, right = split_condition(claim)
    figure = look_up(figures, left)
    if isinstance(figure, str) and figure in LABELS:
        label = choose("danger label", look_up(figures, right) if "." in right else right, LABELS)
        return Condition("", test, LABELS.index(label)).holds(LABELS.index(figure))
    if isinstance(figure, bool) or not isinstance(figure, Estimate | int | float):
        if test != "=":
            raise InputError(f"{left} is not a number, so it can only be tested with =.")
        return fold(told(figures, left)) == fold(right)
    other = read_number(right) if is_number(right) else look_up(figures, right)
    if not isinstance(other, Estimate | int | float):
        raise InputError(f"{right} is not a number.")
    claimed, level = (value if isinstance(value, Estimate) else Estimate.exact(value) for value in (figure, other))
    # Figures from the same fights can err in opposite ways, as each side's wins do, so their errors add in full.
    gap = Estimate(claimed.value - level.value, claimed.low - level.high, claimed.high - level.low)
    more = (widened - 1) * gap.half_width
    return shown_to_hold(Condition("", test, 0), Estimate(gap.value, gap.low - more, gap.high + more))


def _check_percent_sign(claim: str, figures: Any) -> None:
    """Refuse a claim such as `wipe<5`, which would hold whatever happened."""
    left, test, right = split_condition(claim)
    if unit_at(figures, left) not in HUNDREDTHS:
        return
    if is_number(right) and "%" not in right:
        size = abs(read_number(right))
        if size > 1 or (size == 1 and test != "="):
            raise InputError(f"{shown(claim)} could mean {right}% or {read_number(right):.0%}. Write the percent sign.")


def claims_in(table: Table, figures: Any, where: str, is_new: bool) -> Iterator[Claim]:
    """Check a table's claims. A claim with a star is listed once, or once for each name for which it fails."""
    for claim in as_list(get(table, "expect", [])):
        with at("expect"):
            each = []
            for one in each_claim(claim, figures):
                if is_new:
                    _check_percent_sign(one, figures)
                each.append(Claim(f"{where}{one}", told(figures, split_condition(one)[0]), holds(one, figures) is True))
        failed = [one for one in each if not one.holds]
        if failed or len(each) == 1:
            yield from failed or each
        else:
            yield Claim(f"{where}{claim}", f"so for all {len(each)}", True)

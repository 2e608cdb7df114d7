"""A study's claims, such as `wipe<5%`, and whether its figures show them to hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, as_list, choose, fold, get
from yarps_sim.games.api.rules import LABELS
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import look_up
from yarps_sim.reporting.study.sums import (
    check_units,
    is_in_hundredths,
    is_number,
    paths_in,
    side_in_words,
    terms_of,
    total,
)
from yarps_sim.reporting.study.wildcards import each_claim
from yarps_sim.results.figures import shown_to_hold
from yarps_sim.stats.conditions import Condition, read_number, split_condition
from yarps_sim.stats.estimates import Estimate


@dataclass(frozen=True)
class Claim:
    text: str
    found: str
    holds: bool


def holds(claim: object, figures: Any, widened: float = 1.0) -> bool | None:
    """Whether a claim holds, or None if its interval, made `widened` times wider, leaves that open."""
    left, test, right = split_condition(claim)
    figure = look_up(figures, left) if len(terms_of(left, figures)) == 1 else total(left, figures)
    if isinstance(figure, str) and figure in LABELS:
        label = choose("danger label", look_up(figures, right) if "." in right else right, LABELS)
        return Condition("", test, LABELS.index(label)).holds(LABELS.index(figure))
    if isinstance(figure, bool) or not isinstance(figure, Estimate | int | float):
        if test != "=":
            raise InputError(f"{left} is not a number, so it can only be tested with =.")
        return fold(told(figures, left)) == fold(right)
    if len(terms_of(left, figures)) > 1 or len(terms_of(right, figures)) > 1:
        check_units([*paths_in(left, figures), *paths_in(right, figures)], figures)
    claimed = figure if isinstance(figure, Estimate) else Estimate.exact(figure)
    level = total(right, figures)
    # The errors of the two sides add in full, as those within a side do.
    gap = Estimate(claimed.value - level.value, claimed.low - level.high, claimed.high - level.low)
    more = (widened - 1) * gap.half_width
    return shown_to_hold(Condition("", test, 0), Estimate(gap.value, gap.low - more, gap.high + more))


def _check_percent_sign(claim: str, figures: Any) -> None:
    """Refuse a claim such as `wipe<5`, which would hold whatever happened."""
    left, test, right = split_condition(claim)
    if not is_in_hundredths(paths_in(left, figures), figures):
        return
    for number in (term.text for side in (left, right) for term in terms_of(side, figures)):
        if not is_number(number) or "%" in number:
            continue
        size = abs(read_number(number))
        if size > 1 or (size == 1 and test != "="):
            raise InputError(
                f"{shown(claim)} could mean {number}% or {read_number(number):.0%}. Write the percent sign."
            )


def claims_in(table: Table, figures: Any, where: str, is_new: bool) -> Iterator[Claim]:
    """Check a table's claims. A claim with a star is listed once, or once for each name for which it fails."""
    for claim in as_list(get(table, "expect", [])):
        with at("expect"):
            each = []
            for one in each_claim(claim, figures):
                if is_new:
                    _check_percent_sign(one, figures)
                found = side_in_words(split_condition(one)[0], figures)
                each.append(Claim(f"{where}{one}", found, holds(one, figures) is True))
        failed = [one for one in each if not one.holds]
        if failed or len(each) == 1:
            yield from failed or each
        else:
            yield Claim(f"{where}{claim}", f"so for all {len(each)}", True)

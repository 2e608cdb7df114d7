"""One side of a claim: figures and numbers that are added and subtracted, as in `a.party - b.party + 5%`."""

import re
from dataclasses import dataclass
from typing import Any

from yarps_sim.base.errors import InputError, shown
from yarps_sim.reporting.study.format_figures import told
from yarps_sim.reporting.study.lookup import look_up, node_at, unit_at
from yarps_sim.results.marks import HUNDREDTHS
from yarps_sim.scenarios.paths import split_path
from yarps_sim.stats.conditions import read_number
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import signed

STAR = "*"
MOST_TERMS = 10
_SIGN = re.compile(r"( [-+−] )")  # with spaces, since names have hyphens


@dataclass(frozen=True)
class Term:
    sign: int
    text: str  # a number, or a figure's path


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[\d.]+(e-?\d+)?\s*%?", text))


def _is_path(text: str, figures: Any) -> bool:
    """Whether a text names something, as far as its first star."""
    try:
        parts = split_path(text)
        node_at(figures, parts[: parts.index(STAR)] if STAR in parts else parts, text)
    except InputError:
        return False
    return True


def terms_of(side: str, figures: Any) -> list[Term]:
    """Split a side at its signs. A name may itself hold " - ", so the longest path that exists is taken."""
    pieces = ["+", *_SIGN.split(side)]
    if len(pieces) > 2 * MOST_TERMS:
        raise InputError(f"one side of a claim may add up at most {MOST_TERMS} figures.")
    terms = []
    while pieces:
        longer = (end for end in range(len(pieces), 2, -2) if _is_path("".join(pieces[1:end]).strip(), figures))
        end = next(longer, 2)
        terms.append(Term(1 if pieces[0].strip() == "+" else -1, "".join(pieces[1:end]).strip()))
        pieces = pieces[end:]
    return terms


def as_side(terms: list[Term]) -> str:
    first, *others = terms
    return first.text + "".join(f" {'+' if term.sign > 0 else '-'} {term.text}" for term in others)


def paths_in(side: str, figures: Any) -> list[str]:
    return [term.text for term in terms_of(side, figures) if not is_number(term.text)]


def is_in_hundredths(paths: list[str], figures: Any) -> bool:
    return any(unit_at(figures, path) in HUNDREDTHS for path in paths)


def check_units(paths: list[str], figures: Any) -> None:
    """Refuse to add a chance to an amount. A figure with no interval has no known unit, and passes."""
    units = {unit in HUNDREDTHS: path for path in paths if (unit := unit_at(figures, path))}
    if len(units) > 1:
        raise InputError(f"{units[True]} is in per cent and {units[False]} is not, so they cannot be added up.")


def _estimate(text: str, figures: Any) -> Estimate:
    figure = read_number(text) if is_number(text) else look_up(figures, text)
    if isinstance(figure, Estimate):
        return figure
    if isinstance(figure, bool) or not isinstance(figure, int | float):
        raise InputError(f"{shown(text)} is not a number.")
    return Estimate.exact(figure)


def total(side: str, figures: Any) -> Estimate:
    """The errors add in full, which is safe however the figures depend on each other.

    Figures that met the same dice can err in opposite ways, as each side's wins do. So squares must not be added.
    """
    parts = [_estimate(term.text, figures).scaled(term.sign) for term in terms_of(side, figures)]
    return Estimate(*(sum(getattr(part, end) for part in parts) for end in ("value", "low", "high")))


def side_in_words(side: str, figures: Any) -> str:
    if len(terms_of(side, figures)) == 1:
        return told(figures, side)
    if is_in_hundredths(paths_in(side, figures), figures):
        return f"{signed(total(side, figures))} percentage points"
    return signed(total(side, figures), 1)

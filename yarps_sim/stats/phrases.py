"""Figures in words. A sampled chance is never a bare 0% or 100%, and neither is a rounded one."""

import math
import re
from decimal import Decimal

from yarps_sim.stats.estimates import Estimate

PLURALS = (
    (r"(\d|[^s]s|(?i:samurai|ronin|ashigaru|ninja|oni|dead|folk|\bmen|sheep|deer|fish))$|\bof\b", r"\g<0>"),
    (r"(?<![Hh]u)(?<![Ss]ha)([Mm])an$", r"\1en"),
    (r"(?<=l|r)f$|(?<=ie)f$(?<![Cc]hief)", "ves"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(ss|x|ch|sh|[Hh]ero)$", r"\1es"),
)


def _small(points: float) -> str:
    """Two significant figures."""
    return f"{points:.{max(0, 1 - math.floor(math.log10(points)))}f}"


def share(value: float) -> str:
    if value <= 0 or value >= 1 - 1e-12:
        return f"{value:.0%}"
    if value < 1e-8:
        return "under 0.000001%"
    if value < 0.01:
        return f"{_small(100 * value)}%"
    if value >= 0.9995:
        return "over 99.9%"
    return f"{value:.1%}"


def _rounded_up(points: float) -> Decimal:
    """A bound is rounded outwards: to one significant figure, or to one decimal if that is finer."""
    places = max(1, -math.floor(math.log10(points)))
    return Decimal(math.ceil(points * 10**places)).scaleb(-places).normalize()


def percent(chance: Estimate) -> str:
    """A chance under 1% that is smaller than its own error is given by its bound, and so is one as near to 100%."""
    edge = min(chance.half_width, 0.01)
    if chance.value < edge:
        return f"under {_rounded_up(100 * chance.high):f}%"
    if 1 - chance.value < edge:
        return f"over {100 - _rounded_up(100 * (1 - chance.low)):f}%"
    return share(chance.value)


def rounded(chance: Estimate, places: int = 1) -> str:
    """A chance with a fixed number of decimals, so that all in one table or line look alike."""
    whole = 100 * 10**places
    steps = round(chance.value * whole)
    if steps == 0 and chance.high > 0:
        return f"<{(1 if chance.value else math.ceil(chance.high * whole)) / whole:.{places}%}"
    if steps == whole and chance.low < 1 - 1e-12:
        return f">{(whole - 1 if chance.value < 1 else math.floor(chance.low * whole)) / whole:.{places}%}"
    return f"{chance.value:.{places}%}"


def percent_with_error(chance: Estimate) -> str:
    """The figure and its error have the same decimals, and enough of them for the error to show."""
    text, error = percent(chance), 100 * chance.half_width
    if not error or not text[0].isdigit():
        return text
    usual = len(text.removesuffix("%").partition(".")[2])
    places = max(usual, math.ceil(-math.log10(2 * error)))
    return f"{chance.value:.{places}%} ±{error:.{places}f}"


def decimals(value: float, error: float) -> int:
    """The number of decimals that are worth showing beside that sampling error."""
    if error >= 0.5:
        return 1
    return 2 if max(error, abs(value)) >= 0.01 else 4


def significant(value: float, figures: int) -> str:
    """Round to significant figures, with no exponent and with every digit before the point."""
    if abs(value) >= 10**figures:
        return f"{value:,.0f}"
    return f"{Decimal(f'{value:.{figures}g}'):,f}"


def signed(difference: Estimate, scale: float = 100) -> str:
    """A difference with its sampling error; by default in percentage points."""
    value, error = scale * difference.value, scale * difference.half_width
    if abs(value) < 1e-9 and not error:
        return "0"
    places = decimals(value, error)
    return f"{value:+.{places}f}" + (f" ±{max(error, 10**-places):.{places}f}" if error else "")


def amount(figure: Estimate) -> str:
    return f"{figure.value:.2f}" + (f" ±{figure.half_width:.2f}" if figure.half_width >= 0.005 else "")


def how_often(chance: Estimate) -> str:
    """A chance as a GM would say it: '1 time in 12'."""
    if 0.0001 <= chance.value < 0.2:
        return f"1 time in {float(f'{1 / chance.value:.2g}'):,.0f}"
    return f"{percent(chance)} of the time"


def listed(items: list[str], most: int = 6) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def capitalised(text: str) -> str:
    """Capitalise the first letter. Unlike `str.capitalize`, this leaves the names in the text alone."""
    return text[:1].upper() + text[1:]


def plural(name: str) -> str:
    """The plural of a creature's name, by the commonest rules of English."""
    for ending, replacement in PLURALS:
        if re.search(ending, name):
            return re.sub(ending, replacement, name)
    return f"{name}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

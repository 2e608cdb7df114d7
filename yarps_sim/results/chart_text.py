"""Fitting a user's text into a chart."""

import textwrap

from yarps_sim.base.names import printable
from yarps_sim.results.document import width_of

_FILLER = "\u2060"


def plain(text: object, most: int = 0) -> str:
    """One line of at most `most` letters, with dollar signs escaped, since matplotlib reads them as mathematics."""
    line = " ".join(printable(str(text)).split())
    if most and width_of(line) > most:
        most = most * len(line) // width_of(line)
        end = min(8, most // 3)
        line = line[: most - end - 1] + "…" + line[len(line) - end :]
    return line.replace("$", r"\$")


def wrapped(text: str, width: int, lines: int) -> str:
    padded = "".join(letter + _FILLER * (width_of(letter) - 1) for letter in text)  # textwrap counts letters
    rows = textwrap.wrap(padded, width, max_lines=lines, placeholder=" …")
    return "\n".join(plain(line.replace(_FILLER, "")) for line in rows)

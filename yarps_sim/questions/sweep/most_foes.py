"""The most foes that keep a fight no worse than each danger label, for a sweep that ends in a count of them."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from yarps_sim.base.names import Table
from yarps_sim.games.api.rules import LABELS
from yarps_sim.results.document import Grid, first_rows
from yarps_sim.results.figures import Figures
from yarps_sim.results.result import Rows

LEVELS = ("easy", "moderate", "hard", "deadly")


def is_rising_count(path: str, values: list[Any]) -> bool:
    rising = all(isinstance(value, int) for value in values) and values == sorted(set(values))
    return rising and bool(re.search(r"foes\..*\.count$", path, re.IGNORECASE))


def most_foes(counts: Sequence[int], fights: Sequence[Figures]) -> Table:
    """For each label, the last count up to which no fight is worse. There is a fight for each count."""

    def reach(dangers: list[str], label: str) -> int:
        safe = list(itertools.takewhile(lambda danger: LABELS.index(danger) <= LABELS.index(label), dangers))
        return int(counts[len(safe) - 1]) if safe else 0

    measured = [fight.danger for fight in fights]
    possible = [[fight.danger, *fight.possible_dangers()] for fight in fights]
    mildest, gravest = ([pick(dangers, key=LABELS.index) for dangers in possible] for pick in (min, max))
    return {
        **{label: reach(measured, label) for label in LEVELS},
        "unsure": [label for label in LEVELS if reach(mildest, label) != reach(gravest, label)],
        "or_more": [label for label in LEVELS if reach(measured, label) == counts[-1]],
    }


def most_grid(most: Rows, axes: dict[str, list[Any]]) -> Grid:
    *other_paths, path = axes
    fewest = axes[path][0]
    too_many = f"under {fewest}" if fewest > 1 else "none"  # where even the fewest that were tried are too many

    def cell(row: Table, label: str) -> str:
        marks = (mark for key, mark in (("or_more", "+"), ("unsure", "?")) if label in row[key])
        return f"{row[label] or too_many}{''.join(marks)}"

    rows = [[row["name"], *(cell(row, label) for label in LEVELS)] for row in most]
    title = "The most foes that keep it no worse than each label (+ or more; ? within sampling error)"
    return Grid(title, [", ".join(other_paths), *map(str.title, LEVELS)], first_rows(rows, 100))

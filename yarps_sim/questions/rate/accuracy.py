"""How often a sum gives the label, by these ratings or by a roster's own column."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, fold, get
from yarps_sim.questions.rate.fit import RatingScale
from yarps_sim.questions.rate.mixes import BUDGETED, RANKED, Bout, Points, total_of
from yarps_sim.questions.shared.creatures.candidates import CreatureList
from yarps_sim.stats.estimates import Estimate, proportion

_THOUSANDS = {",": r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", ".": r"[1-9]\d{0,2}(?:\.\d{3})*\.\d\d0(?:,\d+)?"}
_AND_A_FRACTION = re.compile(r"(\d{0,15}) ?([¼-¾⅐-⅞])|(\d{1,15}) (\d{1,5})/([1-9]\d{0,5})")
_NUMBER = re.compile(r"([+-]?(?:\d{1,15}(?:\.\d{0,20})?|\.\d{1,20})(?:e[+-]?\d\d?)?)(?: ?/ ?([1-9]\d{0,5}))?", re.I)


@dataclass(frozen=True)
class Accuracy:
    """Both chances are None where there were no mixes."""

    mixes: int
    same_label: Estimate | None
    within_one: Estimate | None

    def figures(self) -> Table:
        return {"same_label": self.same_label, "within_one": self.within_one, "mixes": self.mixes}


def accuracy_of(scale: RatingScale, bouts: Sequence[Bout]) -> Accuracy:
    if not bouts:
        return Accuracy(0, None, None)
    offs = [bout.labels_off(scale.label(bout)) for bout in bouts]
    return Accuracy(len(bouts), *(proportion(sum(off <= most for off in offs), len(bouts)) for most in (0, 1)))


def _best_budgets(bouts: Sequence[Bout], ratings: Points) -> list[float]:
    """Those that give the most right labels, and then the most within one. One that no total shows is infinite."""

    def total(bout: Bout) -> float:
        return total_of(bout.foes, ratings)

    # For each label: the best score so far if the last total gets that label, and the budgets up to it.
    best: list[tuple[float, list[float]]] = [(0, [-math.inf] * rank) for rank in range(len(RANKED))]
    for here, tied in groupby(sorted(bouts, key=total), total):
        some, before = list(tied), best
        best = []
        for rank, label in enumerate(RANKED):
            score, budgets = max(reversed(before[: rank + 1]), key=lambda pair: pair[0])
            offs = [bout.labels_off(label) for bout in some]
            score += offs.count(0) * (len(bouts) + 1) + sum(off <= 1 for off in offs)
            best.append((score, budgets + [here] * (rank - len(budgets))))
    _, budgets = max(best, key=lambda pair: pair[0])
    return budgets + [math.inf] * (len(BUDGETED) - len(budgets))


def at_its_best(ratings: Points, bouts: Sequence[Bout]) -> RatingScale:
    """The ratings, with the budgets that suit these very fights."""
    parties = dict.fromkeys(bout.party for bout in bouts)
    return RatingScale(ratings, {one: _best_budgets([b for b in bouts if b.party is one], ratings) for one in parties})


def _number(text: str) -> float | None:
    if mixed := _AND_A_FRACTION.fullmatch(text):
        part = unicodedata.numeric(mixed[2]) if mixed[2] else int(mixed[4]) / int(mixed[5])
        return int(mixed[1] or mixed[3] or 0) + part
    plain = _NUMBER.fullmatch(text.replace(",", "."))
    return float(plain[1]) / int(plain[2] or 1) if plain else None


def _numbers_in(cells: Sequence[object]) -> list[float | None]:
    """Read 12, 0.5, 0,5, 1,200, 1.200, 1/4 or 1½. A mark parts thousands only if it can do so in the whole column."""
    texts = [re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", str(cell).strip()) for cell in cells]
    for mark, pattern in _THOUSANDS.items():
        marked = [text for text in texts if mark in text and not re.search(r"[^\d.,]", text)]
        if marked and all(re.fullmatch(pattern, text) for text in marked):
            texts = [text.replace(mark, "") for text in texts]
            break
    return list(map(_number, texts))


def _cells(offer: CreatureList, name: str) -> Table:
    """A creature's values by heading. A report keeps only entries, in which other columns have become notes."""
    entry, row = offer.entries[name], offer.rows.get(name)
    notes = (note.partition(": ") for note in str(get(entry, "notes", "")).split("; "))
    return {heading: value for heading, _, value in notes if value} | entry | (row.by_heading() if row else {})


def read_column(offer: CreatureList, given: object) -> tuple[str, Points]:
    """A column's heading, and the number under it for each creature that has one."""
    cells = {name: _cells(offer, name) for name in offer.entries}
    with at("column"):
        heading = choose("column", given, {fold(key): key for each in cells.values() for key in each}.values())
        numbers = dict(zip(cells, _numbers_in([get(each, heading, "") for each in cells.values()]), strict=True))
        if not (known := {name: number for name, number in numbers.items() if number is not None}):
            raise InputError(f"no row has a number under {shown(heading)}.")
    return heading, known


@dataclass(frozen=True)
class ColumnScore:
    """A column and the fitted ratings, each with its best budgets, on the mixes for which the column has numbers."""

    name: str
    scale: RatingScale
    accuracy: Accuracy
    of_ratings: Accuracy
    missing: list[str]  # the rated creatures that have no number under it


def score_column(name: str, numbers: Points, ratings: Points, mixes: Sequence[Bout]) -> ColumnScore:
    bouts = [bout for bout in mixes if bout.foes.keys() <= numbers.keys()]
    scale, missing = at_its_best(numbers, bouts), [creature for creature in ratings if creature not in numbers]
    return ColumnScore(name, scale, accuracy_of(scale, bouts), accuracy_of(at_its_best(ratings, bouts), bouts), missing)

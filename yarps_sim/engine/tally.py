"""Counts that add up, so that fights can be played in any order, anywhere.

Keys:
    ("runs",)                                ("length", outcome, rounds)
    ("coin", coin), ("won", coin)            where the coin matters: fights, and the party's wins
    ("fallen", number of the party)          ("any_death",), ("wipe",), ("fired", trait), ("both objectives",)
    ("ending", name)                         but for the plain endings, which are what is left of each outcome
    ("down" or "dead", side, place)          and whatever else a game notes under a combatant
    ("absent", side, place)                  where a count is rolled; and likewise "absent from wins"
    ("never came", side, place)              of one who arrives on a condition
    ("got away", name)                       of a foe whom `wins` needs down
    ("lost", side, place, stat)              to attacks
    ("left", side, place, stat)              at the end of his side's wins
    ("start", side, place, stat)             of the party, on reaching an encounter of a series
    ("went on",)                             of a whole day: another encounter was played after a defeat
    ("lost in", encounter, ending)           of a whole day, from its first encounter with `goes_on`: it ended there

An encounter's "runs" are the days that reached it, and its "length" keys count those on which it was lost.
"""

from collections.abc import Sequence
from typing import Any

Key = tuple[Any, ...]
PLAIN_ENDINGS = ("foes_down", "party_down", "unresolved")  # by outcome
BRIEF: Key = ("brief",)  # in the tally of a whole fight or day that was played without the details


class Tally(dict[Key, Any]):
    """Whole numbers from a simulation; chances and means from the exact solver."""

    def __missing__(self, key: Key) -> int:
        return 0

    def add(self, other: "Tally") -> None:
        for key, count in other.items():
            self[key] += count

    def under(self, *start: object) -> dict[Key, Any]:
        """The rest of each key that starts so."""
        return {key[len(start) :]: count for key, count in self.items() if key[: len(start)] == start}


def add_tallies(totals: list[Tally], parts: Sequence[Tally]) -> list[Tally]:
    totals += [Tally() for _ in parts[len(totals) :]]
    for total, part in zip(totals, parts, strict=True):
        total.add(part)
    return totals

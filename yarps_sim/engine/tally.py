"""Counts that add up, so that fights can be played in any order, anywhere.

Keys:
    ("runs",)                                ("length", outcome, rounds)
    ("coin", coin), ("won", coin)            where the coin matters: fights, and the party's wins
    ("fallen", number of the party)          ("any_death",), ("wipe",)
    ("down" or "dead", side, place)          and whatever else a game notes under a combatant
    ("lost", side, place, stat)              to attacks
    ("left", side, place, stat)              at the end of his side's wins
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, anywhere, flag, floored, totals
from yarps_sim.engine.combat import PARTY, Combat
from yarps_sim.engine.field import Field, Key, Side


class Tally(dict[Key, Any]):
    """Whole numbers from a simulation; chances and means from the exact solver."""

    def __missing__(self, key: Key) -> int:
        return 0

    def add(self, other: "Tally") -> None:
        for key, count in other.items():
            self[key] += count

    def note(self, key: Key, amounts: Ints, lanes: Ints | None) -> None:
        self[key] += int(totals(amounts))

    def count(self, key: Key, number: int, active: Ints | None, lanes: Ints | None) -> None:
        self[key] += int(number)

    def under(self, *start: object) -> dict[Key, Any]:
        """The rest of each key that starts so."""
        return {key[len(start) :]: count for key, count in self.items() if key[: len(start)] == start}

    def add_rows(self, kind: str, side: int, sums: Ints, *rest: str) -> None:
        for place, amount in enumerate(sums.tolist()):
            if amount:
                self[kind, side, place, *rest] += amount


Tallied = tuple[list[Tally], int | None]  # the whole, then each encounter; and the runs, or None if exact


def add_tallies(totals: list[Tally], parts: Sequence[Tally]) -> list[Tally]:
    totals += [Tally() for _ in parts[len(totals) :]]
    for total, part in zip(totals, parts, strict=True):
        total.add(part)
    return totals


def _sums(rows: Ints, weights: Floats | None) -> Ints:
    if weights is not None:
        return rows @ weights
    if rows.dtype == bool and rows.shape[-1] > 2048:
        return np.array([np.count_nonzero(row) for row in rows])
    return totals(rows)


def casualties(combat: Combat[Any], side: Side) -> tuple[Ints, Ints]:
    """Who went down, and who died, in this encounter: (members, fights)."""
    down, dead = combat.is_down(side), combat.is_dead(side)
    if "out" in side.rows:
        down = down & (side["out"] == 0)
    return down, down & dead if dead.shape[1] > 1 or dead.any() else dead


def own(side: Side, rows: Ints) -> Ints:
    """Without the conjured, who count towards no side's figures."""
    conjured = side.fixed("conjured")
    return rows[conjured == 0] if conjured.ndim and rows.shape[0] > 1 else rows


def head_count(rows: Ints) -> Ints:
    heads: Ints = np.add.reduce(flag(rows), dtype=np.int8 if len(rows) < 128 else np.int16)
    return heads


def tally_party(tally: Tally, fallen: Ints, died: Ints, wiped: Ints, weights: Floats | None = None) -> None:
    most = int(fallen.max())
    if weights is None and most < 12:
        counts = _sums(fallen == np.arange(most + 1, dtype=fallen.dtype)[:, None], None)
    else:
        counts = np.bincount(fallen, weights)
    for number, count in enumerate(counts.tolist()):
        tally["fallen", number] += count
    for key, happened in (("any_death", died), ("wipe", wiped)):
        if happened.any():
            tally[key,] += _sums(happened[None], weights).item()


def tally_start(tally: Tally, field: Field, weights: Floats | None = None) -> None:
    """What is lost is what there was at the start, and any gain, less what there is at the end."""
    for side in field.sides:
        for name in side.layout.combat.WORN:
            if name in side.rows:
                tally.add_rows("lost", side.index, _sums(side[name], weights), name)


def tally_runs(tally: Tally, combat: Combat[Any], by_coin: tuple[int, int], outcome: int) -> None:
    tally["runs",] += sum(by_coin)
    if combat.coin_matters:
        for coin, count in enumerate(by_coin):
            tally["coin", coin] += count
            tally["won", coin] += count * (outcome == PARTY)


def tally_end(tally: Tally, field: Field, outcome: int, weights: Floats | None = None) -> None:
    """Adds fights that all ended in one way."""
    combat = field.context.layout.combat
    for side in field.sides:
        down, dead = casualties(combat, side)
        tally.add_rows("down", side.index, _sums(down, weights))
        if dead.any():
            tally.add_rows("dead", side.index, _sums(dead, weights))
        for name in combat.WORN:
            if name in side.rows:
                sums = _sums(side[name], weights)
                tally.add_rows("lost", side.index, -sums, name)
                if side.index == outcome:
                    sums = _sums(floored(side[name]), weights) if side[name].min() < 0 else sums
                    tally.add_rows("left", side.index, sums, name)
        if side.index == PARTY:
            wiped = np.logical_and.reduce(own(side, combat.is_down(side) if "out" in side.rows else down))
            tally_party(tally, head_count(own(side, down)), anywhere(own(side, dead)), wiped, weights)

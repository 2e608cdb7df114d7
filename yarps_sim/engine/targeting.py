"""Picking one member of a side in each lane. Ties go by precedence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from yarps_sim.base.arrays import Ints, flag, narrowest
from yarps_sim.engine.field import Side
from yarps_sim.engine.views import Indexed, InLine, Masked, Row, View

if TYPE_CHECKING:
    from yarps_sim.engine.turn import Turn


DENSE = 0.25  # with more of the fights than this in a turn, searching them all is quicker than fetching its own


def pick(turn: Turn, side: Side, tactic: str, valid: Ints | None = None) -> View:
    """`valid` is 0s and 1s, (members, lanes), with a 1 in each active lane. By default it is who stands."""
    if side.size == 1:
        return Row(side, 0, turn.lanes)
    if tactic == "random":
        return _any(turn, side, valid)
    if side.line and side.line.formation.focus:  # every pick of this side is then by that tactic, among all who stand
        left = turn.across(side.left)
        return InLine(side, side.line, left - flag(left > 0), turn.lanes)
    order = np.arange(side.size)[:, None] if tactic == "first" else turn.combat.precedence[side.index]
    countdown = (side.size - order).astype(turn.dtype)
    if valid is None and side.crowd and turn.size > DENSE * turn.field.size and not turn.combat.hooks:
        first = turn.across(_best(turn.in_all_lanes(), side, tactic, None, countdown))
    else:
        first = _best(turn, side, tactic, valid, countdown)
    if turn.lanes is None and not side.crowd:
        return Masked(side, turn.flag(countdown == turn.mask(first)))
    places = order[:, 0].argsort().astype(turn.dtype)
    return Indexed(side, places.take((side.size - first) * flag(first > 0)), turn.lanes)


def _best(turn: Turn, side: Side, tactic: str, valid: Ints | None, countdown: Ints) -> Ints:
    """The countdown of the first with the lowest appeal."""
    if valid is None:
        valid = turn.rows(side, "standing")
    if tactic != "first":
        # Unsigned, those who are not valid score highest.
        scores = turn.combat.appeal(turn, side, tactic) | (valid - 1)
        scores = scores.view(f"u{scores.itemsize}")
        valid = flag(scores == np.minimum.reduce(scores))
    first: Ints = np.maximum.reduce(valid * countdown)
    return first


def _any(turn: Turn, side: Side, valid: Ints | None) -> View:
    count = turn.across(side.left) if valid is None else np.add.reduce(valid, dtype=turn.dtype)
    if turn.active is not None:  # an idle lane may have nobody to pick
        count = count + flag(count == 0)
    drawn = turn.rolls.about("target").below_each(count, side.size)
    if valid is None and side.line:
        return InLine(side, side.line, drawn, turn.lanes)
    if valid is None:
        valid = turn.rows(side, "standing")
    valid = valid.astype(narrowest(side.size), copy=False)
    running = np.empty(valid.shape, valid.dtype)
    running[0] = valid[0]
    for place in range(1, side.size):
        np.add(running[place - 1], valid[place], out=running[place])
    if turn.lanes is None and not side.crowd:
        hot = flag(running == turn.mask(drawn + 1).astype(valid.dtype, copy=False))
        hot &= valid
        return Masked(side, hot.astype(turn.dtype, copy=False))
    return Indexed(side, np.add.reduce(flag(running[:-1] <= drawn), dtype=valid.dtype), turn.lanes)

"""What the steps of a routine work on: the stats of many fights, their dice, and the tally.

A stat that can change is an array with a row for each member of a side, and a lane for each fight.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

import numpy as np

from yarps_sim.base.arrays import Ints, spread, totals
from yarps_sim.engine.draws import BLOCK, Draws, Seats
from yarps_sim.engine.rollers import Choice, choice
from yarps_sim.engine.tally import Tally
from yarps_sim.fighting.combat import Combat
from yarps_sim.fighting.knowledge import Stat
from yarps_sim.fighting.who import CROWD

State = dict[Stat, Ints]
Registers = list[Any]
FEW = 512  # fights, among which the number of calls to numpy is all that counts
_PLACES = np.arange(CROWD, dtype=np.int8)[:, None]


@dataclass(frozen=True)
class Heard:
    """An event, in the fights in which it happened. Numbers are arrays whose last axis runs over those fights."""

    kind: str
    round: int
    fights: Ints  # their numbers within the stretch
    actor: tuple[int, Ints] | None  # side and place
    target: tuple[int, Ints] | None
    facts: dict[str, Any]


class Listener(Protocol):
    @property
    def kinds(self) -> Collection[str]:
        """Of the events that it wants; "*" for all. The rest are left out of the program."""

    def hear(self, encounter: int, event: Heard) -> None: ...


@dataclass
class Context:
    """What all the fights of one encounter share."""

    combat: Combat
    tally: Tally
    name: str = ""
    encounter: int = 0
    listeners: Sequence[Listener] = ()
    _choices: dict[tuple[int, str, tuple[int, ...]], Choice] = field(default_factory=dict)

    def choice(self, whose: tuple[int, str, tuple[int, ...]]) -> Choice:
        """From a side, the name of its dice, and for each place the member whose dice are rolled there."""
        if whose not in self._choices:
            dice = self.combat.dice(*whose[:2])
            self._choices[whose] = choice(tuple(dice[place] for place in whose[2]))
        return self._choices[whose]


@cache
def _counting(most: int) -> Ints:
    return np.arange(most)


def counting(size: int) -> Ints:
    """So many numbers from 0, which must not be changed."""
    return _counting(max(BLOCK, 1 << size.bit_length()))[:size]


class Aim:
    """A member who differs from fight to fight. In a small side he is reached by masks, and otherwise by index."""

    __slots__ = ("_cells", "_hot", "fetched", "place")

    def __init__(self, place: Ints) -> None:
        self.place = place
        self._hot: Ints | None = None
        self._cells: Ints | None = None
        self.fetched: dict[Stat, tuple[int, Ints]] = {}  # his stats, each with the count of writes to it then

    def hot(self, members: int, dtype: np.dtype[Any]) -> Ints:
        """(members, fights), with a 1 for him."""
        if self._hot is None:
            self._hot = np.equal(_PLACES[:members], self.place).view(np.int8)
        return self._hot if dtype.itemsize == 1 else self._hot.astype(dtype)

    def only_where(self, flag: Ints, members: int) -> Ints:
        """As `hot`, with no 1 where the flag is 0."""
        hot: Ints = np.equal(_PLACES[:members], self.place | (flag - _PLACES[1])).view(np.int8)
        return hot

    def cells(self, width: int, lanes: Ints | None) -> Ints:
        """His places in a flattened stat."""
        if self._cells is None:
            self._cells = self.place.astype(np.intp)
            self._cells *= width
            self._cells += counting(width) if lanes is None else lanes
        return self._cells


def in_lanes(value: Any, lanes: Ints) -> Any:
    """A register's content for some of its fights. What is the same in every fight stays as it is."""
    if isinstance(value, Aim):
        return Aim(value.place.take(lanes, mode="wrap"))
    if isinstance(value, np.ndarray) and value.ndim and value.shape[-1] > 1:
        return value.take(lanes, axis=-1, mode="wrap")
    return value


class Frame:
    """`lanes` are the fights worked on; None is all. `actor` is the place of the one whose turn it is."""

    can_narrow = True

    def __init__(self, context: Context, state: State, seats: Seats, round_number: int) -> None:
        self.context, self.state, self.round = context, state, round_number
        self.tally, self.size = context.tally, seats.size
        self._seats: Seats | None = seats
        self.all_seats = seats
        self.lanes: Ints | None = None
        self.by_masks = self.size >= FEW  # or else a member who differs between fights is reached by index
        self.actor: Any = 0
        self.names: Sequence[str] = (f"{context.name}/{round_number}",)  # of the dice; one for each actor
        self.which: Ints | None = None
        self.writes: dict[Stat, int] = defaultdict(int)  # shared with the frames narrowed from this
        self.counted: tuple[Any, Any] = (None, None)  # the flags last counted, and their count up to each member
        self.label = ""  # of the loops now running

    def narrowed(self, lanes: Ints) -> Frame:
        frame = object.__new__(Frame)
        vars(frame).update(vars(self))
        frame.lanes = lanes if self.lanes is None else self.lanes.take(lanes, mode="wrap")
        frame.size, frame._seats, frame.by_masks = lanes.size, None, False
        frame.actor, frame.which = in_lanes(self.actor, lanes), in_lanes(self.which, lanes)
        return frame

    @property
    def seats(self) -> Seats:
        if self._seats is None:
            assert self.lanes is not None
            self._seats = self.all_seats.take(self.lanes)
        return self._seats

    def rounds(self) -> Ints:
        """The round's number, for a rule."""
        return np.array(self.round)

    def read(self, stat: Stat, aim: Any) -> Ints:
        """`aim` is an `Aim`, one place, or all places as a column. The result may be the stored row itself."""
        rows, lanes = self.state[stat], self.lanes
        if isinstance(aim, Aim):
            if self.by_masks and len(rows) <= CROWD:
                picked: Ints = np.einsum("ij,ij->j", rows, aim.hot(len(rows), rows.dtype))
                return picked
            writes, value = aim.fetched.get(stat, (-1, rows))
            if writes != self.writes[stat]:
                value = rows.take(aim.cells(rows.shape[1], lanes), mode="wrap")
                aim.fetched[stat] = (self.writes[stat], value)
            return value
        own = rows if aim.ndim else rows[int(aim)]
        return own if lanes is None else own.take(lanes, axis=-1, mode="wrap")

    def lower(self, stat: Stat, aim: Any, loss: Ints, is_flag: bool) -> None:
        """A loss that wraps round in the stat's type still leaves the right value, since that value fits."""
        rows, lanes = self.state[stat], self.lanes
        if self.size < FEW and not np.count_nonzero(loss):
            return
        if loss.dtype != rows.dtype:
            loss = loss.astype(rows.dtype)
        if not isinstance(aim, Aim):
            own = rows if aim.ndim else rows[int(aim)]
            if lanes is None:
                own -= loss
            elif aim.ndim:
                own[:, lanes] = own.take(lanes, axis=-1, mode="wrap") - loss
            else:
                own[lanes] = own.take(lanes, mode="wrap") - loss
        elif self.by_masks and len(rows) <= CROWD:
            rows -= aim.only_where(loss, len(rows)) if is_flag else aim.hot(len(rows), rows.dtype) * loss
        else:
            value, cells = self.read(stat, aim) - loss, aim.cells(rows.shape[1], lanes)
            aim.fetched[stat] = (self.writes[stat] + 1, value)
            if loss.size > 4096 and 5 * np.count_nonzero(loss) < 2 * loss.size:  # putting back is the slow part
                changed = (loss != 0).nonzero()[0]
                value, cells = value.take(changed, mode="wrap"), cells.take(changed, mode="wrap")
            rows.reshape(-1)[cells] = value
        self.writes[stat] += 1

    def _draws(self, purpose: str) -> Draws:
        return Draws(self.seats, self.names, self.label + purpose, self.which)

    def roll(self, purpose: str, rollers: Choice, slots: Sequence[int], registers: Registers) -> Ints:
        """`slots` are the registers of the mask, of the roller's place, and of all else that is still needed."""
        return rollers.roll(self._draws(purpose), registers[slots[1]])

    def below(self, purpose: str, most: int, slots: Sequence[int], registers: Registers) -> Ints:
        """The second slot has the number of ways in each fight."""
        return self._draws(purpose).below_each(registers[slots[1]], most)

    def total(self, amounts: Ints, span: tuple[int, int]) -> Any:
        """The sum over all fights, or such a sum for each row. `span` has the least and the most of any amount."""
        if not amounts.ndim or amounts.shape[-1] != self.size:
            return (amounts.astype(np.int64).reshape(amounts.shape[:-1]) * self.size).tolist()
        if span == (0, 1) and amounts.ndim == 1:
            return int(np.count_nonzero(amounts))
        if span == (0, 1) and self.size > 2048:
            return [int(np.count_nonzero(row)) for row in amounts]
        return totals(amounts, *span).tolist()

    def totals_by(self, keys: Ints, amounts: Ints, span: int) -> dict[int, Any]:
        """The sum of the amounts under each key. Keys are from 0, and below `span`."""
        lanes = spread(amounts != 0, self.size).nonzero()[0]
        keys, amounts = (spread(own, self.size).take(lanes, mode="wrap") for own in (keys, amounts))
        found: Any = None
        if span > 4096:
            found, keys = np.unique(keys, return_inverse=True)
        counts = np.bincount(keys, None if not amounts.size or amounts.min() == amounts.max() == 1 else amounts)
        present = counts.nonzero()[0]
        listed = present if found is None else found[present]
        return dict(zip(listed.tolist(), counts[present].astype(np.int64).tolist(), strict=True))

"""The frame that the steps of a routine work on: the stats of many fights, their dice, and the tally.

A stat that can change is an array with a row for each member of a side, and a lane for each fight.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, spread, totals
from yarps_sim.combat.batch import Batch, Playable
from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.shape import FIGHT
from yarps_sim.combat.stage import CROWD
from yarps_sim.engine.runtime.aims import Aim, in_lanes
from yarps_sim.engine.runtime.draws import Draws, Seats
from yarps_sim.engine.runtime.rollers import DiceByPlace, dice_by_place
from yarps_sim.engine.tally import Tally
from yarps_sim.tracing.ops import MemberDice

State = dict[Stat, Ints]
Registers = list[Any]
VARIANT: Stat = (FIGHT, "variant")  # in a batch, the number of each fight's variant
FEW = 512  # with fewer fights than this, the time goes on calling numpy and not on its work
FEW_VALUES = 12  # up to so many different values, it is quicker to count each by itself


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
        """The kinds of event that it wants, or "*" for all. The rest are left out of the program."""

    def hear(self, encounter: int, event: Heard) -> None: ...


@dataclass
class Context:
    """What all the fights of one encounter share."""

    combat: Playable
    tally: Tally
    name: str = ""
    encounter: int = 0
    listeners: Sequence[Listener] = ()
    offsets: Ints | int = 0  # from a fight's number to the one that listeners know it by; in a batch, by variant
    _dice: dict[MemberDice, DiceByPlace] = field(default_factory=dict)

    def dice(self, whose: MemberDice) -> DiceByPlace:
        if whose not in self._dice:
            side, name, owners = whose
            if owners is None:
                assert isinstance(self.combat, Batch)
                self._dice[whose] = dice_by_place(self.combat.all_dice(side, name))
            else:
                dice = self.combat.dice(side, name)
                self._dice[whose] = dice_by_place(tuple(dice[place] for place in owners))
        return self._dice[whose]


class Frame:
    """Some fights, seen by a routine. `lanes` picks them, or is None for all. `actor` is the place of whoever acts."""

    can_narrow = True

    def __init__(self, context: Context, state: State, seats: Seats, round_number: int) -> None:
        self.context, self.state, self.round = context, state, round_number
        self.tally, self.size = context.tally, seats.size
        self._seats: Seats | None = seats
        self.all_seats = seats
        self.lanes: Ints | None = None
        self.by_masks = self.size >= FEW  # whether a picked member is reached by a mask, and not by index
        self.actor: Any = 0
        self.names: tuple[str, ...] = (f"{context.name}/{round_number}",)  # of the dice; one for each actor
        self.which: Ints | None = None  # each fight's index in `names`, where the actor differs between fights
        self.writes: dict[Stat, int] = defaultdict(int)  # shared with the frames narrowed from this
        self.counted: tuple[Any, Any] = (None, None)  # the flags last counted, and their count up to each member
        self.tested: tuple[Any, int] = (None, 0)  # the mask of the block last entered, and how many fights it has
        self.held_back: Ints | None = None  # losses to a bundle, which the next step will write with its own
        self.label = ""  # names the passes of the loops that are running, for their dice

    def narrowed(self, lanes: Ints) -> Frame:
        frame = object.__new__(type(self))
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

    def fight_numbers(self, lanes: Ints | None) -> Ints:
        """The numbers by which listeners know the fights in these lanes, or in all."""
        numbers, offsets = (self.seats if lanes is None else self.seats.take(lanes)).numbers, self.context.offsets
        if isinstance(offsets, int):
            return numbers + offsets if offsets else numbers
        variants = self.read(VARIANT, 0)
        shifted: Ints = numbers + offsets.take(variants if lanes is None else variants.take(lanes))
        return shifted

    def rounds(self) -> Ints:
        """The round's number, for a rule."""
        return np.array(self.round)

    def read(self, stat: Stat, whose: Aim | int | slice) -> Ints:
        """Reads a stat. The result may be the stored row itself, and not a copy."""
        rows, lanes = self.state[stat], self.lanes
        if not isinstance(whose, Aim):
            his: Ints = rows[whose]
            return his if lanes is None else his.take(lanes, -1, None, "wrap")
        if self.by_masks and len(rows) <= CROWD:
            return whose.read_by_mask(rows)
        return whose.read_by_index(rows, lanes, stat, self.writes[stat])

    def lower(self, stat: Stat, whose: Aim | int | slice, loss: Ints, is_flag: bool) -> None:
        """Subtracts from a stat. A loss that overflows the stat's type still leaves the right value, which fits."""
        rows, lanes = self.state[stat], self.lanes
        if self.size < FEW and not np.count_nonzero(loss):
            return
        if loss.dtype is not rows.dtype:
            loss = loss.astype(rows.dtype)
        if not isinstance(whose, Aim):
            his = rows[whose]
            if lanes is None:
                his -= loss
            else:
                his[..., lanes] = his.take(lanes, -1, None, "wrap") - loss
        elif self.by_masks and len(rows) <= CROWD:
            whose.lower_by_mask(rows, loss, is_flag)
        else:
            whose.lower_by_index(rows, lanes, stat, self.writes[stat], loss)
        self.writes[stat] += 1

    def _draws(self, purpose: str) -> Draws:
        return Draws(self._seats or self.seats, self.names, self.label + purpose, self.which)

    def roll(self, purpose: str, rollers: DiceByPlace, slots: Sequence[int], registers: Registers) -> Ints:
        """`slots` are the registers of the mask, of the roller's place, and of all else that is still needed."""
        return rollers.roll(self._draws(purpose), registers[slots[1]])

    def below(self, purpose: str, most: int, slots: Sequence[int], registers: Registers) -> Ints:
        """A number from 0 up to a count, which the second slot gives for each fight."""
        return self._draws(purpose).below_each(registers[slots[1]], most)

    def total(self, amounts: Ints, span: tuple[int, int]) -> Any:
        """The sum over all fights, or such a sum for each row. `span` has the least and the most of any amount."""
        if amounts is self.tested[0]:
            return self.tested[1]
        if span == (0, 1) and amounts.shape == (self.size,):
            return int(np.count_nonzero(amounts))
        if not amounts.ndim or amounts.shape[-1] != self.size:
            return (amounts.astype(np.int64).reshape(amounts.shape[:-1]) * self.size).tolist()
        if span == (0, 1) and self.size > 2048:
            return [int(np.count_nonzero(row)) for row in amounts]
        return totals(amounts, *span).tolist()

    def count_values(self, values: Ints, mask: Ints, span: int) -> dict[int, Any]:
        """How often each value comes up where the mask is 1. No value is below 0, or as high as `span`.

        The values are 0 wherever the mask is. So the zeros that count are the mask's total, less all other values.
        """
        if span == 2:
            counts = {1: self.total(values, (0, 1))}
        elif span <= FEW_VALUES:
            counts = {value: self.total(np.equal(values, value).view(BYTE), (0, 1)) for value in range(1, span)}
        elif span > 256 or values.shape != (self.size,) or self.size > 4096:
            counts = self.totals_by(values, values != 0, span)
        else:
            counts = {value: count for value, count in enumerate(np.bincount(values).tolist()) if value and count}
        counts[0] = self.total(mask, (0, 1)) - sum(counts.values())
        return counts

    def totals_by(self, keys: Ints, amounts: Ints, span: int) -> dict[int, Any]:
        """The sum of the amounts under each key. No key is below 0, or as high as `span`."""
        lanes = spread(amounts != 0, self.size).nonzero()[0]
        keys, amounts = (spread(each, self.size).take(lanes, mode="wrap") for each in (keys, amounts))
        found: Any = None
        if span > 4096:
            found, keys = np.unique(keys, return_inverse=True)
        counts = np.bincount(keys, None if not amounts.size or amounts.min() == amounts.max() == 1 else amounts)
        present = counts.nonzero()[0]
        listed = present if found is None else found[present]
        return dict(zip(listed.tolist(), counts[present].astype(np.int64).tolist(), strict=True))


class TotalsByKey(Frame):
    """A frame whose `total` gives arrays or chances. It makes its other sums by calling `total`."""

    def count_values(self, values: Ints, mask: Ints, span: int) -> dict[int, Any]:
        """Counts the zeros directly, because subtracting chances would leave a rounding error."""
        return self.totals_by(values, values != 0, span) | {0: self.total(mask * (values == 0), (0, 1))}

    def totals_by(self, keys: Ints, amounts: Ints, span: int) -> dict[int, Any]:
        keys, amounts = spread(keys, self.size), spread(amounts, self.size)
        found = range(span) if span <= FEW_VALUES else np.unique(keys[amounts != 0]).tolist()
        are_flags = amounts.dtype == np.bool_
        each = {key: amounts * (keys == key) for key in found}
        return {key: self.total(some, (0, 1 if are_flags else 0)) for key, some in each.items() if some.any()}


class BatchFrame(TotalsByKey):
    """A frame whose totals have a sum for each variant. A variant's fights lie side by side, in a few runs."""

    _runs: tuple[Ints | None, Ints, Ints] | None = None  # for these lanes: each run's edges, and its variant

    def total(self, amounts: Ints, span: tuple[int, int]) -> Any:
        if amounts.ndim == 2:
            return [self.total(row, span) for row in amounts]
        if self._runs is None or self._runs[0] is not self.lanes:
            variants = self.read(VARIANT, 0)
            edges = np.concatenate(([0], (variants[1:] != variants[:-1]).nonzero()[0] + 1, [self.size]))
            self._runs = self.lanes, edges, variants.take(edges[:-1]).astype(np.intp)
        (_, edges, owners), amounts = self._runs, spread(amounts, self.size)
        if span == (0, 1) and amounts.itemsize == 1:
            counted = amounts.view(np.bool_).nonzero()[0].searchsorted(edges)
            sums = counted[1:] - counted[:-1]
        else:
            sums = np.add.reduceat(amounts, edges[:-1], dtype=np.int64)
        assert isinstance(self.context.combat, Batch)
        return np.bincount(owners, sums, len(self.context.combat.variants)).astype(np.int64)


def frame_for(context: Context, state: State, seats: Seats, round_number: int) -> Frame:
    kind = BatchFrame if context.combat.shape.is_batch else Frame
    return kind(context, state, seats, round_number)

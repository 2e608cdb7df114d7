"""Rolling dice on paired draws. Dice that are rolled often get a tape of their own, with their faces on it."""

from functools import cached_property, lru_cache

import numpy as np

from yarps_sim.base.arrays import BYTE, Ints, SmallTable, narrowest
from yarps_sim.dice.expression import Dice
from yarps_sim.dice.maximum import MarkedDice
from yarps_sim.dice.sampling import table
from yarps_sim.engine.runtime.draws import TAPE, Draws, shuffled

WORTH_A_TAPE = 300_000  # after so many rolls of the same dice
FEW_KINDS = 6  # of dice; up to so many, every fight rolls each
CALL = 1000  # a call costs about as much as this many rolls


class Roller:
    """Rolls one set of dice. Once they have been rolled often, it keeps their faces laid out along the tape."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.rolled = dice, 0
        self.low, self.high = dice.bounds
        self.totals = table(dice.tree) if self.low < self.high and not isinstance(dice, MarkedDice) else None
        # Whether each number on the tape settles the roll.
        self.is_whole = self.low == self.high or bool(self.totals and not TAPE % dice.tree.ways)

    def roll(self, draws: Draws) -> Ints:
        if self.low == self.high:
            return np.array(self.low, narrowest(abs(self.low)))
        if self.totals is None:
            rolls = self.dice.roll(draws)
            # Exploding dice are followed until less than 1e-16 is left, as in their distribution.
            return np.clip(rolls, self.low, self.high) if self.dice.open_ended else rolls
        if self.rolled < WORTH_A_TAPE:
            self.rolled += draws.size + CALL
            return self.totals.values.take(draws.below(self.totals.values.size))
        faces = draws.read(_faces(self))
        if not self.is_whole and np.minimum.reduce(faces) < self.low:
            open_, faces = (faces < self.low).nonzero()[0], faces.copy()
            faces[open_] = self.dice.roll(draws.part(open_))
        return faces


@lru_cache(maxsize=48)
def _faces(roller: Roller) -> Ints:
    """The total for each number on the tape. Where the number does not settle it, this is 1 below the lowest."""
    assert roller.totals
    ways, totals = roller.dice.tree.ways, roller.totals.values
    starts = np.concatenate(([0], (totals[1:] != totals[:-1]).nonzero()[0] + 1)).astype(np.int64)
    edges = starts * TAPE // ways
    by_number = totals[starts].astype(narrowest(max(1 - roller.low, roller.high))).repeat(np.diff(edges, append=TAPE))
    by_number[edges[starts * TAPE % ways > 0]] = roller.low - 1
    return by_number.take(shuffled(), mode="wrap")


@lru_cache(maxsize=1024)
def roller(dice: Dice) -> Roller:
    return Roller(dice)


class DiceByPlace:
    """The dice of each member of a side. In each fight one member rolls, and who that is may differ."""

    def __init__(self, by_place: tuple[Dice, ...]) -> None:
        kinds = list(dict.fromkeys(by_place))
        self.rollers = [roller(dice) for dice in kinds]
        self.kind = SmallTable(np.array([kinds.index(dice) for dice in by_place], narrowest(len(kinds))))
        # Every fight rolls the commonest dice first. Where the roller has other dice, their roll replaces that one.
        self.usual = self.rollers[kinds.index(max(kinds, key=by_place.count))]
        self.others = [
            (one, SmallTable(np.array([dice == one.dice for dice in by_place], BYTE)))
            for one in self.rollers
            if one is not self.usual
        ]
        self.low = min(0, *(one.low for one in self.rollers))
        self.type = np.dtype(narrowest(max(1 - self.low, *(one.high for one in self.rollers))))
        # If a face of each kind of dice fits in one word, multiplying that word brings the roller's own to the top.
        self.bits = (max(one.high for one in self.rollers) - self.low).bit_length()
        self.width = next((width for width in (8, 16, 32) if self.bits * len(kinds) <= width), 0)
        fits = self.type == BYTE and 0 < self.bits < 8 and self.width > 0
        self.packs = fits and all(one.is_whole for one in self.rollers)
        if self.packs:
            self.factor = SmallTable((1 << self.bits * self.kind.table.astype(np.int64)).astype(f"u{self.width // 8}"))
        self.rolled = 0

    @cached_property
    def _tables(self) -> tuple[Ints, Ints, Ints]:
        """The totals of all kinds end to end, and for each kind its ways and its start there. 0 ways is no table."""
        flat = [np.array([one.low]) if one.low == one.high else np.zeros(0, int) for one in self.rollers]
        tables = [one.totals.values if one.totals else rest for one, rest in zip(self.rollers, flat, strict=True)]
        ways = np.array([table.size for table in tables])
        return np.concatenate([*tables, [0]]).astype(self.type), ways, ways.cumsum() - ways

    def _roll_many_kinds(self, draws: Draws, kinds: Ints) -> Ints:
        """Costs the same however many kinds there are. What the tape leaves open is rolled kind by kind."""
        totals, every_ways, starts = self._tables
        ways = every_ways.take(kinds)
        scaled = draws.read(shuffled()) * ways
        drawn = scaled // TAPE
        rolls: Ints = totals.take(drawn + starts.take(kinds))
        if not all(one.is_whole for one in self.rollers):
            unsettled = ((scaled - drawn * TAPE > TAPE - ways) | (ways == 0)).nonzero()[0]
            for kind in np.unique(kinds.take(unsettled)).tolist():
                lanes = unsettled[kinds.take(unsettled) == kind]
                rolls[lanes] = self.rollers[kind].roll(draws.part(lanes))
        return rolls

    def roll(self, draws: Draws, place: Ints) -> Ints:
        if not self.others:
            return self.usual.roll(draws)
        if place.size == 1:
            return self.rollers[int(self.kind.table[place.item()])].roll(draws)
        if len(self.rollers) > FEW_KINDS and not self.packs:
            return self._roll_many_kinds(draws, self.kind.table.take(place).astype(np.intp))
        self.rolled += draws.size + CALL
        if self.packs and self.rolled >= WORTH_A_TAPE and not isinstance(draws.seats.places, range):
            words = draws.read(_packed(self)) * self.factor.at(place)
            words >>= self.width - self.bits
            faces = words.view(BYTE) if self.width == 8 else words.astype(BYTE)
            return faces + np.int8(self.low) if self.low else faces
        rolls = usual = self.usual.roll(draws).astype(self.type, copy=False)
        for one, is_his in self.others:  # a difference may wrap round, and still add up right
            change = np.subtract(one.roll(draws).astype(self.type, copy=False), usual)
            rolls = np.add(rolls, change * is_his.at(place))
        return rolls


@lru_cache(maxsize=12)
def _packed(dice: DiceByPlace) -> Ints:
    words = np.zeros(shuffled().size, dice.factor.table.dtype)
    for number, one in enumerate(dice.rollers, 1):
        faces = np.array(one.low) if one.low == one.high else _faces(one)
        words |= (faces.astype(np.int16) - dice.low).astype(words.dtype) << dice.width - dice.bits * number
    return words


@lru_cache(maxsize=1024)
def dice_by_place(by_place: tuple[Dice, ...]) -> DiceByPlace:
    return DiceByPlace(by_place)

"""One combatant's turn in many fights at once. A game's rules see the fights only through this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints, flag, places
from yarps_sim.dice.expression import Dice
from yarps_sim.engine import targeting
from yarps_sim.engine.combat import Member
from yarps_sim.engine.draws import Rolls
from yarps_sim.engine.field import Event, Field, Key, Side, TooNarrow
from yarps_sim.engine.views import Row, View

FEW_LANES = 2048  # below this, fetching the active lanes costs more calls than it saves work


class Turn:
    """`lanes` are the fights worked on (None: all), and `active` has a 1 for those that count (None: all)."""

    __slots__ = ("active", "actor", "combat", "count", "dtype", "field", "lanes", "rolls", "size")

    def __init__(
        self, field: Field, actor: Member, rolls: Rolls, lanes: Ints | None, active: Ints | None, count: int
    ) -> None:
        self.field, self.actor, self.rolls = field, actor, rolls
        self.lanes, self.active, self.count = lanes, active, count
        self.size = field.size if lanes is None else lanes.size
        self.combat, self.dtype = field.context.layout.combat, field.values.dtype

    @staticmethod
    def everywhere(field: Field, actor: Member) -> Turn:
        return Turn(field, actor, field.rolls(actor), None, None, field.size)

    @property
    def allies(self) -> Side:
        return self.field.sides[self.actor.side]

    @property
    def enemies(self) -> Side:
        return self.field.sides[1 - self.actor.side]

    @property
    def me(self) -> Row:
        return Row(self.allies, self.actor.place, self.lanes)

    def in_all_lanes(self) -> Turn:
        """For looking, not acting: it takes in the fights that the turn has left out."""
        return Turn.everywhere(self.field, self.actor)

    def about(self, purpose: object) -> Turn:
        """The same turn with other dice."""
        return Turn(self.field, self.actor, self.rolls.about(purpose), self.lanes, self.active, self.count)

    def able(self) -> Ints:
        """1 where he stands and has an enemy left."""
        able: Ints = np.minimum(self.me["standing"], self.across(self.enemies.left))
        return able

    def while_fighting(self) -> Turn | None:
        return self.only(self.able())

    def where(self, condition: Ints) -> Turn | None:
        """The turn where a condition holds, in the same lanes. None if it holds nowhere."""
        active = self.mask(self.flag(condition) if condition.dtype == bool else condition)
        if not active.ndim:
            return self if active else None
        count = int(np.count_nonzero(active))
        if not count:
            return None
        return Turn(self.field, self.actor, self.rolls, self.lanes, None if count == self.size else active, count)

    def only(self, condition: Ints) -> Turn | None:
        """As `where`, but free to drop the other lanes, so arrays and views must be fetched afresh."""
        turn = self.where(condition)
        if turn is None or turn.active is None or self.size < FEW_LANES:
            return turn
        enemies = self.enemies
        worth_it = 0.9 if enemies.crowd or self.lanes is not None else 0.04 * (enemies.size + 1)
        if turn.count > worth_it * self.size:
            return turn
        kept = places(turn.active)
        lanes = kept if self.lanes is None else self.lanes.take(kept)
        return Turn(self.field, self.actor, self.rolls.part(kept), lanes, None, turn.count)

    def flag(self, condition: Ints) -> Ints:
        return flag(condition).astype(self.dtype, copy=False)

    def mask(self, values: Ints) -> Ints:
        return values if self.active is None else values * self.active

    def across(self, rows: Ints) -> Ints:
        """Rows over all fights, cut down to this turn's lanes."""
        return rows if self.lanes is None or rows.shape[-1] == 1 else rows.take(self.lanes, axis=-1)

    def rows(self, side: Side, name: str) -> Ints:
        return self.across(side[name])

    def pick(self, side: Side, tactic: str, valid: Ints | None = None) -> View:
        return targeting.pick(self, side, tactic, valid)

    def pick_enemy(self) -> View:
        return self.pick(self.enemies, self.actor.target)

    def each_enemy(self) -> Iterator[tuple[Turn, View]]:
        for enemy in sorted(self.enemies.members, key=lambda member: member.precedence):
            view = Row(self.enemies, enemy.place, self.lanes)
            if turn := self.where(view["standing"] > 0):
                yield turn.about(f"{enemy.group}\0{enemy.number}"), view

    def roll(self, dice: Dice, purpose: str) -> Ints:
        rolled = self.rolls.about(purpose).roll(dice)
        if rolled.itemsize > self.dtype.itemsize and dice.open_ended and np.abs(rolled).max() > dice.largest:
            raise TooNarrow
        return rolled.astype(self.dtype, copy=False)

    def roll_for(self, view: View, dice: DiceByMember, purpose: str) -> Ints:
        """The roll of whoever is in view. All their dice read the same word."""
        if len(dice.distinct) == 1:
            return self.roll(dice.distinct[0], purpose)
        if dice.sides is not None:
            sides = view.select(dice.sides.astype(self.dtype, copy=False))  # a scalar for one member
            rolls = flag(sides > 0)  # 0 without dice, and perhaps in an idle lane
            drawn = self.rolls.about(purpose).below_each(sides | (rolls ^ 1), dice.most)
            drawn += rolls
            return drawn
        which = view.select(dice.which.astype(self.dtype))
        rolled = np.zeros(self.size, self.dtype)
        for i, own in enumerate(dice.distinct):
            if np.any(which == i):
                rolled += self.roll(own, purpose) * flag(which == i)
        return rolled

    def set(self, view: View, name: str, value: Ints | int) -> None:
        """Any change but a loss to an attack, which is `View.lower`."""
        after = self.full(value)
        if name in self.combat.WORN:
            gains = view.by_member(self.mask(after.astype(np.int64) - view[name]))
            for place in gains.nonzero()[0].tolist():
                self.field.context.ledger.count(("lost", view.side.index, place, name), gains[place], None, None)
        view.lower(name, self.mask(view[name] - after))  # a difference that wraps around still adds up right

    def fitted(self, wide: Ints) -> Ints:
        """A sum that a house rule may have pushed past the integer type."""
        wide = self.mask(wide)
        if np.abs(wide).max() > np.iinfo(self.dtype).max:
            raise TooNarrow
        return wide.astype(self.dtype)

    def full(self, value: Ints | int) -> Ints:
        return np.broadcast_to(np.asarray(value).astype(self.dtype, copy=False), self.size)

    def note(self, key: Key, amounts: Ints | None = None) -> None:
        """Adds to the tally: the amounts, or 1 for each active lane."""
        if amounts is None:
            self.field.context.ledger.count(key, self.count, self.active, self.lanes)
        else:
            self.field.context.ledger.note(key, amounts, self.lanes)

    def note_values(self, key: Key, values: Ints) -> None:
        """Tallies how often each value came up. They are 0 or more, and 0 in idle lanes."""
        if values.itemsize > 2:
            found, counts = np.unique(np.append(values, values.dtype.type(0)), return_counts=True)
            counts[0] -= 1
        else:
            counts = np.bincount(values)
            found = np.arange(counts.size)
        counts[0] -= self.size - self.count
        for value, count in zip(found[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True):
            self.field.context.ledger.count((*key, value), count, None, None)

    @property
    def watched(self) -> bool:
        return self.field.context.log is not None

    def tell(self, kind: str, target: View | None = None, **facts: Any) -> None:
        """Writes the replay, which has one lane."""
        context = self.field.context
        if context.log is not None:
            plain = {k: v.item() if isinstance(v, np.ndarray | np.generic) else v for k, v in facts.items()}
            member = None if target is None else target.side.members[target.members().item()]
            context.log.append(Event(context.round, kind, self.actor, member, plain))


class DiceByMember:
    """Each member of a side has his own dice, for one purpose."""

    def __init__(self, dice: Sequence[Dice]) -> None:
        self.distinct = list(dict.fromkeys(dice))
        self.which = np.array([self.distinct.index(own) for own in dice])
        sides = [own.sides for own in self.distinct]
        plain = all(n is not None and n < 128 for n in sides)
        self.sides = np.array(sides, np.int8)[self.which] if plain else None
        self.most = max(n or 1 for n in sides)

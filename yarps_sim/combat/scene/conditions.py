"""The layer of a scene for conditions, such as poisoned: applying them, removing them, and who has them.

Each application keeps its own time, and the strongest that is still running counts. One that another both matches in
strength and outlasts can never count, so it is dropped. A condition that has one strength therefore needs one slot.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

from yarps_sim.base import limits
from yarps_sim.base.names import fold
from yarps_sim.combat.blow import Blow
from yarps_sim.combat.knowledge import Fact
from yarps_sim.combat.moment import Ailment
from yarps_sim.combat.scene.attacks import AttackLayer
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import ALERT
from yarps_sim.dice.expression import Dice
from yarps_sim.tracing.values import Number, Value, bounds, minimum, negation, select, truth, where

MOST_APPLICATIONS = 16  # of one condition on one combatant, each weaker and longer than the one before
VARYING = "varying"  # a strength that a script works out in the fight


@dataclass(frozen=True)
class NumberOrDice:
    """A setting with which a condition is applied. It can be a number in one fight, and dice in another."""

    number: Number = 0
    which: Number = 0  # 0 where it is the number, and otherwise the position in `dice`, counted from 1
    dice: tuple[Dice, ...] = ()

    @staticmethod
    def of(setting: Number | Dice) -> "NumberOrDice":
        return NumberOrDice(0, 1, (setting,)) if isinstance(setting, Dice) else NumberOrDice(setting)

    @property
    def is_fixed(self) -> bool:
        return not isinstance(self.number, Value) and not isinstance(self.which, Value)

    @property
    def strength(self) -> Number:
        """A whole number that orders the settings with these `dice` as their means do."""
        means = [round(dice.distribution.mean, 9) for dice in self.dice]
        fractions = sorted({0, *(round(mean % 1, 9) for mean in means)})
        of_dice = [math.floor(mean) * len(fractions) + fractions.index(round(mean % 1, 9)) for mean in means]
        return where(self.which, select([0, *of_dice], self.which), self.number * len(fractions))


class ConditionLayer(AttackLayer):
    def conditions(self, side: int) -> list[Trait]:
        """The conditions that anyone of a side can come to have."""
        return [trait for trait in self.shape.conditions if self.stage.is_changing((side, trait.time_left(0)))]

    def _condition(self, name: str) -> Trait | None:
        return next((trait for trait in self.shape.conditions if fold(trait.name) == name), None)

    def _slots(self, side: int, trait: Trait) -> range:
        """A slot for each application that a member may need to keep. No two share a strength or an end."""
        stat, fact = (side, trait.time_left(0)), self.stage.knowledge.fact
        strengths = fact((Fact.STRENGTHS, stat), ())
        if len(strengths) <= 1 and VARYING not in strengths:
            return range(1)
        most = min(MOST_APPLICATIONS, 1 + max(fact((Fact.TURNS, stat), (0,))))
        return range(most if VARYING in strengths else min(most, len(strengths)))

    def times_left(self, side: int, trait: Trait) -> list[str]:
        """The stats that hold the time of each application."""
        return [trait.time_left(slot) for slot in self._slots(side, trait)]

    def is_under(self, who: Who, trait: Trait) -> Number:
        """Whether he has it as a condition."""
        return truth(reduce(operator.or_, [who[stat] for stat in self.times_left(who.side, trait)]))

    def has(self, who: Who, name: str) -> Number:
        always = who.by_conduct(lambda conduct: any(fold(trait.name) == name for trait in conduct.traits))
        condition = self._condition(name)
        return always | (self.is_under(who, condition) if condition else 0)

    def is_surprised(self, side: int) -> Number:
        return (self.stage.round <= 1) & negation(self.stage.fight[ALERT]) if self.surprised == side else 0

    def is_helpless(self, who: Who) -> Number:
        """Whether he is held, or surprised, or has a trait or condition such as stunned."""
        helpless = self.mechanics.is_held(who)
        helpless = helpless | who.by_conduct(lambda conduct: any(trait.helpless for trait in conduct.traits))
        helpless = helpless | self.is_surprised(who.side)
        for trait in self.conditions(who.side):
            if trait.helpless:
                helpless = helpless | self.is_under(who, trait)
        return helpless

    def takes_hold(self, source: Who, who: Who, tags: tuple[str, ...]) -> Number:
        """Whether none of his scripts resists a spell or a condition."""
        blow = Blow(source, who, None, tags)
        blow["resisted"] = 0
        self.happens("afflicted", who, source, blow)
        return negation(blow["resisted"])

    def apply(
        self,
        source: Who,
        who: Who,
        name: str,
        turns: Number,
        given: Mapping[str, NumberOrDice],
        announce: Callable[[], None],
    ) -> None:
        """Applies a condition. `announce` is called where it takes hold, unless an earlier application outdoes it."""
        trait = self._condition(name)
        assert trait
        with who.if_standing(turns > 0), self.stage.when(self.takes_hold(source, who, (name, *trait.tags))):
            self._put_under(who, trait, turns, given, announce)

    def resume_ailments(self, ailments: Iterable[Ailment]) -> None:
        """Puts each under the conditions that he has as a fight in progress is taken up."""
        for ailment in ailments:
            trait = self._condition(ailment.name)
            assert trait
            settings = {name: NumberOrDice.of(value) for name, value in ailment.settings}
            for who in self.stage.members(self.shape.every_group):
                with self.stage.when(who[ailment.stat]):
                    self._put_under(who, trait, who[ailment.stat], settings, lambda: None)

    def _put_under(
        self, who: Who, trait: Trait, turns: Number, given: Mapping[str, NumberOrDice], announce: Callable[[], None]
    ) -> None:
        stage = self.stage
        if stage.is_unreachable:
            return
        settings = {
            setting: self._as_stored(who.side, trait, setting, given.get(setting, NumberOrDice.of(usual)))
            for setting, usual in trait.settings
            if isinstance(usual, int | Dice)
        }
        first = next(iter(settings.values()), NumberOrDice())
        stat, time = (who.side, trait.time_left(0)), 2 * minimum(turns, limits.ROUNDS)
        stage.knowledge.include((Fact.STRENGTHS, stat), (first.number, first.which) if first.is_fixed else VARYING)
        stage.knowledge.include((Fact.TURNS, stat), bounds(turns)[1])
        counts, free = self._room_for(who, trait, first, time)
        with stage.when(counts):
            self._store(who, trait, free, time, settings)
            announce()
            if trait.helpless:
                self.mechanics.stops_acting(self.scene, who)

    def _as_stored(self, side: int, trait: Trait, setting: str, value: NumberOrDice) -> NumberOrDice:
        """The same setting, with its dice counted among all that the side can be given for it."""
        key, knowledge = (Fact.DICE, (side, trait.setting_stat(setting, 0))), self.stage.knowledge
        positions = [1 + knowledge.include(key, dice) for dice in value.dice]
        return NumberOrDice(value.number, select([0, *positions], value.which), knowledge.fact(key, ()))

    def _room_for(self, who: Who, trait: Trait, first: NumberOrDice, time: Number) -> tuple[Number, list[Number]]:
        """Whether a new application will ever count, and for each slot whether the new one may replace it."""
        slots = self._slots(who.side, trait)
        if len(slots) == 1:
            return time >= who[trait.time_left(0)], [1]
        counts: Number = 1
        free, strength = [], first.strength
        for slot in slots:
            left, had = who[trait.time_left(slot)], self._strength(who, trait, slot)
            counts = counts & negation(where(had > strength, left >= time, (had >= strength) & (left > time)))
            # In his own turn a running time is odd, and ends together with a new one that is 1 less.
            free.append(negation(left) | ((had <= strength) & (left <= time + 1)))
        return counts, free

    def _store(
        self, who: Who, trait: Trait, free: list[Number], time: Number, settings: Mapping[str, NumberOrDice]
    ) -> None:
        """Puts an application in the first of the free slots, and empties the others."""
        is_stored: Number = 0
        for slot, is_free in enumerate(free):
            with self.stage.when(is_free & is_stored):
                who.set(trait.time_left(slot), 0)
            with self.stage.when(is_free & negation(is_stored)):
                who.set(trait.time_left(slot), time)
                for setting, value in settings.items():
                    who.set(f"{trait.setting_stat(setting, slot)} dice", value.which)
                    who.set(trait.setting_stat(setting, slot), value.number)
            is_stored = is_stored | is_free
        if len(free) == MOST_APPLICATIONS:
            problem = f"one combatant has the condition {trait.name!r} more than {MOST_APPLICATIONS} times at once"
            self.stage.refuse(negation(is_stored), f"{problem}, each time weaker and longer. Apply it for fewer turns.")

    def _stored(self, who: Who, trait: Trait, setting: str, slot: int) -> NumberOrDice:
        stat = trait.setting_stat(setting, slot)
        dice = self.stage.knowledge.fact((Fact.DICE, (who.side, trait.setting_stat(setting, 0))), ())
        return NumberOrDice(who[stat], who[f"{stat} dice"], dice)

    def _strength(self, who: Who, trait: Trait, slot: int) -> Number:
        first = next(name for name, usual in trait.settings if not isinstance(usual, str))
        return self._stored(who, trait, first, slot).strength

    def setting_of(self, who: Who, trait: Trait, setting: str) -> NumberOrDice:
        """A setting of a condition that he has, as the strongest application that is still running gave it."""
        best, later = self._stored(who, trait, setting, 0), self._slots(who.side, trait)[1:]
        if not later:
            return best
        # Those that are kept differ in their ends, and the stronger ends sooner.
        soonest = who[trait.time_left(0)]
        for slot in later:
            left, other = who[trait.time_left(slot)], self._stored(who, trait, setting, slot)
            is_stronger = truth(left) & (negation(soonest) | (left < soonest))
            soonest = where(is_stronger, left, soonest)
            number, which = where(is_stronger, other.number, best.number), where(is_stronger, other.which, best.which)
            best = NumberOrDice(number, which, best.dice)
        return best

    def remove(self, who: Who, name: str) -> Number:
        if not (trait := self._condition(name)):
            return 0
        had = self.is_under(who, trait)
        for stat in self.times_left(who.side, trait):
            who.set(stat, 0)
        return had

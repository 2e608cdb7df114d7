"""The layer of a scene for conditions, such as poisoned: applying them, removing them, and who has them."""

from collections.abc import Mapping
from dataclasses import dataclass

from yarps_sim.base import limits
from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice
from yarps_sim.fighting.attacks import Attacks
from yarps_sim.fighting.blow import Blow
from yarps_sim.fighting.traits import Trait
from yarps_sim.fighting.values import Number, minimum, negation, select, truth
from yarps_sim.fighting.who import Who


@dataclass(frozen=True)
class NumberOrDice:
    """A setting with which a condition is applied. It can be a number in one fight, and dice in another."""

    number: Number = 0
    which: Number = 0  # 0 where it is the number, and otherwise the position in `dice`, counted from 1
    dice: tuple[Dice, ...] = ()

    @staticmethod
    def of(setting: Number | Dice) -> "NumberOrDice":
        return NumberOrDice(0, 1, (setting,)) if isinstance(setting, Dice) else NumberOrDice(setting)


class Conditions(Attacks):
    def conditions(self, side: int) -> list[Trait]:
        """The conditions that anyone of a side can come to have."""
        return [trait for trait in self.shape.conditions if self.stage.is_changing((side, trait.time_left))]

    def _condition(self, name: str) -> Trait | None:
        return next((trait for trait in self.shape.conditions if fold(trait.name) == name), None)

    def has(self, who: Who, name: str) -> Number:
        own = who.by_conduct(lambda conduct: any(fold(trait.name) == name for trait in conduct.traits))
        condition = self._condition(name)
        return own | (who[condition.time_left] if condition else 0)

    def is_helpless(self, who: Who) -> Number:
        """Whether he is held, or surprised, or has a trait or condition such as stunned."""
        helpless = self.mechanics.is_held(who)
        helpless = helpless | who.by_conduct(lambda conduct: any(trait.helpless for trait in conduct.traits))
        if self.surprised == who.side:
            helpless = helpless | (self.stage.round <= 1)
        for trait in self.conditions(who.side):
            if trait.helpless:
                helpless = helpless | who[trait.time_left]
        return helpless

    def takes_hold(self, source: Who, who: Who, tags: tuple[str, ...]) -> Number:
        """Whether none of his scripts resists a spell or a condition."""
        blow = Blow(source, who, None, tags)
        blow["resisted"] = 0
        self.happens("afflicted", who, source, blow)
        return negation(blow["resisted"])

    def apply(self, source: Who, who: Who, name: str, turns: Number, settings: Mapping[str, NumberOrDice]) -> Number:
        """Gives whether it took hold. If he has it already, the one that lasts longer counts, with its settings."""
        stage, trait = self.stage, self._condition(name)
        assert trait
        applied, time = stage.variable(0), 2 * minimum(turns, limits.ROUNDS)
        with who.if_standing(turns > 0), stage.when(self.takes_hold(source, who, (name, *trait.tags))):
            lasts_longer = time >= who[trait.time_left]
            with stage.when(lasts_longer):
                applied.set(1)
                who.set(trait.time_left, time)
                usual = {own: NumberOrDice.of(value) for own, value in trait.settings if not isinstance(value, str)}
                for setting, value in (usual | dict(settings)).items():
                    stat = trait.setting_stat(setting)
                    known = [1 + stage.knowledge.include(("dice", who.side, stat), dice) for dice in value.dice]
                    who.set(f"{stat} dice", select([0, *known], value.which))
                    who.set(stat, value.number)
        return applied.value

    def setting_of(self, who: Who, trait: Trait, setting: str) -> NumberOrDice:
        """A setting of a condition that he has, as it was when the condition was applied."""
        stat = trait.setting_stat(setting)
        return NumberOrDice(who[stat], who[f"{stat} dice"], self.stage.knowledge.fact(("dice", who.side, stat), ()))

    def remove(self, who: Who, name: str) -> Number:
        if not (trait := self._condition(name)):
            return 0
        had = truth(who[trait.time_left])
        who.set(trait.time_left, 0)
        return had

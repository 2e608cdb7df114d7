"""A setting with which a condition is applied."""

from dataclasses import dataclass

from yarps_sim.dice.expression import Dice
from yarps_sim.fighting.values import Number


@dataclass(frozen=True)
class Given:
    """A number, or dice. Which it is can differ from fight to fight."""

    number: Number = 0
    which: Number = 0  # of the dice, from 1; or 0 for the number
    dice: tuple[Dice, ...] = ()

    @staticmethod
    def of(setting: Number | Dice) -> "Given":
        return Given(0, 1, (setting,)) if isinstance(setting, Dice) else Given(setting)

"""An Eldritch combatant, cut down to what can affect one fight."""

from dataclasses import dataclass, field
from functools import cached_property

from yarps_sim.base.arrays import floored
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.expression import Dice
from yarps_sim.engine.combat import Member


@dataclass(frozen=True)
class Attack:
    dice: Dice
    pools: tuple[str, ...]  # that answer it
    area: bool
    name: str = field(compare=False)

    @cached_property
    def threat(self) -> Distribution:
        roll = self.dice.distribution
        return Distribution.of(floored(roll.values), roll.chances)


@dataclass(frozen=True)
class Spell:
    effect: str
    cost: int
    upkeep: int
    amount: int
    attack: Attack | None  # for `harm`
    name: str = field(compare=False)


@dataclass(frozen=True)
class Grip:
    """What disarming needs: his chain without harm, and what he is left with if he loses his weapon."""

    chain: Dice
    disarms: bool
    unarmed: Attack | None  # None if he cannot be disarmed
    unarmed_chain: Dice


@dataclass(frozen=True)
class Fighter(Member):
    numbers: tuple[tuple[str, int], ...]
    attack: Attack
    attacks: int
    armour: Dice
    defend: str
    grip: Grip | None
    spells: tuple[Spell, ...]
    power: Dice

    @cached_property
    def stats(self) -> dict[str, int]:
        return dict(self.numbers)

    def casts(self, *effects: str) -> bool:
        return any(spell.effect in effects for spell in self.spells)

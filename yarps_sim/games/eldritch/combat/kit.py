"""Eldritch's own part of a combatant's conduct: what answers his attacks, his spells, and his weapon."""

from dataclasses import dataclass
from fractions import Fraction

from yarps_sim.combat.shape import Attack
from yarps_sim.dice.expression import Dice

ARMED, DISARMED = "armed", "disarmed"
HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Threat:
    """Eldritch's `Attack.details`."""

    pools: tuple[str, ...]  # that answer it
    needs: str = ""  # ARMED or DISARMED, where he can lose his weapon
    die: int = 0  # in a split attack, which die of the chain makes it, counted from 1


@dataclass(frozen=True)
class Spell:
    effect: str
    cost: int
    upkeep: int
    amount: int
    attack: Attack  # its name, condition, targets and tags; for `harm`, the attack itself
    outdone_by: tuple[int, ...] = ()  # his cheaper spells that do as much to each of its targets
    power: str = "power"  # the key of its dice, which differ for a spell that names its source
    heal_below: Fraction = HALF  # the share of Toughness under which a spell of restore is cast


@dataclass(frozen=True)
class Outlook:
    """All that `defend = "optimal"` takes into account."""

    threat: Dice
    armour: Dice
    pools: tuple[int, ...]
    toughness: int


@dataclass(frozen=True)
class EldritchKit:
    """Eldritch's `Conduct.details`."""

    spells: tuple[Spell, ...] = ()
    disarms: bool = False
    defend: str = "largest"
    outlook: Outlook | None = None
    healings: int = 0  # the most that he can cast between two encounters

    def casts(self, *effects: str) -> bool:
        return any(spell.effect in effects for spell in self.spells)

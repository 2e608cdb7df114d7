"""Eldritch's own part of a combatant's conduct: what answers his attacks, his spells, and his weapon."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from yarps_sim.base.names import fold
from yarps_sim.combat.conduct import Attack
from yarps_sim.dice.expression import Dice

ARMED, DISARMED = "armed", "disarmed"
HALF = Fraction(1, 2)
# How he plays is in his stats, so that each fight of a batch can have its own plan.
TIGHT, DISARMS = "defends tight", "disarms"
QUARTERS = 4
# So are the rulings that `--readings` varies, so that its fights can share their steps.
CAN_BE_RAISED = "can be raised"
HEALINGS = "healings"  # the most spells of restore that he can cast between two encounters


def cost_stat(key: str) -> str:
    return f"{key} cost"


def amount_stat(key: str) -> str:
    return f"{key} amount"


def rank_stat(key: str) -> str:
    """Of the spells that he could cast, he takes the highest in this. One with 0 is left out."""
    return f"{key} rank"


def crowd_stat(key: str) -> str:
    """The fewest enemies at whom he casts the spell."""
    return f"{key} crowd"


def healing_stat(key: str) -> str:
    """In QUARTERS, what takes the place of the spell's `heal_below`. It is 0 where nothing does."""
    return f"{key} healing point"


@dataclass(frozen=True)
class Threat:
    """Eldritch's `Attack.details`."""

    pools: tuple[str, ...]  # that answer it
    needs: str = ""  # ARMED or DISARMED, where he can lose his weapon
    die: int = 0  # in a split attack, which die of the chain makes it, counted from 1


@dataclass(frozen=True)
class Spell:
    """In a combat, its cost and its amount are among the caster's stats, and are 0 here."""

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
    disarms: bool = False  # in a combat, whether he may. The stat DISARMS says whether he does
    defend: str = "largest"
    outlook: Outlook | None = None
    cheapest_healing: int | None = None  # its place among his spells, in a combat that follows another

    def casts(self, *effects: str) -> bool:
        return any(spell.effect in effects for spell in self.spells)


def spell_labels(spells: Sequence[Spell]) -> list[str]:
    """What `spell_order` calls each: its name, with its number in the list if another has that name too."""
    names = Counter(fold(spell.attack.name) for spell in spells)
    return [
        f"{spell.attack.name} (spell {number})" if names[fold(spell.attack.name)] > 1 else spell.attack.name
        for number, spell in enumerate(spells, 1)
    ]


def ranked(spells: Sequence[Spell], order: Sequence[int]) -> dict[str, int]:
    """The stats that give a caster this order, which has the places of spells in his list."""
    return {
        rank_stat(spell.attack.key): len(order) - order.index(place) if place in order else 0
        for place, spell in enumerate(spells)
    }

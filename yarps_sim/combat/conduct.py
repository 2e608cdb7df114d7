"""How a combatant behaves: his attacks, his traits, and whom he picks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import Dice

TACTICS = ("sensible", "random", "first", "weakest", "strongest")
MELEE, MISSILE, AREA = REACHES = ("melee", "missile", "area")
HINDERING = "hindering"  # the tactic of a sensible caster's spell that does no damage: the strongest, with most life
SHOOT, DRAW = "shoot", "draw"  # what one whose missile attack is stronger does after being attacked in melee


@dataclass(frozen=True)
class KillOrder:
    """He picks among the enemies whom he can reach that are lowest in a stat, and among those by his tactic."""

    stat: str
    tactic: str


@dataclass(frozen=True)
class TargetByVariant:
    """In a batch, the ways in which he picks in its variants. A stat of the fight says which is this one's."""

    stat: str
    targets: tuple[Target, ...]


Target = Sequence[str] | KillOrder | TargetByVariant  # the first has names to prefer, and perhaps last a tactic


@dataclass(frozen=True)
class Attack:
    """One way to attack. `key` names its dice and numbers among its owner's, and `details` are the game's own."""

    key: str
    reach: str
    details: Any = None
    name: str = ""
    times: int = 1
    targets: int | None = None  # whom an area catches; None for everyone
    uses: int | None = None
    every: int = 1
    when: Script | None = None
    instead: bool = False
    tags: tuple[str, ...] = ()
    traits: tuple[Trait, ...] = ()
    spell: bool = False


@dataclass(frozen=True)
class Conduct:
    """How a combatant behaves, apart from his numbers. `details` are the game's own."""

    attacks: tuple[Attack, ...]
    missile: Attack | None = None  # for when he cannot attack in melee
    archer: str = ""  # SHOOT or DRAW, if that is stronger than his melee attack, so that he shoots from anywhere
    special_attacks: tuple[Attack, ...] = ()  # those that the game's own rules make
    traits: tuple[Trait, ...] = ()
    target: tuple[str, ...] = ()  # names, and perhaps a tactic last
    kill_order: KillOrder | TargetByVariant | None = None  # in place of `target`, unless some pick of his is at random
    kill_orders: tuple[tuple[str, Target], ...] = ()  # by key, for attacks that pass over someone they cannot hurt
    areas_on_all: tuple[str, ...] = ()  # the keys of attacks whose `targets` are as many as his enemies
    back: bool = False  # whether he may stand in the back line. The stat BACK says whether he does
    flies: bool = False
    arrives: int | Dice | Script = 1  # a round, dice for one, or a condition
    conjured: bool = False
    npc: bool = False  # of the party, but no player's hero
    bystander: bool = False  # an npc with no attack
    guest: bool = False  # with the party for one encounter of a series
    sits_out: bool = False  # a hero who is with the party at its rest, but not in this encounter
    flees: Script | None = None
    only_if: Script | None = None  # for a foe or a guest who is there on some days
    rolled_count: Dice | None = None
    rolled_life: Dice | None = None
    details: Any = None

    @property
    def comes_late(self) -> bool:
        return self.arrives != 1

    @property
    def count_varies(self) -> bool:
        """Whether some of his group may be left out of a fight."""
        return bool(self.rolled_count or self.only_if)

    @property
    def earliest_round(self) -> int:
        if isinstance(self.arrives, Script):
            return 2
        return self.arrives if isinstance(self.arrives, int) else max(1, self.arrives.bounds[0])

    @property
    def is_counted(self) -> bool:
        """Whether he counts in his side's figures and its retreat. In the party, those who do are the heroes."""
        return not (self.conjured or self.npc)

    @property
    def is_carried(self) -> bool:
        """Whether one of the party brings his losses from the encounter before."""
        return not (self.conjured or self.guest)

    @property
    def fights_in_melee(self) -> bool:
        return not self.archer and any(attack.reach == MELEE and attack.times for attack in self.attacks)

    @property
    def melee_swings(self) -> int:
        """The melee attacks of a usual turn."""
        return sum(attack.times for attack in self.attacks if attack.reach == MELEE and not attack.instead)

    @property
    def usual_key(self) -> str:
        """The attack whose dice have no name of their own, so that they stay the same when it is changed."""
        return self.missile.key if self.missile and self.archer else "attack"

    @property
    def every_attack(self) -> tuple[Attack, ...]:
        return (*self.attacks, self.missile) if self.missile else self.attacks

    @property
    def every_trait(self) -> tuple[Trait, ...]:
        attacks = (*self.every_attack, *self.special_attacks)
        return (*self.traits, *(trait for attack in attacks for trait in attack.traits))

    def target_for(self, attack: Attack | None = None) -> Target:
        """How he picks for that attack or spell, or else for a script."""
        usual = self.kill_order or self.target
        return dict(self.kill_orders).get(attack.key, usual) if attack else usual

    def most_blows(self, enemies: int) -> int:
        """The most blows that his attacks can deal in a turn."""
        attacks = (*self.every_attack, *self.special_attacks)
        return sum(
            attack.times * (min(attack.targets or enemies, enemies) if attack.reach == AREA else 1)
            for attack in attacks
        )

    @property
    def scripts(self) -> Iterator[Script]:
        yield from (script for trait in self.every_trait for _, script in trait.scripts)
        conditions = (self.flees, *(attack.when for attack in (*self.every_attack, *self.special_attacks)))
        yield from (one for one in (*conditions, self.arrives, self.only_if) if isinstance(one, Script))

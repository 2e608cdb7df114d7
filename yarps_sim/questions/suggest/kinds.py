"""The kinds of encounter, and the creatures that can play each part in one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from random import Random

from yarps_sim.combat.shape import MELEE, MISSILE
from yarps_sim.questions.suggest.slot import Creature, Foes, Lineup

MOST_FOES = 12
OUTRANKS = 1.5  # a leader is worth at least so many of any follower
Worths = Mapping[Creature, float]  # the share of an encounter that one of each creature makes up


def is_caster(creature: Creature) -> bool:
    conduct = creature.sheet.conduct
    return any(attack.spell for attack in (*conduct.every_attack, *conduct.special_attacks))


def is_archer(creature: Creature) -> bool:
    conduct = creature.sheet.conduct
    shoots = [attack.reach == MISSILE for attack in conduct.every_attack]
    return any(shoots) and (conduct.back or all(shoots)) and not (conduct.flies or is_caster(creature))


def _holds_a_line(creature: Creature) -> bool:
    conduct = creature.sheet.conduct
    fights_close = any(attack.reach == MELEE for attack in conduct.attacks)
    return fights_close and not (conduct.back or conduct.flies or is_caster(creature))


def _stands_in_front(creature: Creature) -> bool:
    return not creature.sheet.conduct.back


def _anyone(creature: Creature) -> bool:
    return True


@dataclass(frozen=True)
class FoeRole:
    suits: Callable[[Creature], bool]
    fewest: int
    most: int
    is_behind: bool = False


@dataclass(frozen=True)
class EncounterKind:
    name: str
    forms: tuple[tuple[FoeRole, ...], ...]
    has_leader: bool = False


_ONE, _FOLLOWERS, _SOME = FoeRole(_anyone, 1, 1), FoeRole(_anyone, 2, 9), FoeRole(_anyone, 2, 6)
_LINE, _ARCHERS, _CASTERS = FoeRole(_holds_a_line, 2, 8), FoeRole(is_archer, 2, 6, True), FoeRole(is_caster, 1, 4)
# The first five are preferred. The others stand in where a roster or a goal rules some out.
KINDS = (
    EncounterKind("Lone monster", ((_ONE,),)),
    EncounterKind("Pack", ((FoeRole(_anyone, 3, 8),),)),
    EncounterKind("Leader and followers", ((_ONE, _FOLLOWERS), (_ONE, _SOME, _SOME)), has_leader=True),
    EncounterKind("Line with archers", ((_LINE, _ARCHERS),)),
    EncounterKind("Casters", ((_CASTERS, FoeRole(_holds_a_line, 1, 8)), (FoeRole(is_caster, 2, 6),))),
    EncounterKind("Pair", ((FoeRole(_anyone, 2, 2),), (_ONE, _ONE))),
    EncounterKind("Mixed band", ((_SOME, _SOME), (FoeRole(_stands_in_front, 2, 6), _SOME, _SOME))),
    EncounterKind("Horde", ((FoeRole(_anyone, 9, MOST_FOES),),)),
)


def shared_tags(creatures: Sequence[Creature]) -> frozenset[str]:
    return frozenset.intersection(*(creature.tags for creature in creatures))


def belong_together(creatures: Sequence[Creature], star: Creature | None) -> bool:
    """Whether they share a tag, or none has any. A star without tags goes with anyone."""
    others = [creature for creature in creatures if creature is not star or creature.tags]
    return not any(creature.tags for creature in others) or bool(shared_tags(others))


def load_of(lineup: Lineup, worths: Worths) -> float:
    """A guess at a lineup's strength, where 1 is what the goal asks for."""
    return sum(foes.count * worths[foes.creature] for foes in lineup)


@dataclass(eq=False)
class Band:
    """A creature for each role in one form of a kind. How many there are of each is still open."""

    kind: EncounterKind
    roles: tuple[FoeRole, ...]
    creatures: tuple[Creature, ...]

    def nearest_load(self, worths: Worths) -> float:
        """How near to 1 its load can be brought, without listing its lineups."""
        pairs = [(role, worths[creature]) for role, creature in zip(self.roles, self.creatures, strict=True)]
        least = sum(role.fewest * worth for role, worth in pairs)
        most, room = least, MOST_FOES - sum(role.fewest for role in self.roles)
        for role, worth in sorted(pairs, key=lambda pair: -pair[1]):
            more = min(room, role.most - role.fewest)
            most, room = most + more * worth, room - more
        return min(max(1, least), most)

    @cached_property
    def lineups(self) -> list[Lineup]:
        each = [
            [
                Foes(creature, count, role.is_behind and not creature.sheet.conduct.back)
                for count in range(role.fewest, role.most + 1)
            ]
            for role, creature in zip(self.roles, self.creatures, strict=True)
        ]
        return [lineup for lineup in product(*each) if sum(foes.count for foes in lineup) <= MOST_FOES]


def casts(kind: EncounterKind, worths: Worths, star: Creature | None, chance: Random) -> Iterator[Band]:
    """Every cast of one or two creatures, and for each two a third who belongs with them, drawn by lot."""
    for roles in kind.forms:
        suited = [[creature for creature in worths if role.suits(creature)] for role in roles]
        for creatures in product(*suited[:2]):
            if len(set(creatures)) < len(creatures):
                continue
            if len(roles) > 2:
                if not belong_together(creatures, star):
                    continue
                thirds = [one for one in suited[2] if one not in creatures and belong_together((*creatures, one), star)]
                if not thirds:
                    continue
                creatures = (*creatures, thirds[int(chance.random() * len(thirds))])
            if star and star not in creatures:
                continue
            leader, *followers = (worths[creature] for creature in creatures)
            if not kind.has_leader or leader >= OUTRANKS * max(followers):
                yield Band(kind, roles, creatures)

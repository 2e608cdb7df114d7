"""The kinds of encounter, and the creatures that can play each part in one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from random import Random

from yarps_sim.combat.conduct import MELEE, MISSILE
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.questions.suggest.slot import Foes, Lineup

MOST_FOES, MOST_CREATURES = 12, 3
OUTRANKS = 1.5  # a clear leader is worth at least so many of any follower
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

    def takes(self, creature: Creature) -> bool:
        return self.suits(creature) and (creature.count is None or self.fewest <= creature.count <= self.most)


@dataclass(frozen=True)
class EncounterKind:
    name: str
    forms: tuple[tuple[FoeRole, ...], ...]
    has_leader: bool = False
    can_be_joined: bool = True  # by the star, beside its roles


_ONE, _FOLLOWERS, _SOME = FoeRole(_anyone, 1, 1), FoeRole(_anyone, 2, 9), FoeRole(_anyone, 2, 6)
_LINE, _ARCHERS, _CASTERS = FoeRole(_holds_a_line, 2, 8), FoeRole(is_archer, 2, 6, True), FoeRole(is_caster, 1, 4)
_BESIDE = FoeRole(_anyone, 1, MOST_FOES)
_PACK = EncounterKind("Pack", ((FoeRole(_anyone, 3, 8),),))
# The first five are preferred. The others stand in where a roster or a goal rules some out.
KINDS = (
    EncounterKind("Lone monster", ((_ONE,),), can_be_joined=False),
    _PACK,
    EncounterKind("Leader and followers", ((_ONE, _FOLLOWERS), (_ONE, _SOME, _SOME)), has_leader=True),
    EncounterKind("Line with archers", ((_LINE, _ARCHERS),)),
    EncounterKind("Casters", ((_CASTERS, FoeRole(_holds_a_line, 1, 8)), (FoeRole(is_caster, 2, 6),))),
    EncounterKind("Pair", ((FoeRole(_anyone, 2, 2),), (_ONE, _ONE)), can_be_joined=False),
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

    @property
    def counts(self) -> list[Sequence[int]]:
        """How many there may be of each creature."""
        return [
            [creature.count] if creature.count else range(role.fewest, role.most + 1)
            for role, creature in zip(self.roles, self.creatures, strict=True)
        ]

    def has_slight_leader(self, worths: Worths) -> bool:
        leader, *followers = (worths[creature] for creature in self.creatures)
        return self.kind.has_leader and leader < OUTRANKS * max(followers)

    def nearest_load(self, worths: Worths) -> float:
        """How near to 1 its load can be brought, without listing its lineups."""
        pairs = [(counts, worths[creature]) for counts, creature in zip(self.counts, self.creatures, strict=True)]
        least = sum(counts[0] * worth for counts, worth in pairs)
        most, room = least, MOST_FOES - sum(counts[0] for counts, _ in pairs)
        for counts, worth in sorted(pairs, key=lambda pair: -pair[1]):
            more = min(room, counts[-1] - counts[0])
            most, room = most + more * worth, room - more
        return min(max(1, least), most)

    @cached_property
    def lineups(self) -> list[Lineup]:
        each = [
            [Foes(creature, count, role.is_behind and not creature.sheet.conduct.back) for count in counts]
            for role, creature, counts in zip(self.roles, self.creatures, self.counts, strict=True)
        ]
        return [lineup for lineup in product(*each) if sum(foes.count for foes in lineup) <= MOST_FOES]


def _leads(leader: Creature, followers: Sequence[Creature], worths: Worths) -> bool:
    """Whether the followers are all weaker. Worths are coarse, so between equals the harder hitter leads."""

    def rank(creature: Creature) -> tuple[float, float]:
        return worths[creature], -creature.sheet.precedence[0]

    return rank(leader) > max(map(rank, followers))


def _fillings(
    roles: Sequence[FoeRole], worths: Worths, star: Creature | None, chance: Random
) -> Iterator[tuple[Creature, ...]]:
    """Every choice of one or two creatures, and for each two a third who belongs with them, drawn by lot."""
    suited = [[creature for creature in worths if role.takes(creature)] for role in roles]
    for creatures in product(*suited[:2]):
        if len(set(creatures)) < len(creatures):
            continue
        if len(roles) <= 2:
            yield creatures
        elif belong_together(creatures, star):
            thirds = [one for one in suited[2] if one not in creatures and belong_together((*creatures, one), star)]
            if thirds:
                yield (*creatures, thirds[int(chance.random() * len(thirds))])


def _may_join(star: Creature, band: Band, worths: Worths) -> bool:
    """Whether the star can stand beside a band that has no part for them, and leave it of the same kind."""
    if not band.kind.can_be_joined or len(band.roles) >= MOST_CREATURES:
        return False
    return not (band.kind is _PACK and star.count == 1 and _leads(star, band.creatures, worths))


def bands(kind: EncounterKind, worths: Worths, star: Creature | None, chance: Random) -> Iterator[Band]:
    """The bands of a kind. The star is in each, in one of its roles or beside them."""
    for roles in kind.forms:
        for creatures in _fillings(roles, worths, star, chance):
            band = Band(kind, roles, creatures)
            if star and star not in creatures:
                if not _may_join(star, band, worths):
                    continue
                band = Band(kind, (*roles, _BESIDE), (*creatures, star))
            leader, *followers = band.creatures
            if kind.has_leader and not _leads(leader, followers, worths):
                continue
            if sum(counts[0] for counts in band.counts) <= MOST_FOES:
                yield band

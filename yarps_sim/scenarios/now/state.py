"""How things stand in a fight in progress, as read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from yarps_sim.base.names import Table
from yarps_sim.combat.moment import Ailment
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.stats.phrases import listed

STANDING, DOWN, DEAD, FLED = "standing", "down", "dead", "fled"
AWAITED, LEFT_OUT = "awaited", "left out"  # he has not come yet; a rolled count, or the encounter, is without him
MOST_NAMED = 6


@dataclass(frozen=True)
class MemberNow:
    name: str
    group: str
    state: str
    stats: Mapping[str, int]  # those that are not as at the start of a fight
    ailments: Mapping[Ailment, int]  # with the turns left of each
    is_counted_in: bool  # unless it is still to be rolled whether he is in the fight
    due: int | None  # the round in which he comes, if `[now]` gives it
    given: Table  # all that is written of him and of his group
    key: str  # the name under which a change to him counts over all of that

    @property
    def acted(self) -> bool:
        return bool(self.given.get("acted"))


def _names_of_those(state: str, members: Sequence[MemberNow]) -> Iterator[str]:
    """A group that is all in that state is named once."""
    for group, each in groupby(members, lambda member: member.group):
        there = [member for member in each if member.state != LEFT_OUT]
        names = [member.name for member in there if member.state == state]
        yield from [f"every {group}"] if len(there) == len(names) > 1 else names


@dataclass(frozen=True)
class Now:
    round: int
    favoured: int | None  # the side that won the ties
    sides: tuple[Mapping[str, MemberNow], ...]  # every member, by name
    shared: Mapping[str, int]  # the stats of those counters that a whole side has
    melee_against: Sequence[int]  # by side, the melee attacks on it in this round
    surprised: str | None  # who turned out to be, if that is said

    @property
    def members(self) -> list[MemberNow]:
        return [*self.sides[PARTY].values(), *self.sides[FOES].values()]

    @property
    def is_under_way(self) -> bool:
        """Whether someone has had a turn in this round."""
        return any(member.acted for member in self.members)

    @property
    def has_begun(self) -> bool:
        return self.round > 1 or self.is_under_way

    def _all_are(self, side: int, name: str, states: Sequence[str]) -> bool:
        meant = [member for member in self.sides[side].values() if name in (member.name, member.group)]
        return bool(meant) and all(member.state in states for member in meant)

    def is_gone(self, side: int, name: str) -> bool:
        """Whether that member, or all of that group, is out of the fight for good."""
        return self._all_are(side, name, (DEAD, FLED, LEFT_OUT))

    def is_dead(self, side: int, name: str) -> bool:
        return self._all_are(side, name, (DEAD,))

    @property
    def in_words(self) -> str:
        if not (acted := [member.name for member in self.members if member.acted]):
            return f"the start of round {self.round}"
        return f"round {self.round}, in which {listed(acted, MOST_NAMED)} {'has' if len(acted) == 1 else 'have'} acted"

    def losses(self) -> Iterator[str]:
        for state in (DOWN, DEAD, FLED):
            if names := [name for side in self.sides for name in _names_of_those(state, list(side.values()))]:
                yield f"{state.capitalize()} already: {listed(names, MOST_NAMED)}."
        groups = dict.fromkeys((side, one.group) for side in (PARTY, FOES) for one in self.sides[side].values())
        if names := [name for side, name in groups if self._all_are(side, name, (LEFT_OUT,))]:
            yield f"Not there: {listed(names, MOST_NAMED)}."

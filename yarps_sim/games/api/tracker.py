"""What a table keeps track of for each combatant in one game, beyond what every game has. `[now]` is read with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.games.api.validation import read_whole


@dataclass(frozen=True)
class Tracked:
    """One combatant, with those of his stats that `[now]` changes."""

    name: str
    sheet: Any
    stats: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Company:
    """Who else is in his fight."""

    allies: Sequence[Tracked]  # he is one of them
    enemies: Sequence[Tracked]
    assigned: frozenset[str]  # the stats that a script can set, and so take past their full values


@dataclass(frozen=True)
class Gauge:
    """A number that goes down as he is worn down."""

    key: str  # in `[now]`
    stat: str
    label: str
    counts_losses: bool = False  # the key says what he has lost, and not what he has left
    can_pass_full: bool = False

    def written(self, left: int, full: int) -> int:
        return full - left if self.counts_losses else left


@dataclass(frozen=True)
class Mark:
    """Something that is so of him, or is not."""

    key: tuple[str, ...]  # in `[now]`
    label: str
    gives: object = True


def check_within(value: int, full: int, key: str) -> None:
    if value > full:
        raise InputError(f"{value} is more than their full {full}.", key)


class Tracker:
    """Set an instance of a subclass as `Game.tracker`. By default, a key for each worn stat says what is left of it."""

    ROLLED_LIFE: ClassVar[str] = ""  # the key for what was rolled for his life
    AFTERWARDS: ClassVar[str] = ""  # what the table must settle before it leaves a fight in which someone fell

    def keys(self, mechanics: type[Mechanics]) -> Sequence[str]:
        return mechanics.WORN

    def read(self, member: Tracked, given: Table, company: Company) -> None:
        """Put what is `given` under the game's own keys into his stats."""
        for key, written in given.items():
            with at(key):
                member.stats[key] = read_whole(written, 0, limits.POOL)
            if key not in company.assigned:
                check_within(member.stats[key], member.sheet.numbers.stats[f"full_{key}"], key)

    def gauges(self, sheet: Any, given: Table, mechanics: type[Mechanics]) -> list[Gauge]:
        """His life first. `given` is what `[now]` says of him so far."""
        names = dict.fromkeys((mechanics.LIFE, *mechanics.WORN))
        return [Gauge(name, name, name.replace("_", " ").capitalize()) for name in names]

    def marks(self, member: Tracked, company: Company, is_down: bool) -> list[Mark]:
        """Those of the game's own that can come to be so of him in this fight."""
        return []

    def carried(self, sheet: Any, stats: dict[str, int]) -> Table:
        """The keys, besides his gauges, for the stats that he brings to an encounter."""
        return {}

    def life_when_dead(self, sheet: Any) -> int | None:
        """The life at or under which he is dead, in a game whose deaths follow from that."""
        return None

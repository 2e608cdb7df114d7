"""What a game is told about an encounter, so that it can leave out what cannot count in it."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from yarps_sim.base import limits
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.games.api.validation import FightDice, Model, Text, one_of, whole


class CheckEntry(Model):
    """A check that one of the party makes for all."""

    check: Text  # an ability
    against: Any  # a difficulty
    who: Text = "best"  # or a name


class HazardEntry(CheckEntry):
    """A check in place of foes."""

    who: Text = "each"  # or "best", or a name
    damage: FightDice = NO_DICE
    tries: Annotated[int, whole(1, limits.TRIES)] = 1  # by each who checks
    needs: Annotated[int, whole(0, limits.TRIES * limits.COMBATANTS)] = 0  # passes, of all those checks
    harms: Annotated[str, one_of("choice", ("him", "all"))] = "him"


class RestEntry(Model):
    """A rest in any game. Each game adds what it gives back."""

    traits: Any = None  # the lasting ones that it renews, which are read with the encounter


class CheckedAbility(NamedTuple):
    """An ability that the party checks. Each needs the stat "NAME skill", by which the best of them is found."""

    name: str  # that of its `Check`
    key: str  # under which the file gives it
    ability: str


@dataclass(frozen=True)
class Occasion:
    words: frozenset[str]  # every name and text in any script
    hooks: tuple[Hook, ...]
    hooks_on_dice: tuple[Hook, ...]  # these are played when dice are read, and not in the fight
    in_series: bool
    rest: object  # None in a first or only encounter
    checks: tuple[CheckedAbility, ...]
    party: tuple[Any, ...]  # the heroes' sheets, even of the absent, since a check may name an ability of theirs

    @property
    def is_plain(self) -> bool:
        """Whether no script and no hook takes part."""
        return not (self.words or self.hooks)

    def reads(self, *names: str) -> bool:
        """Whether a script or a hook may look at one of these."""
        return bool(self.hooks) or not self.words.isdisjoint(names)

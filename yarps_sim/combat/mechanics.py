"""The interface between a game's combat rules and the scene that they act on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import ClassVar, Protocol

from yarps_sim.base.errors import InputError
from yarps_sim.combat.blow import Blow
from yarps_sim.combat.conduct import Attack, Target
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import PartyCheck
from yarps_sim.combat.stage import Stage, Who
from yarps_sim.tracing.trace import Variable
from yarps_sim.tracing.values import Number

Test = Callable[[Who], Number]
Better = Callable[[Number, Number], Number]  # gives the one of two rolls that counts


def again(state: str) -> str:
    """The key under which a game notes that a hero is in one of its states for a second time in a day."""
    return f"{state} again"


class Scene(Protocol):
    """What a game's rules can do in a fight, beyond reading and changing stats."""

    stage: Stage
    mentioned: frozenset[str]  # every word of every script
    turn_ended: Variable

    def when(self, condition: Number) -> AbstractContextManager[None]: ...
    def holds(self, condition: Script | None, me: Who, purpose: str) -> Number: ...
    def pick(self, side: int, target: Target, valid: Test | None = None) -> tuple[Who, Number]: ...
    def count_in_sight(self, side: int) -> Number: ...
    def pick_in_reach(self, me: Who, attack: Attack) -> tuple[Who, Number]: ...
    def in_reach_of(self, me: Who, attack: Attack) -> Test | None: ...
    def several(self, side: int, target: Target, valid: Test, most: int) -> Iterator[Who]: ...
    def can_use(self, me: Who, attack: Attack) -> Number: ...
    def attack(self, me: Who, attack: Attack, target: Who | None = None) -> None: ...
    def engage(self, me: Who, target: Who, attack: Attack) -> None: ...
    def takes_hold(self, source: Who, who: Who, tags: tuple[str, ...]) -> Number: ...
    def can_be_healed(self, who: Who) -> Number: ...
    def can_be_summoned(self, who: Who) -> Number: ...
    def heal(self, who: Who, amount: Number, announce: Callable[[Number], None]) -> None: ...
    def is_dead(self, who: Who) -> Number: ...
    def is_helpless(self, who: Who) -> Number: ...
    def leave(self, who: Who) -> None: ...
    def aimed(self, me: Who, target: Who, attack: Attack, roll: Number) -> Blow: ...
    def hooks(self, point: str, changes_stats: bool = False, **given: Who | Number) -> Number: ...


class Mechanics(ABC):
    """A game's rules under its rulings. A subclass is a frozen dataclass, whose methods are traced and not run."""

    SECONDS: ClassVar[float] = 3e-8  # a rough cost of one combatant in one fight
    LIFE: ClassVar[str]  # the stat that puts him down at 0. Its full value is "full_" and this name
    LIFE_LOST: ClassVar[str] = ""  # a stat in READABLE that counts his life from the other end
    WORN: ClassVar[tuple[str, ...]]  # stats whose losses and remains are tallied
    READABLE: ClassVar[tuple[str, ...]]  # stats that scripts and hooks can read
    WRITABLE: ClassVar[tuple[str, ...]]
    SIGNED: ClassVar[tuple[str, ...]] = ()  # stats that can go below 0
    FLAGS: ClassVar[tuple[str, ...]] = ()  # stats and facts that a hook gets as conditions
    CARRIED: ClassVar[tuple[str, ...]] = ()  # stats that go from one encounter to the next, besides his life
    FATAL: ClassVar[tuple[str, ...]] = ()  # stats that say at what life he dies; `life_after_a_gain` gets their change
    BEFORE_LANDING: ClassVar[tuple[str, ...]] = ()  # facts of a blow that scripts can change
    AFTER_LANDING: ClassVar[tuple[str, ...]] = ()  # and those that they can read afterwards
    WORDS: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # facts that are one of some words, counted from 0
    ACTIONS: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # the game's own for scripts, each with its events

    @abstractmethod
    def roll(self, scene: Scene, me: Who, attack: Attack) -> Number:
        """Rolls the attack's dice. An area is rolled once for all whom it catches."""

    def unpruned(self) -> Mechanics:
        """These rules with whatever `cast` left out put back. Variants for which this is equal can share a batch."""
        return self

    def aim(self, scene: Scene, blow: Blow) -> None:
        """Sets the facts in BEFORE_LANDING, and "maximum", from the fact "roll"."""
        blow["maximum"] = 0

    def reroll(self, scene: Scene, blow: Blow, better: Better) -> tuple[Number, Number, Number]:
        """Rolls the attack's dice again. Gives the two rolls, and the one that counts.

        A game whose `aim` works out facts from the roll must change those to suit.
        """
        first, second = blow["roll"], self.roll(scene, blow.attacker, blow.made_with)
        blow["roll"] = better(first, second)
        return first, second, blow["roll"]

    def is_poor_roll(self, scene: Scene, blow: Blow) -> Number:
        """Whether the attacker would want to roll again."""
        raise InputError("this game does not say which rolls are poor, so a script cannot read poor_roll.")

    def take_action(self, scene: Scene, me: Who, name: str, announce: Callable[..., None]) -> None:
        """One of ACTIONS, by one whose cohort is known. Call `announce` with its facts, where he does take it."""
        raise NotImplementedError

    @abstractmethod
    def land(self, scene: Scene, blow: Blow) -> Number:
        """Meets the blow once the scripts have changed it, and gives the damage. It sets the facts in AFTER_LANDING."""

    def landed(self, scene: Scene, blow: Blow) -> None:
        """Called once the damage is done, before anyone falls to it."""
        scene.stage.tell("attack", blow.attacker, blow.defender, damage=blow["damage"])

    def kills(self, blow: Blow) -> Number:
        """Whether one who falls to this blow is slain."""
        return 0

    def is_dead(self, who: Who) -> Number:
        """Whether one who is down is dead."""
        return who["slain"]

    def can_be_raised(self, who: Who) -> Number:
        """Whether healing can lift one who is down and not dead."""
        return 1

    def life_after_a_gain(self, who: Who, life: Number) -> Number:
        """The nearest to `life` at which he is dead only if he was before his gains."""
        return life

    def read(self, who: Who, name: str) -> Number:
        """His value of one of the stats in READABLE."""
        return who[name]

    def weakness(self, scene: Scene, who: Who) -> Number:
        """The score of which the tactic `weakest` picks the lowest."""
        return who[self.LIFE]

    def strength(self, scene: Scene, who: Who) -> Number:
        """The score of which the tactic `strongest` picks the highest."""
        return who["strength"]

    def is_held(self, who: Who) -> Number:
        """Whether something of the game's own keeps him from acting."""
        return 0

    def allows(self, me: Who, attack: Attack) -> Number:
        return 1

    def act(self, scene: Scene, me: Who) -> Number:
        """What he may do in place of his attacks. Gives whether he did."""
        return 0

    def stops_acting(self, scene: Scene, who: Who) -> None:
        """Called when he has fallen, left or become helpless, or has lost his action in this turn."""
        return

    def resume(self, scene: Scene) -> None:
        """Completes the state of a fight in progress, where its starting stats alone cannot."""
        return

    def begin(self, scene: Scene) -> None:
        """Puts the stats in the form in which its rules keep them, once all have their starting values."""
        return

    def afterwards(self, scene: Scene, who: Who, has_lost: Number) -> None:
        """What happens to one combatant once the fight is over."""
        return

    def rest(self, scene: Scene, party: Callable[[], Iterator[Who]]) -> None:
        """What happens between two encounters. `party` loops over its members, who may be of several cohorts."""
        return

    def passes(self, scene: Scene, who: Who, check: PartyCheck) -> Number:
        """Rolls his check, and gives whether he passes."""
        raise NotImplementedError

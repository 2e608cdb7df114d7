"""The first layer of a scene: being hurt and healed, falling, and leaving."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import cast

from yarps_sim.combat.blow import Blow
from yarps_sim.combat.mechanics import Mechanics, Scene
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.combat.stage import Stage, Who
from yarps_sim.combat.stat_names import GONE, WAITING
from yarps_sim.tracing.trace import Variable
from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, negation, where


def _is_among(who: Who, others: list[Who]) -> Number:
    found: Number = 0
    for other in others:
        found = found | who.same_as(other)
    return found


class LifeLayer(ABC):
    turn_ended: Variable  # whether a script has ended the turn that is being traced

    def __init__(self, stage: Stage) -> None:
        self.stage, self.shape = stage, stage.shape
        self.mechanics: Mechanics = stage.shape.mechanics
        self.scene = cast(Scene, self)  # the later layers add the rest of that interface
        self.mentioned = stage.shape.words
        self.surprised = stage.shape.surprised  # the side that may still be surprised in this routine
        self.depth = 0  # of events within events
        self.at_once = False  # while this is true, who falls is settled afterwards
        self.falling: list[Who] = []  # those whose `falls` scripts are running
        self.running_away: list[Who] = []  # those whose enemies' `enemy_flees` scripts are running
        self.frozen_heads: list[Number] | None = None
        self.landing = ""  # during `landing_on_all`, the prefix of the stats that mark who has fled or fallen

    @abstractmethod
    def has_scripts(self, event: str, side: int) -> bool: ...

    @abstractmethod
    def happens(
        self, event: str, me: Who, other: Who | None = None, blow: Blow | None = None, rerolls: bool = False
    ) -> None:
        """Runs his scripts for that event: those that call `reroll`, or else the others."""

    @abstractmethod
    def happens_to_allies(self, event: str, ally: Who, blow: Blow | None = None, until: str = "") -> None:
        """Runs his allies' scripts. If `until` names a stat of the fight, that stops once a script has set it."""

    @abstractmethod
    def happens_to_enemies(self, event: str, enemy: Who, while_he_stands: bool = False) -> None:
        """Runs the scripts of those who stand against him."""

    def when(self, condition: Number) -> AbstractContextManager[None]:
        return self.stage.when(condition)

    def heads(self, side: int) -> Number:
        """How many of a side stand. During an area attack, this is how many stood when it began."""
        return self.frozen_heads[side] if self.frozen_heads else self.stage.heads(side)

    def is_dead(self, who: Who) -> Number:
        return who.down & self.mechanics.is_dead(who)

    def read(self, who: Who, name: str) -> Number:
        """A stat as scripts and hooks read it: one that every game has, or else the game's own."""
        if name == "allies":
            return self.heads(who.side)
        if name == "enemies":
            return self.heads(1 - who.side)
        if name == "in_party":
            return int(who.side == PARTY)
        return self.mechanics.read(who, name)

    def life_told(self, who: Who, change: Number) -> Number:
        """His life after a change that is about to be told. Where nothing listens, the program drops it."""
        life = who[self.stage.life] + change
        return life if self.stage.life in self.mechanics.SIGNED else maximum(life, 0)

    def note_other_change(self, who: Who, change: Number) -> None:
        """Notes a change of his life that is not damage. Damage is all other loss, so no blow needs to note it."""
        if self.stage.heard("accounts"):
            who.set("life given", who["life given"] + maximum(change, 0))
            who.set("life removed", who["life removed"] + maximum(-change, 0))

    def lose_life(self, who: Who, amount: Number, is_damage: bool = True) -> None:
        """Lowers the life of one who stands. Call `fall` afterwards."""
        if self.at_once and not is_always(amount, 0):
            who.set("reeling", maximum(who["reeling"], 1))
        if not is_damage:
            self.note_other_change(who, -amount)
        who.lower(self.stage.life, amount)

    def hurt(self, who: Who, amount: Number, is_damage: bool = True) -> None:
        with who.if_standing(amount > 0):
            self.lose_life(who, amount, is_damage)
            self.fall(who)

    def can_be_hurt_where_he_lies(self, who: Who) -> Number:
        """Whether he is down, and has more to lose. In a game whose life stops at 0, he never has."""
        if who.is_known_to_stand or self.stage.life not in self.mechanics.SIGNED:
            return 0
        return who.down & negation(who["away"]) & (negation(self.mechanics.is_dead(who)) | self._is_falling(who))

    def hurt_where_he_lies(self, who: Who, amount: Number) -> None:
        """Hurts one who `can_be_hurt_where_he_lies`. A death during his `falls` scripts is told after them."""
        who.lower(self.stage.life, amount)
        with self.stage.when(self.is_dead(who) & negation(self._is_falling(who))):
            who.set("out", 0)  # his death belongs to this encounter, even if he has lain since an earlier one
            self.stage.tell("dies", None, who)

    def fall(self, who: Who, slain: Number = 0) -> None:
        """Settles whether one who stood until now goes down. Within his own `falls` scripts, that waits."""
        stage = self.stage
        if stage.is_unreachable:
            return
        with stage.when(slain & who["reeling"] & (who[stage.life] <= 0)):
            who.set("reeling", 2)
        if self.at_once:
            return
        with stage.when(who.down & negation(self._is_falling(who))):
            self.falling.append(who)
            self.happens("falls", who)
            self.falling.pop()
            with stage.when(who.down):
                if not is_always(slain, 0):
                    who.set("slain", slain)
                if stage.heard("falls"):
                    stage.tell("falls", None, who, dead=self.is_dead(who))
                self.mechanics.stops_acting(self.scene, who)
                if not self.landing:
                    self.happens_to_allies("ally_falls", who)
                elif self.has_scripts("ally_falls", who.side):
                    who.set(f"{self.landing} fell", 1)

    @contextmanager
    def landing_on_all(self) -> Iterator[None]:
        """Nobody flees, and no `ally_falls` script runs, until everything inside is done."""
        if self.landing:
            yield
            return
        stage, writes = self.stage, self.stage.writes.copy()
        landing = self.landing = f"landing at depth {self.depth}"  # one that a waiting script sets off is deeper
        yield
        self.landing = ""

        def marked(stat: str) -> Iterator[Who]:
            for side in [side for side in self.sides if stage.writes[side, stat] > writes[side, stat]]:
                for who in stage.members(self.shape.groups[side]):
                    with stage.when(who[stat]):
                        who.set(stat, 0)
                        yield who

        for who in marked(f"{landing} flees"):
            with who.if_standing():
                stage.tell("flees", who)
                self.run_away(who)
        for who in marked(f"{landing} fell"):
            self.happens_to_allies("ally_falls", who)

    def flee_afterwards(self, who: Who) -> Number:
        """Marks him to leave when `landing_on_all` ends. Gives whether he was not marked already."""
        stat = f"{self.landing} flees"
        decides = who.standing & negation(who[stat] | self.is_running_away(who))
        with self.stage.when(decides):
            who.set(stat, 1)
        return decides

    @contextmanager
    def all_at_once(self) -> Iterator[None]:
        """Nobody falls until everything inside is done."""
        self.at_once = True
        yield
        self.at_once = False
        with self.landing_on_all():  # or one who is about to fall could flee as his neighbour does
            for side in [side for side in self.sides if self.stage.is_changing((side, "reeling"))]:
                for who in self.stage.members(self.shape.groups[side]):
                    reeling = who["reeling"]
                    with self.stage.when(reeling), self.stage.about("/settled"):
                        who.set("reeling", 0)
                        self.fall(who, reeling > 1)

    def _is_falling(self, who: Who) -> Number:
        return _is_among(who, self.falling)

    def can_be_healed(self, who: Who) -> Number:
        if who.is_known_to_stand:
            return 1
        raised = who.down & negation(who["away"]) & self.mechanics.can_be_raised(who) & negation(self.is_dead(who))
        return who.standing | raised | self._is_falling(who)

    def gain_life(self, who: Who, amount: Number) -> None:
        """Raises the life of one who `can_be_healed`. If that lifts him, he still counts as having fallen."""
        stage, was_down = self.stage, 0 if who.is_known_to_stand else who.down & negation(self._is_falling(who))
        life = who[stage.life] + amount
        with stage.when(was_down & (life > 0)):
            who.set("fell", who["fell"] | negation(who["out"]))
            who.set("out", 0)
            stage.tell("rises", None, who)
        self.note_other_change(who, amount)
        who.set(stage.life, life)

    def heal(self, who: Who, amount: Number, announce: Callable[[Number], None]) -> None:
        """Heals him, but not past his full life. `announce` is given how much he regains."""
        missing = who[f"full_{self.stage.life}"] - who[self.stage.life]
        regained = maximum(minimum(amount, missing), 0) * self.can_be_healed(who)
        stood = who.is_known_to_stand
        with self.stage.when(regained):
            if stood:
                who.known_to_stand()
            announce(regained)
            self.gain_life(who, regained)

    def as_assigned(self, who: Who, name: str, value: Number) -> Number:
        """What the stat would hold if a script gave it that value."""
        if name == "initiative":
            return value
        if name not in self.mechanics.SIGNED:
            value = maximum(value, 0)
        if name != self.stage.life:
            return value
        before = who[name]
        return where(where(value > before, self.can_be_healed(who), who.standing), value, before)

    def assign(self, who: Who, name: str, value: Number) -> None:
        """A script's assignment. His life may pass its full value, and a loss does not count as damage taken."""
        if name != self.stage.life:
            who.set(name, value)
            return
        change = value - who[name]
        with self.stage.when((change > 0) & self.can_be_healed(who)):
            self.gain_life(who, change)
        self.hurt(who, -change, is_damage=False)

    def leave(self, who: Who) -> None:
        with who.if_standing():
            who.set("away", GONE)
            self.mechanics.stops_acting(self.scene, who)

    def is_running_away(self, who: Who) -> Number:
        return _is_among(who, self.running_away)

    def run_away(self, who: Who) -> None:
        """He flees, unless his enemies fell him as he goes. What they do cannot make him start to flee again."""
        with who.if_standing(negation(self.is_running_away(who))):
            self.running_away.append(who)
            self.happens_to_enemies("enemy_flees", who, while_he_stands=True)
            self.running_away.pop()
            self.leave(who)

    def can_be_summoned(self, who: Who) -> Number:
        """Whether he is conjured, and has not yet been called."""
        is_conjured = who.by_conduct(lambda conduct: conduct.conjured)
        return is_conjured & equals(who["away"], WAITING) & negation(who["called"])

    def is_not_conjured(self, who: Who) -> Number:
        """Whether he counts in his side's figures, as the conjured do not."""
        return who.by_conduct(lambda conduct: not conduct.conjured)

    @property
    def sides(self) -> list[int]:
        """The sides that have members. A hazard has no foes."""
        return [side for side in range(len(SIDES)) if self.shape.size(side)]

"""The first layer of a scene: being hurt and healed, falling, leaving, and picking among those who stand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import cast

from yarps_sim.fighting.blow import Blow
from yarps_sim.fighting.combat import A_CANDIDATE, GONE, PARTY, SIDES, TACTICS, WAITING, Conduct
from yarps_sim.fighting.mechanics import Mechanics, Scene, Test
from yarps_sim.fighting.values import Number, Value, bounds, equals, is_always, maximum, minimum, negation, where
from yarps_sim.fighting.who import CROWD, Stage, Who

MOST_SKILLED = "most skilled"  # the tactic that picks who makes a hazard's check for the party


def is_standing(who: Who) -> Number:
    return who.standing


class Bodies(ABC):
    def __init__(self, stage: Stage) -> None:
        self.stage, self.shape = stage, stage.shape
        self.mechanics: Mechanics = stage.shape.mechanics
        self.scene = cast(Scene, self)  # which it is once the later layers are added
        self.at_once = False  # then who falls is settled afterwards
        self.falling: list[Who] = []  # those whose `falls` scripts are running
        self.frozen_heads: list[Number] | None = None

    @abstractmethod
    def happens(self, event: str, me: Who, other: Who | None = None, blow: Blow | None = None) -> None:
        """Runs his scripts for that event."""

    @abstractmethod
    def happens_to_allies(self, event: str, ally: Who, blow: Blow | None = None, until: str = "") -> None:
        """With `until`, a stat of the fight, the rest are not asked once one of them has set it."""

    def when(self, condition: Number) -> AbstractContextManager[None]:
        return self.stage.when(condition)

    def heads(self, side: int) -> Number:
        """All of an area's blows are dealt as if before anyone fell to it."""
        return self.frozen_heads[side] if self.frozen_heads else self.stage.heads(side)

    def is_dead(self, who: Who) -> Number:
        return who.down & self.mechanics.is_dead(who)

    def read(self, who: Who, name: str) -> Number:
        """What scripts and hooks of any game can read of him, or else the game's own."""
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
        """A change of his life that is not damage. The damage taken is the rest, which costs no work at each blow."""
        if self.stage.heard("accounts"):
            who.set("life given", who["life given"] + maximum(change, 0))
            who.set("life removed", who["life removed"] + maximum(-change, 0))

    def lose_life(self, who: Who, amount: Number, is_damage: bool = True) -> None:
        """He stands. `fall` must follow."""
        if self.at_once and not is_always(amount, 0):
            who.set("reeling", maximum(who["reeling"], 1))
        if not is_damage:
            self.note_other_change(who, -amount)
        who.lower(self.stage.life, amount)

    def hurt(self, who: Who, amount: Number, is_damage: bool = True) -> None:
        with who.if_standing(amount > 0):
            self.lose_life(who, amount, is_damage)
            self.fall(who)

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
                self.happens_to_allies("ally_falls", who)

    @contextmanager
    def all_at_once(self) -> Iterator[None]:
        """Nobody falls until everything inside is done."""
        self.at_once = True
        yield
        self.at_once = False
        for side, groups in enumerate(self.shape.groups):
            if self.stage.is_changing((side, "reeling")):
                for who in self.stage.members(groups):
                    reeling = who["reeling"]
                    with self.stage.when(reeling), self.stage.about("/settled"):
                        who.set("reeling", 0)
                        self.fall(who, reeling > 1)

    def _is_falling(self, who: Who) -> Number:
        falling: Number = 0
        for other in self.falling:
            falling = falling | who.same_as(other)
        return falling

    def can_be_healed(self, who: Who) -> Number:
        if who.is_known_to_stand:
            return 1
        raised = who.down & negation(who["away"]) & self.mechanics.can_be_raised(who) & negation(self.is_dead(who))
        return who.standing | raised | self._is_falling(who)

    def gain_life(self, who: Who, amount: Number) -> None:
        """He can be healed. One who is lifted still counts as having fallen."""
        stage, was_down = self.stage, 0 if who.is_known_to_stand else who.down & negation(self._is_falling(who))
        life = who[stage.life] + amount
        with stage.when(was_down & (life > 0)):
            who.set("fell", who["fell"] | negation(who["out"]))
            who.set("out", 0)
            stage.tell("rises", None, who)
        self.note_other_change(who, amount)
        who.set(stage.life, life)

    def heal(self, who: Who, amount: Number, announce: Callable[[Number], None]) -> None:
        """Up to his full life. `announce` is given how much he regains."""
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
        """By a script. His life may pass its full value, and a loss does not count as damage taken."""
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

    def _picked(self, side: int, op: str, args: tuple[Number, ...], data: object = None) -> Number:
        place = self.stage.value(op, args, 0, self.shape.size(side) - 1, data)
        place.rows = 0
        return place

    def _at_random(self, side: int, valid: Test | None, purpose: str) -> tuple[Number, Number]:
        """The first, second or later of the valid in the order of their places, each with equal chance."""
        stage = self.stage
        if valid is None and self.shape.size(side) > CROWD:
            count = stage.heads(side)
            drawn = stage.below(count, purpose)
            return self._picked(side, "nth mustered", (drawn,), (side, stage.standing_as_of(side))), count > 0
        flags = (valid or is_standing)(stage.everyone(side))
        count = stage.across(side, flags)
        drawn = stage.below(count, purpose)
        if not (isinstance(flags, Value) and flags.rows):
            return drawn, count > 0
        return self._picked(side, "nth", (flags, drawn)), count > 0

    def _by_tactic(self, side: int, tactic: str, valid: Test | None) -> tuple[Number, Number]:
        stage = self.stage
        if tactic == "random":
            return self._at_random(side, valid, "target")
        everyone = stage.everyone(side)
        flags = (valid or is_standing)(everyone)
        score: Number = 0  # the lowest is picked
        if tactic == "weakest":
            score = self.mechanics.weakness(self.scene, everyone)
        elif tactic == "strongest":
            score = -self.mechanics.strength(self.scene, everyone)
        elif tactic == MOST_SKILLED:
            score = -everyone["hazard skill"]
        ranks = stage.knowledge.ask("constant", side, "listing" if tactic == "first" else "precedence")
        order = tuple(sorted(everyone.among, key=ranks.__getitem__))
        if isinstance(score, Value) and score.op == "select" and score.args[0] is everyone.place:
            order, score = tuple(sorted(order, key=score.data.__getitem__)), 0
        low, high = bounds(score)
        if valid is None and score is everyone[stage.life] and not stage.is_changing((side, "reeling")):
            low = 1  # among those who stand, which lets the search use a narrower type
        found = stage.heads(side) if valid is None else stage.across(side, flags)
        return self._picked(side, "best", (flags, score), (order, low, high)), found > 0

    def pick(self, side: int, target: Sequence[str], valid: Test | None = None) -> tuple[Who, Number]:
        """One of a side, and whether there was one to pick. By default those who stand are valid.

        `target` has names to prefer, and perhaps last a tactic. Without one, the pick is at random.
        """
        stage, size = self.stage, self.shape.size(side)
        if size <= 1:
            only = stage.member(side if size else PARTY, 0)
            return only, (valid or is_standing)(only) if size else 0
        if target == A_CANDIDATE:
            (first, found), *others = (self.pick(side, (own,), valid) for own in self.shape.candidate_targets)
            place = first.place
            for number, (who, _) in enumerate(others, 1):
                place = where(equals(stage.fight["candidate"], number), who.place, place)
            return Who(stage, side, place, first.among), found
        tactic = target[-1] if target and target[-1] in (*TACTICS, MOST_SKILLED) else "random"
        names = [name for name in target if name != tactic]
        place, found = self._by_tactic(side, tactic, valid)
        for name in reversed(names):
            places = [own for own in range(size) if is_always(stage.member(side, own).named(name), 1)]
            if len(places) == 1:
                place = where((valid or is_standing)(stage.member(side, places[0])), places[0], place)
            elif places:

                def is_meant(who: Who, name: str = name) -> Number:
                    return (valid or is_standing)(who) & who.named(name)

                preferred, any_meant = self._at_random(side, is_meant, f"target {name}")
                place = where(any_meant, preferred, place)
        return Who(stage, side, place, tuple(range(size))), found

    def several(self, side: int, target: Sequence[str], valid: Test, most: int) -> Iterator[Who]:
        """A loop over up to so many different picks."""
        stage = self.stage
        most = min(most, self.shape.size(side))
        caught = f"caught in {stage.block.depth}"  # loops within loops keep their own marks
        for _ in stage.repeat(most):
            who, found = self.pick(side, target, lambda who: valid(who) & negation(who[caught]))
            with stage.when(found):
                if most > 1:
                    who.set(caught, 1)
                yield who
        if most > 1:
            stage.everyone(side).set(caught, 0)

    def is_on(self, side: int, state: int) -> Number:
        """How many of a side, the conjured aside, are WAITING or ABSENT."""

        def can_be(conduct: Conduct) -> bool:
            return not conduct.conjured and (conduct.arrives > 1 if state == WAITING else bool(conduct.rolled_count))

        return self.stage.count(side, lambda who: who.by_conduct(can_be) & equals(who["away"], state))

    def is_own(self, who: Who) -> Number:
        """The conjured count towards no side's figures."""
        return who.by_conduct(lambda conduct: not conduct.conjured)

    @property
    def sides(self) -> list[int]:
        """A hazard has no foes."""
        return [side for side in range(len(SIDES)) if self.shape.size(side)]

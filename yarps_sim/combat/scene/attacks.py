"""The layer of a scene for attacks: what happens in an attack of any game."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

from yarps_sim.base.names import fold
from yarps_sim.combat.blow import Blow
from yarps_sim.combat.conduct import AREA, MELEE, Attack
from yarps_sim.combat.knowledge import Fact
from yarps_sim.combat.mechanics import Test
from yarps_sim.combat.scene.picking import is_in_sight, is_standing
from yarps_sim.combat.scene.reach import ReachLayer
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, negation, where

LAST_TARGET = "last target"  # a stat: the place, plus 1, of the enemy whom he attacked last


def interceptor_stat(side: int) -> str:
    """A stat of the fight: the place, plus 1, of the one who takes the attack that has just picked an ally."""
    return f"interceptor of {side}"


def _is_caught_as(stat: str, number: Number, who: Who) -> Number:
    return equals(who[stat], number)


class AttackLayer(ReachLayer):
    striking = False  # during a `strike`, a further one does nothing

    @abstractmethod
    def holds(self, condition: Script | None, me: Who, purpose: str) -> Number: ...

    @abstractmethod
    def is_helpless(self, who: Who) -> Number: ...

    def _has_target(self, me: Who, attack: Attack) -> Number:
        """Whether he can reach an enemy. A fight can go on with none in it, while some are still to arrive."""
        return (self.count_in_sight(1 - me.side) > 0) & (self.can_melee(me) if attack.reach == MELEE else 1)

    def _is_ready(self, me: Who, attack: Attack) -> Number:
        ready = self.mechanics.allows(me, attack) & self.holds(attack.when, me, f"/{attack.key} when")
        if attack.reach == MELEE and attack.times and not attack.spell:
            ready = ready & self.would_melee(me)
        if attack.uses is not None:
            ready = ready & (me[f"{attack.key} used"] < attack.uses)
        if attack.every > 1:
            ready = ready & (me[f"{attack.key} ready"] <= self.stage.round)
        return ready

    def can_use(self, me: Who, attack: Attack) -> Number:
        return self._is_ready(me, attack) & (self.can_melee(me) if attack.reach == MELEE else 1)

    def _spend(self, me: Who, attack: Attack) -> None:
        if attack.uses is not None:
            me.set(f"{attack.key} used", minimum(me[f"{attack.key} used"] + 1, attack.uses))
        if attack.every > 1:
            me.set(f"{attack.key} ready", self.stage.round + attack.every)

    def in_reach_of(self, me: Who, attack: Attack) -> Test | None:
        """The enemies whom that attack of his can pick; None for all who stand."""
        return self.in_melee_reach(1 - me.side) if attack.reach == MELEE else self.in_sight(1 - me.side)

    def sparing_last_target(self, me: Who, valid: Test | None = None) -> Test:
        """Narrows a test of his enemies, so that the one whom he attacked last passes only if nobody else does."""
        test, last = valid or is_standing, me[LAST_TARGET] - 1

        def is_another(who: Who) -> Number:
            return test(who) & negation(equals(who.place, last))

        has_no_choice = negation(self.stage.count(1 - me.side, is_another))
        return lambda who: is_another(who) | (test(who) & has_no_choice)

    def pick_in_reach(self, me: Who, attack: Attack, at_another: bool = False) -> tuple[Who, Number]:
        valid = self.in_reach_of(me, attack)
        if at_another:
            valid = self.sparing_last_target(me, valid)
        return self.pick(1 - me.side, me.conduct.target_for(attack), valid)

    def take_attacks(self, me: Who) -> None:
        """Everything that he does in a turn in which he attacks."""
        stage, conduct = self.stage, me.conduct
        replaced = stage.variable(0)
        for attack in conduct.attacks:
            if attack.instead and attack.times:
                with stage.when(negation(replaced.value) & self.can_use(me, attack)):
                    replaced.set(1)
                    self._swings(me, attack)
        with stage.when(negation(replaced.value)):
            in_melee = self.can_melee(me) & self.would_melee(me)
            has_only_melee = all(attack.reach == MELEE for attack in conduct.every_attack if attack.times)
            if has_only_melee and not conduct.bystander and stage.heard("out of reach"):
                with stage.when(negation(self._has_target(me, conduct.attacks[0]) & in_melee)):
                    stage.tell("out of reach", me)
            if conduct.missile:
                with stage.when(negation(in_melee) & self._is_ready(me, conduct.missile)):
                    self._swings(me, conduct.missile)
            for attack in conduct.attacks:
                if attack.times and not attack.instead:
                    with stage.when(self._is_ready(me, attack) & (in_melee if attack.reach == MELEE else 1)):
                        self._swings(me, attack)

    def _swings(self, me: Who, attack: Attack) -> None:
        if self.stage.is_unreachable:
            return
        if attack.uses is not None or attack.every > 1:
            with me.if_standing(negation(self.is_helpless(me)) & self._has_target(me, attack)):
                self._spend(me, attack)
        with self.stage.about("" if attack.key == me.conduct.usual_key else f"/{attack.key}"):
            for _ in self.stage.repeat(attack.times):
                with me.if_standing(negation(self.is_helpless(me))):  # a reaction may have stunned him
                    self.attack(me, attack)

    def strike(
        self,
        me: Who,
        target: Who | None,
        name: str | None,
        just_made: Attack | None,
        announce: Callable[[], None],
        at_another: bool = False,
    ) -> None:
        """He makes one more attack, and picks a target if none is given. His cohort must be known."""
        stage = self.stage
        if self.striking or stage.is_unreachable or (target and target.side == me.side):
            return
        choices = [attack for attack in me.conduct.every_attack if attack.times and not attack.instead]
        if name is not None:
            choices = [attack for attack in me.conduct.every_attack if fold(attack.name) == fold(name)]
        elif just_made:
            choices = [just_made]
        made, self.striking = stage.variable(0), True
        with me.if_standing(negation(self.is_helpless(me)) & (target.standing if target else 1)):
            for attack in choices:
                able = 1 if attack is just_made else self._is_ready(me, attack)
                if target is None:
                    able = able & self._has_target(me, attack)
                elif attack.reach == MELEE:
                    able = able & self.can_close(me)
                with stage.when(negation(made.value) & able), stage.about(f"/{attack.key}"):
                    made.set(1)
                    announce()
                    if attack is not just_made:
                        self._spend(me, attack)
                    self.attack(me, attack, target, at_another)
        self.striking = False

    def attack(self, me: Who, attack: Attack, target: Who | None = None, at_another: bool = False) -> None:
        stage = self.stage
        if stage.is_unreachable:
            return
        if attack.reach == AREA and target is None:
            roll = self.mechanics.roll(self.scene, me, attack)
            with self.landing_on_all():
                outer, self.frozen_heads = self.frozen_heads, [self.heads(side) for side in range(2)]
                for caught in self._caught_beforehand(me, attack):
                    with caught.if_standing():
                        self._blow(me, caught, attack, roll)
                self.frozen_heads = outer
            return
        target, found = (target, target.standing) if target else self.pick_in_reach(me, attack, at_another)
        with stage.when(found):
            target.known_to_stand()
            target = self._intercepted(me, target, attack)
            with target.if_standing():
                self.engage(me, target, attack)
                self._blow(me, target, attack, self.mechanics.roll(self.scene, me, attack))

    def _caught(self, me: Who, attack: Attack) -> Iterator[Who]:
        enemies = 1 - me.side
        if attack.targets is None or attack.key in me.conduct.areas_on_all:
            return self.stage.members(self.shape.groups[enemies])
        return self.several(enemies, me.conduct.target_for(attack), is_in_sight, attack.targets)

    def stirs(self) -> None:
        """Notes that a script can change who stands, or who is weakest, at this point."""
        if self.frozen_heads and not self.stage.is_unreachable:
            self.stage.knowledge.facts[Fact.AREA_STIRRED, None] = True

    def _caught_beforehand(self, me: Who, attack: Attack) -> Iterator[Who]:
        """A loop over an area's targets. If a script could change them as it lands, they are all marked first."""
        stage, enemies = self.stage, 1 - me.side
        if not stage.knowledge.fact((Fact.AREA_STIRRED, None)):
            yield from self._caught(me, attack)
            return
        turn = f"caught at depth {self.depth}"  # a stat: 0 if he is not, and else his place in the order of landing
        everyone = stage.everyone(enemies)
        if attack.targets is None or attack.key in me.conduct.areas_on_all:
            everyone.set(turn, everyone.standing)
            for who in self._caught(me, attack):
                with stage.when(who[turn]):
                    yield who
            return
        everyone.set(turn, 0)
        for number in stage.repeat(attack.targets):
            who, found = self.pick(
                enemies, me.conduct.target_for(attack), lambda who: is_in_sight(who) & negation(who[turn])
            )
            with stage.when(found):
                who.set(turn, number + 1)
        for number in stage.repeat(attack.targets):
            who, found = self.pick(enemies, ("first",), partial(_is_caught_as, turn, number + 1))
            with stage.when(found):
                yield who

    def _intercepted(self, me: Who, target: Who, attack: Attack) -> Who:
        """Who takes the attack once his allies have had their say."""
        stage = self.stage
        if attack.reach == AREA or not self.has_scripts("ally_attacked", target.side):
            return target
        as_of = stage.standing_as_of(target.side)[1:]
        stat = interceptor_stat(target.side)
        self.happens_to_allies("ally_attacked", target, Blow(me, target, attack), until=stat)
        interceptor = stage.fight[stat]
        if is_always(interceptor, 0):
            return target
        last = self.shape.size(target.side) - 1
        place = where(interceptor, maximum(minimum(interceptor - 1, last), 0), target.place)
        stage.fight.set(stat, 0)
        taker = Who(stage, target.side, place, tuple(range(last + 1)))
        if as_of == stage.standing_as_of(target.side)[1:]:
            taker.known_to_stand()
        return taker

    def can_intercept(self, me: Who, blow: Blow) -> Number:
        """Whether he can take the attack on an ally. Only the first who tries can."""
        is_untaken = equals(self.stage.fight[interceptor_stat(me.side)], 0)
        is_free = me.standing & negation(self.is_helpless(me))
        return is_free & is_untaken & self.can_step_in(me, blow.defender, blow.made_with)

    def intercept(self, me: Who, blow: Blow) -> Number:
        """He tries to take the attack on an ally. Gives whether he does."""
        stat, able = interceptor_stat(me.side), self.can_intercept(me, blow)
        with self.stage.when(able):
            self.stage.fight.set(stat, me.place + 1)
        return able

    def aimed(self, me: Who, target: Who, attack: Attack, roll: Number) -> Blow:
        """A blow that is rolled and has not yet landed, once the scripts of both have run."""
        blow = Blow(me, target, attack)
        blow["roll"] = roll
        self.mechanics.aim(self.scene, blow)
        if "another_enemy" in self.mentioned:
            me.set(LAST_TARGET, target.place + 1)
        if "reroll" in self.mentioned:
            self.happens("attack", me, target, blow, rerolls=True)
            self.happens("defend", target, me, blow, rerolls=True)
        self.happens("attack", me, target, blow)
        self.happens("defend", target, me, blow)
        self.stage.note_detail(("attacks",), 1, me)
        return blow

    def _blow(self, me: Who, target: Who, attack: Attack, roll: Number) -> None:
        stage = self.stage
        if stage.is_unreachable:
            return
        blow = self.aimed(me, target, attack, roll)
        with target.if_standing():
            blow["damage"] = self.mechanics.land(self.scene, blow)
            with stage.when(blow["damage"] if self.has_scripts("damaged", target.side) else 0):
                self.happens("damaged", target, me, blow)
            blow["damage"] = blow.floored("damage") * target.standing
            stood, attacker_stood, life = target.standing, me.standing, target[stage.life]
            with target.if_standing():
                self.lose_life(target, blow["damage"])
            if stage.heard("accounts"):
                me.set("dealt", me["dealt"] + blow["damage"])
            writes = stage.writes[me.side, stage.life]
            self.mechanics.landed(self.scene, blow)
            may_have_hurt_attacker = stage.writes[me.side, stage.life] > writes
            with stage.when(stood):
                self.fall(target, self.mechanics.kills(blow) & (blow["damage"] > 0))
            if may_have_hurt_attacker:  # by a hook
                with stage.when(attacker_stood):
                    self.fall(me)
            blow["felled"] = stood & (life > 0) & (target[stage.life] <= 0)
            blow["overkill"] = maximum(blow["damage"] - maximum(life, 0), 0)
            for event, who, other in (("after_attack", me, target), ("after_defend", target, me)):
                if self.has_scripts(event, who.side):
                    with who.if_standing():
                        self.happens(event, who, other, blow)

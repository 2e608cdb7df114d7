"""The layer of a scene that says who can reach whom in melee: lines, fliers, distance and doorways."""

from yarps_sim.combat.conduct import DRAW, MELEE, SHOOT, Attack
from yarps_sim.combat.mechanics import Test
from yarps_sim.combat.scene.picking import PickLayer, is_standing
from yarps_sim.combat.scripts.checking import PASSED_OVER
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import BACK, DOOR_RANK
from yarps_sim.tracing.values import Number, minimum, negation, where


def _is_in_front(who: Who) -> Number:
    return negation(who[BACK])


class ReachLayer(PickLayer):
    def has_back_line(self, side: int) -> bool:
        return any(conduct.back for conduct in self.shape.conducts[side])

    def has_fliers(self, side: int) -> bool:
        return any(conduct.flies for conduct in self.shape.conducts[side])

    def _in_front(self, side: int) -> Number:
        return self.stage.count(side, lambda who: who.standing & _is_in_front(who))

    def _holds_the_door(self, side: int) -> Test:
        """The first who stand, by their rank for it. The back line counts only if the front line is empty."""
        front_is_empty = negation(self._in_front(side)) if self.has_back_line(side) else 0

        def can_hold(who: Who) -> Number:
            return who.standing & (_is_in_front(who) | front_is_empty)

        def is_behind(rank: Number) -> Test:
            return lambda who: who.standing & (who[DOOR_RANK] > rank)

        if self.shape.frontage >= self.shape.size(side):
            return can_hold
        last: Number = -1
        for _ in range(self.shape.frontage):
            who, found = self.lowest_in(side, DOOR_RANK, is_behind(last))
            last = where(found, who[DOOR_RANK], last)
        return lambda who: can_hold(who) & (who[DOOR_RANK] <= last)

    def _is_at_the_door(self, me: Who) -> Number:
        """What `_holds_the_door` gives for one who stands, by a single count."""
        ahead = self.stage.count(me.side, lambda who: who.standing & (who[DOOR_RANK] < me[DOOR_RANK]))
        return (ahead < self.shape.frontage) & self._has_nobody_before(me)

    def _has_nobody_before(self, me: Who) -> Number:
        """Whether he is in the front line, or it is empty."""
        return _is_in_front(me) | negation(self._in_front(me.side)) if me.conduct.back else 1

    def in_melee_reach(self, side: int) -> Test | None:
        """Whom of that side a melee attack can pick; None for all who stand."""
        if not (self.has_back_line(side) or self.has_fliers(side) or self.shape.frontage):
            return self.in_sight(side)
        line_is_broken: Number = 1
        if self.has_back_line(side) and not self.shape.frontage:
            line_is_broken = self.stage.fight[f"melee against {side}"] >= self.shape.line_holds * self._in_front(side)
        is_exposed = self._holds_the_door(side) if self.shape.frontage else is_standing

        def in_reach(who: Who) -> Number:
            on_the_ground = who.by_conduct(lambda conduct: not conduct.flies)
            is_near = (_is_in_front(who) | line_is_broken) & (on_the_ground | who["swooped"])
            return is_exposed(who) & is_near & negation(who[PASSED_OVER])

        return in_reach

    def can_close(self, me: Who) -> Number:
        """Whether the distance, a doorway and his own line let him attack in melee."""
        able: Number = self.stage.round > self.shape.distance if self.shape.distance else 1
        if self.shape.frontage:
            return able & self._is_at_the_door(me)
        if me.conduct.back:
            able = able & (self._has_nobody_before(me) | me["engaged"])
        return able

    def would_melee(self, me: Who) -> Number:
        """Whether he makes his melee attacks when he can. An archer shoots instead."""
        if me.conduct.archer == DRAW:
            return me["engaged"]
        return int(me.conduct.archer != SHOOT)

    def can_step_in(self, me: Who, ward: Who, attack: Attack) -> Number:
        """Whether he stands where he can take that attack for his ward."""
        is_behind = me[BACK] & _is_in_front(ward)
        at_the_door = self._holds_the_door(me.side)(me) if self.shape.frontage and attack.reach == MELEE else 1
        return negation(is_behind | me[PASSED_OVER]) & at_the_door

    def can_melee(self, me: Who) -> Number:
        in_reach = self.in_melee_reach(1 - me.side)
        return self.can_close(me) & (self.stage.count(1 - me.side, in_reach) > 0 if in_reach else 1)

    def engage(self, me: Who, target: Who, attack: Attack) -> None:
        """A melee attack presses the line, draws its target into melee, and brings a flier within reach."""
        if attack.reach != MELEE:
            return
        if self.has_back_line(target.side) and not self.shape.frontage:
            made = f"melee against {target.side}"
            most = self.shape.line_holds * self.shape.size(target.side)
            self.stage.fight.set(made, minimum(self.stage.fight[made] + 1, most))
        is_drawn_forward = 0 if self.shape.frontage else target[BACK]
        with self.stage.when(is_drawn_forward | target.by_conduct(lambda conduct: conduct.archer == DRAW)):
            target.set("engaged", 1)
        if me.conduct.flies:
            me.set("swooped", 2)

"""The layer of a scene that says who can reach whom in melee: lines, fliers, distance and doorways."""

from yarps_sim.combat.mechanics import Test
from yarps_sim.combat.plan import MELEE, Attack
from yarps_sim.combat.scene.picking import PickLayer
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, minimum, negation


class ReachLayer(PickLayer):
    def has_back_line(self, side: int) -> bool:
        return any(conduct.back for conduct in self.shape.conducts[side])

    def has_fliers(self, side: int) -> bool:
        return any(conduct.flies for conduct in self.shape.conducts[side])

    def _in_front(self, side: int) -> Number:
        return self.stage.count(side, lambda who: who.standing & who.by_conduct(lambda conduct: not conduct.back))

    def in_melee_reach(self, side: int) -> Test | None:
        """Whom of that side a melee attack can pick; None for all who stand."""
        if not (self.has_back_line(side) or self.has_fliers(side)):
            return None
        line_is_broken: Number = 1
        if self.has_back_line(side):
            line_is_broken = self.stage.fight[f"melee against {side}"] >= self.shape.line_holds * self._in_front(side)

        def in_reach(who: Who) -> Number:
            in_front = who.by_conduct(lambda conduct: not conduct.back)
            on_the_ground = who.by_conduct(lambda conduct: not conduct.flies)
            return who.standing & (in_front | line_is_broken) & (on_the_ground | who["swooped"])

        return in_reach

    def can_close(self, me: Who) -> Number:
        """Whether the distance and his own line let him attack in melee."""
        able: Number = self.stage.round > self.shape.distance if self.shape.distance else 1
        if me.conduct.back:
            able = able & (negation(self._in_front(me.side)) | me["engaged"])
        return able

    def can_melee(self, me: Who) -> Number:
        in_reach = self.in_melee_reach(1 - me.side)
        return self.can_close(me) & (self.stage.count(1 - me.side, in_reach) > 0 if in_reach else 1)

    def engage(self, me: Who, target: Who, attack: Attack) -> None:
        """A melee attack presses the line, draws its target into melee, and brings a flier within reach."""
        if attack.reach != MELEE:
            return
        if self.has_back_line(target.side):
            made = f"melee against {target.side}"
            most = self.shape.line_holds * self.shape.size(target.side)
            self.stage.fight.set(made, minimum(self.stage.fight[made] + 1, most))
            with self.stage.when(target.by_conduct(lambda conduct: conduct.back)):
                target.set("engaged", 1)
        if me.conduct.flies:
            me.set("swooped", 2)

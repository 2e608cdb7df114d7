"""One combatant's turn, and flight at the end of a round."""

from yarps_sim.combat.ending import goes_on, test_objectives_again
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.shape import FOES, PARTY, Cohort
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import Number, negation, truth

ACTING = "acting"  # a stat of the fight in a batch, set by the engine: whether this turn is due in its variant


def take_turn(cohort: Cohort, scene: FullScene) -> None:
    stage, side = scene.stage, cohort.side
    me = Who(stage, side, stage.value(Op.ACTOR, (), cohort.places[0], cohort.places[-1]), cohort.places, [cohort])
    is_due = stage.fight[ACTING] if scene.shape.is_batch else 1
    if scene.surprised == side:
        if scene.shape.surely_surprised is None:
            is_due = is_due & negation(scene.is_surprised(side))
        scene.surprised = None  # they get no turn until it is over
    is_due = goes_on(scene, 1 - side) & is_due
    lies: Number = 0  # this is judged first, so that one who falls or rises in his turn does not get another
    if scene.has_scripts("down_turn", side):
        lies = is_due & goes_on(scene, side) & me.down & negation(scene.is_dead(me) | truth(me["away"]))
    with me.if_standing(is_due):
        times = [stat for trait in scene.conditions(side) for stat in scene.times_left(side, trait)]
        for stat in times:
            me.lower(stat, 1)
        scene.turn_ended = stage.variable(0)
        scene.happens("turn", me)
        is_idle = scene.turn_ended.value | scene.is_helpless(me)
        if stage.heard("helpless"):
            with me.if_standing(scene.is_helpless(me)):
                stage.tell("helpless", me)
        with stage.when(is_idle):
            scene.mechanics.stops_acting(scene.scene, me)
        with me.if_standing(negation(is_idle)), stage.when(negation(scene.mechanics.act(scene.scene, me))):
            scene.take_attacks(me)
        scene.happens("turn_end", me)
        me.set("engaged", 0)
        for stat in times:
            left = me[stat]
            me.lower(stat, left - left // 2 * 2)
        if not cohort.conduct.bystander:  # his conditions run their course, but he has no action to follow
            scene.happens_to_enemies("enemy_turn_end", me)
    with stage.when(lies):
        scene.happens("down_turn", me)


def flee(scene: FullScene) -> None:
    """All decide before any leaves, so that the order of the names cannot count. Nobody flees from a beaten side."""
    stage = scene.stage
    cohorts = [cohort for cohort in scene.shape.cohorts if cohort.conduct.flees]
    if not cohorts:
        return
    with stage.when(goes_on(scene, PARTY, FOES)):
        for cohort in cohorts:
            for member in stage.members(cohort.groups):
                with (
                    member.as_one_of([cohort]) as who,
                    who.if_standing(),
                    stage.when(scene.holds(cohort.conduct.flees, who, "/flees")),
                ):
                    who.set("fleeing", 1)
        for who in stage.members(
            [group for group in scene.shape.every_group if any(one.flees for one in group.conducts)]
        ):
            is_fleeing = who["fleeing"]
            if any(scene.has_scripts("enemy_flees", side) for side in scene.sides):
                who.set("fleeing", 0)  # one who is cut down as he goes, and then healed, decides afresh
            with who.if_standing(is_fleeing):
                stage.tell("flees", who)
                scene.run_away(who)
        test_objectives_again(scene)

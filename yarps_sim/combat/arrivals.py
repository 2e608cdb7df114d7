"""Those who join a fight late: in a set round, in a rolled one, on a condition, or when they are conjured."""

from yarps_sim.combat.ending import can_fight, is_undecided
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import PRESENT, WAITING, Group
from yarps_sim.dice.expression import Dice
from yarps_sim.tracing.values import Number, equals, negation


def roll_arrival(scene: FullScene, group: Group) -> None:
    """The round is rolled once for the group. With 1 or less they are there from the start."""
    stage = scene.stage
    for cohort in scene.shape.cohorts_at[group.side][group.first]:
        if isinstance(dice := cohort.conduct.arrives, Dice):
            with stage.about(group.label(group.first)):
                rolled = stage.roll(dice, "arrives")
            for who in stage.members([group]):
                with who.as_one_of([cohort]), stage.when(equals(who["away"], WAITING)):
                    who.set("rounds to wait", rolled)
                    with stage.when(rolled <= 1):
                        who.set("away", PRESENT)


def call_in(scene: FullScene, only_for_beaten_sides: bool) -> None:
    """Tests each condition of arrival, once for its group. Those who are called join as the next round starts."""
    stage = scene.stage
    for side in scene.sides:
        cohorts = [one for one in scene.shape.cohorts if one.side == side and isinstance(one.conduct.arrives, Script)]
        if not cohorts:
            continue
        with stage.when(is_undecided(scene) & (negation(can_fight(scene, side)) if only_for_beaten_sides else 1)):
            for cohort in cohorts:
                condition = cohort.conduct.arrives
                assert isinstance(condition, Script)
                for group in cohort.groups:
                    with stage.member(side, group.first).as_one_of([cohort]) as first:
                        is_due = scene.holds(condition, first, f"{group.label(group.first)}/arrives")
                        with stage.when(is_due):
                            for who in stage.members([group]):
                                who.set("called", 1)


def count_down(scene: FullScene) -> None:
    """Brings each rolled arrival a round nearer. This goes for a round in which a side has nobody there yet, too."""
    for who in scene.stage.members_who(scene.shape.every_group, lambda conduct: isinstance(conduct.arrives, Dice)):
        who.lower("rounds to wait", 1)


def join(scene: FullScene) -> None:
    """Brings in those who are due in this round."""
    stage = scene.stage
    for who in stage.members_who(scene.shape.every_group, lambda conduct: conduct.comes_late or conduct.conjured):
        arrives = who.conduct.arrives
        is_due: Number = who["called"]
        if isinstance(arrives, Dice):
            is_due = negation(who["rounds to wait"])
        elif isinstance(arrives, int) and not who.conduct.conjured:
            is_due = equals(stage.round, arrives)
        with stage.when(equals(who["away"], WAITING) & is_due):
            who.set("away", PRESENT)
            stage.tell("joins", who)
            scene.happens("start", who)

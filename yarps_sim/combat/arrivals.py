"""Those who join a fight late: in a set round, in a rolled one, on a condition, or when they are conjured."""

from collections.abc import Iterator
from itertools import accumulate

from yarps_sim.combat.ending import can_fight, is_undecided
from yarps_sim.combat.moment import IS_DUE
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import Group
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import PRESENT, WAITING
from yarps_sim.dice.expression import Dice
from yarps_sim.tracing.values import Number, equals, negation, where


def _rolled_wait(scene: FullScene, group: Group, dice: Dice) -> Number:
    stage, resumption = scene.stage, scene.shape.resumption
    for wait in resumption.waits if resumption else ():
        if (wait.side, wait.key) == (group.side, group.key):
            drawn = stage.below(sum(wait.ways), "arrives")
            return sum((drawn >= edge for edge in accumulate(wait.ways[:-1])), start=1)
    return stage.roll(dice, "arrives")


def roll_arrival(scene: FullScene, group: Group) -> None:
    """The round is rolled once for the group. With 1 or less they are there from the start."""
    stage = scene.stage
    for cohort in scene.shape.cohorts_at[group.side][group.first]:
        if isinstance(dice := cohort.conduct.arrives, Dice):
            with stage.about(group.label(group.first)):
                rolled = _rolled_wait(scene, group, dice)
            for who in stage.members([group]):
                with who.as_one_of([cohort]), stage.when(equals(who["away"], WAITING) & negation(who[IS_DUE])):
                    who.set("rounds to wait", rolled)
                    with stage.when(0 if scene.shape.has_begun else rolled <= 1):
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


def _latecomers(scene: FullScene) -> Iterator[Who]:
    return scene.stage.members_who(scene.shape.every_group, lambda conduct: conduct.comes_late or conduct.conjured)


def count_down(scene: FullScene) -> None:
    """Brings each rolled arrival a round nearer. This goes for a round in which a side has nobody there yet, too."""
    for who in _latecomers(scene):
        who.lower("rounds to wait", 1 if isinstance(who.conduct.arrives, Dice) else who[IS_DUE])


def join(scene: FullScene) -> None:
    """Brings in those who are due in this round."""
    stage = scene.stage
    for who in _latecomers(scene):
        arrives = who.conduct.arrives
        is_due: Number = who["called"]
        if isinstance(arrives, Dice):
            is_due = negation(who["rounds to wait"])
        elif isinstance(arrives, int) and not who.conduct.conjured:
            is_due = equals(stage.round, arrives)
        is_due = where(who[IS_DUE], negation(who["rounds to wait"]), is_due)
        with stage.when(equals(who["away"], WAITING) & is_due):
            who.set("away", PRESENT)
            stage.tell("joins", who)
            scene.happens("start", who)

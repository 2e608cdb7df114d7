"""The rules of a day that branches: what is played and who is there, gains, and going on after a defeat."""

from yarps_sim.combat import past
from yarps_sim.combat.checks import CHECKS_PASSED
from yarps_sim.combat.ending import AVOIDED, FAILED, NOBODY_STANDS, OUTCOME
from yarps_sim.combat.moment import COUNTED_IN
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.expressions import Expressions
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import ABSENT, gained_stat
from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, negation, truth, where

IS_PASSED_OVER = "is passed over"  # a stat of the fight, which the engine reads before it plays the encounter
LENGTH = "length"  # a stat of the fight: its rounds so far, if a later encounter asks


def holds_today(scene: FullScene, condition: Script, purpose: str) -> Number:
    """Tests an `only_if`."""
    with scene.stage.about(f"{purpose}/only if"):
        return truth(Expressions(scene, condition, None).number(condition.expression))


def leave_out_those_not_there(scene: FullScene) -> None:
    """Each `only_if` is tested once for its group. All are tested before anyone is left out."""
    stage, shape = scene.stage, scene.shape
    tested = [
        (group, cohort, holds_today(scene, cohort.conduct.only_if, group.label(group.first)))
        for group in shape.every_group
        for cohort in shape.cohorts_at[group.side][group.first]
        if cohort.conduct.only_if
    ]
    for group, cohort, is_there in tested:
        with stage.when(negation(is_there | stage.member(group.side, group.first)[COUNTED_IN])):
            for member in stage.members([group]):
                with member.as_one_of([cohort]) as who:
                    who.set("away", ABSENT)


def take_gains(scene: FullScene) -> None:
    """What a hero has lost stays lost, and a gain neither lifts, fells nor kills."""
    stage, mechanics = scene.stage, scene.mechanics
    for who in stage.members([group for group in scene.shape.groups[PARTY] if group.conduct.is_carried]):
        for name in mechanics.CARRIED:
            if not is_always(gained := who[gained_stat(f"full_{name}")], 0):
                who.set(name, who[name] + gained)
        full = f"full_{stage.life}"
        if scene.shape.follows and scene.shape.carries_full_life:
            who.set(full, who[full] + who[gained_stat(full)])
        life = who[stage.life] + who[gained_stat(full)]
        life = where(who[stage.life] > 0, maximum(life, 1), minimum(life, 0))
        who.set(stage.life, mechanics.life_after_a_gain(who, life))


def end_if_nobody_stands(scene: FullScene) -> None:
    """After a defeat, the rest may have lifted nobody. One who sits the encounter out, or comes late, does stand."""

    def stands(who: Who) -> Number:
        is_of_the_party = negation(who.is_absent) | who.by_conduct(lambda conduct: conduct.sits_out)
        fights = who.by_conduct(lambda conduct: not (conduct.conjured or conduct.bystander))
        return negation(who.down) & is_of_the_party & fights

    fight = scene.stage.fight
    with scene.when(equals(scene.stage.count(PARTY, stands), 0)):
        fight.set(NOBODY_STANDS, 1)
        fight.set(OUTCOME, 1 + FOES)


def day_goes_on(scene: FullScene) -> Number:
    """Whether the day goes on from an encounter that is over, even if the party has not won it."""
    fight, shape = scene.stage.fight, scene.shape
    if not shape.goes_on:
        return 0
    return negation(fight[NOBODY_STANDS] | (fight[FAILED] if shape.loses_is_of_the_file else 0))


def count_round(scene: FullScene, went_on: Number) -> None:
    if past.ROUNDS in dict(scene.shape.remembered) and scene.shape.is_fight:
        with scene.when(went_on):
            scene.stage.fight.set(LENGTH, scene.stage.round)


def remember(scene: FullScene, ending: Number) -> None:
    """Keeps what later conditions read of an encounter that is over. `ending` is its place in ENDINGS."""
    fight, shape = scene.stage.fight, scene.shape
    facts = {
        past.ENDING: 1 + ending,
        past.PLAYED: negation(fight[AVOIDED] | fight[NOBODY_STANDS]) if shape.is_fight or shape.hazard else 0,
        past.ROUNDS: fight[LENGTH],
        past.PASSES: fight[CHECKS_PASSED],
    }
    for kept, stat in shape.remembered:
        fight.set(stat, facts[kept])

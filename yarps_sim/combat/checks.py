"""The checks of an encounter: to avoid it, for surprise, and against a hazard."""

from fractions import Fraction

from yarps_sim.combat import past
from yarps_sim.combat.ending import FELL_SHORT
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.shape import PARTY, Hazard, PartyCheck
from yarps_sim.combat.stage import Who
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.tracing.values import Number, maximum, negation

CHECKS_PASSED = "checks passed"  # a stat of the fight, at a hazard whose passes count


def passes_test(scene: FullScene, test: PartyCheck | Fraction, name: str) -> Number:
    """Whether the party passes. If the hero who is named is not standing, the best of the others tries."""
    stage = scene.stage
    with stage.about(f"/{name}"):
        if isinstance(test, Fraction):
            passed: Number = test.numerator > stage.below(test.denominator, "chance")
            stage.tell("check", check=name, passed=passed)
            return passed
        who, found = scene.most_skilled(test)
        passed = scene.mechanics.passes(scene.scene, who, test) & found
        with stage.when(found):
            stage.tell("check", who, check=name, passed=passed)
        return passed


def face(scene: FullScene, hazard: Hazard) -> None:
    """One who falls makes no more tries. Where one checks for the party, another then takes over."""
    for _ in scene.stage.repeat(hazard.tries):
        _try_once(scene, hazard)
    scene.stage.fight.set(FELL_SHORT, scene.stage.fight[CHECKS_PASSED] < hazard.needs)


def _try_once(scene: FullScene, hazard: Hazard) -> None:
    stage, check = scene.stage, hazard.check
    party = [group for group in scene.shape.groups[PARTY] if not group.conduct.conjured]

    def fails(who: Who) -> Number:
        passed = scene.mechanics.passes(scene.scene, who, check)
        stage.tell("hazard", who, check=check.name, passed=passed)
        if hazard.needs or past.PASSES in dict(scene.shape.remembered):
            stage.fight.set(CHECKS_PASSED, stage.fight[CHECKS_PASSED] + passed)
        return negation(passed)

    def suffer(who: Who) -> None:
        if hazard.damage == NO_DICE:
            return
        damage = maximum(stage.roll(hazard.damage, "hazard"), 0)
        stage.tell("suffers", who, damage=damage, left=scene.life_told(who, -damage))
        scene.hurt(who, damage)

    if check.who == "each":
        for who in stage.members(party):
            with who.if_standing(), stage.when(fails(who)):
                suffer(who)
        return
    checker, found = scene.most_skilled(check)
    with stage.when(found), stage.when(fails(checker)):
        if hazard.harms_all:
            for who in stage.members(party):
                with who.if_standing():
                    suffer(who)
        else:
            suffer(checker)

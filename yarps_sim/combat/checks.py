"""The checks of an encounter: to avoid it, for surprise, and against a hazard."""

from fractions import Fraction

from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.shape import PARTY, Hazard, PartyCheck
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, maximum, negation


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
    stage, check = scene.stage, hazard.check
    party = [group for group in scene.shape.groups[PARTY] if not group.conduct.conjured]

    def fails(who: Who) -> Number:
        passed = scene.mechanics.passes(scene.scene, who, check)
        stage.tell("hazard", who, check=check.name, passed=passed)
        return negation(passed)

    def suffer(who: Who) -> None:
        damage = maximum(stage.roll(hazard.damage, "hazard"), 0)
        stage.tell("suffers", who, damage=damage, left=scene.life_told(who, -damage))
        scene.hurt(who, damage)

    if check.who == "each":
        for who in stage.members(party):
            with who.if_standing(), stage.when(fails(who)):
                suffer(who)
        return
    checker, found = scene.most_skilled(check) if check.who == "best" else scene.pick(PARTY, (check.who, "random"))
    with stage.when(found), stage.when(fails(checker)):
        if hazard.harms_all:
            for who in stage.members(party):
                with who.if_standing():
                    suffer(who)
        else:
            suffer(checker)

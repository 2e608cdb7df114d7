"""When a fight is over, and how it has ended."""

from yarps_sim.combat.scene.events import FullScene
from yarps_sim.tracing.values import Number, negation

OUTCOME = "outcome"  # a stat of the fight: 0 while it goes on, and then 1 more than PARTY, FOES or UNRESOLVED


def can_fight(scene: FullScene, side: int) -> Number:
    """A side is not beaten while someone stands, or is still to arrive."""
    if not scene.shape.size(side):
        return 0
    return (scene.stage.heads(side) > 0) | (scene.stage.count(side, lambda who: who.is_still_to_arrive) > 0)


def goes_on(scene: FullScene, *sides: int) -> Number:
    """Whether these sides can still fight. The outcome needs a look only if a retreat could have ended the fight."""
    going: Number = negation(scene.stage.fight[OUTCOME]) if scene.shape.has_retreat else 1
    for side in sides:
        going = going & can_fight(scene, side)
    return going

"""When a fight is over, and how it has ended."""

import ast
import math

from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.expressions import Expressions
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import GONE, retreat_stat, retreating_stat
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import Number, equals, is_always, negation, select, truth, where

OUTCOME = "outcome"  # a stat of the fight: 0 while it goes on, and then 1 more than PARTY, FOES or UNRESOLVED
MET, FAILED, AVOIDED = "objective met", "objective failed", "avoided"  # stats of the fight, which stay set
FELL_SHORT = "fell short"  # likewise: too few of a hazard's checks have passed
NOBODY_STANDS = "nobody stands"  # likewise: the party is still down from a defeat as the encounter begins
ROUND_IS_COMPLETE = "round is complete"  # a stat of the fight, from the end of a round until it is closed


def _is_counted(who: Who) -> Number:
    return who.by_conduct(lambda conduct: conduct.is_counted)


def _has_bystanders(scene: FullScene) -> bool:
    return any(conduct.bystander for conduct in scene.shape.conducts[PARTY])


def can_fight(scene: FullScene, side: int) -> Number:
    """A side is not beaten while someone stands, or is still to arrive. Bystanders do not count."""
    stage = scene.stage
    if not scene.shape.size(side):
        return 0

    def fights(who: Who) -> Number:
        return (who.standing | who.is_still_to_arrive) & who.by_conduct(lambda conduct: not conduct.bystander)

    if side == PARTY and _has_bystanders(scene):
        return stage.count(side, fights) > 0
    return (stage.heads(side) > 0) | (stage.count(side, lambda who: who.is_still_to_arrive) > 0)


def is_undecided(scene: FullScene) -> Number:
    fight = scene.stage.fight
    return negation(fight[OUTCOME] | fight[MET] | fight[FAILED]) if scene.shape.outcome_can_change else 1


def goes_on(scene: FullScene, *sides: int) -> Number:
    """Whether these sides can still fight. A bystander can stand on a side that cannot, so his is always looked at."""
    going = is_undecided(scene)
    for side in dict.fromkeys([*sides, PARTY] if _has_bystanders(scene) else sides):
        going = going & can_fight(scene, side)
    return going


def _holds(scene: FullScene, condition: Script | None, name: str, is_complete: Number) -> Number:
    """In a round that is not complete, `round` is the one before."""
    if condition is None:
        return 0

    def in_round(number: Number) -> Number:
        expressions = Expressions(scene, condition, None)
        expressions.names["round"] = scene.stage.variable(number)
        with scene.stage.about(f"/{name}"):
            return truth(expressions.number(condition.expression))

    reads_round = any(isinstance(node, ast.Name) and node.id.casefold() == "round" for node in condition.nodes)
    if is_always(is_complete, 1) or not reads_round:
        return in_round(scene.stage.round)
    return where(is_complete, in_round(scene.stage.round), in_round(scene.stage.round - 1))


def _test_objectives(scene: FullScene, is_complete: Number) -> None:
    stage, shape = scene.stage, scene.shape
    stage.fight.set(FAILED, _holds(scene, shape.loses, "loses", is_complete))
    if shape.wins:
        hero_stands = stage.count(PARTY, lambda who: who.standing & _is_counted(who)) > 0
        stage.fight.set(MET, _holds(scene, shape.wins, "wins", is_complete) & hero_stands)


def complete_round(scene: FullScene) -> None:
    """Tests `wins` and `loses` once everyone has acted, and before anyone flees."""
    if scene.shape.wins or scene.shape.loses:
        _test_objectives(scene, 1)
        scene.stage.fight.set(ROUND_IS_COMPLETE, 1)


def test_objectives_again(scene: FullScene) -> None:
    """Tests `wins` and `loses` once those who flee at the end of a round have gone."""
    if scene.shape.wins or scene.shape.loses:
        _test_objectives(scene, 1)


def _retreats(scene: FullScene, side: int) -> Number:
    stage, shares = scene.stage, scene.shape.retreat[side]
    if not any(shares):
        return 0
    size = sum(group.count for group in scene.shape.groups[side] if group.conduct.is_counted)
    arrived = size - stage.count(side, lambda who: (who.is_awaited | who.is_absent) & _is_counted(who))
    limits = [
        max(1, math.ceil(share * count - 1e-9)) if share else size + 1 for share in shares for count in range(size + 1)
    ]
    limit = select(limits, arrived + stage.fight[retreat_stat(side)] * (size + 1))
    return stage.count(side, lambda who: who.down & negation(who.is_absent) & _is_counted(who)) >= limit


def _has_failed(scene: FullScene) -> Number:
    return scene.stage.fight[FAILED] | scene.stage.fight[FELL_SHORT]


def settle_outcome(scene: FullScene) -> None:
    """Gives the fight its outcome, if it is over. The engine also runs this on fights that already have one."""
    stage, shape = scene.stage, scene.shape
    beaten = [negation(can_fight(scene, side)) for side in (PARTY, FOES)]
    if not shape.is_fight:
        # An encounter that is skipped is lost only by a party that an earlier one has beaten.
        beaten[PARTY] = beaten[PARTY] if shape.hazard else stage.fight[NOBODY_STANDS]
        beaten[FOES] = negation(beaten[PARTY])
    fighting = negation(beaten[PARTY] | beaten[FOES])
    retreating = [fighting & _retreats(scene, side) for side in (PARTY, FOES)]
    party, foes = (beaten[side] | retreating[side] for side in (PARTY, FOES))
    outcome = foes * (1 + PARTY) + party * (1 + FOES)  # both together make UNRESOLVED
    for side in (PARTY, FOES) if shape.words & {"fled", "beaten"} else ():
        with stage.when(is_undecided(scene) & retreating[side]):
            stage.fight.set(retreating_stat(side), 1)
    if shape.wins or shape.loses:
        with stage.when(is_undecided(scene) & (party | foes)):
            _test_objectives(scene, stage.fight[ROUND_IS_COMPLETE] if shape.is_fight else 1)
        stage.fight.set(ROUND_IS_COMPLETE, 0)
    outcome = where(_has_failed(scene), 1 + FOES, where(stage.fight[MET], 1 + PARTY, outcome))
    stage.effect(Op.ASSIGN, (outcome,), (stage.fight.side, OUTCOME))


def avoid(scene: FullScene) -> None:
    """Ends the encounter before it begins. That is a win, unless the file's own `loses` holds."""
    fight, shape = scene.stage.fight, scene.shape
    fails = _holds(scene, shape.loses if shape.loses_is_of_the_file else None, "loses", 1)
    fight.set(AVOIDED, 1)
    fight.set(FAILED, fails)
    fight.set(MET, negation(fails))
    fight.set(OUTCOME, where(fails, 1 + FOES, 1 + PARTY))


def has_fled(scene: FullScene, side: int) -> Number:
    """Whether the side has lost by retreating, or has been beaten after one who counts had fled."""
    stage, fight = scene.stage, scene.stage.fight
    if not scene.shape.is_fight:
        return 0
    retreated = can_fight(scene, side) if any(scene.shape.retreat[side]) else 0
    any_left = stage.count(side, lambda who: equals(who["away"], GONE) & _is_counted(who)) > 0
    return (retreated | any_left) & equals(fight[OUTCOME], 2 - side) & negation(fight[MET] | fight[FAILED])


def got_away(scene: FullScene, name: str) -> Number:
    """Whether the party has won without its objective, and a foe of that name has left or retreated."""
    stage = scene.stage
    is_free = stage.count(FOES, lambda who: who.named(name) & (who.standing | equals(who["away"], GONE))) > 0
    return is_free & equals(stage.fight[OUTCOME], 1 + PARTY) & negation(stage.fight[MET])


def objectives(scene: FullScene) -> dict[str, Number]:
    """Whether a fight that is over has each of these endings. To get through a hazard is to meet its objective."""
    fight = scene.stage.fight
    is_met = (fight[MET] if scene.shape.is_fight else 1) & equals(fight[OUTCOME], 1 + PARTY)
    return {"objective_met": is_met, "objective_failed": _has_failed(scene)}

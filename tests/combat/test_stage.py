import yarps_sim as ys
from yarps_sim.combat.knowledge import Fact, Knowledge
from yarps_sim.combat.stage import Stage
from yarps_sim.tracing.values import bounds, where


def test_a_sum_over_a_side_is_not_taken_for_certain_when_it_depends_on_the_fight():
    orcs = {"Orc": {"attack": "D6", "hit_points": 5, "count": 3}}
    (combat,) = ys.load({"system": "erp", "party": orcs, "foes": orcs}).schedule
    stage = Stage(combat.shape, Knowledge(combat, {(Fact.CHANGES, (0, "toughness")): True}), lambda kind: False)
    assert bounds(stage.count(0, lambda who: where(who.standing, 5, 2))) == (6, 15)
    assert stage.count(0, lambda who: who.by_place([1, 2, 4])) == 7

from collections import Counter

import pytest

import yarps_sim as ys
from yarps_sim.questions import playtest_fights
from yarps_sim.questions.playtest_fights import OWN, Fight, draw, made_up
from yarps_sim.running.work import Work


def foe_toughness(scenario):
    return [group.sheet.figures["toughness"] for path, group in scenario.groups() if path[0] == "foes"]


def test_a_made_up_duel_is_not_evened_by_making_a_weak_rival_very_tough(monkeypatch):
    """Such a rival made stun, given to both, look 22 points better for the hero."""
    work = Work(workers=1)
    rules = work.ruleset("eldritch")
    monkeypatch.setattr(type(rules.game.maker), "oppositions", ("duels",))
    monkeypatch.setattr(playtest_fights, "TUNING_RUNS", 100)
    fights = made_up(work, rules, 6)
    assert len(fights) == 6
    for fight in fights:
        (written,), (tuned,) = foe_toughness(fight.written), foe_toughness(fight.at(fight.notches))
        assert 0.75 <= tuned / written <= 1.3


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_any_role_can_lead_the_first_fights_and_a_whole_cycle_is_even(system):
    def leader(seed, number):
        work = Work(seed=seed)
        fight = draw(work, work.ruleset(system), number)
        return next(iter(fight.roles)), fight.opposition, fight.points

    maker = Work().ruleset(system).game.maker
    assert {leader(seed, 0)[0] for seed in range(25)} == set(maker.roles)
    cycle = [leader(1, number) for number in range(len(maker.roles) * len(maker.oppositions))]
    assert {role for role, *_ in cycle[:10]} == set(maker.roles)
    assert set(Counter((role, opposition) for role, opposition, _ in cycle).values()) == {1}
    assert len({(role, points) for role, _, points in cycle}) == len(maker.roles) * len(maker.budgets)


def test_rolled_hit_points_are_still_rolled_when_they_are_tuned():
    fight = Fight(ys.load("orcs").set({"foes.Orc.hit_points": "4D8"}), OWN, None, {}, 1)
    (orc,) = fight.at(12).encounters[0].sides[1]
    assert orc.sheet.conduct.rolled_life.bounds == (8, 64)

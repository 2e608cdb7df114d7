from collections import Counter

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.many_fights import fights as many_fights
from yarps_sim.questions.shared.many_fights.fights import AS_WRITTEN, OWN, FoeStrength, TunedFight, draw, made_up, tune
from yarps_sim.sampling.work import Work


def foe_toughness(scenario):
    return [group.sheet.figures["toughness"] for path, group in scenario.groups() if path[0] == "foes"]


def test_a_made_up_duel_is_not_evened_by_making_a_weak_rival_very_tough(monkeypatch):
    """Such a rival made stun, given to both, look 22 points better for the hero."""
    work = Work(workers=1)
    rules = work.ruleset("eldritch")
    monkeypatch.setattr(type(rules.game.maker), "oppositions", ("duels",))
    monkeypatch.setattr(many_fights, "TUNING_RUNS", 100)
    fights = made_up(work, rules, 6)
    assert len(fights) == 6
    for fight in fights:
        (written,), (tuned,) = foe_toughness(fight.written), foe_toughness(fight.at(fight.setting))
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
    fight = TunedFight(ys.load("orcs").set({"foes.Orc.hit_points": "4D8"}), OWN, None, {}, 1)
    (orc,) = fight.at(FoeStrength(notches=12)).encounters[0].sides[1]
    assert orc.sheet.conduct.rolled_life.bounds == (8, 64)


def own_fight(scenario):
    return TunedFight(ys.load(scenario), OWN, None, {}, 1)


def counts(scenario):
    return [str(group.sheet.entry.count) for path, group in scenario.groups() if path[0] != "party"]


@pytest.mark.parametrize("orcs", [1, 3, 30])
def test_a_lopsided_fight_is_brought_near_by_the_number_of_foes(orcs):
    fight = own_fight(ys.load("orcs").set({"foes.Orc.count": orcs}))
    tune(Work(workers=1), [fight])
    tuned = fight.at(fight.setting)
    assert fight.is_tuned and 7 <= int(counts(tuned)[0]) <= 10
    assert 0.75 <= foe_toughness(tuned)[0] / foe_toughness(fight.written)[0] <= 1.3


def test_a_duel_stays_a_duel_if_it_can_and_a_hopeless_fight_stays_as_written():
    duel, hopeless = own_fight("duel"), own_fight(ys.load("mirror").set({"foes.Rival.toughness": 200}))
    tune(Work(workers=1), [duel, hopeless])
    assert duel.is_tuned and duel.setting.more_foes == 0
    assert not hopeless.is_tuned and hopeless.setting == AS_WRITTEN


def test_numbers_change_in_proportion_and_spare_the_chief_and_anyone_who_is_named():
    orc = {"attack": "D6", "hit_points": 9}
    foes = {
        "Chief": orc | {"flees": 'who("Orc 3").down'},
        "Orc": orc | {"count": 4},
        "Rat": orc | {"count": "D2+6"},
    }
    fight = own_fight({"system": "eldritch", "party": {"Mira": orc}, "foes": foes})
    assert counts(fight.at(FoeStrength(6))) == ["1", "6", "D2+10"]
    assert counts(fight.at(FoeStrength(-50))) == ["1", "3", "D2"]
    assert counts(fight.at(FoeStrength(6), fight.written.set({"foes.Rat.count": 0}))) == ["1", "6", "0"]


@pytest.mark.parametrize(("system", "danger"), [("eldritch", "hard"), ("yarps", "moderate")])
def test_fights_are_tuned_to_the_label_that_fight_gives(system, danger):
    test = ys.playtest(system, "rules.line_holds=3", fights=10, danger=danger, runs=100, workers=1)
    labels = [ys.fight(scenario, runs=1000, workers=1).danger for scenario in test.scenarios]
    assert len(labels) >= 7 and labels.count(danger) >= len(labels) - 1
    assert f"tuned to be {danger}" in test.to_markdown() and test.to_dict()["danger"] == danger
    assert danger == "hard" or "No made-up duel" in test.to_markdown()


def test_a_rule_reaches_tuned_foes_once():
    rival = own_fight("mirror").under(FoeStrength(notches=12), [{"rules.pools.toughness": 7}])
    assert foe_toughness(rival[1]) == [14]
    orcs = own_fight("orcs").under(FoeStrength(2, 12), [{"rules.hit_points_scale": 0.5}, {"foes.Orc.hit_points": 7}])
    assert [foe_toughness(one) for one in orcs] == [[40], [20], [14]]
    assert len({counts(one)[0] for one in orcs}) == 1


def test_a_scale_in_the_old_rules_is_not_counted_twice_by_the_tuning():
    wounded = {"rules.hit_points_scale": 0.5, "foes.Orc.start.hit_points": 10}
    (orc,) = own_fight(ys.load("orcs").set(wounded)).at(FoeStrength(notches=12)).encounters[0].sides[1]
    assert (orc.sheet.full["toughness"], orc.sheet.start["toughness"]) == (20, 10)

import json
from collections import Counter

import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.many_fights import tuned_fight
from yarps_sim.questions.shared.many_fights.fights import _plan_with, draw, made_up, tune
from yarps_sim.questions.shared.many_fights.tuned_fight import AS_WRITTEN, OWN, FoeStrength, TunedFight, as_a_day
from yarps_sim.questions.shared.many_fights.versions import Extra, play
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.work import Work


def foe_toughness(scenario):
    return [group.sheet.figures["toughness"] for path, group in scenario.groups() if path[0] == "foes"]


def test_a_made_up_duel_is_not_evened_by_making_a_weak_rival_very_tough(monkeypatch):
    """Such a rival made stun, given to both, look 22 points better for the hero."""
    work = Work(workers=1)
    rules = work.ruleset("eldritch")
    monkeypatch.setattr(type(rules.game.maker), "oppositions", ("duels",))
    monkeypatch.setattr(tuned_fight, "TUNING_RUNS", 200)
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


def drawn(system, opposition):
    work = Work(workers=1)
    rules = work.ruleset(system)
    return draw(work, rules, rules.game.maker.oppositions.index(opposition))


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_a_horde_is_tuned_to_between_12_and_20(system):
    horde = drawn(system, "hordes")
    tune(Work(workers=1), [horde])
    sizes = {sum(map(int, counts(horde.at(setting)))) for setting in horde.tried}
    assert (min(sizes), max(sizes)) == (12, 20)


def test_a_day_has_three_fights_and_no_rest_and_counts_the_rounds_of_one():
    day = drawn("eldritch", "days")
    assert [encounter.rest for encounter in day.written.encounters] == [None, {}, {}]
    day.written = day.written.set({"foes.*.attack": "0", "foes.*.hit_points": 1})  # so that every day has all three
    day.tried[AS_WRITTEN], day.stays_as_written = None, True
    (outcome,) = play(Work(workers=1), [day], [], 200, Extra.NOTHING)
    whole = ys.fight(day.written, runs=1000, workers=1).rounds.mean.value
    assert outcome.old.tuned.measure("rounds").value == pytest.approx(whole / 3, rel=0.05)


def test_any_variant_that_suits_a_fight_suits_a_day(tmp_path):
    (file := tmp_path / "more.toml").write_text('distance = 1\n[foes.Rat]\nattack = "D4"\nhit_points = 3')
    day = drawn("eldritch", "days")
    for change in ({"foes.Rat": {"attack": "D4", "hit_points": 3}, "distance": 1}, file):
        for encounter in day.under(FoeStrength(notches=2), [change])[1].encounters:
            assert encounter.sides[1][-1].name == "Rat" and encounter.circumstances.distance == 1


@pytest.mark.parametrize("danger", ["hard", "close"])
def test_a_fight_that_is_only_easier_is_no_shorter_once_it_is_retuned(danger):
    variants = {"easier": {"rules.hit_points_scale": 0.6}, "quicker": {"rules.threat_bonus": 3}}
    easier, quicker = ys.playtest("eldritch", variants, "orcs", fights=0, danger=danger, runs=1000, workers=1).variants
    assert easier.difference["rounds"].value < -1.2 and abs(easier.difference["retuned_rounds"].value) < 0.3
    assert quicker.difference["retuned_rounds"].high < -1


@pytest.mark.parametrize("is_a_day", [False, True])
def test_a_plan_that_is_remembered_by_its_changes_plays_as_it_did(is_a_day):
    scenario = ys.load("coven")
    if is_a_day:
        scenario = ys.load(as_a_day({"Only": scenario.to_dict()}))
    (found,) = planned(Work(workers=1), [scenario])
    recalled = _plan_with(scenario, json.loads(json.dumps(found.plan.changes)))
    assert found.plan.changes and scenario.following(recalled).schedule == found.schedule

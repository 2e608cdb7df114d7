import itertools
import json
import shlex
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from fake_sampler import fake_fights

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.questions.balance.goals import read_aims
from yarps_sim.questions.balance.knobs import KnobTurn, read_knobs
from yarps_sim.questions.balance.measures import largest_shift
from yarps_sim.questions.balance.search import LIKELY, SURE, Candidate, are_alike, best_of
from yarps_sim.results.drawing import picture

HERO = {"abilities": ["Melee D8 > Axes D6", "Endurance D8"], "weapon": "axe", "armour": "leather", "count": 2}
ORC = {"attack": "2D6+1", "hit_points": 20, "armour": "hide", "count": 4}
SCALE, THREAT, DEATH = "rules.hit_points_scale", "rules.threat_bonus", "rules.death_margin"
ARMOUR, IDLE = "rules.armour_bonus", "rules.weapons.mace.harm"


def skirmish(**orc):
    return ys.load({"system": "eldritch", "title": "Skirmish", "party": {"Hero": HERO}, "foes": {"Orc": ORC | orc}})


@cache
def even(*settings):
    """A skirmish that is so even under those rules that `balance` plays it as it is."""
    fights = [skirmish(hit_points=life).set(dict(settings)) for life in range(21, 31)]
    return min(fights, key=lambda fight: abs(ys.fight(fight, runs=500, workers=1).defeat.value - 0.5))


def alone(fight=None, runs=2000, **arguments):
    return ys.balance("eldritch", fight or even(), fights=0, danger="close", runs=runs, workers=1, **arguments)


def figures(result):
    return {name: result.measure(name).value for name in ("rounds", "party", "any_down", "any_death")}


@pytest.mark.parametrize(
    ("goal", "slack"),
    [
        ("rounds<=-1, party>=-8%, party<=+8%", lambda d: min((-1 - d["rounds"]) / 10, 0.08 - abs(d["party"]))),
        ("rounds>=+1, any_down<=-15%", lambda d: min((d["rounds"] - 1) / 10, -0.15 - d["any_down"])),
    ],
)
def test_the_search_finds_what_a_full_grid_does(goal, slack):
    grid = {THREAT: [-2, -1, 0, 1, 2], ARMOUR: [-2, -1, 0, 1, 2], SCALE: [0.6, 0.8, 1, 1.2, 1.4]}
    answer = alone(vary=grid, goal=goal, runs=8000)
    cells = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    played = [figures(cell.result) for cell in ys.sweep(even(), grid, runs=4000, seed=7, workers=1).cells]
    old = played[len(cells) // 2]
    slacks = [slack({name: one[name] - old[name] for name in old}) for one in played]

    def size(cell):
        steps = [abs(grid[path].index(value) - 2) for path, value in cell.items()]
        return sum(map(bool, steps)), sum(steps)

    assert answer.searched.sets < len(cells) / 4
    first = answer.suggestions[0]
    assert first.status == "kept"
    assert size(first.changes) <= min(size(cell) for cell, room in zip(cells, slacks, strict=True) if room > 0.025)
    for suggestion in answer.suggestions:
        room = slacks[cells.index(cells[len(cells) // 2] | suggestion.changes)]
        assert suggestion.status != "kept" or room > -0.01


def test_two_planted_changes_are_found_among_all_the_games_knobs():
    planted = {SCALE: 1.25, DEATH: "Endurance/2"}
    fight = even(*planted.items())
    old = figures(ys.fight(fight, set={SCALE: 1, DEATH: "Endurance"}, runs=20_000, seed=5, workers=1))
    room = {"rounds": 0.12, "party": 0.03, "any_down": 0.04, "any_death": 0.009}
    goals = [f"{name}{test}{old[name] + way * room[name]:.3f}" for name in old for test, way in ((">=", -1), ("<=", 1))]
    first = alone(fight, goal=goals, set=planted, runs=8000).suggestions[0]
    assert first.status == "kept" and first.changes == {SCALE: 1, DEATH: "2*(Endurance/2)"}


@cache
def drivers():
    return alone(vary={SCALE: "0.6,1.4", THREAT: "-2,2", DEATH: "2,30", IDLE: [5]}, runs=4000)


def test_without_a_goal_the_knobs_are_ranked_by_what_they_really_do():
    found = drivers().to_dict()
    assert found["ranked"]["rounds"][2:] == [DEATH, IDLE] and found["ranked"]["any_death"][0] == DEATH
    assert found["suggestions"] == [] and set(found["ranked"]) == {*figures(ys.fight("duel")), "swinginess"}
    (effect, _), (idle,) = found["knobs"][0]["effects"], found["knobs"][3]["effects"]
    compared = ys.compare(even(), {SCALE: 0.6}, runs=20_000, seed=9, workers=1).variants[0].difference
    for name in ("rounds", "party", "any_death"):
        assert effect["difference"][name]["value"] == pytest.approx(compared[name].value, rel=0.08)
    assert idle["shown"] == [] and idle["difference"]["rounds"] == {"value": 0, "low": 0, "high": 0}


def test_a_pair_is_named_only_if_it_does_not_add_up():
    answer = ys.balance(
        "yarps",
        "bandits",
        vary=["rules.hits_to_down=3", "rules.wounds=false,true", "rules.budget=60"],
        fights=0,
        danger="close",
        workers=1,
    )
    # Wounds do nothing while one hit is enough.
    assert answer.effects[1].shown == ()
    assert {tuple(one["changes"]) for one in answer.to_dict()["interactions"]} == {
        ("rules.hits_to_down", "rules.wounds")
    }
    assert "Hits to down at 3 with wounds on" in answer.to_markdown()


def test_the_chart_is_a_tornado_and_the_frames_are_tidy():
    chart = drivers().chart()
    reach = [max(abs(one.value) for one in chart.estimates[row : row + 2]) for row in range(0, len(chart.labels), 2)]
    assert reach == sorted(reach, reverse=True) and chart.estimates[0].value < 0 < chart.estimates[1].value
    assert picture(chart, drivers().footer).startswith(b"\x89PNG")
    frame = drivers().to_frame().query("measure == 'any_death' and rank == 1")
    assert set(frame.knob) == {DEATH} and len(drivers().to_frame("interactions")) == len(drivers().interactions)


def test_goals_that_conflict_give_the_trade_offs():
    answer = alone(vary={SCALE: "0.6,0.8,1.2,1.4"}, goal=["party>=+10%", "any_down>=+5%"])
    found = answer.to_dict()["suggestions"]
    assert {one["status"] for one in found} == {"broken"}
    assert {(one["changes"][SCALE] < 1, *one["gives_way"]) for one in found} == {
        (True, "any_down>=+5%"),
        (False, "party>=+10%"),
    }
    assert answer.verdict[0].startswith("No change") and f"gives way on {found[0]['gives_way'][0]}" in answer.verdict[0]


def test_a_figure_at_its_limit_is_too_close_to_call_and_rules_that_keep_the_goal_are_left():
    level = alone(vary={SCALE: [0.8]}, goal="party>=+1%").suggestions[0].result["party"].value
    close = alone(vary={SCALE: [0.8]}, goal=f"party>={level:.2%}")
    assert close.suggestions[0].status == "too close to call" and "too close to call" in close.to_markdown()
    kept = alone(vary={SCALE: [0.8]}, goal="rounds<=50, any_death<=+0%")
    assert kept.verdict[0].startswith("No change is needed") and not kept.suggestions and kept.effects


def test_a_goal_on_a_level_is_judged_on_the_scenarios_as_written():
    asked = {"fights": 0, "vary": f"{THREAT}=-1..2", "workers": 1}
    answer = ys.balance("eldritch", "ambush", goal="any_death<=10%", **asked)
    first = answer.suggestions[0]
    pasted = ys.fight("ambush", set=first.changes, runs=10_000, workers=1).any_death.value
    assert first.status == "broken" and first.result["any_death"].value == pytest.approx(pasted, abs=0.04)
    assert answer.to_dict()["as_written"] and "retuned" not in answer.to_markdown()
    of_a_change = ys.balance("eldritch", "ambush", goal="rounds<=-0.3", runs=200, **asked)
    for text in (of_a_change.verdict[0], of_a_change.to_toml(), *of_a_change.essentials()):
        assert "Ambush at the ford was retuned to be hard, with Orc ×" in text


@pytest.mark.parametrize("goal", ["any_death<=35%", "any_death<=35%, rounds<=-0.3"])
def test_a_scenario_that_breaks_a_limit_which_the_mean_keeps_is_named(goal):
    answer = alone(["ambush", "orcs"], vary={THREAT: [1]}, goal=goal, runs=500)
    assert (answer.suggestions[0] if answer.suggestions else answer).status == "kept"
    assert "Taken alone, any_death<=35% is broken in Ambush at the ford (" in repr(answer)


def test_a_stalemate_is_no_way_to_a_longer_fight():
    grid = {ARMOUR: [20], THREAT: [-1]}
    for goal in ("rounds>=+0.3", "rounds>=+20"):
        assert [one.changes for one in alone(vary=grid, goal=goal, runs=200).suggestions] == [{THREAT: -1}]
    assert alone(vary=grid, goal="rounds>=+20, unresolved<=100%", runs=200).suggestions[0].changes == {ARMOUR: 20}


def test_a_scenario_that_goes_against_the_rest_is_named():
    """Better axes help the heroes who carry them, and hurt those who face them."""
    foes = {"Raider": HERO | {"armour": "chain"}}
    raid = {"system": "eldritch", "title": "Raid", "party": {"Hero": ORC}, "foes": foes}
    others = [even().overlay({"title": title}) for title in "ABC"]
    answer = alone([*others, raid], vary="rules.weapons.axe.harm=5", goal="rounds<=-0.1", runs=500)
    dissent = [one for one in answer.to_dict()["suggestions"][0]["against_the_rest"] if one["measure"] == "party"]
    assert [(one["where"], one["difference"]["high"] < 0) for one in dissent] == [("in Raid", True)]
    assert "In Raid it goes against the rest" in answer.to_markdown()


@cache
def whole_game():
    """Few roles and oppositions, so that few fights can tell the builds apart. It notes what each play met."""
    from yarps_sim.questions.shared.many_fights import versions

    maker, met, played = game_called("eldritch").maker, [], versions.played

    def noting(work, laps, **options):
        laps = list(laps)
        met.append({(lap.runners[0].schedule, lap.seed) for lap in laps})
        return played(work, laps, **options)

    roles = {role: maker.roles[role] for role in ("axeman", "swordsman")}
    vary = {"rules.weapons.axe.harm": [7], SCALE: [0.7]}
    with patch.multiple(type(maker), roles=roles, oppositions=("bosses",)), patch.object(versions, "played", noting):
        goal = "party>=+8%, build_shift<=15%"
        return ys.balance("eldritch", vary=vary, goal=goal, fights=14, danger="close", runs=300, workers=1), met


def test_a_change_that_favours_one_build_is_passed_over():
    answer, _ = whole_game()
    assert answer.effects[0].difference["party"].value > 0.08
    assert answer.suggestions[0].changes == {SCALE: 0.7} and len(answer.suggestions) == 1
    assert answer.suggestions[0].result["build_shift"].value < 0.1


def test_it_reports_on_other_fights_and_dice_than_it_searched():
    answer, (search, report) = whole_game()
    assert len(report) == 2 * len(answer.fights)  # each is also played with an edge, for swinginess
    for part in (0, 1):
        assert {one[part] for one in search}.isdisjoint(one[part] for one in report)


def test_the_interval_of_the_largest_shift_holds_it():
    dice = np.random.default_rng(1)
    for truth in ([0] * 6, [3, 0, 0, 0, 0, -3], [9, -2, -2, -2, -2, -1]):
        draws = dice.normal(truth, 1, (500, 6))
        shifts = [largest_shift([ys.Estimate(gap, gap - 1.96, gap + 1.96) for gap in gaps]) for gaps in draws]
        assert np.mean([shift.low <= max(truth) <= shift.high for shift in shifts]) > 0.925


def test_sets_differ_by_their_knobs_and_directions():
    a, b, c, d = (KnobTurn(path, 1, 0, 0.5) for path in "abcd")
    assert are_alike((a,), (KnobTurn("a", 2, 0, 1), b)) and are_alike((a, b, c), (a, b, d))
    assert not are_alike((a, b), (a, c)) and not are_alike((a,), (KnobTurn("a", -1, 0, -1),))


def test_one_change_with_different_trimmings_is_one_suggestion():
    a, b, c, d = (KnobTurn(path, 1, 0, 0.5) for path in "abcd")
    sure = [Candidate(turns, SURE, 0, ()) for turns in ((a, b), (a, c), (c, d))]
    assert best_of(sure) == sure
    assert best_of([*sure, Candidate((a,), LIKELY, 0.1, ())]) == [sure[0], sure[2]]


def test_a_sign_makes_a_goal_a_change():
    aims = read_aims(["any_death<=+0%", "party>=−3%, rounds<=-1", "rounds<=5", "Build shift<5%"])
    assert [(aim.measure, aim.is_change, aim.condition.level) for aim in aims] == [
        ("any_death", True, 0),
        ("party", True, -0.03),
        ("rounds", True, -1),
        ("rounds", False, 5),
        ("build_shift", False, 0.05),
    ]


def test_a_change_is_measured_from_the_rules_in_force():
    rules = ys.load({"system": "eldritch", "rules": {"threat_bonus": 2, "cleave": True}}).ruleset
    given = [f"{THREAT}=0..3", "rules.cleave=false,true", "rules.armour.chain=D6..D12", "rules.bleeding.amount=1,2"]
    assert [{turn.value: turn.size for turn in knob.turns} for knob in read_knobs(given, rules)] == [
        {0: -1, 1: -0.5, 3: 0.5},
        {False: -1},
        {"D6": -0.5, "D10": 0.5, "D12": 1},
        {1: 0.5, 2: 1},
    ]


def test_the_file_and_the_line_give_the_suggested_game(yarps):
    Path("mine.toml").write_text(even().to_toml())
    line = "eldritch mine.toml --fights 0 --danger close --runs 2000 --set rules.cleave=true -o rules.toml --json"
    arguments = ["balance", *line.split(), "--vary", f"{DEATH}=Endurance,2*Endurance + 4", "--goal", "any_death<=-1%"]
    (first,) = json.loads(yarps(*arguments).out)["suggestions"]
    assert first["status"] == "kept" and set(first["result"]) >= {"rounds", "party", "swinginess", "build_shift"}
    assert even().overlay("rules.toml").schedule == even().set({"rules.cleave": True, **first["changes"]}).schedule
    assert shlex.split(first["line"]) == ["--set", f"{DEATH}=2*Endurance + 4"]
    again = yarps(*arguments)
    assert again.code and "--force" in again.out + again.err
    assert "--goal" in yarps("balance", "yarps", "-o", "other.toml").err


def test_a_study_can_ask_it_and_be_verified(tmp_path):
    knobs = {"rules.hits_to_down": [1, 2], "rules.attack_bonus": [-1, 0]}
    asked = {"system": "yarps", "vary": knobs, "scenarios": ["bandits"], "fights": 0, "danger": "moderate"}
    sections = {"a": {"command": "balance", **asked}, "b": {"command": "balance", "goal": ["rounds>=+0.3"], **asked}}
    report = ys.report({"runs": 100, "sections": sections}, tmp_path / "out.html", workers=1)
    assert report.sections["b"]["suggestions"][0]["changes"]["rules.hits_to_down"] == 2
    assert report.sections["a"]["danger"] == "moderate" and ys.verify(tmp_path / "out.html", workers=1).holds


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"goal": "rounds=5"}, "two limits"),
        ({"goal": "swinginess<=10%"}, "Give it a sign"),
        ({"goal": "build_shift<=-1%"}, "never below 0"),
        ({"goal": "build_shift<=5%", "fights": 12}, "39 or more"),
        ({"goal": "role_gap<=20%", "fights": 0, "scenarios": "orcs"}, "made-up fights"),
        ({"goal": "party>=-3"}, "not from 0 to 1"),
        ({"goal": "rounds>=+-1"}, "two signs"),
        ({"goal": "deths<=1%"}, "unknown measure"),
        ({"vary": "foes.*.count=1..3"}, "starts with `rules.`"),
        ({"vary": "rules.threat_bonsu=1..3"}, "threat_bonus"),
        ({"vary": f"{SCALE}=0,2"}, "from 0.1 to 10"),
        ({"vary": f"{THREAT}=0"}, "present value"),
        ({"vary": f"{THREAT}=0..100"}, "100 values"),
        ({"vary": ["rules.bleeding=true", "rules.bleeding.amount=2"]}, "varied twice"),
        ({"vary": [f"rules.x{number}=1" for number in range(21)]}, "at most 20"),
        ({"fights": 2000}, "25,000"),
        ({"changes": 6}, "changes"),
        ({"danger": "deadly"}, "moderate"),
        ({"scenarios": "duel"}, "not a scenario of Eldritch"),
    ],
)
def test_bad_input_is_refused_before_any_fight_is_tuned(monkeypatch, arguments, message):
    monkeypatch.delattr("yarps_sim.questions.shared.many_fights.fights.tune")
    with pytest.raises(ys.InputError, match=message):
        ys.balance("eldritch", **arguments)


def test_a_change_that_only_just_keeps_the_goal_gives_way_to_one_that_clearly_does(monkeypatch):
    """On the search's dice the smaller change is just within the limit, and on any others just past it."""
    fight = skirmish()
    defeats = {fight.set({THREAT: bonus}).schedule: chance for bonus, chance in ((0, 0.5), (1, 0.205), (2, 0.1))}
    lucky = fight.set({THREAT: 1}).schedule
    fake_fights(monkeypatch, lambda one, seed: 0.19 if one == lucky and seed != 1 else defeats.get(one, 0.5))
    answer = alone(fight, vary={THREAT: [1, 2]}, goal="defeat<=20%")
    assert (answer.suggestions[0].changes, answer.suggestions[0].status) == ({THREAT: 2}, "kept")


def test_a_goal_on_retuned_rounds_is_not_kept_by_making_the_fights_easier():
    vary = {SCALE: [0.6], THREAT: [3]}
    assert alone(vary=vary, goal="rounds<=-1, party>=+20%", runs=500).suggestions[0].changes == {SCALE: 0.6}
    (first,) = alone(vary=vary, goal="retuned_rounds<=-0.7", runs=500).suggestions
    assert (first.changes, first.status) == ({THREAT: 3}, "kept")


def test_a_suggestion_is_planned_afresh_so_that_its_line_gives_its_figures():
    asked = {"fights": 0, "vary": {"rules.power_bonus": [6]}, "runs": 2000, "workers": 1}
    (first,) = ys.balance("eldritch", "coven", goal="party>=99.9%", **asked).suggestions
    pasted = ys.fight("coven", set=first.changes, runs=4000, workers=1)
    assert pasted.scenario.plan.changes != ys.fight("coven", runs=100, workers=1).scenario.plan.changes
    for name in ("party", "any_down", "rounds"):
        assert abs(first.result[name].value - pasted.measure(name).value) < 2 * first.result[name].half_width


def test_a_fight_that_stays_harmless_has_its_own_rounds_as_its_retuned_ones():
    harmless = skirmish(count=1, attack="D2", hit_points=60)
    (first,) = alone(harmless, vary={THREAT: [1]}, goal="retuned_rounds<=1", runs=200).suggestions
    assert first.difference["retuned_rounds"] == first.difference["rounds"] and first.status == "broken"


def test_retuned_rounds_leave_out_none_of_the_scenarios_and_a_goal_that_is_unknown_is_not_called_close():
    harmless_before = skirmish(count=8, attack="1", hit_points=60).set({"party.Hero.armour": "5"})
    fights = [even(), even(), even(), harmless_before]
    answer = alone(fights, vary={THREAT: [8]}, goal="retuned_rounds<=1", runs=200)
    assert answer.suggestions[0].result["retuned_rounds"] is None
    assert answer.verdict[0].startswith("These fights cannot tell whether") and "would narrow" not in repr(answer)


def test_the_level_of_retuned_rounds_is_the_old_level_and_the_change_though_a_fight_cannot_be_retuned():
    def but_for_the_longest(work, outcomes, changes):
        for outcome in sorted(outcomes, key=lambda one: one.old.tuned.measure("rounds").value)[:-2]:
            outcome.new[0].difference["retuned_rounds"] = outcome.new[0].difference["rounds"]

    with patch("yarps_sim.questions.balance.question.add_retuned_rounds", but_for_the_longest):
        asked = {"vary": {"rules.hits_to_down": [2]}, "goal": "rounds>=+0.1", "danger": "close"}
        answer = ys.balance("yarps", fights=10, runs=100, workers=1, **asked)
    (first,), old = answer.suggestions, answer.baseline.result["retuned_rounds"].value
    assert first.result["retuned_rounds"].value == pytest.approx(old + first.difference["retuned_rounds"].value)


def test_a_change_that_only_makes_it_worse_is_no_trade_off():
    worse, better = (alone(vary={SCALE: [scale]}, goal="defeat<=0.1%", runs=300) for scale in (1.2, 0.9))
    assert worse.verdict[0].endswith("None is shown to come nearer than the old rules.")
    assert "The best trade-off is" in better.verdict[0]


def test_a_fight_that_gets_far_worse_than_the_rest_is_named_though_they_move_the_same_way():
    horde = skirmish(count=12, attack="D4", hit_points=4).set({"title": "Horde"})
    (first,) = alone([horde, skirmish(count=3)], vary={THREAT: [2]}, goal="rounds<=0.5", runs=1000).suggestions
    assert any(line.startswith("In Horde it does far more harm than in the rest: ") for line in first.findings())

"""`suggest`: what it makes up keeps the goal, and its changes give the very fight that it reports."""

import json
import shlex
from pathlib import Path

import pytest
from fake_sampler import fake_fights, foes_in

import yarps_sim as ys
from yarps_sim.questions.suggest import creatures
from yarps_sim.scenarios.paths import read_settings

HEROES = {"Hero": {"count": 3, "attack": "2D6", "hit_points": 24}}
ROWS = {
    "Rat": {"attack": "D4", "hit_points": 5, "tags": "vermin"},
    "Thug": {"attack": "D6+1", "hit_points": 9, "tags": "outlaw"},
    "Slinger": {"attack": "D6", "attack_kind": "missile", "hit_points": 6, "tags": "Outlaw, hills"},
    "Witch": {
        **{"attack": "D4", "hit_points": 10, "line": "back", "tags": ["outlaw"]},
        **{"abilities": "Arcanum D6 > Primordial D4", "spells": "harm"},
    },
    "Chief": {"attack": "2D6", "hit_points": 22, "tags": "outlaw"},
    "Drake": {"attack": "2D8", "hit_points": 52, "tags": "dragon"},
}
HARD = "danger=hard"


def camp(rows=ROWS, **keys):
    return {"system": "eldritch", "party": HEROES, "bestiary": rows, **keys}


def only(*names):
    return {name: ROWS[name] for name in names}


def suggest(scenario, goal=HARD, **options):
    return ys.suggest(scenario, goal, **{"runs": 1000, "workers": 1, **options})


def pasted(line):
    return read_settings(shlex.split(line)[1::2])


def present(scenario, index=0):
    return {group.name: group for group in scenario.encounters[index].sides[1] if group.sheet.count}


@pytest.fixture(scope="module")
def answer():
    return suggest(camp())


def test_five_kinds_for_a_party_that_has_no_foes(answer):
    kinds = [one.kind for one in answer.suggestions]
    assert kinds == ["Lone monster", "Pack", "Leader and followers", "Line with archers", "Casters"]
    lone, pack, leader, line, casters = (one.foes for one in answer.suggestions)
    assert lone == {"Drake": 1} and len(pack) == 1 and next(iter(leader.values())) == 1 and "Witch" in casters
    assert "Slinger" in line and present(answer.suggestions[3].result.scenario)["Slinger"].sheet.conduct.back
    assert all(len(one.foes) <= 3 and sum(one.foes.values()) <= 12 for one in answer.suggestions)


def test_each_keeps_the_goal_on_the_users_dice_and_on_others(answer):
    for one in answer.suggestions:
        assert ys.fight(camp(), set=pasted(one.line), runs=1000).any_down == one.result.any_down
        assert list(one.result.possible_dangers()) == ["hard"]
        assert "hard" in ys.fight(camp(), set=one.changes, runs=4000, seed=77).possible_dangers()


def test_creatures_of_one_encounter_share_a_tag(answer):
    assert all(one.tags for one in answer.suggestions)


def test_it_has_json_a_frame_and_a_chart(answer):
    first = json.loads(json.dumps(answer.to_dict()))["suggestions"][0]
    assert first.keys() >= {"words", "changes", "line", "result"} and first["words"] == "1 Drake"
    assert list(answer.to_frame()["change"].unique()) == answer.chart().labels
    assert "--set foes.Drake.count=1" in str(answer)


def test_another_seed_gives_other_ideas_and_the_same_seed_the_same(answer):
    assert suggest(camp()).to_dict() == answer.to_dict()
    assert [one.foes for one in suggest(camp(), seed=2).suggestions] != [one.foes for one in answer.suggestions]


def test_with_and_tag():
    found = suggest(camp(), with_="rat", tag="HILLS").suggestions
    assert found and all("Rat" in one.foes and one.foes.keys() <= {"Rat", "Slinger"} for one in found)
    assert any("Slinger" in one.foes for one in found)


@pytest.mark.parametrize("star", ["Rat", "Slinger", "Chief"])
def test_there_is_exactly_one_of_the_creature_that_it_builds_round(star):
    found = suggest(camp(only("Thug", "Slinger", star)), with_=star, runs=500).suggestions
    assert found and all(one.foes[star] == 1 for one in found)
    assert all(len(one.foes) <= 3 and sum(one.foes.values()) <= 12 for one in found)
    assert len({frozenset(one.foes.items()) for one in found}) == len(found)


def test_a_foe_of_whom_the_scenario_has_several_keeps_that_count():
    answer = suggest(camp(only("Thug", "Chief"), foes={"Thug": {"count": 3}}), "danger>=hard", with_="Thug")
    assert answer.suggestions and all(one.foes["Thug"] == 3 for one in answer.suggestions)
    assert "Each has 3 Thugs" in str(answer)


@pytest.mark.parametrize("count", [3, 13])
def test_a_count_with_which_no_encounter_keeps_the_goal_is_changed(count):
    answer = suggest(camp(only("Drake"), foes={"Drake": {"count": count}}), with_="Drake")
    assert [one.foes for one in answer.suggestions] == [{"Drake": 1}] and "number was changed" in answer.notes[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_leader_who_is_only_a_little_stronger_still_gets_followers(seed):
    rows = {"Abbess": {"attack": "2D6+1", "hit_points": 22}, "Guard": ROWS["Chief"]}
    found = suggest(camp(rows), "defeat>=20%", with_="Abbess", seed=seed, runs=500).suggestions
    assert [one.foes["Abbess"] for one in found if one.kind == "Leader and followers"] == [1]


def test_a_unique_row_is_never_used_twice_and_the_tag_makes_no_theme():
    rows = only("Thug") | {"Chief": ROWS["Chief"] | {"tags": "outlaw; Unique"}}
    assert any(one.foes.get("Chief", 0) > 1 for one in suggest(camp(only("Thug", "Chief"))).suggestions)
    found = suggest(camp(rows)).suggestions
    assert max(one.foes.get("Chief", 0) for one in found) == 1 and all(one.tags == ["outlaw"] for one in found)
    (lone,) = suggest(camp(rows | {"Drake": ROWS["Drake"] | {"tags": "unique"}}), tag="unique").suggestions[:1]
    assert lone.foes == {"Drake": 1} and lone.tags == []


def test_a_unique_row_is_not_met_again_in_the_same_day():
    rows = only("Thug") | {"Chief": ROWS["Chief"] | {"tags": "outlaw unique"}}
    answer = suggest(camp(rows, encounters={"Road": {"foes": {"Boss": {"from": "Chief"}}}, "Den": {}}))
    assert answer.suggestions and all(one.foes.keys() == {"Thug"} for one in answer.suggestions)
    assert "already in another encounter: Chief" in answer.notes[0]


def test_the_new_foes_keep_nothing_of_their_old_namesakes():
    old = {
        "Thug": {"count": 2, "hit_points": 90},
        "Chief": {"arrives": 3, "flees": "Thug.down", "line": "back"},
        "Ghost": {"attack": "D12", "hit_points": 30, "count": "D4"},
    }
    before = ys.load(camp(only("Thug", "Chief"), foes=old))
    found = suggest(before).suggestions
    assert {name for one in found for name in one.foes} == {"New Thug", "Chief"}
    for one in found:
        after = before.set(pasted(one.line))
        assert after.schedule == before.set(one.changes).schedule == one.result.scenario.as_written.schedule
        afresh = {name: {"from": name.removeprefix("New "), "count": count} for name, count in one.foes.items()}
        assert after.schedule == ys.load(camp(foes=afresh)).schedule


def test_without_rosters_the_line_carries_the_bundled_creatures():
    found = suggest("bandits", tag="spirit", runs=500).suggestions
    assert found
    for one in found:
        after = ys.load("bandits").set(pasted(one.line))
        assert after.schedule == one.result.scenario.as_written.schedule
        assert {name: group.sheet.count for name, group in present(after).items()} == one.foes


@pytest.mark.parametrize("name", ["Mr. O'Hara", 'The "Ox"', "a=b $HOME", "*", "12"])
def test_an_odd_name_survives_the_line(name):
    before = ys.load(camp({name: ROWS["Drake"]}))
    (one,) = suggest(before).suggestions
    assert before.set(pasted(one.line)).schedule == one.result.scenario.as_written.schedule


def test_it_builds_round_a_foe_as_the_scenario_has_them():
    found = suggest(camp(only("Thug", "Chief"), foes={"Chief": {"hit_points": 30}}), with_="Chief").suggestions
    assert found and all(present(one.result.scenario)["Chief"].entry["hit_points"] == 30 for one in found)


def test_in_a_day_it_fills_one_encounter_for_the_whole_days_goal():
    day = camp(only("Thug", "Rat"), encounters={"Road": {"foes": {"Thug": {"count": 3}}}, "Den": {}})
    answer = suggest(day)
    assert answer.encounter == "Den" and answer.suggestions
    for one in answer.suggestions:
        whole = ys.fight(day, set=pasted(one.line), runs=1000)
        assert whole.danger == "hard" and whole.any_down == one.result.any_down
        assert present(whole.scenario)["Thug"].sheet.count == 3
        assert {name: group.sheet.count for name, group in present(whole.scenario, 1).items()} == one.foes


def test_a_goal_with_only_a_ceiling_is_not_met_with_a_trifle():
    found = suggest(camp(only("Thug")), "defeat<=20%").suggestions
    assert found and all(one.result.any_down.value > 0.1 for one in found)


def test_it_finds_a_count_that_is_worse_than_all_larger_ones():
    spite = {"traits": {"spite": {"attack": "if me.allies == 5 and round == 1: threat += 60"}}}
    rows = {"Imp": {"attack": "1", "hit_points": 1, "phase": "D12", "traits": "spite"}}
    found = suggest(camp(rows, **spite), "any_down>=50%").suggestions
    assert [one.foes for one in found] == [{"Imp": 5}]


@pytest.mark.parametrize(
    ("row", "goal", "nearest", "words"),
    [("Rat", "defeat>=99.5%", "12 Rats", "too easy"), ("Drake", "danger=easy", "1 Drake", "too hard")],
)
def test_it_says_when_the_goal_is_out_of_reach(row, goal, nearest, words):
    answer = suggest(camp(only(row)), goal)
    assert answer.to_dict()["suggestions"] == [] and answer.nearest.words == nearest
    assert "No encounter was found" in str(answer) and words in str(answer) and "--set" not in str(answer)


def test_rows_that_cannot_be_played_are_skipped_and_named():
    bad = {
        "Blob": {"attack": "D6", "hit_points": "lots"},
        "Minion": {"attack": "D6", "hit_points": 5, "flees": "Chief.down"},
        "Porter": {"attack": "D6", "hit_points": 5, "npc": True},
        "Wisp": {"attack": "D6", "attack_kind": "missile", "hit_points": 5, "flies": True},
    }
    answer = suggest(camp(only("Drake") | bad))
    assert answer.skipped.keys() == bad.keys() and [one.words for one in answer.suggestions] == ["1 Drake"]
    assert "Skipped 4 rows" in answer.notes[0] and "'lots'" in answer.notes[0]


def test_a_large_roster_is_drawn_from_where_its_creatures_are_of_use(monkeypatch):
    monkeypatch.setattr(creatures, "MOST_READ", 75)
    giants = {f"Giant {n}": {"attack": "4D12", "hit_points": 150 + n} for n in range(70)}
    thugs = {f"Thug {n}x": {"attack": "D6+1", "hit_points": 6 + n % 9} for n in range(10)}
    answer = suggest(camp(giants | thugs), "defeat<=20%", runs=500)
    assert answer.suggestions and all(one.foes.keys() <= thugs.keys() for one in answer.suggestions)
    assert "the other 5 were not looked at" in answer.notes[0]


DAY = {"A": {"foes": {"Rat": {}}}, "B": {"foes": {"Rat": {}}}}
PIT = {"Pit": {"hazard": {"check": "Agility", "against": "easy", "damage": 1}}}


@pytest.mark.parametrize(
    ("scenario", "options", "words"),
    [
        (camp(), {"with_": "Drak"}, "Did you mean 'Drake'"),
        (camp(), {"tag": "outlow"}, "Did you mean 'outlaw'"),
        (camp(), {"tag": ["dragon", "hills"]}, "no row has all of"),
        (camp(), {"encounter": "A"}, "is one fight"),
        (camp(), {"precision": "1%"}, "no exact form"),
        (camp(), {"with_": "Rat", "goal": "Rat.falls_first<=5%"}, "is a foe"),
        (camp(party={}), {}, "there is no party"),
        (camp(encounters=DAY), {}, "The fights are A and B"),
        (camp(encounters=DAY | PIT), {"encounter": "pit"}, "is a hazard"),
        (camp({"Blob": {"attack": "D6", "hit_points": "lots"}}), {}, "nothing in the scenario's rosters can be used"),
        (camp(foes={"Chief": {}}, wins="Chief.down"), {}, "depends on Chief, who would be replaced"),
    ],
)
def test_a_mistake_is_named(scenario, options, words):
    with pytest.raises(ys.InputError, match=words):
        suggest(scenario, **options)


def test_an_objective_keeps_its_foe_when_the_encounter_is_built_round_them():
    found = suggest(camp(only("Chief", "Thug"), foes={"Chief": {}}, wins="Chief.down"), with_="Chief").suggestions
    assert found and all("Chief" in one.foes for one in found)


def test_a_report_keeps_every_row_that_had_a_say_and_verifies(yarps):
    rows = "Thug,D6+1,9,outlaw\nBlob,D6,lots,outlaw\nChief,2D6,22,outlaw\nRat,D4,5,vermin"
    Path("camp.csv").write_text(f"name,attack,hit_points,tags\n{rows}")
    scenario = {"system": "eldritch", "party": HEROES, "rosters": ["camp.csv"]}
    section = {"command": "suggest", "scenario": scenario, "goal": HARD, "with": "Thug", "tag": "outlaw", "charts": []}
    figures = ys.report({"runs": 500, "sections": {"a": section}}, "out.html", workers=1).sections["a"]
    assert figures == suggest(scenario, with_="Thug", tag="outlaw", runs=500).to_dict()
    Path("camp.csv").unlink()
    assert yarps("verify", "out.html", "--workers", 1).code == 0


def test_a_second_creature_to_build_round_is_refused_and_not_dropped(yarps):
    ran = yarps("suggest", "eldritch-party", "--goal", "danger=hard", "--with", "Ogre", "--with", "Orc")
    assert "built round one creature" in ran.err


def test_a_bare_label_is_told_how_to_be_a_goal(yarps):
    assert "Write 'danger=hard' or" in yarps("suggest", "eldritch-party", "--goal", "Hard").err


def test_what_keeps_the_goal_only_on_the_dice_that_chose_it_is_not_suggested(monkeypatch):
    def defeat(schedule, seed):
        is_flattered = seed != 1 and foes_in(schedule) > 3
        return 0.12 if is_flattered else 0.04 * foes_in(schedule) + 0.5 * (foes_in(schedule) > 3)

    fake_fights(monkeypatch, defeat)
    found = suggest(camp(only("Thug", "Rat")), ["defeat>=5%", "defeat<=20%"], runs=2000).suggestions
    assert len(found) > 1 and all(sum(one.foes.values()) <= 3 and one.result.defeat.high <= 0.2 for one in found)


def test_a_hero_who_names_a_foe_of_another_encounter_does_not_stop_a_day_from_being_filled():
    party = {"Hero": HEROES["Hero"] | {"target": "Thug 2"}}
    day = camp(party=party, encounters={"Road": {"foes": {"Thug": {"count": 2}}}, "Den": {}})
    assert suggest(day, runs=500).suggestions


def test_each_is_reported_under_its_own_plan_and_keeps_the_goal_under_it():
    dawdler = {"abilities": "Arcanum D4 > Primordial D4; Willpower D12", "spells": "fortify; augment"}
    party = camp(only("Chief"), party={"Hero": HEROES["Hero"] | dawdler | {"attack": "3D6"}})
    answer = suggest(party, ["defeat>=5%", "defeat<=60%"])
    assert answer.suggestions and "The party's plan" in str(answer)
    for one in answer.suggestions:
        fight = ys.fight(party, set=pasted(one.line), runs=1000)
        assert (fight.defeat, fight.scenario.plan.words) == (one.result.defeat, one.result.scenario.plan.words)
        assert 0.05 < ys.fight(party, set=one.changes, runs=1000, seed=77).defeat.value < 0.6
        assert ys.fight(party, set=one.changes | {"rules.party_plans": False}, runs=1000).defeat.low > fight.defeat.high

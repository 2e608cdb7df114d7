import json
import shlex

import pytest
from fake_sampler import fake_fights, foes_in
from workloads import HEROES, ORC, eldritch

import yarps_sim as ys
from yarps_sim.questions.adjust.dials import DialSetting, dials
from yarps_sim.questions.adjust.search import ChangeFinder
from yarps_sim.questions.shared.goals import read_goals
from yarps_sim.sampling import work

MIRA = {"attack": "D4+8", "hit_points": 40}
EIGHT = ys.load("orcs").set({"foes.Orc.count": 8})


def test_it_finds_the_smallest_change_of_each_kind():
    found = ys.adjust(EIGHT, "defeat<=5%", runs=4000)
    first = found.suggestions[0]
    (second,) = [suggestion for suggestion in found.suggestions if "foes.Orc.hit_points" in suggestion.changes]
    assert (found.status, first.words, first.changes) == ("broken", "Orc: 1 fewer (7, not 8)", {"foes.Orc.count": 7})
    hit_points = second.changes["foes.Orc.hit_points"]
    assert second.status == "kept" and second.result.defeat.high <= 0.05
    assert ys.fight(EIGHT, set={"foes.Orc.hit_points": hit_points + 2}, runs=4000).defeat.low > 0.05


def test_the_line_to_paste_gives_the_very_figures(yarps, tmp_path):
    table = eldritch(HEROES, {"Orc chief's $guard": {**ORC, "count": 7}})
    (tmp_path / "a.toml").write_text(ys.load(table).to_toml(), encoding="utf-8")
    answer = json.loads(yarps("adjust", "a.toml", "--goal", "any_death<=10%", "--runs", 2000, "--json").out)
    assert len(answer["suggestions"]) >= 2
    for suggestion in answer["suggestions"]:
        again = json.loads(yarps("fight", "a.toml", *shlex.split(suggestion["line"]), "--runs", 2000, "--json").out)
        assert again["any_death"] == suggestion["result"]["any_death"]


def test_changes_are_chosen_on_other_dice_than_they_are_reported_on(monkeypatch):
    fights = fake_fights(monkeypatch, lambda schedule, _: 0.01 if foes_in(schedule) <= 5 else 0.3)
    found = ys.adjust(EIGHT, "defeat<=5%", runs=20_000, seed=5)
    assert (found.suggestions[0].changes, found.suggestions[0].status) == ({"foes.Orc.count": 5}, "kept")
    reported, picking = ([runs for (_, seed), runs in fights.played.items() if (seed == 5) == own] for own in (1, 0))
    assert reported == [20_000] * (1 + len(found.suggestions))
    assert 0 < sum(picking) < 2000 * len(picking)


def test_a_change_that_was_only_lucky_is_not_offered(monkeypatch):
    fake_fights(monkeypatch, lambda schedule, seed: 0.01 if seed != 5 and foes_in(schedule) < 8 else 0.3)
    found = ys.adjust(EIGHT, "defeat<=5%", runs=2000, seed=5)
    assert found.suggestions == [] and found.verdict[0].startswith("None of the changes")


def test_it_joins_changes_where_none_is_enough():
    best = ys.adjust(
        "duel",
        "defeat<=5%",
        set={
            "foes.Ronin.count": 2,
            "foes.Ronin.attack_modifier": 5,
            "foes.Ronin.hits_to_down": 3,
            "foes.Ronin.armour": "full",
        },
    )
    assert best.suggestions and all(len(change.changes) > 1 and change.status == "kept" for change in best.suggestions)


def test_it_makes_a_fight_harder_and_reaches_a_level():
    best = ys.adjust("mirror", "party=25%").suggestions[0]
    assert best.result.outcomes["party"].value == pytest.approx(0.25, abs=0.05)
    assert ys.adjust("duel", "defeat>=60%").suggestions[0].result.defeat.low >= 0.6


def test_a_day_may_need_a_rest_or_no_surprise():
    ogre = {"foes": {"Ogre": {"attack": "6", "hit_points": 99, "phase": "D12"}}}
    day = {"system": "eldritch", "party": {"Mira": {"attack": "99", "hit_points": 10}}}
    rested = ys.adjust(day | {"encounters": {"Ford": ogre, "Gate": ogre}}, "defeat<=5%", runs=300)
    assert any("encounters.Gate.rest.toughness" in suggestion.changes for suggestion in rested.suggestions)
    assert ys.adjust(day | ogre | {"surprised": "party"}, "defeat<=5%").suggestions[0].line == "--set surprised=none"


def test_it_says_when_nothing_is_needed_and_when_nothing_will_do():
    assert ys.adjust("duel", "defeat<=50%").verdict[0].startswith("No change is needed")
    hopeless = ys.adjust("duel", ["defeat<=10%", "defeat>=90%"])
    assert not hopeless.suggestions and hopeless.verdict[0].startswith("None of the changes")


def test_it_tries_a_later_arrival_a_rolled_count_and_a_hazard():
    mira = {"Mira": {"attack": "9", "hit_points": 10}}
    ogre = {"attack": "9", "hit_points": 9, "phase": "D12"}
    orc = ogre | {"attack": "4"}
    late = ys.adjust(eldritch(mira, {"Orc": orc, "Ogre": orc}), "defeat<=5%", runs=200)
    assert late.suggestions[0].line in ("--set foes.Orc.arrives=2", "--set foes.Ogre.arrives=2")
    rolled = ys.adjust(eldritch(mira, {"Ogre": ogre | {"attack": "2", "count": "D2+1"}}), "defeat<=5%", runs=200)
    assert {"foes.Ogre.count": "D2"} in [change.changes for change in rolled.suggestions]
    cliff = {"Cliff": {"hazard": {"check": "Agility", "against": "100", "damage": "D4+9"}}}
    halved = ys.adjust({"system": "eldritch", "party": mira, "encounters": cliff}, "any_down<=5%", runs=200)
    assert halved.suggestions[0].words == "Cliff: half the damage"


def test_the_first_of_two_joined_changes_goes_no_further_than_it_must():
    """Each rat bites once, and the ogre's blow alone would fell her."""
    rats = {"attack": "1", "hit_points": 1, "count": 6, "phase": "D12", "flees": "round >= 1"}
    ogre = {"attack": "5", "hit_points": 1, "phase": "D12", "flees": "round >= 1"}
    scenario = ys.load(eldritch({"Mira": {"attack": "0", "hit_points": 5}}, {"Rat": rats, "Ogre": ogre}))
    changes = [
        [DialSetting(f"{count} rats", {"foes.Rat.count": count}, 6 - count) for count in range(5, -1, -1)],
        [DialSetting("a weaker ogre", {"foes.Ogre.attack": "2"}, 1)],
    ]
    goals = read_goals("any_down<=5%", scenario)
    picked = ChangeFinder(work.Work(runs=200), scenario, changes, goals, goals.limits, 200).pick()
    assert [change.words for change in picked] == ["2 rats; a weaker ogre"]


def test_an_exact_answer_passes_over_the_changes_that_have_none():
    found = ys.adjust(eldritch({"Mira": MIRA}, {"Orc": MIRA}), "defeat>=60%", exact=True)
    assert found.suggestions and all(change.result.runs is None for change in found.suggestions)


def test_the_margin_of_a_level_is_not_told_of_another_goal():
    goals = ys.adjust("duel", ["party=50%", "any_death<=99%"]).goals
    assert goals.text == "party=50% and any_death<=99% (party within 5 points)"


@pytest.mark.parametrize(
    ("names_him", "traits"),
    [
        ({"flees": "Chief.down"}, {}),
        ({"flees": 'who("chief").down'}, {}),
        ({"attacks": [{}, {"when": "Chief.standing"}]}, {}),
        ({"guards": "Chief"}, {}),
        ({"traits": ["cowed"]}, {"cowed": {"turn": "if Chief.down: end_turn()"}}),
        ({"traits": ["cowed"]}, {"cowed": {"ally_falls": 'if other.named("Chief"): flee()'}}),
        (
            {"traits": ["cowing"]},
            {"cowing": {"turn": 'apply(me, "cowed", 2)'}, "cowed": {"turn": "if Chief.down: end_turn()"}},
        ),
    ],
)
def test_it_never_removes_someone_whom_a_condition_names(names_him, traits):
    def left_out(orc):
        scenario = ys.load(eldritch({"Mira": MIRA}, {"Chief": ORC, "Orc": orc}) | {"traits": traits})
        return [change.words for dial in dials(scenario, 0, False, []) for change in dial if "left out" in change.words]

    assert left_out(ORC) == ["Chief: left out", "Orc: left out"]
    assert left_out(ORC | names_him) == ["Orc: left out"]


def test_a_kept_foe_is_left_untouched(yarps, tmp_path):
    table = eldritch(HEROES, {"Big orc": {**ORC, "count": 6}, "Orc": {**ORC, "count": 3}})
    (tmp_path / "a.toml").write_text(ys.load(table).to_toml(), encoding="utf-8")

    def changed(*keep):
        answer = json.loads(yarps("adjust", "a.toml", "--goal", "defeat<=20%", "--runs", 300, *keep, "--json").out)
        return " ".join(path for suggestion in answer["suggestions"] for path in suggestion["changes"])

    assert "Big orc" in changed()
    kept = changed("--keep", "big orc")
    assert "foes.Orc." in kept and "Big orc" not in kept
    assert "foes." not in changed("--keep", "big orc", "--keep", "foes.Orc")


@pytest.mark.parametrize(("keep", "message"), [("Ork", "Did you mean 'Orc'"), (["Orc", "Archer"], "is in the party")])
def test_only_a_foe_can_be_kept(keep, message):
    with pytest.raises(ys.InputError, match=message):
        ys.adjust("orcs", "defeat<=5%", keep=keep)


def ogre_and_imp():
    """Mira falls unless she fells the ogre first, and then the imp with one blow.

    That takes an imp of 16 hit points or fewer. At 12 or fewer he is the greater menace, and she turns to him first.
    """
    foes = {"Ogre": {"attack": "12", "hit_points": 8, "armour": "8"}, "Imp": {"attack": "6", "hit_points": 20}}
    return ys.load(eldritch({"Mira": {"attack": "16", "hit_points": 10, "phase": "D12", "plans": False}}, foes))


def test_a_hero_who_plans_is_no_worse_off_against_the_weaker_imp():
    changes = ({"foes.Imp.hit_points": life, "party.Mira.plans": True} for life in (17, 16, 12, 6))
    assert [ys.fight(ogre_and_imp(), set=one).defeat.value for one in changes] == [1, 0, 0, 0]


def test_it_finds_a_change_that_works_although_a_larger_one_turns_the_kill_order_and_fails():
    scenario = ogre_and_imp()
    defeats = [ys.fight(scenario.set({"foes.Imp.hit_points": life})).defeat.value for life in (17, 16, 13, 12, 6)]
    assert defeats == [1, 0, 0, 1, 1]
    found = ys.adjust(scenario, "defeat<=5%", keep="Ogre")
    assert {"foes.Imp.hit_points": 16} in [suggestion.changes for suggestion in found.suggestions]


def test_tune_looks_past_a_change_of_kill_order_and_so_does_each_reading():
    scenario, vary = ogre_and_imp(), "foes.Imp.hit_points=6..20"
    tuned = ys.tune(scenario, vary, "defeat<=5%")
    assert tuned.value == 16 and "Earlier values break it: 6, 7" in tuned.verdict[-1]
    careless = ys.tune(scenario, vary, "defeat<=5%", readings=True, set={"rules.party_target": "random"})
    answers = {reading.alternative.name: reading.answer for reading in careless.readings.readings}
    assert careless.value is None and answers["party_target = sensible"] == "16"


def test_a_later_arrival_by_dice_has_one_bonus():
    abbey = ys.load("abbey")
    rite = [encounter.name for encounter in abbey.encounters].index("Rite")
    words = [one.words for dial in dials(abbey, rite, False, []) for one in dial]
    assert "Rite, Moor Hound: arriving in round D4+3, not D4+1" in words

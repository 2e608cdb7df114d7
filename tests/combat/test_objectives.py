"""When `wins` and `loses` are tested, whom they can name, and what an answer says of them."""

import pytest

import yarps_sim as ys

HERO = {"attack": "10", "hit_points": 30, "phase": "D12"}
CHIEF = {"attack": "3", "hit_points": 20, "flees": "me.toughness <= 10"}
GUARD = {"attack": "2", "hit_points": 10}
QUARRY = {"system": "erp", "wins": "Chief.down", "party": {"Hero": HERO}, "foes": {"Chief": CHIEF, "Guard": GUARD}}


def fight(table, **changes):
    return ys.fight(table | changes, runs=20)


def ending(result):
    return max(result.endings, key=lambda name: result.endings[name].value)


def test_an_escort_who_gets_away_wins_in_that_round():
    party = {
        "Hero": HERO | {"attack": "1", "hit_points": 3},
        "Wen": {"hit_points": 20, "npc": True, "flees": "round >= 2"},
    }
    foes = {"Orc": {"attack": "3", "hit_points": 300, "target": "Wen"}}
    result = fight(QUARRY, wins="not Wen.standing and not Wen.down", loses="Wen.down", party=party, foes=foes)
    assert (ending(result), result.rounds.mean.value, result.any_down.value) == ("objective_met", 2, 0)


def test_the_answer_says_that_the_quarry_got_away_and_how_to_count_that():
    said = " ".join(str(fight(QUARRY)).split())
    assert "The Chief got away in" in said and 'counts as a win. To count it as a defeat: loses = "Chief.fled"' in said
    assert ending(fight(QUARRY, loses="Chief.fled")) == "objective_failed"
    assert "got away" not in str(fight(QUARRY, foes={"Chief": CHIEF | {"flees": False}}))


def test_one_who_retreats_with_the_side_has_fled():
    foes = {"Chief": CHIEF | {"flees": False}, "Guard": GUARD}
    table = QUARRY | {"foes": foes, "retreat": {"foes": 0.5}, "party": {"Hero": HERO | {"target": "Guard"}}}
    assert "got away" in str(fight(table))
    assert ending(fight(table, loses="Chief.fled")) == "objective_failed"


@pytest.mark.parametrize(("condition", "rounds"), [("Rat.beaten", 2), ("Rat.fled", 5), ("Rat.down", 5)])
def test_a_group_is_beaten_when_each_is_down_or_has_left(condition, rounds):
    foes = {"Rat": GUARD | {"count": 3, "flees": "round >= 2"}, "Slug": {"attack": "0", "hit_points": 30}}
    table = QUARRY | {"foes": foes, "party": {"Hero": HERO | {"target": "Rat"}}}
    assert fight(table, wins=condition).rounds.mean.value == rounds


def test_a_counter_called_fled_keeps_its_meaning():
    traits = {"odd": {"counters": {"fled": 2}, "start": "hurt(me, Rat.fled)"}}
    table = {"system": "erp", "traits": traits, "party": {"Hero": HERO | {"traits": ["odd"]}}}
    harmless = {"Rat": GUARD | {"count": 3, "attack": "0"}}
    assert fight(table, foes=harmless).life_left()["party", "Hero"] == 30 - 3 * 2


CLIFF = {"hazard": {"check": "Agility", "against": "100", "damage": "6"}}
ESCORT = {"system": "erp", "party": {"Hero": HERO, "Wen": {"hit_points": 6, "npc": True}}}
LATER = {"foes": {"Guard": GUARD}}


def test_the_files_loses_holds_after_a_hazard_and_a_hazard_may_have_its_own():
    assert ending(fight(ESCORT, loses="Wen.down", encounters={"Cliff": CLIFF})) == "objective_failed"
    assert ending(fight(ESCORT, encounters={"Cliff": CLIFF | {"loses": "Wen.down"}})) == "objective_failed"
    assert ending(fight(ESCORT, loses="Wen.down", encounters={"Cliff": CLIFF | {"loses": False}})) == "objective_met"
    assert ending(fight(ESCORT, loses="Guard.fled", encounters={"Cliff": CLIFF, "Gate": LATER})) == "foes_down"


@pytest.mark.parametrize("unfought", [LATER | {"avoid_check": "100%"}, {"foes": {"Guard": GUARD | {"count": 0}}}])
def test_only_the_files_loses_holds_after_an_encounter_that_is_not_fought(unfought):
    cliff = CLIFF | {"loses": False}
    assert ending(fight(ESCORT, loses="Wen.down", encounters={"Cliff": cliff, "Gate": unfought})) == "objective_failed"
    own = unfought | {"loses": "Wen.down"}
    assert ending(fight(ESCORT, encounters={"Cliff": cliff, "Gate": own})) == "objective_met"


def test_say_takes_the_place_of_the_condition():
    table = QUARRY | {"loses": {"when": "round >= 1", "say": "the bell is rung"}}
    for answer in (fight(table), ys.replay(table), ys.card(table, runs=20).html):
        assert "the bell is rung" in str(answer) and "round 1 ends" not in str(answer)
    day = ESCORT | {"loses": table["loses"], "encounters": {"Gate": LATER | {"loses": {"when": "Wen.down"}}}}
    assert "bell" not in str(fight(day))


@pytest.mark.parametrize(
    "naming",
    [
        {"wins": "Hero.down"},
        {"foes": {"Hero": GUARD, "Guard": GUARD | {"flees": "who('hero').down"}}},
        {"rules": {"bane": True}, "traits": {"bane": {"round_end": "hurt(Hero, 1)"}}},
    ],
)
def test_a_name_on_both_sides_is_refused_once_something_names_it(naming):
    table = {"system": "erp", "party": {"Hero": HERO}, "foes": {"Hero": GUARD, "Guard": GUARD | {"guards": "Hero"}}}
    assert fight(table).defeat.value == 0
    with pytest.raises(ys.InputError, match=r"(?i)both sides have someone called Hero.*Rename"):
        ys.load(table | naming)


def test_the_answer_says_how_often_latecomers_came_unless_they_always_did():
    def said(condition):
        foes = {"Guard": GUARD, "Wolf": GUARD | {"count": 2, "arrives": condition}}
        return str(ys.fight(QUARRY | {"wins": False, "foes": foes}, runs=4000))

    assert "came" not in said("Guard.down")
    assert "The Wolves came in none of these fights." in said("Hero.down")
    assert float(said("roll('D4') == 1").split("The Wolves came in ")[1].split("%")[0]) == pytest.approx(25, abs=3)

"""Arriving by dice or on a condition, doorways, and checks for surprise."""

import pytest
from flat_fights import both_games, fight, one

import yarps_sim as ys


def events(table, kind, number=0):
    return [event for event in ys.replay(table, number).events if event["kind"] == kind]


def attacks(table):
    return [(event["round"], event["actor"], event["target"]) for event in events(table, "attack")]


@both_games
def test_a_rolled_arrival_is_the_same_for_the_whole_group(system):
    foes = {"Orc": one(system, 9, 1), "Wolf": one(system, 9, 1, count=3, arrives="D4")}
    table = fight(system, {"Ann": one(system, 9, 2)}, foes, 5)
    rounds = [[event["round"] for event in events(table, "joins", number)] for number in range(16)]
    assert {tuple(joined) for joined in rounds} == {(), (2, 2, 2), (3, 3, 3), (4, 4, 4)}  # with 1, they are there


@both_games
@pytest.mark.parametrize(("condition", "joins"), [("Orc.down", 3), ("round >= 1", 2), ("round >= 3", 4)])
def test_he_joins_after_the_round_at_whose_end_it_holds(system, condition, joins):
    foes = {"Orc": one(system, 2, 1), "Rat": one(system, 9, 1), "Wolf": one(system, 1, 1, arrives=condition)}
    table = fight(system, {"Ann": one(system, 9, 2, True)}, foes, 5)
    assert [event["round"] for event in events(table, "joins")] == [joins]


@both_games
@pytest.mark.parametrize(("condition", "rounds"), [("Orc.down", 3), ("round >= 2", 3), ("round >= 3", 2)])
def test_a_side_with_nobody_standing_gets_one_more_test(system, condition, rounds):
    foes = {"Orc": one(system, 2, 1), "Wolf": one(system, 1, 1, arrives=condition)}
    result = ys.fight(fight(system, {"Ann": one(system, 9, 2, True)}, foes, 9), runs=4)
    assert (result.endings["foes_down"].value, result.rounds.mean.value) == (1, rounds)


def test_a_fight_that_is_over_calls_nobody_in():
    foes = {
        "Orc": {"attack": "0", "hit_points": 6},
        "Ogre": {"attack": "99", "hit_points": 99, "arrives": "round >= 3"},
    }
    table = {"system": "eldritch", "party": {"Ann": {"attack": "D6", "hit_points": 5}}, "foes": foes}
    won_in_two_rounds = 1 - 10 / 36
    assert ys.fight(table, runs=900).measure("party").value == pytest.approx(won_in_two_rounds, abs=0.05)


@both_games
def test_the_next_steps_up_when_one_in_the_doorway_falls(system):
    party = {"Ann": one(system, 9, 3, True), "Bob": one(system, 9, 3, True)}
    table = fight(system, party, {"Orc": one(system, 1, 1, True, count=4)}, 2, frontage=1)
    assert attacks(table) == [(1, "Ann", "Orc 1"), (1, "Orc 2", "Ann"), (2, "Ann", "Orc 2"), (2, "Orc 3", "Ann")]
    wider = attacks(table | {"frontage": 2})
    assert [actor for number, actor, _ in wider if number == 1] == ["Ann", "Bob", "Orc 3", "Orc 4"]


@both_games
def test_the_back_line_is_safe_while_anyone_holds_the_doorway(system):
    party = {"Ann": one(system, 6, 1), "Wen": one(system, 9, 1, line="back")}
    table = fight(system, party, {"Orc": one(system, 9, 2, True, count=4, target="Wen")}, 2, frontage=4)
    assert [target for _, actor, target in attacks(table) if actor.startswith("Orc")] == ["Ann"] * 6 + ["Wen"] * 2


def test_an_archer_shoots_over_the_doorway_and_holds_it_last():
    party = {"Archer": {"attack": "9", "attack_kind": "missile", "hit_points": 50}, "Squire": one("eldritch", 1, 1)}
    table = fight("eldritch", party, {"Orc": one("eldritch", 99, 4, True, count=2)}, 2, frontage=1)
    assert [target for _, actor, target in attacks(table) if actor.startswith("Orc")] == ["Squire", "Archer"]
    assert sum(actor == "Archer" for _, actor, _ in attacks(table)) == 2


@both_games
@pytest.mark.parametrize("side", ["party", "foes"])
def test_passing_the_check_for_surprise_is_good_for_the_party(system, side):
    hero_speed = 2 if side == "party" else 0  # without surprise she wins in the first case, and loses in the second
    table = fight(system, {"Ann": one(system, 1, hero_speed, True)}, {"Orc": one(system, 1, 1, True)}, 3)
    result = ys.fight(table | {"surprised": side, "surprise_check": "30%"}, exact=True)
    assert result.measure("party").value == pytest.approx(0.3)


def test_the_best_makes_a_check_unless_it_names_someone():
    party = {
        name: {"abilities": [f"Perception {die}"], "weapon": "club"} for name, die in (("Al", "D4"), ("Bo", "D12"))
    }
    table = {"system": "eldritch", "party": party, "foes": {"Rat": {"attack": "0", "hit_points": 1}}}

    def avoided(**who):
        check = {"check": "Perception", "against": "4", **who}
        return ys.fight(table | {"avoid_check": check}, runs=8000).measure("objective_met").value

    assert (avoided(), avoided(who="al")) == pytest.approx((9 / 12, 1 / 4), abs=0.02)


@both_games
def test_a_rolled_arrival_is_on_time_when_the_other_side_has_nobody_there_in_round_1(system):
    party = {"Ann": one(system, 9, 2, arrives="round >= 1")}
    table = fight(system, party, {"Wolf": one(system, 9, 1, arrives="D2+1")}, 5)
    joins = [event for number in range(8) for event in events(table, "joins", number)]
    assert {event["round"] for event in joins if event["actor"] == "Wolf"} == {2, 3}


@both_games
def test_a_round_whose_end_fells_a_side_still_lets_others_flee_if_that_calls_someone_in(system):
    party = {"Ann": one(system, 9, 2), "Bob": one(system, 9, 2, flees="round == 1")}
    foes = {"Orc": one(system, 1, 1, traits=["waning"]), "Wolf": one(system, 9, 1, arrives="Orc.down")}
    table = fight(system, party, foes, 3, traits={"waning": {"round_end": "hurt(me, 1)"}})
    assert [(event["round"], event["actor"]) for event in events(table, "flees")] == [(1, "Bob")]

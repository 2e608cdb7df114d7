"""How a fight ends: objectives, flight and npcs, in fights that leave nothing to chance."""

import re

import pytest
from flat_fights import both_games, fight, one, told

import yarps_sim as ys

EVEN = {"attack": "D6", "hit_points": 10}
RAT = {"attack": "D2", "hit_points": 2}
GUARD = {"combat_skill": "Good", "weapon": "sword", "armour": "normal"}
YARPS = {"system": "yarps", "party": {"Ann": GUARD | {"hits_to_down": 2}}}


def ending(table):
    """The one way in which it ends, and the round. The solver and the simulation must agree."""
    found = set()
    for options in ({"runs": 8, "workers": 1}, {"exact": True}):
        result = ys.fight(table, **options)
        (name,) = [name for name, share in result.endings.items() if share.value]
        assert result.endings[name].value == pytest.approx(1)
        found.add((name, round(result.rounds.mean.value, 9)))
    (only,) = found
    return only


def npc(system, life, **more):
    return {"npc": True, "hit_points" if system == "eldritch" else "hits_to_down": life, **more}


def duel(system, hero_life, foe_life, **keys):
    """Each does 1 a round, and the hero goes first."""
    return fight(system, {"Ann": one(system, hero_life, 2, True)}, {"Orc": one(system, foe_life, 1, True)}, 9, **keys)


@both_games
@pytest.mark.parametrize(
    ("lives", "keys", "expected"),
    [
        ((9, 3), {}, ("foes_down", 3)),
        ((2, 9), {}, ("party_down", 2)),
        ((20, 20), {}, ("unresolved", 9)),
        ((9, 9), {"wins": "round >= 5"}, ("objective_met", 5)),
        ((5, 9), {"wins": "round >= 5"}, ("party_down", 5)),  # she falls before the round is over
        ((9, 5), {"wins": "round >= 5"}, ("foes_down", 5)),  # round 5 is not completed
        ((9, 3), {"wins": "Orc.down"}, ("objective_met", 3)),
        ((9, 4), {"loses": "round >= 4"}, ("foes_down", 4)),
        ((9, 5), {"loses": "round >= 4"}, ("objective_failed", 4)),
        ((9, 3), {"loses": "Orc.down"}, ("objective_failed", 3)),  # it counts over beating every foe
        ((9, 9), {"wins": "round >= 2", "loses": "round >= 2"}, ("objective_failed", 2)),
        ((2, 9), {"wins": "Ann.down"}, ("party_down", 2)),  # it needs a hero standing
        ((20, 20), {"wins": "round == 9"}, ("objective_met", 9)),
        ((9, 3), {"avoid_check": "100%"}, ("objective_met", 0)),
        ((9, 3), {"avoid_check": 0}, ("foes_down", 3)),
    ],
)
def test_a_duel_ends_as_its_keys_say(system, lives, keys, expected):
    assert ending(duel(system, *lives, **keys)) == expected


@both_games
def test_objectives_are_tested_before_anyone_flees(system):
    table = duel(system, 9, 9, wins="round >= 2")
    table["party"]["Ann"]["flees"] = "round >= 2"
    assert ending(table) == ("objective_met", 2)
    assert ending(table | {"wins": "round >= 3"}) == ("party_fled", 2)
    table = duel(system, 9, 9, loses="round >= 2 and not Orc.standing")
    table["foes"]["Orc"]["flees"] = "round >= 2"
    assert ending(table) == ("objective_failed", 2)  # that round was completed


@both_games
def test_a_retreat_or_one_runner_makes_a_side_fled(system):
    foes = {"Orc": one(system, 2, 1), "Rat": one(system, 2, 1)}
    table = fight(system, {"Ann": one(system, 9, 2, True)}, foes, 9)
    assert ending(table) == ("foes_down", 4)
    assert ending(table | {"retreat": {"foes": 0.5}}) == ("foes_fled", 2)
    foes["Rat"]["flees"] = "round >= 1"
    assert ending(table) == ("foes_fled", 2)


@both_games
def test_getting_away_is_not_called_deadly(system):
    party = {"Ann": one(system, 1, 1), "Bob": one(system, 9, 1)}
    table = fight(system, party, {"Orc": one(system, 9, 2, True)}, 20, retreat={"party": 0.5}, avoid_check="70%")
    if system == "eldritch":
        party["Ann"]["death_margin"] = 9
    result = ys.fight(table, exact=True)
    assert result.endings["party_fled"].value == pytest.approx(0.3)
    assert (result.danger, result.danger_reason) == ("hard", "the party is driven off 30.0% of the time")
    wiped = ys.fight(table | {"retreat": {}}, exact=True)
    assert (wiped.danger, wiped.danger_reason) == ("deadly", "the party is wiped out 30.0% of the time")


@both_games
def test_an_npc_counts_in_no_figure_but_his_own(system):
    party = {"Ann": one(system, 9, 2, True), "Wen": npc(system, 2)}
    table = fight(system, party, {"Orc": one(system, 4, 1, True, target="Wen")}, 9, retreat={"party": 0.5})
    result = ys.fight(table, exact=True)
    assert (result.endings["foes_down"].value, result.any_down.value, result.danger) == (1, 0, "easy")
    assert result.measure("Wen.down").value == 1 and "Wen goes down 100%" in str(result)
    assert not ys.load(table).warnings() and not any(line.startswith("Wen hits") for line in told(table))
    failed = ys.fight(table | {"loses": "Wen.down"}, exact=True)
    assert failed.danger_reason.startswith("the party fails, because Wen goes down,")
    assert told(table | {"loses": "Wen.down"}).count("The party fails, because Wen goes down.") == 1


@both_games
def test_only_an_npc_with_an_attack_keeps_the_party_in_the_fight(system):
    foes = {"Orc": one(system, 4, 2, True, target="Ann")}
    table = fight(system, {"Ann": one(system, 1, 1), "Wen": npc(system, 9)}, foes, 9)
    assert ending(table) == ("party_down", 1)
    table["party"]["Wen"] = one(system, 9, 1, True, npc=True)
    assert ending(table) == ("foes_down", 4) and ys.fight(table).wipe.value == 1


@pytest.mark.parametrize(
    "keys",
    [
        {"wins": "round >= 3", "loses": "Ann.toughness < 4"},
        {"loses": "round >= 3", "avoid_check": "25%"},
        {"surprised": "party", "surprise_check": "40%"},
        {"surprised": "foes", "surprise_check": {"check": "Perception", "against": "D4"}},
        YARPS | {"foes": {"Orc": GUARD, "Rat": GUARD | {"arrives": "Orc.down"}}},
        {"foes": {"Rat": RAT | {"arrives": "D4"}}, "party": {"Ann": RAT}},
        YARPS | {"foes": {"Rat": GUARD | {"count": 3}}, "frontage": 1},
    ],
    ids=str,
)
def test_the_solver_agrees_with_the_simulation(keys):
    table = {"system": "eldritch", "rules": {"max_rounds": 12}, "party": {"Ann": EVEN}, "foes": {"Orc": EVEN}} | keys
    exact, simulated = ys.fight(table, exact=True), ys.fight(table, runs=40_000, workers=1)
    assert sum(share.value for share in exact.endings.values()) == pytest.approx(1)
    for name, share in exact.endings.items():
        assert simulated.endings[name].value == pytest.approx(share.value, abs=0.011)
    assert simulated.rounds.mean.value == pytest.approx(exact.rounds.mean.value, abs=0.04)


def test_endings_are_measures_for_goals_records_and_comparisons():
    table = {"system": "eldritch", "party": {"Ann": EVEN}, "foes": {"Orc": EVEN}, "wins": "round >= 2"}
    result, fights = ys.fight(table, runs=2000, workers=1), ys.records(table, runs=2000, workers=1).to_frame("fights")
    assert (fights.ending == "objective_met").mean() == result.to_dict()["endings"]["objective_met"]["value"] > 0.5
    (variant,) = ys.compare(table, {"wins": "round >= 4"}, runs=2000, workers=1).variants
    gap = variant.result.measure("objective_met").value - result.measure("objective_met").value
    assert variant.difference["objective_met"].value == pytest.approx(gap) and gap < -0.3
    adjusted = ys.adjust(table | {"wins": "round >= 5"}, goal="objective_met>=80%", workers=1)
    assert {"wins": "round >= 1"} in [suggestion.changes for suggestion in adjusted.suggestions]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"wins": "Orcc.down"}, "wins: .*Did you mean 'Orc'"),
        ({"loses": "me.down"}, "loses: "),
        ({"wins": "round >= 101"}, "can never hold.*max_rounds"),
        ({"wins": "round < 1"}, "can never hold"),
        ({"wins": "Ann.down and Ann.standing"}, "can never hold"),
        ({"wins": "Orc.down >= 2"}, "can never hold.*not counts"),
        ({"wins": "Orc.standing <= 1"}, "always holds.*not counts"),
        ({"surprise_check": "40%"}, "needs a side"),
        ({"avoid_check": 40}, "avoid_check: .*not from 0 to 1"),
        ({"avoid_check": {"check": "Speed", "against": "hard", "who": "Anne"}}, "who: .*Did you mean 'Ann'"),
        ({"avoid_check": {"check": "Sped", "against": "hard"}}, "avoid_check.check: "),
        ({"frontage": 0}, "frontage: "),
        ({"party": {"Ann": EVEN | {"npc": True}}}, "needs at least one player's hero"),
        ({"foes": {"Orc": EVEN | {"npc": True}}}, "only a member of the party"),
        ({"foes": {"Orc": EVEN, "Rat": EVEN | {"arrives": "Rat.down"}}}, "Rat.arrives: .*can never hold"),
        ({"foes": {"Orc": EVEN, "Rat": EVEN | {"arrives": "Ork.down"}}}, "Rat.arrives: .*Did you mean 'Orc'"),
    ],
    ids=str,
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(ys.InputError, match=message):
        ys.fight({"system": "eldritch", "party": {"Ann": EVEN}, "foes": {"Orc": EVEN | {"count": 3}}} | keys, runs=10)


def test_whom_the_objective_needs_down_comes_first_in_the_kill_order():
    foes = {"Abbot": {"attack": "D4", "hit_points": 40}, "Child": {"attack": "D4", "hit_points": 30}, "Orc": EVEN}
    table = {"system": "eldritch", "party": {"Ann": EVEN}, "foes": foes}

    def order(wins):
        return ys.load(table | {"wins": wins}).targetings[0][0]["Ann"].kill_order

    assert order("round >= 3")[0] == order("not Abbot.down and round >= 3")[0] == "Orc"
    assert order("Abbot.down and Child.standing")[:2] == order("not Abbot.standing")[:2] == ["Abbot", "Orc"]


def test_one_who_is_to_be_taken_alive_comes_first_and_must_be_able_to_lie_down():
    foes = {"Chief": {"attack": "D4", "hit_points": 40}, "Orc": EVEN}
    table = {"system": "eldritch", "party": {"Ann": EVEN}, "foes": foes, "wins": "Chief.down and not Chief.dead"}
    with pytest.raises(ys.InputError, match=r"can never hold.*death_margin"):
        ys.load(table)
    foes["Chief"]["death_margin"] = 5
    assert ys.load(table).targetings[0][0]["Ann"].kill_order == ["Chief", "Orc"]


def test_the_names_of_like_waves_do_not_change_whom_the_heroes_finish_off():
    def waves(*names):
        foes = {name: EVEN | {"arrives": number} for number, name in enumerate(names, 1)}
        table = {"system": "eldritch", "party": {"Ann": {"attack": "3", "hit_points": 99}}, "foes": foes}
        return [event["target"] for event in ys.replay(table, 0).events if event["kind"] == "attack"]

    assert [name for name in waves("Ogre", "Backup") if name != "Ann"] == ["Ogre"] * 4 + ["Backup"] * 4


@both_games
def test_the_answer_says_when_both_objectives_held_and_what_an_unavoided_fight_costs(system):
    assert "In 100% of fights the party both won and lost" in str(
        ys.fight(duel(system, 9, 9, wins="round > 1", loses="round > 1"))
    )
    for options in ({"exact": True}, {"runs": 400}):
        told = " ".join(str(ys.fight(duel(system, 2, 9, avoid_check="60%"), **options)).split())
        assert re.search(r"If it is not avoided, the party loses (100|over 9).*lasts 2\.0 rounds", told)


@pytest.mark.parametrize(("flees", "warning"), [("Orc.down >= 2", "can never"), ("Orc.standing <= 2", "always")])
def test_a_groups_state_taken_for_a_count_gets_a_warning(flees, warning):
    table = {"system": "eldritch", "party": {"Ann": EVEN}, "foes": {"Orc": EVEN | {"count": 3, "flees": flees}}}
    assert f"Orc's `flees` {warning} hold" in ys.load(table).warnings()[0]


def test_someone_to_protect_is_no_ally_for_whom_a_hold_is_worth_casting():
    witch = {"abilities": ["Arcanum D12 > Mystic D12"], "attack": "5", "spells": "influence"}
    table = fight("eldritch", {"Witch": witch, "Wen": npc("eldritch", 9)}, {"Orc": one("eldritch", 5, 0)}, 9)
    assert ys.fight(table, runs=50).rounds.mean.value == 1

"""What `[now]` says, in fights whose answers can be worked out by hand."""

import copy
import random

import pytest

import yarps_sim as ys
from yarps_sim.combat.shape import FOES, PARTY

SLAYER = {"attack": "10", "hit_points": 10}
IDLER = {"attack": "0", "hit_points": 10}
HEALER = {"abilities": ["Arcanum D8 > Mystic D8"], "spells": "restore", "attack": "0", "toughness": 30}


def fight_of(party, foes, now, **more):
    return {"system": "eldritch", "party": party, "foes": foes, "now": now, **more}


def played(table, runs=200):
    return ys.fight(table, runs=runs, workers=1, set={"rules.party_plans": False})


def refusal(table):
    with pytest.raises(ys.InputError) as error:
        ys.load(table)
    return str(error.value)


@pytest.mark.parametrize("name", ["ambush", "bandits", "coven"])
@pytest.mark.parametrize("now", [{}, {"round": 1, "party": {}}])
def test_round_1_with_nobody_having_acted_is_the_fight_itself(name, now):
    assert ys.load(name).overlay({"now": now}).schedule == ys.load(name).schedule


@pytest.mark.parametrize(("name", "keys"), [("swordsman", {"toughness": 3, "weaponry": 1}), ("duel", {"hits": 1})])
def test_it_takes_the_keys_of_start(name, keys):
    scenario = ys.load(name).set({"rules.hits_to_down": 3} if name == "duel" else {})
    hero = scenario.party[0].name
    by_start, by_now = scenario.set({f"party.{hero}.start": keys}), scenario.set({f"now.party.{hero}": keys})
    results = [ys.fight(one, exact=True).defeat.value for one in (by_start, by_now, scenario)]
    assert results[0] == pytest.approx(results[1]) and results[0] > results[2] + 0.02


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("now", "wins", "rounds"),
    [
        ({}, 0.5, 1),
        ({"first": "party"}, 1, 1),
        ({"first": "foes", "round": 4}, 0, 4),
        ({"first": "party", "round": 4, "party": {"A": {"acted": True}}}, 0, 4),
        ({"first": "party", "round": 4, "party": {"A": {"acted": True}}, "foes": {"X": {"acted": True}}}, 1, 5),
        ({"first": "party", "party": {"A": {"conditions": {"stunned": 1}}}}, 0, 1),
        ({"surprised": "foes"}, 1, 1),
    ],
)
def test_turns_and_rounds(now, wins, rounds, exact):
    result = ys.fight(fight_of({"A": SLAYER}, {"X": SLAYER}, now), **({"exact": True} if exact else {"runs": 100}))
    assert (result.outcomes["party"].value, result.rounds.mean.value) == pytest.approx((wins, rounds))


def test_surprise_lasts_while_the_other_side_takes_its_turns_and_no_longer():
    def wins(now):
        table = fight_of({"A": SLAYER}, {"X": SLAYER, "Y": IDLER}, {"first": "party", **now}, surprised="party")
        return played(table | {"party": {"A": SLAYER | {"phase": "D12", "target": "X"}}}).outcomes["party"].value

    assert wins({}) == wins({"foes": {"Y": {"acted": True}}}) == 0
    assert wins({"round": 2}) == 1


def test_start_scripts_happen_only_at_the_start():
    table = fight_of({"A": IDLER | {"traits": "bomb"}}, {"X": IDLER}, {}, rules={"max_rounds": 3})
    table["traits"] = {"bomb": {"start": "hurt(enemy, 10)"}}
    assert [played(table | {"now": now}).outcomes["party"].value for now in ({}, {"round": 2})] == [1, 0]


def test_one_who_is_down_can_be_healed_and_counts_only_by_falling_again():
    party = {"Mira": {"attack": "100", "toughness": 10, "death_margin": 9}, "Oru": HEALER}
    now = {"round": 3, "party": {"Mira": {"toughness": 0}}}
    result = played(fight_of(party, {"X": IDLER}, now))
    assert (result.outcomes["party"].value, result.any_down.value) == (1, 0)
    assert {risk.name: risk.down.value for risk in result.heroes} == {"Mira": 1, "Oru": 0}
    dead = played(fight_of(party, {"X": SLAYER}, {"party": {"Mira": {"dead": True}}}))
    assert (dead.measure("wipe").value, dead.measure("Mira.dead").value) == (1, 1)


@pytest.mark.parametrize("is_day", [False, True])
def test_the_dead_count_in_no_death_but_towards_a_retreat(is_day):
    fight = {"foes": {"X": IDLER | {"hit_points": 1000}}, "retreat": {"party": 0.5}}
    table = {"system": "eldritch", "party": {"A": SLAYER, "B": SLAYER}, "now": {"party": {"B": {"dead": True}}}}
    result = played(table | ({"encounters": {"One": fight, "Two": fight}} if is_day else fight))
    assert (result.endings["party_fled"].value, result.any_death.value, result.any_down.value) == (1, 0, 0)
    assert result.measure("B.dead").value == result.measure("B.down").value == 1


def test_in_yarps_one_who_is_down_still_makes_a_health_check():
    fighter = {"combat_skill": "Fair", "weapon": "sword"}
    table = {
        "system": "yarps",
        "party": {"A": fighter, "B": fighter},
        "foes": {"X": fighter},
        "rules": {"first_aid": "all"},
    }

    def badly_hurt(state):
        return played(table | {"now": {"party": {"A": state}}}).combatants[0].badly_hurt.value

    assert 0 < badly_hurt({"down": True}) < 1 == badly_hurt({"badly_hurt": True})


def test_a_condition_is_as_strong_as_the_foe_gives_it():
    def rounds(poisoned):
        foes = {"X": IDLER | {"traits": {"poison": 5}}}
        now = {"party": {"A": {"conditions": {"poisoned": poisoned}}}}
        return played(fight_of({"A": IDLER}, foes, now, rules={"max_rounds": 9})).rounds.mean.value

    assert [rounds(2), rounds(1), rounds({"turns": 5, "amount": 2})] == [2, 9, 5]


@pytest.mark.parametrize(
    ("state", "rounds"),
    [({}, 3), ({"uses": {"Bolt": 0}}, 9), ({"ready_in": {"bolt": 2}}, 5), ({"uses": {"Bolt": 1}}, 3)],
)
def test_limited_attacks(state, rounds):
    hero = IDLER | {"attacks": [{"name": "Bolt", "attack": "100", "uses": 2, "every": 3}]}
    table = fight_of({"A": hero}, {"X": IDLER}, {"round": 3, "party": {"A": state}}, rules={"max_rounds": 9})
    assert played(table).rounds.mean.value == rounds


@pytest.mark.parametrize(
    "counters", [{"spent": 1}, {"hero_point": 1}, {"hero_point": {"spent": 1}}, {"Hero point.spent": 1}]
)
def test_a_counter_goes_by_its_name_or_its_traits(counters):
    table = fight_of({"A": SLAYER | {"traits": "hero_point"}}, {"X": SLAYER}, {"first": "foes"})
    spent = {"first": "foes", "party": {"A": {"counters": counters}}}
    assert (played(table).defeat.value, played(table | {"now": spent}).defeat.value) == (0, 1)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("arrives", "state", "number", "acted", "rounds"),
    [
        (2, {}, 3, False, 3),
        (5, {}, 3, False, 5),
        (5, {"arrives": 4}, 3, False, 4),
        ("D6", {}, 3, False, 4.5),
        ("D6", {}, 3, True, 5),
        ("2D3", {}, 4, True, 16 / 3),
        ("D6", {"here": True}, 3, False, 3),
        ("D2", {}, 3, False, 3),
        ("A.down", {"here": True}, 3, False, 3),
        ("A.down", {"arrives": 6}, 3, False, 6),
    ],
)
def test_arrivals(arrives, state, number, acted, rounds, exact):
    now = {"round": number, "party": {"A": {"acted": acted}}, "foes": {"X": state}}
    table = fight_of({"A": IDLER}, {"X": SLAYER | {"arrives": arrives}, "Y": IDLER}, now)
    result = ys.fight(table, set={"rules.party_plans": False}, **({"exact": True} if exact else {"runs": 4000}))
    assert result.rounds.mean.value == pytest.approx(rounds, abs=1e-9 if exact else 0.08)


@pytest.mark.parametrize(
    ("foes", "rounds"),
    [({}, 2.5), ({"X 3": {"here": False}}, 3), ({"X 3": {"hit_points": 1}}, 3.25), ({"X": {"here": True}}, 4)],
)
def test_a_rolled_count_is_rolled_unless_it_is_given(foes, rounds):
    table = fight_of({"A": SLAYER}, {"X": IDLER | {"count": "D4"}}, {"foes": foes})
    assert played(table, 4000).rounds.mean.value == pytest.approx(rounds, abs=0.08)


@pytest.mark.parametrize(
    ("state", "rounds"),
    [({}, 3.5), ({"hit_points": 5}, 5), ({"hit_points": 5, "toughness": 2}, 2), ({"toughness": 4}, 4)],
)
def test_rolled_hit_points(state, rounds):
    table = fight_of({"A": IDLER | {"attack": "1"}}, {"X": IDLER | {"hit_points": "D6"}}, {"foes": {"X": state}})
    assert played(table, 4000).rounds.mean.value == pytest.approx(rounds, abs=0.1)


DAY = {
    "system": "eldritch",
    "party": {"A": {"attack": "100", "toughness": 10, "start": {"toughness": 2}}},
    "encounters": {
        "Road": {"foes": {"X": IDLER}, "goes_on": True},
        "Chase": {"only_if": 'encounter("Road").foes_fled', "foes": {"X": IDLER}},
        "Cave": {"route": "Low", "foes": {"X": IDLER}, "gains": {"A": {"toughness": 14}}},
        "Gate": {"route": "High", "foes": {"X": IDLER}, "avoid_check": "100%", "rest": {"toughness": "all"}},
        "Keep": {"foes": {"X": IDLER, "Y": IDLER | {"count": 2, "only_if": 'encounter("Chase").won'}}},
    },
}


@pytest.mark.parametrize(
    ("now", "names", "life", "rounds"),
    [
        ({}, ["Road", "Chase", "Cave", "Keep"], 2, 3),
        ({"encounter": "gate", "party": {"A": {"toughness": 3}}}, ["Gate", "Keep"], 3, 2),
        ({"encounter": "Gate", "past": {"Road": "foes_fled"}}, ["Gate", "Keep"], 10, 4),
        ({"encounter": "Keep", "round": 5}, ["Keep"], 14, 5),
        ({"encounter": "Keep", "past": {"Gate": "foes_down"}}, ["Keep"], 10, 1),
        ({"encounter": "Keep", "past": {"Road": "foes_fled", "Chase": "passed_over"}}, ["Keep"], 14, 1),
        ({"encounter": "Keep", "foes": {"Y": {"here": True}}}, ["Keep"], 14, 3),
        ({"encounter": "Chase"}, ["Chase", "Cave", "Keep"], 10, 5),
    ],
)
def test_a_day_goes_on_from_its_encounter(now, names, life, rounds):
    result = played(DAY | {"now": now}, 20)
    assert [part.title for part in result.encounters] == names
    assert result.scenario.schedule[0].starts(PARTY, "toughness") == (life,)
    assert result.rounds.mean.value == rounds


def test_only_routes_that_lie_ahead_are_what_ifs():
    def routes(now):
        return [
            row.result.scenario.route for row in played(DAY | {"now": now}, 20).what_if if row.name == "other_route"
        ]

    assert [routes({}), routes({"encounter": "Gate"}), routes({"encounter": "Keep"})] == [["High"], [], []]


ORCS = {"Orc": {"attack": "D6", "hit_points": 8, "count": 3}, "Chief": {"attack": "D8", "hit_points": 20}}
MIRA = {"Mira": {"attack": "D8", "toughness": 10, "death_margin": 4, "weaponry": 5}}


@pytest.mark.parametrize(
    ("now", "more", "words"),
    [
        ({"foes": {"Orc 4": {}}}, {}, "now.foes.Orc 4: unknown combatant 'Orc 4'"),
        ({"foes": {"Mira": {}}}, {}, "They belong under [now.party]"),
        ({"party": {"Mira": {"toughness": 11}}}, {}, "now.party.Mira.toughness: 11 is more than their full 10"),
        ({"party": {"Mira": {"toughnes": 1}}}, {}, "Did you mean 'toughness'?"),
        ({"foes": {"Orc 1": {"dead": True, "toughness": 3}}}, {}, "cannot be dead with 3 left"),
        ({"foes": {"Orc 1": {"dead": False, "toughness": 0}}}, {}, "with 0 left they are dead"),
        ({"foes": {"Orc 1": {"dead": True, "fled": True}}}, {}, "one who is dead cannot have fled"),
        ({"foes": {"Orc 1": {"here": False}}}, {}, "they are in the fight by now"),
        ({"foes": {"Orc 1": {"arrives": 3}}}, {}, "in the fight from its start"),
        ({"foes": {"Orc": {"conditions": {"poisond": 2}}}}, {}, "Did you mean 'poisoned'?"),
        ({"foes": {"Orc": {"effects": {"curse": True}}}}, {}, "say by how much"),
        ({"foes": {"Orc": {"effects": {"influence": True}}}}, {}, "no enemy of theirs casts influence"),
        ({"foes": {"Orc": {"uses": {"bite": 1}}}}, {}, "unknown attack with `uses` 'bite'"),
        ({"round": 0}, {}, "now.round: 0 is not a whole number"),
        ({"round": 6}, {"rules": {"max_rounds": 5}}, "stops the fight after round 5"),
        ({"encounter": "Gate"}, {}, "this is a single fight"),
        ({"party": {"Mira": {"toughness": 0}}}, {}, "the fight is over: none of the party is left standing"),
        ({"foes": {"Orc": {"dead": True}, "Chief": {"fled": True}}}, {}, "none of the foes is left standing"),
        ({"round": 2, "foes": {"Chief": {"dead": True}}}, {"wins": "Chief.down"}, "over: the party wins"),
        ({"round": 4}, {"loses": "round >= 3"}, "over: the party loses"),
        ({"round": 2, "foes": {"Orc": {"dead": True}}}, {"retreat": {"foes": 0.5}}, "the foes retreated"),
    ],
)
def test_an_impossible_state_is_refused(now, more, words):
    assert words in refusal(fight_of(MIRA, ORCS, now, **more))


@pytest.mark.parametrize(
    ("now", "words"),
    [
        ({"encounter": "Kep"}, "Did you mean 'Keep'?"),
        ({"encounter": "Cave", "past": {"Keep": "foes_down"}}, "does not come before"),
        ({"encounter": "Keep", "past": {"Cave": "party_down"}}, "the day would have ended there"),
        ({"encounter": "Keep", "past": {"Chase": "foes_down"}}, "so it was passed over"),
        ({"encounter": "Keep", "past": {"Road": "won"}}, "unknown ending"),
    ],
)
def test_an_impossible_past_is_refused(now, words):
    assert words in refusal(DAY | {"now": now})


def test_an_answer_says_where_it_stands_and_names_nobody_who_is_gone():
    foes = ORCS | {"Ogre": {"attack": "2D8", "hit_points": 12}, "Lookout": {"attack": "D12", "hit_points": 2}}
    now = {"round": 3, "foes": {"Ogre": {"dead": True}, "Lookout": {"fled": True}, "Orc 1": {"acted": True}}}
    result = ys.fight(fight_of(MIRA, foes, now, frontage=1), runs=100)
    said = [line for line in result.document().verdict if "Ogre" in line or "Lookout" in line]
    assert said == ["Played on from round 3, in which Orc 1 has acted. Dead already: Ogre. Fled already: Lookout."]
    told = f"{result.to_dict()['plan']} {[row.words for row in result.what_if]}"
    assert "Chief" in told and "Ogre" not in told and "Lookout" not in told


def test_variants_of_a_fight_in_progress_get_the_counts_that_they_get_alone():
    scenario = ys.load("coven").set({"rules.party_plans": False})
    caster = next(group for group in scenario.encounters[0].sides[FOES] if group.sheet.kit.casts("influence"))
    hero, crowd = scenario.party[0], max(scenario.encounters[0].sides[FOES], key=lambda group: group.sheet.count)
    held = {"effects": {"influence": caster.member_names[0]}, "conditions": {"bleeds": 2}, "acted": True}
    scenario = scenario.set({"now.round": 2, f"now.party.{hero.member_names[0]}": held})
    variants = [{f"foes.{crowd.name}.count": crowd.sheet.count + 2}, {"now.round": 3}, {"rules.party_target": "random"}]
    together = ys.compare(scenario, variants, runs=200, workers=1)
    for changes, variant in zip(variants, together.variants, strict=True):
        alone = ys.fight(scenario, set=changes, runs=200, workers=1)
        assert (variant.result.defeat, variant.result.rounds.mean) == (alone.defeat, alone.rounds.mean)


def test_adjust_changes_only_what_lies_in_the_future():
    foes = ORCS | {"Wolf": {"attack": "D6", "hit_points": 6, "arrives": 3}}
    party = {"Mira": MIRA["Mira"] | {"count": 2, "attack": "D8"}}
    table = fight_of(party, foes, {"round": 2, "foes": {"Orc 1": {"dead": True}, "Chief": {"hit_points": 15}}})
    level = ys.fight(table, runs=1000).defeat.value
    for goal in (f"defeat<={0.8 * level:.1%}", f"defeat>={1.15 * level:.1%}"):
        found = ys.adjust(table, goal, runs=1000, workers=1).suggestions
        paths = [path for suggestion in found for path in suggestion.changes]
        assert paths and all(path.startswith("now.foes.") and "Orc 1" not in path for path in paths)


JUNK = [True, False, 0, -1, 3, 10**9, 2.5, "", "yes", "D6", "Orc", [], ["poisoned"], {}, {"turns": 2}, {"a": {"b": []}}]


@pytest.mark.parametrize("name", ["coven", "yarps-evening", "abbey"])
def test_anything_under_now_is_played_or_refused_in_words(name):
    scenario, rng = ys.load(name), random.Random(name)
    encounter, tracker = scenario.encounters[0], scenario.game.tracker
    keys = [*tracker.keys(scenario.game.mechanics), "acted", "down", "dead", "fled", "here", "arrives", "engaged"]
    keys += ["conditions", "counters", "uses", "ready_in", "conditions.poisoned", "effects.curse", "effects.influence"]
    paths = ["now", "now.round", "now.first", "now.past", "now.encounter", "now.surprised", "now.party", "now.past.X"]
    for side, groups in zip(("party", "foes"), encounter.sides, strict=True):
        paths += [f"now.{side}.{rng.choice(groups).member_names[-1]}.{key}" for key in keys]
    read = 0
    for _ in range(250):
        try:
            scenario.set({path: copy.deepcopy(rng.choice(JUNK)) for path in rng.sample(paths, rng.randint(1, 2))})
            read += 1
        except ys.InputError as error:
            assert str(error)
    assert 10 < read < 240


def test_the_last_of_a_group_being_dead_is_as_one_fewer():
    now = {"now.round": 2, "rules.initiative_ties": "foes", "rules.party_plans": False}
    changes = ({"now.foes.Orc 5.dead": True}, {"foes.Orc.count": 4})
    dead, fewer = (ys.fight("ambush", set=now | one, runs=2000) for one in changes)
    assert (dead.any_down, dead.rounds.mean) == (fewer.any_down, fewer.rounds.mean)


def test_questions_that_would_replace_who_is_there_refuse():
    scenario = ys.load("ambush").set({"now.round": 2})
    for ask in (lambda: ys.builds("eldritch", budget=4, against=scenario), lambda: ys.suggest(scenario, "danger=hard")):
        with pytest.raises(ys.InputError, match=r"in progress.*set={'now': False}"):
            ask()
    assert scenario.set({"now": False}).schedule == ys.load("ambush").schedule


def test_cards_replays_and_records_start_from_how_things_stand():
    scenario = ys.load("ambush").set({"now.round": 4, "now.foes.Orc 2.hit_points": 7, "now.party.Archer.evade": 1})
    card, replay = ys.card(scenario, runs=100).html, str(ys.replay(scenario, run=0))
    assert all(words in card for words in ("start of round 4", "Toughness 7 of 20 left", "Evade 1 of "))
    assert "start of round 4" in replay and "Round 4" in replay and "Round 3" not in replay
    over = {
        row["round"]: row["value"] for row in ys.records(scenario, runs=200).rows("course") if row["measure"] == "over"
    }
    assert over[3] == 0 and over[max(over)] == 1
    assert max(over) == max(row["rounds"] for row in ys.fight(scenario, runs=200).rows("lengths"))


def test_adjust_brings_help_sooner_and_reinforcements_later():
    party = {"A": IDLER | {"hit_points": 4}, "Knight": SLAYER | {"arrives": 9, "npc": True, "phase": "D12"}}
    table = fight_of(party, {"X": IDLER | {"attack": "1", "arrives": 3}}, {"round": 2}, loses="A.down")
    found = ys.adjust(table, "defeat<=5%", runs=200, workers=1).suggestions
    assert {one.words: one.changes for one in found} == {
        "Knight: arriving in round 6, not 9": {"now.party.Knight.arrives": 6},
        "X: arriving in round 6, not 3": {"now.foes.X.arrives": 6},
    }


def test_a_star_stands_for_all_of_a_side_in_the_encounter_in_progress():
    encounters = {"Road": {"foes": {"X": IDLER}}, "Gate": {"foes": {"X": IDLER, "Y": IDLER | {"count": 2}}}}
    encounters["Gate"]["foes"]["Z"] = IDLER | {"count": 0}
    day = ys.load({"system": "eldritch", "party": {"A": SLAYER, "B": SLAYER}, "encounters": encounters})

    def life(scenario):
        return [member.stats.get("toughness") for member in scenario.encounters[0].now.members]

    assert life(day.set({"now.foes.*.toughness": 3})) == [None, None, 3]
    assert life(day.set({"now.foes.*.toughness": 3, "now.encounter": "gate"})) == [None, None, 3, 3, 3]
    hurt = day.set({"now": {"encounter": "Gate", "party": {"A": {"toughness": 1}}, "foes": {"Y 2": {"toughness": 1}}}})
    assert life(hurt.set({"now.party.*.toughness": 5, "now.foes.*.toughness": 4})) == [5, 5, 4, 4, 4]
    in_a_file = {"now": {"encounter": "Gate", "foes": {"*": {"toughness": 2}, "Y 1": {"toughness": 7}}}}
    assert life(day.overlay(in_a_file)) == [None, None, 2, 7, 2]


def test_a_star_does_not_bring_in_a_lone_foe_who_may_not_be_there():
    foes = {"X": IDLER, "Y": IDLER | {"only_if": "roll('D2') > 2"}}
    fight = ys.load({"system": "eldritch", "party": {"A": SLAYER}, "foes": foes})
    with pytest.raises(ys.InputError, match="would bring in Y"):
        fight.set({"now.foes.*.toughness": 3})
    both = fight.set({"now.foes.Y.here": True, "now.foes.*.toughness": 3})
    assert [member.stats.get("toughness") for member in both.encounters[0].now.members] == [None, 3, 3]


def test_records_show_those_who_are_down_or_dead_already_as_such():
    now = {"party": {"B": {"toughness": 0}}, "foes": {"X 1": {"dead": True}}}
    table = fight_of({"A": SLAYER, "B": SLAYER | {"death_margin": 5}}, {"X": IDLER | {"count": 2}}, now)
    found = ys.records(table, runs=1, workers=1)
    assert found.combatants[["down", "dead"]].to_numpy().tolist() == [[0, 0], [1, 0], [1, 1], [1, 1]]
    assert found.combatants.fell_in.notna().tolist() == [False, False, False, True] and not found.fights.down.any()


@pytest.mark.parametrize("ties", ["sides", "party", "foes", "rolled", "spread"])
@pytest.mark.parametrize("first", ["party", "foes"])
def test_who_won_the_ties_counts_under_every_ruling(ties, first):
    table = fight_of({"A": SLAYER}, {"X": SLAYER}, {"first": first}, rules={"initiative_ties": ties})
    assert played(table, runs=10).outcomes[first].value == 1


@pytest.mark.parametrize("arrives", [2, "D2+1", "round >= 1"])
def test_a_late_hero_who_has_come_is_there_beside_a_foe_with_only_if(arrives):
    foes = {"X": IDLER, "Y": IDLER | {"only_if": "roll('D2') > 2"}}
    now = {"round": 4, "party": {"B": {"here": True}}}
    result = played(fight_of({"A": IDLER, "B": SLAYER | {"arrives": arrives}}, foes, now))
    assert (result.outcomes["party"].value, result.rounds.mean.value) == (1, 4)


def test_the_first_of_a_group_keeps_his_wounds_when_he_is_the_only_one():
    now = {"foes": {"X": {"toughness": 30}, "x 1": {"toughness": 10}}}
    table = fight_of({"A": SLAYER}, {"X": IDLER | {"hit_points": 50, "count": 2}}, now)
    assert [played(ys.load(table).set({"foes.X.count": count})).rounds.mean.value for count in (2, 1)] == [4, 1]
    now = {"first": "party", "foes": {"X 1": {"toughness": 12}}}
    alone = ys.load(fight_of({"A": SLAYER}, {"X": SLAYER | {"hit_points": 20}}, now))
    assert played(alone.set(ys.adjust(alone, goal="defeat<=50%", runs=100).suggestions[0].changes)).defeat.value == 0


def test_one_who_has_fallen_in_this_round_of_simultaneous_damage_is_written_as_the_manual_says():
    fallen = {"toughness": 1, "passed_over": True, "counters": {"owed": 1}}
    now = {"party": {"A": {"acted": True}}, "foes": {"X": fallen}}
    result = played(fight_of({"A": SLAYER}, {"X": SLAYER}, now, rules={"simultaneous_damage": True}))
    assert (result.endings["unresolved"].value, result.rounds.mean.value) == (1, 1)


@pytest.mark.parametrize(
    ("gate", "past", "rounds"),
    [
        ({"avoid_check": "50%"}, {"Gate": "avoided"}, 3),
        ({"avoid_check": "50%"}, {"Gate": "objective_met"}, 1),
        ({"foes": {"X": IDLER | {"count": 0}}}, {}, 3),
    ],
)
@pytest.mark.parametrize("encounter", ["Yard", "Keep"])
def test_an_encounter_that_was_avoided_or_skipped_is_won_and_not_played(gate, past, rounds, encounter):
    guards = IDLER | {"count": 2, "only_if": 'encounter("Gate").won and not encounter("Gate").played'}
    yard = {"hazard": {"check": "Speed", "against": "easy"}}
    day = {"Gate": {"foes": {"X": IDLER}} | gate, "Yard": yard, "Keep": {"foes": {"X": IDLER, "Y": guards}}}
    table = DAY | {"encounters": day, "now": {"encounter": encounter, "past": past}}
    assert played(table, 20).rounds.mean.value == rounds


def test_one_with_no_avoid_check_cannot_have_been_avoided():
    assert "no `avoid_check`" in refusal(DAY | {"now": {"encounter": "Keep", "past": {"Road": "avoided"}}})

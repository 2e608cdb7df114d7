"""A replay's words against what the fight was made to do."""

import re
from collections import Counter

import pytest
from workloads import eldritch, fighter, yarps

import yarps_sim as ys


def lines(scenario, run=0):
    return [event["text"] for event in ys.replay(scenario, run).events]


def one_round(party, foes):
    return eldritch(party, foes) | {"rules": {"max_rounds": 1}}


def test_a_miss_a_hit_and_a_kill_are_told_apart():
    def told(entry):
        table = yarps({"Aki": fighter("Fair", "small", "normal", 1)}, {"Ben": fighter("Fair", "small", "normal")})
        return lines(table | {"rules": {"max_rounds": 1, "table": {"0": entry}}})

    assert told("F")[:2] == ["Aki attacks Ben and misses.", "Ben attacks Aki and misses."]
    assert told("S")[:3] == ["Aki hits Ben.", "Ben is down.", "The party wins: no foe is left standing."]
    assert told("CS")[:2] == ["Aki attacks Ben: a critical success.", "Ben is dead."]


@pytest.mark.parametrize(("blow", "state", "dead"), [(12, "down", 0), (16, "dead", 1)])
def test_the_dead_are_not_the_down(blow, state, dead):
    pools = dict.fromkeys(("weaponry", "evade", "deflect", "dodge"), 0)
    hero = {"attack": "0", "toughness": 10, "death_margin": 4, **pools}
    replay = ys.replay(one_round({"Mira": hero}, {"Ogre": {"attack": str(blow), "hit_points": 9, "phase": "D12"}}), 0)
    assert [event["text"] for event in replay.events[1:]] == [
        f"Mira is {state}.",
        "The foes win: no hero is left standing.",
    ]
    assert (replay.outcome, replay.down, replay.dead) == ("foes", 1, dead)
    assert f"The foes win after 1 round, with 1 of the party down and {dead} dead." in str(replay)


def test_each_step_of_a_blow_is_told_with_its_own_number():
    target = {"attack": "0", "toughness": 30, "weaponry": 10, "armour": "3"}
    told = lines(one_round({"Mira": {"attack": "17", "hit_points": 9, "phase": "D12"}}, {"Ogre": target}))[0]
    assert told.endswith("threat 17: Weaponry takes 10 (0 left), armour stops 3, 4 off Toughness (26 left).")


def test_a_spell_takes_hold_just_when_its_power_passes_resilience():
    witch = {"abilities": ["Arcanum D8 > Mystic D8", "Reflexes D12"], "weapon": "dagger", "spells": "curse"}
    table = one_round({"Witch": witch}, {"Orc": {"attack": "0", "hit_points": 50, "resilience": 8}})
    seen = set()
    for run in range(16):
        text = " ".join(lines(table, run))
        power, result = re.search(r"Power (\d+) against Orc's Resilience 8: it (takes hold|fails)", text).groups()
        assert (result == "takes hold") == (int(power) > 8) == ("Orc's threat is" in text)
        seen.add(result)
    assert len(seen) == 2


def test_a_retreat_is_of_the_side_that_lost():
    table = eldritch({"Mira": {"attack": "9", "hit_points": 9}}, {"Rat": {"attack": "0", "hit_points": 1, "count": 4}})
    assert lines(table | {"retreat": {"foes": 0.5}})[-1] == "The party wins: the foes are driven off."


@pytest.mark.parametrize(("tougher", "winner"), [("party.Samurai", "party"), ("foes.Ronin", "foes")])
def test_the_typical_fight_is_of_the_commonest_kind_and_the_median_length(tougher, winner):
    scenario = ys.load("duel").set({"rules.hits_to_down": 2, "rules.table.1": 5, f"{tougher}.hits_to_down": 3})
    replays = [ys.replay(scenario, run) for run in range(61)]
    typical = ys.replay(scenario, typical=True, runs=61)
    outcomes = Counter(replay.outcome for replay in replays)
    assert typical.outcome == winner and outcomes[winner] in range(31, 61)
    lengths = sorted(replay.rounds for replay in replays if replay.outcome == winner)
    assert typical.rounds == lengths[(len(lengths) - 1) // 2]

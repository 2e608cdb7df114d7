from collections import Counter

import pytest
from workloads import eldritch

import yarps_sim as ys
from yarps_sim.questions.replay.falls import count_losses
from yarps_sim.sampling.counters import Variant


def losses(scenario, runs):
    ((tallies, _),) = count_losses([Variant(ys.load(scenario).schedule, range(runs))], 1)
    return tallies[0]


@pytest.mark.parametrize(("name", "changes"), [("ambush", {}), ("bandits", {"foes.Bandit.count": 9})])
def test_the_first_falls_are_those_that_the_replays_tell(name, changes):
    scenario, told = ys.load(name).set(changes), Counter()
    heroes = [hero.name for hero in scenario.schedule[0].sides[0]]
    for story in (ys.replay(scenario, run=run) for run in range(20)):
        if story.outcome == "foes":
            events = story.events
            fall = next(n for n, event in enumerate(events) if event["kind"] == "falls" and event["target"] in heroes)
            hero = events[fall]["target"]
            blow = next(one for one in events[fall::-1] if one["kind"] == "attack" and one["target"] == hero)
            told[hero, blow["actor"].rstrip(" 0123456789")] += 1
            assert story.document().verdict[1].startswith(f"Of the party: {hero} ")
    tally = losses(scenario, 20)
    assert told and tally.under("first fall") == told and tally["ended in", 0] == told.total()


def test_a_fall_to_a_condition_or_a_hazard_is_not_laid_on_a_foe():
    mira = {"attack": "0", "hit_points": 5}
    snake = {"attack": "1", "hit_points": 5, "traits": {"poison": "50"}}
    assert losses(eldritch({"Mira": mira}, {"Snake": snake}), 10).under("first fall") == {("Mira", "poisoned"): 10}
    pit = {"hazard": {"check": "Agility", "against": "100", "damage": 50}}
    day = {"system": "eldritch", "party": {"Mira": mira}, "encounters": {"Pit": pit, "Den": {"foes": {"S": snake}}}}
    tally = losses(day, 10)
    assert tally.under("first fall") == {("Mira", "the hazard"): 10} and tally.under("ended in") == {(0,): 10}

"""Fights that are stopped in the middle, written as `[now]`, and played on. FUZZ=10 tries 10 times as many."""

import os
import random
import statistics
from collections import Counter
from functools import cache, partial

import generate
import generate_branches
import generate_encounters
import pytest
import scalar
from scalar.now import Resumed, Watched, unsaid
from scalar.rolls import Rolls

import yarps_sim as ys
from yarps_sim.engine.exact.solver import solved
from yarps_sim.engine.simulate.play import play
from yarps_sim.results.figures import Figures
from yarps_sim.stats.conditions import ENDINGS

FUZZ = int(os.environ.get("FUZZ", 1))
SEED = 5
MAKERS = [generate.scenario, generate.table_play, generate.adventure]
MAKERS += [generate_encounters.staged, generate_branches.branching]
COMPARED = {"length", "down", "dead", "badly_hurt", "untended", "wipe", "any_death", "fallen", "attacks", "fired"}


def mixed(mixin, scenario):
    return type(mixin.__name__, (mixin, scalar.GAMES[scenario.game.name]), {})


def watched(scenario, number):
    """The first fight of the scenario with that number, played to its end."""
    fights = range(number, number + 1)
    fight = mixed(Watched, scenario)(scenario.encounters[0], Rolls(SEED, fights, 0), number, Counter(), None, {})
    fight.result = fight.play()
    return fight


def resumed(scenario):
    return partial(mixed(Resumed, scenario), scenario.data["now"])


def taken_up(stopped):
    fight = resumed(stopped)(stopped.encounters[0], Rolls(SEED, range(1), 0), 0, Counter(), None, {})
    fight.prepare()
    return fight


def is_held(stopped, left_unsaid):
    """Whether `[now]` holds all of that moment."""
    fight = taken_up(stopped)
    fight.round = fight.first_round
    return unsaid(fight, fight.acted) == left_unsaid


def counted(tally):
    return {key: count for key, count in tally.items() if count and key[0] in COMPARED}


def assert_plays_on(table, seed):
    """Roll for roll, the engine ends a stopped fight as it would have ended, and others as the scalar version does."""
    scenario, rng = ys.load(table), random.Random(seed)
    moments = [(fight, *moment) for fight in map(partial(watched, scenario), range(4)) for moment in fight.moments]
    if not moments:
        pytest.skip("its fights are over at once")
    fight, now, left_unsaid = rng.choice(moments)
    stopped, fights = scenario.overlay({"now": now}), range(8)
    played = play(stopped.schedule, SEED, fights, follow=True)
    if is_held(stopped, left_unsaid):
        alone = play(stopped.schedule[:1], SEED, fights, follow=True).record
        assert (ENDINGS[alone.ending[fight.number]], alone.rounds[fight.number]) == fight.result
    tallies, days, _ = scalar.play(stopped, SEED, fights, first=resumed(stopped))
    record, endings = played.record, [ENDINGS[ending] for ending in played.record.ending]
    deaths = record.deaths + sum(one.is_hero and not one.side for one in taken_up(stopped).was_dead)
    assert list(zip(record.outcome, endings, record.rounds, record.fallen, deaths, strict=True)) == days
    assert list(map(counted, played.tallies[-len(tallies) :])) == list(map(counted, tallies))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(1, 1 + 2 * FUZZ))
@pytest.mark.parametrize("make", MAKERS)
def test_a_stopped_fight_plays_on_as_it_would_have(make, seed, system):
    try:
        assert_plays_on(make(seed, system), seed)
    except ys.InputError as error:
        if not any(words in str(error) for words in ("too often", "one round of this fight", "working out this")):
            raise
        pytest.skip("its traits are past a stated limit")


@pytest.mark.parametrize("seed", range(3 * FUZZ))
def test_spells_and_holds_play_on(seed):
    assert_plays_on("coven", seed)


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(4 * FUZZ))
def test_what_could_be_solved_can_be_solved_from_its_middle(system, seed):
    scenario = ys.load(generate.solvable(seed, system))
    moments = [now for number in range(6) for now, _ in watched(scenario, number).moments]
    for now in random.Random(seed).sample(moments, min(2, len(moments))):
        stopped = scenario.overlay({"now": now})
        exact, simulated = solved(stopped.schedule), play(stopped.schedule, SEED, range(10_000)).tallies[0]
        for key in (key for key in {*exact, *simulated} if key[0] in ("length", "down", "dead", "fallen")):
            assert simulated[key] / 10_000 == pytest.approx(exact[key], abs=0.02), key


def defeats(scenario, runs):
    tally = play(scenario.schedule, SEED + 1, range(runs)).tallies[0] if runs else solved(scenario.schedule)
    return Figures(tally, runs, scenario.ruleset.rules.danger).defeat.value


@pytest.mark.parametrize(
    ("source", "changes", "runs", "stops"),
    [("duel", {"rules.hits_to_down": 3}, None, 200 * FUZZ), ("ambush", {"foes.Orc.count": 5}, 100, 30 * FUZZ)],
)
def test_the_mean_of_defeat_from_the_middle_is_that_from_the_start(source, changes, runs, stops):
    scenario, chances = ys.load(source).set(changes), []
    from_there = cache(lambda text: defeats(scenario.overlay({"now": states[text]}), runs))
    states = {}
    for number in range(stops):
        fight = watched(scenario, number)
        if len(fight.moments) > (moment := 1 + number // 2 % 8):
            states[str(fight.moments[moment][0])] = fight.moments[moment][0]
            chances.append(from_there(str(fight.moments[moment][0])))
        else:
            chances.append(scalar.OUTCOMES[fight.result[0]] == 1)
    error = statistics.stdev(chances) / stops**0.5
    assert error > 0.005  # the states do differ
    assert statistics.fmean(chances) == pytest.approx(defeats(scenario, runs and 20_000), abs=3 * error)

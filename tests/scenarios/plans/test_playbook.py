import os
import random

import generate
import pytest
from generate_stories import untuned

import yarps_sim as ys
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.engine.compile import programs
from yarps_sim.engine.simulate.play import play_variants
from yarps_sim.questions.tactics.book import TacticsBook
from yarps_sim.scenarios.plans.choices import choices_of_the_plan, encounter_names
from yarps_sim.scenarios.plans.moves import is_possible, offers, settings_of, with_move
from yarps_sim.scenarios.plans.plan import changes_for
from yarps_sim.scenarios.plans.playbook import Playbook

FUZZ = int(os.environ.get("FUZZ", 1))
FIGHTS = range(60)


def some_plans(choices, rng, tactics=()):
    """The usual play, and then each of a few plans that are one move further."""
    moves = ()
    yield {}
    for _ in range(5):
        if open_moves := [one.move for one in offers(choices, moves, 3, tactics)]:
            longer = with_move(moves, rng.choice(open_moves), choices)
            moves = longer if is_possible(longer) else moves
            yield settings_of(moves)


def outcomes(schedules):
    played = play_variants([(schedule, FIGHTS) for schedule in schedules], 3, follow=True, details=False)
    return [[part.tolist() for part in (one.record.outcome, one.record.rounds, one.record.fallen)] for one in played]


def assert_laid_as_read(scenario, side, book, plans):
    read = [scenario.set(changes_for(side, book.choices, settings)).schedule for settings in plans]
    assert outcomes(map(book.schedule, plans)) == outcomes(read)


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(5 * FUZZ))
def test_a_plan_that_is_laid_over_the_combats_plays_as_its_changes_do(system, seed):
    rng = random.Random(seed)
    scenario = ys.load(untuned(rng, system)[0] if seed % 5 else generate.scenario(seed + 1, system))
    scenario = scenario.set({"rules.tie_break": "listed"})  # or a plan that tells twins apart could swap their turns
    book = Playbook(scenario, PARTY, choices_of_the_plan(scenario))
    assert_laid_as_read(scenario, PARTY, book, list(some_plans(book.choices, rng)))


@pytest.mark.parametrize("seed", range(3 * FUZZ))
@pytest.mark.parametrize(("name", "side"), [("coven", PARTY), ("coven", FOES), ("ferry", PARTY), ("evening", PARTY)])
def test_so_do_the_further_choices_of_tactics(name, side, seed):
    scenario = ys.load(name)
    names = zip(encounter_names(scenario), scenario.encounters, strict=True)
    book = TacticsBook(scenario, side, [], {key: [one.name for one in it.present[side]] for key, it in names}, 2)
    plans = list(some_plans(book.choices, random.Random(seed), ["weakest"]))
    assert_laid_as_read(scenario, side, book, plans[-2:])


def test_one_program_serves_every_plan(monkeypatch):
    scenario, traced, trace = ys.load("coven"), [], programs._trace
    book = Playbook(scenario, PARTY, choices_of_the_plan(scenario))
    schedules = list(map(book.schedule, some_plans(book.choices, random.Random(1))))
    programs.forget_programs()
    monkeypatch.setattr(programs, "_trace", lambda *given: traced.append(1) or trace(*given))
    for some in (schedules[:1], schedules[:3], schedules[2:], schedules[-1:]):
        outcomes(some)
    assert len(set(schedules)) > 3 and len(traced) == 1

"""The solvers follow a new ending or routine in the rules, or decline the fight."""

import pytest

import yarps_sim as ys
from yarps_sim.combat import routines
from yarps_sim.combat.shape import FOES, PARTY, Shape
from yarps_sim.engine.compile import programs
from yarps_sim.engine.exact import duel
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import equals, where

RUNS = 40_000
FIGHTER = {"attack": "D6", "hit_points": 12}
DUEL = {"system": "eldritch", "party": {"A": FIGHTER}, "foes": {"X": FIGHTER}}
PARTY_WINS_IF = {
    "round 2 is over": lambda stage: equals(stage.round, 2),
    "the foe is under half": lambda stage: stage.member(FOES, 0)[stage.life] < 6,
    "the hero has fallen": lambda stage: stage.member(PARTY, 0).down,
    "both stand": lambda stage: stage.heads(PARTY) & stage.heads(FOES),
    "a die says so": lambda stage: equals(stage.below(6, "ending"), 0),
}


@pytest.fixture(autouse=True)
def fresh_programs():
    programs.forget_programs()
    yield
    programs.forget_programs()


def plant_ending(monkeypatch, party_wins):
    plain = routines.close_round

    def close_round(scene):
        stage = scene.stage
        before = stage.fight[routines.OUTCOME]
        plain(scene)
        stage.writes[programs.ENDING] += 1
        outcome = where(party_wins(stage), 1 + PARTY, stage.fight[routines.OUTCOME])
        stage.effect(Op.ASSIGN, (where(before, before, outcome),), programs.ENDING)

    monkeypatch.setattr(routines, "close_round", close_round)
    monkeypatch.setattr(Shape, "outcome_can_change", True)  # so that nobody acts once the fight is over


@pytest.mark.parametrize("ending", PARTY_WINS_IF)
def test_an_exact_duel_follows_a_new_ending(monkeypatch, ending):
    plant_ending(monkeypatch, PARTY_WINS_IF[ending])
    exact, simulated = ys.fight(DUEL, exact=True), ys.fight(DUEL, runs=RUNS, workers=1)
    assert simulated.measure("party").value > 0.6  # it is even under the plain ending
    assert exact.measure("party").value == pytest.approx(simulated.measure("party").value, abs=0.01)
    assert exact.rounds.mean.value == pytest.approx(simulated.rounds.mean.value, abs=0.03)


def test_a_duel_with_a_new_ending_and_too_many_states_is_declined(monkeypatch):
    plant_ending(monkeypatch, PARTY_WINS_IF["the foe is under half"])
    with pytest.raises(ys.TooLarge):
        ys.fight("swordsman", exact=True)


@pytest.mark.parametrize("scenario", ["swordsman", DUEL, DUEL | {"retreat": {"foes": 0.5}}])
def test_the_plain_ending_keeps_the_quick_solver(scenario):
    (combat,) = ys.load(scenario).schedule
    assert duel.fits(combat, programs.program_for(combat))


@pytest.mark.parametrize("foes", [1, 2])
def test_a_routine_that_no_solver_runs_is_declined(monkeypatch, foes):
    def with_one_more(shape):
        yield from routines.routines(shape)
        yield "interlude", lambda scene: scene.hurt(scene.stage.member(FOES, 0), 1)

    table = DUEL | {"foes": {"X": FIGHTER | {"count": foes}}}
    assert ys.fight(table, exact=True).method == "exact"
    programs.forget_programs()
    monkeypatch.setattr(programs, "routines", with_one_more)
    with pytest.raises(ys.TooLarge, match="does not run"):
        ys.fight(table, exact=True)

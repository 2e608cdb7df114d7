"""With generated traits, exact agrees with simulated, and narrow integers with wide. FUZZ=10 tries 10 times as many."""

import math
import os

import generate
import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.base.errors import TooLarge
from yarps_sim.engine.compile import lowering, programs, slots
from yarps_sim.engine.exact.solver import solver
from yarps_sim.engine.simulate.play import simulate

FUZZ = int(os.environ.get("FUZZ", 1))
RUNS = 20_000
CHANCES = ("down", "dead", "length", "wipe", "fallen", "badly_hurt", "untended")
MEANS = ("attacks", "hits", "fired", "lost", "left", "armour")


def is_solved_rightly(table):
    """False where the solver declines it, or would take long."""
    schedule = ys.load(table).schedule
    try:
        solution = solver(schedule[0])
        if solution.seconds > 2:
            return False
        exact = solution.solve()
    except TooLarge:
        return False
    (simulated,) = simulate(schedule, 1, range(RUNS))
    for key in {*exact, *simulated}:
        if key[0] in CHANCES:
            error = 5 * math.sqrt(abs(exact[key] * (1 - exact[key])) / RUNS) + 4 / RUNS
            assert simulated[key] / RUNS == pytest.approx(exact[key], abs=error), key
        elif key[0] in MEANS:
            assert simulated[key] / RUNS == pytest.approx(exact[key], rel=0.05, abs=0.06), key
    return True


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("batch", range(FUZZ))
def test_exact_agrees_with_simulated(system, batch):
    assert sum(is_solved_rightly(generate.small_adventure(seed, system)) for seed in range(batch * 20, batch * 20 + 20))


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(1000, 1000 + 3 * FUZZ))
def test_narrow_agrees_with_wide(system, seed, monkeypatch):
    def counts():
        programs.forget_programs()
        tallies = simulate(ys.load(generate.adventure(seed, system)).schedule, 1, range(9000))
        programs.forget_programs()
        return [{key: count for key, count in tally.items() if count} for tally in tallies]

    monkeypatch.setattr(lowering, "FEW_LANES", 0)
    narrow = counts()
    monkeypatch.setattr(lowering, "FEW_LANES", math.inf)
    monkeypatch.setattr(slots, "NARROWEST", np.dtype(np.int64))
    assert counts() == narrow

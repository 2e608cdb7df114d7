import math

import yarps_sim as ys
from yarps_sim.questions.fight.readings import Shifted
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work


def test_the_main_answer_plus_a_shift_is_narrower_and_still_covers_the_truth():
    base = ys.load("duel").set({"rules.die": 50, "rules.table.1": 35})
    other = base.set({"rules.table.1": 36})
    truth, covered, narrower = ys.fight(other).defeat.value, 0, 0
    for seed in range(100):
        with Work(runs=300, seed=seed, workers=1) as work:
            _, runner = play(work, [Lap([Runner(base), Runner(other)], seed)])
        figure = Shifted(ys.fight(base, runs=3000, seed=seed, workers=1), runner).defeat
        covered += figure.low <= truth <= figure.high
        narrower += figure.half_width < 0.6 * runner.figures().defeat.half_width
    assert covered >= 95 - 4 * math.sqrt(4.75) and narrower > 80

"""The limit on the work that `verify` does for a report, unless --no-limit is given."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from yarps_sim.base.errors import TooLarge
from yarps_sim.questions.sweep.question import read_vary
from yarps_sim.reporting.study.sections import AskedQuestion
from yarps_sim.sampling.work_limit import Allowance, PastAllowance, allowing
from yarps_sim.scenarios.observers import watching
from yarps_sim.scenarios.scenario import Scenario

MOST_SECONDS = 600
MOST_COMBATANTS = 1_000_000  # in all the fights that are set up; each takes a few hundred bytes
BLOW_SECONDS = 1e-3  # for each blow in a round, over a whole fight, however few the runs
USUAL_ROUNDS = 100


def size(scenario: Scenario) -> tuple[int, float]:
    """Estimate a scenario's combatants and its most blows in a round, scaled up for a high cap on rounds."""
    combatants = blows = 0
    for encounter in scenario.encounters:
        heads = [sum(group.sheet.count for group in side) for side in encounter.sides]
        combatants += sum(heads)
        for side, enemies in zip(encounter.sides, reversed(heads), strict=True):
            blows += sum(group.sheet.count * group.sheet.conduct.most_blows(enemies) for group in side)
    return combatants, blows * max(1, scenario.ruleset.rules.max_rounds / USUAL_ROUNDS)


class Meter:
    def __init__(self, allowance: Allowance, most_combatants: float) -> None:
        self.allowance, self.most_combatants, self.combatants = allowance, most_combatants, 0

    def _expect(self, combatants: int) -> None:
        if self.combatants + combatants > self.most_combatants:
            raise PastAllowance(f"fights with more than {MOST_COMBATANTS:,} combatants in all")

    def count(self, scenario: Scenario) -> None:
        combatants, blows = size(scenario)
        self._expect(combatants)
        self.combatants += combatants
        weight = max(self.allowance.weight, blows / max(1, combatants))
        self.allowance.expect(blows * BLOW_SECONDS / self.allowance.weight)
        self.allowance.weight = weight

    def look_ahead(self, questions: list[AskedQuestion]) -> None:
        """Refuse a study that is plainly too large, before any of its scenarios are built."""
        combatants = 0
        for question in questions:
            vary = question.arguments.get("vary")
            cells = math.prod(map(len, read_vary(vary).values())) if vary and question.command != "balance" else 1
            combatants += cells * sum(size(scenario)[0] for scenario in question.scenarios)
        self._expect(combatants)

    def begin_section(self, question: AskedQuestion) -> None:
        self.allowance.weight = 1.0
        for scenario in question.scenarios:
            self.count(scenario)


@contextmanager
def bounded(limited: bool) -> Iterator[Meter]:
    try:
        with allowing(MOST_SECONDS if limited else math.inf) as allowance:
            meter = Meter(allowance, MOST_COMBATANTS if limited else math.inf)
            with watching(meter.count):
                yield meter
    except PastAllowance as past:
        raise TooLarge(f"rerunning it would take {past}. If you trust it, go on with --no-limit.") from None

"""Rating a creature by how many of it reach some level of danger."""

import math
from collections.abc import Callable

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.creatures.margins import crossing
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.sampling.bracket import Bracket, bracket
from yarps_sim.sampling.race import Race, Search
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.scenarios.scenario import Scenario

COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 22, 32, 48)
CONTEST = 0.02  # the least share of a contest's fights that each side wins
USUAL_COUNT = 6  # at which to look first


class Pack:
    """Fights against one creature, in any number up to `most`. Each is played once.

    A party that finds its own plan does so until one fight is a real contest, and holds that plan for the others.
    """

    def __init__(
        self,
        race: Race,
        against: Callable[[int], Scenario],
        planning: Planning | Scenario = Planning.OWN,
        most: int = COUNTS[-1],
    ) -> None:
        self.race, self.against, self.planning = race, against, planning
        self.counts = [count for count in COUNTS if count <= most]
        self.results: dict[int, FightResult] = {}

    def _play(self, count: int) -> Search[FightResult | None]:
        if count not in self.results:
            try:
                runner: Runner[None] = Runner(self.against(count), planning=self.planning)
            except InputError:
                return None  # the party is so large that there is no room for these
            yield from self.race.run([runner])
            result = self.results[count] = result_of(runner)
            if self.planning is Planning.OWN and CONTEST < result.defeat.value < 1 - CONTEST:
                self.planning = runner.scenario
        return self.results[count]

    def count_for(
        self, margin_of: Callable[[FightResult], float], first: float = USUAL_COUNT, near: float = 0
    ) -> Search[float]:
        """How many bring the margin to 0. It need not be whole, and is only a guess beyond the counts that are played.

        The search ends early at a margin within `near`.
        """

        def margin_at(count: int) -> Search[float | None]:
            result = yield from self._play(count)
            return margin_of(result) if result else None

        def guess(so_far: Bracket[int]) -> float:
            return crossing(so_far, float) if so_far.margins else first

        def pick(so_far: Bracket[int]) -> list[int]:
            if known := [count for count in so_far.open if count in self.results]:
                return known
            if any(abs(margin) < near for margin in so_far.margins.values()):
                return []
            return [min(so_far.open, key=lambda count: abs(math.log(count / guess(so_far))))]

        return guess((yield from bracket(self.counts, margin_at, pick)))

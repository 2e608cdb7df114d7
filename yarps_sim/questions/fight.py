"""`fight`: who wins, and how dangerous it is."""

from functools import cached_property
from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.questions import fight_view
from yarps_sim.questions.fight_readings import fight_readings
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.given import play_given, read_given
from yarps_sim.questions.given_result import GivenFight
from yarps_sim.questions.playing import play_one
from yarps_sim.questions.worst_case import WorstCase, worst_case
from yarps_sim.running.work import Options, Work
from yarps_sim.scenarios.scenario import Source


class Fight(FightResult):
    @cached_property
    def focus(self) -> WorstCase | None:
        """Worked out when first asked for."""
        return worst_case(self, self.workers)

    @property
    def worst_case(self) -> str:
        return f"Worst case: {self.focus.told(self)}" if self.focus else ""

    def figures(self) -> Table:
        figures = super().figures()
        if self.index is None:
            figures["warnings"] = fight_view.all_warnings(self)
        if self.focus:
            figures["focus"] = self.focus
        return figures


def fight(
    scenario: Source, *, readings: bool = False, given: str | None = None, **options: Unpack[Options]
) -> FightResult:
    """Plays a scenario. With `readings`, again under each other ruling and tactic that applies.

    `given`, such as "Mira.down", counts only the fights at whose end that holds.
    """
    with Work(**options) as work:
        loaded = work.load(scenario)
        if given is not None:
            condition = read_given(given, work, readings)
            chosen = GivenFight.of(loaded, condition, play_given(work, [loaded], condition)[0], work.seed)
            chosen.workers = work.unasked_workers
            return chosen
        result = Fight(loaded, *play_one(work, loaded), work.seed)
        result.workers = work.unasked_workers
        if readings:
            result.readings = fight_readings(work, result)
        return result

"""`fight`: who wins, and how dangerous it is."""

from functools import cached_property
from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.engine.simulate.play import simulate_all
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.given import play_given, read_given
from yarps_sim.questions.fight.given_result import GivenFight
from yarps_sim.questions.fight.readings import fight_readings
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.worst_case import MOST_VICTIMS, WorstCase, find_worst_case, worst_case
from yarps_sim.questions.shared.playing import LONG, play_one
from yarps_sim.sampling.work import Options, Work, seconds_for, usual_runs
from yarps_sim.sampling.workers import Job
from yarps_sim.scenarios.scenario import Scenario, Source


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


def _with_worst_case(work: Work, scenario: Scenario) -> Fight | None:
    """A short answer and its worst case take a core each, where that is quicker than sharing out each in turn.

    None where it is not. Only the command line has a spare core, and it always tells the worst case.
    """
    plan = scenario.plan
    runs = work.runs or usual_runs(plan)
    job = Job(simulate_all, (plan, work.seed, runs), seconds_for([plan], runs))
    heroes = [group.name for group in scenario.party if group.sheet.count and not group.sheet.conjured]
    if job.seconds > LONG or not work.has_spare_core(job.seconds):
        return None
    if work.precision or len(heroes) > MOST_VICTIMS or work.solvers([plan]):  # its worst case depends on the answer
        return None
    (tallies, _), worst = work.beside(job, lambda: find_worst_case(scenario, heroes, runs, work.seed, workers=1))
    result = Fight(scenario, tallies, runs, work.seed)
    result.focus = worst
    return result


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
        result = _with_worst_case(work, loaded) or Fight(loaded, *play_one(work, loaded), work.seed)
        result.workers = work.unasked_workers
        if readings:
            result.readings = fight_readings(work, result)
        return result

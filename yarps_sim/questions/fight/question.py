"""`fight`: who wins, and how dangerous it is."""

from functools import cached_property, partial
from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.given import play_given, read_given
from yarps_sim.questions.fight.given_result import GivenFight
from yarps_sim.questions.fight.readings import fight_readings
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.worst_case import MOST_VICTIMS, WorstCase, find_worst_case, worst_case
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.results.marks import Marked
from yarps_sim.sampling.counters import count_everything
from yarps_sim.sampling.sampler import sample_beside, sample_one
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source


class FightWithWorstCase(FightResult):
    @cached_property
    def focus(self) -> WorstCase | None:
        """The worst case, which is computed on first use."""
        return worst_case(self, self.workers)

    @property
    def worst_case(self) -> str:
        return f"Worst case: {self.focus.told(self)}" if self.focus else ""

    def figures(self) -> Table:
        figures = super().figures()
        if self.index is None:
            figures["warnings"] = fight_view.all_warnings(self)
        if self.focus:
            figures["focus"] = Marked(self.focus, chosen=True)
        return figures


def _played(work: Work, scenario: Scenario) -> FightWithWorstCase:
    """Play the fight. If a core is spare, as on the command line, find the worst case on it meanwhile."""
    plan, usual = scenario.plan, usual_runs(scenario.plan)
    heroes = [group.name for group in scenario.party if group.sheet.count and not group.sheet.conjured]
    if len(heroes) <= MOST_VICTIMS:  # or else its worst case depends on the answer
        runs = work.runs or usual
        worst = partial(find_worst_case, scenario, heroes, runs, work.seed, workers=1)
        if both := sample_beside(work, plan, runs, count_everything, worst):
            result = FightWithWorstCase(scenario, both[0].tallies, runs, work.seed)
            result.focus = both[1]
            return result
    played = sample_one(work, plan, usual, count_everything)
    return FightWithWorstCase(scenario, played.tallies, played.runs, work.seed)


@options_help()
def fight(
    scenario: Source, *, readings: bool = False, given: str | None = None, **options: Unpack[Options]
) -> FightResult:
    """Play a scenario many times, to find who wins and how dangerous it is.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        readings: Also ask again under each other reading of the rules, and each other tactic.
        given: A condition, such as "Mira.down". Only the fights that end with it true are counted.

    Returns:
        A result with the `danger` label, `outcomes` by winner, `defeat`, `wipe`, `any_down`, `any_death`, `rounds` and
        `combatants`; for a series, also `encounters`. Each chance is an `Estimate`.

    Example:
        >>> import yarps_sim as ys
        >>> result = ys.fight("ambush", runs=1000, set={"foes.Orc.count": 1})
        >>> result.outcomes["party"].value > 0.5
        True
    """
    with Work(**options) as work:
        loaded = work.load(scenario)
        if given is not None:
            condition = read_given(given, work, readings)
            chosen = GivenFight.of(loaded, condition, play_given(work, [loaded], condition)[0], work.seed)
            chosen.workers = work.unasked_workers
            return chosen
        result = _played(work, loaded)
        result.workers = work.unasked_workers
        if readings:
            result.readings = fight_readings(work, result)
        return result

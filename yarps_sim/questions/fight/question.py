"""`fight`: who wins, and how dangerous it is."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.given import play_given, read_given
from yarps_sim.questions.fight.given_result import GivenFight
from yarps_sim.questions.fight.readings import fight_readings
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.what_if import WhatIf, find_what_ifs, what_if_grid, what_ifs, worst_case_among
from yarps_sim.questions.fight.worst_case import MOST_VICTIMS, WorstCase, victims
from yarps_sim.questions.shared.command_line import OUTPUT, Command
from yarps_sim.questions.shared.options_help import options_help
from yarps_sim.results.document import Document
from yarps_sim.results.marks import Marked
from yarps_sim.results.result import Rows, Tables
from yarps_sim.sampling.counters import count_results
from yarps_sim.sampling.playing import load_planned
from yarps_sim.sampling.sampler import sample_beside, sample_one
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source


class FightWithWhatIfs(FightResult):
    @cached_property
    def what_if(self) -> list[WhatIf]:
        """Every row of the what-if table that applies. They are computed on first use."""
        return what_ifs(self, self.workers)

    @property
    def turns_on(self) -> list[WhatIf]:
        """The rows that move the verdict."""
        return [row for row in self.what_if if row.is_worth_showing(self)]

    @property
    def focus(self) -> WorstCase | None:
        return worst_case_among(self.what_if)

    @property
    def worst_case(self) -> str:
        return f"Worst case: {self.focus.told(self)}" if self.focus else ""

    def figures(self) -> Table:
        figures = super().figures()
        if self.index is None:
            figures["warnings"] = fight_view.all_warnings(self)
            figures["what_if"] = [row.figures() for row in self.what_if]
        if self.focus:
            figures["focus"] = Marked(self.focus, chosen=True)
        return figures

    def _what_if_rows(self) -> Rows:
        return [
            {"name": row.name, "words": row.words, "danger": row.result.danger, **figure}
            for row in self.what_if
            for figure in row.result.rows("summary")
        ]

    def tables(self) -> Tables:
        return {**super().tables(), **({"what_if": self._what_if_rows} if self.index is None else {})}

    def document(self) -> Document:
        document = super().document()
        return replace(
            document, blocks=[what_if_grid([row for row in self.what_if if row.changes], self), *document.blocks]
        )

    def first_screen(self) -> Document | None:
        from yarps_sim.questions.fight.first_screen import first_screen  # only a terminal needs its library

        return None if self.readings else first_screen(self, self.turns_on)


def _played(work: Work, scenario: Scenario) -> FightWithWhatIfs:
    """Play the fight. If a core is spare, as on the command line, play the what-ifs on it meanwhile."""
    schedule, usual = scenario.schedule, usual_runs(scenario.schedule)
    heroes = victims(scenario)
    if len(heroes) <= MOST_VICTIMS:  # or else its worst case depends on the answer
        runs = work.runs or usual
        meanwhile = partial(find_what_ifs, scenario, heroes, runs, work.seed, workers=None)
        if both := sample_beside(work, schedule, runs, count_results, meanwhile):
            result = FightWithWhatIfs(scenario, both[0].tallies, runs, work.seed)
            result.what_if = both[1]
            return result
    played = sample_one(work, schedule, usual)
    return FightWithWhatIfs(scenario, played.tallies, played.runs, work.seed)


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
        `combatants`; for a series, also `encounters`. Each chance is an `Estimate`. `plan` is how the heroes play.
        `what_if` has the same fight without that plan, with careless play, with foes who gang up, and with foes who
        go first.

    Example:
        >>> import yarps_sim as ys
        >>> result = ys.fight("ambush", runs=1000, set={"foes.Orc.count": 1})
        >>> result.outcomes["party"].value > 0.5
        True
    """
    with Work(**options) as work:
        loaded = load_planned(work, scenario)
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


COMMAND = Command(output=(*OUTPUT, "full"))

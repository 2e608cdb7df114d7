"""`fight`: who wins, and how dangerous it is."""

from functools import cached_property
from typing import Unpack

from yarps_sim.base.names import Table
from yarps_sim.questions import fight_view
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.playing import Differences, play_one, play_paired
from yarps_sim.questions.readings import Alternative, Reading, Readings, alternatives, reading_looks
from yarps_sim.questions.worst_case import WorstCase, worst_case
from yarps_sim.running.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Source
from yarps_sim.stats.conditions import MEASURES
from yarps_sim.stats.estimates import z_over
from yarps_sim.stats.phrases import percent


class Fight(FightResult):
    workers: int | None = 1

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
            figures["warnings"] = fight_view.warnings(self.scenario)
        if self.focus:
            figures["focus"] = self.focus
        return figures


def _holds(main: FightResult, result: FightResult) -> bool | None:
    if result.differs_in_danger(main):
        return False
    return True if list(result.possible_dangers()) == [main.danger] else None


def _moves(gaps: Differences) -> bool:
    return any(gaps[name].value for name in MEASURES)


def _play_readings(work: Work, main: FightResult, others: list[Alternative]) -> list[tuple[FightResult, Differences]]:
    """Each is solved if the answer was and it can be. Otherwise it gets more runs only while its label is in doubt."""
    scenarios = [main.scenario.set(other.changes) for other in others]
    found: dict[int, tuple[FightResult, Differences]] = {}

    def play(indices: list[int]) -> None:
        if indices:
            played = play_paired(work, [main.scenario, *(scenarios[index] for index in indices)])
            found.update(zip(indices, played[1:], strict=True))

    def in_doubt(index: int) -> bool:
        result, gaps = found[index]
        return _moves(gaps) and _holds(main, result) is None and len(list(result.possible_dangers())) > 1

    if main.runs is None:
        play([index for index, scenario in enumerate(scenarios) if work.solvers([scenario.plan])])
    pending = [index for index in range(len(others)) if index not in found]
    sizes = reading_looks(work, main.runs or usual_runs(main.scenario.plan))
    for runs in sizes:
        with work.sampling(runs, z=z_over(len(sizes))):
            play(pending)
        pending = list(filter(in_doubt, pending))
    return [found[index] for index in range(len(others))]


def _readings(work: Work, main: FightResult) -> Readings:
    others = list(alternatives([main.scenario], work.exact))
    results = _play_readings(work, main, others)
    # The party's wins, unless they hardly move while something else does.
    moved = {
        name: max((abs(gaps[name].value) for _, gaps in results), default=0)
        for name in ("party", "any_death", "any_down")
    }
    measure = "party" if moved["party"] >= 0.01 else max(moved, key=moved.__getitem__)
    readings = [
        Reading(
            other,
            f"{' or '.join(result.possible_dangers())}; party wins {percent(result.measure('party'))}",
            _holds(main, result),
            gaps[measure],
            result,
            _moves(gaps),
        )
        for other, (result, gaps) in zip(others, results, strict=True)
    ]
    return Readings(f'"{main.danger.title()}"', measure, readings)


def fight(scenario: Source, *, readings: bool = False, **options: Unpack[Options]) -> Fight:
    """Plays a scenario. With `readings`, again under each other ruling and tactic that applies."""
    with Work(**options) as work:
        loaded = work.load(scenario)
        result = Fight(loaded, *play_one(work, loaded), work.seed)
        result.workers = work.unasked_workers
        if readings:
            result.readings = _readings(work, result)
        return result

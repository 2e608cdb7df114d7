"""A fight's danger label under each other reading and tactic."""

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.playing import play_paired
from yarps_sim.questions.shared.readings import Alternative, Reading, Readings, alternatives, reading_looks
from yarps_sim.results.figures import Figures
from yarps_sim.results.measures import Measure
from yarps_sim.sampling.differences import Differences
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.stats.conditions import CHANCES, MEASURES
from yarps_sim.stats.estimates import Estimate, z_over
from yarps_sim.stats.phrases import percent

SHARE = 0.1  # of the main answer's runs, at most


class Shifted(Figures):
    """A reading's figures: its own estimates, or the main answer plus the paired difference if that is tighter."""

    def __init__(self, main: FightResult, result: FightResult, gaps: Differences) -> None:
        super().__init__(result.tally, result.runs, result.danger_rows, result.z)
        self.main, self.result, self.gaps = main, result, gaps

    def measure(self, name: str, z: float | None = None) -> Estimate:
        direct = self.result.measure(name)
        shifted = self.main.measure(name).minus(self.gaps[name].scaled(-1))
        possible = name not in CHANCES or 0 < shifted.low <= shifted.high < 1
        return shifted if possible and shifted.half_width < direct.half_width else direct

    @property
    def moves(self) -> bool:
        return any(self.gaps[name].value for name in MEASURES)

    @property
    def holds(self) -> bool | None:
        if self.differs_in_danger(self.main):
            return False
        return True if list(self.possible_dangers()) == [self.main.danger] else None

    @property
    def in_doubt(self) -> bool:
        return self.moves and self.holds is None and len(list(self.possible_dangers())) > 1

    @property
    def answer(self) -> str:
        return f"{' or '.join(self.possible_dangers())}; party wins {percent(self.measure('party'))}"


def _play(work: Work, main: FightResult, others: list[Alternative]) -> list[Shifted]:
    """Play each reading. Solve it if the main answer was solved, or else add runs while its label is in doubt."""
    scenarios = [other.scenarios[0] for other in others]
    found: dict[int, Shifted] = {}

    def play(indices: list[int]) -> None:
        if indices:
            _, *played = play_paired(work, [main.scenario, *(scenarios[index] for index in indices)])
            found.update((index, Shifted(main, *pair)) for index, pair in zip(indices, played, strict=True))

    if main.runs is None:
        play([index for index, scenario in enumerate(scenarios) if work.solvers([scenario.schedule])])
    pending = [index for index in range(len(others)) if index not in found]
    sizes = reading_looks(work, main.runs or usual_runs(main.scenario.schedule), SHARE)
    for runs in sizes:
        with work.sampling(runs, z=z_over(len(sizes))):
            play(pending)
        pending = [index for index in pending if found[index].in_doubt]
    return [found[index] for index in range(len(others))]


def fight_readings(work: Work, main: FightResult) -> Readings:
    others = list(alternatives([main.scenario], work.exact))
    played = _play(work, main, others)
    # The party's wins, unless they hardly move while something else does.
    moved = {
        name: max((abs(shifted.gaps[name].value) for shifted in played), default=0)
        for name in ("party", "any_death", "any_down")
    }
    measure = "party" if moved["party"] >= 0.01 else max(moved, key=moved.__getitem__)
    readings = [
        Reading(other, shifted.answer, shifted.holds, shifted.gaps[measure], shifted.result, shifted.moves)
        for other, shifted in zip(others, played, strict=True)
    ]
    return Readings(f'"{main.danger.title()}"', Measure.of(measure), readings)

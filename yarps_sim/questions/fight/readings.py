"""A fight's danger label under each other reading and tactic."""

from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.questions.shared.readings import Alternative, Reading, Readings, alternatives, reading_looks
from yarps_sim.results.figures import Figures
from yarps_sim.results.measures import Measure
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, together
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import SOLVE_WITHIN, Work, usual_runs
from yarps_sim.stats.conditions import CHANCES, MEASURES
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import percent

SHARE = 0.1  # of the main answer's runs, at most


class Shifted(Figures):
    """A reading's figures: its own estimates, or the main answer plus the paired difference if that is tighter."""

    def __init__(self, main: FightResult, runner: Runner[Alternative]) -> None:
        self.main, self.result, self.gaps = main, result_of(runner), runner.differences()
        super().__init__(self.result.tally, runner.runs, self.result.danger_rows, runner.z)

    def measure(self, name: str, z: float | None = None) -> Estimate:
        direct = self.result.measure(name)
        shifted = self.main.measure(name).minus(self.gaps[name].scaled(-1))
        possible = name not in CHANCES or 0 < shifted.low <= shifted.high < 1
        return shifted if possible and shifted.half_width < direct.half_width else direct

    @property
    def has_effect(self) -> bool:
        return any(self.gaps[name].value for name in MEASURES)

    @property
    def holds(self) -> bool | None:
        if self.differs_in_danger(self.main):
            return False
        return True if list(self.possible_dangers()) == [self.main.danger] else None

    @property
    def in_doubt(self) -> bool:
        return self.has_effect and self.holds is None and len(list(self.possible_dangers())) > 1

    @property
    def answer(self) -> str:
        return f"{' or '.join(self.possible_dangers())}; party wins {percent(self.measure('party'))}"


def _play(work: Work, main: FightResult, others: list[Alternative]) -> list[Shifted]:
    """Play each reading. Solve it if the main answer was solved, or else add runs while its label is in doubt."""
    runners = [Runner(other.scenarios[0], other) for other in others]
    solve_within = 0 if main.runs else SOLVE_WITHIN
    solvable = [runner for runner in runners if work.solvers([runner.schedule], solve_within)]
    race = Race.reporting(work, reading_looks(work, main.runs or usual_runs(main.scenario.schedule), SHARE))

    def in_doubt(racing: list[Runner[Alternative]]) -> list[Runner[Alternative]]:
        return [runner for runner in racing if Shifted(main, runner).in_doubt]

    fields = solvable, [runner for runner in runners if runner not in solvable]
    run(work, together(race.run(some, in_doubt, Runner(main.scenario)) for some in fields), solve_within=solve_within)
    return [Shifted(main, runner) for runner in runners]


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
        Reading(other, shifted.answer, shifted.holds, shifted.gaps[measure], shifted.result, shifted.has_effect)
        for other, shifted in zip(others, played, strict=True)
    ]
    return Readings(f'"{main.danger.title()}"', Measure.of(measure), readings)

"""`fight`: who wins, and how dangerous it is."""

from functools import cached_property
from typing import Unpack

from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.playing import play_one, play_paired
from yarps_sim.questions.readings import Reading, Readings, alternatives
from yarps_sim.running.work import Options, Work, usual_runs
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import percent


def focused(scenario: Scenario) -> Scenario | None:
    """With foes who pick the weakest, where the scenario leaves that open and it is another fight."""
    unset = (path for path, group in scenario.groups() if path[-2] == "foes" and not group.sheet.target)
    changed = scenario.set({join_path((*path, "target")): "weakest" for path in unset})
    return None if changed.plan == scenario.plan else changed


def play_focus(result: FightResult, workers: int | None) -> FightResult | None:
    """On this machine, and from no more than half the usual runs."""
    if not (scenario := focused(result.scenario)):
        return None
    runs = result.runs and min(result.runs, usual_runs(scenario.plan) // 2)
    with Work(runs=runs, exact=not runs, seed=result.seed, workers=workers) as work:
        return FightResult(scenario, *play_one(work, scenario), result.seed)


class Fight(FightResult):
    workers: int | None = 1

    @cached_property
    def focus(self) -> FightResult | None:
        """Worked out when first asked for."""
        return play_focus(self, self.workers)


def _readings(work: Work, scenario: Scenario) -> Readings:
    others = list(alternatives([scenario], work.exact))
    (base, _), *results = play_paired(work, [scenario, *(scenario.set(other.changes) for other in others)])
    # The party's wins, unless they hardly move while something else does.
    moved = {
        name: max((abs(d[name].value) for _, d in results), default=0) for name in ("party", "any_death", "any_down")
    }
    measure = "party" if moved["party"] >= 0.01 else max(moved, key=moved.__getitem__)
    readings = [
        Reading(
            other,
            f"{result.danger}; party wins {percent(result.measure('party'))}",
            result.danger == base.danger,
            gap[measure],
            result,
        )
        for other, (result, gap) in zip(others, results, strict=True)
    ]
    return Readings(f'"{base.danger.title()}"', measure, readings)


def fight(scenario: Source, *, readings: bool = False, **options: Unpack[Options]) -> Fight:
    """Plays a scenario. With `readings`, again under each other ruling and tactic that applies."""
    with Work(**options) as work:
        loaded = work.load(scenario)
        result = Fight(loaded, *play_one(work, loaded), work.seed)
        result.workers = work.unasked_workers
        if readings:
            with work.sampling(result.runs):
                result.readings = _readings(work, loaded)
        return result

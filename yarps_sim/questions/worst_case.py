"""The worst that the foes can do by their choice of target: picking the weakest, or ganging up on one hero."""

import math
from collections.abc import Iterable, Iterator

from yarps_sim.base.names import Table, find, fold
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.engine.targets import simulate_candidates, with_candidates
from yarps_sim.fighting.combat import TACTICS, Plan
from yarps_sim.questions.fight_result import FightResult
from yarps_sim.questions.playing import play_each, play_one
from yarps_sim.results.figures import Figures
from yarps_sim.running.work import Work, other_dice, usual_runs
from yarps_sim.scenarios.paths import join_path
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.phrases import percent

MOST_VICTIMS = 10  # of a larger party, those most at risk as it is
PICKING, REPORTING = 25, 4  # the usual runs are divided by these


class WorstCase(FightResult):
    target = ""  # what the foes' `target` was set to

    @property
    def victim(self) -> str:
        return self.heroes[0].name if self.target == "weakest" else self.target

    def figures(self) -> Table:
        return {**super().figures(), "target": self.target, "victim": self.victim}

    def told(self, usual: Figures) -> str:
        """To follow "Worst case: "."""
        if self.severity <= usual.severity:
            return "the foes gain nothing by picking on the weakest, or on any one hero."
        tactic = "pick on the weakest" if self.target == "weakest" else f"gang up on {self.target}"
        text = f"if the foes {tactic}, it is {self.danger}: {self.danger_reason}"
        if "loses" not in self.danger_reason:
            text += f", and the party wins {percent(self.measure('party'))}"
        down, dead = (self.measure(f"{self.victim}.{state}") for state in ("down", "dead"))
        return f"{text}. Risk to {self.victim}: down {percent(down)}, dead {percent(dead)}."


def focused(scenario: Scenario, target: str = "weakest") -> Scenario | None:
    """The scenario with that target for each foe who has none. None if the fight would be the same."""
    unset = (path for path, group in scenario.groups() if path[-2] == "foes" and not group.sheet.target)
    changed = scenario.set({join_path((*path, "target")): [target] for path in unset})
    return None if changed.plan == scenario.plan else changed


def focus_note(scenario: Scenario) -> list[str]:
    """For an answer that does not look for the worst case."""
    if not focused(scenario):
        return []
    return ["The foes pick at random. If they focus (foes.*.target=weakest), it can be worse."]


def _candidates(scenario: Scenario, heroes: Iterable[str]) -> Iterator[tuple[str, Scenario]]:
    """By name, so that the pick does not depend on the order in which the heroes are given."""
    victims = [name for name in dict.fromkeys(heroes) if not find(name, TACTICS)][:MOST_VICTIMS]
    for target in ["weakest", *sorted(victims, key=fold)]:
        if changed := focused(scenario, target):
            yield target, changed


def _pick(work: Work, usual: Plan, candidates: dict[str, Scenario], runs: int, exact: bool) -> str:
    targets, plans = list(candidates), [scenario.plan for scenario in candidates.values()]
    if len(targets) == 1:
        return targets[0]
    labels, seed = candidates["weakest"].ruleset.rules.danger, other_dice(work.seed)
    if exact and work.solvers(plans):
        solved = play_each(work, [(plan, seed) for plan in plans], len(plans), runs)
        figures = [Figures(tallies[0], None, labels) for tallies, _ in solved]
    else:
        plan, totals = with_candidates(usual, candidates["weakest"].plan, targets), list[Tally]()
        each = 2 * math.ceil(runs / 2)  # so that the coin favours each side equally often
        for tallies in work.play(simulate_candidates, plan, [plan], range(each * len(targets)), seed):
            add_tallies(totals, tallies)
        figures = [Figures(tally, tally["runs",], labels) for tally in totals]
    severities = [own.severity for own in figures]
    return targets[severities.index(max(severities))]


def find_worst_case(
    scenario: Scenario, heroes: Iterable[str], runs: int | None, seed: int, workers: int | None
) -> WorstCase | None:
    """Picked on other dice than it is reported on. It runs on this machine, and on fewer than the answer's `runs`.

    `heroes` are the names of the party's groups. Only the first `MOST_VICTIMS` are tried.
    """
    if not (candidates := dict(_candidates(scenario, heroes))):
        return None
    usual, exact = usual_runs(scenario.plan), not runs
    most = runs or usual
    with Work(seed=seed, workers=workers) as work:
        target = _pick(work, scenario.plan, candidates, min(most, max(500, usual // PICKING)), exact)
        changed = candidates[target]
        solvable = exact and work.solvers([changed.plan])
        with work.sampling(None if solvable else min(most, usual // REPORTING)):
            worst = WorstCase(changed, *play_one(work, changed), seed)
    worst.target = target
    return worst


def worst_case(result: FightResult, workers: int | None) -> WorstCase | None:
    if result.index is not None:
        return None
    return find_worst_case(result.scenario, (hero.group for hero in result.heroes), result.runs, result.seed, workers)

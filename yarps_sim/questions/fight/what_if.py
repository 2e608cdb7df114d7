"""What the verdict turns on: the same fight with better or careless play, worse foes, or the foes going first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.worst_case import WorstCase, focusing, ganging_up, victims, ways_to_gang_up
from yarps_sim.questions.shared.play_changes import at_random, changed_if_valid, ruling, single_changes
from yarps_sim.results.document import Grid
from yarps_sim.results.figures import Figures
from yarps_sim.results.marks import Marked
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work, other_dice, usual_runs
from yarps_sim.scenarios.scenario import Scenario

BETTER_PLAY, CARELESS_PLAY, WORST_CASE, FOES_FIRST, OTHER_ROUTE = NAMES = (
    "better_play",
    "careless_play",
    "worst_case",
    "foes_first",
    "other_route",  # there is a row for each
)
WORTH_SHOWING = 0.05  # a difference in defeats
MOST_CHANGES = 24  # that are tried for better play
SHARE_OF_RUNS_TO_PICK, SHARE_OF_RUNS_TO_REPORT = 1 / 200, 1 / 25  # of the usual runs
FEWEST_RUNS_TO_PICK, FEWEST_RUNS_TO_REPORT = 400, 1000
NO_BETTER = "The heroes play as they do; no one change helps"


@dataclass(frozen=True)
class WhatIf:
    name: str  # one of NAMES
    words: str
    changes: Table  # paths with their values, as `Scenario.set` takes them
    result: FightResult

    def figures(self) -> Table:
        result = Marked(self.result, chosen=self.name in (BETTER_PLAY, WORST_CASE))
        route = {"route": self.result.scenario.route} if self.name == OTHER_ROUTE else {}
        return {"name": self.name, **route, "words": self.words, "changes": self.changes, "result": result}

    def gain_despite_defeats(self, verdict: Figures) -> str:
        """What the party gains, in words, if this row has more defeats than the verdict."""
        if self.result.defeat.value <= verdict.defeat.value:
            return ""
        if self.result.any_death.high < verdict.any_death.low:
            return "fewer die"
        is_better = self.name == BETTER_PLAY and self.result.any_down.high < verdict.any_down.low
        return "fewer go down" if is_better else ""

    def is_worth_showing(self, verdict: Figures) -> bool:
        """Whether it differs enough from the verdict to be on the first screen."""
        result = self.result
        if self.name == OTHER_ROUTE:
            return True
        if self.name == BETTER_PLAY and not (self.changes and result.severity < verdict.severity):
            return False
        if self.name == WORST_CASE and result.severity <= verdict.severity:
            return False
        return result.danger != verdict.danger or abs(result.defeat.value - verdict.defeat.value) > WORTH_SHOWING


def _danger(row: WhatIf, verdict: Figures) -> str:
    """The label, with the reason why a row with more defeats is no mistake."""
    gain = row.gain_despite_defeats(verdict)
    return f"{row.result.danger} ({gain})" if gain else row.result.danger


def what_if_grid(rows: Sequence[WhatIf], verdict: Figures) -> Grid:
    lines = [PanelLine(row.words, row.result.measure, cells={"Danger": _danger(row, verdict)}) for row in rows]
    return Panel("What if", ("defeat", "any_death"), lines).grid()


class _Candidate(NamedTuple):
    words: str
    changes: Table
    scenario: Scenario
    target: str = ""  # of the foes, in a worst case


def _offers(name: str, scenario: Scenario, heroes: Iterable[str]) -> Iterator[tuple[str, Table, str]]:
    if name == BETTER_PLAY:
        yield from ((words, changes, "") for words, changes in single_changes(scenario, PARTY))
    elif name == CARELESS_PLAY:
        yield "The heroes pick at random", at_random(scenario, PARTY), ""
    elif name == WORST_CASE:
        yield from ((ganging_up(target), focusing(scenario, target), target) for target in ways_to_gang_up(heroes))
    elif name == FOES_FIRST:
        yield "The foes go first on every tie", ruling(scenario, "initiative_ties", "foes"), ""


def _candidates(name: str, scenario: Scenario, heroes: Iterable[str]) -> Iterator[_Candidate]:
    """The ways to fill a row that differ from the scenario, and from each other."""
    schedules = {scenario.schedule}
    for words, changes, target in _offers(name, scenario, heroes):
        changed = changed_if_valid(scenario, changes)
        if changed and changed.schedule not in schedules:
            schedules.add(changed.schedule)
            yield _Candidate(words, changes, changed, target)


def _other_routes(scenario: Scenario) -> Iterator[tuple[str, _Candidate]]:
    for route in scenario.routes:
        if route != scenario.route:
            changes = {"chosen_route": route}
            yield OTHER_ROUTE, _Candidate(f"The party takes the route {route}", changes, scenario.set(changes))


def _pick(work: Work, rows: dict[str, list[_Candidate]], runs: int, exact: bool) -> dict[str, _Candidate]:
    """Choose the best play and the worst case, on other dice than those that will report them."""
    open_rows = {name: candidates for name, candidates in rows.items() if len(candidates) > 1}
    schedules = [one.scenario.schedule for candidates in open_rows.values() for one in candidates]
    samples = {schedule: Sample(schedule, other_dice(work.seed)) for schedule in schedules}
    with work.sampling(None if exact and schedules and work.solvers(schedules) else runs):
        sample_all(work, [[one] for one in samples.values()], runs)

    def severity(candidate: _Candidate) -> tuple[int, float]:
        played = samples[candidate.scenario.schedule]
        return Figures(played.tallies[0], played.runs, candidate.scenario.ruleset.rules.danger).severity

    picked = {name: candidates[0] for name, candidates in rows.items()}
    for name, candidates in open_rows.items():
        picked[name] = (max if name == WORST_CASE else min)(candidates, key=severity)
    return picked


def find_what_ifs(
    scenario: Scenario,
    heroes: Sequence[str],
    runs: int | None,
    seed: int,
    workers: int | None,
    names: Sequence[str] = NAMES,
) -> list[WhatIf]:
    """Play each row that applies, locally and with few runs. If the verdict has no `runs`, solve what is quick to.

    `heroes` are the names of the party's groups, in the order in which the foes should think of them.
    """
    rows = {name: list(islice(_candidates(name, scenario, heroes), MOST_CHANGES)) for name in names}
    rows = {name: candidates for name, candidates in rows.items() if candidates}
    if BETTER_PLAY in rows:
        rows[BETTER_PLAY].insert(0, _Candidate(NO_BETTER, {}, scenario))
    usual = usual_runs(scenario.schedule)
    picking = min(runs or usual, max(FEWEST_RUNS_TO_PICK, round(usual * SHARE_OF_RUNS_TO_PICK)))
    reporting = min(runs or usual, max(FEWEST_RUNS_TO_REPORT, round(usual * SHARE_OF_RUNS_TO_REPORT)))
    with Work(seed=seed, workers=workers) as work:
        picked = [*_pick(work, rows, picking, exact=not runs).items()]
        picked += _other_routes(scenario) if OTHER_ROUTE in names else ()
        samples = [Sample(one.scenario.schedule, seed) for _, one in picked]
        with work.sampling(reporting if runs else None):
            sample_all(work, [[one] for one in samples], reporting)
    found = []
    for (name, one), played in zip(picked, samples, strict=True):
        result = (WorstCase if name == WORST_CASE else FightResult)(one.scenario, played.tallies, played.runs, seed)
        if isinstance(result, WorstCase):
            result.target, result.changes = one.target, one.changes
        found.append(WhatIf(name, one.words, one.changes, result))
    return found


def what_ifs(result: FightResult, workers: int | None, names: Sequence[str] = NAMES) -> list[WhatIf]:
    """The rows for a fight that has been played. One encounter of a day has none."""
    if result.index is not None:
        return []
    names_in_party = victims(result.scenario)
    most_at_risk = [risk.group for risk in (*result.npcs, *result.heroes) if risk.group in names_in_party]
    heroes = [*most_at_risk, *names_in_party]
    return find_what_ifs(result.scenario, heroes, result.runs, result.seed, workers, names)


def worst_case_among(rows: Iterable[WhatIf]) -> WorstCase | None:
    return next((row.result for row in rows if isinstance(row.result, WorstCase)), None)


def worst_case(result: FightResult, workers: int | None) -> WorstCase | None:
    return worst_case_among(what_ifs(result, workers, [WORST_CASE]))

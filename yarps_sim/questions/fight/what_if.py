"""What the verdict turns on: the same fight with other play, worse foes, the foes going first, or another route."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from yarps_sim.base.names import Table
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.worst_case import WorstCase, focusing, ganging_up, victims, ways_to_gang_up
from yarps_sim.questions.shared.play_changes import at_random, ruling
from yarps_sim.results.document import Grid
from yarps_sim.results.figures import Figures
from yarps_sim.results.marks import Marked
from yarps_sim.results.panel import Panel, PanelLine
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Planning, Runner, runners
from yarps_sim.sampling.work import Work, other_dice, usual_runs
from yarps_sim.scenarios.plans.choices import Focusing, choices_of_the_plan
from yarps_sim.scenarios.scenario import Scenario

UNPLANNED, BETTER_PLAY, CARELESS_PLAY = "unplanned", "better_play", "careless_play"
WORST_CASE, FOES_FIRST, OTHER_ROUTE = "worst_case", "foes_first", "other_route"
NAMES = (UNPLANNED, BETTER_PLAY, CARELESS_PLAY, WORST_CASE, FOES_FIRST, OTHER_ROUTE)
WORTH_SHOWING = 0.05  # a difference in defeats
SHARE_OF_RUNS_TO_PICK, SHARE_OF_RUNS_TO_REPORT = 1 / 200, 1 / 25  # of the usual runs
FEWEST_RUNS_TO_PICK, FEWEST_RUNS_TO_REPORT = 400, 1000
NO_BETTER = "The heroes play as they do; no plan is shown to help"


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
        if self.name in (UNPLANNED, OTHER_ROUTE):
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


class _Row(NamedTuple):
    name: str
    words: str
    changes: Table
    target: str = ""  # of the foes, in a worst case


_Rows = Iterator[Runner[_Row]]


def _if_it_applies(scenario: Scenario, row: _Row) -> _Rows:
    """It does not if its changes are refused, or give the fights that the file does."""
    return runners(scenario.as_written, [(row, row.changes)])


def _unplanned(scenario: Scenario) -> _Rows:
    if scenario.plan.changes:
        changes = ruling(scenario, "party_plans", False)
        yield Runner(scenario.set(changes), _Row(UNPLANNED, f"If {scenario.plan.if_missed}", changes))


def _better_play(work: Work, scenario: Scenario) -> _Rows:
    """The plan that the party would find, where the scenario does not let it look."""
    if any(encounter.rules.rules.party_plans for encounter in scenario.encounters):
        return
    if choices_of_the_plan(planning := scenario.set(ruling(scenario, "party_plans", True))):
        plan = planned(work, [planning])[0].plan
        yield Runner(scenario.set(plan.changes), _Row(BETTER_PLAY, plan.words[:-1] or NO_BETTER, plan.changes))


def _careless_play(scenario: Scenario) -> _Rows:
    changes = at_random(scenario, PARTY)
    if any(seat.key != Focusing.key for seat in choices_of_the_plan(scenario.as_written)):
        changes |= ruling(scenario, "party_plans", False)
    words = "The heroes pick at random" + ("" if scenario.plan.is_only_of_targets else ", with no plan")
    return _if_it_applies(scenario, _Row(CARELESS_PLAY, words, changes))


def _worst_case(work: Work, scenario: Scenario, heroes: Iterable[str], runs: int, exact: bool) -> _Rows:
    """It is chosen under the verdict's plan, on other dice than those that will report it."""
    ways = [_Row(WORST_CASE, ganging_up(way), focusing(scenario, way), way) for way in ways_to_gang_up(heroes)]
    following = scenario.as_written.set(scenario.plan.changes)
    candidates = list(runners(following, [(way, way.changes) for way in ways], Planning.NONE))
    if len(candidates) > 1:
        is_exact = exact and work.solvers([one.schedule for one in candidates])
        with work.sampling(None if is_exact else runs):
            play(work, [Lap([one], other_dice(work.seed)) for one in candidates], runs)
        candidates = [max(candidates, key=lambda one: one.figures().severity)]
    for one in candidates:
        yield Runner(scenario.set(one.value.changes), one.value)


def _foes_first(scenario: Scenario) -> _Rows:
    changes = ruling(scenario, "initiative_ties", "foes")
    if scenario.schedule[0].moment.favoured is None:  # or else the table has settled it
        yield from _if_it_applies(scenario, _Row(FOES_FIRST, "The foes go first on every tie", changes))


def _other_routes(scenario: Scenario) -> _Rows:
    for route in scenario.open_routes:
        if route != scenario.route:
            row = _Row(OTHER_ROUTE, f"The party takes the route {route}", {"chosen_route": route})
            yield Runner(scenario.set(row.changes), row)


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
    usual = usual_runs(scenario.schedule)
    picking = min(runs or usual, max(FEWEST_RUNS_TO_PICK, round(usual * SHARE_OF_RUNS_TO_PICK)))
    reporting = min(runs or usual, max(FEWEST_RUNS_TO_REPORT, round(usual * SHARE_OF_RUNS_TO_REPORT)))
    with Work(seed=seed, workers=workers) as work:
        makers: dict[str, Callable[[], _Rows]] = {
            UNPLANNED: partial(_unplanned, scenario),
            BETTER_PLAY: partial(_better_play, work, scenario),
            CARELESS_PLAY: partial(_careless_play, scenario),
            WORST_CASE: partial(_worst_case, work, scenario, heroes, picking, exact=not runs),
            FOES_FIRST: partial(_foes_first, scenario),
            OTHER_ROUTE: partial(_other_routes, scenario),
        }
        rows = [row for name in names for row in makers[name]()]
        with work.sampling(reporting if runs else None):
            play(work, [Lap([row], seed) for row in rows], reporting)
    found = []
    for row in rows:
        name, words, changes, target = row.value
        result = (WorstCase if name == WORST_CASE else FightResult)(row.scenario, row.sample.tallies, row.runs, seed)
        if isinstance(result, WorstCase):
            result.target, result.changes = target, changes
        found.append(WhatIf(name, words, changes, result))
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

"""How many fights the page plays, and its memory of those that it has played."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.shape import Schedule
from yarps_sim.questions.fight.question import FightWithWhatIfs
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.playing import result_of
from yarps_sim.sampling.counters import Counter, count_everything, count_results
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import play
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.scenario import Scenario

SETTLED = 10_000  # fights, which put any chance within a point
FOR_A_LABEL = 2_500  # within two points
FIRST_LOOK = 500
SMALL, LARGE = 20, 100  # blows
REMEMBERED = 100  # samples: a few steps to undo, and a foe in each of their numbers

_played: dict[tuple[Schedule, int, int, bool, Counter], Runner[None]] = {}


def _blows(draft: Draft) -> int:
    """The blows in one round of each encounter: a measure of how long the fights take to play."""
    return sum(
        group.sheet.count * max(1, group.sheet.conduct.most_blows(head_count(encounter.sides[1 - side])))
        for encounter in draft.scenario().encounters
        for side, groups in enumerate(encounter.sides)
        for group in groups
    )


def is_small(draft: Draft) -> bool:
    return _blows(draft) <= SMALL


def is_quick(draft: Draft) -> bool:
    """Whether its fights are over so soon that the next keystroke can wait for them."""
    return _blows(draft) <= LARGE and draft.scenario().ruleset.rules.max_rounds <= 200


def runs_for(draft: Draft, needed: int = SETTLED) -> int:
    """The runs that the GM has asked for, or else those that are needed. A very large fight gets fewer."""
    return draft.dice()[1] or min(needed, usual_runs(draft.scenario().schedule))


def results(
    scenarios: Sequence[Scenario], seed: int, runs: int, may_solve: bool = False, counter: Counter = count_results
) -> list[FightResult]:
    """Play together those that are not remembered."""
    with Work(runs=None if may_solve else runs, seed=seed, workers=1) as work:
        scenarios = planned(work, scenarios)
        keys = [(scenario.schedule, seed, runs, may_solve, counter) for scenario in scenarios]
        new = {key: Runner[None](one) for key, one in zip(keys, scenarios, strict=True) if key not in _played}
        play(work, [Lap([runner], seed) for runner in new.values()], runs, counter=counter)
    _played.update(new)  # only now, since an interruption leaves a runner half counted
    found = [result_of(replace(_played[key], fight=one)) for key, one in zip(keys, scenarios, strict=True)]
    for old in list(_played)[:-REMEMBERED]:
        del _played[old]
    return found


def has_a_plan_to_find(draft: Draft) -> bool:
    return bool(choices_of_the_plan(draft.scenario()))


def holding(scenario: Scenario, held: Table) -> Scenario:
    """The scenario with the changes of an earlier plan, in which the party looks for no other."""
    with suppress(InputError):  # it names someone who has gone
        scenario = scenario.set(held)
    return scenario.following(Plan())


def of_the_verdict(draft: Draft, look: int | None = None, held: Table | None = None) -> FightResult:
    """The fights of a `look`, or of the settled verdict. That is exact if quick, unless the GM has set a number.

    With the changes of a plan that is `held`, the party looks for no other.
    """
    scenario, (seed, asked) = draft.scenario(), draft.dice()
    if held is not None:
        scenario = holding(scenario, held)
    counter = count_results if scenario.is_series else count_everything  # a single fight's notes read its details
    return results([scenario], seed, look or runs_for(draft), not (look or asked), counter)[0]


def with_what_ifs(draft: Draft) -> FightWithWhatIfs:
    result = of_the_verdict(draft)
    return FightWithWhatIfs(result.scenario, result.tallies, result.runs, result.seed)

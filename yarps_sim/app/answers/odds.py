"""The answers of the Run tab: the party's chances from here, and what would turn the tide."""

import json
from contextlib import suppress

from yarps_sim.app.answers import playing
from yarps_sim.app.answers.verdict import without_paths
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.tables import put
from yarps_sim.app.run.moves import with_now
from yarps_sim.app.views.html import render
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find
from yarps_sim.combat.shape import PARTY
from yarps_sim.questions.adjust.question import adjust
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import KEPT
from yarps_sim.questions.shared.target_words import plan_in_words
from yarps_sim.results.result import footer
from yarps_sim.scenarios.now.state import DEAD, DOWN, FLED
from yarps_sim.scenarios.routes import routes_of
from yarps_sim.scenarios.scenario import Scenario

TRIED = "They were a foe's flight, an arrival sooner or later, and more or less left of a foe's life."
LEAST_MOVE = 2  # points. Less can be luck, between two sets of settled fights


def _played(draft: Draft, scenario: Scenario, look: int | None) -> FightResult:
    return playing.results([scenario], draft.dice()[0], look or playing.runs_for(draft))[0]


def _this_fight(result: FightResult) -> FightResult:
    return (result.encounters or [result])[0]


def _move(draft: Draft, chance: float, earlier: Table) -> str:
    """How the chance to win this fight has moved since an earlier `[now]`."""
    with suppress(InputError):  # the prepared fight has been changed since
        before = _this_fight(_played(draft, with_now(draft, earlier).in_progress(), None)).outcomes["party"].value
        points, since = round(100 * chance) - round(100 * before), f"round {earlier.get('round', 1)} began"
        if abs(points) < LEAST_MOVE:
            return f"Much as when {since}."
        return f"{'Up' if points > 0 else 'Down'} {abs(points)} points since {since}."
    return ""


def odds(draft: Draft, look: int | None, last_plan: str | None, earlier: Table | None) -> dict[str, str]:
    """A rough `look` keeps the last plan, which the browser has from the slot `odds-plan`, and waits for no search."""
    scenario, held = draft.in_progress(), json.loads(last_plan or "{}")
    result = _played(draft, playing.holding(scenario, held) if look else scenario, look)
    fight, now = _this_fight(result), scenario.encounters[0].now
    assert now
    states = {name: member.state for name, member in now.sides[PARTY].items()}
    html = render(
        "odds.html",
        fight=fight,
        day=result if len(result.encounters) > 1 else None,
        move=_move(draft, fight.outcomes["party"].value, earlier) if earlier is not None and not look else "",
        plan=without_paths(plan_in_words(result.scenario, 0)) if scenario.encounters[0].is_fight else "",
        heroes=[
            (risk, states[risk.name] if states[risk.name] in (DOWN, DEAD, FLED) else "")
            for risk in fight.combatants
            if risk.side == "party" and risk.present and risk.group not in _conjured(scenario)
        ],
        is_rough=bool(look),
        source=footer(result.runs, result.seed),
    )
    return {"odds": html, "odds-plan": json.dumps(held if look else result.scenario.plan.changes)}


def _conjured(scenario: Scenario) -> set[str]:
    return {group.name for group in scenario.encounters[0].sides[PARTY] if group.sheet.conjured}


def _without_later_encounters(draft: Draft) -> Scenario:
    """Those are still as they were prepared, and a run leaves them so."""
    scenario, table = draft.in_progress(), draft.table
    paths = [encounter.path for encounter in scenario.every_encounter]
    for path in paths[paths.index(scenario.encounters[0].path) + 1 :]:
        table = put(table, path, None)
    route = find(scenario.route, routes_of(table))
    return Draft(put(table, ["chosen_route"], route)).in_progress()


def tide(draft: Draft, want: str) -> str:
    scenario, (seed, runs) = _without_later_encounters(draft), draft.dice()
    as_it_stands = _played(draft, scenario, None)
    found = None if as_it_stands.danger == want else adjust(scenario, f"danger={want}", runs=runs, seed=seed, workers=1)
    return render(
        "adjust.html",
        verdict=as_it_stands,
        found=found,
        offered=found.suggestions if found else [],
        why_none=[TRIED] if found and not found.suggestions else [],
        aim=f"makes this fight {want}",
        measure="",
        kept=KEPT,
        applying={"do": "run", "at": [], "move": "apply"},
    )

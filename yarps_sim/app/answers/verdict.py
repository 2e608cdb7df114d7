"""The verdict, and what it turns on."""

import json
import re
from collections.abc import Iterator

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.fight.story import story
from yarps_sim.questions.fight.what_if import UNPLANNED
from yarps_sim.questions.rules.question import changed_rules_in_words
from yarps_sim.questions.shared.target_words import how_they_pick, plan_in_words
from yarps_sim.results.document import Lines
from yarps_sim.results.result import footer
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised

DANGERS = [label for label in LABELS if label != "stalemate"]  # which is no step on the way from easy to deadly


def without_paths(line: str) -> str:
    """Write the paths and keys in a warning or a note as plain words."""
    line = re.sub(r"To count it as a defeat: loses = .*", "To count it as a defeat, see Circumstances.", line)
    line = re.sub(
        r"(?<=For an even fight, set ).*(?=\.)", lambda to: f"{to[0].replace('=', ' to ')}, under Rules", line
    )
    line = re.sub(r"\brules\.([\w.]*\w)", lambda path: path[1].replace(".", " "), line)
    return capitalised(re.sub(r"(?<=[a-z])_(?=[a-z])", " ", line).replace("`", ""))


def _notes(result: FightResult) -> Iterator[str]:
    yield from (line for block in result.document().shown if isinstance(block, Lines) for line in block.lines)
    if changed := changed_rules_in_words(result.scenario.ruleset):
        yield f"Changed rules: {changed}."


def _worn(part: FightResult) -> list[Table]:
    """What each hero has left of their life on reaching a later encounter, and of anything else that has been spent."""
    rows = part.start_rows() if part.index and part.runs != 0 else []
    life = [row | {"label": row["combatant"]} for row in rows if row["stat"] == part.scenario.game.life]
    spent = [
        row | {"label": f"{row['combatant']}'s {row['stat'].replace('_', ' ')}"}
        for row in rows
        if row["stat"] != part.scenario.game.life and row["mean"] < 0.99 * row["full"]
    ]
    return life + spent


def _encounters(result: FightResult) -> Iterator[str]:
    """The HTML for each encounter of a day, played or not. If only one is played, it is the whole result."""
    scenario, life = result.scenario, fight_view.life_name(result.scenario.game)
    parts = {scenario.encounters[part.index or 0].path: part for part in result.encounters or [result]}
    for encounter in scenario.every_encounter if scenario.is_series else ():
        if part := parts.get(encounter.path):
            reached = result.reached(part) if result.encounters else Estimate.exact(1)
            label = fight_view.label_of(result, part)
            yield render("encounter.html", part=part, label=label, reached=reached, worn=_worn(part), life=life)
        else:
            route = encounter.circumstances.route or scenario.route
            yield render(
                "unplayed.html", name=encounter.name, route="" if fold(route) == fold(scenario.route) else route
            )


def verdict(draft: Draft, look: int | None, last_plan: str | None = None) -> dict[str, str]:
    """The HTML of the verdict, and of each encounter of a day. A rough look leaves out the slow parts.

    The slot `plan-found` is on no page. The browser sends it back as `last_plan`, which a first look then keeps.
    """
    held = json.loads(last_plan) if last_plan and playing.has_a_plan_to_find(draft) else {}
    is_rough = bool(look)
    result = playing.of_the_verdict(draft, look, held.get("changes"))
    plan = held or {"words": plan_in_words(result.scenario), "changes": result.scenario.plan.changes}
    warnings = fight_view.warnings(result.scenario) if is_rough else fight_view.all_warnings(result)
    slots = {
        "plan-found": json.dumps(plan),
        "verdict": render(
            "verdict.html",
            result=result,
            reason=fight_view.verdict(result),
            warnings=map(without_paths, warnings),
            plan=plan["words"],
            is_rough=is_rough,
            dangers=DANGERS,
        ),
        "verdict-risks": render(
            "risks.html",
            turns_on=map(without_paths, story(result)),
            heroes=[(group.label, group.chances) for group in fight_view.group_risks(result) if group.side == "party"],
        ),
        "verdict-more": render(
            "verdict_more.html",
            lines=[*fight_view.summary(result), *how_they_pick(result.scenario, unreached=result.unreached)],
            labels=[*result.danger_rows, "easy"],
            rows=result.danger_rows,
            notes=[] if is_rough else list(map(without_paths, _notes(result))),
            source=footer(result.runs, result.seed),
        ),
    }
    return slots | {f"verdict-{number}": html for number, html in enumerate(_encounters(result))}


def what_if(draft: Draft) -> str:
    result = playing.with_what_ifs(draft)
    missed, rows = ([row for row in result.turns_on if (row.name == UNPLANNED) == wanted] for wanted in (True, False))
    labels = sorted({result.danger, *(row.result.danger for row in rows)}, key=LABELS.index)
    dangers = dict.fromkeys([labels[0], labels[-1]])
    return render("what_if.html", missed=missed, rows=rows, tried=result.what_if, dangers=dangers)

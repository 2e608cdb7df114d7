"""The verdict, what the last change did to it, and what it turns on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts.draft import Draft, checked
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.fight import view as fight_view
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.rules.question import changed_rules_in_words
from yarps_sim.questions.shared.target_words import changed_kill_orders, how_they_pick
from yarps_sim.results.document import Lines
from yarps_sim.results.figures import HAPPENS, heading
from yarps_sim.results.result import footer
from yarps_sim.sampling.sampler import Sample, sample_all
from yarps_sim.sampling.work import Work
from yarps_sim.stats.phrases import capitalised, listed, signed

DANGERS = [label for label in LABELS if label != "stalemate"]  # which is no step on the way from easy to deadly
COMPARED = ("defeat", "any_death", "any_down", "unresolved")


def without_paths(line: str) -> str:
    """Write the paths and keys in a warning or a note as plain words."""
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


def verdict(draft: Draft, look: int | None) -> dict[str, str]:
    """The HTML of the verdict, and of each encounter of a day. A rough look leaves out the slow parts."""
    is_rough = bool(look)
    result = playing.of_the_verdict(draft, look)
    warnings = fight_view.warnings(result.scenario) if is_rough else fight_view.all_warnings(result)
    slots = {
        "verdict": render(
            "verdict.html",
            result=result,
            reason=fight_view.verdict(result),
            warnings=map(without_paths, warnings),
            heroes=[(group.label, group.chances) for group in fight_view.group_risks(result) if group.side == "party"],
            is_rough=is_rough,
            dangers=DANGERS,
        ),
        "verdict-more": render(
            "verdict_more.html",
            lines=[*fight_view.summary(result), *how_they_pick(result.scenario)],
            loses=bool(result.defeat.value),
            notes=[] if is_rough else list(map(without_paths, _notes(result))),
            source=footer(result.runs, result.seed),
        ),
    }
    life = fight_view.life_name(result.scenario.game)
    for number, part in enumerate(result.encounters):
        slots[f"verdict-{number}"] = render(
            "encounter.html", part=part, reached=result.reached(part), worn=_worn(part), life=life
        )
    return slots


def change(draft: Draft, before: Table) -> str:
    """The difference from the fight as it was before the last change, on the same dice."""
    scenarios = old, new = replace(draft, table=checked(before)).scenario(), draft.scenario()
    seed, asked = draft.dice()
    samples = was, now = Sample(old.schedule, seed), Sample(new.schedule, seed)
    with Work(runs=asked, seed=seed, workers=1) as work:
        sample_all(work, [samples], playing.runs_for(draft))
    first, second = (
        FightResult(one, played.tallies, played.runs, seed) for one, played in zip(scenarios, samples, strict=True)
    )
    gaps = now.differences(was)
    unused = [path for path in new.unused_rules if path not in old.unused_rules]
    return render(
        "change.html",
        happens=HAPPENS,
        before=first,
        after=second,
        is_same=old.schedule == new.schedule,
        unused=without_paths(f"Nobody here uses {listed(unused)}.") if unused else "",
        rows=[(heading(name), name, gaps[name].sign, signed(gaps[name])) for name in COMPARED if gaps[name].sign],
        rounds=signed(gaps["rounds"], 1) if gaps["rounds"].sign else "",
        notes=list(changed_kill_orders(old, new)),
    )


def what_if(draft: Draft) -> str:
    result = playing.with_what_ifs(draft)
    return render("what_if.html", rows=result.turns_on, tried=result.what_if)

"""The changes that bring a fight to a goal, and the party's best plan."""

import math
import re
from collections.abc import Iterator

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import edits, tables
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.adjust.question import adjust
from yarps_sim.questions.adjust.result import Adjustment
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import BROKEN, KEPT, label_in_words
from yarps_sim.stats.phrases import listed

HERO_STATES = {"dead": "dies", "down": "goes down"}
LEAST_LIMIT = 0.1  # percent
ENOUGH_TO_SHOW = 10  # fights in which it happens, if it happens just as often as the limit allows


def _read_limit(typed: object) -> float:
    found = re.fullmatch(r"\s*(\d{0,2}\.?\d{1,3})\s*%?\s*", str(typed).replace(",", "."))
    if not (found and LEAST_LIMIT <= float(found[1]) < 100):
        raise InputError(f"give a percentage of at least {LEAST_LIMIT}, and under 100.")
    return float(found[1])


def _fit_for_a_goal(draft: Draft, hero: str) -> tuple[Draft, str]:
    """The draft and the hero's name in it, since a goal's own signs cannot be in a name."""
    name = re.sub(r"[,<>=≤≥]", "*", hero)
    for at, called, _ in tables.whole_entries(draft.table) if name != hero else ():
        if called == hero and at[-2] == "party":
            draft = edits.rename(draft, at, name)
    return draft, name


def _why_none(found: Adjustment, verdict: FightResult, label: str | None) -> Iterator[str]:
    """Why no change reaches the goal."""
    if found.status != BROKEN:
        yield "It is so near the goal already that these fights cannot tell on which side it lies."
        return
    parts = [part for part in verdict.encounters if part.runs != 0]
    if label and (graver := [part for part in parts if LABELS.index(part.danger) > LABELS.index(label)]):
        each = listed([f"{part.title} is {label_in_words(part.danger)}" for part in graver])
        yield f"{each}, and a day is seldom milder than any one of its encounters."
    elif label and parts and LABELS.index(verdict.danger) > LABELS.index(label):
        yield f"No one encounter is worse than {label}, but their risks add up. Take one out, or add a rest."
    elif label:
        yield "Each was too small, or went past it. Try other foes."
    else:
        yield "Try a guard for them, or the back line."
    if len(parts) > 1:
        yield "Only the most dangerous encounters were changed."


def adjustments(draft: Draft, want: str | Table) -> str:
    """What `adjust` finds. `want` is a label, or the `hero`, the `state` and the `most` that its chance may be."""
    (seed, runs), label, measure, event, most = draft.dice(), None, "", "", 0.0
    if isinstance(want, dict):
        (draft, name), most = _fit_for_a_goal(draft, want["hero"]), _read_limit(want["most"])
        measure, event = f"{name}.{want['state']}", f"{want['hero']} {HERO_STATES[want['state']]}"
        goal, runs = f"{measure}<={most:g}%", runs and max(runs, math.ceil(100 * ENOUGH_TO_SHOW / most))
    else:
        goal, label = f"danger={want}", want
    verdict = playing.of_the_verdict(draft)
    holds = verdict.danger == label if label else 100 * verdict.measure(measure).value <= most
    found = None if holds else adjust(draft.scenario(), goal, runs=runs, seed=seed, workers=1)
    offered = [one for one in found.suggestions if one.status != BROKEN] if found else []
    return render(
        "adjust.html",
        offered=offered,
        verdict=verdict,
        found=found,
        why_none=list(_why_none(found, verdict, label)) if found and not offered else [],
        aim=f"makes it {label}" if label else f"brings that down to {most:g}%",
        measure=measure,
        event=event,
        kept=KEPT,
    )


def best_plan(draft: Draft) -> str:
    """What `tactics` finds, with its figures from the same fights as the verdict's."""
    from yarps_sim.questions.tactics.question import tactics  # seldom asked, and the page starts sooner without it

    seed, verdict = draft.dice()[0], playing.of_the_verdict(draft)
    found = tactics(draft.scenario(), runs=playing.runs_for(draft, playing.FOR_A_LABEL), seed=seed, workers=1)
    others = [found.careless.scenario, found.best.scenario]
    careless, best = playing.results(others, seed, playing.runs_for(draft), may_solve=verdict.runs is None)
    rows = [("Careless play", careless), ("As it stands", verdict), *([("This plan", best)] if found.choices else [])]
    return render("plan.html", found=found, rows=rows)

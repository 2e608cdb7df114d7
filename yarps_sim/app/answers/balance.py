"""The changes that bring a fight to a goal, and the party's best plan."""

import re

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import edits
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table, find
from yarps_sim.combat.shape import FOES
from yarps_sim.questions.adjust.question import adjust
from yarps_sim.questions.adjust.result import Adjustment
from yarps_sim.questions.shared.goals import KEPT

HERO_STATES = {"dead": "dies", "down": "goes down"}
HERO_LIMITS = (1, 2, 5, 10, 25, 50)  # in percent


def adjustments(draft: Draft, want: str | Table) -> str:
    """`want` is a label, or the `hero`, the `state` and the `most` that its chance may be."""
    goal, measure, event = f"danger={want}", "", ""
    if isinstance(want, dict):
        name = re.sub(r"[,<>=≤≥]", "*", want["hero"])  # a goal's own signs cannot be in its name
        if name != want["hero"]:
            draft = edits.rename(draft, ["party", want["hero"]], name)
        measure, event = f"{name}.{want['state']}", f"{want['hero']} {HERO_STATES[want['state']]}"
        goal = f"{measure}<={want['most']}%"
    seed, runs = draft.dice()[0], playing.runs_for(draft, playing.FOR_A_LABEL)

    def search(keep: list[str]) -> Adjustment:
        return adjust(draft.scenario(), goal, keep, runs=runs, seed=seed, workers=1)

    found = search(kept := _foes_of_milder_fights(draft))
    if kept and found.status != KEPT and not found.suggestions:
        found = search([])
    return render("adjust.html", found=found, want=want, measure=measure, event=event, kept=KEPT)


def _foes_of_milder_fights(draft: Draft) -> list[str]:
    """Those who are not in a day's worst encounter. Leaving them alone at first halves the search."""
    (worst,) = playing.of_the_verdict(draft, playing.FIRST_LOOK).worst_encounters(1)
    foes = [[group.name for group in encounter.sides[FOES]] for encounter in draft.scenario().encounters]
    return [name for names in foes for name in names if not find(name, foes[worst])]


def best_plan(draft: Draft) -> str:
    from yarps_sim.questions.tactics.question import tactics  # seldom asked, and the page starts sooner without it

    runs = playing.runs_for(draft, playing.FOR_A_LABEL)
    return render("plan.html", found=tactics(draft.scenario(), runs=runs, seed=draft.dice()[0], workers=1))

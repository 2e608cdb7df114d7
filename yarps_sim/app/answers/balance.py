"""The changes that bring a fight to a goal."""

import re

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts import edits
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.base.names import Table
from yarps_sim.questions.adjust.question import adjust
from yarps_sim.questions.shared.goals import KEPT

FOR_A_SEARCH = 4_000  # fights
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
    runs = playing.runs_for(draft, FOR_A_SEARCH)
    found = adjust(draft.scenario(), goal, runs=runs, seed=draft.dice()[0], workers=1)
    return render("adjust.html", found=found, want=want, measure=measure, event=event, kept=KEPT)

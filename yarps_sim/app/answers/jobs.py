"""Which answers a page wants, and working one of them out."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr

from yarps_sim.app.answers import balance, change, ladder, odds, playing, ratings, story, suggestions, verdict
from yarps_sim.app.drafts import bestiary
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.run.tab import RunTab
from yarps_sim.app.views.html import render
from yarps_sim.app.views.layout import PageLayout
from yarps_sim.base.names import Table
from yarps_sim.questions.card.question import card_html


def _card(draft: Draft) -> str:
    return render("card.html", card=card_html(playing.with_what_ifs(draft)))


ANSWERS: dict[str, Callable[..., str]] = {
    "change": change.change,
    "why": story.why,
    "what-if": verdict.what_if,
    "adjust": balance.adjustments,
    "suggest": suggestions.suggestions,
    "plan": balance.best_plan,
    "ladder": ladder.ladder,
    "losses": story.losses,
    "story": story.story,
    "card": _card,
    "tide": odds.tide,
}


def _rating(layout: PageLayout) -> Iterator[Table]:
    """Its key leaves out the foes, so the ratings stay while those are added."""
    if party := layout.party_to_rate:
        creatures = bestiary.creatures(layout.draft, layout.shelves, for_party=False)
        details = {"party": party, "own": [vars(one) for one in creatures if one.source != bestiary.BUNDLED]}
        yield {"slot": "ratings", "key": fingerprint(details), "look": None, "is_quick": False, "details": details}


def _of_the_run(tab: RunTab) -> Iterator[Table]:
    """None is quick, since no tap may wait for one."""
    draft = tab.draft

    def job(slot: str, look: int | None = None, **details: object) -> Table:
        key = fingerprint(draft.played, draft.table["now"], draft.seed, draft.runs, details)
        return {"slot": slot, "key": key, "look": look, "is_quick": False, "details": details, "recalls": "odds-plan"}

    if tab.has_odds:
        yield job("odds", min(playing.FIRST_LOOK, playing.runs_for(draft)), earlier=tab.earlier)
        yield job("odds", earlier=tab.earlier)
        if tab.view.get("tide") and not tab.unsettled:
            yield job("tide", want=tab.view["tide"])


def jobs(layout: PageLayout) -> Iterator[Table]:
    """The answers that the page has room for, the most urgent first. One whose key is unchanged still holds."""
    draft, view = layout.draft, layout.view

    def job(slot: str, look: int | None = None, is_quick: bool = False, **details: object) -> Table:
        """A `look` is a rough answer from that many fights. A quick job runs where the GM's actions do."""
        key = fingerprint(draft.played, draft.seed, draft.runs, details, draft.title if slot == "card" else "")
        return {"slot": slot, "key": key, "look": look, "is_quick": is_quick, "details": details}

    if layout.tab == "build" and (side := layout.suggested_side) and view.get("suggest"):
        creatures = suggestions.gms_creatures(draft, side, layout.shelves)
        yield job("suggest", side=side, want=view["suggest"], creatures=creatures)
    if layout.mistakes:
        yield from _rating(layout)
        return
    if layout.shows_the_run:
        yield from _of_the_run(layout.run_tab)
        return
    runs, is_quick = playing.runs_for(draft), playing.is_quick(draft)
    yield job("verdict", min(playing.FIRST_LOOK, runs), is_quick) | {"keeps_last_plan": bool(view.get("before"))}
    if view.get("before") and playing.has_a_plan_to_find(draft):
        is_quick = False  # the next keystroke should not wait for the search
    yield job("verdict", playing.SETTLED if runs > playing.SETTLED else None, is_quick)
    if layout.tab == "balance" and layout.want:
        yield job("adjust", want=layout.want)
    if layout.tab == "balance" and view.get("wants_plan"):
        yield job("plan")
    if view.get("before"):
        yield job("change", before=view["before"])
    if layout.tab == "balance" and layout.foes:
        yield job("ladder", at=layout.ladder_foe)
    if layout.tab == "story":
        yield job("losses")
        yield job("story", is_worst=bool(view.get("is_worst")))
    if layout.tab == "card":
        yield job("card")
    if runs > playing.SETTLED:
        yield job("verdict")
    yield job("why")
    yield from _rating(layout)
    yield job("what-if")


def fill(draft: Draft, job: Table, last_plan: str | None) -> dict[str, str]:
    """The HTML for each slot that the job fills."""
    with redirect_stderr(io.StringIO()):  # the page shows its own progress
        if job["slot"] == "verdict":
            return verdict.verdict(draft, job["look"], last_plan if job.get("keeps_last_plan") else None)
        if job["slot"] == "odds":
            return odds.odds(draft, job["look"], last_plan, **job["details"])
        if job["slot"] == "ratings":
            return ratings.ratings(**job["details"])
        return {job["slot"]: ANSWERS[job["slot"]](draft, **job["details"])}

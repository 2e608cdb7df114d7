"""The whole page as one function of a message. The browser keeps the state, and sends it with each."""

import json
import signal
from collections.abc import Iterator
from types import FrameType

from yarps_sim.app.actions import ACTIONS, Visit
from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.drafts.mistakes import in_plain_words
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.drafts.tables import look
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.views import answers
from yarps_sim.app.views.html import render
from yarps_sim.app.views.layout import TABS, PageLayout
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import Table
from yarps_sim.stats.phrases import capitalised

FIRST_EXAMPLE = "ambush"


def _jobs(layout: PageLayout) -> Iterator[Table]:
    """The answers that the page has room for, the most urgent first. One whose key is unchanged still holds."""
    draft, view = layout.draft, layout.view

    def job(slot: str, look: int | None = None, is_quick: bool = False, **details: object) -> Table:
        """A `look` is a rough answer from that many fights."""
        key = fingerprint(draft.played, draft.seed, draft.runs, details, draft.title if slot == "card" else "")
        return {"slot": slot, "key": key, "look": look, "is_quick": is_quick, "details": details}

    first, *later = answers.looks(draft)
    yield job("verdict", first, answers.is_quick(draft))
    yield from (job("verdict", look) for look in later)
    if layout.tab == "balance" and view.get("want"):
        yield job("adjust", want=view["want"])
    if layout.tab == "balance" and layout.foes:
        if not answers.is_small(draft):
            yield job("ladder", first, at=layout.ladder_foe)
        yield job("ladder", at=layout.ladder_foe)
    if layout.tab == "story":
        yield job("story", is_worst=bool(view.get("is_worst")))
    if layout.tab == "card":
        yield job("card")
    yield job("verdict")


def _refusal(error: InputError | RunError) -> str:
    if not isinstance(error, InputError):
        return capitalised(str(error))
    return f"{error.source}: {in_plain_words(error)}" if error.source else in_plain_words(error)


def act(message: Table, folder: Folder | None = None) -> Table:
    """The state and the page after one action. An action that fails changes nothing, and says why."""
    state, view, action = message["state"], message["view"], message["action"]
    draft = Draft.from_json(state) if state else opening.open_file(FIRST_EXAMPLE)
    stored = Shelves(**message.get("shelves") or {})
    shelves = stored.adopt(json.loads(state or "{}"))
    visit, problem = Visit(draft, dict(view), shelves, folder, is_first=not state), None
    if not state:
        visit.note_saved()
    details = {name: value for name, value in action.items() if name not in ("do", "beside")}
    try:
        if look(draft.table, action.get("at", ())) is None:
            raise InputError("that is no longer in this fight, so nothing has changed.")
        ACTIONS[action["do"]](visit, **details)
    except (InputError, RunError) as error:
        problem = {"beside": action.get("beside", ""), "text": _refusal(error)}
        visit = Visit(draft, view, shelves, folder)
    layout = PageLayout(visit.draft, visit.view, visit.shelves, folder)
    jobs = [] if layout.mistakes else list(_jobs(layout))
    keys = {job["slot"]: job["key"] for job in jobs}
    return {
        "state": visit.draft.to_json(),
        "view": visit.view,
        "shelves": None if visit.shelves == stored else vars(visit.shelves),
        "html": render("page.html", page=layout, tabs=TABS, keys=keys, problem=problem, dangers=answers.DANGERS),
        "title": visit.draft.title,
        "jobs": jobs,
        "is_refused": bool(problem),
        **visit.effects,
    }


def answer(state: str, job: Table) -> Table:
    """The HTML for each slot that the job fills."""
    try:
        return {"slots": answers.fill(Draft.from_json(state), job["slot"], job["look"], job["details"])}
    except InputError as error:
        return {"slots": {job["slot"]: render("unanswered.html", text=in_plain_words(error))}}


def stop_only_in_the_engine() -> None:
    """For a worker that lives on after an interruption, and so must not be left with half an import."""

    def stop(_signal: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals["__name__"].startswith("yarps_sim.engine") and frame.f_code.co_name != "<module>":
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)


def respond(message: str, folder: Folder | None = None) -> str:
    """What every carrier calls, with JSON in and JSON out. Without a folder, no file is read or written."""
    given = json.loads(message)
    if "job" in given:
        return json.dumps(answer(given["state"], given["job"]))
    return json.dumps(act(given, folder))

"""The whole page as one function of a message. The browser keeps the state, and sends it with each."""

import json
import signal
from functools import reduce
from types import FrameType

from yarps_sim.app.actions import ACTIONS, Visit
from yarps_sim.app.answers import jobs as answers
from yarps_sim.app.answers.balance import HERO_STATES
from yarps_sim.app.answers.verdict import DANGERS
from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.drafts.mistakes import examine, in_plain_words
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.drafts.tables import look
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.views.html import render
from yarps_sim.app.views.layout import TABS, PageLayout
from yarps_sim.base.errors import InputError, RunError
from yarps_sim.base.names import Table
from yarps_sim.stats.phrases import capitalised

FIRST_EXAMPLE = "ambush"
CHOICES = {"tabs": TABS, "dangers": DANGERS, "hero_states": HERO_STATES}


def _field(action: Table) -> str | None:
    """Tells apart the fields that can be changed again and again."""
    if action["do"] not in ("set", "set_setting", "step", "pick"):
        return None
    added = action.get("value") if action.get("kind") == "add" else action.get("name")
    return fingerprint(action.get("at"), action.get("key", ["count"]), action.get("side"), added)


def _note_change(visit: Visit, draft: Draft, message: Table) -> None:
    """Keep the fight as it was before this change, to compare with. All changes to one field in a row are one."""
    previous = Draft.from_json(message["previous"]) if message.get("previous") else draft  # what is being undone
    now = visit.draft
    if visit.effects.get("is_another") or previous.played == now.played:
        return
    field = None if visit.effects.get("has_shifted") else _field(message["action"])
    goes_on = field and field == visit.view.get("touched") and visit.view.get("before")
    if message.get("previous") and (previous.game, previous.title) != (now.game, now.title):
        visit.view["before"] = None
    elif not goes_on and not examine(previous)[1]:
        visit.view["before"] = previous.played
    visit.view["touched"] = field


def _refusal(error: InputError | RunError) -> str:
    if not isinstance(error, InputError):
        return capitalised(str(error))
    return f"{error.source}: {in_plain_words(error)}" if error.source else in_plain_words(error)


def act(message: Table, folder: Folder | None = None) -> Table:
    """The state and the page after one action. An action that fails changes nothing, and says why."""
    state, view, action = message["state"], message["view"], message["action"]
    draft = Draft.from_json(state) if state else opening.open_file(FIRST_EXAMPLE)
    stored = Shelves(**message.get("shelves") or {})
    shelves = reduce(Shelves.adopt, map(json.loads, [state or "{}", *message.get("older", ())]), stored)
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
    _note_change(visit, draft, message)
    layout = PageLayout(visit.draft, visit.view, visit.shelves, folder)
    jobs = list(answers.jobs(layout))
    keys = {job["slot"]: job["key"] for job in jobs}
    return {
        "state": visit.draft.to_json(),
        "view": visit.view,
        "shelves": None if visit.shelves == stored else vars(visit.shelves),
        "html": render("page.html", page=layout, keys=keys, problem=problem, **CHOICES),
        "title": visit.draft.title,
        "is_saved": layout.is_saved,
        "cast": layout.cast,
        "jobs": jobs,
        "is_refused": bool(problem),
        **visit.effects,
    }


def answer(state: str, job: Table, last_plan: str | None = None) -> Table:
    """The HTML for each slot that the job fills."""
    try:
        return {"slots": answers.fill(Draft.from_json(state), job, last_plan)}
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
        return json.dumps(answer(given["state"], given["job"], given.get("last_plan")))
    return json.dumps(act(given, folder))

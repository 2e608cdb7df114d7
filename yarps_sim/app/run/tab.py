"""What the Run tab shows, and the action that all its controls send."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.mistakes import in_plain_words
from yarps_sim.app.drafts.tables import TablePath, look, put
from yarps_sim.app.run import moves, onward, settling
from yarps_sim.app.run.moves import with_now
from yarps_sim.app.run.run import Run
from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table
from yarps_sim.questions.fight.view import circumstances
from yarps_sim.scenarios.now.past import past_that_leads_to
from yarps_sim.scenarios.paths import nested, split_path

ROUNDS_KEPT = 3  # of which the view keeps the start, for how the odds have moved


def _apply(run: Run, changes: Table) -> Draft:
    """Changes that `adjust` has found. They all lie under `now`."""
    table = with_now(run.draft, run.written_out()).table
    for path, value in changes.items():
        table = merge(table, nested(table, split_path(path), value))
    return Run(with_now(run.draft, table["now"])).draft


_MOVES: dict[str, Callable[..., Draft]] = {
    "step": moves.step,
    "toggle": moves.toggle,
    "next": moves.next_turn,
    "back": moves.last_turn,
    "settle": settling.settle,
    "roll_the_rest": settling.roll_the_rest,
    "go_on": onward.go_on,
    "apply": _apply,
}
BEGINNINGS = ("begin", "settle", "roll_the_rest", "go_on")  # what leads up to the start of a fight


def _begin(draft: Draft, encounter: str | None = None) -> Draft:
    if draft.has_a_run:
        return draft
    run = Run(with_now(draft, {"encounter": encounter} if encounter else {}))
    earlier = run.scenario.encounters[: -1 - len(run.later)]
    return with_now(draft, run.table | {"past": past_that_leads_to(run.as_prepared, earlier)})


def moved(draft: Draft, view: Table, move: str, **details: Any) -> tuple[Draft, Table]:
    """The draft and the view after one move."""
    if move == "end":
        return with_now(draft, None), view | {"ending": None, "member": None, "tide": None, "round_starts": {}}
    if move == "forget":
        path: TablePath = ["now", *details["path"]]
        return with_now(draft, put(draft.table, path, None)["now"]), view
    if move != "begin" and not draft.has_a_run:
        raise InputError("the run has ended, so nothing has changed.")
    before = None if move == "begin" else Run(draft)
    after = _MOVES[move](before, **details) if before else _begin(draft, **details)
    starts, now = view.get("round_starts") or {}, after.table["now"]
    number = now.get("round", 1)
    if move in BEGINNINGS:
        view = view | {"round_starts": {str(number): now}, "ending": None, "member": None, "tide": None}
    elif before and move == "next" and number > before.now.round:
        recent = {key: start for key, start in starts.items() if number - ROUNDS_KEPT < int(key) < number}
        view = view | {"round_starts": recent | {str(number): now}}
    return after, view | ({"tide": None} if move == "apply" else {})


@dataclass
class RunTab:
    draft: Draft
    view: Table

    def __post_init__(self) -> None:
        self.run: Run | None = None
        self.mistake: Table | None = None
        try:
            self.run = Run(self.draft) if self.draft.has_a_run else None
        except InputError as error:
            path = error.path[1:]
            while path and look(self.draft.table, ["now", *path]) is None:
                path = path[:-1]
            self.mistake = {"text": in_plain_words(error), "path": path}

    @cached_property
    def unsettled(self) -> list[settling.Unsettled]:
        return settling.unsettled(self.run) if self.run else []

    @property
    def circumstances(self) -> str:
        """What the table must keep in mind, such as a hazard's check or how the fight is won."""
        return " ".join(circumstances(self.run.encounter)) if self.run else ""

    @property
    def has_odds(self) -> bool:
        return bool(self.run and not self.run.over and not self.view.get("hides_odds"))

    @property
    def earlier(self) -> Table | None:
        """`[now]` as this round began, or as the last did if nothing has happened since."""
        assert self.run
        starts, number = self.view.get("round_starts") or {}, self.run.now.round
        for start in (starts.get(str(number)), starts.get(str(number - 1))):
            if start is None or start == self.draft.table["now"]:
                continue
            if start.get("encounter") == self.run.table.get("encounter"):
                return dict(start)
        return None

    @cached_property
    def endings(self) -> dict[str, str]:
        return onward.endings(self.run) if self.run else {}

    @property
    def ending(self) -> str | None:
        """How the fight has ended, by the GM's word or else by the rules."""
        chosen = next(iter(self.endings)) if len(self.endings) == 1 else self.view.get("ending")
        if chosen in self.endings:
            return str(chosen)
        return self.run.over.ending if self.run and self.run.over else None

    @property
    def ways(self) -> list[onward.Way]:
        return onward.ways(self.run, self.ending) if self.run and self.ending else []

"""Every action of the page. Each method of `Visit` that is marked as one takes the details that its element sends."""

import base64
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from yarps_sim.app.drafts import bestiary, edits, links, opening, saving, tables
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.drafts.tables import TablePath, look, put
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.run.tab import BEGINNINGS, moved
from yarps_sim.app.views.fields import element_id
from yarps_sim.app.views.layout import FIRST_HERO_GOAL
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, get
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.stat_blocks import WHOLE_ROW, problem_in
from yarps_sim.scenarios.rosters.reading import rows_from_text
from yarps_sim.stats.phrases import counted, listed

MOST_PASTED = 6  # more than this is a bestiary, and not one encounter
ACTIONS: dict[str, Callable[..., None]] = {}
F = TypeVar("F", bound=Callable[..., None])


def action(method: F) -> F:
    ACTIONS[method.__name__] = method
    return method


def _file_name(typed: str) -> str:
    name = typed.strip()
    if not re.fullmatch(r'[^\\/:*?"<>|\x00-\x1f.][^\\/:*?"<>|\x00-\x1f]{0,100}', name):
        raise InputError('give it a short name that does not start with a dot, and has none of \\ / : * ? " < > |')
    return name if name.lower().endswith(".toml") else f"{name}.toml"


def _decoded(files: dict[str, str]) -> dict[str, bytes]:
    return {name: opening.check_size(base64.b64decode(data), name) for name, data in files.items()}


@dataclass
class Visit:
    """One action's effect. `view` is what is open on the page, and `effects` are for the browser to carry out."""

    draft: Draft
    view: Table
    shelves: Shelves
    folder: Folder | None
    is_first: bool = False  # so the draft is only the example that a new page begins with
    effects: Table = field(default_factory=dict)

    @property
    def _read(self) -> opening.Reader:
        return self.folder.read if self.folder else opening.no_files

    def _begin(self, draft: Draft, is_saved: bool = True) -> None:
        """Replace the draft with another. One that is empty, or as a file has it, counts as saved."""
        if draft.table != self.draft.table and not self.is_first:
            self.effects["notice"] = f"Opened {draft.title}. Undo brings back {self.draft.title}."
        self.draft, self.view = draft, {"tab": "run"} if draft.has_a_run else {}
        self.effects["is_another"] = True
        if is_saved:
            self.note_saved()
        self._note_shift()

    def note_saved(self, saved: Draft | None = None) -> None:
        self.view["saved"] = fingerprint((saved or self.draft).table)

    def _to_save(self, with_run: object) -> Draft:
        return self.draft if with_run else replace(self.draft, table=self.draft.prepared)

    def _note_shift(self) -> None:
        """Actions name things by position, so those that were made on the page as it was must not follow this one."""
        self.effects["has_shifted"] = True
        self.view |= {"refused_name": None, "rules_at": None, "suggest_at": None}

    def _shelve(self, rows: list[tuple[str, Table]]) -> None:
        self.shelves, clashes = self.shelves.add(self.draft.game.name, rows)
        if clashes:
            self.view |= {"dialog": "namesakes", "clashes": clashes}

    def _switch_rule(self, at: TablePath, key: TablePath, is_on: bool) -> None:
        """A house rule's settings wait in the view while it is off. An encounter can turn off one of the day's."""
        place, written = element_id(tables.names_along(self.draft.table, at), key), look(self.draft.table, [*at, *key])
        waiting, is_on_all_day = self.view.get("unticked", {}), bool(at and look(self.draft.table, key))
        if is_on:
            value = waiting.get(place, None if is_on_all_day else True)
        else:
            value, settings = False if is_on_all_day else None, None if isinstance(written, bool) else written
            self.view["unticked"] = put(waiting, [place], settings)
            if settings is not None:
                self.effects["notice"] = "Its settings come back if you tick it again. A saved file leaves them out."
        self.draft = edits.set_value(self.draft, at, key, value)

    def _edit_last(self, side: TablePath) -> None:
        """Opens the form of the one who has just been added."""
        who = [*side, len(look(self.draft.table, side)) - 1]
        self.view |= {"open": who, "picker": None}
        self.effects["focus"] = element_id(who, "name")

    @action
    def show(self, focus: str = "", **view: Any) -> None:
        self.view |= view
        self.effects["focus"] = focus

    @action
    def want_for_hero(self, part: str, value: str) -> None:
        so_far = self.view.get("want")
        self.view["want"] = (so_far if isinstance(so_far, dict) else FIRST_HERO_GOAL) | {part: value}

    @action
    def let_the_party_plan(self, value: bool) -> None:
        self.draft = edits.set_value(self.draft, (), ["rules", "party_plans"], None if value else False)

    @action
    def search(self, value: str) -> None:
        self.view["search"] = value[:100]

    @action
    def set(self, at: TablePath, key: TablePath, kind: str, gives: Any, value: Any = None) -> None:
        if kind == "add":
            name = " ".join(value.split())
            if name and look(self.draft.table, [*at, *key, name]) in (None, False):
                self.draft = edits.set_value(self.draft, at, [*key, name], gives)
        elif kind == "switch" and key[0] == "rules":
            self._switch_rule(at, key, bool(value))
        else:
            if kind == "button" and (gives is None or isinstance(gives, list)):
                self._note_shift()  # an attack or a spell has gone, or has changed places
            new = gives if kind == "button" else edits.typed_value(kind, value)
            self.draft = edits.set_value(self.draft, at, key, new)
            if tables.is_combatant(at) and not tables.is_changed_hero(self.draft.table, at):
                self._follow_up(at, key)

    def _follow_up(self, who: TablePath, key: TablePath) -> None:
        """Change what must go with a changed key, and say so."""
        entry = look(self.draft.table, who)
        if followed := self.draft.game.forms.follow_up(entry, str(key[0]), self.draft.surroundings()):
            entry, self.effects["notice"] = followed
            self.draft = edits.with_table(self.draft, put(self.draft.table, who, entry))

    @action
    def set_setting(self, at: TablePath, key: TablePath, kind: str, value: Any, **_: Any) -> None:
        self.draft = edits.set_setting(self.draft, at, key, edits.typed_value(kind, value))

    @action
    def step(self, at: TablePath, by: int) -> None:
        self.draft = edits.step_count(self.draft, at, by)

    @action
    def rename(self, at: TablePath, value: str) -> None:
        """A refusal stays in view, since the click that leaves the field also draws the page again."""
        try:
            self.draft, self.view["refused_name"] = edits.rename(self.draft, at, value), None
        except InputError as error:
            text = f"Still called {tables.name_at(self.draft.table, at)}: {error.cause}"
            self.view["refused_name"], self.effects["notice"] = {"at": at, "text": text}, text

    @action
    def remove(self, at: TablePath) -> None:
        name = tables.name_at(self.draft.table, at)
        rests = sum(map(bool, edits.rests(self.draft.table)))
        self.draft = edits.remove(self.draft, at)
        has_lost_a_rest = sum(map(bool, edits.rests(self.draft.table))) < rests
        self._note_shift()
        self.view |= {"open": None, "picker": None}
        self.effects["notice"] = f"Removed {name}{', and a rest beside it' if has_lost_a_rest else ''}."

    @action
    def move(self, at: TablePath, by: int) -> None:
        self.draft = edits.move(self.draft, at, by)
        self._note_shift()
        moved = [*at[:-1], int(at[-1]) + by]
        self.view |= {"open": moved if tables.is_combatant(at) else None, "picker": None}
        self.effects["focus"] = element_id(moved, "name")

    @action
    def copy(self, at: TablePath) -> None:
        name = tables.name_at(self.draft.table, at)
        self.draft = edits.add_apart(self.draft, at[:-1], name, tables.just_one(look(self.draft.table, at)))
        self._edit_last(at[:-1])

    @action
    def keep(self, at: TablePath) -> None:
        name = tables.name_at(self.draft.table, at)
        self._shelve([(name, tables.just_one(look(self.draft.table, at)))])
        self.effects["notice"] = f"{name} is now in your bestiary."

    @action
    def forget(self, name: str) -> None:
        self.shelves, self.view["dialog"] = self.shelves.forget(self.draft.game.name, name), None

    @action
    def replace_namesakes(self, clashes: dict[str, str]) -> None:
        self.shelves, self.view["dialog"] = self.shelves.replace(self.draft.game.name, clashes), None
        self.effects["notice"] = f"Replaced {listed(list(clashes), 4)} in your bestiary."

    @action
    def download_bestiary(self) -> None:
        game = self.draft.game.name
        self.effects["download"] = {"name": f"my-{game}-bestiary.toml", "text": self.shelves.file_text(game)}
        self.shelves = self.shelves.saved(game)

    @action
    def create(self, side: TablePath, is_guest: bool = False) -> None:
        forms = self.draft.game.forms
        name, entry = "New monster", forms.monster
        if side[-1] == "party":
            name, entry = "New guest" if is_guest or len(side) > 1 else "New hero", forms.hero
        self.draft = edits.add_apart(self.draft, side, name, tables.for_side(entry, side, is_guest))
        self._edit_last(side)

    @action
    def change_hero(self, side: TablePath, value: str) -> None:
        is_known = value == tables.EVERYONE or look(self.draft.table, ["party", value]) is not None
        if is_known and look(self.draft.table, [*side, value]) is None:
            self.draft = edits.with_table(self.draft, put(self.draft.table, [*side, value], {}))
            self._edit_last(side)

    @action
    def pick(self, side: TablePath, name: str, source: str, is_guest: bool = False) -> None:
        for creature in bestiary.creatures(self.draft, self.shelves, side[-1] == "party"):
            if (creature.name, creature.source) == (name, source):
                self.draft = edits.add_combatant(
                    self.draft, side, name, tables.for_side(creature.entry, side, is_guest)
                )
                self.effects["notice"] = f"Added {name}."

    def _offer(self, side: TablePath, count: int) -> None:
        """Open the bestiary, and say how many creatures were just added to it."""
        self.view |= {"picker": side, "pasting": False, "as_guest": False, "search": ""}
        self.effects |= {"notice": f"{counted(count, 'creature')} put in your bestiary.", "focus": "search"}

    @action
    def paste(self, side: TablePath, text: str) -> None:
        opening.check_size(text.encode(errors="replace"), "what was pasted")
        rows = rows_from_text(text, self.draft.game)
        if not rows:
            raise InputError("there is no creature in this. Paste its name and its numbers.")
        self._shelve(rows)
        if len(rows) > MOST_PASTED:
            self._offer(side, len(rows))
            return
        for name, entry in rows:
            if problem := problem_in(entry.get(WHOLE_ROW)):
                raise InputError(problem)
            self.draft = edits.add_apart(self.draft, side, name, entry)
        self._edit_last(side)
        self.effects["notice"] = f"Added {listed([name for name, _ in rows])}."

    @action
    def bring(self, side: TablePath, files: dict[str, str]) -> None:
        rows = [row for name, data in _decoded(files).items() for row in bestiary.rows_in_file(self.draft, name, data)]
        self._shelve(rows)
        self._offer(side, len(rows))

    @action
    def add_encounter(self, is_hazard: bool) -> None:
        self.draft = edits.add_encounter(self.draft, is_hazard)
        at = tables.encounters(self.draft.table)[-1]
        self.view |= {"open": None, "picker": None if is_hazard else [*at, "foes"], "pasting": False, "search": ""}
        self.effects["focus"] = element_id(at, "name") if is_hazard else "search"

    @action
    def full_rest(self, at: TablePath) -> None:
        self.draft = edits.set_value(self.draft, at, ["rest"], self.draft.game.forms.full_rest)

    @action
    def apply(self, changes: Table, words: str) -> None:
        table = put(opening.table_of(self.draft.scenario().set(changes)), ["now"], self.draft.table.get("now"))
        self.draft = edits.with_new_counts(self.draft, put(table, ["title"], get(self.draft.table, "title")))
        self.view |= {"want": None, "wants_plan": False}
        self._note_shift()
        self.effects["notice"] = f"Applied: {words}"

    @action
    def run(self, at: TablePath, move: str, shows: str = "", words: str = "", **details: Any) -> None:
        """A move on the Run tab. The browser keeps an action that has `at` until it is done, and `shows` it at once."""
        self.draft, self.view = moved(self.draft, self.view, move, **details)
        if words:
            self.effects["notice"] = f"Applied: {words}"
        if move in BEGINNINGS:
            self.effects["focus"] = "run-next"
        elif move == "end":
            self.effects["notice"] = "The run has ended. Undo brings it back."

    @action
    def use_foes(self, side: TablePath, foes: Table, words: str) -> None:
        self.draft = edits.with_table(self.draft, put(self.draft.table, side, foes))
        self._note_shift()
        self.view |= {"suggest": None, "picker": None, "open": None}
        self.effects["notice"] = f"Added {words}."

    @action
    def new(self, system: str) -> None:
        self._begin(Draft({"system": game_called(system).name}))

    @action
    def new_foes(self) -> None:
        kept = ("system", "rules", "traits", "party")
        self._begin(Draft({key: value for key, value in self.draft.table.items() if key in kept}), is_saved=False)
        self.view["picker"] = ["foes"]

    @action
    def open_example(self, name: str) -> None:
        self._begin(opening.open_file(name))

    @action
    def open_file(self, name: str) -> None:
        self._begin(opening.open_file(name, self._read))

    @action
    def open_chosen(self, files: dict[str, str]) -> None:
        self._begin(opening.open_chosen(_decoded(files), self._read))

    @action
    def open_link(self, link: str) -> None:
        self._begin(links.open_link(link), is_saved=False)

    @action
    def recover(self, state: str) -> None:
        """Opens an unsaved fight that the browser has kept."""
        self._begin(Draft.from_json(state), is_saved=False)

    @action
    def download(self, name: str, with_run: object = False) -> None:
        draft = self._to_save(with_run)
        self.effects["download"] = {"name": _file_name(name), "text": saving.file_text(draft)}
        self.note_saved(draft)
        self.view["dialog"] = None

    @action
    def download_to_share(self, name: str) -> None:
        """A file that needs no other, as a link does."""
        self.effects["download"] = {"name": _file_name(name), "text": saving.file_text(self.draft, alone=True)}

    @action
    def save(self, name: str, replacing: bool = False, with_run: object = False) -> None:
        """Save the draft in the folder that it came from, so that its includes are still found."""
        if not self.folder:
            self.download(name, with_run)
            return
        path = posixpath.join(posixpath.dirname(self.draft.origin.name), _file_name(name))
        is_its_own = path == self.draft.origin.name
        if self.folder.has(path) and not replacing and not (is_its_own and self._is_as_last_seen(path)):
            self.view |= {"dialog": "changed" if is_its_own else "replace", "name": _file_name(name)}
            self.view["with_run"] = with_run
            return
        draft = self._to_save(with_run)
        try:
            text = saving.file_text(draft)
            saved = opening.open_text(path, text, self._read_except(path))
        except InputError:
            saved = None
        if not saved or not saving.is_same(saved.table, draft.table):
            text = saving.file_text(draft, alone=True)
            saved = opening.open_text(path, text, opening.no_files)
        self.folder.write(path, text)
        self.draft = replace(self.draft, origin=saved.origin)
        self.note_saved(draft)
        self.view |= {"dialog": None, "written": fingerprint(path, text)}
        self.effects |= {"notice": f"Saved {_file_name(name)}.", "is_bookkeeping": True}

    def _is_as_last_seen(self, path: str) -> bool:
        """Whether the draft's file is as it was opened or saved. Undoing brings back its text from before a save."""
        text = (self._read(path) or b"").decode(errors="replace")
        return text == self.draft.origin.text or fingerprint(path, text) == self.view.get("written")

    def _read_except(self, path: str) -> opening.Reader:
        """A reader that hides the file about to be replaced, since that can no longer be included."""
        return lambda name: None if name == path else self._read(name)

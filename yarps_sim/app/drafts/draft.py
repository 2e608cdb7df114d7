"""The encounter that a GM is working on. It may have mistakes, and it travels to the browser and back as JSON."""

import hashlib
import json
from collections.abc import Sized
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from yarps_sim.app.drafts import tables
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, fold
from yarps_sim.games.api.game import Game, game_called
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.api.validation import as_table, known_keys, read_whole
from yarps_sim.games.forms.controls import FormContext, KeyPath
from yarps_sim.sampling.work import SEED
from yarps_sim.scenarios.files.layers import KEYS, OTHER_FILES
from yarps_sim.scenarios.files.read_toml import check_depth
from yarps_sim.scenarios.ruleset import Ruleset, ruleset
from yarps_sim.scenarios.scenario import Scenario, load

MOST_ENTRIES = 300  # rows of combatants on the page
MOST_ROWS = 2_000  # of a GM's own bestiary
MOST_RUNS = 1_000_000
MOST_BYTES = 2_000_000  # of a file or a link
REMEMBERED = 32  # scenarios: a few steps to undo, and a foe in each of their numbers


@dataclass(frozen=True)
class Origin:
    """The file that a draft came from, so that saving can change only what the GM changed."""

    name: str = ""
    text: str = ""
    included: Table = field(default_factory=dict)  # all that its includes give, merged
    rows: Table = field(default_factory=dict)  # of its rosters and its bestiary, by name
    roster_rows: list[str] = field(default_factory=list)  # those that its own rosters give


@dataclass(frozen=True)
class Draft:
    """`table` is a whole scenario that needs no other file: what a form shows is all that is played."""

    table: Table
    origin: Origin = field(default_factory=Origin)
    seed: Any = None
    runs: Any = None

    @property
    def game(self) -> Game[Any, Any]:
        return game_called(self.table.get("system"))

    @property
    def title(self) -> str:
        return str(self.table.get("title") or PurePosixPath(self.origin.name).stem or "Untitled fight")

    @property
    def played(self) -> Table:
        """The table as it is prepared, without the keys that change no fight."""
        return {key: value for key, value in self.prepared.items() if key not in ("title", "description")}

    @property
    def prepared(self) -> Table:
        """The table without the run, which only the Run tab plays."""
        return {key: value for key, value in self.table.items() if key != "now"}

    @property
    def has_a_run(self) -> bool:
        return isinstance(self.table.get("now"), dict)

    def scenario(self, route: str | None = None) -> Scenario:
        """The scenario as it is prepared, perhaps on another route than the chosen one."""
        return _loaded(json.dumps({**self.prepared, "title": self.title, **({"chosen_route": route} if route else {})}))

    def in_progress(self) -> Scenario:
        return self.scenario().overlay({"now": self.table["now"]})

    def dice(self) -> tuple[int, int | None]:
        """The seed, and the runs if the GM has asked for a number."""
        with at("seed"):
            seed = SEED if self.seed is None else read_whole(self.seed, 0, 10**15)
        with at("runs"):
            return seed, None if self.runs is None else read_whole(self.runs, 1, MOST_RUNS)

    def ruleset(self) -> Ruleset:
        """The draft's rules, or the defaults while they have a mistake, so that forms can still be filled in."""
        for rules in (self.table.get("rules", {}), Table()):
            with suppress(InputError):
                return ruleset(self.game, rules, self.table.get("traits"))
        return ruleset(self.game, {})

    def sheet(self, entry: Table) -> Sheet:
        return self.ruleset().sheet(entry)

    def surroundings(self, who: KeyPath = ()) -> FormContext:
        rules, everyone = self.ruleset(), tables.whole_entries(self.table)
        side = "foes" if who and who[-2] == "foes" else "party"
        name = fold(tables.name_at(self.table, who)) if who else ""
        allies = [other for at, other, _ in everyone if at[:-1] in (who[:-1], (side,)) and fold(other) != name]
        enemies = [other for at, other, _ in everyone if at[-2] != side]
        role = "guest" if side == "party" and len(who) > 2 else side
        may_be_absent = len(who) > 2 and not tables.is_changed_hero(self.table, who)
        earlier = tables.earlier_outcomes(self.table, who[:2]) if may_be_absent else []
        return FormContext(rules.rules, rules.library, allies, list(dict.fromkeys(enemies)), role, earlier)

    def to_json(self) -> str:
        return json.dumps({**vars(self), "origin": vars(self.origin)})

    @classmethod
    def from_json(cls, text: str) -> "Draft":
        given = json.loads(text)
        return cls(checked(given["table"]), Origin(**given["origin"]), given["seed"], given["runs"])


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]


@lru_cache(maxsize=REMEMBERED)
def _loaded(text: str) -> Scenario:
    return load(json.loads(text))


def check_rows(bestiary: Sized) -> None:
    if len(bestiary) > MOST_ROWS:
        raise InputError(f"the page holds a bestiary of at most {MOST_ROWS:,} creatures.")


def check_shape(table: Table) -> None:
    """Check only what the page needs to lay a draft out. Any other mistake is shown beside its field."""
    with at("encounters"):
        if "encounters" in table and not 0 < len(as_table(table["encounters"])) <= limits.ENCOUNTERS:
            raise InputError(f"a day has from 1 to {limits.ENCOUNTERS} encounters.")
        if "encounters" in table and "foes" in table:
            raise InputError("this file has both foes and encounters. Put the foes inside an encounter.")
    for path in (*tables.encounters(table), *tables.sides(table)):
        with at(*tables.names_along(table, path)):
            value = tables.look(table, path)
            is_empty_side = value is None and path[-1] in tables.SIDES
            if not is_empty_side:
                as_table(value)
    everyone = list(tables.combatants(table))
    if len(everyone) > MOST_ENTRIES:
        raise InputError(f"the page holds at most {MOST_ENTRIES} kinds of combatant.")
    for _, name, entry in everyone:
        with at(name):
            as_table(entry)


def checked(written: object) -> Table:
    """Validate a draft's table that came from the browser. It may name no other file."""
    check_depth(written)
    table = known_keys(written, (key for key in KEYS if key not in OTHER_FILES))
    if "system" not in table:
        raise InputError("it does not say which game it is for.")
    game_called(table["system"])
    check_shape(table)
    return table

"""The encounter that a GM is working on. It may have mistakes, and it travels to the browser and back as JSON."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from yarps_sim.app import tables
from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, get
from yarps_sim.games.forms import Key, Surroundings, TraitForm, table_at
from yarps_sim.games.game import Game, game_called
from yarps_sim.games.model import as_table, known_keys, read_whole
from yarps_sim.running.work import SEED
from yarps_sim.scenarios.files import KEYS, check_depth
from yarps_sim.scenarios.scenario import Scenario, load

MOST_ENTRIES = 300  # rows of combatants on the page
MOST_ROWS = 2_000  # of a GM's own bestiary
MOST_RUNS = 1_000_000
MOST_BYTES = 2_000_000  # of a file or a link
OTHER_FILES = ("include", "rosters", "bestiary")  # the keys that a draft has already taken in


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
    shelves: Table = field(default_factory=dict)  # for each game, the rows that he has pasted or brought
    seed: Any = None
    runs: Any = None

    @property
    def game(self) -> Game[Any, Any]:
        return game_called(self.table.get("system"))

    @property
    def title(self) -> str:
        return str(self.table.get("title") or PurePosixPath(self.origin.name).stem or "Untitled fight")

    def scenario(self) -> Scenario:
        return loaded({**self.table, "title": self.title})

    def dice(self) -> tuple[int, int | None]:
        """The seed, and the runs if he has asked for a number."""
        with at("seed"):
            seed = SEED if self.seed is None else read_whole(self.seed, 0, 10**15)
        with at("runs"):
            return seed, None if self.runs is None else read_whole(self.runs, 1, MOST_RUNS)

    def with_only(self, **keys: Any) -> Scenario:
        """The same game, rules and traits, with only these other keys."""
        return loaded({key: self.table[key] for key in ("system", "rules", "traits") if key in self.table} | keys)

    def surroundings(self, who: Key = ()) -> Surroundings:
        try:
            rules = self.with_only().ruleset.rules
        except InputError:
            rules = loaded({"system": self.game.name}).ruleset.rules
        everyone = list(tables.combatants(self.table))
        allies = [name for at, name, _ in everyone if at[:-1] == who[:-1] and at != who]
        enemies = [name for at, name, _ in everyone if (at[0] == "party") != (who[:1] == ("party",))]
        return Surroundings(rules, self._traits(), allies, list(dict.fromkeys(enemies)))

    def _traits(self) -> dict[str, TraitForm]:
        ready = getattr(self.game, "traits", {})
        traits = {name: TraitForm(own.about, dict(own.settings), own.house_rule) for name, own in ready.items()}
        for name, own in table_at(self.table, "traits").items():
            if isinstance(own, dict):
                base = get(traits, name) or TraitForm("", {}, True)
                settings = base.settings | table_at(own, "settings")
                traits[tables.spelled(traits, name)] = TraitForm(
                    str(get(own, "about", base.about)), settings, base.house_rule
                )
        return traits

    def to_json(self) -> str:
        return json.dumps({**vars(self), "origin": vars(self.origin)})

    @classmethod
    def from_json(cls, text: str) -> "Draft":
        given = json.loads(text)
        return cls(**{**given, "table": checked(given["table"]), "origin": Origin(**given["origin"])})


@lru_cache(maxsize=256)
def _loaded(text: str) -> Scenario:
    return load(json.loads(text))


def loaded(table: Table) -> Scenario:
    return _loaded(json.dumps(table))


def check_shape(table: Table) -> None:
    """Only what the page needs to lay it out. Any other mistake is shown beside its field."""
    with at("encounters"):
        if "encounters" in table and not 0 < len(as_table(table["encounters"])) <= limits.ENCOUNTERS:
            raise InputError(f"a day has from 1 to {limits.ENCOUNTERS} encounters.")
        if "encounters" in table and "foes" in table:
            raise InputError("this has both foes of its own and encounters. Each encounter has its own foes.")
    for path in (*tables.encounters(table), *tables.sides(table)):
        with at(*tables.names_along(table, path)):
            if (value := tables.look(table, path)) is not None or path[-1] not in ("party", "foes"):
                as_table(value)
    everyone = list(tables.combatants(table))
    if len(everyone) > MOST_ENTRIES:
        raise InputError(f"the page holds at most {MOST_ENTRIES} kinds of combatant.")
    for _, name, entry in everyone:
        with at(name):
            as_table(entry)


def checked(written: object) -> Table:
    """A draft's table from outside. It can name no file."""
    check_depth(written)
    table = known_keys(written, (key for key in KEYS if key not in OTHER_FILES))
    if "system" not in table:
        raise InputError("it does not say which game it is for.")
    game_called(table["system"])
    check_shape(table)
    return table

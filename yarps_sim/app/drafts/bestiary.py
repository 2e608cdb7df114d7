"""The creatures that a GM can pick from: his own, his file's, and the bundled ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft, check_rows
from yarps_sim.app.drafts.mistakes import in_plain_words
from yarps_sim.app.drafts.tables import just_one
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.sheet import in_gms_words
from yarps_sim.games.api.stat_blocks import WHOLE_ROW
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.stats.phrases import capitalised

MOST_SHOWN = 30
YOURS, OF_THE_FILE, HEROES, BUNDLED = "Yours", "This file's", "Sample hero", "Bundled"


@dataclass(frozen=True)
class Creature:
    name: str
    source: str
    entry: Table


@cache
def _bundled(system: str) -> tuple[Table, Table]:
    """The bestiaries' rows, and the heroes of the examples that are only a party."""
    rosters = to_toml({"system": system, "rosters": list(game_called(system).forms.bestiaries)})
    heroes: Table = {}
    for example in opening.examples().values():
        if example.game.name == system and not example.table.keys() & {"foes", "encounters"}:
            heroes |= {name: just_one(entry) for name, entry in example.table.get("party", {}).items()}
    return opening.open_text("", rosters, opening.no_files).origin.rows, heroes


def creatures(draft: Draft, for_party: bool) -> Iterator[Creature]:
    monsters, heroes = _bundled(draft.game.name)
    sources = {
        YOURS: draft.shelves.get(draft.game.name, {}),
        HEROES: heroes if for_party else {},
        OF_THE_FILE: {name: row for name, row in draft.origin.rows.items() if row and row != monsters.get(name)},
        BUNDLED: monsters,
    }
    for source, rows in sources.items():
        yield from (Creature(name, source, entry) for name, entry in rows.items() if set(entry) != {WHOLE_ROW})


def summary(draft: Draft, creature: Creature) -> str:
    try:
        sheet = draft.sheet(creature.entry)
    except InputError as error:
        return f"Needs a look once added. {in_plain_words(error)}"
    return capitalised(in_gms_words(sheet.summary, sheet))


def search(draft: Draft, for_party: bool, typed: str) -> list[Creature]:
    """The creatures whose name or notes have every word typed."""
    wanted = fold(typed).split("_")
    return [
        creature
        for creature in creatures(draft, for_party)
        if all(word in fold(f"{creature.name} {get(creature.entry, 'notes', '')}") for word in wanted)
    ]


def shelve(draft: Draft, rows: Iterable[tuple[str, Table]]) -> Draft:
    """Add rows to the GM's bestiary. The newest come first, and replace any of the same name."""
    new = dict(rows)
    names = set(map(fold, new))
    old = draft.shelves.get(draft.game.name, {})
    shelf = new | {name: entry for name, entry in old.items() if fold(name) not in names}
    check_rows(shelf)
    return replace(draft, shelves={**draft.shelves, draft.game.name: shelf})

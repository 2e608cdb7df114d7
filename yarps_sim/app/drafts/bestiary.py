"""The creatures that a GM can pick from: his own, his file's, and the bundled ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from yarps_sim.app.drafts import opening
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.drafts.mistakes import in_plain_words
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.drafts.tables import just_one
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, fold, get
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.sheet import in_gms_words
from yarps_sim.games.api.stat_blocks import WHOLE_ROW
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.rosters.reading import rows_from_bytes
from yarps_sim.stats.phrases import capitalised, plural

MOST_SHOWN = 50  # room for a bundled bestiary, and some of one's own
YOURS, OF_THE_FILE, HEROES, BUNDLED = "Yours", "This file's", "Sample hero", "Bundled"


@dataclass(frozen=True)
class BestiaryRow:
    name: str
    source: str
    entry: Table

    @property
    def slot(self) -> str:
        """The name of the place on the page for its rating."""
        return f"rating-{fingerprint(self.name, self.source)}"


@cache
def _bundled(system: str) -> tuple[Table, Table]:
    """The bestiaries' rows, and the heroes of the examples that are only a party."""
    rosters = to_toml({"system": system, "rosters": list(game_called(system).forms.bestiaries)})
    heroes: Table = {}
    for example in opening.examples().values():
        if example.game.name == system and not example.table.keys() & {"foes", "encounters"}:
            heroes |= {name: just_one(entry) for name, entry in example.table.get("party", {}).items()}
    return opening.open_text("", rosters, opening.no_files).origin.rows, heroes


def creatures(draft: Draft, shelves: Shelves, for_party: bool) -> Iterator[BestiaryRow]:
    monsters, heroes = _bundled(draft.game.name)
    sources = {
        YOURS: shelves.of(draft.game.name),
        HEROES: heroes if for_party else {},
        OF_THE_FILE: {name: row for name, row in draft.origin.rows.items() if row and row != monsters.get(name)},
        BUNDLED: monsters,
    }
    for source, rows in sources.items():
        yield from (BestiaryRow(name, source, entry) for name, entry in rows.items() if set(entry) != {WHOLE_ROW})


def bundled_monsters(draft: Draft) -> Iterator[BestiaryRow]:
    return (BestiaryRow(name, BUNDLED, entry) for name, entry in _bundled(draft.game.name)[0].items())


def summary(draft: Draft, creature: BestiaryRow) -> str:
    try:
        sheet = draft.sheet(creature.entry)
    except InputError as error:
        return f"Needs a look once added. {in_plain_words(error)}"
    text, defences = draft.game.forms.with_defences_apart(in_gms_words(sheet.summary, sheet))
    return capitalised("; ".join(filter(None, [text, ", ".join(f"{label} {size}" for label, size in defences)])))


def _searched(creature: BestiaryRow) -> str:
    """Its name, tags and notes, with the plural of each word."""
    text = fold(" ".join(map(str, [creature.name, get(creature.entry, "tags", ""), get(creature.entry, "notes", "")])))
    return " ".join(f"{word} {plural(word)}" for word in re.findall(r"[^\W_]+", text))


def search(draft: Draft, shelves: Shelves, for_party: bool, typed: str) -> list[BestiaryRow]:
    """The creatures whose name, tags or notes have every word typed."""
    wanted = re.findall(r"[^\W_]+", fold(typed))
    found = creatures(draft, shelves, for_party)
    return [creature for creature in found if all(word in _searched(creature) for word in wanted)]


def rows_in_file(draft: Draft, name: str, data: bytes) -> list[tuple[str, Table]]:
    """The creatures of a spreadsheet, of a file of stat blocks, or of a bestiary that the page wrote."""
    if not name.lower().endswith(".toml"):
        return list(rows_from_bytes(data, draft.game, name))
    opened = opening.open_chosen({name: data}, opening.no_files)
    if opened.game is not draft.game:
        raise InputError(f"{name} is for {opened.game.title}, and this fight is for {draft.game.title}.")
    if not opened.origin.rows:
        raise InputError(f"{name} has no bestiary. To play it, choose Open.")
    return list(opened.origin.rows.items())

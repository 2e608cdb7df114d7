"""The GM's own bestiary. The browser keeps it apart from every tab's fight, so no undoing and no old tab changes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import check_rows
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.scenarios.files.write_toml import to_toml


@dataclass(frozen=True)
class Shelves:
    games: dict[str, Table] = field(default_factory=dict)  # each game's creatures, the newest first
    unsaved: list[str] = field(default_factory=list)  # the games whose creatures have changed since their download

    def of(self, game: str) -> Table:
        return self.games.get(game, {})

    def _with(self, game: str, shelf: Table) -> "Shelves":
        check_rows(shelf)
        if shelf == self.of(game):
            return self
        return Shelves({**self.games, game: shelf}, sorted({*self.unsaved, game}))

    def add(self, game: str, rows: Iterable[tuple[str, Table]]) -> tuple["Shelves", dict[str, str]]:
        """Add creatures and replace none. Also gives the new name of each whose name was taken, by the taken one."""
        old, new, clashes = self.of(game), Table(), {}
        spelled = {fold(name): name for name in old}
        for name, entry in rows:
            taken = spelled.get(fold(name))
            if taken is None:
                new[name], spelled[fold(name)] = entry, name
            elif old.get(taken, new.get(taken)) != entry:
                clashes[taken] = other = tables.free_name(name, old | new)
                new[other], spelled[fold(other)] = entry, other
        return self._with(game, new | old), clashes

    def replace(self, game: str, clashes: dict[str, str]) -> "Shelves":
        """Put each of the newcomers that `add` named in the place of its namesake."""
        shelf = dict(self.of(game))
        for taken, other in clashes.items():
            if other in shelf:
                shelf[taken] = shelf.pop(other)
        return self._with(game, shelf)

    def forget(self, game: str, name: str) -> "Shelves":
        return self._with(game, tables.put(self.of(game), [name], None))

    def adopt(self, state: Table) -> "Shelves":
        """Take in the creatures that release 0.2.0 stored inside a fight."""
        shelves = self
        for game, rows in get(state, "shelves", {}).items():
            shelf = shelves.of(game)
            shelves = shelves._with(game, shelf | {name: row for name, row in rows.items() if not find(name, shelf)})
        return shelves

    def file_text(self, game: str) -> str:
        """A file that the page can bring back in, and that a scenario can include."""
        return to_toml({"system": game, "bestiary": self.of(game)})

    def saved(self, game: str) -> "Shelves":
        return Shelves(self.games, [other for other in self.unsaved if other != game])

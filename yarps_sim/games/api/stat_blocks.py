"""Reading published monsters into entries. An unreadable cell is an error only when its row is used."""

from collections.abc import Iterable, Iterator, Sequence

from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, as_list, fold

MOST_BLOCKS = 5000  # in one roster
MOST_CHARACTERS = 1_000_000  # of all of them
WHOLE_ROW = "row"  # the key for a fault that no one key can mend
_UNREADABLE = "unreadable: "


class StatBlocks:
    """A game overrides this if its books print monsters in a format of their own."""

    headings: Sequence[str] = ()  # every spelling of the published columns
    descriptions: Sequence[str] = ()  # headings that nobody expects to be played

    def fields(self, header: Sequence[str]) -> dict[str, str]:
        """For each of these headings that is a published one, the name under which `entry` wants its cell."""
        return {}

    def entry(self, cells: dict[str, str], keys: Table) -> Table:
        """One row's entry, from its published cells, even the empty ones, and the keys that it gives directly."""
        return keys

    def blocks(self, text: str) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each stat block in a text, as a table of one row: its line number, its headings and its cells."""
        return iter(())


def check_size(blocks: int, characters: int) -> None:
    if blocks > MOST_BLOCKS or characters > MOST_CHARACTERS:
        raise InputError(
            f"a roster is limited to {MOST_BLOCKS:,} stat blocks, of {MOST_CHARACTERS:,} characters in all. Split it."
        )


def until_set(key: str, assumption: str) -> str:
    """A note for `assumed` that holds only for as long as nobody gives that key."""
    return f"{assumption} unless {key} is set."


def without_settled_notes(entry: Table, given: Iterable[str]) -> Table:
    """The entry without the notes that held only until one of these keys was given."""
    endings = tuple(until_set(fold(key), "") for key in given)
    notes = as_list(entry.get("assumed", []))
    left = [note for note in notes if not str(note).endswith(endings)]
    return entry if left == notes else {**entry, "assumed": left}


def over_row(row: Table, written: Table) -> Table:
    """The entry of a combatant who starts from a roster's row."""
    return without_settled_notes(merge(row, written), written)


def unreadable(problem: str) -> str:
    """Mark a bad cell in an entry. The mark is plain text, so any value replaces it and TOML can store it."""
    return _UNREADABLE + problem


def problem_in(value: object) -> str | None:
    if isinstance(value, str) and value.startswith(_UNREADABLE):
        return value.removeprefix(_UNREADABLE)
    return None


def _problems(value: object, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if problem := problem_in(value):
        yield place, problem
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _problems(item, (*place, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from _problems(item, place)


def check_readable(entry: Table) -> None:
    """Refuses an entry that is about to be used while it still holds a bad cell."""
    if problem := problem_in(entry.get(WHOLE_ROW)):
        raise InputError(problem)
    if found := list(_problems(entry, ())):
        place, problem = found[0]
        keys = " and ".join(".".join(path) for path, _ in found)
        raise InputError(problem, *place, syntax=f"Mend the roster, or set {keys} in the scenario or with --set.")

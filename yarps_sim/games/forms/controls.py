"""What the forms on the GM's page are made of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from yarps_sim.base.names import Table, get
from yarps_sim.games.traits.library import Library
from yarps_sim.stats.phrases import capitalised

KeyPath = tuple[str | int, ...]
MenuItem = tuple[Any, str]  # a value as a file gives it, and its words


@dataclass(frozen=True)
class Control:
    """One thing to fill in.

    An `amount` is a number or dice, and a `list` is typed with commas. An `add` puts `gives` under the name that is
    picked or typed, and a `button` puts it at the key itself.
    """

    key: KeyPath
    label: str
    kind: Literal["amount", "text", "notes", "list", "choice", "switch", "add", "button"] = "amount"
    choices: Sequence[MenuItem] = ()
    blank: str = ""  # what holds while it is left empty
    hint: str = ""
    gives: Any = None
    default: Any = None  # how a file says `blank` outright, to override what is given elsewhere
    is_wide: bool = False


@dataclass(frozen=True)
class Fieldset:
    title: str
    items: Sequence["Control | Fieldset"]
    folded: bool = False  # rarely used, so closed until it is asked for
    about: str = ""
    is_rare: bool = False  # so it comes last
    removes: KeyPath = ()  # of a spell, an attack or a trait: what its Remove button takes away


Controls = list[Control | Fieldset]


@dataclass(frozen=True)
class FormContext:
    """What a form's choices depend on."""

    rules: Any
    library: Library
    allies: Sequence[str] = ()
    enemies: Sequence[str] = ()
    role: str = "party"  # or "guest" or "foes"
    earlier: Sequence[str] = ()  # conditions on how the day has gone so far


def words(key: object) -> str:
    """A key as a label."""
    return capitalised(str(key).replace("_", " "))


def in_prose(about: str) -> str:
    """A description without the marks of keys."""
    return about.replace("_", " ").replace("`", "")


def named(names: Iterable[str]) -> list[MenuItem]:
    return [(name, words(name)) for name in names]


def controls(items: Iterable[Control | Fieldset]) -> Iterator[Control]:
    for item in items:
        if isinstance(item, Fieldset):
            yield from controls(item.items)
        else:
            yield item


def table_at(entry: Table, key: str) -> Table:
    value = get(entry, key)
    return value if isinstance(value, dict) else {}


def tables_at(entry: Table, key: str) -> list[Table]:
    value = get(entry, key)
    return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []

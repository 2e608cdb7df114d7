"""How a combatant, a rest and a hazard are filled in on the GM's page, as data. Each game refines these forms."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from yarps_sim.base.names import Table, find, get

Key = tuple[str | int, ...]
Choice = tuple[Any, str]  # a value as a file gives it, and its words
WHEN: tuple[Choice, ...] = (
    ("round == 1", "In round 1"),
    ("round >= 2", "From round 2"),
    ("round >= 3", "From round 3"),
    ("me.enemies >= 2", "Against 2 or more"),
    ("me.enemies >= 3", "Against 3 or more"),
    ("me.enemies == 1", "Against the last enemy"),
)
TACTICS: tuple[Choice, ...] = (
    ("random", "Anyone, at random"),
    ("first", "The first in the list"),
    ("weakest", "The weakest"),
    ("strongest", "The strongest"),
)


@dataclass(frozen=True)
class Control:
    """One thing to fill in.

    An `amount` is a number or dice, and a `list` is typed with commas. An `add` puts `gives` under the name that is
    picked or typed, and a `button` puts it at the key itself.
    """

    key: Key
    label: str
    kind: Literal["amount", "text", "notes", "list", "choice", "switch", "add", "button"] = "amount"
    choices: Sequence[Choice] = ()
    blank: str = ""  # what holds while it is left empty
    hint: str = ""
    gives: Any = None


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence["Control | Section"]
    folded: bool = False  # rarely used, so closed until it is asked for
    about: str = ""
    removes: Key = ()  # of a spell, an attack or a trait: what its Remove button takes away


@dataclass(frozen=True)
class TraitForm:
    about: str
    settings: Table
    house_rule: bool


@dataclass(frozen=True)
class Surroundings:
    """What a form's choices depend on."""

    rules: Any
    traits: Mapping[str, TraitForm]
    allies: Sequence[str] = ()
    enemies: Sequence[str] = ()


def words(key: object) -> str:
    """A key as a label."""
    text = str(key).replace("_", " ")
    return text[:1].upper() + text[1:]


def named(names: Iterable[str]) -> list[Choice]:
    return [(name, words(name)) for name in names]


def is_down(name: str) -> str:
    """The condition that this combatant is down."""
    return f"who({json.dumps(name, ensure_ascii=False)}).down"


def controls(items: Iterable[Control | Section]) -> Iterator[Control]:
    for item in items:
        if isinstance(item, Section):
            yield from controls(item.items)
        else:
            yield item


def table_at(entry: Table, key: str) -> Table:
    value = get(entry, key)
    return value if isinstance(value, dict) else {}


def tables_at(entry: Table, key: str) -> list[Table]:
    value = get(entry, key)
    return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []


def setting_controls(key: Key, settings: Table) -> list[Control | Section]:
    return [
        Control((*key, name), words(name), blank="" if default is None else str(default))
        for name, default in settings.items()
    ]


def trait_items(key: Key, own: Table, around: Surroundings) -> list[Control | Section]:
    """The traits of a combatant or of one attack, each with its settings, and a way to add another."""
    items: list[Control | Section] = []
    for name, value in own.items():
        if value is not False:
            trait = get(around.traits, name) or TraitForm("", {}, False)
            settings = setting_controls((*key, name), trait.settings)
            items.append(Section(words(name), settings, about=trait.about, removes=(*key, name)))
    others = [name for name in sorted(around.traits) if not get(own, name)]
    if others:
        items.append(Control(key, "Add a trait", "add", named(others), gives=True))
    return items


def spread_traits(written: Any, around: Surroundings) -> Any:
    """A table from each trait's name to `true` or its settings, however they were written."""
    if isinstance(written, str):
        written = [part.strip() for part in written.split(";") if part.strip()]
    if isinstance(written, list):
        table: Table = {}
        for item in written:
            name, _, setting = str(item).rpartition(" ")
            if isinstance(item, dict):
                table |= item
            elif find(name, around.traits) and not find(str(item), around.traits):
                table[name] = setting
            else:
                table[str(item)] = True
        written = table
    if not isinstance(written, dict):
        return written
    spread = {}
    for name, value in written.items():
        trait = get(around.traits, name)
        is_first_setting = trait and trait.settings and not isinstance(value, bool | dict)
        spread[name] = {next(iter(trait.settings)): value} if is_first_setting else value
    return spread


def gather_traits(spread: Any) -> Any:
    if not isinstance(spread, dict):
        return spread
    table = {name: True if value == {} else value for name, value in spread.items()}
    return list(table) if all(value is True for value in table.values()) else table


class Forms:
    """These serve any game, with a plain field for each key of its combatants."""

    hero: ClassVar[Table] = {}  # what a new one starts as
    monster: ClassVar[Table] = {}
    first_hazard: ClassVar[Table] = {}  # empty in a game that has none
    full_rest: ClassVar[Table] = {}
    bestiaries: ClassVar[tuple[str, ...]] = ()  # bundled rosters
    stat_block: ClassVar[str] = ""  # an example of what can be pasted

    def __init__(self, entry: type[BaseModel]) -> None:
        self.fields = entry.model_fields

    def combatant(self, entry: Table, figures: Table, around: Surroundings) -> list[Section]:
        """His whole form. `entry` is spread, and `figures` are his sheet's, or empty while he has a mistake."""
        traits = trait_items(("traits",), table_at(entry, "traits"), around)
        notes = Control(("notes",), "Notes", "notes")
        shared = [
            Section("Traits", traits, folded=not get(entry, "traits")),
            Section("Place and tactics", self.tactics(around), folded=True),
            Section("Notes", [notes], folded=not get(entry, "notes")),
        ]
        sections = [*self.own_sections(entry, figures, around), *shared]
        covered = {"count", "traits", *(control.key[0] for control in controls(sections))}
        rest = [
            Control((key,), words(key), "switch" if isinstance(field.default, bool) else "amount")
            for key, field in self.fields.items()
            if key not in covered and not isinstance(field.default, dict | list | tuple)
        ]
        sections.insert(0, Section("", rest))
        return [kept for section in sections if (kept := self._with_known_keys(section)).items]

    def _with_known_keys(self, section: Section) -> Section:
        def known(item: Control | Section) -> bool:
            key = item.key if isinstance(item, Control) else item.removes
            return not key or key[0] in self.fields

        return Section(section.title, list(filter(known, section.items)), section.folded, section.about)

    def own_sections(self, entry: Table, figures: Table, around: Surroundings) -> list[Section]:
        """The part of his form that belongs to the game."""
        return []

    def tactics(self, around: Surroundings) -> list[Control | Section]:
        targets = [*TACTICS, *((name, name) for name in around.enemies)]
        flees = [(is_down(name), f"When {name} is down") for name in around.allies]
        return [
            Control(("line",), "Line", "choice", named(["back"]), "Front"),
            Control(("arrives",), "Arrives in round", blank="1"),
            Control(("target", 0), "Goes for", "choice", targets, "Not decided"),
            Control(("target", 1), "Failing that", "choice", targets, "Anyone"),
            Control(("guards",), "Guards", "choice", [(name, name) for name in around.allies], "Nobody"),
            Control(
                ("flees",), "Flees", "choice", [*flees, *self.flees_when(), ("round >= 3", "After round 3")], "Never"
            ),
            Control(("flies",), "Flies", "switch"),
        ]

    def flees_when(self) -> list[Choice]:
        """Conditions that only this game can put."""
        return []

    def figures(self, figures: Table, points: int) -> list[tuple[str, Any]]:
        """What is shown above his form as it is filled in."""
        return [(words(name), value) for name, value in figures.items() if isinstance(value, int | str)]

    def rest(self) -> list[Control]:
        """What a rest can give back."""
        return [
            Control((key,), words(key), choices=[(value, "Everything")], blank="0")
            for key, value in self.full_rest.items()
        ]

    def hazard(self, party: Sequence[Table], around: Surroundings) -> list[Control]:
        """The check, what it is against, and what a failure costs."""
        return []

    def spread(self, entry: Table, around: Surroundings) -> Table:
        """A file may give one thing in several shapes. This is the entry in the shape that its form's keys expect."""
        return {key: self.spread_key(find(key, self.fields) or key, value, around) for key, value in entry.items()}

    def spread_key(self, key: str, value: Any, around: Surroundings) -> Any:
        if key == "target" and isinstance(value, str):
            return [value]
        return spread_traits(value, around) if key == "traits" else value

    def gather_key(self, key: str, value: Any) -> Any:
        """From that shape back to the one that reads best in a file."""
        if key == "target" and isinstance(value, list) and len(value) == 1:
            return value[0]
        return gather_traits(value) if key == "traits" else value

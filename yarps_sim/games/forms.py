"""How a combatant, a rest and a hazard are filled in on the GM's page, as data. Each game refines these forms."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from yarps_sim.base.names import FIRST_SETTING, Table, find, fold, get, merge
from yarps_sim.fighting.traits import Trait
from yarps_sim.games.library import Library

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
    is_rare: bool = False  # so it comes last
    removes: Key = ()  # of a spell, an attack or a trait: what its Remove button takes away


Items = list[Control | Section]


@dataclass(frozen=True)
class Surroundings:
    """What a form's choices depend on."""

    rules: Any
    library: Library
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
    if name.isidentifier() and name.isascii() and name[0].isupper():
        return f"{name}.down"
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


def setting_controls(key: Key, trait: Trait, around: Surroundings) -> Items:
    items, written = Items(), table_at(around.library.written[fold(trait.name)], "settings")
    for name, default in trait.settings:
        if isinstance(get(written, name), bool):
            yes_or_no = [(True, "Yes"), (False, "No")]
            items.append(Control((*key, name), words(name), "choice", yes_or_no, "Yes" if default else "No"))
        else:
            items.append(Control((*key, name), words(name), blank=str(default)))
    return items


def _offered_traits(around: Surroundings, on_attack: bool) -> list[str]:
    """Not the conditions that others bring about, nor what has a field of its own."""
    hidden = {"guards", *(fold(name) for trait in around.library.traits.values() for name in trait.conditions_applied)}
    return sorted(
        trait.name
        for key, trait in around.library.traits.items()
        if key not in hidden and (not on_attack or trait.on.keys() & {"attack", "after_attack"})
    )


def trait_items(key: Key, own: Table, around: Surroundings) -> Items:
    """The traits of a combatant or of one attack, each with its settings, and a way to add another."""
    items: Items = []
    for name, value in own.items():
        trait, place = around.library.traits.get(fold(name)), (*key, name)
        if value is False:
            items.append(Section(f"Without {name}", [], removes=place))
        elif trait:
            items.append(
                Section(
                    words(name),
                    setting_controls(place, trait, around),
                    about=trait.about.replace("_", " "),
                    removes=place,
                )
            )
        else:
            items.append(Control(place, f"Take out {name}", "button"))
    if others := [name for name in _offered_traits(around, on_attack=len(key) > 1) if not find(name, own)]:
        items.append(Control(key, "Add a trait", "add", named(others), gives=True))
    return items


def _mentions(written: Any, around: Surroundings) -> Iterator[tuple[str, Any]]:
    """Each trait's name with what is said of it, from a table, a list, or a cell such as "poison D6; cleave"."""
    for item in written if isinstance(written, list) else [written]:
        if isinstance(item, dict):
            yield from item.items()
            continue
        for text in filter(None, map(str.strip, re.split(r"[;\n]|,(?![^(]*\))", str(item)))):
            parts = text.replace("(", " (", 1).split()
            lengths = range(min(len(parts), 8), 0, -1)
            length = next((own for own in lengths if fold(" ".join(parts[:own])) in around.library.traits), len(parts))
            yield " ".join(parts[:length]), re.sub(r"^\((.*)\)$", r"\1", " ".join(parts[length:])) or True


def spread_setting(value: Any, trait: Trait | None) -> Any:
    """A value that stands for a trait's first setting is put under that setting's name."""
    if fold(str(value)) in ("true", "false"):
        return fold(str(value)) == "true"
    if not trait or not trait.settings:
        return value
    settings = value if isinstance(value, dict) else {FIRST_SETTING: value}
    return {trait.settings[0][0] if name == FIRST_SETTING else name: own for name, own in settings.items()}


def _spread_traits(written: Any, around: Surroundings) -> Table:
    """A table from each trait's name to true, false or its settings."""
    table: Table = {}
    for name, value in _mentions(written, around):
        table = merge(table, {name: spread_setting(value, around.library.traits.get(fold(name)))})
    return table


def _gather_traits(spread: Any) -> Any:
    table = {name: True if value == {} else value for name, value in (spread or {}).items()}
    return list(table) if all(value is True for value in table.values()) else table


def _with_traits(item: Any, reshape: Callable[[Any], Any]) -> Any:
    """An attack or a spell, with the traits that it carries in another shape."""
    if not isinstance(item, dict) or not (key := find("traits", item)):
        return item
    return {own: value for own, value in {**item, key: reshape(item[key])}.items() if own != key or value}


class Forms:
    """These serve any game, with a plain field for each key of its combatants."""

    hero: ClassVar[Table] = {}  # what a new one starts as
    monster: ClassVar[Table] = {}
    first_hazard: ClassVar[Table] = {}  # empty in a game that has none
    full_rest: ClassVar[Table] = {}
    lists: ClassVar[tuple[str, ...]] = ("attacks",)  # the keys that list things which can carry traits
    bestiaries: ClassVar[tuple[str, ...]] = ()  # bundled rosters
    stat_block: ClassVar[str] = ""  # an example of what can be pasted

    def __init__(self, entry: type[BaseModel]) -> None:
        self.fields = entry.model_fields

    def combatant(self, entry: Table, figures: Table, around: Surroundings) -> list[Section]:
        """His whole form. `entry` is spread, and `figures` are his sheet's, or empty while he has a mistake."""
        traits = trait_items(("traits",), table_at(entry, "traits"), around)
        notes = [Control(("notes",), "Notes", "notes"), Control(("not_played",), "Abilities not played", "list")]
        own = self.own_sections(entry, figures, around)
        sections = [
            *(section for section in own if not section.is_rare),
            Section("Traits", traits, folded=not get(entry, "traits")),
            Section("Line, target and arrival", self.tactics(entry, around), folded=True),
            Section("Notes", notes, folded=True),
            *(section for section in own if section.is_rare),
        ]
        covered = {"count", "traits", *(control.key[0] for control in controls(sections))}
        rest = [
            Control((key,), words(key), "switch" if isinstance(field.default, bool) else "amount")
            for key, field in self.fields.items()
            if key not in covered and not isinstance(field.default, dict | list | tuple)
        ]
        return [section for section in (Section("", rest), *sections) if section.items]

    def own_sections(self, entry: Table, figures: Table, around: Surroundings) -> list[Section]:
        """The part of his form that belongs to the game."""
        return []

    def attack(self, key: Key, around: Surroundings) -> tuple[Items, Items]:
        """What the game adds to one of a list of attacks: in view, and folded away."""
        return [], []

    def attacks(self, entry: Table, around: Surroundings) -> Items:
        """So many of his usual attack, or a list of different ones."""
        listed, items = tables_at(entry, "attacks"), Items()
        for number, attack in enumerate(listed):
            key: Key = ("attacks", number)
            shown, folded = self.attack(key, around)
            more: Items = [
                *folded,
                Control((*key, "targets"), "How many an area catches", blank="All"),
                Control((*key, "uses"), "Uses in a fight", blank="No limit"),
                Control((*key, "every"), "Every so many rounds", blank="1"),
                Control((*key, "when"), "Used", "choice", WHEN, "Always"),
                Control((*key, "tags"), "Tags", "list", hint="Such as fire, for immunities to read"),
                Control((*key, "instead"), "Replaces the others", "switch"),
                *trait_items((*key, "traits"), table_at(attack, "traits"), around),
            ]
            name, times = Control((*key, "name"), "Called", "text"), Control((*key, "times"), "Times a turn", blank="1")
            own: Items = [name, *shown, times, Section("More", more, folded=True)]
            items.append(Section(f"Attack {number + 1}", own, removes=key))
        if listed:
            return [*items, Control(("attacks", len(listed)), "Add a different attack", "button", gives={})]
        usual = {} if get(entry, "attacks") is None else {"times": get(entry, "attacks")}
        another = Control(("attacks",), "Add a different attack", "button", gives=[usual, {}])
        return [Control(("attacks",), "Attacks a turn", blank="1"), another]

    def tactics(self, entry: Table, around: Surroundings) -> Items:
        targets = [*TACTICS, *((name, name) for name in around.enemies)]
        chosen = get(entry, "target") if isinstance(get(entry, "target"), list) else []
        # A tactic always finds someone, so only a name needs something to follow it.
        has_room = not chosen or not find(str(chosen[-1]), dict(TACTICS))
        later = range(1, min(len(chosen) + has_room, 5))
        flees = [(is_down(name), f"When {name} is down") for name in around.allies]
        flees.append(("me.allies == 1", "When left alone"))
        return [
            Control(("line",), "Line", "choice", named(["back"]), "Front"),
            Control(("arrives",), "Arrives in round", blank="1"),
            Control(("target", 0), "Goes for", "choice", targets, "Not decided"),
            *(Control(("target", number), "Failing that", "choice", targets, "Anyone") for number in later),
            Control(("guards",), "Guards", "choice", [(name, name) for name in around.allies], "Nobody"),
            Control(("flees",), "Flees", "choice", [*flees, *self.flees_when(), *WHEN[1:3]], "Never"),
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
            return [name.strip() for name in value.split(";")]
        if key in self.lists and isinstance(value, dict | list):
            items = [value] if isinstance(value, dict) else value
            return [_with_traits(item, lambda traits: _spread_traits(traits, around)) for item in items]
        return _spread_traits(value, around) if key == "traits" else value

    def gather_key(self, key: str, value: Any) -> Any:
        """From that shape back to the one that reads best in a file."""
        if key == "target" and isinstance(value, list) and len(value) == 1:
            return value[0]
        if key in self.lists and isinstance(value, list):
            return [_with_traits(item, _gather_traits) for item in value]
        return _gather_traits(value) if key == "traits" else value

    def conditions_in_words(self, text: str) -> str:
        """A combatant's summary, with the conditions that his form offers put as it puts them."""
        text = re.sub(r'(?:who\("(.*?)"\)|\b(\w+))\.down\b', r"\1\2 is down", text)
        for condition, label in (*WHEN, *self.flees_when()):
            text = re.sub(rf"when {re.escape(condition)}(?=[;,)]|$)", label[0].lower() + label[1:], text)
        for typed, sign in ((" <= ", " ≤ "), (" >= ", " ≥ "), (" == ", " = ")):
            text = text.replace(typed, sign)
        return re.sub(r"(?<=[a-z])_(?=[a-z])", " ", re.sub(r"\bme\.(?=[a-z])", "", text))

"""The controls for traits on the GM's page, and converting traits between a file's shapes and a form's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from yarps_sim.base.errors import InputError
from yarps_sim.base.merging import FIRST_SETTING, merge
from yarps_sim.base.names import Table, find, fold
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.games.forms.controls import Control, Controls, Fieldset, FormContext, KeyPath, in_prose, named, words
from yarps_sim.games.traits.library import Library, names_in_cell


def setting_controls(key: KeyPath, trait: Trait) -> Controls:
    items = Controls()
    for name, default in trait.settings:
        if isinstance(default, bool):
            yes_or_no = [(True, "Yes"), (False, "No")]
            items.append(Control((*key, name), words(name), "choice", yes_or_no, "Yes" if default else "No"))
        else:
            items.append(Control((*key, name), words(name), blank=str(default)))
    return items


def as_given(trait: Trait, written: Any, library: Library) -> Trait:
    """The trait with the settings that a form holds, or as it is while those have a mistake."""
    with suppress(InputError, IndexError):  # the second, if it is switched off in words
        return library.read({trait.name: written or True})[0]
    return trait


def _offered_traits(around: FormContext, on_attack: bool) -> list[str]:
    """The traits that a form offers to add. It leaves out conditions, and `guards`, which has a field."""
    hidden = {"guards", *(fold(name) for trait in around.library.traits.values() for name in trait.conditions_applied)}
    return sorted(
        trait.name
        for key, trait in around.library.traits.items()
        if key not in hidden and (not on_attack or trait.on.keys() & {"attack", "after_attack"})
    )


def trait_items(key: KeyPath, given: Table, around: FormContext) -> Controls:
    """The traits of a combatant or of one attack, each with its settings, and a way to add another."""
    items: Controls = []
    for name, value in given.items():
        trait, place = around.library.traits.get(fold(name)), (*key, name)
        if value is False:
            items.append(Fieldset(f"Without {name}", [], removes=place))
        elif trait:
            settings = setting_controls(place, trait)
            about = in_prose(as_given(trait, value, around.library).about)
            items.append(Fieldset(words(name), settings, about=about, removes=place))
        else:
            items.append(Control(place, f"Take out {name}", "button"))
    if others := [name for name in _offered_traits(around, on_attack=len(key) > 1) if not find(name, given)]:
        items.append(Control(key, "Add a trait", "add", named(others), gives=True))
    return items


def _named_in(text: str, library: Library) -> tuple[str, Any]:
    """Split a text into a trait's name and setting. An unknown name is kept, so the form can offer to remove it."""
    try:
        trait, first_setting = library.called(text)
    except InputError:
        return text, True
    return trait.name, first_setting or True


def _mentions(written: Any, around: FormContext) -> Iterator[tuple[str, Any]]:
    """Each trait's name with what is said of it, from a table, a list, or a cell such as "poison D6; cleave"."""
    for item in written if isinstance(written, list) else [written]:
        if isinstance(item, dict):
            yield from item.items()
            continue
        try:
            texts = names_in_cell(str(item))
        except InputError:
            texts = [str(item)]  # too long to read. The sheet says so
        yield from (_named_in(text, around.library) for text in texts)


def spread_setting(value: Any, trait: Trait | None) -> Any:
    """A value that stands for a trait's first setting is put under that setting's name."""
    if fold(str(value)) in ("true", "false"):
        return fold(str(value)) == "true"
    if not trait or not trait.settings:
        return value
    settings = value if isinstance(value, dict) else {FIRST_SETTING: value}
    return {trait.settings[0][0] if name == FIRST_SETTING else name: given for name, given in settings.items()}


def spread_traits(written: Any, around: FormContext) -> Table:
    """A table from each trait's name to true, false or its settings."""
    table: Table = {}
    for name, value in _mentions(written, around):
        table = merge(table, {name: spread_setting(value, around.library.traits.get(fold(name)))})
    return table


def gather_traits(spread: Any) -> Any:
    """Shorten a table of traits to a list of names, if none has a setting."""
    table = {name: True if value == {} else value for name, value in (spread or {}).items()}
    return list(table) if all(value is True for value in table.values()) else table


def with_traits(item: Any, reshape: Callable[[Any], Any]) -> Any:
    """An attack or a spell, with the traits that it carries in another shape."""
    if not isinstance(item, dict) or not (key := find("traits", item)):
        return item
    return {name: value for name, value in {**item, key: reshape(item[key])}.items() if name != key or value}

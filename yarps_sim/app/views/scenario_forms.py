"""The forms that are the same in every game: an encounter's circumstances, the rules, and the dice."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from yarps_sim.app.drafts.draft import MOST_RUNS, Draft
from yarps_sim.app.drafts.mistakes import Mistake
from yarps_sim.app.drafts.tables import look
from yarps_sim.app.views.fields import as_typed
from yarps_sim.base.names import find, fold, get
from yarps_sim.games.api.validation import Model
from yarps_sim.games.forms.controls import Control, Fieldset, Items, Key, table_at, words
from yarps_sim.games.forms.traits import setting_controls, spread_setting
from yarps_sim.sampling.work import SEED
from yarps_sim.scenarios.encounter_keys import DECLARED
from yarps_sim.scenarios.ruleset import ruleset


def _with_default(draft: Draft, at: Key, control: Control, is_inherited: bool) -> Control:
    """The control, showing what holds while it is empty: the value for the whole day, or else the key's default."""
    of_the_day = look(draft.table, control.key) if at and is_inherited else None
    if control.kind != "choice":
        return replace(control, blank=as_typed(of_the_day) or control.blank)
    if of_the_day:
        blank = next((text for value, text in control.choices if value == of_the_day), as_typed(of_the_day))
        return replace(control, blank=f"{blank} (all day)")
    (default, blank), *others = control.choices
    is_written = look(draft.table, [*at, *control.key]) == default
    return replace(control, choices=control.choices if is_written else others, blank=blank)


def encounter_form(draft: Draft, at: Key) -> Items:
    is_hazard, forms = look(draft.table, [*at, "hazard"]) is not None, draft.game.forms
    circumstances = [
        _with_default(draft, at, _under(name, control), key.inherited)
        for name, key in DECLARED.items()
        if key.for_hazards or not is_hazard
        for control in key.controls
    ]
    if not is_hazard:
        return [Fieldset("Circumstances", circumstances, folded=True)]
    around, party = draft.surroundings(), table_at(draft.table, "party")
    who = [("each", "Everyone"), ("best", "The best at it"), *((name, name) for name in party)]
    hazard = [
        *forms.hazard([forms.spread(hero, around) for hero in party.values()], around),
        Control(("who",), "Who makes it", "choice", who, "Everyone"),
        Control(("harms",), "A failure hurts", "choice", [("him", "Who failed"), ("all", "Everyone")], "Who failed"),
    ]
    return [*(_under("hazard", control) for control in hazard), Fieldset("Notes", circumstances, folded=True)]


def _under(key: str, control: Control) -> Control:
    return replace(control, key=(key, *control.key))


def rest_form(draft: Draft) -> Items:
    return [_under("rest", control) for control in draft.game.forms.rest()]


def _leaves(key: Key, default: Any, label: str) -> Iterator[Control | Fieldset]:
    """A field for each plain value of a rule's table."""
    if not isinstance(default, dict):
        yield Control(key, label, "list" if isinstance(default, list) else "amount", blank=as_typed(default))
        return
    inner = [item for name, value in default.items() for item in _leaves((*key, name), value, words(name))]
    yield Fieldset(label, inner, folded=len(key) == 2)


def _plain(value: Any) -> Any:
    if isinstance(value, Model):
        return {name: _plain(item) for name, item in value}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value if isinstance(value, int | float | str) else str(value)


def _usual(draft: Draft, name: str) -> Any:
    """What `true` stands for in a house rule that is not a trait."""
    return _plain(getattr(ruleset(draft.game, {name: True}).rules, name))


def house_rule_settings(draft: Draft, name: str) -> Any:
    """What the file says of a house rule, in the shape that its fields expect."""
    written = look(draft.table, ["rules", name])
    if trait := draft.ruleset().library.traits.get(fold(name)):
        return spread_setting(written, trait)
    if written and isinstance(usual := _usual(draft, name), list):
        if written is True:
            return usual
        if isinstance(written, dict):
            return [written]
    return written


def _settings(draft: Draft, name: str) -> Items:
    key, usual, now = ("rules", name), _usual(draft, name), house_rule_settings(draft, name)
    if isinstance(usual, dict):
        return [Control((*key, setting), words(setting), blank=as_typed(value)) for setting, value in usual.items()]
    if isinstance(usual, list) and isinstance(usual[0], dict):
        rows = range(len(now) if isinstance(now, list) else 0)
        return [Fieldset("", [Control((*key, row, setting), words(setting)) for setting in usual[0]]) for row in rows]
    return [Control(key, "For", "list" if isinstance(usual, list) else "amount", blank=as_typed(usual))]


def house_rules(draft: Draft) -> Iterator[tuple[Control, Items]]:
    """Each one's switch, and its settings while it is on."""
    traits, written = draft.ruleset().library.traits, table_at(draft.table, "rules")
    found = {name: about.text for name, _, about in draft.game.rules.catalogue() if about.house_rule}
    for key, trait in traits.items():
        if trait.house_rule or find(key, written):
            found[key] = trait.about
    for name, about in sorted(found.items()):
        settings = Items()
        if get(written, name) and name in traits:
            settings = setting_controls(("rules", name), traits[name])
        elif get(written, name):
            settings = _settings(draft, name)
        yield Control(("rules", name), words(name), "switch", hint=about.replace("_", " ")), settings


def _unknown_rule(draft: Draft, mistake: Mistake | None) -> Iterator[Control]:
    """It has no field, so it gets a button that takes it out."""
    if mistake and mistake.is_under("rules") and len(mistake.key) > 1:
        name = mistake.key[1]
        if not find(name, [*draft.game.rules.model_fields, *draft.ruleset().library.traits]):
            yield Control(("rules", name), f"Take out {name}", "button")


def rules_form(draft: Draft, mistake: Mistake | None) -> Items:
    rulings: Items = []
    numbers: Items = []
    tables: Items = []
    for name, default, about in draft.game.rules.catalogue():
        key, written = ("rules", name), look(draft.table, ["rules", name])
        if about.readings and isinstance(default, str | bool):
            choices = [(reading, words(as_typed(reading))) for reading in about.readings]
            rulings.append(Control(key, words(name), "choice", choices, choices[0][1], about.text))
        elif isinstance(default, dict):
            added = {
                entry: value for entry, value in table_at({name: written}, name).items() if get(default, entry) is None
            }
            tables += _leaves(key, default | added, words(name))
        elif not about.house_rule:
            numbers.append(Control(key, words(name), blank=as_typed(default), hint=about.text))
    dice = [
        Control(("seed",), "Seed", blank=str(SEED), hint="Another seed rolls other dice"),
        Control(("runs",), "Fights to play", blank="As usual", hint=f"Up to {MOST_RUNS:,}"),
    ]
    about_rulings = "Where the game's text leaves something open, the first reading is ours."
    return [
        *_unknown_rule(draft, mistake),
        Fieldset("Rulings", rulings, folded=True, about=about_rulings),
        Fieldset("Numbers and tables", [*numbers, *tables], folded=True),
        Fieldset("Dice", dice, folded=True, about="These go into a link, and not into a file."),
    ]

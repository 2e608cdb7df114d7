"""The forms that are the same in every game: an encounter's circumstances, the rules, and the dice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from yarps_sim.app.drafts import tables
from yarps_sim.app.drafts.draft import MOST_RUNS, Draft
from yarps_sim.app.drafts.mistakes import Mistake
from yarps_sim.app.drafts.tables import look
from yarps_sim.app.views import branches, objectives
from yarps_sim.app.views.fields import as_typed
from yarps_sim.base.merging import merge
from yarps_sim.base.names import find, fold, get
from yarps_sim.games.api.validation import Model
from yarps_sim.games.forms.controls import Control, Controls, Fieldset, KeyPath, MenuItem, in_prose, table_at, words
from yarps_sim.games.forms.traits import as_given, setting_controls, spread_setting
from yarps_sim.sampling.work import SEED
from yarps_sim.scenarios.encounter_keys import DECLARED, EncounterKey
from yarps_sim.scenarios.gains import NOT_GAINED
from yarps_sim.scenarios.ruleset import ruleset

THE_BEST = ("best", "The best at it")


def _with_default(draft: Draft, at: KeyPath, control: Control, is_inherited: bool) -> Control:
    """The control, showing what holds while it is empty: the value for the whole day, or else the key's default."""
    of_the_day = look(objectives.spread(draft.table), control.key) if at and is_inherited else None
    if control.kind != "choice":
        return replace(control, blank=as_typed(of_the_day) or control.blank)
    if of_the_day:
        blank = next((text for value, text in control.choices if value == of_the_day), as_typed(of_the_day))
        return replace(control, blank=f"{blank} (all day)")
    (default, blank), *others = control.choices
    is_written = look(objectives.spread(look(draft.table, at)), control.key) == default
    return replace(control, choices=control.choices if is_written else others, blank=blank)


def _check(draft: Draft, key: str, who: list[MenuItem]) -> Controls:
    """The ability, its difficulty and who rolls. The first of `who` is the default."""
    around, party = draft.surroundings(), table_at(draft.table, "party")
    heroes = [draft.game.forms.spread(hero, around) for hero in party.values()]
    maker = Control(("who",), "Who makes it", "choice", [*who, *((name, name) for name in party)], who[0][1])
    return [_under(key, control) for control in (*draft.game.forms.check(heroes, around), maker)]


def _test(draft: Draft, at: KeyPath, name: str, chance: Control) -> Fieldset:
    """A chance, or else a check of an ability."""
    if isinstance(look(draft.table, [*at, name]), dict):
        return Fieldset(chance.label, _check(draft, name, [THE_BEST]), removes=(name,))
    first = draft.game.forms.first_hazard
    check = {key: first[key] for key in ("check", "against") if key in first}
    instead = [Control((name,), f"{chance.label}: use an ability", "button", gives=check)] if check else []
    return Fieldset("", [chance, *instead])


def _circumstances(draft: Draft, at: KeyPath, keys: dict[str, EncounterKey]) -> Iterator[Control | Fieldset]:
    for name, key in keys.items():
        for declared in key.controls:
            control, others = _under(name, declared), list[Control]()
            if key.ends_on:
                control, *others = objectives.objective_controls(draft, at, control, key.ends_on)
            elif name == "doorway":
                control, *others = objectives.doorway_controls(draft, at, control)
            control = _with_default(draft, at, control, key.inherited)
            control = branches.branching_control(draft, at, control)
            yield _test(draft, at, name, control) if key.is_test else control
            yield from others


def day_form(draft: Draft) -> Controls:
    inherited = {name: key for name, key in DECLARED.items() if key.inherited}
    about = "These hold in each encounter that does not say otherwise."
    routes = [(route, route) for route in tables.routes(draft.table)]
    route = Control(
        ("chosen_route",), "The party takes the route", "choice", routes[1:], routes[0][1] if routes else "None"
    )
    whole_day = Fieldset("The whole day", list(_circumstances(draft, (), inherited)), folded=True, about=about)
    return [replace(route, is_wide=True), whole_day] if routes or look(draft.table, route.key) else [whole_day]


def encounter_form(draft: Draft, at: KeyPath) -> Controls:
    is_hazard = look(draft.table, [*at, "hazard"]) is not None
    keys = {name: key for name, key in DECLARED.items() if key.for_hazards or not is_hazard}
    of_a_day = {name: keys.pop(name) for name, key in list(keys.items()) if key.in_a_day}
    folded: Controls = [Fieldset("Circumstances", list(_circumstances(draft, at, keys)), folded=True)]
    if at:
        folded.append(Fieldset("Branches", list(_circumstances(draft, at, of_a_day)), folded=True))
    if not is_hazard:
        return folded
    harmed = [("him", "Who failed"), ("all", "Everyone")]
    return [
        *_check(draft, "hazard", [("each", "Everyone"), THE_BEST]),
        Control(("hazard", "tries"), "Tries for each", blank="1"),
        Control(("hazard", "needs"), "Passes needed", blank="None"),
        Control(("hazard", "damage"), draft.game.forms.hazard_damage, blank="None"),
        Control(("hazard", "harms"), "A failure hurts", "choice", harmed, "Who failed"),
        *folded,
    ]


def _changeable(items: Sequence[Control | Fieldset], keys: Sequence[str]) -> Iterator[Control | Fieldset]:
    for item in items:
        if isinstance(item, Fieldset):
            if inner := list(_changeable(item.items, keys)):
                yield replace(item, items=inner)
        elif item.key[0] in keys and (len(item.key) == 1 or item.key[0] == "target"):
            outright = [(item.default, item.blank)] if item.default is not None else []
            yield replace(item, choices=[*outright, *item.choices], blank="As usual")
        elif item.key[0] in keys:
            yield item


def changed_hero_form(draft: Draft, sections: Sequence[Fieldset]) -> list[Fieldset]:
    """The part of a hero's form that one encounter can change."""
    present = Control(("count",), "Takes part", "choice", [(0, "No")], "Yes")
    kept = _changeable(sections, [*draft.game.entry.CHANGEABLE, *draft.game.tactics])
    return [Fieldset("", [present]), *(section for section in kept if isinstance(section, Fieldset))]


def gains_form(items: Sequence[Control | Fieldset]) -> Iterator[Control | Fieldset]:
    """The part of a hero's form that a gain can change. A menu's blank is said outright, to undo what he had."""
    for item in items:
        if isinstance(item, Fieldset):
            if inner := list(gains_form(item.items)):
                yield replace(item, items=inner)
        elif item.key[0] not in NOT_GAINED:
            yield item if item.default is None else replace(item, choices=[(item.default, item.blank), *item.choices])


def _under(key: str, control: Control) -> Control:
    return replace(control, key=(key, *control.key))


def rest_form(draft: Draft) -> Controls:
    return [_under("rest", control) for control in draft.game.forms.rest()]


def _leaves(key: KeyPath, default: Any, label: str) -> Iterator[Control | Fieldset]:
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


def with_rules_of(draft: Draft, at: Sequence[str | int]) -> Draft:
    """The draft with the rules that hold in one encounter as its own."""
    if not at:
        return draft
    rules = merge(table_at(draft.table, "rules"), table_at(look(draft.table, at), "rules"))
    return replace(draft, table={**draft.table, "rules": rules})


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


def _settings(draft: Draft, name: str) -> Controls:
    key, usual, now = ("rules", name), _usual(draft, name), house_rule_settings(draft, name)
    if isinstance(usual, dict):
        return [Control((*key, setting), words(setting), blank=as_typed(value)) for setting, value in usual.items()]
    if isinstance(usual, list) and isinstance(usual[0], dict):
        rows = range(len(now) if isinstance(now, list) else 0)
        return [Fieldset("", [Control((*key, row, setting), words(setting)) for setting in usual[0]]) for row in rows]
    return [Control(key, "For", "list" if isinstance(usual, list) else "amount", blank=as_typed(usual))]


def _house_rule_in_words(draft: Draft, name: str) -> str:
    """One that is no trait, with the values that it has or would have."""
    value = getattr(draft.ruleset().rules, name) or getattr(ruleset(draft.game, {name: True}).rules, name)
    return draft.game.forms.house_rule(name, value)


def house_rules(draft: Draft) -> Iterator[tuple[Control, Controls]]:
    """Each one's switch, and its settings while it is on."""
    traits, written = draft.ruleset().library.traits, table_at(draft.table, "rules")
    found = {
        name: _house_rule_in_words(draft, name) or about.text
        for name, _, about in draft.game.rules.catalogue()
        if about.house_rule
    }
    for key, trait in traits.items():
        if trait.house_rule or find(key, written):
            found[key] = as_given(trait, get(written, key), draft.ruleset().library).about
    for name, about in sorted(found.items()):
        settings = Controls()
        if get(written, name) and name in traits:
            settings = setting_controls(("rules", name), traits[name])
        elif get(written, name):
            settings = _settings(draft, name)
        yield Control(("rules", name), words(name), "switch", hint=in_prose(about)), settings


def _unknown_rule(draft: Draft, mistake: Mistake | None) -> Iterator[Control]:
    """It has no field, so it gets a button that takes it out."""
    if mistake and mistake.is_under("rules") and len(mistake.key) > 1:
        name = mistake.key[1]
        if not find(name, [*draft.game.rules.model_fields, *draft.ruleset().library.traits]):
            yield Control(("rules", name), f"Take out {name}", "button")


def rules_form(draft: Draft, mistake: Mistake | None) -> Controls:
    rulings: Controls = []
    numbers: Controls = []
    tables: Controls = []
    for name, default, about in draft.game.rules.catalogue():
        key, written = ("rules", name), look(draft.table, ["rules", name])
        if about.readings and isinstance(default, str | bool):
            choices = [(reading, words(as_typed(reading))) for reading in about.readings]
            rulings.append(Control(key, words(name), "choice", choices, choices[0][1], in_prose(about.text)))
        elif isinstance(default, dict):
            added = {
                entry: value for entry, value in table_at({name: written}, name).items() if get(default, entry) is None
            }
            tables += _leaves(key, default | added, words(name))
        elif isinstance(default, bool):
            answers = [(answer, words(as_typed(answer))) for answer in (default, not default)]
            numbers.append(Control(key, words(name), "choice", answers, answers[0][1], in_prose(about.text)))
        elif not about.house_rule:
            numbers.append(Control(key, words(name), blank=as_typed(default), hint=in_prose(about.text)))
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

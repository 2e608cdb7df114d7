"""How a combatant, a rest and a hazard are filled in on the GM's page, as data. Each game refines these forms."""

from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import BaseModel

from yarps_sim.base.names import Table, find, get
from yarps_sim.games.api.entry import OF_A_PLAN
from yarps_sim.games.forms.controls import (
    Control,
    Controls,
    Fieldset,
    FormContext,
    KeyPath,
    MenuItem,
    controls,
    named,
    table_at,
    tables_at,
    words,
)
from yarps_sim.games.forms.traits import gather_traits, spread_traits, trait_items, with_traits
from yarps_sim.games.traits.condition_words import condition_in_words, is_down
from yarps_sim.stats.phrases import capitalised

LATER: tuple[MenuItem, ...] = (("round >= 2", "From round 2"), ("round >= 3", "From round 3"))
WHEN: tuple[MenuItem, ...] = (
    ("round == 1", "In round 1"),
    *LATER,
    ("me.enemies >= 2", "Against 2 or more"),
    ("me.enemies >= 3", "Against 3 or more"),
    ("me.enemies == 1", "Against the last enemy"),
)
MOST_TARGETS = 5  # that a form shows in order of preference
TACTICS: tuple[MenuItem, ...] = (
    ("sensible", "The most dangerous"),
    ("random", "Anyone, at random"),
    ("first", "The first in the list"),
    ("weakest", "The weakest"),
    ("strongest", "The strongest"),
)
_ABOUT_AN_NPC = "Their fall does not count in the verdict. With no weapon or attack, they take no turns."
_ABOUT_ARRIVING = "Or dice, or a condition, which brings them a round later"
NPC = {
    "party": [Control(("npc",), "Not a player's hero", "switch", hint=_ABOUT_AN_NPC)],
    "guest": [Control(("npc",), "Played by", "choice", [(True, "The GM"), (False, "A player")], hint=_ABOUT_AN_NPC)],
}


def conditions(offered: Sequence[MenuItem], written: Any) -> list[MenuItem]:
    """The offered conditions, and the file's condition in words if it is not among them."""
    if not isinstance(written, str) or find(written, (condition for condition, _ in offered)):
        return list(offered)
    return [*offered, (written, f"When {condition_in_words(written)}")]


def only_if_menu(key: str, label: str, offered: Sequence[str], written: Any) -> Control:
    """A menu of conditions on earlier encounters. One that a file gives is among them."""
    each = dict.fromkeys([*offered, *([written] if isinstance(written, str) and not find(written, offered) else [])])
    choices = [(condition, capitalised(condition_in_words(condition))) for condition in each]
    return Control((key,), label, "choice", choices, "Always", is_wide=True)


class Forms:
    """The default forms, with a plain field for each key of a combatant."""

    hero: ClassVar[Table] = {}  # what a new one starts as
    monster: ClassVar[Table] = {}
    first_hazard: ClassVar[Table] = {}  # empty in a game that has none
    hazard_damage: ClassVar[str] = "Damage on a failure"
    full_rest: ClassVar[Table] = {}
    lists: ClassVar[tuple[str, ...]] = ("attacks",)  # the keys that list things which can carry traits
    bestiaries: ClassVar[tuple[str, ...]] = ()  # bundled rosters
    about_figures: ClassVar[str] = ""  # for a newcomer, under the party
    stat_block: ClassVar[str] = ""  # an example of what can be pasted

    def __init__(self, entry: type[BaseModel]) -> None:
        self.fields = entry.model_fields

    def combatant(self, entry: Table, figures: Table, around: FormContext) -> list[Fieldset]:
        """A combatant's whole form. `entry` has been through `spread`. `figures` is empty if it has a mistake."""
        traits = trait_items(("traits",), table_at(entry, "traits"), around)
        notes = [
            Control(("notes",), "Notes", "notes"),
            Control(("not_played",), "Abilities not played", "list"),
            Control(("tags",), "Tags", "list", hint="Such as undead, for Suggest"),
        ]
        of_game = self.game_fieldsets(entry, figures, around)
        sections = [
            *(section for section in of_game if not section.is_rare),
            Fieldset("Traits", traits, folded=not get(entry, "traits")),
            Fieldset("Line, target and arrival", self.tactics(entry, around), folded=True),
            Fieldset("Notes", notes, folded=True),
            *(section for section in of_game if section.is_rare),
        ]
        covered = {"count", "traits", "npc", "only_if", *OF_A_PLAN, *(control.key[0] for control in controls(sections))}
        others = [
            Control((key,), words(key), "switch" if isinstance(field.default, bool) else "amount")
            for key, field in self.fields.items()
            if key not in covered and not isinstance(field.default, dict | list | tuple)
        ]
        return [section for section in (Fieldset("", others), *sections) if section.items]

    def game_fieldsets(self, entry: Table, figures: Table, around: FormContext) -> list[Fieldset]:
        """The part of his form that belongs to the game."""
        return []

    def attack(self, key: KeyPath, around: FormContext) -> tuple[Controls, Controls]:
        """What the game adds to one of a list of attacks: in view, and folded away."""
        return [], []

    def attacks(self, entry: Table, around: FormContext) -> Controls:
        """The controls for a number of usual attacks, or for a list of different ones."""
        listed, items = tables_at(entry, "attacks"), Controls()
        for number, attack in enumerate(listed):
            key: KeyPath = ("attacks", number)
            shown, folded = self.attack(key, around)
            more: Controls = [
                *folded,
                Control((*key, "targets"), "How many an area catches", blank="All"),
                Control((*key, "uses"), "Uses in a fight", blank="No limit"),
                Control((*key, "every"), "Every so many rounds", blank="1"),
                Control((*key, "when"), "Used", "choice", conditions(WHEN, get(attack, "when")), "Always"),
                Control((*key, "tags"), "Tags", "list", hint="Such as fire, for immunities to read"),
                Control((*key, "instead"), "Replaces the others", "switch"),
                *trait_items((*key, "traits"), table_at(attack, "traits"), around),
            ]
            name, times = Control((*key, "name"), "Called", "text"), Control((*key, "times"), "Times a turn", blank="1")
            inner: Controls = [name, *shown, times, Fieldset("More", more, folded=True)]
            items.append(Fieldset(f"Attack {number + 1}", inner, removes=key))
        if listed:
            return [*items, Control(("attacks", len(listed)), "Add a different attack", "button", gives={})]
        usual = {} if get(entry, "attacks") is None else {"times": get(entry, "attacks")}
        another = Control(("attacks",), "Add a different attack", "button", gives=[usual, {}])
        return [Control(("attacks",), "Attacks a turn", blank="1"), another]

    def tactics(self, entry: Table, around: FormContext) -> Controls:
        targets = [*TACTICS, *((name, name) for name in around.enemies)]
        chosen = get(entry, "target") if isinstance(get(entry, "target"), list) else []
        # A tactic always finds someone, so only a name needs something to follow it.
        ends_in_a_name = chosen and not find(str(chosen[-1]), dict(TACTICS))
        menus = len(chosen) + 1 if ends_in_a_name else len(chosen)
        later = range(1, min(menus, MOST_TARGETS))
        flees = [(is_down(name), f"When {name} is down") for name in around.allies]
        flees += [("me.allies == 1", "When left alone"), *self.flees_when(), *LATER]
        arrivals = [("D4+1", "Rolled"), *((is_down(name), f"After {name} is down") for name in around.allies)]
        of_the_day = only_if_menu("only_if", "There only if", around.earlier, get(entry, "only_if"))
        plans = Control(
            ("plans",), "Plans", "choice", [(False, "No, plays as written")], "With the party", default=True
        )
        return [
            Control(("line",), "Line", "choice", named(["back"]), "Front", default="front"),
            Control(("arrives",), "Arrives in round", choices=arrivals, blank="1", hint=_ABOUT_ARRIVING),
            Control(("target", 0), "Goes for", "choice", targets, "Not decided"),
            *(Control(("target", number), "Failing that", "choice", targets, "Not decided") for number in later),
            Control(("kill_order",), "Kill order", "list", blank="By menace", hint="Names, if no target is decided"),
            *([plans] if around.role != "foes" else []),
            Control(("guards",), "Guards", "choice", [(name, name) for name in around.allies], "Nobody", default=False),
            Control(("flees",), "Flees", "choice", conditions(flees, get(entry, "flees")), "Never", default=False),
            Control(("flies",), "Flies", "switch"),
            Control(("conjured",), "Absent until conjured", "switch"),
            *NPC.get(around.role, ()),
            *([of_the_day] if of_the_day.choices else []),
        ]

    def flees_when(self) -> list[MenuItem]:
        """The game's additional conditions for fleeing."""
        return []

    def figures(self, figures: Table, points: int) -> list[tuple[str, Any]]:
        """What is shown above his form as it is filled in."""
        return [(words(name), value) for name, value in figures.items() if isinstance(value, int | str)]

    def with_defences_apart(self, summary: str) -> tuple[str, list[tuple[str, str]]]:
        """A sheet's summary without its shorthand for defences, and each of those with its label."""
        return summary, []

    def follow_up(self, entry: Table, key: str, around: FormContext) -> tuple[Table, str] | None:
        """If more of an entry must change now that this key has: the new entry, and a sentence that says what did."""
        return None

    def house_rule(self, name: str, value: Any) -> str:
        """A house rule that is no trait, with its values in place. Empty leaves its description as it is."""
        return ""

    def rest(self) -> list[Control]:
        """What a rest can give back."""
        amounts = [
            Control((key,), words(key), choices=[(value, "Everything")], blank="0")
            for key, value in self.full_rest.items()
        ]
        hint = "Lasting traits that start afresh, such as healing potion, or all"
        return [*amounts, Control(("traits",), "Traits renewed", "list", blank="none", hint=hint)]

    def check(self, party: Sequence[Table], around: FormContext) -> list[Control]:
        """The ability that the party checks, and what it is against."""
        return []

    def spread(self, entry: Table, around: FormContext) -> Table:
        """Normalise an entry, whose keys a file may write in several ways, to the shape that its form expects."""
        return {key: self.spread_key(find(key, self.fields) or key, value, around) for key, value in entry.items()}

    def spread_key(self, key: str, value: Any, around: FormContext) -> Any:
        if key == "target" and isinstance(value, str):
            return [name.strip() for name in value.split(";")]
        if key in self.lists and isinstance(value, dict | list):
            items = [value] if isinstance(value, dict) else value
            return [with_traits(item, lambda traits: spread_traits(traits, around)) for item in items]
        return spread_traits(value, around) if key == "traits" else value

    def gather_key(self, key: str, value: Any) -> Any:
        """Undo `spread_key`, giving the shape that reads best in a file."""
        if key == "target" and isinstance(value, list) and len(value) == 1:
            return value[0]
        if key in self.lists and isinstance(value, list):
            return [with_traits(item, gather_traits) for item in value]
        return gather_traits(value) if key == "traits" else value

"""What a file can say of a combatant in any game."""

import re
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BeforeValidator, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.base.names import as_list, find, fold, printable
from yarps_sim.combat.conduct import TACTICS
from yarps_sim.combat.scripts.parsing import Script, read_condition
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.validation import (
    Model,
    Switch,
    Text,
    listed,
    one_of,
    read_fight_dice,
    read_text,
    read_whole,
    remembered,
    validate,
    whole,
)
from yarps_sim.games.traits.library import Tags

_DICE = r"[\d\s(]*[dD]\s*\d"  # how dice begin
OF_A_PLAN = ("plans", "kill_order", "spell_order")  # keys for one scenario, so a roster's column of that name is a note
ScriptCondition = Annotated[Script, PlainValidator(read_condition)]
Round = Annotated[int, whole(1, limits.ROUNDS)]
Targets = Annotated[int, whole(1, limits.COMBATANTS)]
# Reads `false` as None, so that a scenario can remove what a roster's row gives.
Removable = BeforeValidator(lambda value: None if fold(str(value)) == "false" else value)


def read_whole_or_dice(value: object, low: int, high: int) -> int | Dice:
    """A number, or dice that are rolled for each fight."""
    if not (isinstance(value, str) and "d" in value.lower() and any(map(str.isdigit, value))):
        return read_whole(value, low, high)
    dice = read_fight_dice(value)
    if not 1 <= dice.bounds[1] <= high:
        raise InputError(f"{shown(value)} should be able to roll 1 or more, and no more than {high:,}.")
    return dice


def whole_or_dice(low: int, high: int) -> PlainValidator:
    return PlainValidator(lambda value: read_whole_or_dice(value, low, high))


def highest(amount: int | Dice) -> int:
    return amount if isinstance(amount, int) else amount.bounds[1]


def _read_target(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        value = value.split(";")
    items = as_list(value)
    if not 0 < len(items) <= limits.COMBATANTS:
        raise InputError(f"give a tactic ({', '.join(TACTICS)}), a name, or a list of names.")
    target = tuple(find(text, TACTICS) or text for text in map(read_text, items))
    if early := [item for item in target[:-1] if item in TACTICS[1:]]:
        raise InputError(f"{early[0]} always finds someone, so it must come last.")
    return target


def read_order(value: object) -> tuple[str, ...]:
    """Names, each at most once. `false` gives none."""
    if fold(str(value)) == "false":
        return ()
    items = as_list(value.split(";") if isinstance(value, str) else value)
    if len(items) > limits.COMBATANTS:
        raise InputError(f"a list is limited to {limits.COMBATANTS:,} names.")
    names = tuple(map(read_text, items))
    if len(set(map(fold, names))) < len(names):
        raise InputError("a name stands twice in this list.")
    return names


def _read_arrival(value: object) -> int | Dice | Script:
    """A round, dice for one, or a condition."""
    if isinstance(value, str) and re.search(r"[^\d\s.+-]", value) and not re.match(_DICE, value):
        return read_condition(value)
    return read_whole_or_dice(value, 1, limits.ROUNDS)


def _read_notes(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"{shown(value)} should be some text.", syntax="Put it in quotes.")
    return printable(str(value)).strip()


Notes = Annotated[str, PlainValidator(_read_notes)]


class Limited(Model):
    """The keys that attacks and spells share."""

    name: Text | None = None
    attack_kind: Text | None = None
    targets: Targets | None = None
    when: ScriptCondition | None = None
    tags: Tags = []  # noqa: RUF012
    traits: Any = ()


class AttackEntry(Limited):
    """One of a list of `attacks`. With nothing else given it is his usual attack."""

    times: Annotated[int, whole(0, limits.ATTACKS)] = 1  # with 0 it is made only when a script names it
    uses: Annotated[int, whole(0, limits.POOL)] | None = None
    every: Round = 1
    instead: Switch = False


class Entry(Model):
    """A combatant as a file gives him."""

    # What one encounter can change of a hero. What he is stays the same all day, since his losses go with him.
    CHANGEABLE: ClassVar[tuple[str, ...]] = (
        *("armour", "weapon", "attacks", "missile_attack", "spells", "traits"),
        *("target", "line", "guards", "arrives", "flees", "disarm", "notes", "count"),
        *OF_A_PLAN,
    )
    # With one of these, a new name in an encounter's party is a guest.
    DEFINING: ClassVar[tuple[str, ...]] = ("abilities", "hit_points", "attributes", "skills", "hits_to_down")
    # An npc who has none of these keys has no attack.
    ARMING: ClassVar = frozenset({"weapon", "attack", "attacks", "missile_attack", "spells", "combat_skill"})

    count: Annotated[int | Dice, whole_or_dice(0, limits.COMBATANTS)] = 1
    target: Annotated[tuple[str, ...], PlainValidator(_read_target)] | None = None
    kill_order: Annotated[tuple[str, ...], PlainValidator(read_order)] = ()
    plans: Switch = True
    line: Annotated[str, one_of("line", ("front", "back"))] = "front"
    flies: Switch = False
    conjured: Switch = False
    arrives: Annotated[int | Dice | Script, PlainValidator(_read_arrival)] = 1
    npc: Switch = False
    flees: Annotated[ScriptCondition | None, Removable] = None
    only_if: Annotated[ScriptCondition | None, Removable] = None
    guards: Annotated[Text | None, Removable] = None
    traits: Any = ()
    notes: Notes = ""
    tags: Annotated[list[Text], listed()] = []  # noqa: RUF012
    not_played: Annotated[list[Text], listed()] = []  # noqa: RUF012
    assumed: Annotated[list[Text], listed()] = []  # noqa: RUF012

    @property
    def is_bystander(self) -> bool:
        return self.npc and self.ARMING.isdisjoint(self.model_fields_set)


E = TypeVar("E", bound=Entry)
_entries: dict[object, Any] = {}


def read_entry(model: type[E], written: object) -> E:
    """Validate an entry. The result does not depend on the rules, so it is cached."""
    entry: E = remembered(_entries, (model, repr(written)), lambda: validate(model, written))
    return entry

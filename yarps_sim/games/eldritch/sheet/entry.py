"""The keys that a file can give an Eldritch combatant."""

import re
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, shown
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.entry import Entry, Removable, read_order, whole_or_dice
from yarps_sim.games.api.validation import (
    Amount,
    FightDice,
    Model,
    Modifier,
    Switch,
    Text,
    listed,
    one_of,
)
from yarps_sim.games.eldritch.rules import Positive
from yarps_sim.games.eldritch.sheet.attacks import (
    SpellEntry,
    mean_effect,
)

MOST_SPELLS = 50
DEFENCES = ("largest", "tight", "optimal")


class Reserves(Model):
    weaponry: Amount | None = None
    evade: Amount | None = None
    deflect: Amount | None = None
    dodge: Amount | None = None
    active: Amount | None = None
    toughness: Positive | None = None
    hit_points: Annotated[int | Dice, whole_or_dice(1, limits.POOL)] | None = None
    resilience: Amount | None = None
    spell_points: Amount | None = None

    def given(self) -> dict[str, int]:
        if self.toughness and self.hit_points:
            cause = "give toughness or hit_points, not both: a monster's hit points are its Toughness."
            raise InputError(cause, "toughness")
        values = {name: getattr(self, name) for name in Reserves.model_fields}
        if isinstance(self.hit_points, Dice):  # the mean stands for them until they are rolled
            values["hit_points"] = max(1, round(mean_effect(self.hit_points)))
        return {"toughness" if name == "hit_points" else name: v for name, v in values.items() if v is not None}


def _effects(text: str) -> list[Any]:
    return [{"effect": effect} for effect in re.split("[;,]", text) if effect.strip()]


def _read_phase(value: object) -> int:
    """A die of any size: published monsters go beyond the die-ranks."""
    found = re.fullmatch(r"(?:1?d\s?)?(\d{1,3})(?:\.0)?", str(value).strip(), re.IGNORECASE)
    if not found or not int(found[1]):
        raise InputError(f"{shown(value)} is not a die. Write one like D6.")
    return int(found[1])


class EldritchEntry(Reserves, Entry):
    abilities: Any = ()
    weapon: Text | None = None
    attack: FightDice | None = None
    attack_name: Text | None = None
    attack_kind: Text | None = None
    attacks: Any = 1
    missile_attack: Annotated[Any, Removable] = None
    prefers_missile: Switch = False
    armour: Any = "none"
    phase: Annotated[int, PlainValidator(_read_phase)] | None = None
    initiative: Modifier | None = None
    death_margin: Amount | None = None
    defend: Annotated[str, one_of("defence", DEFENCES)] = "largest"
    disarm: Switch = False
    spells: Annotated[list[SpellEntry], Field(max_length=MOST_SPELLS), listed(_effects)] = []  # noqa: RUF012
    spell_order: Annotated[tuple[str, ...], PlainValidator(read_order)] | None = None
    start: Reserves = {}  # type: ignore[assignment]  # noqa: RUF012

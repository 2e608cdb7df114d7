"""Eldritch's numbers, tables and rulings."""

from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, PlainValidator, model_validator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import choose
from yarps_sim.games.eldritch.abilities import DIE_RANKS, TIERS, Path, known_paths, read_path
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.model import (
    Amount,
    Model,
    Modifier,
    Named,
    Roll,
    Share,
    Switch,
    Text,
    listed,
    one_of,
    switchable,
    whole,
)
from yarps_sim.games.rules import Rules, ready_made, rule, ruling

WEAPONS = {
    "unarmed": {"chain": "Unarmed > Pugilism"},
    "club": {"chain": "Melee > Bludgeons > Club"},
    "axe": {"chain": "Melee > Axes > Axe", "harm": 2, "initiative": 1},
    "long sword": {"chain": "Melee > Swords > Long sword", "harm": 3},
    "dagger": {"chain": "Melee > Knives > Dagger", "harm": 1, "initiative": 2},
    "spear": {"chain": "Melee > Spears > Spear", "harm": 2},
    "bow": {"chain": "Ranged > Bows > Bow", "harm": 2, "kind": "missile"},
}
PLAIN_WEAPON = {"harm": 0, "initiative": 0, "kind": "melee"}
Positive = Annotated[int, whole(1, limits.POOL)]


class Weapon(Model):
    chain: Annotated[Path, PlainValidator(read_path)]
    harm: Modifier = 0
    initiative: Modifier = 0
    kind: Text = "melee"


def _five_prices(prices: list[int]) -> list[int]:
    if len(prices) != len(DIE_RANKS) or prices != sorted(prices):
        raise InputError(f"{shown(prices)} should be 5 whole prices, D4 to D12, none lower than the one before.")
    return prices


Prices = Annotated[list[Amount], AfterValidator(_five_prices)]


class Costs(Model):
    basic: Prices
    specialization: Prices
    mastery: Prices
    arcanum: Prices


class Wound(Model):
    below: Share
    threat: Modifier


def _names(text: str) -> list[str]:
    return [name for name in text.split(",") if name.strip()]


WEAPONRY_FROM, POOLS_PER_ATTACK = ("tree", "chain"), ("one", "all")
INITIATIVE_BONUS, DISARM_BY, RESILIENCE_MODE = (("tiebreak", "added"), ("contest", "pool"), ("pool", "threshold"))


class EldritchRules(Rules):
    weapons: Annotated[dict[str, Weapon], Named] = rule(
        {name: {"chain": "", **PLAIN_WEAPON, **weapon} for name, weapon in WEAPONS.items()},  # type: ignore[dict-item]
        {"club": "text", "axe": "text", "long sword": "text"},
        "The chain that each rolls, its bonuses, and the kind of attack",
    )
    armour: Annotated[dict[str, Roll], Named] = rule(
        {"none": "none", "hide": "D4", "leather": "D6", "chain": "D8", "plate": "D10", "mithral": "D12"},
        {"none": "text", "leather": "text", "chain": "text", "hide": "2e", "plate": "2e", "mithral": "2e"},
        "Rolled against what passes the pool",
    )
    pools_against: Annotated[
        dict[str, Annotated[list[Annotated[str, one_of("pool", POOLS)]], listed(_names)]], Named
    ] = rule(
        {"melee": list(POOLS), "missile": ["deflect", "dodge"], "area": ["dodge"]},
        "ours",
        "The active pools that answer each kind of attack. Weaponry and Evade in melee are from the text",
    )
    challenges: Annotated[dict[str, Roll], Named] = rule(
        {"easy": "1D4", "moderate": "2D4", "hard": "2D6", "severe": "2D8", "extreme": "2D10", "legendary": "2D12"},
        {"hard": "text"},
        "The roll to meet or exceed",
    )
    costs: Costs = rule(
        {"basic": [0, 6, 14, 24, 36], **{tier: [4, 10, 18, 28, 40] for tier in (*TIERS[1:], "arcanum")}},
        "2e",
        "The whole price of D4 to D12",
    )
    cost: Amount = rule(2, "ours", "Spell points for a spell, unless it gives its own")
    upkeep: Amount = rule(2, "ours", "Spell points for each turn of a hold")
    amount: Positive = rule(2, "ours", "How much curse, augment, fortify and obscure change")
    weaponry_from: Annotated[str, one_of("reading", WEAPONRY_FROM)] = ruling(
        WEAPONRY_FROM, "Weaponry is the whole Melee tree less Shield, or only the weapon's own chain"
    )
    deflect_needs_shield: Switch = ruling((False, True), "Whether Deflect is 0 without the Shield specialization")
    bonus_needs_specialization: Switch = ruling(
        (True, False), "Whether a weapon's bonuses need its chain's specialization"
    )
    pools_per_attack: Annotated[str, one_of("reading", POOLS_PER_ATTACK)] = ruling(
        POOLS_PER_ATTACK, "One pool meets a threat, or pool after pool until it is spent"
    )
    initiative_bonus: Annotated[str, one_of("reading", INITIATIVE_BONUS)] = ruling(
        INITIATIVE_BONUS, "Weapon initiative breaks ties in phase, or is added to it"
    )
    disarm_by: Annotated[str, one_of("reading", DISARM_BY)] = ruling(
        DISARM_BY, "Disarming is chain against chain, or wears down Weaponry"
    )
    resilience_mode: Annotated[str, one_of("reading", RESILIENCE_MODE)] = ruling(
        RESILIENCE_MODE, "Spells wear Resilience down, or must pass all of it at once"
    )
    wounds: Annotated[Annotated[list[Wound], listed()] | None, switchable([{"below": 0.5, "threat": -2}])] = ready_made(
        "Rows of below and threat: under that share of his Toughness, his threat changes so; the worst counts"
    )
    armour_wear: Annotated[Amount | None, switchable(1)] = ready_made(
        "Each attack that reaches the armour lowers its later rolls by this much"
    )
    explode: Annotated[
        Annotated[list[Annotated[str, one_of("tier", TIERS)]], listed(_names)] | None, switchable(["mastery"])
    ] = ready_made("Dice of these tiers are rolled again and added on their highest face")
    refresh_per_round: Annotated[Amount | None, switchable(2)] = ready_made(
        "At each round's end each active pool regains this much, up to its full value"
    )

    @model_validator(mode="after")
    def _kinds_are_known(self) -> "EldritchRules":
        for name, weapon in self.weapons.items():
            with at("weapons", name, "kind"):
                self.kind(weapon.kind)
        return self

    def kind(self, name: str) -> str:
        return choose("kind of attack", name, self.pools_against)

    @cached_property
    def known_paths(self) -> dict[Path, Path]:
        return known_paths(weapon.chain for weapon in self.weapons.values())

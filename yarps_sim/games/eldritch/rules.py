"""Eldritch's numbers, tables and rulings."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import Table, choose, get
from yarps_sim.games.api.rules import Rules, added_later, choice, ready_made, rule, ruling
from yarps_sim.games.api.validation import (
    Amount,
    ByName,
    FightDice,
    Model,
    Modifier,
    Share,
    Switch,
    Text,
    as_table,
    known_keys,
    listed,
    one_of,
    read_text,
    switchable,
    whole,
)
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.sheet.abilities import (
    ARCANUM,
    DIE_RANKS,
    OTHER_BASICS,
    POWER_SOURCES,
    TIERS,
    AbilityPath,
    ability_called,
    known_paths,
    priced_as,
    read_path,
)
from yarps_sim.games.eldritch.sheet.formulas import Formula
from yarps_sim.stats.conditions import read_number

WEAPONS: dict[str, Table] = {
    "unarmed": {"chain": "Unarmed > Pugilism"},
    "club": {"chain": "Melee > Bludgeons > Club"},
    "axe": {"chain": "Melee > Axes > Axe", "harm": 2, "initiative": 1},
    "long sword": {"chain": "Melee > Swords > Long sword", "harm": 3},
    "dagger": {"chain": "Melee > Knives > Dagger", "harm": 1, "initiative": 2},
    "spear": {"chain": "Melee > Spears > Spear", "harm": 2},
    "mace": {"chain": "Melee > Bludgeons > Mace", "harm": 2},
    "staff": {"chain": "Melee > Staves > Staff", "harm": 1, "initiative": 1},
    "bow": {"chain": "Ranged > Bows > Bow", "harm": 2, "kind": "missile"},
}
# Other readings of harm, for the weapons whose harm the game's text does not give.
OTHER_HARMS = {"dagger": (0, 2), "spear": (1, 3), "mace": (1, 3), "staff": (0, 2), "bow": (1, 3)}
PLAIN_WEAPON = {"harm": 0, "initiative": 0, "kind": "melee"}
LEAST_SCALE, MOST_SCALE = 0.1, 10
Positive = Annotated[int, whole(1, limits.POOL)]


def _read_scale(value: object) -> Fraction:
    scale = read_number(value)
    if not LEAST_SCALE <= scale <= MOST_SCALE:
        raise InputError(f"{shown(value)} should be from {LEAST_SCALE} to {MOST_SCALE}. Write it like 0.8 or 125%.")
    return Fraction(round(1000 * scale), 1000)


Scale = Annotated[Fraction, PlainValidator(_read_scale)]


class Weapon(Model):
    chain: Annotated[AbilityPath, PlainValidator(read_path)]
    harm: Modifier = 0
    initiative: Modifier = 0
    kind: Text = "melee"


def _without_removed(weapons: object) -> Table:
    """`chain = false` takes a weapon out of the rules."""
    return {
        name: weapon
        for name, weapon in as_table(weapons).items()
        if name == "unarmed" or not (isinstance(weapon, dict) and get(weapon, "chain") is False)
    }


def _five_prices(prices: list[int]) -> list[int]:
    if len(prices) != len(DIE_RANKS) or prices != sorted(prices):
        raise InputError(f"{shown(prices)} should be 5 whole prices, D4 to D12, none lower than the one before.")
    return prices


RankPrices = Annotated[list[Amount], AfterValidator(_five_prices)]


class EldritchCosts(Model):
    basic: RankPrices
    specialization: RankPrices
    mastery: RankPrices
    arcanum: RankPrices
    each: Annotated[dict[str, RankPrices], ByName]


def _read_formula_text(value: object) -> str:
    return read_text(str(value) if type(value) is int else value)


FormulaText = Annotated[str, PlainValidator(_read_formula_text)]
FORMULAS = {
    "weaponry": "tree(Melee) - tree(Shield)",
    "evade": "Reflexes + Agility + Pugilism + Combat Reflexes",
    "deflect": "Melee + Shield + best_under(Shield)",
    "dodge": "Speed + Agility",
    "toughness": "2*Endurance + Resistance",
    "resilience": "2*Resistance + Willpower + tree(Arcanum)",
    "spell_points": "tree(Arcanum) + Willpower",
}


@lru_cache(maxsize=256)
def _formula(text: str, chains: tuple[AbilityPath, ...], other_basics: tuple[str, ...]) -> Formula:
    return Formula(text, known_paths(chains), other_basics)


class EldritchWound(Model):
    below: Share
    threat: Modifier


def _names(text: str) -> list[str]:
    return [name for name in text.split(",") if name.strip()]


ALL = "all"


class EldritchRules(Rules):
    weapons: Annotated[dict[str, Weapon], BeforeValidator(_without_removed)] = rule(
        {name: {"chain": "", **PLAIN_WEAPON, **weapon} for name, weapon in WEAPONS.items()},
        {"club": "text", "axe": "text", "long sword": "text"},
        "The chain that each rolls, its bonuses, and the kind of attack",
        [{name: {"harm": harm}} for name, harms in OTHER_HARMS.items() for harm in harms],
    )
    armour: Annotated[dict[str, FightDice], ByName] = rule(
        {"none": "none", "hide": "D4", "leather": "D6", "chain": "D8", "plate": "D10", "mithral": "D12"},
        {"none": "text", "leather": "text", "chain": "text", "hide": "2e", "plate": "2e", "mithral": "2e"},
        "Rolled against what passes the pool",
    )
    pools_against: Annotated[
        dict[str, Annotated[list[Annotated[str, one_of("pool", POOLS)]], listed(_names)]], ByName
    ] = rule(
        {"melee": list(POOLS), "missile": ["deflect", "dodge"], "area": ["dodge"]},
        "ours",
        "The active pools that answer each kind of attack. Weaponry and Evade in melee are from the text",
        [
            {"melee": ["weaponry", "evade"]},
            {"missile": ["dodge"]},
            {"missile": ["evade", "deflect", "dodge"]},
            {"area": ["deflect", "dodge"]},
        ],
    )
    pools: Annotated[dict[str, FormulaText], BeforeValidator(lambda value: known_keys(value, FORMULAS))] = rule(
        FORMULAS,
        {"evade": "designer", **dict.fromkeys(("weaponry", "dodge", "toughness", "resilience"), "text")},
        "Each pool, from the sides of the abilities' dice",
        [{"spell_points": "tree(Arcanum)"}, {"spell_points": FORMULAS["resilience"]}],
    )
    death_margin: FormulaText = rule(
        "Endurance", "2e", "How far below 0 Toughness a character dies, as a formula like those of the pools"
    )
    # These five are for designers. Their defaults leave the game as its text has it.
    threat_bonus: Modifier = rule(0, "text", "Added to the threat of every attack and spell of harm on a sheet")
    power_bonus: Modifier = added_later(rule(0, "text", "Added to every caster's roll of power, whatever the spell"))
    armour_bonus: Modifier = rule(0, "text", "Added to the roll of all armour. The unarmoured get nothing")
    hit_points_scale: Scale = rule(1, "text", "Monsters' hit points are multiplied by this, and rounded")
    active_pool_scale: Scale = rule(1, "text", "The same for the four active pools, where they come from abilities")
    other_basics: Annotated[list[Text], Field(max_length=200), listed(_names)] = rule(
        list(OTHER_BASICS), "text", "Basic abilities for checks, which everyone has at D4. Perception is our addition"
    )
    extra_abilities: Annotated[
        list[Annotated[AbilityPath, PlainValidator(read_path)]], Field(max_length=200), listed(_names)
    ] = rule([], "ours", "Abilities of your own, for pools and costs.each to name")
    challenges: Annotated[dict[str, FightDice], ByName] = rule(
        {"easy": "1D4", "moderate": "2D4", "hard": "2D6", "severe": "2D8", "extreme": "2D10", "legendary": "2D12"},
        {"hard": "text"},
        "The roll to meet or exceed",
    )
    costs: EldritchCosts = rule(
        {"basic": [0, 6, 14, 24, 36], **{tier: [4, 10, 18, 28, 40] for tier in (*TIERS[1:], "arcanum")}, "each": {}},
        "2e",
        "The whole price of D4 to D12, by tier. Under each, an ability may have its own",
    )
    needs_hit_points: Switch = rule(
        True, "ours", "One with dice to attack, and no abilities or Toughness, is refused; or is a character with D4s"
    )
    cost: Amount = ruling((2, 1, 4), "Spell points for a spell, unless it gives its own")
    upkeep: Amount = ruling((2, 1, 4), "Spell points for each turn of a hold")
    amount: Positive = ruling((2, 1, 4), "How much curse, augment, fortify and obscure change")
    harm_kind: Text = ruling(("missile", "melee"), "How a spell of harm attacks, unless it says otherwise")
    monster_resilience: str = choice(
        ("hit_points", "abilities"), "A monster's Resilience is its hit points, or comes from its abilities"
    )
    weaponry_from: str = choice(
        ("tree", "chain"), "Weaponry is the whole Melee tree less Shield, or only the weapon's own chain"
    )
    deflect_needs_shield: Switch = ruling((False, True), "Whether Deflect is 0 without the Shield specialization")
    bonus_needs_specialization: Switch = ruling(
        (True, False), "Whether a weapon's bonuses need its chain's specialization"
    )
    pools_per_attack: str = choice(("one", "all"), "One pool meets a threat, or pool after pool until it is spent")
    initiative_bonus: str = choice(("tiebreak", "added"), "Weapon initiative breaks ties in phase, or is added to it")
    disarm_by: str = choice(("contest", "pool"), "Disarming is chain against chain, or wears down Weaponry")
    resilience_mode: str = choice(("pool", "threshold"), "Spells wear Resilience down, or must pass all of it at once")
    casting: str = choice(
        ("sensible", "first"),
        "A caster skips what cannot take hold in time, or costs more than needed; or casts the first usable spell",
    )
    restore_raises: Switch = ruling((True, False), "Whether healing can lift one who is down and not dead", "2e")
    heal_between: Switch = ruling((True, False), "Whether healers who stand spend spell points between encounters")
    wounds: Annotated[Annotated[list[EldritchWound], listed()] | None, switchable([{"below": 0.5, "threat": -2}])] = (
        ready_made(
            "Rows of below and threat: under that share of Toughness, threat changes by that much; the worst counts"
        )
    )
    explode: Annotated[
        Annotated[list[Annotated[str, one_of("tier", (ALL, *TIERS))]], listed(_names)] | None, switchable([ALL])
    ] = ready_made(
        "Dice are rolled again and added on their highest face: all, which is those of every chain and attack; "
        "or only those of the tiers basic, specialization or mastery"
    )

    @model_validator(mode="after")
    def _names_are_known(self) -> "EldritchRules":
        for name, weapon in self.weapons.items():
            with at("weapons", name, "kind"):
                self.kind(weapon.kind)
        with at("harm_kind"):
            self.kind(self.harm_kind)
        _ = self.formulas, self.death_formula, self._special_prices
        return self

    def kind(self, name: str) -> str:
        return choose("kind of attack", name, self.pools_against)

    @property
    def all_explode(self) -> bool:
        return ALL in (self.explode or ())

    def ability_called(self, name: str) -> AbilityPath:
        return ability_called(name, self.known_paths, self.other_basics)

    @cached_property
    def chains(self) -> tuple[AbilityPath, ...]:
        """The chains that these rules add to the game's standard abilities."""
        return (*(weapon.chain for weapon in self.weapons.values()), *self.extra_abilities)

    @cached_property
    def known_paths(self) -> dict[AbilityPath, AbilityPath]:
        return known_paths(self.chains)

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        formulas = {}
        for pool, text in self.pools.items():
            with at("pools", pool):
                formulas[pool] = _formula(text, self.chains, tuple(self.other_basics))
        return formulas

    @cached_property
    def death_formula(self) -> Formula:
        with at("death_margin"):
            return _formula(self.death_margin, self.chains, tuple(self.other_basics))

    @cached_property
    def played(self) -> tuple[list[AbilityPath], list[AbilityPath]]:
        """The abilities that some rule names, and the branches that some rule reads in full."""
        formulas = [*self.formulas.values(), self.death_formula]
        named = [("Reflexes",), *(weapon.chain for weapon in self.weapons.values())]
        named += [path for formula in formulas for path in formula.abilities]
        sources = [(*ARCANUM, source) for source in POWER_SOURCES]
        return named + sources, sources + [path for formula in formulas for path in formula.branches]

    @cached_property
    def _special_prices(self) -> dict[AbilityPath, list[int]]:
        special_prices = {}
        for name, prices in self.costs.each.items():  # of a name and its path, the later counts
            with at("costs", "each", name):
                special_prices[priced_as(self.ability_called(name))] = prices
        return special_prices

    def prices(self, path: AbilityPath) -> list[int]:
        """The whole price of an ability at D4 to D12."""
        usual: list[int] = getattr(self.costs, "arcanum" if path == ARCANUM else TIERS[len(path) - 1])
        return self._special_prices.get(priced_as(path), usual) if self.costs.each else usual

"""Eldritch, as the rest of the program sees it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from yarps_sim.combat.conduct import TACTICS
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import CastSides, Game, PathKeys
from yarps_sim.games.api.occasion import Occasion
from yarps_sim.games.eldritch.builds.maker import EldritchMaker
from yarps_sim.games.eldritch.builds.purchases import market, purchases
from yarps_sim.games.eldritch.checker import EldritchChecker
from yarps_sim.games.eldritch.choices import CHOICES
from yarps_sim.games.eldritch.combat import magic
from yarps_sim.games.eldritch.combat.cast import Cast, read_challenge
from yarps_sim.games.eldritch.combat.mechanics import EldritchMechanics
from yarps_sim.games.eldritch.combat.menace import menace
from yarps_sim.games.eldritch.combat.narration import narrate
from yarps_sim.games.eldritch.dials import EldritchDials
from yarps_sim.games.eldritch.forms import EldritchForms
from yarps_sim.games.eldritch.hooks import BOOK
from yarps_sim.games.eldritch.knobs import knobs
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import BASICS, DIE_RANKS, OTHER_BASICS, SPELLINGS, TIERS
from yarps_sim.games.eldritch.sheet.attacks import chain_dice
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.entry import DEFENCES, EldritchEntry
from yarps_sim.games.eldritch.sheet.reading import read_sheet
from yarps_sim.games.eldritch.stat_blocks.entry import EldritchStatBlocks
from yarps_sim.games.eldritch.tracker import EldritchTracker


class Eldritch(Game[EldritchRules, EldritchSheet]):
    name = "eldritch"
    title = "Eldritch"
    credit = "Eldritch (ERP) is by Dan Cross and Randall Petras."
    not_modelled = (
        "a map, with its movement and terrain; a third side; magic items; "
        "races and schools of magic; rituals; specializations under Resistance and Endurance, outside a check"
    )
    fixed_rules = (
        ("an attack", "text", "Threat is the chain plus harm. One pool absorbs it, then armour, then Toughness"),
        ("refilling", "designer", "Pools do not refill in a fight, and active ones are full after it"),
        ("death", "2e", "At minus the death margin, and at 0 for a monster"),
        ("turn order", "designer", "By the Reflexes die, largest first"),
        (
            "monsters",
            "ours",
            "Hit points are their Toughness. They have no active pool but `active`, which meets any attack",
        ),
        ("disarming", "ours", "One attempt takes the turn. The disarmed fight unarmed, without Weaponry"),
        (
            "magic",
            "ours",
            "Power is the Arcanum chain, with or without a source (text). Spells are tried in their order",
        ),
        *((f"spell: {effect}", "ours", text) for effect, text in magic.EFFECTS.items()),
    )
    entry = EldritchEntry
    rules = EldritchRules
    book = BOOK
    stat_blocks = EldritchStatBlocks()
    mechanics = EldritchMechanics
    traits_file = Path(__file__).with_name("traits.toml")
    attack_roll = "threat"
    spent = ("spell_points",)
    rule_phrases: ClassVar = {"pools": "{} pool", "weapons": "{}", "armour": "{} armour", "challenges": "{} challenge"}
    uncharted = ("resilience",)
    stopped_by = ("armour",)
    checker = EldritchChecker()
    ladders = (tuple(f"D{sides}" for sides in DIE_RANKS),)
    path_keys = PathKeys(item_names=("name", "effect"), edited=("abilities",), tables=("abilities", "start"))
    tracker = EldritchTracker()
    dials = EldritchDials()
    choices = CHOICES
    maker = EldritchMaker()
    tactics = {"target": TACTICS, "defend": DEFENCES}  # noqa: RUF012
    summarised = ("attack", "attack_kind", "attacks", "weapon", "armour", "toughness", "power")
    gear = {"weapon": "long sword", "armour": "leather"}  # noqa: RUF012
    forms = EldritchForms(EldritchEntry)
    difficulty = staticmethod(read_challenge)
    knobs = staticmethod(knobs)
    narrate = staticmethod(narrate)
    purchases = staticmethod(purchases)
    market = staticmethod(market)

    def sheet(self, entry: object, rules: EldritchRules, hooks: Sequence[Hook]) -> EldritchSheet:
        return read_sheet(entry, rules, hooks)

    def built_in(self, hooks: Sequence[Hook]) -> object:
        on_dice = [hook for hook in hooks if hook.point == "die"]
        return on_dice and [chain_dice([sides] * len(TIERS), on_dice).text for sides in DIE_RANKS]

    def cast(
        self, sides: Sequence[Sequence[tuple[str, EldritchSheet]]], rules: EldritchRules, occasion: Occasion
    ) -> tuple[EldritchMechanics, CastSides]:
        cast = Cast([[sheet for _, sheet in side] for side in sides], rules, occasion)
        return cast.mechanics(), [cast.parts(0), cast.parts(1)]

    def menaces(
        self, attackers: Sequence[EldritchSheet], enemies: Sequence[EldritchSheet], rules: EldritchRules
    ) -> Callable[[EldritchSheet], Sequence[float]]:
        menaces = [menace(enemy) for enemy in enemies]
        return lambda attacker: menaces

    def ready_made_hooks(self, rules: EldritchRules) -> list[Hook]:
        return self.book.rules["explode"].hooks({"setting": rules.explode}) if rules.explode else []

    def ability_names(self, rules: EldritchRules) -> Iterable[str]:
        return [*(path[-1] for path in rules.known_paths.values()), *rules.other_basics]

    def standard_names(self, rules: EldritchRules) -> dict[str, list[str]]:
        return {"abilities": [*self.ability_names(rules), *SPELLINGS]}

    def names_under(self, sheet: EldritchSheet, key: str) -> list[str]:
        return [path[-1] for path in sheet.abilities.dice]

    def columns(self) -> dict[str, str]:
        return {name: f"abilities.{name}" for name in (*BASICS, *OTHER_BASICS)} | {
            spelling.title(): f"abilities.{name}" for spelling, name in SPELLINGS.items()
        }


GAME = Eldritch()

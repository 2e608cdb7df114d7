"""YARPS, as the rest of the program sees it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.games.api.game import CastSides, Game, PathKeys
from yarps_sim.games.api.occasion import Occasion
from yarps_sim.games.yarps.builds.maker import YarpsMaker
from yarps_sim.games.yarps.builds.purchases import market, purchases
from yarps_sim.games.yarps.checker import YarpsChecker
from yarps_sim.games.yarps.combat import cast
from yarps_sim.games.yarps.combat.mechanics import YarpsMechanics
from yarps_sim.games.yarps.combat.menace import menaces
from yarps_sim.games.yarps.combat.narration import narrate
from yarps_sim.games.yarps.dials import YarpsDials
from yarps_sim.games.yarps.forms import YarpsForms
from yarps_sim.games.yarps.hooks import BOOK
from yarps_sim.games.yarps.knobs import knobs
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS, STANDING, read_difficulty
from yarps_sim.games.yarps.rules import WEAPON_SKILLS, YarpsRules
from yarps_sim.games.yarps.sheet.combatant import YarpsEntry, YarpsSheet
from yarps_sim.games.yarps.sheet.reading import read_sheet
from yarps_sim.games.yarps.tracker import YarpsTracker


class Yarps(Game[YarpsRules, YarpsSheet]):
    name = "yarps"
    title = "YARPS"
    rule_phrases: ClassVar = {"weapons": "{} weapon bonus", "armour": "{} armour bonus"}
    credit = "YARPS 1.1 is by David Allan Finch."
    not_modelled = (
        "a map, with its movement and terrain; a third side; magic and yoga; classes; gaining and losing Honour; "
        "what a martial skill does besides attack and guard, such as a fast draw or cutting arrows"
    )
    fixed_rules = (
        ("attack", "text", "A check of the combat skill plus the weapon, against the defender's guard"),
        ("criticals", "text", "CS kills at once. Criticals come from the table alone"),
        ("critical failure", "ours", "CF in a fight is a miss"),
        ("turn order", "text", "By Speed, highest first"),
        ("ranks as points", "ours", "A rank stands for the cheapest points of its band. Equipment is free"),
        ("stations", "text", "Rank may be written as a station in society, from Eta to Daimyo"),
        ("afterwards", "ours", "One who fails the Health check is badly hurt; one who gets no first aid is untended"),
    )
    entry = YarpsEntry
    rules = YarpsRules
    book = BOOK
    mechanics = YarpsMechanics
    traits_file = Path(__file__).with_name("traits.toml")
    checker = YarpsChecker()
    ladders = (RANKS,)
    path_keys = PathKeys(naming=("combat_skill",), tables=("skills", "attributes", "start"))
    tracker = YarpsTracker()
    dials = YarpsDials()
    maker = YarpsMaker()
    states = ("down", "dead", "badly_hurt", "untended")
    summarised = ("attack", "guard", "weapon", "armour", "combat_skill", "hits_to_down")
    gear = {"weapon": "sword", "armour": "normal"}  # noqa: RUF012
    forms = YarpsForms(YarpsEntry)
    menaces = staticmethod(menaces)
    knobs = staticmethod(knobs)
    narrate = staticmethod(narrate)
    purchases = staticmethod(purchases)
    market = staticmethod(market)

    def sheet(self, entry: object, rules: YarpsRules, hooks: Sequence[Hook]) -> YarpsSheet:
        return read_sheet(entry, rules)

    def cast(
        self, sides: Sequence[Sequence[tuple[str, YarpsSheet]]], rules: YarpsRules, occasion: Occasion
    ) -> tuple[YarpsMechanics, CastSides]:
        return cast.mechanics(sides, rules, occasion), [cast.parts(side, sides, rules, occasion) for side in (0, 1)]

    def ability_names(self, rules: YarpsRules) -> Iterable[str]:
        return [*ATTRIBUTES, *STANDING, "Medicine"]

    def difficulty(self, written: object, rules: YarpsRules) -> object:
        return read_difficulty(written)

    def standard_names(self, rules: YarpsRules) -> dict[str, list[str]]:
        return {
            "attributes": [*ATTRIBUTES, *STANDING],
            "skills": [name for names in rules.weapon_skills.values() for name in names],
        }

    def names_under(self, sheet: YarpsSheet, key: str) -> list[str]:
        return list(getattr(sheet, key))

    def columns(self) -> dict[str, str]:
        skills = {name: f"skills.{name}" for names in WEAPON_SKILLS.values() for name in names}
        return {name: f"attributes.{name}" for name in ATTRIBUTES + STANDING} | skills


GAME = Yarps()

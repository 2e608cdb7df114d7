"""YARPS, as the rest of the program sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from yarps_sim.base.errors import at
from yarps_sim.base.names import Table
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.engine.combat import Member, Setting
from yarps_sim.engine.field import Event
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.game import Game, Market, PathKeys, Purchase
from yarps_sim.games.model import Model, Regained, validate
from yarps_sim.games.yarps import purchases
from yarps_sim.games.yarps.checker import YarpsChecker
from yarps_sim.games.yarps.combat import SUPERB, Fighter, YarpsCombat
from yarps_sim.games.yarps.dials import YarpsDials
from yarps_sim.games.yarps.forms import YarpsForms
from yarps_sim.games.yarps.house_rules import BOOK
from yarps_sim.games.yarps.maker import YarpsMaker
from yarps_sim.games.yarps.ranks import ATTRIBUTES, RANKS, STANDING
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.games.yarps.sheet import YarpsEntry, YarpsSheet, read_sheet

AFTERWARDS = {
    "recovers": "gets first aid, and recovers",
    "badly_hurt": "gets first aid, but fails the Health check and is badly hurt",
    "untended": "lies untended",
}


class Rest(Model):
    hits: Regained = NO_DICE


class Yarps(Game[YarpsRules, YarpsSheet]):
    name = "yarps"
    title = "YARPS"
    credit = "YARPS 1.1 is by David Allan Finch."
    not_modelled = "movement, range and terrain; magic and yoga"
    fixed_rules = (
        ("attack", "text", "A check of the combat skill plus the weapon, against the defender's guard"),
        ("criticals", "text", "CS kills at once. Criticals come from the table alone"),
        ("critical failure", "ours", "CF in a fight is a miss"),
        ("turn order", "text", "By Speed, highest first"),
        ("ranks as points", "ours", "A rank stands for the cheapest points of its band. Equipment is free"),
        ("afterwards", "ours", "One who fails the Health check is badly hurt; without first aid he is untended"),
    )
    entry = YarpsEntry
    rules = YarpsRules
    book = BOOK
    life = "hits_left"
    checker = YarpsChecker()
    ladders = (RANKS,)
    path_keys = PathKeys(naming=("combat_skill",))
    dials = YarpsDials()
    maker = YarpsMaker()
    states = ("down", "dead", "badly_hurt", "untended")
    summarised = ("attack", "guard", "weapon", "armour", "combat_skill", "hits_to_down")
    gear = {"weapon": "sword", "armour": "normal"}  # noqa: RUF012

    def sheet(self, entry: object, rules: YarpsRules, hooks: Sequence[Hook]) -> YarpsSheet:
        return read_sheet(entry, rules)

    @cached_property
    def forms(self) -> YarpsForms:
        return YarpsForms(self.entry)

    def combat(
        self, sides: Sequence[Sequence[tuple[Member, YarpsSheet]]], rules: YarpsRules, setting: Setting, rest: object
    ) -> YarpsCombat:
        edge_counts = rules.part_way == "edge" and not rules.resolution

        def fighter(member: Member, sheet: YarpsSheet) -> Fighter:
            edges = tuple(sheet.has_edge_over(enemy) for _, enemy in sides[1 - member.side])
            return Fighter(
                **vars(member),
                attack=sheet.attack,
                guard=sheet.guard,
                hits_to_down=sheet.hits_to_down,
                hits=sheet.hits,
                recovery=sheet.health - rules.health_check,
                edges=edges if edge_counts and any(edges) else (),
            )

        party, foes = (tuple(fighter(*pair) for pair in side) for side in sides)
        if all(member.hits_to_down == 1 for member in party + foes) and not any(
            h.point in ("after_hit", "round_end") for h in setting.hooks
        ):
            setting = replace(setting, hooks=tuple(hook for hook in setting.hooks if hook.rule != "wounds"))
        table, clamp = rules.resolution_table, rules.clamp_attack
        if not setting.hooks:
            clamp = clamp and any(not 0 <= member.attack <= SUPERB for member in party + foes)
            attacks = [{min(max(m.attack, 0), SUPERB) if clamp else m.attack for m in side} for side in (party, foes)]
            guards = [{member.guard for member in side} for side in (party, foes)]
            margins = {a - guard for side in (0, 1) for a in attacks[side] for guard in guards[1 - side]}
            table = table.only_at(margins | {member.recovery for member in party + foes})
        with at("rest"):
            cleared = validate(Rest, rest or {}).hits
        return YarpsCombat((party, foes), setting, table, clamp, rules.first_aid, cleared)

    def standard_names(self, rules: YarpsRules) -> dict[str, list[str]]:
        return {"attributes": [*ATTRIBUTES, *STANDING], "skills": []}

    def own_names(self, sheet: YarpsSheet, key: str) -> list[str]:
        return list(getattr(sheet, key))

    def columns(self) -> dict[str, str]:
        return {name: f"attributes.{name}" for name in ATTRIBUTES + STANDING}

    def narrate(self, event: Event) -> str:
        assert event.actor
        actor, facts = event.actor.name, event.facts
        if event.kind == "carried":
            return f"{actor} is out." if facts["out"] else f"{actor} can take {facts['left']} more."
        if event.kind != "attack":
            return f"{actor} {AFTERWARDS[event.kind]}."
        assert event.target
        if not facts["hit"]:
            return f"{actor} attacks {event.target.name} and misses."
        if facts["critical"]:
            return f"{actor} attacks {event.target.name}: a critical success."
        return f"{actor} hits {event.target.name}" + (f", who can take {facts['left']} more." if facts["left"] else ".")

    def purchases(self, entry: Table, rules: YarpsRules) -> Iterator[Purchase]:
        return purchases.purchases(entry, rules)

    def market(
        self,
        budget: int,
        kept: Table,
        rules: YarpsRules,
        hooks: Sequence[Hook],
        refunds: bool,
        foes: Sequence[YarpsSheet],
        series: bool,
    ) -> Market:
        return purchases.market(budget, kept, rules, refunds, foes, series)


GAME = Yarps()

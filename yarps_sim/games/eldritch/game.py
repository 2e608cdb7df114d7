"""Eldritch, as the rest of the program sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from yarps_sim.base.errors import InputError, TooLarge, at
from yarps_sim.base.names import Table
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.engine.combat import TACTICS, Member, Setting
from yarps_sim.engine.field import Event
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.eldritch import duel, magic, purchases
from yarps_sim.games.eldritch.abilities import BASICS, DIE_RANKS, SPELLINGS, TIERS
from yarps_sim.games.eldritch.checker import EldritchChecker
from yarps_sim.games.eldritch.combat import CARRIED, EldritchCombat
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.eldritch.dials import EldritchDials
from yarps_sim.games.eldritch.fighter import Attack, Fighter
from yarps_sim.games.eldritch.forms import EldritchForms
from yarps_sim.games.eldritch.house_rules import BOOK
from yarps_sim.games.eldritch.maker import EldritchMaker
from yarps_sim.games.eldritch.narration import narrate
from yarps_sim.games.eldritch.optimal import check_size
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet import DEFENCES, EldritchEntry, EldritchSheet, chain_dice, read_sheet
from yarps_sim.games.eldritch.stat_blocks import EldritchStatBlocks
from yarps_sim.games.game import Game, Market, PathKeys, Purchase
from yarps_sim.games.model import Model, Regained, validate


class Rest(Model):
    toughness: Regained = NO_DICE
    resilience: Regained = NO_DICE
    spell_points: Regained = NO_DICE


def _attacks(sheet: EldritchSheet) -> list[Attack]:
    unarmed = [sheet.grip.unarmed] if sheet.grip and sheet.grip.unarmed else []
    return [sheet.attack, *unarmed, *(spell.attack for spell in sheet.spells if spell.attack)]


def _disarms(side: Sequence[EldritchSheet], enemies: Sequence[EldritchSheet]) -> bool:
    return any(s.grip and s.grip.disarms for s in side) and any(e.grip and e.grip.unarmed for e in enemies)


def _has_choice(
    sheet: EldritchSheet, own: Sequence[EldritchSheet], enemies: Sequence[EldritchSheet], hooked: bool
) -> bool:
    """Whether two of his pools can ever answer one attack."""
    shielded = any(spell.effect == "protect" for ally in own for spell in ally.spells)
    pools = {pool for pool in POOLS if sheet.full[pool] or hooked or (shielded and pool == "deflect")}
    attacks = [a for e in enemies for a in (_attacks(e) if e.spells or _disarms(own, enemies) else [e.attack])]
    return any(len(pools.intersection(attack.pools)) > 1 for attack in attacks)


class Eldritch(Game[EldritchRules, EldritchSheet]):
    name = "eldritch"
    title = "Eldritch"
    credit = "Eldritch (ERP) is by Dan Cross and Randall Petras."
    not_modelled = "movement, range and terrain; Sacrifice, Revitalize, split attacks and magic items"
    fixed_rules = (
        ("an attack", "text", "Threat is the chain plus harm. One pool absorbs it, then armour, then Toughness"),
        ("refilling", "designer", "Pools do not refill in a fight, and active ones are full after it"),
        ("death", "2e", "At minus the Endurance die, and at 0 for a monster"),
        ("turn order", "designer", "By the Reflexes die, largest first"),
        ("monsters", "ours", "Hit points are their Toughness, and they have no active pools"),
        ("disarming", "ours", "One attempt takes the turn. The disarmed fight unarmed, without Weaponry"),
        ("magic", "ours", "Power is the Arcanum chain (text). He casts the first spell that he can pay for and use"),
        *((f"spell: {effect}", "ours", text) for effect, text in magic.EFFECTS.items()),
    )
    entry = EldritchEntry
    rules = EldritchRules
    book = BOOK
    stat_blocks = EldritchStatBlocks()
    life = "toughness"
    attack_roll = "threat"
    spent = ("spell_points",)
    uncharted = ("resilience",)
    checker = EldritchChecker()
    ladders = (tuple(f"D{sides}" for sides in DIE_RANKS),)
    path_keys = PathKeys(item_names=("name", "effect"), edited=("abilities",))
    dials = EldritchDials()
    maker = EldritchMaker()
    tactics = {"target": TACTICS, "defend": DEFENCES}  # noqa: RUF012
    summarised = ("attack", "attack_kind", "attacks", "weapon", "armour", "toughness", "power")
    gear = {"weapon": "long sword", "armour": "leather"}  # noqa: RUF012

    def sheet(self, entry: object, rules: EldritchRules, hooks: Sequence[Hook]) -> EldritchSheet:
        return read_sheet(entry, rules, hooks)

    def built_in(self, hooks: Sequence[Hook]) -> object:
        on_dice = [hook for hook in hooks if hook.point == "die"]
        return on_dice and [chain_dice([sides] * len(TIERS), on_dice).text for sides in DIE_RANKS]

    @cached_property
    def forms(self) -> EldritchForms:
        return EldritchForms(self.entry)

    def combat(
        self,
        sides: Sequence[Sequence[tuple[Member, EldritchSheet]]],
        rules: EldritchRules,
        setting: Setting,
        rest: object,
    ) -> EldritchCombat:
        setting = replace(setting, hooks=tuple(hook for hook in setting.hooks if hook.point != "die"))
        sheets = [list({id(sheet): sheet for _, sheet in side}.values()) for side in sides]
        disarms = [_disarms(sheets[side], sheets[1 - side]) for side in (0, 1)]
        resisted = [
            any(s.effect in magic.THROUGH_RESILIENCE for e in sheets[1 - side] for s in e.spells) for side in (0, 1)
        ]
        hooked, all_pools = bool(setting.hooks), rules.pools_per_attack == "all"
        choice = {
            id(s): _has_choice(s, sheets[side], sheets[1 - side], hooked) for side in (0, 1) for s in sheets[side]
        }

        def fighter(member: Member, sheet: EldritchSheet) -> Fighter:
            full = dict(sheet.full)
            if not (hooked or sheet.spells):
                full["spell_points"] = 0
            if not (hooked or resisted[member.side] or setting.in_series):
                full["resilience"] = 0
            start = {name: value for name, value in sheet.start.items() if full[name] and (rest is None or member.side)}
            numbers = {**full, **start, **{f"full_{name}": value for name, value in full.items()}}
            numbers |= {"death_margin": sheet.death_margin, "monster": int(sheet.monster)}
            grip = sheet.grip and replace(
                sheet.grip,
                disarms=sheet.grip.disarms and disarms[member.side],
                unarmed=sheet.grip.unarmed if disarms[1 - member.side] else None,
            )
            # When every pool can be spent on one threat, none is worth saving.
            plain = not choice[id(sheet)] or (sheet.defend == "optimal" and all_pools)
            return Fighter(
                **vars(member),
                numbers=tuple(numbers.items()),
                attack=sheet.attack,
                attacks=sheet.attacks,
                armour=sheet.armour,
                defend="largest" if plain else sheet.defend,
                grip=grip if grip and (grip.disarms or grip.unarmed) else None,
                spells=sheet.spells,
                power=sheet.power,
            )

        party, foes = (tuple(fighter(*pair) for pair in side) for side in sides)
        with at("rest"):
            regained = validate(Rest, rest) if rest else None
        combat = EldritchCombat(
            (party, foes),
            setting,
            all_pools=all_pools and any(choice.values()),
            disarm_by=rules.disarm_by if any(disarms) else "",
            resilience_wears=any(resisted) and rules.resilience_mode == "pool",
            rest=tuple(getattr(regained, name, NO_DICE) for name in CARRIED),
        )
        for member in party + foes:
            if member.defend == "optimal":
                try:
                    duel.check_plain(combat)
                except TooLarge as error:
                    raise InputError(f'{member.name}\'s defend = "optimal" must be solved, but {error}.') from None
                attacker = combat.sides[1 - member.side][0]
                check_size(attacker.attack, *duel.defences(attacker, member))
        return combat

    def standard_names(self, rules: EldritchRules) -> dict[str, list[str]]:
        return {"abilities": [name for path in rules.known_paths.values() for name in path] + list(SPELLINGS)}

    def own_names(self, sheet: EldritchSheet, key: str) -> list[str]:
        return [path[-1] for path in sheet.abilities.dice]

    def columns(self) -> dict[str, str]:
        return {name: f"abilities.{name}" for name in BASICS} | {
            spelling.title(): f"abilities.{name}" for spelling, name in SPELLINGS.items()
        }

    def narrate(self, event: Event) -> str:
        return narrate(event)

    def purchases(self, entry: Table, rules: EldritchRules) -> Iterator[Purchase]:
        return purchases.purchases(entry, rules)

    def market(
        self,
        budget: int,
        kept: Table,
        rules: EldritchRules,
        hooks: Sequence[Hook],
        refunds: bool,
        foes: Sequence[EldritchSheet],
        series: bool,
    ) -> Market:
        if refunds:
            raise InputError("Eldritch has no refunds.")
        return purchases.market(budget, kept, rules, hooks, foes, series)


GAME = Eldritch()

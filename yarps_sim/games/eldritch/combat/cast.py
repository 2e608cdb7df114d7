"""Turning sheets into one encounter's conducts and numbers, leaving out what cannot affect it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from yarps_sim.base.arrays import ranks
from yarps_sim.base.errors import InputError, TooLarge, at
from yarps_sim.base.names import find, unknown
from yarps_sim.combat.conduct import MELEE, Attack, Conduct
from yarps_sim.combat.shape import PARTY, Numbers
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.dice.maximum import marked, total_of_maximum
from yarps_sim.games.api.occasion import Occasion, RestEntry
from yarps_sim.games.api.validation import Regained, read_fight_dice, validate
from yarps_sim.games.eldritch.combat import magic, options
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL
from yarps_sim.games.eldritch.combat.kit import (
    ARMED,
    CAN_BE_RAISED,
    DISARMED,
    DISARMS,
    HEALINGS,
    TIGHT,
    EldritchKit,
    Outlook,
    Spell,
    amount_stat,
    cost_stat,
    ranked,
)
from yarps_sim.games.eldritch.combat.mechanics import RESTED, EldritchMechanics
from yarps_sim.games.eldritch.combat.optimal_defence import check_size
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet import chains
from yarps_sim.games.eldritch.sheet.attacks import mean_effect
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet

EldritchSide = Sequence[EldritchSheet]


class EldritchRest(RestEntry):
    toughness: Regained = NO_DICE
    resilience: Regained = NO_DICE
    spell_points: Regained = NO_DICE


def _casts(side: EldritchSide, *effects: str) -> bool:
    return any(spell.effect in effects for sheet in side for spell in sheet.spells)


def _disarms(side: EldritchSide, enemies: EldritchSide) -> bool:
    return any(sheet.kit.disarms for sheet in side) and any(enemy.unarmed for enemy in enemies)


def _is_solvable(dice: Dice) -> bool:
    try:
        return dice.distribution.values.size < 100_000
    except TooLarge:
        return False


def read_challenge(written: object, rules: EldritchRules, read: Callable[[object], Dice] = read_fight_dice) -> Dice:
    if name := find(str(written), rules.challenges):
        return rules.challenges[name]
    if not any(letter.isdigit() for letter in str(written)):
        raise unknown("challenge", written, [*rules.challenges, "any dice"])
    return read(written)


class Cast:
    def __init__(self, sides: Sequence[EldritchSide], rules: EldritchRules, occasion: Occasion) -> None:
        self.sides, self.rules, self.occasion = sides, rules, occasion
        self.disarms = [_disarms(sides[side], sides[1 - side]) for side in (0, 1)]
        self.resisted = [_casts(sides[1 - side], *magic.THROUGH_RESILIENCE) for side in (0, 1)]
        self.protected = [_casts(side, "protect") for side in sides]
        self.transmuted = [_casts(sides[1 - side], "transmute") for side in (0, 1)]
        self.pools = [{pool for sheet in sides[side] for pool in self._pools(sheet, side)} for side in (0, 1)]
        # For each side, the sets of pools that may answer its attacks.
        self.answers = [
            {attack.details.pools for sheet in sides[side] for attack in self._attacks(sheet, side)} for side in (0, 1)
        ]
        with at("rest"):
            self.rest = validate(EldritchRest, occasion.rest) if occasion.rest else None
        heals = _casts([*sides[0], *sides[1]], "restore") or not occasion.words.isdisjoint(("heal", "toughness"))
        self.raises = heals and rules.restore_raises
        self.all_pools = rules.pools_per_attack == "all" and any(
            self._has_choice(sheet, side) for side in (0, 1) for sheet in sides[side]
        )

    def _attacks(self, sheet: EldritchSheet, side: int) -> list[Attack]:
        """All the attacks that he can make in this encounter."""
        harms = [spell.attack for spell in sheet.spells if spell.effect == "harm"]
        unarmed = [sheet.unarmed] if sheet.unarmed and self.disarms[1 - side] else []
        return [*sheet.conduct.every_attack, *harms, *unarmed]

    def _pools(self, sheet: EldritchSheet, side: int) -> set[str]:
        """The active pools that he can have anything in."""
        pools = {pool for pool in EVERY_POOL if sheet.full[pool] or self.occasion.reads(pool)}
        if "sacrifice" in self.occasion.words:
            pools.add("weaponry")
        return pools | {"deflect"} if self.protected[side] else pools

    def _has_choice(self, sheet: EldritchSheet, side: int) -> bool:
        """Whether two of his pools can ever answer one attack."""
        pools = self._pools(sheet, side)
        return any(len(pools.intersection(answer)) > 1 for answer in self.answers[1 - side])

    def mechanics(self) -> EldritchMechanics:
        rules = self.rules
        wounds = sorted(rules.wounds or [], key=lambda row: -row.threat)
        return EldritchMechanics(
            all_pools=self.all_pools,
            disarm_by=rules.disarm_by if any(self.disarms) else "",
            magic=magic.Magic(
                resilience_wears=any(self.resisted) and rules.resilience_mode == "pool",
                sensible=any(self.resisted) and rules.casting == "sensible",
            ),
            wounds=tuple((Fraction(row.below).limit_denominator(500), row.threat) for row in wounds),
            regained=tuple(getattr(self.rest, name, NO_DICE) for name in RESTED),
        )

    def _answered(self, attack: Attack, side: int) -> Attack:
        """Remove from an attack the pools that no enemy has."""
        pools = tuple(pool for pool in attack.details.pools if pool in self.pools[1 - side])
        needs = attack.details.needs if self.disarms[1 - side] else ""
        return replace(attack, details=replace(attack.details, pools=pools, needs=needs))

    def _does_as_much(self, cheaper: Spell, spell: Spell) -> bool:
        """Whether the cheaper spell does as much to each target. How many each catches is judged in the fight."""
        cheap, other = cheaper.attack, spell.attack
        if cheaper.cost >= spell.cost or cheaper.effect != spell.effect:
            return False
        if cheaper.power not in ("power", spell.power):  # it may be weaker
            return False
        if "tagged" in self.occasion.words and cheap.tags != other.tags:
            return False
        if cheaper.heal_below < spell.heal_below:
            return False
        if spell.effect != "harm":
            return cheaper.amount >= spell.amount and cheaper.upkeep <= spell.upkeep
        same_reach = cheap.reach == other.reach or (
            cheap.reach != MELEE and not self.occasion.reads(cheap.reach, other.reach)
        )
        return (
            same_reach
            and set(other.traits) <= set(cheap.traits)
            and set(cheap.details.pools) <= set(other.details.pools)
        )

    def _spells(self, sheet: EldritchSheet, side: int) -> tuple[Spell, ...]:
        spells = [replace(spell, attack=self._answered(spell.attack, side)) for spell in sheet.spells]

        def outdone_by(spell: Spell) -> tuple[int, ...]:
            others = enumerate(spells) if self.rules.casting == "sensible" else ()
            return tuple(number for number, other in others if self._does_as_much(other, spell))

        return tuple(replace(spell, cost=0, amount=0, outdone_by=outdone_by(spell)) for spell in spells)

    def _cheapest_healing(self, sheet: EldritchSheet, side: int) -> int | None:
        """The place of the spell that he would heal with beforehand. None before a rest that restores everyone."""
        if side != PARTY or self.occasion.rest is None:
            return None
        if self.rest and self.rest.toughness.bounds[0] >= max(hero.full["toughness"] for hero in self.sides[PARTY]):
            return None
        places = [place for place, spell in enumerate(sheet.spells) if spell.effect == "restore"]
        return min(places, key=lambda place: sheet.spells[place].cost, default=None)

    def _spell_stats(self, sheet: EldritchSheet, kit: EldritchKit) -> dict[str, int]:
        stats = {"casts": 1, **ranked(sheet.spells, sheet.spell_order)}
        for spell in sheet.spells:
            stats |= {cost_stat(spell.attack.key): spell.cost, amount_stat(spell.attack.key): spell.amount}
        if kit.cheapest_healing is not None:
            cost = sheet.spells[kit.cheapest_healing].cost
            affordable = sheet.full["spell_points"] // cost if cost else magic.MOST_HEALINGS
            stats[HEALINGS] = min(magic.MOST_HEALINGS, affordable) if self.rules.heal_between else 0
        return stats

    def _outlook(self, sheet: EldritchSheet, side: int) -> Outlook:
        everyone = [*self.sides[0], *self.sides[1]]
        problem = ""
        if sum(other.count for other in everyone) > 2 or self.occasion.in_series:
            problem = "in Eldritch only single duels can be solved"
        elif not self.occasion.is_plain or self.rules.wounds:
            problem = "it does not allow for traits or house rules"
        elif any(
            other.spells or len(other.conduct.every_attack) > 1 or other.conduct.rolled_life for other in everyone
        ):
            problem = "it does not allow for magic, mixed attacks or rolled hit points"
        elif any(self.disarms):
            problem = "it does not allow for disarming"
        if problem:
            raise InputError(f'defend = "optimal" must be solved, but {problem}.')
        (enemy,), opening = self.sides[1 - side], sheet.opening
        pools = tuple(opening[pool] for pool in enemy.attack.details.pools if opening[pool])
        outlook = Outlook(enemy.numbers.dice["attack"], sheet.armour, pools, opening["toughness"])
        check_size(outlook)
        return outlook

    def _conduct(self, sheet: EldritchSheet, side: int) -> Conduct:
        conduct, spells = sheet.conduct, self._spells(sheet, side)
        attacks = [self._answered(attack, side) for attack in conduct.attacks]
        if sheet.unarmed and self.disarms[1 - side]:
            attacks.append(self._answered(sheet.unarmed, side))
        # When every pool can be spent on one threat, none is worth saving.
        looks_ahead = sheet.kit.defend == "optimal" and self._has_choice(sheet, side) and not self.all_pools
        kit = EldritchKit(
            spells,
            sheet.kit.disarms and self.disarms[side],
            "optimal" if looks_ahead else "largest",
            self._outlook(sheet, side) if looks_ahead else None,
            self._cheapest_healing(sheet, side),
        )
        return replace(
            conduct,
            attacks=tuple(attacks),
            missile=conduct.missile and self._answered(conduct.missile, side),
            special_attacks=tuple(spell.attack for spell in spells),
            details=kit,
        )

    def _reserves(self, sheet: EldritchSheet, side: int) -> dict[str, int]:
        occasion, full = self.occasion, dict(sheet.full)
        for name, is_used in (("spell_points", bool(sheet.spells)), ("resilience", self.resisted[side])):
            if not (is_used or occasion.in_series or occasion.reads(name, f"full_{name}")):
                full[name] = 0
        is_fresh = occasion.rest is None or side != PARTY or sheet.conduct.guest
        start = {name: value for name, value in sheet.start.items() if full[name] and is_fresh}
        return {**full, **start, **{f"full_{name}": value for name, value in full.items()}}

    def _lessened(self, sheet: EldritchSheet, dice: dict[str, Dice]) -> dict[str, Dice]:
        """What would be left of these dice after each sacrifice, if a script can call for one."""
        lessened: dict[str, Dice] = {}
        for count in range(1, 1 + options.MOST_SACRIFICED) if "sacrifice" in self.occasion.words else ():
            changed = chains.after_sacrifices(sheet.arms, count, self.occasion.hooks_on_dice)
            lessened |= {options.without(name, count): changed.get(name, whole) for name, whole in dice.items()}
        return lessened

    def _attack_numbers(self, sheet: EldritchSheet, side: int) -> Numbers:
        """The dice of his attacks in every form that they can take, and what scripts may ask about them."""
        words, usual, stats = self.occasion.words, sheet.arms["attack"], {}
        dice = {attack.key: sheet.numbers.dice[attack.key] for attack in self._attacks(sheet, side)}
        if "split_attack" in words and chains.can_split(sheet.conduct, usual):
            split = chains.split_dice(usual, self.occasion.hooks_on_dice)
            dice |= {options.one_die(number): die for number, die in enumerate(split, 1)}
            stats[options.DICE_TO_SPLIT] = len(split)
        if "sacrifice" in words:
            stats |= {options.spare_die(number): sides for number, (_, sides) in enumerate(chains.spare_dice(usual))}
        # His threats are tallied one by one unless they follow from the usual dice of each attack.
        stats["unsolvable"] = int(bool(stats) or not all(map(_is_solvable, dice.values())))
        dice |= self._lessened(sheet, dice)
        if "poor_roll" in words:
            stats |= {f"{key} mean": math.ceil(mean_effect(each)) for key, each in dice.items()}
        for key in list(dice) if "maximum" in words else ():
            if (total := total_of_maximum(dice[key])) is None:
                stats[f"{key} is marked"], dice[key] = 1, marked(dice[key])
            else:
                stats[f"{key} maximum"] = total
        return Numbers(stats, dice)

    def _numbers(self, sheet: EldritchSheet, side: int, conduct: Conduct) -> Numbers:
        stats, every = self._reserves(sheet, side), sheet.numbers.dice
        stats |= {"death_margin": sheet.death_margin, "monster": int(sheet.monster)}
        of_attacks = self._attack_numbers(sheet, side)
        stats, dice = stats | of_attacks.stats, of_attacks.dice
        if "phase" in self.occasion.words or self.occasion.hooks:
            stats["phase"] = sheet.phase
        dice["armour"] = sheet.armour
        if self.transmuted[side] or self.occasion.reads("armoured"):
            stats["armoured"] = int(sheet.armour != NO_DICE)
        if sheet.spells:
            stats |= self._spell_stats(sheet, conduct.details)
        if self.raises:
            stats[CAN_BE_RAISED] = 1
        if self._has_choice(sheet, side):
            stats[TIGHT] = int(sheet.kit.defend == "tight")
        if conduct.details.disarms:
            stats[DISARMS] = 1
        for key, power in sheet.powers.items():
            dice[key] = power
            stats |= {f"most {key}": power.bounds[1], f"usual {key}": math.floor(mean_effect(power))}
        if any(self.disarms):
            stats["armed"] = int(any(attack.details.needs == DISARMED for attack in conduct.attacks))
            grips = {key: chain for key, chain in every.items() if key.endswith(" chain")}
            dice |= grips | self._lessened(sheet, grips)
        for check in self.occasion.checks if side == PARTY else ():
            with at(check.key, "check"):
                ability = sheet.ability(check.ability, self.occasion.party, self.rules, self.occasion.hooks_on_dice)
                dice[check.name] = read_fight_dice(ability)
            stats[f"{check.name} skill"] = round(2 * mean_effect(dice[check.name]))
        return Numbers(stats, dice)

    def parts(self, side: int) -> list[tuple[Conduct, Numbers]]:
        sheets, parts = self.sides[side], []
        for sheet in sheets:
            conduct = self._conduct(sheet, side)
            parts.append((conduct, self._numbers(sheet, side, conduct)))
        picks_the_strongest = any("strongest" in enemy.conduct.target for enemy in self.sides[1 - side])
        if self.disarms[1 - side] and (picks_the_strongest or self.resisted[side]):
            order = ranks(
                [strength for sheet in sheets for strength in (sheet.strength(ARMED), sheet.strength(DISARMED))]
            )
            for number, (_, numbers) in enumerate(parts):
                numbers.stats.update({"strength": order[2 * number], "strength unarmed": order[2 * number + 1]})
        return parts

"""An Eldritch combatant, from what a file says to his dice, pools and points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, TooLarge, at
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.engine.hooks import Hook
from yarps_sim.games.eldritch import magic
from yarps_sim.games.eldritch.abilities import (
    ARCANUM,
    DIE_RANKS,
    POWER_SOURCES,
    SHIELD,
    TIERS,
    Abilities,
    Path,
    read_abilities,
    read_die,
)
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.eldritch.fighter import Attack, Grip, Spell
from yarps_sim.games.eldritch.rules import EldritchRules, Positive, Weapon
from yarps_sim.games.game import Entry, Sheet, unknown_weapon
from yarps_sim.games.model import (
    Amount,
    Model,
    Modifier,
    Roll,
    Switch,
    Text,
    listed,
    one_of,
    read_fight_dice,
    validate,
    whole,
)

DEFENCES = ("largest", "tight", "optimal")
SIX_POOLS = (*POOLS, "toughness", "resilience")


class SpellEntry(Model):
    effect: Annotated[str, one_of("effect", magic.EFFECTS)]
    name: Text | None = None
    cost: Amount | None = None
    upkeep: Amount | None = None
    amount: Positive | None = None
    attack_kind: Text | None = None


class Reserves(Model):
    weaponry: Amount | None = None
    evade: Amount | None = None
    deflect: Amount | None = None
    dodge: Amount | None = None
    toughness: Positive | None = None
    hit_points: Positive | None = None
    resilience: Amount | None = None
    spell_points: Amount | None = None

    def given(self) -> dict[str, int]:
        if self.toughness and self.hit_points:
            raise InputError("give toughness or hit_points, not both: a monster's hit points are its Toughness.")
        values = {name: getattr(self, name) for name in Reserves.model_fields}
        return {"toughness" if name == "hit_points" else name: v for name, v in values.items() if v is not None}


def _effects(text: str) -> list[Any]:
    return [{"effect": effect} for effect in text.replace(";", ",").split(",")]


class EldritchEntry(Reserves, Entry):
    abilities: Any = ()
    weapon: Text | None = None
    attack: Roll | None = None
    attack_kind: Text | None = None
    attacks: Annotated[int, whole(1, limits.ATTACKS)] = 1
    armour: Any = "none"
    phase: Annotated[int, PlainValidator(read_die)] | None = None
    initiative: Modifier | None = None
    death_margin: Amount | None = None
    defend: Annotated[str, one_of("defence", DEFENCES)] = "largest"
    disarm: Switch = False
    conjured: Switch = False
    spells: Annotated[list[SpellEntry], Field(max_length=limits.SPELLS), listed(_effects)] = []  # noqa: RUF012
    start: Reserves = {}  # type: ignore[assignment]  # noqa: RUF012


@dataclass(frozen=True)
class EldritchSheet(Sheet):
    abilities: Abilities
    full: dict[str, int]
    start: dict[str, int]
    death_margin: int
    monster: bool
    weapon: str | None
    attack: Attack
    attacks: int
    armour: Dice
    defend: str
    grip: Grip | None
    spells: tuple[Spell, ...]
    power: Dice

    @cached_property
    def precedence(self) -> tuple[float, ...]:
        opening = self.full | self.start
        return (
            -round(_mean_effect(self.attack.dice) * self.attacks, 9),
            opening["toughness"],
            round(_mean_effect(self.armour), 9),
            sum(opening[pool] for pool in POOLS),
        )


def _mean_effect(dice: Dice) -> float:
    """The mean of a roll that counts as 0 when it is lower. Dice too many to solve are sampled, always alike."""
    try:
        return float(np.maximum(dice.distribution.values, 0) @ dice.distribution.chances)
    except TooLarge:
        return float(np.maximum(dice.sample(2000, np.random.SFC64(0)), 0).mean())


def chain_dice(sides: Sequence[int], hooks: Sequence[Hook], bonus: int = 0) -> Dice:
    written = []
    for tier, die in zip(TIERS, sides, strict=False):
        text = f"D{die}"
        for hook in hooks:
            if hook.point == "die":
                text = hook.call(die=text, tier=tier)
                with at(f"house rule {hook.rule!r}"):
                    read_fight_dice(text)
        written.append(str(text))
    return read_fight_dice(("+".join(written) or "0") + (f"{bonus:+}" if bonus else ""))


def points_of(own: Abilities, rules: EldritchRules) -> int:
    return sum(rules.prices(path)[DIE_RANKS.index(die)] for path, die in own.dice.items())


@dataclass(frozen=True)
class _WithOneWeapon(Abilities):
    """For `weaponry_from = "chain"`: all that counts of the Melee tree is the chain of the weapon in his hand."""

    in_hand: Path

    def tree(self, *path: str) -> int:
        if path == ("Melee",):
            return sum(self.chain(self.in_hand))
        return 0 if path[0] == "Melee" else super().tree(*path)


def pools_of(own: Abilities, weapon: Weapon | None, rules: EldritchRules) -> dict[str, int]:
    pools = {pool: formula.value(own) for pool, formula in rules.formulas.items()}
    if rules.weaponry_from == "chain":
        chain = weapon.chain if weapon and fold(weapon.chain[0]) == "melee" else ("Melee",)
        pools["weaponry"] = rules.formulas["weaponry"].value(_WithOneWeapon(own.dice, chain))
    if rules.deflect_needs_shield and not own.die(*SHIELD):
        pools["deflect"] = 0
    pools["toughness"] = max(pools["toughness"], 1)
    return pools


def bonuses(own: Abilities, weapon: Weapon, rules: EldritchRules) -> tuple[int, int]:
    """To harm and initiative."""
    if rules.bonus_needs_specialization and len(weapon.chain) > 1 and not own.die(*weapon.chain[:2]):
        return min(weapon.harm, 0), min(weapon.initiative, 0)
    return weapon.harm, weapon.initiative


def _attack(dice: Dice, kind: str, name: str, rules: EldritchRules) -> Attack:
    with at("attack_kind"):
        kind = rules.kind(kind)
    return Attack(dice, tuple(pool for pool in POOLS if pool in rules.pools_against[kind]), kind == "area", name)


def _armour(written: object, rules: EldritchRules) -> tuple[Dice, str]:
    with at("armour"):
        if isinstance(written, str) and (name := find(written, rules.armour)):
            dice = rules.armour[name]
            return dice, "no armour" if name == "none" and dice == NO_DICE else f"{name} {dice}"
        if isinstance(written, str) and not any(letter.isdigit() for letter in written) and len(written) > 3:
            raise unknown("armour", written, [*rules.armour, "any dice"])
        dice = read_fight_dice(written)
        return dice, f"armour {dice}"


def _check_meant(entry: EldritchEntry, armour: Dice) -> None:
    if entry.attack and re.search(r"[x×]\s*\d+$", entry.attack.text, re.IGNORECASE):
        problem = "could mean several attacks, or a product. Give `attacks`, or multiply with *."
        raise InputError(f"{entry.attack.text!r} {problem}", "attack")
    for key, dice in (("attack", entry.attack), ("armour", armour)):
        if dice and dice.bounds[1] < 0:
            raise InputError(f"{dice.text!r} is always below 0, so it counts for nothing.", key)


def _power(own: Abilities, hooks: Sequence[Hook]) -> Dice:
    paths = [path for path, _ in own.under(*ARCANUM) if path[1] in POWER_SOURCES]
    if not paths:
        sources = ", ".join(POWER_SOURCES)
        raise InputError(
            f"a caster needs Arcanum and a power source, as in 'Arcanum D6 > Mystic D4'. Sources: {sources}."
        )
    return max((chain_dice(own.chain(path), hooks) for path in paths), key=lambda dice: dice.distribution.mean)


def _spell(entry: SpellEntry, power: Dice, rules: EldritchRules) -> Spell:
    effect, name = entry.effect, entry.name or entry.effect
    uses = {"upkeep": effect == "influence", "amount": effect in magic.BY_AMOUNT, "attack_kind": effect == "harm"}
    for key, used in uses.items():
        if getattr(entry, key) is not None and not used:
            raise InputError(f"{key} counts for nothing in a spell of {effect}.", key)
    cost, upkeep, amount = (
        getattr(rules if getattr(entry, key) is None else entry, key) * uses.get(key, True)
        for key in ("cost", "upkeep", "amount")
    )
    attack = _attack(power, entry.attack_kind or rules.harm_kind, name, rules) if effect == "harm" else None
    return Spell(effect, cost, upkeep, amount, attack, name)


def _spells(
    entry: EldritchEntry, own: Abilities, rules: EldritchRules, hooks: Sequence[Hook]
) -> tuple[Dice, tuple[Spell, ...]]:
    spells = []
    with at("spells"):
        power = _power(own, hooks) if entry.spells else NO_DICE
        for number, spell in enumerate(entry.spells, 1):
            with at(str(number)):
                spells.append(_spell(spell, power, rules))
        if len({spell.upkeep for spell in spells if spell.effect == "influence"}) > 1:
            raise InputError("one caster's influence spells must have the same upkeep.")
    return power, tuple(spells)


def _reserves(
    entry: EldritchEntry, derived: dict[str, int], rules: EldritchRules
) -> tuple[dict[str, int], dict[str, int]]:
    if entry.hit_points:
        derived |= dict.fromkeys(POOLS, 0)
        if rules.monster_resilience == "hit_points":
            derived["resilience"] = entry.hit_points
    full = derived | entry.given()
    with at("start"):
        start = entry.start.given()
        for name, value in start.items():
            if value > full[name]:
                raise InputError(f"{value} is more than his full {full[name]}.", name)
    return full, start


def read_sheet(written: object, rules: EldritchRules, hooks: Sequence[Hook]) -> EldritchSheet:
    entry = validate(EldritchEntry, written)
    with at("abilities"):
        own = read_abilities(entry.abilities, rules.known_paths)
    name = entry.weapon and find(entry.weapon, rules.weapons)
    if entry.weapon and not name:
        raise unknown_weapon(entry.weapon, rules.weapons, '{ chain = "Melee > Bludgeons", harm = 2 }')
    weapon = rules.weapons[name] if name else None
    harm, initiative = bonuses(own, weapon, rules) if weapon else (0, 0)
    if entry.attack:
        dice, chain, source = entry.attack, entry.attack.without_bonus(), ""
    elif weapon:
        sides = own.chain(weapon.chain)
        dice, chain = chain_dice(sides, hooks, harm), chain_dice(sides, hooks)
        source = f": {name}, {' > '.join(weapon.chain[: len(sides)]) or 'no dice'}"
        source += f", no {weapon.chain[1]} specialization" if len(sides) == 1 < len(weapon.chain) else ""
    else:
        raise InputError(f"give a weapon ({', '.join(rules.weapons)}) or an attack, such as '2D6+1'.")
    kind = entry.attack_kind or (weapon.kind if weapon else "melee")
    attack = _attack(dice, kind, name or "", rules)
    if entry.disarm and not weapon:
        raise InputError("disarming counts for nothing without a weapon.", "disarm")
    fists = rules.weapons["unarmed"]
    fist_dice, fist_harm = own.chain(fists.chain), bonuses(own, fists, rules)[0]
    unarmed = _attack(chain_dice(fist_dice, hooks, fist_harm), fists.kind, "bare hands", rules)
    grip = (
        Grip(chain, entry.disarm, None if name == "unarmed" else unarmed, chain_dice(fist_dice, hooks))
        if weapon
        else None
    )

    armour, wearing = _armour(entry.armour, rules)
    _check_meant(entry, armour)
    power, spells = _spells(entry, own, rules, hooks)
    full, start = _reserves(entry, pools_of(own, weapon, rules), rules)
    monster = bool(entry.hit_points)
    death_margin = (0 if monster else own.die("Endurance")) if entry.death_margin is None else entry.death_margin
    phase = entry.phase or own.die("Reflexes")
    initiative = initiative if entry.initiative is None else entry.initiative
    speed = (phase + initiative,) if rules.initiative_bonus == "added" else (phase, initiative)

    bare = bool(entry.attack) and not (entry.hit_points or entry.toughness or own.dice)
    life = f"{start['toughness']} of {full['toughness']}" if "toughness" in start else str(full["toughness"])
    attacking = f"attack {dice}"
    if entry.attacks > 1:
        attacking += f" ×{entry.attacks}"
    if fold(kind) != "melee":
        attacking += f" {rules.kind(kind)}"
    parts = [attacking + source]
    if any(full[pool] for pool in POOLS):
        parts.append(f"pools {'/'.join(str(start.get(pool, full[pool])) for pool in POOLS)}")
    parts += [f"{life} hit points" if monster else f"Toughness {life}", wearing]
    if spells:
        parts.append(f"casts {', '.join(spell.name for spell in spells)} at {power}")
    if entry.disarm:
        parts.append("disarms")
    if entry.defend != "largest":
        parts.append(f"defends {entry.defend}")
    if entry.conjured:
        parts.append("conjured")
    figures = {
        "attack": str(dice),
        "attack_kind": rules.kind(kind),
        "attacks": entry.attacks,
        "weapon": name,
        "armour": str(armour),
        **{pool: full[pool] for pool in SIX_POOLS},
        "death_margin": death_margin,
        "phase": f"D{phase}",
        "initiative": initiative,
        "abilities": own.written(),
        "power": str(power) if spells else None,
        "spell_points": full["spell_points"] if spells else None,
        "spells": [f"{spell.name} ({spell.effect}, cost {spell.cost})" for spell in spells],
        "start": start,
    }
    return EldritchSheet(
        count=entry.count,
        target=entry.target,
        conjured=entry.conjured,
        speed=speed,
        points=points_of(own, rules),
        summary="; ".join(parts),
        figures=figures,
        notes=("no hit_points, toughness or abilities given, so a character with D4s",) if bare else (),
        not_played=own.not_played(*rules.played),
        abilities=own,
        full=full,
        start=start,
        death_margin=death_margin,
        monster=monster,
        weapon=name,
        attack=attack,
        attacks=entry.attacks,
        armour=armour,
        defend=entry.defend,
        grip=grip,
        spells=spells,
        power=power,
    )

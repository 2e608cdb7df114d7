"""An Eldritch combatant, from what a file says to his dice, pools and points."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.plan import MELEE, Attack, Conduct, Numbers
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.games.api.conduct import attack_entries, can_repeat, check_attacks_a_turn, conduct_of, traits_of
from yarps_sim.games.api.entry import Entry, Removable, read_entry, whole_or_dice
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.api.sheet import Card, Sheet, limits_in_words
from yarps_sim.games.api.validation import (
    Amount,
    Model,
    Modifier,
    Roll,
    Switch,
    Text,
    listed,
    one_of,
    read_fight_dice,
    remembered,
)
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL, POOLS
from yarps_sim.games.eldritch.combat.kit import ARMED, Kit, Spell
from yarps_sim.games.eldritch.rules import FORMULAS, PLAIN_WEAPON, WEAPONS, EldritchRules, Positive, Weapon
from yarps_sim.games.eldritch.sheet.abilities import (
    BASICS,
    DIE_RANKS,
    SHIELD,
    Abilities,
    Path,
    read_abilities,
)
from yarps_sim.games.eldritch.sheet.attacks import (
    Arm,
    Armoury,
    EldritchAttack,
    SpellEntry,
    bonuses,
    chain_dice,
    mean_effect,
)
from yarps_sim.games.eldritch.sheet.warnings import of_magic
from yarps_sim.games.traits.script_analysis import least

MOST_SPELLS = 50
DEFENCES = ("largest", "tight", "optimal")
SIX_POOLS = (*POOLS, "toughness", "resilience")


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
            raise InputError("give toughness or hit_points, not both: a monster's hit points are its Toughness.")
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
    attack: Roll | None = None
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
    conjured: Switch = False
    spells: Annotated[list[SpellEntry], Field(max_length=MOST_SPELLS), listed(_effects)] = []  # noqa: RUF012
    start: Reserves = {}  # type: ignore[assignment]  # noqa: RUF012


@dataclass(frozen=True)
class EldritchSheet(Sheet):
    abilities: Abilities
    full: dict[str, int]
    start: dict[str, int]
    death_margin: int
    monster: bool
    phase: int
    weapon: str | None
    unarmed: Attack | None  # what he is left with, if he can be disarmed
    armour: Dice
    power: Dice  # of his strongest spell
    powers: dict[str, Dice]  # by the key that a spell gives

    @property
    def kit(self) -> Kit:
        kit: Kit = self.conduct.details
        return kit

    @property
    def spells(self) -> tuple[Spell, ...]:
        return self.kit.spells

    @property
    def attack(self) -> Attack:
        """His first."""
        return self.conduct.attacks[0]

    def strength(self, state: str) -> float:
        """The mean threat of a whole turn that he can repeat, in melee or from afar; ARMED or DISARMED."""
        attacks = [*self.conduct.attacks, *filter(None, [self.unarmed])]
        if not self.unarmed:
            state = ARMED
        close = [attack for attack in attacks if attack.details.needs in ("", state)]
        far = [attack for attack in close if attack.reach != MELEE] + list(filter(None, [self.conduct.missile]))
        return max(
            round(sum(mean_effect(self.numbers.dice[own.key]) * own.times for own in turn if can_repeat(own)), 9)
            for turn in (close, far)
        )

    @cached_property
    def precedence(self) -> tuple[float, ...]:
        opening = self.full | self.start
        pools = sum(opening[pool] for pool in EVERY_POOL)
        return -self.strength(ARMED), opening["toughness"], mean_effect(self.armour), pools

    def ability(self, name: str, others: Sequence["EldritchSheet"], rules: EldritchRules, hooks: Sequence[Hook]) -> str:
        paths = [path for sheet in (self, *others) for path in sheet.abilities.dice]
        named = [path for path in paths if find(name, (path[-1], " > ".join(path)))]
        path = named[0] if named else rules.ability_called(name)
        return chain_dice(self.abilities.chain(path), hooks).text

    def not_played_despite(self, read: Iterable[str], rules: EldritchRules) -> tuple[str, ...]:
        names, (named, branches) = set(map(fold, read)), rules.played
        paths = [path for path in self.abilities.dice if names & {fold(path[-1]), fold(" > ".join(path))}]
        return (*self.entry.not_played, *self.abilities.not_played([*named, *paths], branches))

    def attacks_by_place(self) -> Iterator[tuple[tuple[str, ...], Attack]]:
        yield from super().attacks_by_place()
        for number, spell in enumerate(self.spells, 1):
            yield ("spells", str(number)), spell.attack

    def possible_attacks(self, enemies: Sequence["EldritchSheet"]) -> list[Attack]:
        attacks = [*super().possible_attacks(enemies), *(own.attack for own in self.spells if own.effect == "harm")]
        if self.unarmed and any(enemy.kit.disarms for enemy in enemies):
            attacks.append(self.unarmed)
        return attacks

    def why_harmless(self, attack: Attack, victim: "EldritchSheet", meeting: Meeting) -> str:
        """Pools only delay the damage, so they do not count."""
        threat = self.numbers.dice[attack.key].bounds[1]
        resisted = least(meeting.setting(victim.conduct, "damage_resistance"))
        if threat > max(victim.armour.bounds[0], 0) + max(resisted, 0):
            return ""
        spells = [spell for ally in meeting.allies.values() for spell in ally.spells]
        threat += max((spell.amount for spell in spells if spell.effect == "augment"), default=0)
        threat += max([0, *(wound.threat for wound in meeting.rules.wounds or [])])
        if threat <= 0:
            return "no threat to speak of"
        armour = 0 if any(spell.effect == "transmute" for spell in spells) else max(victim.armour.bounds[0], 0)
        if threat <= armour:
            return "armour stops every threat"
        return "damage resistance stops what passes" if threat <= armour + resisted else ""

    def hindrance(self, attack: Attack) -> tuple[str, ...]:
        effect = next((spell.effect for spell in self.spells if spell.attack.key == attack.key), "harm")
        return () if effect == "harm" else ("spell", effect, *attack.tags)

    def outclasses(self, ally: "EldritchSheet") -> bool:
        own, other = (sum(sheet.full[pool] for pool in ("toughness", *EVERY_POOL)) for sheet in (self, ally))
        return own >= 3 * other

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        return of_magic(name, self, meeting)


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


_trees: dict[object, Abilities] = {}


def _abilities(written: object, rules: EldritchRules) -> Abilities:
    with at("abilities"):
        return remembered(_trees, (repr(written), rules.chains), lambda: read_abilities(written, rules.known_paths))


def _armour(written: object, rules: EldritchRules) -> tuple[Dice, str]:
    with at("armour"):
        if isinstance(written, str) and (name := find(written, rules.armour)):
            dice = rules.armour[name]
            return dice, "no armour" if name == "none" and dice == NO_DICE else f"{name} {dice}"
        if isinstance(written, str) and not any(letter.isdigit() for letter in written) and len(written) > 3:
            raise unknown("armour", written, [*rules.armour, "any dice"])
        dice = read_fight_dice(written)
        if dice.bounds[1] < 0:
            raise InputError(f"{dice.text!r} is always below 0, so it counts for nothing.")
        return dice, f"armour {dice}"


def _reserves(
    entry: EldritchEntry, derived: dict[str, int], rules: EldritchRules
) -> tuple[dict[str, int], dict[str, int]]:
    derived["active"] = 0
    if entry.hit_points:
        derived |= dict.fromkeys(POOLS, 0)
        if rules.monster_resilience == "hit_points":
            derived["resilience"] = entry.given()["toughness"]
    full = derived | entry.given()
    with at("start"):
        start = entry.start.given()
        if "toughness" in start and Dice in (type(entry.hit_points), type(entry.start.hit_points)):
            raise InputError("hit points that are rolled cannot start lower.")
        for name, value in start.items():
            if value > full[name]:
                raise InputError(f"{value} is more than his full {full[name]}.", name)
    return full, start


def _check_life(entry: EldritchEntry, abilities: Abilities, armoury: Armoury) -> None:
    """A monster whose hit points were forgotten would be played as a character, who has four pools besides."""
    is_stat_block = entry.attack or not (entry.weapon or armoury.has_weapon)
    has_abilities = any(not find(path[0], armoury.rules.other_basics) for path in abilities.dice)
    if is_stat_block and not (entry.hit_points or entry.toughness or has_abilities):
        raise InputError(
            "this combatant has an attack, but no hit points.",
            "hit_points",
            hint="For a monster, add them. For a character, add abilities or toughness.",
            syntax="Write a line like hit_points = 20.",
        )


def _skipped_by(entry: EldritchEntry, weapon: str | None, armoury: Armoury) -> Iterator[str]:
    """A rule about abilities and weapons cannot reach the numbers that a stat block gives outright."""
    rules, given = armoury.rules, entry.given()
    on_dice = [hook.rule for hook in armoury.hooks if hook.point == "die"] if armoury.has_bare_dice else []
    for rule in on_dice:
        if rule != "explode":
            yield f"`{rule}` skips the attack dice of {{}}, which are written out and have no tiers."
        elif not rules.all_explode:
            yield '`explode` skips the attack dice of {}, which have no tiers. `explode = "all"` reaches them too.'
    for pool, formula in rules.pools.items():
        if "".join(formula.split()) == "".join(FORMULAS[pool].split()) or (pool == "spell_points" and not entry.spells):
            continue
        by_hit_points = pool in POOLS or (pool == "resilience" and rules.monster_resilience == "hit_points")
        if pool in given or (entry.hit_points and by_hit_points):
            yield f"`pools.{pool}` skips {{}}, for whom that pool does not come from abilities."
    if entry.attack and weapon in WEAPONS and rules.weapons[weapon].harm != (PLAIN_WEAPON | WEAPONS[weapon])["harm"]:
        yield f"`weapons.{weapon}.harm` skips {{}}, whose `attack` is the whole threat."


def _usual_arm(entry: EldritchEntry, weapon: str | None, armoury: Armoury) -> Arm | None:
    if entry.attack:
        arm = armoury.bare_dice(entry.attack, weapon or "", armoury.rules.weapons[weapon].kind if weapon else MELEE)
    elif weapon:
        arm = armoury.weapon(weapon)
    else:
        return None
    return replace(arm, name=entry.attack_name or arm.name, kind=entry.attack_kind or arm.kind)


def _as_missile(own: EldritchAttack, missile: EldritchAttack) -> EldritchAttack:
    """Where it is his usual attack, it gets the missile's traits and limits, unless it gives its own."""
    if own.attack is not None or own.weapon:
        return own
    keys = missile.model_fields_set - own.model_fields_set - {"attack", "weapon"}
    return own.model_copy(update={key: getattr(missile, key) for key in keys} | {"times": own.times * missile.times})


def _attacks(
    entry: EldritchEntry, weapon: str | None, traits: Sequence[Trait], armoury: Armoury
) -> tuple[list[Attack], Attack | None]:
    """Those of a turn, and the one for when he cannot attack in melee."""
    entries = attack_entries(entry.attacks, EldritchAttack, traits)
    if not entry.prefers_missile:
        attacks = armoury.attacks(entries, _usual_arm(entry, weapon, armoury), None if weapon == "unarmed" else weapon)
        return attacks, None if entry.missile_attack is None else armoury.missile(entry.missile_attack)
    if entry.missile_attack is None:
        raise InputError("he has no missile_attack to prefer.", "prefers_missile")
    missile, arm = armoury.missile_arm(entry.missile_attack)
    entries = [_as_missile(own, missile) for own in entries]
    with at("missile_attack", "times"):
        check_attacks_a_turn(entries)
    return armoury.attacks(entries, arm, None), None


def _attack_lines(conduct: Conduct, armoury: Armoury) -> list[str]:
    def line(attack: Attack) -> str:
        words = armoury.words[attack.key]
        return f"{attack.name} {words}" if attack.name and f": {attack.name}," not in words else words

    lines = [line(attack) for attack in conduct.attacks]
    return [*lines, f"from afar {line(conduct.missile)}"] if conduct.missile else lines


def _description(entry: EldritchEntry, attacks: list[str], full: dict[str, int], start: dict[str, int]) -> list[str]:
    opening, parts = full | start, [f"attack {attacks[0]}", *attacks[1:]]
    if any(full[pool] for pool in POOLS):
        parts.append(f"pools {'/'.join(str(opening[pool]) for pool in POOLS)}")
    if full["active"]:
        parts.append(f"active {opening['active']}")
    life = f"{start['toughness']} of {full['toughness']}" if "toughness" in start else str(full["toughness"])
    if isinstance(entry.hit_points, Dice):
        life = str(entry.hit_points)
    if not entry.hit_points:
        return [*parts, f"Toughness {life}"]
    return [*parts, "1 hit point" if life == "1" else f"{life} hit points"]


def _spell_line(spell: Spell) -> str:
    return f"{spell.attack.name} ({spell.effect}, cost {spell.cost}){limits_in_words(spell.attack)}"


def _further_words(entry: EldritchEntry, spells: Sequence[Spell], powers: dict[str, Dice]) -> Iterator[str]:
    for key, power in powers.items():
        yield f"casts {', '.join(spell.attack.name for spell in spells if spell.power == key)} at {power}"
    if entry.disarm:
        yield "disarms"
    if entry.defend != "largest":
        yield f"defends {entry.defend}"


def _boxes(full: dict[str, int], start: dict[str, int], casts: bool) -> dict[str, tuple[int, int]]:
    pools, opening = [*EVERY_POOL, "toughness", "resilience"], full | start
    if casts:
        pools.append("spell_points")
    return {pool.replace("_", " ").capitalize(): (opening[pool], full[pool]) for pool in pools if full[pool]}


def _scores(abilities: Abilities, rules: EldritchRules) -> dict[str, int]:
    written = {path[-1]: die for path, die in abilities.dice.items()}
    unwritten = [name for name in rules.other_basics if not find(name, written)]
    return {name: abilities.die(name) for name in (*BASICS, *unwritten)} | written


def read_sheet(written: object, rules: EldritchRules, hooks: Sequence[Hook]) -> EldritchSheet:
    entry = read_entry(EldritchEntry, written)
    own = _abilities(entry.abilities, rules)
    armoury, traits = Armoury(own, rules, hooks), traits_of(entry, rules.library)
    name = armoury.weapon_name(entry.weapon) if entry.weapon else None
    weapon = rules.weapons[name] if name else None
    if entry.disarm and not weapon:
        raise InputError("disarming counts for nothing without a weapon.", "disarm")
    attacks, missile = _attacks(entry, name, traits, armoury)
    swings = sum(attack.times for attack in attacks if attack.details.needs == ARMED)
    power, spells = armoury.spells(entry.spells)
    conduct = conduct_of(
        entry,
        traits,
        attacks,
        missile=missile,
        special_attacks=tuple(spell.attack for spell in spells),
        conjured=entry.conjured,
        rolled_life=entry.hit_points if isinstance(entry.hit_points, Dice) else None,
        details=Kit(spells, entry.disarm, entry.defend),
    )
    armour, wearing = _armour(entry.armour, rules)
    if rules.needs_hit_points:
        _check_life(entry, own, armoury)
    full, start = _reserves(entry, pools_of(own, weapon, rules), rules)
    death_margin = entry.death_margin
    if death_margin is None:
        death_margin = 0 if entry.hit_points else own.die("Endurance")
    phase, initiative = entry.phase or own.die("Reflexes"), entry.initiative
    if initiative is None:
        initiative = bonuses(own, weapon, rules)[1] if weapon else 0

    lines = _attack_lines(conduct, armoury)
    parts = [*_description(entry, lines, full, start), wearing, *_further_words(entry, spells, armoury.powers)]
    figures = {
        "attack": str(armoury.dice["attack"]),
        "attack_kind": armoury.kinds["attack"],
        "attacks": sum(attack.times for attack in attacks),
        "weapon": name,
        "armour": str(armour),
        **{pool: full[pool] for pool in SIX_POOLS},
        **({"active": full["active"]} if full["active"] else {}),
        "death_margin": death_margin,
        "phase": f"D{phase}",
        "initiative": initiative,
        "abilities": own.written(),
        "power": str(power) if spells else None,
        "spell_points": full["spell_points"] if spells else None,
        "spells": [_spell_line(spell) for spell in spells],
        "start": start,
    }
    on_card = (*lines, *(f"{_spell_line(spell)}, power {armoury.powers[spell.power]}" for spell in spells))
    defence = f"{wearing}; roll {conduct.rolled_life} for hit points" if conduct.rolled_life else wearing
    may_be_monster = entry.attack and not (entry.hit_points or entry.toughness)
    return EldritchSheet(
        entry,
        conduct,
        Numbers({}, armoury.dice),
        speed=(phase + initiative,) if rules.initiative_bonus == "added" else (phase, initiative),
        points=points_of(own, rules),
        description="; ".join(parts),
        figures=figures,
        notes=("no hit_points, so a character, whose abilities give his pools",) if may_be_monster else (),
        idle=own.not_played(*rules.played),
        skipped_by=tuple(_skipped_by(entry, name, armoury)),
        scores=_scores(own, rules),
        card=Card(on_card, defence, _boxes(full, start, casts=bool(spells))),
        abilities=own,
        full=full,
        start=start,
        death_margin=death_margin,
        monster=bool(entry.hit_points),
        phase=phase,
        weapon=name,
        unarmed=armoury.unarmed(swings) if swings else None,
        armour=armour,
        power=power,
        powers=armoury.powers,
    )

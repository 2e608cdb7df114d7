"""An Eldritch combatant's attacks and spells, from what a file says to their dice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated, Any

import numpy as np

from yarps_sim.base.errors import InputError, TooLarge, at
from yarps_sim.combat.conduct import AREA, MELEE, MISSILE, Attack
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.dice.exploding import exploding
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.games.api.conduct import attack_key, from_afar, limited_attack
from yarps_sim.games.api.entry import AttackEntry, Limited
from yarps_sim.games.api.game import weapon_called
from yarps_sim.games.api.sheet import limits_in_words
from yarps_sim.games.api.validation import Amount, Share, Text, one_of, read_fight_dice, validate
from yarps_sim.games.eldritch.combat import magic
from yarps_sim.games.eldritch.combat.defence import POOLS
from yarps_sim.games.eldritch.combat.kit import ARMED, DISARMED, HALF, Spell, Threat
from yarps_sim.games.eldritch.rules import EldritchRules, Positive, Weapon
from yarps_sim.games.eldritch.sheet.abilities import ARCANUM, POWER_SOURCES, TIERS, Abilities, AbilityPath

_PLAIN_SUM = re.compile(r"(\d*D\d+(?:\+\d*D\d+)*)([+-]\d+)?", re.IGNORECASE)


class EldritchAttack(AttackEntry):
    attack: Any = None  # dice, or a weapon
    weapon: Text | None = None


class SpellEntry(Limited):
    effect: Annotated[str, one_of("effect", magic.EFFECTS)]
    source: Annotated[str, one_of("power source", POWER_SOURCES)] | None = None
    cost: Amount | None = None
    upkeep: Amount | None = None
    amount: Positive | None = None
    heal_below: Share | None = None


def mean_effect(dice: Dice) -> float:
    """The mean of a roll that counts as 0 when it is lower. Dice too many to solve are sampled, always alike."""
    try:
        mean = float(np.maximum(dice.distribution.values, 0) @ dice.distribution.chances)
    except TooLarge:
        return float(np.maximum(dice.sample(2000, np.random.SFC64(0)), 0).mean())
    return round(mean, 9)  # the sum's last bits differ between machines, and 7.999... would be floored to 7


def chain_dice(sides: Sequence[int], hooks: Sequence[Hook], bonus: int = 0) -> Dice:
    """A tier whose sides are 0 is left out."""
    written = []
    for tier, die in zip(TIERS, sides, strict=False):
        if not die:
            continue
        text = f"D{die}"
        for hook in hooks:
            if hook.point == "die":
                text = hook.call(die=text, tier=tier)
                with at(f"house rule {hook.rule!r}"):
                    read_fight_dice(text)
        written.append(str(text))
    return read_fight_dice(("+".join(written) or "0") + (f"{bonus:+}" if bonus else ""))


def with_bonus(dice: Dice, bonus: int) -> Dice:
    """The dice with a number added. Where there is nothing to roll, as for no armour, there is no bonus either."""
    if not bonus or dice == NO_DICE:
        return dice
    if plain := _PLAIN_SUM.fullmatch(dice.text):
        total = int(plain[2] or 0) + bonus
        return read_fight_dice(f"{plain[1]}{total:+}" if total else plain[1])
    return read_fight_dice(f"({dice}){bonus:+}")


def bonuses(abilities: Abilities, weapon: Weapon, rules: EldritchRules) -> tuple[int, int]:
    """The weapon's bonuses to harm and to initiative."""
    if rules.bonus_needs_specialization and len(weapon.chain) > 1 and not abilities.die(*weapon.chain[:2]):
        return min(weapon.harm, 0), min(weapon.initiative, 0)
    return weapon.harm, weapon.initiative


@dataclass(frozen=True)
class Arm:
    """Something to attack with: a weapon, or bare dice."""

    name: str
    kind: str
    dice: Dice
    chain: Dice  # without harm
    source: str = ""  # where its dice come from
    is_bare: bool = False
    path: AbilityPath = ()  # of a weapon's chain
    sides: tuple[int, ...] = ()  # of the dice that he has in it
    harm: int = 0


class Armoury:
    """Reads one combatant's attacks, and keeps the dice and the words for each."""

    def __init__(self, abilities: Abilities, rules: EldritchRules, hooks: Sequence[Hook]) -> None:
        self.abilities, self.rules, self.hooks = abilities, rules, hooks
        self.dice: dict[str, Dice] = {}
        self.arms: dict[str, Arm] = {}
        self.kinds: dict[str, str] = {}
        self.words: dict[str, str] = {}
        self.powers: dict[str, Dice] = {}  # by the key that his spells give
        self.has_weapon = False  # whether any of his attacks rolls a weapon's chain
        self.has_bare_dice = False  # whether he rolls dice that are written out, and come from no chain

    def weapon_name(self, written: str) -> str:
        return weapon_called(written, self.rules.weapons, '{ chain = "Melee > Bludgeons", harm = 2 }')

    def weapon(self, name: str) -> Arm:
        weapon = self.rules.weapons[name]
        sides, (harm, _) = self.abilities.chain(weapon.chain), bonuses(self.abilities, weapon, self.rules)
        source = f": {name}, {' > '.join(weapon.chain[: len(sides)]) or 'no dice'}"
        if len(sides) == 1 < len(weapon.chain):
            source += f", no {weapon.chain[1]} specialization"
        dice, chain = chain_dice(sides, self.hooks, harm), chain_dice(sides, self.hooks)
        return Arm(name, weapon.kind, dice, chain, source, path=weapon.chain, sides=tuple(sides), harm=harm)

    def bare_dice(self, written: object, name: str, kind: str) -> Arm:
        with at("attack"):
            dice = read_fight_dice(written)
            if re.search(r"[x×]\s*\d+$", dice.text, re.IGNORECASE):
                hint = "Give `attacks`, or multiply with *."
                raise InputError(f"{dice.text!r} could mean several attacks, or a product.", hint=hint)
            if dice.bounds[1] < 0:
                raise InputError(f"{dice.text!r} is always below 0, so it would have no effect.")
            if self.rules.all_explode and dice.tree.dice:
                dice = read_fight_dice(exploding(dice.text))
        return Arm(name, kind, dice, dice.without_bonus(), is_bare=True)

    def _arm_of(self, entry: EldritchAttack, usual: Arm | None, kind: str) -> Arm:
        if entry.weapon and entry.attack is None:
            return self.weapon(self.weapon_name(entry.weapon))
        if isinstance(entry.attack, str) and not re.search(r"\d|^none$", entry.attack, re.IGNORECASE):
            return self.weapon(self.weapon_name(entry.attack))
        if entry.attack is not None:
            return self.bare_dice(entry.attack, entry.weapon or "", kind)
        if usual is None:
            raise InputError(f"give a weapon ({', '.join(self.rules.weapons)}) or an attack, such as '2D6+1'.")
        return usual

    def _attack(self, entry: Limited, key: str, arm: Arm, needs: str = "", harms: bool = True) -> Attack:
        if harms and (bonus := self.rules.threat_bonus):
            arm = replace(arm, dice=with_bonus(arm.dice, bonus), harm=arm.harm + bonus)
        with at("attack_kind"):
            kind = self.rules.kind(entry.attack_kind or arm.kind)
        pools = (*(pool for pool in POOLS if pool in self.rules.pools_against[kind]), "active")
        reach = kind if kind in (MELEE, AREA) else MISSILE
        attack = limited_attack(entry, key, entry.name or arm.name, reach, Threat(pools, needs), self.rules.library)
        self.dice |= {key: arm.dice, f"{key} chain": arm.chain}
        self.arms[key] = arm
        self.has_weapon |= bool(arm.source)
        self.has_bare_dice |= arm.is_bare and bool(arm.dice.tree.dice)
        self.kinds[key], words = kind, [str(arm.dice)]
        if attack.times > 1:
            words.append(f"×{attack.times}")
        if kind != MELEE:
            words.append(kind)
        self.words[key] = " ".join(words) + limits_in_words(attack) + arm.source
        return attack

    def attacks(self, entries: Sequence[EldritchAttack], usual: Arm | None, held: str | None) -> list[Attack]:
        """Read the attacks of a turn. `held` is the weapon that disarming takes away."""
        attacks = []
        for number, entry in enumerate(entries):
            with at(*(("attacks", str(number + 1)) if entry.model_fields_set - {"times"} else ())):
                arm = self._arm_of(entry, usual, MELEE)
                needs = ARMED if held and (arm is usual or arm.name == held) else ""
                attacks.append(self._attack(entry, attack_key(number), arm, needs))
        return attacks

    def missile_arm(self, written: object) -> tuple[EldritchAttack, Arm]:
        with at("missile_attack"):
            entry = validate(EldritchAttack, written if isinstance(written, dict) else {"attack": written})
            arm = self._arm_of(entry, None, MISSILE)
        kind = entry.attack_kind or (arm.kind if arm.kind != MELEE else MISSILE)
        return entry, replace(arm, name=entry.name or arm.name, kind=kind)

    def missile(self, written: object) -> Attack:
        entry, arm = self.missile_arm(written)
        with at("missile_attack"):
            return from_afar(self._attack(entry, "missile", arm))

    def unarmed(self, times: int) -> Attack:
        """The attack of a disarmed combatant."""
        arm = replace(self.weapon("unarmed"), name="bare hands")
        return self._attack(EldritchAttack.model_construct(times=times), "unarmed", arm, DISARMED)

    def power(self, source: str | None = None) -> Dice:
        """His best chain in that source, or in any. Without one he rolls basic Arcanum."""
        if not self.abilities.die(*ARCANUM):
            raise InputError("a caster needs Arcanum.", "abilities", "Arcanum", syntax="Add it, as in 'Arcanum D6'.")
        sources = [source] if source else POWER_SOURCES
        paths = [path for path, _ in self.abilities.under(*ARCANUM) if path[1] in sources]
        chains = (self.abilities.chain(path) for path in paths or [ARCANUM])
        return max((chain_dice(chain, self.hooks, self.rules.power_bonus) for chain in chains), key=mean_effect)

    def _spell(self, entry: SpellEntry, key: str, best_power: Dice) -> Spell:
        effect, rules = entry.effect, self.rules
        power = self.power(entry.source) if entry.source else best_power
        power_key = "power" if power == best_power else f"{entry.source} power"
        self.powers[power_key] = power
        counts = {
            "upkeep": effect == "influence",
            "amount": effect in magic.BY_AMOUNT,
            "attack_kind": effect == "harm",
            "traits": effect == "harm",
            "heal_below": effect == "restore",
            "targets": effect not in ("influence", "perceive"),
        }
        for name, does in counts.items():
            if getattr(entry, name) not in (None, ()) and not does:
                raise InputError(f"a spell of {effect} does not use `{name}`.", name, hint="Remove it.")
        cost, upkeep, amount = (
            getattr(rules if getattr(entry, name) is None else entry, name) if counts.get(name, True) else 0
            for name in ("cost", "upkeep", "amount")
        )
        arm = Arm(effect, rules.harm_kind if effect == "harm" else MISSILE, power, power)
        attack = self._attack(entry, key, arm, harms=effect == "harm")
        if effect != "harm":
            attack = replace(attack, details=Threat(()))
        elif (entry.targets or 1) > 1:
            attack = replace(attack, reach=AREA)
        share = HALF if entry.heal_below is None else Fraction(entry.heal_below).limit_denominator(500)
        return Spell(effect, cost, upkeep, amount, replace(attack, spell=True), power=power_key, heal_below=share)

    def spells(self, entries: Sequence[SpellEntry]) -> tuple[Dice, tuple[Spell, ...]]:
        """Read the spells, and give the greatest power among them too."""
        spells = []
        power = self.power() if entries else NO_DICE
        with at("spells"):
            for number, entry in enumerate(entries, 1):
                with at(str(number)):
                    spells.append(self._spell(entry, f"spell {number}", power))
            if len({spell.upkeep for spell in spells if spell.effect == "influence"}) > 1:
                raise InputError("one caster's influence spells must have the same upkeep.")
        return max(self.powers.values(), key=mean_effect, default=NO_DICE), tuple(spells)

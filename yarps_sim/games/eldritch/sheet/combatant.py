"""An Eldritch sheet, and what it shows before a fight: strength, and attacks or spells that can never work."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from yarps_sim.base.names import find, fold
from yarps_sim.combat.conduct import MELEE, Attack
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.conduct import can_repeat
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL
from yarps_sim.games.eldritch.combat.kit import ARMED, EldritchKit, Spell
from yarps_sim.games.eldritch.combat.magic import PATIENCE, THROUGH_RESILIENCE
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.abilities import Abilities
from yarps_sim.games.eldritch.sheet.attacks import Arm, chain_dice, mean_effect
from yarps_sim.games.traits.script_analysis import least

USUAL_THREAT = 10  # of the attacks that are to fell him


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
    arms: dict[str, Arm]  # by the key of each attack
    spell_order: tuple[int, ...]  # the places in his list of those that he casts in a fight, his first choice first

    @property
    def opening(self) -> dict[str, int]:
        """The pools at the start of a fight."""
        return self.full | self.start

    @property
    def kit(self) -> EldritchKit:
        kit: EldritchKit = self.conduct.details
        return kit

    @property
    def spells(self) -> tuple[Spell, ...]:
        return self.kit.spells

    @property
    def attack(self) -> Attack:
        """The first attack of a turn."""
        return self.conduct.attacks[0]

    def strength(self, state: str) -> float:
        """The mean threat of a whole turn that he can repeat, in melee or from afar; ARMED or DISARMED."""
        attacks = [*self.conduct.attacks, *filter(None, [self.unarmed])]
        if not self.unarmed:
            state = ARMED
        close = [attack for attack in attacks if attack.details.needs in ("", state)]
        far = [attack for attack in close if attack.reach != MELEE] + list(filter(None, [self.conduct.missile]))
        return max(self.strength_of(list(filter(can_repeat, turn))) for turn in (close, far))

    @cached_property
    def precedence(self) -> tuple[float, ...]:
        pools = sum(self.opening[pool] for pool in EVERY_POOL)
        return -self.strength(ARMED), self.opening["toughness"], mean_effect(self.armour), pools

    @property
    def attacks_needed(self) -> float:
        """About how many usual attacks fell him."""
        through_armour = max(1, USUAL_THREAT - mean_effect(self.armour))
        pools = sum(self.opening[pool] for pool in EVERY_POOL)
        return self.opening["toughness"] / through_armour + (pools / USUAL_THREAT + 0.5)

    @property
    def lasting(self) -> tuple[float, ...]:
        return (round(self.attacks_needed, 9),)

    @property
    def heals(self) -> bool:
        return self.kit.casts("restore")

    def strength_of(self, attacks: Sequence[Attack]) -> float:
        return round(sum(mean_effect(self.numbers.dice[one.key]) * one.times for one in attacks), 9)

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

    @property
    def dies_on_falling(self) -> str:
        return "" if self.death_margin else "A monster dies on going down. To be taken alive it needs a `death_margin`."

    def possible_attacks(self, enemies: Sequence["EldritchSheet"]) -> list[Attack]:
        attacks = [
            *super().possible_attacks(enemies),
            *(spell.attack for spell in self.spells if spell.effect == "harm"),
        ]
        if self.unarmed and any(enemy.kit.disarms for enemy in enemies):
            attacks.append(self.unarmed)
        return attacks

    def why_harmless(self, attack: Attack, victim: "EldritchSheet", meeting: Meeting) -> str:
        """Compare the highest threat with the lowest armour. Pools only delay damage, so they are ignored."""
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
        return ("spell", effect, *attack.tags) if effect in THROUGH_RESILIENCE else ()

    def outclasses(self, ally: "EldritchSheet") -> bool:
        mine, other = (sum(sheet.full[pool] for pool in ("toughness", *EVERY_POOL)) for sheet in (self, ally))
        return mine >= 3 * other

    def warnings(self, name: str, meeting: Meeting) -> Iterator[str]:
        for spell in self.spells:
            if obstacle := _obstacle(self, spell, meeting):
                yield f"{name}'s {spell.attack.name} can never take hold: {obstacle}."
        if self.kit.disarms and not any(enemy.unarmed for enemy in meeting.enemies.values()):
            yield f"{name} can disarm nobody here, since no enemy has a `weapon`."

    def can_conjure(self, meeting: Meeting) -> bool:
        return any(spell.effect == "conjure" for spell in _affordable(self, meeting))


def _affordable(caster: EldritchSheet, meeting: Meeting) -> list[Spell]:
    if "spell_points" in meeting.words:
        return list(caster.spells)
    return [spell for spell in caster.spells if spell.cost <= caster.full["spell_points"]]


def _casts(meeting: Meeting, *effects: str) -> list[tuple[EldritchSheet, Spell]]:
    allies = meeting.allies.values()
    return [(ally, spell) for ally in allies for spell in _affordable(ally, meeting) if spell.effect in effects]


def _castings(caster: EldritchSheet, spell: Spell) -> float:
    return caster.full["spell_points"] // spell.cost if spell.cost else math.inf


def _withstands(enemy: EldritchSheet, power: Dice, meeting: Meeting) -> bool:
    """Whether his Resilience is too much for a spell of that power, whatever the caster's allies do to it."""
    resilience, rules = enemy.opening["resilience"], meeting.rules
    if not meeting.words.isdisjoint(("resilience", "spell_points")):
        return False
    if rules.resilience_mode == "threshold":
        return power.bounds[1] <= resilience
    if not meeting.enemies_are_fresh:
        return False
    casts = [
        (ally.count, _castings(ally, spell), ally.powers[spell.power])
        for ally, spell in _casts(meeting, *THROUGH_RESILIENCE)
    ]
    if sum(count * castings * dice.bounds[1] for count, castings, dice in casts) <= resilience:
        return True
    return rules.casting == "sensible" and all(
        max(dice.bounds[1], min(castings, PATIENCE) * math.floor(mean_effect(dice))) <= resilience
        for _, castings, dice in casts
    )


def _obstacle(caster: EldritchSheet, spell: Spell, meeting: Meeting) -> str:
    if spell not in _affordable(caster, meeting):
        return f"it costs {spell.cost} spell points, and they have {caster.full['spell_points']}"
    if spell.effect == "conjure" and not any(ally.conjured for ally in meeting.allies.values()):
        return "none of their side has conjured = true"
    fighters = sum(ally.count for ally in meeting.allies.values() if not ally.conduct.bystander)
    if spell.effect == "influence" and fighters == 1:
        return "a hold takes all their turns, so they cast it only while an ally stands"
    if spell.effect not in THROUGH_RESILIENCE:
        return ""
    reasons = []
    for enemy in meeting.enemies.values():
        if spell.effect == "banish" and not enemy.conjured:
            continue
        if meeting.is_immune(enemy.conduct, ("spell", spell.effect, *spell.attack.tags)):
            reasons.append("is immune")
        elif _withstands(enemy, caster.powers[spell.power], meeting):
            reasons.append(f"has too much Resilience for their power of {caster.powers[spell.power]}")
        else:
            return ""
    return f"every target {' or '.join(sorted(set(reasons)))}" if reasons else ""

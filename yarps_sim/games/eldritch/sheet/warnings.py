"""Spells that can never take hold, and conjured allies whom nobody calls."""

import math
from collections.abc import Iterator
from typing import Protocol

from yarps_sim.combat.plan import Conduct
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.eldritch.combat.kit import Spell
from yarps_sim.games.eldritch.combat.magic import PATIENCE, THROUGH_RESILIENCE
from yarps_sim.games.eldritch.sheet.attacks import mean_effect


class Combatant(Protocol):
    @property
    def conduct(self) -> Conduct: ...
    @property
    def count(self) -> int: ...
    @property
    def spells(self) -> tuple[Spell, ...]: ...
    @property
    def powers(self) -> dict[str, Dice]: ...
    @property
    def full(self) -> dict[str, int]: ...
    @property
    def start(self) -> dict[str, int]: ...


def _affordable(caster: Combatant, meeting: Meeting) -> list[Spell]:
    if "spell_points" in meeting.words:
        return list(caster.spells)
    return [spell for spell in caster.spells if spell.cost <= caster.full["spell_points"]]


def _casts(meeting: Meeting, *effects: str) -> list[tuple[Combatant, Spell]]:
    allies = meeting.allies.values()
    return [(ally, spell) for ally in allies for spell in _affordable(ally, meeting) if spell.effect in effects]


def _castings(caster: Combatant, spell: Spell) -> float:
    return caster.full["spell_points"] // spell.cost if spell.cost else math.inf


def _withstands(enemy: Combatant, power: Dice, meeting: Meeting) -> bool:
    """Whether his Resilience is too much for a spell of that power, whatever the caster's allies do to it."""
    resilience, rules = (enemy.full | enemy.start)["resilience"], meeting.rules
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


def _obstacle(caster: Combatant, spell: Spell, meeting: Meeting) -> str:
    if spell not in _affordable(caster, meeting):
        return f"it costs {spell.cost} spell points, and he has {caster.full['spell_points']}"
    if spell.effect == "conjure" and not any(ally.conjured for ally in meeting.allies.values()):
        return "none of his side has conjured = true"
    if spell.effect == "influence" and sum(ally.count for ally in meeting.allies.values()) == 1:
        return "a hold takes all his turns, so he casts it only while an ally stands"
    if spell.effect not in THROUGH_RESILIENCE:
        return ""
    reasons = []
    for enemy in meeting.enemies.values():
        if spell.effect == "banish" and not enemy.conjured:
            continue
        if meeting.is_immune(enemy.conduct, ("spell", spell.effect, *spell.attack.tags)):
            reasons.append("is immune")
        elif _withstands(enemy, caster.powers[spell.power], meeting):
            reasons.append(f"has too much Resilience for his power of {caster.powers[spell.power]}")
        else:
            return ""
    return f"every target {' or '.join(sorted(set(reasons)))}" if reasons else ""


def of_magic(name: str, own: Combatant, meeting: Meeting) -> Iterator[str]:
    for spell in own.spells:
        if obstacle := _obstacle(own, spell, meeting):
            yield f"{name}'s {spell.attack.name} can never take hold: {obstacle}."
    if own.conduct.conjured and not _casts(meeting, "conjure"):
        yield f"{name} never joins the fight: he is conjured, and nobody on his side can cast a spell of conjure."

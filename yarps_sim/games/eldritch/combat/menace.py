"""An enemy's menace: the threat that he makes in a turn, divided by the attacks needed to fell him."""

from yarps_sim.combat.plan import AREA, Attack
from yarps_sim.games.api.conduct import repeatable_turns
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL
from yarps_sim.games.eldritch.sheet.attacks import mean_effect
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet

USUAL_THREAT = 10  # of the attacks that are to fell him
USUALLY_STOPPED = 2  # of each of his own
USUALLY_CAUGHT = 3  # by an area


def _threat_of(sheet: EldritchSheet, attack: Attack) -> float:
    caught = min(attack.targets or USUALLY_CAUGHT, USUALLY_CAUGHT) if attack.reach == AREA else 1
    return max(0, mean_effect(sheet.numbers.dice[attack.key]) - USUALLY_STOPPED) * attack.times * caught


def menace(sheet: EldritchSheet) -> float:
    threat = max(sum(_threat_of(sheet, attack) for attack in turn) for turn in repeatable_turns(sheet.conduct))
    if sheet.spells:
        threat = max(threat, mean_effect(sheet.power) - USUALLY_STOPPED)
    attacks_needed = sheet.opening["toughness"] / max(1, USUAL_THREAT - mean_effect(sheet.armour))
    attacks_needed += sum(sheet.opening[pool] for pool in EVERY_POOL) / USUAL_THREAT + 0.5
    return threat / attacks_needed

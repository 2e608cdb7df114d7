"""An enemy's menace: the threat that he makes in a turn, divided by the attacks needed to fell him."""

from yarps_sim.combat.conduct import AREA, Attack
from yarps_sim.games.api.conduct import repeatable_turns
from yarps_sim.games.eldritch.sheet.attacks import mean_effect
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet

USUALLY_STOPPED = 2  # of each of his own
USUALLY_CAUGHT = 3  # by an area


def _threat_of(sheet: EldritchSheet, attack: Attack) -> float:
    caught = min(attack.targets or USUALLY_CAUGHT, USUALLY_CAUGHT) if attack.reach == AREA else 1
    return max(0, mean_effect(sheet.numbers.dice[attack.key]) - USUALLY_STOPPED) * attack.times * caught


def menace(sheet: EldritchSheet) -> float:
    threat = max(sum(_threat_of(sheet, attack) for attack in turn) for turn in repeatable_turns(sheet.conduct))
    if sheet.spells:
        threat = max(threat, mean_effect(sheet.power) - USUALLY_STOPPED)
    return threat / sheet.attacks_needed

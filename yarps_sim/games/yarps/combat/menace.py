"""How much a sensible attacker wants an enemy down: how dangerous the enemy is, and how easily he is felled."""

from collections.abc import Callable, Sequence
from functools import cache

from yarps_sim.combat.conduct import Attack
from yarps_sim.games.api.conduct import repeatable_turns
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.games.yarps.sheet.combatant import YarpsSheet

LEAST_THREAT = 0.01  # so that among the harmless, the easiest to fell comes first


def menaces(
    attackers: Sequence[YarpsSheet], enemies: Sequence[YarpsSheet], rules: YarpsRules
) -> Callable[[YarpsSheet], list[float]]:
    """Give a function from an attacker to each enemy's menace."""
    chance_at = cache(rules.resolution_table.chance)

    def chance_to_hit(attacker: YarpsSheet, attack: Attack, defender: YarpsSheet) -> float:
        margin = rules.clamped(attacker.attack + attack.details.steps) - defender.guard
        has_edge = rules.part_way == "edge" and attacker.attack_skills[attack.key].has_edge_over(defender.guard_skill)
        return chance_at(margin, has_edge)

    # One who comes late, or never, must not change whom his allies go for before he is there.
    present = [ally for ally in attackers if not (ally.conduct.comes_late or ally.conjured)] or attackers
    heads = sum(ally.count for ally in present)

    def mean_hits(enemy: YarpsSheet, attack: Attack) -> float:
        return attack.times * sum(ally.count * chance_to_hit(enemy, attack, ally) for ally in present) / heads

    def worth_of_a_hit(enemy: YarpsSheet) -> float:
        turns = repeatable_turns(enemy.conduct)
        threat = LEAST_THREAT + max(sum(mean_hits(enemy, attack) for attack in turn) for turn in turns)
        return threat**2 / (enemy.hits_to_down - enemy.hits)

    worths = [worth_of_a_hit(enemy) for enemy in enemies]

    def for_attacker(attacker: YarpsSheet) -> list[float]:
        close, far = repeatable_turns(attacker.conduct)
        attacks = (
            (far if attacker.conduct.back or attacker.conduct.archer else [])
            or close
            or far
            or attacker.conduct.attacks
        )
        return [
            worth * max(chance_to_hit(attacker, attack, enemy) for attack in attacks)
            for enemy, worth in zip(enemies, worths, strict=True)
        ]

    return for_attacker

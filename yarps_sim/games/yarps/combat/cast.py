"""Turning sheets into one encounter's conducts and numbers, leaving out what cannot affect it."""

from collections.abc import Sequence
from dataclasses import replace

from yarps_sim.base.errors import at
from yarps_sim.base.names import get
from yarps_sim.combat.conduct import Attack, Conduct
from yarps_sim.combat.shape import PARTY, Numbers
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.games.api.occasion import Occasion, RestEntry
from yarps_sim.games.api.validation import Regained, Switch, validate
from yarps_sim.games.yarps.combat.mechanics import SUPERB, Stroke, YarpsMechanics
from yarps_sim.games.yarps.ranks import RANKS
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.games.yarps.sheet.combatant import YarpsSheet

YarpsSide = Sequence[tuple[str, YarpsSheet]]


class YarpsRest(RestEntry):
    hits: Regained = NO_DICE
    badly_hurt: Switch = False  # whether it is long enough for the badly hurt and the untended to return


def mechanics(sides: Sequence[YarpsSide], rules: YarpsRules, occasion: Occasion) -> YarpsMechanics:
    sheets = [[sheet for _, sheet in side] for side in sides]
    everyone = sheets[0] + sheets[1]
    wounds = sorted(rules.wounds or [], key=lambda row: row.hits)
    if occasion.is_plain and all(sheet.hits_to_down == 1 for sheet in everyone):
        wounds = []
    table, clamp = rules.resolution_table, rules.clamp_attack
    if occasion.is_plain and not (wounds or occasion.checks):
        attacks = [{step for sheet in side for step in sheet.attack_steps} for side in sheets]
        clamp = clamp and any(not 0 <= step <= SUPERB for step in attacks[0] | attacks[1])
        if clamp:
            attacks = [{min(max(step, 0), SUPERB) for step in side} for side in attacks]
        margins = {step - enemy.guard for side in (0, 1) for step in attacks[side] for enemy in sheets[1 - side]}
        healths = {step for sheet in everyone for step in (sheet.health, max(sheet.health, _medicine(sheet, rules)))}
        healths |= {_medicine(sheet, rules) for sheet in everyone} - {0}
        table = table.only_at(margins | {step - rules.health_check for step in healths})
    with at("rest"):
        rest = validate(YarpsRest, occasion.rest) if occasion.rest else None
    cleared, mends = (rest.hits, rest.badly_hurt) if rest else (NO_DICE, False)
    rows = tuple((row.hits, row.attack, row.guard) for row in wounds)
    return YarpsMechanics(table, clamp, rules.first_aid, rows, cleared, rules.health_check, mends)


def _medicine(sheet: YarpsSheet, rules: YarpsRules) -> int:
    return int(get(sheet.scores, "Medicine", 0)) if rules.medicine_helps else 0


def parts(
    side: int, sides: Sequence[YarpsSide], rules: YarpsRules, occasion: Occasion
) -> list[tuple[Conduct, Numbers]]:
    edge_counts = rules.part_way == "edge" and not rules.resolution

    def with_edges(sheet: YarpsSheet, attack: Attack) -> Attack:
        skill = sheet.attack_skills[attack.key]
        weaker = frozenset(
            key for key, enemy in sides[1 - side] if edge_counts and skill.has_edge_over(enemy.guard_skill)
        )
        return replace(attack, details=Stroke(attack.details.steps, weaker))

    found = []
    for _, sheet in sides[side]:
        conduct = replace(
            sheet.conduct,
            attacks=tuple(with_edges(sheet, attack) for attack in sheet.conduct.attacks),
            missile=sheet.conduct.missile and with_edges(sheet, sheet.conduct.missile),
        )
        stats = sheet.numbers.stats | {"medicine": _medicine(sheet, rules)}
        for check in occasion.checks if side == PARTY else ():
            with at(check.key, "check"):
                rank = sheet.ability(check.ability, occasion.party, rules, ())
            stats[f"{check.name} skill"] = RANKS.index(rank)
        found.append((conduct, Numbers(stats, {})))
    return found

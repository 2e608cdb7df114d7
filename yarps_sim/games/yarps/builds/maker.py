"""Made-up YARPS heroes and foes."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random

from yarps_sim.base.names import Table, get
from yarps_sim.games.api.maker import DAY, DUEL, HORDE, HORDE_SIZE, Ability, Advance, Foe, Maker, Role
from yarps_sim.games.api.validation import read_whole
from yarps_sim.games.yarps.builds.purchases import skill_prices, with_skill
from yarps_sim.games.yarps.ranks import ATTRIBUTES, FAIR, RANKS
from yarps_sim.games.yarps.rules import COMBAT_SKILL, YarpsRules
from yarps_sim.games.yarps.sheet.reading import read_sheet

WAVES = 4  # of a horde, a round apart. All at once, any foes who could hit at all would overrun the party


def _role(weapon: str, armours: Sequence[str], *favours: str, line: str = "front") -> Role:
    entry = {"weapon": weapon, "combat_skill": "Fair", "line": line}
    return Role(entry, (COMBAT_SKILL, *favours), (tuple({"armour": name} for name in armours),))


ROLES = {
    "swordsman": _role("sword", ("normal", "full")),
    "spearman": _role("spear", ("light", "normal")),
    "knife fighter": _role("small", ("light", "normal"), "Speed"),
    "knight": _role("sword", ("heavy",), "Health"),
    "archer": _role("bow", ("none", "light"), "Speed", line="back"),
}


def _foe(rank: int, dice: Random, count: int = 1) -> Table:
    return {
        "count": count,
        "combat_skill": RANKS[min(max(rank, 0), len(RANKS) - 1)],
        "weapon": dice.choice(("sword", "spear")),
        "armour": dice.choice(("light", "normal", "full")),
        "attributes": {"Speed": dice.choice(("Mediocre", "Fair", "Great"))},
    }


class YarpsMaker(Maker):
    budgets = (15, 30, 50)
    roles = ROLES
    oppositions = (DUEL, "mobs", "bosses", "archers", HORDE, DAY)
    fights = 80  # they differ more than in a game with finer steps
    standard_foe = ("bandit", {"combat_skill": "Fair", "weapon": "sword", "armour": "light"})  # as in the bestiary
    reach = 16
    edge = 2  # one notch often changes no chance at all

    def abilities(self, entry: Table, rules: YarpsRules) -> list[Ability]:
        sheet = read_sheet(entry, rules)
        prices = skill_prices(sheet, rules)
        steps = tuple(
            Advance(RANKS[rank], prices[rank], with_skill(sheet.combat_skill, prices, rank))
            for rank in range(1, len(RANKS))
        )
        found = [Ability(COMBAT_SKILL, steps, ("costs", "each", COMBAT_SKILL), (0,), held=sheet.skill)]
        for name in ATTRIBUTES:
            prices, first = rules.prices("attribute", name), FAIR + 1
            steps = tuple(
                Advance(rank, price, {"attributes": {name: rank}})
                for rank, price in zip(RANKS[first:], prices[first:], strict=True)
            )
            held = bisect_right(prices[first:], sheet.attributes[name])
            found.append(Ability(name, steps, ("costs", "each", name), tuple(prices[:first]), held=held))
        return found

    def foes(self, opposition: str, heroes: int, points: int, rules: YarpsRules, dice: Random) -> dict[str, Table]:
        rank = rules.step("skill", points // 2, COMBAT_SKILL)  # a hero's, as a rule
        if opposition == "mobs":  # in several groups, so that `harder` has small notches
            sizes = {"Bandit": heroes - 1, "Outlaw": 2, "Brigand": 2}
            return {name: _foe(rank - 1, dice, count) for name, count in sizes.items()}
        if opposition == HORDE:
            peasant = _foe(rank - 2, dice, HORDE_SIZE // WAVES) | {"weapon": "spear", "armour": "none"}
            return {f"Wave {wave}": peasant | {"arrives": wave} for wave in range(1, WAVES + 1)}
        if opposition == "bosses":
            return {"Boss": _foe(rank + 1, dice) | {"hits_to_down": heroes}, "Retainer": _foe(rank - 1, dice)}
        if opposition == "archers":
            archer = _foe(rank, dice, heroes - 1) | {"weapon": "bow", "armour": "light", "line": "back"}
            return {"Guard": _foe(rank - 1, dice, 2), "Archer": archer}
        return super().foes(opposition, heroes, points, rules, dice)

    def day(self, heroes: int, points: int, rules: YarpsRules, dice: Random) -> dict[str, dict[str, Table]]:
        rank = rules.step("skill", points // 2, COMBAT_SKILL)
        return {
            "Mob": {"Bandit": _foe(rank - 1, dice, heroes + 1)},
            "Archers": {"Archer": _foe(rank, dice, heroes - 1) | {"weapon": "bow", "armour": "light"}},
            "Boss": {"Boss": _foe(rank + 1, dice) | {"hits_to_down": heroes - 1}},
        }

    def harder(self, foes: Sequence[Foe], notches: int) -> list[Table]:
        """Each notch changes one group's attack or guard by a step, since a step for all is too large."""
        changes: list[Table] = [{} for _ in foes]
        for notch in range(abs(notches) if foes else 0):
            turn, group = divmod(notch, len(foes))
            key = "guard_modifier" if turn % 2 else "attack_modifier"
            before = changes[group].get(key, read_whole(get(foes[group].entry, key, 0), -100, 100))
            changes[group][key] = before + (1 if notches > 0 else -1)
        return changes

    def harder_in_words(self, notches: int) -> str:
        return f"{notches:+} in all to the foes' attack and guard"

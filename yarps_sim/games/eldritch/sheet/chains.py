"""What Sacrifice and the split attack leave of a combatant's chains."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from yarps_sim.base.names import fold
from yarps_sim.combat.conduct import AREA, Conduct
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.conduct import can_repeat
from yarps_sim.games.eldritch.sheet.abilities import AbilityPath
from yarps_sim.games.eldritch.sheet.attacks import Arm, chain_dice


def basic_die(arm: Arm) -> int:
    """The sides of the first die of a chain, or of dice that are written out. It is 0 if there is none."""
    if arm.sides:
        return arm.sides[0]
    written = re.search(r"d(\d+)", arm.dice.text, re.IGNORECASE)
    return int(written[1]) if written else 0


def spare_dice(usual: Arm) -> list[tuple[AbilityPath, int]]:
    """The abilities that he can give up, with their sides: his Melee mastery first, and then his specialization."""
    if not usual.sides or fold(usual.path[0]) != "melee":
        return []
    return [(usual.path[: tier + 1], usual.sides[tier]) for tier in range(len(usual.sides) - 1, 0, -1)]


def after_sacrifices(arms: Mapping[str, Arm], count: int, hooks: Sequence[Hook]) -> dict[str, Dice]:
    """His dice that lose something once he has given up so many, by the names that they had."""
    lost = [path for path, _ in spare_dice(arms["attack"])[:count]]
    changed: dict[str, Dice] = {}
    for key, arm in arms.items():
        sides = tuple(0 if arm.path[: tier + 1] in lost else die for tier, die in enumerate(arm.sides))
        if sides != arm.sides:
            changed |= {key: chain_dice(sides, hooks, arm.harm), f"{key} chain": chain_dice(sides, hooks)}
    return changed


def can_split(conduct: Conduct, usual: Arm) -> bool:
    """Whether his turn is one attack on one enemy, with a chain of several dice."""
    first, *others = conduct.attacks
    is_single = first.times == 1 and not any(attack.times and not attack.instead for attack in others)
    return is_single and can_repeat(first) and first.reach != AREA and len(usual.sides) > 1


def split_dice(usual: Arm, hooks: Sequence[Hook]) -> list[Dice]:
    """Each die of the chain, with the whole bonus."""
    return [chain_dice([0] * tier + [die], hooks, usual.harm) for tier, die in enumerate(usual.sides)]


def skipping_options(traits: Iterable[Trait], conduct: Conduct, usual: Arm) -> Iterator[str]:
    """Warnings of the options that he has a trait for, and can never take."""
    for trait in traits:
        called = {name for _, script in trait.scripts for name in script.called}
        if "sacrifice" in called and not spare_dice(usual):
            yield f"`{trait.name}` skips {{}}, whose first attack has no Melee specialization to give up."
        if "split_attack" in called and not can_split(conduct, usual):
            yield f"`{trait.name}` skips {{}}: it needs a turn of one attack, with a chain of two dice or more."

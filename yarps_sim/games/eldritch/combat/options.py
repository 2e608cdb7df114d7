"""Two options of a hero that change his chain: Sacrifice, and the split attack. Scripts say when he takes them."""

from collections.abc import Callable
from dataclasses import replace

from yarps_sim.combat.conduct import Attack
from yarps_sim.combat.mechanics import Scene
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, equals, minimum, negation, where

MOST_SACRIFICED = 2  # a mastery and a specialization
MOST_DICE = 3  # of a chain
SACRIFICED = "sacrificed"  # a stat: how many dice he has given up
DICE_TO_SPLIT = "dice to split"  # a stat: those of his usual attack, or 0 if he cannot split it


def spare_die(number: int) -> str:
    """A stat: the sides of the die that he would give up after so many others, or 0."""
    return f"spare die {number}"


def without(name: str, sacrificed: int) -> str:
    """The name of what is left of some dice, once he has given up so many."""
    return f"{name} less {sacrificed}" if sacrificed else name


def one_die(number: int) -> str:
    """The name of one die of his chain, counted from 1, with the whole bonus."""
    return f"die {number}"


def dice_of(attack: Attack) -> str:
    return one_die(attack.details.die) if attack.details.die else attack.key


def with_what_is_left(scene: Scene, who: Who, name: str, use: Callable[[str], Number]) -> Number:
    """Calls `use` with the name of his dice as his sacrifices have left them, and gives its result."""
    if "sacrifice" not in scene.mentioned:
        return use(name)
    result = scene.stage.variable(0)
    for count in range(1 + MOST_SACRIFICED):
        with scene.when(equals(who[SACRIFICED], count)):
            if not scene.stage.is_unreachable:
                result.set(use(without(name, count)))
    return result.value


def sacrifice(scene: Scene, me: Who, announce: Callable[..., None]) -> None:
    """He gives up the last die of his weapon's chain, and gains its sides in Weaponry."""
    given_up = me[SACRIFICED]
    sides: Number = 0
    for number in range(MOST_SACRIFICED):
        sides = where(equals(given_up, number), me[spare_die(number)], sides)
    with me.if_standing((sides > 0) & negation(me["disarmed"] | scene.is_helpless(me))):
        weaponry = me["weaponry"] + sides
        announce(sides=sides, weaponry=weaponry)
        me.set("weaponry", weaponry)
        me.set(SACRIFICED, minimum(given_up + 1, MOST_SACRIFICED))


def split_attack(scene: Scene, me: Who, announce: Callable[..., None]) -> None:
    """In place of his action, each die of his chain attacks a different enemy. He needs one in reach for each."""
    stage, attack, enemies = scene.stage, me.conduct.attacks[0], 1 - me.side
    dice = me[DICE_TO_SPLIT] - me[SACRIFICED]
    picked: list[tuple[Who, Number]] = []

    def is_open(who: Who) -> Number:
        in_reach = scene.in_reach_of(me, attack)
        valid = in_reach(who) if in_reach else who.standing
        for earlier, was_found in picked:
            valid = valid & negation(who.same_as(earlier) & was_found)
        return valid

    is_free = negation(scene.turn_ended.value | scene.is_helpless(me))
    with me.if_standing(is_free & (dice > 1) & (stage.count(enemies, is_open) >= dice) & scene.can_use(me, attack)):
        if stage.is_unreachable:
            return
        announce(dice=dice)
        scene.turn_ended.set(1)
        for number in range(1, 1 + MOST_DICE):
            with stage.about(f"/{one_die(number)}"):
                target, found = scene.pick(enemies, me.conduct.target_for(attack), is_open)
                picked.append((target, found))
                with me.if_standing(found & (dice >= number) & negation(scene.is_helpless(me))):
                    scene.attack(me, replace(attack, details=replace(attack.details, die=number)), target)

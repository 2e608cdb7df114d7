"""The effects of spells: whom each can be cast on, what it does, and which spell a caster chooses."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from yarps_sim.combat.conduct import AREA, Target
from yarps_sim.combat.mechanics import Scene, Test
from yarps_sim.combat.scene.picking import is_in_sight, is_standing
from yarps_sim.combat.stage import Who
from yarps_sim.games.eldritch.combat.kit import (
    HALF,
    HEALINGS,
    QUARTERS,
    EldritchKit,
    Spell,
    amount_stat,
    cost_stat,
    crowd_stat,
    healing_stat,
    rank_stat,
)
from yarps_sim.tracing.values import Number, bounds, divide, equals, is_always, maximum, minimum, negation, truth, where

EFFECTS = {
    "harm": "An attack whose threat is the power",
    "influence": "Through Resilience: the enemy is held, while the caster spends turns and upkeep",
    "curse": "Through Resilience: the enemy's threat is lower by the amount",
    "transmute": "Through Resilience: the enemy's armour no longer counts",
    "conjure": "A conjured ally joins as the next round begins",
    "banish": "Through Resilience: a conjured enemy leaves",
    "augment": "An ally's threat is higher by the amount",
    "fortify": "An ally's armour roll is higher by the amount",
    "protect": "An ally adds the power to Deflect",
    "restore": "An ally under half Toughness, or under `heal_below`, regains the power",
    "obscure": "Threat against an ally is lower by the amount",
    "perceive": "Ends obscure on all enemies",
    "travel": "An ally under half Toughness leaves the fight",
}
THROUGH_RESILIENCE = ("influence", "curse", "transmute", "banish")
ON_ENEMIES = ("harm", "perceive", *THROUGH_RESILIENCE)
BY_AMOUNT = ("curse", "augment", "fortify", "obscure")  # the stat of that name holds the amount
HOLDS_AS, HELD_AS = "holds as", "held as"  # stats of a fight in progress: a number that a caster and his victim share
MOST_HEALINGS = 40  # by one caster between two encounters
PATIENCE = 3  # the most castings that a sensible caster spends on wearing down one Resilience


@dataclass(frozen=True)
class Magic:
    """The rulings on magic."""

    resilience_wears: bool = False
    sensible: bool = False


def kit_of(who: Who) -> EldritchKit:
    kit: EldritchKit = who.conduct.details
    return kit


def _cost(me: Who, spell: Spell) -> Number:
    return me[cost_stat(spell.attack.key)]


def _victim(caster: Who) -> Who:
    """The enemy whom a caster holds. The caster's stat `holding` is that enemy's place plus 1."""
    side = 1 - caster.side
    size = caster.stage.shape.size(side)
    return Who(caster.stage, side, minimum(maximum(caster["holding"] - 1, 0), size - 1), tuple(range(size)))


def release(scene: Scene, caster: Who) -> None:
    """End the caster's hold, if there is one."""
    if any(cohort.conduct.details.casts("influence") for cohort in caster.cohorts):
        with scene.when(caster["holding"]):
            _victim(caster).set("held", 0)
            caster.set("holding", 0)
            scene.stage.tell("release", caster)


def resume_holds(scene: Scene) -> None:
    """A victim is found by his number, since his place depends on the batch."""
    stage = scene.stage
    for me in stage.members_who(stage.shape.every_group, lambda conduct: conduct.details.casts("influence")):
        with me.if_standing(truth(me[HOLDS_AS]) & negation(scene.is_helpless(me))):
            if not stage.is_unreachable:
                enemies = stage.everyone(1 - me.side)
                me.set(
                    "holding", stage.across(enemies.side, equals(enemies[HELD_AS], me[HOLDS_AS]) * (enemies.place + 1))
                )
                _victim(me).set("held", 1)


def _has_free_ally(scene: Scene, me: Who) -> Number:
    """Whether someone besides the caster stands on his side, and can fight."""

    def can_fight(who: Who) -> Number:
        return who.standing & negation(who["held"]) & who.by_conduct(lambda conduct: not conduct.bystander)

    return scene.stage.count(me.side, can_fight) > 1


def is_badly_hurt(who: Who, share: Fraction = HALF) -> Number:
    """Whether he is under that share of his full Toughness."""
    full, spared = who["full_toughness"], 1 - share
    return who["toughness"] < full - divide(full * spared.numerator, spared.denominator)


def _needs_healing(who: Who, me: Who, spell: Spell) -> Number:
    as_written, point = is_badly_hurt(who, spell.heal_below), me[healing_stat(spell.attack.key)]
    if is_always(point, 0):
        return as_written
    return where(point, who["toughness"] * QUARTERS < who["full_toughness"] * point, as_written)


def _would_change(scene: Scene, me: Who, spell: Spell) -> Test:
    effect = spell.effect
    tests: dict[str, Callable[[Who], Number]] = {
        "influence": lambda who: negation(who["held"]) & _has_free_ally(scene, me),
        "transmute": lambda who: (who["armoured"] | who["fortify"]) & negation(who["transmute"]),
        "banish": lambda who: who.by_conduct(lambda conduct: conduct.conjured),
        "perceive": lambda who: who["obscure"],
        "fortify": lambda who: negation(who["fortify"] | who["transmute"]),
        "protect": lambda who: negation(who["protect"] | who["monster"]),
        "travel": is_badly_hurt,
    }
    if effect == "conjure":
        return scene.can_be_summoned
    if effect == "restore":
        return lambda who: scene.can_be_healed(who) & _needs_healing(who, me, spell)
    test = tests.get(effect, lambda who: negation(who[effect]))
    can_be_picked = is_in_sight if effect in THROUGH_RESILIENCE else is_standing
    return lambda who: can_be_picked(who) & test(who)


def _valid(scene: Scene, me: Who, spell: Spell, magic: Magic) -> Test:
    """The test for a spell's targets. A sensible caster skips those whose Resilience would last too long."""
    would_change = _would_change(scene, me, spell)
    if not (magic.sensible and spell.effect in THROUGH_RESILIENCE):
        return would_change
    reach = me[f"most {spell.power}"]
    if magic.resilience_wears:
        cost = _cost(me, spell)
        castings = where(cost, minimum(divide(me["spell_points"], maximum(cost, 1)), PATIENCE), PATIENCE)
        reach = maximum(reach, castings * me[f"usual {spell.power}"])
    return lambda who: would_change(who) & (who["resilience"] < reach)


def _most_caught(spell: Spell) -> int:
    if spell.attack.targets:
        return spell.attack.targets
    return 10**6 if spell.attack.reach == AREA else 1


def _is_ready(scene: Scene, me: Who, spell: Spell) -> Number:
    key = spell.attack.key
    is_crowded = 1 if is_always(crowd := me[crowd_stat(key)], 0) else scene.stage.heads(1 - me.side) >= crowd
    return truth(me[rank_stat(key)]) & is_crowded & scene.can_use(me, spell.attack)


def _has_cheaper(scene: Scene, me: Who, spell: Spell, candidates: Number) -> Number:
    """Whether another of his spells would do as well here, for less."""
    cheaper: Number = 0
    for other in (kit_of(me).spells[number] for number in spell.outdone_by):
        catches_as_many = minimum(candidates, _most_caught(spell)) <= _most_caught(other)
        cheaper = cheaper | (catches_as_many & _is_ready(scene, me, other))
    return cheaper


def _take_effect(scene: Scene, me: Who, target: Who, spell: Spell, power: Number) -> None:
    effect, amount = spell.effect, power if spell.effect == "protect" else me[amount_stat(spell.attack.key)]
    if effect == "restore":
        before = target["toughness"]
        scene.heal(target, power, lambda gain: scene.stage.tell(effect, me, target, amount=gain, left=before + gain))
        return
    scene.stage.tell(effect, me, target, amount=amount)
    if effect in BY_AMOUNT:
        target.set(effect, amount)
    elif effect == "influence":
        holds = me.standing & negation(scene.is_helpless(me))  # a script that met the spell may have stopped him
        me.set("holding", (target.place + 1) * holds)
        target.set("held", holds)
        release(scene, target)
    elif effect == "transmute":
        target.set("transmute", 1)
        target.set("fortify", 0)
    elif effect == "protect":
        target.set("protect", 1)
        target.set("deflect", target["deflect"] + power)
    elif effect == "conjure":
        target.set("called", 1)
    else:  # banish and travel
        scene.leave(target)


def _cast(scene: Scene, me: Who, spell: Spell, side: int, valid: Test, magic: Magic) -> None:
    stage, effect = scene.stage, spell.effect
    if effect == "perceive":
        stage.everyone(side).set("obscure", 0)
        stage.tell(effect, me)
        return
    tactic: Target = ("first",) if effect == "conjure" else ("weakest",)
    if effect in ON_ENEMIES:
        tactic = me.conduct.target_for(spell.attack)
    power = me.roll(spell.power, "threat")
    for target in scene.several(side, tactic, valid, spell.attack.targets or 1):
        takes_hold = stage.variable(1)
        if effect in THROUGH_RESILIENCE:
            resilience = target["resilience"]
            stage.tell("resist", me, target, power=power, resilience=resilience)
            if magic.resilience_wears:
                target.lower("resilience", power)
            takes_hold.set(power > resilience)
            with stage.when(takes_hold.value):
                takes_hold.set(scene.takes_hold(me, target, ("spell", effect, *spell.attack.tags)))
        with stage.when(takes_hold.value):
            _take_effect(scene, me, target, spell, power)


def _keeps_up_hold(scene: Scene, me: Who) -> Number:
    upkeep = next(spell.upkeep for spell in kit_of(me).spells if spell.effect == "influence")
    keeps = me["holding"] & _victim(me).standing & (me["spell_points"] >= upkeep) & _has_free_ally(scene, me)
    with scene.when(keeps):
        me.lower("spell_points", upkeep)
        scene.stage.tell("maintain", me, points=me["spell_points"])
    with scene.when(negation(keeps)):
        release(scene, me)
    return keeps


def _side_of_targets(me: Who, spell: Spell) -> int:
    return me.side ^ (spell.effect in ON_ENEMIES)


@contextmanager
def _if_worth_casting(scene: Scene, me: Who, spell: Spell, magic: Magic, is_open: Number) -> Iterator[None]:
    """A block that counts where `is_open` holds, and he can and should cast the spell."""
    stage, side = scene.stage, _side_of_targets(me, spell)
    with stage.when(is_open & (me["spell_points"] >= _cost(me, spell))), stage.about(f"/{spell.attack.key}"):
        is_worth_it: Number = 0
        if not stage.is_unreachable:
            valid = _valid(scene, me, spell, magic)
            candidates = scene.count_in_sight(side) if spell.effect == "harm" else stage.count(side, valid)
            able = (candidates > 0) & _is_ready(scene, me, spell)
            is_worth_it = able & negation(_has_cheaper(scene, me, spell, candidates))
        with stage.when(is_worth_it):
            yield


def _spend_turn_on(scene: Scene, me: Who, spell: Spell, magic: Magic) -> None:
    if scene.stage.is_unreachable:
        return
    valid = _valid(scene, me, spell, magic)  # before he pays, since it looks at his points
    me.lower("spell_points", _cost(me, spell))
    scene.stage.tell("cast", me, spell=spell.attack.name, points=me["spell_points"])
    if spell.effect == "harm":
        scene.attack(me, spell.attack)
    else:
        _cast(scene, me, spell, _side_of_targets(me, spell), valid, magic)


def cast(scene: Scene, me: Who, magic: Magic) -> Number:
    """Keeps up a hold, or casts the first spell of his order that he can and should. Gives whether he did either."""
    stage, kit = scene.stage, kit_of(me)
    acted = stage.variable(_keeps_up_hold(scene, me) if kit.casts("influence") else 0)
    ranks = [(me[rank_stat(spell.attack.key)], spell) for spell in kit.spells]
    if all(isinstance(rank, int) for rank, _ in ranks):
        for rank, spell in sorted(ranks, key=lambda pair: -pair[0]):
            with _if_worth_casting(scene, me, spell, magic, truth(rank) & negation(acted.value)):
                acted.set(1)
                _spend_turn_on(scene, me, spell, magic)
        return acted.value
    # The order differs from fight to fight, so he weighs every spell before he casts any.
    best = stage.variable(0)
    for rank, spell in ranks:
        with _if_worth_casting(scene, me, spell, magic, (rank > best.value) & negation(acted.value)):
            best.set(rank)
    for rank, spell in ranks:
        with stage.when(equals(rank, best.value) & truth(rank)), stage.about(f"/{spell.attack.key}"):
            _spend_turn_on(scene, me, spell, magic)
    return acted.value | truth(best.value)


def heal_between(scene: Scene, who: Who) -> None:
    for cohort in who.cohorts:
        if cohort.conduct.details.cheapest_healing is not None:
            with who.as_one_of([cohort]) as healer:
                _heal_allies(scene, healer)


def _heal_allies(scene: Scene, me: Who) -> None:
    """Before the next encounter he restores the weakest, while anyone is badly hurt or could use a whole casting."""
    stage, kit = scene.stage, kit_of(me)
    assert kit.cheapest_healing is not None
    spell, healings = kit.spells[kit.cheapest_healing], me[HEALINGS]
    cost = _cost(me, spell)

    def needs_it(who: Who) -> Number:
        missing = who["full_toughness"] - who["toughness"]
        could_use_it_all = missing >= me[f"usual {spell.power}"]
        return scene.can_be_healed(who) & where(_needs_healing(who, me, spell), 1, could_use_it_all)

    for done in stage.repeat(min(bounds(healings)[1], MOST_HEALINGS)):
        can_cast = (done < healings) & (me["spell_points"] >= cost)
        with me.if_standing(can_cast), stage.when(stage.count(me.side, needs_it)):
            me.lower("spell_points", cost)
            stage.tell("cast", me, spell=spell.attack.name, points=me["spell_points"])
            _cast(scene, me, spell, me.side, needs_it, Magic())

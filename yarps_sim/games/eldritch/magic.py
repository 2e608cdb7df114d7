"""The twelve effects: whom each can be cast on, and what it does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from yarps_sim.base.arrays import Ints, anywhere, flag, places
from yarps_sim.engine.field import Field, Side
from yarps_sim.engine.turn import Turn
from yarps_sim.engine.views import Row
from yarps_sim.games.eldritch.fighter import Fighter, Spell

if TYPE_CHECKING:
    from yarps_sim.games.eldritch.combat import EldritchCombat

EFFECTS = {
    "harm": "An attack whose threat is the power",
    "influence": "Through Resilience: the enemy is held, while the caster spends his turns and upkeep",
    "curse": "Through Resilience: the enemy's threat is lower by the amount",
    "transmute": "Through Resilience: the enemy's armour no longer counts",
    "conjure": "A conjured ally joins at the round's end",
    "banish": "Through Resilience: a conjured enemy leaves",
    "augment": "An ally's threat is higher by the amount",
    "fortify": "An ally's armour roll is higher by the amount",
    "protect": "An ally adds the power to his Deflect",
    "restore": "An ally under half his Toughness regains the power",
    "obscure": "Threat against an ally is lower by the amount",
    "perceive": "Ends obscure on all enemies",
    "travel": "An ally under half his Toughness leaves the fight",
}
THROUGH_RESILIENCE = ("influence", "curse", "transmute", "banish")
ON_ENEMIES = ("harm", "perceive", *THROUGH_RESILIENCE)
ON_ALLIES = ("conjure", "augment", "fortify", "protect", "restore", "obscure", "travel")
BY_AMOUNT = ("curse", "augment", "fortify", "obscure")  # the stat of that name holds the amount
# What an effect changes in its target. `held` is the holder's place plus 1; `called` is 1, then 2 once he joins.
MARKS = {
    "influence": ["held"],
    "transmute": ["transmute"],
    "protect": ["protect", "deflect"],
    "conjure": ["called"],
    **{effect: [effect] for effect in BY_AMOUNT},
}


def changing(own: Sequence[Fighter], enemies: Sequence[Fighter]) -> list[str]:
    effects = [s.effect for m in own for s in m.spells if s.effect in ON_ALLIES]
    effects += [s.effect for m in enemies for s in m.spells if s.effect in THROUGH_RESILIENCE]
    names = [name for effect in effects for name in MARKS.get(effect, ())]
    names += ["resilience"] * any(effect in THROUGH_RESILIENCE for effect in effects)
    return names + ["spell_points"] * any(member.spells for member in own)


def _has_free_ally(turn: Turn) -> Ints:
    """Another who stands and is not held. The caster himself is one such."""
    if "held" not in turn.allies.rows:
        return turn.across(turn.allies.left) > 1
    free = turn.rows(turn.allies, "standing") * flag(turn.rows(turn.allies, "held") == 0)
    count: Ints = np.add.reduce(free, dtype=turn.dtype)
    return count > 1


def _valid(turn: Turn, side: Side, effect: str) -> Ints:
    """Those whom the effect would change: (members, lanes)."""

    def stat(name: str) -> Ints:
        return turn.rows(side, name)

    if effect == "conjure":
        return stat("conjured") * flag(stat("called") == 0)
    if effect == "harm":
        return stat("standing")
    if effect in ("restore", "travel"):
        full = stat("full_toughness")
        fit = stat("toughness") < full - full // 2
    elif effect == "influence":
        fit = (stat("held") == 0) & _has_free_ally(turn)
    elif effect == "transmute":
        fit = ((stat("armoured") > 0) | (stat("fortify") > 0)) & (stat("transmute") == 0)
    elif effect == "banish":
        fit = stat("conjured") > 0
    elif effect == "perceive":
        fit = stat("obscure") > 0
    else:
        fit = stat(effect) == 0
        if barred_by := {"fortify": "transmute", "protect": "monster"}.get(effect):
            fit = fit & (stat(barred_by) == 0)
    return stat("standing") * flag(fit)


def cast(combat: EldritchCombat, turn: Turn, caster: Fighter) -> Turn | None:
    """Keeps up a hold, or casts the first spell that he can. Returns the turn where he does neither."""
    free: Turn | None = _maintain(turn, caster) if caster.casts("influence") else turn
    for spell in caster.spells:
        if free is None:
            break
        able = free.me["spell_points"] >= spell.cost
        if not free.where(able):
            continue
        side = free.enemies if spell.effect in ON_ENEMIES else free.allies
        able = able & anywhere(_valid(free, side, spell.effect))
        casting, free = free.only(able), free.only(~able)
        if casting:
            casting.me.lower("spell_points", casting.mask(casting.full(spell.cost)))
            casting.tell("cast", spell=spell.name, points=casting.me["spell_points"])
            _take_effect(combat, casting, caster, spell, side)
    return free


def _take_effect(combat: EldritchCombat, turn: Turn, caster: Fighter, spell: Spell, side: Side) -> None:
    effect = spell.effect
    if spell.attack:
        combat.attack(turn, spell.attack)
        return
    if effect == "perceive":
        for member in side.members:
            turn.set(Row(side, member.place, turn.lanes), "obscure", 0)
        turn.tell(effect)
        return
    valid = np.broadcast_to(_valid(turn, side, effect), (side.size, turn.size))
    tactic = caster.target if effect in ON_ENEMIES else "first" if effect == "conjure" else "weakest"
    target, power = turn.pick(side, tactic, valid), turn.roll(caster.power, "threat")
    if effect in THROUGH_RESILIENCE:
        resilience = target["resilience"]
        holds = turn.where(power > resilience)
        turn.tell("resist", target, power=power, resilience=resilience)
        if combat.resilience_wears:
            target.lower("resilience", turn.mask(np.minimum(np.maximum(power, 0), resilience)))
        if not holds:
            return
        turn = holds
    if effect in BY_AMOUNT:
        turn.set(target, effect, spell.amount)
    elif effect == "influence":
        turn.set(target, "held", caster.place + 1)
    elif effect == "transmute":
        turn.set(target, "transmute", 1)
        if "fortify" in side.rows:
            turn.set(target, "fortify", 0)
    elif effect == "protect":
        turn.set(target, "protect", 1)
        turn.set(target, "deflect", turn.fitted(target["deflect"].astype(np.int64) + power))
    elif effect == "restore":
        power = np.minimum(power, target["full_toughness"].astype(np.int64) - target["toughness"])
        turn.set(target, "toughness", target["toughness"] + power)
    elif effect == "conjure":
        turn.set(target, "called", 1)
    else:  # banish and travel
        target.remove(turn.mask(turn.full(1)))
    turn.tell(effect, target, amount=spell.amount, power=power)
    release(turn.field, [side])


def _maintain(turn: Turn, caster: Fighter) -> Turn | None:
    enemies, mark = turn.enemies, caster.place + 1
    held = flag(turn.rows(enemies, "held") == mark)
    if not (holding := turn.where(anywhere(held))):
        return turn
    upkeep = next(spell.upkeep for spell in caster.spells if spell.effect == "influence")
    keeps = anywhere(held * turn.rows(enemies, "standing"))
    keeps &= (turn.me["spell_points"] >= upkeep) & _has_free_ally(turn)
    if ending := holding.where(~keeps):
        enemies["held"][:, slice(None) if turn.lanes is None else turn.lanes] *= 1 - held * ending.mask(ending.full(1))
        ending.tell("release")
    if keeping := holding.where(keeps):
        turn.me.lower("spell_points", keeping.mask(keeping.full(upkeep)))
        keeping.tell("maintain", points=turn.me["spell_points"])
    return turn.only(~keeps)


def release(field: Field, sides: Sequence[Side]) -> None:
    """A hold ends at once when its caster, on one of these sides, stops standing or is held himself."""
    for side in sides:
        enemies = field.sides[1 - side.index]
        for caster in side.members if "held" in enemies.rows else ():
            if caster.casts("influence"):
                own = Row(side, caster.place, None)
                unable = own["standing"] <= own["held"]
                if unable.any() and (broken := (enemies["held"] == caster.place + 1) & unable).any():
                    enemies["held"][:] *= flag(~broken)
                    Turn.everywhere(field, caster).tell("release")


def join(field: Field) -> None:
    """At the round's end those conjured in it arrive, where the fight goes on."""
    for side in field.sides:
        if "called" in side.rows:
            arriving = flag((side["called"] == 1) & (field.sides[0].left > 0) & (field.sides[1].left > 0))
            if (lanes := places(anywhere(arriving))).size:
                side["called"][:] += arriving
                side["standing"][:] += arriving
                side.recount(lanes)
                for place in places(arriving[:, 0]) if field.context.log is not None else ():
                    Turn.everywhere(field, side.members[place]).tell("join")

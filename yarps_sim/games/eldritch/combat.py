"""What an Eldritch turn does: cast, disarm or attack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

import numpy as np

from yarps_sim.base.arrays import Ints, flag, floored, ranks
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution
from yarps_sim.dice.expression import NO_DICE, Dice
from yarps_sim.engine.combat import PARTY, Combat, Solver
from yarps_sim.engine.field import Field, Side
from yarps_sim.engine.hooks import run_hooks
from yarps_sim.engine.rounds import settle
from yarps_sim.engine.turn import DiceByMember, Turn
from yarps_sim.engine.views import View
from yarps_sim.games.eldritch import defence, duel, magic
from yarps_sim.games.eldritch.defence import POOLS, Choice
from yarps_sim.games.eldritch.fighter import Attack, Fighter
from yarps_sim.games.eldritch.optimal import best_policy

CARRIED = ("toughness", "resilience", "spell_points")
RESERVES = ("toughness", *POOLS, "resilience", "spell_points")


@dataclass(frozen=True)
class EldritchCombat(Combat[Fighter]):
    all_pools: bool  # pools_per_attack
    disarm_by: str
    resilience_wears: bool
    rest: tuple[Dice, ...]  # regained beforehand, for each of CARRIED

    READABLE = (*RESERVES, *(f"full_{name}" for name in RESERVES), "death_margin", "monster", "disarmed")
    WRITABLE = RESERVES
    SECONDS = 6e-8
    WORN = RESERVES

    def stats(self, member: Fighter) -> Mapping[str, int]:
        own = {"armoured": member.armour != NO_DICE, "tight": member.defend == "tight"}
        return {**member.stats, **own, "armed": bool(member.grip and member.grip.unarmed)}

    def changing(self, side: int) -> Sequence[str]:
        own, enemies = self.sides[side], self.sides[1 - side]
        names = ["toughness", *(pool for pool in POOLS if any(m.stats[f"full_{pool}"] for m in own))]
        names += magic.changing(own, enemies)
        if any(member.grip and member.grip.unarmed for member in own):
            names += ["disarmed", "weaponry", "full_weaponry"]
        if self.setting.in_series and side == PARTY:
            names.append("resilience")
        return list(dict.fromkeys([*names, *RESERVES * self.hooks_write]))

    def only_struck(self, side: int) -> bool:
        special = any(member.spells or member.grip for own in self.sides for member in own)
        return not special and not any(enemy.attack.area for enemy in self.sides[1 - side])

    def largest(self) -> int:
        members = [member for side in self.sides for member in side]
        dice = [roll for m in members for roll in (m.attack.dice, m.armour, m.power)]
        dice += [roll for m in members if (g := m.grip) for roll in (g.chain, g.unarmed.dice if g.unarmed else NO_DICE)]
        amount = max((spell.amount for member in members for spell in member.spells), default=0)
        price = max((max(s.cost, s.upkeep) for member in members for s in member.spells), default=0)
        return max(max(roll.largest for roll in dice) + 2 * amount, price)

    def is_down(self, who: Side | View) -> Ints:
        return who["toughness"] <= 0

    def is_dead(self, who: Side | View) -> Ints:
        return who["toughness"] <= -who["death_margin"]

    @cached_property
    def _armour(self) -> list[DiceByMember]:
        return [DiceByMember([member.armour for member in side]) for side in self.sides]

    @cached_property
    def _chains(self) -> list[DiceByMember]:
        return [DiceByMember([m.grip.chain if m.grip else NO_DICE for m in side]) for side in self.sides]

    @cached_property
    def _strengths(self) -> list[Ints]:
        """By side: each one's place from the strongest down, with his weapon and without."""
        held = [
            [(m, m.attack) for m in side] + [(m, (m.grip and m.grip.unarmed) or m.attack) for m in side]
            for side in self.sides
        ]
        means = ([-round(attack.threat.mean * m.attacks, 9) for m, attack in side] for side in held)
        return [np.array(ranks(side), np.int16).reshape(2, -1, 1) for side in means]

    def appeal(self, turn: Turn, side: Side, tactic: str) -> Ints:
        if tactic == "weakest":
            return turn.rows(side, "toughness")
        armed, unarmed = self._strengths[side.index].astype(turn.dtype if side.size < 64 else np.int16)
        scores: Ints = armed + (unarmed - armed) * turn.rows(side, "disarmed")
        return scores

    @cached_property
    def _steady(self) -> list[bool]:
        """By side: whether its threats are always just its members' own dice."""
        fiddled = "threat" in self.hooks or any(m.spells or m.grip for side in self.sides for m in side)
        return [not fiddled and all(_solvable(member.attack) for member in side) for side in self.sides]

    def threat_roll(self, member: Fighter) -> Distribution | None:
        return member.attack.threat if self._steady[member.side] else None

    def take_turn(self, turn: Turn) -> None:
        fighter = turn.actor
        assert isinstance(fighter, Fighter)
        free = turn.only(turn.me["held"] == 0) if "held" in turn.allies.rows else turn
        if free and fighter.spells:
            free = magic.cast(self, free, fighter)
        if not free:
            return
        if not (grip := fighter.grip):
            self._swings(free, fighter.attack, fighter.attacks)
            return
        for lost, (attack, chain) in enumerate(((fighter.attack, grip.chain), (grip.unarmed, grip.unarmed_chain))):
            part = free.only(free.me["disarmed"] == lost) if attack else None
            if part and attack and grip.disarms:
                part = self._disarm(part, attack, chain)
            if part and attack:
                self._swings(part, attack, fighter.attacks)

    def _swings(self, turn: Turn, attack: Attack, number: int) -> None:
        self.attack(turn, attack)
        for swing in range(1, number):
            if not (again := turn.while_fighting()):
                return
            self.attack(again.about(swing), attack)

    def attack(self, turn: Turn, attack: Attack) -> None:
        roll = turn.roll(attack.dice, "threat")
        targets = turn.each_enemy() if attack.area else [(turn, turn.pick_enemy())]
        # All of an area's threats are settled before anyone falls to it.
        for part, target, threat in [(p, t, self._threat(p, t, attack, roll)) for p, t in targets]:
            self._land(part, target, attack, threat)

    def _threat(self, turn: Turn, target: View, attack: Attack, threat: Ints) -> Ints:
        actor = turn.actor
        if self._steady[actor.side]:
            turn.note(("attacks", actor.side, actor.place))
            return turn.mask(floored(threat) if attack.dice.bounds[0] < 0 else threat)
        for who, name, change in (
            (turn.me, "augment", np.add),
            (turn.me, "curse", np.subtract),
            (target, "obscure", np.subtract),
        ):
            if name in who.side.rows:
                threat = change(threat, who[name])
        if "threat" in self.hooks:
            threat = run_hooks(turn, "threat", threat=threat, attacker=turn.me, defender=target)
        threat = turn.mask(floored(threat))
        turn.note(("attacks", actor.side, actor.place))
        turn.note_values(("threat", actor.side, actor.place), threat)
        return threat

    @cached_property
    def _tactics(self) -> list[set[str]]:
        return [{member.defend for member in side} for side in self.sides]

    def _choice(self, target: View) -> Choice:
        tactics = self._tactics[target.side.index]
        if "optimal" in tactics:
            attacker, defender = self.sides[1 - target.side.index][0], self.sides[target.side.index][0]
            policy = best_policy(attacker.attack, defender.armour, *duel.defences(attacker, defender))
            return partial(policy.choose, toughness=target["toughness"])
        if len(tactics) == 1:
            return defence.tight if "tight" in tactics else defence.largest

        def mixed(threat: Ints, pools: Sequence[Ints]) -> Ints:
            most = defence.largest(threat, pools)
            return cast(Ints, most - (most - defence.tight(threat, pools)) * target["tight"])

        return mixed

    def _usable(self, target: View, pools: Sequence[Ints]) -> Sequence[Ints]:
        if "held" not in target.side.rows:
            return pools
        free = flag(target["held"] == 0)
        return [pool * free for pool in pools]

    def _armour_roll(self, turn: Turn, target: View, passing: Ints) -> Ints:
        dice, rows = self._armour[target.side.index], target.side.rows
        armour = turn.roll_for(target, dice, "armour")
        if "transmute" in rows:
            armour = armour * (1 - target["transmute"])
        if "fortify" in rows:
            armour = armour + target["fortify"]
        if "armour" in self.hooks and (reached := turn.where(passing > 0)):
            return floored(
                run_hooks(reached, "armour", armour=armour, threat=passing, attacker=turn.me, defender=target)
            )
        return armour if all(own.bounds[0] >= 0 for own in dice.distinct) else floored(armour)

    def _land(self, turn: Turn, target: View, attack: Attack, threat: Ints) -> None:
        side = target.side
        names = [name for name in attack.pools if name in side.rows]
        pools = [target[name] for name in names]
        losses, passing = defence.absorb(threat, self._usable(target, pools), self._choice(target), self.all_pools)
        for name, loss, before in zip(names, losses, pools, strict=True):
            target.lower(name, loss, before)
        if names and not (turn.watched or "after_hit" in self.hooks or np.count_nonzero(passing)):
            return
        stopped = defence.stopped(passing, self._armour_roll(turn, target, passing))
        turn.note(("armour", side.index), stopped)
        damage, toughness = passing - stopped, target["toughness"]
        down = turn.mask(turn.flag(damage >= toughness))
        target.lower("toughness", damage, toughness)
        if turn.watched:
            pools_left = {name: (loss.item(), target[name].item()) for name, loss in zip(names, losses, strict=True)}
            facts = {"threat": threat, "stopped": stopped, "damage": damage, "toughness": target["toughness"]}
            turn.tell("attack", target, weapon=attack.name, pools=pools_left, **facts)
        if "after_hit" in self.hooks:
            run_hooks(turn, "after_hit", attacker=turn.me, defender=target, threat=threat, damage=damage)
            settle(turn, target)
            settle(turn, turn.me)
            magic.release(turn.field, turn.field.sides)
        elif np.count_nonzero(down):
            if turn.watched:
                turn.tell("falls", target, dead=self.is_dead(target))
            target.remove(down)
            magic.release(turn.field, [side])

    def _disarm(self, turn: Turn, attack: Attack, chain: Dice) -> Turn | None:
        """Returns the turn where the first target holds no weapon. Picking again finds the same target."""
        first = turn.pick_enemy()
        armed = first["armed"] > first["disarmed"]
        rest = turn.only(~armed)
        if not (attempt := turn.only(armed)):
            return rest
        target = attempt.pick_enemy()
        if self.disarm_by == "contest":
            own = attempt.roll(chain, "disarm")
            against = attempt.roll_for(target, self._chains[target.side.index], "grip")
        else:
            own = self._threat(attempt, target, attack, attempt.roll(attack.dice, "threat"))
            against = self._usable(target, [target["weaponry"]])[0].copy()
            target.lower("weaponry", np.minimum(own, against))
        attempt.tell("disarm", target, roll=own, against=against, by=self.disarm_by)
        if won := attempt.where(own > against):
            for name, value in (("disarmed", 1), ("weaponry", 0), ("full_weaponry", 0)):
                won.set(target, name, value)
        return rest

    def end_round(self, field: Field) -> None:
        magic.release(field, field.sides)
        magic.join(field)

    def carry_over(self, turn: Turn, before: View) -> None:
        me, alive = turn.me, ~self.is_dead(before)
        for name, dice in zip(CARRIED, self.rest, strict=True):
            if name in me.side.rows:
                had = (before[name] if name in before.side.rows else me[name]).astype(np.int64)
                regained = floored(turn.rolls.about(f"rest {name}").roll(dice).astype(np.int64)) * alive
                turn.set(me, name, np.maximum(had, np.minimum(had + regained, me[f"full_{name}"])))
        turn.tell("carried", dead=~alive, toughness=me["toughness"], spell_points=me["spell_points"])

    def solver(self) -> Solver:
        return duel.solver(self)


def _solvable(attack: Attack) -> bool:
    try:
        return attack.threat.values.size < 100_000
    except TooLarge:
        return False

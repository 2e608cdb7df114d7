"""What a YARPS turn does, and the Health check afterwards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yarps_sim.base.arrays import Ints, floored
from yarps_sim.dice.expression import Dice
from yarps_sim.engine.combat import PARTY, Combat, Member, Solver
from yarps_sim.engine.exact import state_solver
from yarps_sim.engine.field import Side
from yarps_sim.engine.hooks import run_hooks
from yarps_sim.engine.rounds import settle
from yarps_sim.engine.turn import Turn
from yarps_sim.engine.views import Row, View
from yarps_sim.games.yarps.checks import CRITICAL_SUCCESS, SUCCESS, ResolutionTable

SUPERB = 6


@dataclass(frozen=True)
class Fighter(Member):
    attack: int
    guard: int
    hits_to_down: int
    hits: int
    recovery: int  # the margin of his Health check
    edges: tuple[bool, ...]  # over each enemy, by part-way points; empty if he has none


@dataclass(frozen=True)
class YarpsCombat(Combat[Fighter]):
    table: ResolutionTable
    clamp_attack: bool
    first_aid: str
    rest: Dice  # hits cleared beforehand

    READABLE = ("hits", "hits_left", "hits_to_down", "attack", "guard")
    WRITABLE = ("hits_left",)
    SECONDS = 1e-8
    WORN = ("hits_left",)

    def stats(self, member: Fighter) -> Mapping[str, int]:
        left = member.hits_to_down - member.hits
        return {"hits_left": left, "hits_to_down": member.hits_to_down, "attack": member.attack, "guard": member.guard}

    def changing(self, side: int) -> Sequence[str]:
        carried = self.setting.in_series and side == PARTY
        names = [*["dead"] * (carried or self._can_die[side]), *["lost"] * carried]
        return names if self._frail[side] else ["hits_left", *names]

    def as_standing(self, side: int) -> Sequence[str]:
        return ["hits_left"] * self._frail[side]

    def only_struck(self, side: int) -> bool:
        return True

    @cached_property
    def _frail(self) -> list[bool]:
        """By side: whether any hit puts anyone down, as it does by default."""
        simple = not (self.hooks_write or self.setting.in_series)
        return [simple and all(member.hits_to_down == 1 for member in side) for side in self.sides]

    def largest(self) -> int:
        steps = max(max(abs(m.attack), abs(m.guard), abs(m.recovery)) for side in self.sides for m in side)
        return max(2 * steps, self.table.sides + 1)

    def read(self, who: View, stat: str) -> Ints:
        return who["hits_to_down"].astype(np.int64) - who["hits_left"] if stat == "hits" else who[stat]

    def is_down(self, who: Side | View) -> Ints:
        return who["hits_left"] <= 0

    def is_dead(self, who: Side | View) -> Ints:
        return who["dead"] > 0

    @cached_property
    def _plain(self) -> bool:
        """Whether each pair's entry in the table is known before the fight."""
        return not self.hooks.keys() & {"attack", "guard", "margin", "result"}

    @cached_property
    def _entries(self) -> list[dict[int, Ints]]:
        """By side and attack, against each enemy; a scalar if they all have one guard."""
        guards = [np.array([member.guard for member in side]) for side in self.sides]
        guards = [own if np.ptp(own) else own[0] for own in guards]
        attacks = [{member.attack for member in side} for side in self.sides]
        return [{a: self.table.entry(self._clamped(np.array(a)) - guards[1 - s]) for a in attacks[s]} for s in (0, 1)]

    @cached_property
    def _can_die(self) -> list[bool]:
        kills = [any(self.table.is_critical(e).any() for e in side.values()) for side in self._entries]
        return [kills[1 - side] or not self._plain for side in (0, 1)]

    def _clamped(self, attack: Ints) -> Ints:
        return np.clip(attack, 0, SUPERB) if self.clamp_attack else attack

    def _step(self, turn: Turn, who: View, name: str) -> Ints:
        step = who[name]
        if name in self.hooks:
            step = run_hooks(turn, name, fighter=who, **{name: step})
        return self._clamped(step) if name == "attack" else step

    def appeal(self, turn: Turn, side: Side, tactic: str) -> Ints:
        name, sign = ("guard", 1) if tactic == "weakest" else ("attack", -1)
        if name in self.hooks:
            steps = [self._step(turn, Row(side, place, turn.lanes), name) for place in range(side.size)]
            scores = sign * np.array(steps, np.int64)
        else:
            scores = sign * (side[name] if name == "guard" else self._clamped(side[name]))
        appeal: Ints = scores - scores.min()
        return appeal

    def take_turn(self, turn: Turn) -> None:
        attacker, target = turn.actor, turn.pick_enemy()
        assert isinstance(attacker, Fighter)
        rolls = turn.rolls.about("attack")
        edges = np.array(attacker.edges, turn.dtype)
        if self._plain:
            entries = self._entries[attacker.side][attacker.attack]
            if attacker.edges:
                entries = self.table.with_edge(entries, edges)
            entry = target.constant(entries.astype(turn.dtype))
            hit = turn.mask(turn.flag(self.table.succeeds(entry, rolls)))
            critical = self.table.is_critical(entry) if self._can_die[1 - attacker.side] else None
        else:
            margin = self._step(turn, turn.me, "attack").astype(np.int64) - self._step(turn, target, "guard")
            if "margin" in self.hooks:
                margin = run_hooks(turn, "margin", margin=margin, attacker=turn.me, defender=target)
            edge = target.select(edges) if attacker.edges else None
            result = self.table.results(np.atleast_1d(margin), rolls, self.hooks.get("result", ()), edge)
            hit, critical = turn.mask(turn.flag(result >= SUCCESS)), result == CRITICAL_SUCCESS
        turn.note(("attacks", attacker.side, attacker.place))
        if landed := turn.where(hit):
            landed.note(("hits", attacker.side, attacker.place))
            self._wound(landed, target, hit, None if critical is None else hit * critical)
        else:
            turn.tell("attack", target, hit=False)

    def _wound(self, turn: Turn, target: View, hit: Ints, kill: Ints | None) -> None:
        if self._frail[target.side.index]:
            down = hit
            turn.tell("attack", target, hit=hit, critical=kill, left=0)
        else:
            before = target["hits_left"]
            loss = hit if kill is None else hit + kill * (before - 1)
            down = hit * turn.flag(loss >= before)
            turn.tell("attack", target, hit=hit, critical=kill, left=before - loss if turn.watched else None)
            target.lower("hits_left", loss, before)
        if "after_hit" in self.hooks:
            critical = np.array(0) if kill is None else kill
            run_hooks(turn, "after_hit", attacker=turn.me, defender=target, critical=critical)
            down = hit * turn.flag(self.is_down(target))
        if kill is not None:
            target.lower("dead", -(kill * down))
        if turn.watched and down.any():
            turn.tell("falls", target, dead=self.is_dead(target))
        target.remove(down)
        if "after_hit" in self.hooks:
            settle(turn, turn.me)

    def afterwards(self, turn: Turn, outcome: int) -> None:
        me, fighter = turn.me, turn.actor
        assert isinstance(fighter, Fighter)
        wounded = self.is_down(me)
        for name in ("dead", "out"):
            if name in me.side.rows:
                wounded &= me[name] == 0
        if not (patient := turn.where(wounded)):
            return
        if self.first_aid == "none" or (self.first_aid == "held_field" and outcome == 1 - fighter.side):
            lost, state = patient, "untended"
        else:
            rolls = turn.rolls.about("health")
            result = self.table.results(np.array([fighter.recovery]), rolls, self.hooks.get("result", ()))
            if not (failed := patient.where(result < SUCCESS)):
                patient.tell("recovers")
                return
            lost, state = failed, "badly_hurt"
        lost.note((state, fighter.side, fighter.place))
        lost.tell(state)
        if "lost" in me.side.rows:
            lost.set(me, "lost", 1)

    def carry_over(self, turn: Turn, before: View) -> None:
        me = turn.me
        back = (before["dead"] == 0) & (before["lost"] == 0)
        cleared = floored(turn.rolls.about("rest").roll(self.rest).astype(np.int64))
        left = np.maximum(before["hits_left"], 1)
        turn.set(me, "hits_left", np.maximum(left, np.minimum(left + cleared, me["hits_to_down"])) * back)
        for name in ("dead", "lost"):
            turn.set(me, name, before[name])
        turn.tell("carried", out=~back, left=me["hits_left"])

    def solver(self) -> Solver:
        members = [member for side in self.sides for member in side]
        states = math.prod(m.hits_to_down - m.hits + 1 + self._can_die[m.side] for m in members)
        spans = {"hits_left": max(member.hits_to_down for member in members) + 1, "dead": 2}
        return state_solver(self, states, self.table.sides, spans)

"""Exact fights, for games with few states: the real turn is run on each reachable state with every roll."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, add_up
from yarps_sim.base.errors import TooLarge
from yarps_sim.dice.distribution import Distribution
from yarps_sim.engine.branches import MOST_WAYS, Branches, Scripted, every_way
from yarps_sim.engine.combat import FOES, PARTY, UNRESOLVED, Combat, Member, Solver
from yarps_sim.engine.field import Context, Field, Key, TooNarrow
from yarps_sim.engine.layout import CROWD, Layout
from yarps_sim.engine.rounds import beaten, endings, take_turn
from yarps_sim.engine.tally import Tally, tally_end, tally_start
from yarps_sim.engine.turn import Turn

MOST_STATES = 1 << 17
MOST_SECONDS = 60
NEGLIGIBLE = 1e-18


class _Step:
    """Where one combatant's action leads from each state, and what it adds to the tally there."""

    def __init__(self, act: Callable[[Field], None]) -> None:
        self.act = act
        self.rolls: dict[str, Distribution] = {}
        self.moves: list[tuple[Ints, Ints, Floats]] = []  # from, to (as a code), chance
        self.notes: list[tuple[Key, int, Floats]] = []

    def explore(self, chain: "_Chain", states: Ints, first: int) -> list[Ints]:
        """Takes in more states, numbered from `first`, and returns some states that follow them."""

        def run(some: slice, branches: Branches, rolls: Scripted) -> Ints:
            field = Field(Context(chain.layout, branches, scripted=rolls), states[:, some].repeat(branches.ways, 1), {})
            self.act(field)
            return field.values

        reached = []
        for some, branches, values in every_way(states.shape[1], self.rolls, run):
            weights, start = branches.weights(), first + some.start
            codes, kept, inverse = np.unique(chain.code(values), return_index=True, return_inverse=True)
            pairs, chances = add_up(np.arange(branches.size) // branches.ways * codes.size + inverse, weights)
            self.moves.append((start + pairs // codes.size, codes[pairs % codes.size], chances))
            reached.append(values[:, kept])
            for key, amounts in branches.notes.items():
                self.notes.append((key, start, (amounts * weights).reshape(-1, branches.ways).sum(axis=1)))
        return reached

    def tally(self, tally: Tally, visits: Floats) -> None:
        for key, start, amounts in self.notes:
            tally[key] += float(visits[start : start + amounts.size] @ amounts)


class _Chain:
    def __init__(self, layout: Layout, spans: Mapping[str, int]) -> None:
        self.layout = layout
        radix = np.ones(layout.start.size, np.int64)
        for rows in layout.rows:
            for name in spans.keys() & rows.keys():
                radix[rows[name]] = spans[name]
        if math.prod(radix.tolist()) >= 2**63:
            raise TooLarge("it has too many states")
        self.powers = [(row, power) for row, power in enumerate(radix.cumprod() // radix) if radix[row] > 1]
        members = [member for side in layout.combat.sides for member in side]
        self.turns = {member: _Step(partial(take_turn, member=member)) for member in members}
        self.states = layout.fresh()
        first = 0
        while first < self.states.shape[1]:
            fresh, known = self.states[:, first:], self.code(self.states)
            found = []
            for step in self.turns.values():
                values = np.concatenate(step.explore(self, fresh, first), axis=1)
                found.append(values[:, np.unique(self.code(values), return_index=True)[1]])
            values = np.concatenate(found, axis=1)
            codes, kept = np.unique(self.code(values), return_index=True)
            first = known.size
            self.states = np.concatenate((self.states, values[:, kept[~np.isin(codes, known)]]), axis=1)

    def code(self, values: Ints) -> Ints:
        return sum((values[row] * power for row, power in self.powers), np.zeros(values.shape[1], np.int64))

    def moves(self, member: Member) -> tuple[Ints, Ints, Floats]:
        sources, targets, chances = map(np.concatenate, zip(*self.turns[member].moves, strict=True))
        codes = self.code(self.states)
        order = codes.argsort()
        return sources, order[codes[order].searchsorted(targets)], chances


def _solve(layout: Layout, spans: Mapping[str, int]) -> Tally:
    combat, tally = layout.combat, Tally({("runs",): 1.0})
    chain = _Chain(layout, spans)
    field = Field(Context(layout, tally), chain.states, {})
    over = np.array(endings(beaten(field)))
    going = ~over.any(axis=0)
    moves = {member: chain.moves(member) for member in chain.turns}
    visits = {member: np.zeros(field.size) for member in chain.turns}
    ended = np.zeros((3, field.size))
    coins = (PARTY, FOES) if combat.coin_matters else (PARTY,)
    for coin in coins:
        mass = np.eye(1, field.size)[0] / len(coins)
        for number in range(1, combat.setting.max_rounds + 1):
            for member in combat.acting(coin, number):
                sources, targets, chances = moves[member]
                visits[member] += mass
                mass = np.bincount(targets, mass[sources] * chances, field.size).astype(np.float64, copy=False)
            now = over * mass
            mass = mass * going
            if number == combat.setting.max_rounds:
                now[UNRESOLVED] += mass
            ended += now
            for outcome, chance in enumerate(now.sum(axis=1).tolist()):
                tally["length", outcome, number] += chance
            if combat.coin_matters:
                tally["won", coin] += float(now[PARTY].sum())
                tally["coin", coin] = 0.5
            if mass.sum() < NEGLIGIBLE:
                break
    tally_start(tally, Field(field.context, layout.fresh(), {}), np.ones(1))
    for member, step in chain.turns.items():
        step.tally(tally, visits[member])
    for outcome, weights in enumerate(ended):
        if (lanes := weights.nonzero()[0]).size:
            final = field.take(lanes)
            tally_end(tally, final, outcome, weights[lanes])
            for member in chain.turns:
                step = _Step(partial(_afterwards, member=member, outcome=outcome))
                step.explore(chain, final.values, 0)
                step.tally(tally, weights[lanes])
    return tally


def _afterwards(field: Field, member: Member, outcome: int) -> None:
    field.context.layout.combat.afterwards(Turn.everywhere(field, member), outcome)


def state_solver(combat: Combat[Any], states: int, ways: int, spans: Mapping[str, int]) -> Solver:
    """`states` and `ways` (of one turn's own rolls) are bounds. The stats in `spans` tell states apart."""
    for hook in combat.setting.hooks:
        if hook.counters or hook.point in ("after_hit", "round_end") or "round" in hook.arguments:
            raise TooLarge(f"the house rule {hook.rule!r} keeps state that the solver does not follow")
        ways *= math.prod(dice.distribution.values.size for _, dice in hook.rolls)
    widest, members = max(map(len, combat.sides)), sum(map(len, combat.sides))
    if states > MOST_STATES or widest > CROWD or ways * widest > MOST_WAYS:
        raise TooLarge(f"it has up to 10^{math.log10(states * ways):.0f} states and rolls")
    per_round = 2 * (states * widest * 1e-8 + 3e-5)
    seconds = members * (states * ways * widest * 1.2e-7 + combat.setting.max_rounds * per_round)
    if seconds > MOST_SECONDS:
        raise TooLarge("it has too many states for that many rounds")

    def solve() -> Tally:
        try:
            return _solve(Layout(combat), spans)
        except TooNarrow:
            return _solve(Layout(combat, 2**31), spans)

    return Solver(seconds, solve)

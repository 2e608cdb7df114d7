"""An exact duel in which nobody's state changes his attack, so that each duellist is a Markov chain by himself.

The duel ends when one of them falls. `fits` makes sure that the rules say the same.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.shape import FOES, PARTY, UNRESOLVED, Combat
from yarps_sim.engine.compile.programs import ENDING, Program
from yarps_sim.engine.exact.markov_chain import TALLYING, note_lengths, run_once, turns_of
from yarps_sim.engine.runtime.frame import State
from yarps_sim.engine.tally import Tally
from yarps_sim.tracing.ops import RANDOM, STORING, Op
from yarps_sim.tracing.values import Value

NEGLIGIBLE = 1e-16


@dataclass
class _States:
    """Some of one duellist's states, with the chance of each."""

    state: State
    chances: Floats

    @property
    def chance(self) -> float:
        return float(self.chances.sum())


@dataclass
class _AfterTurns:
    """How one duellist may be after some number of the enemy's turns."""

    standing: _States
    fell: _States  # to the last of those turns
    notes: Tally  # of that turn


class _Decline:
    """One duellist under the turns of an enemy who stays as he started."""

    def __init__(self, combat: Combat, program: Program, side: int) -> None:
        self.combat, self.program, self.side = combat, program, side
        self.start = program.first_state(combat, program.solved)
        start = {stat: rows for stat, rows in self.start.items() if stat[0] == side}
        self.fixed = {stat: rows for stat, rows in self.start.items() if stat not in start}
        self.history = [_AfterTurns(_States(start, np.ones(1)), _States(start, np.zeros(1)), Tally())]
        self.ends: dict[tuple[int, bool, int], float] = defaultdict(float)  # by turns, whether he fell, and outcome

    def after(self, turns: int) -> _AfterTurns:
        if turns == len(self.history):
            before, notes = self.history[-1].standing, Tally()
            if not before.chances.size:
                self.history.append(_AfterTurns(before, before, notes))
                return self.history[turns]
            branches = run_once(
                self.combat, self.program, (1 - self.side, 0), before.state, before.chances, notes, self.fixed
            )
            branches.merge()
            stands = branches.state[self.side, self.combat.shape.mechanics.LIFE][0] > 0
            standing, fell = (
                _States(
                    {stat: branches.state[stat].take(lanes, axis=1) for stat in before.state}, branches.chances[lanes]
                )
                for lanes in (stands.nonzero()[0], (~stands).nonzero()[0])
            )
            self.history.append(_AfterTurns(standing, fell, notes))
        return self.history[turns]

    def finish(self, tally: Tally) -> None:
        parts, outcomes, chances = [], [], []
        for (turns, fell, outcome), weight in self.ends.items():
            parts.append(self.history[turns].fell if fell else self.history[turns].standing)
            outcomes.append(np.full(parts[-1].chances.size, 1 + outcome))
            chances.append(weight * parts[-1].chances)
        final = {stat: np.concatenate([part.state[stat] for part in parts], axis=1) for stat in parts[0].state}
        final[ENDING] = np.concatenate(outcomes).astype(self.start[ENDING].dtype)[None]
        enemy = {stat: rows for stat, rows in self.fixed.items() if stat != ENDING}
        run_once(self.combat, self.program, ("finish", self.side), final, np.concatenate(chances), tally, enemy)


def _depends_only_on(program: Program, routine: object, stats: Collection[Stat]) -> bool:
    """Whether the routine reads no stat outside these, except to tell who stands."""
    reads = (step.data for step in program.solved_steps(routine) if step.op is Op.READ)
    return all(read.stat in stats or read.for_standing for read in reads)


def _ends_when_one_falls(combat: Combat, program: Program) -> bool:
    """Runs "close round" with both standing, and with each of them down."""
    state = {stat: rows.repeat(3, axis=1) for stat, rows in program.first_state(combat, program.solved).items()}
    for side in (PARTY, FOES):
        state[side, combat.shape.mechanics.LIFE][0, 1 + side] = 0
    closed = run_once(combat, program, "close round", state, np.ones(3), Tally())
    return bool(closed.state[ENDING][0].tolist() == [0, 1 + FOES, 1 + PARTY])


def fits(combat: Combat, program: Program) -> bool:
    """Whether `solve` follows all the rules. They must not depend on the round's number."""
    turns = {side: (side, 0) for side in (PARTY, FOES)}
    if any(combat.shape.size(side) != 1 for side in turns):
        return False
    if set(program.solved.routines) - {*turns.values(), "close round", *TALLYING}:
        return False
    unchanging = set(program.solved.pruned.stats)
    for side, turn in turns.items():  # a turn may only wear the enemy down
        written = {step.data for step in program.solved_steps(turn) if step.op in STORING}
        if any(whose != 1 - side or name == "away" for whose, name in written):
            return False
        unchanging -= written
    for side, turn in turns.items():
        of_enemy = {stat for stat in program.solved.pruned.stats if stat[0] != side}
        if not _depends_only_on(program, turn, of_enemy):
            return False
        finishing = program.solved_steps(("finish", side))  # it is run with the enemy as he started
        if any(step.op is Op.READ and step.data.stat in of_enemy - unchanging for step in finishing):
            return False
    for step in program.solved_steps("close round"):
        if step.op in RANDOM or not (isinstance(step, Value) or step.data == ENDING):
            return False
    return _depends_only_on(program, "close round", unchanging) and _ends_when_one_falls(combat, program)


def solve(combat: Combat, program: Program) -> Tally:
    tally = Tally({("runs",): 1.0})
    declines = [_Decline(combat, program, side) for side in (PARTY, FOES)]
    run_once(combat, program, "tally start", declines[PARTY].start, np.ones(1), tally)
    coins = (PARTY, FOES) if combat.coin_matters else (PARTY,)
    share = 1 / len(coins)
    for coin in coins:
        taken = [0, 0]
        for number in range(combat.moment.round, combat.max_rounds + 1):
            ended = [0.0, 0.0, 0.0]
            for winner, _ in turns_of(combat, combat.orders[coin], number):
                loser = 1 - winner
                taken[loser] += 1
                able = share * declines[winner].after(taken[winner]).standing.chance
                now = declines[loser].after(taken[loser])
                for key, amount in now.notes.items():
                    tally[key] += able * amount
                ended[winner] += able * now.fell.chance
                declines[loser].ends[taken[loser], True, winner] += able
                declines[winner].ends[taken[winner], False, winner] += share * now.fell.chance
            standing = [decline.after(turns).standing.chance for decline, turns in zip(declines, taken, strict=True)]
            if number == combat.max_rounds:
                ended[UNRESOLVED] = share * standing[PARTY] * standing[FOES]
                for side in (PARTY, FOES):
                    declines[side].ends[taken[side], False, UNRESOLVED] += share * standing[1 - side]
            note_lengths(tally, combat, coin, number, ended)
            if standing[PARTY] * standing[FOES] < NEGLIGIBLE:
                break
    for decline in declines:
        decline.finish(tally)
    return tally

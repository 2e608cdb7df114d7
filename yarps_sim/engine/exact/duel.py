"""An exact duel in which nobody's state changes his attack. Each duellist's decline is then a chain of its own."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.combat.plan import FOES, PARTY, UNRESOLVED, Combat
from yarps_sim.engine.compile.programs import ENDING, Program
from yarps_sim.engine.exact.markov_chain import note_lengths, run_once
from yarps_sim.engine.runtime.frame import State
from yarps_sim.engine.tally import Tally

NEGLIGIBLE = 1e-16


@dataclass
class _Part:
    """Some of one duellist's states, with the chance of each."""

    state: State
    chances: Floats

    @property
    def chance(self) -> float:
        return float(self.chances.sum())


@dataclass
class _AfterTurns:
    """How one duellist may be after some number of the enemy's turns."""

    standing: _Part
    fell: _Part  # to the last of those turns
    notes: Tally  # of that turn


class _Decline:
    """One duellist under the turns of an enemy who stays as he started."""

    def __init__(self, combat: Combat, program: Program, side: int) -> None:
        self.combat, self.program, self.side = combat, program, side
        self.start = program.first_state(combat, program.solved)
        start = {stat: rows for stat, rows in self.start.items() if stat[0] == side}
        self.fixed = {stat: rows for stat, rows in self.start.items() if stat not in start}
        self.history = [_AfterTurns(_Part(start, np.ones(1)), _Part(start, np.zeros(1)), Tally())]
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
                _Part(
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


def solve(combat: Combat, program: Program) -> Tally:
    tally = Tally({("runs",): 1.0})
    declines = [_Decline(combat, program, side) for side in (PARTY, FOES)]
    run_once(combat, program, "tally start", declines[PARTY].start, np.ones(1), tally)
    coins = (PARTY, FOES) if combat.coin_matters else (PARTY,)
    share = 1 / len(coins)
    for coin in coins:
        taken = [0, 0]
        for number in range(1, combat.max_rounds + 1):
            ended = [0.0, 0.0, 0.0]
            for winner, _ in combat.orders[coin]:
                if number == 1 and combat.shape.surprised == winner:
                    continue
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

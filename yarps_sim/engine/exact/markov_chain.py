"""An exact fight with few states: every routine is run on each state that can be reached, with every roll."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, distinct
from yarps_sim.base.errors import TooLarge
from yarps_sim.combat.shape import FOES, PARTY, UNRESOLVED, Combat, Order
from yarps_sim.engine.compile.programs import ENDING, Program
from yarps_sim.engine.exact.branching import CLOCK, Branches
from yarps_sim.engine.runtime.frame import Context, State
from yarps_sim.engine.simulate.lineups import Lineups
from yarps_sim.engine.tally import Key, Tally

MOST_STATES = 1 << 17
AT_ONCE = 4096  # states whose rolls are followed together
NEGLIGIBLE = 1e-18
Transition = tuple[object, int]  # a routine, and the place of the one whose turn it is
OPENING = ("prepare", "tally start", "begin")
FINISHING = (("finish", PARTY), ("finish", FOES))
TALLYING = ("tally start", *FINISHING)


def _round_with(turns: Iterable[Transition]) -> list[Transition]:
    return [("start round", 0), *turns, ("end round", 0), ("close round", 0)]


def _every_move(program: Program) -> list[Transition]:
    moves = _round_with((cohort.turn, place) for cohort in program.shape.cohorts for place in cohort.places)
    return [move for move in moves if move[0] in program.solved.routines]


def turns_of(combat: Combat, order: Order, number: int) -> Order:
    """The turns that are taken in the round with that number."""
    shape, moment = combat.shape, combat.moment
    idle, acted = shape.surely_surprised if number == 1 else None, moment.acted if number == moment.round else ()
    return tuple((side, place) for side, place in order if side != idle and shape.labels[side][place] not in acted)


def runs_every_routine(program: Program) -> bool:
    """Whether `solve` would leave out none of the program's rules."""
    return set(program.solved.routines) <= {*OPENING, *(name for name, _ in _every_move(program)), *FINISHING}


def run_once(
    combat: Combat,
    program: Program,
    name: object,
    state: State,
    chances: Floats,
    tally: Tally,
    fixed: State | None = None,
) -> Branches:
    """Runs one routine on states with these chances, and adds what it notes to the tally."""
    branches = Branches(Context(combat, tally), state, chances, False, 0 if name in OPENING else 1, fixed)
    if routine := program.solved.routines.get(name):
        routine(branches)
    return branches


def note_lengths(tally: Tally, combat: Combat, coin: int, number: int, chances: list[float]) -> None:
    """Tallies the fights that end in that round. `chances` has one for each outcome."""
    for outcome, chance in enumerate(chances):
        tally["length", outcome, number] += chance
    if combat.coin_matters:
        tally["won", coin] += chances[PARTY]
        tally["coin", coin] = 0.5


def _rows(state: State) -> list[Ints]:
    return [row for rows in state.values() for row in rows]


class _Chain:
    """The transitions of the chain: where each move leads from each state, and what it adds to the tally."""

    def __init__(self, combat: Combat, program: Program, start: State, last_round: int) -> None:
        self.last_round = last_round
        self.combat, self.routines, self.states = combat, program.solved.routines, start
        self.moves = _every_move(program)
        self._links: dict[Transition, list[tuple[Ints, Ints, Floats]]] = {move: [] for move in self.moves}
        self.notes: dict[Transition, list[tuple[Key, int, Floats]]] = {move: [] for move in self.moves}
        first = 0
        while first < self.size:
            stop = min(self.size, first + AT_ONCE)
            self._explore(first, stop)
            first = stop
            if self.size > 4 * MOST_STATES:
                raise TooLarge("it has too many states")
        self.links = {move: tuple(map(np.concatenate, zip(*links, strict=True))) for move, links in self._links.items()}

    @property
    def size(self) -> int:
        return int(self.states[ENDING].shape[1])

    def _explore(self, first: int, stop: int) -> None:
        some, reached = {stat: rows[:, first:stop] for stat, rows in self.states.items()}, []
        for move in self.moves:
            notes = Tally()
            branches = Branches(Context(self.combat, notes), some, np.ones(stop - first), True, 1)
            branches.actor = move[1]
            self.routines[move[0]](branches)
            if move[0] == "close round" and CLOCK in some:
                branches.state[CLOCK] = np.minimum(branches.state[CLOCK] + 1, self.last_round)
            branches.merge()
            reached.append(branches)
            self.notes[move] += [(key, first, amounts) for key, amounts in notes.items()]
        known = self.size
        everything = {
            stat: np.concatenate([rows, *(after.state[stat] for after in reached)], axis=1)
            for stat, rows in self.states.items()
        }
        firsts, kinds = distinct(_rows(everything), known + sum(after.size for after in reached))
        numbers = np.full(firsts.size, -1)
        numbers[kinds[:known]] = np.arange(known)
        new = (numbers < 0).nonzero()[0]
        numbers[new] = known + np.arange(new.size)
        kept = np.concatenate((np.arange(known), firsts[new]))
        self.states = {stat: rows.take(kept, axis=1) for stat, rows in everything.items()}
        for move, after in zip(self.moves, reached, strict=True):
            assert after.origins is not None
            self._links[move].append((after.origins + first, numbers[kinds[known : known + after.size]], after.chances))
            known += after.size

    def of_round(self, order: Order, number: int) -> Iterator[Transition]:
        cohorts_at = self.combat.shape.cohorts_at
        turns = [(cohorts_at[side][place][0].turn, place) for side, place in turns_of(self.combat, order, number)]
        has_started = number <= self.combat.moment.rounds_begun
        return (move for move in _round_with(turns)[has_started:] if move in self.links)


def solve(combat: Combat, program: Program, last_round: int) -> Tally:
    """Follows the chances of all states, round by round. From `last_round` on, the rules treat all rounds alike."""
    tally = Tally({("runs",): 1.0})
    state, chances = program.first_state(combat, program.solved), np.ones(1)
    for name in OPENING:
        branches = run_once(combat, program, name, state, chances, tally)
        branches.merge()
        state, chances = branches.state, branches.chances
    if last_round > 1:
        state[CLOCK] = np.full((1, chances.size), min(combat.moment.round, last_round), np.int16)
    chain = _Chain(combat, program, state, last_round)
    ending = chain.states[ENDING][0]
    over = np.array([ending == 1 + outcome for outcome in range(3)])
    visits = {move: np.zeros(chain.size) for move in chain.moves}
    ended = np.zeros((3, chain.size))
    coins = (PARTY, FOES) if combat.coin_matters else (PARTY,)
    lineups = Lineups(combat, state, chances.size) if combat.respread else [(combat.orders, np.arange(chances.size))]
    for coin, (orders, lanes) in product(coins, lineups):
        mass = np.zeros(chain.size)
        mass[lanes] = chances[lanes] / len(coins)
        first = 0 if mass[ending != 0].any() else combat.moment.round  # 0 if it can be avoided
        for number in range(first, combat.max_rounds + 1):
            for move in chain.of_round(orders[coin], number) if number else ():
                sources, targets, shares = chain.links[move]
                visits[move] += mass
                mass = np.bincount(targets, mass[sources] * shares, chain.size).astype(np.float64, copy=False)
            now, mass = over * mass, mass * (ending == 0)
            if number == combat.max_rounds:
                now[UNRESOLVED] += mass
            ended += now
            note_lengths(tally, combat, coin, number, now.sum(axis=1).tolist())
            if mass.sum() < NEGLIGIBLE:
                break
    for move, notes in chain.notes.items():
        for key, first, amounts in notes:
            tally[key] += float(visits[move][first : first + amounts.size] @ amounts)
    outcomes, lanes = ended.nonzero()
    final = {stat: rows.take(lanes, axis=1) for stat, rows in chain.states.items()}
    final[ENDING][0] = 1 + outcomes
    for finish in FINISHING:
        run_once(combat, program, finish, final, ended[outcomes, lanes], tally)
    return tally

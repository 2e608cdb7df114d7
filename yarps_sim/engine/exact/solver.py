"""Exact fights. Which method fits, and how long it takes, is read off the program."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from yarps_sim.base.errors import TooLarge
from yarps_sim.combat.shape import FOES, PARTY, Combat, Schedule
from yarps_sim.combat.stage import CROWD
from yarps_sim.engine.compile.programs import ENDING, Program, learning, program_for
from yarps_sim.engine.exact import duel, markov_chain
from yarps_sim.engine.tally import Tally
from yarps_sim.tracing.ops import COMPARISONS, RANDOM, Op
from yarps_sim.tracing.values import Block, Value, bounds

MOST_SECONDS = 60
MOST_DUEL_STATES = 5_000_000
ONLY_WHEN_DOWN = ("slain", "away", "fell", "out")  # each adds a state, where other stats multiply them


@dataclass(frozen=True)
class Solver:
    """An exact solution, priced before it is worked out."""

    seconds: float  # a rough bound
    solve: Callable[[], Tally]


def _rounds_behind(value: object) -> int | None:
    """0 for the round's number, and so much for that number less a constant. None for anything else."""
    if not isinstance(value, Value):
        return None
    if value.op is Op.ROUND:
        return 0
    if value.op is Op.SUBTRACT and _rounds_behind(value.args[0]) == 0 and isinstance(value.args[1], int):
        return value.args[1]
    return None


class _Survey:
    """The size of a program, as far as it decides the time that solving takes."""

    def __init__(self, combat: Combat, program: Program) -> None:
        self.combat, self.program, self.pruned = combat, program, program.solved.pruned
        self.in_play = [name for name in program.solved.routines if name not in markov_chain.TALLYING]
        self.steps = list(program.solved_steps(*self.in_play))

    def ways(self, block: Block) -> tuple[int, int]:
        """The most ways in which the rolls of one blow can fall, and the most times that they are made."""
        ways, repeats = 1, 1
        for item in block.steps:
            if isinstance(item, Block):
                inner, often = self.ways(item)
                ways, repeats = ways * inner, max(repeats, often * (len(item.labels) or 1))
            elif item.op in RANDOM and item in self.pruned.live:
                of = item.data.of
                if item.op is Op.BELOW:
                    ways *= of
                else:
                    each = [of] if item.op is Op.ROLL else [self.combat.dice(of.side, of.name)[at] for at in of.owners]
                    ways *= max(dice.distribution.values.size for dice in each)
        return ways, repeats

    def values(self, side: int, place: int, with_overkill: bool) -> dict[str, int]:
        """The most values that each of his stats can have."""
        counts: dict[str, int] = {}
        for step in self.steps:
            if step.op is Op.WRITE and step.data[0] == side:
                name, (least, most) = step.data[1], bounds(step.args[1])
                start, (low, high) = self.combat.starts(side, name)[place], self.program.ranges[step.data]
                if name == self.combat.shape.mechanics.LIFE:
                    low = max(low, 1 - most) if with_overkill else 1
                    high = min(high, max(start, self.combat.starts(side, f"full_{name}")[place]))
                counts[name] = max(counts.get(name, 1), (start if least >= 0 else high) - low + 1)
        return counts

    @cached_property
    def last_round(self) -> int:
        """The first round that the rules cannot tell from later ones."""
        last = 1
        for step in self.steps:
            lags = [lag for arg in step.args if (lag := _rounds_behind(arg)) is not None]
            if not lags or _rounds_behind(step) is not None:
                continue
            if step.op not in COMPARISONS or len(lags) > 1:
                raise TooLarge("the solver does not follow a rule that calculates with the round's number")
            limit = max(bounds(arg)[1] for arg in step.args if _rounds_behind(arg) is None)
            last = max(last, limit + lags[0] + 1, 2)
        return min(last, self.combat.max_rounds)

    def can_grow_without_end(self) -> bool:
        """Whether a stat may outgrow its range. Then there is no telling how many states there are."""
        shape = self.combat.shape
        ceilings = [step.data.fact for step in self.steps if step.op is Op.CHECK and step.data.fact]
        growing = {name for _, (_, name) in ceilings}
        return shape.life_can_pass_full or bool(growing - {shape.mechanics.LIFE})


def _duel_seconds(survey: _Survey) -> float:
    seconds, combat = 0.0, survey.combat
    for side in (PARTY, FOES):
        counts = survey.values(side, 0, with_overkill=False)
        life = counts.pop(combat.shape.mechanics.LIFE, 1)
        # Life is whole until something that guards it is worn away.
        guarded = math.prod(count - 1 for count in counts.values()) if counts else 0
        states = guarded + (math.prod(counts.values()) - guarded) * life
        if states > MOST_DUEL_STATES:
            raise TooLarge(f"{combat.sides[side][0].name} alone has up to {states:,} states")
        ways, repeats = survey.ways(survey.program.traced[1 - side, 0])
        attacks = combat.max_rounds * repeats
        revisits = min(attacks, 1 + sum(counts.values()) // 24)
        seconds += (states * revisits + life * attacks) * ways * 8e-9 + attacks * 2e-4
    return seconds


def _chain_seconds(survey: _Survey) -> float:
    combat, states = survey.combat, survey.last_round
    everyone = [(group.side, place) for group in combat.shape.every_group for place in group.places]
    for side, place in everyone:
        counts = survey.values(side, place, with_overkill=True)
        extra = sum(name in ONLY_WHEN_DOWN for name in counts)
        states *= math.prod(n for name, n in counts.items() if name not in ONLY_WHEN_DOWN) + extra
    for side, name in survey.pruned.stats:
        if side == ENDING[0] and (side, name) != ENDING:
            states *= survey.program.ranges[side, name][1] + 1
    ways = max(math.prod(survey.ways(survey.program.traced[name])) for name in survey.in_play)
    if states > markov_chain.MOST_STATES:
        raise TooLarge(f"it has up to 10^{math.log10(states * ways):.0f} states and rolls")
    members, widest = len(everyone), max(map(combat.shape.size, (PARTY, FOES)))
    return members * (states * ways * 1.2e-7 + combat.max_rounds * 2 * (states * widest * 1e-8 + 3e-5))


def _is_plainly_too_large(combat: Combat) -> bool:
    """A quick test on life alone, which spares a large fight the cost of compiling for the solver."""
    lives = [life for side in (PARTY, FOES) for life in combat.starts(side, combat.shape.mechanics.LIFE)]
    return len(lives) > 2 and math.prod(max(life, 0) + 1 for life in lives) > markov_chain.MOST_STATES


def solver(combat: Combat) -> Solver:
    shape = combat.shape
    if shape.in_series or not shape.is_fight:
        raise TooLarge("the solver does not follow a series")
    if shape.has_rolled_order:
        raise TooLarge("the solver does not follow a rolled turn order")
    if max(shape.size(PARTY), shape.size(FOES)) > CROWD or _is_plainly_too_large(combat):
        raise TooLarge("it has too many states")
    program = program_for(combat)
    survey = _Survey(combat, program)
    if not markov_chain.runs_every_routine(program):
        raise TooLarge("its rules have a part that the solver does not run")
    for name in survey.in_play:
        picks = [step.data.purpose for step in program.solved_steps(name) if step.op is Op.BELOW]
        if len(set(picks)) < len(picks):  # it would take them for two draws
            raise TooLarge("the solver does not follow a rule that uses one random pick twice")
    if survey.can_grow_without_end():
        raise TooLarge("a trait in it adds to a counter or a stat, and the solver cannot tell how far")
    is_duel = survey.last_round == 1 and duel.fits(combat, program)
    seconds = _duel_seconds(survey) if is_duel else _chain_seconds(survey)
    if seconds > MOST_SECONDS:
        raise TooLarge("it has too many states for that many rolls and rounds")
    solve = duel.solve if is_duel else partial(markov_chain.solve, last_round=survey.last_round)
    return Solver(seconds, partial(learning, [combat], frozenset(), lambda: solve(combat, program_for(combat))))


def solved(schedule: Schedule) -> Tally:
    return solver(schedule[0]).solve()

"""Compiling a combat into a program. Combats that differ only in their numbers share one."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.combat.batch import Playable
from yarps_sim.combat.branches import IS_PASSED_OVER
from yarps_sim.combat.ending import OUTCOME
from yarps_sim.combat.hooks.python_calls import Unforeseen
from yarps_sim.combat.knowledge import Ask, Fact, FactKey, Knowledge, Outgrown, Query, Stat, answer, ceiling_over
from yarps_sim.combat.past import is_of_the_past
from yarps_sim.combat.routines import Routine, routines
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.scripts.trait import is_shared_by, is_stat_of
from yarps_sim.combat.shape import FIGHT, PARTY, Schedule, Shape
from yarps_sim.combat.stage import Stage, stat_range
from yarps_sim.combat.turns import ACTING
from yarps_sim.engine.compile.bundles import Bundles, bundled, bundles_for
from yarps_sim.engine.compile.lowering import Runnable, lower
from yarps_sim.engine.compile.pruning import Pruned, steps_of
from yarps_sim.engine.compile.slots import kind_of
from yarps_sim.engine.runtime.frame import State
from yarps_sim.tracing.ops import Note
from yarps_sim.tracing.values import PAST_THE_LIMIT, Block, Step

ENDING: Stat = (FIGHT, OUTCOME)
IS_ACTING: Stat = (FIGHT, ACTING)
PASSED_OVER: Stat = (FIGHT, IS_PASSED_OVER)
NO_DETAILS = "no details"  # among the kinds that are heard, it leaves the details out of the tally
T = TypeVar("T")
Facts = tuple[tuple[FactKey, Any], ...]  # what tracing has found out about some stats


def carried_stats(shape: Shape) -> list[Stat]:
    """What the party takes from one encounter of a series to the next, besides its lasting traits."""
    if not shape.in_series:
        return []
    names = [shape.mechanics.LIFE, "slain", *shape.mechanics.CARRIED]
    if shape.carries_full_life:
        names.append(f"full_{shape.mechanics.LIFE}")
    return [(PARTY, name) for name in names]


def _changing(facts: Iterable[tuple[FactKey, Any]]) -> list[Stat]:
    return [stat for (kind, stat), _ in facts if kind is Fact.CHANGES]


def _is_the_partys(stat: Stat) -> bool:
    return stat[0] == PARTY or (stat[0] == FIGHT and is_shared_by(stat[1], PARTY))


def _facts_of_lasting_traits(shape: Shape, knowledge: Knowledge) -> Facts:
    """All that the next encounter must know to store the party's lasting traits as this one does."""
    kinds = (Fact.CHANGES, Fact.DICE, Fact.STRENGTHS, Fact.TURNS)
    return tuple(
        ((kind, stat), fact)
        for (kind, stat), fact in knowledge.facts.items()
        if shape.lasting and kind in kinds and _is_the_partys(stat) and is_stat_of(stat[1], shape.lasting)
    )


def _facts_of_the_past(knowledge: Knowledge) -> Facts:
    """Likewise for what later conditions read of this encounter, and of earlier ones."""
    return tuple(
        ((kind, stat), fact)
        for (kind, stat), fact in knowledge.facts.items()
        if kind in (Fact.CHANGES, Fact.CEILING) and stat[0] == FIGHT and is_of_the_past(stat[1])
    )


@dataclass(frozen=True)
class Code:
    """A program's routines, ready to run. Those with nothing to do are left out."""

    pruned: Pruned
    bundles: Bundles
    routines: dict[object, Runnable]


@dataclass(eq=False)
class Program:
    shape: Shape
    traced: dict[object, Block]
    ranges: dict[Stat, tuple[int, int]]  # the least and the most of each stat that can change
    brought: list[Stat]  # what the party brings from the encounter before, if there is one
    handed_on: Facts

    @property
    def carried(self) -> list[Stat]:
        """What the party can take to the next encounter."""
        return [*carried_stats(self.shape), *_changing(self.handed_on)]

    @cached_property
    def noted_by_place(self) -> set[str]:
        """The kinds of key in its tally that go on with a side and a place."""
        steps = (step for root in self.traced.values() for step in steps_of(root))
        return {step.data.key[0] for step in steps if isinstance(step.data, Note) and step.data.side is not None}

    def _code(self, follows_rolls: bool) -> Code:
        kept = [ENDING, *self.carried, *([PASSED_OVER] if self.shape.only_if else [])]
        if self.shape.has_rolled_order:
            kept += [stat for stat in self.ranges if stat[1] in ("initiative", "tie break")]
        rolled = {cohort.side for cohort in self.shape.cohorts if cohort.conduct.count_varies}
        kept += [stat for stat in self.ranges if stat[0] in rolled and stat[1] == "away"]  # the turn order reads it
        pruned = Pruned(list(self.traced.values()), self.shape, kept, follows_rolls)
        steps = sum(pruned.costs[root].steps * repeats for root, repeats in self._round)
        if steps > limits.STEPS_A_ROUND:
            raise InputError(
                f"one round of this fight takes {steps:,} steps, and the limit is {limits.STEPS_A_ROUND:,}. "
                "Use fewer combatants, attacks, or things that reach everyone."
            )
        in_play = (step for root, _ in self._round for step in steps_of(root) if step in pruned.live)
        bundles = bundles_for(in_play, self.shape, self.ranges, kept)
        needed = {name: root for name, root in self.traced.items() if pruned.costs[root].steps}
        return Code(pruned, bundles, {name: lower(root, pruned, bundles) for name, root in needed.items()})

    @cached_property
    def simulated(self) -> Code:
        return self._code(follows_rolls=False)

    @cached_property
    def solved(self) -> Code:
        return self._code(follows_rolls=True)

    def solved_steps(self, *names: object) -> Iterator[Step]:
        """The steps of these routines that a solver runs."""
        return (step for name in names for step in steps_of(self.traced[name]) if step in self.solved.pruned.live)

    @property
    def _round(self) -> list[tuple[Block, int]]:
        """The routines of one round, and how often each is run."""
        counts: dict[object, int] = {cohort.turn: len(cohort.places) for cohort in self.shape.cohorts}
        counts |= dict.fromkeys(("start round", "end round", "close round"), 1)
        return [(self.traced[name], count) for name, count in counts.items() if name in self.traced]

    @cached_property
    def nanoseconds_a_round(self) -> float:
        """Roughly what one round of one fight takes."""
        return sum(self.simulated.pruned.costs[root].whole * repeats for root, repeats in self._round)

    def first_state(self, combat: Playable, code: Code) -> State:
        """The stats of a fight at its start, with a lane for each variant."""
        kinds = {stat: kind_of(*self.ranges[stat]) for stat in code.pruned.stats}
        state = {stat: combat.table(*stat).astype(kind) for stat, kind in kinds.items()}
        return bundled(state, code.bundles)


def _trace(
    combat: Playable, heard: Collection[str], lessons: dict[FactKey, Any], inherited: Facts
) -> tuple[Program, set[Query]]:
    shape = combat.shape
    knowledge = Knowledge(combat, lessons)
    knowledge.facts.update(inherited)
    always = [ENDING, *carried_stats(shape), *((side, shape.mechanics.LIFE) for side in range(2) if shape.size(side))]
    for cohort in shape.cohorts:  # knowing from the start that counters change saves tracing again
        always += [
            (cohort.side, trait.stat(name)) for trait in cohort.conduct.every_trait for name, _ in trait.counters
        ]
    if shape.is_batch:
        always.append(IS_ACTING)
    if shape.only_if:
        always.append(PASSED_OVER)
    knowledge.facts |= {(Fact.CHANGES, stat): True for stat in always} | {(Fact.CEILING, ENDING): 3}
    each: dict[object, Routine] = dict(routines(shape))
    traced: dict[object, tuple[Block, dict[FactKey, Any], set[Query]]] = {}
    # These routines change the most stats, so tracing them first saves tracing others again.
    turns = [cohort.turn for cohort in shape.cohorts]
    early = [name for name in ("prepare", "begin", "start round", "end round", *turns) if name in each]
    steps = 0
    # A routine that took a stat to be constant is traced again once another is seen to change it.
    pending = list(dict.fromkeys([*early, *each]))
    while pending:
        for name in pending:
            knowledge.relied_on, knowledge.asked = {}, set()
            stage = Stage(shape, knowledge, lambda kind: kind in heard or "*" in heard, NO_DETAILS not in heard)
            each[name](FullScene(stage))
            steps += stage.size
            if steps > limits.STEPS_IN_ALL:
                raise InputError(
                    f"working out this fight's rules takes more than the limit of {limits.STEPS_IN_ALL:,} steps. "
                    "Use fewer kinds of combatant, or fewer traits that set each other off."
                )
            traced[name] = (stage.root, knowledge.relied_on, knowledge.asked)
        pending = [name for name in each if knowledge.has_grown(traced[name][1])]
    changing = _changing(knowledge.facts.items())
    asked = {question for _, _, questions in traced.values() for question in questions}
    asked -= {(Ask.CONSTANT, side, name) for side, name in changing}
    asked |= {(kind, side, name) for kind in (Ask.CEILING, Ask.IS_NEGATIVE) for side, name in changing}
    ranges = {
        stat: stat_range(shape, stat, knowledge.ceiling(stat), knowledge.ask(Ask.IS_NEGATIVE, *stat))
        for stat in changing
    }
    brought = [*carried_stats(shape), *_changing(inherited)]
    handed_on = _facts_of_lasting_traits(shape, knowledge) + _facts_of_the_past(knowledge)
    return Program(shape, {name: traced[name][0] for name in each}, ranges, brought, handed_on), asked


@dataclass
class _Family:
    """The programs of one shape, by the questions that they asked of a combat's numbers and by its answers."""

    lessons: dict[FactKey, Any] = field(default_factory=dict)  # from fights that had to be played again
    programs: dict[tuple[Query, ...], dict[tuple[Hashable, ...], Program]] = field(default_factory=dict)


@lru_cache(maxsize=128)
def _family(shape: Shape, heard: frozenset[str]) -> _Family:
    return _Family()


forget_programs = _family.cache_clear


def program_for(combat: Playable, heard: frozenset[str] = frozenset(), inherited: Facts = ()) -> Program:
    """Finds or compiles a program. `heard` has the events that are listened to; `inherited` is from `inherited_by`."""
    family = _family(combat.shape, heard)
    for questions, by_answers in list(family.programs.items()):
        if program := by_answers.get((inherited, *(answer(combat, question) for question in questions))):
            return program
    program, asked = _trace(combat, heard, family.lessons, inherited)
    questions = tuple(sorted(asked))
    by_answers = family.programs.setdefault(questions, {})
    if len(by_answers) >= 128:
        by_answers.clear()
    by_answers[inherited, *(answer(combat, question) for question in questions)] = program
    return program


def inherited_by(combat: Playable, handed_on: Facts) -> Facts:
    """The facts that the previous encounter hands on, except those of traits that the rest surely renews."""
    if combat.shape.only_if:
        return handed_on
    return tuple(
        ((kind, stat), fact) for (kind, stat), fact in handed_on if not is_stat_of(stat[1], combat.shape.renewed)
    )


def programs_for(schedule: Schedule, heard: frozenset[str]) -> list[Program]:
    """A program for each encounter. The longest scripts are compiled first, so that a limit is met early."""
    programs: dict[int, Program] = {}

    def program(index: int) -> Program:
        if index not in programs:
            inherits = any(combat.shape.lasting or combat.shape.remembered for combat in schedule[:index])
            before = program(index - 1).handed_on if inherits else ()
            programs[index] = program_for(schedule[index], heard, inherited_by(schedule[index], before))
            programs[index].simulated  # noqa: B018 (this checks the limit on a round)
        return programs[index]

    for index in sorted(range(len(schedule)), key=lambda index: -schedule[index].shape.terms):
        program(index)
    return [programs[index] for index in range(len(schedule))]


def learning(combats: Sequence[Playable], heard: frozenset[str], attempt: Callable[[], T]) -> T:
    """Runs the attempt, and again with new programs whenever a fight shows that they assumed too little.

    The attempt may add to `combats` as it comes to them.
    """

    def families() -> Iterator[_Family]:
        return (_family(shape, heard) for shape in {combat.shape for combat in combats})

    while True:
        try:
            return attempt()
        except Outgrown as outgrown:
            if outgrown.size > limits.IN_A_FIGHT:
                raise InputError(PAST_THE_LIMIT) from None
            for family in families():
                before = family.lessons.get(outgrown.fact, 0)
                family.lessons[outgrown.fact] = max(before, ceiling_over(outgrown.size))
        except Unforeseen as unforeseen:
            for family in families():
                key = (Fact.HOOK_USES, unforeseen.hook)
                family.lessons[key] = (*family.lessons.get(key, ()), unforeseen.name)
        for family in families():
            family.programs.clear()

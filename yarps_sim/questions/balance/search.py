"""The search for the smallest sets of turns that keep every goal.

Each turn is played alone. A model then foretells the sets, the most promising are played, and the model learns from
them. Only a set that has been played can be a finalist.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import combinations, islice, product, takewhile

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.base.errors import InputError
from yarps_sim.questions.balance.drivers import KnobEffect, effects_of
from yarps_sim.questions.balance.goals import BalanceGoal, has_goal, with_no_stalemates
from yarps_sim.questions.balance.knobs import Knob, Turns, changes_of
from yarps_sim.questions.balance.model import KnobModel
from yarps_sim.questions.balance.scoring import Scorer, figures_of
from yarps_sim.questions.shared.many_fights.measures import RETUNED_ROUNDS, ROLE_GAP, SWINGINESS
from yarps_sim.questions.shared.many_fights.memory import recalled
from yarps_sim.questions.shared.many_fights.retuning import add_retuned_rounds
from yarps_sim.questions.shared.many_fights.roles import Roles, try_roles
from yarps_sim.questions.shared.many_fights.tuned_fight import TunedFight
from yarps_sim.questions.shared.many_fights.versions import Extra, Outcome, play
from yarps_sim.sampling.work import Work
from yarps_sim.stats.estimates import Estimate

MOST_FINALISTS = 5
LOOKS, FEWEST_IN_A_LOOK = 2, 8  # sets; with many turns, a look has half as many, or with roles a fifth
BEAM = 500  # the best sets of each size, which are grown by one more turn
FIGURES_AT_ONCE = 1_000_000
# How many of its half-widths a figure must be inside a limit. Less is asked of a set that is only foretold.
MARGIN, HOPEFUL_MARGIN = 1.0, 0.7
COST_OF_A_KNOB = 0.05  # as a miss, among sets that are not sure to keep the goals
SURE, LIKELY, MISSES, STALLS = range(4)


@dataclass(frozen=True)
class Candidate:
    turns: Turns
    grade: int
    shortfall: float  # from keeping every goal with a margin
    missed: tuple[int, ...]  # the goals whose figures are past their limits

    @property
    def rank(self) -> tuple[float, ...]:
        """Of those that are sure, the smallest comes first: by its knobs, and then by how far they are turned."""
        size = sum(abs(turn.size) for turn in self.turns)
        if self.grade == SURE:
            return SURE, len(self.turns), size
        return self.grade, self.shortfall + COST_OF_A_KNOB * (len(self.turns) + size)


def are_alike(first: Turns, second: Turns) -> bool:
    """Whether most knobs of the smaller set are in the other too, and turned the same way."""
    ways = {(turn.path, turn.size > 0) for turn in first}
    return 2 * sum((turn.path, turn.size > 0) in ways for turn in second) > min(len(first), len(second))


def _core(turns: Turns, enough: Container[Turns]) -> Turns:
    """The least part of a set that seems to keep the goals by itself. The rest only widens the margin."""
    parts = (part for count in range(1, len(turns)) for part in combinations(turns, count))
    return next((part for part in parts if part in enough), turns)


def best_of(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best sets that really differ. If none keeps every goal, the best for each choice of goals that give way."""
    best: list[Candidate] = []
    if ranked and ranked[0].grade >= MISSES:
        for candidate in takewhile(lambda candidate: candidate.grade == ranked[0].grade, ranked):
            if not any(set(other.missed) <= set(candidate.missed) for other in best):
                best.append(candidate)
        return best[:MOST_FINALISTS]
    keeping = list(takewhile(lambda candidate: candidate.grade < MISSES, ranked))
    enough, cores = {candidate.turns for candidate in keeping}, list[Turns]()
    for candidate in keeping:
        core = _core(candidate.turns, enough)
        is_repeat = any(are_alike(candidate.turns, other.turns) for other in best)
        if not is_repeat and not any(are_alike(core, other) for other in cores):
            best.append(candidate)
            cores.append(core)
        if len(best) == MOST_FINALISTS:
            break
    return best


class BalanceSearch:
    def __init__(
        self, work: Work, fights: Sequence[TunedFight], knobs: Sequence[Knob], aims: Sequence[BalanceGoal], runs: int
    ) -> None:
        self.work, self.fights, self.knobs, self.runs = work, fights, knobs, runs
        self.goals = len(aims)  # the designer's, after which may come one against stalemates
        self.scorer = Scorer(with_no_stalemates(aims), fights, runs)
        self.slow = [name for name in (SWINGINESS, RETUNED_ROUNDS, ROLE_GAP) if has_goal(aims, name)]  # to measure
        self.turns = [turn for knob in knobs for turn in knob.turns]
        self.sets_in_a_look = max(FEWEST_IN_A_LOOK, len(self.turns) // (5 if ROLE_GAP in self.slow else 2))
        self.played: dict[Turns, Floats] = {}  # by measure and fight
        self.effects: list[KnobEffect] = []  # of each turn alone

    def _play(self, sets: Sequence[Turns]) -> tuple[list[Outcome], dict[str, list[list[float]]]]:
        changes, extra = list(map(changes_of, sets)), Extra.SWINGINESS if SWINGINESS in self.slow else Extra.NOTHING
        outcomes = play(self.work, self.fights, changes, self.runs, extra, "Searching")
        if RETUNED_ROUNDS in self.slow:
            add_retuned_rounds(self.work, outcomes, changes)
        return outcomes, figures_of(outcomes, self._roles(outcomes, sets) if ROLE_GAP in self.slow else [])

    def _roles(self, outcomes: Sequence[Outcome], sets: Sequence[Turns]) -> list[Roles]:
        """Under the old rules, and then each set. Where they are unknown, they are taken to be as they were.

        Roles are slow to try. So of a knob alone only the ends are tried, and a lesser turn does its share of that.
        """
        end_of = {
            (turn,): (end,)
            for knob in self.knobs
            for turn in knob.turns
            for end in knob.ends
            if (turn,) in sets and 0 < turn.size / end.size < 1 and turn not in knob.ends
        }
        tried = [place for place, turns in enumerate(sets) if turns not in end_of]
        some = [replace(outcome, new=[outcome.new[place] for place in tried]) for outcome in outcomes]
        old, new = try_roles(self.work, some, [changes_of(sets[place]) for place in tried], heroes=1)
        if not old:
            raise InputError("too few of the made-up fights have a party to compare the roles. Raise --fights.", "goal")
        roles = {sets[place]: found or old for place, found in zip(tried, new, strict=True)}
        for turns, end in end_of.items():
            roles[turns] = replace(old, gains=old.gains + (roles[end].gains - old.gains) * turns[0].size / end[0].size)
        return [old, *(roles[turns] for turns in sets)]

    def _note(self, sets: Sequence[Turns], figures: dict[str, list[list[float]]]) -> None:
        needed = np.array([figures[name] for name in self.scorer.names])
        self.played.update(zip([(), *sets], needed.transpose(1, 0, 2), strict=True))

    def _start_with(self, sets: Sequence[Turns]) -> None:
        """The first sets are each turn alone. No limit of a goal bears on them, so they are remembered."""

        def first_look() -> object:
            outcomes, figures = self._play(sets)
            effects = effects_of(outcomes, self.turns, SWINGINESS in self.slow)
            return figures, [({k: v and astuple(v) for k, v in one.difference.items()}, one.shown) for one in effects]

        about = ["search", [one.identity for one in self.fights], list(map(changes_of, sets)), self.runs, self.slow]
        figures, effects = recalled(self.work, self.fights[0].written.ruleset, about, first_look)
        self._note(sets, figures)
        for turn, (difference, shown) in zip(self.turns, effects, strict=True):
            self.effects.append(KnobEffect(turn, {k: v and Estimate(*v) for k, v in difference.items()}, tuple(shown)))

    def _judged(self, sets: Sequence[Turns], figures: Floats, margin: float) -> Iterator[Candidate]:
        misses, errors = self.scorer.misses(figures, self.played[()])
        shortfalls = np.maximum(misses + margin * errors, 0).sum(axis=1).tolist()
        for turns, shortfall, past in zip(sets, shortfalls, (misses > 0).tolist(), strict=True):
            missed = tuple(goal for goal, is_past in enumerate(past) if is_past)
            grade = LIKELY if shortfall else SURE
            if missed:
                grade = STALLS if self.goals in missed else MISSES
            yield Candidate(turns, grade, shortfall, missed)

    def ranked(self) -> list[Candidate]:
        """The sets that have been played, the best first."""
        sets = [turns for turns in self.played if turns]
        judged = self._judged(sets, np.array([self.played[turns] for turns in sets]), MARGIN)
        return sorted(judged, key=lambda candidate: candidate.rank)

    def _grown(self, sets: Iterable[Turns]) -> list[Turns]:
        order = {turn: place for place, turn in enumerate(self.turns)}
        grown: dict[Turns, None] = {}
        for turns in sets:
            paths = {turn.path for turn in turns}
            more = (turn for turn in self.turns if turn.path not in paths)
            grown.update((tuple(sorted((*turns, turn), key=order.__getitem__)), None) for turn in more)
        return list(grown)

    def _foretold(self, most_changes: int) -> Iterator[Candidate]:
        """The sets that have not been played, found by a beam search."""
        model = KnobModel(self.played, self.scorer.names, self.runs)
        beam: list[Turns] = [(turn,) for turn in self.turns]
        step = max(1, FIGURES_AT_ONCE // self.played[()].size)
        for _ in range(most_changes - 1):
            sets = self._grown(beam)
            parts = (sets[start : start + step] for start in range(0, len(sets), step))
            judged = [one for part in parts for one in self._judged(part, model.foretell(part), HOPEFUL_MARGIN)]
            yield from (candidate for candidate in judged if candidate.turns not in self.played)
            beam = [candidate.turns for candidate in sorted(judged, key=lambda one: one.shortfall)[:BEAM]]

    def _worth_playing(self, most_changes: int) -> list[Turns]:
        """The sets that would be finalists if the model were right, then those that would be next, and so on."""
        pool = sorted([*self.ranked(), *self._foretold(most_changes)], key=lambda candidate: candidate.rank)
        chosen: list[Turns] = []
        while len(chosen) < self.sets_in_a_look:
            new = [candidate.turns for candidate in best_of(pool) if candidate.turns not in self.played]
            # The model may be wrong about the rest, so the next best are played even where it sees no hope in them.
            new = new or list(islice((one.turns for one in pool if one.turns not in self.played), 1))
            if not new:
                break
            chosen += new
            pool = [candidate for candidate in pool if candidate.turns not in new]
        return chosen

    def every_set(self, most_changes: int) -> Iterator[Turns]:
        for count in range(1, most_changes + 1):
            for knobs in combinations(self.knobs, count):
                yield from product(*(knob.turns for knob in knobs))

    def finalists(self, most_changes: int) -> list[Turns]:
        affordable = len(self.turns) + LOOKS * self.sets_in_a_look
        every = list(islice(self.every_set(most_changes), affordable + 1))
        self._start_with(every if len(every) <= affordable else every[: len(self.turns)])
        for _ in range(LOOKS if len(every) > affordable else 0):
            if sets := self._worth_playing(most_changes):
                self._note(sets, self._play(sets)[1])
        return [candidate.turns for candidate in best_of(self.ranked())]

"""The search for a plan: screen every move, keep those that help, and drop what the plan can do without.

Each step has fights of its own, so a move that was lucky in one step must prove itself again in the next.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import TypeVar

from yarps_sim.base.names import find
from yarps_sim.combat.shape import SIDES
from yarps_sim.questions.fight.figures import by_risk
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.tactics.aim import Contrast, Purpose, contrasts
from yarps_sim.questions.tactics.moves import Decision, Move, Plan, Side, changes_of
from yarps_sim.sampling.work import Work, other_dice
from yarps_sim.scenarios.scenario import Scenario

MOST_STEPS = 3
FINALISTS, FINALISTS_A_DECISION = 8, 3  # in one encounter
MOST_WARDS = 2
SCREENING, CONFIRMING = 25, 5  # the runs of the answer are divided by these
FEWEST_RUNS = 200
T = TypeVar("T")
TriedPlan = tuple[Plan, Contrast]  # a plan with one move more than the present one, and how it did


class MoveSearch:
    def __init__(self, work: Work, side: Side, aim: Purpose, runs: int) -> None:
        """`runs` are those of the answer, from which each step takes its own."""
        self.work, self.side, self.aim, self.runs = work, side, aim, runs
        self.played = 0  # fights, in all the steps so far
        self.passed_over: set[str] = set()  # the identities of moves that are not worth trying again
        self.offered: dict[str, None] = {}  # the options that could change some fight
        usual = self._play(side.base, [side.base], CONFIRMING)[0].result
        self.wards = [self._wards(part) for part in usual.encounters or [usual]]

    def _wards(self, part: FightResult) -> list[str]:
        """Those who are worth guarding: anyone whom the goal names, npcs, and those most at risk."""
        risks = by_risk([risk for risk in part.combatants if risk.side == SIDES[self.aim.side]])
        hero = (self.aim.goal or "").rpartition(".")[0]
        named = [risk.group for risk in risks if find(hero, (risk.name, risk.group))]
        npcs = [risk.group for risk in part.npcs if risk in risks and risk.chances["down"].value]
        return list(dict.fromkeys([*named, *npcs[:1], *(risk.group for risk in risks)]))[:MOST_WARDS]

    def _play(self, baseline: Scenario, others: Sequence[Scenario], share: int) -> list[Contrast]:
        if not others:
            return []
        fights = range(self.played, self.played + 2 * (max(FEWEST_RUNS, self.runs // share) // 2))
        self.played = fights.stop
        return contrasts(self.work, self.aim, baseline, others, other_dice(self.work.seed), fights)

    def _ranked(self, plan: Plan, others: list[Plan], share: int) -> list[TriedPlan]:
        played = self._play(plan.scenario, [other.scenario for other in others], share)
        return sorted(zip(others, played, strict=True), key=lambda trial: trial[1].rank)

    def _neighbours(self, plan: Plan, each_member: bool) -> Iterator[Plan]:
        """The plans that are one move away, and that each give other fights."""
        seen = {plan.scenario.schedule}
        for move in self.side.moves(plan.scenario, self.wards, each_member):
            if move.identity in self.passed_over:
                continue
            changed = plan.then(move)
            if not changed or changed.scenario.schedule in seen:
                self.passed_over.add(move.identity)
                continue
            seen.add(changed.scenario.schedule)
            self.offered[move.option] = None
            yield changed

    def _finalists(self, plan: Plan, neighbours: list[Plan]) -> list[Plan]:
        most = FINALISTS + FINALISTS // 4 * (len(self.wards) - 1)
        if len(neighbours) <= most:
            return neighbours
        finalists, taken = list[Plan](), Counter[Decision]()
        by_cost = self._ranked(plan, neighbours, SCREENING)
        by_omen = sorted(by_cost, key=lambda trial: trial[1].omen)
        in_turns = {id(trial): trial for pair in zip(by_omen, by_cost, strict=True) for trial in pair}
        for place, (other, contrast) in enumerate(in_turns.values()):
            move = other.moves[-1]
            if not contrast.looks_better or place >= 2 * most:
                self.passed_over.add(move.identity)
            elif len(finalists) < most and taken[move.decision] < FINALISTS_A_DECISION:
                taken[move.decision] += 1
                finalists.append(other)
        return finalists

    def _joined(self, helpful: list[Plan]) -> Iterator[Plan]:
        """The best move alone, then with the next best that decides something else, and so on."""
        joined, decided = helpful[0], [helpful[0].moves[-1].decision]
        yield joined
        for move in (other.moves[-1] for other in helpful[1:]):
            clashes = any(move.decision.overrides(other) or other.overrides(move.decision) for other in decided)
            if not clashes and (longer := joined.then(move)):
                decided.append(move.decision)
                yield (joined := longer)

    def _improved(self, plan: Plan, each_member: bool) -> Plan | None:
        trials = self._ranked(plan, self._finalists(plan, list(self._neighbours(plan, each_member))), CONFIRMING)
        self.passed_over |= {other.moves[-1].identity for other, contrast in trials if not contrast.looks_better}
        if not (helpful := [other for other, contrast in trials if contrast.is_likely_better]):
            return None
        alone, *longer = self._joined(helpful)
        trials = self._ranked(alone, longer, CONFIRMING)
        return trials[0][0] if trials and trials[0][1].rank < (0, 0) else alone

    def _needed(self, items: list[T], keeping: Callable[[list[T]], Scenario]) -> list[T]:
        """The items without which the side is shown to do worse. `keeping` gives the scenario with only some."""
        while items:
            whole = keeping(items)
            played = self._play(whole, [keeping([item for item in items if item != out]) for out in items], 1)
            pairs = sorted(zip(items, played, strict=True), key=lambda pair: pair[1].rank)
            idle = [item for item, contrast in pairs if not contrast.is_shown_worse]
            if len(idle) <= 1:
                return [item for item in items if item not in idle]
            # Two items may each be idle only because the other does its work, so they are dropped one more at a time.
            fewer = [[item for item in items if item not in idle[:count]] for count in range(1, len(idle) + 1)]
            played = self._play(whole, [keeping(some) for some in fewer[1:]], 1)
            harmless = next((number for number, contrast in enumerate(played) if contrast.is_shown_worse), len(played))
            items = fewer[harmless]
            if harmless == len(played):
                break
        return items

    def best_moves(self) -> list[Move]:
        """A short plan, in the order of play. The side's kill order is settled before each member's."""
        base = self.side.base
        plan = Plan((), base)
        for step in range(MOST_STEPS):
            better = self._improved(plan, each_member=step > 0)
            if step and not better:
                break
            plan = better or plan
        moves = sorted(plan.moves, key=lambda move: move.decision)
        return self._needed(moves, lambda some: base.set(changes_of(some)))

    def unused(self, moves: list[Move]) -> list[str]:
        """The options that the best plan leaves alone, or could do without."""
        best = self.side.base.set(changes_of(moves))
        favoured = {name for move in moves for name in self.side.favours(move)}
        in_doubt = [name for name in self.side.uses(best) if name not in favoured]

        def without(scenario: Scenario, name: str) -> Scenario:
            return scenario.set(self.side.uses(scenario)[name])

        needed = self._needed(in_doubt, lambda some: reduce(without, (n for n in in_doubt if n not in some), best))
        offered = dict.fromkeys([*self.side.uses(self.side.base), *self.offered])
        return [name for name in offered if name and name not in {*needed, *favoured}]

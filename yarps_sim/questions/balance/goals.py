"""A designer's goals: limits such as `rounds<=5`, and changes from the old rules such as `any_death<=+0%`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from yarps_sim.base.errors import InputError, at, shown
from yarps_sim.base.names import MINUS_SIGNS, as_list, choose
from yarps_sim.questions.balance.measures import MEASURES, OF_A_FIGHT, Measured
from yarps_sim.questions.shared.goals import BROKEN, CLOSE, KEPT, MOST_GOALS, Goal
from yarps_sim.questions.shared.many_fights.measures import BUILD_SHIFT, RETUNED_ROUNDS, SWINGINESS
from yarps_sim.results.figures import shown_to_hold
from yarps_sim.stats.conditions import Condition, read_condition, split_condition
from yarps_sim.stats.estimates import Estimate


@dataclass(frozen=True)
class BalanceGoal:
    """One goal."""

    text: str
    condition: Condition
    is_change: bool

    @property
    def measure(self) -> str:
        return self.condition.measure

    @property
    def is_on_a_level(self) -> bool:
        """Whether it is a limit that each fight has a figure for."""
        return not self.is_change and self.measure in (*OF_A_FIGHT, RETUNED_ROUNDS)

    def figure(self, measured: Measured) -> Estimate | None:
        return (measured.difference if self.is_change else measured.result)[self.measure]

    def is_nearer(self, measured: Measured) -> bool:
        """Whether the figure is shown to have moved the way that the goal wants."""
        change = measured.difference[self.measure]
        return bool(change and change.sign == (-1 if self.condition.test.startswith("<") else 1))

    def status(self, measured: Measured) -> str:
        figure = self.figure(measured)
        holds = shown_to_hold(self.condition, figure) if figure else None
        return {True: KEPT, False: BROKEN, None: CLOSE}[holds]


def has_goal(aims: Sequence[BalanceGoal], measure: str) -> bool:
    return any(aim.measure == measure for aim in aims)


def status_of(aims: list[BalanceGoal], measured: Measured) -> str:
    statuses = [aim.status(measured) for aim in aims]
    return next((status for status in (BROKEN, CLOSE) if status in statuses), KEPT)


def _measure(name: str) -> str:
    proper = choose("measure", name, [*MEASURES, "foes"])
    return "defeat" if proper == "foes" else proper


def _read(text: str) -> BalanceGoal:
    name, test, level = split_condition(text)
    measure, level = _measure(name), level.translate(MINUS_SIGNS)
    if test == "=":
        raise InputError(f"{shown(text)} can never be shown. Give two limits, as in 'rounds>=4' and 'rounds<=5'.")
    sign = level[0] if level.startswith(("+", "-")) else ""
    like = "rounds" if measure == RETUNED_ROUNDS else measure  # which says whether the level is a share
    condition = replace(read_condition(f"{like}{test}{level.removeprefix(sign).strip()}", _measure), measure=measure)
    if condition.level < 0:
        raise InputError(f"{shown(text)} has two signs.")
    if measure == SWINGINESS and not sign:
        raise InputError("swinginess is known only as a change. Give it a sign, as in 'swinginess<=+10%'.")
    if measure == BUILD_SHIFT and (sign == "-" or test.startswith(">")):
        raise InputError("build_shift is never below 0, and takes an upper limit, as in 'build_shift<=5%'.")
    return BalanceGoal(text, replace(condition, level=-condition.level) if sign == "-" else condition, bool(sign))


def with_no_stalemates(aims: Sequence[BalanceGoal]) -> list[BalanceGoal]:
    """The goals to search by. A stalemate is long and seldom deadly, so the search would otherwise be drawn to it."""
    return list(aims) if has_goal(aims, "unresolved") else [*aims, _read("unresolved<=+2%")]


def read_aims(goal: Goal | None) -> list[BalanceGoal]:
    texts = [part.strip() for text in as_list(() if goal is None else goal) for part in str(text).split(",")]
    with at("goal"):
        if len(texts) > MOST_GOALS:
            raise InputError(f"give at most {MOST_GOALS} goals.")
        return [_read(text) for text in dict.fromkeys(texts)]

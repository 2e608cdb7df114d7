"""Runners: the versions of a fight that a question tries, each with what has been counted of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table
from yarps_sim.combat.shape import Schedule
from yarps_sim.engine.exact.solver import solver
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.differences import Differences
from yarps_sim.sampling.sampler import Sample
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95

V = TypeVar("V")


class Planning(Enum):
    OWN = auto()  # the party finds its plan for this very scenario
    NONE = auto()  # it is played as it stands


@dataclass(eq=False)
class Runner(Generic[V]):
    """A scenario, or a bare schedule. Once it has been played, its scenario follows the plan that was played."""

    fight: Scenario | Schedule
    value: V = field(default=None)  # type: ignore[assignment]  # whatever the caller knows it by
    planning: Planning | Scenario = Planning.OWN  # or the scenario whose plan it holds
    z: float = Z95  # wider where the figures themselves decide when the runs stop
    sample: Sample = field(default_factory=lambda: Sample((), seed=-1))
    beside: Runner[Any] | None = None  # its baseline, over the same fights

    @property
    def scenario(self) -> Scenario:
        assert isinstance(self.fight, Scenario)
        return self.fight

    @property
    def schedule(self) -> Schedule:
        return self.fight.schedule if isinstance(self.fight, Scenario) else self.fight

    @property
    def runs(self) -> int | None:
        """How many fights have been played, or None if it was solved."""
        return self.sample.runs

    @property
    def baseline(self) -> Runner[Any]:
        assert self.beside
        return self.beside

    def figures(self) -> Figures:
        """A bare schedule has no danger label."""
        danger = self.fight.ruleset.rules.danger if isinstance(self.fight, Scenario) else {}
        return Figures(self.sample.tallies[0], self.runs, danger, self.z)

    def differences(self) -> Differences:
        """From its baseline, fight by fight."""
        return self.sample.differences(self.baseline.sample, self.z)

    def so_far(self) -> Runner[V]:
        """A copy that further fights leave alone."""
        sample = copy(self.sample)
        sample.tallies, sample.changes = add_tallies([], sample.tallies), Tally(sample.changes)
        return replace(self, sample=sample)


def runners(
    scenario: Scenario,
    offers: Iterable[tuple[V, Table]],
    planning: Planning | Scenario = Planning.OWN,
    exact: bool = False,
) -> Iterator[Runner[V]]:
    """A runner for each offer whose changes are valid, and give other fights than the scenario and the offers before.

    With `exact`, only for those that can be solved.
    """
    seen = {scenario.as_written.schedule}
    for value, changes in offers:
        try:
            changed = scenario.set(changes)
            if exact:
                solver(changed.schedule[0])
        except InputError:
            continue  # such as a count past the limit, or a tactic that only a duel allows
        if changed.schedule not in seen:
            seen.add(changed.schedule)
            yield Runner(changed, value, planning)

"""One set of changes, as it fared on the fights that had no part in choosing it."""

from collections.abc import Iterator
from dataclasses import dataclass

from yarps_sim.base.names import Table
from yarps_sim.questions.balance.goals import BalanceGoal, has_goal, status_of
from yarps_sim.questions.balance.knobs import Turns, changes_of, in_words
from yarps_sim.questions.balance.measures import Measured
from yarps_sim.questions.shared.goals import BROKEN, CLOSE
from yarps_sim.questions.shared.harms import large_harms
from yarps_sim.questions.shared.many_fights.measures import BUILD_SHIFT, marked_changes, marked_levels, measure_called
from yarps_sim.questions.shared.suggestions import set_options
from yarps_sim.results.marks import Marked, Storage
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import capitalised, listed, signed


@dataclass(frozen=True)
class SuggestedRules:
    turns: Turns
    measured: Measured
    aims: list[BalanceGoal]
    warnings: list[str]

    @property
    def words(self) -> str:
        return in_words(self.turns)

    @property
    def changes(self) -> Table:
        """Paths with their values, as `set` takes them."""
        return changes_of(self.turns)

    @property
    def line(self) -> str:
        """The changes as `--set` options, to paste after any command."""
        return set_options(self.changes)

    @property
    def result(self) -> dict[str, Estimate | None]:
        return self.measured.result

    @property
    def difference(self) -> dict[str, Estimate | None]:
        return self.measured.difference

    @property
    def status(self) -> str:
        return status_of(self.aims, self.measured)

    def goals_that_are(self, status: str) -> list[str]:
        return [aim.text for aim in self.aims if aim.status(self.measured) == status]

    @property
    def not_measured(self) -> list[str]:
        """The goals whose figures are unknown. They count as too close to call, but may be far from their limits."""
        return [aim.text for aim in self.aims if not aim.figure(self.measured)]

    def findings(self) -> Iterator[str]:
        """What a designer should know besides its figures."""
        if broken := self.goals_that_are(BROKEN):
            yield f"It gives way on {listed(broken)}."
        if unknown := self.not_measured:
            yield f"These fights cannot tell whether it keeps {listed(unknown)}."
        if unsure := [goal for goal in self.goals_that_are(CLOSE) if goal not in unknown]:
            yield f"Too close to call: {listed(unsure)}."
        if (stalemates := self.difference["unresolved"]) and stalemates.sign > 0:
            yield f"More fights are unresolved ({signed(stalemates)} points), and those count at their full length."
        known = {name: figure for name, figure in self.difference.items() if figure}
        if harms := [name for name in large_harms(known) if name != "unresolved" and not has_goal(self.aims, name)]:
            told = listed([measure_called(name).told(known[name]) for name in harms])
            yield f"Fights that were written for the old rules get much more dangerous: {told}."
        # With a goal on the gap, shifting the roles is the purpose.
        if (shift := self.result[BUILD_SHIFT]) and shift.low > 0 and not self.measured.roles:
            role, gap = max(self.measured.builds.items(), key=lambda item: abs(item[1].value))
            yield f"It {'favours' if gap.value > 0 else 'harms'} the {role}: {signed(gap)} points against the rest."
        for one in self.measured.dissent:
            told = measure_called(one.measure).told(one.difference)
            how = "goes against" if one.is_opposed else "does far more harm than in"
            yield f"{capitalised(one.where)} it {how} the rest: {told}."
        if (roles := self.measured.roles) and roles.gap.low > 0:
            points, first, last = roles.widest
            yield f"The largest gap is then at {points} points, where the {first} leads the {last}."
        yield from self.warnings

    def figures(self) -> Table:
        dissent = [
            {
                "where": one.where,
                "measure": one.measure,
                "difference": measure_called(one.measure).marked_change(one.difference),
            }
            for one in self.measured.dissent
        ]
        return {
            "words": self.words,
            "changes": self.changes,
            "line": self.line,
            "status": self.status,
            "gives_way": self.goals_that_are(BROKEN),
            "too_close": self.goals_that_are(CLOSE),
            "result": Marked(marked_levels(self.result), chosen=True),
            "difference": Marked(marked_changes(self.difference), chosen=True),
            "builds": Marked(self.measured.builds, "percentage points", Storage.UNSTABLE),
            "roles": Marked(self.measured.roles.figures() if self.measured.roles else [], chosen=True),
            "against_the_rest": Marked(dissent, storage=Storage.UNSTABLE),
        }

"""The whole scene, with its last layer: events, and the scripts of the traits and conditions that answer them.

The layers beneath are Bodies, Picking, Attacks, Conditions and Hooking. Each declares what it needs of later ones.
"""

from collections.abc import Iterator

from yarps_sim.base import limits
from yarps_sim.fighting.blow import Blow
from yarps_sim.fighting.combat import Cohort, Group
from yarps_sim.fighting.conditions import Conditions
from yarps_sim.fighting.expressions import Expressions
from yarps_sim.fighting.hooking import Hooking
from yarps_sim.fighting.script import Script
from yarps_sim.fighting.scripting import Statements
from yarps_sim.fighting.traits import Trait
from yarps_sim.fighting.values import Number, negation, truth
from yarps_sim.fighting.who import Who


class Fight(Conditions, Hooking):
    """All that can happen in one encounter, as steps of a routine."""

    def holds(self, condition: Script | None, me: Who, purpose: str) -> Number:
        if condition is None:
            return 1
        with self.stage.about(purpose):
            return truth(Expressions(self, condition, me).number(condition.expression))

    def has_scripts(self, event: str, side: int) -> bool:
        return event in self.shape.events[side] or any(event in trait.on for trait in self.conditions(side))

    def _run(self, trait: Trait, event: str, me: Who, other: Who | None, blow: Blow | None, applied: bool) -> None:
        if not self.stage.is_unreachable:
            with self.stage.about(f"/{trait.name}{' applied' if applied else ''} {event}"):
                Statements(self, trait.on[event], me, other, blow, trait, applied).run()

    def _bearers(self, event: str, cohorts: list[Cohort]) -> Iterator[tuple[Trait, set[Cohort]]]:
        """Each trait for the event, with the cohorts that share its steps. A cohort's traits keep their order."""
        waiting = {cohort: [trait for trait in cohort.conduct.traits if event in trait.on] for cohort in cohorts}
        while trait := next((traits[0] for traits in waiting.values() if traits), None):
            bearers = {cohort for cohort, traits in waiting.items() if traits[:1] == [trait]}
            for cohort in bearers:
                waiting[cohort].pop(0)
            yield trait, bearers

    def happens(self, event: str, me: Who, other: Who | None = None, blow: Blow | None = None) -> None:
        """His conditions run first, then his own traits, and then those of the attack that he makes."""
        stage = self.stage
        if stage.is_unreachable or self.depth >= limits.EVENT_DEPTH or not self.has_scripts(event, me.side):
            return
        self.depth += 1

        def is_present() -> Number:
            return me.standing if event not in ("falls", "attack", "defend") else 1

        for trait in self.conditions(me.side):
            if event in trait.on:
                with stage.when(truth(me[trait.time_left]) & is_present()):
                    self._run(trait, event, me, other, blow, applied=True)
        for trait, bearers in self._bearers(event, me.cohorts):
            with stage.when(is_present()), me.as_one_of(bearers) as bearer:
                self._run(trait, event, bearer, other, blow, applied=False)
        if blow and blow.attack and event in ("attack", "after_attack"):
            for trait in blow.attack.traits:
                if event in trait.on:
                    with stage.when(is_present()):
                        self._run(trait, event, me, other, blow, applied=False)
        self.depth -= 1

    def groups_with(self, event: str, side: int) -> list[Group]:
        """The groups whose members can have a script for the event."""
        groups = self.shape.groups[side]
        if any(event in trait.on for trait in self.conditions(side)):
            return list(groups)
        return [group for group in groups if any(event in trait.on for trait in group.conduct.traits)]

    def happens_to_allies(self, event: str, ally: Who, blow: Blow | None = None, until: str = "") -> None:
        if self.depth < limits.EVENT_DEPTH:
            for who in self.stage.members(self.groups_with(event, ally.side)):
                is_settled = self.stage.fight[until] if until else 0
                with who.if_standing(negation(who.same_as(ally) | is_settled)):
                    self.happens(event, who, ally, blow)

"""The whole scene, with its last layer: events, and the scripts of the traits and conditions that answer them.

The layers beneath are for life, picks, attacks, conditions and hooks. Each declares what it needs of later ones.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum

from yarps_sim.base import limits
from yarps_sim.combat.blow import Blow
from yarps_sim.combat.hooks.scene_layer import HookLayer
from yarps_sim.combat.scene.conditions import ConditionLayer
from yarps_sim.combat.scripts.expressions import Expressions
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.statements import Statements
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import Cohort, Group
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, negation, truth

EVEN_WHEN_DOWN = ("falls", "attack", "defend", "down_turn")  # their scripts run for one who no longer stands


class Wave(IntEnum):
    """When a script runs, so that dice are settled before they are changed, and damage before it is answered."""

    REROLLS = -1  # an `attack` or `defend` script that calls `reroll`
    CHANGES = 0  # it changes the damage and nothing else, as a resistance does. Most events have only this wave
    SPENDS = 1  # it also uses something up or does something, as a ward does
    SAVES = 2  # and it looks at someone's life to decide, as a hero point does
    ANSWERS = 3  # it leaves the damage alone, as waking does


DAMAGE_WAVES = (Wave.CHANGES, Wave.SPENDS, Wave.SAVES, Wave.ANSWERS)


class FullScene(ConditionLayer, HookLayer):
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
            if event not in EVEN_WHEN_DOWN and not me.is_known_to_stand:
                me.known_to_stand()
            with self.stage.about(f"/{trait.name}{' applied' if applied else ''} {event}"):
                Statements(self, trait.on[event], me, other, blow, trait, applied).run()

    def _wave(self, trait: Trait, event: str) -> Wave:
        script = trait.on[event]
        if event != "damaged":
            return Wave.REROLLS if "reroll" in script.called else Wave.CHANGES
        if "damage" not in script.assigned:
            return Wave.ANSWERS
        if not script.acts:
            return Wave.CHANGES
        return Wave.SAVES if script.words & {self.mechanics.LIFE, self.mechanics.LIFE_LOST} else Wave.SPENDS

    def _in_wave(self, traits: Iterable[Trait], event: str, wave: Wave) -> list[Trait]:
        return [trait for trait in traits if event in trait.on and self._wave(trait, event) == wave]

    def _bearers(self, event: str, wave: Wave, cohorts: list[Cohort]) -> Iterator[tuple[Trait, set[Cohort]]]:
        """Each trait for the event, with the cohorts that share its steps. A cohort's traits keep their order."""
        waiting = {cohort: self._in_wave(cohort.conduct.traits, event, wave) for cohort in cohorts}
        while trait := next((traits[0] for traits in waiting.values() if traits), None):
            bearers = {cohort for cohort, traits in waiting.items() if traits[:1] == [trait]}
            for cohort in bearers:
                waiting[cohort].pop(0)
            yield trait, bearers

    def happens(
        self, event: str, me: Who, other: Who | None = None, blow: Blow | None = None, rerolls: bool = False
    ) -> None:
        """Runs his scripts for an event: those of his conditions, then of his traits, then of his attack."""
        stage = self.stage
        if stage.is_unreachable or self.depth >= limits.EVENT_DEPTH or not self.has_scripts(event, me.side):
            return
        self.depth += 1
        damage = blow["damage"] if blow and event == "damaged" else 0

        def is_due(wave: Wave = Wave.CHANGES) -> Number:
            is_present = 1 if event in EVEN_WHEN_DOWN else me.standing
            if blow and wave > Wave.CHANGES and blow["damage"] is not damage:
                return is_present & (blow["damage"] > 0)
            return is_present

        only_wave = Wave.REROLLS if rerolls else Wave.CHANGES
        for wave in DAMAGE_WAVES if event == "damaged" else [only_wave]:
            for trait in self._in_wave(self.conditions(me.side), event, wave):
                with stage.when(self.is_under(me, trait) & is_due(wave)):
                    self._run(trait, event, me, other, blow, applied=True)
            for trait, bearers in self._bearers(event, wave, me.cohorts):
                with stage.when(is_due(wave)), me.as_one_of(bearers) as bearer:
                    self._run(trait, event, bearer, other, blow, applied=False)
        if blow and blow.attack and event in ("attack", "after_attack"):
            for trait in self._in_wave(blow.attack.traits, event, only_wave):
                with stage.when(is_due()):
                    self._run(trait, event, me, other, blow, applied=False)
        self.depth -= 1

    def groups_with(self, event: str, side: int) -> list[Group]:
        """The groups whose members can have a script for the event."""
        groups = self.shape.in_acting_order(self.shape.groups[side])
        if any(event in trait.on for trait in self.conditions(side)):
            return groups
        return [group for group in groups if any(event in trait.on for one in group.conducts for trait in one.traits)]

    def happens_to_enemies(self, event: str, enemy: Who, while_he_stands: bool = False) -> None:
        if self.depth < limits.EVENT_DEPTH and self.has_scripts(event, 1 - enemy.side):
            for who in self.stage.members(self.groups_with(event, 1 - enemy.side)):
                with who.if_standing(enemy.standing if while_he_stands else 1):
                    self.happens(event, who, enemy)

    def happens_to_allies(self, event: str, ally: Who, blow: Blow | None = None, until: str = "") -> None:
        if self.depth < limits.EVENT_DEPTH:
            for who in self.stage.members(self.groups_with(event, ally.side)):
                is_settled = self.stage.fight[until] if until else 0
                with who.if_standing(negation(who.same_as(ally) | is_settled)):
                    self.happens(event, who, ally, blow)

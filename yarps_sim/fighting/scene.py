"""The last layer of a scene: events, the traits and conditions that answer them, and hooks in Python."""

from collections.abc import Iterator, Mapping

from yarps_sim.base import limits
from yarps_sim.base.names import fold
from yarps_sim.fighting.blow import Blow
from yarps_sim.fighting.combat import Cohort, Group
from yarps_sim.fighting.given import Given
from yarps_sim.fighting.hooks import EVERY_GAME, Call, Hook, Name
from yarps_sim.fighting.script import Script
from yarps_sim.fighting.scripting import Conditions, Reading, Running
from yarps_sim.fighting.traits import Trait
from yarps_sim.fighting.values import Number, Value, equals, maximum, minimum, negation, select, truth
from yarps_sim.fighting.who import Stage, Who


class Fight(Conditions):
    """All that can happen in one encounter, as steps of a routine."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.mentioned = stage.shape.words
        self.surprised = stage.shape.surprised  # the side that may still be
        self.depth = 0  # of events within events

    def holds(self, condition: Script | None, me: Who, purpose: str) -> Number:
        if condition is None:
            return 1
        with self.stage.about(purpose):
            return truth(Reading(self, condition, me).number(condition.expression))

    def conditions(self, side: int) -> list[Trait]:
        """Those that anyone of a side can come to have."""
        return [trait for trait in self.shape.conditions if self.stage.is_changing((side, trait.time_left))]

    def has_scripts(self, event: str, side: int) -> bool:
        return event in self.shape.events[side] or any(event in trait.on for trait in self.conditions(side))

    def _condition(self, name: str) -> Trait | None:
        return next((trait for trait in self.shape.conditions if fold(trait.name) == name), None)

    def has(self, who: Who, name: str) -> Number:
        own = who.by_conduct(lambda conduct: any(fold(trait.name) == name for trait in conduct.traits))
        condition = self._condition(name)
        return own | (who[condition.time_left] if condition else 0)

    def is_helpless(self, who: Who) -> Number:
        """Stunned or the like, held, or surprised."""
        helpless = self.mechanics.is_held(self.scene, who)
        helpless = helpless | who.by_conduct(lambda conduct: any(trait.helpless for trait in conduct.traits))
        if self.surprised == who.side:
            helpless = helpless | (self.stage.round <= 1)
        for trait in self.conditions(who.side):
            if trait.helpless:
                helpless = helpless | who[trait.time_left]
        return helpless

    def takes_hold(self, source: Who, who: Who, tags: tuple[str, ...]) -> Number:
        """Whether none of his scripts resists a spell or a condition."""
        blow = Blow(source, who, None, tags)
        blow["resisted"] = 0
        self.happens("afflicted", who, source, blow)
        return negation(blow["resisted"])

    def apply(self, source: Who, who: Who, name: str, turns: Number, given: Mapping[str, Given]) -> Number:
        """Gives whether it took hold. Of two, the one that lasts longer counts, with its settings."""
        stage, trait = self.stage, self._condition(name)
        assert trait
        applied, time = stage.variable(0), 2 * minimum(turns, limits.ROUNDS)
        with who.if_standing(turns > 0), stage.when(self.takes_hold(source, who, (name, *trait.tags))):
            lasts_longer = time >= who[trait.time_left]
            with stage.when(lasts_longer):
                applied.set(1)
                who.set(trait.time_left, time)
                usual = {name: Given.of(value) for name, value in trait.settings if not isinstance(value, str)}
                for setting, value in (usual | dict(given)).items():
                    stat = trait.given(setting)
                    known = [1 + stage.knowledge.include(("dice", who.side, stat), dice) for dice in value.dice]
                    who.set(f"{stat} dice", select([0, *known], value.which))
                    who.set(stat, value.number)
        return applied.value

    def given(self, who: Who, trait: Trait, setting: str) -> Given:
        """A setting of a condition that he has."""
        stat = trait.given(setting)
        return Given(who[stat], who[f"{stat} dice"], self.stage.knowledge.fact(("dice", who.side, stat), ()))

    def remove(self, who: Who, name: str) -> Number:
        if not (trait := self._condition(name)):
            return 0
        had = truth(who[trait.time_left])
        who.set(trait.time_left, 0)
        return had

    def _run(self, trait: Trait, event: str, me: Who, other: Who | None, blow: Blow | None, applied: bool) -> None:
        if not self.stage.is_unreachable:
            with self.stage.about(f"/{trait.name}{' applied' if applied else ''} {event}"):
                Running(self, trait.on[event], me, other, blow, trait, applied).run()

    def _bearers(self, event: str, cohorts: list[Cohort]) -> Iterator[tuple[Trait, set[Cohort]]]:
        """Each one's traits keep their order. Those who have the same trait at the same point share its steps."""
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
        """Those whose members can have a script for the event."""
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

    def hooks(self, point: str, changes_stats: bool = False, **given: Who | Number) -> Number:
        """Calls the hooks in Python at a point. Each replaces the argument named like the point, if there is one."""
        for hook in self.shape.hooks:
            if hook.point == point and not self.stage.is_unreachable:
                self._call(hook, given, changes_stats)
        result = given.get(point, 0)
        assert not isinstance(result, Who)
        return result

    def _call(self, hook: Hook, given: dict[str, Who | Number], changes_stats: bool) -> None:
        stage, mechanics = self.stage, self.mechanics
        counters = {name.rpartition(".")[2]: name for name, _ in hook.counters}
        readable = [*mechanics.READABLE, *EVERY_GAME, *counters]
        combatants = {name: who for name, who in given.items() if isinstance(who, Who) and name in hook.arguments}
        # A hook about one combatant that returns a number also serves in picking, so it may change nothing.
        writable = [] if "fighter" in given and not changes_stats else list(counters)
        if changes_stats:
            writable += mechanics.WRITABLE
        used = (*hook.mentions, *stage.knowledge.fact(("uses", hook), ()))
        inputs: dict[Name, Number] = {
            (name, ""): value for name, value in given.items() if name in hook.arguments and not isinstance(value, Who)
        }
        if "round" in hook.arguments:
            inputs["round", ""] = stage.round
        for name, dice in hook.rolls if "rolls" in hook.arguments else ():
            inputs["rolls", name] = stage.roll(dice, f"{hook.rule} {hook.point} {name}")
        for argument, who in combatants.items():
            inputs[argument, "place"] = who.place
            for name in readable:
                if name in used:
                    inputs[argument, name] = who[counters[name]] if name in counters else self.read(who, name)
        outputs: list[Name] = [(hook.point, "")] if hook.point in given else []
        outputs += [name for name in inputs if name[0] in combatants and name[1] in writable]
        names = [[(group.member_name(i), group.name) for i, group in enumerate(at)] for at in self.shape.group_at]
        call = Call(
            hook,
            list(inputs),
            outputs,
            [name for name in (*mechanics.FLAGS, "in_party") if name not in counters],
            readable,
            writable,
            {argument: names[who.side] for argument, who in combatants.items()},
            frozenset(name for side in names for member in side for name in member),
        )
        called = stage.value("hook", (stage.mask, *inputs.values()), 0, 0, call)
        stage.effect("keep", (called,))
        for number, (argument, name) in enumerate(outputs):
            if not name:
                given[argument] = self._returned(hook, called, number)
                continue
            who, stat = combatants[argument], counters.get(name, name)
            value = self._returned(hook, called, number)
            if stage.heard("hook") and name not in counters:
                after = value if stat in mechanics.SIGNED else maximum(value, 0)
                with stage.when(negation(equals(who[stat], after))):
                    stage.tell("hook", None, who, rule=hook.rule, name=name, before=who[stat], after=after)
            if stat == stage.life:
                self._set_life(who, value)
            else:
                who.set(stat, value)

    def _returned(self, hook: Hook, called: Value, number: int) -> Number:
        what = ("ceiling", hook, number)
        ceiling = self.stage.knowledge.fact(what, 63)
        result = self.stage.value("returned", (called,), -ceiling, ceiling, (number, ceiling, what))
        result.zero_outside = self.stage.block.scope
        return result

    def _set_life(self, who: Who, value: Number) -> None:
        """He stood until this attack or this round's end, and who falls is settled afterwards."""
        if self.at_once:
            who.set("reeling", maximum(who["reeling"], 1))
        self.note_other_change(who, value - who[self.stage.life])
        who.set(self.stage.life, value)

"""A checked script, turned into steps of the program."""

import ast
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from typing import Any

from yarps_sim.base.names import fold
from yarps_sim.dice.expression import read_dice
from yarps_sim.fighting.attacks import Attacks
from yarps_sim.fighting.blow import Blow
from yarps_sim.fighting.checking import CONSTANTS, KINDS_OF_ATTACK, ONE, SEVERAL
from yarps_sim.fighting.combat import ABSENT, Group
from yarps_sim.fighting.given import Given
from yarps_sim.fighting.hooks import EVERY_GAME
from yarps_sim.fighting.script import Script
from yarps_sim.fighting.trace import Variable
from yarps_sim.fighting.traits import Trait
from yarps_sim.fighting.values import (
    Number,
    add,
    divide,
    equals,
    is_always,
    maximum,
    minimum,
    multiply,
    negation,
    subtract,
    truth,
    where,
)
from yarps_sim.fighting.who import Who

TERMS_A_STEP = 3  # of a script, which take as long to compile as a step does, even where they add none
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Number]] = {
    ast.Eq: equals,
    ast.NotEq: lambda first, second: negation(equals(first, second)),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Conditions(Attacks):
    """What scripts need of the last layer of a scene."""

    turn_ended: Variable
    depth: int  # of events within events

    @abstractmethod
    def has(self, who: Who, name: str) -> Number: ...

    @abstractmethod
    def apply(self, source: Who, who: Who, name: str, turns: Number, given: Mapping[str, Given]) -> Number: ...

    @abstractmethod
    def remove(self, who: Who, name: str) -> Number: ...

    @abstractmethod
    def given(self, who: Who, trait: Trait, setting: str) -> Given: ...


class Reading:
    """The expressions of one run of a script. `me` is None for a condition on the fight as a whole."""

    def __init__(
        self,
        scene: Conditions,
        script: Script,
        me: Who | None,
        other: Who | None = None,
        blow: Blow | None = None,
        trait: Trait | None = None,
        as_condition: bool = False,
    ) -> None:
        scene.stage.spend(len(script.nodes) // TERMS_A_STEP)
        self.scene, self.stage, self.script = scene, scene.stage, script
        self._me, self.other, self.blow, self.trait, self.as_condition = me, other, blow, trait, as_condition
        self.settings = dict(trait.settings) if trait else {}
        self.counters = dict(trait.counters) if trait else {}
        self.names: dict[str, Variable] = {}
        self.given: dict[str, Given] = {}  # the settings, as the script found them
        for name, setting in self.settings.items():
            if name in script.words and not isinstance(setting, str):
                self.given[name] = self._setting(name)
                self.names[name] = self.stage.variable(self._rolled(name))

    @property
    def me(self) -> Who:
        assert self._me
        return self._me

    def _setting(self, name: str) -> Given:
        """Of one that is no text."""
        setting = self.settings[name]
        assert self.trait and not isinstance(setting, str)
        return self.scene.given(self.me, self.trait, name) if self.as_condition else Given.of(setting)

    def _rolled(self, name: str) -> Number:
        """Dice are rolled once each time that the script runs."""
        setting = self.given[name]
        value = setting.number
        for number, dice in enumerate(setting.dice, 1):
            value = where(equals(setting.which, number), self.stage.roll(dice, name), value)
        return value

    def text(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return str(self.settings[fold(node.id)])
        assert isinstance(node, ast.Constant)
        return str(node.value)

    def word(self, node: ast.expr) -> str:
        """Who is meant, as it is compared: a word of the language, or "=" and a name."""
        if isinstance(node, ast.Call):
            return "=" + self.text(node.args[0])
        assert isinstance(node, ast.Name)
        if fold(node.id) in (*ONE, *SEVERAL):
            return fold(node.id)
        return "=" + (self.text(node) if isinstance(self.settings.get(fold(node.id)), str) else node.id)

    def _called(self, name: str) -> list[tuple[Group, int | None]]:
        """The groups of that name, and the members."""
        found: list[tuple[Group, int | None]] = []
        for group in self.stage.shape.every_group:
            if group.key == fold(name):
                found.append((group, None))
            elif fold(name).startswith(group.key):
                found += [(group, place) for place in group.places if fold(group.member_name(place)) == fold(name)]
        return found

    def one(self, node: ast.expr) -> tuple[Who, Number]:
        """For one of ONE: who that is, and whether there is such a one."""
        word = self.word(node)
        if word == "me":
            return self.me, 1
        if word == "other":
            assert self.other
            return self.other, 1
        with self.stage.about(f"/{node.lineno}:{node.col_offset}"):
            if word == "weakest_ally":
                return self.scene.pick(self.me.side, ("weakest",))
            return self._enemy()

    def _enemy(self) -> tuple[Who, Number]:
        """Each cohort that he can belong to has a tactic of its own."""
        targets = list(dict.fromkeys(cohort.conduct.target for cohort in self.me.cohorts))
        which = self.me.by_conduct(lambda conduct: targets.index(conduct.target))
        picks = [self.scene.pick(1 - self.me.side, target) for target in targets]
        first, found = picks[0]
        place = first.place
        for number, (who, _) in enumerate(picks[1:], 1):
            place = where(equals(which, number), who.place, place)
        return Who(self.stage, first.side, place, first.among), found

    def each(self, node: ast.expr) -> Iterator[Who]:
        """A loop over all who are meant."""
        word, stage = self.word(node), self.stage
        if word in ONE:
            who, found = self.one(node)
            with stage.when(found):
                yield who
        elif word in SEVERAL:
            for who in stage.members(stage.shape.groups[self.me.side ^ (word == "all_enemies")]):
                with who.if_standing():
                    yield who
        else:
            for group, place in self._called(word[1:]):
                yield from stage.members([group]) if place is None else [stage.member(group.side, place)]

    def of(self, node: ast.expr, read: Callable[[Who], Number], name: str) -> Number:
        """Of a group's name: whether all are down or dead, whether any stands or has a trait, or else the sum."""
        word = self.word(node)
        if word in ONE:
            who, found = self.one(node)
            return read(who) * found
        members = [
            self.stage.member(group.side, own)
            for group, place in self._called(word[1:])
            for own in (group.places if place is None else [place])
        ]
        if not members:  # he is in another encounter
            return 0
        if name in ("down", "dead"):
            return reduce(operator.and_, [read(who) | equals(who["away"], ABSENT) for who in members])
        if name in EVERY_GAME:
            return read(members[0])
        return reduce(
            operator.or_ if name in ("standing", "has", "helpless", "can_strike") else operator.add, map(read, members)
        )

    def stat(self, who: Who, name: str) -> Number:
        if name in self.counters:
            assert self.trait
            return who[self.trait.stat(name)]
        if name == "down":
            return who.down
        if name == "standing":
            return who.standing
        if name == "dead":
            return self.scene.is_dead(who)
        if name == "can_strike":
            return 0 if self.scene.striking else who.standing & negation(self.scene.is_helpless(who))
        if name == "helpless":
            return self.scene.is_helpless(who)
        if name in (*self.scene.mechanics.READABLE, *EVERY_GAME, "initiative"):
            return self.scene.read(who, name)
        return who[f"ability {name}"]

    def name(self, name: str) -> Number:
        if name in self.names:
            return self.names[name].value
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name == "round":
            return self.stage.round
        assert self.blow
        if name in KINDS_OF_ATTACK:
            return int(name in self.blow.tags)
        return self.blow[name]

    def arithmetic(self, op: ast.operator, first: Number, second: Number) -> Number:
        if isinstance(op, ast.Add):
            return add(first, second)
        if isinstance(op, ast.Sub):
            return subtract(first, second)
        if isinstance(op, ast.Mult):
            return multiply(first, second)
        where_it_is = f"the trait {self.trait.name!r}" if self.trait else repr(self.script.text)
        self.stage.refuse(negation(second), f"{where_it_is} divides by 0.")
        divisor = second + negation(second)
        quotient = divide(first, divisor)
        return quotient if isinstance(op, ast.FloorDiv) else first - quotient * divisor

    def _only_where(self, condition: Number, node: ast.expr) -> Number:
        """As in Python, a division in a branch that is not taken cannot fail."""
        if not any(isinstance(part, ast.FloorDiv | ast.Mod) for part in ast.walk(node)):
            return self.number(node)
        result = self.stage.variable(0)
        with self.stage.when(condition):
            result.set(self.number(node))
        return result.value

    def _call(self, node: ast.Call) -> Number:
        if isinstance(node.func, ast.Attribute):
            name, who = fold(node.func.attr), node.func.value
        else:
            assert isinstance(node.func, ast.Name)
            name, who = fold(node.func.id), ast.Name("me")
        if name == "has":
            return self.of(who, lambda one: self.scene.has(one, fold(self.text(node.args[0]))), name)
        if name == "named":
            return truth(self.of(who, lambda one: one.named(self.text(node.args[0])), name))
        if name == "tagged":
            assert self.blow
            return int(any(fold(tag) in self.blow.tags for tag in self.text(node.args[0]).split(",")))
        if name == "roll":
            if isinstance(node.args[0], ast.Name):
                return self.number(node.args[0])
            return self.stage.roll(read_dice(self.text(node.args[0])), f"{node.lineno}:{node.col_offset}")
        values = [self.number(argument) for argument in node.args]
        if name == "abs":
            return maximum(values[0], -values[0])
        return reduce(minimum if name == "min" else maximum, values)

    def _term(self, node: ast.expr, comparison: ast.Compare) -> Number:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            return self.number(node)
        fact = comparison.left if node is not comparison.left else comparison.comparators[0]
        assert isinstance(fact, ast.Name)
        return self.scene.mechanics.WORDS[fold(fact.id)].index(fold(node.value))

    def number(self, node: ast.expr) -> Number:
        if isinstance(node, ast.Constant):
            assert isinstance(node.value, int)
            return int(node.value)
        if isinstance(node, ast.Name):
            return self.name(fold(node.id))
        if isinstance(node, ast.Attribute):
            name = fold(node.attr)
            return self.of(node.value, lambda who: self.stat(who, name), name)
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.BinOp):
            return self.arithmetic(node.op, self.number(node.left), self.number(node.right))
        if isinstance(node, ast.UnaryOp):
            value = self.number(node.operand)
            if isinstance(node.op, ast.Not):
                return negation(value)
            return -value if isinstance(node.op, ast.USub) else value
        if isinstance(node, ast.Compare):
            terms = [self._term(term, node) for term in (node.left, *node.comparators)]
            tests = [_COMPARISONS[type(op)](*pair) for op, *pair in zip(node.ops, terms, terms[1:], strict=False)]
            return truth(reduce(operator.and_, tests))
        if isinstance(node, ast.IfExp):
            test = self.number(node.test)
            return where(test, self._only_where(test, node.body), self._only_where(negation(test), node.orelse))
        assert isinstance(node, ast.BoolOp)
        result = self.number(node.values[0])
        for part in node.values[1:]:
            if isinstance(node.op, ast.And):
                result = where(result, self._only_where(result, part), 0)
            else:
                later = self._only_where(negation(result), part)
                both_flags = truth(result) is result and truth(later) is later
                result = result | later if both_flags else where(result, result, later)
        return result


class Running(Reading):
    """One run of a trait's script. It has fired if it changed anything but its own counters."""

    def run(self) -> None:
        assert self.trait
        for name in self.script.assigned - {*self.scene.mechanics.BEFORE_LANDING, "damage"}:
            self.names[name] = self.stage.variable(0)
        self.fired = self.stage.variable(0)
        self.fired_in_loop = f"fired at depth {self.scene.depth}"  # a stat of the fight
        self.statements(self.script.body)
        self.stage.note(("fired", self.trait.name), self.fired.value)

    def did(self, happened: Number, what: str, target: Who | None = None, **facts: Any) -> None:
        assert self.trait
        with self.stage.when(happened):
            if self.stage.is_in_loop_since(self.fired):
                self.stage.fight.set(self.fired_in_loop, 1)
            else:
                self.fired.set(1)
            self.stage.tell("trait", self.me, target, trait=self.trait.name, what=what, **facts)

    def statements(self, body: list[ast.stmt]) -> None:
        for node in body:
            if self.stage.is_unreachable:
                return
            if isinstance(node, ast.If):
                test = self.number(node.test)
                with self.stage.when(test):
                    self.statements(node.body)
                if node.orelse:
                    with self.stage.when(negation(test)):
                        self.statements(node.orelse)
            elif isinstance(node, ast.Assign | ast.AugAssign):
                self.assignment(node)
            elif isinstance(node, ast.Expr):
                assert isinstance(node.value, ast.Call)
                with self.stage.about(f"/{node.lineno}:{node.col_offset}"):
                    self.action(node.value)

    def assignment(self, node: ast.Assign | ast.AugAssign) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        amount = self.number(node.value)

        def changed(before: Number) -> Number:
            return amount if isinstance(node, ast.Assign) else self.arithmetic(node.op, before, amount)

        if isinstance(target, ast.Name):
            name = fold(target.id)
            before = self.name(name)
            after = changed(before)
            if name in self.names:
                self.names[name].set(after)
            else:
                assert self.blow
                self.did(
                    negation(equals(before, after)),
                    "changes",
                    self.blow.defender,
                    name=name,
                    before=before,
                    after=after,
                )
                self.blow[name] = after
            return
        assert isinstance(target, ast.Attribute) and self.trait
        name = fold(target.attr)
        with self.stage.about(f"/{node.lineno}:{node.col_offset}"):
            for who in self._each_firing(target.value):
                before = self.stat(who, name)
                after = changed(before)
                if name in self.counters:
                    who.set(self.trait.stat(name), after)
                else:
                    after = self.scene.as_assigned(who, name, after)
                    self.did(negation(equals(before, after)), "sets", who, name=name, before=before, after=after)
                    self.scene.assign(who, name, after)

    def _each_firing(self, node: ast.expr) -> Iterator[Who]:
        """A variable cannot be carried out of a loop, so a stat of the fight holds whether anything happened in it."""
        stage = self.stage
        writes = stage.writes[stage.fight.side, self.fired_in_loop]
        yield from self.each(node)
        if stage.writes[stage.fight.side, self.fired_in_loop] > writes:
            self.fired.set(self.fired.value | stage.fight[self.fired_in_loop])
            stage.fight.set(self.fired_in_loop, 0)

    def _given(self, node: ast.expr) -> Given:
        """A setting that holds dice stays dice."""
        if isinstance(node, ast.Name) and fold(node.id) in self.given:
            return self.given[fold(node.id)]
        return Given(self.number(node))

    def _hurt(self, who: Who, amount: Number) -> None:
        self.did(who.standing & (amount > 0), "hurts", who, amount=amount, left=self.scene.life_told(who, -amount))
        if who.side != self.me.side and self.stage.heard("accounts"):
            self.me.set("dealt", self.me["dealt"] + maximum(amount, 0) * who.standing)
        self.scene.hurt(who, amount)

    def _healed(self, who: Who, regained: Number) -> None:
        self.did(1, "heals", who, amount=regained, left=self.scene.life_told(who, regained))

    def _strike(self, node: ast.Call) -> None:
        name = self.text(node.args[1]) if len(node.args) > 1 else None
        just_made = self.blow.attack if self.blow and self.blow.attacker.side == self.me.side else None
        for cohort in self.me.cohorts:
            with self.me.as_one_of([cohort]) as me:
                targets = [None] if self.word(node.args[0]) == "enemy" else self._each_firing(node.args[0])
                for target in targets:
                    self.scene.strike(me, target, name, just_made, lambda: self.did(1, "strikes"))

    def action(self, node: ast.Call) -> None:
        assert isinstance(node.func, ast.Name)
        scene, name = self.scene, fold(node.func.id)
        if name == "end_turn":
            self.did(negation(scene.turn_ended.value), "ends turn")
            scene.turn_ended.set(1)
        elif name == "resist":
            assert self.blow
            what = self.blow.tags[0]
            self.did(
                negation(self.blow["resisted"]), "resists a spell" if what == "spell" else "resists", condition=what
            )
            self.blow["resisted"] = 1
        elif name == "intercept":
            self.did(scene.intercept(self.me), "intercepts", self.other)
        elif name == "flee":
            self.did(self.me.standing, "flees")
            scene.leave(self.me)
        elif name == "strike":
            self._strike(node)
        elif name in ("hurt", "heal"):
            amount = self.number(node.args[1])
            for who in self._each_firing(node.args[0]):
                if name == "hurt":
                    self._hurt(who, amount)
                else:
                    scene.heal(who, amount, partial(self._healed, who))
        else:
            condition = fold(self.text(node.args[1]))
            turns = self.number(node.args[2]) if name == "apply" else 0
            given = {fold(keyword.arg or ""): self._given(keyword.value) for keyword in node.keywords}
            for who in self._each_firing(node.args[0]):
                if name == "remove":
                    self.did(scene.remove(who, condition), "removes", who, condition=condition)
                elif not is_always(turns, 0):
                    applied = scene.apply(self.me, who, condition, turns, given)
                    self.did(applied, "applies", who, condition=condition, turns=turns)

"""The expressions of a checked script, turned into values of the program."""

import ast
import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from yarps_sim.base.names import fold
from yarps_sim.combat.blow import Blow
from yarps_sim.combat.hooks.python_calls import EVERY_GAME
from yarps_sim.combat.mechanics import Test
from yarps_sim.combat.past import ENDINGS_MEANT, Recall, ending_number, past_stat, recall_in
from yarps_sim.combat.scene.conditions import ConditionLayer, NumberOrDice
from yarps_sim.combat.scripts.checking import (
    ANOTHER_ENEMY,
    CAN_BE_SUMMONED,
    CONSTANTS,
    KINDS_OF_ATTACK,
    ONE,
    PASSED_OVER,
    SEVERAL,
)
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import StoredSetting, Trait
from yarps_sim.combat.shape import Group
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import GONE, retreating_stat
from yarps_sim.dice.expression import read_dice
from yarps_sim.tracing.trace import Variable
from yarps_sim.tracing.values import (
    Number,
    add,
    divide,
    equals,
    maximum,
    minimum,
    multiply,
    negation,
    subtract,
    truth,
    where,
)

TERMS_A_STEP = 3  # this many terms of a script take as long to compile as one step, even if they add no step
MOST_SIDES = 1_000  # of a die whose sides are a stat
SINGLE = (*ONE, ANOTHER_ENEMY)
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Number]] = {
    ast.Eq: equals,
    ast.NotEq: lambda first, second: negation(equals(first, second)),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def _can_fail(node: ast.AST) -> bool:
    """Whether it is a division, or a die whose sides are a stat."""
    match node:
        case ast.Call(ast.Name(function), [ast.Attribute()]):
            return fold(function) == "roll"
    return isinstance(node, ast.FloorDiv | ast.Mod)


class Expressions:
    """The expressions of one run of a script. `me` is None for a condition on the fight as a whole."""

    def __init__(
        self,
        scene: ConditionLayer,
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
        self.shared = dict(trait.shared) if trait else {}
        self.names: dict[str, Variable] = {}
        self.found_settings: dict[str, NumberOrDice] = {}  # as they were when the script began
        for name, setting in self.settings.items():
            if name in script.words and not isinstance(setting, str):
                self.found_settings[name] = self._setting(name)
                self.names[name] = self.stage.variable(self._rolled(name))

    @property
    def me(self) -> Who:
        assert self._me
        return self._me

    def _setting(self, name: str) -> NumberOrDice:
        """The value of a setting that is a number or dice."""
        setting = self.settings[name]
        assert self.trait and not isinstance(setting, str)
        if isinstance(setting, StoredSetting):
            return NumberOrDice(self.me[setting.stat], self.me[setting.dice_stat], setting.dice)
        return self.scene.setting_of(self.me, self.trait, name) if self.as_condition else NumberOrDice.of(setting)

    def _rolled(self, name: str) -> Number:
        """A setting as a number. Its dice are rolled once each time that the script runs."""
        setting = self.found_settings[name]
        value = setting.number
        for number, dice in enumerate(setting.dice, 1):
            value = where(equals(setting.which, number), self.stage.roll(dice, name), value)
        return value

    def text(self, node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return str(self.settings[fold(node.id)])
        assert isinstance(node, ast.Constant)
        return str(node.value)

    def _is_named(self, who: Who, node: ast.expr) -> Number:
        setting = self.settings[fold(node.id)] if isinstance(node, ast.Name) else None
        if not isinstance(setting, StoredSetting):
            return who.named(self.text(node))
        if who.side != self.me.side:
            return 0
        return (self.me[setting.stat] <= who.place) & (self.me[setting.stop_stat] > who.place)

    def word(self, node: ast.expr) -> str:
        """Who is meant, as it is compared: a word of the language, or "=" and a name."""
        if isinstance(node, ast.Call):
            return "=" + self.text(node.args[0])
        assert isinstance(node, ast.Name)
        if fold(node.id) in (*ONE, *SEVERAL):
            return fold(node.id)
        if isinstance(self.settings.get(fold(node.id)), str):
            return "=" + self.text(node)
        if fold(node.id) == ANOTHER_ENEMY and self._me and not self._called(node.id):
            return ANOTHER_ENEMY
        return "=" + node.id

    def _called(self, name: str) -> list[tuple[Group, int | None]]:
        """Who has that name: a whole group, with None, or one member of a group, with his place."""
        found: list[tuple[Group, int | None]] = []
        for group in self.stage.shape.every_group:
            if group.key == fold(name):
                found.append((group, None))
            elif fold(name).startswith(group.key):
                found += [(group, place) for place in group.places if fold(group.member_name(place)) == fold(name)]
        return found

    def one(self, node: ast.expr) -> tuple[Who, Number]:
        """Who is meant by one of the words in SINGLE, and whether there is any such combatant."""
        word = self.word(node)
        if word == "me":
            return self.me, 1
        if word == "other":
            assert self.other
            return self.other, 1
        with self.stage.about(f"/{node.lineno}:{node.col_offset}"):
            if word == "weakest_ally":
                return self.scene.pick(self.me.side, ("weakest",))
            in_sight = self.scene.in_sight(1 - self.me.side)
            return self._enemy(self.scene.sparing_last_target(self.me, in_sight) if word == ANOTHER_ENEMY else in_sight)

    def _enemy(self, valid: Test | None) -> tuple[Who, Number]:
        """Picks an enemy by the tactic of the cohort that he belongs to."""
        targets = list(dict.fromkeys(cohort.conduct.target_for() for cohort in self.me.cohorts))
        which = self.me.by_conduct(lambda conduct: targets.index(conduct.target_for()))
        return self.scene.pick_by_one_of(1 - self.me.side, targets, which, valid)

    def each(self, node: ast.expr) -> Iterator[Who]:
        """A loop over all who are meant."""
        word, stage = self.word(node), self.stage
        if word in SINGLE:
            who, found = self.one(node)
            with stage.when(found):
                yield who
        elif word in SEVERAL:
            for who in stage.members(stage.shape.groups[self.me.side ^ (word == "all_enemies")]):
                with who.if_standing():
                    yield who
        else:
            for group, place in self._called(word[1:]):
                for who in stage.members([group]) if place is None else [stage.member(group.side, place)]:
                    with stage.when(negation(who.is_absent)):
                        yield who

    def of(self, node: ast.expr, read: Callable[[Who], Number], name: str) -> Number:
        """What `read` gives for the one who is meant.

        A group is down, dead, fled or beaten if all are, and stands or has a trait if any does. Other stats are sums.
        Members whom a rolled count left out do not count, and a name that means nobody here reads 0.
        """
        word = self.word(node)
        if word in SINGLE:
            who, found = self.one(node)
            return read(who) * found
        members = [
            self.stage.member(group.side, at)
            for group, place in self._called(word[1:])
            for at in (group.places if place is None else [place])
        ]
        if not members:  # he is in another encounter
            return 0
        any_is_here = reduce(operator.or_, [negation(who.is_absent) for who in members])
        if name in ("down", "dead", "fled", "beaten", PASSED_OVER) and name not in self.counters:
            return reduce(operator.and_, [read(who) | who.is_absent for who in members]) & any_is_here
        if name in EVERY_GAME:
            return read(members[0]) * any_is_here
        combine = (
            operator.or_ if name in ("standing", "has", "helpless", "can_strike", CAN_BE_SUMMONED) else operator.add
        )
        return reduce(combine, [read(who) * negation(who.is_absent) for who in members])

    def shared_stat(self, node: ast.Attribute) -> str:
        """Where a shared counter such as `side.tokens` is stored, or "" if it is something else."""
        is_of_side = isinstance(node.value, ast.Name) and fold(node.value.id) == "side"
        if self.trait and is_of_side and fold(node.attr) in self.shared:
            return self.trait.shared_stat(fold(node.attr), self.me.side)
        return ""

    def _recalled(self, recall: Recall) -> Number:
        kept = self.stage.fight[past_stat(recall.name, recall.kept)]
        if recall.fact not in ENDINGS_MEANT:
            return kept
        return reduce(operator.or_, [equals(kept, ending_number(ending)) for ending in ENDINGS_MEANT[recall.fact]])

    def _has_fled(self, who: Who) -> Number:
        return equals(who["away"], GONE) | (who.standing & self.stage.fight[retreating_stat(who.side)])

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
        if name == "fled":
            return self._has_fled(who)
        if name == "beaten":
            return who.down | self._has_fled(who)
        if name == PASSED_OVER:
            return who[PASSED_OVER]
        if name == "can_strike":
            return 0 if self.scene.striking else who.standing & negation(self.scene.is_helpless(who))
        if name == CAN_BE_SUMMONED:
            return 0 if self._me and who.side != self.me.side else self.scene.can_be_summoned(who)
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
        if name == "turn_ended":
            return self.scene.turn_ended.value
        assert self.blow
        if name == "poor_roll":
            return self.scene.mechanics.is_poor_roll(self.scene.scene, self.blow)
        if name == "can_intercept":
            return self.scene.can_intercept(self.me, self.blow)
        if name in KINDS_OF_ATTACK:
            return int(name in self.blow.tags)
        return self.blow[name]

    @property
    def _where_it_is(self) -> str:
        return f"the trait {self.trait.name!r}" if self.trait else repr(self.script.text)

    def _die_of(self, sides: Number, purpose: str) -> Number:
        """Rolls a die of so many sides. Without any, it gives 0."""
        self.stage.refuse(sides > MOST_SIDES, f"{self._where_it_is} rolls a die of over {MOST_SIDES:,} sides.")
        sides = minimum(maximum(sides, 0), MOST_SIDES)
        return self.stage.below(sides, purpose) + (sides > 0)

    def arithmetic(self, op: ast.operator, first: Number, second: Number) -> Number:
        if isinstance(op, ast.Add):
            return add(first, second)
        if isinstance(op, ast.Sub):
            return subtract(first, second)
        if isinstance(op, ast.Mult):
            return multiply(first, second)
        self.stage.refuse(negation(second), f"{self._where_it_is} divides by 0.")
        divisor = second + negation(second)
        quotient = divide(first, divisor)
        return quotient if isinstance(op, ast.FloorDiv) else first - quotient * divisor

    def _only_where(self, condition: Number, node: ast.expr) -> Number:
        """Evaluates a branch so that, as in Python, it cannot fail where it is not taken."""
        if not any(map(_can_fail, ast.walk(node))):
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
            return truth(self.of(who, lambda one: self._is_named(one, node.args[0]), name))
        if name == "tagged":
            assert self.blow
            return int(any(fold(tag) in self.blow.tags for tag in self.text(node.args[0]).split(",")))
        if name == "roll":
            if isinstance(node.args[0], ast.Name):
                return self.number(node.args[0])
            purpose = f"{node.lineno}:{node.col_offset}"
            if isinstance(node.args[0], ast.Attribute):
                return self._die_of(self.number(node.args[0]), purpose)
            return self.stage.roll(read_dice(self.text(node.args[0])), purpose)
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
            if recall := recall_in(node):
                return self._recalled(recall)
            name = fold(node.attr)
            if stat := self.shared_stat(node):
                return self.stage.fight[stat] + self.shared[name]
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

"""Scripts, interpreted line by line for one fight."""

import ast
import operator
from contextlib import nullcontext
from dataclasses import dataclass, field

from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice, read_dice

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}

ONE = ("me", "other", "enemy", "another_enemy", "weakest_ally")


@dataclass
class Blow:
    """An attack, or something that is about to take hold."""

    attacker: object
    attack: object
    tags: tuple
    facts: dict = field(default_factory=dict)
    defender: object = None
    roll: tuple = ()  # its total, whether it is a maximum, and what else the game needs


def position(node):
    return f"/{node.lineno}:{node.col_offset}"


class Run:
    """One run of a script. `given` has the settings with which its trait was applied as a condition."""

    def __init__(self, fight, me, other=None, blow=None, trait=None, given=None):
        self.fight, self.me, self.other, self.blow, self.trait = fight, me, other, blow, trait
        self.fired = False
        self.settings = (dict(trait.settings) if trait else {}) | (given or {})
        self.names = {"true": 1, "false": 0, "round": fight.round}
        for name, setting in self.settings.items():
            self.names[name] = fight.roll(setting, name) if isinstance(setting, Dice) else setting
        if blow:
            self.names |= {kind: kind in blow.tags for kind in ("melee", "missile", "area", "spell")}

    def named(self, node):
        """Everyone of the name that is meant; None if it is a word of the language."""
        if isinstance(node, ast.Call):
            name = self.value(node.args[0])
        elif fold(node.id) in (*ONE, "all_enemies", "all_allies"):
            return None
        else:
            name = self.settings.get(fold(node.id), node.id)
        return [one for one in self.fight.everyone if one.is_called(name) and one.away != "absent"]

    def single(self, node):
        word, fight = fold(node.id), self.fight
        if word in ("me", "other"):
            return getattr(self, word)
        with fight.about(position(node)):
            if word == "weakest_ally":
                return fight.pick(fight.standing(self.me.side), ["weakest"])
            enemies = fight.in_sight(1 - self.me.side)
            return fight.pick(
                enemies if word == "enemy" else fight.others_first(self.me, enemies), fight.target_of(self.me)
            )

    def each(self, node):
        fight, named = self.fight, self.named(node)
        if named is not None:
            name = self.value(node.args[0]) if isinstance(node, ast.Call) else self.settings.get(fold(node.id), node.id)
            for one in named:
                with fight.about(one.label if one.key == fold(name) else ""):
                    yield one
        elif fold(node.id) in ("all_enemies", "all_allies"):
            side = self.me.side if fold(node.id) == "all_allies" else 1 - self.me.side
            yield from filter(fight.stands, fight.in_turn(fight.sides[side]))
        elif one := self.single(node):
            yield one

    def of(self, node, name, read):
        named = self.named(node)
        if named is None:
            one = self.single(node)
            return read(one) if one else 0
        if not named:
            return 0
        if name in ("down", "dead", "fled", "beaten", "passed_over") and not self.is_counter(name):
            return all(map(read, named))
        if name in ("allies", "enemies", "in_party"):
            return read(named[0])
        if name in ("standing", "has", "named", "helpless", "can_strike", "can_be_summoned"):
            return any(map(read, named))
        return sum(map(read, named))

    def is_counter(self, name):
        return self.trait and name in dict(self.trait.counters)

    def shared_key(self, node):
        if self.trait and ast.unparse(node.value) == "side" and fold(node.attr) in dict(self.trait.shared):
            return self.me.side, self.trait.name, fold(node.attr)
        return None

    def stat(self, one, name):
        if self.is_counter(name):
            return one.counters.get((self.trait.name, name), dict(self.trait.counters)[name])
        if name == "can_be_summoned":
            return (not self.me or one.side == self.me.side) and self.fight.can_be_summoned(one)
        return self.fight.read(one, name)

    def call(self, node):
        is_question = isinstance(node.func, ast.Attribute)
        name = fold(node.func.attr if is_question else node.func.id)
        who, values = node.func.value if is_question else ast.Name("me"), list(map(self.value, node.args))
        if name == "has":
            return self.of(who, name, lambda one: one.has_trait(values[0]))
        if name == "named":
            return self.of(who, name, lambda one: one.is_called(values[0]))
        if name == "tagged":
            return any(fold(tag) in self.blow.tags for tag in values[0].split(","))
        if name == "roll" and isinstance(node.args[0], ast.Attribute):
            return 1 + self.fight.below(int(values[0]), position(node)[1:]) if values[0] > 0 else 0
        if name == "roll" and isinstance(values[0], str):
            return self.fight.roll(read_dice(values[0]), position(node)[1:])
        return {"min": min, "max": max, "abs": abs, "roll": int}[name](*values)

    def value(self, node):
        match node:
            case ast.Constant():
                return node.value
            case ast.Name() if self.blow and fold(node.id) in self.blow.facts:
                return self.blow.facts[fold(node.id)]
            case ast.Name() if fold(node.id) == "turn_ended" and "turn_ended" not in self.names:
                return self.fight.turn_ended
            case ast.Name() if fold(node.id) == "poor_roll" and "poor_roll" not in self.names:
                return self.fight.is_poor_roll(self.blow)
            case ast.Name() if fold(node.id) == "can_intercept" and "can_intercept" not in self.names:
                return self.fight.can_intercept(self.me, self.other, self.blow)
            case ast.Name():
                return self.names.get(fold(node.id), 0)
            case ast.Attribute(ast.Call(ast.Name("encounter"), [name])):
                return self.fight.past.get(fold(name.value), {}).get(node.attr, 0)
            case ast.Attribute() if key := self.shared_key(node):
                return self.fight.shared.get(key, dict(self.trait.shared)[key[-1]])
            case ast.Attribute():
                return self.of(node.value, fold(node.attr), lambda one: self.stat(one, fold(node.attr)))
            case ast.Call():
                return self.call(node)
            case ast.BinOp():
                return OPERATORS[type(node.op)](self.value(node.left), self.value(node.right))
            case ast.UnaryOp():
                return OPERATORS[type(node.op)](self.value(node.operand))
            case ast.IfExp():
                return self.value(node.body if self.value(node.test) else node.orelse)
            case ast.Compare():
                terms = list(map(self.value, [node.left, *node.comparators]))
                return all(OPERATORS[type(op)](terms[n], terms[n + 1]) for n, op in enumerate(node.ops))
        for part in node.values:
            result = self.value(part)
            if bool(result) == isinstance(node.op, ast.Or):
                break
        return result

    def run(self, statements):
        for node in statements:
            if isinstance(node, ast.If):
                self.run(node.body if self.value(node.test) else node.orelse)
            elif isinstance(node, ast.Assign):
                self.assign(node, node.targets[0], lambda before, amount: amount)
            elif isinstance(node, ast.AugAssign):
                self.assign(node, node.target, OPERATORS[type(node.op)])
            elif isinstance(node, ast.Expr):
                with self.fight.about(position(node)):
                    self.act(fold(node.value.func.id), node.value.args, node.value.keywords)

    def assign(self, node, target, change):
        amount = self.value(node.value)
        if isinstance(target, ast.Name):
            name, before = fold(target.id), self.value(target)
            if self.blow and name in self.blow.facts:
                self.blow.facts[name] = int(change(before, amount))
                self.fired |= self.blow.facts[name] != before
            else:
                self.names[name] = change(before, amount)
            return
        if key := self.shared_key(target):
            self.fight.shared[key] = int(change(self.value(target), amount))
            return
        name = fold(target.attr)
        with self.fight.about(position(node)):
            for one in self.each(target.value):
                after = int(change(self.stat(one, name), amount))
                if self.is_counter(name):
                    one.counters[self.trait.name, name] = after
                elif name == "passed_over":
                    one.passed_over = bool(after)
                else:
                    self.fired |= self.fight.assign(one, name, after)

    def handed_on(self, node):
        """Dice stay dice."""
        setting = self.settings.get(fold(node.id)) if isinstance(node, ast.Name) else None
        return setting if isinstance(setting, Dice) else self.value(node)

    def act(self, action, arguments, keywords):
        fight, me, values = self.fight, self.me, list(map(self.value, arguments[1:]))
        if action == "end_turn":
            self.fired |= not fight.turn_ended
            fight.turn_ended = True
        elif action == "resist":
            self.fired |= "has resisted" not in self.blow.facts
            self.blow.facts["has resisted"] = True
        elif action == "intercept":
            if fight.can_intercept(me, self.other, self.blow):
                self.blow.facts["taken by"], self.fired = me, True
        elif action == "flee":
            self.fired |= fight.flee(me)
        elif action == "reroll":
            fight.reroll(self.blow, max if self.blow.attacker is me else min)
            self.fired = True
        elif action in ("sacrifice", "split_attack"):
            self.fired |= getattr(fight, action)(me)
        elif action == "summon":
            self.fired |= fight.summon(me, self.value(arguments[0]))
        elif action == "strike":
            just_made = self.blow.attack if self.blow and self.blow.attacker is me else None
            word = fold(ast.unparse(arguments[0]))
            for target in [None] if word in ("enemy", "another_enemy") else self.each(arguments[0]):
                self.fired |= fight.strike(me, target, just_made, *values, at_another=word == "another_enemy")
        elif action == "apply":
            given = {fold(keyword.arg): self.handed_on(keyword.value) for keyword in keywords}
            for one in self.each(arguments[0]):
                self.fired |= fight.apply(me, one, fold(values[0]), values[1], given)
        elif action == "hurt":
            is_one = isinstance(arguments[0], ast.Name) and fold(arguments[0].id) in ONE
            with nullcontext() if is_one else fight.landing_on_all():
                for one in self.each(arguments[0]):
                    self.fired |= fight.hurt_by_script(one, *values)
        else:
            for one in self.each(arguments[0]):
                self.fired |= getattr(fight, action)(one, *values)

"""The statements of a checked script, turned into steps of the program."""

import ast
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any

from yarps_sim.base.names import fold
from yarps_sim.combat.scene.conditions import NumberOrDice
from yarps_sim.combat.scripts.checking import ANOTHER_ENEMY, PASSED_OVER
from yarps_sim.combat.scripts.expressions import SINGLE, Expressions
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, negation, truth


class Statements(Expressions):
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
            if what in ("sets", "hurts", "heals", "strikes"):
                self.scene.stirs()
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
                differs = negation(equals(before, after))
                self.did(differs, "changes", self.blow.defender, name=name, before=before, after=after)
                self.blow[name] = after
            return
        assert isinstance(target, ast.Attribute) and self.trait
        name = fold(target.attr)
        if stat := self.shared_stat(target):
            self.stage.fight.set(stat, changed(self.number(target)) - self.shared[name])
            return
        with self.stage.about(f"/{node.lineno}:{node.col_offset}"):
            for who in self._each_firing(target.value):
                before = self.stat(who, name)
                after = changed(before)
                if name in self.counters:
                    who.set(self.trait.stat(name), after)
                elif name == PASSED_OVER:
                    who.set(name, truth(after))
                else:
                    after = self.scene.as_assigned(who, name, after)
                    self.did(negation(equals(before, after)), "sets", who, name=name, before=before, after=after)
                    self.scene.assign(who, name, after)

    def _each_firing(self, node: ast.expr) -> Iterator[Who]:
        """Like `each`, and notes whether the trait fired. A stat holds that, since no variable can leave a loop."""
        stage = self.stage
        writes = stage.writes[stage.fight.side, self.fired_in_loop]
        yield from self.each(node)
        if stage.writes[stage.fight.side, self.fired_in_loop] > writes:
            self.fired.set(self.fired.value | stage.fight[self.fired_in_loop])
            stage.fight.set(self.fired_in_loop, 0)

    def _handed_on(self, node: ast.expr) -> NumberOrDice:
        """A setting for a condition. One of the script's own settings that holds dice is handed on unrolled."""
        if isinstance(node, ast.Name) and fold(node.id) in self.found_settings:
            return self.found_settings[fold(node.id)]
        return NumberOrDice(self.number(node))

    def _hurt(self, who: Who, amount: Number) -> None:
        lies = self.scene.can_be_hurt_where_he_lies(who)
        reached = who.standing | lies
        self.did(reached & (amount > 0), "hurts", who, amount=amount, left=self.scene.life_told(who, -amount))
        if who.side != self.me.side and self.stage.heard("accounts"):
            self.me.set("dealt", self.me["dealt"] + maximum(amount, 0) * reached)
        with self.stage.when(lies & (amount > 0)):
            self.scene.hurt_where_he_lies(who, amount)
        self.scene.hurt(who, amount)

    def _healed(self, who: Who, regained: Number) -> None:
        self.did(1, "heals", who, amount=regained, left=self.scene.life_told(who, regained))

    def _strike(self, node: ast.Call) -> None:
        name = self.text(node.args[1]) if len(node.args) > 1 else None
        just_made = self.blow.attack if self.blow and self.blow.attacker.side == self.me.side else None
        word, announce = self.word(node.args[0]), partial(self.did, 1, "strikes")
        for cohort in self.me.cohorts:
            with self.me.as_one_of([cohort]) as me:
                for target in [None] if word in ("enemy", ANOTHER_ENEMY) else self._each_firing(node.args[0]):
                    self.scene.strike(me, target, name, just_made, announce, at_another=word == ANOTHER_ENEMY)

    def _reroll(self) -> None:
        assert self.blow
        better = maximum if self.blow.attacker.side == self.me.side else minimum
        first, second, kept = self.scene.mechanics.reroll(self.scene.scene, self.blow, better)
        self.did(1, "rerolls", self.blow.attacker, first=first, second=second, kept=kept)

    def _action_of_the_game(self, name: str) -> None:
        for cohort in self.me.cohorts:
            with self.me.as_one_of([cohort]) as me:
                self.scene.mechanics.take_action(self.scene.scene, me, name, partial(self.did, 1, name))

    def _summon(self, name: str) -> None:
        if self.stage.shape.places_named(self.me.side, name):
            who, found = self.scene.pick(
                self.me.side, ("first",), lambda who: who.named(name) & self.scene.can_be_summoned(who)
            )
            self.did(found, "summons", who)
            with self.stage.when(found):
                who.set("called", 1)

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
            assert self.blow
            self.did(scene.intercept(self.me, self.blow), "intercepts", self.other)
        elif name == "flee" and scene.landing:
            self.did(scene.flee_afterwards(self.me), "turns to flee")
        elif name == "flee":
            self.did(self.me.standing & negation(scene.is_running_away(self.me)), "flees")
            scene.run_away(self.me)
        elif name == "strike":
            self._strike(node)
        elif name == "reroll":
            self._reroll()
        elif name in scene.mechanics.ACTIONS:
            self._action_of_the_game(name)
        elif name == "summon":
            self._summon(self.text(node.args[0]))
        elif name == "hurt":
            amount = self.number(node.args[1])
            with nullcontext() if self.word(node.args[0]) in SINGLE else scene.landing_on_all():
                for who in self._each_firing(node.args[0]):
                    self._hurt(who, amount)
        elif name == "heal":
            amount = self.number(node.args[1])
            for who in self._each_firing(node.args[0]):
                scene.heal(who, amount, partial(self._healed, who))
        else:
            condition = fold(self.text(node.args[1]))
            turns = self.number(node.args[2]) if name == "apply" else 0
            settings = {fold(keyword.arg or ""): self._handed_on(keyword.value) for keyword in node.keywords}
            for who in self._each_firing(node.args[0]):
                if name == "remove":
                    self.did(scene.remove(who, condition), "removes", who, condition=condition)
                elif not is_always(turns, 0):
                    announce = partial(self.did, 1, "applies", who, condition=condition, turns=turns)
                    scene.apply(self.me, who, condition, turns, settings, announce)

"""The layer of a scene that hands stats to the house rules written in Python, and stores what they give back."""

from yarps_sim.combat.hooks.python_calls import EVERY_GAME, Call, Hook, Name
from yarps_sim.combat.knowledge import Fact
from yarps_sim.combat.scene.life import LifeLayer
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.ops import Op, Returned
from yarps_sim.tracing.values import Number, Value, equals, maximum, negation


class HookLayer(LifeLayer):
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
        used = (*hook.mentions, *stage.knowledge.fact((Fact.HOOK_USES, hook), ()))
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
        called = stage.value(Op.HOOK, (stage.mask, *inputs.values()), 0, 0, call)
        stage.effect(Op.KEEP, (called,))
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
        fact = (Fact.HOOK_CEILING, (hook, number))
        ceiling = self.stage.knowledge.fact(fact, 63)
        result = self.stage.value(Op.RETURNED, (called,), -ceiling, ceiling, Returned(number, ceiling, fact))
        result.zero_outside = self.stage.block.scope
        return result

    def _set_life(self, who: Who, value: Number) -> None:
        """Stores the life that a hook gave to one who was standing. Whether he falls is settled afterwards."""
        if self.at_once:
            who.set("reeling", maximum(who["reeling"], 1))
        self.note_other_change(who, value - who[self.stage.life])
        who.set(self.stage.life, value)

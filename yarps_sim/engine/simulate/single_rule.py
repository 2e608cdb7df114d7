"""One rule by itself, outside any fight: a number goes in, and a number comes out."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from yarps_sim.base import limits
from yarps_sim.base.arrays import Floats, Ints
from yarps_sim.combat.hooks.python_calls import Hook
from yarps_sim.combat.knowledge import Fact, Knowledge
from yarps_sim.combat.mechanics import Mechanics, Scene
from yarps_sim.combat.scene.events import FullScene
from yarps_sim.combat.shape import FIGHT, Combat, Shape
from yarps_sim.combat.stage import Stage
from yarps_sim.dice.sampling import Stream
from yarps_sim.engine.compile.lowering import lower
from yarps_sim.engine.compile.pruning import Pruned
from yarps_sim.engine.exact.branching import Branches
from yarps_sim.engine.runtime.draws import Seats
from yarps_sim.engine.runtime.frame import Context, Frame, Registers, State
from yarps_sim.engine.runtime.rollers import DiceByPlace
from yarps_sim.engine.tally import Tally
from yarps_sim.tracing.ops import Op
from yarps_sim.tracing.values import Number

_IN, _OUT = (FIGHT, "in"), (FIGHT, "out")


class _Streaming(Frame):
    """A frame that rolls from a plain stream, since a single roll needs no paired dice."""

    stream: Stream

    def roll(self, purpose: str, rollers: DiceByPlace, slots: Sequence[int], registers: Registers) -> Ints:
        return rollers.rollers[0].dice.roll(self.stream)


class SingleRule:
    """A compiled rule whose input is from `low` to `high`. Its output must fit a byte."""

    def __init__(
        self, rule: Callable[[Scene, Number], Number], mechanics: Mechanics, hooks: Sequence[Hook], low: int, high: int
    ) -> None:
        shape = Shape(mechanics, ((), ()), hooks=tuple(hooks))
        self.context = Context(Combat(shape, ((), ()), ((), ()), 0, ((), ())), Tally())
        lessons = {(Fact.HOOK_CEILING, (hook, 0)): limits.IN_A_FIGHT for hook in hooks}
        stage = Stage(shape, Knowledge(self.context.combat, lessons), lambda kind: False)
        given = stage.value(Op.INPUT, (), low, high + 1, _IN)
        stage.effect(Op.ASSIGN, (rule(FullScene(stage).scene, given),), _OUT)
        self.rolling, self.solving = (
            lower(stage.root, Pruned([stage.root], shape, [], follows_rolls), {}) for follows_rolls in (False, True)
        )

    def _state(self, inputs: Ints, size: int) -> State:
        return {_IN: inputs[None], _OUT: np.zeros((1, size), np.int8)}

    def roll(self, inputs: Ints, stream: Stream) -> Ints:
        """Runs the rule once for each roll of the stream. A single input is used for every roll."""
        frame = _Streaming(self.context, self._state(inputs, stream.size), Seats(0, range(stream.size)), 0)
        frame.stream, frame.can_narrow = stream, False
        self.rolling(frame)
        results: Ints = frame.state[_OUT][0]
        return results

    def chances(self, inputs: Ints, results: Iterable[int]) -> list[Floats]:
        """For each of these results, its chance for each input."""
        branches = Branches(self.context, self._state(inputs, inputs.size), np.ones(inputs.size), True, 0)
        self.solving(branches)
        return [branches.total(branches.state[_OUT][0] == result, (0, 1)) for result in results]

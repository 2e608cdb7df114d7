"""Removing dead steps, and choosing the blocks that cost enough to test their mask before running them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from yarps_sim.combat.knowledge import Stat
from yarps_sim.combat.shape import Shape
from yarps_sim.combat.stage import CROWD
from yarps_sim.tracing.ops import RANDOM, Op
from yarps_sim.tracing.values import Block, Number, Step, Value

ROW, TAKE, PUT = 0.045, 0.6, 1.1  # nanoseconds for each fight: a plain operation; fetching by index; putting back
WORTH_A_TEST = 0.6  # a block that costs less is simply run
_FLAT_COSTS = {
    Op.HOOK: 8,
    Op.NTH_MUSTERED: 6,
    Op.HISTOGRAM: 2,
    Op.TELL: 1,
    Op.CHANGE_MUSTER: 1,
    Op.AIM: 0.5,
    Op.BELOW: 0.4,
    Op.ROLL: 0.4,
    Op.ROLL_BY_MEMBER: 0.2,
}
_STAT_ACCESS = (Op.READ, Op.WRITE)
_PASSES = {Op.BEST: 5, Op.NTH: 3, Op.WHERE: 3, Op.SELECT: 3, Op.NOTE: 2}  # plain operations that a step is worth


@dataclass(slots=True)
class Cost:
    """Rough nanoseconds for each fight, in a whole frame and in a narrowed one, and the number of steps that run."""

    whole: float = 0
    narrowed: float = 0
    steps: int = 0

    def add(self, other: "Cost") -> None:
        self.whole += other.whole
        self.narrowed += other.narrowed
        self.steps += other.steps

    def times(self, factor: float, repeats: int = 1) -> "Cost":
        return Cost(self.whole * factor, self.narrowed * factor, self.steps * repeats)


def is_picked(aim: Number) -> bool:
    """Whether the aim is at a member who differs from fight to fight. The actor seldom does, so he is not counted."""
    if not isinstance(aim, Value) or aim.op is not Op.AIM:
        return False
    return isinstance(aim.args[0], Value) and aim.args[0].op not in (Op.ACTOR, Op.COUNTER)


@cache
def _plain_cost(op: Op, rows: int) -> Cost:
    cost = _FLAT_COSTS.get(op) or ROW * rows * _PASSES.get(op, 1)
    return Cost(cost, cost + TAKE * (op in RANDOM), 1)


def _cost(step: Step, shape: Shape) -> Cost:
    rows = max([1, *(arg.rows for arg in step.args if isinstance(arg, Value))])
    if step.op in _STAT_ACCESS:
        is_read = step.op is Op.READ
        side, _ = step.data.stat if is_read else step.data
        indexed = TAKE if is_read else TAKE + PUT
        if not is_picked(step.args[0]):
            return Cost(0 if is_read else ROW * rows, indexed * rows, 1)
        masked = shape.size(side) * ROW * (1.1 if is_read else 1.7)
        return Cost(masked if shape.size(side) <= CROWD else indexed, indexed, 1)
    if step.op is Op.WEAR:
        return Cost(2 * len(step.data) * shape.size(step.data[0][0]) * ROW, len(step.data) * (TAKE + PUT), 1)
    return _plain_cost(step.op, rows)


def steps_of(block: Block) -> Iterator[Step]:
    for item in block.steps:
        if isinstance(item, Block):
            yield from steps_of(item)
        else:
            yield item


class Pruned:
    """A stat that nothing reads is not stored, and a value that nothing needs is not worked out."""

    def __init__(self, roots: Sequence[Block], shape: Shape, kept: Iterable[Stat], follows_rolls: bool) -> None:
        self.shape, self.follows_rolls = shape, follows_rolls
        self.live: dict[Step, Cost] = {}  # the steps that are needed, and what each costs
        self.stats: dict[Stat, None] = {}
        self.tested: set[Block] = set()  # the blocks that are skipped, or narrowed, when few fights need them
        self._writes: dict[Stat, list[Step]] = defaultdict(list)
        effects = [step for root in roots for step in steps_of(root) if not isinstance(step, Value)]
        for step in effects:
            if step.op is Op.WRITE:
                self._writes[step.data].append(step)
        self._mark([step for step in effects if step.op is not Op.WRITE])
        for stat in kept:
            self._mark(self._keep(stat))
        marked = 0
        while marked < len(self.live):  # a block's mask may need further stats, and so further steps
            marked = len(self.live)
            self.costs: dict[Block, Cost] = {}
            for root in roots:
                self._weigh(root)

    def arguments(self, step: Step) -> Sequence[Number]:
        """The arguments that a step needs. Only the solver needs the mask of a roll."""
        if step.op in RANDOM and not self.follows_rolls:
            return (0, *step.args[1:])
        return step.args

    def _keep(self, stat: Stat) -> list[Step]:
        self.stats[stat] = None
        return self._writes.pop(stat, [])

    def _mark(self, steps: list[Step]) -> None:
        while steps:
            step = steps.pop()
            if step not in self.live:
                self.live[step] = _cost(step, self.shape)
                steps += [arg for arg in self.arguments(step) if isinstance(arg, Value)]
                if step.op is Op.READ:
                    steps += self._keep(step.data.stat)
                for stat in step.data if step.op is Op.WEAR else ():
                    steps += self._keep(stat)

    def _weigh(self, block: Block) -> Cost:
        cost = Cost()
        for item in block.steps:
            if isinstance(item, Block):
                cost.add(self._weigh(item))
            elif item in self.live:
                cost.add(self.live[item])
        self.costs[block] = cost
        if block.labels:
            return cost.times(len(block.labels), len(block.labels))
        mask = block.mask
        if block.parent and isinstance(mask, Value) and not mask.rows and (cost.whole > WORTH_A_TEST or cost.steps > 9):
            self.tested.add(block)
            self._mark([mask])
            return cost if block.depth == 1 else cost.times(0.7)
        return cost

"""The resolution table: one check at a margin of rank minus difficulty."""

from dataclasses import dataclass, field, replace

from yarps_sim.combat.mechanics import Scene
from yarps_sim.dice.expression import Dice, plain_die
from yarps_sim.tracing.values import Number, bounds, minimum, select

CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS = RESULTS = range(-1, 3)


@dataclass(frozen=True)
class CheckResult:
    succeeds: Number  # criticals included
    critical: Number
    fumbles: Number

    @property
    def number(self) -> Number:
        """One of RESULTS."""
        return self.succeeds + self.critical - self.fumbles


@dataclass(frozen=True)
class Contest:
    """The house rule `resolution`, in place of the table."""

    roll: Dice
    against: Dice
    least: int  # that succeeds
    critical: int


@dataclass(frozen=True)
class ResolutionTable:
    """An entry is its chances out of `sides`. CF is -1, and CS one more than `sides`."""

    lowest: int
    entries: tuple[int, ...]
    sides: int
    contest: Contest | None = None
    whole: "ResolutionTable | None" = field(default=None, compare=False)  # if this has only some of its entries

    @property
    def best_roll(self) -> int:
        return self.contest.roll.bounds[1] - self.contest.against.bounds[0] if self.contest else self.sides

    def roll(self, scene: Scene, purpose: str) -> Number:
        """Roll for a check. Higher is better."""
        if self.contest:
            return scene.stage.roll(self.contest.roll, purpose) - scene.stage.roll(
                self.contest.against, f"{purpose} against"
            )
        return scene.stage.roll(plain_die(self.sides), purpose)

    def entry(self, margin: Number) -> Number:
        """The entry at a margin. A margin beyond the table reads the nearest end."""
        return select(self.entries, margin - self.lowest)

    def _faces(self, entry: Number, edge: Number) -> Number:
        """How many faces succeed. An edge is one more chance in ten, to the nearest face, if the check is rolled."""
        gain = minimum(max(1, (self.sides + 5) // 10), self.sides - entry) * ((entry > 0) & (entry < self.sides))
        return entry + gain * edge

    def with_edge(self, edge: int) -> "ResolutionTable":
        """The table for a roller who has an edge (1), or whose opponent has one (-1)."""
        if not edge:
            return self
        faces = [bounds(self._faces(entry, edge))[0] for entry in self.entries]
        entries = [max(new, 0) if old > 0 else old for old, new in zip(self.entries, faces, strict=True)]
        return replace(self, entries=tuple(entries))

    def chance(self, margin: int, edge: bool) -> float:
        """The chance of success, before any house rule in Python."""
        if not self.contest:
            faces, _ = bounds(self._faces(self.entry(margin), edge))
            return min(max(faces, 0), self.sides) / self.sides
        roll, against = self.contest.roll.distribution, self.contest.against.distribution
        least = self.contest.least - margin
        succeeds = [roll.chances[roll.values - value >= least].sum() for value in against.values.tolist()]
        return float(against.chances @ succeeds)

    def plain_result(self, margin: Number, roll: Number, edge: Number) -> CheckResult:
        if self.contest:
            total = margin + roll
            return CheckResult(total >= self.contest.least, total >= self.contest.critical, 0)
        entry = self.entry(margin)
        return CheckResult(roll > self.sides - self._faces(entry, edge), entry > self.sides, entry < 0)

    def result(self, scene: Scene, margin: Number, roll: Number, edge: Number = 0) -> CheckResult:
        result = self.plain_result(margin, roll, edge)
        rules = [repr(hook.rule) for hook in scene.stage.shape.hooks if hook.point == "result"]
        if not rules:
            return result
        number = scene.hooks("result", result=result.number, margin=margin)
        problem = f"the house rule {' or '.join(rules)} (result) returned a result that is not "
        problem += "-1 (CF), 0 (F), 1 (S) or 2 (CS)."
        scene.stage.refuse((number < CRITICAL_FAILURE) | (number > CRITICAL_SUCCESS), problem)
        return CheckResult(number >= SUCCESS, number >= CRITICAL_SUCCESS, number <= CRITICAL_FAILURE)

    def only_at(self, margins: set[int]) -> "ResolutionTable":
        """A copy with only the entries at these margins, so that fights which play alike compare equal."""
        last = len(self.entries) - 1
        used = {min(max(margin - self.lowest, 0), last) for margin in margins}
        entries = tuple(self.entries[i] if i in used else 0 for i in range(min(used), max(used) + 1))
        return ResolutionTable(self.lowest + min(used), entries, self.sides, self.contest, self)

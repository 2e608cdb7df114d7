"""A bracket: the search along one line of steps, such as the counts of a foe, for where a goal stops holding."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from yarps_sim.sampling.race import Search, together

S = TypeVar("S")


@dataclass
class Bracket(Generic[S]):
    """A step's margin is above 0 if it falls short of the place that is sought, below 0 if it is past, and 0 at it."""

    open: list[S]  # the steps that are not ruled out, in order
    short: S | None = None  # the last step that is known to be short of the place, or at it
    past: S | None = None  # the first that is known to be past it, or at it
    margins: dict[S, float] = field(default_factory=dict)  # of every step that was played

    def note(self, step: S, margin: float | None) -> None:
        """With no margin, the step cannot be played, and says nothing of the others."""
        if margin is not None:
            self.margins[step] = margin
        if step not in self.open:
            return
        place = self.open.index(step)
        before, after = self.open[:place], self.open[place + 1 :]
        if margin is not None and margin >= 0:
            self.short, before = step, []
        if margin is not None and margin <= 0:
            self.past, after = step, []
        self.open = before + after


def evenly(steps: Sequence[S], count: int = 1) -> list[S]:
    """So many of the steps, which cut the rest into equal parts."""
    places = {len(steps) * part // (count + 1) for part in range(1, count + 1)}
    return [steps[place] for place in sorted(places) if steps]


def outwards(so_far: Bracket[S], guess: S) -> list[S]:
    """One step at a time, for steps that are dear: the guess, ever longer strides from it, and then bisection."""
    if guess in so_far.open:
        return [guess]
    if (so_far.short is None) == (so_far.past is None):
        return evenly(so_far.open)
    nearest_first = so_far.open if so_far.past is None else so_far.open[::-1]
    return nearest_first[: 2 ** (len(so_far.margins) - 1)][-1:]


def bracket(
    steps: Iterable[S],
    margin_at: Callable[[S], Search[float | None]],
    pick: Callable[[Bracket[S]], Iterable[S]] = lambda so_far: evenly(so_far.open),
) -> Search[Bracket[S]]:
    """Narrow the steps until none is open, or `pick` names none to try next. By default it bisects.

    Steps that are picked together share their stages. Where they disagree, the earliest that is past counts.
    """
    so_far = Bracket(list(steps))
    while so_far.open and (picked := set(pick(so_far))):
        tried = [step for step in so_far.open if step in picked]
        assert tried, "only an open step can be picked"
        margins = yield from together(map(margin_at, tried))
        for step, margin in zip(tried, margins, strict=True):
            so_far.note(step, margin)
    return so_far

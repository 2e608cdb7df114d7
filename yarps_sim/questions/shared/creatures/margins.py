"""How far a fight falls short of a level, in log-odds. That rises about evenly with the log of the foes' strength."""

import math
from collections.abc import Callable
from typing import TypeVar

from yarps_sim.games.api.rules import LABELS
from yarps_sim.results.figures import Figures
from yarps_sim.results.measures import Measure
from yarps_sim.sampling.bracket import Bracket
from yarps_sim.stats.conditions import Condition
from yarps_sim.stats.log_odds import ONE_SIDED, logit

FAR = 6.0  # a margin so large that its size says nothing
STEEPNESS = 7.0  # about how much a margin falls when the log of the foes' strength rises by 1
S = TypeVar("S")


def below(condition: Condition, result: Figures) -> float:
    """How far the measure is below the condition's level."""
    value, level = result.measure(condition.measure).value, condition.level
    if not Measure.of(condition.measure).is_share:
        gap = STEEPNESS * math.log(max(level, 1) / max(value, 1))
    elif 0 < value < 1:
        gap = logit(min(max(level, ONE_SIDED), 1 - ONE_SIDED)) - logit(value)
    else:
        gap = -FAR if value else FAR
    return min(max(gap, -FAR), FAR)


def short_of(rank: int, result: Figures) -> float:
    """How far a fight is from having the danger label of that rank, or a graver one."""
    conditions = [one for label, row in result.danger_rows.items() if LABELS.index(label) >= rank for one in row]
    return min((below(one, result) * (-1 if one.test.startswith("<") else 1) for one in conditions), default=FAR)


def crossing(so_far: Bracket[S], strength: Callable[[S], float]) -> float:
    """The strength at which the margin seems to be 0, going by the steps on either side."""
    steps = [step for step in (so_far.short, so_far.past) if step is not None]
    places, margins = [math.log(strength(step)) for step in steps], [so_far.margins[step] for step in steps]
    if len(set(margins)) == 2 and (margins[0] == FAR) == (margins[1] == -FAR):
        return math.exp(places[0] + (places[1] - places[0]) * margins[0] / (margins[0] - margins[1]))
    place, margin = min(zip(places, margins, strict=True), key=lambda pair: abs(pair[1]))
    guess = place + margin / STEEPNESS
    return math.exp(min(max(guess, places[0]), places[1]) if len(steps) == 2 else guess)

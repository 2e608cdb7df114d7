"""What drives the game: each knob's effect alone, and the pairs that do not add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np

from yarps_sim.questions.balance.knobs import Knob, KnobTurn, changes_of
from yarps_sim.questions.balance.measures import MAIN
from yarps_sim.questions.shared.many_fights.means import columns, kinds_of, mean_change, slopes, swinginess
from yarps_sim.questions.shared.many_fights.measures import SWINGINESS
from yarps_sim.questions.shared.many_fights.tuned_fight import TunedFight
from yarps_sim.questions.shared.many_fights.versions import Extra, Outcome, joined, play
from yarps_sim.sampling.work import Work
from yarps_sim.stats.estimates import Estimate, holm
from yarps_sim.stats.samples import Finding, mean_over, noisy_mean, ratio_parts

RANKED = (*MAIN, SWINGINESS)
MOST_TURNS = 24  # with more values than this in all, only the ends of each knob are played
MOST_PAIRED = 6  # knobs


@dataclass(frozen=True)
class KnobEffect:
    turn: KnobTurn
    difference: dict[str, Estimate | None]
    shown: tuple[str, ...]  # the measures that are significant after Holm's correction

    def size(self, measure: str) -> float:
        figure = self.difference[measure]
        return abs(figure.value) if figure else 0.0

    def standing(self, measure: str) -> tuple[bool, float]:
        """For ranking. An effect that may be luck comes after all that are shown."""
        return measure in self.shown, self.size(measure)


@dataclass(frozen=True)
class Interaction:
    turns: tuple[KnobTurn, KnobTurn]
    measure: str
    summed: float  # the two effects alone, added
    excess: Estimate  # the joint effect, less that


def effects_of(outcomes: Sequence[Outcome], turns: Sequence[KnobTurn], with_swinginess: bool) -> list[KnobEffect]:
    """The outcomes' first variants are those turns."""
    findings = [
        {name: mean_change(outcomes, variant, name) for name in MAIN}
        | {SWINGINESS: swinginess(outcomes, variant) if with_swinginess else None}
        for variant in range(len(turns))
    ]
    tests = {(v, name): found.p for v, row in enumerate(findings) for name, found in row.items() if found}
    sure = set(compress(tests, holm(list(tests.values()))))
    return [
        KnobEffect(
            turn,
            {name: found.estimate if found else None for name, found in findings[variant].items()},
            tuple(name for name in RANKED if (variant, name) in sure),
        )
        for variant, turn in enumerate(turns)
    ]


def ranked(effects: Sequence[KnobEffect], measure: str) -> list[list[KnobEffect]]:
    """Each knob's effects. The knob with the largest effect on that measure comes first."""
    by_knob: dict[str, list[KnobEffect]] = {}
    for effect in effects:
        by_knob.setdefault(effect.turn.path, []).append(effect)
    return sorted(by_knob.values(), key=lambda some: max(effect.standing(measure) for effect in some), reverse=True)


def _strongest(effects: Sequence[KnobEffect]) -> list[KnobTurn]:
    """The strongest turn of each of the strongest knobs. A turn counts by its share of the most that any did."""
    most = {name: max(effect.size(name) for effect in effects) or 1 for name in MAIN}
    by_knob: dict[str, KnobTurn] = {}
    for effect in sorted(effects, key=lambda effect: -sum(effect.size(name) / most[name] for name in MAIN)):
        by_knob.setdefault(effect.turn.path, effect.turn)
    chosen = list(by_knob.values())[:MOST_PAIRED]
    return [effect.turn for effect in effects if effect.turn in chosen]


def excess_of(outcomes: Sequence[Outcome], variants: Sequence[int], measure: str) -> tuple[float, Finding] | None:
    """The sum of the first two variants' effects, and how far the third's is above it."""
    if measure == SWINGINESS:
        return _excess_of_swinginess(outcomes, variants)
    (first, second, both), errors = np.stack([columns(outcomes, variant, measure) for variant in variants], axis=1)
    kinds = kinds_of(outcome.fight for outcome in outcomes)
    return float(np.mean(first + second)), mean_over(both - first - second, np.linalg.norm(errors, axis=0), kinds)


def _excess_of_swinginess(outcomes: Sequence[Outcome], variants: Sequence[int]) -> tuple[float, Finding] | None:
    """Swinginess is a ratio of two means, so each fight's part in it is found by the delta method."""
    before = [outcome for outcome in outcomes if outcome.old.in_doubt]
    usable = [outcome for outcome in before if all(outcome.new[variant].in_doubt for variant in variants)]
    if 2 * len(usable) < len(before) or not all(swinginess(usable, variant) for variant in variants):
        return None
    first, second, both = (ratio_parts(*slopes(usable, variant)) for variant in variants)
    excess = [joint - one - other for one, other, joint in zip(first, second, both, strict=True)]
    summed = sum(part.value for part in (*first, *second)) / len(usable)
    return summed, noisy_mean(excess, kinds_of(outcome.fight for outcome in usable))


def _interactions(
    outcomes: Sequence[Outcome], turns: list[KnobTurn], pairs: Sequence[tuple[KnobTurn, KnobTurn]]
) -> list[Interaction]:
    """Those that are significant after Holm's correction. The outcomes' variants are the turns and then the pairs."""
    tried, p_values = [], []
    for name in RANKED:
        for variant, pair in enumerate(pairs, len(turns)):
            variants = [*map(turns.index, pair), variant]
            if found := excess_of(outcomes, variants, name):
                tried.append(Interaction(pair, name, found[0], found[1].estimate))
                p_values.append(found[1].p)
    shown = compress(tried, holm(p_values))
    return sorted(shown, key=lambda one: (RANKED.index(one.measure), -abs(one.excess.value)))


@dataclass(frozen=True)
class Drivers:
    effects: list[KnobEffect]
    paired: list[KnobTurn]  # each was tried with each of the others
    interactions: list[Interaction]


def find_drivers(
    work: Work, fights: Sequence[TunedFight], knobs: Sequence[Knob], runs: int
) -> tuple[Drivers, list[Outcome]]:
    turns = [turn for knob in knobs for turn in knob.turns]
    if len(turns) > MOST_TURNS:
        turns = [turn for knob in knobs for turn in knob.ends]
    alone = play(work, fights, [changes_of([turn]) for turn in turns], runs, Extra.SWINGINESS, "Turning each knob")
    effects = effects_of(alone, turns, with_swinginess=True)
    paired = _strongest(effects)
    if not (pairs := list(combinations(paired, 2))):
        return Drivers(effects, [], []), alone
    together = play(work, fights, list(map(changes_of, pairs)), runs, Extra.SWINGINESS, "Turning pairs")
    return Drivers(effects, paired, _interactions(joined(alone, together), turns, pairs)), alone

"""A variant's effect as a mean over the fights, with an interval that covers the choice of the made-up ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.questions.shared.many_fights.measures import GAIN, RETUNED_ROUNDS
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN, TunedFight
from yarps_sim.questions.shared.many_fights.versions import FightUnderRules, Outcome
from yarps_sim.stats.estimates import Z95
from yarps_sim.stats.noise import Noisy
from yarps_sim.stats.samples import Finding, indicators, mean_over, ratio_over

FIGHTS_FOR_EACH_UNKNOWN = 3  # with fewer, the builds cannot be told apart
LEAST_RETUNED = 3 / 4  # of the fights; a mean of fewer would say little of them all


def columns(outcomes: Sequence[Outcome], variant: int, measure: str) -> tuple[Floats, Floats]:
    """Each fight's difference, and its standard error."""
    found = [outcome.new[variant].difference[measure] for outcome in outcomes]
    return np.array([gap.value for gap in found]), np.array([gap.half_width / Z95 for gap in found])


def kinds_of(fights: Iterable[TunedFight]) -> list[object]:
    """Each fight's stratum. The designer's scenarios are a fixed set, so each is a kind of its own.

    If a made-up kind has only one fight, and so no variance, the made-up kinds are pooled.
    """
    kinds = [fight.opposition for fight in fights]
    if any(count == 1 and kind != OWN for kind, count in Counter(kinds).items()):
        kinds = [kind if kind == OWN else "made up" for kind in kinds]
    return [place if kind == OWN else kind for place, kind in enumerate(kinds)]


def mean_change(outcomes: Sequence[Outcome], variant: int, measure: str = GAIN) -> Finding:
    return mean_over(*columns(outcomes, variant, measure), kinds_of(outcome.fight for outcome in outcomes))


def dice_share(outcomes: Sequence[Outcome], variant: int, measure: str) -> float:
    """About how much of the variance of a mean change comes from the dice, and not from the choice of fights."""
    _, errors = columns(outcomes, variant, measure)
    whole = mean_change(outcomes, variant, measure).estimate.half_width / Z95
    return float(np.linalg.norm(errors) / len(errors) / whole) ** 2 if whole else 0.0


def retuned_under(outcomes: Sequence[Outcome], variant: int) -> list[Outcome]:
    """The fights that have `retuned_rounds` under a variant, or none if those are too few.

    The designer's scenarios are no sample, so on their own they count all together or not at all.
    """
    found = [outcome for outcome in outcomes if RETUNED_ROUNDS in outcome.new[variant].difference]
    least = 1 if all(outcome.fight.opposition == OWN for outcome in outcomes) else LEAST_RETUNED
    return found if len(found) >= least * len(outcomes) else []


def retuned_change(outcomes: Sequence[Outcome], variant: int) -> Finding | None:
    found = retuned_under(outcomes, variant)
    return mean_change(found, variant, RETUNED_ROUNDS) if found else None


def ratio_of_leads(outcomes: Sequence[Outcome], above: Sequence[Noisy], below: Sequence[Noisy]) -> Finding | None:
    """The mean of one difference in lead, over the mean of another. One made-up fight says nothing of the others."""
    if not outcomes or sum(outcome.fight.opposition != OWN for outcome in outcomes) == 1:
        return None
    return ratio_over(above, below, kinds_of(outcome.fight for outcome in outcomes))


def slopes(outcomes: Sequence[Outcome], variant: int) -> tuple[list[Noisy], list[Noisy]]:
    """What each fight's slope loses under a variant, and what is left. Swinginess is the ratio of their means."""
    left = [outcome.new[variant].slope for outcome in outcomes]
    return [outcome.old.slope - slope for outcome, slope in zip(outcomes, left, strict=True)], left


def swinginess(outcomes: Sequence[Outcome], variant: int) -> Finding | None:
    """How much larger an edge must now be to give the same odds."""
    before = [outcome for outcome in outcomes if outcome.old.in_doubt]
    both = [outcome for outcome in before if outcome.new[variant].in_doubt]
    if 2 * len(both) < len(before):
        return None
    return ratio_of_leads(both, *slopes(both, variant))


def idle_traits(played: Sequence[FightUnderRules]) -> list[str]:
    """The traits that someone has, and that fired in none of the fights."""
    names = dict.fromkeys(name for fight in played for name in fight.fired)
    return [name for name in names if not any(fight.fired.get(name) for fight in played)]


def never_fired(outcomes: Sequence[Outcome], variant: int) -> list[str]:
    before = idle_traits([outcome.old for outcome in outcomes])
    return [name for name in idle_traits([outcome.new[variant] for outcome in outcomes]) if name not in before]


@dataclass(frozen=True)
class BuildRegression:
    """A regression on each build's share of the party, which allows for the kind of opposition."""

    rows: list[int]  # the made-up fights, among all
    design: Floats
    alone: dict[str, Floats]  # for each build, the coefficients that stand for a party all of that build


def builds_in(fights: Sequence[TunedFight]) -> BuildRegression | None:
    """None if there is only one build, or the fights are too few to tell the builds apart."""
    rows = [row for row, fight in enumerate(fights) if fight.opposition != OWN]
    made_up = [fights[row] for row in rows]
    roles = list(dict.fromkeys(role for fight in made_up for role in fight.roles))
    if len(roles) < 2 or len(made_up) < FIGHTS_FOR_EACH_UNKNOWN * (len(roles) + len(set(kinds_of(made_up)))):
        return None
    shares = np.array([[fight.roles.get(role, 0) for role in roles] for fight in made_up])
    kinds = indicators(kinds_of(made_up))
    design = np.hstack([shares, (kinds - kinds.mean(axis=0))[:, 1:]])
    return BuildRegression(rows, design, dict(zip(roles, np.eye(design.shape[1]), strict=False)))

"""Every measure of the game under one set of rules, as a mean over the fights."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.questions.shared.harms import LARGE, WORSE
from yarps_sim.questions.shared.many_fights.means import (
    BuildRegression,
    builds_in,
    columns,
    kinds_of,
    mean_change,
    retuned_under,
    swinginess,
)
from yarps_sim.questions.shared.many_fights.measures import BUILD_SHIFT, RETUNED_ROUNDS, ROLE_GAP, SWINGINESS
from yarps_sim.questions.shared.many_fights.notes import against
from yarps_sim.questions.shared.many_fights.roles import Roles
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN
from yarps_sim.questions.shared.many_fights.versions import Outcome
from yarps_sim.results.figures import Figures
from yarps_sim.stats.estimates import Z95, Estimate, holm, z_for
from yarps_sim.stats.samples import chance_over, fitted, mean_over

OF_A_FIGHT = ("rounds", "party", "defeat", "unresolved", "any_down", "any_death", "wipe")
OF_A_CHANGE = (SWINGINESS, BUILD_SHIFT)  # these are 0 under the old rules
MEASURES = ("rounds", RETUNED_ROUNDS, *OF_A_FIGHT[1:], *OF_A_CHANGE, ROLE_GAP)
MAIN = ("rounds", "party", "any_down", "any_death")


@dataclass(frozen=True)
class Dissent:
    """Some fights in which a measure is shown to move the other way than in the rest, or to get far worse."""

    where: str  # as in "against bosses"
    measure: str
    difference: Estimate
    is_opposed: bool


@dataclass(frozen=True)
class Measured:
    result: dict[str, Estimate | None]  # None for what these fights cannot tell
    difference: dict[str, Estimate | None]  # from the old rules
    builds: dict[str, Estimate]  # each one's gain in wins, less the mean gain of the others
    dissent: list[Dissent]
    roles: Roles | None  # where they were tried


def _mean_rounds(outcomes: Sequence[Outcome], each: Sequence[Estimate]) -> Estimate:
    values, errors = np.array([(one.value, one.half_width / Z95) for one in each]).T
    mean = mean_over(values, errors, kinds_of(outcome.fight for outcome in outcomes)).estimate
    return Estimate(mean.value, max(mean.low, 0.0), mean.high)


def _levels(outcomes: Sequence[Outcome], played: Sequence[Figures]) -> dict[str, Estimate | None]:
    kinds = kinds_of(outcome.fight for outcome in outcomes)
    levels: dict[str, Estimate | None] = {"rounds": _mean_rounds(outcomes, [one.measure("rounds") for one in played])}
    for name in OF_A_FIGHT[1:]:
        levels[name] = chance_over(np.array([one.measure(name).value for one in played]), outcomes[0].runs, kinds)
    return levels


def retuned_rounds(outcome: Outcome, variant: int, usual_change: Estimate | None = None) -> Estimate | None:
    change = outcome.new[variant].difference.get(RETUNED_ROUNDS, usual_change)
    return change and outcome.old.tuned.measure("rounds").minus(change.scaled(-1))


def under_old_rules(outcomes: Sequence[Outcome], roles: Roles | None = None) -> Measured:
    nothing = Estimate.exact(0)
    result = _levels(outcomes, [outcome.old.tuned for outcome in outcomes]) | dict.fromkeys(OF_A_CHANGE, nothing)
    result |= {RETUNED_ROUNDS: result["rounds"], ROLE_GAP: roles.gap if roles else None}
    return Measured(result, dict.fromkeys(MEASURES, nothing), {}, [], roles)


def against_the_others(builds: BuildRegression) -> dict[str, Floats]:
    """For each build, the coefficients that give its gain less the mean gain of the others."""
    total, others = np.sum(list(builds.alone.values()), axis=0), len(builds.alone) - 1
    return {role: alone - (total - alone) / others for role, alone in builds.alone.items()}


def _build_gaps(outcomes: Sequence[Outcome], variant: int) -> dict[str, Estimate]:
    if not (builds := builds_in([outcome.fight for outcome in outcomes])):
        return {}
    gains = columns([outcomes[row] for row in builds.rows], variant, "gain")
    return {role: fitted(builds.design, *gains, gap).estimate for role, gap in against_the_others(builds).items()}


def largest_shift(gaps: Sequence[Estimate]) -> Estimate:
    """The largest gap, either way. Its lower end allows for its being picked from several; its upper end need not."""
    stretch = z_for(0.05 / len(gaps)) / Z95
    low = max(abs(gap.value) - stretch * gap.half_width for gap in gaps)
    high = max(abs(gap.value) + gap.half_width for gap in gaps)
    return Estimate(max(abs(gap.value) for gap in gaps), max(low, 0.0), high)


def _is_far_worse(name: str, here: Estimate, rest: float) -> bool:
    """A mean can keep a goal while one kind of fight turns deadly."""
    way = WORSE.get(name, 0)
    return min(way * here.low, way * here.high) >= max(way * rest, 0) + LARGE


def _dissent(outcomes: Sequence[Outcome], variant: int, measures: Sequence[str]) -> list[Dissent]:
    """Try each kind of opposition, and each of the designer's scenarios, with Holm's correction."""
    groups: dict[object, list[Outcome]] = {}
    for outcome in outcomes:
        fight = outcome.fight
        groups.setdefault(fight.number if fight.opposition == OWN else fight.opposition, []).append(outcome)
    found, p_values = [], []
    for key, members in groups.items() if len(groups) > 1 else ():
        fight = members[0].fight
        if fight.opposition != OWN and len(members) < 2:
            continue
        rest = [outcome for other, some in groups.items() if other != key for outcome in some]
        where = f"in {fight.written.title}" if fight.opposition == OWN else against(fight.opposition)
        for name in measures:
            here = mean_change(members, variant, name)
            elsewhere = float(columns(rest, variant, name)[0].mean())
            is_opposed = here.estimate.value * elsewhere < 0
            found.append(Dissent(where, name, here.estimate, is_opposed))
            p_values.append(here.p if is_opposed or _is_far_worse(name, here.estimate, elsewhere) else 1.0)
    return list(compress(found, holm(p_values)))


def under_variant(
    outcomes: Sequence[Outcome],
    variant: int,
    watched: Sequence[str],
    old_roles: Roles | None = None,
    roles: Roles | None = None,
) -> Measured:
    """`watched` are the measures in which to look for dissent, besides the main ones."""
    gaps, swing = _build_gaps(outcomes, variant), swinginess(outcomes, variant)
    result: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
    result[SWINGINESS] = swing.estimate if swing else None
    result[BUILD_SHIFT] = largest_shift(list(gaps.values())) if gaps else None
    difference = result | {name: mean_change(outcomes, variant, name).estimate for name in OF_A_FIGHT}
    result |= _levels(outcomes, [outcome.new[variant].tuned for outcome in outcomes])
    if retuned := retuned_under(outcomes, variant):
        usual = difference[RETUNED_ROUNDS] = mean_change(retuned, variant, RETUNED_ROUNDS).estimate
        # The old rules' level is a mean over every fight, so one that cannot be retuned stays, with the usual change.
        each = [retuned_rounds(outcome, variant, usual) for outcome in outcomes]
        result[RETUNED_ROUNDS] = _mean_rounds(outcomes, list(filter(None, each)))
    if old_roles and roles:
        result[ROLE_GAP], difference[ROLE_GAP] = roles.gap, roles.change_of_gap(old_roles)
    dissent = _dissent(outcomes, variant, [name for name in OF_A_FIGHT if name in MAIN or name in watched])
    return Measured(result, difference, gaps, dissent, roles)

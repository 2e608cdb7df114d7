"""Combine a variant's results in each fight into its effect on the whole game."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.questions.playtest.fights import OWN, TunedFight, lead
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.results.figures import Figures
from yarps_sim.stats.estimates import Z95, Estimate, differs, holm
from yarps_sim.stats.log_odds import rarest
from yarps_sim.stats.samples import Finding, fitted, indicators, mean_over, ratio_over

MEASURES = ("party", "unresolved", "any_down", "any_death", "rounds")
MOST_ONE_SIDED = 0.1  # of the fights; past this, a variant's worth is only a bound
FIGHTS_FOR_EACH_UNKNOWN = 3  # with fewer, the builds cannot be told apart
SLOPE_AT_EVEN = 1 / math.sqrt(2 * math.pi)  # wins for one standard deviation of lead


@dataclass(frozen=True)
class FightUnderRules:
    """One fight under one set of rules."""

    close: Figures
    uneven: Figures  # with an edge for one side
    difference: dict[str, Estimate]  # from the old rules, with `gain`, the change in the score
    fired: dict[str, bool]  # for each trait that anyone has, whether it fired in any run of the close fight
    differs: bool = False  # whether any run ended otherwise than under the old rules, or in another round

    @property
    def slope(self) -> float:
        """What the edge takes from the party's lead."""
        return lead(self.close) - lead(self.uneven)

    @property
    def in_doubt(self) -> bool:
        return _in_doubt(self.close) and _in_doubt(self.uneven)


@dataclass(frozen=True)
class Outcome:
    """All that was played of one fight."""

    fight: TunedFight
    old: FightUnderRules
    new: list[FightUnderRules]  # under each variant
    edge: int  # the notches from the close fight to the uneven one
    reinforced: Figures | None  # under the old rules, with one standard foe more
    warnings: list[list[str]]  # those that each variant brings


@dataclass(frozen=True)
class Subgroup:
    """A variant's effect on some of the fights, or on one build."""

    by: str  # "opposition", "power", "build" or "scenario"
    name: str
    fights: int
    gain: Estimate
    sign: int  # 0 unless it is significant after Holm's correction


@dataclass(frozen=True)
class Effect:
    name: str
    changed: int  # how many of the fights it touches
    gain: Estimate  # in the party's wins, with half of the unresolved
    difference: dict[str, Estimate]
    worth: Estimate | None  # in standard foes; with an infinite end where it is a bound
    swinginess: Estimate | None  # as a share of what it was
    shown: tuple[str, ...]  # the figures above that are significant after Holm's correction
    parts: list[Subgroup]
    stand_out: dict[str, int]  # the builds that fare better (1) or worse (-1) than most
    against_the_rest: list[str]  # the fights in which it is shown to do the opposite
    repriced: bool
    never_fired: list[str]  # the traits that it brings in or stops, and that fired in no fight
    is_idle: bool  # no run of any fight ended otherwise

    def figure(self, name: str) -> Estimate | None:
        return {"gain": self.gain, "swinginess": self.swinginess, **self.difference}[name]

    @property
    def sign(self) -> int:
        return self.gain.sign if "gain" in self.shown else 0

    @property
    def opposite(self) -> list[Subgroup]:
        return [part for part in self.parts if part.sign and part.sign == -self.sign]


def _in_doubt(figures: Figures) -> bool:
    return rarest(figures.runs) <= score(figures) <= 1 - rarest(figures.runs)


def _columns(outcomes: Sequence[Outcome], variant: int, measure: str) -> tuple[Floats, Floats]:
    """Each fight's difference, and its standard error."""
    found = [outcome.new[variant].difference[measure] for outcome in outcomes]
    return np.array([gap.value for gap in found]), np.array([gap.half_width / Z95 for gap in found])


def _kinds(outcomes: Sequence[Outcome]) -> list[str]:
    """Each fight's stratum. If a made-up kind has only one fight, and so no variance, the made-up kinds are pooled."""
    kinds = [outcome.fight.opposition for outcome in outcomes]
    if any(count == 1 and kind != OWN for kind, count in Counter(kinds).items()):
        return [kind if kind == OWN else "made up" for kind in kinds]
    return kinds


def _mean(outcomes: Sequence[Outcome], variant: int, measure: str = "gain") -> Finding:
    return mean_over(*_columns(outcomes, variant, measure), _kinds(outcomes))


def _ratio(
    outcomes: Sequence[Outcome], variant: int, above: Callable[[Outcome], float], below: Callable[[Outcome], float]
) -> Finding | None:
    """The mean of one difference in lead, over the mean of another."""
    if not outcomes:
        return None
    errors = _columns(outcomes, variant, "gain")[1] / SLOPE_AT_EVEN
    return ratio_over(np.array([*map(above, outcomes)]), np.array([*map(below, outcomes)]), errors, _kinds(outcomes))


def _worth(outcomes: Sequence[Outcome], variant: int) -> Estimate | None:
    """What the variant adds to the party's lead, over what one more standard foe takes from it."""
    close = [outcome for outcome in outcomes if outcome.fight.is_close]
    measured = [outcome for outcome in close if outcome.reinforced and _in_doubt(outcome.reinforced)]
    found = _ratio(
        measured,
        variant,
        lambda outcome: lead(outcome.new[variant].close) - lead(outcome.old.close),
        lambda outcome: lead(outcome.old.close) - lead(outcome.reinforced or outcome.old.close),
    )
    if not found:
        return None
    played = [outcome.new[variant].close for outcome in measured]
    settled = [score(figures) > 0.5 for figures in played if not _in_doubt(figures)]  # True where the party wins
    won, lost = (settled.count(side) > MOST_ONE_SIDED * len(measured) for side in (True, False))
    if won and lost:
        return None
    worth = found.estimate
    return replace(worth, low=-math.inf if lost else worth.low, high=math.inf if won else worth.high)


def _swinginess(outcomes: Sequence[Outcome], variant: int) -> Finding | None:
    """How much larger an edge must now be to give the same odds."""
    before = [outcome for outcome in outcomes if outcome.old.in_doubt]
    both = [outcome for outcome in before if outcome.new[variant].in_doubt]
    if 2 * len(both) < len(before):
        return None
    return _ratio(
        both,
        variant,
        lambda outcome: (outcome.old.slope - outcome.new[variant].slope) * np.sign(outcome.edge),
        lambda outcome: outcome.new[variant].slope * np.sign(outcome.edge),
    )


def _builds(outcomes: Sequence[Outcome], variant: int) -> tuple[dict[str, Finding], dict[str, int]]:
    """Regress the gain on each build's share of the party. Also name the builds that differ from the median one."""
    made_up = [outcome for outcome in outcomes if outcome.fight.opposition != OWN]
    roles = list(dict.fromkeys(role for outcome in made_up for role in outcome.fight.roles))
    if len(roles) < 2 or len(made_up) < FIGHTS_FOR_EACH_UNKNOWN * (len(roles) + len(set(_kinds(made_up)))):
        return {}, {}
    shares = np.array([[outcome.fight.roles.get(role, 0) for role in roles] for outcome in made_up])
    kinds = indicators(_kinds(made_up))
    design = np.hstack([shares, (kinds - kinds.mean(axis=0))[:, 1:]])
    alone, columns = dict(zip(roles, np.eye(design.shape[1]), strict=False)), _columns(made_up, variant, "gain")
    gains = {role: fitted(design, *columns, alone[role]) for role in roles}
    ranked, stand_out = sorted(roles, key=lambda role: gains[role].estimate.value), {}
    for sign, order in ((1, ranked[::-1]), (-1, ranked)):
        gap = fitted(design, *columns, alone[order[0]] - alone[order[len(roles) // 2]])
        if gap.p * math.comb(len(roles), 2) < 0.05:  # the two were picked from every pair
            stand_out[order[0]] = sign
    return gains, stand_out


def _parts(outcomes: Sequence[Outcome], variant: int, builds: dict[str, Finding]) -> list[Subgroup]:
    groups: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(("opposition", outcome.fight.opposition), []).append(outcome)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.fight.points or 0):
        if outcome.fight.points is not None:
            groups.setdefault(("power", f"{outcome.fight.points} points"), []).append(outcome)
    found = [
        (by, name, len(members), _mean(members, variant))
        for (by, name), members in groups.items()
        if 1 < len(members) < len(outcomes)
    ]
    for role, gain in builds.items():
        found.append(("build", role, sum(role in outcome.fight.roles for outcome in outcomes), gain))
    for outcome in groups.get(("opposition", OWN), []):
        found.append(("scenario", outcome.fight.written.title, 1, _mean([outcome], variant)))
    sure = holm([gain.p for *_, gain in found])
    return [
        Subgroup(by, name, fights, gain.estimate, gain.estimate.sign if shown else 0)
        for (by, name, fights, gain), shown in zip(found, sure, strict=True)
    ]


def _fights_against(outcomes: Sequence[Outcome], variant: int, sign: int) -> list[str]:
    """The made-up fights in which a variant is shown to go against `sign`. The user's scenarios are subgroups."""
    outcomes = [outcome for outcome in outcomes if outcome.fight.opposition != OWN]
    gains = [outcome.new[variant].difference["gain"] for outcome in outcomes]
    sure = holm([differs(gain) for gain in gains])
    opposed = [i for i, gain in enumerate(gains) if sure[i] and sign and gain.sign == -sign]
    return [outcomes[i].fight.written.title for i in sorted(opposed, key=lambda i: -abs(gains[i].value))]


def _shown(findings: Sequence[dict[str, Finding | None]]) -> list[tuple[int, str]]:
    """The variants and measures that are significant after Holm's correction. The gains are corrected separately."""
    sure: list[tuple[int, str]] = []
    for family in (("gain",), (*MEASURES, "swinginess")):
        tests = {(v, name): test.p for v, found in enumerate(findings) for name in family if (test := found[name])}
        sure += compress(tests, holm(list(tests.values())))
    return sure


def idle_traits(played: Sequence[FightUnderRules]) -> list[str]:
    """The traits that someone has, and that fired in none of the fights."""
    names = dict.fromkeys(name for fight in played for name in fight.fired)
    return [name for name in names if not any(fight.fired.get(name) for fight in played)]


def _never_fired(outcomes: Sequence[Outcome], variant: int) -> list[str]:
    before = idle_traits([outcome.old for outcome in outcomes])
    return [name for name in idle_traits([outcome.new[variant] for outcome in outcomes]) if name not in before]


def effects(outcomes: Sequence[Outcome], names: Sequence[str], repriced: Sequence[bool]) -> list[Effect]:
    findings = [
        {**{name: _mean(outcomes, v, name) for name in ("gain", *MEASURES)}, "swinginess": _swinginess(outcomes, v)}
        for v in range(len(names))
    ]
    sure = _shown(findings)
    each = []
    for variant, found in enumerate(findings):
        figures = {name: finding.estimate for name, finding in found.items() if finding}
        builds, stand_out = _builds(outcomes, variant)
        effect = Effect(
            name=names[variant],
            changed=sum(outcome.new[variant] is not outcome.old for outcome in outcomes),
            gain=figures["gain"],
            difference={name: figures[name] for name in MEASURES},
            worth=_worth(outcomes, variant),
            swinginess=figures.get("swinginess"),
            shown=tuple(name for v, name in sure if v == variant),
            parts=_parts(outcomes, variant, builds),
            stand_out=stand_out,
            against_the_rest=[],
            repriced=repriced[variant],
            never_fired=_never_fired(outcomes, variant),
            is_idle=not any(outcome.new[variant].differs for outcome in outcomes),
        )
        each.append(replace(effect, against_the_rest=_fights_against(outcomes, variant, effect.sign)))
    return each

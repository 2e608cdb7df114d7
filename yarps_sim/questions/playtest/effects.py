"""Combine a variant's results in each fight into its effect on the whole game."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from yarps_sim.questions.shared.many_fights.means import (
    builds_in,
    columns,
    mean_change,
    never_fired,
    ratio_of_leads,
    retuned_change,
    swinginess,
)
from yarps_sim.questions.shared.many_fights.measures import GAIN, RETUNED_ROUNDS, ROLE_GAP, SWINGINESS
from yarps_sim.questions.shared.many_fights.roles import Roles
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN
from yarps_sim.questions.shared.many_fights.versions import Outcome, in_doubt
from yarps_sim.questions.shared.whole_game import score
from yarps_sim.stats.estimates import Estimate, differs, holm
from yarps_sim.stats.samples import Finding, fitted

MEASURES = ("party", "unresolved", "any_down", "any_death", "rounds")
DIFFERENCES = (*MEASURES, RETUNED_ROUNDS, ROLE_GAP)
MOST_ONE_SIDED = 0.1  # of the fights; past this, a variant's worth is only a bound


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
    difference: dict[str, Estimate]  # without those that these fights cannot tell
    worth: Estimate | None  # in standard foes; with an infinite end where it is a bound
    swinginess: Estimate | None  # as a share of what it was
    shown: tuple[str, ...]  # the figures above that are significant after Holm's correction
    parts: list[Subgroup]
    stand_out: dict[str, int]  # the builds that fare better (1) or worse (-1) than most
    against_the_rest: list[str]  # the fights in which it is shown to do the opposite
    repriced: bool
    is_a_rule: bool  # it changes nothing but rules and traits
    never_fired: list[str]  # the traits that it brings in or stops, and that fired in no fight
    is_idle: bool  # no run of any fight ended otherwise
    roles: Roles | None

    def figure(self, name: str) -> Estimate | None:
        return {GAIN: self.gain, "worth": self.worth, SWINGINESS: self.swinginess, **self.difference}.get(name)

    @property
    def sign(self) -> int:
        return self.gain.sign if "gain" in self.shown else 0

    @property
    def opposite(self) -> list[Subgroup]:
        return [part for part in self.parts if part.sign and part.sign == -self.sign]


def _worth(outcomes: Sequence[Outcome], variant: int) -> Estimate | None:
    """What the variant adds to the party's lead, over what one more standard foe takes from it."""
    tuned = [outcome for outcome in outcomes if outcome.fight.is_tuned]
    measured = [outcome for outcome in tuned if outcome.foe_is_worth]
    added = [outcome.new[variant].lead - outcome.old.lead for outcome in measured]
    found = ratio_of_leads(measured, added, [outcome.foe_is_worth for outcome in tuned if outcome.foe_is_worth])
    if not found:
        return None
    played = [outcome.new[variant].even for outcome in measured]
    settled = [score(figures) > 0.5 for figures in played if not in_doubt(figures)]  # True where the party wins
    won, lost = (settled.count(side) > MOST_ONE_SIDED * len(measured) for side in (True, False))
    if won and lost:
        return None
    worth = found.estimate
    return replace(worth, low=-math.inf if lost else worth.low, high=math.inf if won else worth.high)


def _builds(outcomes: Sequence[Outcome], variant: int) -> tuple[dict[str, Finding], dict[str, int]]:
    """Regress the gain on each build's share of the party. Also name the builds that differ from the median one."""
    if not (builds := builds_in([outcome.fight for outcome in outcomes])):
        return {}, {}
    design, alone, roles = builds.design, builds.alone, list(builds.alone)
    played = columns([outcomes[row] for row in builds.rows], variant, "gain")
    gains = {role: fitted(design, *played, alone[role]) for role in roles}
    ranked, stand_out = sorted(roles, key=lambda role: gains[role].estimate.value), {}
    for sign, order in ((1, ranked[::-1]), (-1, ranked)):
        gap = fitted(design, *played, alone[order[0]] - alone[order[len(roles) // 2]])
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
        (by, name, len(members), mean_change(members, variant))
        for (by, name), members in groups.items()
        if 1 < len(members) < len(outcomes)
    ]
    for role, gain in builds.items():
        found.append(("build", role, sum(role in outcome.fight.roles for outcome in outcomes), gain))
    for outcome in groups.get(("opposition", OWN), []):
        found.append(("scenario", outcome.fight.written.title, 1, mean_change([outcome], variant)))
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
    for family in ((GAIN,), (*DIFFERENCES, SWINGINESS)):
        tests = {(v, name): test.p for v, found in enumerate(findings) for name in family if (test := found[name])}
        sure += compress(tests, holm(list(tests.values())))
    return sure


def _change_of_gap(old: Roles | None, new: Roles | None) -> Finding | None:
    if not (old and new):
        return None
    change = new.change_of_gap(old)
    return Finding(change, differs(change))


def effects(
    outcomes: Sequence[Outcome], names: Sequence[str], old_roles: Roles | None, new_roles: Sequence[Roles | None]
) -> list[Effect]:
    findings = [
        {
            **{name: mean_change(outcomes, v, name) for name in (GAIN, *MEASURES)},
            RETUNED_ROUNDS: retuned_change(outcomes, v),
            ROLE_GAP: _change_of_gap(old_roles, new_roles[v]),
            SWINGINESS: swinginess(outcomes, v),
        }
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
            difference={name: figures[name] for name in DIFFERENCES if name in figures},
            worth=_worth(outcomes, variant),
            swinginess=figures.get("swinginess"),
            shown=tuple(name for v, name in sure if v == variant),
            parts=_parts(outcomes, variant, builds),
            stand_out=stand_out,
            against_the_rest=[],
            repriced=any(outcome.repriced[variant] for outcome in outcomes),
            is_a_rule=all(outcome.are_rules[variant] for outcome in outcomes),
            never_fired=never_fired(outcomes, variant),
            is_idle=not any(outcome.new[variant].differs for outcome in outcomes),
            roles=new_roles[variant],
        )
        each.append(replace(effect, against_the_rest=_fights_against(outcomes, variant, effect.sign)))
    return each

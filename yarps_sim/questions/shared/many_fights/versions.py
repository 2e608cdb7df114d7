"""Playing each fight under the old rules and under each variant, on the same dice."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from statistics import NormalDist

from yarps_sim.questions.shared.harms import is_a_rule
from yarps_sim.questions.shared.many_fights.danger import lead
from yarps_sim.questions.shared.many_fights.fights import (
    AS_WRITTEN,
    OWN,
    FoeStrength,
    TunedFight,
    by_opposition,
    is_of_the_rules,
)
from yarps_sim.questions.shared.variants import Change, applied, new_warnings
from yarps_sim.questions.shared.whole_game import first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95, Estimate
from yarps_sim.stats.log_odds import averaged, rarest
from yarps_sim.stats.noise import Noisy, split_error


class Extra(Flag):
    """What else to find out about each fight. Each takes time."""

    NOTHING = 0
    SWINGINESS = auto()
    WORTH = auto()  # which needs the even fight of `SWINGINESS`
    WARNINGS = auto()
    AS_WRITTEN = auto()  # each of the designer's scenarios under the old rules, before it was tuned


def in_doubt(figures: Figures) -> bool:
    return rarest(figures.runs) <= score(figures) <= 1 - rarest(figures.runs)


def _differences(one: Sample, baseline: Sample) -> dict[str, Estimate]:
    found = one.differences(baseline)
    return {**found, "gain": averaged([found["party"], found["foes"].scaled(-1)])}


def _lead_beside(one: Sample, baseline: Sample, dice: object) -> Noisy:
    """The party's lead with its error, part of which it shares with all that are paired with the same baseline."""

    def error_of_the_score(lead: float) -> float:
        chance = NormalDist().cdf(lead)
        return math.sqrt(chance * (1 - chance) / (one.runs or math.inf))

    ahead = lead(one.figures())
    error = error_of_the_score(ahead)
    noise = {dice: error}
    if one.schedule != baseline.schedule:
        of_the_gain = _differences(one, baseline)["gain"].half_width / Z95
        shared, own = split_error(error, error_of_the_score(lead(baseline.figures())), of_the_gain)
        noise = {dice: shared, object(): own}
    return Noisy(ahead, {source: part / NormalDist().pdf(ahead) for source, part in noise.items()})


@dataclass(frozen=True)
class FightUnderRules:
    """One fight under one set of rules. Without `Extra.SWINGINESS`, `even` and `uneven` are just `tuned`."""

    tuned: Figures
    even: Figures  # turned up until it is about even, unless it is so already
    uneven: Figures  # the even fight, with an edge for one side
    lead: Noisy  # the party's, in the even fight
    slope: Noisy  # what the edge adds to the lead of the side that gets it
    difference: dict[str, Estimate]  # from the old rules, with `gain`, the change in the score
    fired: dict[str, bool]  # for each trait that anyone has, whether it fired in any run of the tuned fight
    differs: bool = False  # whether any run ended otherwise than under the old rules, or in another round

    @property
    def in_doubt(self) -> bool:
        return in_doubt(self.even) and in_doubt(self.uneven)


@dataclass(frozen=True)
class Outcome:
    """All that was played of one fight."""

    fight: TunedFight
    old: FightUnderRules
    new: list[FightUnderRules]  # under each variant; `old` itself where the variant does not touch this fight
    foe_is_worth: Noisy | None  # what one more standard foe takes from the old lead; None if he settles the fight
    as_written: Figures | None
    warnings: list[list[str]]  # those that each variant brings
    repriced: list[bool]  # for each variant, whether the heroes now cost other points
    are_rules: list[bool]  # for each variant, whether it changes nothing but rules and traits


def _reinforced(scenario: Scenario) -> Scenario | None:
    """The scenario with one more standard foe. None for a duel, which that would decide, and for a series."""
    foe = scenario.game.maker.standard_foe
    if not foe or scenario.is_series or head_count(scenario.party) < 2:
        return None
    name, entry = foe
    return scenario.overlay({"title": scenario.title, "foes": {f"One more {name}": entry}})


def _points(scenario: Scenario) -> list[int]:
    return [group.sheet.points for group in scenario.party]


class _Versions:
    """One fight laid out for playing."""

    def __init__(self, fight: TunedFight, changes: Sequence[Change], seed: int, runs: int, extra: Extra) -> None:
        self.fight, self.seed, self.first = fight, seed, first_fight(fight.number, runs)
        even, uneven = fight.even_pair if Extra.SWINGINESS in extra else (fight.setting, fight.setting)
        self.settings = fight.setting, even, uneven
        scenarios = {setting: fight.under(setting, changes) for setting in dict.fromkeys(self.settings)}
        old, *new = scenarios[fight.setting]
        self.repriced = [_points(version) != _points(old) for version in new]
        self.are_rules = [
            is_of_the_rules(change) or is_a_rule(fight.written, applied(fight.written, change)) for change in changes
        ]
        self.warnings = new_warnings(old, new) if Extra.WARNINGS in extra else [[] for _ in new]
        # At each setting the old rules come first, and the sampler pairs the rest with them.
        self.at: dict[FoeStrength, list[Sample]] = {setting: [] for setting in scenarios}
        for setting, versions in scenarios.items():
            for version in versions:
                self._place(version, setting)
        reinforced = _reinforced(scenarios[even][0]) if Extra.WORTH in extra else None
        self.reinforced = self._place(reinforced, even) if reinforced else None
        is_wanted = Extra.AS_WRITTEN in extra and fight.opposition == OWN
        self.as_written = self._place(fight.at(AS_WRITTEN), fight.setting) if is_wanted else None

    def _place(self, scenario: Scenario, setting: FoeStrength) -> Sample:
        self.at[setting].append(Sample(scenario.schedule, self.seed, self.first))
        return self.at[setting][-1]

    def _lead(self, one: Sample, setting: FoeStrength) -> Noisy:
        return _lead_beside(one, self.at[setting][0], setting)

    def _played(self, version: int) -> FightUnderRules:
        as_tuned, when_even, with_edge = self.settings
        tuned, even, uneven = (self.at[setting][version] for setting in self.settings)
        names = (name for combat in tuned.schedule for name in combat.traits)
        fired = {name: any(tally["fired", name] for tally in tuned.tallies) for name in names}
        ahead = self._lead(even, when_even)
        slope = (ahead - self._lead(uneven, with_edge)) * (1 if with_edge.notches > when_even.notches else -1)
        found, differs = _differences(tuned, self.at[as_tuned][0]), any(tuned.changes.values())
        return FightUnderRules(tuned.figures(), even.figures(), uneven.figures(), ahead, slope, found, fired, differs)

    def outcome(self) -> Outcome:
        old, tuned = self._played(0), self.at[self.settings[0]]
        variants = range(1, 1 + len(self.warnings))
        new = [old if tuned[version].schedule == tuned[0].schedule else self._played(version) for version in variants]
        foe_is_worth = None
        if self.reinforced and in_doubt(self.reinforced.figures()):
            foe_is_worth = old.lead - self._lead(self.reinforced, self.settings[1])
        as_written = self.as_written.figures() if self.as_written else None
        return Outcome(self.fight, old, new, foe_is_worth, as_written, self.warnings, self.repriced, self.are_rules)


def play(
    work: Work,
    fights: Sequence[TunedFight],
    changes: Sequence[Change],
    runs: int,
    extra: Extra,
    doing: str = "Fighting",
) -> list[Outcome]:
    """Play each fight under each change. The next fights are laid out while the workers play the last."""
    waiting: deque[_Versions | None] = deque()  # a fight waits behind its last comparison

    def laid_out() -> Iterator[list[Sample]]:
        for fight in by_opposition(fights):
            versions = _Versions(fight, changes, work.seed, runs, extra)
            waiting.extend([*[None] * (len(versions.at) - 1), versions])
            yield from versions.at.values()

    settings = sum(len({fight.setting, *(fight.even_pair if Extra.SWINGINESS in extra else ())}) for fight in fights)
    with work.sampling(runs):
        played = sample(work, laid_out(), runs, solve_within=0, schedules=settings * (1 + len(changes)), doing=doing)
        outcomes = {done.fight.number: done.outcome() for _ in played if (done := waiting.popleft())}
    return [outcomes[fight.number] for fight in fights]


def joined(first: Sequence[Outcome], second: Sequence[Outcome]) -> list[Outcome]:
    """The variants of two plays of the same fights on the same dice, as if they had been played at once."""
    return [
        replace(
            one,
            new=one.new + two.new,
            warnings=one.warnings + two.warnings,
            repriced=one.repriced + two.repriced,
            are_rules=one.are_rules + two.are_rules,
        )
        for one, two in zip(first, second, strict=True)
    ]

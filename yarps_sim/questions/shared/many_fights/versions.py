"""Playing each fight under the old rules and under each variant, on the same dice."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from statistics import NormalDist
from typing import Any

from yarps_sim.games.api.maker import DAY
from yarps_sim.questions.shared.harms import is_a_rule
from yarps_sim.questions.shared.many_fights.danger import lead
from yarps_sim.questions.shared.many_fights.measures import GAIN
from yarps_sim.questions.shared.many_fights.tuned_fight import (
    OWN,
    FoeStrength,
    TunedFight,
    by_opposition,
    held,
    is_of_the_rules,
)
from yarps_sim.questions.shared.variants import Change, new_warnings
from yarps_sim.questions.shared.whole_game import first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import played
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95, Estimate
from yarps_sim.stats.log_odds import around, averaged, rarest
from yarps_sim.stats.noise import Noisy, split_error


class Extra(Flag):
    """What else to find out about each fight. Each takes time."""

    NOTHING = 0
    SWINGINESS = auto()
    WORTH = auto()  # which needs the even fight of `SWINGINESS`
    WARNINGS = auto()
    AS_WRITTEN = auto()  # each of the designer's scenarios under the old rules, before it was tuned
    OWN_PLANS = auto()  # under every change. Otherwise only a change to the party has one, and the rest hold the old


class DayFigures(Figures):
    """A made-up day counts as one fight, so its rounds are those of its average fight."""

    def __init__(self, runner: Runner[Any]) -> None:
        whole, *fights = runner.sample.tallies
        super().__init__(whole, runner.runs, {})
        self.fights_a_day: float = sum(tally["runs",] for tally in fights) / whole["runs",]

    def measure(self, name: str, z: float | None = None) -> Estimate:
        figure = super().measure(name, z)
        return figure.scaled(1 / self.fights_a_day) if name == "rounds" else figure


def counted_in(fight: TunedFight, runner: Runner[Any]) -> Figures:
    return DayFigures(runner) if fight.opposition == DAY else runner.figures()


def lap_of(work: Work, fight: TunedFight, versions: Iterable[Scenario], runs: int) -> Lap:
    """Some versions of a fight, on its own dice. Only their schedules are kept, which take far less room."""
    return Lap([Runner(one.schedule) for one in versions], work.seed, runs, first_fight(fight.number, runs))


def in_doubt(figures: Figures) -> bool:
    return rarest(figures.runs) <= score(figures) <= 1 - rarest(figures.runs)


def _differences(fight: TunedFight, one: Runner[Any], old: Runner[Any]) -> dict[str, Estimate]:
    found = one.sample.differences(old.sample)
    if fight.opposition == DAY:
        before, after = DayFigures(old), DayFigures(one)
        longer = after.measure("rounds").value - before.measure("rounds").value
        found["rounds"] = around(longer, found["rounds"].half_width / after.fights_a_day)
    return {**found, GAIN: averaged([found["party"], found["foes"].scaled(-1)])}


def _lead_beside(fight: TunedFight, one: Runner[Any], old: Runner[Any], dice: object) -> Noisy:
    """The party's lead with its error, part of which it shares with all that are paired with the same baseline."""

    def error_of_the_score(lead: float) -> float:
        chance = NormalDist().cdf(lead)
        return math.sqrt(chance * (1 - chance) / (one.runs or math.inf))

    ahead = lead(one.figures())
    error = error_of_the_score(ahead)
    noise = {dice: error}
    if one.schedule != old.schedule:
        of_the_gain = _differences(fight, one, old)[GAIN].half_width / Z95
        shared, own = split_error(error, error_of_the_score(lead(old.figures())), of_the_gain)
        noise = {dice: shared, object(): own}
    return Noisy(ahead, {source: part / NormalDist().pdf(ahead) for source, part in noise.items()})


@dataclass(frozen=True)
class FightUnderRules:
    """One fight under one set of rules. Without `Extra.SWINGINESS`, `even` and `uneven` are just `tuned`."""

    tuned: Figures
    even: Figures  # turned up until it is about even, unless it is so already
    uneven: Figures  # the even fight, with an edge for one side
    at: dict[FoeStrength, Figures]  # those three, by their settings
    lead: Noisy  # the party's, in the even fight
    slope: Noisy  # what the edge adds to the lead of the side that gets it
    difference: dict[str, Estimate]  # from the old rules, with `gain`, the change in the score
    plan: Plan  # the party's, at every setting
    fired: dict[str, bool]  # for each trait that anyone has, whether it fired in any run of the tuned fight
    differs: bool = False  # whether any run ended otherwise than under the old rules, or in another round

    @property
    def in_doubt(self) -> bool:
        return in_doubt(self.even) and in_doubt(self.uneven)


@dataclass(frozen=True)
class Outcome:
    """All that was played of one fight."""

    fight: TunedFight
    runs: int
    old: FightUnderRules
    new: list[FightUnderRules]  # under each variant; `old` itself where the variant does not touch this fight
    foe_is_worth: Noisy | None  # what one more standard foe takes from the old lead; None if he settles the fight
    as_written: Figures | None
    warnings: list[list[str]]  # those that each variant brings
    repriced: list[bool]  # for each variant, whether the heroes now cost other points
    are_rules: list[bool]  # for each variant, whether it changes nothing but rules and traits
    most_runs: int = 0  # where some variant's differences were measured again, with more


def _reinforced(scenario: Scenario) -> Scenario | None:
    """The scenario with one more standard foe. None for a duel, which that would decide, and for a series."""
    foe = scenario.game.maker.standard_foe
    if not foe or scenario.is_series or head_count(scenario.party) < 2:
        return None
    name, entry = foe
    return scenario.overlay({"title": scenario.title, "foes": {f"One more {name}": entry}})


def _points(scenario: Scenario) -> list[int]:
    return [group.sheet.points for group in scenario.party]


def _settings(fight: TunedFight, extra: Extra) -> list[FoeStrength]:
    """Those of the tuned fight, the even one and the uneven one."""
    return [fight.setting, *fight.even_pair] if Extra.SWINGINESS in extra else [fight.setting] * 3


def _plans(work: Work, fights: Sequence[TunedFight], changes: Sequence[Change], extra: Extra) -> list[list[Plan]]:
    """For each fight, the party's plan under the old rules and under each change."""
    afresh: dict[tuple[int, int], Scenario] = {}
    for fight in fights:
        for number, change in enumerate(changes):
            if Extra.OWN_PLANS in extra or _changes_the_party(fight, change):
                afresh[fight.number, number] = fight.under(fight.setting, [change])[1]
    found = dict(zip(afresh, (one.plan for one in planned(work, list(afresh.values()))), strict=True))
    return [
        [one.plan, *(found.get((one.number, number), one.plan) for number in range(len(changes)))] for one in fights
    ]


def _changes_the_party(fight: TunedFight, change: Change) -> bool:
    return not is_of_the_rules(change) and fight.changed(change).data["party"] != fight.written.data["party"]


class _Versions:
    """One fight laid out for playing: a lap at each setting, in which the old rules come first."""

    def __init__(
        self, work: Work, fight: TunedFight, changes: Sequence[Change], plans: list[Plan], runs: int, extra: Extra
    ) -> None:
        self.fight, self.plans, self.runs, self.settings = fight, plans, runs, _settings(fight, extra)
        tuned, even, _ = self.settings
        scenarios = {setting: fight.under(setting, changes) for setting in dict.fromkeys(self.settings)}
        old, *new = scenarios[tuned]
        self.repriced = [_points(version) != _points(old) for version in new]
        self.are_rules = [is_of_the_rules(one) or is_a_rule(fight.written, fight.changed(one)) for one in changes]
        self.warnings = new_warnings(old, new) if Extra.WARNINGS in extra else [[] for _ in new]
        reinforced = _reinforced(scenarios[even][0]) if Extra.WORTH in extra else None
        scenarios = {setting: list(map(held, versions, plans)) for setting, versions in scenarios.items()}
        self.reinforced = self.as_written = None  # each one's place in its lap
        if reinforced:
            self.reinforced = len(scenarios[even])
            scenarios[even].append(held(reinforced, fight.plan))
        if Extra.AS_WRITTEN in extra and fight.opposition == OWN:
            self.as_written = len(scenarios[tuned])
            scenarios[tuned] += planned(work, [fight.written])  # which tuning has found already
        self.laps = {setting: lap_of(work, fight, versions, runs) for setting, versions in scenarios.items()}

    def _lead(self, version: int, setting: FoeStrength) -> Noisy:
        runners = self.laps[setting].runners
        return _lead_beside(self.fight, runners[version], runners[0], setting)

    def _played(self, version: int) -> FightUnderRules:
        tuned, even, uneven = self.settings
        at = {setting: counted_in(self.fight, lap.runners[version]) for setting, lap in self.laps.items()}
        old, one = self.laps[tuned].runners[0], self.laps[tuned].runners[version]
        names = (name for combat in one.schedule for name in combat.traits)
        fired = {name: any(tally["fired", name] for tally in one.sample.tallies) for name in names}
        ahead = self._lead(version, even)
        slope = (ahead - self._lead(version, uneven)) * (1 if uneven > even else -1)
        plan = self.plans[version]
        found, differs = _differences(self.fight, one, old), any(one.sample.changes.values())
        return FightUnderRules(at[tuned], at[even], at[uneven], at, ahead, slope, found, plan, fired, differs)

    def outcome(self) -> Outcome:
        old, (tuned, even, _) = self._played(0), (self.laps[setting].runners for setting in self.settings)
        variants = range(1, 1 + len(self.warnings))
        new = [old if tuned[version].schedule == tuned[0].schedule else self._played(version) for version in variants]
        foe_is_worth = None
        if self.reinforced and in_doubt(even[self.reinforced].figures()):
            foe_is_worth = old.lead - self._lead(self.reinforced, self.settings[1])
        as_written = tuned[self.as_written].figures() if self.as_written else None
        about_variants = self.warnings, self.repriced, self.are_rules
        return Outcome(self.fight, self.runs, old, new, foe_is_worth, as_written, *about_variants)


def play(
    work: Work,
    fights: Sequence[TunedFight],
    changes: Sequence[Change],
    runs: int,
    extra: Extra,
    doing: str = "Fighting",
) -> list[Outcome]:
    """Play each fight under each change. The next fights are laid out while the workers play the last."""
    waiting: deque[_Versions | None] = deque()  # a fight waits behind its last lap
    in_order = by_opposition(fights)
    each_ones_plans = _plans(work, in_order, changes, extra)

    def laid_out() -> Iterator[Lap]:
        for fight, plans in zip(in_order, each_ones_plans, strict=True):
            versions = _Versions(work, fight, changes, plans, runs, extra)
            waiting.extend([*[None] * (len(versions.laps) - 1), versions])
            yield from versions.laps.values()

    count = sum(len(set(_settings(fight, extra))) for fight in fights) * (1 + len(changes))
    laps = played(work, laid_out(), count=count, solve_within=0, doing=doing)
    outcomes = {done.fight.number: done.outcome() for _ in laps if (done := waiting.popleft())}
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

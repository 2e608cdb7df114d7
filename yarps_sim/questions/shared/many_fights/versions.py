"""Playing each fight under the old rules and under each variant, on the same dice."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto

from yarps_sim.questions.shared.many_fights.danger import lead
from yarps_sim.questions.shared.many_fights.fights import Setting, TunedFight, by_opposition
from yarps_sim.questions.shared.variants import Change, new_warnings
from yarps_sim.questions.shared.whole_game import first_fight, score
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.sampler import Sample, sample
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.groups import head_count
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.log_odds import averaged, rarest


class Extra(Flag):
    """What else to find out about each fight. Each takes time."""

    NOTHING = 0
    SWINGINESS = auto()
    WORTH = auto()  # which needs the even fight of `SWINGINESS`
    WARNINGS = auto()


def in_doubt(figures: Figures) -> bool:
    return rarest(figures.runs) <= score(figures) <= 1 - rarest(figures.runs)


@dataclass(frozen=True)
class FightUnderRules:
    """One fight under one set of rules. Without `Extra.SWINGINESS`, `even` and `uneven` are just `tuned`."""

    tuned: Figures
    even: Figures  # turned up until it is about even, unless it is so already
    uneven: Figures  # the even fight, with an edge for one side
    difference: dict[str, Estimate]  # from the old rules, with `gain`, the change in the score
    fired: dict[str, bool]  # for each trait that anyone has, whether it fired in any run of the tuned fight
    differs: bool = False  # whether any run ended otherwise than under the old rules, or in another round

    @property
    def slope(self) -> float:
        """What the edge takes from the party's lead."""
        return lead(self.even) - lead(self.uneven)

    @property
    def in_doubt(self) -> bool:
        return in_doubt(self.even) and in_doubt(self.uneven)


@dataclass(frozen=True)
class Outcome:
    """All that was played of one fight."""

    fight: TunedFight
    old: FightUnderRules
    new: list[FightUnderRules]  # under each variant; `old` itself where the variant does not touch this fight
    edge: int  # the notches from the even fight to the uneven one
    reinforced: Figures | None  # the even fight under the old rules, with one standard foe more
    warnings: list[list[str]]  # those that each variant brings
    repriced: list[bool]  # for each variant, whether the heroes now cost other points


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
        self.settings, self.edge = (fight.setting, even, uneven), uneven.notches - even.notches
        scenarios = {setting: fight.under(setting, changes) for setting in dict.fromkeys(self.settings)}
        old, *new = scenarios[fight.setting]
        self.repriced = [_points(version) != _points(old) for version in new]
        self.warnings = new_warnings(old, new) if Extra.WARNINGS in extra else [[] for _ in new]
        # The first of all is the tuned fight under the old rules, with which the sampler pairs the rest.
        self.samples: list[Sample] = []
        self.at: dict[Setting, list[Sample]] = {key: list(map(self._place, some)) for key, some in scenarios.items()}
        reinforced = _reinforced(scenarios[even][0]) if Extra.WORTH in extra else None
        self.reinforced = self._place(reinforced) if reinforced else None

    def _place(self, scenario: Scenario) -> Sample:
        self.samples.append(Sample(scenario.plan, self.seed, self.first))
        return self.samples[-1]

    def _played(self, version: int) -> FightUnderRules:
        tuned, even, uneven = (self.at[setting][version] for setting in self.settings)
        names = (name for combat in tuned.plan for name in combat.traits)
        fired = {name: any(tally["fired", name] for tally in tuned.tallies) for name in names}
        found = tuned.differences(self.samples[0])
        found["gain"] = averaged([found["party"], found["foes"].scaled(-1)])
        differs = any(tuned.changes.values())
        return FightUnderRules(tuned.figures(), even.figures(), uneven.figures(), found, fired, differs)

    def outcome(self) -> Outcome:
        old, (before, *after) = self._played(0), self.at[self.settings[0]]
        new = [old if one.plan == before.plan else self._played(version) for version, one in enumerate(after, 1)]
        reinforced = self.reinforced.figures() if self.reinforced else None
        return Outcome(self.fight, old, new, self.edge, reinforced, self.warnings, self.repriced)


def play(
    work: Work,
    fights: Sequence[TunedFight],
    changes: Sequence[Change],
    runs: int,
    extra: Extra,
    doing: str = "Fighting",
) -> list[Outcome]:
    """Play each fight under each change. The next fights are laid out while the workers play the last."""
    waiting: deque[_Versions] = deque()

    def laid_out() -> Iterator[list[Sample]]:
        for fight in by_opposition(fights):
            waiting.append(_Versions(fight, changes, work.seed, runs, extra))
            yield waiting[-1].samples

    settings = sum(len({fight.setting, *(fight.even_pair if Extra.SWINGINESS in extra else ())}) for fight in fights)
    with work.sampling(runs):
        played = sample(work, laid_out(), runs, solve_within=0, plans=settings * (1 + len(changes)), doing=doing)
        outcomes = {outcome.fight.number: outcome for outcome in (waiting.popleft().outcome() for _ in played)}
    return [outcomes[fight.number] for fight in fights]


def joined(first: Sequence[Outcome], second: Sequence[Outcome]) -> list[Outcome]:
    """The variants of two plays of the same fights on the same dice, as if they had been played at once."""
    return [
        replace(one, new=one.new + two.new, warnings=one.warnings + two.warnings, repriced=one.repriced + two.repriced)
        for one, two in zip(first, second, strict=True)
    ]

"""Are the roles fair? One hero of each made-up party takes every role in turn, in one fight and on the same dice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, permutations
from random import Random
from typing import NamedTuple

import numpy as np

from yarps_sim.base.arrays import Floats
from yarps_sim.base.names import Table
from yarps_sim.games.api.maker import DUEL
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.questions.shared.many_fights.memory import recalled
from yarps_sim.questions.shared.many_fights.retuning import even_settings
from yarps_sim.questions.shared.many_fights.tuned_fight import OWN, TunedFight, held
from yarps_sim.questions.shared.many_fights.versions import Outcome, lap_of
from yarps_sim.questions.shared.variants import Change
from yarps_sim.questions.shared.whole_game import FEWEST_RUNS, score
from yarps_sim.results.marks import Marked
from yarps_sim.sampling.planning.planner import planned
from yarps_sim.sampling.playing import played
from yarps_sim.sampling.race import Lap
from yarps_sim.sampling.work import Work
from yarps_sim.scenarios.plans.plan import Plan
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.largest import change_of_largest, largest_mean
from yarps_sim.stats.samples import Finding, mean_over

HEROES = 3  # that are made up for each role in each fight, where the roles are what was asked about
RUNS_FOR_A_HERO = 1 / 4  # as a share of the fight's. Two heroes of one role differ far more than their dice do
MOST_UNEVEN = 1 / 4  # of the fights; if more cannot be made even under a variant, its roles are unknown
LEAST_LEAD = 0.01  # of the wins, that the side behind is taken to have


def _with_roles(fights: Sequence[TunedFight]) -> list[TunedFight]:
    """The fights in which roles are tried: those of made-up parties, at the levels that have two or more."""
    parties = [fight for fight in fights if fight.opposition not in (OWN, DUEL)]
    levels = [fight.points for fight in parties]
    return [fight for fight in parties if levels.count(fight.points) > 1 and len(fight.written.game.maker.roles) > 1]


class RoleGain(NamedTuple):
    name: str
    points: int
    gain: Estimate


@dataclass(frozen=True)
class Roles:
    """What each role adds to the party's wins in each fight, against the mean of the roles."""

    names: list[str]
    fights: Sequence[TunedFight]
    gains: Floats  # by fight and role

    @cached_property
    def levels(self) -> dict[int, list[int]]:
        """The rows of the fights at each number of points."""
        each = [fight.points or 0 for fight in self.fights]
        return {level: [row for row, points in enumerate(each) if points == level] for level in sorted(set(each))}

    @cached_property
    def oppositions(self) -> dict[str, list[int]]:
        each = [fight.opposition for fight in self.fights]
        rows = {name: [row for row, other in enumerate(each) if other == name] for name in dict.fromkeys(each)}
        return {name: some for name, some in rows.items() if len(some) > 1}

    def gain(self, role: str, rows: Sequence[int]) -> Finding:
        """Each fight has its own heroes and dice, so the spread between fights holds all the error."""
        values = self.gains[list(rows), self.names.index(role)]
        return mean_over(values, np.zeros(len(rows)), [None] * len(rows))

    @property
    def at_each_level(self) -> list[RoleGain]:
        levels = self.levels.items()
        return [
            RoleGain(role, points, self.gain(role, rows).estimate) for role in self.names for points, rows in levels
        ]

    def figures(self) -> Marked:
        return Marked([gain._asdict() for gain in self.at_each_level], "percentage points")

    @cached_property
    def _pairs(self) -> list[tuple[int, str, str]]:
        return [(level, *pair) for level in self.levels for pair in permutations(self.names, 2)]

    @cached_property
    def _gaps(self) -> Floats:
        """By fight and pair of roles at a level, how far the first is ahead. NaN in a fight at another level."""
        gaps = np.full((len(self.fights), len(self._pairs)), np.nan)
        for column, (level, first, second) in enumerate(self._pairs):
            gains = self.gains[self.levels[level]]
            gaps[self.levels[level], column] = gains[:, self.names.index(first)] - gains[:, self.names.index(second)]
        return gaps

    @property
    def widest(self) -> tuple[int, str, str]:
        """The level with the largest gap, the role that leads there and the one that trails."""
        return self._pairs[int(np.nanmean(self._gaps, axis=0).argmax())]

    @property
    def gap(self) -> Estimate:
        found = largest_mean(self._gaps)
        return Estimate(found.value, max(found.low, 0.0), min(found.high, 1.0))

    def change_of_gap(self, old: "Roles") -> Estimate:
        return change_of_largest(self._gaps, old._gaps)


def _as_if_even(scores: Floats) -> Floats:
    """Each role's gain from its heroes' scores, once the odds are shifted so that the fight is even on the whole.

    Otherwise a change would seem to narrow every gap, just by making the fights more one-sided.
    """
    scores = scores.clip(LEAST_LEAD, 1 - LEAST_LEAD)
    odds = scores / (1 - scores)
    odds /= np.exp(np.log(odds).mean())
    wins = (odds / (1 + odds)).mean(axis=1)
    return np.asarray(wins - wins.mean())


def _heroes(work: Work, fight: TunedFight, each: int) -> list[Table]:
    """So many of each role in turn. They are bought under the old rules."""
    rules, maker = fight.written.ruleset.rules, fight.written.game.maker
    assert fight.points is not None
    return [
        maker.hero(role, fight.points, rules, Random(f"{work.seed} {fight.number} {role} {number}"))
        for role in maker.roles
        for number in range(each)
    ]


def _changed_like_the_party(work: Work, fight: TunedFight, heroes: list[Table]) -> list[Table]:
    """With what `set` and `rules` say of every hero."""
    whole = fight.written.to_dict()
    return [work.load(whole | {"party": {"Hero": hero}}).hero("Hero").entry for hero in heroes]


def _plans(work: Work, fights: Sequence[TunedFight], heroes: Sequence[list[Table]]) -> list[list[Plan]]:
    """A plan for each party. Heroes who stand in one line, and alike in whether they cast, share the first one's."""

    def kind(sheet: Sheet) -> tuple[bool, bool]:
        return sheet.conduct.back, bool(sheet.conduct.special_attacks)

    kinds = [
        [kind(fight.written.ruleset.sheet(hero)) for hero in some] for fight, some in zip(fights, heroes, strict=True)
    ]
    afresh = {
        (fight.number, one): fight.with_heroes([some[each.index(one)]], fight.setting, {})[0]
        for fight, some, each in zip(fights, heroes, kinds, strict=True)
        for one in dict.fromkeys(each)
        if one != kind(fight.written.party[-1].sheet)
    }
    found = dict(zip(afresh, (one.plan for one in planned(work, list(afresh.values()))), strict=True))
    return [
        [found.get((fight.number, one), fight.plan) for one in each] for fight, each in zip(fights, kinds, strict=True)
    ]


def _gains(
    work: Work, outcomes: Sequence[Outcome], changes: Sequence[Change], versions: range, heroes: int
) -> list[list[list[float] | None]]:
    """Each role's gain, by version and by fight, or None where that cannot be made even. Version 0 is the old rules."""
    if not versions:
        return []
    fights = [outcome.fight for outcome in outcomes]
    entries = [_heroes(work, fight, heroes) for fight in fights]
    if "party" in work.for_all():
        entries = [_changed_like_the_party(work, fight, some) for fight, some in zip(fights, entries, strict=True)]
    # With one hero only a change is wanted, on which the plan that both versions hold has little bearing.
    plans = _plans(work, fights, entries) if heroes > 1 else [[fight.plan] * len(entries[0]) for fight in fights]
    each = [(one, [{}, *changes][v], [one.old, *one.new][v]) for one in outcomes for v in versions]
    settings = even_settings(work, each)

    def laps() -> Iterator[Lap]:
        for place, ((outcome, change, _), setting) in enumerate(zip(each, settings, strict=True)):
            row, runs = place // len(versions), max(FEWEST_RUNS, round(outcome.runs * RUNS_FOR_A_HERO))
            if setting:
                parties = outcome.fight.with_heroes(entries[row], setting, change)
                yield lap_of(work, outcome.fight, map(held, parties, plans[row]), runs)

    done = played(work, laps(), count=len(each) * len(entries[0]), solve_within=0, doing="Trying the roles")
    scores = iter([[score(runner.figures()) for runner in lap.runners] for lap in done])
    gains = [setting and _as_if_even(np.reshape(next(scores), (-1, heroes))).tolist() for setting in settings]
    return [gains[start :: len(versions)] for start in range(len(versions))]


def try_roles(
    work: Work, outcomes: Sequence[Outcome], changes: Sequence[Change], heroes: int
) -> tuple[Roles | None, list[Roles | None]]:
    """The roles under the old rules, and under each change. None where they cannot be told."""
    numbers = {fight.number for fight in _with_roles([outcome.fight for outcome in outcomes])}
    outcomes = sorted((one for one in outcomes if one.fight.number in numbers), key=lambda one: one.fight.opposition)
    if not outcomes:
        return None, [None] * len(changes)
    after: list[list[list[float] | None]] = []

    def under_old_rules() -> list[list[float] | None]:
        """The changes are played along with them, which is far quicker than afterwards."""
        before, *others = _gains(work, outcomes, changes, range(1 + len(changes)), heroes)
        after.extend(others)
        return before

    about = ["roles", heroes, work.for_all(), [(one.fight.identity, one.runs, list(one.old.at)) for one in outcomes]]
    before = recalled(work, outcomes[0].fight.written.ruleset, about, under_old_rules)
    after = after or _gains(work, outcomes, changes, range(1, 1 + len(changes)), heroes)
    # A fight that cannot be made even under the old rules is left out. Under a change, it is taken to be as it was.
    numbers = {one.number for one in _with_roles([one.fight for one in compress(outcomes, before)])}
    rows = [row for row, one in enumerate(outcomes) if one.fight.number in numbers]

    def roles(gains: Sequence[list[float] | None]) -> Roles | None:
        if not rows or sum(gains[row] is None for row in rows) > MOST_UNEVEN * len(rows):
            return None
        fights, known = [outcomes[row].fight for row in rows], [gains[row] or before[row] for row in rows]
        return Roles(list(fights[0].written.game.maker.roles), fights, np.array(known))

    return roles(before), list(map(roles, after))

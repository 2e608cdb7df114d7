"""The search for an encounter of each kind that keeps a goal.

Ratings say where to look first, and nothing more. More foes need not make a fight harder, so where that look fails,
other lineups are played whatever their ratings say. Lineups are screened under a plan that is held. One that seems to
keep the goal is then checked under its own plan, on fresh dice.
"""

import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.questions.shared.creatures.margins import crossing
from yarps_sim.questions.shared.goals import KEPT, shortfall
from yarps_sim.questions.shared.playing import judge, reported, result_of
from yarps_sim.questions.suggest.kinds import KINDS, Band, EncounterKind, Worths, bands, belong_together, load_of
from yarps_sim.questions.suggest.rating import Rater
from yarps_sim.questions.suggest.slot import Foes, Lineup
from yarps_sim.sampling.bracket import Bracket, bracket
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, Search, together
from yarps_sim.sampling.runners import Planning, Runner
from yarps_sim.sampling.work import looks

WANTED = 5
WAVES = (1, 2, 3)  # how many bands of a kind are tried side by side, in turn
MOST_TRIES = 3  # lineups of a band
NEAR = 1.6  # a load further than this many times from 1 is not worth a first look
SWEPT, SWEPT_AT_ONCE = 72, 24
FIRST_LOOK, GROWTH = 3000, 5  # of the runs. A look costs about as much as so many fights of each
DOING = "Trying encounters"
# What counts against a band or a lineup, in the units of `_distance`.
LUCK, REPEATED, LOPSIDED, SLIGHT_LEADER = 0.25, 0.3, 0.02, 1


@dataclass(frozen=True)
class Found:
    band: Band
    lineup: Lineup
    result: FightResult


def _distance(load: float, wanted: float = 1) -> float:
    return abs(math.log(load / wanted))


def _lopsidedness(lineup: Lineup) -> float:
    counts = [foes.count for foes in lineup if foes.count > 1] or [1]
    return LOPSIDED * max(counts) / min(counts)


def _head_counts(lineup: Lineup) -> dict[Creature, int]:
    return {foes.creature: foes.count for foes in lineup}


class EncounterFinder:
    def __init__(self, rater: Rater, runs: int, chance: Random) -> None:
        self.work, self.slot, self.star = rater.work, rater.slot, rater.pool.star
        self.rater, self.runs, self.chance = rater, runs, chance
        self.aim, self.goals = rater.aim, rater.aim.goals
        # A lineup that half of the check's runs cannot show to keep the goal is too near a limit to be worth more.
        self._screening = Race.choosing(self.work, looks(max(min(runs, FIRST_LOOK), runs // 2), GROWTH, FIRST_LOOK))
        self.worths: Worths = {}
        self.distances: dict[Band, float] = {}  # of each band's nearest load from the goal
        self.handicaps: dict[Band, float] = {}
        self.found: dict[EncounterKind, Found] = {}
        self.tried: dict[Lineup, Found] = {}  # with the results on the dice that choose
        self._hopeful: list[Found] = []  # that seem to keep the goal, and are yet to be checked
        self._failed: dict[EncounterKind, Found] = {}  # the last of each kind that failed its check
        self._in_use: set[Creature] = set()  # in the bands that have been tried
        self._seen: set[frozenset[Foes]] = set()

    def _use(self, worths: Worths) -> None:
        self.worths = dict(worths)
        every_band = (band for kind in KINDS for band in bands(kind, worths, self.star, self.chance))
        self.distances = {band: self._distance_of(band) for band in every_band}
        self.handicaps = {
            band: LUCK * self.chance.random() + SLIGHT_LEADER * band.has_slight_leader(worths)
            for band in self.distances
        }

    def _distance_of(self, band: Band) -> float:
        if len(band.roles) > 1:
            return _distance(band.nearest_load(self.worths))
        return min(_distance(load_of(lineup, self.worths)) for lineup in band.lineups)

    def _is_new(self, lineup: Lineup) -> bool:
        return frozenset(lineup) not in self._seen

    def _is_wanted(self, result: FightResult) -> bool:
        """A fight that nobody can win keeps many goals, but is no encounter to suggest unless it was asked for."""
        asked = self.goals.text.lower()
        return result.danger != "stalemate" or "stalemate" in asked or "unresolved" in asked

    def _reported(self, some: Collection[Found]) -> list[Found]:
        """The encounters again, each under its own plan, on dice that had no part in finding them."""
        results = reported(self.work, [self.slot.filled(one.lineup) for one in some], self.runs, DOING)
        return [replace(one, result=result) for one, result in zip(some, results, strict=True)]

    def _screen(self, candidates: Iterable[tuple[Band, Lineup]]) -> Search[None]:
        runners = []
        for band, lineup in candidates:
            if self._is_new(lineup):
                self._seen.add(frozenset(lineup))
                failed = self._failed.get(band.kind)
                leader = failed.result.scenario if failed else self.rater.leader or Planning.NONE
                with suppress(InputError):  # such as a party so large that there is no room for these
                    runners.append(Runner(self.slot.filled(lineup), (band, lineup), leader))
        statuses = yield from judge(self._screening, runners, self.goals)
        for runner, status in zip(runners, statuses, strict=True):
            one = self.tried[runner.value[1]] = Found(*runner.value, result_of(runner))
            if status == KEPT and self._is_wanted(one.result):
                self._hopeful.append(one)

    def _check(self) -> None:
        """Check the hopeful of each kind in turn, until one of them keeps the goal. All kinds are planned together."""
        hopeful, self._hopeful = self._hopeful, []
        while firsts := {one.band.kind: one for one in reversed(hopeful) if one.band.kind not in self.found}:
            hopeful = [one for one in hopeful if one is not firsts.get(one.band.kind)]
            for one in self._reported(firsts.values()):
                if self.goals.status(one.result) != KEPT:
                    self._failed[one.band.kind] = one
                elif all(_head_counts(one.lineup) != _head_counts(other.lineup) for other in self.found.values()):
                    self.found[one.band.kind] = one

    def _has_hope(self, kind: EncounterKind) -> bool:
        return any(one.band.kind is kind for one in self._hopeful)

    def _try_band(self, band: Band, failed: Found | None = None) -> Search[Bracket[Lineup]]:
        """Look for its counts, between a load that is too easy and one that is too hard. Start from any that failed."""
        lineups = [*filter(self._is_new, band.lineups), *([failed.lineup] if failed else [])]
        loads = {lineup: load_of(lineup, self.worths) for lineup in lineups}

        def margin_at(lineup: Lineup) -> Search[float | None]:
            if failed and lineup == failed.lineup:
                return self.aim.margin(failed.result)
            yield from self._screen([(band, lineup)])
            return self.aim.margin(self.tried[lineup].result) if lineup in self.tried else None

        def pick(so_far: Bracket[Lineup]) -> list[Lineup]:
            if self._has_hope(band.kind) or len(so_far.margins) >= MOST_TRIES:
                return []
            if failed and failed.lineup in so_far.open:
                return [failed.lineup]
            wanted = crossing(so_far, loads.__getitem__) if so_far.margins else 1
            return [min(so_far.open, key=lambda lineup: _distance(loads[lineup], wanted) + _lopsidedness(lineup))]

        return bracket(sorted(loads, key=loads.__getitem__), margin_at, pick)

    def _next_band(self, waiting: list[Band]) -> Band:
        """Take the most promising, preferring creatures that no other encounter has."""
        used = self._in_use - {self.star}

        def cost(band: Band) -> float:
            return self.distances[band] + self.handicaps[band] + REPEATED * len(used.intersection(band.creatures))

        waiting.remove(band := min(waiting, key=cost))
        self._in_use.update(band.creatures)
        return band

    def _attempts(self, kind: EncounterKind, waiting: list[Band]) -> Iterator[list[Search[Bracket[Lineup]]]]:
        """The searches to run side by side for a kind, in turn. A band that fails its check gets another try."""
        for wave in WAVES:
            before = self._failed.get(kind)
            yield [self._try_band(self._next_band(waiting)) for _ in waiting[:wave]]
            if (failed := self._failed.get(kind)) and failed is not before:
                yield [self._try_band(failed.band, failed)]

    def _look(self, themed: bool) -> None:
        """Try the bands whose ratings are near the goal: those that belong together, or else those that do not."""
        near = [
            band
            for band, distance in self.distances.items()
            if distance <= _distance(NEAR) and belong_together(band.creatures, self.star) == themed
        ]
        attempts = {kind: self._attempts(kind, [band for band in near if band.kind is kind]) for kind in KINDS}

        def find_one(kinds: deque[EncounterKind]) -> Search[None]:
            """Several of these searches share the kinds, and each takes the next until it has a hopeful encounter."""
            while kinds:
                kind = kinds.popleft()
                for searches in attempts[kind]:
                    yield from together(searches)
                    if self._has_hope(kind):
                        return

        while len(self.found) < WANTED:
            kinds = deque(kind for kind in KINDS if kind not in self.found)
            run(self.work, together(find_one(kinds) for _ in range(WANTED - len(self.found))), DOING)
            if not self._hopeful:
                return
            self._check()

    def _sweep(self) -> None:
        """Play further lineups of the missing kinds, without ruling any out by how the others went."""
        missing = [band for band in self.distances if band.kind not in self.found]
        missing.sort(key=lambda band: self.distances[band] + self.handicaps[band])
        alone = [band for band in missing if len(band.roles) == 1]
        mixed = [band for band in missing if len(band.roles) > 1][:SWEPT_AT_ONCE]
        queues = [
            sorted(
                ((band, lineup) for band in some for lineup in band.lineups if self._is_new(lineup)),
                key=lambda pair: _distance(load_of(pair[1], self.worths)),
            )
            for some in (alone, mixed)
        ]
        if self.found and self.aim.is_one_sided:  # any trifle keeps a ceiling, and any massacre a floor
            near = _distance(NEAR)
            queues = [[pair for pair in queue if _distance(load_of(pair[1], self.worths)) <= near] for queue in queues]
        # With some already in hand, another is worth less time.
        for _ in range(1 if self.found else SWEPT // SWEPT_AT_ONCE):
            queues = [[pair for pair in queue if self._is_new(pair[1])] for queue in queues]
            of_one, of_several = ([pair for pair in queue if pair[0].kind not in self.found] for queue in queues)
            first = of_one[: max(SWEPT_AT_ONCE // 2, SWEPT_AT_ONCE - len(of_several))]
            if len(self.found) < WANTED:
                run(self.work, self._screen([*first, *of_several][:SWEPT_AT_ONCE]), DOING)
                self._check()

    def _nearest(self) -> Found:
        if not self.tried:
            raise InputError("no encounter could be played against this party.")
        limits = [*self.aim.floors, *self.aim.ceilings]
        nearest = min(self.tried.values(), key=lambda one: shortfall(limits, one.result))
        return self._reported([nearest])[0]

    def find(self) -> list[Found]:
        """An encounter of each kind that keeps the goal, or else the one encounter that came nearest."""
        for worths in self.rater.ratings(self.chance):
            if len(worths) > len(self.worths):
                self._use(worths)
                self._look(themed=True)
            if len(self.found) >= WANTED:
                break
        self._look(themed=False)
        if len(self.found) < WANTED:
            self._sweep()
        return [self.found[kind] for kind in KINDS if kind in self.found][:WANTED] or [self._nearest()]

"""The search for an encounter of each kind that keeps a goal.

Ratings say where to look first, and nothing more. More foes need not make a fight harder, so where that look fails,
other lineups are played whatever their ratings say.
"""

import math
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.questions.shared.creatures.margins import crossing
from yarps_sim.questions.shared.goals import KEPT, shortfall
from yarps_sim.questions.shared.playing import judge, result_of
from yarps_sim.questions.suggest.bounds import Bounds
from yarps_sim.questions.suggest.kinds import KINDS, Band, EncounterKind, Worths, bands, belong_together, load_of
from yarps_sim.questions.suggest.slot import Foes, Lineup, Slot
from yarps_sim.sampling.bracket import Bracket, bracket
from yarps_sim.sampling.playing import run
from yarps_sim.sampling.race import Race, Search, together
from yarps_sim.sampling.runners import Runner
from yarps_sim.sampling.work import Work, looks

WANTED = 5
WAVES = (1, 2, 3)  # how many bands of a kind are tried side by side, in turn
MOST_TRIES = 3  # lineups of a band
NEAR = 1.6  # a load further than this many times from 1 is not worth a first look
SWEPT, SWEPT_AT_ONCE = 72, 24
FIRST_LOOK, GROWTH = 1000, 5  # of the runs
DOING = "Trying encounters"
# What counts against a band or a lineup, in the units of `_distance`.
LUCK, REPEATED, LOPSIDED, SLIGHT_LEADER = 0.25, 0.3, 0.02, 1


@dataclass(frozen=True)
class Found:
    kind: EncounterKind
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
    def __init__(self, work: Work, slot: Slot, aim: Bounds, runs: int, star: Creature | None, chance: Random) -> None:
        self.work, self.slot, self.runs, self.star, self.chance = work, slot, runs, star, chance
        self.aim, self.goals = aim, aim.goals
        self.worths: Worths = {}
        self.distances: dict[Band, float] = {}  # of each band's nearest load from the goal
        self.handicaps: dict[Band, float] = {}
        self.found: dict[EncounterKind, Found] = {}
        self.tried: dict[Lineup, Found] = {}  # with the results on the dice that choose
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

    def _reported(self, some: Iterable[Found]) -> Search[list[Found]]:
        """The encounters again, on dice that had no part in finding them."""
        runners = [Runner(self.slot.filled(one.lineup), one) for one in some]
        yield from Race.reporting(self.work, [self.runs]).run(runners)
        return [replace(runner.value, result=result_of(runner)) for runner in runners]

    def _play(self, candidates: Iterable[tuple[EncounterKind, Lineup]]) -> Search[None]:
        """Play the lineups, and check on fresh dice the first of each kind that keeps the goal."""
        runners = []
        for kind, lineup in candidates:
            if self._is_new(lineup):
                self._seen.add(frozenset(lineup))
                with suppress(InputError):  # such as a party so large that there is no room for these
                    runners.append(Runner(self.slot.filled(lineup), (kind, lineup)))
        statuses = yield from judge(Race.choosing(self.work, looks(self.runs, GROWTH, FIRST_LOOK)), runners, self.goals)
        tried = [Found(*runner.value, result_of(runner)) for runner in runners]
        self.tried |= {one.lineup: one for one in tried}
        kept = [
            one for one, status in zip(tried, statuses, strict=True) if status == KEPT and self._is_wanted(one.result)
        ]
        while firsts := {one.kind: one for one in reversed(kept) if one.kind not in self.found}:
            kept = [one for one in kept if one is not firsts.get(one.kind)]
            for one in (yield from self._reported(firsts.values())):
                is_repeat = any(_head_counts(one.lineup) == _head_counts(other.lineup) for other in self.found.values())
                if self.goals.status(one.result) == KEPT and not is_repeat:
                    self.found.setdefault(one.kind, one)

    def _try_band(self, band: Band) -> Search[Bracket[Lineup]]:
        """Look for its counts, between a load that is too easy and one that is too hard."""
        loads = {lineup: load_of(lineup, self.worths) for lineup in band.lineups if self._is_new(lineup)}

        def margin_at(lineup: Lineup) -> Search[float | None]:
            yield from self._play([(band.kind, lineup)])
            return self.aim.margin(self.tried[lineup].result) if lineup in self.tried else None

        def pick(so_far: Bracket[Lineup]) -> list[Lineup]:
            if band.kind in self.found or len(so_far.margins) >= MOST_TRIES:
                return []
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

    def _find_one(self, kinds: deque[EncounterKind], near: list[Band]) -> Search[None]:
        """Find one more encounter. Several of these searches share the `kinds`, and each takes the next in turn."""
        while kinds:
            kind = kinds.popleft()
            waiting = [band for band in near if band.kind is kind]
            for wave in WAVES:
                yield from together([self._try_band(self._next_band(waiting)) for _ in waiting[:wave]])
                if kind in self.found:
                    return

    def _look(self, themed: bool) -> None:
        """Try the bands whose ratings are near the goal: those that belong together, or else those that do not."""
        near = [
            band
            for band, distance in self.distances.items()
            if distance <= _distance(NEAR) and belong_together(band.creatures, self.star) == themed
        ]
        kinds = deque(kind for kind in KINDS if kind not in self.found)
        run(self.work, together(self._find_one(kinds, near) for _ in range(WANTED - len(self.found))), DOING)

    def _sweep(self) -> None:
        """Play further lineups of the missing kinds, without ruling any out by how the others went."""
        missing = [band for band in self.distances if band.kind not in self.found]
        missing.sort(key=lambda band: self.distances[band] + self.handicaps[band])
        alone = [band for band in missing if len(band.roles) == 1]
        mixed = [band for band in missing if len(band.roles) > 1][:SWEPT_AT_ONCE]
        queues = [
            sorted(
                ((band.kind, lineup) for band in some for lineup in band.lineups if self._is_new(lineup)),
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
            of_one, of_several = ([pair for pair in queue if pair[0] not in self.found] for queue in queues)
            first = of_one[: max(SWEPT_AT_ONCE // 2, SWEPT_AT_ONCE - len(of_several))]
            if len(self.found) < WANTED:
                run(self.work, self._play([*first, *of_several][:SWEPT_AT_ONCE]), DOING)

    def _nearest(self) -> Found:
        if not self.tried:
            raise InputError("no encounter could be played against this party.")
        limits = [*self.aim.floors, *self.aim.ceilings]
        nearest = min(self.tried.values(), key=lambda one: shortfall(limits, one.result))
        return run(self.work, self._reported([nearest]), DOING)[0]

    def find(self, ratings: Iterable[Worths]) -> list[Found]:
        """An encounter of each kind that keeps the goal, or else the one encounter that came nearest."""
        for worths in ratings:
            if len(worths) > len(self.worths):
                self._use(worths)
                self._look(themed=True)
            if len(self.found) >= WANTED:
                break
        self._look(themed=False)
        if len(self.found) < WANTED:
            self._sweep()
        return [self.found[kind] for kind in KINDS if kind in self.found][:WANTED] or [self._nearest()]

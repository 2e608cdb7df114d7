"""The search for an encounter of each kind that keeps a goal.

Ratings say where to look first, and nothing more. More foes need not make a fight harder, so where that look fails,
other lineups are played whatever their ratings say.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from yarps_sim.base.errors import InputError
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.shared.goals import KEPT, shortfall
from yarps_sim.questions.shared.trials import Trial, judge, reported
from yarps_sim.questions.suggest.kinds import KINDS, Band, EncounterKind, Worths, bands, belong_together, load_of
from yarps_sim.questions.suggest.rating import Bounds
from yarps_sim.questions.suggest.slot import Creature, Foes, Lineup, Slot
from yarps_sim.sampling.work import Work, other_dice

WANTED = 5
AT_ONCE, MOST_BANDS, MOST_TRIES = 2, 6, 4  # bands of a kind side by side, and in all; lineups of a band
NEAR = 1.6  # a load further than this many times from 1 is not worth a first look
STEP = 1.2  # by which a load is changed after a miss
SWEPT, SWEPT_AT_ONCE = 72, 24
FIRST_LOOK = 1000
DOING = "Trying encounters"
# What counts against a band or a lineup, in the units of `_distance`.
LUCK, REPEATED, LOPSIDED, SLIGHT_LEADER = 0.25, 0.3, 0.02, 1


@dataclass(frozen=True)
class Found:
    kind: EncounterKind
    lineup: Lineup
    result: FightResult  # on dice that had no part in finding it


def _distance(load: float, wanted: float = 1) -> float:
    return abs(math.log(load / wanted))


def _head_counts(lineup: Lineup) -> dict[Creature, int]:
    return {foes.creature: foes.count for foes in lineup}


@dataclass
class _Attempt:
    """Looks for the counts of one band, between a load that was too easy and one that was too hard."""

    band: Band
    wanted: float = 1
    low: float = 0
    high: float = math.inf
    tries: int = 0

    def missed(self, load: float, is_too_hard: bool) -> None:
        if is_too_hard:
            self.high, self.wanted = load, max(load / STEP, math.sqrt(self.low * load))
        else:
            self.low, self.wanted = load, min(load * STEP, math.sqrt(self.high * load))


class EncounterFinder:
    def __init__(self, work: Work, slot: Slot, aim: Bounds, runs: int, star: Creature | None, chance: Random) -> None:
        self.work, self.slot, self.runs, self.star, self.chance = work, slot, runs, star, chance
        self.aim, self.goals = aim, aim.goals
        self.worths: Worths = {}
        self.distances: dict[Band, float] = {}  # of each band's nearest load from the goal
        self.handicaps: dict[Band, float] = {}
        self.found: dict[EncounterKind, Found] = {}
        self.trials: list[Trial] = []  # each has a lineup as its value
        self._kinds: dict[Lineup, EncounterKind] = {}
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

    def _play(self, candidates: Iterable[tuple[EncounterKind, Lineup]]) -> dict[Lineup, Trial]:
        """Play the lineups, and check on fresh dice the first of each kind that keeps the goal."""
        trials, kinds = {}, self._kinds
        for kind, lineup in candidates:
            if self._is_new(lineup):
                self._seen.add(frozenset(lineup))
                with suppress(InputError):  # such as a party so large that there is no room for these
                    trials[lineup] = Trial(lineup, self.slot.filled(lineup), other_dice(self.work.seed))
                    kinds[lineup] = kind
        judge(self.work, list(trials.values()), self.goals, self.runs, DOING, FIRST_LOOK)
        self.trials += trials.values()
        kept = [trial for trial in trials.values() if trial.status == KEPT and self._is_wanted(trial.result)]
        while firsts := {kinds[one.value]: one for one in reversed(kept) if kinds[one.value] not in self.found}:
            results = reported(self.work, [trial.scenario for trial in firsts.values()], self.runs, DOING)
            for (kind, trial), result in zip(firsts.items(), results, strict=True):
                kept.remove(trial)
                is_repeat = any(_head_counts(trial.value) == _head_counts(one.lineup) for one in self.found.values())
                if self.goals.status(result) == KEPT and not is_repeat:
                    self.found[kind] = Found(kind, trial.value, result)
        return trials

    def _next_lineup(self, attempt: _Attempt) -> Lineup | None:
        def cost(lineup: Lineup) -> float:
            counts = [foes.count for foes in lineup if foes.count > 1] or [1]
            return _distance(loads[lineup], attempt.wanted) + LOPSIDED * max(counts) / min(counts)

        loads = {lineup: load_of(lineup, self.worths) for lineup in attempt.band.lineups if self._is_new(lineup)}
        left = [lineup for lineup, load in loads.items() if attempt.low < load < attempt.high]
        return min(left, key=cost) if left and attempt.tries < MOST_TRIES else None

    def _next_band(self, waiting: list[Band], attempts: Iterable[_Attempt]) -> Band:
        """Take the most promising, preferring creatures that no other encounter has."""
        used = {foes.creature for found in self.found.values() for foes in found.lineup}
        used |= {creature for attempt in attempts for creature in attempt.band.creatures}
        used -= {self.star}

        def cost(band: Band) -> float:
            return self.distances[band] + self.handicaps[band] + REPEATED * len(used.intersection(band.creatures))

        waiting.remove(band := min(waiting, key=cost))
        return band

    def _look(self, together: bool) -> None:
        """Try the bands whose ratings are near the goal: those that belong together, or else those that do not."""
        waiting: dict[EncounterKind, list[Band]] = {kind: [] for kind in KINDS}
        for band, distance in self.distances.items():
            if distance <= _distance(NEAR) and belong_together(band.creatures, self.star) == together:
                waiting[band.kind].append(band)
        started = dict.fromkeys(KINDS, 0)
        attempts: list[_Attempt] = []
        while len(self.found) < WANTED:
            attempts = [one for one in attempts if one.band.kind not in self.found and self._next_lineup(one)]
            hopeful = 0
            for kind in (kind for kind in KINDS if kind not in self.found):
                if len(self.found) + hopeful >= WANTED:
                    break
                under_way = sum(attempt.band.kind is kind for attempt in attempts)
                while under_way < AT_ONCE and waiting[kind] and started[kind] < MOST_BANDS:
                    attempt = _Attempt(self._next_band(waiting[kind], attempts))
                    if self._next_lineup(attempt):
                        attempts.append(attempt)
                        under_way, started[kind] = under_way + 1, started[kind] + 1
                hopeful += bool(under_way)
            if not attempts:
                return
            self._step(attempts)

    def _step(self, attempts: Sequence[_Attempt]) -> None:
        pairs = [(attempt, lineup) for attempt in attempts if (lineup := self._next_lineup(attempt))]
        trials = self._play((attempt.band.kind, lineup) for attempt, lineup in pairs)
        for attempt, lineup in pairs:
            attempt.tries += 1
            # One that seems right, but is not shown to be, lies near a limit. So move away from that limit.
            side = self.aim.side(trials[lineup].result) if lineup in trials else None
            if side := side or -self.aim.open_side:
                attempt.missed(load_of(lineup, self.worths), side > 0)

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
        if self.found and self.aim.open_side:  # any trifle keeps a ceiling, and any massacre a floor
            near = _distance(NEAR)
            queues = [[pair for pair in queue if _distance(load_of(pair[1], self.worths)) <= near] for queue in queues]
        # With some already in hand, another is worth less time.
        for _ in range(1 if self.found else SWEPT // SWEPT_AT_ONCE):
            queues = [[pair for pair in queue if self._is_new(pair[1])] for queue in queues]
            of_one, of_several = ([pair for pair in queue if pair[0] not in self.found] for queue in queues)
            first = of_one[: max(SWEPT_AT_ONCE // 2, SWEPT_AT_ONCE - len(of_several))]
            if len(self.found) < WANTED:
                self._play([*first, *of_several][:SWEPT_AT_ONCE])

    def _nearest(self) -> Found:
        if not self.trials:
            raise InputError("no encounter could be played against this party.")
        limits = [*self.aim.floors, *self.aim.ceilings]
        trial = min(self.trials, key=lambda trial: shortfall(limits, trial.result))
        return Found(self._kinds[trial.value], trial.value, *reported(self.work, [trial.scenario], self.runs, DOING))

    def find(self, ratings: Iterable[Worths]) -> list[Found]:
        """An encounter of each kind that keeps the goal, or else the one encounter that came nearest."""
        for worths in ratings:
            if len(worths) > len(self.worths):
                self._use(worths)
                self._look(together=True)
            if len(self.found) >= WANTED:
                break
        self._look(together=False)
        if len(self.found) < WANTED:
            self._sweep()
        return [self.found[kind] for kind in KINDS if kind in self.found][:WANTED] or [self._nearest()]

"""A stand-in for the engine whose true chances are known. All above it is real: the sampler, its tallies and pairing.

    fights = fake_fights(monkeypatch, lambda schedule, seed: 0.02 * foes_in(schedule))

A lost fight is a wipe, a won one hurts nobody, and a day is decided in its last encounter. Nothing is solved.
"""

from collections import Counter
from random import Random

import numpy as np

from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.play import Played
from yarps_sim.sampling import counters, workers
from yarps_sim.sampling.planning import planner
from yarps_sim.sampling.work import Work
from yarps_sim.stats.conditions import ENDINGS


def foes_in(schedule):
    return sum(combat.shape.size(FOES) for combat in schedule)


def _uniform(name, fights):
    """A number from 0 to 1 for each fight, however the fights are cut up. The mixing is SplitMix64's."""
    mixed = np.arange(fights.start, fights.stop, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed += np.uint64(Random(name).getrandbits(64))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2**53


class FakeFights:
    def __init__(self, defeat, shared):
        self.defeat, self.shared = defeat, shared
        self.numbers = {}  # of the schedules, in the order in which they were first played
        self.played = Counter()  # fights, by schedule and seed
        self.calls = 0

    def _record(self, schedule, fights, is_lost):
        record = Record(schedule[:1], fights)
        record.outcome[:] = np.where(is_lost, FOES, PARTY)
        record.ending[:] = np.where(is_lost, ENDINGS.index("party_down"), ENDINGS.index("foes_down"))
        record.rounds[:], record.wiped[:], record.fallen[:] = 3, is_lost, is_lost
        return record

    def _play(self, schedule, fights, seed):
        self.played[schedule, seed] += len(fights)
        number = self.numbers.setdefault(schedule, len(self.numbers))
        is_shared = _uniform(f"{seed} {number} shared", fights) < self.shared
        luck = np.where(is_shared, _uniform(f"{seed}", fights), _uniform(f"{seed} {number}", fights))
        record = self._record(schedule, fights, luck < self.defeat(schedule, seed))
        won, everyone = self._record(schedule, fights, False), np.ones(len(fights), bool)
        parts = [record, *[won] * (len(schedule) - 1), record] if len(schedule) > 1 else [record]
        return Played([part.headline(everyone) for part in parts], record, ())

    def __call__(self, variants, seed, follow=False, details=True):
        self.calls += 1
        return [self._play(schedule, fights, seed) for schedule, fights in variants]


def fake_fights(monkeypatch, defeat, shared=0.5):
    """`defeat(schedule, seed)` is the true chance of losing. It can go by the seed, to make some dice mislead.

    `shared` is the share of a schedule's fights in which it has the luck that all have; in the rest it has its own.
    """
    fights = FakeFights(defeat, shared)
    monkeypatch.setattr(counters, "play_variants", fights)
    monkeypatch.setattr(planner, "_found", {})  # plans that were found on fake fights must not outlive the test
    monkeypatch.setattr(workers, "cores", lambda: 1)
    monkeypatch.setattr(Work, "solvers", lambda *_: None)
    return fights

"""Who falls first and to whom, in the fights that the party loses."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.shape import FOES, PARTY, Schedule
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.runtime.frame import Heard
from yarps_sim.engine.simulate.play import play
from yarps_sim.engine.tally import Tally
from yarps_sim.sampling.counters import Counts, Variant

HAZARD, UNKNOWN = "the hazard", "something else"


class FirstFalls:
    """For each fight, who of the party fell first in the last encounter with a fall, and what last hurt them."""

    kinds = ("attack", "trait", "suffers", "falls", "ended")

    def __init__(self, schedule: Schedule, fights: range) -> None:
        self.schedule, self.first = schedule, fights.start % STRETCH
        self.causes = {UNKNOWN: 0}  # a foe's name, a trait's or the hazard, each with its number
        self.hurt_by = np.zeros((max(combat.shape.size(PARTY) for combat in schedule), len(fights)), np.int16)
        self.last_encounter = np.full(len(fights), -1, np.int16)
        self.fell_in, self.place, self.cause = (np.full(len(fights), -1, np.int16) for _ in range(3))

    def _number(self, cause: str) -> int:
        return self.causes.setdefault(cause, len(self.causes))

    def _cause(self, encounter: int, event: Heard) -> Ints | int:
        if event.actor and event.actor[0] == FOES:
            groups = self.schedule[encounter].listed[FOES]
            by_place = np.zeros(self.schedule[encounter].shape.size(FOES), np.int16)
            for group in groups:
                by_place[group.places] = self._number(group.name)
            return by_place.take(event.actor[1])
        if event.kind == "trait":
            return self._number(event.facts["trait"].replace("_", " "))
        return self._number(HAZARD if event.kind == "suffers" else "an ally")

    def hear(self, encounter: int, event: Heard) -> None:
        lanes = event.fights - self.first
        if event.kind == "ended":
            self.last_encounter[lanes] = encounter
            return
        victim = event.actor if event.kind == "suffers" else event.target
        if not victim or victim[0] != PARTY:
            return
        places = np.broadcast_to(victim[1], lanes.shape)
        if event.kind == "falls":
            is_conjured = np.array([group.conduct.conjured for group in self.schedule[encounter].shape.group_at[PARTY]])
            is_first = (self.fell_in[lanes] != encounter) & ~is_conjured[places]
            lanes, places = lanes[is_first], places[is_first]
            self.fell_in[lanes] = encounter
            self.place[lanes], self.cause[lanes] = places, self.hurt_by[places, lanes]
        elif event.kind != "trait" or event.facts["what"] == "hurts":
            hurts = np.broadcast_to(event.facts["amount" if event.kind == "trait" else "damage"], lanes.shape) > 0
            causes = np.broadcast_to(self._cause(encounter, event), lanes.shape)
            self.hurt_by[places[hurts], lanes[hurts]] = causes[hurts]

    def tally(self) -> Tally:
        """The keys are ("ended in", encounter), and ("first fall", who, to whom) within that encounter."""
        tally, causes = Tally(), list(self.causes)
        columns = np.stack([self.last_encounter, self.fell_in, self.place, self.cause])[:, self.last_encounter >= 0]
        kinds, counts = np.unique(columns, axis=1, return_counts=True)
        for (last, fell_in, place, cause), count in zip(kinds.T.tolist(), counts.tolist(), strict=True):
            tally["ended in", last] += count
            if fell_in == last:
                name = next(member.name for member in self.schedule[last].sides[PARTY] if member.place == place)
                tally["first fall", name, causes[cause]] += count
        return tally


def _listeners(schedule: Schedule, fights: range) -> list[FirstFalls]:
    return [FirstFalls(schedule, fights)]


def count_losses(variants: Sequence[Variant], seed: int) -> list[Counts]:
    """The usual tallies of only the fights that the party loses, with the keys of `FirstFalls.tally`."""
    counts: list[Counts] = []
    for schedule, fights, _ in variants:
        record = play(schedule, seed, fights, follow=True).record
        assert record
        played = play(schedule, seed, fights, listen=partial(_listeners, schedule, fights), only=record.outcome == FOES)
        (falls,) = played.listeners
        assert isinstance(falls, FirstFalls)
        played.tallies[0].add(falls.tally())
        counts.append((played.tallies, Tally()))
    return counts

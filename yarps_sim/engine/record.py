"""Fights followed one by one: for a whole day's figures, paired differences and finding a replay."""

from itertools import product

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.engine.combat import PARTY
from yarps_sim.engine.field import Field, Key
from yarps_sim.engine.tally import Tally, casualties, head_count, own, tally_party


class Record:
    """How each single fight, or day, went for the party."""

    def __init__(self, fights: range, party: int) -> None:
        self.fights = fights
        self.outcome = np.zeros(len(fights), np.int8)
        self.rounds = np.zeros(len(fights), np.int32)
        self.deaths = np.zeros(len(fights), np.int16)
        self.wiped = np.zeros(len(fights), np.bool_)
        self.down = np.zeros((party, len(fights)), np.bool_)
        self.conjured: dict[Key, Ints] = {}  # in a series, where each conjured ally was ever down, or dead

    @property
    def fallen(self) -> Ints:
        return head_count(self.down)

    def enter(self, field: Field, outcome: int) -> None:
        combat, party, ids = field.context.layout.combat, field.sides[PARTY], field.tags["ids"]
        down, dead = casualties(combat, party)
        self.outcome[ids] = outcome
        self.rounds[ids] += field.tags["rounds"]
        if dead.any():
            self.deaths[ids] += head_count(own(party, dead))
        self.wiped[ids] = own(party, combat.is_down(party)).all(axis=0)
        for row, fell in zip(self.down, own(party, down), strict=True):
            row[ids[fell]] = True
        if combat.setting.in_series:
            conjured = [member.place for member in party.members if member.conjured]
            for place, (state, rows) in product(conjured, (("down", down), ("dead", dead))):
                ever = self.conjured.setdefault((state, PARTY, place), np.zeros(len(self.fights), np.bool_))
                ever[ids] |= rows[place]

    def whole_day(self, places: list[int]) -> Tally:
        day = Tally({("runs",): len(self.fights)})
        for outcome in range(3):
            counts = np.bincount(self.rounds[self.outcome == outcome])
            day.update({("length", outcome, rounds): int(counts[rounds]) for rounds in counts.nonzero()[0].tolist()})
        for place, row in zip(places, self.down, strict=True):
            day["down", PARTY, place] = int(np.count_nonzero(row))
        day.update({key: int(np.count_nonzero(ever)) for key, ever in self.conjured.items()})
        tally_party(day, self.fallen, self.deaths > 0, self.wiped)
        return day

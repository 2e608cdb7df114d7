"""Counting what happens inside fights: who deals the damage, who falls first, and who is ahead after each round.

These keys join an encounter's tally:
    ("followed",)                            the fights that were counted so
    ("dealt", side, places, term)            term: "sum", "squares" or "products" with the side's sum
    ("first", side, places)                  in FRACTIONS of a fight
    ("comeback",)
    ("life", side, round)                    the change in its share of life, in thousandths
    ("lead", round, step, whether the party won)     of the fights that go on after that round
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Combat, Schedule
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.runtime.frame import Heard
from yarps_sim.engine.simulate.play import play
from yarps_sim.engine.tally import Tally, add_tallies
from yarps_sim.sampling.counters import Counts, Variant

FRACTIONS = 720_720  # every number up to 16 divides it, so that sums of shared falls stay whole
WHOLE = 1000  # a side's full life
BEHIND = 250  # the least gap from which a win is a comeback
STEP = 20  # of the lead
MOST_ROUNDS_KEPT = 16_000_000  # over all the fights that are played together


def units(combat: Combat, side: int) -> Iterator[tuple[str, range]]:
    """The name and places of each group, and of each member of a group of several."""
    for group in combat.listed[side]:
        yield group.name, group.places
        if group.count > 1:
            yield from ((group.member_name(place), range(place, place + 1)) for place in group.places)


def by_member(event: Heard, fact: str, members: int) -> Ints:
    """A fact as an array of members by fights. One that is the same for all members is broadcast."""
    return np.broadcast_to(event.facts[fact], (members, event.fights.size))


def life_share(event: Heard, side: int) -> Ints:
    life, full = (event.facts[f"{SIDES[side]}_{fact}"].astype(np.int64) for fact in ("life", "full"))
    share: Ints = np.minimum(life * WHOLE // np.maximum(full, 1), WHOLE).astype(np.int16)
    return share


class _Follower:
    """Follows one encounter."""

    kinds = ("round", "accounts", "ended")

    def __init__(self, combat: Combat, index: int, fights: range) -> None:
        self.combat, self.index, self.first = combat, index, fights.start % STRETCH
        self.tally = Tally()
        self.outcome = np.full(len(fights), -1, np.int8)
        self.shares = np.zeros((2, len(fights)), np.int16)
        self.lengths = np.zeros(len(fights), np.int16)
        self.leads: list[tuple[int, Ints, Ints]] = []  # the round, the fights, and the party's lead in each

    def hear(self, encounter: int, event: Heard) -> None:
        if encounter != self.index:
            return
        if event.kind == "accounts":
            self._count_members(event, SIDES.index(event.facts["side"]))
        elif event.kind == "ended":
            self.outcome[event.fights - self.first] = event.facts["outcome"]
        else:
            self._note_round(event, (event.fights - self.first).astype(np.int32))

    def _note_round(self, event: Heard, lanes: Ints) -> None:
        shares = [life_share(event, side) for side in (PARTY, FOES)]
        for side, share in enumerate(shares):
            self.tally["life", side, event.round] += int((share - self.shares[side].take(lanes)).sum())
            self.shares[side][lanes] = share
        self.lengths[lanes] = event.round
        self.leads.append((event.round, lanes, shares[PARTY] - shares[FOES]))

    def _count_members(self, event: Heard, side: int) -> None:
        groups = self.combat.shape.group_at[side]
        dealt = by_member(event, "dealt", len(groups)).astype(float)
        fell_in = by_member(event, "fell_in", len(groups))
        fell = (fell_in >= 0) & np.array([[group.conduct.is_counted] for group in groups])
        first = fell & (fell_in == fell_in.min(axis=0, where=fell, initial=np.iinfo(fell_in.dtype).max))
        total, each = dealt.sum(axis=0), FRACTIONS // np.maximum(first.sum(axis=0), 1)
        for places in {range(len(groups)), *(places for _, places in units(self.combat, side))}:
            part = dealt[places.start : places.stop].sum(axis=0)
            for term, amount in (("sum", part.sum()), ("squares", part @ part), ("products", part @ total)):
                self.tally["dealt", side, places, term] += int(amount)
            self.tally["first", side, places] += int(first[places.start : places.stop].sum(axis=0) @ each)

    def finished(self) -> Tally:
        """Complete the tally with the leads, which can be counted only once the winners are known."""
        came_back = np.zeros(self.outcome.size, np.bool_)
        for number, lanes, lead in self.leads:
            outcome, goes_on = self.outcome.take(lanes), self.lengths.take(lanes) > number
            behind = ((outcome == PARTY) & (lead <= -BEHIND)) | ((outcome == FOES) & (lead >= BEHIND))
            came_back[lanes[behind & goes_on]] = True
            counts = np.bincount(((lead + WHOLE) // STEP * 2 + (outcome == PARTY))[goes_on])
            for code in counts.nonzero()[0].tolist():
                self.tally["lead", number, code // 2, bool(code % 2)] += int(counts[code])
        self.tally["comeback",] = int(np.count_nonzero(came_back))
        self.tally["followed",] = int(np.count_nonzero(self.outcome >= 0))
        return self.tally


def _followers(schedule: Schedule, fights: range) -> list[_Follower]:
    return [_Follower(combat, index, fights) for index, combat in enumerate(schedule) if combat.shape.is_fight]


def course_of(schedule: Schedule, seed: int, stretch: range, only: Ints | None = None) -> list[Tally]:
    """Play the fights, and tally their course under the keys above. `only` flags the fights to count."""
    totals: list[Tally] = []
    size = MOST_ROUNDS_KEPT // max(combat.max_rounds for combat in schedule)
    for start in range(0, len(stretch), size):
        fights, flags = stretch[start : start + size], None if only is None else only[start : start + size]
        played = play(schedule, seed, fights, listen=partial(_followers, schedule, fights), only=flags)
        for follower in played.listeners:
            assert isinstance(follower, _Follower)
            played.tallies[follower.index - len(schedule)].add(follower.finished())
        add_tallies(totals, played.tallies)
    return totals


def count_course(variants: Sequence[Variant], seed: int) -> list[Counts]:
    return [(course_of(variant.schedule, seed, variant.fights), Tally()) for variant in variants]

"""Listeners to the events of fights: a record of how each one went, and the log of a single one."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.moment import ALREADY_DEAD, ALREADY_DOWN
from yarps_sim.combat.shape import FOES, PARTY, SIDES, Member, Schedule
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.runtime.frame import Heard
from yarps_sim.engine.tally import PLAIN_ENDINGS, Tally
from yarps_sim.stats.conditions import ENDINGS

STATES = ("down", "dead")


class Record:
    """How each single fight, or day, went for the party. Its arrays run over `fights`."""

    def __init__(self, schedule: Schedule, fights: range) -> None:
        self.fights, self.first, self.is_day = fights, fights.start % STRETCH, len(schedule) > 1
        self.kinds = ("ended", "members ended", "passed over") if self.is_day else ("ended",)
        self.outcome = np.full(len(fights), -1, np.int8)  # -1 for one that was not played
        self.ending = np.zeros(len(fights), np.int8)  # its place in ENDINGS
        self.rounds = np.zeros(len(fights), np.int32)
        self.deaths = np.zeros(len(fights), np.int16)
        self.wiped = np.zeros(len(fights), np.bool_)
        self.given = np.zeros(len(fights), np.bool_)  # whether the shape's condition held at the end
        self.goes_on = np.zeros(len(fights), np.bool_)  # whether the day does, even if its last encounter was not won
        self.went_on = np.zeros(len(fights), np.bool_)  # whether it has done so after a defeat
        self._last = np.full(len(fights), -1, np.int8)  # the last encounter played, once one has had `goes_on`
        self._fallen = np.zeros(len(fights), np.int16)  # in a day, only of the guests
        regulars = schedule[0].shape.group_at[PARTY][: schedule[0].shape.regulars]
        self._is_hero = [group.conduct.is_counted for group in regulars]
        self._already = [schedule[0].starts(PARTY, stat) for stat in (ALREADY_DOWN, ALREADY_DEAD)]
        self._ever = np.zeros((len(STATES), len(regulars), len(fights) if self.is_day else 0), np.bool_)

    def _arrays(self) -> dict[str, Ints]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def part(self, lanes: slice, fights: range) -> "Record":
        """A view of some of its lanes, which hold those fights of one variant."""
        part = copy(self)
        vars(part).update({name: rows[..., lanes] for name, rows in self._arrays().items()}, fights=fights)
        return part

    def repeat(self, source: slice, target: slice) -> None:
        for rows in self._arrays().values():
            rows[..., target] = rows[..., source]

    @property
    def fallen(self) -> Ints:
        """How many heroes went down at any time."""
        if not self.is_day:
            return self._fallen
        fallen: Ints = np.add.reduce(self._ever[STATES.index("down")][self._is_hero], dtype=np.int16)
        return fallen + self._fallen

    def hear(self, encounter: int, event: Heard) -> None:
        facts, lanes = event.facts, event.fights - self.first
        if event.kind == "passed over":
            # A day on which nothing has been played is won, as an encounter that is avoided is.
            is_first = self.outcome[lanes] < 0
            self.outcome[lanes[is_first]], self.ending[lanes[is_first]] = PARTY, ENDINGS.index("objective_met")
            if "given" in facts:
                self.given[lanes] |= is_first & (facts["given"] != 0)
        elif event.kind == "ended":
            if "goes_on" in facts:
                self.went_on[lanes] |= (self.outcome[lanes] == FOES) & (facts["nobody_stands"] == 0)
                self.goes_on[lanes], self._last[lanes] = facts["goes_on"] != 0, encounter
            self.outcome[lanes], self.wiped[lanes] = facts["outcome"], facts["wiped"].view(np.bool_)
            self.ending[lanes] = facts["ending"]
            if (fallen := facts.get("guests_fallen" if self.is_day else "fallen")) is not None:
                self._fallen[lanes] += fallen
            if facts["deaths"].any():
                self.deaths[lanes] += facts["deaths"]
            if "given" in facts:
                self.given[lanes] = facts["given"] != 0
        elif facts["side"] == SIDES[PARTY]:
            for state, ever in zip(STATES, self._ever, strict=True):
                regulars = np.atleast_2d(facts[state])[: len(ever)]
                for row, now in zip(ever, np.broadcast_to(regulars, (len(ever), lanes.size)), strict=True):
                    row[lanes[now.view(np.bool_)]] = True

    def headline(self, chosen: Ints) -> Tally:
        """The outcomes, lengths and losses of the fights that have the flag."""
        tally = Tally({("runs",): int(np.count_nonzero(chosen))})
        for outcome in range(3):
            for rounds, count in enumerate(np.bincount(self.rounds[chosen & (self.outcome == outcome)]).tolist()):
                if count:
                    tally["length", outcome, rounds] = count
        for number, count in enumerate(np.bincount(self.fallen[chosen]).tolist()):
            tally["fallen", number] = count
        for name, count in zip(ENDINGS, np.bincount(self.ending[chosen]).tolist(), strict=False):
            if count and name not in PLAIN_ENDINGS:
                tally["ending", name] = count
        tally["any_death",] = int(np.count_nonzero(self.deaths[chosen]))
        tally["wipe",] = int(np.count_nonzero(self.wiped & chosen))
        return tally

    def whole_day(self) -> Tally:
        day = self.headline(self.outcome >= 0)
        for state, ever, already in zip(STATES, self._ever, self._already, strict=True):
            for place, row in enumerate(ever):
                day[state, PARTY, place] = day["runs",] if already[place] else int(np.count_nonzero(row))
        if (lost := (self._last >= 0) & (self.outcome == FOES)).any():
            counts = np.bincount(self._last[lost].astype(np.int32) * len(ENDINGS) + self.ending[lost])
            for code in counts.nonzero()[0].tolist():
                day["lost in", code // len(ENDINGS), ENDINGS[code % len(ENDINGS)]] = int(counts[code])
        if went_on := int(np.count_nonzero(self.went_on)):
            day["went on",] = went_on
        return day


@dataclass(frozen=True)
class Event:
    """One line of a replay."""

    round: int
    kind: str
    actor: Member | None
    target: Member | None
    facts: dict[str, Any]


class Log:
    """Every event of one fight or day, by encounter."""

    kinds = ("*",)
    SILENT = ("ended", "members ended", "accounts", "round")  # summaries, which add nothing to a replay

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.events: list[list[Event]] = [[] for _ in schedule]

    def hear(self, encounter: int, event: Heard) -> None:
        def member(who: tuple[int, Ints] | None) -> Member | None:
            if who is None:
                return None
            side, place = who[0], who[1].item()
            group = self.schedule[encounter].shape.group_at[side][place]
            return Member(group.member_name(place), side, place, group)

        if event.kind not in self.SILENT:
            facts = {name: fact.item() if isinstance(fact, np.ndarray) else fact for name, fact in event.facts.items()}
            self.events[encounter].append(
                Event(event.round, event.kind, member(event.actor), member(event.target), facts)
            )

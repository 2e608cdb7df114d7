"""A stretch of fights, or of whole series, as a pure function of the schedule, the seed and their numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.batch import Playable
from yarps_sim.combat.shape import FOES, PARTY, Schedule
from yarps_sim.engine.compile.programs import NO_DETAILS, learning, programs_for
from yarps_sim.engine.runtime.draws import STRETCH
from yarps_sim.engine.runtime.frame import Listener
from yarps_sim.engine.simulate.day import Audience, Day, Stint
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.tally import Tally

DAY_BYTES = 64 << 20  # the most that is kept about the party through a series


@dataclass
class Played:
    tallies: list[Tally]  # the whole, and then each encounter of a series
    record: Record | None
    listeners: Sequence[Listener]


def most_lanes(schedules: Iterable[Schedule]) -> int:
    """The most fights, over all these schedules together, that one call may be given."""

    def lanes(schedule: Schedule) -> int:
        members = max(combat.shape.size(PARTY) + combat.shape.size(FOES) for combat in schedule)
        remembered = sum(len(combat.shape.remembered) for combat in schedule)
        return DAY_BYTES // (members * (20 if len(schedule) > 1 else 2) + 4 * remembered)

    return min(STRETCH, *map(lanes, schedules))


def _play_together(
    variants: Sequence[Stint],
    seed: int,
    follow: bool,
    details: bool,
    listen: Callable[[], Sequence[Listener]] = tuple,
    only: Ints | None = None,
) -> list[Played]:
    schedule, start = variants[0][0], variants[0][1].start
    lanes = range(start, start + sum(len(fights) for _, fights in variants))

    def audience() -> Audience:
        record = Record(schedule, lanes) if follow or len(schedule) > 1 else None
        listeners = [record, *listen()] if record else listen()
        kinds = [kind for listener in listeners for kind in listener.kinds]
        return Audience(record, listeners, frozenset(kinds if details else [*kinds, NO_DETAILS]))

    def attempt() -> list[Played]:
        present = spare.pop() if spare else audience()
        if len(variants) == 1 and len(schedule) > 1:
            programs_for(schedule, heard)
        day, played = Day(variants, seed, present, only), []
        for (_, fights), own_lanes, tallies in zip(variants, day.lanes, day.play(seen), strict=True):
            record = present.record and present.record.part(own_lanes, fights)
            if record and record.is_day:
                tallies = [record.whole_day(), *tallies]
            played.append(Played(tallies, record, present.listeners[1:] if record else present.listeners))
        return played

    spare, seen = [audience()], list[Playable](schedule)
    heard = spare[0].heard
    return learning(seen, heard, attempt)


def play_variants(variants: Sequence[Stint], seed: int, follow: bool = False, details: bool = True) -> list[Played]:
    """Each gets the counts that it would get alone. No variant's fights may cross from one stretch to the next.

    `follow` keeps a record of each fight. Without `details`, the tallies lack what only a fight's own tables show.
    """
    alike: dict[object, list[int]] = {}
    for number, (schedule, fights) in enumerate(variants):
        regulars = [group for group in schedule[0].shape.groups[PARTY] if len(schedule) > 1 and not group.conduct.guest]
        party = tuple((one.key, one.count, one.conduct.conjured, one.conduct.npc) for one in regulars)
        alike.setdefault((fights.start // STRETCH, len(schedule), party), []).append(number)
    played: dict[int, Played] = {}
    for numbers in alike.values():
        played.update(zip(numbers, _play_together([variants[n] for n in numbers], seed, follow, details), strict=True))
    return [played[number] for number in range(len(variants))]


def play(
    schedule: Schedule,
    seed: int,
    fights: range,
    follow: bool = False,
    listen: Callable[[], Sequence[Listener]] = tuple,
    only: Ints | None = None,
) -> Played:
    """One stretch of one schedule. `only` has a flag for each fight that is to be played.

    `listen` makes listeners. It is called afresh if the fights must be played again.
    """
    return _play_together([(schedule, fights)], seed, follow, True, listen, only)[0]


def simulate(schedule: Schedule, seed: int, stretch: range) -> list[Tally]:
    return play(schedule, seed, stretch).tallies

"""What can be counted of fights. A counter runs in a worker, on many variants at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.shape import FOES, PARTY, UNRESOLVED, Schedule
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.play import play_variants
from yarps_sim.engine.tally import BRIEF, Tally
from yarps_sim.results.figures import GRAVITY
from yarps_sim.stats.conditions import ENDINGS


class Variant(NamedTuple):
    schedule: Schedule
    fights: range
    baseline: int | None = None  # the index of the variant that it is compared with, on the same fights


# A variant's tallies, of the whole and then of each encounter; and how it differs from its baseline.
Counts = tuple[list[Tally], Tally]
Counter = Callable[[Sequence[Variant], int], list[Counts]]  # the number is the seed


def events_of(record: Record) -> dict[object, Ints]:
    """For each chance, a flag for each fight. Under a side of the coin are the party's wins in that half of them."""
    won, lost, first = record.outcome == PARTY, record.outcome == FOES, record.fights.start
    return {
        "party": won,
        "foes": lost,
        "defeat": lost,
        "unresolved": record.outcome == UNRESOLVED,
        **{name: record.ending == number for number, name in enumerate(ENDINGS) if name != "unresolved"},
        "wipe": record.wiped,
        "any_down": record.fallen > 0,
        "any_death": record.deaths > 0,
        **{coin: won[(coin - first) % 2 :: 2] for coin in (PARTY, FOES)},
    }


def _harm(record: Record) -> Ints:
    """What plans are ranked by. A stalemate counts as a defeat, or a plan could escape defeat by stalling."""
    harm: Ints = (record.outcome != PARTY) * np.int8(GRAVITY["defeat"])
    harm += (record.deaths > 0) * np.int8(GRAVITY["any_death"])
    harm += (record.fallen > 0) * np.int8(GRAVITY["any_down"])
    return harm


def _changes(before: Record, after: Record) -> Tally:
    """The keys are (event, "gained" or "lost"), and ("rounds" or "harm", "sum" or "squares")."""
    changes = Tally()
    for (name, was), now in zip(events_of(before).items(), events_of(after).values(), strict=True):
        changes[name, "gained"], changes[name, "lost"] = (
            int(np.count_nonzero(now > was)),
            int(np.count_nonzero(now < was)),
        )
    for name, was, now in (("rounds", before.rounds, after.rounds), ("harm", _harm(before), _harm(after))):
        more = (now - was).astype(np.int64)
        changes[name, "sum"], changes[name, "squares"] = int(more.sum()), int(more @ more)
    return changes


def _count(variants: Sequence[Variant], seed: int, details: bool) -> list[Counts]:
    are_paired = any(variant.baseline is not None for variant in variants)
    played = play_variants([(variant.schedule, variant.fights) for variant in variants], seed, are_paired, details)
    counts = []
    for variant, one in zip(variants, played, strict=True):
        before = None if variant.baseline is None else played[variant.baseline].record
        if not details:
            one.tallies[0][BRIEF] = 0  # a mark, which must not grow as tallies are added
        counts.append((one.tallies, _changes(before, one.record) if before and one.record else Tally()))
    return counts


def count_results(variants: Sequence[Variant], seed: int) -> list[Counts]:
    """Who wins, when, and who falls."""
    return _count(variants, seed, details=False)


def count_everything(variants: Sequence[Variant], seed: int) -> list[Counts]:
    """The results, and also the attacks that are made, what they wear down and what is left."""
    return _count(variants, seed, details=True)

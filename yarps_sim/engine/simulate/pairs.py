"""Variants that meet the same dice, and the fights whose result each one changes."""

from collections.abc import Sequence

import numpy as np

from yarps_sim.base.arrays import Ints
from yarps_sim.combat.plan import FOES, PARTY, UNRESOLVED, Plan
from yarps_sim.engine.simulate.listeners import Record
from yarps_sim.engine.simulate.play import play
from yarps_sim.engine.tally import Tally


def events_of(record: Record) -> dict[object, Ints]:
    won, lost, first = record.outcome == PARTY, record.outcome == FOES, record.fights.start
    return {
        "party": won,
        "foes": lost,
        "defeat": lost,
        "unresolved": record.outcome == UNRESOLVED,
        "wipe": record.wiped,
        "any_down": record.fallen > 0,
        "any_death": record.deaths > 0,
        **{coin: won[(coin - first) % 2 :: 2] for coin in (PARTY, FOES)},
    }


def simulate_paired(plans: Sequence[Plan], seed: int, stretch: range) -> list[list[Tally]]:
    """Each plan's tallies, and last its changes from the first plan: (event, "gained" or "lost")."""
    results, base = [], None
    for plan in plans:
        played = play(plan, seed, stretch, follow=True)
        assert played.record
        base, changes = base or played.record, Tally()
        if played.record is not base:
            for (name, before), after in zip(events_of(base).items(), events_of(played.record).values(), strict=True):
                changes[name, "gained"] = int(np.count_nonzero(after > before))
                changes[name, "lost"] = int(np.count_nonzero(after < before))
            longer = (played.record.rounds - base.rounds).astype(np.int64)
            changes["rounds", "sum"], changes["rounds", "squares"] = int(longer.sum()), int(longer @ longer)
        results.append([*played.tallies, changes])
    return results


def kinds_of_fight(plan: Plan, seed: int, stretch: range) -> dict[tuple[int, ...], tuple[int, int]]:
    """By (outcome, the party's dead, its down, rounds): how many fights went so, and the first of them."""
    record = play(plan, seed, stretch, follow=True).record
    assert record
    columns = (record.outcome, record.deaths, record.fallen, record.rounds)
    codes = np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    return {
        tuple(int(column[first]) for column in columns): (count, stretch[first])
        for first, count in zip(firsts.tolist(), counts.tolist(), strict=True)
    }

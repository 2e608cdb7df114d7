"""Trying several targets for the foes in one run. With few runs, that costs little more than trying one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from yarps_sim.engine.draws import candidate_of
from yarps_sim.engine.simulate import play
from yarps_sim.engine.tally import Tally
from yarps_sim.fighting.combat import A_CANDIDATE, FOES, PARTY, Combat, Plan


def _with_candidates(usual: Combat, changed: Combat, targets: Sequence[str]) -> Combat:
    foes = []
    for before, group in zip(usual.shape.groups[FOES], changed.shape.groups[FOES], strict=True):
        is_changed = group.conduct.target != before.conduct.target
        foes.append(replace(group, conduct=replace(group.conduct, target=A_CANDIDATE)) if is_changed else group)
    groups = (changed.shape.groups[PARTY], tuple(foes))
    return replace(changed, shape=replace(changed.shape, groups=groups, candidate_targets=tuple(targets)))


def with_candidates(usual: Plan, weakest: Plan, targets: Sequence[str]) -> Plan:
    """A plan whose fights take the targets in turn. They apply to the foes whose target `weakest` changes."""
    return tuple(_with_candidates(*pair, targets) for pair in zip(usual, weakest, strict=True))


def simulate_candidates(plan: Plan, seed: int, stretch: range) -> list[Tally]:
    """The headline counts under each target."""
    record, count = play(plan, seed, stretch, follow=True).record, len(plan[0].shape.candidate_targets)
    assert record
    candidates = candidate_of(record.first + np.arange(len(stretch)), count)
    return [record.headline(candidates == candidate) for candidate in range(count)]

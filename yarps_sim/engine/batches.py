"""How many fights are worked on at once. This never changes a count."""

import numpy as np

from yarps_sim.engine.field import Field
from yarps_sim.engine.layout import Layout

BATCH = 270_000  # int8 lanes at once: enough to pay for numpy's calls, few enough to stay in the cache
CROWD_BATCH = 80_000  # lines never fit in the cache, so only their calls are to be saved
MIX_BELOW = 16_000  # lanes so few that calls cost more than work, so both sides of the coin share their turns
ByCoin = dict[int | None, list[Field]]  # under None, each fight has its coin as a tag


def _batch_size(layout: Layout) -> int:
    return CROWD_BATCH if layout.formations else BATCH // layout.dtype.itemsize


def batches(count: int, layout: Layout) -> list[slice]:
    """Of equal size, so that none is too small to pay for itself."""
    parts = -(-count // _batch_size(layout))
    return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]


def regrouped(fields: list[Field]) -> list[Field]:
    groups: list[list[Field]] = []
    room = 0
    for field in fields:
        if field.size > room:
            groups.append([])
            room = _batch_size(field.context.layout)
        groups[-1].append(field)
        room -= field.size
    return [Field.joined(group) for group in groups]


def drained(by_coin: ByCoin) -> list[Field]:
    return [field for coin in list(by_coin) for field in by_coin.pop(coin)]


def mixed(by_coin: ByCoin, layout: Layout) -> ByCoin:
    lanes = sum(field.size for fields in by_coin.values() for field in fields)
    if len(by_coin) == 1 or lanes > (CROWD_BATCH if layout.formations else MIX_BELOW):
        return by_coin
    for coin, fields in by_coin.items():
        for field in fields:
            field.tags["coin"] = np.full(field.size, coin, np.int8)
    return {None: [Field.joined(drained(by_coin))]}

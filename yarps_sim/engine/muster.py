"""Who stands in a crowd, as one bit a member. Finding the nth of them then costs the same however many there are."""

import numpy as np

from yarps_sim.base.arrays import Ints, narrowest
from yarps_sim.engine.frame import Frame

_ALL = np.zeros((1, 1), np.int8)  # as an aim: every row
_HALVES = ((32, np.uint32), (16, np.uint16), (8, np.uint8))
# By 8 * byte + n: which bit of the byte is its nth that is set.
_NTH_BIT = np.array([([bit for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8] for byte in range(256)], np.int8)


def take_muster(frame: Frame, side: int, standing: Ints) -> None:
    members = frame.context.combat.shape.size(side)
    standing = np.broadcast_to(standing, (members, frame.size))
    words = np.zeros((-(-members // 64), frame.size), np.uint64)
    for first in range(0, members, 8):
        eight = standing[first : first + 8].view(np.uint8)
        byte = np.add.reduce(eight << np.arange(len(eight), dtype=np.uint8)[:, None], dtype=np.uint8)
        words[first // 64] |= byte.astype(np.uint64) << np.uint64(first % 64)
    frame.state[side, "muster"] = words
    frame.state[side, "heads"] = np.add.reduce(standing, dtype=narrowest(members))[None]


def change_muster(frame: Frame, side: int, place: Ints, change: Ints) -> None:
    """`change` is 1 where he has come to stand, and -1 where he has ceased to."""
    change = np.broadcast_to(change, frame.size)
    where = (change != 0).nonzero()[0]
    if where.size:
        lanes = where if frame.lanes is None else frame.lanes.take(where, mode="wrap")
        places = (place.take(where, mode="wrap") if place.ndim else place).astype(np.intp)
        words, heads = frame.state[side, "muster"], frame.state[side, "heads"][0]
        cells = lanes if len(words) == 1 else (places >> 6) * words.shape[1] + lanes
        words.reshape(-1)[cells] = words.take(cells, mode="wrap") ^ np.uint64(1) << (places & 63).astype(np.uint64)
        heads[lanes] = heads.take(lanes, mode="wrap") + change.take(where, mode="wrap")


def nth_mustered(frame: Frame, side: int, drawn: Ints) -> Ints:
    """The place of the one who has that many standing before him. It is found by halving."""
    words, members = frame.read((side, "muster"), _ALL), frame.context.combat.shape.size(side)
    kind = narrowest(members)
    rest, word, first = np.broadcast_to(drawn, frame.size), words[0], None
    if len(words) > 1:
        counts = np.bitwise_count(words[:-1]).astype(kind)
        first, before = np.zeros(frame.size, kind), np.zeros(frame.size, kind)
        running = np.zeros(frame.size, kind)
        for count in counts:
            running += count
            passed = (running <= rest).view(np.int8)
            first += passed
            before += count * passed
        word, rest = words.take(first.astype(np.intp) * frame.size + np.arange(frame.size)), rest - before
    left, place = rest.astype(np.uint8), np.zeros(frame.size, np.uint8)
    for width, half in _HALVES:
        low = word.astype(half)
        if members > width:
            count = np.bitwise_count(low)
            upper = (left >= count).view(np.uint8)
            left -= count * upper
            shift = upper * np.uint8(width)
            place += shift
            low = (word >> shift).astype(half)
        word = low
    place += _NTH_BIT.take(word.astype(np.uint16) << np.uint16(3) | left & np.uint8(7), mode="wrap").view(np.uint8)
    found: Ints = place.astype(kind) if first is None else first * kind(64) + place
    return np.minimum(found, np.full(frame.size, members - 1, kind))  # where nobody stands, any member will do

"""Who stands in a crowd, as one bit a member. Finding the nth of them then costs the same however many there are.

Each 64 members have two words in each fight. The first has their bits. In the second, each byte holds 128 minus the
number of bits that are set in the earlier bytes of the first.
"""

import numpy as np

from yarps_sim.base.arrays import Ints, narrowest, spread
from yarps_sim.engine.runtime.aims import counting
from yarps_sim.engine.runtime.frame import Frame

_EACH_BYTE, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_BIT = np.uint64(1) << np.arange(64, dtype=np.uint64)
_LATER_BYTES = (_EACH_BYTE << np.uint64(8) << np.arange(0, 64, 8, dtype=np.uint64)).repeat(8)  # by bit
# By 8 * byte + n: which bit of the byte is its nth that is set.
_NTH_BIT = np.array([([bit for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8] for byte in range(256)], np.uint8)


def take_muster(frame: Frame, side: int, standing: Ints) -> None:
    members = frame.context.combat.shape.size(side)
    standing = np.broadcast_to(standing, (members, frame.size))
    bits = np.zeros((-(-members // 64), frame.size), np.uint64)
    for first in range(0, members, 8):
        eight = standing[first : first + 8].view(np.uint8)
        byte = np.add.reduce(eight * _BIT[: len(eight), None].astype(np.uint8), dtype=np.uint8)
        bits.view(np.uint8)[first // 64, first % 64 // 8 :: 8] = byte
    before = np.bitwise_count(bits.view(np.uint8)).view(np.uint64) * _EACH_BYTE << np.uint64(8)
    frame.state[side, "muster"], frame.state[side, "muster counts"] = bits, _TOP_BITS - before
    frame.state[side, "heads"] = np.add.reduce(standing, dtype=narrowest(members))[None]
    if len(bits) > 1:
        frame.state[side, "heads by word"] = np.bitwise_count(bits).astype(narrowest(members))


def change_muster(frame: Frame, side: int, place: Ints, change: Ints) -> None:
    """`change` is 1 where he has come to stand, and -1 where he has ceased to."""
    change = spread(change, frame.size)
    where = (change != 0).nonzero()[0]
    if not where.size:
        return
    bits, counts, heads = (frame.state[side, name] for name in ("muster", "muster counts", "heads"))
    cells = lanes = where if frame.lanes is None else frame.lanes.take(where, mode="wrap")
    places = (place.take(where, mode="wrap") if place.size > 1 else place).astype(np.intp)
    change = change.take(where, mode="wrap")
    if len(bits) > 1:
        cells, places = (places >> 6) * bits.shape[1] + lanes, places & 63
        frame.state[side, "heads by word"].reshape(-1)[cells] += change
    bits.reshape(-1)[cells] = bits.take(cells, mode="wrap") ^ _BIT.take(places)
    counts.reshape(-1)[cells] = counts.take(cells, mode="wrap") - _LATER_BYTES.take(places) * change.astype(np.uint64)
    heads[0][lanes] = heads.take(lanes, mode="wrap") + change


def _word_of(frame: Frame, side: int, drawn: Ints) -> tuple[Ints, Ints]:
    """In which word the one drawn is, and how many stand before him in it."""
    counts = frame.read((side, "heads by word"), slice(None))
    word, before, running = (np.zeros(frame.size, counts.dtype) for _ in range(3))
    for count in counts[:-1]:
        running += count
        passed = (running <= drawn).view(np.int8)
        word += passed
        before += count * passed
    return word, drawn - before


def nth_mustered(frame: Frame, side: int, drawn: Ints) -> Ints:
    """The place of the one who has that many standing before him. Where nobody stands, any member will do."""
    bits, counts = frame.state[side, "muster"], frame.state[side, "muster counts"]
    cells, word = frame.lanes, None
    if len(bits) > 1:
        word, drawn = _word_of(frame, side, drawn)
        cells = word.astype(np.intp) * bits.shape[1] + (counting(frame.size) if cells is None else cells)
    bits, counts = (rows[0] if cells is None else rows.take(cells, mode="wrap") for rows in (bits, counts))
    rests = spread(drawn, frame.size).astype(np.uint64)
    rests *= _EACH_BYTE
    rests += counts  # now a byte reaches 128 if he is in it, or in a later one
    spare = rests & _TOP_BITS
    first = (np.bitwise_count(spare) - np.uint8(1)) * np.uint8(8)
    spare[:] = first
    rests >>= spare
    index = np.right_shift(bits, spare, out=spare).astype(np.uint8).astype(np.uint16)
    index *= np.uint16(8)
    index += (rests.astype(np.uint8) & np.uint8(7)).astype(np.uint16)
    spare[:] = index
    place: Ints = (_NTH_BIT.take(spare.view(np.int64).astype(np.intp, copy=False), mode="wrap") + first).view(np.int8)
    if word is not None:
        place = word * word.dtype.type(64) + place
    place *= (place < frame.context.combat.shape.size(side)).view(np.int8)
    return place

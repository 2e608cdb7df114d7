"""Eldritch's published stat blocks."""

from yarps_sim.games.stat_blocks import StatBlocks


class EldritchStatBlocks(StatBlocks):
    pass

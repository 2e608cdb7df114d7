"""Made-up Eldritch heroes and foes."""

from yarps_sim.games.maker import Maker


class EldritchMaker(Maker):
    pass

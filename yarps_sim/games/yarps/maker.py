"""Made-up YARPS heroes and foes."""

from yarps_sim.games.maker import Maker


class YarpsMaker(Maker):
    pass

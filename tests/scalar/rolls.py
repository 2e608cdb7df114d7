"""The engine's dice. Each roll has a name: the encounter, the round, and then who rolls and why."""

import numpy as np

from yarps_sim.dice.maximum import marked
from yarps_sim.engine.runtime.draws import Draws, Seats, encounter_name


class Rolls:
    """Of one encounter. A roll is made for all the fights at once, and kept."""

    def __init__(self, seed, fights, encounter):
        self.fights, self.seats = fights, Seats.of(np.array(fights))
        self.name, self.made = encounter_name(seed, fights[0], encounter), {}

    def _drawn(self, fight, name, what, draw):
        if (name, what) not in self.made:
            self.made[name, what] = draw(Draws(self.seats, [self.name + name])).tolist()
        return self.made[name, what][self.fights.index(fight)]

    def roll(self, fight, name, dice):
        low, high = dice.bounds
        return low if low == high else min(max(self._drawn(fight, name, dice, dice.roll), low), high)

    def is_maximum(self, fight, name, dice):
        """Whether every die of that roll first showed its highest face."""
        return self.roll(fight, name, marked(dice)) % 2 == 1

    def below(self, fight, name, ways):
        return self._drawn(fight, name, ways, lambda draws: draws.below(ways))
